/* Builds the neighbour lists of one block. */
#ifndef MD_CPU_SIMD_LIST_H
#define MD_CPU_SIMD_LIST_H

#include <stdlib.h>

#include "md/cpu/simd/lanes.h"

/* For each pattern of four hits, the lanes that hit, in order. */
static const PositionWords HIT_LANES[16] = {{0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
                                            {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};

/* Writes four entries whatever the hits, so that it needs no branch. */
MD_INLINE uint32_t *append_hits(uint32_t *end, uint32_t first_entry, unsigned hits)
{
    const PositionWords entries = HIT_LANES[hits] + first_entry;
    memcpy(end, &entries, sizeof entries);
    return end + __builtin_popcount(hits);
}

MD_INLINE bool reserve_entries(BlockLists *lists, size_t wanted)
{
    if (wanted <= lists->capacity)
        return true;
    uint32_t *grown = realloc(lists->entries, (wanted + wanted / 4) * sizeof *grown);
    if (!grown)
        return false;
    lists->entries = grown;
    lists->capacity = wanted + wanted / 4;
    return true;
}

/* A `simple` system has an upright box with no image bits or folded axes, and no special pairs. */
MD_INLINE uint32_t *append_run(const Grid *grid, bool simple, const Particles *p, int slot, const Partners *partners,
                               Run run, uint32_t *end)
{
    const Metric metric = grid->metric;
    const FixedPosition *built = p->built;
    const FixedPosition own =
        simple ? built[slot]
               : position_in_image(&grid->images, built[slot], reverse_entry(&grid->images, 0, run.image));
    const float radius2 = grid->radius * grid->radius;
    const uint32_t image = simple ? 0 : run.image, lowest = partners->lowest, span = partners->span;
    const bool folded = !simple && grid->folded;
    for (int first = run.first; first < run.end; first += LANES) {
        prefetch_entries(end);
        const PositionLanes others = load_positions(&built[first], IN_ORDER);
        const Floats r2 = separations(&metric, !simple, own, others).r2;
        const Words entry = *(const Words *)IN_ORDER + (uint32_t)first;
        unsigned hits = lane_bits((r2 <= radius2) & ((Ints)entry < run.end) & ((entry | image) != (uint32_t)slot));
        for (unsigned rest = folded ? hits : 0; rest; rest &= rest - 1)
            if (!anchors_are_near(grid, p->anchor[slot], p->anchor[first + __builtin_ctz(rest)]))
                hits ^= rest & -rest;
        for (unsigned rest = simple ? 0 : hits & lane_bits(others.payload - lowest < span); rest; rest &= rest - 1)
            if (is_left_out(partners, &grid->images, own, built[first + __builtin_ctz(rest)]))
                hits ^= rest & -rest;
        end = append_hits(end, image + (uint32_t)first, hits & 15);
        end = append_hits(end, image + (uint32_t)first + 4, hits >> 4);
    }
    return end;
}

/* Runs are found a good many at a time, so that their look-ups overlap. */
MD_INLINE bool list_layer(const Cpu *cpu, bool simple, const Particles *p, int slot, int layer, BlockLists *lists,
                          size_t *used)
{
    enum { AT_ONCE = 32 };
    const Cells cells = {cpu->first_slot, cpu->sorted_key};
    const Partners partners = partners_of(&cpu->setup->specials, p->built[slot].particle);
    Search search = search_begin(&cpu->grid, p->anchor[slot], layer, 0, 1);
    for (int count = AT_ONCE; count == AT_ONCE;) {
        Run runs[AT_ONCE];
        size_t candidates = 0;
        for (count = 0; count < AT_ONCE && search_next(&cpu->grid, &cells, &search, &runs[count]); count++)
            candidates += (size_t)(runs[count].end - runs[count].first);
        if (!reserve_entries(lists, *used + candidates + 2 * LANES))
            return false;
        uint32_t *end = &lists->entries[*used];
        for (int k = 0; k < count; k++)
            end = append_run(&cpu->grid, simple, p, slot, &partners, runs[k], end);
        *used = (size_t)(end - lists->entries);
    }
    return true;
}

static bool list_block(const Cpu *cpu, const Particles *p, Block block)
{
    const Grid *grid = &cpu->grid;
    const bool simple = !grid->images.any && !grid->folded && !is_tilted(&grid->metric) && !cpu->setup->specials.rows.first;
    size_t used = 0;
    for (int slot = block.first; slot < block.end; slot++) {
        for (int layer = 0, layers = layers_to_search(grid, slot, p->anchor[slot]); layer < layers; layer++)
            if (!(simple ? list_layer(cpu, true, p, slot, layer, block.lists, &used)
                         : list_layer(cpu, false, p, slot, layer, block.lists, &used)))
                return false;
        while (used % LANES)
            block.lists->entries[used++] = (uint32_t)slot;
        block.lists->start[slot - block.first + 1] = used;
    }
    return true;
}

#endif
