/* Waits for queued work, and deals with whatever has halted it: strays, too little room, or a fault. */
#include "md/driver/simulation.h"

bool remove_halt(MdSimulation *sim, int64_t *step, MdError *err)
{
    Control *control = &sim->control;
    if (control->fault != NO_FAULT)
        return explain_fault(sim, control->fault, control->stop_step, err);
    if (control->stop_step != NEVER) {
        *step = control->stop_step;
        sim->crowding += control->shortfall.smaller_bricks;
        return build_lists(sim, *step, true, err);
    }
    if (control->stale_step == NEVER)
        return true;
    *step = control->stale_step;
    if (sim->inspects_lists && !control->lists_are_spent) {
        control->inspected_step = *step;
        lift_halt(sim);
        forget_forces(sim);
        return true;
    }
    sim->progress.rebuilds++;
    sim->stray_age = (control->stray_step < *step ? control->stray_step : *step) - sim->built_step;
    sim->build_interval = *step - sim->built_step;
    sim->built_step = *step;
    return build_lists(sim, *step, false, err);
}

bool catch_up(MdSimulation *sim, int64_t *step, MdError *err)
{
    return await_ranks(sim, err) && remove_halt(sim, step, err);
}

bool ensure_forces(MdSimulation *sim, bool with_tallies, MdError *err)
{
    while (!(with_tallies ? sim->has_tallies : sim->has_forces)) {
        int64_t step = sim->progress.step;
        queue_tallies(sim, step);
        sim->has_forces = sim->has_tallies = true; /* Unless the lists must be built again. */
        if (!catch_up(sim, &step, err))
            return false;
    }
    return true;
}
