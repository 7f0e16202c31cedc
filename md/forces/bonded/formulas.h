/* Bonds, angles, torsions and CMAP. Each takes the vectors between its consecutive particles, and gives its energy's
 * gradient by each of them. */
#ifndef MD_FORCES_BONDED_FORMULAS_H
#define MD_FORCES_BONDED_FORMULAS_H

#include "md/forces/pair/lj.h"
#include "md/forces/pair/morse.h"
#include "md/math/sloped.h"
#include "md/math/spline.h"
#include "md/model/topology.h"

typedef struct {
    MdBondedStyle style;
    float k, rest;       /* A stiffness, and a length or an angle in radians. */
    float k_ub, rest_ub; /* The same between an angle's ends. */
    LjCoeffs core;       /* `fene` */
    float core_cutoff2, offset;
    MorseCoeffs morse;
    /* Every periodic torsion is offset + sum_n cosine[n - 1] cos(n phi) + sine[n - 1] sin(n phi). */
    int harmonics;
    float cosine[MD_MAX_MULTIPLICITY], sine[MD_MAX_MULTIPLICITY];
    int map_size, first_patch; /* CMAP */
} BondedCoeffs;

/* One cell of a CMAP: a cubic in psi for each power of phi, both as fractions of the cell. */
typedef struct {
    Cubic by_power[4];
} MapPatch;

typedef struct {
    float energy;
    Vec3 gradient[4];
} BondedValue;

MD_INLINE Sloped spring(float k, float stretch)
{
    return sloped(k * stretch * stretch, 2 * k * stretch);
}

MD_INLINE PairValue spring_between(float k, float rest, float r2)
{
    const float r = sqrtf(r2);
    const Sloped cost = spring(k, r - rest);
    return pair_value(cost.value, r > 0 ? -cost.slope / r : 0);
}

/* Kremer and Grest: -k R^2/2 log(1 - r^2/R^2), and a repulsive core. Beyond R the force is NaN, which stops the run.
 * A minimiser may overshoot on its way, so for it the bond goes on as a stiff spring from just below R. */
MD_INLINE PairValue fene_evaluate(const BondedCoeffs *c, bool minimizes, float r2)
{
    const float rest2 = c->rest * c->rest, slack = 1 - r2 / rest2;
    const float kept = minimizes && slack < 1e-3F ? 1e-3F : slack;
    const PairValue core = r2 < c->core_cutoff2 ? lj_evaluate(&c->core, r2) : pair_value(-c->offset, 0);
    return pair_value(core.energy + c->offset - 0.5F * c->k * rest2 * (logf(kept) + (slack - kept) / kept),
                      kept > 0 ? core.force_over_r - c->k / kept : NAN);
}

MD_INLINE PairValue bond_evaluate(const BondedCoeffs *c, bool minimizes, float r2)
{
    if (c->style == MD_BOND_FENE)
        return fene_evaluate(c, minimizes, r2);
    if (c->style == MD_BOND_HARMONIC)
        return spring_between(c->k, c->rest, r2);
    const PairValue well = morse_evaluate(&c->morse, r2);
    return pair_value(well.energy + c->morse.d0, well.force_over_r);
}

/* Through the normal of the angle's plane: unlike 1/sin(theta), that stays finite as the angle straightens. */
MD_INLINE BondedValue angle_evaluate(const BondedCoeffs *c, const Vec3 d[4])
{
    const Vec3 normal = cross(d[0], d[1]);
    const float first2 = dot(d[0], d[0]), second2 = dot(d[1], d[1]), area = sqrtf(dot(normal, normal));
    const float along = -dot(d[0], d[1]), per_lengths = inverse_root(first2 * second2);
    const Sloped cost = c->style == MD_ANGLE_COSINE
                            ? sloped(c->k * madd(along, per_lengths, 1), -c->k * area * per_lengths)
                            : spring(c->k, atan2f(area, along) - c->rest);
    const float turn = area > 0 ? cost.slope / area : 0;
    const Vec3 across = plus(d[0], d[1]);
    const PairValue ends = c->k_ub != 0 ? spring_between(c->k_ub, c->rest_ub, dot(across, across)) : pair_value(0, 0);
    const Vec3 stretch = scaled(across, -ends.force_over_r);
    const BondedValue value = {cost.value + ends.energy,
                               {plus_scaled(stretch, turn / first2, cross(normal, d[0])),
                                plus_scaled(stretch, turn / second2, cross(d[1], normal)),
                                {0, 0, 0},
                                {0, 0, 0}}};
    return value;
}

MD_INLINE Sloped torsion_series(const BondedCoeffs *c, float cosine, float sine)
{
    Sloped sum = sloped(c->offset, 0);
    float cos_n = 1, sin_n = 0;
    for (int n = 1; n <= c->harmonics; n++) {
        const float next = madd(cos_n, cosine, -sin_n * sine);
        sin_n = madd(sin_n, cosine, cos_n * sine);
        cos_n = next;
        sum.value += madd(c->cosine[n - 1], cos_n, c->sine[n - 1] * sin_n);
        sum.slope += (float)n * madd(c->sine[n - 1], cos_n, -c->cosine[n - 1] * sin_n);
    }
    return sum;
}

/* A dihedral angle, and its gradient by each of its three vectors. */
typedef struct {
    float cosine, sine;
    Vec3 gradient[3];
} Torsion;

/* Blondel and Karplus, J. Comput. Chem. 17, 1132 (1996), which has no singularity in a plane. With three particles in
 * a line the angle has no value, and counts as 0 with no force. */
MD_INLINE Torsion torsion_of(const Vec3 d[3])
{
    const Vec3 m = cross(d[0], d[1]), n = cross(d[1], d[2]);
    const float m2 = dot(m, m), n2 = dot(n, n), axis2 = dot(d[1], d[1]), axis = sqrtf(axis2);
    const bool defined = m2 > 1e-12F * axis2 * dot(d[0], d[0]) && n2 > 1e-12F * axis2 * dot(d[2], d[2]);
    const float per_normals = inverse_root(m2) * inverse_root(n2);
    const float cosine = defined ? dot(m, n) * per_normals : 1, sine = defined ? axis * dot(d[0], n) * per_normals : 0;
    const Vec3 first = scaled(m, defined ? axis / m2 : 0), last = scaled(n, defined ? axis / n2 : 0);
    const float per_axis2 = defined ? -1 / axis2 : 0;
    const Vec3 middle = plus_scaled(scaled(first, dot(d[0], d[1]) * per_axis2), dot(d[2], d[1]) * per_axis2, last);
    const Torsion torsion = {cosine, sine, {first, middle, last}};
    return torsion;
}

MD_INLINE BondedValue torsion_evaluate(const BondedCoeffs *c, const Vec3 d[4])
{
    const Torsion phi = torsion_of(d);
    Sloped cost;
    if (c->style == MD_IMPROPER_HARMONIC) {
        cost = spring(c->k, atan2f(fabsf(phi.sine), phi.cosine) - c->rest);
        cost.slope *= phi.sine < 0 ? -1.F : 1.F;
    } else if (c->style == MD_IMPROPER_CHARMM) {
        const float turn = atan2f(phi.sine, phi.cosine) - c->rest;
        cost = spring(c->k, turn - (float)(2 * M_PI) * rintf(turn * (float)(0.5 / M_PI)));
    } else {
        cost = torsion_series(c, phi.cosine, phi.sine);
    }
    const BondedValue value = {cost.value,
                               {scaled(phi.gradient[0], cost.slope),
                                scaled(phi.gradient[1], cost.slope),
                                scaled(phi.gradient[2], cost.slope),
                                {0, 0, 0}}};
    return value;
}

MD_INLINE KnotPlace place_on_map(const BondedCoeffs *c, const Torsion *torsion)
{
    const float cells = madd(atan2f(torsion->sine, torsion->cosine), (float)(0.5 / M_PI), 0.5F) * (float)c->map_size;
    const int cell = cells > 0 ? (int)fminf(cells, (float)(c->map_size - 1)) : 0;
    const KnotPlace place = {cell, cells - (float)cell};
    return place;
}

/* MacKerell, Feig and Brooks, J. Comput. Chem. 25, 1400 (2004). */
MD_INLINE BondedValue cmap_evaluate(const BondedCoeffs *c, const MapPatch *patches, const Vec3 d[4])
{
    const Torsion phi = torsion_of(d), psi = torsion_of(d + 1);
    const KnotPlace u = place_on_map(c, &phi), v = place_on_map(c, &psi);
    const Cubic *rows = patches[c->first_patch + u.interval * c->map_size + v.interval].by_power;
    const Cubic values = {cubic_value(rows, 0, v.within), cubic_value(rows, 1, v.within),
                          cubic_value(rows, 2, v.within), cubic_value(rows, 3, v.within)};
    const Cubic slopes = {cubic_slope(rows, v.within), cubic_slope(rows + 1, v.within), cubic_slope(rows + 2, v.within),
                          cubic_slope(rows + 3, v.within)};
    const float per_radian = (float)c->map_size * (float)(0.5 / M_PI);
    const float by_phi = per_radian * cubic_slope(&values, u.within),
                by_psi = per_radian * cubic_value(&slopes, 0, u.within);
    const BondedValue value = {
        cubic_value(&values, 0, u.within),
        {scaled(phi.gradient[0], by_phi), plus_scaled(scaled(phi.gradient[1], by_phi), by_psi, psi.gradient[0]),
         plus_scaled(scaled(phi.gradient[2], by_phi), by_psi, psi.gradient[1]), scaled(psi.gradient[2], by_psi)}};
    return value;
}

#endif
