/* A pair term and the screened charges, in one pass over the lists. */
#include "cuda/forces/pair/pair_job.cuh"

template <Formula FORMULA, Mixture MIXTURE, Tally TALLIED>
struct ChargedPairJob : PairJob<FORMULA, MIXTURE, TALLIED> {
    static constexpr int MOST_THREADS = BRICK_THREADS;
    Coulomb coulomb;

    ChargedPairJob(const Gpu &gpu, const PairTerm &on_host)
        : PairJob<FORMULA, MIXTURE, TALLIED>(gpu, on_host), coulomb(gpu.setup->coulomb)
    {
    }

    __device__ bool whole_warp_is_brief(uint32_t type_charge) const
    {
        return __all_sync(WHOLE_WARP, this->term.is_inert[species_of(type_charge)]);
    }

    __device__ void add_briefly(ForceSum &force_sum, uint32_t type_charge, const Neighbor &neighbor) const
    {
        add_with_charges(force_sum, type_charge, neighbor, pair_value(0, 0));
    }

    __device__ void add(ForceSum &force_sum, uint32_t type_charge, const Neighbor &neighbor) const
    {
        add_with_charges(force_sum, type_charge, neighbor, this->evaluate(type_charge, neighbor));
    }

    __device__ void add_with_charges(ForceSum &force_sum, uint32_t type_charge, const Neighbor &neighbor,
                                     PairValue value) const
    {
        const PairValue charged = screened_evaluate(&coulomb.screening, neighbor.r2);
        const float product = charge_product(&coulomb, type_charge, neighbor.payload);
        value.force_over_r = madd(product, charged.force_over_r, value.force_over_r);
        this->add_pair(force_sum, neighbor, value);
        if (TALLIED == TALLY_ALL)
            force_sum.coulomb = madd(product, charged.energy, force_sum.coulomb);
    }

    __device__ void finish(const StepContext &c, int slot, uint32_t type_charge, ForceSum force_sum,
                           float sums[USUAL_SUMS]) const
    {
        halve_tallies(&force_sum);
        add_self_energy(&coulomb, type_charge, &force_sum);
        finish_particle(&c.particles, c.control, &c.integrator, &c.pass, TALLIED, slot, force_sum, sums);
    }
};

void charged_pair_pass(Gpu &gpu, const PairTerm &term, Pass pass)
{
    launch_pair_term<ChargedPairJob, TWO_SPECIES>(gpu, term, pass);
}
