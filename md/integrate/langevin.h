/* Langevin dynamics by the splitting BAOAB (Leimkuhler and Matthews, J. Chem. Phys. 138, 174102, 2013): a kick, half a
 * drift, friction and noise, and half a drift.
 *
 * The velocities after the noise have the right temperature at any stable step, and those after the closing kick do
 * not. So that kick waits for the next opening, and meanwhile the stored velocities lag by half a step. */
#ifndef MD_INTEGRATE_LANGEVIN_H
#define MD_INTEGRATE_LANGEVIN_H

#include "md/integrate/coupling.h"

/* Friction and noise over one step, solved exactly. */
typedef struct {
    float loss;  /* 1 - exp(-dt/tau) */
    float noise; /* The kick to a particle of unit mass. */
} Langevin;

MD_INLINE Langevin langevin_at(const Coupling *coupling, int64_t step)
{
    const Thermostat *thermostat = &coupling->thermostat;
    const double kt = thermostat_target(thermostat, step + 1 - coupling->first_step);
    const Langevin langevin = {(float)(1 - thermostat->decay),
                               sqrtf((float)((1 - thermostat->decay * thermostat->decay) * kt))};
    return langevin;
}

MD_INLINE Vec3 langevin_change(Langevin langevin, Vec4 velocity, Vec3 normals)
{
    return plus_scaled(scaled(velocity.xyz, -langevin.loss), langevin.noise * sqrtf(velocity.w), normals);
}

/* Constraints come between the two. */
enum { LANGEVIN_KICKS = 1, LANGEVIN_DRIFTS = 2 };

/* Opens a step, and returns the heat that the particle has taken. The two half drifts are one, at the mean of the
 * velocities before and after the noise. Between the parts, that mean is the stored velocity, which SHAKE corrects;
 * and the rest of the change is the spare one, from which RATTLE takes what lies along the constraints. */
MD_INLINE float langevin_particle(const Particles *p, Control *control, const Integrator *integrator,
                                  const Coupling *coupling, Langevin langevin, StepHalves halves, unsigned parts,
                                  int slot)
{
    const int64_t step = step_of_run(control, halves.step);
    Vec4 velocity = coupled_velocity(p, control, integrator, halves, slot);
    Vec3 half_change = vec3(0, 0, 0);
    if (parts & LANGEVIN_KICKS) {
        const Vec3 force = p->force[slot].xyz;
        if (has_blown_up(integrator, force, velocity.w)) {
            raise_fault(control, FAULT_FORCE, halves.step);
            return 0;
        }
        const float halves_of_kick = integrator->pushes ? 0 : step > coupling->first_step ? 2 : 1;
        velocity = half_kick(integrator, velocity, scaled(force, halves_of_kick), dither_at(step, true));
        /* The noise goes by particle, not by slot, which a sort would change. */
        if (velocity.w > 0 && is_in_bath(p, integrator, slot)) {
            const Vec3 normals = random_normals(coupling->seed, FOR_LANGEVIN, step + 1, p->built[slot].particle);
            half_change = scaled(langevin_change(langevin, velocity, normals), 0.5F);
        }
    }
    Vec3 mean = plus(velocity.xyz, half_change), rest = scaled(half_change, 2);
    if (parts == LANGEVIN_KICKS) {
        p->velocity[slot] = vec4(dithered_plus(velocity.xyz, half_change, dither_at(step, false)), velocity.w);
        p->spare[slot] = vec4(half_change, velocity.w);
        return 0;
    }
    if (parts == LANGEVIN_DRIFTS)
        rest = half_change = p->spare[slot].xyz;
    drift_at(p, control, integrator, halves.step, slot, mean,
             vec4(dithered_plus(velocity.xyz, rest, dither_at(step, false)), velocity.w));
    return velocity.w > 0 ? 2 * dot(half_change, mean) * inverse(velocity.w) : 0;
}

/* The closing kick that a lagging velocity still lacks. */
MD_INLINE void catch_up_particle(const Particles *p, const Integrator *integrator, bool on_spare, int slot)
{
    (on_spare ? p->spare : p->velocity)[slot] = half_kick(integrator, p->velocity[slot], p->force[slot].xyz, 0);
}

#endif
