#include "tools/mdtool/analysis.h"

#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "io/report/drives.h"
#include "md/model/memory.h"
#include "md/model/molecule_images.h"

Analysis *analysis_new(Tool *tool, const Results *results)
{
    Analysis *analysis = md_allocate(1, sizeof *analysis, "an analysis", &tool->err);
    if (!analysis)
        return NULL;
    analysis->tool = tool;
    analysis->options = &tool->options;
    analysis->warnings = &tool->warnings;
    analysis->err = &tool->err;
    analysis->results = results;
    return analysis;
}

void analysis_free(Analysis *analysis)
{
    if (!analysis)
        return;
    frames_close(&analysis->frames, analysis->warnings);
    md_molecule_list_free(&analysis->molecules);
    md_system_free(&analysis->centres);
    columns_free(&analysis->table);
    columns_free(&analysis->curve);
    free(analysis);
}

bool analysis_keep_species(Analysis *analysis, int most)
{
    MdSystem *system = analysis->frames.system;
    int32_t place[MD_MAX_SPECIES] = {0}, count = 0;
    for (int64_t k = 0; k < system->count; k++)
        if (system->species_of[k] >= 0)
            place[system->species_of[k]] = 1;
    for (int species = 0; species < system->species_count; species++)
        if (place[species]) {
            system->species[count] = system->species[species];
            place[species] = count++;
        }
    system->species_count = count;
    if (count > most) {
        md_fail(analysis->warnings, MD_BAD_INPUT, "only the totals are given, since the %d species are more than %d",
                count, most);
        memset(place, 0, sizeof place);
        system->species[0] = (MdSpecies){.name = "all"};
        system->species_count = 1;
    }
    for (int64_t k = 0; k < system->count; k++)
        if (system->species_of[k] >= 0)
            system->species_of[k] = place[system->species_of[k]];
    return count > 0;
}

bool analysis_open_frames(Analysis *analysis, int most_species)
{
    Frames *frames = &analysis->frames;
    if (!frames_open(frames, results_particles(analysis->results), analysis->options->structure, &analysis->selection,
                     analysis->warnings, analysis->err))
        return false;
    const int64_t last_count = frames->reader.grows && frames_read_last(frames) ? frames->system->count : -1;
    if (!frames_read(frames, 0))
        return frames_fail_empty(frames, analysis->err);
    if (frames->system->count == 0 || (last_count >= 0 && frames->system->count != last_count))
        return md_fail(analysis->err, MD_BAD_INPUT,
                       "this needs the same particles in every frame, and emitters add some; choose frames after "
                       "their last step with --from");
    analysis->units = frames->units;
    analysis->labels = unit_labels(frames->units);
    return analysis_keep_species(analysis, most_species);
}

bool analysis_read_frame(Analysis *analysis, int64_t k)
{
    MdSystem *system = analysis->frames.system;
    if (!frames_read(&analysis->frames, k))
        return false;
    analysis->has_failed = analysis->molecules.count > 0 && !md_make_molecules_whole(system, analysis->err);
    if (analysis->centres.count > 0)
        md_centres_update(&analysis->centres, &analysis->molecules, system);
    return !analysis->has_failed;
}

bool analysis_read_intact_frame(Analysis *analysis, int64_t k)
{
    const int64_t damaged = analysis->frames.damaged;
    return analysis_read_frame(analysis, k) && analysis->frames.damaged == damaged;
}

bool analysis_next_frame(Analysis *analysis, const char *task, int64_t k)
{
    omp_set_num_threads(md_tune_threads(&analysis->tool->tuner, 0));
    tool_progress(analysis->tool, task, k, analysis->frames.count);
    return analysis_read_frame(analysis, k);
}

bool analysis_start_curve_of_frames(Analysis *analysis)
{
    analysis->curve.rows = analysis->frames.count;
    return columns_add(&analysis->curve, analysis->err, "time") != NULL;
}

bool analysis_end_curve_of_frames(Analysis *analysis)
{
    const Frames *frames = &analysis->frames;
    analysis->curve.rows = frames->count;
    for (int64_t k = 0; k < frames->count; k++)
        analysis->curve.columns[0].values[k] = frames->marks[k].time;
    return !analysis->has_failed && (frames->count > 0 || frames_fail_empty(frames, analysis->err));
}

bool analysis_read_thermo(Analysis *analysis, const char *const *needed)
{
    const Results *results = analysis->results;
    if (!results_read_table(results, RESULT_THERMO, needed, &analysis->selection, &analysis->table, analysis->warnings,
                            analysis->err))
        return false;
    if (results->units == MD_UNITS_COUNT)
        return md_fail(analysis->err, MD_BAD_INPUT, "no file in %s tells the units; copy input.cfg there too",
                       results->name);
    analysis->units = results->units;
    analysis->labels = unit_labels(results->units);
    return true;
}

bool analysis_read_last_frame(Analysis *analysis)
{
    const Results *results = analysis->results;
    const ResultFile file = results_have(results, RESULT_CHECKPOINT) ? RESULT_CHECKPOINT : RESULT_TRAJECTORY;
    Frames *frames = &analysis->frames;
    if (!results_have(results, file))
        return results_require(results, RESULT_CHECKPOINT, analysis->err);
    return frames_open(frames, results->path[file], analysis->options->structure, NULL, analysis->warnings,
                       analysis->err) &&
           (frames_read_last(frames) || frames_fail_empty(frames, analysis->err));
}

Selection analysis_selection_beside(const Analysis *analysis, const Columns *first)
{
    if (!tool_given(analysis->tool, TAKES(FRAMES)))
        return analysis->selection;
    const double *time = columns_find(first, "time");
    Selection selection = selection_of_all();
    selection.from = time[0];
    selection.to = time[first->rows - 1];
    return selection;
}

bool analysis_require_input(Analysis *analysis, const char *question)
{
    return analysis->results->input || md_fail(analysis->err, MD_BAD_INPUT, "a readable %s is needed, to tell %s",
                                               analysis->results->path[RESULT_INPUT], question);
}

/* The first row or frame may be the state that a stage started from. */
static bool covers_stage(const Analysis *analysis, int stage)
{
    const double *step = columns_find(&analysis->table, "step");
    const Frames *frames = &analysis->frames;
    Selection steps = selection_of_all();
    steps.first_step = 1 + (step ? llround(step[0]) : frames->marks[0].step);
    steps.last_step = step ? llround(step[analysis->table.rows - 1]) : frames->marks[frames->count - 1].step;
    return results_may_select_stage(analysis->results, stage, &steps);
}

const Setting *analysis_find_stage(const Analysis *analysis, bool (*test)(const Setting *stage))
{
    const Setting *stages = setting_member(analysis->results->input, "run");
    for (int stage = setting_count(stages); stage > 0; stage--)
        if (covers_stage(analysis, stage) && test(setting_item(stages, stage - 1)))
            return setting_item(stages, stage - 1);
    return NULL;
}

bool analysis_require_one_stage(Analysis *analysis)
{
    int count = 0;
    for (int stage = 1; stage <= analysis->results->stage_count; stage++)
        count += covers_stage(analysis, stage);
    return count <= 1 ||
           md_fail(analysis->err, MD_BAD_INPUT, "the range has rows of %d stages; choose one with --stage", count);
}

static bool is_driven(const Setting *stage)
{
    return stage_drive(stage) != NULL;
}

bool analysis_require_rest(Analysis *analysis)
{
    const Setting *stage = analysis_find_stage(analysis, is_driven);
    return !stage ||
           setting_report(setting_member(stage, stage_drive(stage)), analysis->err,
                          "this analysis needs a sample that is left alone; choose such a stage with --stage");
}

bool analysis_refuse_shear(Analysis *analysis, const char *quantity)
{
    const Setting *stage = analysis_find_stage(analysis, stage_shears);
    return !stage ||
           setting_report(setting_member(stage, "strain_rate"), analysis->err,
                          "%s cannot be told from the flow of a shear; choose another stage with --stage", quantity);
}

void analysis_check_settled(Analysis *analysis)
{
    if (!thermo_is_timed(&analysis->table))
        return;
    char names[LABEL_CAPACITY] = "";
    int used = 0;
    for (const char *const *name = THERMO_STATE_COLUMNS; *name; name++) {
        const double *values = columns_find(&analysis->table, *name);
        if (values && !md_series_is_settled(values, analysis->table.rows))
            used += snprintf(names + used, sizeof names - used, "%s%s", used > 0 ? ", " : "", *name);
    }
    if (used > 0)
        md_fail(analysis->warnings, MD_BAD_INPUT,
                "the run has not settled: its halves differ in %s; skip the start with --from, or run longer", names);
}

Finding *analysis_add_finding(Analysis *analysis, double value, double error, const char *unit, const char *format, ...)
{
    Finding *finding = &analysis->findings[analysis->finding_count++];
    *finding = (Finding){.value = value, .error = error, .unit = unit};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->name, sizeof finding->name, format, arguments);
    va_end(arguments);
    return finding;
}

void finding_add_remark(Finding *finding, const char *format, ...)
{
    size_t used = strlen(finding->remark);
    used += strlen(strncat(finding->remark + used, used > 0 ? "; " : "", sizeof finding->remark - used - 1));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->remark + used, sizeof finding->remark - used, format, arguments);
    va_end(arguments);
}

void finding_withhold(Finding *finding, const char *reason)
{
    finding->value = finding->error = NAN;
    snprintf(finding->remark, sizeof finding->remark, "%s", reason);
}

void analysis_doubt(Analysis *analysis, Finding *finding, const char *reason)
{
    if (!tool_given(analysis->tool, TAKES(FIT))) {
        finding_withhold(finding, reason);
        return;
    }
    md_fail(analysis->warnings, MD_BAD_INPUT, "%s is doubtful; at these lags %s", finding->name, reason);
    finding_add_remark(finding, "doubtful, since %s", reason);
}

void analysis_describe_columns(Analysis *analysis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(analysis->columns, sizeof analysis->columns, format, arguments);
    va_end(arguments);
}

void analysis_chart(Analysis *analysis, const char *title, const char *x_unit, const char *y_unit, int first, int count)
{
    const NamedColumn *columns = analysis->curve.columns;
    /* A total and its only part are the same curve. */
    analysis->chart = (Chart){.title = title,
                              .x_name = columns[0].name,
                              .x_unit = x_unit,
                              .y_name = columns[first].name,
                              .y_unit = y_unit,
                              .rows = analysis->curve.rows,
                              .x = columns[0].values,
                              .count = count == 2 ? 1 : count,
                              .curves = columns + first};
}

bool analysis_even_stretch(Analysis *analysis, const double *time, int64_t count, MdWindow *stretch)
{
    *stretch = md_series_even_stretch(time, count);
    const long long kept = stretch->last - stretch->first + 1;
    if (kept < 3)
        return md_fail(analysis->err, MD_BAD_INPUT,
                       "this needs 3 or more samples evenly spaced in time; widen the range, or write them more often");
    if (stretch->first > 1 || stretch->last < count - 2)
        md_fail(analysis->warnings, MD_BAD_INPUT,
                "the samples are unevenly spaced in time; only the %lld of %lld from time %g to %g are used", kept,
                (long long)count, time[stretch->first], time[stretch->last]);
    return true;
}

bool analysis_fit_window(Analysis *analysis, double interval, int64_t count, MdWindow *window)
{
    static const double ROUNDING = 1e-6;
    if (!tool_given(analysis->tool, TAKES(FIT))) {
        window->first = window->first > 1 ? window->first : 1;
        window->last = window->last > window->first ? window->last : window->first + 1;
        window->last = window->last < count ? window->last : count - 1;
        window->first = window->first < window->last ? window->first : window->last - 1;
        return true;
    }
    const double *fit = analysis->options->fit;
    const double first = ceil(fit[0] / interval - ROUNDING), last = floor(fit[1] / interval + ROUNDING);
    if (last <= first || last >= (double)count)
        return md_fail(analysis->err, MD_BAD_INPUT, "--fit must hold two or more lags: they are %g apart, up to %g",
                       interval, interval * (double)(count - 1));
    *window = (MdWindow){(int64_t)first, (int64_t)last};
    return true;
}

int64_t analysis_lag_count(const Analysis *analysis, double interval, int64_t usual, int64_t count)
{
    const double max = analysis->options->max;
    return (int64_t)fmin((double)count, max > 0 ? fmax(2, max / interval + 1 + 1e-6) : (double)usual);
}

void analysis_remark_on_window(const Analysis *analysis, Finding *finding, double interval, MdWindow window)
{
    snprintf(finding->remark, sizeof finding->remark, "lags %g to %g %s", interval * (double)window.first,
             interval * (double)window.last, analysis->labels->time);
}
