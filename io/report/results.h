/* An output folder, to be read. Its run may be under way, or may have been killed. */
#ifndef IO_REPORT_RESULTS_H
#define IO_REPORT_RESULTS_H

#include <limits.h>

#include "io/convert/frames.h"
#include "io/input/syntax/setting.h"
#include "io/report/columns.h"
#include "md/md.h"

typedef enum {
    RESULT_INPUT,
    RESULT_SUMMARY,
    RESULT_THERMO,
    RESULT_FLUX,
    RESULT_HEAT_FLUX,
    RESULT_PROFILE,
    RESULT_TRAJECTORY,
    RESULT_CHECKPOINT,
    RESULT_SWEEP, /* In place of all those, in a sweep's folder. */
    RESULT_REPORT,
    RESULT_COUNT
} ResultFile;

typedef struct {
    const char *name; /* Not owned. */
    bool is_folder;
    char path[RESULT_COUNT][PATH_MAX];
    char *input_text;
    Setting *input, *summary; /* Each is NULL if its file is missing or unreadable. */
    MdUnitSystem units;       /* MD_UNITS_COUNT if no file tells. */

    /* Stages count from 1. These are those that have begun, and the last with rows of dynamics; 0 if no file tells. */
    int stage_count, last_stage;
    int64_t *first_steps; /* And then where the latest ends at most. */
} Results;

/* `name` is a folder, or a file that then stands for the trajectory. Needs results_close either way. */
bool results_open(Results *results, const char *name, MdError *warnings, MdError *err);
void results_close(Results *results);

bool results_have(const Results *results, ResultFile file);

/* Fails, saying how a run comes to write the file, if it is missing. */
bool results_require(const Results *results, ResultFile file, MdError *err);

/* The trajectory, or else the checkpoint. */
const char *results_particles(const Results *results);

/* A group of the input's `output`, or NULL. */
const Setting *results_output(const Results *results, const char *name);

/* Of a column of thermo.csv. */
MdDimension results_dimension(const Results *results, const char *column);

/* Narrows a selection to the stage's own steps, which leave out the state that it started from. */
bool results_select_stage(const Results *results, int stage, Selection *selection, MdError *err);

/* False if the selection is known to have none of the stage's steps. */
bool results_may_select_stage(const Results *results, int stage, const Selection *selection);

/* Fails unless the table of this file has the columns of the NULL-terminated list `needed`. */
bool results_check_columns(const Results *results, ResultFile file, const Columns *table, const char *const *needed,
                           MdError *err);

/* The selected rows of a table, which must have those columns. */
bool results_read_table(const Results *results, ResultFile file, const char *const *needed, const Selection *selection,
                        Columns *table, MdError *warnings, MdError *err);

#endif
