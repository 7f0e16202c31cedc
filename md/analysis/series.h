/* Statistics of a series that is all in memory. */
#ifndef MD_ANALYSIS_SERIES_H
#define MD_ANALYSIS_SERIES_H

#include "md/analysis/average.h"
#include "md/analysis/correlation.h"

/* Samples `first` to `last`, both included. */
typedef struct {
    int64_t first, last;
} MdWindow;

MdEstimate md_series_estimate(const double *values, int64_t count);

/* Where a series is too large to keep, or gives only one number, its error comes from so many blocks of time. */
enum { MD_TIME_BLOCKS = 8 };

/* With fewer samples than blocks, some blocks stay empty. */
static inline int md_time_block(int64_t sample, int64_t count)
{
    return (int)(sample * MD_TIME_BLOCKS / count);
}

/* Whether the first half has the mean of the second, within what the second's noise allows. */
bool md_series_is_settled(const double *values, int64_t count);

/* How many samples at the start are best left out, up to half: those that leave the rest's mean the least error. */
int64_t md_series_transient(const double *values, int64_t count);

/* Whether it is unsettled by enough to matter to a coefficient. */
bool md_series_drifts(const double *values, int64_t count);

/* y at `place`, on the line through the two nearest samples. x ascends, and its ends differ. */
double md_series_interpolate(const double *x, const double *y, int64_t count, double place);

/* The least-squares slope of y against x, or against the index if `x` is NULL. */
double md_series_slope(const double *x, const double *y, MdWindow window);

/* The longest stretch of evenly spaced times; of equals, the last. */
MdWindow md_series_even_stretch(const double *time, int64_t count);

/* The running integral by the trapezoid rule. */
void md_series_integrate(const double *values, int64_t count, double interval, double *integral);

/* The transport integral, from a correlation sampled `interval` apart: half the slope of a squared displacement
 * (Einstein), or the mean of the running integral of a product (Green-Kubo), over the window. */
double md_series_transport(MdCorrelation kind, const double *correlation, double interval, MdWindow window);

#endif
