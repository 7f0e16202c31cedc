/* What happens to the system as a whole between two steps: thermostat, barostat and imposed strain.
 *
 * Whatever energy these take from the particles goes into the reservoir, so that the sum of the two is conserved. */
#ifndef MD_INTEGRATE_COUPLING_H
#define MD_INTEGRATE_COUPLING_H

#include "md/forces/force_sum.h"
#include "md/integrate/barostat.h"

typedef struct {
    uint64_t seed;
    int64_t first_step; /* Of the stage. */
    double dt;
    Thermostat thermostat;
    Barostat barostat;
    double strain_rate[3];
    double mass, inverse_mass; /* Of all particles together, if their momentum is conserved; otherwise 0. */
    bool moves_box;
    double tail_virial; /* Along each axis, times the volume. */
    Vec3 field;         /* The applied force, for a fixed-point charge of 1. */
} Coupling;

/* The logarithmic strain of one axis on the way from `step` to the next. */
MD_INLINE double step_strain(const Coupling *coupling, const MdBaths *baths, int axis, int64_t step)
{
    const double per_step = coupling->strain_rate[axis] * coupling->dt;
    if (per_step == 0)
        return baths->piston[axis] * coupling->barostat.interval;
    return log1p(per_step / (1 + per_step * (double)(step - coupling->first_step)));
}

/* Half the work of that strain, judged at one of its ends. An `mtk` piston works against the outside pressure, and
 * keeps its own account with the particles. */
MD_INLINE void book_half_the_work(const Coupling *coupling, MdBaths *baths, int64_t step)
{
    const Barostat *barostat = &coupling->barostat;
    for (int axis = 0; axis < 3; axis++) {
        const bool has_piston = barostat->kind == MD_MTK && barostat->target.axes[axis];
        const double stress =
            has_piston ? barostat->target.pressure[axis] * upright_volume(baths->edge) : baths->virial[axis];
        baths->reservoir += 0.5 * stress * step_strain(coupling, baths, axis, step);
    }
}

/* The step's strain has carried the charges along the applied field. */
MD_INLINE void book_field_work(const Coupling *coupling, MdBaths *baths, int64_t step, const double dipole[3])
{
    const double field[3] = {coupling->field.x, coupling->field.y, coupling->field.z};
    for (int axis = 0; axis < 3; axis++)
        if (field[axis] != 0)
            baths->reservoir -= field[axis] * growth(-step_strain(coupling, baths, axis, step - 1)) *
                                (dipole[0] * baths->edge[0][axis] + dipole[1] * baths->edge[1][axis] +
                                 dipole[2] * baths->edge[2][axis]);
}

/* Half a step of the barostat's drag on the velocities. */
MD_INLINE void drag_velocities(const Coupling *coupling, MdBaths *baths, double change[3])
{
    for (int axis = 0; axis < 3; axis++) {
        change[axis] = barostat_drag(&coupling->barostat, baths, axis);
        const double gain = baths->twice_kinetic[axis] * change[axis] * (2 + change[axis]);
        baths->twice_kinetic[axis] += gain;
        baths->drift[axis] *= 1 + change[axis];
        if (coupling->barostat.kind != MD_MTK)
            baths->reservoir -= gain / 2;
    }
}

MD_INLINE void close_barostat(const Coupling *coupling, MdBaths *baths, int64_t step, double drag[3])
{
    const Barostat *barostat = &coupling->barostat;
    book_half_the_work(coupling, baths, step - 1);
    drag_velocities(coupling, baths, drag);
    if (barostat->kind == MD_MTK) {
        const double kt = thermostat_target(&coupling->thermostat, step - coupling->first_step);
        mtk_kick(barostat, baths);
        mtk_thermalize(barostat, baths, chain_mass(&coupling->thermostat, kt, barostat->tau), kt);
    }
}

/* Where momentum is conserved, a thermostat scales only the motion about the centre of mass, and holds that at the
 * velocity with which it began. Otherwise it would feed what rounding adds, until all the heat had become drift. */
MD_INLINE void close_thermostat(MdThermostatKind kind, const Coupling *coupling, Control *control, int64_t step,
                                const double sums[STEP_SUMS], const double drag[3])
{
    MdBaths *baths = &control->baths;
    double drift[3], bathed[3], all = 0;
    const bool holds_drift = coupling->inverse_mass > 0;
    for (int axis = 0; axis < 3; axis++) {
        const double kept = 1 + drag[axis], momentum = holds_drift ? sums[SUM_MOMENTUM + axis] * kept : 0;
        drift[axis] = momentum * coupling->inverse_mass;
        const double excess = momentum * drift[axis] - coupling->mass * baths->drift[axis] * baths->drift[axis];
        baths->reservoir += excess / 2;
        baths->twice_kinetic[axis] -= coupling->moves_box ? excess : 0;
        all += sums[SUM_KINETIC + axis] * kept * kept;
        bathed[axis] = sums[SUM_KINETIC + axis] * kept * kept - momentum * drift[axis];
    }
    const double heat = sum3(bathed) > 1e-6 * all ? sum3(bathed) : 0;
    const double factor =
        thermostat_factor(kind, &coupling->thermostat, baths->chain, heat, coupling->seed, step, coupling->first_step);
    baths->reservoir -= sum3(bathed) * (factor * factor - 1) / 2;
    for (int axis = 0; coupling->moves_box && axis < 3; axis++)
        baths->twice_kinetic[axis] += bathed[axis] * (factor * factor - 1);

    control->closing_change[0] = vec3((float)(factor * (1 + drag[0]) - 1), (float)(factor * (1 + drag[1]) - 1),
                                      (float)(factor * (1 + drag[2]) - 1));
    control->closing_shift = narrowed(blend(1, wide3(baths->drift[0], baths->drift[1], baths->drift[2]), -factor,
                                            wide3(drift[0], drift[1], drift[2])),
                                      1);
}

/* Ends a step. `kind` repeats the thermostat's, so that a kernel can make it a constant. */
MD_INLINE void close_coupling(MdThermostatKind kind, const Coupling *coupling, Control *control, StepHalves halves,
                              const double sums[STEP_SUMS])
{
    const int64_t step = step_of_run(control, halves.step);
    MdBaths *baths = &control->baths;
    double drag[3] = {0, 0, 0};
    if (coupling->moves_box) {
        const double tail = coupling->tail_virial != 0 ? coupling->tail_virial / upright_volume(baths->edge) : 0;
        for (int axis = 0; axis < 3; axis++) {
            baths->twice_kinetic[axis] = sums[SUM_KINETIC + axis] + sums[SUM_OTHER_KINETIC + axis];
            baths->virial[axis] = sums[SUM_VIRIAL + axis] + tail;
        }
    }
    if (halves.due & BOX_HAS_MOVED) {
        book_field_work(coupling, baths, step, &sums[SUM_DIPOLE]);
        close_barostat(coupling, baths, step, drag);
        if (!(halves.due & BOX_WILL_MOVE))
            control_follow_box(control, baths->edge);
    }
    control->closing_change[0] = control->closing_change[1] = vec3((float)drag[0], (float)drag[1], (float)drag[2]);
    control->closing_shift = vec3(0, 0, 0);
    if (kind != MD_NO_THERMOSTAT && halves.due & THERMOSTAT_ACTS)
        close_thermostat(kind, coupling, control, step, sums, drag);
}

/* Stretches the box by a logarithmic strain along each axis. The particles' positions are fractions, and follow. */
MD_INLINE void strain_box(Control *control, const double strain[3])
{
    double halfway[3][3];
    for (int axis = 0; axis < 3; axis++) {
        const double half = 1 + growth(strain[axis] / 2);
        for (int k = 0; k < 3; k++) {
            halfway[k][axis] = control->baths.edge[k][axis] * half;
            control->baths.edge[k][axis] = halfway[k][axis] * half;
        }
    }
    control_follow_box(control, halfway);
}

/* Begins a step that moves the box. */
MD_INLINE void open_coupling(const Coupling *coupling, Control *control, StepHalves halves)
{
    const int64_t step = step_of_run(control, halves.step);
    const double largest_strain = 0.1;
    const Barostat *barostat = &coupling->barostat;
    MdBaths *baths = &control->baths;
    if (barostat->kind == MD_MTK)
        mtk_kick(barostat, baths);
    else if (barostat->kind == MD_C_RESCALE)
        c_rescale_draw(barostat, baths, thermostat_target(&coupling->thermostat, step - coupling->first_step),
                       random_normals(coupling->seed, FOR_C_RESCALE, step, 0));

    double drag[3], strain[3];
    drag_velocities(coupling, baths, drag);
    control->opening_change = vec3((float)drag[0], (float)drag[1], (float)drag[2]);
    book_half_the_work(coupling, baths, step);
    for (int axis = 0; axis < 3; axis++)
        strain[axis] = step_strain(coupling, baths, axis, step);
    if (fabs(strain[0]) < largest_strain && fabs(strain[1]) < largest_strain && fabs(strain[2]) < largest_strain)
        strain_box(control, strain);
    else
        raise_fault(control, FAULT_BOX, halves.step);
}

MD_INLINE void couple(MdThermostatKind kind, const Coupling *coupling, Control *control, StepHalves halves,
                      const double sums[STEP_SUMS])
{
    if (halves.closes)
        close_coupling(kind, coupling, control, halves, sums);
    if (halves.opens && halves.due & BOX_WILL_MOVE)
        open_coupling(coupling, control, halves);
}

#endif
