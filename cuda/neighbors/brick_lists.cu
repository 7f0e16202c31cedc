/* Builds the neighbour lists of a brick.
 *
 * The tile is cut into chunks of eight positions. A thread notes the chunks that its particle's sphere touches, tests
 * each as a whole, and keeps the hits as bits: one mask for each of the eight places in a chunk, with a bit for each
 * chunk.
 *
 * A position's place in its chunk is also its bank of shared memory. Entry k of every word is taken from mask
 * (k + thread) mod 8, so that in the force kernel eight neighbouring threads read eight different banks. */
#include "cuda/neighbors/tile.cuh"

/* A row notes this many chunks without asking how many it has, since a loop would make a warp's threads diverge. */
constexpr int USUAL_CHUNKS = 3;
constexpr int CHUNK_BYTES = BRICK_WORD * sizeof(Vec4);
constexpr int CHUNK_TABLE = (1 + MOST_CHUNKS + USUAL_CHUNKS) * BRICK_THREADS;

struct Candidates {
    /* This thread's chunks, as offsets into the force kernel's tile. Number -1 is the dummies'. */
    uint16_t *chunks;
    int count;

    __device__ uint16_t &operator[](int k) const
    {
        return chunks[k * BRICK_THREADS];
    }
};

/* The first chunk that the particle's sphere touches in a row, and above it one past the last; 0 for none. */
static __device__ uint32_t chunks_in_row(const Grid &grid, const Tile &tile, const Place &place, int own_cell, int dy,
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
static __device__ void find_chunks(const Grid &grid, const Tile &tile, const Place &place, int own_cell, int lane,
                                   Candidates &candidates)
{
    const int reach_y = grid.axis[1].reach, reach_z = grid.axis[2].reach;
    int next = lane, dy = lane - reach_y, dz = -reach_z;
    for (int rows = (2 * reach_y + 1) * (2 * reach_z + 1); rows > 0; rows -= LANES, dy += LANES) {
#pragma unroll 1
        for (; dy > reach_y; dy -= 2 * reach_y + 1)
            dz++;
        const uint32_t own = chunks_in_row(grid, tile, place, own_cell, dy, dz);
#pragma unroll
        for (int turn = 0; turn < LANES; turn++) {
            const uint32_t span = LANES == 1 ? own : __shfl_sync(WHOLE_WARP, own, turn, LANES);
            const int low = span & 0xffff, end = span >> 16;
            next = max(next, low + ((lane - low) & (LANES - 1)));
            const int fresh = unsigned(max(end - next + LANES - 1, 0)) / LANES, at = min(candidates.count, MOST_CHUNKS);
#pragma unroll
            for (int k = 0; k < USUAL_CHUNKS; k++)
                candidates[at + k] = (next + k * LANES) * CHUNK_BYTES;
#pragma unroll 1
            for (int k = USUAL_CHUNKS; k < fresh && at + k < MOST_CHUNKS; k++)
                candidates[at + k] = (next + k * LANES) * CHUNK_BYTES;
            candidates.count += fresh;
            next += fresh * LANES;
        }
    }
}

/* Tests 16 chunks from `first` on. Result q holds the masks of places 2q and 2q + 1 in its two halves. */
static __device__ void test_chunks(const Tile &tile, const Candidates &candidates, int first, int end,
                                   const __half2 here[3], __half2 minus_limit, uint32_t hits[4])
{
    uint32_t bit = 0x00010001;
#pragma unroll 2
    for (int k = first; k < min(end, first + 16); k++, bit *= 2) {
        const unsigned chunk = k < candidates.count ? candidates[k] / unsigned(CHUNK_BYTES) : 0;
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

static __device__ void find_hits(const Tile &tile, const Candidates &candidates, int own_position, float limit,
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
static __device__ void strike(const Candidates &candidates, int position, uint64_t masks[BRICK_WORD])
{
    const int wanted = position / BRICK_WORD * CHUNK_BYTES;
    int found = 0;
#pragma unroll
    for (int step = MOST_CHUNKS / 2; step > 0; step /= 2)
        found += found + step < candidates.count && candidates[found + step] <= wanted ? step : 0;
    const uint64_t bit =
        position >= 0 && candidates.count > 0 && candidates[found] == wanted ? uint64_t(1) << found : 0;
#pragma unroll
    for (int place = 0; place < BRICK_WORD; place++)
        masks[place] &= place == position % BRICK_WORD ? ~bit : ~uint64_t(0);
}

/* Mask k becomes mask (k + thread) mod 8, in three steps, since registers cannot be indexed. */
static __device__ void rotate_masks(uint64_t masks[BRICK_WORD])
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

/* A warp's lists all get the length of its longest, which the force kernel would wait for anyway. */
static __device__ int words_for(const uint64_t masks[BRICK_WORD])
{
    int hits = 0;
#pragma unroll
    for (int k = 0; k < BRICK_WORD; k++)
        hits += __popcll(masks[k]);
    return warp_max(max((hits + BRICK_WORD - 1) / BRICK_WORD, 1));
}

/* Removes a mask's last hit and returns its chunk; an empty mask gives the dummies'. */
static __device__ uint32_t take_chunk(const Candidates &candidates, uint64_t &mask)
{
    uint32_t low = uint32_t(mask), high = mask >> 32;
    const bool from_high = high != 0;
    const int bit = 31 - __clz(from_high ? high : low);
    const uint32_t taken = __funnelshift_lc(0, 1, bit);
    if (from_high)
        high ^= taken;
    else
        low ^= taken;
    mask = uint64_t(high) << 32 | low;
    return (from_high ? &candidates[32] : &candidates[0])[bit * BRICK_THREADS];
}

static __device__ uint32_t place_offset(int k)
{
    return (k + threadIdx.x) % BRICK_WORD * sizeof(Vec4);
}

/* Some masks have more hits than the list has words. Those fill the gaps that others have left, at the price of a bank
 * conflict. Byte k of `lengths` says where mask k ran out. */
static __device__ void place_surplus(const Candidates &candidates, const uint64_t masks[BRICK_WORD], uint64_t lengths,
                                     int words, uint4 *list)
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
    for (int from = 0, to = 0, word = words; mask || overfull; word++) {
        if (!mask) {
            from = 31 - __clz(overfull);
            overfull ^= 1U << from;
            mask = leftover[from];
        }
        if (word == words) {
            to = 31 - __clz(gappy);
            gappy ^= 1U << to;
            word = uint8_t(lengths >> 8 * to);
        }
        reinterpret_cast<uint16_t *>(&list[word * WARP])[to] = take_chunk(candidates, mask) + place_offset(from);
    }
}

static __device__ void write_words(const Candidates &candidates, uint64_t masks[BRICK_WORD], int words, uint4 *list)
{
    uint64_t lengths = 0;
#pragma unroll
    for (int k = 0; k < BRICK_WORD; k++)
        lengths |= uint64_t(__popcll(masks[k])) << 8 * k;
    const auto two_entries = [&](int k) {
        const uint32_t places = place_offset(k) | place_offset(k + 1) << 16;
        return take_chunk(candidates, masks[k]) + (take_chunk(candidates, masks[k + 1]) << 16) + places;
    };
#pragma unroll 1
    for (int word = 0; word < words; word++)
        list[word * WARP] = {two_entries(0), two_entries(2), two_entries(4), two_entries(6)};
    place_surplus(candidates, masks, lengths, words, list);
}

/* By the block's first warp: the active particles from the front, and the inert ones from the back. */
static __device__ void order_turns(const Lists &lists, const FixedPosition *positions, Brick brick)
{
    const unsigned before = (1U << threadIdx.x) - 1;
    int front = brick.first, back = brick.end - 1;
    for (int slot = brick.first + threadIdx.x; slot - int(threadIdx.x) < brick.end; slot += WARP) {
        const bool exists = slot < brick.end, inert = exists && lists.is_inert[species_of(positions[slot].type_charge)];
        const unsigned inerts = __ballot_sync(WHOLE_WARP, inert), actives = __ballot_sync(WHOLE_WARP, exists && !inert);
        if (exists)
            lists.turn_order[inert ? back - __popc(inerts & before) : front + __popc(actives & before)] = slot;
        front += __popc(actives);
        back -= __popc(inerts);
    }
}

static __device__ void ask_for(Control *control, int *need, int amount, int64_t step)
{
    atomicMax(need, amount);
    control->stop_step = step;
}

template <int LANES>
static __global__ void __launch_bounds__(BRICK_THREADS, BRICKS_AT_ONCE)
    build_bricks(const __grid_constant__ Grid grid, const int *first_slot, Particles p,
                 const __grid_constant__ Lists lists, Specials specials, float limit, int most_positions,
                 Grid *stored_grid, Control *control, int64_t step)
{
    extern __shared__ uint4 shared[];
    uint16_t *chunks = reinterpret_cast<uint16_t *>(shared);
    await_previous_kernel();
    if (blockIdx.x == 0)
        copy_by_block(grid, *stored_grid);
    Brick brick;
    const Tile tile = lay_out_tile(grid, first_slot, lists.tile_capacity, chunks + CHUNK_TABLE, brick);
    if (lists.turn_order && threadIdx.x < WARP)
        order_turns(lists, p.position, brick);
    if (brick.first < brick.end)
        brick.tile_size =
            fill_tile(grid, first_slot, p.built, lists, tile, brick.centre, reinterpret_cast<int *>(chunks));
    if (threadIdx.x == 0)
        lists.bricks[blockIdx.x] = brick;
    if (brick.tile_size > most_positions)
        return ask_for(control, &control->shortfall.smaller_bricks, 1, step);
    if (brick.tile_size > lists.tile_capacity)
        return ask_for(control, &control->shortfall.tile, brick.tile_size, step);

    /* Two threads share each bank of the table, and those of different warps never conflict. */
    const int column = threadIdx.x % (BRICK_THREADS / 2) * 2 + threadIdx.x / (BRICK_THREADS / 2);
    const int end = brick.end << lists.lane_bits;
    for (int work = (brick.first << lists.lane_bits) + threadIdx.x; work - int(threadIdx.x % WARP) < end;
         work += BRICK_THREADS) {
        Candidates candidates = {&chunks[BRICK_THREADS + column], 0};
        candidates[-1] = 0;
        const int slot = lists.slot_of(min(work, end - 1));
        const Place place = place_of(&grid, p.anchor[slot]);
        const Whereabouts own = find_in_tile(grid, first_slot, tile, place, slot);
        find_chunks<LANES>(grid, tile, place, own.cell, work % LANES, candidates);
        candidates.count = work < end ? candidates.count : 0;
        if (__any_sync(WHOLE_WARP, candidates.count > MOST_CHUNKS))
            return ask_for(control, &control->shortfall.smaller_bricks, 1, step);

        uint64_t masks[BRICK_WORD];
        find_hits(tile, candidates, own.position, limit, masks);
        strike(candidates, own.position, masks);
        /* Finding a partner takes several loads in a row, so a particle's lanes each find one. */
        const Partners partners = partners_of(&specials, specials.rows.first ? p.built[slot].particle : 0);
        const unsigned own_lanes = ((1U << LANES) - 1) << threadIdx.x % WARP / LANES * LANES;
        for (const PairEnd *next = partners.first; next < partners.end; next += LANES) {
            const int left = partners.end - next, other = p.slot_of[next[min(work % LANES, left - 1)].particle];
            const int found = find_in_tile(grid, first_slot, tile, place_of(&grid, p.anchor[other]), other).position;
#pragma unroll 1
            for (int lane = 0; lane < min(left, LANES); lane++)
                strike(candidates, LANES == 1 ? found : __shfl_sync(own_lanes, found, lane, LANES), masks);
        }
        rotate_masks(masks);
        const int words = words_for(masks);
        if (words > lists.capacity) {
            ask_for(control, &control->shortfall.words, words, step);
        } else if (work < end) {
            lists.word_count[work] = words;
            write_words(candidates, masks, words, lists.first_word(work));
        }
    }
}

void build_brick_lists(Gpu &gpu, int64_t step)
{
    static_assert(CHUNK_TABLE * sizeof(uint16_t) >= MOST_TILE_POSITIONS * sizeof(int), "fill_tile's scratch");
    const size_t shared_bytes = CHUNK_TABLE * sizeof(uint16_t) + tile_bytes(gpu.grid, gpu.lists.tile_capacity);
    const int lanes = gpu.grid.lanes;
    const auto kernel = lanes == 1   ? build_bricks<1>
                        : lanes == 2 ? build_bricks<2>
                        : lanes == 4 ? build_bricks<4>
                                     : build_bricks<8>;
    gpu.device.launch(kernel, {brick_count(&gpu.grid), BRICK_THREADS, shared_bytes}, gpu.grid, gpu.first_slot,
                      particles_at(&gpu.arrays, step), gpu.lists, gpu.view(gpu.setup->specials),
                      half_precision_limit(gpu.grid), most_tile_positions(gpu.device), gpu.stored_grid, gpu.control,
                      step);
}
