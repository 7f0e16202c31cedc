/* Rows that are measured between queued steps, so that the device never waits for the host. */
#include "md/driver/simulation.h"

unsigned rows_due(const MdObserver *observer, int64_t step)
{
    unsigned kinds = 0;
    for (MdRowKind kind = 0; kind < MD_ROW_KINDS; kind++)
        kinds |= (observer->every[kind] > 0 && step % observer->every[kind] == 0) << kind;
    return kinds;
}

bool rows_need_sums(const MdSimulation *sim, unsigned kinds)
{
    /* With `max_move`, the sums bring the time. */
    return kinds & (1 << MD_THERMO_ROW | 1 << MD_HEAT_FLUX_ROW) || (kinds && sim->setup.coupling.varies_dt);
}

void queue_rows(MdSimulation *sim, int64_t step, unsigned kinds)
{
    Samples *samples = &sim->samples;
    if (rows_need_sums(sim, kinds))
        queue_sums(sim, step, samples->queued);
    if (kinds >> MD_FLUX_ROW & 1)
        sim->backend->ops->sum_flux(sim->backend, step, samples->queued);
    if (kinds >> MD_PROFILE_ROW & 1)
        sim->backend->ops->sum_profile(sim->backend, step, samples->queued);
    samples->queued_kinds[samples->queued] = kinds;
    samples->step[samples->queued++] = step;
}

static bool collect_sample(MdSimulation *sim, int k, MdError *err)
{
    Samples *samples = &sim->samples;
    const unsigned kinds = samples->collected_kinds[k] = samples->queued_kinds[k];
    const int64_t step = samples->step[k], first_flux = (int64_t)k * flux_rows(&sim->setup.flux),
                  first_bin = (int64_t)k * sim->setup.profile.bins;
    MdRow *row = &samples->rows[k];
    row->flux = samples->flux + first_flux;
    row->profile = samples->profile + first_bin;
    if (!rows_need_sums(sim, kinds))
        row->thermo = (MdThermo){.step = step, .time = time_at(sim, step, &sim->control.baths)};
    else if (take_sums(sim, step, k, err))
        report_thermo(sim, step, time_at(sim, step, &sim->sums.baths), &row->thermo);
    else
        return false;
    if (kinds >> MD_FLUX_ROW & 1)
        report_flux(sim, sim->backend->flux + first_flux, samples->flux + first_flux);
    return !(kinds >> MD_PROFILE_ROW & 1) ||
           report_profile(sim, sim->backend->profile + first_bin, samples->profile + first_bin, err);
}

bool collect_rows(MdSimulation *sim, MdError *err)
{
    Samples *samples = &sim->samples;
    const int queued = samples->queued;
    samples->queued = 0;
    for (int k = 0; k < queued && !is_halted(&sim->control, samples->step[k]); k++, samples->collected++)
        if (!collect_sample(sim, k, err))
            return false;
    return true;
}

bool hand_over_rows(MdSimulation *sim, const MdObserver *observer, MdError *err)
{
    Samples *samples = &sim->samples;
    const int collected = samples->collected;
    samples->collected = 0;
    for (int k = 0; k < collected; k++)
        for (MdRow *row = &samples->rows[k]; samples->collected_kinds[k];
             samples->collected_kinds[k] &= ~(1U << row->kind)) {
            row->kind = (MdRowKind)__builtin_ctz(samples->collected_kinds[k]);
            if (!observer->take(observer->context, row, err))
                return false;
        }
    return true;
}
