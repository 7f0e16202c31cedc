/* Queues steps in batches, each by its plan. */
#include "md/driver/simulation.h"

enum { LONGEST_BATCH = 256, ROUND_STEPS = 10 };

static void queue_plan(MdSimulation *sim, int64_t step, bool closes, bool opens, bool measures)
{
    StepPlan plan = plan_step(&sim->rules, step - sim->progress.stage_first_step, closes, opens, measures);
    double sums[STEP_SUMS];
    for (StepOp *op = plan.op; op < plan.op + plan.count; op++) {
        if ((op->kind == STEP_COUPLE && op->closes && op->due & IS_SUMMED) || op->kind == STEP_BOOK_HEAT)
            op->data = sum_over_ranks(sim, step, sums);
        if (op->kind == STEP_PACE)
            agree_on_halts(sim, step);
        if (op->kind == STEP_FORCES)
            queue_forces(sim, step, op->tally, op->after);
        else
            sim->backend->ops->run(sim->backend, op, step);
    }
}

/* How many steps to queue: up to the expected list build. Too few cost an extra wait. Too many cost kernel launches,
 * and Fourier transforms, which run even after a halt. */
static int64_t batch_length(const MdSimulation *sim, int64_t step)
{
    if (sim->domain)
        return LONGEST_BATCH; /* Ranks learn of a halt as they go. */
    const bool idling_is_dear = sim->setup.needs.is_dear_to_idle || sim->total > MANY_PARTICLES;
    const int64_t age = step - sim->built_step, interval = sim->build_interval;
    const int64_t expected = idling_is_dear ? interval - interval / 8 - age : interval + 1 - age;
    const int64_t overdue = idling_is_dear ? 1 + age / 16 : 2 + age / 4,
                  length = expected > overdue ? expected : overdue;
    return length < LONGEST_BATCH ? length : LONGEST_BATCH;
}

/* The constraints' virial must be that of the final velocities, which only a later evaluation has. */
static bool tallies_as_it_closes(const MdSimulation *sim)
{
    return !sim->setup.integrator.constrains;
}

/* Closes a step, measures its rows, and opens the next. */
static void queue_step(MdSimulation *sim, int64_t step, unsigned rows)
{
    const bool measures = rows_need_sums(sim, rows), pauses = rows || sim->setup.coupling.varies_dt;
    queue_plan(sim, step, true, !pauses, measures && tallies_as_it_closes(sim));
    if (!pauses)
        return;
    if (measures && !tallies_as_it_closes(sim))
        queue_tallies(sim, step);
    if (rows)
        queue_rows(sim, step, rows);
    queue_plan(sim, step, false, true, false);
}

/* Returns the step after the batch. */
static int64_t queue_batch(MdSimulation *sim, int64_t step, int64_t last, bool will_measure, const MdObserver *observer)
{
    const bool emits_next = md_particles_at(sim->model, step + 1) > sim->total;
    const int64_t end = step + (emits_next ? 1 : batch_length(sim, step));
    for (; step < end && step <= last && !is_known_to_halt(sim, step) && sim->samples.queued < MOST_SAMPLES; step++) {
        if (step < last)
            queue_step(sim, step, rows_due(observer, step));
        else
            queue_plan(sim, step, true, false, will_measure);
        if (sim->backend->ops->end_step)
            sim->backend->ops->end_step(sim->backend, step, (step - sim->progress.stage_first_step) % ROUND_STEPS == 0);
    }
    return step;
}

static bool run_batches(MdSimulation *sim, int64_t last, bool will_measure, const MdObserver *observer, MdError *err)
{
    queue_plan(sim, sim->progress.step, false, true, false);
    for (int64_t step = sim->progress.step + 1; step <= last;) {
        if (md_particles_at(sim->model, step) > sim->total &&
            !(catch_up(sim, &step, err) && emit_particles(sim, step, err)))
            return false;
        step = queue_batch(sim, step, last, will_measure, observer);
        /* The rows of the batch before are written while this one runs. */
        if (!hand_over_rows(sim, observer, err) || !await_ranks(sim, err) || !collect_rows(sim, err) ||
            !remove_halt(sim, &step, err))
            return false;
    }
    return true;
}

bool run_dynamics(MdSimulation *sim, int64_t last, bool will_measure, const MdObserver *observer, MdError *err)
{
    will_measure &= tallies_as_it_closes(sim);
    const bool ran = ensure_forces(sim, false, err) && run_batches(sim, last, will_measure, observer, err);
    if (!hand_over_rows(sim, observer, err) || !ran)
        return false;
    sim->progress.step = last;
    sim->progress.time = time_at(sim, last, &sim->control.baths);
    forget_forces(sim);
    sim->has_forces = true;
    sim->has_tallies = will_measure;
    return true;
}
