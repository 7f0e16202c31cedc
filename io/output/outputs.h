/* All the files of a run, written in an order that lets it restart wherever it dies.
 * On several ranks all ranks make these calls, and the root rank writes. */
#ifndef IO_OUTPUT_OUTPUTS_H
#define IO_OUTPUT_OUTPUTS_H

#include "io/output/folder.h"
#include "io/output/summary.h"
#include "io/output/worker.h"
#include "io/store/trajectory_writer.h"

enum { SAVE_FRAME = 1, SAVE_CHECKPOINT = 2 };

typedef struct Outputs Outputs;

/* A job of the worker. */
typedef struct {
    Outputs *outputs;
    int what; /* A sum of SAVE_*. */
    MdFrame frame;
} Saving;

struct Outputs {
    const Input *input;
    Folder folder;
    CsvTable tables[TABLE_COUNT]; /* Zeroed where the input asks for none. */
    ProfileAverage profile;
    int64_t last_frame_step;       /* Handed to the worker; -1 for none. */
    int64_t safe_step;             /* Of the latest whole checkpoint in the folder, or -1. Read it after waiting. */
    _Atomic double saving_seconds; /* What that checkpoint took. */

    /* The worker's, while it runs. */
    Worker worker;
    Saving savings[WORKER_JOBS], *saving; /* They take turns, and `saving` is the latest. */
    TrajectoryWriter trajectory;
    Checkpoint snapshot;
};

/* Writes nothing yet; see folder_open. Needs outputs_close either way. */
bool outputs_open(Outputs *outputs, const Input *input, const MdPlan *plan, const char *folder, const char *also_read,
                  MdError *err);
bool outputs_close(Outputs *outputs, MdError *err);

/* Host memory that the outputs need beyond one MdState. */
double outputs_host_bytes(const Input *input);

/* Writes input.cfg and the topology, and cuts earlier rows and frames back to the given steps, in `stage`. */
bool outputs_begin(Outputs *outputs, int64_t stage, const int64_t last_row[TABLE_COUNT], int64_t last_frame,
                   MdError *warnings, MdError *err);

/* Counts crossings from the present state, unless a checkpoint or an earlier call has said from where. */
bool outputs_mark_start(Outputs *outputs, MdSimulation *simulation, MdError *err);

/* The second measures a row now, and takes its step and time from `thermo`. Of a profile, the first takes a sample and
 * writes the rows that are due, and the second only writes them. */
bool outputs_append_row(Outputs *outputs, const MdRow *row, MdError *err);
bool outputs_measure_row(Outputs *outputs, TableId table, MdSimulation *simulation, const MdThermo *thermo,
                         MdError *err);

bool outputs_sample_profile(Outputs *outputs, MdSimulation *simulation, int64_t step, MdError *err);

/* Reads a frame into `saving`, the state into `snapshot`, or both, once the worker is done with what they held. `what`
 * is a sum of SAVE_*. */
bool outputs_take_snapshot(Outputs *outputs, MdSimulation *simulation, int what, MdError *err);

/* Starts writing the snapshot; on several ranks it also finishes. `records` may be NULL if it is not for a checkpoint.
 */
bool outputs_save_snapshot(Outputs *outputs, const StageRecord *records, MdError *err);

bool outputs_write_final(Outputs *outputs, MdSimulation *simulation, MdError *err);

#endif
