/* The embedded-atom method: E_i = F(rho_i) + 1/2 sum_j phi(r_ij), with rho_i = sum_j rho_ji(r_ij).
 *
 * A first pass over the neighbours finds each rho_i and F'(rho_i); with those, the second is a sum over pairs. */
#ifndef MD_FORCES_EAM_EAM_H
#define MD_FORCES_EAM_EAM_H

#include "md/forces/force.h"
#include "md/forces/pair/tabulated.h"

typedef struct {
    int elements;
    uint32_t element_mask;
    float cutoff2, inner2;
    PairSplines pair;           /* [element][element][interval] */
    const Cubic *density;       /* [source][host][interval] */
    const Cubic *density_decay; /* Likewise: -(d rho/dr)/r. */
    const Cubic *embedding;     /* [element][rho_intervals] */
    const int *element_of;      /* [species] */
    ArrayId embedded;           /* The positions for the second pass, with what eam_embed gives as their payload. */
    int rho_intervals;
    float inv_rho_step, rho_max;
} Eam;

MD_INLINE int eam_first_cubic(const Eam *eam, int source, int host)
{
    return (source * eam->elements + host) * eam->pair.knots.count;
}

MD_INLINE float eam_density(const Eam *eam, int source, int host, float r2)
{
    const KnotPlace place = knots_find(&eam->pair.knots, r2);
    const float density = cubic_value(eam->density, eam_first_cubic(eam, source, host) + place.interval, place.within);
    return r2 < eam->cutoff2 ? density : 0;
}

typedef struct {
    float energy;
    uint32_t payload; /* F'(rho) as a float whose last bits hold the element: one load brings all of a neighbour. */
} Embedded;

/* Past the table's end, F goes on as a straight line. */
MD_INLINE Embedded eam_embed(const Eam *eam, int element, float rho)
{
    const float steps = rho * eam->inv_rho_step;
    const int interval = (int)clamp(steps, 0, (float)(eam->rho_intervals - 1));
    const int index = element * eam->rho_intervals + interval;
    const float beyond = steps - (float)interval, t = beyond < 1 ? beyond : 1;
    const float slope = cubic_slope(&eam->embedding[index], t) * eam->inv_rho_step;
    const float excess = rho > eam->rho_max ? rho - eam->rho_max : 0;
    const Embedded embedded = {madd(slope, excess, cubic_value(eam->embedding, index, t)),
                               (bits_of(slope) & ~eam->element_mask) | (uint32_t)element};
    return embedded;
}

/* -(d rho/dr)/r at the particle, and at its neighbour. `alloy` is false for a single element, which saves a look-up. */
typedef struct {
    int first_cubic;
    float here, there;
} DensityDecays;

MD_INLINE DensityDecays density_decays(const Eam *eam, bool alloy, uint32_t own_payload, uint32_t other_payload,
                                       float r2)
{
    const int own = alloy ? (int)(own_payload & eam->element_mask) : 0;
    const int other = alloy ? (int)(other_payload & eam->element_mask) : 0;
    const int first = eam_first_cubic(eam, other, own);
    const KnotPlace place = knots_find(&eam->pair.knots, r2);
    const float here = cubic_value(eam->density_decay, first + place.interval, place.within);
    const DensityDecays decays = {
        first, here,
        alloy ? cubic_value(eam->density_decay, eam_first_cubic(eam, own, other) + place.interval, place.within)
              : here};
    return decays;
}

/* The energy is that of phi alone. */
MD_INLINE PairValue eam_evaluate(const Eam *eam, bool alloy, uint32_t own_payload, uint32_t other_payload, float r2)
{
    const DensityDecays decays = density_decays(eam, alloy, own_payload, other_payload, r2);
    const TabulatedCoeffs coeffs = {decays.first_cubic, eam->inner2};
    const PairValue pair = tabulated_evaluate(&coeffs, &eam->pair, r2);
    const float force_over_r =
        madd(float_of(own_payload), decays.here, madd(float_of(other_payload), decays.there, pair.force_over_r));
    const bool inside = r2 < eam->cutoff2;
    return pair_value(inside ? pair.energy : 0, inside ? force_over_r : 0);
}

/* The pressure gives each of two particles half of both embedding forces, and the heat flux gives each its neighbour's.
 * The virial of this force over r, halved like any pair's, is the difference. */
MD_INLINE PairValue eam_heat_pair(const Eam *eam, uint32_t own_payload, uint32_t other_payload, float r2)
{
    const DensityDecays decays = density_decays(eam, true, own_payload, other_payload, r2);
    return pair_value(
        0, r2 < eam->cutoff2 ? float_of(other_payload) * decays.there - float_of(own_payload) * decays.here : 0);
}

MD_INLINE void add_eam_heat_virial(const Particles *p, int slot, ForceSum force_sum)
{
    halve_tallies(&force_sum);
    const float *w = force_sum.virial;
    add_heat_virial(p, slot, vec3(w[0], w[3], w[4]), vec3(w[3], w[1], w[5]), vec3(w[4], w[5], w[2]));
}

/* The end of the first pass. Only an energy, if tallied, goes through the stored force sum. */
MD_INLINE void embed_particle(const Particles *p, const Eam *eam, const Pass *pass, int slot, int element, float rho,
                              FixedPosition *embedded)
{
    const Embedded result = eam_embed(eam, element, rho);
    FixedPosition position = p->position[slot];
    position.payload = result.payload;
    embedded[slot] = position;
    if (pass->tally != TALLY_ALL)
        return;
    ForceSum force_sum = zero_force_sum();
    force_sum.energy = result.energy;
    if (pass->adds)
        add_stored_force_sum(p, TALLY_ALL, slot, &force_sum);
    store_force_sum(p, TALLY_ALL, slot, &force_sum);
}

MD_INLINE Pass eam_second_pass(Pass pass)
{
    pass.adds |= pass.tally == TALLY_ALL;
    return pass;
}

#endif
