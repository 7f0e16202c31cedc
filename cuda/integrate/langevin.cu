/* The Langevin thermostat. Its kernel opens the step. */
#include "cuda/runtime/sums.cuh"
#include "md/integrate/langevin.h"

static __global__ void langevin_kernel(const __grid_constant__ StepContext c, const __grid_constant__ Coupling coupling,
                                       StepHalves halves, unsigned parts)
{
    await_previous_kernel();
    if (block_is_halted(c))
        return;
    const int64_t slot = index_from_last();
    float sums[STEP_SUMS] = {};
    if (slot < c.particles.count)
        sums[SUM_HEAT] =
            langevin_particle(&c.particles, c.control, &c.integrator, &coupling,
                              langevin_at(&coupling, step_of_run(c.control, halves.step)), halves, parts, slot);
    BlockSums block_sums;
    block_sums.add(c, sums);
    block_sums.store(c);
}

void gpu_langevin_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    const Shape shape = thread_for_each(gpu.arrays.count);
    gpu.device.launch(langevin_kernel, shape, heating_context(gpu, step, shape.blocks), gpu.setup->coupling,
                      halves_of(&op, step), op.parts);
}

static __global__ void book_heat_kernel(const __grid_constant__ PartialSums partials, Control *control, int64_t step)
{
    await_previous_kernel();
    const double heat = total_of(partials, SUM_HEAT);
    if (threadIdx.x == 0 && !is_halted(control, step))
        control->baths.reservoir -= heat;
}

void gpu_book_heat_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    gpu.device.launch(book_heat_kernel, {1, WARP, 0}, take_partial_sums(gpu, op), gpu.control, step);
    gpu.latest_only_reads = !gpu.grid.subdomain.is_shared; /* Ghosts would arrive in between. */
}

static __global__ void catch_up_kernel(Particles p, const Control *control,
                                       const __grid_constant__ Integrator integrator, bool on_spare, int64_t step)
{
    await_previous_kernel();
    if (thread_index() < p.count && !is_halted(control, step))
        catch_up_particle(&p, &integrator, on_spare, thread_index());
}

void gpu_catch_up_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    gpu.device.launch(catch_up_kernel, thread_for_each(gpu.arrays.count), particles_at(&gpu.arrays, step), gpu.control,
                      gpu.setup->integrator, op.on_spare, step);
}
