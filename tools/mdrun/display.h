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

/* Warns if the stage that has just ended is a minimisation that fell short. */
void display_judge_minimum(const Run *run, const MdThermo *thermo, MdError *warnings);

typedef struct {
    double at_start, done, total; /* Steps of a run, or particle-steps of a sweep. */
    int runs_ended, runs;         /* Of a sweep. */
} Progress;

/* Call it as often as you like; it goes by the clock. */
void display_progress(Display *display, Progress progress);
void display_erase_bar(Display *display);

/* A cell of a table, after a space. A number has seven digits, or as many as fit. */
void display_cell(int width, double value);
void display_text(int width, const char *text);

/* In characters, not bytes, as a unit may hold "Å" or "³". */
int display_text_width(const char *text);

enum { DURATION_CAPACITY = 32 };
const char *display_duration(double seconds, char text[DURATION_CAPACITY]);

#endif
