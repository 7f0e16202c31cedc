/* Neighbour lists in the GPU's memory.
 *
 * Each thread has a list of 16-byte words, and the words of a warp's threads are interleaved so that its loads
 * coalesce. A plain word holds four slots, padded with the particle's own. With bricks, a word holds eight 16-bit
 * offsets into the tile, padded with dummies that stand far away. */
#ifndef CUDA_NEIGHBORS_LISTS_CUH
#define CUDA_NEIGHBORS_LISTS_CUH

#include "cuda/runtime/device.cuh"
#include "md/neighbors/bricks.h"

constexpr int PLAIN_WORD = 4, BRICK_WORD = 8; /* Entries in a word. */

constexpr int WORDS_AHEAD = 3; /* A list has room for at least this many. */

struct Brick {
    FixedPosition centre;
    int first, end; /* Its own slots. */
    int tile_size;  /* Dummies included. */
};

struct Lists {
    int lane_bits; /* Threads are numbered by `work`; those that differ only in these bits share a particle. */
    int capacity;  /* Words a thread. */
    uint4 *words;
    int *word_count; /* [work] */

    Brick *bricks;
    int tile_capacity;
    int *tile_slots; /* [brick][tile_capacity] */

    /* Species that feel only charges, such as water's hydrogens, go last in each brick, so that whole warps can skip
     * the pair term. Both are NULL if there are none, or no bricks. */
    const bool *is_inert;
    int *turn_order; /* The slots, in the order in which threads serve them. */

    /* A tile begins with them: for each lane, one for each bank of 16 bytes. */
    __device__ int dummies() const
    {
        return BRICK_WORD << lane_bits;
    }

    __device__ int slot_of(int work) const
    {
        return turn_order ? turn_order[work >> lane_bits] : work >> lane_bits;
    }

    /* The next one lies WARP words on. */
    __device__ uint4 *first_word(int work) const
    {
        return &words[int64_t(work / WARP) * capacity * WARP + work % WARP];
    }
};

#endif
