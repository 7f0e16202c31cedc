/* Decides whether the lists still hold every pair within the cutoff.
 *
 * They do as long as no particle has moved half the skin. Beyond that they usually still do, for half as long again:
 * a pair is missed only if it was just outside the list radius and both its particles have rushed at each other. The
 * one that has moved further is then a stray, so it is enough to search around the few strays for such a pair. */
#ifndef MD_KERNEL_STRAYS_H
#define MD_KERNEL_STRAYS_H

#include "md/kernel/control.h"
#include "md/kernel/grid.h"

/* A mark stays when its particle turns back. */
MD_INLINE bool is_stray(const Particles *p, const Control *control, int slot)
{
    return p->strayed[slot] && moved2(control, p->site[slot], p->built[slot]) > control->free_move2;
}

/* With more than this among a block of slots, searching would cost more than it saves. */
MD_INLINE int most_strays(int slots)
{
    return slots / 16 + 8;
}

/* The partner has moved no further than the stray. Up to a whole skin, its anchor then lies within the list radius of
 * where the stray is now. Each of several lanes searches its part of the rows. */
MD_INLINE bool may_miss_a_pair(const Particles *p, const Control *control, const Grid *grid, const Cells *cells,
                               int slot, int lane, int lanes)
{
    const Site own = p->site[slot], own_built = p->built[slot];
    if (!(moved2(control, own, own_built) <= 4 * control->free_move2))
        return true;
    const float margin = 1.0001F;
    const float cutoff2 = (float)(control->cutoff * control->cutoff) * margin,
                radius2 = grid->radius * grid->radius / margin;
    const Metric metric = control->metric, built_metric = grid->metric;
    double here[3];
    present_fraction(p, control, slot, here);
    Search search = search_begin(grid, here, 0, lane, lanes);
    int missed = 0;
    for (Run run; search_next(grid, cells, &search, &run);)
        MD_UNROLL_BY_4
    for (int other = run.first; other < run.end; other++) {
        const Vec3 now = separation(&metric, true, own, p->site[other]);
        const Vec3 then = separation(&built_metric, true, own_built, p->built[other]);
        missed |= (dot(now, now) < cutoff2) & (dot(then, then) > radius2);
    }
    return missed;
}

#endif
