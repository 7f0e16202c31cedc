/* The forces of special pairs, which the lists leave out. */
#ifndef MD_FORCES_PAIR_SPECIAL_H
#define MD_FORCES_PAIR_SPECIAL_H

#include "md/forces/coulomb/charges.h"
#include "md/forces/pair/pair.h"
#include "md/neighbors/specials.h"

typedef struct {
    const PairTerm *term; /* Whose pass comes next; NULL for charges that are summed over all pairs. */
} SpecialPairs;

/* What a special pair has in place of its whole Coulomb energy, for unit charges. The k-space sum and sums over all
 * pairs count every pair in full, so the excess must go at any distance. */
MD_INLINE PairValue special_coulomb(const Coulomb *coulomb, float weight, float r2)
{
    const bool counted = coulomb->method != MD_DSF || r2 < coulomb->screening.cutoff2;
    const PairValue bare = bare_coulomb(r2 + coulomb->softening2);
    const PairValue listed =
        is_screened(coulomb->method) ? screened_evaluate(&coulomb->screening, r2) : pair_value(0, 0);
    const float excess = counted ? 1 - weight : 0;
    return pair_value(madd(-excess, bare.energy, listed.energy), madd(-excess, bare.force_over_r, listed.force_over_r));
}

typedef struct {
    Vec3 d;
    uint32_t own, other; /* Their `type_charge`. */
    const SpecialType *type;
} SpecialPair;

MD_INLINE SpecialPair load_special(const Specials *specials, const Particles *p, const Control *control,
                                   const Images *images, FixedPosition own, uint32_t index)
{
    const PairEnd end = specials->rows.ends[index];
    const FixedPosition other = position_of_end(&specials->rows, p, end);
    const SpecialPair pair = {nearest_separation(&control->metric, images, own, other), own.type_charge,
                              other.type_charge, &specials->types[end.type]};
    return pair;
}

/* For one pair term if `term` is not NULL, and for the charges if `coulomb` is not. `unit` is from special_coulomb. */
MD_INLINE void add_special(const PairTerm *term, const Coulomb *coulomb, const SpecialPair *pair, PairValue unit,
                           Tally tally, ForceSum *force_sum)
{
    const SpecialType *type = pair->type;
    const Vec3 d = pair->d;
    float force_over_r = 0;
    if (term && type->pair_weight != 0) {
        const PairValue value =
            pair_evaluate(term->formula, true, pair_coeffs(term, pair->own, pair->other), &term->splines, dot(d, d));
        force_sum->energy = madd(type->pair_weight, value.energy, force_sum->energy);
        force_over_r = type->pair_weight * value.force_over_r;
    }
    if (term && term->carries_exceptions && type->has_own_energy) {
        const PairValue lj = lj_evaluate(&type->lj, dot(d, d));
        force_sum->energy += lj.energy;
        force_over_r += lj.force_over_r;
    }
    if (coulomb && type->charge_product != 0) {
        const PairValue bare = bare_coulomb(dot(d, d) + coulomb->softening2);
        force_sum->coulomb = madd(type->charge_product, bare.energy, force_sum->coulomb);
        force_over_r = madd(type->charge_product, bare.force_over_r, force_over_r);
    }
    if (coulomb) {
        const float product = charge_of(coulomb, pair->own) * charge_of(coulomb, pair->other);
        force_sum->coulomb = madd(product, unit.energy, force_sum->coulomb);
        force_over_r = madd(product, unit.force_over_r, force_over_r);
    }
    force_sum->force = plus_scaled(force_sum->force, force_over_r, d);
    add_virial(force_sum, tally, d, scaled(d, force_over_r));
}

/* The pairs that the lists leave out, with their weights. Lanes take them in turn. */
MD_INLINE ForceSum special_forces(const Specials *specials, const PairTerm *term, const Coulomb *coulomb,
                                  const Particles *p, const Control *control, const Images *images, Tally tally,
                                  int slot, int lane, int lanes)
{
    const FixedPosition own = p->position[slot];
    const uint32_t *row = row_of(&specials->rows, p, slot);
    ForceSum force_sum = zero_force_sum();
    for (uint32_t index = row[0] + lane, end = row[1]; index < end; index += lanes) {
        const SpecialPair pair = load_special(specials, p, control, images, own, index);
        const PairValue unit =
            coulomb ? special_coulomb(coulomb, pair.type->coulomb_weight, dot(pair.d, pair.d)) : pair_value(0, 0);
        add_special(term, coulomb, &pair, unit, tally, &force_sum);
    }
    halve_tallies(&force_sum);
    return force_sum;
}

#endif
