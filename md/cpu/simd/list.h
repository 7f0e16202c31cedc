/* Builds the neighbour lists of one block. */
#ifndef MD_CPU_SIMD_LIST_H
#define MD_CPU_SIMD_LIST_H

#include <stdlib.h>

#include "md/cpu/simd/runs.h"

/* For each pattern of hits, the lanes that hit, in order, a byte each. */
#define HIT(hits, lane) ((uint64_t)((hits) >> (lane)&1) * (lane) << 8 * __builtin_popcount((hits) % (1 << (lane))))
#define HITS_1(h) (HIT(h, 1) | HIT(h, 2) | HIT(h, 3) | HIT(h, 4) | HIT(h, 5) | HIT(h, 6) | HIT(h, 7))
#define HITS_4(h) HITS_1(h), HITS_1((h) + 1), HITS_1((h) + 2), HITS_1((h) + 3)
#define HITS_16(h) HITS_4(h), HITS_4((h) + 4), HITS_4((h) + 8), HITS_4((h) + 12)
#define HITS_64(h) HITS_16(h), HITS_16((h) + 16), HITS_16((h) + 32), HITS_16((h) + 48)
static const uint64_t HIT_LANES[1 << LANES] = {HITS_64(0), HITS_64(64), HITS_64(128), HITS_64(192)};

/* Writes LANES entries whatever the hits, so that it needs no branch. */
MD_INLINE uint32_t *append_hits(uint32_t *end, uint32_t first_entry, unsigned hits)
{
#ifdef __AVX2__
    *(Words *)end = (Words)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&HIT_LANES[hits])) + first_entry;
#else
    for (int k = 0; k < LANES; k++)
        end[k] = first_entry + (uint8_t)(HIT_LANES[hits] >> 8 * k);
#endif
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

/* What a build must allow for. Each kind includes those before it. */
typedef enum { PLAIN_LISTS, WITH_SPECIAL_PAIRS, WITH_TILT, ON_ANY_GRID } ListKind;

enum {
    MOST_ROUNDS_WAITING = 256,
    ROUNDS_AT_ONCE = 2 * LANES,
    ROOM_FOR_ROUNDS = MOST_ROUNDS_WAITING + ROUNDS_AT_ONCE + LANES,
};

/* Runs, cut into rounds of LANES candidates. One loop tests them all, since the end of each run would be a mispredicted
 * branch. */
typedef struct {
    int first[ROOM_FOR_ROUNDS], end[ROOM_FOR_ROUNDS];
    uint32_t image[ROOM_FOR_ROUNDS];
} Rounds;

/* The list that is being built. */
typedef struct {
    const Cpu *cpu;
    const Particles *p;
    int slot;
    Partners partners;
    BlockLists *lists;
    size_t used;
} Listing;

/* Bit j of hits[k] says whether lane j of round k holds a neighbour. */
MD_INLINE void test_rounds(ListKind kind, const Listing *listing, const Rounds *rounds, int count,
                           unsigned *restrict hits)
{
    const Grid *grid = &listing->cpu->grid;
    const Particles *p = listing->p;
    const Metric metric = grid->metric;
    const Partners partners = listing->partners;
    /* Half their range is added, since SIMD compares only with signs. */
    const uint32_t lowest = partners.lowest + (1U << 31);
    const int32_t span = (int32_t)(partners.span + (1U << 31));
    const BuiltColumns built = listing->cpu->built;
    const int slot = listing->slot;
    const float radius2 = grid->radius * grid->radius;
    const bool has_images = kind == ON_ANY_GRID, folded = has_images && grid->folded;
    for (int k = 0; k < (count + LANES - 1) / LANES * LANES; k++) {
        const unsigned left = (unsigned)(rounds->end[k] - rounds->first[k]);
        const unsigned self = has_images && rounds->image[k] ? LANES : (unsigned)(slot - rounds->first[k]);
        hits[k] = ((1U << (left < LANES ? left : LANES)) - 1) & ~(1U << (self < LANES ? self : LANES));
    }
    FixedPosition own = p->built[slot];
    for (int k = 0; k < count; k++) {
        const int first = rounds->first[k];
        if (has_images && (k == 0 || rounds->image[k] != rounds->image[k - 1]))
            own = position_in_image(&grid->images, p->built[slot], reverse_entry(&grid->images, 0, rounds->image[k]));
        const PositionLanes others = {*(const Words *)&built.x[first], *(const Words *)&built.y[first],
                                      *(const Words *)&built.z[first], *(const Words *)&built.particle[first]};
        unsigned near = hits[k] & lane_bits(separations(&metric, kind >= WITH_TILT, own, others).r2 <= radius2);
        for (unsigned rest = folded ? near : 0; rest; rest &= rest - 1)
            if (!anchors_are_near(grid, p->anchor[slot], p->anchor[first + __builtin_ctz(rest)]))
                near ^= rest & -rest;
        for (unsigned rest = kind >= WITH_SPECIAL_PAIRS ? near & lane_bits((Ints)(others.payload - lowest) < span) : 0;
             __builtin_expect(rest, 0); rest &= rest - 1)
            if (is_left_out(&partners, &grid->images, own, p->built[first + __builtin_ctz(rest)]))
                near ^= rest & -rest;
        hits[k] = near;
    }
}

/* The tests have a loop of their own, or their loads would wait to learn where the previous round is stored. */
MD_INLINE bool list_rounds(ListKind kind, Listing *listing, const Rounds *rounds, int count)
{
    if (!reserve_entries(listing->lists, listing->used + (size_t)(count + 1) * LANES))
        return false;
    unsigned hits[ROOM_FOR_ROUNDS];
    test_rounds(kind, listing, rounds, count, hits);
    uint32_t *const entries = listing->lists->entries, *end = &entries[listing->used];
    for (int k = 0; k < count; k++) {
        prefetch_entries(end);
        end = append_hits(end, (kind == ON_ANY_GRID ? rounds->image[k] : 0) + (uint32_t)rounds->first[k], hits[k]);
    }
    listing->used = (size_t)(end - entries);
    return true;
}

MD_INLINE bool list_runs(ListKind kind, Listing *listing, const Run *runs, int run_count)
{
    const Ints steps = LANES * *(const Ints *)IN_ORDER, zeros = {0};
    const int least = listing->cpu->has_half_lists ? listing->slot + 1 : 0;
    Rounds rounds;
    for (int k = 0, done = 0; k < run_count;) {
        int count = 0;
        while (k < run_count && count < MOST_ROUNDS_WAITING) {
            const int first = (runs[k].first > least ? runs[k].first : least) + done;
            const int left = runs[k].end > first ? runs[k].end - first : 0;
            for (int round = 0; round < ROUNDS_AT_ONCE; round += LANES) {
                *(Ints *)&rounds.first[count + round] = first + round * LANES + steps;
                *(Ints *)&rounds.end[count + round] = runs[k].end + zeros;
                if (kind == ON_ANY_GRID)
                    *(Words *)&rounds.image[count + round] = runs[k].image + (Words)zeros;
            }
            if (__builtin_expect(left > ROUNDS_AT_ONCE * LANES, 0)) {
                count += ROUNDS_AT_ONCE;
                done += ROUNDS_AT_ONCE * LANES;
            } else {
                count += (int)(((unsigned)left + LANES - 1) / LANES);
                done = 0;
                k++;
            }
        }
        *(Ints *)&rounds.first[count] = *(Ints *)&rounds.end[count] = zeros;
        *(Words *)&rounds.image[count] = (Words)zeros;
        if (!list_rounds(kind, listing, &rounds, count))
            return false;
    }
    return true;
}

MD_INLINE bool list_layer(ListKind kind, Listing *listing, const Rows *rows, int layer)
{
    const Cpu *cpu = listing->cpu;
    const double *anchor = listing->p->anchor[listing->slot];
    Run runs[MOST_RUNS];
    if (kind < ON_ANY_GRID)
        return list_runs(kind, listing, runs, find_runs(cpu, rows, anchor, layer, runs));
    const Cells cells = {cpu->first_slot, cpu->sorted_key};
    Search search = search_begin(&cpu->grid, anchor, layer, 0, 1);
    for (int count = MOST_RUNS; count == MOST_RUNS;) {
        for (count = 0; count < MOST_RUNS && search_next(&cpu->grid, &cells, &search, &runs[count]);)
            count++;
        if (!list_runs(kind, listing, runs, count))
            return false;
    }
    return true;
}

MD_INLINE bool list_slots(ListKind kind, const Cpu *cpu, const Particles *p, const Rows *rows, Block block)
{
    Listing listing = {cpu, p, .lists = block.lists};
    for (int slot = block.first; slot < block.end; slot++) {
        listing.slot = slot;
        listing.partners = partners_of(&cpu->setup->specials, p->built[slot].particle);
        for (int layer = 0, layers = layers_to_search(&cpu->grid, slot, p->anchor[slot]); layer < layers; layer++)
            if (!list_layer(kind, &listing, rows, layer))
                return false;
        if (listing.used % LANES) {
            *(Words *)&block.lists->entries[listing.used] = (uint32_t)slot + (Words){0};
            listing.used += -listing.used % LANES;
        }
        block.lists->start[slot - block.first + 1] = listing.used;
    }
    return true;
}

/* Appends the blocks that hold the listed particles, and this one. One that stands twice does no harm. */
static bool name_reached_blocks(Block block)
{
    enum { REMEMBERED = 4096 };
    uint32_t named[REMEMBERED] = {0};
    BlockLists *lists = block.lists;
    const size_t used = lists->start[block.end - block.first];
    size_t end = used;
    if (!reserve_entries(lists, used + 1))
        return false;
    lists->entries[end++] = (uint32_t)block.first / BLOCK;
    for (size_t k = 0; k < used; k++) {
        const uint32_t reached = lists->entries[k] / BLOCK;
        if (__builtin_expect(named[reached % REMEMBERED] == reached + 1, 1))
            continue;
        if (!reserve_entries(lists, end + 1))
            return false;
        named[reached % REMEMBERED] = reached + 1;
        lists->entries[end++] = reached;
    }
    lists->first_reached = used;
    lists->end_reached = end;
    return true;
}

static bool list_block(const Cpu *cpu, const Particles *p, Block block)
{
    const Rows rows = rows_of(&cpu->grid);
    const bool listed = rows.count == 0                   ? list_slots(ON_ANY_GRID, cpu, p, &rows, block)
                        : is_tilted(&cpu->grid.metric)    ? list_slots(WITH_TILT, cpu, p, &rows, block)
                        : cpu->setup->specials.rows.first ? list_slots(WITH_SPECIAL_PAIRS, cpu, p, &rows, block)
                                                          : list_slots(PLAIN_LISTS, cpu, p, &rows, block);
    return listed && (!cpu->has_half_lists || name_reached_blocks(block));
}

#endif
