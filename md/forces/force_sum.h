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
    bool precedes_special_pairs;
} Pass;

/* Sums over all particles, for thermostats and barostat. */
enum {
    SUM_KINETIC = 0, /* m v^2 by axis. */
    SUM_MOMENTUM = 3,
    SUM_VIRIAL = 6,
    USUAL_SUMS = 9,          /* A force's kernel can make these. */
    SUM_DIPOLE = USUAL_SUMS, /* Fixed-point charges times unwrapped fractions. */
    SUM_SHEAR_KINETIC = 12,  /* xy, xz, yz */
    SUM_SHEAR_VIRIAL = 15,
    SUM_BY_THERMOSTAT = 18, /* m v^2 in its group, or the heat that it has given. */
    STEP_SUMS = SUM_BY_THERMOSTAT + MD_MAX_THERMOSTATS
};

MD_INLINE bool usual_sums_suffice(const Integrator *integrator)
{
    return !integrator->sums_dipole && !integrator->shears && !integrator->has_groups;
}

MD_INLINE void kinetic_sums(Vec4 velocity, float sums[USUAL_SUMS])
{
    const Vec3 v = velocity.xyz, momentum = scaled(v, velocity.w > 0 ? 1 / velocity.w : 0);
    store_vector(momentum, &sums[SUM_MOMENTUM]);
    store_vector(vec3(momentum.x * v.x, momentum.y * v.y, momentum.z * v.z), &sums[SUM_KINETIC]);
}

/* For a step whose velocities have changed since the force kernel, or that needs more than the usual sums. */
MD_INLINE void stored_sums(const Particles *p, const Control *control, const Integrator *integrator, Tally tally,
                           int slot, float sums[STEP_SUMS])
{
    const Vec4 velocity = p->velocity[slot];
    kinetic_sums(velocity, sums);
    MD_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        sums[SUM_VIRIAL + axis] = tally == TALLY_NOTHING ? 0 : p->virial[(int64_t)axis * p->count + slot];
        if (integrator->shears && tally == TALLY_ALL)
            sums[SUM_SHEAR_VIRIAL + axis] = p->virial[(int64_t)(3 + axis) * p->count + slot];
    }
    const float *momentum = &sums[SUM_MOMENTUM];
    if (integrator->shears)
        store_vector(vec3(momentum[0] * velocity.xyz.y, momentum[0] * velocity.xyz.z, momentum[1] * velocity.xyz.z),
                     &sums[SUM_SHEAR_KINETIC]);
    if (integrator->sums_dipole) {
        double fraction[3];
        present_fraction(p, control, slot, fraction);
        store_vector(
            narrowed(wide3(fraction[0], fraction[1], fraction[2]), fixed_charge(p->position[slot].type_charge)),
            &sums[SUM_DIPOLE]);
    }
    const int own = integrator->has_groups ? thermostat_of(p, integrator, slot) : NO_THERMOSTAT;
    MD_UNROLL
    for (int k = 0; k < MD_MAX_THERMOSTATS; k++)
        if (k == own)
            sums[SUM_BY_THERMOSTAT + k] = dot(along_axes(integrator->group_axes >> 3 * k, velocity.xyz),
                                              vec3(momentum[0], momentum[1], momentum[2]));
}

/* The heat flux takes each particle's virial from its neighbours' energies, with all nine components. A many-body force
 * adds here what its share of the pressure lacks of that: a tensor, row by row. */
MD_INLINE void add_heat_virial(const Particles *p, int slot, Vec3 x_row, Vec3 y_row, Vec3 z_row)
{
    const float parts[9] = {x_row.x, x_row.y, x_row.z, y_row.x, y_row.y, y_row.z, z_row.x, z_row.y, z_row.z};
    MD_UNROLL
    for (int k = 0; k < 9; k++)
        p->heat_virial[(int64_t)k * p->count + slot] += parts[k];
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
                               Tally tally, int slot, ForceSum force_sum, float sums[USUAL_SUMS])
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
    const float dt = step_length(integrator, control);
    const Vec4 velocity = half_kick(dt, p->velocity[slot], force_sum.force, dither_at(step, false));
    if (has_blown_up(integrator, force_sum.force, velocity.w))
        raise_fault(control, FAULT_FORCE, pass->step);
    else if (pass->after == THEN_CLOSE_AND_OPEN)
        drift(p, control, integrator, pass->step, slot,
              half_kick(dt, velocity, force_sum.force, dither_at(step, true)));
    else
        p->velocity[slot] = velocity;

    if (pass->after == THEN_CLOSE_AND_SUM) {
        kinetic_sums(velocity, sums);
        for (int axis = 0; axis < 3; axis++)
            sums[SUM_VIRIAL + axis] = force_sum.virial[axis];
    }
}

#endif
