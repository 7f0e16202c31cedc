/* The one kernel behind every sum over pairs: a particle per thread, or per few threads in a small system. A thread
 * writes only its own particle, so each pair is computed twice and nothing needs an atomic.
 *
 * A job says what to add for each neighbour, and what to do with the total. */
#ifndef CUDA_FORCES_PAIR_LOOP_CUH
#define CUDA_FORCES_PAIR_LOOP_CUH

#include <algorithm>

#include "cuda/neighbors/walk.cuh"
#include "cuda/runtime/sums.cuh"

/* The splines that a job reads for every pair. With bricks they are copied to shared memory if they are small. */
struct HotCubics {
    const Cubic *first;
    int count;
};

/* A job may have a shorter way for some particles, which a warp takes if it suits all of them. */
struct PairLoopJob {
    static constexpr int MOST_THREADS = MOST_FORCE_THREADS; /* Fewer leave each more registers. */

    __device__ static void begin(uint32_t)
    {
    }

    __device__ static bool whole_warp_is_brief(uint32_t)
    {
        return false;
    }

    __device__ static void add_briefly(ForceSum &, uint32_t, const Neighbor &)
    {
    }
};

/* The part of a job that sums forces. */
template <Tally TALLIED>
struct ForceJob : PairLoopJob {
    static constexpr Tally TALLY = TALLIED;

    __device__ static void add_pair(ForceSum &force_sum, const Neighbor &neighbor, PairValue value)
    {
        force_sum.force = plus_scaled(force_sum.force, value.force_over_r, neighbor.d);
        add_virial(&force_sum, TALLY, neighbor.d, scaled(neighbor.d, value.force_over_r));
        if (TALLY == TALLY_ALL)
            force_sum.energy += value.energy;
    }

    __device__ static void join_lanes(ForceSum &force_sum, int lanes)
    {
        force_sum.force = sum_across(force_sum.force, lanes);
        sum_virial_across<TALLY>(force_sum, lanes);
        if (TALLY == TALLY_ALL) {
            force_sum.energy = sum_across(force_sum.energy, lanes);
            force_sum.coulomb = sum_across(force_sum.coulomb, lanes);
        }
    }

    __device__ static void finish(const StepContext &c, int slot, uint32_t, ForceSum force_sum, float sums[USUAL_SUMS])
    {
        halve_tallies(&force_sum);
        finish_particle(&c.particles, c.control, &c.integrator, &c.pass, TALLY, slot, force_sum, sums);
    }
};

/* A thread's first and last loads would otherwise each wait for main memory, with nothing to do meanwhile. */
__device__ inline void prefetch_list(const Lists &lists, int work, int end)
{
    if (work >= end)
        return;
    prefetch(&lists.word_count[work]);
#pragma unroll
    for (int k = 0; k < WORDS_AHEAD; k++)
        prefetch(lists.first_word(work) + k * WARP);
}

__device__ inline void prefetch_step(const StepContext &context, int slot)
{
    if (context.pass.after != THEN_STORE)
        prefetch(&context.particles.velocity[slot]);
    if (context.pass.after == THEN_CLOSE_AND_OPEN)
        prefetch(&context.particles.built[slot]);
}

/* Forces may be summed beside the special pairs and an inspection of the lists. They count only if that finds nothing.
 */
__device__ inline bool may_finish(const Neighborhood &neighborhood, const StepContext &context)
{
    if (!neighborhood.begins_early)
        return true;
    await_previous_kernel();
    return __ldcg(&context.control->stale_step) > context.pass.step;
}

template <class Walk, class Job>
constexpr int LOOP_THREADS = Walk::THREADS < Job::MOST_THREADS ? Walk::THREADS : Job::MOST_THREADS;

template <class Walk, class Job>
__global__ void __launch_bounds__(LOOP_THREADS<Walk, Job>,
                                  blocks_at_once(LOOP_THREADS<Walk, Job>, Walk::BLOCKS_AT_ONCE))
    pair_loop(const __grid_constant__ Neighborhood neighborhood, Job job, HotCubics hot,
              const __grid_constant__ StepContext context)
{
    extern __shared__ Vec4 shared[];
    if (!neighborhood.begins_early)
        await_previous_kernel();
    else if (neighborhood.precedes_inspection)
        allow_next_kernel();
    Walk walk(neighborhood, context);
    if (block_is_halted(context))
        return await_previous_kernel();
    if (Job::HAS_SPLINES && hot.count > 0) {
        Cubic *copy = reinterpret_cast<Cubic *>(shared + neighborhood.lists.tile_capacity);
        for (int k = threadIdx.x; k < hot.count; k += blockDim.x)
            copy[k] = hot.first[k];
        job.use_copy(copy);
    }
    prefetch_list(neighborhood.lists, walk.first + threadIdx.x, walk.end);
    walk.stage(shared);

    BlockSums<> block_sums;
    const int lanes = 1 << neighborhood.lists.lane_bits;
    for (int work = walk.first + threadIdx.x; work - int(threadIdx.x % WARP) < walk.end; work += blockDim.x) {
        const bool exists = work < walk.end;
        const int slot = Walk::slot_of(neighborhood.lists, min(work, walk.end - 1));
        const FixedPosition own = neighborhood.positions[slot];
        const uint32_t type_charge = own.type_charge;
        job.begin(type_charge);
        const bool is_brief = job.whole_warp_is_brief(type_charge);
        ForceSum force_sum = zero_force_sum();
        if (exists) {
            prefetch_list(neighborhood.lists, work + blockDim.x, walk.end);
            prefetch_step(context, slot);
            if (is_brief)
                walk.for_each(work, own,
                              [&](const Neighbor &neighbor) { job.add_briefly(force_sum, type_charge, neighbor); });
            else
                walk.for_each(work, own, [&](const Neighbor &neighbor) { job.add(force_sum, type_charge, neighbor); });
        }
        job.join_lanes(force_sum, lanes);
        float sums[USUAL_SUMS] = {};
        if (may_finish(neighborhood, context) && exists && (work & (lanes - 1)) == 0)
            job.finish(context, slot, type_charge, force_sum, sums);
        block_sums.add(context, sums);
    }
    block_sums.store(context, walk.block);
}

template <class Job>
void launch_pair_loop(Gpu &gpu, const FixedPosition *positions, const Job &job, HotCubics hot, Pass pass)
{
    constexpr int MOST_HOT_CUBICS = 2048;
    const Neighborhood neighborhood = neighborhood_of(gpu, positions);
    if (!gpu.grid.has_bricks) {
        const Shape shape = thread_for_each(int64_t(gpu.arrays.count) * gpu.grid.lanes, PlainWalk::THREADS);
        gpu.device.launch(pair_loop<PlainWalk, Job>, shape, neighborhood, job, HotCubics{},
                          step_context(gpu, pass, shape.blocks));
        return;
    }
    const size_t tile_bytes = gpu.lists.tile_capacity * sizeof(Vec4);
    if (hot.count > MOST_HOT_CUBICS || tile_bytes + hot.count * sizeof(Cubic) > gpu.device.most_shared_bytes)
        hot = {};
    const Shape shape = {brick_count(&gpu.grid), std::min(gpu.grid.force_threads, Job::MOST_THREADS),
                         tile_bytes + hot.count * sizeof(Cubic)};
    gpu.device.launch(pair_loop<BrickWalk, Job>, shape, neighborhood, job, hot, step_context(gpu, pass, shape.blocks));
}

#endif
