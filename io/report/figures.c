#include "io/report/figures.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

static double *add_column(Figures *figures, Columns *table, const char *name)
{
    double *values = columns_add(table, figures->err, "%s", name);
    figures->has_failed |= !values;
    for (int64_t row = 0; values && row < table->rows; row++)
        values[row] = NAN;
    return values;
}

static bool has_stopped(const Figures *figures)
{
    return figures->has_failed || figures->is_full;
}

double *figure_begin(Figures *figures, int64_t rows, AxisLabel x, AxisLabel y, const char *title_format, ...)
{
    figures->is_full = figures->count == MOST_FIGURES;
    if (has_stopped(figures))
        return NULL;
    Figure *figure = &figures->items[figures->count];
    *figure = (Figure){.data.rows = rows, .errors.rows = rows};
    va_list arguments;
    va_start(arguments, title_format);
    vsnprintf(figure->title, sizeof figure->title, title_format, arguments);
    va_end(arguments);
    snprintf(figure->x_name, sizeof figure->x_name, "%s", x.name);
    snprintf(figure->y_name, sizeof figure->y_name, "%s", y.name);
    double *values = add_column(figures, &figure->data, "x");
    figures->charts[figures->count++] = (Chart){.title = figure->title,
                                                .x_name = figure->x_name,
                                                .x_unit = x.unit,
                                                .y_name = figure->y_name,
                                                .y_unit = y.unit,
                                                .rows = rows,
                                                .x = values};
    return values;
}

double *figure_add_curve(Figures *figures, const char *name)
{
    if (has_stopped(figures))
        return NULL;
    Columns *data = &figures->items[figures->count - 1].data;
    double *values = add_column(figures, data, name);
    figures->charts[figures->count - 1].count = data->count - 1;
    figures->charts[figures->count - 1].curves = data->columns + 1;
    return values;
}

double *figure_add_points(Figures *figures, const char *name, double **errors)
{
    double *values = figure_add_curve(figures, name);
    if (!values)
        return NULL;
    Columns *bars = &figures->items[figures->count - 1].errors;
    *errors = add_column(figures, bars, name);
    figures->charts[figures->count - 1].point_count = bars->count;
    figures->charts[figures->count - 1].errors = bars->columns;
    return *errors ? values : NULL;
}

void figure_show_marks(Figures *figures)
{
    if (has_stopped(figures))
        return;
    figures->charts[figures->count - 1].mark_count = figures->mark_count;
    figures->charts[figures->count - 1].marks = figures->marks;
}

void figures_free(Figures *figures)
{
    for (int k = 0; k < figures->count; k++) {
        columns_free(&figures->items[k].data);
        columns_free(&figures->items[k].errors);
    }
    free(figures->marks);
    figures->marks = NULL;
    figures->count = 0;
}
