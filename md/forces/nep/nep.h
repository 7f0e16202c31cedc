/* The neuroevolution potential (Fan et al., Phys. Rev. B 104, 104309, 2021; J. Chem. Phys. 157, 114801, 2022), as
 * kernels use it. No atom adds to another's force, so there are two passes.
 *
 * The first works out each atom's energy U_i and its gradients p_ij = dU_i/dr_ij. For a neighbour within the angular
 * cutoff, p_ij is stored. What the radial descriptors add depends on the distance alone, so it is left as one series
 * for each element of neighbour. The second pass sums F_i = sum_j (p_ij - p_ji), and the virial sum_j r_ij p_ji. */
#ifndef MD_FORCES_NEP_NEP_H
#define MD_FORCES_NEP_NEP_H

#include "md/forces/force.h"
#include "md/forces/nep/chebyshev.h"
#include "md/forces/nep/invariants.h"
#include "md/forces/nep/network.h"
#include "md/forces/pair/zbl.h"

/* Tables are padded with zeros to the next of these sizes, for each of which a GPU has kernels. */
#define NEP_BASIS_SIZES 7, 9, 11, 13, MD_NEP_MAX_BASIS
#define NEP_GROUP_SIZES 4, 5, 6
#define NEP_WIDTHS 36, 44, 60, 68, 92, NEP_MAX_WIDTH

enum {
    NEP_MAX_WIDTH = MD_NEP_MAX_FUNCTIONS * (1 + MD_NEP_MAX_L + MD_NEP_INVARIANTS),
    UNUSUAL_GROUP = 2, /* For models beyond USUAL_L, or with tabulated invariants. */
};

/* How an atom sees a neighbour. All are 0 if the term does not see its species. */
typedef struct MD_ALIGNED {
    int element;
    float radial2, angular2, inverse_radial; /* Of the cutoffs. */
} NepPair;

typedef struct {
    float inner, outer;
    ZblCoeffs coeffs;
} NepZbl;

typedef struct {
    int species, elements;
    const int *element_of; /* [species]; -1 if the term does not see it. */
    const NepPair *pairs;  /* [element][species] */

    int radial_count, radial_basis;
    const float *radial_c; /* [element][element][function][series_length] */

    /* A few of a GPU's threads share an atom, and each takes a group of its angular functions. */
    int angular_count, angular_basis, l_max, group_size, group_bits;
    bool is_usual;
    const float *angular_c; /* [element][element][group][group_length] */
    Invariants invariants;

    int descriptors, width, neurons; /* The last is padded to a multiple of NEURON_TILE. */
    const float *network;            /* [element][neuron][width + NEURON_EXTRAS] */
    const float *offset;             /* [element] */

    float zbl_reach2;
    const NepZbl *zbl; /* [element][element] */

    ArrayId partials; /* Four numbers for each neighbour within the angular cutoff, laid out as the back end likes. */
    ArrayId own;      /* sum_j p_ij of the stored gradients, and U_i. */
    ArrayId series;   /* [element][series_length] */
} Nep;

/* Whole loads of four floats. */
MD_INLINE int series_length(int basis)
{
    return (basis + 3) / 4 * 4;
}

/* A group's coefficients, [function][basis], and then the inverses of the angular and the radial cutoff. An odd number
 * of loads spreads the groups over the banks of shared memory. */
MD_INLINE int group_length(int group_size, int basis)
{
    return 4 * ((group_size * basis + 5) / 4 | 1);
}

MD_INLINE const NepPair *nep_pair(const Nep *nep, int element, uint32_t type_charge)
{
    return &nep->pairs[element * nep->species + species_of(type_charge)];
}

MD_INLINE const float *radial_coefficients(const Nep *nep, int element, int other)
{
    return &nep->radial_c[(int64_t)(element * nep->elements + other) * nep->radial_count *
                          series_length(nep->radial_basis)];
}

MD_INLINE const float *angular_coefficients(const Nep *nep, int element, int other)
{
    return &nep->angular_c[((int64_t)(element * nep->elements + other) << nep->group_bits) *
                           group_length(nep->group_size, nep->angular_basis)];
}

/* Four terms of the series sum_n dU/dq_n g_n(r), from term `first` on. */
MD_INLINE Vec4 fold_radial(const Nep *nep, int element, int other, Descriptors slopes, int first)
{
    const float *c = radial_coefficients(nep, element, other) + first;
    Vec4 sum = vec4(vec3(0, 0, 0), 0);
    for (int n = 0; n < nep->radial_count; n++) {
        const Vec4 terms = *(const Vec4 *)&c[n * series_length(nep->radial_basis)];
        const float slope = descriptor(slopes, n);
        sum = vec4(plus_scaled(sum.xyz, slope, terms.xyz), madd(slope, terms.w, sum.w));
    }
    return sum;
}

/* The virial of a neighbour's pull, -p_ji. Only its symmetric part is kept. */
MD_INLINE void add_pull_virial(ForceSum *force_sum, Tally tally, Vec3 d, Vec3 pull)
{
    add_virial(force_sum, tally, d, scaled(pull, 0.5F));
    add_virial(force_sum, tally, scaled(pull, 0.5F), d);
}

/* The heat flux needs the rest too. `torque` is the sum of d x pull. */
MD_INLINE void add_nep_heat_virial(const Particles *p, int slot, Vec3 torque)
{
    const Vec3 t = scaled(torque, 0.5F);
    add_heat_virial(p, slot, vec3(0, t.z, -t.y), vec3(-t.z, 0, t.x), vec3(t.y, -t.x, 0));
}

/* Two atoms' energies have these slopes by their distance. `d` points from the neighbour to the atom. */
MD_INLINE void add_central_slopes(ForceSum *force_sum, Tally tally, Vec3 d, float inverse_r, float own, float others)
{
    force_sum->force = plus_scaled(force_sum->force, -(own + others) * inverse_r, d);
    add_virial(force_sum, tally, d, scaled(d, -others * inverse_r));
}

MD_INLINE void add_nep_zbl(const NepZbl *zbl, Tally tally, Vec3 d, float r2, ForceSum *force_sum)
{
    const float inverse_r = inverse_root(r2), r = r2 * inverse_r;
    if (r >= zbl->outer)
        return;
    const float rate = inverse(zbl->outer - zbl->inner);
    const Angles angles = half_turns(reals(fmaxf(r - zbl->inner, 0) * rate));
    const float fade = r > zbl->inner ? madd(0.5F, first_of(angles.cosine), 0.5F) : 1;
    const float fade_slope = r > zbl->inner ? -(float)M_PI_2 * rate * first_of(angles.sine) : 0;
    const Sloped bare = zbl_evaluate(&zbl->coeffs, r);
    const float half_slope = 0.5F * madd(bare.slope, fade, bare.value * fade_slope);
    force_sum->energy = madd(0.5F * fade, bare.value, force_sum->energy);
    add_central_slopes(force_sum, tally, d, inverse_r, half_slope, half_slope);
}

#endif
