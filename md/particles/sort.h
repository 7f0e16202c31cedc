/* What a sort does to one particle: its anchor becomes its present position, and it moves to its new slot. */
#ifndef MD_PARTICLES_SORT_H
#define MD_PARTICLES_SORT_H

#include "md/neighbors/grid.h"

typedef struct {
    double quantum[3];  /* Of the positions as they are. */
    bool keeps_anchors; /* To repeat the latest build, as a restart does. */
    int flip[3];        /* How many whole edges the tilts xy, xz and yz have just lost. */
} Sorting;

MD_INLINE void next_anchor(const Particles *p, const Sorting *sorting, int slot, double anchor[3])
{
    int32_t offset[3];
    position_offset(p->position[slot], p->built[slot], offset);
    for (int axis = 0; axis < 3; axis++)
        anchor[axis] = p->anchor[slot][axis] + (sorting->keeps_anchors ? 0 : offset[axis] * sorting->quantum[axis]);
    if (sorting->flip[0] | sorting->flip[1] | sorting->flip[2]) {
        anchor[0] += sorting->flip[0] * anchor[1] + sorting->flip[1] * anchor[2];
        anchor[1] += sorting->flip[2] * anchor[2];
    }
}

MD_INLINE int64_t sort_key(const Particles *p, const Grid *grid, const Sorting *sorting, int slot)
{
    double anchor[3];
    next_anchor(p, sorting, slot, anchor);
    const Subdomain *subdomain = &grid->subdomain;
    if (subdomain->is_shared && slot >= subdomain->first_ghost)
        return grid->key_count + key_of(grid, anchor);
    return !subdomain->is_shared || is_in_region(&subdomain->own, anchor) ? key_of(grid, anchor) : end_key(grid);
}

/* On several ranks, a cell's particles stand in the model's order. How they came here then makes no difference, and a
 * restart needs only their anchors to find the same slots. `order` holds the old slots, sorted by key. */
MD_INLINE int slot_among_ghosts(const Particles *from, const Grid *grid, const Cells *cells, const int *order,
                                int64_t key, int old_slot)
{
    const int first = first_slot_from(grid, cells, key), end = first_slot_from(grid, cells, key + 1);
    const uint32_t particle = from->built[old_slot].particle;
    int slot = first;
    for (int other = first; end - first > 1 && other < end; other++)
        slot += from->built[order[other]].particle < particle;
    return slot;
}

MD_INLINE uint32_t position_coordinate(const Grid *grid, int axis, double fraction)
{
    const double periods = wrapped_fraction(&grid->axis[axis], fraction) / (grid->quantum[axis] * 0x1p32);
    return (uint32_t)(int64_t)((periods - floor(periods)) * 0x1p32 + 0.5);
}

MD_INLINE void move_to_slot(const Particles *from, int old_slot, const Particles *to, int slot, const Grid *grid,
                            const Sorting *sorting)
{
    double anchor[3];
    next_anchor(from, sorting, old_slot, anchor);
    const FixedPosition old_position = from->position[old_slot], old_built = from->built[old_slot];
    const FixedPosition built =
        fixed_position(position_coordinate(grid, 0, anchor[0]), position_coordinate(grid, 1, anchor[1]),
                       position_coordinate(grid, 2, anchor[2]), old_built.particle);
    int32_t offset[3] = {0, 0, 0};
    if (sorting->keeps_anchors)
        position_offset(old_position, old_built, offset);
    const FixedPosition position = fixed_position(built.x + (uint32_t)offset[0], built.y + (uint32_t)offset[1],
                                                  built.z + (uint32_t)offset[2], old_position.type_charge);
    to->position[slot] = position;
    to->built[slot] = built;
    to->mark[slot] = 0; /* A repeated build has passed its inspection. */
    if (to->slot_of)
        to->slot_of[built.particle] = slot;
    to->velocity[slot] = from->velocity[old_slot];
    for (int axis = 0; axis < 3; axis++)
        to->anchor[slot][axis] = anchor[axis];
}

#endif
