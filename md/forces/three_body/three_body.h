/* Three-body forces without atomics. In a first pass each particle works out its own energy's gradient by the vector to
 * each neighbour, and leaves these partial forces in memory. In a second, it gathers what its neighbours have left. */
#ifndef MD_FORCES_THREE_BODY_THREE_BODY_H
#define MD_FORCES_THREE_BODY_THREE_BODY_H

#include "md/forces/force.h"
#include "md/forces/three_body/stillinger_weber.h"
#include "md/forces/three_body/tersoff.h"

typedef enum { FORM_STILLINGER_WEBER, FORM_TERSOFF, FORM_TERSOFF_ZBL } ThreeBodyForm;

typedef struct {
    ThreeBodyForm form;
    int elements;
    const float *cutoff2; /* [element][element], symmetric: two particles see each other, or neither does. */
    const SwCoeffs *sw;   /* [centre][first][second] */
    const TersoffCoeffs *tersoff;
    const TersoffZblCoeffs *zbl; /* [centre][bonded] */
    const int *element_of;       /* [species] */
    ArrayId counts, entries, gradients;
    Fault too_many_neighbors;
} ThreeBodyTerm;

/* Four neighbours' list entries, which a GPU loads in one piece. */
typedef struct MD_ALIGNED {
    uint32_t entry[4];
} NeighborEntries;

typedef struct {
    int capacity; /* Neighbours a particle: a multiple of 4. */
    int64_t stride;
    int *count;               /* [slot] */
    NeighborEntries *entries; /* [neighbour / 4][slot] */
    Vec4 *gradient;           /* [neighbour][slot] */
} PartialForces;

static inline PartialForces partial_forces_in(const Arrays *arrays, const ThreeBodyTerm *term)
{
    const PartialForces partials = {arrays->neighbor_capacity < MAX_NEIGHBORS ? arrays->neighbor_capacity
                                                                              : MAX_NEIGHBORS,
                                    array_stride(arrays), (int *)arrays->at[term->counts],
                                    (NeighborEntries *)arrays->at[term->entries], (Vec4 *)arrays->at[term->gradients]};
    return partials;
}

MD_INLINE int64_t partial_index(const PartialForces *partials, int slot, int neighbor)
{
    return neighbor * partials->stride + slot;
}

/* Adds a listed neighbour, d away, to the environment if it is within the cutoff. Returns the new count, which goes on
 * beyond the capacity. */
MD_INLINE int environment_add(const ThreeBodyTerm *term, const PartialForces *partials, int centre,
                              const Environment *environment, int count, uint32_t entry, int element, Vec3 d, float r2)
{
    if (!(r2 < term->cutoff2[centre * term->elements + element]))
        return count;
    if (count < partials->capacity) {
        const float inv_r = inverse_root(r2);
        const NearNeighbor neighbor = {scaled(d, inv_r), r2 * inv_r};
        *environment_neighbor(environment, count) = neighbor;
        if (term->elements > 1)
            environment->store->element[count] = element;
        environment_gradient(environment, count)->w = float_of(entry); /* Until environment_evaluate has stored it. */
    }
    return count + 1;
}

/* False, with the run stopped until there is more room, if the environment did not fit. */
MD_INLINE bool environment_fits(const ThreeBodyTerm *term, const PartialForces *partials, Control *control,
                                int64_t step, int count)
{
    if (count > MAX_NEIGHBORS)
        control->fault = term->too_many_neighbors;
    return neighbors_fit(count, partials->capacity, control, step);
}

/* The first pass. The centre takes all of its own energy and virial. */
MD_INLINE ForceSum environment_evaluate(ThreeBodyForm form, const ThreeBodyTerm *term, Tally tally,
                                        const PartialForces *partials, int slot, int centre,
                                        const Environment *environment, int count)
{
    const int elements = term->elements, first = centre * elements * elements;
    for (int neighbor = 0; neighbor < count; neighbor += 4) {
        NeighborEntries entries;
        MD_UNROLL
        for (int k = 0; k < 4; k++)
            entries.entry[k] = neighbor + k < count ? bits_of(environment_gradient(environment, neighbor + k)->w) : 0;
        partials->entries[partial_index(partials, slot, neighbor / 4)] = entries;
    }
    ForceSum force_sum = zero_force_sum();
    if (form == FORM_TERSOFF)
        force_sum.energy = tersoff_evaluate(&term->tersoff[first], false, NULL, elements, environment, count);
    else if (form == FORM_TERSOFF_ZBL)
        force_sum.energy =
            tersoff_evaluate(&term->tersoff[first], true, &term->zbl[centre * elements], elements, environment, count);
    else
        force_sum.energy = sw_evaluate(&term->sw[first], elements, environment, count);
    for (int k = 0; k < count; k++) {
        const Vec4 gradient = *environment_gradient(environment, k);
        partials->gradient[partial_index(partials, slot, k)] = gradient;
        force_sum.force = plus(force_sum.force, gradient.xyz);
        if (tally != TALLY_NOTHING)
            add_virial(&force_sum, tally,
                       scaled(environment_neighbor(environment, k)->unit, -environment_neighbor(environment, k)->r),
                       gradient.xyz);
    }
    partials->count[slot] = count;
    return force_sum;
}

/* Where `wanted` stands among a particle's neighbours. It is there, since cutoffs and separations are exactly
 * symmetric. Beyond them lie those of earlier steps, so it is the first match that counts. */
MD_INLINE int place_in_neighbors_row(const PartialForces *partials, int slot, uint32_t wanted)
{
    int first = 0, k;
    do {
        const NeighborEntries entries = partials->entries[partial_index(partials, slot, first / 4)];
        k = entries.entry[0] == wanted   ? 0
            : entries.entry[1] == wanted ? 1
            : entries.entry[2] == wanted ? 2
            : entries.entry[3] == wanted ? 3
                                         : 4;
        first += k;
    } while (k == 4 && first < partials->capacity);
    return first < partials->capacity ? first : 0;
}

MD_INLINE Vec3 neighbors_gradient(const PartialForces *partials, const Images *images, int slot, uint32_t entry)
{
    const int other = (int)(entry & images->slot_mask);
    const int neighbor = place_in_neighbors_row(partials, other, reverse_entry(images, slot, entry));
    return partials->gradient[partial_index(partials, other, neighbor)].xyz;
}

/* The pressure has given the centre the virial of its own gradients, and the heat flux wants its neighbours'. */
MD_INLINE void add_three_body_heat_virial(const PartialForces *partials, const Particles *p, const Metric *metric,
                                          const Images *images, int slot)
{
    Vec3 x_row = vec3(0, 0, 0), y_row = x_row, z_row = x_row;
    for (int k = 0; k < partials->count[slot]; k++) {
        const uint32_t entry = partials->entries[partial_index(partials, slot, k / 4)].entry[k % 4];
        const Vec3 d = separation(metric, true, listed_position(images, p->position, entry), p->position[slot]);
        const Vec3 both = plus(partials->gradient[partial_index(partials, slot, k)].xyz,
                               neighbors_gradient(partials, images, slot, entry));
        x_row = plus_scaled(x_row, d.x, both);
        y_row = plus_scaled(y_row, d.y, both);
        z_row = plus_scaled(z_row, d.z, both);
    }
    add_heat_virial(p, slot, x_row, y_row, z_row);
}

/* The second pass. */
MD_INLINE ForceSum gather_partial_forces(const PartialForces *partials, const Images *images, int slot)
{
    ForceSum force_sum = zero_force_sum();
    const int count = partials->count[slot];
    for (int first = 0; first < count; first += 4) {
        const NeighborEntries entries = partials->entries[partial_index(partials, slot, first / 4)];
        MD_UNROLL
        for (int k = 0; k < 4; k++)
            if (first + k < count)
                force_sum.force = minus(force_sum.force, neighbors_gradient(partials, images, slot, entries.entry[k]));
    }
    return force_sum;
}

#endif
