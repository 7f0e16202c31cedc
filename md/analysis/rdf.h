/* Radial distribution functions, from a histogram of pair distances that grows frame by frame.
 *
 * Every periodic image within the range counts, so the range may exceed half the box. */
#ifndef MD_ANALYSIS_RDF_H
#define MD_ANALYSIS_RDF_H

#include "md/analysis/exclusions.h"
#include "md/analysis/series.h"

/* The second may stand for a particle's species. */
enum { MD_ANY_SPECIES = -1, MD_LEFT_OUT = -2 };

/* The sums over some frames. */
typedef struct {
    int64_t frames;
    double inverse_volumes;
    int64_t *pairs; /* [species][species][bin]: each pair once, under either order of its species. */
} MdRdfBlock;

typedef struct {
    int bins, species_count;
    double range;
    unsigned edges; /* Those that the particles span. */
    double *shells; /* [bin]: the room that an ideal gas has there. */
    MdRdfBlock blocks[MD_TIME_BLOCKS];
    int64_t *population;            /* [species] */
    const MdExclusions *exclusions; /* Not owned; may be NULL. */
    int64_t *excluded;              /* [species][species]: each pair under both orders. */
} MdRdf;

/* Every frame must have the particles of `system`, and a box that is reduced to `edges`. Needs md_rdf_free either way.
 */
bool md_rdf_start(MdRdf *rdf, const MdSystem *system, unsigned edges, double range, int bins, MdError *err);
/* Leaves these pairs out at their nearest image, and out of the ideal gas too. */
void md_rdf_exclude(MdRdf *rdf, const MdSystem *system, const MdExclusions *exclusions);
bool md_rdf_add(MdRdf *rdf, const MdSystem *system, int block, MdError *err);
void md_rdf_free(MdRdf *rdf);

/* Each fills one value per bin, and its error, which is NAN if a block has no frame.
 * `a` and `b` are species, or both MD_ANY_SPECIES.
 * g is 1 for an ideal gas of any size. The coordination is the count of b around an a, up to the bin's outer edge. */
void md_rdf_g(const MdRdf *rdf, int a, int b, double *g, double *errors);
void md_rdf_coordination(const MdRdf *rdf, int a, int b, double *coordination, double *errors);

/* The bin of the minimum that ends the first shell, or -1 if g shows none. */
int md_rdf_first_minimum(const double *g, int bins);

#endif
