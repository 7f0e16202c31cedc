/* mdtool plot: gathers what report.html shows. */
#include <math.h>

#include "io/report/page.h"
#include "md/analysis/geometry.h"
#include "tools/mdtool/analysis.h"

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

/* Damage to the particles' files costs the report its picture and g(r), not its curves. */
static void add_particles(Analysis *analysis, Frames *last, Page *page)
{
    MdError unheard = {0};
    if (!frames_open(last, results_particles(analysis->results), analysis->options->structure, NULL, &unheard,
                     analysis->warnings) ||
        !(frames_read_last(last) || frames_fail_empty(last, analysis->warnings)))
        return;
    md_wrap_positions(last->system);
    page->system = last->system;
    analysis->err = analysis->warnings;
    thin_out_frames(analysis);
    if (analyze_rdf_for_report(analysis))
        page->rdf = &analysis->chart;
    frames_close(&analysis->frames, analysis->warnings);
}

static bool write_page(Tool *tool, const Page *page, const char *path)
{
    AtomicFile file;
    if (!tool_begin_output(tool, path, &file))
        return false;
    const bool is_file = file.path != NULL;
    if (!tool_end_output(tool, &file, page_write(file.stream, page, &tool->err)))
        return false;
    if (is_file)
        tool_note(tool, "wrote %s", path);
    return true;
}

static bool write_report(Tool *tool, const Results *results, Analysis *analysis)
{
    const char *path = tool->options.output ? tool->options.output : results->path[RESULT_REPORT];
    const Selection all = selection_of_all();
    Columns thermo = {0};
    Frames last = {0};
    MdError repeated = {0};
    Page page = {.results = results, .thermo = &thermo, .measured = &analysis->table, .warnings = tool->warnings.text};
    bool done = tool_spare_results(tool, results, path) &&
                tool_select_last_stage(tool, results, &analysis->selection) &&
                analysis_read_thermo(analysis, THERMO_CHART_COLUMNS) &&
                results_read_table(results, RESULT_THERMO, THERMO_CHART_COLUMNS, &all, &thermo, &repeated, &tool->err);
    if (done) {
        analysis_check_settled(analysis);
        add_particles(analysis, &last, &page);
        done = write_page(tool, &page, path);
    }
    frames_close(&last, &repeated);
    columns_free(&thermo);
    return done;
}

bool command_plot(Tool *tool, const char *const *words)
{
    Results results;
    Analysis *analysis = NULL;
    const bool done = results_open(&results, words[0], &tool->warnings, &tool->err) &&
                      (analysis = analysis_new(tool, &results)) && write_report(tool, &results, analysis);
    analysis_free(analysis);
    results_close(&results);
    return done;
}
