/* Copies one slot into the arrays of a state. */
#ifndef MD_PARTICLES_EXPORT_H
#define MD_PARTICLES_EXPORT_H

#include "md/integrate/verlet.h"

/* The stored force leaves out the magnetic one, which the push applies by itself. */
MD_INLINE Vec3 whole_force(const Particles *p, const Integrator *integrator, int slot)
{
    const Vec3 v = velocity_of(p->velocity[slot].xyz, integrator->inverse_c), force = p->force[slot].xyz;
    return integrator->pushes ? plus(force, cross(v, magnetic_coupling(p, integrator, slot))) : force;
}

MD_INLINE float particle_energy(const Particles *p, int slot)
{
    return p->force[slot].w + (p->coulomb ? p->coulomb[slot] : 0);
}

MD_INLINE float particle_virial(const Particles *p, int slot, int component)
{
    return p->virial[(int64_t)component * p->count + slot];
}

/* As in MdState, which is too large for a kernel's argument. The anchors need no conversion. */
typedef struct {
    uint32_t *particle;
    int32_t (*offset)[3];
    float (*velocity)[3], (*force)[3], (*per_particle)[7];
} StateRows;

MD_INLINE void export_slot(const Particles *p, const Integrator *integrator, int slot, int extras,
                           const StateRows *state, int row)
{
    state->particle[row] = p->built[slot].particle;
    position_offset(p->position[slot], p->built[slot], state->offset[row]);
    store_vector(p->velocity[slot].xyz, state->velocity[row]);
    if (extras & MD_WITH_FORCES)
        store_vector(whole_force(p, integrator, slot), state->force[row]);
    if (extras & MD_WITH_PER_PARTICLE) {
        state->per_particle[row][0] = particle_energy(p, slot);
        for (int k = 0; k < 6; k++)
            state->per_particle[row][1 + k] = particle_virial(p, slot, k);
    }
}

#endif
