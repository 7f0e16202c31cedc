/* The key `run`: its stages, and the combinations that cannot work. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "io/input/build/builder.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

/* For a stage that takes no time and was given no `dt`: the minimiser still needs a first guess. */
static const double USUAL_DT[MD_UNITS_COUNT] = {
    [MD_UNITS_LJ] = 0.005, [MD_UNITS_REAL] = 1, [MD_UNITS_METAL] = 1e-3, [MD_UNITS_SI] = 1e-15};

static bool is_periodic(const Builder *builder, int axis)
{
    return !builder->has_particles || builder->model->system.box.boundary[axis] == MD_PERIODIC;
}

static bool read_axes(Builder *builder, Setting *owner, const double strain_rate[3], bool axes[3])
{
    char unstrained[4] = "";
    for (int k = 0, count = 0; k < 3; k++)
        if (strain_rate[k] == 0)
            unstrained[count++] = "xyz"[k];
    if (unstrained[0] == 0)
        return setting_report(owner, builder->err, "`strain_rate` leaves no axis free; set a rate to 0 or remove this");
    if (!fill_text(builder, owner, "axes", unstrained))
        return false;
    const Setting *setting = setting_member(owner, "axes");
    for (const char *letter = setting->text; *letter; letter++) {
        const int k = tolower((unsigned char)*letter) - 'x';
        if (k < 0 || k > 2 || axes[k])
            return setting_report(setting, builder->err, "must be some of the letters x, y and z, as in \"xy\"");
        if (strain_rate[k] != 0)
            return setting_report(setting, builder->err, "%c also has a strain rate; leave it out", *letter);
        if (!is_periodic(builder, k))
            return setting_report(owner, builder->err,
                                  "%c is not periodic; list only periodic axes in `axes`, as in axes = \"xy\"",
                                  *letter);
        axes[k] = true;
    }
    return true;
}

static void build_target(Builder *builder, Setting *owner, const double strain_rate[3], MdPressureTarget *target)
{
    const Setting *pressure = setting_member(owner, "pressure"), *coupling = setting_member(owner, "coupling");
    target->coupling = coupling ? (MdAxisCoupling)coupling->integer : MD_ANISOTROPIC;
    for (int k = 0; k < 3; k++)
        target->pressure[k] = setting_item(pressure, k)->real;
    if (!fill_text(builder, owner, "coupling", "anisotropic") || !read_axes(builder, owner, strain_rate, target->axes))
        return;
    if (target->coupling == MD_SEMI_ISOTROPIC && target->axes[0] != target->axes[1])
        setting_report(coupling, builder->err, "ties x to y, but only one of them is free; use \"anisotropic\"");
    const int tied_count = target->coupling == MD_ISOTROPIC ? 3 : target->coupling == MD_SEMI_ISOTROPIC ? 2 : 0;
    for (int a = 0; a < tied_count; a++)
        for (int b = a + 1; b < tied_count; b++)
            if (target->axes[a] && target->axes[b] && target->pressure[a] != target->pressure[b]) {
                setting_report(pressure, builder->err,
                               "differs between %c and %c, which stretch together; set coupling = \"anisotropic\"",
                               "xyz"[a], "xyz"[b]);
                return;
            }
}

static bool reaches_zero(const MdThermostat *thermostat)
{
    return thermostat->temperature[0] == 0 || thermostat->temperature[1] == 0;
}

static void check_tau(Builder *builder, const Setting *bath, double dt, double usual_steps)
{
    const double tau = setting_real(bath, "tau");
    if (tau < dt)
        setting_report(setting_member(bath, "tau"), builder->err, "is shorter than `dt`, which is unstable; try %g",
                       usual_steps * dt);
    else if (tau < dt * (double)setting_integer(bath, "every"))
        setting_report(setting_member(bath, "every"), builder->err,
                       "steps last longer than `tau`, which is unstable; lower it, or leave it out");
}

static void build_thermostat(Builder *builder, const Setting *setting, MdStage *stage)
{
    const Setting *temperature = setting_member(setting, "temperature");
    stage->thermostat =
        (MdThermostat){.kind = (MdThermostatKind)(MD_RESCALE + setting_integer(setting, "kind")),
                       .temperature = {setting_item(temperature, 0)->real, setting_item(temperature, 1)->real},
                       .tau = setting_real(setting, "tau"),
                       .every = setting_integer(setting, "every"),
                       .member = find_members(builder, setting)};
    const MdThermostatKind kind = stage->thermostat.kind;
    if (kind == MD_NOSE_HOOVER && reaches_zero(&stage->thermostat))
        setting_report(temperature, builder->err, "\"nose-hoover\" cannot hold 0; raise it, or use \"langevin\"");
    if (kind == MD_NOSE_HOOVER || kind == MD_BERENDSEN)
        check_tau(builder, setting, stage->dt, 100);
}

static void build_barostat(Builder *builder, Setting *setting, MdStage *stage)
{
    MdBarostat *barostat = &stage->barostat;
    barostat->kind = (MdBarostatKind)(MD_MTK + setting_integer(setting, "kind"));
    barostat->tau = setting_real(setting, "tau");
    barostat->compressibility = setting_real(setting, "compressibility");
    barostat->every = setting_integer(setting, "every");
    if (barostat->every > 1 && setting_member(setting->parent, "strain_rate"))
        setting_report(setting_member(setting, "every"), builder->err,
                       "cannot go with `strain_rate`, which moves the box in every step; remove it");
    build_target(builder, setting, stage->strain_rate, &barostat->target);
    if (stage->thermostat.kind == MD_NO_THERMOSTAT)
        setting_report(setting, builder->err, "needs a temperature; add a `thermostat` to this stage");
    else if (barostat->kind == MD_MTK && reaches_zero(&stage->thermostat))
        setting_report(setting, builder->err,
                       "\"mtk\" cannot work at a temperature of 0; raise it, or use \"c-rescale\"");
    check_tau(builder, setting, stage->dt, 1000);
}

static void build_strain(Builder *builder, const Setting *rates, MdStage *stage)
{
    for (int k = 0; k < 3; k++) {
        const double rate = stage->strain_rate[k] = rates->items[k]->real;
        if (rate != 0 && !is_periodic(builder, k))
            setting_report(rates, builder->err, "%c is not periodic; set its rate to 0", "xyz"[k]);
        if (rate * stage->dt * (double)stage->steps <= -1)
            setting_report(rates, builder->err,
                           "squeezes %c to nothing within the stage; use a lower rate or fewer steps", "xyz"[k]);
    }
}

static void build_minimizer(Builder *builder, Setting *setting, MdStage *stage)
{
    stage->steps = setting_integer(setting, "max_steps");
    stage->minimizer.enabled = true;
    stage->minimizer.force_tolerance = setting_real(setting, "force_tolerance");
    stage->minimizer.pressure_tolerance = setting_real(setting, "pressure_tolerance");
    refuse_members(builder, setting->parent,
                   (const char *const[]){"steps", "temperature", "thermostat", "barostat", "strain_rate", NULL},
                   "cannot go with `minimize`; move it to a stage of its own");
    if (setting_member(setting, "pressure"))
        build_target(builder, setting, stage->strain_rate, &stage->minimizer.target);
    else
        refuse_members(builder, setting, (const char *const[]){"pressure_tolerance", "coupling", "axes", NULL},
                       "needs `pressure`; add that or remove this");
}

static void build_dynamics(Builder *builder, const Setting *setting, MdStage *stage)
{
    if (!setting_member(setting, "steps"))
        setting_report(setting, builder->err, "give `steps` or `minimize`");
    stage->steps = setting_integer(setting, "steps");
    stage->draws_velocities = setting_member(setting, "temperature") != NULL;
    stage->temperature = setting_real(setting, "temperature");
    if (setting_member(setting, "strain_rate"))
        build_strain(builder, setting_member(setting, "strain_rate"), stage);
    if (setting_member(setting, "thermostat"))
        build_thermostat(builder, setting_member(setting, "thermostat"), stage);
    if (setting_member(setting, "barostat"))
        build_barostat(builder, setting_member(setting, "barostat"), stage);
}

static void check_relativity(Builder *builder, const Setting *setting)
{
    const Setting *relativistic = setting_member(setting, "relativistic");
    if (builder->has_particles && builder->model->units == MD_UNITS_LJ)
        setting_report(relativistic, builder->err, "\"lj\" units have no speed of light; use \"si\" units");
    refuse_members(builder, setting, (const char *const[]){"thermostat", "barostat", "strain_rate", "minimize", NULL},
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
        refuse_members(builder, setting, (const char *const[]){"minimize", "barostat", "temperature", NULL}, reason);
        refuse_members(builder, setting_member(setting, "thermostat"), (const char *const[]){"group", NULL}, reason);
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
    const MdPressureTarget *target = stage->minimizer.enabled ? &stage->minimizer.target : &stage->barostat.target;
    const bool strains = stage->strain_rate[0] != 0 || stage->strain_rate[1] != 0 || stage->strain_rate[2] != 0;
    if (!builder->has_groups || !(strains || target->axes[0] || target->axes[1] || target->axes[2]))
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
