/* What the analyses need to know about a box and about pairs of species. */
#ifndef MD_ANALYSIS_GEOMETRY_H
#define MD_ANALYSIS_GEOMETRY_H

#include "md/model/system.h"

/* Row k is the gradient of the fraction along edge k. */
void md_reciprocal_edges(const MdBox *box, double reciprocal[3][3]);

/* The distance between the two faces that an edge joins. */
double md_face_distance(const MdBox *box, int edge);

/* The fractions of a position, brought into the box along periodic edges. */
void md_wrapped_fraction(const MdBox *box, const double position[3], double fraction[3]);

/* Moves `position` by the periodic edges that would bring `guide` into the box. */
void md_wrap_with(const MdBox *box, const double guide[3], double position[3]);

/* Moves every particle into the box along periodic edges. */
void md_wrap_positions(MdSystem *system);

static inline double md_squared_distance(const double a[3], const double b[3])
{
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
}

/* Its element, or else its name. */
const char *md_species_symbol(const MdSpecies *species);

/* Unordered pairs of `count` species are numbered 0-0, 0-1, ..., 1-1, 1-2, ... */
static inline int md_species_pair(int a, int b, int count)
{
    const int low = a < b ? a : b, high = a < b ? b : a;
    return low * count - low * (low + 1) / 2 + high;
}

#endif
