/* Adds a function of the caller's to the forces of a session. */
#include <stdio.h>
#include <string.h>

#include "io/session/handle.h"

static bool evaluate(void *context, const MdBox *box, const double (*position)[3], double *energy, double (*force)[3],
                     MdError *err)
{
    const ForeignForce *foreign = context;
    const Session *session = foreign->session;
    const MdModel *model = &session->input.model;
    return foreign->function(model->system.count, *box->edge, *position, energy, *force) ||
           md_fail(err, MD_FAILURE, "the added force `%s` has failed",
                   model->added_forces[foreign - session->forces].name);
}

static bool is_new_column(const MdPlan *plan, const char *name, MdError *err)
{
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    if (!name[0] || name[strspn(name, LETTERS)] || strlen(name) >= MD_NAME_CAPACITY)
        return md_fail(err, MD_BAD_INPUT, "`%.200s` cannot name a column; use up to %d letters, digits and underscores",
                       name, MD_NAME_CAPACITY - 1);
    bool is_taken = strcmp(name, "step") == 0 || strcmp(name, "time") == 0;
    for (int k = 0; k < plan->column_count; k++)
        is_taken |= strcmp(name, plan->columns[k].name) == 0;
    return !is_taken || md_fail(err, MD_BAD_INPUT, "there is a column `%s` already; choose another name", name);
}

static bool takes_another_force(Session *session)
{
    const MdModel *model = &session->input.model;
    const char *problem = NULL;
    if (model->added_force_count == MD_MAX_ADDED_FORCES)
        problem = "there is no room for another added force; add some of them up in one function";
    else if (session->writing > FOLDER_OPEN)
        problem = "thermo.csv has its columns by now; add the force before the first step";
    else if (session->run.request.restart)
        problem = "a restart must know its forces from the start; give them as the simulation is made";
    return !problem || md_fail(&session->err, MD_BAD_INPUT, "%s", problem);
}

/* The model is left as it was if it cannot run with the force. */
static bool add_to_model(Session *session, const char *name, SessionForce *function, MdPlan *plan)
{
    MdModel *model = &session->input.model;
    if (!md_plan(model, &session->device, plan, &session->err) || !is_new_column(plan, name, &session->err))
        return false;
    const int index = model->added_force_count++;
    session->forces[index] = (ForeignForce){function, session};
    model->added_forces[index] = (MdAddedForce){.evaluate = evaluate, .context = &session->forces[index]};
    snprintf(model->added_forces[index].name, MD_NAME_CAPACITY, "%s", name);
    const bool can_run = md_plan(model, &session->device, plan, &session->err);
    model->added_force_count -= !can_run;
    return can_run;
}

/* Its tables and its fingerprint go by the model. */
static bool reopen_folder(Session *session)
{
    Run *run = &session->run;
    const RunRequest request = run->request;
    const bool closed = run_close(run, &session->err);
    return (run_open(run, &session->input, &session->device, request, &session->warnings, &session->err) && closed) ||
           break_down(session);
}

/* What it has learnt, and whether it has converged, held for other forces. One that has led to its next stage stays
 * ended. */
static bool must_minimize_anew(const Session *session)
{
    const MdSimulation *simulation = session->run.simulation;
    const MdProgress *progress = md_progress(simulation);
    return session->input.model.stages[progress->stage].minimizer.enabled &&
           (progress->step == 0 || !md_stage_finished(simulation) || md_finished(simulation));
}

int session_add_force(Session *session, const char *name, SessionForce *function)
{
    const bool has_started = session->run.simulation != NULL;
    MdPlan plan;
    if (call_begins(session) && takes_another_force(session) && (!has_started || read_state(session, 0)) &&
        add_to_model(session, name, function, &plan) && has_started) {
        session->run.plan = plan;
        if ((session->writing == NO_FOLDER || reopen_folder(session)) && resume_from_state(session) &&
            must_minimize_anew(session) && !place_particles(session, NULL, NULL, NULL))
            break_down(session);
    }
    return call_ends(session);
}
