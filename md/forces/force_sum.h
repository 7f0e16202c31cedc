/* What one force term gives one particle, and what the term's kernel then does with it. */
#ifndef MD_FORCES_FORCE_SUM_H
#define MD_FORCES_FORCE_SUM_H

#include "md/integrate/verlet.h"

/* What is summed beside the forces. A barostat needs the virial's diagonal alone. */
typedef enum { TALLY_NOTHING, TALLY_DIAGONAL, TALLY_ALL } Tally;

typedef struct {
    Vec3 force;
    float energy, coulomb;
    float virial[6]; /* xx, yy, zz, xy, xz, yz */
} ForceSum;

MD_INLINE int tallied_virials(Tally tally)
{
    return 3 * (int)tally;
}

MD_INLINE ForceSum zero_force_sum(void)
{
    const ForceSum force_sum = {{0, 0, 0}, 0, 0, {0, 0, 0, 0, 0, 0}};
    return force_sum;
}

/* The virial of a force that acts across the separation d. */
MD_INLINE void add_virial(ForceSum *force_sum, Tally tally, Vec3 d, Vec3 force)
{
    float *w = force_sum->virial;
    if (tally >= TALLY_DIAGONAL) {
        w[0] = madd(d.x, force.x, w[0]);
        w[1] = madd(d.y, force.y, w[1]);
        w[2] = madd(d.z, force.z, w[2]);
    }
    if (tally == TALLY_ALL) {
        w[3] = madd(d.x, force.y, w[3]);
        w[4] = madd(d.x, force.z, w[4]);
        w[5] = madd(d.y, force.z, w[5]);
    }
}

/* Each pair is computed twice, once for each particle. */
MD_INLINE void halve_tallies(ForceSum *force_sum)
{
    force_sum->energy *= 0.5F;
    force_sum->coulomb *= 0.5F;
    for (int k = 0; k < 6; k++)
        force_sum->virial[k] *= 0.5F;
}

/* What the last force's kernel does next, while it still has the force in registers. */
typedef enum {
    THEN_STORE,
    THEN_CLOSE,         /* The closing kick. */
    THEN_CLOSE_AND_SUM, /* That, and the sums that thermostat and barostat need. */
    THEN_CLOSE_AND_OPEN /* Where neither acts: the next step's kick and drift too. */
} AfterForces;

/* Before all other forces' passes, for one that asks for it. */
enum { EARLY_PASS = -1 };

typedef struct {
    int64_t step;
    Tally tally;
    AfterForces after;
    bool adds;        /* An earlier force has left its sum. */
    int index;        /* Which of a force's passes this is, from 0. */
    bool is_followed; /* By another force. */
} Pass;

/* Sums over all particles, for thermostat and barostat. */
enum {
    SUM_KINETIC = 0,       /* m v^2 by axis, within the thermostat's group, */
    SUM_OTHER_KINETIC = 3, /* and outside it. */
    SUM_MOMENTUM = 6,
    SUM_VIRIAL = 9,
    SUM_DIPOLE = 12, /* Fixed-point charges times unwrapped fractions. */
    SUM_HEAT = 15,   /* What a Langevin bath has given. */
    STEP_SUMS
};

MD_INLINE void kinetic_sums(Vec4 velocity, bool member, float sums[STEP_SUMS])
{
    const Vec3 v = velocity.xyz, momentum = scaled(v, velocity.w > 0 ? 1 / velocity.w : 0);
    store_vector(momentum, &sums[SUM_MOMENTUM]);
    const float twice_kinetic[3] = {momentum.x * v.x, momentum.y * v.y, momentum.z * v.z};
    for (int axis = 0; axis < 3; axis++) {
        sums[SUM_KINETIC + axis] = member ? twice_kinetic[axis] : 0;
        sums[SUM_OTHER_KINETIC + axis] = member ? 0 : twice_kinetic[axis];
    }
}

/* For a step whose velocities have changed since the force kernel. */
MD_INLINE void stored_sums(const Particles *p, const Control *control, const Integrator *integrator, Tally tally,
                           int slot, float sums[STEP_SUMS])
{
    kinetic_sums(p->velocity[slot], is_in_bath(p, integrator, slot), sums);
    for (int axis = 0; axis < 3; axis++)
        sums[SUM_VIRIAL + axis] = tally == TALLY_NOTHING ? 0 : p->virial[(int64_t)axis * p->count + slot];
    if (integrator->sums_dipole) {
        double fraction[3];
        present_fraction(p, control, slot, fraction);
        store_vector(
            narrowed(wide3(fraction[0], fraction[1], fraction[2]), fixed_charge(p->position[slot].type_charge)),
            &sums[SUM_DIPOLE]);
    }
}

MD_INLINE void store_force_sum(const Particles *p, Tally tally, int slot, const ForceSum *force_sum)
{
    p->force[slot] = vec4(force_sum->force, force_sum->energy);
    MD_UNROLL
    for (int k = 0; k < 6 && k < tallied_virials(tally); k++)
        p->virial[(int64_t)k * p->count + slot] = force_sum->virial[k];
}

MD_INLINE void add_stored_force_sum(const Particles *p, Tally tally, int slot, ForceSum *force_sum)
{
    const Vec4 stored = p->force[slot];
    force_sum->force = plus(force_sum->force, stored.xyz);
    force_sum->energy += stored.w;
    MD_UNROLL
    for (int k = 0; k < 6 && k < tallied_virials(tally); k++)
        force_sum->virial[k] += p->virial[(int64_t)k * p->count + slot];
}

/* `tally` repeats the pass's, so that a kernel can make it a constant. */
MD_INLINE void finish_particle(const Particles *p, Control *control, const Integrator *integrator, const Pass *pass,
                               Tally tally, int slot, ForceSum force_sum, float sums[STEP_SUMS])
{
    if (pass->adds)
        add_stored_force_sum(p, tally, slot, &force_sum);
    if (tally == TALLY_ALL && p->coulomb)
        p->coulomb[slot] += force_sum.coulomb;
    if (pass->after <= THEN_CLOSE || tally == TALLY_ALL)
        store_force_sum(p, tally, slot, &force_sum);
    else if (pass->after != THEN_CLOSE_AND_OPEN)
        store_force_sum(p, TALLY_NOTHING, slot, &force_sum);
    if (pass->after == THEN_STORE)
        return;

    const int64_t step = step_of_run(control, pass->step);
    const Vec4 velocity = half_kick(integrator, p->velocity[slot], force_sum.force, dither_at(step, false));
    if (has_blown_up(integrator, force_sum.force, velocity.w))
        raise_fault(control, FAULT_FORCE, pass->step);
    else if (pass->after == THEN_CLOSE_AND_OPEN)
        drift(p, control, integrator, pass->step, slot,
              half_kick(integrator, velocity, force_sum.force, dither_at(step, true)));
    else
        p->velocity[slot] = velocity;

    if (pass->after == THEN_CLOSE_AND_SUM) {
        kinetic_sums(velocity, is_in_bath(p, integrator, slot), sums);
        for (int axis = 0; axis < 3; axis++)
            sums[SUM_VIRIAL + axis] = force_sum.virial[axis];
    }
}

#endif
