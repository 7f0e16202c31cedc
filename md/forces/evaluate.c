/* The order of a force evaluation. Each force adds to those before it, and the last one's kernel also kicks. */
#include "md/driver/simulation.h"

void choose_forces(MdSimulation *sim)
{
    const Setup *setup = &sim->setup;
    sim->acting_count = 0;
    for (int k = 0; k < setup->force_count; k++)
        if (setup->forces[k].acts_in != (setup->integrator.minimizes ? IN_DYNAMICS : IN_MINIMIZATION) &&
            !(setup->forces[k].only_if_alone && sim->acting_count > 0) &&
            (!setup->forces[k].configure || setup->forces[k].configure(setup->forces[k].data, sim)))
            sim->acting[sim->acting_count++] = k;
}

static void queue_passes(MdSimulation *sim, int index, Pass last)
{
    const Force *force = &sim->setup.forces[index];
    for (; last.index < force->last_pass; last.index++) {
        Pass pass = last;
        pass.after = THEN_STORE;
        sim->backend->ops->add_force(sim->backend, index, pass);
        if (force->to_ghosts >= NAMED_ARRAYS)
            refresh_ghosts(sim, pass.step, force->to_ghosts);
        else if (force->over_ranks >= NAMED_ARRAYS)
            total_array_over_ranks(sim, pass.step, force->over_ranks);
        else
            agree_on_halts(sim, pass.step);
    }
    sim->backend->ops->add_force(sim->backend, index, last);
}

void queue_forces(MdSimulation *sim, int64_t step, Tally tally, AfterForces after)
{
    const Force *forces = sim->setup.forces;
    for (int k = 0; k < sim->acting_count; k++)
        if (forces[sim->acting[k]].on_host)
            forces[sim->acting[k]].on_host(forces[sim->acting[k]].data, sim, step);
    refresh_ghosts(sim, step, ARRAY_POSITION);
    sim->backend->ops->begin_forces(sim->backend, (Pass){step, .tally = tally});
    for (int k = 0; k < sim->acting_count; k++)
        if (forces[sim->acting[k]].needs.starts_early)
            sim->backend->ops->add_force(sim->backend, sim->acting[k], (Pass){step, tally, .index = EARLY_PASS});
    bool inspected = false;
    for (int k = 0; k < sim->acting_count; k++) {
        if (!inspected && (inspected = forces[sim->acting[k]].needs.list_passes > 0))
            queue_inspection(sim, step);
        const bool is_followed = k + 1 < sim->acting_count;
        const bool precedes_special_pairs = is_followed && forces[sim->acting[k + 1]].kind == FORCE_SPECIAL;
        queue_passes(sim, sim->acting[k],
                     (Pass){step, tally, is_followed ? THEN_STORE : after, .adds = k > 0, .is_followed = is_followed,
                            .precedes_special_pairs = precedes_special_pairs});
    }
}

void queue_tallies(MdSimulation *sim, int64_t step)
{
    queue_forces(sim, step, TALLY_ALL, THEN_STORE);
    if (sim->setup.integrator.constrains)
        sim->backend->ops->run(sim->backend, &(StepOp){STEP_CONSTRAINT_VIRIAL, .tally = TALLY_ALL}, step);
}
