/* `max_move`: as a step opens, each particle says how short it must be, and the shortest is taken. */
#ifndef MD_INTEGRATE_PACE_H
#define MD_INTEGRATE_PACE_H

#include "md/integrate/verlet.h"

/* The bits of 1/dt, which sort as the numbers do. The rule is that of LAMMPS's `fix dt/reset`. */
MD_INLINE uint32_t haste_of(const Particles *p, const Integrator *integrator, int slot)
{
    const Vec4 velocity = p->velocity[slot];
    const Vec3 a = scaled(p->force[slot].xyz, velocity.w);
    const float per_move = 1 / integrator->max_move;
    const float by_speed = sqrtf(dot(velocity.xyz, velocity.xyz)) * per_move,
                by_force = sqrtf(0.5F * sqrtf(dot(a, a)) * per_move);
    const float haste = fmaxf(fmaxf(by_speed, by_force), 1 / integrator->dt);
    const Vec3 mean = plus_scaled(velocity.xyz, 0.5F / haste, a);
    const float needed = fmaxf(haste, sqrtf(dot(mean, mean)) * per_move);
    return needed > 1 / integrator->dt && needed < INFINITY ? bits_of(needed) : 0;
}

MD_INLINE void set_pace(Control *control, double longest_dt)
{
    MdBaths *baths = &control->baths;
    control->dt_before = (float)baths->dt;
    baths->dt = control->haste ? 1 / float_of(control->haste) : longest_dt;
    baths->elapsed += baths->dt;
    control->dt = (float)baths->dt;
    control->haste = 0;
}

#endif
