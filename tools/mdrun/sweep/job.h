/* One member, run from its input to its last file by a thread of its own. */
#ifndef TOOLS_MDRUN_SWEEP_JOB_H
#define TOOLS_MDRUN_SWEEP_JOB_H

#include <pthread.h>
#include <stdatomic.h>

#include "tools/mdrun/sweep/members.h"

/* What a rank's jobs and their starter tell each other. */
typedef struct {
    atomic_bool must_stop, is_out_of_time;
    atomic_int setting_up; /* Jobs on a GPU wait for 0 before their first step. */
} Crew;

typedef struct {
    /* Set by the starter. */
    const Members *members;
    Crew *crew;
    int member, slots, threads;

    _Atomic double steps_done;
    atomic_bool has_ended;

    /* The job's until job_join, as is the member's outcome. */
    pthread_t thread;
    bool has_thread;
    double particle_steps; /* Taken by this job. */
    MdError warnings, err;
} Job;

/* A job that cannot start ends at once, as a failure. */
void job_start(Job *job);
void job_join(Job *job);

void job_sleep(double seconds);

#endif
