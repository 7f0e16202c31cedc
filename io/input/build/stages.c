/* The key `run`: its stages, and the combinations that cannot work. */
#include <math.h>
#include <string.h>

#include "io/input/build/builder.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

/* For a stage that takes no time and was given no `dt`: the minimiser still needs a first guess. */
static const double USUAL_DT[MD_UNITS_COUNT] = {
    [MD_UNITS_LJ] = 0.005, [MD_UNITS_REAL] = 1, [MD_UNITS_METAL] = 1e-3, [MD_UNITS_SI] = 1e-15};

static void build_strain(Builder *builder, const Setting *rates, MdStage *stage)
{
    for (int k = 0; k < rates->count; k++) {
        const double rate = stage->strain_rate[k] = rates->items[k]->real;
        if (rate != 0 && !is_periodic_axis(builder, TENSOR_ROW[k]))
            setting_report(rates, builder->err, "%c is not periodic; set %s to 0", "xyz"[TENSOR_ROW[k]],
                           k < 3 ? "its rate" : "the shear along it");
        if (k < 3 && rate * stage->dt * (double)stage->steps <= -1)
            setting_report(rates, builder->err,
                           "squeezes %c to nothing within the stage; use a lower rate or fewer steps", "xyz"[k]);
        if (k >= 3 && fabs(rate * stage->dt) >= 0.1)
            setting_report(rates, builder->err,
                           "shears by 10%% or more in one step; use a lower rate or a shorter `dt`");
    }
}

static void build_minimizer(Builder *builder, Setting *setting, MdStage *stage)
{
    stage->steps = setting_integer(setting, "max_steps");
    stage->minimizer.enabled = true;
    stage->minimizer.force_tolerance = setting_real(setting, "force_tolerance");
    stage->minimizer.pressure_tolerance = setting_real(setting, "pressure_tolerance");
    refuse_members(builder, setting->parent,
                   (const char *const[]){"steps", "temperature", "thermostat", "barostat", "strain_rate", "kick",
                                         "max_move", NULL},
                   "cannot go with `minimize`; move it to a stage of its own");
    if (setting_member(setting, "pressure"))
        build_pressure_target(builder, setting, stage->strain_rate, &stage->minimizer.target);
    else
        refuse_members(builder, setting, (const char *const[]){"pressure_tolerance", "coupling", "axes", NULL},
                       "needs `pressure`; add that or remove this");
}

static void build_max_move(Builder *builder, const Setting *setting, MdStage *stage)
{
    const MdModel *model = builder->model;
    stage->max_move = setting->real;
    refuse_members(builder, setting->parent, (const char *const[]){"barostat", "strain_rate", NULL},
                   "cannot go with `max_move`; move it to a stage of its own");
    if (setting_member(builder->root, "constraints") || length3(model->field.magnetic) > 0 ||
        model->coulomb.method == MD_LIENARD_WIECHERT)
        setting_report(setting, builder->err, "cannot go with `constraints` or magnetic forces; use a fixed `dt`");
}

static void build_dynamics(Builder *builder, const Setting *setting, MdStage *stage)
{
    if (!setting_member(setting, "steps"))
        setting_report(setting, builder->err, "give `steps` or `minimize`");
    stage->steps = setting_integer(setting, "steps");
    stage->draws_velocities = setting_member(setting, "temperature") != NULL;
    stage->temperature = setting_real(setting, "temperature");
    if (setting_member(setting, "max_move"))
        build_max_move(builder, setting_member(setting, "max_move"), stage);
    if (setting_member(setting, "strain_rate"))
        build_strain(builder, setting_member(setting, "strain_rate"), stage);
    if (setting_member(setting, "thermostat"))
        build_thermostats(builder, setting_member(setting, "thermostat"), stage);
    if (setting_member(setting, "barostat"))
        build_barostat(builder, setting_member(setting, "barostat"), stage);
}

static void check_relativity(Builder *builder, const Setting *setting)
{
    const Setting *relativistic = setting_member(setting, "relativistic");
    if (builder->has_particles && builder->model->units == MD_UNITS_LJ)
        setting_report(relativistic, builder->err, "\"lj\" units have no speed of light; use \"si\" units");
    refuse_members(
        builder, setting,
        (const char *const[]){"thermostat", "barostat", "strain_rate", "minimize", "moves", "kick", "max_move", NULL},
        "cannot go with `relativistic`; move it to a stage of its own");
    if (setting_member(builder->root, "constraints") || setting_member(builder->root, "electrons"))
        setting_report(relativistic, builder->err, "cannot go with `constraints` or `electrons`; remove it or them");
}

static void check_partners(Builder *builder, const Setting *setting, const MdStage *stage)
{
    if (stage->relativistic)
        check_relativity(builder, setting);
    if (has_emitters(builder)) {
        const char *reason = "cannot go with `emitters`; remove it, or prepare the particles in a run of their own";
        refuse_members(builder, setting,
                       (const char *const[]){"minimize", "barostat", "temperature", "external", "springs", "moves",
                                             "kick", "max_move", NULL},
                       reason);
        for (int k = 0; k < md_thermostat_count(stage); k++)
            refuse_members(builder, setting_item(setting_member(setting, "thermostat"), k),
                           (const char *const[]){"group", NULL}, reason);
    }
    if (setting_member(builder->root, "electrons") && !stage->minimizer.enabled) {
        refuse_members(builder, setting, (const char *const[]){"thermostat", "barostat", "strain_rate", NULL},
                       "cannot go with `electrons`; remove it, or prepare the atoms in a run of their own");
        if (setting_member(builder->root, "constraints"))
            setting_report(setting, builder->err, "dynamics with `electrons` cannot hold `constraints`; remove them");
    }
}

double fraction_of_light_speed(const Builder *builder, const double velocity[3])
{
    const double light_speed = md_units(builder->model->units)->light_speed;
    return light_speed > 0 ? length3(velocity) / light_speed : 0;
}

void check_starting_speeds(Builder *builder)
{
    const MdModel *model = builder->model;
    bool is_limited = model->coulomb.method == MD_LIENARD_WIECHERT;
    for (int k = 0; k < model->stage_count; k++)
        is_limited |= model->stages[k].relativistic;
    if (!is_limited || !builder->has_particles || model->draws_velocities)
        return;
    for (int64_t k = 0; k < model->system.count; k++) {
        const double fraction = fraction_of_light_speed(builder, model->system.velocity[k]);
        if (fraction >= 1) {
            setting_report(setting_member(builder->root, "system"), builder->err,
                           "particle %lld starts at %.9g times the speed of light; keep its speed below %.9g",
                           (long long)model->system.id[k], fraction, md_units(model->units)->light_speed);
            return;
        }
    }
}

static void warn_of_frozen_groups(Builder *builder, const Setting *setting, const MdStage *stage)
{
    const MdModel *model = builder->model;
    if (!builder->has_groups || !md_stage_changes_box(stage))
        return;
    for (int k = 0; k < model->group_count; k++)
        if (model->groups[k].frozen)
            setting_report(setting, builder->warnings,
                           "the frozen group \"%s\" stretches with the box in this stage; to keep "
                           "it as it is, leave the box fixed along the axes that it spans",
                           model->groups[k].name);
}

void build_stages(Builder *builder)
{
    MdModel *model = builder->model;
    const Setting *list = setting_member(builder->root, "run");
    if (!list || !(model->stages = md_allocate(list->count, sizeof *model->stages, "stages", builder->err)))
        return;
    model->stage_count = list->count;
    double dt = 0;
    bool may_lack_dt = true; /* Not after a broken stage, which may hold it, nor after saying so once. */
    for (int k = 0; k < list->count; k++) {
        Setting *setting = list->items[k], *minimize = setting_member(setting, "minimize");
        MdStage *stage = &model->stages[k];
        if (setting->broken) {
            may_lack_dt = false;
            dt = 0;
            continue;
        }
        if (dt > 0)
            fill_real(builder, setting, "dt", dt);
        stage->dt = dt = setting_real(setting, "dt");
        if (minimize)
            build_minimizer(builder, minimize, stage);
        else
            build_dynamics(builder, setting, stage);
        build_drives(builder, setting, stage);
        check_thermostats_act(builder, setting_member(setting, "thermostat"), stage);
        stage->relativistic = setting_integer(setting, "relativistic");
        check_partners(builder, setting, stage);
        warn_of_frozen_groups(builder, setting, stage);
        if (builder->has_particles)
            check_turned_stage(builder, setting, stage);
        if (dt == 0 && stage->steps > 0 && !minimize && may_lack_dt)
            may_lack_dt = setting_report(setting, builder->err, "`dt` is missing; add the time step, such as dt = %g;",
                                         USUAL_DT[model->units]);
        if (dt == 0)
            stage->dt = USUAL_DT[model->units];
    }
}
