/* The kernel behind a force that reads only positions, and so may run beside the kernel after it. */
#ifndef CUDA_FORCES_EARLY_LOOP_CUH
#define CUDA_FORCES_EARLY_LOOP_CUH

#include "cuda/runtime/sums.cuh"

/* Blocks at once on one processor; 0 leaves it to the compiler. More take fewer registers from the kernels beside. */
template <class Job>
constexpr int EARLY_BLOCKS = 0;

/* The job gets a slot and a lane. The first lane finishes the particle. */
template <class Job>
__global__ void __launch_bounds__(PLAIN_THREADS, blocks_at_once(PLAIN_THREADS, EARLY_BLOCKS<Job>))
    early_loop(const __grid_constant__ Job job, const __grid_constant__ StepContext c, BusyParticles busy)
{
    await_previous_kernel();
    if (block_is_halted(c))
        return;
    const Particles &p = c.particles;
    const bool serves_busy = blockIdx.x < busy.blocks;
    const int lanes = serves_busy ? 1 << busy.lane_bits : 1, lane = threadIdx.x & (lanes - 1);
    const int64_t index = serves_busy ? thread_index() >> busy.lane_bits : thread_index() - busy.blocks * PLAIN_THREADS;
    const int slot = serves_busy ? p.slot_of[busy.particles[min(index, int64_t(busy.count - 1))]] : int(index);
    const bool exists =
        serves_busy ? index < busy.count : index < p.count && !(busy.count > 0 && busy.is_busy[p.built[slot].particle]);
    const ForceSum force_sum = exists || serves_busy ? job(c, slot, lane, lanes) : zero_force_sum();
    float sums[USUAL_SUMS] = {};
    if (exists && lane == 0)
        finish_particle(&p, c.control, &c.integrator, &c.pass, c.pass.tally, slot, force_sum, sums);
    leave_sums(c, sums);
}

template <class Job>
void launch_early_loop(Gpu &gpu, const Job &job, Pass pass, BusyParticles busy = {})
{
    const Shape shape = {busy.blocks + thread_for_each(gpu.arrays.count, PLAIN_THREADS).blocks, PLAIN_THREADS, 0};
    gpu.device.launch(early_loop<Job>, shape, job, step_context(gpu, pass, shape.blocks), busy);
    gpu.device.latest_only_reads = pass.is_followed;
}

#endif
