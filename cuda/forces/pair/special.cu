/* The forces of special pairs. */
#include <utility>

#include "cuda/forces/bonded_job.cuh"
#include "cuda/forces/pair_loop.cuh"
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

/* With the same bits as two kernels. */
struct BondedAndSpecialJob {
    BondedJob<true> bonded;
    SpecialJob special;

    __device__ ForceSum operator()(const StepContext &c, int slot, int lane, int lanes) const
    {
        ForceSum force_sum = bonded(c, slot, lane, lanes);
        const ForceSum other = special(c, slot, lane, lanes);
        force_sum.force = plus(force_sum.force, other.force);
#pragma unroll
        for (int k = 0; k < tallied_virials(TALLY_DIAGONAL); k++)
            force_sum.virial[k] += other.virial[k];
        return force_sum;
    }
};

template <>
constexpr int EARLY_BLOCKS<BondedAndSpecialJob> = 8;

void gpu_special_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const PairTerm *term = static_cast<const SpecialPairs *>(force.data)->term;
    Specials specials = gpu.view(gpu.setup->specials);
    specials.rows = gpu.scratch<SlotRows>(force).follow(gpu, gpu.setup->specials.rows, pass.step);
    const SpecialJob special = {specials, gpu.grid.images, term ? gpu.view(*term) : PairTerm{}, gpu.setup->coulomb,
                                term != nullptr};
    const auto launch = [&](auto job) {
        gpu.device.make_way_for_tiles(early_loop<decltype(job)>);
        launch_early_loop(gpu, job, pass, gpu.busy);
    };
    const Force *bonded = std::exchange(gpu.owed_bonded, nullptr);
    if (!bonded)
        return launch(special);
    pass.adds = false; /* The bonded force is the first. */
    launch(BondedAndSpecialJob{{gpu, *bonded, pass.step}, special});
}
