/* Walks a particle's list in batches. A batch holds its neighbours as plain arrays, so that any formula becomes a
 * simple loop that the compiler turns into SIMD. */
#ifndef MD_CPU_SIMD_BATCH_H
#define MD_CPU_SIMD_BATCH_H

#include "md/cpu/simd/lanes.h"

enum { BATCH = 256, COEFF_WORDS = sizeof(PairCoeffs) / sizeof(float) };

typedef struct {
    float x[BATCH], y[BATCH], z[BATCH], r2[BATCH]; /* From the neighbour to the particle. */
    uint32_t payload[BATCH];
    float coeff[COEFF_WORDS][BATCH];
    float energy[BATCH], coulomb[BATCH], force_over_r[BATCH];
    int count; /* A multiple of LANES. */
    const uint32_t *entry, *end;
} __attribute__((aligned(64))) Batch;

/* The count is spelt as a multiple of LANES, so that the compiler adds no scalar loop for a remainder. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `k` is declared here. */
#define FOR_EACH_NEIGHBOR(batch, k) INDEPENDENT for (int k = 0; (k) < (batch)->count / LANES * LANES; (k)++)

MD_INLINE void batch_begin(Batch *batch, Block block, int slot)
{
    batch->count = 0;
    batch->entry = &block.lists->entries[block.lists->start[slot - block.first]];
    batch->end = &block.lists->entries[block.lists->start[slot - block.first + 1]];
}

MD_INLINE PositionLanes load_listed(const Images *images, const FixedPosition *positions, const uint32_t entry[LANES])
{
    FixedPosition listed[LANES];
    for (int k = 0; k < LANES; k++)
        listed[k] = listed_position(images, positions, entry[k]);
    return load_positions(listed, IN_ORDER);
}

/* What stays the same along one particle's list. */
typedef struct {
    const FixedPosition *positions;
    const Images *images; /* NULL if there are none. */
    Metric metric;
    bool tilted;
    FixedPosition own;
    uint32_t slot;
    Ints beyond_cutoff;
} Viewpoint;

MD_INLINE Viewpoint viewpoint_of(const Cpu *cpu, bool has_images, bool tilted, const FixedPosition *positions, int slot)
{
    const Ints beyond_cutoff = (Ints)every_lane((float)(2 * cpu->control.cutoff * cpu->control.cutoff));
    return (Viewpoint){positions,           has_images ? &cpu->grid.images : NULL,
                       cpu->control.metric, tilted,
                       positions[slot],     (uint32_t)slot,
                       beyond_cutoff};
}

MD_INLINE Separations see_entries(const Viewpoint *from, const uint32_t entry[LANES], Words *payloads)
{
    prefetch_entries(entry);
    const PositionLanes others =
        from->images ? load_listed(from->images, from->positions, entry) : load_positions(from->positions, entry);
    *payloads = others.payload;
    return separations(&from->metric, from->tilted, from->own, others);
}

/* Puts the entries that fill up a list's last round beyond the cutoff. */
MD_INLINE Floats without_padding(const Viewpoint *from, const uint32_t entry[LANES], Floats r2)
{
    return (Floats)((Ints)r2 | ((*(const Words *)entry == from->slot) & from->beyond_cutoff));
}

MD_INLINE void batch_fill(Batch *restrict batch, const Cpu *cpu, bool has_images, bool tilted,
                          const FixedPosition *positions, int slot)
{
    const Viewpoint from = viewpoint_of(cpu, has_images, tilted, positions, slot);
    const uint32_t *entry = batch->entry;
    const int last = batch->count - LANES;
    for (int k = 0; k <= last; k += LANES) {
        const Separations d = see_entries(&from, &entry[k], (Words *)&batch->payload[k]);
        *(Floats *)&batch->x[k] = d.x;
        *(Floats *)&batch->y[k] = d.y;
        *(Floats *)&batch->z[k] = d.z;
        *(Floats *)&batch->r2[k] = d.r2;
    }
    *(Floats *)&batch->r2[last] = without_padding(&from, &entry[last], *(const Floats *)&batch->r2[last]);
}

MD_INLINE bool batch_next(Batch *restrict batch, const Cpu *cpu, const FixedPosition *positions, int slot)
{
    batch->entry += batch->count;
    batch->count = batch->end - batch->entry < BATCH ? (int)(batch->end - batch->entry) : BATCH;
    if (batch->count <= 0)
        return false;
    if (cpu->grid.images.any)
        batch_fill(batch, cpu, true, true, positions, slot);
    else if (is_tilted(&cpu->control.metric))
        batch_fill(batch, cpu, false, true, positions, slot);
    else
        batch_fill(batch, cpu, false, false, positions, slot);
    return true;
}

MD_INLINE void batch_set(Batch *batch, int k, bool with_energy, PairValue value)
{
    if (with_energy)
        batch->energy[k] = value.energy;
    batch->force_over_r[k] = value.force_over_r;
}

MD_INLINE float batch_sum(const Batch *batch, const float *values)
{
    Floats sum = every_lane(0);
    for (int k = 0; k < batch->count; k += LANES)
        sum += *(const Floats *)&values[k];
    return sum_lanes(sum);
}

/* Adds the batch's pair forces to a force sum. */
MD_INLINE void batch_add(const Batch *batch, Tally tally, ForceSum *force_sum)
{
    Floats x = every_lane(0), y = x, z = x;
    for (int k = 0; k < batch->count; k += LANES) {
        const Floats f = *(const Floats *)&batch->force_over_r[k];
        x = madd_lanes(f, *(const Floats *)&batch->x[k], x);
        y = madd_lanes(f, *(const Floats *)&batch->y[k], y);
        z = madd_lanes(f, *(const Floats *)&batch->z[k], z);
    }
    force_sum->force = plus(force_sum->force, vec3(sum_lanes(x), sum_lanes(y), sum_lanes(z)));
    if (tally == TALLY_ALL)
        force_sum->energy += batch_sum(batch, batch->energy);

    const float *row[6] = {batch->x, batch->y, batch->z, batch->x, batch->x, batch->y};
    const float *column[6] = {batch->x, batch->y, batch->z, batch->y, batch->z, batch->z};
    for (int component = 0; component < tallied_virials(tally); component++) {
        Floats sum = every_lane(0);
        for (int k = 0; k < batch->count; k += LANES) {
            const Floats force = *(const Floats *)&batch->force_over_r[k] * *(const Floats *)&column[component][k];
            sum = madd_lanes(*(const Floats *)&row[component][k], force, sum);
        }
        force_sum->virial[component] += sum_lanes(sum);
    }
}

#endif
