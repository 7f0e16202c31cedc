/* Pair forces, with the screened charges if the term carries them. */
#include <stddef.h>

#include "md/cpu/simd/both_ends.h"
#include "md/forces/coulomb/charges.h"
#include "md/forces/pair/simple_pair.h"

_Static_assert(sizeof(PairCoeffs) == 2 * sizeof(FixedPosition), "load_positions transposes each half");

/* The coefficients of a species in each lane, word by word. */
MD_INLINE void load_coeffs(const PairCoeffs *row, Words species, Words words[COEFF_WORDS])
{
    uint32_t index[LANES];
    *(Words *)index = 2 * species;
    for (int half = 0; half < 2; half++) {
        const PositionLanes four = load_positions((const FixedPosition *)row + half, index);
        memcpy(&words[4 * half], &four, sizeof four);
    }
}

/* Each neighbour's coefficients, as far as the bits of `wanted` name their words. With few species, a word of them all
 * fits one register. */
MD_INLINE void look_up_coeffs(const PairTerm *term, uint32_t own, unsigned wanted, Batch *restrict batch)
{
    const PairCoeffs *row = pair_coeffs(term, own, 0);
    const int count = batch->count;
    Words words[COEFF_WORDS];
#ifdef __AVX2__
    if (term->species <= LANES) {
        const Ints lane = *(const Ints *)IN_ORDER;
        load_coeffs(row, (Words)(lane & (lane < term->species)), words);
        for (int k = 0; k < count; k += LANES) {
            const __m256i species = (__m256i) * (const Words *)&batch->payload[k];
            for (int word = 0; word < COEFF_WORDS; word++)
                if (wanted >> word & 1)
                    *(Floats *)&batch->coeff[word][k] = _mm256_permutevar8x32_ps((__m256)words[word], species);
        }
        return;
    }
#endif
    for (int k = 0; k < count; k += LANES) {
        load_coeffs(row, *(const Words *)&batch->payload[k] & (uint32_t)SPECIES_MASK, words);
        for (int word = 0; word < COEFF_WORDS; word++)
            if (wanted >> word & 1)
                *(Words *)&batch->coeff[word][k] = words[word];
    }
}

/* The bits of look_up_coeffs for some bytes of the coefficients. */
MD_INLINE unsigned words_at(size_t offset, size_t bytes)
{
    return ((1U << bytes / sizeof(float)) - 1) << offset / sizeof(float);
}

MD_INLINE void evaluate_mixture(Formula formula, size_t coeff_bytes, bool shifts_force, bool with_energy,
                                const PairTerm *term, uint32_t own, Batch *restrict batch)
{
    const PairSplines splines = term->splines;
    const unsigned wanted = words_at(offsetof(PairCoeffs, cutoff2), sizeof(float)) |
                            words_at(offsetof(PairCoeffs, force_shift), shifts_force * sizeof(float)) |
                            words_at(offsetof(PairCoeffs, words), coeff_bytes) |
                            words_at(offsetof(PairCoeffs, energy_shift), with_energy * sizeof(float));
    look_up_coeffs(term, own, wanted, batch);
#define WORD(word) (wanted >> (word)&1 ? batch->coeff[word][k] : 0)
    FOR_EACH_NEIGHBOR (batch, k) {
        const PairCoeffs c = {WORD(0), WORD(1), {.words = {WORD(2), WORD(3), WORD(4), WORD(5), WORD(6)}}, WORD(7)};
        batch_set(batch, k, with_energy, pair_evaluate(formula, shifts_force, &c, &splines, batch->r2[k]));
    }
#undef WORD
}

/* A force shift of 0 changes no bit, so the rare loop with energies serves with and without one. */
MD_INLINE void evaluate_pairs(Formula formula, size_t coeff_bytes, bool with_energy, const PairTerm *term, uint32_t own,
                              Batch *restrict batch)
{
    if (term->species == 1 && !term->shifts_force) {
        const PairSplines splines = term->splines;
        const PairCoeffs only = *term->coeffs;
        FOR_EACH_NEIGHBOR (batch, k)
            batch_set(batch, k, with_energy, pair_evaluate(formula, false, &only, &splines, batch->r2[k]));
    } else if (with_energy || term->shifts_force) {
        evaluate_mixture(formula, coeff_bytes, true, with_energy, term, own, batch);
    } else {
        evaluate_mixture(formula, coeff_bytes, false, false, term, own, batch);
    }
}

MD_INLINE void evaluate_term(bool with_energy, const PairTerm *term, uint32_t own, Batch *restrict batch)
{
    if (term->is_inert[species_of(own)]) {
        FOR_EACH_NEIGHBOR (batch, k)
            batch_set(batch, k, with_energy, pair_value(0, 0));
        return;
    }
    switch (term->formula) {
#define AS_CASE(id, name, type)                                                                                        \
    case id:                                                                                                           \
        evaluate_pairs(id, sizeof(type), with_energy, term, own, batch);                                               \
        break;
        ALL_FORMULAS(AS_CASE)
#undef AS_CASE
    }
}

MD_INLINE void add_charges(const Coulomb *coulomb, uint32_t own, bool with_energy, Batch *restrict batch)
{
    const Coulomb kept = *coulomb;
    float inv_r[BATCH] __attribute__((aligned(64))), gaussian[BATCH] __attribute__((aligned(64))),
        t[BATCH] __attribute__((aligned(64)));
    FOR_EACH_NEIGHBOR (batch, k) {
        const ScreenedParts parts = screened_parts(&kept.screening, batch->r2[k]);
        inv_r[k] = parts.inv_r;
        gaussian[k] = parts.gaussian;
        t[k] = parts.t;
    }
    FOR_EACH_NEIGHBOR (batch, k) {
        const PairValue value =
            screened_from(&kept.screening, batch->r2[k], (ScreenedParts){inv_r[k], gaussian[k], t[k]});
        const float product = charge_product(&kept, own, batch->payload[k]);
        if (with_energy)
            batch->coulomb[k] = product * value.energy;
        batch->force_over_r[k] = madd(product, value.force_over_r, batch->force_over_r[k]);
    }
}

static void evaluate_batch(const PairTerm *term, const Coulomb *coulomb, uint32_t own, Tally tally,
                           Batch *restrict batch)
{
    if (tally != TALLY_ALL) {
        evaluate_term(false, term, own, batch);
        if (term->carries_charges)
            add_charges(coulomb, own, false, batch);
        return;
    }
    evaluate_term(true, term, own, batch);
    if (term->carries_charges)
        add_charges(coulomb, own, true, batch);
    else
        memset(batch->coulomb, 0, (size_t)batch->count * sizeof *batch->coulomb);
}

static void pair_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block)
{
    const PairTerm *term = force->data;
    if (pass->tally == TALLY_NOTHING && is_simple(cpu, term, block)) {
        simple_pair_block(cpu, p, term, pass, block);
        return;
    }
    Batch batch;
    const Coulomb *coulomb = &cpu->setup->coulomb;
    ForceSum force_sums[BLOCK];
    for (int slot = block.first; slot < block.end; slot++) {
        const uint32_t type_charge = p->position[slot].type_charge;
        ForceSum *force_sum = &force_sums[slot - block.first];
        *force_sum = zero_force_sum();
        for (batch_begin(&batch, block, slot); batch_next(&batch, cpu, p->position, slot);) {
            evaluate_batch(term, coulomb, type_charge, pass->tally, &batch);
            batch_add(&batch, pass->tally, force_sum);
            if (pass->tally == TALLY_ALL)
                force_sum->coulomb += batch_sum(&batch, batch.coulomb);
        }
        if (pass->tally != TALLY_NOTHING)
            halve_tallies(force_sum);
        if (term->carries_charges)
            add_self_energy(coulomb, type_charge, force_sum);
    }
    finish_block(cpu, p, pass, block, force_sums);
}

static void half_list_block(const Cpu *cpu, const Particles *p, const Force *force, Tally tally, Block block,
                            PairSums sums)
{
    const PairTerm *term = force->data;
    const Coulomb *coulomb = &cpu->setup->coulomb;
    Batch batch;
    for (int slot = block.first; slot < block.end; slot++) {
        const uint32_t type_charge = p->position[slot].type_charge;
        for (batch_begin(&batch, block, slot); batch_next(&batch, cpu, p->position, slot);) {
            evaluate_batch(term, coulomb, type_charge, tally, &batch);
            add_to_both_ends(&batch, tally, slot, sums);
        }
        if (term->carries_charges && tally == TALLY_ALL) {
            ForceSum self = zero_force_sum();
            add_self_energy(coulomb, type_charge, &self);
            sums.of[OFF_DIAGONAL_AND_COULOMB][slot].w += 2 * self.coulomb; /* It is halved with the pairs'. */
        }
    }
}

void SIMD(cpu_pair_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    if (cpu->has_half_lists)
        cpu_run_half_lists(cpu, half_list_block, force, pass);
    else
        cpu_run_blocks(cpu, pair_block, cpu->arrays.count, force, pass);
}
