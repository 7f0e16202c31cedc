/* What the jobs of a pair term share: its coefficients, and a kernel for each formula in the registry. */
#ifndef CUDA_FORCES_PAIR_PAIR_JOB_CUH
#define CUDA_FORCES_PAIR_PAIR_JOB_CUH

#include "cuda/forces/pair_loop.cuh"

/* Without a force shift, the coefficients of one or two species stay in registers. All three give the same bits. */
enum Mixture { ONE_SPECIES, TWO_SPECIES, ANY_SPECIES };

/* In two loads, of which a formula with few coefficients needs only the first. */
__device__ inline PairCoeffs load_coeffs(const PairCoeffs *coeffs)
{
    const float4 halves[2] = {__ldg(reinterpret_cast<const float4 *>(coeffs)),
                              __ldg(reinterpret_cast<const float4 *>(coeffs) + 1)};
    static_assert(sizeof halves == sizeof *coeffs);
    PairCoeffs loaded;
    memcpy(&loaded, halves, sizeof loaded);
    return loaded;
}

/* Word by word, so that the words that a formula leaves unused cost nothing. */
__device__ inline PairCoeffs either(bool second, PairCoeffs a, PairCoeffs b)
{
    const auto pick = [&](float x, float y) { return settled(second ? y : x); };
    PairCoeffs chosen = {pick(settled(a.cutoff2), settled(b.cutoff2))};
#pragma unroll
    for (int k = 0; k < sizeof a.words / sizeof *a.words; k++)
        chosen.words[k] = pick(settled(a.words[k]), settled(b.words[k]));
    return chosen;
}

template <Formula FORMULA, Mixture MIXTURE, Tally TALLIED>
struct PairJob : ForceJob<TALLIED> {
    static constexpr bool HAS_SPLINES = FORMULA == FORMULA_TABULATED;
    PairTerm term;
    PairCoeffs few[2][2];
    PairCoeffs own[2] = {}; /* Only the kernel fills these, but stray bytes would keep graphs from recurring. */

    PairJob(const Gpu &gpu, const PairTerm &on_host) : term(gpu.view(on_host))
    {
        const int last = term.species - 1;
        for (int k = 0; k < 4; k++)
            few[k / 2][k % 2] = *pair_coeffs(&on_host, k / 2 * last, k % 2 * last);
    }

    __device__ void use_copy(const Cubic *copy)
    {
        term.splines.force_over_r = copy;
    }

    __device__ void begin(uint32_t type_charge)
    {
        if (MIXTURE == TWO_SPECIES) {
            own[0] = either(type_charge & 1, few[0][0], few[1][0]);
            own[1] = either(type_charge & 1, few[0][1], few[1][1]);
        }
    }

    __device__ PairValue evaluate(uint32_t type_charge, const Neighbor &neighbor) const
    {
        const PairCoeffs coeffs = MIXTURE == ONE_SPECIES ? few[0][0]
                                  : MIXTURE == TWO_SPECIES
                                      ? either(neighbor.payload & 1, own[0], own[1])
                                      : load_coeffs(pair_coeffs(&term, type_charge, neighbor.payload));
        return pair_evaluate(FORMULA, MIXTURE == ANY_SPECIES, &coeffs, &term.splines, neighbor.r2);
    }

    __device__ void add(ForceSum &force_sum, uint32_t type_charge, const Neighbor &neighbor) const
    {
        this->add_pair(force_sum, neighbor, evaluate(type_charge, neighbor));
    }
};

/* Energies are rare enough for the general kernel, except beside steps as cheap as those of a pure LJ liquid. */
template <template <Formula, Mixture, Tally> class Job, Mixture SIMPLEST, Formula FORMULA>
void launch_formula(Gpu &gpu, const PairTerm &term, Pass pass)
{
    const auto launch = [&](auto job) {
        const HotCubics hot = {job.term.splines.force_over_r, md_pair_count(term.species) * term.splines.knots.count};
        launch_pair_loop(gpu, particles_at(&gpu.arrays, pass.step).position, job, hot, pass);
    };
    with_tally(pass.tally, [&](auto tally) {
        if constexpr (tally.value != TALLY_ALL)
            if (term.species <= 2 && !term.shifts_force)
                return term.species == 1 ? launch(Job<FORMULA, SIMPLEST, tally.value>(gpu, term))
                                         : launch(Job<FORMULA, TWO_SPECIES, tally.value>(gpu, term));
        if constexpr (tally.value == TALLY_ALL && SIMPLEST == ONE_SPECIES && FORMULA == FORMULA_LJ)
            if (term.species == 1 && !term.shifts_force)
                return launch(Job<FORMULA, ONE_SPECIES, TALLY_ALL>(gpu, term));
        launch(Job<FORMULA, ANY_SPECIES, tally.value>(gpu, term));
    });
}

template <template <Formula, Mixture, Tally> class Job, Mixture SIMPLEST>
void launch_pair_term(Gpu &gpu, const PairTerm &term, Pass pass)
{
    switch (term.formula) {
#define AS_CASE(id, name, type)                                                                                        \
    case id:                                                                                                           \
        return launch_formula<Job, SIMPLEST, id>(gpu, term, pass);
        ALL_FORMULAS(AS_CASE)
#undef AS_CASE
    }
}

/* In a file of its own, so that the two compile side by side. */
void charged_pair_pass(Gpu &gpu, const PairTerm &term, Pass pass);

#endif
