/* Makes, advances and ends a session. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/output/clock.h"
#include "io/session/handle.h"
#include "io/sweep/sweep_folder.h"

Session *session_new(void)
{
    Session *session = calloc(1, sizeof *session);
    if (session)
        session->state_extras = STALE;
    return session;
}

static bool writes(const Session *session)
{
    return session->writing == FOLDER_OPEN || session->writing == FOLDER_BEGUN;
}

void session_free(Session *session)
{
    if (!session)
        return;
    if (writes(session))
        run_close(&session->run, &session->err);
    else
        md_destroy(session->run.simulation);
    md_state_free(&session->state);
    input_free(&session->input);
    free(session->folder);
    free(session);
}

int session_load(Session *session, const char *path, const char *text, int override_count, const char *const *overrides,
                 int device, int gpu, int threads)
{
    const MdDeviceRequest request = {(MdDeviceKind)device, gpu, threads};
    const InputRequest input = {.path = path, .text = text, .override_count = override_count, .overrides = overrides};
    session->threads = md_cpu_threads(NULL, request);
    if (call_begins(session) && input_load(input, &session->input, &session->warnings, &session->err))
        md_choose_device(request, &session->device, &session->err);
    return call_ends(session);
}

static bool open_folder(Session *session, const char *folder, bool overwrite, bool restart)
{
    if (!(session->folder = strdup(folder)))
        return md_fail(&session->err, MD_FAILURE, "the host is out of memory");
    if (!sweep_folder_admits_run(folder, &session->err))
        return false;
    session->writing = FOLDER_OPEN;
    const RunRequest request = {.folder = session->folder, .overwrite = overwrite, .restart = restart};
    return run_open(&session->run, &session->input, &session->device, request, &session->warnings, &session->err);
}

static bool start_without_folder(Session *session)
{
    Run *run = &session->run;
    const MdModel *model = &session->input.model;
    *run = (Run){.input = &session->input, .device = &session->device, .most_steps = 1};
    return md_plan(model, run->device, &run->plan, &session->err) &&
           (run->simulation = md_create(model, run->device, NULL, &session->err));
}

int session_start(Session *session, const char *folder, int overwrite, int restart)
{
    if (call_begins(session))
        session->has_failed =
            !(folder ? open_folder(session, folder, overwrite, restart) : start_without_folder(session));
    return call_ends(session);
}

/* The simulation outlives its folder, so that its last state can be read. */
static bool complete_folder(Session *session)
{
    Run *run = &session->run;
    if (!run_end(run, &session->err))
        return false;
    MdSimulation *simulation = run->simulation;
    run->simulation = NULL;
    const bool closed = run_close(run, &session->err);
    run->simulation = simulation;
    session->writing = FOLDER_COMPLETE;
    return closed;
}

static bool advance_with_folder(Session *session, int64_t steps, double seconds)
{
    Run *run = &session->run;
    RunNews news;
    const int64_t pace = run->most_steps;
    run->most_steps = steps < pace ? steps : pace;
    run->lap_clock = clock_seconds(); /* The time between calls is the caller's. */
    session->is_saved = false;
    if (!run_is_finished(run) && !run_advance(run, seconds, &news, &session->err))
        return false;
    if (steps < pace)
        run->most_steps = pace;
    return !run_is_finished(run) || complete_folder(session);
}

static bool advance_alone(Session *session, int64_t steps, double seconds)
{
    enum { MOST_GROWTH = 16 };
    Run *run = &session->run;
    const int64_t first = md_progress(run->simulation)->step, now = steps < run->most_steps ? steps : run->most_steps;
    const double start = clock_seconds();
    if (!md_advance(run->simulation, now, now == steps, &session->err))
        return false;
    const double taken = (double)(md_progress(run->simulation)->step - first);
    if (taken > 0)
        run->most_steps =
            (int64_t)fmax(1, fmin(taken * seconds / (clock_seconds() - start), MOST_GROWTH * fmin(taken, 1e12)));
    /* A run may blow up in its last step, which only a measurement shows. */
    MdThermo thermo;
    return taken < (double)steps || md_measure(run->simulation, &thermo, &session->err);
}

static bool begin_folder(Session *session)
{
    RunNews news;
    if (!run_begin(&session->run, &news, &session->warnings, &session->err))
        return false;
    session->writing = FOLDER_BEGUN;
    return true;
}

static bool advance(Session *session, int64_t steps, double seconds)
{
    session->state_extras = STALE;
    if (session->writing == FOLDER_OPEN && !begin_folder(session))
        return false;
    /* With no step to take, it passes only the empty stages that end a run. */
    if (session->writing == FOLDER_COMPLETE || (steps <= 0 && session_count(session, SESSION_STEPS_LEFT) > 0))
        return true;
    return (writes(session) ? advance_with_folder : advance_alone)(session, steps, seconds);
}

int session_advance(Session *session, int64_t steps, double seconds)
{
    if (call_begins(session) && !advance(session, steps, seconds))
        break_down(session);
    return call_ends(session);
}

static bool save(Session *session, bool may_begin)
{
    if (may_begin && session->writing == FOLDER_OPEN && !run_is_finished(&session->run) && !begin_folder(session))
        return false;
    return session->writing != FOLDER_BEGUN || session->is_saved ||
           (session->is_saved = run_end(&session->run, &session->err));
}

int session_save(Session *session, int may_begin)
{
    if (session->has_failed)
        return MD_OK; /* Its latest checkpoint is the last sound one. */
    if (call_begins(session) && !save(session, may_begin))
        break_down(session);
    return call_ends(session);
}

int64_t session_count(const Session *session, int which)
{
    const Run *run = &session->run;
    if (!run->simulation)
        return -1;
    const int64_t step = md_progress(run->simulation)->step;
    double done, total;
    switch ((SessionCount)which) {
    case SESSION_STEP:
        return step;
    case SESSION_STEPS_LEFT:
        run_count_steps(run, &done, &total);
        return session->writing == FOLDER_COMPLETE ? 0 : (int64_t)fmin(total - done, 1e18);
    case SESSION_IS_FINISHED:
        return session->writing == NO_FOLDER ? md_finished(run->simulation) : session->writing == FOLDER_COMPLETE;
    case SESSION_PARTICLES:
        return md_particles_at(&session->input.model, step);
    case SESSION_COLUMNS:
        return 2 + run->plan.column_count;
    case SESSION_ON_GPU:
        return session->device.kind == MD_DEVICE_GPU;
    case SESSION_STAGES_DONE:
        return md_progress(run->simulation)->stage + md_stage_finished(run->simulation);
    }
    return -1;
}
