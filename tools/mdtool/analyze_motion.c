/* msd and vacf. An FFT needs a particle's whole history, so the file is read once for each batch of particles that
 * fits in memory. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "md/analysis/path.h"
#include "md/analysis/plateau.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"
#include "tools/mdtool/drift.h"
#include "tools/mdtool/freedom.h"
#include "tools/mdtool/topology.h"

enum { MOST_SHORT_LAGS = 63 };

static const double USUAL_MEGABYTES = 2000;

/* The sums over some particles. */
typedef struct {
    MdAverage diffusion;
    MdAverage bend;      /* Its change from the window's first half to the second. */
    unsigned directions; /* Those that count for any of them. */
    bool is_mixed;       /* Some move in fewer. */
    double short_sums[MOST_SHORT_LAGS];
} Tally;

/* Column 0 of the sums is of all particles, and the species follow. */
typedef struct {
    Analysis *analysis;
    const MdSystem *system; /* The particles, or the molecules' centres. */
    MdCorrelation kind;
    const char *name;
    int64_t period; /* Steps in a block of logarithmic frames, or 0. */
    int columns;
    Drift drift;
    Freedom freedom;
    double centre[3]; /* The vector of the centre of mass in the latest frame, if the drift is removed. */

    int64_t length, *even; /* The evenly spaced frames, as places in the list. */
    double interval;
    double (*edges)[3][3]; /* Of each of them, and then as many smoothed. */
    int64_t lags;
    MdWindow window;
    double *sums;      /* [column][lag] */
    double *free_sums; /* The same, of the mean over each particle's free directions. */
    Tally *tallies;    /* [column] */

    /* Lags of 1, 2, 4, ... steps, from the starts of the blocks. */
    int short_lags;
    double short_time[MOST_SHORT_LAGS], short_origins[MOST_SHORT_LAGS];
} Motion;

static const double (*vectors_of(const Motion *motion))[3]
{
    const MdSystem *system = motion->system;
    return (const double(*)[3])(motion->kind == MD_PRODUCT ? system->velocity : system->position);
}

/* Positions are followed in fractions of the box, and velocities as they are. */
static void to_own_measure(const Motion *motion, const double stored[3], double vector[3])
{
    if (motion->kind == MD_PRODUCT)
        memcpy(vector, stored, 3 * sizeof *vector);
    else
        md_box_fraction(&motion->system->box, stored, vector);
}

static void get_vector(const Motion *motion, int64_t particle, double vector[3])
{
    to_own_measure(motion, vectors_of(motion)[particle], vector);
    for (int axis = 0; axis < 3; axis++)
        vector[axis] -= motion->centre[axis];
}

static bool find_even_frames(Motion *motion)
{
    Analysis *analysis = motion->analysis;
    const Frames *frames = &analysis->frames;
    double *time = md_allocate(frames->count, sizeof *time, "the list of frames", analysis->err);
    motion->even = md_allocate(frames->count, sizeof *motion->even, "the list of frames", analysis->err);
    int64_t count = 0;
    for (int64_t k = 0; time && motion->even && k < frames->count; k++)
        if (motion->period == 0 || frames->marks[k].step % motion->period == 0) {
            time[count] = frames->marks[k].time;
            motion->even[count++] = k;
        }
    MdWindow stretch;
    const bool found = time && motion->even && analysis_even_stretch(analysis, time, count, &stretch);
    if (found) {
        motion->length = stretch.last - stretch.first + 1;
        motion->interval = (time[stretch.last] - time[stretch.first]) / (double)(motion->length - 1);
        memmove(motion->even, motion->even + stretch.first, motion->length * sizeof *motion->even);
    }
    free(time);
    return found;
}

/* False if the frame is damaged, which changes the list. */
static bool read_frame(Motion *motion, int64_t k)
{
    if (!analysis_read_intact_frame(motion->analysis, k))
        return false;
    if (!motion->drift.is_removed)
        return true;
    double mean[3];
    md_mass_weighted_mean(motion->system, NULL, motion->system->count, vectors_of(motion), mean);
    to_own_measure(motion, mean, motion->centre);
    /* Along a frozen axis, the frozen particles are the frame of reference. */
    for (int axis = 0; axis < 3; axis++)
        motion->centre[axis] = md_set_has(motion->freedom.held, axis) ? 0 : motion->centre[axis];
    return true;
}

static bool read_histories(Motion *motion, int64_t first, int64_t count, double *histories)
{
    const MdSystem *system = motion->system;
    const int64_t length = motion->length;
    for (int64_t frame = 0; frame < length; frame++) {
        if (!read_frame(motion, motion->even[frame]))
            return false;
        memcpy(motion->edges[frame], system->box.edge, sizeof system->box.edge);
        for (int64_t k = 0; k < count; k++) {
            double vector[3];
            get_vector(motion, first + k, vector);
            for (int axis = 0; axis < 3; axis++)
                histories[(3 * k + axis) * length + frame] = vector[axis];
        }
        tool_progress(motion->analysis->tool, motion->name, first * length + frame * count, system->count * length);
    }
    if (motion->kind == MD_PRODUCT)
        return true;
    if (md_tilt_flips((const double(*)[3][3])motion->edges, length))
        return md_fail(motion->analysis->err, MD_BAD_INPUT,
                       "the box's tilt flips, as under shear, so paths cannot be followed; choose other frames");
    md_smooth_edges(motion->edges, length, motion->edges + length);
    for (int64_t k = 0; k < count; k++)
        md_trace_path((const double(*)[3][3])motion->edges + length, length, histories + 3 * k * length);
    return true;
}

static double diffusion_of(const Motion *motion, const double *correlation, MdWindow window)
{
    return md_series_transport(motion->kind, correlation, motion->interval, window);
}

static double bend_of(const Motion *motion, const double *correlation)
{
    const MdWindow window = motion->window;
    const int64_t half = (window.last - window.first + 1) / 2;
    return diffusion_of(motion, correlation, (MdWindow){window.last - half, window.last}) -
           diffusion_of(motion, correlation, (MdWindow){window.first, window.first + half});
}

/* Leaves a particle's correlation in its first series, and the mean over its free directions in the second. */
static bool correlate_histories(const Motion *motion, int64_t first, int64_t count, double *histories)
{
    const Freedom *freedom = &motion->freedom;
    const int64_t length = motion->length;
    /* A frozen axis adds nothing to the sum, but a closed one has to be kept apart. */
    const bool is_apart = freedom->edges != MD_ALL_EDGES;
    for (int64_t k = 0; is_apart && k < count * length; k++) {
        double *at = histories + 3 * (k / length) * length + k % length;
        const double vector[3] = {at[0], at[length], at[2 * length]};
        for (int row = 0; row < 3; row++)
            at[row * length] = dot3(freedom->basis[row], vector);
    }
    if (!md_correlate(motion->kind, histories, is_apart ? 3 * count : count, is_apart ? 1 : 3, length,
                      motion->analysis->err))
        return false;
    for (int64_t k = 0; k < count; k++) {
        const unsigned directions = freedom->directions[first + k];
        const double share = directions != 0 ? 1.0 / md_set_size(directions) : 0;
        for (double *at = histories + 3 * k * length, *end = at + length; at < end; at++) {
            double all = 0, counted = 0;
            for (int row = 0; row < (is_apart ? 3 : 1); row++) {
                all += at[row * length];
                counted += !is_apart || md_set_has(directions, row) ? at[row * length] : 0;
            }
            at[0] = all;
            at[length] = share * counted;
        }
    }
    return true;
}

static void add_particle(Motion *motion, int column, unsigned directions, const double *correlation)
{
    const double *of_free = correlation + motion->length;
    for (int64_t lag = 0; lag < motion->lags; lag++) {
        motion->sums[column * motion->lags + lag] += correlation[lag];
        motion->free_sums[column * motion->lags + lag] += of_free[lag];
    }
    Tally *tally = &motion->tallies[column];
    md_average_add(&tally->diffusion, diffusion_of(motion, of_free, motion->window));
    md_average_add(&tally->bend, bend_of(motion, of_free));
    tally->is_mixed |= directions != 0 && tally->directions != 0 && directions != tally->directions;
    tally->directions |= directions;
}

static bool correlate_batch(Motion *motion, int64_t first, int64_t count, double *histories)
{
    if (!read_histories(motion, first, count, histories) || !correlate_histories(motion, first, count, histories))
        return false;
    for (int64_t k = 0; k < count; k++) {
        const double *correlation = histories + 3 * k * motion->length;
        const unsigned directions = motion->freedom.directions[first + k];
        add_particle(motion, 0, directions, correlation);
        add_particle(motion, 1 + motion->system->species_of[first + k], directions, correlation);
    }
    return true;
}

static bool correlate_particles(Motion *motion)
{
    Analysis *analysis = motion->analysis;
    const int64_t particles = motion->system->count;
    const double megabytes = analysis->options->megabytes;
    const double bytes = megabytes > 0 ? 1e6 * megabytes : fmin(1e6 * USUAL_MEGABYTES, md_host_memory_available() / 2);
    const int64_t batch =
        (int64_t)fmax(1, fmin((double)particles, bytes / (double)(3 * motion->length * sizeof(double))));
    double *histories = md_allocate(3 * batch * motion->length, sizeof *histories, "the histories", analysis->err);
    motion->sums = md_allocate(2 * motion->lags * motion->columns, sizeof *motion->sums, motion->name, analysis->err);
    motion->free_sums = motion->sums ? motion->sums + motion->columns * motion->lags : NULL;
    motion->edges = md_allocate(2 * motion->length, sizeof *motion->edges, "the boxes", analysis->err);
    motion->tallies = md_allocate(motion->columns, sizeof *motion->tallies, motion->name, analysis->err);
    bool done = histories && motion->sums && motion->edges && motion->tallies;
    for (int64_t first = 0; done && first < particles; first += batch)
        done = correlate_batch(motion, first, batch < particles - first ? batch : particles - first, histories);
    free(histories);
    return done;
}

static void add_short_lag(Motion *motion, int lag, const double (*origin)[3])
{
    const MdSystem *system = motion->system;
    for (int64_t k = 0; k < system->count; k++) {
        double now[3], moved[3] = {0};
        get_vector(motion, k, now);
        for (int part = 0; part < 9; part++)
            moved[part % 3] += (now[part / 3] - origin[k][part / 3]) * system->box.edge[part / 3][part % 3];
        const double sum = motion->kind == MD_PRODUCT ? dot3(now, origin[k]) : dot3(moved, moved);
        motion->tallies[0].short_sums[lag] += sum;
        motion->tallies[1 + system->species_of[k]].short_sums[lag] += sum;
    }
    motion->short_origins[lag]++;
}

static bool correlate_within_blocks(Motion *motion)
{
    const Frames *frames = &motion->analysis->frames;
    double(*origin)[3] = md_allocate(motion->system->count, sizeof *origin, "a frame", motion->analysis->err);
    FrameMark start = {0};
    bool done = origin != NULL;
    for (int64_t k = motion->even[0]; done && k < motion->even[motion->length - 1] && (done = read_frame(motion, k));
         k++) {
        const FrameMark mark = frames->marks[k];
        if (mark.step % motion->period == 0) {
            start = mark;
            for (int64_t particle = 0; particle < motion->system->count; particle++)
                get_vector(motion, particle, origin[particle]);
        }
        const int64_t steps = mark.step - start.step;
        if (steps <= 0 || steps >= motion->period || (steps & (steps - 1)) != 0)
            continue;
        const int lag = __builtin_ctzll(steps);
        add_short_lag(motion, lag, (const double(*)[3])origin);
        motion->short_lags += motion->short_origins[lag] == 1;
        motion->short_time[lag] = mark.time - start.time;
    }
    free(origin);
    return done;
}

static bool measure(Motion *motion)
{
    if (!find_even_frames(motion))
        return false;
    motion->lags = analysis_lag_count(motion->analysis, motion->interval, motion->length, motion->length);
    motion->window = (MdWindow){(motion->lags - 1) / 10, (motion->lags - 1) / 2};
    return analysis_fit_window(motion->analysis, motion->interval, motion->length, &motion->window) &&
           freedom_find(&motion->freedom, motion->analysis, motion->system, motion->even, motion->length) &&
           correlate_particles(motion) && (motion->period == 0 || correlate_within_blocks(motion));
}

/* Lag 0, the short lags, and then the others. */
static void fill_column(const Motion *motion, int column, double *time, double *values)
{
    const double particles = (double)md_average_estimate(&motion->tallies[column].diffusion).samples;
    for (int64_t lag = 0; lag < motion->lags; lag++) {
        *time++ = motion->interval * (double)lag;
        *values++ = motion->sums[column * motion->lags + lag] / particles;
        for (int k = 0; lag == 0 && k < MOST_SHORT_LAGS; k++)
            if (motion->short_origins[k] > 0) {
                *time++ = motion->short_time[k];
                *values++ = motion->tallies[column].short_sums[k] / (particles * motion->short_origins[k]);
            }
    }
}

/* Whether the msd has all but stopped growing, as in a solid. */
static bool is_confined(const Motion *motion, const double *sums)
{
    static const double POWER = 0.15;
    const MdWindow window = motion->window;
    return motion->kind == MD_SQUARED_DISPLACEMENT && window.last < motion->lags &&
           fabs(md_series_slope(NULL, sums, window)) * (double)window.last <= POWER * sums[window.last];
}

static void judge_diffusion(const Motion *motion, int column, Finding *finding)
{
    static const double STANDARD_ERRORS = 3, TOLERATED_BEND = 0.15;
    Analysis *analysis = motion->analysis;
    const double *sums = motion->free_sums + column * motion->lags;
    const MdEstimate diffusion = md_average_estimate(&motion->tallies[column].diffusion);
    const MdEstimate bend = md_average_estimate(&motion->tallies[column].bend);
    const double integral = diffusion.mean * (double)diffusion.samples / motion->interval;
    if (motion->kind == MD_PRODUCT && md_is_too_coarse(sums, motion->lags, integral))
        finding_withhold(finding, "the frames are too far apart to integrate the vacf; use msd");
    else if (is_confined(motion, sums))
        snprintf(finding->remark, sizeof finding->remark, "the particles stay at their sites for this long");
    else if (diffusion.samples < 2)
        analysis_doubt(analysis, finding, "one particle's path gives no error bar");
    else if (motion->window.last - motion->window.first < 2 && !tool_given(analysis->tool, TAKES(FIT)))
        analysis_doubt(analysis, finding, "the run is too short: it has too few frames to show diffusion; run longer");
    else if (fabs(bend.mean) > TOLERATED_BEND * fabs(diffusion.mean) + STANDARD_ERRORS * bend.error)
        analysis_doubt(analysis, finding, "the run is too short: the motion is not yet diffusive; run longer");
}

static void remark_on_directions(const Motion *motion, const Tally *tally, Finding *finding)
{
    if (isnan(finding->value) || tally->directions == 0)
        return;
    finding_remark_on_axes(finding, tally->directions);
    if (tally->is_mixed)
        finding_add_remark(finding, "fewer for some particles");
    if (motion->freedom.edges & md_edges_with(&motion->system->box, MD_REFLECT))
        finding_add_remark(finding, "the walls lower it");
}

static bool check_drift(const Motion *motion)
{
    static const double TOLERATED = 0.03;
    return motion->drift.hidden_diffusion <=
               TOLERATED * fabs(md_average_estimate(&motion->tallies[0].diffusion).mean) ||
           md_fail(
               motion->analysis->err, MD_BAD_INPUT,
               "under `langevin` the whole system drifts, which may be over %g%% of this motion, and a trajectory of "
               "one group does not show by how much; store all particles, use another thermostat, or accept the "
               "drift with --keep-drift",
               100 * TOLERATED);
}

static bool tabulate(const Motion *motion)
{
    Analysis *analysis = motion->analysis;
    const UnitLabels *labels = analysis->labels;
    const MdSpecies *species = motion->system->species;
    const double factor = diffusion_factor(analysis->units);
    analysis->curve.rows = motion->lags + motion->short_lags;
    double *time = columns_add(&analysis->curve, analysis->err, "time");
    for (int column = 0; column < motion->columns; column++) {
        const char *name = column == 0 ? motion->name : species[column - 1].name;
        double *values = columns_add(&analysis->curve, analysis->err, "%s", name);
        if (!time || !values)
            return false;
        fill_column(motion, column, time, values);
        const MdEstimate estimate = md_average_estimate(&motion->tallies[column].diffusion);
        if (column > 0 && motion->columns == 2)
            continue;
        Finding *finding =
            analysis_add_finding(analysis, factor * estimate.mean, estimate.samples > 1 ? factor * estimate.error : NAN,
                                 labels->diffusion, "diffusion%s%s", column > 0 ? "_" : "", column > 0 ? name : "");
        analysis_remark_on_window(analysis, finding, motion->interval, motion->window);
        judge_diffusion(motion, column, finding);
        remark_on_directions(motion, &motion->tallies[column], finding);
    }
    const bool is_msd = motion->kind == MD_SQUARED_DISPLACEMENT;
    const char *unit = is_msd ? labels->area : labels->speed_squared;
    analysis_describe_columns(analysis, "time in %s; the others in %s", labels->time, unit);
    analysis_chart(analysis, is_msd ? "Mean squared displacement" : "Velocity autocorrelation", labels->time, unit, 1,
                   motion->columns);
    analysis->chart.logarithmic = is_msd && motion->short_lags > 0;
    return true;
}

static bool analyze_motion(Analysis *analysis, MdCorrelation kind, const char *name)
{
    const Setting *settings = results_output(analysis->results, "trajectory");
    const char *spacing = setting_text(settings, "spacing");
    const int64_t period = spacing && strcasecmp(spacing, "log") == 0 ? setting_integer(settings, "every") : 0;
    const bool of_molecules = tool_given(analysis->tool, TAKES(MOLECULES));
    analysis_find_walls(analysis);
    if (of_molecules && !analysis_find_centres(analysis))
        return false;
    const MdSystem *system = of_molecules ? &analysis->centres : analysis->frames.system;
    const Drift drift = drift_of(analysis);
    const MdError earlier_warnings = *analysis->warnings;
    /* A frame that turns out damaged leaves a gap, so the work starts again without it. */
    for (;;) {
        const int64_t damaged = analysis->frames.damaged;
        Motion motion = {
            .analysis = analysis, .system = system, .kind = kind, .name = name, .period = period, .drift = drift};
        motion.columns = 1 + system->species_count;
        const bool done = measure(&motion) && check_drift(&motion) && tabulate(&motion);
        free(motion.freedom.directions);
        free(motion.even);
        free(motion.edges);
        free(motion.sums);
        free(motion.tallies);
        if (done || analysis->frames.damaged == damaged)
            return done;
        *analysis->warnings = earlier_warnings;
    }
}

bool analyze_msd(Analysis *analysis)
{
    return analysis_open_frames(analysis, MD_MAX_SPECIES) && analysis_refuse_shear(analysis, "diffusion") &&
           analyze_motion(analysis, MD_SQUARED_DISPLACEMENT, "msd");
}

bool analyze_vacf(Analysis *analysis)
{
    if (!analysis_open_frames(analysis, MD_MAX_SPECIES))
        return false;
    if (!analysis->frames.has_velocities)
        return md_fail(analysis->err, MD_BAD_INPUT,
                       "%s holds no velocities; run with \"velocity\" in `output.trajectory.fields`",
                       analysis->frames.path);
    return analyze_motion(analysis, MD_PRODUCT, "vacf");
}
