/* The kernel behind a force that needs no neighbour list (see also early_loop.cuh): a thread asks the job for its
 * particle's force sum, and does what the pass asks next. */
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

#endif
