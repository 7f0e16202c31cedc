/* The command line. */
#ifndef TOOLS_MDRUN_OPTIONS_H
#define TOOLS_MDRUN_OPTIONS_H

#include "io/run/run.h"

typedef enum { ACTION_RUN, ACTION_CHECK, ACTION_HELP, ACTION_VERSION, ACTION_REFERENCE } Action;

typedef struct {
    Action action;
    InputRequest input;
    MdDeviceRequest device;
    RunRequest run;
    double max_seconds; /* Infinite unless given. */
    bool quiet;
    int sweep_count;
    const char **sweeps; /* PATH=[A, B, ...] */

    const char **overrides;
    char default_folder[PATH_MAX];
} Options;

/* Needs options_free either way. */
bool options_parse(Options *options, int argc, char **argv, MdError *err);
void options_free(Options *options);

void options_print_help(FILE *out);

#endif
