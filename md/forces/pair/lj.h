/* Lennard-Jones: U = 4 epsilon [(sigma/r)^12 - (sigma/r)^6]. */
#ifndef MD_FORCES_PAIR_LJ_H
#define MD_FORCES_PAIR_LJ_H

#include "md/forces/pair/value.h"

typedef struct {
    float repulsion, attraction; /* r F = repulsion/r^12 - attraction/r^6 */
} LjCoeffs;

static inline LjCoeffs lj_prepare(const double *parameters)
{
    const double epsilon = parameters[0], sigma6 = pow(parameters[1], 6);
    const LjCoeffs c = {(float)(48 * epsilon * sigma6 * sigma6), (float)(24 * epsilon * sigma6)};
    return c;
}

MD_INLINE PairValue lj_of_inverse(const LjCoeffs *c, float inv_r2)
{
    const float inv_r6 = inv_r2 * inv_r2 * inv_r2;
    return pair_value(inv_r6 * madd(c->repulsion * (1.F / 12), inv_r6, c->attraction * (-1.F / 6)),
                      inv_r6 * madd(c->repulsion, inv_r6, -c->attraction) * inv_r2);
}

MD_INLINE PairValue lj_evaluate(const LjCoeffs *c, float r2)
{
    return lj_of_inverse(c, inverse(r2));
}

#endif
