/* The slab correction: one kernel sums the charges' moments, and the next applies them. */
#include "cuda/forces/particle_loop.cuh"
#include "cuda/runtime/reduce.cuh"
#include "md/forces/coulomb/slab.h"

struct SlabJob {
    Slab slab;
    Coulomb coulomb;
    const double *moments;

    __device__ void add_moments(const Particles &p, const Control *control, int slot, double *sums) const
    {
        add_slab_moments(&slab, &coulomb, &p, control, slot, sums);
    }

    __device__ ForceSum operator()(const StepContext &c, int slot) const
    {
        return slab_forces(&slab, &coulomb, moments, &c.particles, c.control, slot);
    }
};

void gpu_slab_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const Slab slab = gpu.data_of<Slab>(force);
    double *moments = gpu.array<double>(slab.moments);
    const SlabJob job = {slab, gpu.setup->coulomb, moments};
    sum_moments<SLAB_MOMENTS>(gpu, job, pass.step, moments);
    launch_particle_loop(gpu, job, pass);
}
