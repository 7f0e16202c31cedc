/* Particles that are frozen along some axes only. */
#ifndef MD_FORCES_DRIVES_FROZEN_AXES_H
#define MD_FORCES_DRIVES_FROZEN_AXES_H

#include "md/forces/force.h"

/* The last of all forces. It cancels the others along the axes on which a particle is frozen. */
MD_INLINE ForceSum frozen_axes_forces(const Particles *p, int slot)
{
    ForceSum force_sum = zero_force_sum();
    force_sum.force = along_axes(~free_axes(p, slot), scaled(p->force[slot].xyz, -1));
    return force_sum;
}

#endif
