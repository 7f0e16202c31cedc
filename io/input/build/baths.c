/* The keys `thermostat` and `barostat` of a stage, and the pressure that a minimisation aims at. */
#include <math.h>

#include "io/input/build/builder.h"
#include "md/model/tensor.h"

static bool read_free_axes(Builder *builder, Setting *owner, const double strain_rate[6], bool axes[6])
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
    const unsigned named = read_axis_letters(builder, setting);
    for (int k = 0; k < 3; k++) {
        axes[k] = named >> k & 1;
        if (axes[k] && strain_rate[k] != 0)
            return setting_report(setting, builder->err, "%c also has a strain rate; leave it out", "xyz"[k]);
        if (axes[k] && !is_periodic_axis(builder, k))
            return setting_report(owner, builder->err,
                                  "%c is not periodic; list only periodic axes in `axes`, as in axes = \"xy\"",
                                  "xyz"[k]);
    }
    return named != 0;
}

static bool is_tilted_box(const Builder *builder)
{
    double edge[3][3], rotation[3][3];
    if (!builder->has_particles)
        return false;
    md_box_upright(&builder->model->system.box, edge, rotation);
    /* Turning a box upright leaves tilts of the size of rounding. */
    return fabs(edge[1][0]) + fabs(edge[2][0]) + fabs(edge[2][1]) > 1e-9 * edge[0][0];
}

static void check_ties(Builder *builder, const Setting *owner, const MdPressureTarget *target)
{
    if (target->coupling == MD_SEMI_ISOTROPIC && target->axes[0] != target->axes[1])
        setting_report(setting_member(owner, "coupling"), builder->err,
                       "ties x to y, but only one of them is free; use \"anisotropic\"");
    const int tied_count = target->coupling == MD_ISOTROPIC ? 3 : target->coupling == MD_SEMI_ISOTROPIC ? 2 : 0;
    for (int a = 0; a < tied_count; a++)
        for (int b = a + 1; b < tied_count; b++)
            if (target->axes[a] && target->axes[b] && target->pressure[a] != target->pressure[b]) {
                setting_report(setting_member(owner, "pressure"), builder->err,
                               "differs between %c and %c, which stretch together; set coupling = \"anisotropic\"",
                               "xyz"[a], "xyz"[b]);
                return;
            }
}

void build_pressure_target(Builder *builder, Setting *owner, const double strain_rate[6], MdPressureTarget *target)
{
    const Setting *pressure = setting_member(owner, "pressure"), *coupling = setting_member(owner, "coupling");
    const bool has_shear_stress = setting_count(pressure) == 6;
    target->coupling = coupling                                     ? (MdAxisCoupling)coupling->integer
                       : has_shear_stress || is_tilted_box(builder) ? MD_TRICLINIC
                                                                    : MD_ANISOTROPIC;
    for (int k = 0; k < (has_shear_stress ? 6 : 3); k++)
        target->pressure[k] = setting_item(pressure, k)->real;
    if (!fill_text(builder, owner, "coupling", target->coupling == MD_TRICLINIC ? "triclinic" : "anisotropic") ||
        !read_free_axes(builder, owner, strain_rate, target->axes))
        return;
    for (int k = 3; k < 6; k++) {
        const int a = TENSOR_ROW[k], b = TENSOR_COLUMN[k];
        target->axes[k] = target->coupling == MD_TRICLINIC && target->axes[a] && target->axes[b] && strain_rate[k] == 0;
        if (target->pressure[k] != 0 && !target->axes[k])
            setting_report(pressure, builder->err,
                           "asks for a shear stress, but the tilt %c%c is not free; set coupling = \"triclinic\", with "
                           "both axes free and no strain rate for it",
                           "xyz"[a], "xyz"[b]);
    }
    check_ties(builder, owner, target);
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

static MdThermostat build_thermostat(Builder *builder, const Setting *setting, const MdStage *stage)
{
    const Setting *temperature = setting_member(setting, "temperature"), *axes = setting_member(setting, "axes");
    const MdThermostat thermostat = {
        .kind = (MdThermostatKind)(MD_RESCALE + setting_integer(setting, "kind")),
        .temperature = {setting_item(temperature, 0)->real, setting_item(temperature, 1)->real},
        .tau = setting_real(setting, "tau"),
        .every = setting_integer(setting, "every"),
        .member = find_members(builder, setting),
        .ignored_axes = axes ? ~read_axis_letters(builder, axes) & MD_ALL_AXES : 0};
    if (thermostat.kind == MD_NOSE_HOOVER && reaches_zero(&thermostat))
        setting_report(temperature, builder->err, "\"nose-hoover\" cannot hold 0; raise it, or use \"langevin\"");
    if (thermostat.kind == MD_NOSE_HOOVER || thermostat.kind == MD_BERENDSEN)
        check_tau(builder, setting, stage->dt, 100);
    if (stage->max_move > 0 && thermostat.kind != MD_RESCALE && thermostat.every > 1)
        setting_report(setting_member(setting, "every"), builder->err, "cannot go with `max_move`; remove it");
    if (thermostat.ignored_axes)
        check_turned_axes(builder, axes, thermostat.ignored_axes);
    /* Scaling some components of a rigid molecule's velocities would stretch it, and the constraints take that back. */
    if (thermostat.ignored_axes && thermostat.kind != MD_LANGEVIN && setting_member(builder->root, "constraints"))
        setting_report(axes, builder->err,
                       "with `constraints`, only \"langevin\" can act on some axes alone; use that");
    return thermostat;
}

void build_thermostats(Builder *builder, const Setting *setting, MdStage *stage)
{
    for (int k = 0; k < setting->count; k++) {
        const Setting *own = setting->items[k];
        stage->thermostats[k] = build_thermostat(builder, own, stage);
        if (setting->count > 1 && !setting_member(own, "group"))
            setting_report(own, builder->err, "would overlap the other thermostats; give it a `group`");
        for (int earlier = 0; earlier < k; earlier++)
            if (groups_overlap(builder, stage->thermostats[earlier].member, stage->thermostats[k].member))
                setting_report(own, builder->err,
                               "the groups \"%s\" and \"%s\" overlap; let each particle have one thermostat",
                               setting_text(setting->items[earlier], "group"), setting_text(own, "group"));
    }
}

static bool acts_on(const MdModel *model, const MdStage *stage, const MdThermostat *thermostat, int64_t particle)
{
    for (int k = 0; k < stage->drives.move_count; k++)
        if (stage->drives.moves[k].member && stage->drives.moves[k].member[particle])
            return false;
    return thermostat->member[particle] && !md_is_frozen(model, particle) &&
           (md_frozen_axes(model, particle) | thermostat->ignored_axes) != MD_ALL_AXES;
}

void check_thermostats_act(Builder *builder, const Setting *setting, const MdStage *stage)
{
    for (int k = 0; k < md_thermostat_count(stage); k++) {
        if (!stage->thermostats[k].member)
            continue;
        int64_t acts = 0;
        for (int64_t i = 0; !acts && i < builder->model->system.count; i++)
            acts = acts_on(builder->model, stage, &stage->thermostats[k], i);
        if (md_comm_add(builder->comm, &acts, 1, builder->err) && !acts)
            setting_report(setting->items[k], builder->err,
                           "has nothing to act on, since all of \"%s\" is frozen or moved; choose another group",
                           setting_text(setting->items[k], "group"));
    }
}

void build_barostat(Builder *builder, Setting *setting, MdStage *stage)
{
    MdBarostat *barostat = &stage->barostat;
    barostat->kind = (MdBarostatKind)(MD_MTK + setting_integer(setting, "kind"));
    barostat->tau = setting_real(setting, "tau");
    barostat->compressibility = setting_real(setting, "compressibility");
    barostat->every = setting_integer(setting, "every");
    if (barostat->every > 1 && setting_member(setting->parent, "strain_rate"))
        setting_report(setting_member(setting, "every"), builder->err,
                       "cannot go with `strain_rate`, which moves the box in every step; remove it");
    build_pressure_target(builder, setting, stage->strain_rate, &barostat->target);
    if (stage->thermostat.kind == MD_NO_THERMOSTAT)
        setting_report(setting, builder->err, "needs a temperature; add a `thermostat` to this stage");
    else if (barostat->kind == MD_MTK && reaches_zero(&stage->thermostat))
        setting_report(setting, builder->err,
                       "\"mtk\" cannot work at a temperature of 0; raise it, or use \"c-rescale\"");
    check_tau(builder, setting, stage->dt, 1000);
}
