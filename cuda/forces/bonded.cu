/* Bonded forces. */
#include "cuda/forces/particle_loop.cuh"
#include "cuda/particles/slot_rows.cuh"
#include "md/forces/bonded/bonded.h"

template <bool HAS_BENT>
struct BondedJob {
    BondedTable table;
    Images images;
    BondedEnergies energies;

    __device__ ForceSum operator()(const StepContext &c, int slot, int lane, int lanes) const
    {
        const Metric metric = c.control->metric;
        const BondedWorker worker = {&c.particles, &metric, &images, c.pass.tally, slot, lane, lanes};
        BondedSum total = bonded_forces(&table, HAS_BENT, &worker, c.integrator.minimizes);
        if (HAS_BENT) {
            total.sum.force = sum_across(total.sum.force, lanes);
            if (c.pass.tally != TALLY_NOTHING) {
                sum_virial_across<TALLY_ALL>(total.sum, lanes);
#pragma unroll
                for (float &energy : total.energy)
                    energy = sum_across(energy, lanes);
            }
        }
        return keep_energies(&energies, lane == 0 ? c.pass.tally : TALLY_NOTHING, slot, total);
    }
};

void gpu_bonded_pass(Gpu &gpu, const Force &force, Pass pass)
{
    constexpr int FEW_ITEMS = 8;
    BondedTable table = gpu.data_of<BondedTable>(force);
    table.bonds =
        gpu.scratch<SlotRows>(force).follow(gpu, static_cast<const BondedTable *>(force.data)->bonds, pass.step);
    const BondedEnergies energies = energies_in(&table, &gpu.arrays);
    if (table.first)
        launch_early_loop(gpu, BondedJob<true>{table, gpu.grid.images, energies}, pass,
                          table.longest_row > FEW_ITEMS ? most_bonded_lanes(gpu.arrays.count) : 1);
    else
        launch_early_loop(gpu, BondedJob<false>{table, gpu.grid.images, energies}, pass);
}
