/* Line charts in SVG. */
#ifndef IO_REPORT_CHART_H
#define IO_REPORT_CHART_H

#include "io/report/columns.h"

enum { CHART_MOST_CURVES = 8 };

/* A line across the chart, with a label. */
typedef struct {
    double x;
    char label[24];
} ChartMark;

typedef struct {
    const char *title;
    const char *x_name, *x_unit, *y_name, *y_unit; /* A unit may be "". */
    int64_t rows;
    const double *x; /* A curve breaks where it is not finite. */
    int count;       /* Those past CHART_MOST_CURVES are not drawn. */
    const NamedColumn *curves;
    bool logarithmic;          /* Both axes. */
    int point_count;           /* So many of the curves, from the first, are points with bars of `errors`. */
    const NamedColumn *errors; /* Where no curve is points, these may give thin bars to all the lines. */
    int mark_count;
    const ChartMark *marks;
} Chart;

/* One <svg> element with the charts below one another. It serves as a file and within a page. */
void chart_write(FILE *out, const Chart *charts, int count);

#endif
