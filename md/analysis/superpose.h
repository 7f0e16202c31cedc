/* The rigid motion that best lays one set of points on another. */
#ifndef MD_ANALYSIS_SUPERPOSE_H
#define MD_ANALYSIS_SUPERPOSE_H

#include <stdint.h>

/* Moves the points so that their mean is zero. */
void md_centre_points(double (*points)[3], int64_t count);

/* Centres `points` and turns them onto `reference`, which is centred. Returns the root mean square distance left. */
double md_superpose(double (*points)[3], const double (*reference)[3], int64_t count);

#endif
