/* What a single run and a sweep have in common: the options, the problems met, and when to stop. */
#ifndef TOOLS_MDRUN_PROGRAM_H
#define TOOLS_MDRUN_PROGRAM_H

#include "tools/mdrun/display.h"
#include "tools/mdrun/options.h"

typedef struct {
    MdComm *comm;
    Options options;
    double deadline;
    Display display;
    MdDevice device;
    const char *stop_reason; /* Why the ranks have agreed to stop early, or NULL. */
    MdError warnings, err;

    /* Of a single run. */
    Input input;
    Run run;
    bool has_checkpoint; /* In the folder, once the run is closed. */
} Program;

void program_show_warnings(Program *program);

/* Until `run` must stop, to have its checkpoint written by the deadline. */
double program_seconds_left(const Program *program, const Run *run);

/* For the next run_advance. */
double program_seconds_for_call(const Program *program, const Run *run);

/* Sets `stop_reason` on all ranks if one is out of time or has had a signal. */
bool program_agree_on_stop(Program *program, bool is_out_of_time);

/* A rank that left at once would take the others down with it, so ranks look for signals between their tasks. */
bool program_set_up_goes_on(Program *program);

#endif
