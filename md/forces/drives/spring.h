/* A spring between two groups' centres of mass. A first pass sums their moments, and the second shares the force, the
 * energy and the virial out by mass. */
#ifndef MD_FORCES_DRIVES_SPRING_H
#define MD_FORCES_DRIVES_SPRING_H

#include "md/forces/force.h"
#include "md/math/ramp.h"
#include "md/particles/nearest_image.h"

/* For each end: mass times unwrapped fractions, and then the mass. */
enum { SPRING_MASS = 3, MOMENTS_OF_END, SPRING_MOMENTS = 2 * MOMENTS_OF_END };

typedef struct {
    int position; /* Among a stage's. */
    ArrayId traits, moments;
    int first_sum;

    /* Of the present stage. */
    double k, r0[2];
    int64_t first_step, ramp_steps;
    unsigned axes;
    bool is_periodic[3];
} Spring;

MD_INLINE void add_spring_moments(const Spring *spring, const Traits *traits, const Particles *p,
                                  const Control *control, int slot, double moments[SPRING_MOMENTS])
{
    MD_UNROLL
    for (int end = 0; end < 2; end++) {
        if (!has_role(p, spring_role(spring->position, end), slot))
            continue;
        double fraction[3];
        present_fraction(p, control, slot, fraction);
        for (int axis = 0; axis < 3; axis++)
            moments[end * MOMENTS_OF_END + axis] += traits[slot].mass * fraction[axis];
        moments[end * MOMENTS_OF_END + SPRING_MASS] += traits[slot].mass;
    }
}

typedef struct {
    Wide3 d;     /* From the second end to the first, by the nearest image. */
    Wide3 force; /* On the first. */
    double r, energy;
} Stretch;

MD_INLINE Stretch stretch_of(const Spring *spring, const double moments[SPRING_MOMENTS], const double edge[3][3],
                             int64_t step)
{
    const double *first = moments, *second = moments + MOMENTS_OF_END;
    double apart[3];
    for (int axis = 0; axis < 3; axis++)
        apart[axis] = first[axis] / first[SPRING_MASS] - second[axis] / second[SPRING_MASS];
    const Wide3 d = nearest_vector(edge, spring->is_periodic, spring->axes, apart), seen = seen_along(spring->axes, d);
    const double r = sqrt(along(seen, seen)),
                 excess = r - ramped(spring->r0, step - spring->first_step, spring->ramp_steps);
    const Stretch stretch = {d, blend(r > 0 ? -2 * spring->k * excess / r : 0, seen, 0, seen), r,
                             spring->k * excess * excess};
    return stretch;
}

MD_INLINE ForceSum spring_forces(const Spring *spring, const Traits *traits, const double moments[SPRING_MOMENTS],
                                 const Particles *p, const Control *control, const Pass *pass, int slot)
{
    ForceSum force_sum = zero_force_sum();
    for (int end = 0; end < 2; end++) {
        if (!has_role(p, spring_role(spring->position, end), slot))
            continue;
        const Stretch stretch = stretch_of(spring, moments, control->baths.edge, step_of_run(control, pass->step));
        const double share = traits[slot].mass / moments[end * MOMENTS_OF_END + SPRING_MASS];
        force_sum.force = plus(force_sum.force, narrowed(stretch.force, end == 0 ? share : -share));
        force_sum.energy += (float)(stretch.energy * share / 2);
        /* A tilt moves the ends along an earlier axis, by their distance along a later one. */
        add_virial(&force_sum, pass->tally, narrowed(stretch.force, share / 2), narrowed(stretch.d, 1));
    }
    return force_sum;
}

#endif
