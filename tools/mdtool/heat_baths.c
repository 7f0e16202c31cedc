/* Fourier's law: the power is the conductivity, times the area, times the sum of the gradients that leave the hot bath.
 * Each block of the profile gives one sample of both sides. */
#include "tools/mdtool/heat_baths.h"

#include <math.h>
#include <string.h>

#include "io/report/profile_table.h"
#include "md/analysis/gradient.h"
#include "tools/mdtool/transport.h"

enum { HOT, COLD, BATHS, FEWEST_BLOCKS = 6 };

typedef struct {
    Analysis *analysis;
    ProfileTable table;
    const double *heat[BATHS];
    MdHeatProfile mean;
    int gradient_count;
    MdWindow stretches[MD_MOST_GRADIENTS];
    int64_t steady; /* The first block of the steady state. The table's first may hold samples of an earlier stage. */
    Columns by_bin, by_block;
    double *position, *number, *temperature, *error;
    double *power, *imbalance, *gradient, *residual;
} Flow;

static bool find_baths(Flow *flow, const Setting *stage)
{
    Analysis *analysis = flow->analysis;
    const Setting *baths = setting_member(stage, "thermostat");
    if (setting_count(baths) != BATHS)
        return setting_report(baths, analysis->err, "a thermal conductivity needs two baths, not %d",
                              setting_count(baths));
    double temperature[BATHS];
    const double *heat[BATHS];
    for (int k = 0; k < BATHS; k++) {
        const char *group = setting_text(setting_item(baths, k), "group");
        char names[2][LABEL_CAPACITY];
        snprintf(names[0], sizeof names[0], "%s_heat", group ? group : "");
        snprintf(names[1], sizeof names[1], "%s_temperature", group ? group : "");
        if (!results_check_columns(analysis->results, RESULT_THERMO, &analysis->table,
                                   (const char *const[]){names[0], names[1], NULL}, analysis->err))
            return false;
        heat[k] = columns_find(&analysis->table, names[0]);
        temperature[k] = thermo_mean(analysis, names[1]);
    }
    const int hot = temperature[1] > temperature[0];
    flow->heat[HOT] = heat[hot];
    flow->heat[COLD] = heat[1 - hot];
    flow->mean.hot = temperature[hot];
    flow->mean.cold = temperature[1 - hot];
    return true;
}

static bool make_room(Flow *flow)
{
    MdError *err = flow->analysis->err;
    flow->by_bin.rows = flow->table.bins;
    flow->by_block.rows = flow->table.blocks;
    double **by_bin[] = {&flow->position, &flow->number, &flow->temperature, &flow->error};
    double **by_block[] = {&flow->power, &flow->imbalance, &flow->gradient, &flow->residual};
    for (int k = 0; k < 4; k++)
        if (!(*by_bin[k] = columns_add(&flow->by_bin, err, "bins")) ||
            !(*by_block[k] = columns_add(&flow->by_block, err, "blocks")))
            return false;
    return true;
}

static void average_profile(Flow *flow, int64_t first)
{
    const ProfileTable *table = &flow->table;
    for (int bin = 0; bin < table->bins; bin++) {
        const MdEstimate temperature = profile_table_mean(table, "temperature", bin, first);
        flow->position[bin] = profile_table_mean(table, "position", bin, first).mean;
        flow->number[bin] = profile_table_mean(table, "number", bin, first).mean;
        flow->temperature[bin] = flow->number[bin] > 0 ? temperature.mean : 0;
        flow->error[bin] = flow->number[bin] > 0 ? temperature.error : 0;
    }
    flow->mean.bins = table->bins;
    flow->mean.width = table->bins > 1 ? flow->position[1] - flow->position[0] : 0;
    flow->mean.is_periodic = flow->analysis->frames.system->box.boundary[table->axis] == MD_PERIODIC;
    flow->mean.number = flow->number;
    flow->mean.temperature = flow->temperature;
}

static double time_of(const Flow *flow, int64_t block)
{
    return columns_find(&flow->table.rows, "time")[block * flow->table.bins];
}

static double power_of(const Flow *flow, int bath, int64_t block)
{
    const Columns *thermo = &flow->analysis->table;
    const double *time = columns_find(thermo, "time"), start = time_of(flow, block - 1), end = time_of(flow, block);
    return (md_series_interpolate(time, flow->heat[bath], thermo->rows, end) -
            md_series_interpolate(time, flow->heat[bath], thermo->rows, start)) /
           (end - start);
}

static void sample_blocks(Flow *flow)
{
    const ProfileTable *table = &flow->table;
    for (int64_t block = 1; block < table->blocks; block++) {
        const double given = power_of(flow, HOT, block), taken = -power_of(flow, COLD, block);
        flow->power[block] = (given + taken) / 2;
        flow->imbalance[block] = given - taken;
        MdHeatProfile now = flow->mean;
        now.number = columns_find(&table->rows, "number") + block * table->bins;
        now.temperature = columns_find(&table->rows, "temperature") + block * table->bins;
        flow->gradient[block] = 0;
        for (int k = 0; k < flow->gradient_count; k++) {
            const double sign = copysign(1, md_fit_stretch(&flow->mean, flow->stretches[k], flow->temperature).slope);
            flow->gradient[block] += sign * md_fit_stretch(&now, flow->stretches[k], now.temperature).slope / now.width;
        }
    }
}

/* False if the profile shows no gradients. */
static bool find_steady_state(Flow *flow)
{
    const int64_t blocks = flow->table.blocks;
    average_profile(flow, blocks / 2);
    if (!(flow->gradient_count = md_find_gradients(&flow->mean, flow->stretches)))
        return false;
    sample_blocks(flow);
    const double *series[] = {flow->power, flow->imbalance, flow->gradient};
    for (int k = 0; k < 3; k++)
        flow->steady =
            (int64_t)fmax((double)flow->steady, (double)(1 + md_series_transient(series[k] + 1, blocks - 1)));
    average_profile(flow, flow->steady);
    return true;
}

static bool is_straight(const Flow *flow, MdWindow stretch)
{
    static const double TOLERATED = 0.05, STANDARD_ERRORS = 2;
    const MdLine line = md_fit_stretch(&flow->mean, stretch, flow->temperature);
    return line.scatter <= TOLERATED * fabs(line.slope) * (double)(stretch.last - stretch.first + 1) +
                               STANDARD_ERRORS * md_fit_stretch(&flow->mean, stretch, flow->error).value;
}

/* How long the slope takes to respond, by the heat equation with Dulong and Petit's heat capacity. */
static double relaxation_time(const Flow *flow, MdWindow stretch, double conductivity)
{
    const MdUnitSystem units = flow->analysis->units;
    const double slope = md_fit_stretch(&flow->mean, stretch, flow->temperature).slope / flow->mean.width;
    const double capacity = 3 * md_units(units)->boltzmann * md_fit_stretch(&flow->mean, stretch, flow->number).value;
    const double length = (flow->mean.hot - flow->mean.cold) / slope;
    return capacity * pow(length / (2 * M_PI), 2) * thermal_conductivity_factor(units) / conductivity;
}

/* Why the result cannot be trusted, or NULL. */
static const char *find_doubt(const Flow *flow, const Finding *finding)
{
    static const double TOLERATED_IMBALANCE = 0.1, STANDARD_ERRORS = 3, LARGEST_ERROR = 0.3, RELAXATIONS = 8;
    const int64_t first = flow->steady, count = flow->table.blocks - first;
    const MdEstimate imbalance = md_series_estimate(flow->imbalance + first, count);
    if (!(finding->error < LARGEST_ERROR * finding->value))
        return "the run is too short: the gradient or the heat is lost in its noise; run longer";
    if (md_series_drifts(flow->power + first, count) || md_series_drifts(flow->gradient + first, count))
        return "the run is too short: the heat or the gradient has not become steady; run longer";
    if (fabs(imbalance.mean) >
        TOLERATED_IMBALANCE * md_series_estimate(flow->power + first, count).mean + STANDARD_ERRORS * imbalance.error)
        return "the cold bath does not take what the hot one gives; run longer, or shorten `dt` if energy drifts";
    const double duration = time_of(flow, flow->table.blocks - 1) - time_of(flow, 0);
    for (int k = 0; k < flow->gradient_count; k++) {
        if (duration < RELAXATIONS * relaxation_time(flow, flow->stretches[k], finding->value))
            return "the run is too short for heat to cross the sample; run longer";
        if (!is_straight(flow, flow->stretches[k]))
            return "the profile is not straight: the run is too short, or the sample is not uniform";
    }
    return NULL;
}

static void apply_fouriers_law(Flow *flow, Finding *finding)
{
    Analysis *analysis = flow->analysis;
    const int64_t first = flow->steady, count = flow->table.blocks - first;
    const double area = thermo_mean(analysis, "volume") / (flow->mean.bins * flow->mean.width);
    const double power = md_series_estimate(flow->power + first, count).mean;
    const double gradient = md_series_estimate(flow->gradient + first, count).mean;
    for (int64_t block = first; block < first + count; block++)
        flow->residual[block] = flow->power[block] / power - flow->gradient[block] / gradient;
    finding->value = thermal_conductivity_factor(analysis->units) * power / (area * gradient);
    finding->error = fabs(finding->value) * md_series_estimate(flow->residual + first, count).error;
    snprintf(finding->remark, sizeof finding->remark, "from two baths and %s, after time %g %s",
             flow->gradient_count == 1 ? "one gradient" : "two gradients", time_of(flow, first - 1),
             analysis->labels->time);
    const char *doubt = find_doubt(flow, finding);
    if (doubt)
        finding_withhold(finding, doubt);
}

static bool tabulate(const Flow *flow)
{
    Analysis *analysis = flow->analysis;
    const UnitLabels *labels = analysis->labels;
    Columns *curve = &analysis->curve;
    const int bins = flow->table.bins;
    curve->rows = bins;
    double *position = columns_add(curve, analysis->err, "position");
    double *temperature = columns_add(curve, analysis->err, "temperature");
    double *fit = columns_add(curve, analysis->err, "fit"), *error = columns_add(curve, analysis->err, "error");
    if (!position || !temperature || !fit || !error)
        return false;
    for (int bin = 0; bin < bins; bin++) {
        position[bin] = flow->position[bin];
        temperature[bin] = flow->temperature[bin] > 0 ? flow->temperature[bin] : NAN;
        error[bin] = flow->temperature[bin] > 0 ? flow->error[bin] : NAN;
        fit[bin] = NAN;
    }
    for (const MdWindow *stretch = flow->stretches; stretch < flow->stretches + flow->gradient_count; stretch++) {
        const MdLine line = md_fit_stretch(&flow->mean, *stretch, flow->temperature);
        for (int64_t place = stretch->first; place <= stretch->last; place++)
            fit[place % bins] = line.value + line.slope * ((double)place - line.centre);
    }
    analysis_describe_columns(analysis, "position in %s; the others in %s", labels->length, labels->temperature);
    analysis_chart(analysis, "Temperature between the baths", labels->length, labels->temperature, 1, 1);
    analysis->chart.count = 2;
    analysis->chart.point_count = 1;
    analysis->chart.errors = &curve->columns[3];
    return true;
}

static bool measure(Flow *flow)
{
    Analysis *analysis = flow->analysis;
    Finding *finding =
        analysis_add_finding(analysis, NAN, NAN, analysis->labels->thermal_conductivity, "thermal_conductivity");
    if (flow->table.blocks < FEWEST_BLOCKS || !thermo_is_timed(&analysis->table)) {
        average_profile(flow, 0);
        finding_withhold(finding, "the run is too short: it has too few rows; run longer, or lower `every` in "
                                  "`output.profile` or `output.thermo`");
    } else if (find_steady_state(flow)) {
        apply_fouriers_law(flow, finding);
    } else {
        finding_withhold(finding, "the profile has no slope of five bins on each way between the baths; check "
                                  "`output.profile.axis`, raise `bins`, or run longer");
    }
    return tabulate(flow);
}

bool conduct_between_baths(Analysis *analysis, const Setting *stage, const Selection *selection)
{
    if (tool_given(analysis->tool, TAKES(FIT) | TAKES(MAX)))
        return md_fail(analysis->err, MD_BAD_INPUT,
                       "between baths there are no lags for --fit or --max; use --from and --to");
    Flow flow = {.analysis = analysis};
    const bool done =
        find_baths(&flow, stage) &&
        profile_table_read(&flow.table, analysis->results, selection, analysis->warnings, analysis->err) &&
        make_room(&flow) && measure(&flow);
    columns_free(&flow.table.rows);
    columns_free(&flow.by_bin);
    columns_free(&flow.by_block);
    return done;
}
