/* mdtool analyze: picks the analysis, and writes what it leaves. */
#include <math.h>
#include <string.h>

#include "io/input/syntax/hint.h"
#include "io/report/run_figures.h"
#include "tools/mdtool/analysis.h"

typedef struct {
    const char *name;
    ResultFile source;
    bool is_of_one_state; /* Then the stages that prepare that state are left out. */
    unsigned options;
    const char *meaning;
    bool (*run)(Analysis *analysis);
} Kind;

#define TAKES_FIT (TAKES(MAX) | TAKES(FIT) | TAKES(SUMMARY))
#define TAKES_MOTION (TAKES_FIT | TAKES(MEMORY) | TAKES(KEEP_DRIFT) | TAKES(MOLECULES))

static const Kind KINDS[] = {
    {"rdf", RESULT_TRAJECTORY, false,
     TAKES_STRUCTURE | TAKES(MAX) | TAKES(BINS) | TAKES(COORDINATION) | TAKES(BETWEEN) | TAKES(ALL_PAIRS) |
         TAKES(SUMMARY),
     "radial distribution functions and coordination numbers", analyze_rdf},
    {"sq", RESULT_TRAJECTORY, false, TAKES_STRUCTURE | TAKES(MAX) | TAKES(BINS), "static structure factors",
     analyze_sq},
    {"density", RESULT_TRAJECTORY, false, TAKES_STRUCTURE | TAKES(AXIS) | TAKES(BINS), "density profiles",
     analyze_density},
    {"msd", RESULT_TRAJECTORY, true, TAKES_MOTION, "mean squared displacement and diffusion", analyze_msd},
    {"vacf", RESULT_TRAJECTORY, true, TAKES_MOTION, "velocity autocorrelation and diffusion", analyze_vacf},
    {"chains", RESULT_TRAJECTORY, true, TAKES_STRUCTURE | TAKES(SUMMARY), "radius of gyration and end-to-end distance",
     analyze_chains},
    {"rmsd", RESULT_TRAJECTORY, false, TAKES(ATOMS) | TAKES(BY_RESIDUE) | TAKES(SUMMARY),
     "deviation from the first frame, and fluctuations by residue", analyze_rmsd},
    {"dielectric", RESULT_TRAJECTORY, true, TAKES(SUMMARY), "static permittivity, from the molecules' dipoles",
     analyze_dielectric},
    {"tension", RESULT_THERMO, true, TAKES(AXIS) | TAKES(SUMMARY), "surface tension of a slab", analyze_tension},
    {"thermo", RESULT_THERMO, true, 0, "means of thermo.csv, with error bars", analyze_thermo},
    {"conductivity", RESULT_FLUX, true, TAKES_FIT, "electrical conductivity, from flux.csv", analyze_conductivity},
    {"viscosity", RESULT_THERMO, true, TAKES_FIT, "shear viscosity, by Green-Kubo or under shear", analyze_viscosity},
    {"thermal-conductivity", RESULT_THERMO, true, TAKES_FIT, "by Green-Kubo, or between two baths",
     analyze_thermal_conductivity},
    {0},
};

void analyze_print_kinds(FILE *out)
{
    for (const Kind *kind = KINDS; kind->name; kind++)
        fprintf(out, "  %-23s%s\n", kind->name, kind->meaning);
    fputc('\n', out);
}

static void write_findings(const Analysis *analysis, FILE *out)
{
    fputs("quantity,value,error,unit,remark\n", out);
    for (int k = 0; k < analysis->finding_count; k++) {
        const Finding *finding = &analysis->findings[k];
        csv_put_text(out, finding->name);
        csv_put_number(out, finding->value);
        csv_put_number(out, finding->error);
        fprintf(out, ",%s,", finding->unit);
        csv_put_text(out, finding->remark);
        fputc('\n', out);
    }
}

static void note_findings(const Analysis *analysis)
{
    for (int k = 0; k < analysis->finding_count; k++) {
        const Finding *finding = &analysis->findings[k];
        if (isnan(finding->value))
            continue;
        tool_note(analysis->tool, "%s = %s%s%s (%s)", finding->name, rounded(finding->value, finding->error).text,
                  *finding->unit ? " " : "", finding->unit, finding->remark);
    }
}

static bool takes_last_stage(const Kind *kind, const Results *results)
{
    return kind->source != RESULT_TRAJECTORY ||
           (kind->is_of_one_state && setting_count(setting_member(results->input, "run")) > 1);
}

/* A summary that has no number to give fails. A curve is worth having without one. */
static bool report_withheld(Analysis *analysis)
{
    int withheld = 0;
    for (int k = 0; k < analysis->finding_count; k++)
        withheld += isnan(analysis->findings[k].value) != 0;
    const bool fails =
        withheld > 0 && withheld == analysis->finding_count && tool_given(analysis->tool, TAKES(SUMMARY));
    for (const Finding *finding = analysis->findings; finding < analysis->findings + analysis->finding_count; finding++)
        if (isnan(finding->value))
            md_fail(fails ? analysis->err : analysis->warnings, MD_BAD_INPUT, "no value for %s, since %s",
                    finding->name, finding->remark);
    return !fails;
}

static void note_range(const Kind *kind, const Analysis *analysis)
{
    const Frames *frames = &analysis->frames;
    if (kind->source != RESULT_TRAJECTORY) {
        const double *time = columns_find(&analysis->table, "time");
        tool_note(analysis->tool, "%s: time %g to %g %s", kind->name, time[0], time[analysis->table.rows - 1],
                  analysis->labels->time);
    } else if (frames->format == STRUCTURE_TRAJECTORY) {
        const bool mixes = !tool_given(analysis->tool, TAKES_RANGE) && !takes_last_stage(kind, analysis->results) &&
                           analysis->results->stage_count > 1;
        tool_note(analysis->tool, "%s: %lld frames, time %g to %g %s%s", kind->name, (long long)frames->count,
                  frames->marks[0].time, frames->marks[frames->count - 1].time, analysis->labels->time,
                  mixes ? ", of all stages (--stage picks one)" : "");
    }
}

static bool write_table(const Kind *kind, Analysis *analysis)
{
    Tool *tool = analysis->tool;
    const bool as_curve = analysis->curve.count > 0 && !tool_given(tool, TAKES(SUMMARY));
    AtomicFile file;
    if (!tool_begin_output(tool, tool->options.output, &file))
        return false;
    if (as_curve)
        csv_write(&analysis->curve, file.stream);
    else
        write_findings(analysis, file.stream);
    if (!tool_end_output(tool, &file, true))
        return false;
    note_range(kind, analysis);
    if (as_curve) {
        tool_note(tool, "columns: %s", analysis->columns);
        note_findings(analysis);
    }
    return true;
}

static bool write_plot(const Analysis *analysis, const char *path)
{
    AtomicFile file;
    if (!atomic_file_open(&file, path, analysis->err))
        return false;
    Figures figures = {.err = analysis->err, .charts = {analysis->chart}};
    if (analysis->curve.count == 0)
        add_thermo_figures(&figures, analysis->results, &analysis->table);
    if (!figures.has_failed)
        chart_write(file.stream, figures.charts, figures.count > 0 ? figures.count : 1);
    figures_free(&figures);
    return tool_end_output(analysis->tool, &file, !figures.has_failed);
}

static bool run(Tool *tool, const Kind *kind, const Results *results)
{
    const Options *options = &tool->options;
    Analysis *analysis = analysis_new(tool, results);
    const bool done = analysis && results_require(results, kind->source, &tool->err) &&
                      tool_spare_results(tool, results, options->output) &&
                      (takes_last_stage(kind, results) ? tool_select_last_stage(tool, results, &analysis->selection)
                                                       : tool_select(tool, results, 0, &analysis->selection)) &&
                      kind->run(analysis) && report_withheld(analysis) && write_table(kind, analysis) &&
                      (!options->plot || write_plot(analysis, options->plot));
    analysis_free(analysis);
    return done;
}

bool command_analyze(Tool *tool, const char *const *words)
{
    Hint hint = {.word = words[0]};
    const Kind *kind = KINDS;
    for (; kind->name && strcasecmp(kind->name, words[0]) != 0; kind++)
        hint_offer(&hint, kind->name);
    if (!kind->name)
        return md_fail(&tool->err, MD_BAD_INPUT, "unknown analysis `%s`; %s", words[0], hint_text(&hint));
    if (!options_check(&tool->options, kind->options | TAKES_RANGE | TAKES(OUTPUT) | TAKES(PLOT), kind->name,
                       &tool->err))
        return false;
    Results results;
    const bool done = results_open(&results, words[1], &tool->warnings, &tool->err) && run(tool, kind, &results);
    results_close(&results);
    return done;
}
