/* Planes and lines that some of a box's edges span. A set of edges, or of axes, has bit k for the kth. */
#ifndef MD_ANALYSIS_SUBSPACE_H
#define MD_ANALYSIS_SUBSPACE_H

#include "md/model/system.h"

enum { MD_ALL_EDGES = 7 };

static inline bool md_set_has(unsigned set, int member)
{
    return (set >> member & 1) != 0;
}

static inline int md_set_size(unsigned set)
{
    return __builtin_popcount(set);
}

/* "xy", for instance. */
const char *md_set_letters(unsigned set);

unsigned md_edges_with(const MdBox *box, MdBoundary boundary);

/* The rows that have a part along one of `axes`. */
unsigned md_rows_along(const double rows[3][3], unsigned axes);

/* The edges whose faces a motion along `axes` can cross. */
unsigned md_edges_crossed(const MdBox *box, unsigned axes);

/* An orthonormal row for each edge. Those of `edges` span the same space as they do. */
void md_subspace_basis(const MdBox *box, unsigned edges, double basis[3][3]);

/* Keeps only the parts along those rows of the basis. `vectors` is [axis][count]. */
void md_project(const double basis[3][3], unsigned rows, double *vectors, int64_t count);

/* The other edges become open unit normals, so that the box's volume is the area or the length of `edges`. */
void md_reduce_box(MdBox *box, unsigned edges);

/* The side of the volume, area or length per particle, in a box that is reduced to `edges`. */
double md_spacing_within(const MdBox *box, unsigned edges, int64_t count);

/* How far a stored coordinate near `position` may be from the true one. */
double md_stored_rounding(const MdBox *box, const double position[3]);

/* The edges along which the particles are at different fractions. Those of a negative species do not count. */
unsigned md_spanned_edges(const MdSystem *system);

#endif
