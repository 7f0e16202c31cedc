/* Adds a batch of a half list to both ends of its pairs. */
#ifndef MD_CPU_SIMD_BOTH_ENDS_H
#define MD_CPU_SIMD_BOTH_ENDS_H

#include "md/cpu/simd/batch.h"

/* What the pairs from k on add to one of the PairSums of the list's particle. */
MD_INLINE Vec4Lanes pair_terms(const Batch *batch, int sum, Tally tally, int k)
{
    const Floats x = *(const Floats *)&batch->x[k], y = *(const Floats *)&batch->y[k],
                 z = *(const Floats *)&batch->z[k];
    const Floats f = *(const Floats *)&batch->force_over_r[k], fx = f * x, fy = f * y, fz = f * z;
    if (sum == PAIR_FORCE)
        return (Vec4Lanes){{fx, fy, fz, every_lane(0)}};
    if (sum == OFF_DIAGONAL_AND_COULOMB)
        return (Vec4Lanes){{x * fy, x * fz, y * fz, *(const Floats *)&batch->coulomb[k]}};
    Vec4Lanes diagonal = {{x * fx, y * fy, z * fz, every_lane(0)}};
    if (tally == TALLY_ALL)
        diagonal.word[3] = *(const Floats *)&batch->energy[k];
    return diagonal;
}

MD_INLINE void add_one_sum(const Batch *batch, int sum, Tally tally, int slot, PairSums sums)
{
    FourFloats *by_slot = (FourFloats *)sums.of[sum];
    const uint32_t *entry = batch->entry;
    Vec4Lanes own = {0};
    for (int k = 0, count = batch->count; k < count; k += LANES, entry += LANES) {
        const Vec4Lanes terms = pair_terms(batch, sum, tally, k), pairs = by_lane(terms);
        for (int word = 0; word < (sum == PAIR_FORCE ? 3 : 4); word++)
            own.word[word] += terms.word[word];
        size_t other[LANES]; /* Read first, since the compiler must fear that a store changes the list. */
        for (int lane = 0; lane < LANES; lane++)
            other[lane] = entry[lane];
        for (int lane = 0; lane < LANES; lane++) {
            const FourFloats term = vec4_of_lane(&pairs, lane);
            by_slot[other[lane]] += sum == PAIR_FORCE ? -term : term;
        }
    }
    own = by_lane(own);
    const Floats halves = (own.word[0] + own.word[1]) + (own.word[2] + own.word[3]);
    by_slot[slot] += half_of(halves, 0) + half_of(halves, 1);
}

/* Each end gets a pair's whole energy and virial, as with full lists. */
MD_INLINE void add_to_both_ends(const Batch *batch, Tally tally, int slot, PairSums sums)
{
    add_one_sum(batch, PAIR_FORCE, tally, slot, sums);
    if (tally >= TALLY_DIAGONAL)
        add_one_sum(batch, DIAGONAL_AND_ENERGY, tally, slot, sums);
    if (tally == TALLY_ALL)
        add_one_sum(batch, OFF_DIAGONAL_AND_COULOMB, tally, slot, sums);
}

#endif
