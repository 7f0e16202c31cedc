/* Velocity Verlet for one particle. A step opens with half a kick and a drift, and closes, once the new forces are
 * known, with another half kick. One kernel often closes a step and opens the next; it does the same operations in the
 * same order as two would, so stopping in between changes no bit. */
#ifndef MD_INTEGRATE_VERLET_H
#define MD_INTEGRATE_VERLET_H

#include "md/integrate/beams/relativity.h"
#include "md/math/dither.h"
#include "md/particles/control.h"

/* What stays the same throughout a stage. */
typedef struct {
    float dt;
    float max_move;             /* Above 0, `dt` is only the longest step, and the control has the present one. */
    float largest_acceleration; /* Beyond it, the run has blown up. */
    bool reflects[3], any_wall;
    bool constrains; /* Constraints then come between the opening kick and the drift. */
    bool minimizes;
    bool pushes;                        /* Kicks are then Vay's, in a kernel of their own. */
    Vec3 magnetic;                      /* The applied q B, for a fixed-point charge of 1. */
    double inverse_c, signal_inverse_c; /* The first is 0 unless the stage is relativistic. */
    bool sums_dipole;                   /* A box that changes in a field does work on it. */
    bool shears;                        /* The tilts change. */

    bool has_groups;     /* Otherwise there is at most one thermostat, for all particles. */
    uint32_t group_axes; /* Three bits for each thermostat. */
} Integrator;

MD_INLINE float step_length(const Integrator *integrator, const Control *control)
{
    return integrator->max_move > 0 ? control->dt : integrator->dt;
}

MD_INLINE Vec4 half_kick(float dt, Vec4 velocity, Vec3 force, float dither)
{
    return vec4(dithered_plus(velocity.xyz, scaled(force, 0.5F * dt * velocity.w), dither), velocity.w);
}

/* q B */
MD_INLINE Vec3 magnetic_coupling(const Particles *p, const Integrator *integrator, int slot)
{
    return plus_scaled(p->magnetic ? p->magnetic[slot].xyz : vec3(0, 0, 0), fixed_charge(p->position[slot].type_charge),
                       integrator->magnetic);
}

MD_INLINE bool has_blown_up(const Integrator *integrator, Vec3 force, float inverse_mass)
{
    const Vec3 acceleration = scaled(force, inverse_mass);
    return !(dot(acceleration, acceleration) <= integrator->largest_acceleration * integrator->largest_acceleration);
}

enum { NO_THERMOSTAT = -1 };

MD_INLINE int thermostat_of(const Particles *p, const Integrator *integrator, int slot)
{
    return integrator->has_groups ? number_in(p->roles[slot], THERMOSTAT_FIELD) : 0;
}

/* Mirrors a move, in quanta, and the velocity in each wall that the move would cross. True if it met one. */
MD_INLINE bool reflect(const Particles *p, const Control *control, const Integrator *integrator, int slot, Vec3 *move,
                       Vec3 *velocity)
{
    const Metric *m = &control->to_quanta;
    int32_t offset[3];
    bool bounced = false;
    position_offset(p->position[slot], p->built[slot], offset);
    MD_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double quanta = (double)offset[axis] + (axis == 0 ? move->x : axis == 1 ? move->y : move->z);
        const double fraction = p->anchor[slot][axis] + quanta * control->quantum[axis];
        if (!integrator->reflects[axis] || (fraction >= 0 && fraction <= 1))
            continue;
        bounced = true;
        /* A move longer than the box bounces several times. */
        const double folded = fraction - 2 * floor(fraction / 2), inside = folded > 1 ? 2 - folded : folded;
        const Vec3 gradient = axis == 0   ? vec3(m->xx, m->xy, m->xz)
                              : axis == 1 ? vec3(0, m->yy, m->yz)
                                          : vec3(0, 0, m->zz);
        const float size = sqrtf(dot(gradient, gradient));
        const Vec3 normal = vec3(gradient.x / size, gradient.y / size, gradient.z / size);
        const float back = (float)((inside - fraction) / control->quantum[axis]) / size;
        *move = plus_scaled(*move, back, transform(m, true, normal));
        if (folded > 1)
            *velocity = plus_scaled(*velocity, -2 * dot(*velocity, normal), normal);
    }
    return bounced;
}

enum { MOST_BOUNCES = 32 };

MD_INLINE uint32_t whole_quanta(float quanta, float dither)
{
    return (uint32_t)(int32_t)rintf(quanta + dither);
}

/* In quanta. */
MD_INLINE Vec3 move_at(const Control *control, float dt, Vec3 velocity)
{
    return transform(&control->to_quanta, true, scaled(velocity, dt));
}

MD_INLINE bool position_can_follow(Vec3 move)
{
    return dot(move, move) < 0x1p58F;
}

MD_INLINE FixedPosition moved_by(FixedPosition position, Vec3 move, float dither)
{
    return fixed_position(position.x + whole_quanta(move.x, dither), position.y + whole_quanta(move.y, dither),
                          position.z + whole_quanta(move.z, dither), position.payload);
}

/* Moves a particle on from where it stands at `step`, at a mean velocity, and stores its last one. */
MD_INLINE void drift_at(const Particles *p, Control *control, const Integrator *integrator, int64_t step, int slot,
                        float dt, Vec3 mean, Vec4 velocity)
{
    FixedPosition position = p->position[slot];
    Vec3 move = move_at(control, dt, mean);
    /* In a tilted box, one wall can throw a particle through another. */
    for (int round = 0; integrator->any_wall && velocity.w > 0 && round < MOST_BOUNCES; round++)
        if (!reflect(p, control, integrator, slot, &move, &velocity.xyz) || !is_tilted(&control->metric))
            break;

    if (position_can_follow(move)) {
        position = moved_by(position, move, dither_at(step_of_run(control, step), true));
        mark_move(p, control, step + 1, slot, position);
    } else { /* Too far for a position to follow without wrapping. */
        p->anchor[slot][0] += move.x * control->quantum[0];
        p->anchor[slot][1] += move.y * control->quantum[1];
        p->anchor[slot][2] += move.z * control->quantum[2];
        spend_lists(control, step + 1);
    }
    p->next_position[slot] = position;
    p->velocity[slot] = velocity;
}

MD_INLINE void drift(const Particles *p, Control *control, const Integrator *integrator, int64_t step, int slot,
                     Vec4 velocity)
{
    drift_at(p, control, integrator, step, slot, step_length(integrator, control), velocity.xyz, velocity);
}

/* What thermostat and barostat do between two force evaluations. */
enum {
    IS_SUMMED = 1,       /* They get new sums. */
    BOX_HAS_MOVED = 2,   /* In the step that closes. */
    BOX_WILL_MOVE = 4,   /* In the next. */
    THERMOSTAT_ACTS = 8, /* The first; each further one has the next bit. */
};

/* Between two force evaluations, one step closes and the next opens. This says which of the two to do. */
typedef struct {
    int64_t step;
    bool closes, opens;
    unsigned due;
} StepHalves;

/* These three fuse no operations: on a CPU they run within loops that could, and within loops that could not. */
MD_INLINE Vec3 changed(Vec3 v, Vec3 change, Vec3 shift, float dither)
{
    return dithered_plus(v, plus(vec3(v.x * change.x, v.y * change.y, v.z * change.z), shift), dither);
}

/* Velocities are those relative to the flow, which a particle leaves behind as it crosses it (SLLOD). */
MD_INLINE Vec3 shift_by_shear(const Particles *p, const Integrator *integrator, const Vec3 *shear, int slot, Vec3 v)
{
    if (!integrator->shears)
        return vec3(0, 0, 0);
    return along_axes(free_axes(p, slot), vec3(shear->x * v.y + shear->y * v.z, shear->z * v.z, 0));
}

MD_INLINE Vec3 closing_change_of(const Particles *p, const Control *control, const Integrator *integrator, int slot)
{
    const Vec3 change = control->closing_change;
    const int k = integrator->has_groups ? thermostat_of(p, integrator, slot) : NO_THERMOSTAT;
    if (k == NO_THERMOSTAT)
        return change;
    return plus(change, scaled(along_axes(integrator->group_axes >> 3 * k, plus(change, vec3(1, 1, 1))),
                               control->group_change[k]));
}

/* A velocity after the closing kick, with what thermostats and barostat have decided. */
MD_INLINE Vec4 coupled_velocity(const Particles *p, const Control *control, const Integrator *integrator,
                                StepHalves halves, int slot)
{
    const int64_t step = step_of_run(control, halves.step);
    const Vec4 before = p->velocity[slot];
    Vec3 v = before.xyz;
    if (halves.closes)
        v = changed(v, closing_change_of(p, control, integrator, slot),
                    plus(control->closing_shift, shift_by_shear(p, integrator, &control->closing_shear, slot, v)),
                    scrambled_dither_at(step));
    if (halves.opens && halves.due & BOX_WILL_MOVE)
        v = changed(v, control->opening_change, shift_by_shear(p, integrator, &control->opening_shear, slot, v),
                    dither_at(step, true));
    return vec4(before.w > 0 ? v : before.xyz, before.w);
}

/* The same after the opening half kick, unless Vay's kernel gives that. */
MD_INLINE Vec4 opening_velocity(const Particles *p, Control *control, const Integrator *integrator, StepHalves halves,
                                int slot)
{
    const Vec4 velocity = coupled_velocity(p, control, integrator, halves, slot), force = p->force[slot];
    if (has_blown_up(integrator, force.xyz, velocity.w))
        raise_fault(control, FAULT_FORCE, halves.step);
    else if (!integrator->pushes)
        return half_kick(step_length(integrator, control), velocity, force.xyz,
                         dither_at(step_of_run(control, halves.step), true));
    return velocity;
}

MD_INLINE void scale_and_open(const Particles *p, Control *control, const Integrator *integrator, StepHalves halves,
                              int slot)
{
    if (!halves.opens)
        p->velocity[slot] = coupled_velocity(p, control, integrator, halves, slot);
    else if (integrator->pushes || integrator->constrains)
        p->velocity[slot] = opening_velocity(p, control, integrator, halves, slot);
    else
        drift(p, control, integrator, halves.step, slot, opening_velocity(p, control, integrator, halves, slot));
}

/* The drift of a step whose kicks have kernels of their own. In a relativistic stage the stored velocity is gamma v. */
MD_INLINE void drift_alone(const Particles *p, Control *control, const Integrator *integrator, int64_t step, int slot)
{
    const Vec4 velocity = p->velocity[slot];
    const float slowed = (float)(integrator->dt / gamma_of(widened(velocity.xyz), integrator->inverse_c));
    drift_at(p, control, integrator, step, slot, slowed, velocity.xyz, velocity);
}

/* One move of the minimiser, whose particles all have unit mass. */
typedef struct {
    float keep, pull; /* The new velocity is keep v + pull f. */
    float dt, largest_speed;
} Descent;

MD_INLINE void descend(const Particles *p, Control *control, const Integrator *integrator, Descent descent,
                       int64_t step, int slot)
{
    const Vec4 old = p->velocity[slot];
    Vec3 v = scaled(old.xyz, descent.keep);
    if (old.w > 0) {
        v = plus_scaled(v, descent.pull, p->force[slot].xyz);
        const double speed = sqrt(along(widened(v), widened(v)));
        if (speed > descent.largest_speed)
            v = scaled(v, (float)(descent.largest_speed / speed));
    }
    drift_at(p, control, integrator, step, slot, descent.dt, v, vec4(v, old.w));
}

#endif
