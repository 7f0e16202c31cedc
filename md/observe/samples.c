/* Rows that are measured between queued steps, so that the device never waits for the host. */
#include "md/driver/simulation.h"

unsigned rows_due(const MdObserver *observer, int64_t step)
{
    unsigned kinds = 0;
    for (MdRowKind kind = 0; kind < MD_ROW_KINDS; kind++)
        kinds |= (observer->every[kind] > 0 && step % observer->every[kind] == 0) << kind;
    return kinds;
}

void queue_rows(MdSimulation *sim, int64_t step, unsigned kinds)
{
    Samples *samples = &sim->samples;
    for (MdRowKind kind = 0; kind < MD_ROW_KINDS; kind++) {
        if (!(kinds >> kind & 1))
            continue;
        if (kind == MD_THERMO_ROW)
            queue_sums(sim, step, samples->queued);
        else
            sim->backend->ops->sum_flux(sim->backend, step, samples->queued);
        samples->kind[samples->queued] = kind;
        samples->step[samples->queued++] = step;
    }
}

bool collect_rows(MdSimulation *sim, MdError *err)
{
    Samples *samples = &sim->samples;
    const int queued = samples->queued;
    samples->queued = 0;
    for (int k = 0; k < queued && !is_halted(&sim->control, samples->step[k]); k++) {
        const int64_t step = samples->step[k], first_flux = (int64_t)k * flux_rows(&sim->setup.flux);
        MdRow *row = &samples->rows[k];
        *row = (MdRow){samples->kind[k], {.step = step, .time = time_at(sim, step)}, samples->flux + first_flux};
        if (row->kind == MD_FLUX_ROW)
            report_flux(sim, sim->backend->flux + first_flux, samples->flux + first_flux);
        else if (take_sums(sim, step, k, err))
            report_thermo(sim, step, time_at(sim, step), &row->thermo);
        else
            return false;
        samples->collected++;
    }
    return true;
}

bool hand_over_rows(MdSimulation *sim, const MdObserver *observer, MdError *err)
{
    const int collected = sim->samples.collected;
    sim->samples.collected = 0;
    for (int k = 0; k < collected; k++)
        if (!observer->take(observer->context, &sim->samples.rows[k], err))
            return false;
    return true;
}
