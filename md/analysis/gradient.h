/* The stretches of a temperature profile along which heat flows from a hot bath to a cold one. */
#ifndef MD_ANALYSIS_GRADIENT_H
#define MD_ANALYSIS_GRADIENT_H

#include "md/analysis/series.h"

enum { MD_MOST_GRADIENTS = 2 };

typedef struct {
    int bins;
    double width;
    bool is_periodic;
    const double *number;      /* [bin]: particles per volume. */
    const double *temperature; /* [bin] */
    double hot, cold;          /* The baths' own temperatures. */
} MdHeatProfile;

/* The baths are told by their temperatures, since their members may have moved. Each stretch leaves out them and the
 * bins next to them, and may run on past the last bin into the first. Returns how many there are: one between fixed
 * ends and two around a periodic edge, or 0 if any way between the baths is too short or too noisy to fit. */
int md_find_gradients(const MdHeatProfile *profile, MdWindow stretches[MD_MOST_GRADIENTS]);

typedef struct {
    double centre, value, slope; /* `value` is at `centre`. Places are in bins. */
    double scatter;              /* The root of the mean squared residual. */
} MdLine;

/* The line through one value for each bin. Bins weigh by their particles, as a crystal's layers leave some empty. */
MdLine md_fit_stretch(const MdHeatProfile *profile, MdWindow stretch, const double *values);

#endif
