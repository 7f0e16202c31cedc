/* Virtual sites: their places, and their forces. */
#include "cuda/forces/particle_loop.cuh"

static __global__ void take_site_forces(Sites sites, Particles p, const Control *control, int64_t step)
{
    await_previous_kernel();
    if (thread_index() < sites.count && !is_halted(control, step))
        take_site_force(&sites, &p, thread_index());
}

struct ParentJob {
    Sites sites;
    Images images;

    __device__ ForceSum operator()(const StepContext &c, int slot) const
    {
        return parent_forces(&sites, &c.particles, c.control, &images, c.pass.tally, slot);
    }
};

void gpu_sites_pass(Gpu &gpu, const Force &, Pass pass)
{
    const Sites sites = gpu.view(gpu.setup->sites);
    if (pass.index > 0)
        return launch_particle_loop(gpu, ParentJob{sites, gpu.grid.images}, pass);
    gpu.device.launch(take_site_forces, thread_for_each(sites.count), sites, particles_at(&gpu.arrays, pass.step),
                      gpu.control, pass.step);
}

static __global__ void place_sites(Sites sites, Particles p, Control *control, const __grid_constant__ Images images,
                                   int64_t step)
{
    await_previous_kernel();
    if (thread_index() < sites.count && !is_halted(control, step))
        place_site(&sites, &p, control, &images, step, thread_index());
}

void gpu_place_sites_step(Gpu &gpu, const StepOp &, int64_t step)
{
    gpu.device.launch(place_sites, thread_for_each(gpu.setup->sites.count, PLAIN_THREADS), gpu.view(gpu.setup->sites),
                      particles_at(&gpu.arrays, step), gpu.control, gpu.grid.images, step);
}
