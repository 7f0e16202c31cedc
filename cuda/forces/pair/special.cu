/* The forces of special pairs. */
#include "cuda/forces/particle_loop.cuh"
#include "cuda/particles/slot_rows.cuh"
#include "md/forces/pair/special.h"

struct SpecialJob {
    Specials specials;
    Images images;
    PairTerm term;
    Coulomb coulomb;
    bool has_term;

    __device__ ForceSum operator()(const StepContext &c, int slot, int, int) const
    {
        return special_forces(&specials, has_term ? &term : nullptr,
                              !has_term || term.carries_charges ? &coulomb : nullptr, &c.particles, c.control, &images,
                              c.pass.tally, slot);
    }
};

void gpu_special_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const PairTerm *term = static_cast<const SpecialPairs *>(force.data)->term;
    Specials specials = gpu.view(gpu.setup->specials);
    specials.rows = gpu.scratch<SlotRows>(force).follow(gpu, gpu.setup->specials.rows, pass.step);
    launch_early_loop(
        gpu,
        SpecialJob{specials, gpu.grid.images, term ? gpu.view(*term) : PairTerm{}, gpu.setup->coulomb, term != nullptr},
        pass);
}
