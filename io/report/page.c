#include "io/report/page.h"

#include <string.h>

#include "io/report/html.h"
#include "io/report/markup.h"
#include "io/report/picture.h"
#include "io/report/quantities.h"
#include "io/report/run_figures.h"
#include "md/analysis/series.h"

static void put_heading(FILE *out, const Page *page)
{
    const Setting *summary = page->results->summary;
    html_begin(out, page->results->name);
    if (summary)
        fprintf(out, "%.0f particles · ", setting_real(summary, "particles"));
    const int64_t last = page->thermo->rows - 1;
    fprintf(out, "%.0f steps · %.6g %s · %s units · %s", columns_find(page->thermo, "step")[last],
            columns_find(page->thermo, "time")[last], unit_labels(page->results->units)->time,
            md_units(page->results->units)->name, setting_integer(summary, "finished") ? "finished" : "not finished");
    if (summary)
        html_put_element(out, " · mdrun ", setting_text(summary, "version"), "");
    html_begin_sections(out, page->warnings);
}

/* A minimisation has no averages, only its end. */
static void put_averages(FILE *out, const Page *page)
{
    const Columns *table = page->measured;
    const double *step = columns_find(table, "step");
    const int64_t first = thermo_is_timed(table) ? 0 : table->rows - 1, rows = table->rows - first;
    fprintf(out, "<section><h2>%s</h2>\n<table><tr><th><th>%s<th>unit<th>\n", rows > 1 ? "Averages" : "Last state",
            rows > 1 ? "mean ± error" : "value");
    for (const NamedColumn *column = table->columns; column < table->columns + table->count; column++) {
        const MdDimension dimension = results_dimension(page->results, column->name);
        const MdEstimate estimate = md_series_estimate(column->values + first, rows);
        const bool is_idle = estimate.mean == 0 && estimate.deviation == 0 && strchr(column->name, '_');
        if (!thermo_is_headline(column->name, dimension) || is_idle)
            continue;
        html_put_element(out, "<tr><td>", column->name, "");
        fprintf(out, "<td>%s<td>%s<td>%s\n", rounded(estimate.mean, estimate.error).text,
                dimension_unit(page->results->units, dimension), rows > 1 ? thermo_remark(column->values, rows) : "");
    }
    if (rows > 1)
        fprintf(out,
                "</table>\n<p>Over %lld rows, from step %.0f to %.0f. Errors are from block averages.</p></section>\n",
                (long long)rows, step[0], step[rows - 1]);
    else
        fprintf(out, "</table>\n<p>At step %.0f.</p></section>\n", step[first]);
}

static bool put_picture(FILE *out, const Page *page, MdError *err)
{
    fputs("<section><h2>Last frame</h2>\n", out);
    const bool drawn = picture_write(out, page->system, page->results->units, err);
    fputs("</section>\n", out);
    return drawn;
}

static void put_timing(FILE *out, const Setting *summary)
{
    const Setting *phases = setting_member(summary, "phase_seconds"), *stages = setting_member(summary, "stages");
    const double total = setting_real(summary, "loop_seconds");
    fputs("<section><h2>Where the time went</h2>\n<table><tr><th>phase<th>seconds<th>share<th style=\"width:45%\">\n",
          out);
    for (int k = 0; phases && k < phases->count; k++) {
        const double seconds = phases->items[k]->real, percent = total > 0 ? 100 * seconds / total : 0;
        html_put_element(out, "<tr><td>", phases->items[k]->name, "");
        fprintf(out, "<td>%.3g<td>%.0f%%<td><div class=\"bar\" style=\"width:%.1f%%\"></div>\n", seconds, percent,
                percent);
    }
    fputs("</table>\n<table><tr><th>stage<th>steps<th>seconds<th>particle-steps/s\n", out);
    for (int k = 0; k < setting_count(stages); k++) {
        const Setting *stage = setting_item(stages, k);
        fprintf(out, "<tr><td>%d. ", k + 1);
        markup_put_text(out, setting_text(stage, "kind") ? setting_text(stage, "kind") : "");
        fprintf(out, "<td>%.0f<td>%.3g<td>%.3g\n", setting_real(stage, "steps"), setting_real(stage, "loop_seconds"),
                setting_real(stage, "particle_steps_per_second"));
    }
    html_put_element(out, "</table>\n<p>Device: ", setting_text(summary, "device_name"), ". ");
    fprintf(out, "Threads: %.0f. Neighbour-list rebuilds: %.0f.</p></section>\n", setting_real(summary, "threads"),
            setting_real(summary, "rebuilds"));
}

bool page_write(FILE *out, const Page *page, MdError *err)
{
    put_heading(out, page);
    put_averages(out, page);
    if (page->system && !put_picture(out, page, err))
        return false;
    Figures figures = {.err = err};
    if (page->profile)
        add_profile_figures(&figures, page->results, page->profile);
    add_thermo_figures(&figures, page->results, page->thermo);
    add_drift_figure(&figures, page->results, page->measured);
    if (!figures.has_failed)
        html_put_charts(out, figures.charts, figures.count);
    figures_free(&figures);
    html_put_charts(out, page->rdf, page->rdf ? 1 : 0);
    if (page->results->summary)
        put_timing(out, page->results->summary);
    html_end(out, "Settings", page->results->input_text);
    return !figures.has_failed;
}
