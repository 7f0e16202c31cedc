#include "io/output/worker.h"

#include <omp.h>

static void do_job(Worker *worker, WorkerJob *job, void *context)
{
    if (!atomic_load(&worker->failed) && !job(context, &worker->error))
        atomic_store(&worker->failed, true);
}

static void *do_jobs(void *argument)
{
    Worker *worker = argument;
    omp_set_num_threads(worker->loop_threads); /* A new thread would take all cores, whatever its starter was given. */
    pthread_mutex_lock(&worker->lock);
    while (worker->done < worker->given || !worker->is_stopping) {
        if (worker->done == worker->given) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        const int64_t turn = worker->done % WORKER_JOBS;
        pthread_mutex_unlock(&worker->lock);
        do_job(worker, worker->jobs[turn].run, worker->jobs[turn].context);
        pthread_mutex_lock(&worker->lock);
        worker->done++;
        pthread_cond_signal(&worker->changed);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

static bool start_thread(Worker *worker)
{
    *worker = (Worker){
        .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .loop_threads = omp_get_max_threads()};
    return worker->has_thread = pthread_create(&worker->thread, NULL, do_jobs, worker) == 0;
}

void worker_start(Worker *worker, WorkerJob *job, void *context)
{
    if (!worker->has_thread && (atomic_load(&worker->failed) || !start_thread(worker))) {
        do_job(worker, job, context);
        return;
    }
    pthread_mutex_lock(&worker->lock);
    const int64_t turn = worker->given++ % WORKER_JOBS;
    worker->jobs[turn].run = job;
    worker->jobs[turn].context = context;
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_signal(&worker->changed);
}

static void wait_until_left(Worker *worker, int jobs)
{
    if (!worker->has_thread)
        return;
    pthread_mutex_lock(&worker->lock);
    while (worker->given - worker->done > jobs)
        pthread_cond_wait(&worker->changed, &worker->lock);
    pthread_mutex_unlock(&worker->lock);
}

bool worker_is_well(Worker *worker, MdError *err)
{
    return !atomic_load(&worker->failed) || md_fail(err, MD_FAILURE, "%s", worker->error.text);
}

bool worker_do_here(Worker *worker, WorkerJob *job, void *context, MdError *err)
{
    wait_until_left(worker, 0);
    do_job(worker, job, context);
    return worker_is_well(worker, err);
}

bool worker_wait(Worker *worker, MdError *err)
{
    wait_until_left(worker, 0);
    return worker_is_well(worker, err);
}

bool worker_wait_for_room(Worker *worker, MdError *err)
{
    wait_until_left(worker, WORKER_JOBS - 1);
    return worker_is_well(worker, err);
}

bool worker_stop(Worker *worker, MdError *err)
{
    if (worker->has_thread) {
        pthread_mutex_lock(&worker->lock);
        worker->is_stopping = true;
        pthread_mutex_unlock(&worker->lock);
        pthread_cond_signal(&worker->changed);
        pthread_join(worker->thread, NULL);
        worker->has_thread = false;
    }
    return worker_is_well(worker, err);
}
