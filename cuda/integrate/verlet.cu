/* Moves the particles where no force kernel has done so already. */
#include "cuda/runtime/gpu.cuh"

static __global__ void scale_and_open_kernel(Particles p, Control *control,
                                             const __grid_constant__ Integrator integrator, StepHalves halves,
                                             bool has_bricks)
{
    await_previous_kernel_alone();
    if (!has_bricks) /* Bricks that were placed beside this kernel would be spread unevenly. */
        allow_next_kernel();
    const int64_t slot = index_from_last();
    if (slot < p.count && !is_halted(control, halves.step))
        scale_and_open(&p, control, &integrator, halves, slot);
}

void gpu_scale_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    gpu.device.launch(scale_and_open_kernel, thread_for_each(gpu.arrays.count), particles_at(&gpu.arrays, step),
                      gpu.control, gpu.setup->integrator, halves_of(&op, step), gpu.grid.has_bricks);
}

static __global__ void descend_kernel(Particles p, Control *control, Integrator integrator, Descent descent,
                                      int64_t step)
{
    await_previous_kernel();
    const int64_t slot = thread_index();
    if (slot < p.count && !is_halted(control, step))
        descend(&p, control, &integrator, descent, step, slot);
}

void gpu_descend_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    gpu.device.launch(descend_kernel, thread_for_each(gpu.arrays.count), particles_at(&gpu.arrays, step), gpu.control,
                      gpu.setup->integrator, *static_cast<const Descent *>(op.data), step);
}

static __global__ void drift_kernel(Particles p, Control *control, const __grid_constant__ Integrator integrator,
                                    int64_t step)
{
    await_previous_kernel();
    const int64_t slot = thread_index();
    if (slot < p.count && !is_halted(control, step))
        drift_alone(&p, control, &integrator, step, slot);
}

void gpu_drift_step(Gpu &gpu, const StepOp &, int64_t step)
{
    gpu.device.launch(drift_kernel, thread_for_each(gpu.arrays.count), particles_at(&gpu.arrays, step), gpu.control,
                      gpu.setup->integrator, step);
}
