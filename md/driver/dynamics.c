/* The order of a step:
 *
 *     barostat, half a kick, SHAKE, drift  |  forces, half a kick, RATTLE, barostat, thermostat
 *                 opening                                      closing
 *
 * Steps are queued in batches, with each closing and the next opening in the same kernels. */
#include "md/driver/simulation.h"

enum { LONGEST_BATCH = 256 };

static bool is_coupled(const Coupling *coupling)
{
    return coupling->thermostat.kind != MD_NO_THERMOSTAT || coupling->moves_box;
}

static bool opens_at_once(MdSimulation *sim, Turn turn)
{
    Backend *backend = sim->backend;
    const bool only_constrains = turn.opens && sim->motion.constrains && !sim->motion.pushes;
    return only_constrains && backend->ops->open_rigid && backend->ops->open_rigid(backend, turn);
}

static bool closes_at_once(MdSimulation *sim, int64_t step, Tally tally)
{
    Backend *backend = sim->backend;
    const bool exchanges_heat = has_electrons(sim) || sim->coupling.thermostat.kind == MD_LANGEVIN;
    const bool only_sums = tally == TALLY_NOTHING && is_coupled(&sim->coupling) && !exchanges_heat;
    return only_sums && backend->ops->close_rigid && backend->ops->close_rigid(backend, step);
}

static void queue_turn(MdSimulation *sim, Turn turn)
{
    Backend *backend = sim->backend;
    double sums[STEP_SUMS];
    if (turn.closes ? is_coupled(&sim->coupling) : sim->coupling.moves_box)
        backend->ops->couple(backend, &sim->coupling, turn, turn.closes ? sum_over_ranks(sim, turn.step, sums) : NULL);
    turn.closes &= is_coupled(&sim->coupling);
    if (opens_at_once(sim, turn))
        return;
    if (turn.closes || turn.opens)
        backend->ops->scale_and_open(backend, turn);
    if (turn.opens && sim->motion.pushes)
        backend->ops->push(backend, turn);
    if (turn.opens && sim->motion.constrains)
        queue_constraints(sim, SOLVE_POSITIONS, turn.step, TALLY_NOTHING);
    if (turn.opens && (sim->motion.pushes || sim->motion.constrains))
        backend->ops->descend(backend, turn.step, (Descent){.keep = 1, .dt = sim->motion.dt});
}

/* For steps in which the force kernel cannot finish the velocities, and so cannot make the sums either. */
static void queue_closing_in_parts(MdSimulation *sim, int64_t step, Tally tally)
{
    Backend *backend = sim->backend;
    const bool constrains = sim->motion.constrains;
    queue_forces(sim, step, tally, sim->motion.pushes ? THEN_STORE : THEN_CLOSE);
    if (sim->motion.pushes)
        backend->ops->push(backend, (Turn){step, .closes = true});
    if (constrains && closes_at_once(sim, step, tally))
        return;
    if (constrains)
        queue_constraints(sim, SOLVE_VELOCITIES, step, tally);
    if (has_electrons(sim))
        backend->ops->exchange_heat(backend, &sim->electrons, step);
    if (sim->coupling.thermostat.kind == MD_LANGEVIN) {
        backend->ops->langevin(backend, &sim->coupling, step);
        if (constrains)
            queue_constraints(sim, SOLVE_VELOCITIES, step, tally);
    }
    if (constrains && tally != TALLY_NOTHING)
        queue_constraints(sim, SOLVE_FORCES, step, tally);
    if (is_coupled(&sim->coupling))
        backend->ops->sum_step(backend, step, tally);
}

static void queue_closing(MdSimulation *sim, int64_t step, bool opens, bool tallies)
{
    const Coupling *coupling = &sim->coupling;
    const Tally tally = tallies ? TALLY_ALL : coupling->moves_box ? TALLY_DIAGONAL : TALLY_NOTHING;
    if (sim->motion.constrains || sim->motion.pushes || sim->motion.sums_dipole || has_electrons(sim)) {
        queue_closing_in_parts(sim, step, tally);
    } else if (is_coupled(coupling)) {
        queue_forces(sim, step, tally, THEN_CLOSE_AND_SUM);
        if (coupling->thermostat.kind == MD_LANGEVIN)
            sim->backend->ops->langevin(sim->backend, coupling, step);
    } else {
        queue_forces(sim, step, tally, opens ? THEN_CLOSE_AND_OPEN : THEN_CLOSE);
        return;
    }
    queue_turn(sim, (Turn){step, .closes = true, .opens = opens});
}

/* Up to where the lists should go stale. Stopping short costs a wait; a step queued past that point costs its
 * launches, and any Fourier transforms, which know nothing of halts. */
static int64_t batch_length(const MdSimulation *sim, int64_t step)
{
    if (sim->domain)
        return LONGEST_BATCH; /* Ranks learn of a halt as they go. */
    const bool idling_is_dear =
        has_waves(sim->field.electrics.method) || has_electrons(sim) || sim->total > MANY_PARTICLES;
    const int64_t age = step - sim->built_step, interval = sim->build_interval;
    const int64_t expected = idling_is_dear ? interval - interval / 8 - age : interval + 1 - age;
    const int64_t overdue = idling_is_dear ? 1 + age / 16 : 2 + age / 4,
                  length = expected > overdue ? expected : overdue;
    return length < LONGEST_BATCH ? length : LONGEST_BATCH;
}

bool run_dynamics(MdSimulation *sim, int64_t last, bool will_measure, MdError *err)
{
    if (!ensure_forces(sim, false, err))
        return false;
    MdProgress *progress = &sim->progress;
    /* The constraints' virial must be that of the final velocities, which only a later evaluation has. */
    will_measure &= !sim->motion.constrains;
    queue_turn(sim, (Turn){progress->step, .closes = false, .opens = true});
    for (int64_t step = progress->step + 1; step <= last;) {
        if (md_particles_at(sim->model, step) > sim->total &&
            !(catch_up(sim, &step, err) && emit_particles(sim, step, err)))
            return false;
        const bool emits_next = md_particles_at(sim->model, step + 1) > sim->total;
        for (int64_t left = emits_next ? 1 : batch_length(sim, step);
             left > 0 && step <= last && !is_known_to_halt(sim, step); left--, step++)
            queue_closing(sim, step, step < last, step == last && will_measure);
        if (!catch_up(sim, &step, err))
            return false;
    }
    progress->step = last;
    progress->time = progress->stage_first_time + (double)(last - progress->stage_first_step) * present_stage(sim)->dt;
    forget_forces(sim);
    sim->has_forces = true;
    sim->has_tallies = will_measure;
    return true;
}
