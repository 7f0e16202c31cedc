/* Whether motion is measured from the centre of mass, or from the box. */
#ifndef TOOLS_MDTOOL_DRIFT_H
#define TOOLS_MDTOOL_DRIFT_H

#include "tools/mdtool/analysis.h"

typedef struct {
    bool is_removed;
    /* The diffusion coefficient of a drift that the frames do not show, and that the user has not asked to keep. It is
     * infinite if it cannot be told. */
    double hidden_diffusion;
} Drift;

/* For the open frames. */
Drift drift_of(Analysis *analysis);

#endif
