/* External energies, springs and frozen axes. */
#include "cuda/forces/particle_loop.cuh"
#include "cuda/runtime/reduce.cuh"
#include "md/forces/drives/external.h"
#include "md/forces/drives/frozen_axes.h"
#include "md/forces/drives/spring.h"

struct ExternalJob {
    External external;
    ExternalArrays arrays;

    __device__ ForceSum operator()(const StepContext &c, int slot, int, int) const
    {
        return external_forces(&external, arrays, &c.particles, c.control, &c.integrator, &c.pass, slot);
    }
};

void gpu_external_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const External &external = *static_cast<const External *>(force.data);
    launch_early_loop(gpu, ExternalJob{external, external_arrays(&external, &gpu.arrays)}, pass);
}

struct SpringJob {
    Spring spring;
    const Traits *traits;
    double *moments;

    __device__ ForceSum operator()(const StepContext &c, int slot) const
    {
        return spring_forces(&spring, traits, moments, &c.particles, c.control, &c.pass, slot);
    }
};

static __global__ void __launch_bounds__(REDUCE_THREADS)
    sum_spring_moments(const __grid_constant__ SpringJob job, Particles p, const Control *control, double *parts)
{
    await_previous_kernel();
    double moments[SPRING_MOMENTS] = {};
    for (int64_t slot = thread_index(); slot < p.count; slot += gridDim.x * REDUCE_THREADS)
        add_spring_moments(&job.spring, job.traits, &p, control, slot, moments);
    leave_parts(moments, parts);
}

void gpu_spring_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const Spring spring = gpu.data_of<Spring>(force);
    const SpringJob job = {spring, gpu.array<Traits>(spring.traits), gpu.array<double>(spring.moments)};
    if (pass.index > 0)
        return launch_particle_loop(gpu, job, pass);
    const Shape shape = reduce_shape(gpu.arrays.count);
    gpu.device.zero(job.moments, SPRING_MOMENTS * sizeof(double));
    gpu.device.launch(sum_spring_moments, shape, job, particles_at(&gpu.arrays, pass.step), gpu.control,
                      gpu.reduce_parts);
    add_parts(gpu.device, gpu.reduce_parts, shape.blocks, SPRING_MOMENTS, job.moments);
}

struct FrozenAxesJob {
    __device__ ForceSum operator()(const StepContext &c, int slot) const
    {
        return frozen_axes_forces(&c.particles, slot);
    }
};

void gpu_frozen_axes_pass(Gpu &gpu, const Force &, Pass pass)
{
    launch_particle_loop(gpu, FrozenAxesJob{}, pass);
}
