/* The slab correction: one kernel sums the charges' moments, and the next applies them. */
#include "cuda/forces/particle_loop.cuh"
#include "cuda/runtime/reduce.cuh"
#include "md/forces/coulomb/slab.h"

struct SlabJob {
    Slab slab;
    Coulomb coulomb;
    const double *moments;

    __device__ ForceSum operator()(const StepContext &c, int slot) const
    {
        return slab_forces(&slab, &coulomb, moments, &c.particles, c.control, slot);
    }
};

static __global__ void __launch_bounds__(REDUCE_THREADS)
    sum_moments(const __grid_constant__ SlabJob job, Particles p, const Control *control, double *parts)
{
    await_previous_kernel();
    double moments[SLAB_MOMENTS] = {};
    for (int64_t slot = thread_index(); slot < p.count; slot += gridDim.x * REDUCE_THREADS)
        add_slab_moments(&job.slab, &job.coulomb, &p, control, slot, moments);
    leave_parts(moments, parts);
}

void gpu_slab_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const Slab slab = gpu.data_of<Slab>(force);
    double *moments = gpu.array<double>(slab.moments);
    const SlabJob job = {slab, gpu.setup->coulomb, moments};
    const Shape shape = reduce_shape(gpu.arrays.count);
    gpu.device.zero(moments, SLAB_MOMENTS * sizeof(double));
    gpu.device.launch(sum_moments, shape, job, particles_at(&gpu.arrays, pass.step), gpu.control, gpu.reduce_parts);
    add_parts(gpu.device, gpu.reduce_parts, shape.blocks, SLAB_MOMENTS, moments);
    launch_particle_loop(gpu, job, pass);
}
