/* Keeps the ranks in step between list builds.
 *
 * A rank cannot take back a step, so all must know of a halt before any runs past it. They therefore synchronise before
 * every force evaluation, and before every kernel that follows an inspection or may find that room ran out. */
#include <omp.h>

#include "md/driver/simulation.h"

static bool synchronize(MdSimulation *sim, Control *control, MdError *err)
{
    Domain *domain = sim->domain;
    Backend *backend = sim->backend;
    domain->halted_from = INT64_MIN;
    if (!backend->ops->wait(backend, control, err))
        return false;
    const int64_t own[] = {
        control->stale_step, control->stop_step,        -(int64_t)control->fault, -control->shortfall.smaller_bricks,
        control->stray_step, -control->lists_are_spent, -(int64_t)control->haste};
    int64_t all[sizeof own / sizeof *own];
    memcpy(all, own, sizeof own);
    const double started = omp_get_wtime();
    if (!md_comm_least(domain->comm, all, sizeof all / sizeof *all, err))
        return false;
    domain->seconds += omp_get_wtime() - started;
    control->stale_step = all[0];
    control->stop_step = all[1];
    control->fault = (Fault)-all[2];
    control->shortfall.smaller_bricks = (int)-all[3];
    control->stray_step = domain->stray_step = all[4];
    control->lists_are_spent = all[5] != 0;
    control->haste = (uint32_t)-all[6];
    if (memcmp(all, own, sizeof own) != 0)
        backend->ops->set_control(backend, control);
    domain->halted_from = all[0] < all[1] ? all[0] : all[1];
    return true;
}

bool await_ranks(MdSimulation *sim, MdError *err)
{
    if (sim->failure.count > 0)
        return md_pass_on(&sim->failure, sim->failure.kind, err);
    if (!sim->domain)
        return sim->backend->ops->wait(sim->backend, &sim->control, err);
    const MdError *failure = &sim->domain->failure;
    return failure->count == 0 ? synchronize(sim, &sim->control, err)
                               : md_fail(err, failure->kind, "%s", failure->text);
}

bool is_known_to_halt(const MdSimulation *sim, int64_t step)
{
    return sim->domain && step >= sim->domain->halted_from;
}

void agree_on_halts(MdSimulation *sim, int64_t step)
{
    Control control;
    if (sim->domain && !is_known_to_halt(sim, step))
        synchronize(sim, &control, &sim->domain->failure);
}

/* Returns how many messages there are. */
static int split_buffer(char *buffer, const int64_t *items, int size, size_t item_bytes, MdMessage *messages)
{
    int count = 0;
    for (int rank = 0; rank < size; rank++)
        if (items[rank] > 0) {
            messages[count] = (MdMessage){rank, buffer, items[rank] * item_bytes};
            buffer += messages[count++].bytes;
        }
    return count;
}

size_t halo_row_bytes(const MdSimulation *sim, ArrayId what)
{
    return row_layout(&sim->setup.arrays, &(Arrays){0}, 0, what).bytes;
}

void send_halo(MdSimulation *sim, ArrayId what)
{
    Domain *domain = sim->domain;
    const int size = domain->comm->size;
    const size_t bytes = halo_row_bytes(sim, what);
    const int sends = split_buffer(domain->buffers.send, domain->to_each, size, bytes, domain->sends);
    const int receives = split_buffer(domain->buffers.receive, domain->from_each, size, bytes, domain->receives);
    const double started = omp_get_wtime();
    domain->comm->ops->exchange(domain->sends, sends, domain->receives, receives);
    domain->seconds += omp_get_wtime() - started;
    domain->sent_messages += sends;
    for (int k = 0; k < sends; k++)
        domain->sent_bytes += (double)domain->sends[k].bytes;
}

void refresh_ghosts(MdSimulation *sim, int64_t step, ArrayId what)
{
    Backend *backend = sim->backend;
    if (!sim->domain || is_known_to_halt(sim, step))
        return;
    backend->ops->pack(backend, step, what);
    agree_on_halts(sim, step);
    if (is_known_to_halt(sim, step))
        return;
    send_halo(sim, what);
    backend->ops->unpack(backend, step, what, sim->domain->subdomain.ghosts);
}

/* False if the step is halted. */
static bool add_up(MdSimulation *sim, int64_t step, double *sums, int count)
{
    Domain *domain = sim->domain;
    agree_on_halts(sim, step);
    if (is_known_to_halt(sim, step))
        return false;
    const double started = omp_get_wtime();
    if (!md_comm_combine(domain->comm, MD_SUM, sums, count, &domain->failure))
        domain->halted_from = INT64_MIN;
    domain->seconds += omp_get_wtime() - started;
    return true;
}

const double *sum_over_ranks(MdSimulation *sim, int64_t step, double sums[STEP_SUMS])
{
    if (!sim->domain || is_known_to_halt(sim, step))
        return NULL;
    sim->backend->ops->read_sums(sim->backend, sums);
    return add_up(sim, step, sums, STEP_SUMS) ? sums : NULL;
}

void total_array_over_ranks(MdSimulation *sim, int64_t step, ArrayId what)
{
    if (!sim->domain || is_known_to_halt(sim, step))
        return;
    const ArraySpec *spec = &sim->setup.arrays.spec[what];
    double sums[MOST_OVER_RANKS];
    sim->backend->ops->read_array(sim->backend, what, row_bytes(spec), sums);
    if (add_up(sim, step, sums, spec->width))
        sim->backend->ops->write_array(sim->backend, what, row_bytes(spec), sums);
}
