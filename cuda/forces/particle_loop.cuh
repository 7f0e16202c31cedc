/* The kernel behind every force that needs no neighbour list: a thread asks the job for its particle's force sum, and
 * does what the pass asks next. */
#ifndef CUDA_FORCES_PARTICLE_LOOP_CUH
#define CUDA_FORCES_PARTICLE_LOOP_CUH

#include "cuda/runtime/sums.cuh"

/* A whole kernel: `body` takes a slot, and fills in that particle's part of the step's sums. */
template <int SUMS = USUAL_SUMS, class Body>
__device__ inline void for_own_particle(const StepContext &c, Body body)
{
    await_previous_kernel();
    if (block_is_halted(c))
        return;
    float sums[SUMS] = {};
    if (thread_index() < c.particles.count)
        body(int(thread_index()), sums);
    leave_sums(c, sums);
}

template <class Job>
__global__ void __launch_bounds__(PLAIN_THREADS)
    particle_loop(const __grid_constant__ Job job, const __grid_constant__ StepContext c)
{
    for_own_particle(c, [&](int slot, float *sums) {
        finish_particle(&c.particles, c.control, &c.integrator, &c.pass, c.pass.tally, slot, job(c, slot), sums);
    });
}

template <class Job>
void launch_particle_loop(Gpu &gpu, const Job &job, Pass pass)
{
    const Shape shape = thread_for_each(gpu.arrays.count, PLAIN_THREADS);
    gpu.device.launch(particle_loop<Job>, shape, job, step_context(gpu, pass, shape.blocks));
}

/* A protein's atom has dozens of bonded terms, and the pairs wait for the slowest. */
inline int most_bonded_lanes(int count)
{
    return count < FEW_PARTICLES ? 8 : count < MANY_PARTICLES ? 4 : 1;
}

/* The same for a force that reads only positions, and so may run beside the kernels before and after it. Its job gets
 * a lane too, and the first lane finishes the particle. */
template <class Job>
__global__ void __launch_bounds__(PLAIN_THREADS)
    early_loop(const __grid_constant__ Job job, const __grid_constant__ StepContext c, int lane_bits, bool begins_early)
{
    if (begins_early)
        allow_next_kernel();
    else
        await_previous_kernel();
    if (block_is_halted(c))
        return await_previous_kernel_alone();
    const int64_t slot = thread_index() >> lane_bits;
    const int lane = threadIdx.x & ((1 << lane_bits) - 1);
    const ForceSum force_sum = job(c, int(min(slot, int64_t(c.particles.count - 1))), lane, 1 << lane_bits);
    /* The next kernel waits only for this one. */
    if (c.pass.adds || c.pass.after != THEN_STORE || blockIdx.x == 0)
        await_previous_kernel_alone();
    float sums[USUAL_SUMS] = {};
    if (slot < c.particles.count && lane == 0)
        finish_particle(&c.particles, c.control, &c.integrator, &c.pass, c.pass.tally, slot, force_sum, sums);
    leave_sums(c, sums);
}

template <class Job>
void launch_early_loop(Gpu &gpu, const Job &job, Pass pass, int lanes = 1)
{
    const Shape shape = thread_for_each(int64_t(gpu.arrays.count) * lanes, PLAIN_THREADS);
    gpu.device.launch(early_loop<Job>, shape, job, step_context(gpu, pass, shape.blocks), __builtin_ctz(lanes),
                      gpu.device.latest_only_reads);
    gpu.device.latest_only_reads = pass.is_followed;
}

#endif
