/* What a sort does to one particle: it drops anchor where it stands, and moves to its new slot. */
#ifndef MD_KERNEL_RESORT_H
#define MD_KERNEL_RESORT_H

#include "md/kernel/grid.h"

typedef struct {
    double quantum[3];  /* Of the sites as they are. */
    bool keeps_anchors; /* To repeat the latest build, as a restart does. */
} Resort;

MD_INLINE void next_anchor(const Particles *p, const Resort *resort, int slot, double anchor[3])
{
    int32_t offset[3];
    site_offset(p->site[slot], p->built[slot], offset);
    for (int axis = 0; axis < 3; axis++)
        anchor[axis] = p->anchor[slot][axis] + (resort->keeps_anchors ? 0 : offset[axis] * resort->quantum[axis]);
}

MD_INLINE int64_t sort_key(const Particles *p, const Grid *grid, const Resort *resort, int slot)
{
    double anchor[3];
    next_anchor(p, resort, slot, anchor);
    const Territory *territory = &grid->territory;
    if (territory->is_shared && slot >= territory->first_ghost)
        return grid->key_count + key_of(grid, anchor);
    return !territory->is_shared || is_in_region(&territory->own, anchor) ? key_of(grid, anchor) : end_key(grid);
}

/* In a team, a cell's particles stand in the model's order. How they came here then makes no difference, and a restart
 * needs only their anchors to find the same slots. `order` holds the old slots, sorted by key. */
MD_INLINE int slot_in_team(const Particles *from, const Grid *grid, const Cells *cells, const int *order, int64_t key,
                           int old_slot)
{
    const int first = first_slot_from(grid, cells, key), end = first_slot_from(grid, cells, key + 1);
    const uint32_t particle = particle_of(from->built[old_slot]);
    int slot = first;
    for (int other = first; end - first > 1 && other < end; other++)
        slot += particle_of(from->built[order[other]]) < particle;
    return slot;
}

MD_INLINE uint32_t site_coordinate(const Grid *grid, int axis, double fraction)
{
    const double periods = wrapped_fraction(&grid->axis[axis], fraction) / (grid->quantum[axis] * 0x1p32);
    return (uint32_t)(int64_t)((periods - floor(periods)) * 0x1p32 + 0.5);
}

MD_INLINE void move_to_slot(const Particles *from, int old_slot, const Particles *to, int slot, const Grid *grid,
                            const Resort *resort)
{
    double anchor[3];
    next_anchor(from, resort, old_slot, anchor);
    const Site old_site = from->site[old_slot], old_built = from->built[old_slot];
    const Site built = {site_coordinate(grid, 0, anchor[0]), site_coordinate(grid, 1, anchor[1]),
                        site_coordinate(grid, 2, anchor[2]), old_built.tag};
    int32_t offset[3] = {0, 0, 0};
    if (resort->keeps_anchors)
        site_offset(old_site, old_built, offset);
    const Site site = {built.x + (uint32_t)offset[0], built.y + (uint32_t)offset[1], built.z + (uint32_t)offset[2],
                       old_site.tag};
    to->site[slot] = site;
    to->built[slot] = built;
    to->mark[slot] = 0; /* A repeated build has passed its inspection. */
    if (to->slot_of)
        to->slot_of[built.tag] = slot;
    to->velocity[slot] = from->velocity[old_slot];
    for (int axis = 0; axis < 3; axis++)
        to->anchor[slot][axis] = anchor[axis];
}

/* The arrays behind Particles. Steps alternate between the two site buffers, and a sort fills spare arrays. Between
 * sorts, the spare anchors hold the virials. */
typedef struct {
    int count;
    Site *site[2], *built, *spare_built;
    double (*anchor)[3], (*spare_anchor)[3];
    Vec4 *velocity, *force;
    float *coulomb;
    int *slot_of;
    Vec4 *magnetic;
    float (*signal)[6];
    uint8_t *mark;
} ParticleArrays;

#define PARTICLE_ARRAYS(X)                                                                                             \
    X(site[0]) X(site[1]) X(built) X(spare_built) X(anchor) X(spare_anchor) X(velocity) X(force) X(mark)

MD_INLINE Particles particles_at(const ParticleArrays *a, int64_t step)
{
    const Particles p = {a->count, a->site[step & 1],        a->site[~step & 1], a->built,   a->anchor,   a->velocity,
                         a->force, (float *)a->spare_anchor, a->coulomb,         a->slot_of, a->magnetic, a->signal,
                         a->mark};
    return p;
}

/* The same arrays with each one's spare in its place: where a sort puts the particles. The forces are lost. */
MD_INLINE ParticleArrays arrays_after_sort(const ParticleArrays *a)
{
    const ParticleArrays after = {a->count,        {a->site[1], a->site[0]},
                                  a->spare_built,  a->built,
                                  a->spare_anchor, a->anchor,
                                  a->force,        a->velocity,
                                  a->coulomb,      a->slot_of,
                                  a->magnetic,     a->signal,
                                  a->mark};
    return after;
}

#endif
