/* A second thread that does one job at a time, so that files are written while the next steps run. */
#ifndef IO_OUTPUT_WORKER_H
#define IO_OUTPUT_WORKER_H

#include <pthread.h>
#include <stdatomic.h>

#include "md/error.h"

typedef bool WorkerJob(void *context, MdError *err);

/* Start from zero. What a job touches is the worker's from worker_start until worker_wait. */
typedef struct {
    pthread_t thread;
    bool running;
    int loop_threads;
    WorkerJob *job;
    void *context;
    atomic_bool failed;
    MdError error;
} Worker;

/* The job before must have been waited for. */
void worker_start(Worker *worker, WorkerJob *job, void *context);

/* Does the job in the calling thread, and reports as worker_wait does. */
bool worker_do_here(Worker *worker, WorkerJob *job, void *context, MdError *err);

/* Returns false, and adds to `err`, if a job has failed. */
bool worker_wait(Worker *worker, MdError *err);

/* The same without waiting: a job that is still running counts as well. */
bool worker_is_well(Worker *worker, MdError *err);

#endif
