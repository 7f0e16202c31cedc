/* The registry of pair formulas, and the cutoff and shifts that all of them share. */
#ifndef MD_FORCES_PAIR_FORMULAS_H
#define MD_FORCES_PAIR_FORMULAS_H

#include "md/forces/pair/born.h"
#include "md/forces/pair/lj.h"
#include "md/forces/pair/mie.h"
#include "md/forces/pair/morse.h"
#include "md/forces/pair/switched_lj.h"
#include "md/forces/pair/switched_zbl.h"
#include "md/forces/pair/tabulated.h"
#include "md/forces/pair/yukawa.h"

/* Each line gives both back ends their kernels for NAME_evaluate. */
#define ANALYTIC_FORMULAS(X)                                                                                           \
    X(FORMULA_LJ, lj, LjCoeffs)                                                                                        \
    X(FORMULA_SWITCHED_LJ, switched_lj, SwitchedLjCoeffs)                                                              \
    X(FORMULA_MIE, mie, MieCoeffs)                                                                                     \
    X(FORMULA_MORSE, morse, MorseCoeffs)                                                                               \
    X(FORMULA_BORN, born, BornCoeffs)                                                                                  \
    X(FORMULA_YUKAWA, yukawa, YukawaCoeffs)                                                                            \
    X(FORMULA_ZBL, switched_zbl, SwitchedZblCoeffs)
#define ALL_FORMULAS(X) ANALYTIC_FORMULAS(X) X(FORMULA_TABULATED, tabulated, TabulatedCoeffs)

#define AS_ENUMERATOR(id, name, type) id,
typedef enum { ALL_FORMULAS(AS_ENUMERATOR) } Formula;
#undef AS_ENUMERATOR

/* How two species interact. */
typedef struct MD_ALIGNED {
    float cutoff2;
    float force_shift; /* U gains force_shift r + energy_shift. */
#define AS_MEMBER(id, name, type) type name;
    union {
        ALL_FORMULAS(AS_MEMBER)
        float words[5];
    };
#undef AS_MEMBER
    float energy_shift;
} PairCoeffs;

/* In kernels `formula` is a constant, so no switch is left. */
MD_INLINE PairValue pair_uncut(Formula formula, const PairCoeffs *c, const PairSplines *splines, float r2)
{
    switch (formula) {
#define AS_CASE(id, name, type)                                                                                        \
    case id:                                                                                                           \
        return name##_evaluate(&c->name, r2);
        ANALYTIC_FORMULAS(AS_CASE)
#undef AS_CASE
    default:
        return tabulated_evaluate(&c->tabulated, splines, r2);
    }
}

MD_INLINE PairValue pair_evaluate(Formula formula, bool shifts_force, const PairCoeffs *c, const PairSplines *splines,
                                  float r2)
{
    PairValue value = pair_uncut(formula, c, splines, r2);
    value.energy += c->energy_shift;
    if (shifts_force) {
        /* A soft core has a value at 0 too. */
        const float inv_r = inverse_root(formula == FORMULA_TABULATED ? r2 + 1e-30F : r2);
        value = pair_value(madd(c->force_shift, r2 * inv_r, value.energy),
                           madd(-c->force_shift, inv_r, value.force_over_r));
    }
    const bool inside = r2 < c->cutoff2;
    return pair_value(inside ? value.energy : 0, inside ? value.force_over_r : 0);
}

#endif
