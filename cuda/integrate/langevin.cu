/* The Langevin thermostat. Its kernel opens the step. */
#include "cuda/runtime/sums.cuh"
#include "md/integrate/langevin.h"

template <bool HAS_GROUPS>
static __global__ void langevin_kernel(const __grid_constant__ StepContext c, const __grid_constant__ Coupling coupling,
                                       StepHalves halves, unsigned parts)
{
    const int64_t slot = index_from_last();
    if (slot < c.particles.count) { /* Each would be asked for only after the one before had come. */
        prefetch(&c.particles.velocity[slot]);
        prefetch(&c.particles.built[slot]);
        prefetch(&c.particles.position[slot]);
    }
    await_previous_kernel();
    if (block_is_halted(c))
        return;
    Heat heat;
    if (slot < c.particles.count) {
        const int which = HAS_GROUPS ? thermostat_of(&c.particles, &c.integrator, slot) : 0;
        heat.add(which, langevin_particle(&c.particles, c.control, &c.integrator, &coupling,
                                          langevin_at(&coupling, c.control, which, halves.step), halves, parts, slot));
    }
    leave_sums<SUM_BY_THERMOSTAT>(c, heat.given);
}

void gpu_langevin_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    const Shape shape = thread_for_each(gpu.arrays.count);
    gpu.device.launch(gpu.setup->integrator.has_groups ? langevin_kernel<true> : langevin_kernel<false>, shape,
                      heating_context(gpu, step, shape.blocks), gpu.setup->coupling, halves_of(&op, step), op.parts);
}

constexpr int BOOKING_WARPS = 8;

static __global__ void book_heat_kernel(const double *parts, int stride, int blocks, int thermostats, Control *control,
                                        int64_t step)
{
    __shared__ double by_warp[MD_MAX_THERMOSTATS][BOOKING_WARPS];
    await_previous_kernel();
    const int each = (blocks + BOOKING_WARPS - 1) / BOOKING_WARPS, first = threadIdx.x / WARP * each;
    for (int k = 0; k < thermostats; k++) {
        const double own = total_of(parts + int64_t(k) * stride + first, min(each, blocks - first));
        if (threadIdx.x % WARP == 0)
            by_warp[k][threadIdx.x / WARP] = own;
    }
    __syncthreads();
    for (int k = 0; k < thermostats; k++) {
        const double heat = sum_across(by_warp[k][threadIdx.x % BOOKING_WARPS], BOOKING_WARPS);
        if (threadIdx.x == 0 && !is_halted(control, step))
            book_heat(&control->baths, k, heat);
    }
}

void gpu_book_heat_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    const PartialSums partials = take_partial_sums(gpu, op);
    gpu.device.launch(book_heat_kernel, {1, BOOKING_WARPS * WARP, 0}, partials.of(SUM_BY_THERMOSTAT), partials.stride,
                      partials.blocks[SUM_BY_THERMOSTAT], gpu.setup->coupling.thermostat_count, gpu.control, step);
    gpu.device.latest_only_reads = true;
}

static __global__ void catch_up_kernel(Particles p, const Control *control,
                                       const __grid_constant__ Integrator integrator, bool on_spare, int64_t step)
{
    await_previous_kernel();
    if (thread_index() < p.count && !is_halted(control, step))
        catch_up_particle(&p, control, &integrator, on_spare, thread_index());
}

void gpu_catch_up_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    gpu.device.launch(catch_up_kernel, thread_for_each(gpu.arrays.count), particles_at(&gpu.arrays, step), gpu.control,
                      gpu.setup->integrator, op.on_spare, step);
}
