/* Forces that the host has computed. */
#include "cuda/forces/particle_loop.cuh"
#include "md/forces/added/added.h"

struct AddedJob {
    const Vec4 *by_particle;

    __device__ ForceSum operator()(const StepContext &c, int slot) const
    {
        return added_forces(by_particle, &c.particles, slot);
    }
};

void gpu_added_pass(Gpu &gpu, const Force &force, Pass pass)
{
    launch_particle_loop(gpu, AddedJob{gpu.array<Vec4>(gpu.data_of<Added>(force).forces)}, pass);
}
