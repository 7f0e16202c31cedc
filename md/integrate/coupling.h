/* What happens to the system as a whole between two steps: thermostats, barostat and imposed strain.
 *
 * Whatever energy these take from the particles goes into the reservoir, so that the sum of the two is conserved. */
#ifndef MD_INTEGRATE_COUPLING_H
#define MD_INTEGRATE_COUPLING_H

#include "md/forces/force_sum.h"
#include "md/integrate/deformation.h"

typedef struct {
    uint64_t seed;
    int64_t first_step; /* Of the stage. */
    double dt;
    bool varies_dt;
    int thermostat_count;
    bool has_groups;
    Thermostat thermostats[MD_MAX_THERMOSTATS];
    unsigned kept_axes;        /* Momentum is conserved along these. */
    double mass, inverse_mass; /* Of all particles together. */
    bool moves_box;
    Deformation deformation;
} Coupling;

/* What `couple` takes for a kind of thermostat, where groups have their own. */
enum { THERMOSTATS_OF_GROUPS = MD_LANGEVIN + 1 };

MD_INLINE int coupled_kind(const Coupling *coupling)
{
    const MdThermostatKind kind = coupling->thermostats[0].kind;
    return coupling->has_groups ? (int)THERMOSTATS_OF_GROUPS : (int)(scales_velocities(kind) ? kind : MD_NO_THERMOSTAT);
}

MD_INLINE double varied_dt(const Coupling *coupling, const Control *control)
{
    return coupling->varies_dt ? control->baths.dt : 0;
}

/* Where momentum is conserved, a thermostat scales only the motion about the centre of mass, and holds that at the
 * velocity with which it began. Otherwise it would feed what rounding adds, until all the heat had become drift. */
MD_INLINE void close_thermostat(MdThermostatKind kind, const Coupling *coupling, Control *control, int64_t step,
                                const double sums[STEP_SUMS], const double drag[3])
{
    const Thermostat *thermostat = &coupling->thermostats[0];
    MdBaths *baths = &control->baths;
    double drift[3], held[3], bathed[3], all = 0;
    for (int axis = 0; axis < 3; axis++) {
        const bool acts = thermostat->axes >> axis & 1, holds = acts && coupling->kept_axes >> axis & 1;
        const double kept = 1 + drag[axis], momentum = holds ? sums[SUM_MOMENTUM + axis] * kept : 0;
        drift[axis] = momentum * coupling->inverse_mass;
        held[axis] = holds ? baths->drift[axis] : 0;
        const double excess = momentum * drift[axis] - coupling->mass * held[axis] * held[axis];
        const double twice_kinetic = acts ? sums[SUM_KINETIC + axis] * kept * kept : 0;
        baths->reservoir += excess / 2;
        baths->twice_kinetic[axis] -= coupling->moves_box ? excess : 0;
        all += twice_kinetic;
        bathed[axis] = twice_kinetic - momentum * drift[axis];
    }
    const double heat = sum3(bathed) > 1e-6 * all ? sum3(bathed) : 0;
    const double factor = thermostat_factor(kind, thermostat, baths->chain[0], heat, varied_dt(coupling, control), step,
                                            coupling->first_step);
    book_heat(baths, 0, sum3(bathed) * (factor * factor - 1) / 2);
    float change[3];
    for (int axis = 0; axis < 3; axis++) {
        baths->twice_kinetic[axis] += coupling->moves_box ? bathed[axis] * (factor * factor - 1) : 0;
        change[axis] = (float)(thermostat->axes >> axis & 1 ? factor * (1 + drag[axis]) - 1 : drag[axis]);
    }
    control->closing_change = vec3(change[0], change[1], change[2]);
    control->closing_shift =
        narrowed(blend(1, wide3(held[0], held[1], held[2]), -factor, wide3(drift[0], drift[1], drift[2])), 1);
}

MD_INLINE void close_group_thermostats(const Coupling *coupling, Control *control, int64_t step, unsigned due,
                                       const double sums[STEP_SUMS])
{
    MdBaths *baths = &control->baths;
    for (int k = 0; k < coupling->thermostat_count; k++) {
        const Thermostat *thermostat = &coupling->thermostats[k];
        control->group_change[k] = 0;
        if (!(due & THERMOSTAT_ACTS << k))
            continue;
        const double twice_kinetic = sums[SUM_BY_THERMOSTAT + k];
        const double factor = thermostat_factor(thermostat->kind, thermostat, baths->chain[k], twice_kinetic,
                                                varied_dt(coupling, control), step, coupling->first_step);
        const double gain = twice_kinetic * (factor * factor - 1);
        book_heat(baths, k, gain / 2);
        control->group_change[k] = (float)(factor - 1);
        const unsigned axes = thermostat->axes, axis_count = (axes & 1) + (axes >> 1 & 1) + (axes >> 2);
        for (int axis = 0; coupling->moves_box && axis < 3; axis++)
            baths->twice_kinetic[axis] += axes >> axis & 1 ? gain * one_over((int)axis_count) : 0;
    }
}

/* Ends a step. `kind` repeats coupled_kind, so that a kernel can make it a constant. */
MD_INLINE void close_coupling(int kind, const Coupling *coupling, Control *control, StepHalves halves,
                              const double sums[STEP_SUMS])
{
    const int64_t step = step_of_run(control, halves.step), age = step - coupling->first_step;
    double drag[6] = {0, 0, 0, 0, 0, 0};
    if (coupling->moves_box && halves.due & IS_SUMMED)
        take_stress(&coupling->deformation, &control->baths, sums);
    if (halves.due & BOX_HAS_MOVED) {
        close_deformation(&coupling->deformation, &coupling->thermostats[0], &control->baths, age, &sums[SUM_DIPOLE],
                          drag);
        if (!(halves.due & BOX_WILL_MOVE))
            control_follow_box(control, control->baths.edge);
    }
    control->closing_change = narrowed(wide3(drag[0], drag[1], drag[2]), 1);
    control->closing_shear = narrowed(wide3(drag[3], drag[4], drag[5]), 1);
    control->closing_shift = vec3(0, 0, 0);
    if (kind == THERMOSTATS_OF_GROUPS)
        close_group_thermostats(coupling, control, step, halves.due, sums);
    else if (kind != MD_NO_THERMOSTAT && halves.due & THERMOSTAT_ACTS)
        close_thermostat((MdThermostatKind)kind, coupling, control, step, sums, drag);
}

MD_INLINE void couple(int kind, const Coupling *coupling, Control *control, StepHalves halves,
                      const double sums[STEP_SUMS])
{
    if (halves.closes)
        close_coupling(kind, coupling, control, halves, sums);
    if (halves.opens && halves.due & BOX_WILL_MOVE)
        open_deformation(&coupling->deformation, &coupling->thermostats[0], control, coupling->seed, halves.step,
                         step_of_run(control, halves.step) - coupling->first_step);
}

#endif
