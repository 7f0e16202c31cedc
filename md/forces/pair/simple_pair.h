/* The commonest pair forces: one species in an upright box, with no energy or virial. They are added in the order of a
 * batch, so their bits are those of pair_simd.c. */
#ifndef MD_FORCES_PAIR_SIMPLE_PAIR_H
#define MD_FORCES_PAIR_SIMPLE_PAIR_H

#include "md/cpu/simd/batch.h"

enum {
    MOST_ROUNDS = BATCH / LANES, /* Of one list. A round is LANES entries. */
    ROUNDS_AHEAD = 8,
};

typedef struct {
    Floats x, y, z;
} ForceLanes;

static bool is_simple(const Cpu *cpu, const PairTerm *term, Block block)
{
    if (term->species != 1 || term->shifts_force || term->carries_charges || cpu->grid.images.any ||
        is_tilted(&cpu->control.metric))
        return false;
    size_t too_long = 0;
    for (int k = 0; k < block.end - block.first; k++)
        too_long |= block.lists->start[k + 1] - block.lists->start[k] > BATCH;
    return !too_long;
}

MD_INLINE void add_round(Formula formula, const PairCoeffs *coeffs, const PairSplines *splines, const Separations *d,
                         ForceLanes *sum)
{
    float r2[LANES], f[LANES];
    *(Floats *)r2 = d->r2;
#pragma GCC unroll 1 /* Or it would be unrolled before it could become SIMD. */
    for (int lane = 0; lane < LANES; lane++)
        f[lane] = pair_evaluate(formula, false, coeffs, splines, r2[lane]).force_over_r;
    sum->x = madd_lanes(*(const Floats *)f, d->x, sum->x);
    sum->y = madd_lanes(*(const Floats *)f, d->y, sum->y);
    sum->z = madd_lanes(*(const Floats *)f, d->z, sum->z);
}

/* One loop goes through all lists of the block, since the end of each would be a mispredicted branch. It fetches the
 * neighbours a few rounds ahead, which halves the chain of operations that wait for each other. */
MD_INLINE void simple_forces(Formula formula, const Cpu *cpu, const Particles *p, const PairTerm *term, Block block,
                             ForceLanes sums[BLOCK])
{
    const PairCoeffs only = *term->coeffs;
    const PairSplines splines = term->splines;
    const uint32_t *entries = block.lists->entries;
    const size_t rounds = block.lists->start[block.end - block.first] / LANES;
    uint8_t owner[BLOCK * MOST_ROUNDS];
    for (int k = 0; k < block.end - block.first; k++)
        memset(&owner[block.lists->start[k] / LANES], k, MOST_ROUNDS);

    Viewpoint from = viewpoint_of(cpu, false, false, p->position, block.first);
    Separations fetched[ROUNDS_AHEAD];
    for (size_t round = 0; round < rounds + ROUNDS_AHEAD; round++) {
        Separations *d = &fetched[round % ROUNDS_AHEAD];
        if (round >= ROUNDS_AHEAD)
            add_round(formula, &only, &splines, d, &sums[owner[round - ROUNDS_AHEAD]]);
        if (round < rounds) {
            /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): each round has an owner. */
            from.slot = (uint32_t)block.first + owner[round];
            from.own = from.positions[from.slot];
            Words payloads;
            *d = see_entries(&from, &entries[round * LANES], &payloads);
            d->r2 = without_padding(&from, &entries[round * LANES], d->r2);
        }
    }
}

static void simple_pair_block(Cpu *cpu, const Particles *p, const PairTerm *term, const Pass *pass, Block block)
{
    ForceLanes sums[BLOCK] __attribute__((aligned(32)));
    memset(sums, 0, sizeof sums);
    switch (term->formula) {
#define AS_CASE(id, name, type)                                                                                        \
    case id:                                                                                                           \
        simple_forces(id, cpu, p, term, block, sums);                                                                  \
        break;
        ALL_FORMULAS(AS_CASE)
#undef AS_CASE
    }
    ForceSum force_sums[BLOCK];
    for (int k = 0; k < BLOCK; k++)
        force_sums[k] = (ForceSum){.force = vec3(sum_lanes(sums[k].x), sum_lanes(sums[k].y), sum_lanes(sums[k].z))};
    finish_block(cpu, p, pass, block, force_sums);
}

#endif
