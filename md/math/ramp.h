/* A setting that goes evenly from one value to another over a stage. */
#ifndef MD_MATH_RAMP_H
#define MD_MATH_RAMP_H

#include "md/math/real.h"

MD_INLINE double ramped(const double ends[2], int64_t steps_done, int64_t steps)
{
    if (steps_done >= steps || ends[0] == ends[1])
        return ends[1];
    return ends[0] + (double)steps_done / (double)steps * (ends[1] - ends[0]);
}

#endif
