/* The pairs of an ideal gas, against which g(r) is measured. */
#ifndef MD_ANALYSIS_IDEAL_GAS_H
#define MD_ANALYSIS_IDEAL_GAS_H

#include "md/model/system.h"

/* The volume, area or length within `edges` that lies between two distances from a particle and not behind a reflecting
 * wall, averaged over the particle's places. */
double md_ideal_shell(const MdBox *box, unsigned edges, double inner, double outer);

#endif
