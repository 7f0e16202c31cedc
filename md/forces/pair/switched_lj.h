/* Lennard-Jones, brought smoothly to zero between a distance a and the cutoff c. */
#ifndef MD_FORCES_PAIR_SWITCHED_LJ_H
#define MD_FORCES_PAIR_SWITCHED_LJ_H

#include "md/forces/pair/lj.h"
#include "md/model/terms.h"

/* There is no word left for the kind, so the force switch is told by a positive `kind`, which is its c^-3. */
enum { SWITCH_IN_R = -1, SWITCH_IN_R2 = -2 };

typedef struct {
    LjCoeffs lj;
    float kind;
    union {
        struct {
            float m3, m6; /* a^k/(c^k - a^k) */
        } force;
        struct {
            float slope, start; /* start + slope x falls from 1 at a to 0 at c, where x is r or r^2. */
        } ramp;
    };
} SwitchedLjCoeffs;

static inline SwitchedLjCoeffs switched_lj_prepare(LjCoeffs lj, MdSwitchKind kind, double a, double c)
{
    SwitchedLjCoeffs coeffs;
    coeffs.lj = lj;
    if (kind == MD_SWITCH_FORCE) {
        coeffs.kind = (float)pow(c, -3);
        coeffs.force.m3 = (float)(1 / (pow(c / a, 3) - 1));
        coeffs.force.m6 = (float)(1 / (pow(c / a, 6) - 1));
        return coeffs;
    }
    const int power = kind == MD_SWITCH_CHARMM ? 2 : 1;
    const double width = pow(c, power) - pow(a, power);
    coeffs.kind = kind == MD_SWITCH_CHARMM ? SWITCH_IN_R2 : SWITCH_IN_R;
    coeffs.ramp.slope = (float)(-1 / width);
    coeffs.ramp.start = (float)(pow(c, power) / width);
    return coeffs;
}

typedef struct {
    float value, half_slope; /* The slope is by log u. */
} SwitchedSquare;

/* What the force switch makes of u^2, where u = r^-k: (1 + m)(u - u_c)^2 beyond a, and u^2 - u_a u_c below it. */
MD_INLINE SwitchedSquare switched_square(float u, float u_c, float m)
{
    const float above = u - u_c, excess = madd(m, above, -u_c); /* m (u - u_a) */
    const float w = u + (excess < 0 ? excess : 0), below_a = u_c * excess * inverse(m);
    const SwitchedSquare square = {madd(w, above, excess > 0 ? below_a : 0), w * u};
    return square;
}

MD_INLINE PairValue lj_with_force_switch(const SwitchedLjCoeffs *c, float inv_r)
{
    const float inv_r2 = inv_r * inv_r, inv_r3 = inv_r2 * inv_r;
    const SwitchedSquare r6 = switched_square(inv_r3, c->kind, c->force.m3);
    const SwitchedSquare r12 = switched_square(inv_r3 * inv_r3, c->kind * c->kind, c->force.m6);
    return pair_value(madd(c->lj.repulsion * (1.F / 12), r12.value, c->lj.attraction * (-1.F / 6) * r6.value),
                      madd(c->lj.repulsion, r12.half_slope, -c->lj.attraction * r6.half_slope) * inv_r2);
}

/* The energy times a smooth step: of fifth degree in r, or CHARMM's, of third degree in r^2. */
MD_INLINE PairValue lj_with_step(const SwitchedLjCoeffs *c, float r2, float inv_r)
{
    const bool in_r2 = c->kind == SWITCH_IN_R2;
    const float s = clamp(madd(c->ramp.slope, in_r2 ? r2 : r2 * inv_r, c->ramp.start), 0, 1), bump = madd(-s, s, s);
    const float step = s * s * (in_r2 ? madd(-2, s, 3) : s * madd(madd(6, s, -15), s, 10));
    const float decay = c->ramp.slope * bump * (in_r2 ? -12 : -30 * bump * inv_r);
    const PairValue bare = lj_of_inverse(&c->lj, inv_r * inv_r);
    return pair_value(step * bare.energy, madd(step, bare.force_over_r, decay * bare.energy));
}

/* All pairs of a term have one kind, so a GPU's threads take the same side. GCC makes no SIMD of a loop that
 * selects by constants alone, hence the factor. */
MD_INLINE PairValue switched_lj_evaluate(const SwitchedLjCoeffs *c, float r2)
{
    const float inv_r = inverse_root(r2);
    return c->kind * inv_r > 0 ? lj_with_force_switch(c, inv_r) : lj_with_step(c, r2, inv_r);
}

#endif
