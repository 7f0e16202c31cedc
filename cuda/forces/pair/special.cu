/* The forces of special pairs. */
#include "cuda/forces/pair_loop.cuh"
#include "cuda/forces/particle_loop.cuh"
#include "cuda/particles/slot_rows.cuh"
#include "md/forces/pair/special.h"

struct SpecialJob {
    Specials specials;
    Images images;
    PairTerm term;
    Coulomb coulomb;
    bool has_term;

    __device__ ForceSum operator()(const StepContext &c, int slot, int lane, int lanes) const
    {
        ForceSum force_sum = special_forces(&specials, has_term ? &term : nullptr,
                                            !has_term || term.carries_charges ? &coulomb : nullptr, &c.particles,
                                            c.control, &images, c.pass.tally, slot, lane, lanes);
        if (c.pass.tally == TALLY_NOTHING)
            ForceJob<TALLY_NOTHING>::join_lanes(force_sum, lanes);
        else
            ForceJob<TALLY_ALL>::join_lanes(force_sum, lanes);
        return force_sum;
    }
};

void gpu_special_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const PairTerm *term = static_cast<const SpecialPairs *>(force.data)->term;
    Specials specials = gpu.view(gpu.setup->specials);
    specials.rows = gpu.scratch<SlotRows>(force).follow(gpu, gpu.setup->specials.rows, pass.step);
    const bool has_long_rows = specials.has_pair_weights || specials.has_own_energies; /* With 1-4 pairs. */
    launch_early_loop(
        gpu,
        SpecialJob{specials, gpu.grid.images, term ? gpu.view(*term) : PairTerm{}, gpu.setup->coulomb, term != nullptr},
        pass, has_long_rows && gpu.arrays.count < FEW_PARTICLES ? 4 : 1);
}
