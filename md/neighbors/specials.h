/* Special pairs: the exceptions, and those within three bonds of each other whose weights are not both 1. Their nearest
 * images are left out of the neighbour lists. Subtracting them afterwards would not do, as a float would lose the rest
 * beside them. */
#ifndef MD_NEIGHBORS_SPECIALS_H
#define MD_NEIGHBORS_SPECIALS_H

#include "md/forces/pair/lj.h"
#include "md/particles/pair_rows.h"

/* The first three are for pairs 1, 2 and 3 bonds apart, and the exceptions' follow. */
typedef struct {
    float pair_weight, coulomb_weight;
    LjCoeffs lj;
    float charge_product; /* Beside the particles' own. */
    bool has_own_energy;  /* From those two. */
} SpecialType;

enum { FIRST_EXCEPTION_TYPE = 3 };

typedef struct {
    PairRows rows; /* Each in ascending order. */
    const SpecialType *types;
    bool has_pair_weights, has_own_energies; /* Of any pair that there is. */
} Specials;

/* One particle's partners. */
typedef struct {
    const PairEnd *first, *end;
    uint32_t lowest, span;
} Partners;

MD_INLINE Partners partners_of(const Specials *specials, uint32_t particle)
{
    Partners partners = {NULL, NULL, particle, 0};
    if (specials->rows.first && specials->rows.first[particle] < specials->rows.first[particle + 1]) {
        partners.first = &specials->rows.ends[specials->rows.first[particle]];
        partners.end = &specials->rows.ends[specials->rows.first[particle + 1]];
        partners.lowest = partners.first->particle;
        partners.span = partners.end[-1].particle - partners.lowest + 1;
    }
    return partners;
}

MD_INLINE bool is_partner(const Partners *partners, uint32_t particle)
{
    if (particle - partners->lowest >= partners->span)
        return false;
    for (const PairEnd *special = partners->first; special < partners->end; special++)
        if (special->particle == particle)
            return true;
    return false;
}

/* For a list build: `other` is a built position, and `own` has been moved to see it in the copy of the box in question.
 */
MD_INLINE bool is_left_out(const Partners *partners, const Images *images, FixedPosition own, FixedPosition other)
{
    return is_partner(partners, other.particle) &&
           (int32_t)(own.x - other.x) == nearest_quanta(images, 0, own.x - other.x) &&
           (int32_t)(own.y - other.y) == nearest_quanta(images, 1, own.y - other.y) &&
           (int32_t)(own.z - other.z) == nearest_quanta(images, 2, own.z - other.z);
}

#endif
