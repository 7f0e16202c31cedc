/* An energy that each particle has by itself, from the user's formula. That is in the user's units and frame. */
#ifndef MD_FORCES_DRIVES_EXTERNAL_H
#define MD_FORCES_DRIVES_EXTERNAL_H

#include "md/forces/force.h"
#include "md/math/interval.h"

enum { LONGEST_EXTERNAL = 128, DEEPEST_EXTERNAL = 12 };

/* The energy and the force of each particle, kept for the columns. */
enum { EXTERNAL_FORCE, EXTERNAL_ENERGY = 3, EXTERNAL_TALLIES };

typedef struct {
    int position;                   /* Among a stage's. */
    ArrayId start, traits, tallies; /* The first two only if some formula needs them. */
    ArrayId verdicts;
    int first_sum;
    Fault not_finite;

    /* Of the present stage. */
    Role role;
    unsigned variables;
    int stage;
    bool may_be_out_of_reach; /* It has a `min` or a `max`, and neither the box nor the step changes. */
    double length_unit;
    bool is_periodic[3];
    Wide3 origin, to_user[3]; /* The rows of the matrix from the engine's lengths. */
    double per_energy, time_unit, mass_unit, dt;
    int64_t first_step;
    int length;
    Instruction code[LONGEST_EXTERNAL];
} External;

typedef struct {
    const Wide3 *start; /* Where each particle stood at step 0. */
    const Traits *traits;
    Vec4 *tallies;
    uint32_t *verdicts;
} ExternalArrays;

static inline ExternalArrays external_arrays(const External *e, const Arrays *arrays)
{
    const ExternalArrays found = {e->variables & 7U << MD_VARIABLE_DX ? (const Wide3 *)arrays->at[e->start] : NULL,
                                  e->variables >> MD_VARIABLE_Q ? (const Traits *)arrays->at[e->traits] : NULL,
                                  (Vec4 *)arrays->at[e->tallies], (uint32_t *)arrays->at[e->verdicts]};
    return found;
}

MD_INLINE Wide3 users_position(const External *e, const Control *control, const double fraction[3])
{
    const Wide3 r = upright_vector(control->baths.edge, fraction);
    return wide3(e->origin.x + along(e->to_user[0], r), e->origin.y + along(e->to_user[1], r),
                 e->origin.z + along(e->to_user[2], r));
}

MD_INLINE Variables variables_of(const External *e, ExternalArrays arrays, const Particles *p, const Control *control,
                                 const Integrator *integrator, int64_t step, int slot)
{
    Variables v = {{0, 0, 0}, {0, 0, 0}, 0, 0, 0};
    double fraction[3];
    present_fraction(p, control, slot, fraction);
    if (arrays.start)
        v.moved = blend(1, users_position(e, control, fraction), -1, arrays.start[slot]);
    /* The margin keeps a particle on the lower face there, whichever way its fraction was rounded. */
    MD_UNROLL
    for (int axis = 0; axis < 3; axis++)
        fraction[axis] -= e->is_periodic[axis] ? floor(fraction[axis] + 1e-12) : 0;
    v.position = users_position(e, control, fraction);
    v.t = integrator->max_move > 0 ? control->baths.elapsed * e->time_unit
                                   : (double)(step_of_run(control, step) - e->first_step) * e->dt;
    if (arrays.traits) {
        v.q = arrays.traits[slot].charge;
        v.m = arrays.traits[slot].mass * e->mass_unit;
    }
    return v;
}

enum { STEPS_OF_VERDICT = 256 };

/* The most by which a particle's variables can change before the lists are built again, or a verdict runs out. */
MD_INLINE Variables spread_of(const External *e, const Particles *p, const Control *control, int slot)
{
    const double move = 2 * sqrt((LAST_MARK + 1.0) / control->marks_per_move2), length = move * e->length_unit;
    const Metric *m = &control->to_fractions;
    const float per_length[3] = {m->xx + fabsf(m->xy) + fabsf(m->xz), m->yy + fabsf(m->yz), m->zz};
    double fraction[3], jump[3] = {0, 0, 0};
    present_fraction(p, control, slot, fraction);
    MD_UNROLL
    for (int k = 0; k < 3; k++) {
        if (!e->is_periodic[k] || fabs(fraction[k] - rint(fraction[k])) > move * per_length[k] + 1e-9)
            continue;
        const double *edge = control->baths.edge[k]; /* It may be wrapped to the opposite face. */
        MD_UNROLL
        for (int axis = 0; axis < 3; axis++)
            jump[axis] += fabs(along(e->to_user[axis], wide3(edge[0], edge[1], edge[2])));
    }
    const Variables spread = {wide3(length + jump[0], length + jump[1], length + jump[2]),
                              wide3(length, length, length), STEPS_OF_VERDICT * e->dt, 0, 0};
    return spread;
}

/* An indenter or a soft wall is 0 for nearly all particles. That is proved once for many steps, and changes no result.
 * A verdict is stored with a number that grows with each list build, stage and stretch of steps. */
MD_INLINE bool is_out_of_reach(const External *e, ExternalArrays arrays, const Particles *p, const Control *control,
                               const Integrator *integrator, int64_t step, int slot)
{
    const uint32_t now = 2 * (control->builds + e->stage + (uint32_t)(step_of_run(control, step) / STEPS_OF_VERDICT));
    if ((arrays.verdicts[slot] & ~1U) != now) {
        const Variables middle = variables_of(e, arrays, p, control, integrator, step, slot);
        const Variables spread = spread_of(e, p, control, slot);
        Interval stack[DEEPEST_EXTERNAL + 1] = {{0, 0}};
        arrays.verdicts[slot] = now + is_zero_throughout(e->code, e->length, &middle, &spread, stack);
    }
    return arrays.verdicts[slot] & 1;
}

MD_INLINE ForceSum external_forces(const External *e, ExternalArrays arrays, const Particles *p, Control *control,
                                   const Integrator *integrator, const Pass *pass, int slot)
{
    ForceSum force_sum = zero_force_sum();
    if (has_role(p, e->role, slot) &&
        !(e->may_be_out_of_reach && is_out_of_reach(e, arrays, p, control, integrator, pass->step, slot))) {
        const Variables variables = variables_of(e, arrays, p, control, integrator, pass->step, slot);
        Dual stack[DEEPEST_EXTERNAL];
        const Dual energy = run_program(e->code, e->length, &variables, stack);
        const Wide3 g = energy.gradient, *m = e->to_user;
        const Vec3 force = narrowed(blend(1, blend(g.x, m[0], g.y, m[1]), g.z, m[2]), -e->per_energy);
        const float value = (float)(energy.value * e->per_energy);
        if (isfinite(value + force.x + force.y + force.z)) {
            force_sum.force = force;
            force_sum.energy = value;
        } else {
            raise_fault(control, e->not_finite, pass->step);
        }
    }
    if (pass->tally == TALLY_ALL)
        arrays.tallies[slot] = vec4(force_sum.force, force_sum.energy);
    return force_sum;
}

#endif
