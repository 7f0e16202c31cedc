/* summary.json: what ran, how fast, and the averages of thermo.csv. */
#ifndef IO_OUTPUT_SUMMARY_H
#define IO_OUTPUT_SUMMARY_H

#include "io/output/tables.h"

typedef enum { ENDING_FINISHED, ENDING_STOPPED, ENDING_RERUN } Ending;

/* What the ranks have exchanged since they started, on average. */
typedef struct {
    double bytes_per_step, messages_per_step; /* Not finite without steps. */
    double seconds;
    double fewest_particles, most_particles, ghosts; /* At the latest list build. */
} Communication;

typedef struct {
    Ending ending;
    const MdModel *model;
    const MdDevice *device;
    const MdPlan *plan;
    int64_t rebuilds;
    int stage_count; /* Those that have begun. A rerun is one stage, whose steps are the frames. */
    const StageRecord *records;
    Communication communication;
} Summary;

/* The sum of the stages. */
StageRecord summary_total(const Summary *summary);

/* The particles that each step ends with, summed over the steps of a stage or of the total. */
double summary_particle_steps(const MdModel *model, const StageRecord *record);

/* Over the dynamics among `count` stages from `first` on. 0 if there is none, and outside `real` units. */
double summary_ns_per_day(const Summary *summary, int first, int count);

bool summary_write(const char *path, const Summary *summary, const CsvTable *table, MdError *err);

#endif
