/* Embedded-atom forces: one pair loop for the densities, and one for the forces. */
#include "cuda/pair_loop.cuh"
#include "md/kernel/embed.h"

/* It sums the density in the outcome's `energy`. */
template <bool ALLOY>
struct DensityJob : PairLoopJob {
    static constexpr bool HAS_SPLINES = true;
    Eam eam;
    const int *element_of;
    Site *embedded;

    __device__ void use_copy(const Cubic *copy)
    {
        eam.density = copy;
    }

    __device__ int element(uint32_t tag) const
    {
        return ALLOY ? element_of[species_of(tag)] : 0;
    }

    __device__ void add(Outcome &outcome, uint32_t tag, const Neighbor &neighbor) const
    {
        outcome.energy += eam_density(&eam, element(neighbor.tag), element(tag), neighbor.r2);
    }

    __device__ static void join_lanes(Outcome &outcome, int lanes)
    {
        outcome.energy = sum_across(outcome.energy, lanes);
    }

    __device__ void finish(const StepContext &c, int slot, uint32_t tag, Outcome outcome, float *) const
    {
        embed_particle(&c.particles, &eam, &c.pass, slot, element(tag), outcome.energy, embedded);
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

    __device__ void add(Outcome &outcome, uint32_t own_tag, const Neighbor &neighbor) const
    {
        this->add_pair(outcome, neighbor, eam_evaluate(&eam, ALLOY, own_tag, neighbor.tag, neighbor.r2));
    }
};

static int cubic_count(const Eam &eam)
{
    return eam.elements * eam.elements * eam.pair.knots.count;
}

void eam_densities(Gpu &gpu, int index, Pass pass)
{
    const Term &term = gpu.terms[index];
    with_flag(term.eam.elements > 1, [&](auto alloy) {
        launch_pair_loop(gpu, particles_at(&gpu.arrays, pass.step).site,
                         DensityJob<alloy.value>{{}, term.eam, term.element_of, gpu.embedded},
                         {term.eam.density, cubic_count(term.eam)}, pass);
    });
}

void eam_forces(Gpu &gpu, int index, Pass pass)
{
    const Eam &eam = gpu.terms[index].eam;
    with_flag(eam.elements > 1, [&](auto alloy) {
        with_tally(pass.tally, [&](auto tally) {
            launch_pair_loop(gpu, gpu.embedded, EamJob<decltype(alloy)::value, tally.value>{{}, eam},
                             {eam.pair.force_over_r, 2 * cubic_count(eam)}, pass);
        });
    });
}
