#include "tools/mdrun/sweep/job.h"

#include <omp.h>
#include <string.h>
#include <time.h>

#include "io/store/turns.h"
#include "tools/mdrun/binding.h"

/* As a main thread has. Under `ulimit -s unlimited` a new one would get only 2 MB. */
enum { STACK_BYTES = 8 << 20 };

void job_sleep(double seconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
}

static double particle_steps_of(const Run *run)
{
    const Summary summary = run_summary(run);
    const StageRecord total = summary_total(&summary);
    return summary_particle_steps(summary.model, &total);
}

static bool take_steps(Job *job, Run *run)
{
    const Program *program = job->members->program;
    const double before = particle_steps_of(run);
    RunNews news;
    while (!run_is_finished(run) && !job->crew->must_stop) {
        if (!run_advance(run, program_seconds_for_call(program, run), &news, &job->err))
            return false;
        if (news.ended_stage)
            display_judge_minimum(run, &news.thermo, &job->warnings);
        double done = 0, total = 0;
        run_count_steps(run, &done, &total);
        job->steps_done = job->members->plans[job->member].steps - (total - done);
        job->particle_steps = particle_steps_of(run) - before;
        if (!run_is_finished(run) && program_seconds_left(program, run) <= 0) {
            job->crew->is_out_of_time = true;
            break;
        }
    }
    return run_end(run, &job->err);
}

/* Returns whether the run has finished. */
static bool simulate(Job *job, const Input *input, const MdDevice *device, RunRequest request)
{
    Run run;
    RunNews news;
    turn_begin();
    const bool begun = run_open(&run, input, device, request, &job->warnings, &job->err) &&
                       member_is_unchanged(&job->members->plans[job->member], &run, &job->err) &&
                       !job->crew->must_stop && run_begin(&run, &news, &job->warnings, &job->err);
    turn_end();
    /* Setting up may wait for the whole GPU to fall idle, so those that start together take their first steps together.
     */
    job->crew->setting_up--;
    while (device->kind == MD_DEVICE_GPU && job->crew->setting_up > 0)
        job_sleep(1e-3);
    if (begun && !take_steps(job, &run))
        job->err.kind = MD_FAILURE;
    const bool has_finished = begun && job->err.count == 0 && run_is_finished(&run);
    turn_begin();
    const bool closed = run_close(&run, job->err.count == 0 ? &job->err : &(MdError){0});
    turn_end();
    return has_finished && closed;
}

static void *work(void *argument)
{
    Job *job = argument;
    const Members *members = job->members;
    char folder[PATH_MAX];
    sweep_member_folder(&members->sweep, job->member, folder);
    RunRequest request = members->program->options.run;
    request.folder = folder;
    MdDevice device = members->program->device;
    if (device.kind == MD_DEVICE_CPU)
        device.threads = job->threads;
    omp_set_num_threads(job->threads);
    binding_release_team();

    Input input;
    MdError shown_by_the_check = {0};
    if (!sweep_load(&members->sweep, job->member, &input, &shown_by_the_check, &job->err))
        job->crew->setting_up--;
    else if (simulate(job, &input, &device, request))
        outcome_read(folder, &members->outcomes[job->member], &job->err);
    input_free(&input);
    job->has_ended = true;
    return NULL;
}

void job_start(Job *job)
{
    job->steps_done = job->members->plans[job->member].steps_done;
    job->crew->setting_up++;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const int cause = pthread_create(&job->thread, &attributes, work, job);
    pthread_attr_destroy(&attributes);
    job->has_thread = cause == 0;
    if (job->has_thread)
        return;
    md_fail(&job->err, MD_FAILURE, "cannot start a thread: %s; raise `ulimit -u`, or lower --threads", strerror(cause));
    job->crew->setting_up--;
    job->has_ended = true;
}

void job_join(Job *job)
{
    if (job->has_thread)
        pthread_join(job->thread, NULL);
    if (job->err.count > 0)
        job->members->outcomes[job->member].status = status_of_error(&job->err);
}
