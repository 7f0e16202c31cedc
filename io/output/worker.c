#include "io/output/worker.h"

#include <omp.h>

static void *do_job(void *argument)
{
    Worker *worker = argument;
    if (!worker->job(worker->context, &worker->error))
        atomic_store(&worker->failed, true);
    return NULL;
}

/* A new thread's loops would take all cores, whatever its starter was given. */
static void *do_job_aside(void *argument)
{
    omp_set_num_threads(((Worker *)argument)->loop_threads);
    return do_job(argument);
}

/* A thread for each job costs some 20 microseconds, far less than any frame, and needs no queue. */
void worker_start(Worker *worker, WorkerJob *job, void *context)
{
    worker->job = job;
    worker->context = context;
    worker->loop_threads = omp_get_max_threads();
    worker->running = pthread_create(&worker->thread, NULL, do_job_aside, worker) == 0;
    if (!worker->running)
        do_job(worker);
}

bool worker_do_here(Worker *worker, WorkerJob *job, void *context, MdError *err)
{
    worker->job = job;
    worker->context = context;
    do_job(worker);
    return worker_wait(worker, err);
}

bool worker_wait(Worker *worker, MdError *err)
{
    if (worker->running)
        pthread_join(worker->thread, NULL);
    worker->running = false;
    return !atomic_load(&worker->failed) || md_fail(err, MD_FAILURE, "%s", worker->error.text);
}

bool worker_is_well(Worker *worker, MdError *err)
{
    return !atomic_load(&worker->failed) || worker_wait(worker, err);
}
