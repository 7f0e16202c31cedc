/* The sums behind md_measure_flux: a vector for each species, and then two for the charges. */
#ifndef MD_OBSERVE_FLUX_H
#define MD_OBSERVE_FLUX_H

#include "md/particles/control.h"

typedef struct {
    int species;
    bool is_periodic[3];
    const double (*charges)[2]; /* [particle]: its own, and its free charge. NULL if there are none. */
} Flux;

MD_INLINE int flux_rows(const Flux *flux)
{
    return flux->species + 2;
}

MD_INLINE double flux_weight(const Flux *flux, int row, int species, uint32_t particle)
{
    return row < flux->species ? row == species : flux->charges ? flux->charges[particle][row - flux->species] : 0;
}

/* Free charges count by their unwrapped fractions, and the rest by whole boxes. */
MD_INLINE void add_flux(const Flux *flux, int row, double weight, const double fraction[3], double sum[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (flux->is_periodic[axis])
            sum[axis] += weight * (row > flux->species ? fraction[axis] : floor(fraction[axis]));
}

/* To the three rows that a particle counts in. */
MD_INLINE void add_own_flux(const Flux *flux, int species, uint32_t particle, const double fraction[3],
                            double (*sums)[3])
{
    for (int row = species; row < flux_rows(flux); row = row < flux->species ? flux->species : row + 1)
        add_flux(flux, row, flux_weight(flux, row, species, particle), fraction, sums[row]);
}

#endif
