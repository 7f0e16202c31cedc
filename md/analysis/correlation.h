/* Time correlations of evenly sampled series, averaged over every time origin, by FFT. */
#ifndef MD_ANALYSIS_CORRELATION_H
#define MD_ANALYSIS_CORRELATION_H

#include <stdint.h>

#include "md/error.h"

typedef enum {
    MD_PRODUCT,             /* <x(0) x(t)> */
    MD_SQUARED_DISPLACEMENT /* <(x(t) - x(0))^2> */
} MdCorrelation;

/* `values` is [count][components][length]. The first component of each of the `count` series is replaced by the
 * correlation at lags 0 to length - 1, summed over the components. The result does not depend on the threads. */
bool md_correlate(MdCorrelation kind, double *values, int64_t count, int components, int64_t length, MdError *err);

#endif
