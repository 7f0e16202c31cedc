/* Charts that own their numbers. */
#ifndef IO_REPORT_FIGURES_H
#define IO_REPORT_FIGURES_H

#include "io/report/chart.h"

enum { MOST_FIGURES = 40 };

typedef struct {
    char title[LABEL_CAPACITY], x_name[LABEL_CAPACITY], y_name[LABEL_CAPACITY];
    Columns data; /* x, and then the curves. */
    Columns errors;
} Figure;

/* Start from zero, with `err` set. After a failure, or with no room, all that follows does nothing and returns NULL. */
typedef struct {
    MdError *err;
    bool has_failed, is_full;
    int count;
    Figure items[MOST_FIGURES];
    Chart charts[MOST_FIGURES];
    int mark_count;
    ChartMark *marks;
} Figures;

typedef struct {
    const char *name, *unit; /* The unit must outlive the figures. */
} AxisLabel;

/* Returns the x column. */
double *figure_begin(Figures *figures, int64_t rows, AxisLabel x, AxisLabel y, const char *title_format, ...)
    __attribute__((format(printf, 5, 6)));

/* Each adds to the latest figure, and returns the values, which start as NAN. Points must come before curves. */
double *figure_add_curve(Figures *figures, const char *name);
double *figure_add_points(Figures *figures, const char *name, double **errors);

/* Gives the latest figure the `marks`. */
void figure_show_marks(Figures *figures);

void figures_free(Figures *figures);

#endif
