/* mdtool plot: gathers what report.html shows. */
#include <math.h>

#include "io/report/page.h"
#include "io/report/sweep_page.h"
#include "md/analysis/geometry.h"
#include "tools/mdtool/topology.h"

/* g(r) is smooth by this many particles, summed over its frames, and a report should come at once. */
static const double RDF_PARTICLES = 2e6;

/* Thins out the selected frames evenly. The last frame stands in if there are none. */
static void thin_out_frames(Analysis *analysis)
{
    const Results *results = analysis->results;
    if (!results_have(results, RESULT_TRAJECTORY))
        return;
    Frames frames;
    MdError unheard = {0};
    if (frames_open(&frames, results->path[RESULT_TRAJECTORY], analysis->options->structure, &analysis->selection,
                    &unheard, &unheard)) {
        const double work = (double)frames.count * (double)frames.system->count;
        analysis->selection.start = frames.marks[0].index;
        analysis->selection.stride *= (int64_t)fmin(ceil(work / RDF_PARTICLES), (double)frames.count);
    } else {
        analysis->selection = selection_of_all();
        analysis->selection.start = -1;
    }
    frames_close(&frames, &unheard);
}

/* The checkpoint has all particles and their bonds, but that of a run under way lags behind the trajectory. */
static bool read_last_frame(Analysis *last)
{
    const Results *results = last->results;
    const bool has_ended = results->summary && results_have(results, RESULT_CHECKPOINT);
    const char *path = has_ended ? results->path[RESULT_CHECKPOINT] : results_particles(results);
    Frames *frames = &last->frames;
    last->units = results->units;
    last->err = last->warnings;
    if (!frames_open(frames, path, last->options->structure, NULL, &(MdError){0}, last->err) ||
        !(frames_read_last(frames) || frames_fail_empty(frames, last->err)))
        return false;
    if (frames->system->count > 0 && analysis_may_have_bonds(last) && analysis_find_molecules(last))
        md_wrap_molecules(&last->molecules, frames->system);
    else
        md_wrap_positions(frames->system);
    return true;
}

/* Damage to the other files costs the report their parts, not its curves. */
static void add_particles(Analysis *analysis, Analysis *last, Page *page)
{
    const bool has_frame = read_last_frame(last);
    page->system = has_frame ? last->frames.system : NULL;
    if (!has_frame && !analysis->results->summary)
        return;
    analysis->err = analysis->warnings;
    thin_out_frames(analysis);
    if (analyze_rdf_for_report(analysis))
        page->rdf = &analysis->chart;
    frames_close(&analysis->frames, analysis->warnings);
}

static bool end_page(Tool *tool, AtomicFile *file, bool is_whole, const char *path)
{
    const bool is_file = file->path != NULL;
    if (!tool_end_output(tool, file, is_whole))
        return false;
    if (is_file)
        tool_note(tool, "wrote %s", path);
    return true;
}

static bool report_run(Tool *tool, const Results *results, const char *path)
{
    const Selection all = selection_of_all();
    Analysis *analysis = analysis_new(tool, results), *last = analysis ? analysis_new(tool, results) : NULL;
    Columns thermo = {0};
    ProfileTable profile = {0};
    MdError repeated = {0};
    bool done = last && tool_select_last_stage(tool, results, &analysis->selection) &&
                analysis_read_thermo(analysis, THERMO_CHART_COLUMNS) &&
                results_read_table(results, RESULT_THERMO, THERMO_CHART_COLUMNS, &all, &thermo, &repeated, &tool->err);
    if (done) {
        Page page = {
            .results = results, .thermo = &thermo, .measured = &analysis->table, .warnings = tool->warnings.text};
        const Selection beside = analysis_selection_beside(analysis, &analysis->table);
        analysis_check_settled(analysis);
        if (results_have(results, RESULT_PROFILE) &&
            profile_table_read(&profile, results, &beside, &tool->warnings, &tool->warnings))
            page.profile = &profile;
        add_particles(analysis, last, &page);
        AtomicFile file;
        done = tool_begin_output(tool, path, &file) &&
               end_page(tool, &file, page_write(file.stream, &page, &tool->err), path);
        last->warnings = &repeated;
    }
    analysis_free(last);
    analysis_free(analysis);
    columns_free(&thermo);
    columns_free(&profile.rows);
    return done;
}

static bool report_sweep(Tool *tool, const Results *results, const char *path)
{
    if (tool_given(tool, TAKES_RANGE))
        return md_fail(&tool->err, MD_BAD_INPUT,
                       "a sweep's averages are those of the last stage; a range goes with one run's folder");
    AtomicFile file;
    return tool_begin_output(tool, path, &file) &&
           end_page(tool, &file, sweep_page_write(file.stream, results, &tool->warnings, &tool->err), path);
}

bool command_plot(Tool *tool, const char *const *words)
{
    Results results;
    const char *path = tool->options.output ? tool->options.output : results.path[RESULT_REPORT];
    const bool done = results_open(&results, words[0], &tool->warnings, &tool->err) &&
                      tool_spare_results(tool, &results, path) &&
                      (results_have(&results, RESULT_SWEEP) ? report_sweep : report_run)(tool, &results, path);
    results_close(&results);
    return done;
}
