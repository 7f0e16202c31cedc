/* Bonded forces. */
#include "cuda/forces/bonded_job.cuh"

/* Only two kernels of a stream run at a time. So that the pairs can be the second, this force shares a kernel with the
 * special pairs, unless its own energy is wanted. */
static bool joins_special_pairs(const Force &force, Pass pass)
{
    if (pass.adds || !pass.is_followed || pass.tally == TALLY_ALL)
        return false;
    const Force *next = &force + 1;
    next += next->kind == FORCE_BONDED; /* A minimiser's. */
    return next->kind == FORCE_SPECIAL;
}

void gpu_bonded_pass(Gpu &gpu, const Force &force, Pass pass)
{
    if (!static_cast<const BondedTable *>(force.data)->first)
        launch_early_loop(gpu, BondedJob<false>(gpu, force, pass.step), pass);
    else if (joins_special_pairs(force, pass))
        gpu.owed_bonded = &force;
    else
        launch_early_loop(gpu, BondedJob<true>(gpu, force, pass.step), pass, gpu.busy);
}
