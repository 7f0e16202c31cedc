/* Builds the neighbour lists of a brick. */
#include "cuda/neighbors/brick_words.cuh"

/* Finding a partner takes several loads in a row, so a particle's lanes each find one. The whole warp calls this. */
template <int LANES>
static __device__ void strike_partners(const Grid &grid, const int *first_slot, const Tile &tile, const Particles &p,
                                       Partners partners, const Candidates<LANES> &candidates,
                                       uint64_t masks[BRICK_WORD])
{
    const int count = partners.end - partners.first, most = warp_max(count);
    for (int first = 0; first < most; first += LANES) {
        int found = -1;
        if (const int own = first + threadIdx.x % LANES; own < count) {
            const int other = p.slot_of[partners.first[own].particle];
            found = find_in_tile(grid, first_slot, tile, place_of(&grid, p.anchor[other]), other).position;
        }
#pragma unroll 1
        for (int lane = 0; lane < min(most - first, LANES); lane++)
            strike(candidates, LANES == 1 ? found : __shfl_sync(WHOLE_WARP, found, lane, LANES), masks);
    }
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
    char *table = reinterpret_cast<char *>(shared);
    await_previous_kernel();
    if (blockIdx.x == 0)
        copy_by_block(grid, *stored_grid);
    Brick brick;
    const Tile tile =
        lay_out_tile(grid, first_slot, lists.tile_capacity, table + Candidates<LANES>::TABLE_BYTES, brick);
    if (lists.turn_order && threadIdx.x < WARP)
        order_turns(lists, p.position, brick);
    if (brick.first < brick.end)
        brick.tile_size =
            fill_tile(grid, first_slot, p.built, lists, tile, brick.centre, reinterpret_cast<int *>(table));
    if (threadIdx.x == 0)
        lists.bricks[blockIdx.x] = brick;
    if (brick.tile_size > most_positions)
        return ask_for(control, &control->shortfall.smaller_bricks, 1, step);
    if (brick.tile_size > lists.tile_capacity)
        return ask_for(control, &control->shortfall.tile, brick.tile_size, step);

    const int end = brick.end << lists.lane_bits;
    for (int work = (brick.first << lists.lane_bits) + threadIdx.x; work - int(threadIdx.x % WARP) < end;
         work += BRICK_THREADS) {
        Candidates<LANES> candidates(table);
        const int slot = lists.slot_of(min(work, end - 1));
        const Place place = place_of(&grid, p.anchor[slot]);
        const Whereabouts own = find_in_tile(grid, first_slot, tile, place, slot);
        find_chunks<LANES>(grid, tile, place, own.cell, candidates);
        candidates.count = work < end ? candidates.count : 0;
        if (__any_sync(WHOLE_WARP, candidates.count > MOST_CHUNKS))
            return ask_for(control, &control->shortfall.smaller_bricks, 1, step);

        uint64_t masks[BRICK_WORD];
        find_hits(tile, candidates, own.position, limit, masks);
        strike(candidates, own.position, masks);
        if (specials.rows.first)
            strike_partners<LANES>(grid, first_slot, tile, p, partners_of(&specials, p.built[slot].particle),
                                   candidates, masks);
        rotate_masks(masks);
        const int words = words_for<LANES>(masks);
        if (words > lists.capacity) {
            ask_for(control, &control->shortfall.words, words, step);
        } else {
            if (work < end)
                lists.word_count[work] = words;
            write_words<LANES>(candidates, masks, work < end ? words : 0, lists.first_word(work));
        }
    }
}

template <int LANES>
static void launch_build(Gpu &gpu, int64_t step)
{
    const size_t shared_bytes = Candidates<LANES>::TABLE_BYTES + tile_bytes(gpu.grid, gpu.lists.tile_capacity);
    gpu.device.launch(build_bricks<LANES>, {brick_count(&gpu.grid), BRICK_THREADS, shared_bytes}, gpu.grid,
                      gpu.first_slot, particles_at(&gpu.arrays, step), gpu.lists, gpu.view(gpu.setup->specials),
                      half_precision_limit(gpu.grid), most_tile_positions(gpu.device), gpu.stored_grid, gpu.control,
                      step);
}

void build_brick_lists(Gpu &gpu, int64_t step)
{
    const int lanes = gpu.grid.lanes;
    (lanes == 1   ? launch_build<1>
     : lanes == 2 ? launch_build<2>
     : lanes == 4 ? launch_build<4>
                  : launch_build<8>)(gpu, step);
}
