/* A second thread that does jobs in turn, so that files are written while the next steps run. */
#ifndef IO_OUTPUT_WORKER_H
#define IO_OUTPUT_WORKER_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#include "md/error.h"

typedef bool WorkerJob(void *context, MdError *err);

/* One that runs, and one that is ready, so that the thread need not wait to be woken. */
enum { WORKER_JOBS = 2 };

/* Start from zero, and end with worker_stop. What a job touches is the worker's until it has been waited for. After a
 * job has failed, no other runs. */
typedef struct {
    pthread_t thread;
    bool has_thread, is_stopping;
    int loop_threads;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct {
        WorkerJob *run;
        void *context;
    } jobs[WORKER_JOBS];
    int64_t given, done;
    atomic_bool failed;
    MdError error;
} Worker;

/* There must be room for it. */
void worker_start(Worker *worker, WorkerJob *job, void *context);

/* Does the job in the calling thread, after the others, and reports as worker_wait does. */
bool worker_do_here(Worker *worker, WorkerJob *job, void *context, MdError *err);

/* Waits for all jobs. Returns false, and adds to `err`, if one has failed. */
bool worker_wait(Worker *worker, MdError *err);

/* The same, until fewer than WORKER_JOBS are left. */
bool worker_wait_for_room(Worker *worker, MdError *err);

/* The same without waiting: a job that is still running counts as well. */
bool worker_is_well(Worker *worker, MdError *err);

/* Like worker_wait, and ends the thread. */
bool worker_stop(Worker *worker, MdError *err);

#endif
