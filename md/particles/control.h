/* The few numbers that change from step to step beside the particles. They live on the device, so that the host can
 * queue many steps without waiting for any. */
#ifndef MD_PARTICLES_CONTROL_H
#define MD_PARTICLES_CONTROL_H

#include "md/math/wide.h"
#include "md/model/state.h"
#include "md/particles/roles.h"

#define NEVER INT64_MAX

/* Features declare more, each with its message. */
enum { NO_FAULT, FAULT_FORCE, FAULT_BOX, FAULT_CONSTRAINT, FIRST_DECLARED_FAULT };
typedef int Fault;

/* Room that was lacking; 0 where there was enough. */
typedef struct {
    int words, tile, neighbors;
    int smaller_bricks; /* 1 if no amount of room would let these bricks do. */
} Shortfall;

typedef struct MD_ALIGNED {
    /* Kernels return at once from either of these steps on. All threads of a kernel that write one write the same. */
    int64_t stale_step; /* The lists must be inspected, or built again, first. */
    int64_t stop_step;  /* There was a fault, or too little room. */

    int64_t inspected_step; /* From here on the lists are inspected before each step, and a stray halts nothing. */
    int64_t stray_step;     /* The first with a stray. */
    int64_t epoch;          /* On a GPU, these four and the kernels' arguments count from this step. */
    bool lists_are_spent;
    uint32_t builds; /* Of the lists. */

    Metric metric;    /* From quanta to lengths. */
    Metric to_quanta; /* The reverse, halfway through the drift. */
    Metric to_fractions;
    float marks_per_move2;

    /* Relative changes of velocity. Unlike a factor near 1, they keep their digits in a float. */
    Vec3 closing_change, opening_change;
    Vec3 closing_shear, opening_shear;      /* Of x by y, x by z and y by z. */
    Vec3 closing_shift;                     /* Holds the centre of mass to its velocity. */
    float group_change[MD_MAX_THERMOSTATS]; /* By the thermostats of groups. */

    /* With `max_move`. */
    float dt, dt_before;
    uint32_t haste; /* The bits of the largest 1/dt that a particle has asked for. */

    Fault fault;
    int culprit; /* A cluster whose constraints failed. */
    Shortfall shortfall;
    MdBaths baths;
    double built_edge[3][3], quantum[3];
    double per_built_edge[3], per_quantum[3]; /* Their inverses: a barostat would otherwise divide at every step. */
    double cutoff, skin;
    double most_growth; /* Of an edge between builds, as a factor. */
} Control;

/* For noise and ramps. Counting from an epoch gives a GPU's kernels the same arguments again and again. */
MD_INLINE int64_t step_of_run(const Control *control __attribute__((unused)), int64_t step)
{
#ifdef __CUDA_ARCH__
    return control->epoch + step;
#else
    return step;
#endif
}

MD_INLINE bool is_halted(const Control *control, int64_t step)
{
    return (step >= control->stale_step) | (step >= control->stop_step);
}

MD_INLINE void raise_fault(Control *control, Fault fault, int64_t step)
{
    control->fault = fault;
    control->stop_step = step;
}

/* Stops the run until the arrays by neighbour have more rows. */
MD_INLINE void ask_for_neighbors(int capacity, Control *control, int64_t step)
{
    control->shortfall.neighbors = capacity + 1;
    control->stop_step = step;
}

MD_INLINE bool neighbors_fit(int count, int capacity, Control *control, int64_t step)
{
    if (count > capacity)
        ask_for_neighbors(capacity, control, step);
    return count <= capacity;
}

MD_INLINE void spend_lists(Control *control, int64_t step)
{
    control->lists_are_spent = true;
    control->stale_step = step;
}

/* A mark grows with the square of a move, and is rounded up. It leaves the top bit of its byte free. The last is at 0.8
 * skins: by then a missed pair is likely, and inspections get slow. */
enum { HALF_SKIN_MARK = 31, LAST_MARK = 79 };

MD_INLINE uint8_t mark_of(const Control *control, FixedPosition position, FixedPosition built)
{
    const Vec3 moved = separation(&control->metric, true, position, built);
    const float mark = dot(moved, moved) * control->marks_per_move2;
    return (uint8_t)((mark < LAST_MARK ? (int)mark : LAST_MARK) + 1);
}

/* A particle that has moved over half the skin is a stray. */
MD_INLINE void heed_mark(Control *control, int64_t step, int mark)
{
    if (mark <= HALF_SKIN_MARK)
        return;
    if (step < control->stray_step)
        control->stray_step = step;
    if (mark > LAST_MARK)
        spend_lists(control, step);
    else if (step < control->inspected_step)
        control->stale_step = step;
}

/* `position` is where the particle stands at `step`. */
MD_INLINE void mark_move(const Particles *p, Control *control, int64_t step, int slot, FixedPosition position)
{
    heed_mark(control, step, p->mark[slot] = mark_of(control, position, p->built[slot]));
}

/* A box may grow by this much before it no longer counts towards the skin. */
#define MOST_COUNTED_GROWTH 1.1

/* How far apart the anchors of a missed pair can be. */
MD_INLINE double inspection_reach(double cutoff, double skin)
{
    const double widest_skin = cutoff + skin - cutoff / MOST_COUNTED_GROWTH;
    return cutoff + skin + (sqrt((LAST_MARK + 1.0) / HALF_SKIN_MARK) - 1) * widest_skin;
}

MD_INLINE void unwrapped_fraction(const Particles *p, const double quantum[3], int slot, double fraction[3])
{
    int32_t offset[3];
    position_offset(p->position[slot], p->built[slot], offset);
    for (int axis = 0; axis < 3; axis++)
        fraction[axis] = p->anchor[slot][axis] + offset[axis] * quantum[axis];
}

MD_INLINE void present_fraction(const Particles *p, const Control *control, int slot, double fraction[3])
{
    unwrapped_fraction(p, control->quantum, slot, fraction);
}

MD_INLINE Wide3 upright_vector(const double edge[3][3], const double fraction[3])
{
    return wide3(fraction[0] * edge[0][0] + fraction[1] * edge[1][0] + fraction[2] * edge[2][0],
                 fraction[1] * edge[1][1] + fraction[2] * edge[2][1], fraction[2] * edge[2][2]);
}

/* The most by which shear since the latest build can have shortened a distance, as a part of it. */
MD_INLINE double shortening_by_shear(const Control *control)
{
    const double(*now)[3] = control->baths.edge, (*then)[3] = control->built_edge, *per_then = control->per_built_edge;
    if (now[1][0] == 0 && now[2][0] == 0 && now[2][1] == 0 && then[1][0] == 0 && then[2][0] == 0 && then[2][1] == 0)
        return 0;
    const double xx = now[0][0] * per_then[0], yy = now[1][1] * per_then[1];
    const double xy = (now[1][0] - xx * then[1][0]) * per_then[1], yz = (now[2][1] - yy * then[2][1]) * per_then[2];
    const double xz = (now[2][0] - xx * then[2][0] - xy * then[2][1]) * per_then[2];
    return (fabs(xy) + fabs(xz) + fabs(yz)) / 2;
}

/* Follows a change of the box. A pair that was beyond the list radius has come no closer than the box's greatest
 * shrinkage allows, so what is left of the skin is shared between its two particles. */
MD_INLINE void control_follow_box(Control *control, const double halfway_edge[3][3])
{
    double shrinkage = INFINITY;
    bool has_outgrown = false;
    for (int axis = 0; axis < 3; axis++) {
        const double factor = control->baths.edge[axis][axis] * control->per_built_edge[axis];
        shrinkage = fmin(shrinkage, factor);
        has_outgrown |= factor > control->most_growth;
    }
    shrinkage -= shortening_by_shear(control);
    const double free_move =
        (fmin(shrinkage, MOST_COUNTED_GROWTH) * (control->cutoff + control->skin) - control->cutoff) / 2;
    control->marks_per_move2 =
        free_move > 0 && !has_outgrown ? HALF_SKIN_MARK * inverse((float)(free_move * free_move)) : INFINITY;
    control->metric = metric_of(control->baths.edge, control->quantum);
    const double whole[3] = {1, 1, 1};
    control->to_fractions = inverse_metric_of(control->baths.edge, whole);
    control->to_quanta = inverse_metric_of(halfway_edge, control->per_quantum);
}

#endif
