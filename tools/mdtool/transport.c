#include "tools/mdtool/transport.h"

#include <math.h>
#include <string.h>

#include "md/analysis/plateau.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

double thermo_mean(const Analysis *analysis, const char *column)
{
    return md_series_estimate(columns_find(&analysis->table, column), analysis->table.rows).mean;
}

bool find_thermal_energy(Analysis *analysis, double *energy)
{
    *energy = md_units(analysis->units)->boltzmann * thermo_mean(analysis, "temperature");
    return *energy > 0 || md_fail(analysis->err, MD_BAD_INPUT, "the temperature is zero, so nothing fluctuates");
}

double electric_field(const Analysis *analysis, double field[3])
{
    const Setting *electric = setting_member(setting_member(analysis->results->input, "field"), "electric");
    for (int axis = 0; axis < 3; axis++)
        field[axis] = setting_count(electric) == 3 ? setting_item(electric, axis)->real : 0;
    return length3(field);
}

bool signal_start(Analysis *analysis, const Columns *table, Signal *signal, int64_t *first)
{
    const double *time = columns_find(table, "time");
    MdWindow stretch;
    if (!analysis_even_stretch(analysis, time, table->rows, &stretch))
        return false;
    *first = stretch.first;
    signal->length = stretch.last - stretch.first + 1;
    signal->interval = (time[stretch.last] - time[stretch.first]) / (double)(signal->length - 1);
    const int64_t size = signal->components * signal->length;
    signal->values = md_allocate(2 * size, sizeof(double), "a time series", analysis->err);
    signal->room = signal->values ? signal->values + size : NULL;
    return signal->values != NULL;
}

static bool correlate(Analysis *analysis, const Signal *signal, int64_t first, int64_t length)
{
    for (int k = 0; k < signal->components; k++)
        memcpy(signal->room + k * length, signal->values + k * signal->length + first, length * sizeof(double));
    return md_correlate(signal->kind, signal->room, 1, signal->components, length, analysis->err);
}

/* A displacement is its own path, and a flux is summed into `room`. */
static const double *path_of(const Signal *signal)
{
    if (signal->kind == MD_SQUARED_DISPLACEMENT)
        return signal->values;
    for (int64_t k = 0; k < signal->components * signal->length; k++)
        signal->room[k] = signal->values[k] + (k % signal->length > 0 ? signal->room[k - 1] : 0);
    return signal->room;
}

bool signal_correlate(Analysis *analysis, Signal *signal)
{
    int64_t settles_at;
    signal->settled = md_find_plateau(path_of(signal), signal->components, signal->length, signal->rattles, &settles_at,
                                      &signal->window);
    if (!analysis_fit_window(analysis, signal->interval, signal->length, &signal->window))
        return false;
    signal->settled &= signal->window.last >= 2 * settles_at;
    return correlate(analysis, signal, 0, signal->length);
}

double *signal_start_curve(Analysis *analysis, const Signal *signal, int64_t rows, const char *name)
{
    analysis->curve.rows = rows;
    double *time = columns_add(&analysis->curve, analysis->err, "time");
    for (int64_t k = 0; time && k < rows; k++)
        time[k] = signal->interval * (double)k;
    return time ? columns_add(&analysis->curve, analysis->err, "%s", name) : NULL;
}

Finding *signal_add_coefficient(Analysis *analysis, const Signal *signal, double factor, const char *name,
                                const char *unit)
{
    const MdWindow window = signal->window;
    /* Taking out the mean has lowered the integral at a lag t by 2 t over the length. */
    const double left = signal->lacks_mean ? 1 - (double)(window.first + window.last) / (double)signal->length : 1;
    const double scale = factor / (signal->components * fmax(left, 0.5));
    const double value = scale * md_series_transport(signal->kind, signal->room, signal->interval, window);
    const int64_t block_length = signal->length / MD_TIME_BLOCKS;
    double blocks[MD_TIME_BLOCKS], error = NAN;
    if (window.last < block_length) {
        for (int k = 0; k < MD_TIME_BLOCKS; k++) {
            if (!correlate(analysis, signal, k * block_length, block_length))
                return NULL;
            blocks[k] = scale * md_series_transport(signal->kind, signal->room, signal->interval, window);
        }
        error = md_series_estimate(blocks, MD_TIME_BLOCKS).error;
    } else if (tool_given(analysis->tool, TAKES(FIT))) {
        md_fail(analysis->warnings, MD_BAD_INPUT, "the run is too short for an error bar at these lags; run longer");
    }
    Finding *finding = analysis_add_finding(analysis, value, error, unit, "%s", name);
    analysis_remark_on_window(analysis, finding, signal->interval, window);
    return finding;
}

Finding *signal_add_component(Analysis *analysis, const Signal *signal, int component, double factor, const char *name,
                              const char *unit)
{
    Signal one = *signal;
    one.components = 1;
    one.values += component * signal->length;
    return correlate(analysis, &one, 0, one.length) ? signal_add_coefficient(analysis, &one, factor, name, unit) : NULL;
}

Finding *signal_green_kubo(Analysis *analysis, Signal *signal, const GreenKubo *integral)
{
    const char *time_unit = analysis->labels->time;
    if (!signal_correlate(analysis, signal))
        return NULL;
    const int64_t rows = analysis_lag_count(analysis, signal->interval, 2 * signal->window.last + 1, signal->length);
    double *running = signal_start_curve(analysis, signal, rows, integral->name);
    double *correlation = columns_add(&analysis->curve, analysis->err, "correlation");
    if (!running || !correlation)
        return NULL;
    for (int64_t lag = 0; lag < rows; lag++)
        correlation[lag] = signal->room[lag] / signal->components;
    md_series_integrate(correlation, rows, integral->factor * signal->interval, running);
    analysis_describe_columns(analysis, "time in %s; %s, the running integral, in %s; correlation in %s", time_unit,
                              integral->name, integral->unit, integral->correlation_unit);
    analysis_chart(analysis, "Green-Kubo integral", time_unit, integral->unit, 1, 1);

    const bool too_coarse = md_is_too_coarse(signal->room, signal->length,
                                             md_series_transport(MD_PRODUCT, signal->room, 1, signal->window));
    Finding *finding = signal_add_coefficient(analysis, signal, integral->factor, integral->name, integral->unit);
    if (!finding)
        return NULL;
    if (too_coarse)
        finding_withhold(finding, integral->if_coarse);
    else if (!signal->settled)
        analysis_doubt(analysis, finding, integral->if_rising);
    else if (finding->value < 2 * finding->error)
        analysis_doubt(analysis, finding, "the run is too short: the integral is lost in its noise; run longer");
    return finding;
}

Finding *add_steady_mean(Analysis *analysis, const double *values, const char *name, const char *unit)
{
    enum { FEWEST_ROWS = 16 };
    const int64_t first = md_series_transient(values, analysis->table.rows), rows = analysis->table.rows - first;
    const double *time = columns_find(&analysis->table, "time") + first;
    analysis->curve.rows = rows;
    double *kept_time = columns_add(&analysis->curve, analysis->err, "time");
    double *running = columns_add(&analysis->curve, analysis->err, "%s", name);
    if (!kept_time || !running)
        return NULL;
    values += first;
    double sum = 0;
    for (int64_t row = 0; row < rows; row++) {
        kept_time[row] = time[row];
        sum += values[row];
        running[row] = sum / (double)(row + 1);
    }
    analysis_describe_columns(analysis, "time in %s; %s, the mean so far, in %s", analysis->labels->time, name, unit);
    analysis_chart(analysis, "Mean so far", analysis->labels->time, unit, 1, 1);

    const MdEstimate estimate = md_series_estimate(values, rows);
    Finding *finding = analysis_add_finding(analysis, estimate.mean, estimate.error, unit, "%s", name);
    snprintf(finding->remark, sizeof finding->remark, "from time %g %s%s", time[0], analysis->labels->time,
             estimate.reliable ? "" : "; error may be larger");
    if (rows < FEWEST_ROWS)
        finding_withhold(finding,
                         "the run is too short: it has too few rows; run longer, or lower `output.thermo.every`");
    else if (md_series_drifts(values, rows))
        finding_withhold(finding, "the run is too short, or no fluid: the stress has not become steady; run longer");
    return finding;
}
