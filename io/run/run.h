/* A simulation together with its output folder. The caller drives it, and so decides what to show and when to stop:
 *
 *     run_open; run_begin; while (!run_is_finished) run_advance; run_end; run_close
 *
 * On several ranks all ranks make these calls, and the caller must see to it that they stop together. */
#ifndef IO_RUN_RUN_H
#define IO_RUN_RUN_H

#include "io/run/resume.h"

typedef struct {
    const char *folder;
    bool overwrite, restart;
    const char *checkpoint; /* With `restart`: a file to use in place of the folder's, or NULL. */
    const char *rerun;      /* A trajectory whose frames are evaluated in place of the stages, or NULL. */
} RunRequest;

/* What one call did. */
typedef struct {
    bool began_stage, ended_stage;
    bool wrote_row;
    MdThermo thermo; /* Set with a row, and as a minimisation ends. */
} RunNews;

typedef struct Rerun Rerun;

typedef struct Run Run;
struct Run {
    /* May be set after run_open. It is told of the rows of thermo.csv that come before a call's last step. */
    void (*show_row)(void *display, const Run *run, const MdThermo *thermo);
    void *display;

    RunRequest request;
    const Input *input;
    const MdDevice *device;
    MdPlan plan;
    Outputs outputs;
    MdSimulation *simulation;
    ResumeSource source;
    StageRecord *records; /* [stage] */
    Rerun *rerun;

    bool has_unsaved_steps;
    double checkpoint_clock; /* When the latest checkpoint was taken. */
    double lap_clock;        /* Up to here, time and `lap_usage` are in the records. */
    MdUsage lap_usage;
    int64_t most_steps; /* For the next call of the engine. */

    MdUsage start_usage; /* As run_begin ended. */
    double start_steps;
    Communication communication; /* Set by run_end. */
};

/* Does all that can be refused as bad input, and writes nothing. Needs run_close either way. */
bool run_open(Run *run, const Input *input, const MdDevice *device, RunRequest request, MdError *warnings,
              MdError *err);

/* Takes the folder and writes the first files. */
bool run_begin(Run *run, RunNews *news, MdError *warnings, MdError *err);

bool run_is_finished(const Run *run);

/* Goes on to the next frame or checkpoint, or for about `seconds` if that comes first. */
bool run_advance(Run *run, double seconds, RunNews *news, MdError *err);

/* Writes the last files of a run that has finished, or that is to be restarted from here. */
bool run_end(Run *run, MdError *err);

/* Afterwards `outputs.safe_step` tells what a restart would find. */
bool run_close(Run *run, MdError *err);

Summary run_summary(const Run *run);

/* Steps, or frames of a rerun. The total counts an unfinished minimisation at its longest. */
void run_count_steps(const Run *run, double *done, double *total);

#endif
