/* Bonded forces on one particle. */
#ifndef CUDA_FORCES_BONDED_JOB_CUH
#define CUDA_FORCES_BONDED_JOB_CUH

#include "cuda/forces/early_loop.cuh"
#include "cuda/particles/slot_rows.cuh"
#include "md/forces/bonded/bonded.h"

template <bool HAS_BENT>
struct BondedJob {
    BondedTable table;
    Images images;
    BondedEnergies energies;

    BondedJob(Gpu &gpu, const Force &force, int64_t step)
        : table(gpu.data_of<BondedTable>(force)), images(gpu.grid.images), energies(energies_in(&table, &gpu.arrays))
    {
        table.bonds =
            gpu.scratch<SlotRows>(force).follow(gpu, static_cast<const BondedTable *>(force.data)->bonds, step);
    }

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

#endif
