/* A pair term and the screened charges, in one pass over the lists. */
#include "cuda/pair_job.cuh"

template <Formula FORMULA, Mixture MIXTURE, Tally TALLIED>
struct ChargedPairJob : PairJob<FORMULA, MIXTURE, TALLIED> {
    static constexpr int MOST_THREADS = BRICK_THREADS;
    Electrics electrics;

    ChargedPairJob(const Gpu &gpu, int index)
        : PairJob<FORMULA, MIXTURE, TALLIED>(gpu, index), electrics(gpu.field->electrics)
    {
    }

    __device__ bool whole_warp_is_brief(uint32_t tag) const
    {
        return __all_sync(WHOLE_WARP, this->term.is_inert[species_of(tag)]);
    }

    __device__ void add_briefly(Outcome &outcome, uint32_t tag, const Neighbor &neighbor) const
    {
        add_with_charges(outcome, tag, neighbor, pair_value(0, 0));
    }

    __device__ void add(Outcome &outcome, uint32_t tag, const Neighbor &neighbor) const
    {
        add_with_charges(outcome, tag, neighbor, this->evaluate(tag, neighbor));
    }

    __device__ void add_with_charges(Outcome &outcome, uint32_t tag, const Neighbor &neighbor, PairValue value) const
    {
        const PairValue charged = screened_evaluate(&electrics.screening, neighbor.r2);
        const float product = charge_product(&electrics, tag, neighbor.tag);
        value.force_over_r = madd(product, charged.force_over_r, value.force_over_r);
        this->add_pair(outcome, neighbor, value);
        if (TALLIED == TALLY_ALL)
            outcome.coulomb = madd(product, charged.energy, outcome.coulomb);
    }

    __device__ void finish(const StepContext &c, int slot, uint32_t tag, Outcome outcome, float sums[STEP_SUMS]) const
    {
        halve_tallies(&outcome);
        add_self_energy(&electrics, tag, &outcome);
        finish_particle(&c.particles, c.control, &c.motion, &c.pass, TALLIED, slot, outcome, sums);
    }
};

void charged_pair_forces(Gpu &gpu, int term, Pass pass)
{
    launch_pair_term<ChargedPairJob, TWO_SPECIES>(gpu, term, pass);
}
