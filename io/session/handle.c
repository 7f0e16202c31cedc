#include "io/session/handle.h"

#include <omp.h>

static void clear(MdError *err)
{
    err->kind = MD_OK;
    err->count = err->latest = 0;
    err->text[0] = '\0';
}

/* The loops that set a run up take OpenMP's own count, which other libraries in the process share. */
bool call_begins(Session *session)
{
    clear(&session->err);
    clear(&session->warnings);
    session->callers_threads = omp_get_max_threads();
    if (session->threads > 0)
        omp_set_num_threads(session->threads);
    return !session->has_failed ||
           md_fail(&session->err, MD_FAILURE, "this simulation has failed, and cannot go on; make a new one");
}

int call_ends(Session *session)
{
    omp_set_num_threads(session->callers_threads);
    session->has_failed |= session->err.kind == MD_FAILURE;
    return (int)session->err.kind;
}

bool break_down(Session *session)
{
    session->err.kind = MD_FAILURE;
    return false;
}

bool read_state(Session *session, int extras)
{
    if (session->state_extras != STALE && (session->state_extras & extras) == extras)
        return true;
    session->state_extras = extras;
    return md_read_state(session->run.simulation, extras, &session->state, &session->err) || break_down(session);
}

bool resume_from_state(Session *session)
{
    Run *run = &session->run;
    md_destroy(run->simulation);
    run->simulation = md_create(&session->input.model, &session->device, &session->state, &session->err);
    run->lap_usage = (MdUsage){0};
    session->state_extras = STALE;
    return run->simulation || break_down(session);
}

const char *session_problems(const Session *session)
{
    return session->err.text;
}

const char *session_warnings(const Session *session)
{
    return session->warnings.text;
}

void session_prepare_fork(void)
{
    omp_pause_resource_all(omp_pause_hard);
}
