/* What a run shows as it goes: a table, with a progress bar below it on a terminal and plain lines in a log. */
#ifndef TOOLS_MDRUN_DISPLAY_H
#define TOOLS_MDRUN_DISPLAY_H

#include "io/run/run.h"

typedef struct {
    bool quiet, on_terminal;
    bool is_mute; /* Even problems are left to another rank. */
    bool shows_bar, needs_heading;
    double start_clock; /* For the time left. */
    double progress_clock, flush_clock;
} Display;

Display display_start(bool quiet, bool is_mute);

void display_begin(Display *display, const Run *run, const RunNews *news);
void display_row(void *display, const Run *run, const MdThermo *thermo);
void display_news(Display *display, const Run *run, const RunNews *news);

/* `stop_reason` is NULL if the run has finished. */
void display_end(Display *display, const Run *run, const char *stop_reason);

/* Prints each line of `problems` to standard error after "mdrun: LABEL: ", and empties it. */
void display_problems(Display *display, const char *label, MdError *problems);

#endif
