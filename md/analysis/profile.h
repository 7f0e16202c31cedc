/* Densities in slabs across one edge of the box. The slabs follow the box as it changes. */
#ifndef MD_ANALYSIS_PROFILE_H
#define MD_ANALYSIS_PROFILE_H

#include "md/model/system.h"

/* Set `edge`, `bins` and the zeroed arrays. All else is summed over the frames. */
typedef struct {
    int edge, bins;
    double *mass;   /* [bin]: mass per volume. */
    double *number; /* [species][bin]: particles per volume. */
    int64_t frames;
    int64_t outside;      /* Particles beyond an open face. */
    double start, height; /* Of the box, along the normal of the slabs. */
} MdProfile;

void md_profile_add(MdProfile *profile, const MdSystem *system);

/* The largest structure factor of any species, over the two longest waves along the edge. It is about 1 or less if all
 * are spread evenly, and grows with the particles if there is a slab. */
double md_unevenness(const MdSystem *system, int edge);

#endif
