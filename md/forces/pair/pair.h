/* A pair term as kernels use it: in the engine's units and in single precision. */
#ifndef MD_FORCES_PAIR_PAIR_H
#define MD_FORCES_PAIR_PAIR_H

#include "md/forces/pair/formulas.h"
#include "md/particles/particles.h"

typedef struct {
    int species;
    Formula formula;
    bool shifts_force;
    bool carries_charges;     /* Its pass over the lists adds their screened part. */
    bool carries_exceptions;  /* Their energy counts as its own. */
    const PairCoeffs *coeffs; /* [species][species] */
    const bool *is_inert;     /* [species]: it has no partner in this term. */
    PairSplines splines;
} PairTerm;

MD_INLINE const PairCoeffs *pair_coeffs(const PairTerm *term, uint32_t own, uint32_t other)
{
    return &term->coeffs[(uint32_t)(species_of(own) * term->species + species_of(other))];
}

/* What lies beyond the cutoff in a fluid with no structure there, times the volume. The virial is along each axis. */
typedef struct {
    double energy, virial;
} Tail;

#endif
