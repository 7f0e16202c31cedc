/* Finds a particle's neighbours in its brick's tile.
 *
 * The tile is cut into chunks of eight positions. A thread notes the chunks that its particle's sphere touches, tests
 * each as a whole, and keeps the hits as bits: one mask for each of the eight places in a chunk, with a bit for each
 * chunk. */
#ifndef CUDA_NEIGHBORS_CANDIDATES_CUH
#define CUDA_NEIGHBORS_CANDIDATES_CUH

#include "cuda/neighbors/tile.cuh"

/* A row notes this many chunks without asking how many it has, since a loop would make a warp's threads diverge. */
constexpr int USUAL_CHUNKS = 3;

/* A thread's column of a table in shared memory. The tile's chunks are dealt out to the lanes, one each in a deal, and
 * a lane notes only the deal. With several lanes that fits a byte, which leaves room for their larger tiles. */
template <int LANES>
struct Candidates {
    using Deal = std::conditional_t<LANES == 1, uint16_t, uint8_t>;
    static constexpr int ROW_BYTES = BRICK_THREADS * sizeof(Deal),
                         TABLE_BYTES = (1 + MOST_CHUNKS + USUAL_CHUNKS) * ROW_BYTES;
    static_assert(TABLE_BYTES >= MOST_TILE_POSITIONS * sizeof(int), "fill_tile's scratch");
    static_assert(MOST_TILE_POSITIONS / BRICK_WORD / LANES <= 1 << 8 * sizeof(Deal));
    char *first;
    int count = 0;

    /* The threads that share a bank are of different warps, and so never conflict. */
    __device__ explicit Candidates(char *table)
        : first(table + ROW_BYTES + threadIdx.x % (ROW_BYTES / 4) * 4 + threadIdx.x / (ROW_BYTES / 4) * sizeof(Deal))
    {
        (*this)[-1] = 0; /* The dummies. */
    }

    __device__ Deal &operator[](int k) const
    {
        return *reinterpret_cast<Deal *>(first + k * ROW_BYTES);
    }
};

/* The first chunk that the particle's sphere touches in a row, and above it one past the last; 0 for none. */
__device__ inline uint32_t chunks_in_row(const Grid &grid, const Tile &tile, const Place &place, int own_cell, int dy,
                                         int dz)
{
    int first, last;
    if (dz > grid.axis[2].reach || !row_span(&grid, &place, dy, dz, &first, &last))
        return 0;
    const uint16_t *start = &tile.start[own_cell + tile.cell_index(0, dy, dz)];
    return start[first] / BRICK_WORD | (start[last + 1] + BRICK_WORD - 1) / BRICK_WORD << 16;
}

/* The whole warp calls this. Lanes that share a particle look at rows in turn, and then take their chunks in turn. */
template <int LANES>
__device__ inline void find_chunks(const Grid &grid, const Tile &tile, const Place &place, int own_cell,
                                   Candidates<LANES> &candidates)
{
    const int reach_y = grid.axis[1].reach, reach_z = grid.axis[2].reach;
    const int lane = threadIdx.x % LANES;
    int next = 0, dy = lane - reach_y, dz = -reach_z;
    for (int rows = (2 * reach_y + 1) * (2 * reach_z + 1); rows > 0; rows -= LANES, dy += LANES) {
#pragma unroll 1
        for (; dy > reach_y; dy -= 2 * reach_y + 1)
            dz++;
        const uint32_t own = chunks_in_row(grid, tile, place, own_cell, dy, dz);
#pragma unroll
        for (int row = 0; row < LANES; row++) {
            const uint32_t span = LANES == 1 ? own : __shfl_sync(WHOLE_WARP, own, row, LANES);
            const auto deal_from = [&](uint32_t chunk) { return int((chunk + LANES - 1 - lane) / LANES); };
            next = max(next, deal_from(span & 0xffff));
            const int fresh = max(deal_from(span >> 16) - next, 0), at = min(candidates.count, MOST_CHUNKS);
#pragma unroll
            for (int k = 0; k < USUAL_CHUNKS; k++)
                candidates[at + k] = next + k;
#pragma unroll 1
            for (int k = USUAL_CHUNKS; k < fresh && at + k < MOST_CHUNKS; k++)
                candidates[at + k] = next + k;
            candidates.count += fresh;
            next += fresh;
        }
    }
}

/* Tests 16 chunks from `first` on. Result q holds the masks of places 2q and 2q + 1 in its two halves. */
template <int LANES>
__device__ inline void test_chunks(const Tile &tile, const Candidates<LANES> &candidates, int first, int end,
                                   const __half2 here[3], __half2 minus_limit, uint32_t hits[4])
{
    uint32_t bit = 0x00010001;
#pragma unroll 2
    for (int k = first; k < min(end, first + 16); k++, bit *= 2) {
        const unsigned chunk = (k < candidates.count ? candidates[k] : 0) * LANES + threadIdx.x % LANES;
        __half2 r2[4] = {minus_limit, minus_limit, minus_limit, minus_limit};
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            const uint4 packed = reinterpret_cast<const uint4 *>(tile.x[axis])[chunk];
#pragma unroll
            for (int q = 0; q < 4; q++) {
                const __half2 d = __hsub2(reinterpret_cast<const __half2 *>(&packed)[q], here[axis]);
                r2[q] = __hfma2(d, d, r2[q]);
            }
        }
#pragma unroll
        for (int q = 0; q < 4; q++) {
            uint32_t signs; /* Each half's sign, spread over that half. */
            asm("prmt.b32 %0, %1, 0, 0xbb99;" : "=r"(signs) : "r"(reinterpret_cast<const uint32_t &>(r2[q])));
            hits[q] |= signs & bit;
        }
    }
}

template <int LANES>
__device__ inline void find_hits(const Tile &tile, const Candidates<LANES> &candidates, int own_position, float limit,
                                 uint64_t masks[BRICK_WORD])
{
    const __half2 here[3] = {__half2half2(tile.x[0][own_position]), __half2half2(tile.x[1][own_position]),
                             __half2half2(tile.x[2][own_position])};
    const int end = warp_max(candidates.count);
    uint32_t hits[MOST_CHUNKS / 16][4] = {};
#pragma unroll
    for (int group = 0; group < MOST_CHUNKS / 16; group++)
        test_chunks(tile, candidates, 16 * group, end, here, __half2half2(__float2half_rd(-limit)), hits[group]);
#pragma unroll
    for (int place = 0; place < BRICK_WORD; place++) {
        const int q = place / 2, halves = place % 2 ? 0x7632 : 0x5410;
        masks[place] =
            __byte_perm(hits[0][q], hits[1][q], halves) | uint64_t(__byte_perm(hits[2][q], hits[3][q], halves)) << 32;
    }
}

/* Takes a position out of the hits, if it is among this thread's candidates. */
template <int LANES>
__device__ inline void strike(const Candidates<LANES> &candidates, int position, uint64_t masks[BRICK_WORD])
{
    const unsigned chunk = unsigned(position) / BRICK_WORD, wanted = chunk / LANES;
    int found = min(0, candidates.count - 1);
#pragma unroll
    for (int step = MOST_CHUNKS / 2; step > 0; step /= 2) {
        const int probe = min(found + step, candidates.count - 1);
        found = candidates[probe] <= wanted ? probe : found;
    }
    const uint64_t bit = candidates[found] * LANES + threadIdx.x % LANES == chunk ? uint64_t(1) << found : 0;
#pragma unroll
    for (int place = 0; place < BRICK_WORD; place++)
        masks[place] &= place == unsigned(position) % BRICK_WORD ? ~bit : ~uint64_t(0);
}

#endif
