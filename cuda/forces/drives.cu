/* External energies, springs and frozen axes. */
#include "cuda/forces/early_loop.cuh"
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

    __device__ void add_moments(const Particles &p, const Control *control, int slot, double *sums) const
    {
        add_spring_moments(&spring, traits, &p, control, slot, sums);
    }

    __device__ ForceSum operator()(const StepContext &c, int slot) const
    {
        return spring_forces(&spring, traits, moments, &c.particles, c.control, &c.pass, slot);
    }
};

void gpu_spring_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const Spring spring = gpu.data_of<Spring>(force);
    const SpringJob job = {spring, gpu.array<Traits>(spring.traits), gpu.array<double>(spring.moments)};
    if (pass.index > 0)
        return launch_particle_loop(gpu, job, pass);
    sum_moments<SPRING_MOMENTS>(gpu, job, pass.step, job.moments);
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
