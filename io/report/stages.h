/* Where the stages of a run began. */
#ifndef IO_REPORT_STAGES_H
#define IO_REPORT_STAGES_H

#include "io/report/results.h"

/* Fills in the stages from summary.json. Until that is written they follow from the input and the run's other files. */
bool stages_find(Results *results, MdError *err);

#endif
