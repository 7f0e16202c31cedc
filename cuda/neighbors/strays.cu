/* Searches around the strays for a pair that the lists lack. The forces wait for the result, so the kernel makes as few
 * trips to memory as it can. A block finds the strays among its slots; a warp takes each, with a thread for each row of
 * cells; and the pairs whose marks leave them in doubt are shared out among all threads. */
#include <utility>

#include "cuda/runtime/gpu.cuh"
#include "md/neighbors/strays.h"

constexpr int STRAY_THREADS = 128, MOST_DOUBTS = 768;

struct Doubts {
    int2 pair[MOST_DOUBTS];
    int count;
};

static __device__ int slot_of_hit(int octet, uint64_t hits)
{
    return 8 * octet + (__ffsll(hits) - 1) / 8;
}

template <class Visit>
static __device__ void for_each_partner(const Particles &p, const Control *control, const Grid &grid,
                                        const Cells &cells, int slot, int layer, Visit visit)
{
    constexpr int AT_ONCE = 3; /* A row seldom crosses more bricks. */
    const int least = least_partner_mark(p.mark[slot]);
    Search search = search_around_stray(&p, control, &grid, slot, layer, threadIdx.x % WARP, WARP);
    for (bool more = true; more;) {
        Run runs[AT_ONCE] = {};
#pragma unroll
        for (Run &run : runs)
            more = more && search_next(&grid, &cells, &search, &run);
#pragma unroll
        for (const Run &run : runs)
            asm volatile("prefetch.global.L1 [%0];" ::"l"(&p.mark[run.first]));
#pragma unroll
        for (const Run &run : runs)
            for (int octet = run.first / 8; 8 * octet < run.end; octet++)
                for (uint64_t hits = marks_at_least(&p, octet, run.end, least); hits; hits &= hits - 1)
                    visit(slot_of_hit(octet, hits));
    }
}

static __device__ void inspect(const Grid &grid, const Cells &cells, const Particles &p, Control *control, int64_t step,
                               int octets)
{
    __shared__ int strays[STRAY_THREADS], count;
    __shared__ Doubts doubts;
    if (threadIdx.x == 0)
        count = doubts.count = 0;
    if (__syncthreads_or(is_halted(control, step)))
        return;
    const int64_t octet = int64_t(blockIdx.x) * octets + threadIdx.x;
    if (threadIdx.x < octets && 8 * octet < p.count)
        for (uint64_t hits = marks_at_least(&p, octet, p.count, HALF_SKIN_MARK + 1); hits; hits &= hits - 1)
            if (const int place = atomicAdd(&count, 1); place < STRAY_THREADS)
                strays[place] = slot_of_hit(octet, hits);
    __syncthreads();
    if (count > most_strays(8 * octets))
        return spend_lists(control, step);

    const auto judge = [&](int2 pair) {
        if (is_missed(&p, control, &grid, pair.x, pair.y))
            spend_lists(control, step);
    };
    for (int k = threadIdx.x / WARP; k < count; k += STRAY_THREADS / WARP)
        for (int layer = 0; layer < layers_to_search(&grid, strays[k], p.anchor[strays[k]]); layer++)
            for_each_partner(p, control, grid, cells, strays[k], layer, [&](int other) {
                const int place = atomicAdd(&doubts.count, 1);
                if (place < MOST_DOUBTS)
                    doubts.pair[place] = {strays[k], other};
                else
                    judge({strays[k], other});
            });
    __syncthreads();
    for (int k = threadIdx.x; k < min(doubts.count, MOST_DOUBTS); k += STRAY_THREADS)
        judge(doubts.pair[k]);
}

static __device__ const Grid &at_hand(const Grid &grid)
{
    return grid;
}

/* It is whole after the first barrier of `inspect`. */
static __device__ const Grid &at_hand(const Grid *stored)
{
    __shared__ Grid copy;
    copy_by_block(*stored, copy);
    return copy;
}

template <class GridOrPointer>
static __global__ void __launch_bounds__(STRAY_THREADS, blocks_at_once(STRAY_THREADS, 12))
    inspect_kernel(const __grid_constant__ GridOrPointer grid, Cells cells, Particles p, Control *control, int64_t step,
                   int octets, bool begins_early)
{
    if (begins_early)
        allow_next_kernel();
    else
        await_previous_kernel();
    inspect(at_hand(grid), cells, p, control, step, octets);
    if (blockIdx.x == 0)
        await_previous_kernel(); /* The next kernel waits only for this one. */
}

static void launch_inspection(Gpu &gpu, int64_t step, bool begins_early)
{
    /* A block looks through more slots in a large system, where throughput counts for more than waiting. */
    const int octets = gpu.arrays.count < FEW_PARTICLES ? 16 : gpu.arrays.count < MANY_PARTICLES ? 32 : STRAY_THREADS;
    const auto launch = [&](auto grid) {
        gpu.device.launch(inspect_kernel<decltype(grid)>,
                          {thread_for_each(gpu.arrays.count, 8 * octets).blocks, STRAY_THREADS, 0}, grid,
                          Cells{gpu.first_slot, gpu.keys}, particles_at(&gpu.arrays, step), gpu.control, step, octets,
                          begins_early);
    };
    /* A moving box has another grid after each build, and a graph with that among its arguments would never recur. */
    if (gpu.device.replays && gpu.grid.has_bricks && gpu.setup->coupling.moves_box)
        launch(gpu.stored_grid);
    else
        launch(gpu.grid);
}

/* Where a force on the side stream comes last, only it needs the result, so the first term starts ahead of the
 * inspection. */
void gpu_inspect_step(Gpu &gpu, const StepOp &, int64_t step)
{
    gpu.owes_inspection =
        gpu.setup->needs.starts_early && gpu.setup->needs.neighbors == 0; /* A shortfall would skip it. */
    if (gpu.owes_inspection)
        return;
    launch_inspection(gpu, step, gpu.device.latest_only_reads);
    gpu.device.latest_only_reads = gpu.arrays.count > 0;
}

void pay_owed_inspection(Gpu &gpu, int64_t step)
{
    if (std::exchange(gpu.owes_inspection, false))
        launch_inspection(gpu, step, true);
}
