/* Keeps a team's ranks in step between list builds.
 *
 * A rank cannot take back a step, so all must know of a halt before any runs past it. They therefore meet before every
 * force evaluation, and before every kernel that follows an inspection or may find that room ran out. */
#include <omp.h>

#include "md/driver/simulation.h"

static bool meet(MdSimulation *sim, Control *control, MdError *err)
{
    Domain *domain = sim->domain;
    Backend *backend = sim->backend;
    domain->halted_from = INT64_MIN;
    if (!backend->ops->wait(backend, control, err))
        return false;
    const int64_t own[] = {control->stale_step,      control->stop_step,
                           -(int64_t)control->fault, -control->needs.smaller_bricks,
                           control->stray_step,      -control->lists_are_spent};
    int64_t all[sizeof own / sizeof *own];
    memcpy(all, own, sizeof own);
    const double started = omp_get_wtime();
    if (!md_team_least(domain->team, all, sizeof all / sizeof *all, err))
        return false;
    domain->seconds += omp_get_wtime() - started;
    control->stale_step = all[0];
    control->stop_step = all[1];
    control->fault = (Fault)-all[2];
    control->needs.smaller_bricks = (int)-all[3];
    control->stray_step = domain->stray_step = all[4];
    control->lists_are_spent = all[5] != 0;
    if (memcmp(all, own, sizeof own) != 0)
        backend->ops->set_control(backend, control);
    domain->halted_from = all[0] < all[1] ? all[0] : all[1];
    return true;
}

bool await_ranks(MdSimulation *sim, MdError *err)
{
    if (!sim->domain)
        return sim->backend->ops->wait(sim->backend, &sim->control, err);
    const MdError *failure = &sim->domain->failure;
    return failure->count == 0 ? meet(sim, &sim->control, err) : md_fail(err, failure->kind, "%s", failure->text);
}

bool is_known_to_halt(const MdSimulation *sim, int64_t step)
{
    return sim->domain && step >= sim->domain->halted_from;
}

void agree_on_halts(MdSimulation *sim, int64_t step)
{
    Control control;
    if (sim->domain && !is_known_to_halt(sim, step))
        meet(sim, &control, &sim->domain->failure);
}

/* Returns how many messages there are. */
static int address_box(char *box, const int64_t *items, int size, size_t item_bytes, MdMessage *messages)
{
    int count = 0;
    for (int rank = 0; rank < size; rank++)
        if (items[rank] > 0) {
            messages[count] = (MdMessage){rank, box, items[rank] * item_bytes};
            box += messages[count++].bytes;
        }
    return count;
}

void send_mail(Domain *domain, Cargo cargo)
{
    const int size = domain->team->size;
    const int sends = address_box(domain->boxes.outbox, domain->to_each, size, cargo_bytes(cargo), domain->sends);
    const int receives =
        address_box(domain->boxes.inbox, domain->from_each, size, cargo_bytes(cargo), domain->receives);
    const double started = omp_get_wtime();
    domain->team->ops->exchange(domain->sends, sends, domain->receives, receives);
    domain->seconds += omp_get_wtime() - started;
    domain->sent_messages += sends;
    for (int k = 0; k < sends; k++)
        domain->sent_bytes += (double)domain->sends[k].bytes;
}

void refresh_ghosts(MdSimulation *sim, int64_t step, Cargo cargo)
{
    Backend *backend = sim->backend;
    if (!sim->domain || is_known_to_halt(sim, step))
        return;
    backend->ops->pack(backend, step, cargo);
    agree_on_halts(sim, step);
    if (is_known_to_halt(sim, step))
        return;
    send_mail(sim->domain, cargo);
    backend->ops->unpack(backend, step, cargo, sim->domain->territory.ghosts);
}

const double *sum_over_ranks(MdSimulation *sim, int64_t step, double sums[STEP_SUMS])
{
    Domain *domain = sim->domain;
    if (!domain || is_known_to_halt(sim, step))
        return NULL;
    sim->backend->ops->read_sums(sim->backend, sums);
    agree_on_halts(sim, step);
    if (is_known_to_halt(sim, step))
        return NULL;
    const double started = omp_get_wtime();
    if (!md_team_combine(domain->team, MD_SUM, sums, STEP_SUMS, &domain->failure))
        domain->halted_from = INT64_MIN;
    domain->seconds += omp_get_wtime() - started;
    return sums;
}
