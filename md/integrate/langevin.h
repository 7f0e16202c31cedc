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
    unsigned axes;
} Langevin;

/* None where the particle's thermostat is of another kind, or it has none. */
MD_INLINE Langevin langevin_at(const Coupling *coupling, const Control *control, int which, int64_t step)
{
    Langevin langevin = {0, 0, 0};
    if (which == NO_THERMOSTAT || coupling->thermostats[which].kind != MD_LANGEVIN)
        return langevin;
    const Thermostat *thermostat = &coupling->thermostats[which];
    const double kt = thermostat_target(thermostat, step_of_run(control, step) + 1 - coupling->first_step);
    const double decay = decay_over(thermostat, varied_dt(coupling, control));
    langevin.loss = (float)(1 - decay);
    langevin.noise = sqrtf((float)((1 - decay * decay) * kt));
    langevin.axes = thermostat->axes;
    return langevin;
}

MD_INLINE Vec3 langevin_change(Langevin langevin, Vec4 velocity, Vec3 normals)
{
    return plus_scaled(scaled(velocity.xyz, -langevin.loss), langevin.noise * sqrtf(velocity.w), normals);
}

/* The two half drifts are one, at the mean of the velocities before and after the noise. */
typedef struct {
    Vec4 before;
    Vec3 half_change;
} Noise;

MD_INLINE Noise kick_and_draw(const Particles *p, Control *control, const Integrator *integrator,
                              const Coupling *coupling, Langevin langevin, StepHalves halves, int slot)
{
    const int64_t step = step_of_run(control, halves.step);
    const Vec3 force = p->force[slot].xyz;
    const uint32_t particle = p->built[slot].particle; /* The noise goes by it, since a sort changes the slot. */
    Noise noise = {coupled_velocity(p, control, integrator, halves, slot), {0, 0, 0}};
    if (has_blown_up(integrator, force, noise.before.w)) {
        raise_fault(control, FAULT_FORCE, halves.step);
        return noise;
    }
    const float halves_of_kick = integrator->pushes ? 0 : step > coupling->first_step ? 2 : 1;
    const float dt = integrator->max_move > 0 ? control->dt_before * (halves_of_kick - 1) + control->dt
                                              : integrator->dt * halves_of_kick;
    noise.before = half_kick(dt, noise.before, force, dither_at(step, true));
    if (noise.before.w > 0 && langevin.axes) {
        const Vec3 normals = random_normals(coupling->seed, FOR_LANGEVIN, step + 1, particle);
        noise.half_change = along_axes(langevin.axes & free_axes(p, slot),
                                       scaled(langevin_change(langevin, noise.before, normals), 0.5F));
    }
    return noise;
}

/* With constraints, the mean becomes the stored velocity, which SHAKE corrects. The other half of the change becomes
 * the spare one, from which RATTLE takes what lies along the constraints. */
MD_INLINE void store_noise(const Particles *p, const Control *control, int64_t step, int slot, Noise noise)
{
    const float dither = dither_at(step_of_run(control, step), false);
    p->velocity[slot] = vec4(dithered_plus(noise.before.xyz, noise.half_change, dither), noise.before.w);
    p->spare[slot] = vec4(noise.half_change, noise.before.w);
}

/* Returns the heat that the particle has taken. With `is_halfway`, the velocity before is already the mean. */
MD_INLINE float drift_with_noise(const Particles *p, Control *control, const Integrator *integrator, int64_t step,
                                 int slot, Noise noise, bool is_halfway)
{
    const Vec4 v = noise.before;
    const Vec3 mean = is_halfway ? v.xyz : plus(v.xyz, noise.half_change);
    const Vec3 after = dithered_plus(v.xyz, scaled(noise.half_change, is_halfway ? 1 : 2),
                                     dither_at(step_of_run(control, step), false));
    drift_at(p, control, integrator, step, slot, step_length(integrator, control), mean, vec4(after, v.w));
    return v.w > 0 ? 2 * dot(noise.half_change, mean) * inverse(v.w) : 0;
}

/* Constraints come between the two. */
enum { LANGEVIN_KICKS = 1, LANGEVIN_DRIFTS = 2 };

/* Opens a step, or does one of those parts. Returns the heat. */
MD_INLINE float langevin_particle(const Particles *p, Control *control, const Integrator *integrator,
                                  const Coupling *coupling, Langevin langevin, StepHalves halves, unsigned parts,
                                  int slot)
{
    if (parts == LANGEVIN_DRIFTS) {
        const Noise stored = {p->velocity[slot], p->spare[slot].xyz};
        return drift_with_noise(p, control, integrator, halves.step, slot, stored, true);
    }
    const Noise noise = kick_and_draw(p, control, integrator, coupling, langevin, halves, slot);
    if (parts & LANGEVIN_DRIFTS)
        return drift_with_noise(p, control, integrator, halves.step, slot, noise, false);
    store_noise(p, control, halves.step, slot, noise);
    return 0;
}

/* The closing kick that a lagging velocity still lacks. */
MD_INLINE void catch_up_particle(const Particles *p, const Control *control, const Integrator *integrator,
                                 bool on_spare, int slot)
{
    (on_spare ? p->spare : p->velocity)[slot] =
        half_kick(step_length(integrator, control), p->velocity[slot], p->force[slot].xyz, 0);
}

#endif
