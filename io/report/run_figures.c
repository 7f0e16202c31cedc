#include "io/report/run_figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/report/drives.h"
#include "io/report/quantities.h"
#include "io/store/dimension_names.h"
#include "md/analysis/series.h"
#include "md/model/memory.h"

/* Some rows of thermo.csv. */
typedef struct {
    Figures *figures;
    const Results *results;
    const Columns *thermo;
    int64_t count, *rows;
} View;

static AxisLabel label_of(const Results *results, MdDimension dimension)
{
    return (AxisLabel){dimension_name(dimension), dimension_unit(results->units, dimension)};
}

static AxisLabel time_label(const Results *results)
{
    return (AxisLabel){"time", unit_labels(results->units)->time};
}

static double *fill(const View *view, double *values, const char *column)
{
    const double *stored = columns_find(view->thermo, column);
    for (int64_t k = 0; values && stored && k < view->count; k++)
        values[k] = stored[view->rows[k]];
    return values;
}

static double *add_column(const View *view, const char *column)
{
    return fill(view, figure_add_curve(view->figures, column), column);
}

static bool changes(const View *view, const char *column)
{
    const double *stored = columns_find(view->thermo, column);
    for (int64_t k = 1; k < view->count; k++)
        if (stored[view->rows[k]] != stored[view->rows[0]])
            return true;
    return false;
}

static void begin_timed(const View *view, MdDimension dimension, const char *title)
{
    fill(view,
         figure_begin(view->figures, view->count, time_label(view->results), label_of(view->results, dimension), "%s",
                      title),
         "time");
    figure_show_marks(view->figures);
}

static bool is_of_group(const View *view, const char *column, const char *ending, MdDimension dimension)
{
    const size_t length = strlen(column), ending_length = strlen(ending);
    return length > ending_length && strcmp(column + length - ending_length, ending) == 0 &&
           results_dimension(view->results, column) == dimension && changes(view, column);
}

/* Adds the columns with this ending, to a new figure unless `title` is NULL. Outside its stage a column holds 0, which
 * is no temperature or distance. */
static void add_family(const View *view, const char *ending, MdDimension dimension, const char *title)
{
    for (const NamedColumn *column = view->thermo->columns; column < view->thermo->columns + view->thermo->count;
         column++) {
        if (!is_of_group(view, column->name, ending, dimension))
            continue;
        if (title)
            begin_timed(view, dimension, title);
        title = NULL;
        double *values = add_column(view, column->name);
        for (int64_t k = 0; values && k < view->count; k++)
            values[k] = values[k] == 0 ? NAN : values[k];
    }
}

static void add_forces(const View *view)
{
    for (const NamedColumn *column = view->thermo->columns; column < view->thermo->columns + view->thermo->count;
         column++) {
        char group[MD_NAME_CAPACITY], names[3][LABEL_CAPACITY], title[LABEL_CAPACITY];
        const int length = (int)strlen(column->name) - 3;
        if (length < 1 || strcmp(column->name + length, "_fx") != 0)
            continue;
        snprintf(group, sizeof group, "%.*s", length, column->name);
        bool acts = false;
        for (int axis = 0; axis < 3; axis++) {
            snprintf(names[axis], sizeof names[axis], "%s_f%c", group, "xyz"[axis]);
            acts |= columns_find(view->thermo, names[axis]) && changes(view, names[axis]);
        }
        if (!acts)
            continue;
        snprintf(title, sizeof title, "Force: %s", group);
        begin_timed(view, MD_FORCE, title);
        for (int axis = 0; axis < 3; axis++)
            add_column(view, names[axis]);
    }
}

static void add_dynamics(const View *view)
{
    add_forces(view);
    add_family(view, "_r", MD_LENGTH, "Springs");
    add_family(view, "_heat", MD_ENERGY, "Heat from the baths");
    begin_timed(view, MD_TEMPERATURE, "Temperature");
    add_column(view, "temperature");
    add_family(view, "_temperature", MD_TEMPERATURE, NULL);
    begin_timed(view, MD_ENERGY, "Energy");
    add_column(view, "potential");
    add_column(view, "total");
    begin_timed(view, MD_PRESSURE, "Pressure");
    add_column(view, "pressure");
    if (changes(view, "density")) {
        begin_timed(view, MD_DENSITY, "Density");
        add_column(view, "density");
    }
}

/* Several minimisations follow each other, without the steps of dynamics between them. */
static void add_minimisation(const View *view)
{
    const double *step = columns_find(view->thermo, "step"), *time = columns_find(view->thermo, "time");
    double *x = figure_begin(view->figures, view->count, (AxisLabel){"step", ""},
                             (AxisLabel){"potential", dimension_unit(view->results->units, MD_ENERGY)}, "Minimisation");
    for (int64_t k = 0; x && k < view->count; k++) {
        const int64_t row = view->rows[k], before = view->rows[k > 0 ? k - 1 : 0];
        x[k] = (k > 0 ? x[k - 1] : 0) + (time[row] == time[before] ? step[row] - step[before] : 0);
    }
    add_column(view, "potential");
}

static double start_time(const View *view, int stage)
{
    const Columns *thermo = view->thermo;
    return md_series_interpolate(columns_find(thermo, "step"), columns_find(thermo, "time"), thermo->rows,
                                 (double)view->results->first_steps[stage - 1]);
}

static const Setting *input_stage(const Results *results, int stage)
{
    const Setting *stages = setting_member(results->input, "run");
    return stage <= setting_count(stages) ? setting_item(stages, stage - 1) : NULL;
}

static void mark_stages(const View *view)
{
    Figures *figures = view->figures;
    const int count = view->results->stage_count;
    if (count < 2)
        return;
    figures->marks = md_allocate(count, sizeof *figures->marks, "the stages", figures->err);
    figures->has_failed |= !figures->marks;
    for (int stage = 1; figures->marks && stage <= count; stage++) {
        if (setting_member(input_stage(view->results, stage), "minimize"))
            continue;
        ChartMark *mark = &figures->marks[figures->mark_count++];
        mark->x = start_time(view, stage);
        snprintf(mark->label, sizeof mark->label, "stage %d", stage);
    }
}

/* Against the largest of the stage's strains. Tension is positive. */
static void add_stress(View view, int stage)
{
    static const char *const PRESSURES[6] = {"pxx", "pyy", "pzz", "pxy", "pxz", "pyz"};
    const int64_t *first_steps = view.results->first_steps;
    const double *step = columns_find(view.thermo, "step");
    double rates[6];
    stage_strain_rates(input_stage(view.results, stage), rates);
    int largest = 0;
    for (int k = 1; k < 6; k++)
        largest = fabs(rates[k]) > fabs(rates[largest]) ? k : largest;
    for (; view.count > 0 && step[view.rows[0]] < (double)first_steps[stage - 1]; view.count--)
        view.rows++;
    while (view.count > 0 && step[view.rows[view.count - 1]] > (double)first_steps[stage])
        view.count--;
    if (rates[largest] == 0 || view.count < 2)
        return;
    char name[LABEL_CAPACITY];
    snprintf(name, sizeof name, "strain %s", PRESSURES[largest] + 1);
    const AxisLabel stress = {"stress", dimension_unit(view.results->units, MD_PRESSURE)};
    double *strain = fill(
        &view,
        figure_begin(view.figures, view.count, (AxisLabel){name, ""}, stress, "Stress against strain: stage %d", stage),
        "time");
    const double start = start_time(&view, stage);
    for (int64_t row = 0; strain && row < view.count; row++)
        strain[row] = rates[largest] * (strain[row] - start);
    for (int k = 0; k < 6; k++) {
        double *values =
            rates[k] == 0 ? NULL : fill(&view, figure_add_curve(view.figures, PRESSURES[k] + 1), PRESSURES[k]);
        for (int64_t row = 0; values && row < view.count; row++)
            values[row] = -values[row];
    }
}

/* Time stands still in a minimisation. */
static void choose_rows(View *view, bool of_minimisation)
{
    const double *time = columns_find(view->thermo, "time");
    view->count = 0;
    for (int64_t row = 0; row < view->thermo->rows; row++)
        if (of_minimisation ==
            ((row > 0 && time[row - 1] == time[row]) || (row + 1 < view->thermo->rows && time[row + 1] == time[row])))
            view->rows[view->count++] = row;
}

void add_thermo_figures(Figures *figures, const Results *results, const Columns *thermo)
{
    View view = {figures, results, thermo, 0, md_allocate(thermo->rows, sizeof *view.rows, "a chart", figures->err)};
    figures->has_failed |= !view.rows;
    if (!view.rows)
        return;
    choose_rows(&view, false);
    if (view.count > 0) {
        mark_stages(&view);
        for (int stage = 1; stage <= results->stage_count; stage++)
            add_stress(view, stage);
        add_dynamics(&view);
    }
    choose_rows(&view, true);
    if (view.count > 0)
        add_minimisation(&view);
    free(view.rows);
}

void add_drift_figure(Figures *figures, const Results *results, const Columns *measured)
{
    if (!thermo_is_timed(measured))
        return;
    const UnitLabels *labels = unit_labels(results->units);
    const double *conserved = columns_find(measured, "conserved"), *time = columns_find(measured, "time");
    const double particles = setting_real(results->summary, "particles"), each = 1 / fmax(1, particles);
    double *x = figure_begin(figures, measured->rows, time_label(results),
                             (AxisLabel){"change of conserved energy", labels->energy}, "Drift: %.2g %s%s",
                             each * md_series_slope(time, conserved, (MdWindow){0, measured->rows - 1}), labels->drift,
                             particles > 0 ? " per particle" : "");
    double *change = figure_add_curve(figures, "drift");
    for (int64_t row = 0; change && row < measured->rows; row++) {
        x[row] = time[row];
        change[row] = each * (conserved[row] - conserved[0]);
    }
}

static void add_profile(Figures *figures, const ProfileTable *profile, AxisLabel x, AxisLabel y,
                        const char *const *columns)
{
    enum { MOST_POINTS = 100 };
    double *position = figure_begin(figures, profile->bins, x, y, "Profile of %s", y.name);
    for (int bin = 0; position && bin < profile->bins; bin++)
        position[bin] = profile_table_mean(profile, "position", bin, 0).mean;
    for (; *columns; columns++) {
        double *errors = NULL;
        double *values = profile->bins > MOST_POINTS ? figure_add_curve(figures, *columns)
                                                     : figure_add_points(figures, *columns, &errors);
        for (int bin = 0; values && bin < profile->bins; bin++) {
            const MdEstimate estimate = profile_table_mean(profile, *columns, bin, 0);
            /* A bin of frozen particles has no temperature. */
            values[bin] = estimate.mean == 0 && strcmp(*columns, "temperature") == 0 ? NAN : estimate.mean;
            if (errors)
                errors[bin] = estimate.error;
        }
    }
}

static bool has_flow(const ProfileTable *profile, const char *const *velocities)
{
    static const double STANDARD_ERRORS = 3;
    for (; *velocities; velocities++) {
        double signal = 0, noise = 0;
        for (int bin = 0; bin < profile->bins; bin++) {
            const MdEstimate estimate = profile_table_mean(profile, *velocities, bin, 0);
            const double number = profile_table_mean(profile, "number", bin, 0).mean;
            signal += number > 0 ? pow(number * estimate.mean, 2) : 0;
            noise += number > 0 ? pow(number * estimate.error, 2) : 0;
        }
        if (signal > STANDARD_ERRORS * STANDARD_ERRORS * noise)
            return true;
    }
    return false;
}

void add_profile_figures(Figures *figures, const Results *results, const ProfileTable *profile)
{
    static const char *const AXES[] = {"x", "y", "z"}, *const VELOCITIES[] = {"vx", "vy", "vz", NULL};
    const UnitLabels *labels = unit_labels(results->units);
    const AxisLabel x = {AXES[profile->axis], labels->length};
    add_profile(figures, profile, x, label_of(results, MD_TEMPERATURE), (const char *const[]){"temperature", NULL});
    add_profile(figures, profile, x, label_of(results, MD_DENSITY), (const char *const[]){"density", NULL});
    if (has_flow(profile, VELOCITIES))
        add_profile(figures, profile, x, (AxisLabel){"velocity", labels->speed}, VELOCITIES);
}
