/* A sweep's report.html: the runs' averages against what was swept. */
#ifndef IO_REPORT_SWEEP_PAGE_H
#define IO_REPORT_SWEEP_PAGE_H

#include "io/report/results.h"

bool sweep_page_write(FILE *out, const Results *sweep, MdError *warnings, MdError *err);

#endif
