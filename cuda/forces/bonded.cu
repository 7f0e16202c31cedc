/* Bonded forces. */
#include "cuda/forces/bonded_job.cuh"

/* Of the forces before the pairs, only the last runs beside them. So angles and torsions share a kernel with the
 * special pairs, unless their own energy is wanted. */
void gpu_bonded_pass(Gpu &gpu, const Force &force, Pass pass)
{
    if (!static_cast<const BondedTable *>(force.data)->first)
        launch_early_loop(gpu, BondedJob<false>(gpu, force, pass.step), pass);
    else if (pass.precedes_special_pairs && !pass.adds && pass.tally != TALLY_ALL)
        gpu.owed_bonded = &force;
    else
        launch_early_loop(gpu, BondedJob<true>(gpu, force, pass.step), pass, gpu.busy);
}
