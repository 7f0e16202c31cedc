/* conductivity and viscosity. Each has one series for the whole system, so errors come from blocks of time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "md/model/memory.h"
#include "md/model/tensor.h"
#include "tools/mdtool/analysis.h"

enum { BLOCKS = 8, SHEAR_COMPONENTS = 5 };

/* Evenly spaced samples of a quantity with several components. */
typedef struct {
    MdCorrelation kind;
    int components;
    int64_t length;
    double interval;
    double *values; /* [component][sample] */
    double *room;   /* As large; it starts with the latest correlation. */
} Signal;

static double mean_of(const Analysis *analysis, const char *column)
{
    return md_series_estimate(sheet_find(&analysis->table, column), analysis->table.rows).mean;
}

static bool find_thermal_energy(Analysis *analysis, double *energy)
{
    *energy = md_units(analysis->units)->boltzmann * mean_of(analysis, "temperature");
    return *energy > 0 || md_fail(analysis->err, MD_BAD_INPUT, "the temperature is zero, so nothing fluctuates");
}

/* Makes room for the evenly spaced rows of `table`, of which `first` is the first. */
static bool start_signal(Analysis *analysis, const Sheet *table, Signal *signal, int64_t *first)
{
    const double *time = sheet_find(table, "time");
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

/* Takes the correlation of the whole signal from `room`, which it then reuses. `factor` turns the transport integral
 * of one component into the coefficient. */
static bool add_coefficient(Analysis *analysis, const Signal *signal, MdWindow window, double factor, const char *name,
                            const char *unit)
{
    const double scale = factor / signal->components;
    const double value = scale * md_series_transport(signal->kind, signal->room, signal->interval, window);
    const int64_t block_length = signal->length / BLOCKS;
    double blocks[BLOCKS], error = NAN;
    if (window.last < block_length) {
        for (int k = 0; k < BLOCKS; k++) {
            if (!correlate(analysis, signal, k * block_length, block_length))
                return false;
            blocks[k] = scale * md_series_transport(signal->kind, signal->room, signal->interval, window);
        }
        error = md_series_estimate(blocks, BLOCKS).error;
    } else {
        md_fail(analysis->warnings, MD_BAD_INPUT, "the run is too short for an error bar at these lags; run longer");
    }
    analysis_remark_on_window(analysis, analysis_add_finding(analysis, value, error, unit, "%s", name),
                              signal->interval, window);
    return true;
}

/* Starts the curve with `time` and a column for the caller to fill. */
static double *start_curve(Analysis *analysis, const Signal *signal, int64_t rows, const char *name)
{
    analysis->curve.rows = rows;
    double *time = sheet_add(&analysis->curve, analysis->err, "time");
    for (int64_t k = 0; time && k < rows; k++)
        time[k] = signal->interval * (double)k;
    return time ? sheet_add(&analysis->curve, analysis->err, "%s", name) : NULL;
}

/* The five independent parts of the traceless pressure tensor, scaled so that in a fluid all fluctuate alike. */
static void fill_shear(const Sheet *table, int64_t first, Signal *shear)
{
    static const char *const OFF_DIAGONAL[3] = {"pxy", "pxz", "pyz"};
    const int64_t length = shear->length;
    for (int k = 0; k < 3; k++)
        memcpy(shear->values + k * length, sheet_find(table, OFF_DIAGONAL[k]) + first, length * sizeof(double));
    const double *xx = sheet_find(table, "pxx") + first, *yy = sheet_find(table, "pyy") + first;
    const double *zz = sheet_find(table, "pzz") + first;
    for (int64_t k = 0; k < length; k++) {
        shear->values[3 * length + k] = (xx[k] - yy[k]) / 2;
        shear->values[4 * length + k] = (xx[k] + yy[k] - 2 * zz[k]) / sqrt(12);
    }
}

/* From where the correlation first sinks into its noise, to twice that: later lags add only noise to the integral. */
static MdWindow find_plateau(Analysis *analysis, const Signal *shear)
{
    const double *correlation = shear->room;
    const int64_t most = shear->length / (2 * BLOCKS);
    int64_t lag = 1;
    while (lag < most && correlation[lag] > 0)
        lag++;
    if (correlation[lag] > 0 && !tool_given(analysis->tool, TAKES(FIT)))
        md_fail(analysis->warnings, MD_BAD_INPUT,
                "the stress is still correlated at a lag of %g, so the viscosity is too low; run longer",
                shear->interval * (double)lag);
    if (correlation[1] < 0.5 * correlation[0])
        md_fail(
            analysis->warnings, MD_BAD_INPUT,
            "the rows are too far apart to follow the stress, so the viscosity is wrong; lower `output.thermo.every`");
    return (MdWindow){lag, 2 * lag - 1};
}

static bool integrate_shear(Analysis *analysis, const Signal *shear)
{
    const UnitLabels *labels = analysis->labels;
    double thermal_energy;
    if (!find_thermal_energy(analysis, &thermal_energy) || !correlate(analysis, shear, 0, shear->length))
        return false;
    MdWindow window = find_plateau(analysis, shear);
    if (!analysis_fit_window(analysis, shear->interval, shear->length, &window))
        return false;
    const double factor = viscosity_factor(analysis->units) * mean_of(analysis, "volume") /
                          (thermal_energy * md_units(analysis->units)->pressure_per_work);
    const int64_t rows = analysis_lag_count(analysis, shear->interval, 2 * window.last + 1, shear->length);
    double *running = start_curve(analysis, shear, rows, "viscosity");
    double *correlation = sheet_add(&analysis->curve, analysis->err, "correlation");
    if (!running || !correlation)
        return false;
    for (int64_t lag = 0; lag < rows; lag++)
        correlation[lag] = shear->room[lag] / SHEAR_COMPONENTS;
    md_series_integrate(correlation, rows, factor * shear->interval, running);
    analysis_describe_columns(analysis, "time in %s; viscosity, the running integral, in %s; correlation in %s",
                              labels->time, labels->viscosity, labels->pressure_squared);
    analysis_chart(analysis, "Green-Kubo integral", labels->time, labels->viscosity, 1, 1);
    return add_coefficient(analysis, shear, window, factor, "viscosity", labels->viscosity);
}

bool analyze_viscosity(Analysis *analysis)
{
    static const char *const NEEDED[] = {"temperature", "volume", "pxx", "pyy", "pzz", "pxy", "pxz", "pyz", NULL};
    Signal shear = {.kind = MD_PRODUCT, .components = SHEAR_COMPONENTS};
    int64_t first;
    if (!analysis_read_thermo(analysis, NEEDED) || !start_signal(analysis, &analysis->table, &shear, &first))
        return false;
    analysis_check_settled(analysis);
    fill_shear(&analysis->table, first, &shear);
    const bool done = integrate_shear(analysis, &shear);
    free(shear.values);
    return done;
}

/* The box of the last frame, scaled to the mean volume. */
static bool find_mean_box(Analysis *analysis, MdBox *box)
{
    const Results *results = analysis->results;
    const ResultFile file = results_have(results, RESULT_CHECKPOINT) ? RESULT_CHECKPOINT : RESULT_TRAJECTORY;
    const Selection all = selection_of_all();
    Frames *frames = &analysis->frames;
    if (!results_have(results, file))
        return results_require(results, RESULT_CHECKPOINT, analysis->err);
    if (!frames_open(frames, results->path[file], analysis->options->structure, &all, analysis->warnings,
                     analysis->err))
        return false;
    if (!frames_read_last(frames))
        return frames_fail_empty(frames, analysis->err);
    *box = frames->system->box;
    const double scale = cbrt(mean_of(analysis, "volume") / md_box_volume(box));
    for (int k = 0; k < 9; k++)
        box->edge[k / 3][k % 3] *= scale;
    return true;
}

/* A charge that crosses a face has been carried one edge further. */
static bool fill_displacement(Analysis *analysis, const Sheet *flux, int64_t first, Signal *charge)
{
    static const char *const FACES[3] = {"charge_x", "charge_y", "charge_z"};
    MdBox box = {0};
    if (!find_mean_box(analysis, &box))
        return false;
    bool moves = false;
    for (int edge = 0; edge < 3; edge++) {
        const double *crossed = sheet_find(flux, FACES[edge]) + first;
        for (int64_t k = 0; k < charge->length; k++) {
            moves |= crossed[k] != crossed[0];
            for (int axis = 0; axis < 3; axis++)
                charge->values[axis * charge->length + k] += (crossed[k] - crossed[0]) * box.edge[edge][axis];
        }
    }
    return moves || md_fail(analysis->err, MD_BAD_INPUT,
                            "no charge crossed a periodic face; check that the particles are charged, or run longer");
}

static bool conductivity_in_field(Analysis *analysis, const Signal *charge, const double field[3], double strength)
{
    const UnitLabels *labels = analysis->labels;
    if (tool_given(analysis->tool, TAKES(FIT) | TAKES(MAX)))
        return md_fail(analysis->err, MD_BAD_INPUT,
                       "in a field there are no lags for --fit or --max; use --from and --to");
    double *along = start_curve(analysis, charge, charge->length, "displacement");
    if (!along)
        return false;
    for (int64_t k = 0; k < 3 * charge->length; k++)
        along[k % charge->length] += charge->values[k] * field[k / charge->length] / strength;

    /* The displacement is a random walk with a drift, whose steps are independent: its ends say more than a fit. */
    const double factor =
        conductivity_factor(analysis->units) /
        (mean_of(analysis, "volume") * strength * md_units(analysis->units)->force_per_field * charge->interval);
    const int64_t steps = charge->length - 1, block_length = steps / BLOCKS;
    double blocks[BLOCKS];
    for (int k = 0; k < BLOCKS; k++)
        blocks[k] = factor * (along[(k + 1) * block_length] - along[k * block_length]) / (double)block_length;
    Finding *finding =
        analysis_add_finding(analysis, factor * along[steps] / (double)steps, md_series_estimate(blocks, BLOCKS).error,
                             labels->conductivity, "conductivity");
    snprintf(finding->remark, sizeof finding->remark, "from the current in a field of %g", strength);
    analysis_describe_columns(analysis, "time in %s; displacement of charge along the field in %s", labels->time,
                              labels->dipole);
    analysis_chart(analysis, "Charge displacement along the field", labels->time, labels->dipole, 1, 1);
    return true;
}

/* Charges that rattle across a face make the curve start as the root of time, which halves the slope at four times the
 * lag. A straight line keeps it. */
static bool is_still_bending(const Signal *charge, MdWindow window)
{
    const MdWindow later = {window.last, 4 * window.last};
    return later.last < charge->length &&
           md_series_slope(NULL, charge->room, window) > M_SQRT2 * md_series_slope(NULL, charge->room, later);
}

/* The error grows as the root of the longest lag over the run's length, so the lags are as short as the bend allows. */
static bool find_straight_part(Analysis *analysis, const Signal *charge, MdWindow *window)
{
    enum { RUNS_PER_LAG = 100 };
    *window = (MdWindow){charge->length / RUNS_PER_LAG / 4, charge->length / RUNS_PER_LAG};
    if (!analysis_fit_window(analysis, charge->interval, charge->length, window))
        return false;
    while (!tool_given(analysis->tool, TAKES(FIT)) && 2 * window->last < charge->length / BLOCKS &&
           is_still_bending(charge, *window))
        *window = (MdWindow){2 * window->first, 2 * window->last};
    if (is_still_bending(charge, *window))
        md_fail(analysis->warnings, MD_BAD_INPUT,
                "the charge displacement still bends after the fit, so the conductivity may be too high; run longer");
    return true;
}

static bool conductivity_at_rest(Analysis *analysis, const Signal *charge)
{
    const UnitLabels *labels = analysis->labels;
    MdWindow window;
    double thermal_energy;
    if (!find_thermal_energy(analysis, &thermal_energy) || !correlate(analysis, charge, 0, charge->length) ||
        !find_straight_part(analysis, charge, &window))
        return false;
    const int64_t rows = analysis_lag_count(analysis, charge->interval, 4 * window.last + 1, charge->length);
    double *squared = start_curve(analysis, charge, rows, "charge_msd");
    if (!squared)
        return false;
    memcpy(squared, charge->room, rows * sizeof *squared);
    analysis_describe_columns(analysis, "time in %s; charge_msd in %s", labels->time, labels->dipole_squared);
    analysis_chart(analysis, "Mean squared charge displacement", labels->time, labels->dipole_squared, 1, 1);
    const double factor = conductivity_factor(analysis->units) / (mean_of(analysis, "volume") * thermal_energy);
    return add_coefficient(analysis, charge, window, factor, "conductivity", labels->conductivity);
}

static bool measure_conductivity(Analysis *analysis, const Signal *charge)
{
    const Setting *electric = setting_member(setting_member(analysis->results->input, "field"), "electric");
    double field[3] = {0};
    for (int axis = 0; axis < 3 && setting_count(electric) == 3; axis++)
        field[axis] = setting_item(electric, axis)->real;
    const double strength = length3(field);
    analysis_check_settled(analysis);
    return strength > 0 ? conductivity_in_field(analysis, charge, field, strength)
                        : conductivity_at_rest(analysis, charge);
}

/* Rows are counted in flux.csv; those of thermo.csv follow by their times. */
static bool read_matching_thermo(Analysis *analysis, const Sheet *flux)
{
    static const char *const NEEDED[] = {"temperature", "volume", NULL};
    const double *time = sheet_find(flux, "time");
    if (tool_given(analysis->tool, TAKES(FRAMES))) {
        analysis->selection = selection_of_all();
        analysis->selection.from = time[0];
        analysis->selection.to = time[flux->rows - 1];
    }
    return analysis_read_thermo(analysis, NEEDED);
}

bool analyze_conductivity(Analysis *analysis)
{
    static const char *const NEEDED[] = {"charge_x", "charge_y", "charge_z", NULL};
    const Results *results = analysis->results;
    if (!results->input)
        return md_fail(analysis->err, MD_BAD_INPUT, "a readable %s is needed, to tell whether there was a field",
                       results->path[RESULT_INPUT]);
    Sheet flux = {0};
    Signal charge = {.kind = MD_SQUARED_DISPLACEMENT, .components = 3};
    int64_t first;
    const bool done = results_read_table(results, RESULT_FLUX, NEEDED, &analysis->selection, &flux, analysis->warnings,
                                         analysis->err) &&
                      read_matching_thermo(analysis, &flux) && start_signal(analysis, &flux, &charge, &first) &&
                      fill_displacement(analysis, &flux, first, &charge) && measure_conductivity(analysis, &charge);
    free(charge.values);
    sheet_free(&flux);
    return done;
}
