/* Embedded-atom forces: one pair loop for the densities, and one for the forces. */
#include "cuda/forces/pair_loop.cuh"
#include "md/forces/eam/eam.h"

/* It sums the density in the force sum's `energy`. */
template <bool ALLOY>
struct DensityJob : PairLoopJob {
    static constexpr bool HAS_SPLINES = true;
    Eam eam;
    FixedPosition *embedded;

    __device__ void use_copy(const Cubic *copy)
    {
        eam.density = copy;
    }

    __device__ int element(uint32_t type_charge) const
    {
        return ALLOY ? eam.element_of[species_of(type_charge)] : 0;
    }

    __device__ void add(ForceSum &force_sum, uint32_t type_charge, const Neighbor &neighbor) const
    {
        force_sum.energy += eam_density(&eam, element(neighbor.payload), element(type_charge), neighbor.r2);
    }

    __device__ static void join_lanes(ForceSum &force_sum, int lanes)
    {
        force_sum.energy = sum_across(force_sum.energy, lanes);
    }

    __device__ void finish(const StepContext &c, int slot, uint32_t type_charge, ForceSum force_sum, float *) const
    {
        embed_particle(&c.particles, &eam, &c.pass, slot, element(type_charge), force_sum.energy, embedded);
    }
};

template <bool ALLOY, Tally TALLIED>
struct EamJob : ForceJob<TALLIED> {
    static constexpr bool HAS_SPLINES = true;
    Eam eam;

    __device__ void use_copy(const Cubic *copy)
    {
        eam.density_decay = copy + (eam.density_decay - eam.pair.force_over_r);
        eam.pair.force_over_r = copy;
    }

    __device__ void add(ForceSum &force_sum, uint32_t own, const Neighbor &neighbor) const
    {
        this->add_pair(force_sum, neighbor, eam_evaluate(&eam, ALLOY, own, neighbor.payload, neighbor.r2));
    }
};

struct EamHeatJob : ForceJob<TALLY_ALL> {
    static constexpr bool HAS_SPLINES = false;
    Eam eam;

    __device__ void use_copy(const Cubic *)
    {
    }

    __device__ void add(ForceSum &force_sum, uint32_t own, const Neighbor &neighbor) const
    {
        add_pair(force_sum, neighbor, eam_heat_pair(&eam, own, neighbor.payload, neighbor.r2));
    }

    __device__ static void finish(const StepContext &c, int slot, uint32_t, ForceSum force_sum, float *)
    {
        add_eam_heat_virial(&c.particles, slot, force_sum);
    }
};

static int cubic_count(const Eam &eam)
{
    return eam.elements * eam.elements * eam.pair.knots.count;
}

void gpu_eam_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const Eam eam = gpu.data_of<Eam>(force);
    FixedPosition *embedded = gpu.array<FixedPosition>(eam.embedded);
    if (pass.index > 0 && wants_heat_virial(&gpu.arrays, pass))
        launch_pair_loop(gpu, embedded, EamHeatJob{{}, eam}, {}, Pass{pass.step, TALLY_ALL});
    with_flag(eam.elements > 1, [&](auto alloy) {
        if (pass.index == 0)
            return launch_pair_loop(gpu, particles_at(&gpu.arrays, pass.step).position,
                                    DensityJob<alloy.value>{{}, eam, embedded}, {eam.density, cubic_count(eam)}, pass);
        with_tally(pass.tally, [&](auto tally) {
            launch_pair_loop(gpu, embedded, EamJob<decltype(alloy)::value, tally.value>{{}, eam},
                             {eam.pair.force_over_r, 2 * cubic_count(eam)}, eam_second_pass(pass));
        });
    });
}
