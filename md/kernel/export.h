/* Copies one slot into the arrays of a state. */
#ifndef MD_KERNEL_EXPORT_H
#define MD_KERNEL_EXPORT_H

#include "md/kernel/verlet.h"

/* The anchors need no conversion, and are left to the caller. */
MD_INLINE void export_slot(const Particles *p, const Motion *motion, int slot, int extras, const MdState *state,
                           int row)
{
    state->particle[row] = particle_of(p->built[slot]);
    site_offset(p->site[slot], p->built[slot], state->offset[row]);
    store_vector(p->velocity[slot].xyz, state->velocity[row]);
    if (extras & MD_WITH_FORCES) {
        const Vec3 v = velocity_of(p->velocity[slot].xyz, motion->inverse_c), force = p->force[slot].xyz;
        store_vector(motion->pushes ? plus(force, cross(v, magnetic_coupling(p, motion, slot))) : force,
                     state->force[row]);
    }
    if (extras & MD_WITH_SHARES) {
        state->share[row][0] = p->force[slot].w + (p->coulomb ? p->coulomb[slot] : 0);
        for (int k = 0; k < 6; k++)
            state->share[row][1 + k] = p->virial[(int64_t)k * p->count + slot];
    }
}

#endif
