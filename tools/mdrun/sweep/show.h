/* What a sweep says before and after its members run. */
#ifndef TOOLS_MDRUN_SWEEP_SHOW_H
#define TOOLS_MDRUN_SWEEP_SHOW_H

#include "tools/mdrun/sweep/members.h"

/* Describes the first member, and says how many run at once. All ranks call it. */
bool show_sweep(const Members *members);

/* The table of results, and the rate. */
void show_results(const Members *members);

#endif
