/* Writes a thread's hits as the words of its list.
 *
 * A position's place in its chunk is also its bank of shared memory. Entry k of every word is taken from mask
 * (k + thread) mod 8, so that in the force kernel eight neighbouring threads read eight different banks. */
#ifndef CUDA_NEIGHBORS_BRICK_WORDS_CUH
#define CUDA_NEIGHBORS_BRICK_WORDS_CUH

#include "cuda/neighbors/candidates.cuh"
#include "cuda/runtime/sums.cuh"

constexpr int CHUNK_BYTES = BRICK_WORD * sizeof(Vec4); /* In the force kernel's tile. */

/* Mask k becomes mask (k + thread) mod 8, in three steps, since registers cannot be indexed. */
__device__ inline void rotate_masks(uint64_t masks[BRICK_WORD])
{
#pragma unroll
    for (int step = 1; step < BRICK_WORD; step *= 2) {
        uint64_t rotated[BRICK_WORD];
#pragma unroll
        for (int k = 0; k < BRICK_WORD; k++)
            rotated[k] = threadIdx.x & step ? masks[(k + step) % BRICK_WORD] : masks[k];
#pragma unroll
        for (int k = 0; k < BRICK_WORD; k++)
            masks[k] = rotated[k];
    }
}

/* A particle's lanes share its hits evenly. A warp's lists all get the length of its longest, which the force kernel
 * would wait for anyway. */
template <int LANES>
__device__ inline int words_for(const uint64_t masks[BRICK_WORD])
{
    int hits = 0;
#pragma unroll
    for (int k = 0; k < BRICK_WORD; k++)
        hits += __popcll(masks[k]);
    return warp_max(max((sum_across(hits, LANES) + LANES * BRICK_WORD - 1) / (LANES * BRICK_WORD), 1));
}

/* Removes a mask's last hit and returns its deal's offset in the tile; an empty mask gives the dummies'. */
template <int LANES>
__device__ inline uint32_t take_chunk(const Candidates<LANES> &candidates, uint64_t &mask)
{
    int bit; /* In C, this takes half as many instructions again. */
    asm("{ .reg .pred from_high; .reg .b32 low, high, half, taken;"
        "mov.b64 {low, high}, %0;"
        "setp.ne.u32 from_high, high, 0;"
        "selp.b32 half, high, low, from_high;"
        "bfind.u32 %1, half;"
        "shl.b32 taken, 1, %1;"
        "@from_high xor.b32 high, high, taken;"
        "@!from_high xor.b32 low, low, taken;"
        "@from_high add.s32 %1, %1, 32;"
        "mov.b64 %0, {low, high}; }"
        : "+l"(mask), "=r"(bit));
    return candidates[bit] * LANES * CHUNK_BYTES;
}

template <int LANES>
__device__ inline uint32_t place_offset(int k)
{
    return threadIdx.x % LANES * CHUNK_BYTES + (k + threadIdx.x) % BRICK_WORD * sizeof(Vec4);
}

/* The last of this particle's lanes that says so, as a thread of the warp; -1 if none does. */
template <int LANES>
__device__ inline int last_lane_that(bool says)
{
    const unsigned own_lanes = ((1U << LANES) - 1) << threadIdx.x % WARP / LANES * LANES;
    return LANES == 1 ? -1 : 31 - __clz(__ballot_sync(WHOLE_WARP, says) & own_lanes);
}

/* Some masks have more hits than the list has words. Those fill the gaps that others have left, at the price of a bank
 * conflict, and a lane whose list is full passes them to one that has room. Byte k of `lengths` says where mask k ran
 * out. The whole warp calls this. */
template <int LANES>
__device__ inline void place_surplus(const Candidates<LANES> &candidates, const uint64_t masks[BRICK_WORD],
                                     uint64_t lengths, int words, uint4 *list)
{
    uint64_t leftover[BRICK_WORD], mask = 0;
    unsigned overfull = 0, gappy = 0;
#pragma unroll
    for (int k = 0; k < BRICK_WORD; k++) {
        if (masks[k])
            leftover[k] = masks[k];
        overfull |= unsigned(masks[k] != 0) << k;
        gappy |= unsigned(uint8_t(lengths >> 8 * k) < words) << k;
    }
    const int own = threadIdx.x % WARP;
    for (int from = 0, to = 0, word = words;
         LANES == 1 ? mask || overfull : __any_sync(WHOLE_WARP, mask || overfull);) {
        if (!mask && overfull) {
            from = 31 - __clz(overfull);
            overfull ^= 1U << from;
            mask = leftover[from];
        }
        if (word == words && gappy) {
            to = 31 - __clz(gappy);
            gappy ^= 1U << to;
            word = uint8_t(lengths >> 8 * to);
        }
        const bool has_hit = mask != 0, has_gap = word < words, keeps = LANES == 1 || (has_hit && has_gap);
        const int giver = last_lane_that<LANES>(has_hit && !has_gap),
                  taker = last_lane_that<LANES>(has_gap && !has_hit);
        uint32_t entry = 0;
        if (keeps || (own == giver && taker >= 0))
            entry = take_chunk(candidates, mask) + place_offset<LANES>(from);
        if (LANES > 1)
            entry = __shfl_sync(WHOLE_WARP, entry, keeps ? own : giver);
        if (keeps || (own == taker && giver >= 0))
            reinterpret_cast<uint16_t *>(&list[word++ * WARP])[to] = entry;
    }
}

/* The whole warp calls this; a thread that has no particle asks for no words. */
template <int LANES>
__device__ inline void write_words(const Candidates<LANES> &candidates, uint64_t masks[BRICK_WORD], int words,
                                   uint4 *list)
{
    uint64_t lengths = 0;
#pragma unroll
    for (int k = 0; k < BRICK_WORD; k++)
        lengths |= uint64_t(__popcll(masks[k])) << 8 * k;
    const auto two_entries = [&](int k) {
        const uint32_t places = place_offset<LANES>(k) | place_offset<LANES>(k + 1) << 16;
        return take_chunk(candidates, masks[k]) + (take_chunk(candidates, masks[k + 1]) << 16) + places;
    };
#pragma unroll 1
    for (int word = 0; word < words; word++)
        list[word * WARP] = {two_entries(0), two_entries(2), two_entries(4), two_entries(6)};
    place_surplus<LANES>(candidates, masks, lengths, words, list);
}

#endif
