/* The paths of particles in a box that changes. A barostat or a strain carries each particle along in proportion to its
 * distance from the origin, which is no motion of its own. So a path is built from its steps in fractions of the box.
 */
#ifndef MD_ANALYSIS_PATH_H
#define MD_ANALYSIS_PATH_H

#include "md/model/system.h"

/* The mean of `vectors`, by particle, weighted by mass, over `count` members or else all. Returns their mass. */
double md_mass_weighted_mean(const MdSystem *system, const int32_t *members, int64_t count, const double (*vectors)[3],
                             double mean[3]);

/* Whether an edge jumps by about another from one frame to the next, which changes all fractions. */
bool md_tilt_flips(const double (*edges)[3][3], int64_t length);

/* From the edges of each of `length` frames, makes those that serve for the step after it. They follow a trend, but not
 * a barostat's breathing, which would add a random walk to a solid's paths. `edges` is spoilt. */
void md_smooth_edges(double (*edges)[3][3], int64_t length, double (*smooth)[3][3]);

/* `path` is [3][length]. Turns unwrapped fractions into displacements from the first frame. */
void md_trace_path(const double (*smooth)[3][3], int64_t length, double *path);

#endif
