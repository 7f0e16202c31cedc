/* An energy that each particle has by itself, from the user's formula. That is in the user's units and frame. */
#ifndef MD_FORCES_DRIVES_EXTERNAL_H
#define MD_FORCES_DRIVES_EXTERNAL_H

#include "md/forces/force.h"
#include "md/math/program.h"

enum { LONGEST_EXTERNAL = 128, DEEPEST_EXTERNAL = 12 };

/* The energy and the force of each particle, kept for the columns. */
enum { EXTERNAL_FORCE, EXTERNAL_ENERGY = 3, EXTERNAL_TALLIES };

typedef struct {
    int position;                   /* Among a stage's. */
    ArrayId start, traits, tallies; /* The first two only if some formula needs them. */
    int first_sum;
    Fault not_finite;

    /* Of the present stage. */
    Role role;
    unsigned variables;
    bool may_vanish; /* It has a `min` or a `max`. */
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
} ExternalArrays;

static inline ExternalArrays external_arrays(const External *e, const Arrays *arrays)
{
    const ExternalArrays found = {e->variables & 7U << MD_VARIABLE_DX ? (const Wide3 *)arrays->at[e->start] : NULL,
                                  e->variables >> MD_VARIABLE_Q ? (const Traits *)arrays->at[e->traits] : NULL,
                                  (Vec4 *)arrays->at[e->tallies]};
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

MD_INLINE ForceSum formula_forces(const External *e, const Variables *variables)
{
    ForceSum force_sum = zero_force_sum();
    double values[DEEPEST_EXTERNAL + 1];
    if (e->may_vanish && vanishes_around(e->code, e->length, variables, values))
        return force_sum;
    Dual stack[DEEPEST_EXTERNAL];
    const Dual energy = run_program(e->code, e->length, variables, stack);
    const Wide3 g = energy.gradient, *m = e->to_user;
    force_sum.force = narrowed(blend(1, blend(g.x, m[0], g.y, m[1]), g.z, m[2]), -e->per_energy);
    force_sum.energy = (float)(energy.value * e->per_energy);
    return force_sum;
}

MD_INLINE ForceSum external_forces(const External *e, ExternalArrays arrays, const Particles *p, Control *control,
                                   const Integrator *integrator, const Pass *pass, int slot)
{
    ForceSum force_sum = zero_force_sum();
    if (has_role(p, e->role, slot)) {
        const Variables variables = variables_of(e, arrays, p, control, integrator, pass->step, slot);
        force_sum = formula_forces(e, &variables);
        if (!isfinite(force_sum.energy + force_sum.force.x + force_sum.force.y + force_sum.force.z)) {
            raise_fault(control, e->not_finite, pass->step);
            force_sum = zero_force_sum();
        }
    }
    if (pass->tally == TALLY_ALL)
        arrays.tallies[slot] = vec4(force_sum.force, force_sum.energy);
    return force_sum;
}

#endif
