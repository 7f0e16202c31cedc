/* Evaluates the present state, and reports it in the user's units. */
#include "md/driver/simulation.h"
#include "md/model/tensor.h"

static bool add_up_ranks(MdComm *comm, ThermoSums *sums, int declared, MdError *err)
{
    return md_comm_combine(comm, MD_SUM, sums->sum, THERMO_LARGEST_FORCE2, err) &&
           md_comm_combine(comm, MD_GREATEST, &sums->sum[THERMO_LARGEST_FORCE2], 1, err) &&
           md_comm_combine(comm, MD_SUM, sums->energy, MAX_FORCES, err) &&
           md_comm_combine(comm, MD_SUM, sums->declared, declared, err);
}

static bool velocities_lag(const MdSimulation *sim, int64_t step)
{
    return sim->rules.has_langevin && step > sim->progress.stage_first_step;
}

static void queue_catching_up(MdSimulation *sim, int64_t step, bool on_spare)
{
    const StepPlan plan = plan_catching_up(&sim->rules, on_spare);
    for (const StepOp *op = plan.op; op < plan.op + plan.count; op++)
        sim->backend->ops->run(sim->backend, op, step);
}

bool catch_up_velocities(MdSimulation *sim, MdError *err)
{
    if (!velocities_lag(sim, sim->progress.step))
        return true;
    if (!ensure_forces(sim, false, err))
        return false;
    queue_catching_up(sim, sim->progress.step, false);
    sim->has_tallies = sim->has_sums = false;
    return true;
}

void queue_sums(MdSimulation *sim, int64_t step, int sample)
{
    const ThermoRules rules = {sim->setup.integrator.inverse_c, sim->setup.coulomb.has_field, sim->model->has_heat_flux,
                               velocities_lag(sim, step)};
    if (rules.lags)
        queue_catching_up(sim, step, true);
    sim->backend->ops->measure(sim->backend, step, rules, sample);
}

bool take_sums(MdSimulation *sim, int64_t step, int sample, MdError *err)
{
    sim->sums = sim->backend->sums[sample];
    sim->summed_step = step;
    if (sim->acting_count > 0)
        sim->sums.energy[sim->acting[sim->acting_count - 1]] = sim->sums.sum[THERMO_ENERGY];
    if (!add_up_ranks(comm_of(sim), &sim->sums, sim->setup.sum_count, err))
        return false;
    double all = sim->sums.baths.reservoir;
    for (int k = 0; k < THERMO_SUMS; k++)
        all += sim->sums.sum[k];
    for (int k = 0; k < sim->acting_count; k++)
        all += sim->sums.energy[sim->acting[k]];
    for (int k = 0; k < sim->setup.sum_count; k++)
        all += sim->sums.declared[k];
    return isfinite(all) || explain_fault(sim, FAULT_FORCE, step, err);
}

bool ensure_sums(MdSimulation *sim, MdError *err)
{
    if (sim->has_sums)
        return true;
    if (!ensure_forces(sim, true, err))
        return false;
    queue_sums(sim, sim->progress.step, 0);
    sim->has_sums = await_ranks(sim, err) && take_sums(sim, sim->progress.step, 0, err);
    return sim->has_sums;
}

double measured_virial(const MdSimulation *sim, int component)
{
    return sim->sums.sum[THERMO_VIRIAL + component] +
           (component < 3 ? sim->tail.virial / upright_volume(sim->sums.baths.edge) : 0);
}

/* Those that features have declared, and the totals that they count towards. */
static void read_columns(const MdSimulation *sim, MdThermo *thermo)
{
    const Setup *setup = &sim->setup;
    thermo->column_count = MD_FIXED_COLUMNS + setup->column_count;
    double *value = &thermo->column[MD_FIXED_COLUMNS];
    for (int k = 0; k < setup->column_count; k++) {
        value[k] = setup->columns[k].read(sim, &setup->columns[k]);
        thermo->potential += setup->columns[k].counts == COUNTS_AS_POTENTIAL ? value[k] : 0;
    }
    thermo->conserved = thermo->total = thermo->kinetic + thermo->potential;
    for (int k = 0; k < setup->column_count; k++)
        thermo->conserved += setup->columns[k].counts == COUNTS_AS_CONSERVED ? value[k] : 0;
    thermo->conserved += (sim->sums.baths.reservoir + sim->sums.sum[THERMO_LACKING_ENERGY]) * sim->scales.energy;
}

void report_thermo(const MdSimulation *sim, int64_t step, double time, MdThermo *thermo)
{
    const Scales *scales = &sim->scales;
    const ThermoSums *sums = &sim->sums;
    const double volume = upright_volume(sim->sums.baths.edge), moving = sim->fire.dt > 0 ? 0 : 1;
    const double twice_kinetic = moving * sum3(&sums->sum[THERMO_KINETIC]);
    *thermo = (MdThermo){.step = step,
                         .time = time,
                         .temperature = sim->dof > 0 ? twice_kinetic / sim->dof * scales->temperature : 0,
                         .kinetic = moving * sums->sum[THERMO_KINETIC_ENERGY] * scales->energy,
                         .volume = volume * pow(scales->length, 3),
                         .largest_force = sqrt(sums->sum[THERMO_LARGEST_FORCE2]) * scales->force};
    thermo->density = sim->total_mass / thermo->volume * md_units(sim->model->units)->density_per_mass;

    read_columns(sim, thermo);
    rotate_back(sim->rotation, &sums->sum[THERMO_HEAT_FLUX], moving * scales->energy * scales->speed,
                thermo->heat_flux);

    double upright[6];
    for (int k = 0; k < 6; k++)
        upright[k] = (moving * sums->sum[THERMO_KINETIC + k] + measured_virial(sim, k)) / volume * scales->pressure;
    rotate_tensor_back(sim->rotation, upright, thermo->pressure_tensor);
    thermo->pressure = sum3(upright) / 3;
    const double scalars[] = {thermo->temperature, thermo->kinetic,  thermo->potential, thermo->total,
                              thermo->conserved,   thermo->pressure, thermo->volume,    thermo->density};
    memcpy(mempcpy(thermo->column, scalars, sizeof scalars), thermo->pressure_tensor, sizeof thermo->pressure_tensor);
}

bool md_measure(MdSimulation *simulation, MdThermo *thermo, MdError *err)
{
    if (!ensure_sums(simulation, err))
        return false;
    report_thermo(simulation, simulation->progress.step, simulation->progress.time, thermo);
    return true;
}
