/* Turns one slot into its row of a frame. */
#ifndef MD_OBSERVE_FRAME_H
#define MD_OBSERVE_FRAME_H

#include <float.h>

#include "md/model/frame.h"
#include "md/particles/export.h"

/* Rows that go by slot also say whose they are. */
enum { FRAME_PARTICLE = MD_FRAME_FIELDS, FRAME_COLUMNS };

typedef struct FrameJob {
    void *column[FRAME_COLUMNS]; /* NULL where it is not wanted. With FRAME_PARTICLE, a particle's row is its slot. */
    int first_row, rows;         /* Those that the columns hold. */
    const MdGroupWord *group;    /* NULL for everyone. */

    double origin[3], edge[3][3]; /* In the user's unit. */
    double quantum[3];
    bool wraps[3];
    bool is_at_rest;               /* A minimiser's velocities mean nothing physical. */
    double scale[MD_FRAME_FIELDS]; /* From the engine's units; for positions, from the user's. */
} FrameJob;

static inline size_t column_bytes(int column)
{
    return column == FRAME_PARTICLE ? sizeof(uint32_t) : md_frame_row_bytes(column);
}

static inline int64_t group_words(int64_t particles)
{
    return particles / 32 + 1;
}

MD_INLINE int members_before(const MdGroupWord *group, uint32_t particle)
{
    if (!group)
        return (int)particle;
    const MdGroupWord word = group[particle / 32];
    const uint32_t earlier = word.members & ((1U << particle % 32) - 1);
#ifdef __CUDA_ARCH__
    return (int)word.first_row + __popc(earlier);
#else
    return (int)word.first_row + __builtin_popcount(earlier);
#endif
}

/* -1 if it is no member. */
MD_INLINE int row_in_group(const MdGroupWord *group, uint32_t particle)
{
    return !group || group[particle / 32].members >> particle % 32 & 1 ? members_before(group, particle) : -1;
}

/* This and the functions below return whether all that they have stored is finite. */
MD_INLINE bool put_numbers(const FrameJob *job, MdFrameField field, int row, int width, const double *numbers)
{
    float *out = (float *)job->column[field] + (int64_t)row * width;
    bool finite = true;
    MD_UNROLL
    for (int k = 0; k < width; k++) {
        const float number = (float)(job->scale[field] * numbers[k]);
        finite &= fabsf(number) <= FLT_MAX;
        out[k] = number;
    }
    return finite;
}

MD_INLINE bool put_position(const Particles *p, const FrameJob *job, int slot, int row)
{
    int32_t *images = (int32_t *)job->column[MD_FRAME_IMAGE];
    double fraction[3], position[3];
    unwrapped_fraction(p, job->quantum, slot, fraction);
    MD_UNROLL
    for (int edge = 0; edge < 3; edge++) {
        const double unwrapped = fraction[edge];
        int32_t image = 0;
        if (job->wraps[edge] && (unwrapped < 0 || unwrapped >= 1) && fabs(unwrapped) < INT32_MAX)
            image = (int32_t)floor(unwrapped);
        fraction[edge] = unwrapped - image;
        if (images)
            images[(int64_t)row * 3 + edge] = image;
    }
    MD_UNROLL
    for (int axis = 0; axis < 3; axis++)
        position[axis] = job->origin[axis] + (fraction[0] * job->edge[0][axis] + fraction[1] * job->edge[1][axis] +
                                              fraction[2] * job->edge[2][axis]);
    return !job->column[MD_FRAME_POSITION] || put_numbers(job, MD_FRAME_POSITION, row, 3, position);
}

/* The kinetic part of the stress is momentum times velocity. A frozen particle has neither. */
MD_INLINE bool put_stress(const Particles *p, const FrameJob *job, const double v[3], int slot, int row)
{
    const Vec3 u = p->velocity[slot].xyz;
    const double mass = p->velocity[slot].w > 0 ? 1.0 / p->velocity[slot].w : 0;
    double stress[6] = {u.x * v[0], u.y * v[1], u.z * v[2], u.x * v[1], u.x * v[2], u.y * v[2]};
    MD_UNROLL
    for (int k = 0; k < 6; k++)
        stress[k] = -(mass * stress[k] + particle_virial(p, slot, k));
    return put_numbers(job, MD_FRAME_STRESS, row, 6, stress);
}

MD_INLINE bool put_frame_row(const Particles *p, const Integrator *integrator, const FrameJob *job, int slot)
{
    const uint32_t particle = p->built[slot].particle;
    const int row = (job->column[FRAME_PARTICLE] ? slot : row_in_group(job->group, particle)) - job->first_row;
    if (row < 0 || row >= job->rows)
        return true;
    if (job->column[FRAME_PARTICLE])
        ((uint32_t *)job->column[FRAME_PARTICLE])[row] = particle;

    bool finite = put_position(p, job, slot, row);
    const Wide3 u = widened(p->velocity[slot].xyz);
    const double slowing = job->is_at_rest ? 0 : integrator->inverse_c > 0 ? 1 / gamma_of(u, integrator->inverse_c) : 1;
    const double velocity[3] = {slowing * u.x, slowing * u.y, slowing * u.z};
    if (job->column[MD_FRAME_VELOCITY])
        finite &= put_numbers(job, MD_FRAME_VELOCITY, row, 3, velocity);
    if (job->column[MD_FRAME_FORCE]) {
        const Vec3 whole = whole_force(p, integrator, slot);
        const double force[3] = {whole.x, whole.y, whole.z};
        finite &= put_numbers(job, MD_FRAME_FORCE, row, 3, force);
    }
    if (job->column[MD_FRAME_ENERGY]) {
        const double energy = particle_energy(p, slot);
        finite &= put_numbers(job, MD_FRAME_ENERGY, row, 1, &energy);
    }
    if (job->column[MD_FRAME_STRESS])
        finite &= put_stress(p, job, velocity, slot, row);
    return finite;
}

#endif
