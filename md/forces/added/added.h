/* Forces that the caller computes on the host. Their sum reaches the back end as an array, by particle. */
#ifndef MD_FORCES_ADDED_ADDED_H
#define MD_FORCES_ADDED_ADDED_H

#include "md/forces/force.h"

typedef struct {
    ArrayId forces, energies;
    int first_sum;
    int64_t step, loads; /* Of the latest evaluation. */
} Added;

MD_INLINE ForceSum added_forces(const Vec4 *by_particle, const Particles *p, int slot)
{
    ForceSum force_sum = zero_force_sum();
    force_sum.force = by_particle[p->built[slot].particle].xyz;
    return force_sum;
}

void call_added_forces(void *data, MdSimulation *sim, int64_t step);

#endif
