/* What the pages of a run and of a sweep share. A page is one file, with no scripts and nothing to fetch. */
#ifndef IO_REPORT_HTML_H
#define IO_REPORT_HTML_H

#include "io/report/chart.h"

/* `text` may be NULL. */
void html_put_element(FILE *out, const char *before, const char *text, const char *after);

/* Writes up to the line below the heading, which is the caller's; html_begin_sections follows it. */
void html_begin(FILE *out, const char *folder);
void html_begin_sections(FILE *out, const char *warnings);

void html_put_charts(FILE *out, const Chart *charts, int count);

/* `settings` may be NULL. */
void html_end(FILE *out, const char *title, const char *settings);

#endif
