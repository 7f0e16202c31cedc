/* A run's report.html. */
#ifndef IO_REPORT_PAGE_H
#define IO_REPORT_PAGE_H

#include "io/report/chart.h"
#include "io/report/profile_table.h"

typedef struct {
    const Results *results;
    const Columns *thermo;       /* All rows, with THERMO_CHART_COLUMNS. */
    const Columns *measured;     /* The rows to average. */
    const ProfileTable *profile; /* May be NULL. */
    const Chart *rdf;            /* May be NULL. */
    const MdSystem *system;      /* The last frame; may be NULL. */
    const char *warnings;
} Page;

bool page_write(FILE *out, const Page *page, MdError *err);

#endif
