/* Finds the length of a step with `max_move`. */
#include "cuda/runtime/gpu.cuh"
#include "md/integrate/pace.h"

static __global__ void haste_kernel(Particles p, Control *control, const __grid_constant__ Integrator integrator,
                                    int64_t step)
{
    await_previous_kernel();
    const bool counts = thread_index() < p.count && !is_halted(control, step);
    const int haste = warp_max(counts ? int(haste_of(&p, &integrator, thread_index())) : 0);
    if (threadIdx.x % WARP == 0 && haste > 0)
        atomicMax(&control->haste, haste);
}

void gpu_haste_step(Gpu &gpu, const StepOp &, int64_t step)
{
    gpu.device.launch(haste_kernel, thread_for_each(gpu.arrays.count), particles_at(&gpu.arrays, step), gpu.control,
                      gpu.setup->integrator, step);
}

static __global__ void pace_kernel(Control *control, double longest_dt, int64_t step)
{
    await_previous_kernel();
    if (!is_halted(control, step))
        set_pace(control, longest_dt);
}

void gpu_pace_step(Gpu &gpu, const StepOp &, int64_t step)
{
    gpu.device.launch(pace_kernel, {1, 1, 0}, gpu.control, gpu.setup->coupling.dt, step);
}
