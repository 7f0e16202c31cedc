#include "io/report/html.h"

#include <stdlib.h>
#include <string.h>

#include "io/report/markup.h"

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
    ".warning{background:#fff6e0;border-color:#e69f00}p,small{color:#555}\n";

void html_put_element(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    markup_put_text(out, text ? text : "");
    fputs(after, out);
}

void html_begin(FILE *out, const char *folder)
{
    char *whole = realpath(folder, NULL);
    const char *name = whole ? strrchr(whole, '/') + 1 : folder;
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          out);
    html_put_element(out, "<title>", name, "</title>\n");
    fprintf(out, "<style>\n%s</style>\n", STYLE);
    html_put_element(out, "<h1>", name, "</h1>\n<p>");
    free(whole);
}

void html_begin_sections(FILE *out, const char *warnings)
{
    fputs("</p>\n<main>\n", out);
    if (*warnings)
        html_put_element(out, "<section class=\"wide warning\"><h2>Warnings</h2><pre>", warnings, "</pre></section>\n");
}

void html_put_charts(FILE *out, const Chart *charts, int count)
{
    for (int k = 0; k < count; k++) {
        fputs("<section>", out);
        chart_write(out, &charts[k], 1);
        fputs("</section>\n", out);
    }
}

void html_end(FILE *out, const char *title, const char *settings)
{
    if (settings) {
        fprintf(out, "<section class=\"wide\"><h2>%s</h2>", title);
        html_put_element(out, "<pre>", settings, "</pre></section>\n");
    }
    fputs("</main>\n</html>\n", out);
}
