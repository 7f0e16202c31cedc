#include "io/report/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/report/markup.h"
#include "io/report/picture.h"
#include "io/report/quantities.h"
#include "md/analysis/series.h"

static const char STYLE[] =
    "body{font:15px/1.45 "
    "system-ui,sans-serif;color:#222;background:#f4f5f7;max-width:1240px;margin:auto;padding:16px}\n"
    "h1{margin:8px 0 0;overflow-wrap:anywhere}h2{font-size:16px;margin:4px 0 10px}\n"
    "main{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,460px),1fr));gap:16px}\n"
    "section{background:#fff;border:1px solid #dde1e6;border-radius:6px;padding:12px 16px;overflow-x:auto}\n"
    "svg{width:100%;height:auto}img{display:block;width:100%;max-width:400px;margin:auto}\n"
    "table{border-collapse:collapse;width:100%;margin-bottom:12px;font-variant-numeric:tabular-nums}\n"
    "td,th{text-align:left;padding:4px 10px 4px 0;border-bottom:1px solid #e4e7eb}\n"
    "i{display:inline-block;width:12px;height:12px;border-radius:6px;margin:0 5px 0 12px}\n"
    ".bar{height:12px;background:#0072b2}.wide{grid-column:1/-1}pre{margin:0;white-space:pre-wrap}\n"
    ".warning{background:#fff6e0;border-color:#e69f00}p{color:#555}\n";

static void put_element(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    markup_put_text(out, text ? text : "");
    fputs(after, out);
}

static void put_heading(FILE *out, const Page *page)
{
    const Setting *summary = page->results->summary;
    char *whole = realpath(page->results->name, NULL);
    const char *name = whole ? strrchr(whole, '/') + 1 : page->results->name;
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          out);
    put_element(out, "<title>", name, "</title>\n");
    fprintf(out, "<style>\n%s</style>\n", STYLE);
    put_element(out, "<h1>", name, "</h1>\n<p>");
    free(whole);
    if (summary)
        fprintf(out, "%.0f particles · ", setting_real(summary, "particles"));
    const int64_t last = page->thermo->rows - 1;
    fprintf(out, "%.0f steps · %.6g %s · %s units · %s", columns_find(page->thermo, "step")[last],
            columns_find(page->thermo, "time")[last], unit_labels(page->results->units)->time,
            md_units(page->results->units)->name, setting_integer(summary, "finished") ? "finished" : "not finished");
    if (summary)
        put_element(out, " · mdrun ", setting_text(summary, "version"), "");
    fputs("</p>\n<main>\n", out);
    if (*page->warnings)
        put_element(out, "<section class=\"wide warning\"><h2>Warnings</h2><pre>", page->warnings,
                    "</pre></section>\n");
}

static void put_averages(FILE *out, const Page *page)
{
    const Columns *rows = page->measured;
    const double *step = columns_find(rows, "step");
    fputs("<section><h2>Averages</h2>\n<table><tr><th><th>mean<th>error<th>unit<th>\n", out);
    for (const char *const *name = THERMO_CHART_COLUMNS; *name; name++) {
        const double *values = columns_find(rows, *name);
        const MdEstimate estimate = md_series_estimate(values, rows->rows);
        fprintf(out, "<tr><td>%s<td>%.7g<td>± %.2g<td>%s<td>%s\n", *name, estimate.mean, estimate.error,
                dimension_unit(page->results->units, results_dimension(page->results, *name)),
                thermo_remark(values, rows->rows));
    }
    fprintf(out, "</table>\n<p>Over %lld rows, from step %.0f to %.0f. Errors are from block averages.</p></section>\n",
            (long long)rows->rows, step[0], step[rows->rows - 1]);
}

static bool put_picture(FILE *out, const MdSystem *system, MdError *err)
{
    fputs("<section><h2>Last frame</h2>\n<img alt=\"The particles in their box\" src=\"", out);
    const bool drawn = picture_write(out, system, err);
    fputs("\">\n", out);
    for (int k = 0; k < system->species_count; k++) {
        fprintf(out, "<i style=\"background:#%06x\"></i>", markup_colour(k));
        put_element(out, "", system->species[k].name, "\n");
    }
    fputs("</section>\n", out);
    return drawn;
}

static void put_chart(FILE *out, const Chart *chart)
{
    fputs("<section>", out);
    chart_write(out, chart, 1);
    fputs("</section>\n", out);
}

/* Over the measured rows only: the conserved quantity jumps where a stage draws new velocities. */
static bool put_drift(FILE *out, const Page *page, MdError *err)
{
    const UnitLabels *labels = unit_labels(page->results->units);
    const double *conserved = columns_find(page->measured, "conserved"), *time = columns_find(page->measured, "time");
    const double particles = setting_real(page->results->summary, "particles");
    Columns drift = {.rows = page->measured->rows};
    double *change = columns_add(&drift, err, "drift");
    for (int64_t row = 0; change && row < drift.rows; row++)
        change[row] = (conserved[row] - conserved[0]) / fmax(1, particles);
    if (change && time[drift.rows - 1] > time[0]) {
        char title[LABEL_CAPACITY];
        snprintf(title, sizeof title, "Drift: %.2g %s%s", md_series_slope(time, change, (MdWindow){0, drift.rows - 1}),
                 labels->drift, particles > 0 ? " per particle" : "");
        put_chart(out, &(Chart){.title = title,
                                .x_name = "time",
                                .x_unit = labels->time,
                                .y_name = "change of conserved energy",
                                .y_unit = labels->energy,
                                .rows = drift.rows,
                                .x = time,
                                .count = 1,
                                .curves = drift.columns});
    }
    columns_free(&drift);
    return change != NULL;
}

static void put_timing(FILE *out, const Setting *summary)
{
    const Setting *phases = setting_member(summary, "phase_seconds"), *stages = setting_member(summary, "stages");
    const double total = setting_real(summary, "loop_seconds");
    fputs("<section><h2>Where the time went</h2>\n<table><tr><th>phase<th>seconds<th>share<th style=\"width:45%\">\n",
          out);
    for (int k = 0; phases && k < phases->count; k++) {
        const double seconds = phases->items[k]->real, percent = total > 0 ? 100 * seconds / total : 0;
        put_element(out, "<tr><td>", phases->items[k]->name, "");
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
    put_element(out, "</table>\n<p>Device: ", setting_text(summary, "device_name"), ". ");
    fprintf(out, "Threads: %.0f. Neighbour-list rebuilds: %.0f.</p></section>\n", setting_real(summary, "threads"),
            setting_real(summary, "rebuilds"));
}

bool page_write(FILE *out, const Page *page, MdError *err)
{
    put_heading(out, page);
    put_averages(out, page);
    if (page->system && !put_picture(out, page->system, err))
        return false;
    ThermoCharts thermo;
    thermo_charts(&thermo, page->thermo, page->results->units);
    for (int k = 0; k < thermo.count; k++)
        put_chart(out, &thermo.charts[k]);
    if (!put_drift(out, page, err))
        return false;
    if (page->rdf)
        put_chart(out, page->rdf);
    if (page->results->summary)
        put_timing(out, page->results->summary);
    if (page->results->input_text)
        put_element(out, "<section class=\"wide\"><h2>Settings</h2><pre>", page->results->input_text,
                    "</pre></section>\n");
    fputs("</main>\n</html>\n", out);
    return true;
}
