/* Kicks in a magnetic field or at relativistic speeds, and emitters. */
#ifndef MD_INTEGRATE_BEAMS_BEAM_H
#define MD_INTEGRATE_BEAMS_BEAM_H

#include "md/forces/coulomb/all_pairs.h"
#include "md/math/random.h"

/* What others will take a particle's motion to be at the next force evaluation. */
MD_INLINE void write_signal(const Integrator *integrator, Vec4 u, Vec3 electric, Vec3 magnetic, float signal[6])
{
    const Vec3 v = velocity_of(u.xyz, integrator->inverse_c), rate = scaled(plus(electric, cross(v, magnetic)), u.w);
    const Vec3 proper =
        integrator->inverse_c > 0 ? u.xyz : proper_velocity_of(widened(v), integrator->signal_inverse_c);
    store_vector(proper, signal);
    store_vector(rate, signal + 3);
}

/* Half a kick, where the force kernel cannot give it. */
MD_INLINE void push_particle(const Particles *p, Control *control, const Integrator *integrator, Signal *signals,
                             StepHalves halves, int slot)
{
    const Vec4 before = p->velocity[slot], force = p->force[slot];
    const Vec3 magnetic = magnetic_coupling(p, integrator, slot);
    if (has_blown_up(integrator, force.xyz, before.w)) {
        raise_fault(control, FAULT_FORCE, halves.step);
        return;
    }
    const Vec3 impulse = scaled(force.xyz, 0.5F * integrator->dt * before.w),
               twist = scaled(magnetic, 0.5F * integrator->dt * before.w);
    const Vec3 u = dithered_plus(before.xyz, vay_push(before.xyz, impulse, twist, integrator->inverse_c),
                                 dither_at(step_of_run(control, halves.step), halves.opens));
    p->velocity[slot] = vec4(u, before.w);
    if (halves.opens && signals)
        write_signal(integrator, vec4(plus(u, vay_push(u, impulse, twist, integrator->inverse_c)), before.w), force.xyz,
                     magnetic, signals[slot]);
}

/* One emitter's particles of one step. */
typedef struct {
    int64_t step;
    uint64_t seed;
    int first, count; /* Both their slots and their places in the model. */
    double centre[3]; /* Fractions. */
    float radius, inverse_mass, thermal_speed;
    Vec3 u, electric; /* The applied force. */
    uint32_t type_charge;
    bool periodic[3];
} Emission;

MD_INLINE void emit_particle(const Particles *p, const Control *control, const Integrator *integrator, Signal *signals,
                             const Emission *e, int slot)
{
    const Vec3 direction = random_normals(e->seed, FOR_EMITTED_PLACE, 0, (uint32_t)slot);
    const float distance =
        e->radius * cbrtf(uniform_from(random_bits(e->seed, FOR_EMITTED_PLACE, 1, (uint32_t)slot).v[0]));
    const Vec3 offset = transform(&control->to_fractions, true,
                                  scaled(direction, distance / sqrtf(dot_plus(direction, direction, 1e-30F))));
    const float from_centre[3] = {offset.x, offset.y, offset.z};
    for (int axis = 0; axis < 3; axis++) {
        /* In the centre's image of the box: it has crossed no face. */
        const double fraction = e->centre[axis] + from_centre[axis];
        p->anchor[slot][axis] = fraction - (e->periodic[axis] ? floor(fraction) - floor(e->centre[axis]) : 0);
    }
    p->position[slot] = fixed_position(0, 0, 0, e->type_charge);
    p->built[slot] = fixed_position(0, 0, 0, (uint32_t)slot);

    const Vec3 thermal = scaled(random_normals(e->seed, FOR_EMITTED_SPEED, 0, (uint32_t)slot), e->thermal_speed);
    const Vec4 u =
        vec4(e->inverse_mass > 0 ? boosted(thermal, e->u, integrator->inverse_c) : vec3(0, 0, 0), e->inverse_mass);
    p->velocity[slot] = u;
    if (signals)
        write_signal(integrator, u, e->electric, scaled(integrator->magnetic, fixed_charge(e->type_charge)),
                     signals[slot]);
}

#endif
