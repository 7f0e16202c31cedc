/* Kicks and drifts of a whole block, with a particle in each lane. Whatever is rare, they leave to verlet.h's own
 * functions, whose bits they share. */
#ifndef MD_INTEGRATE_VERLET_SIMD_H
#define MD_INTEGRATE_VERLET_SIMD_H

#include "md/cpu/simd/columns.h"

/* False, with nothing changed, if a particle may meet a wall or goes too far. */
MD_INLINE bool drift_columns(Control *control, const Particles *p, const Integrator *integrator, int64_t step,
                             Block block, const Columns *velocity)
{
    if (integrator->any_wall)
        return false;
    Columns position, built, next;
    load_columns(&p->position[block.first], &position);
    load_columns(&p->built[block.first], &built);
    const float dither = dither_at(step_of_run(control, step), true), dt = step_length(integrator, control);
    int mark[BLOCK], highest = 0, all_follow = 1;
    for (int k = 0; k < BLOCK; k++) {
        const Vec3 move = move_at(control, dt, vec4_at(velocity, k).xyz);
        const bool follows = position_can_follow(move);
        all_follow &= follows;
        /* A longer move might not fit an integer. */
        const uint32_t kept = -(uint32_t)follows;
        const Vec3 safe =
            vec3(float_of(bits_of(move.x) & kept), float_of(bits_of(move.y) & kept), float_of(bits_of(move.z) & kept));
        const FixedPosition moved = moved_by(position_at(&position, k), safe, dither);
        set_position(&next, k, moved);
        mark[k] = mark_of(control, moved, position_at(&built, k));
        highest = mark[k] > highest ? mark[k] : highest;
    }
    if (!all_follow)
        return false;
    store_columns(&next, &p->next_position[block.first]);
    store_columns(velocity, &p->velocity[block.first]);
    uint8_t *restrict marks = &p->mark[block.first];
    for (int k = 0; k < BLOCK; k++)
        marks[k] = (uint8_t)mark[k];
    heed_mark(control, step + 1, highest);
    return true;
}

MD_INLINE bool drift_at_once(Control *control, const Particles *p, const Integrator *integrator, int64_t step,
                             Block block)
{
    if (block.end - block.first < BLOCK || integrator->inverse_c > 0)
        return false;
    Columns velocity;
    load_columns(&p->velocity[block.first], &velocity);
    return drift_columns(control, p, integrator, step, block, &velocity);
}

/* As finish_particle does for THEN_CLOSE_AND_OPEN. False, with nothing changed, if it is left to that. */
MD_INLINE bool close_and_open_at_once(Control *control, const Particles *p, const Integrator *integrator,
                                      const Pass *pass, Block block, const ForceSum force_sums[BLOCK])
{
    if (block.end - block.first < BLOCK)
        return false;
    Columns force, stored, velocity;
    load_spaced_columns(force_sums, sizeof *force_sums, &force);
    load_columns(&p->velocity[block.first], &velocity);
    if (pass->adds) {
        load_columns(&p->force[block.first], &stored);
        for (int k = 0; k < BLOCK; k++)
            set_vec4(&force, k, vec4(plus(vec4_at(&force, k).xyz, vec4_at(&stored, k).xyz), 0));
    }
    const int64_t step = step_of_run(control, pass->step);
    const float dt = step_length(integrator, control);
    int any_blown_up = 0;
    for (int k = 0; k < BLOCK; k++) {
        const Vec3 f = vec4_at(&force, k).xyz;
        const Vec4 closed = half_kick(dt, vec4_at(&velocity, k), f, dither_at(step, false));
        any_blown_up |= has_blown_up(integrator, f, closed.w);
        set_vec4(&velocity, k, half_kick(dt, closed, f, dither_at(step, true)));
    }
    return !any_blown_up && drift_columns(control, p, integrator, pass->step, block, &velocity);
}

#endif
