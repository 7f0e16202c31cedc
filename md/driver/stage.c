/* Turns a stage of the model into what kernels need, and begins it. */
#include "md/driver/simulation.h"
#include "md/forces/coulomb/coulomb_build.h"

static void configure_barostat(MdSimulation *sim, const MdBarostat *source)
{
    const Thermostat *thermostat = &sim->setup.coupling.thermostat;
    Barostat *barostat = &sim->setup.coupling.barostat;
    *barostat = (Barostat){.kind = source->kind,
                           .target = source->target,
                           .tau = source->tau / sim->scales.time,
                           .compressibility = source->compressibility * sim->scales.pressure,
                           .per_dof = 1 / fmax(sim->dof, 1)};
    for (int axis = 0; axis < 3; axis++)
        barostat->target.pressure[axis] /= sim->scales.pressure;
    barostat->piston_mass = (sim->dof + 3) / 3 * fmax(thermostat->kt[0], thermostat->kt[1]) * pow(barostat->tau, 2);
    barostat->inverse_piston_mass = barostat->piston_mass > 0 ? 1 / barostat->piston_mass : 0;
    barostat->every = source->kind == MD_NO_BAROSTAT ? 1 : barostat_every(sim);
    barostat->interval = (double)barostat->every * sim->setup.coupling.dt;
}

static void configure_rules(MdSimulation *sim)
{
    const Setup *setup = &sim->setup;
    const Coupling *coupling = &setup->coupling;
    const MdThermostatKind kind = coupling->thermostat.kind;
    sim->rules = (StepRules){&setup->integrator,
                             .has_langevin = kind == MD_LANGEVIN,
                             .thermostat_every =
                                 kind == MD_NO_THERMOSTAT || kind == MD_LANGEVIN ? 0 : coupling->thermostat.every,
                             .box_every = coupling->moves_box ? coupling->barostat.every : 0,
                             .bath_count = setup->bath_count,
                             .has_sites = setup->sites.count > 0,
                             .fuses_constraints = sim->backend->fuses_constraints};
    for (int k = 0; k < setup->bath_count; k++) {
        if (setup->baths[k].configure)
            setup->baths[k].configure(setup->baths[k].data, setup, present_stage(sim));
        sim->rules.baths[k] = (StepOp){setup->baths[k].kind, .data = setup->baths[k].data};
    }
}

bool configure_stage(MdSimulation *sim, MdError *err)
{
    const MdStage *stage = present_stage(sim);
    const MdThermostat *source = &stage->thermostat;
    const Scales *scales = &sim->scales;
    const double dt = stage->dt / scales->time;
    const int64_t every = thermostat_every(stage);
    sim->setup.coupling =
        (Coupling){.seed = noise_seed(sim),
                   .first_step = sim->progress.stage_first_step,
                   .dt = dt,
                   .thermostat = {.kind = source->kind,
                                  .kt = {source->temperature[0] / scales->temperature,
                                         source->temperature[1] / scales->temperature},
                                  .tau = source->tau / scales->time,
                                  .interval = (double)every * dt,
                                  .decay = source->tau > 0 ? exp(-(double)every * stage->dt / source->tau) : 0,
                                  .every = every,
                                  .ramp_steps = sim->progress.ramp_steps},
                   .moves_box = stage->barostat.kind != MD_NO_BAROSTAT};
    update_tail(sim);
    sim->setup.coulomb.field = upright_field(&sim->setup, sim->rotation);

    /* A force that alone would throw a particle across the cutoff within a step has left all accuracy behind. */
    const double largest = sim->setup.needs.cutoff > 0 && dt > 0 ? sim->setup.needs.cutoff / (dt * dt) : INFINITY;
    sim->setup.integrator = (Integrator){.dt = (float)dt, .largest_acceleration = (float)fmin(largest, 1e19)};
    for (int axis = 0; axis < 3; axis++) {
        sim->setup.integrator.reflects[axis] = sim->frame.boundary[axis] == MD_REFLECT;
        sim->setup.integrator.any_wall |= sim->setup.integrator.reflects[axis];
        sim->setup.coupling.strain_rate[axis] = stage->strain_rate[axis] * scales->time;
        sim->setup.coupling.moves_box |= stage->strain_rate[axis] != 0;
    }
    sim->setup.integrator.constrains = cluster_count(&sim->setup.clusters) > 0 && !stage->minimizer.enabled;
    sim->setup.coupling.field = scaled(sim->setup.coulomb.field, sim->setup.coulomb.unit);
    sim->setup.integrator.minimizes = stage->minimizer.enabled;
    sim->setup.integrator.sums_dipole = sim->setup.coupling.moves_box && sim->setup.coulomb.has_field;
    configure_beam(sim);
    choose_forces(sim);
    if (!count_dof(sim, err))
        return false;
    configure_barostat(sim, &stage->barostat);
    configure_rules(sim);
    return true;
}

/* Reloads the particles with the flags of a new thermostat group. The lists stay the same. */
static bool mark_group(MdSimulation *sim, MdError *err)
{
    if (!sim->setup.integrator.has_group || sim->loaded_bath == present_stage(sim)->thermostat.member)
        return true;
    MdState state = {0};
    const bool marked = md_read_state(sim, 0, &state, err) && load_state(sim, &state, true, err);
    md_state_free(&state);
    return marked;
}

static bool same_barostat(const MdBarostat *a, const MdBarostat *b)
{
    return a->kind == b->kind && a->tau == b->tau && a->target.coupling == b->target.coupling &&
           memcmp(a->target.axes, b->target.axes, sizeof a->target.axes) == 0;
}

/* A thermostat or barostat that goes on into the next stage keeps its momentum. */
static void reset_baths(MdBaths *baths, const MdStage *before, const MdStage *next)
{
    if (before->thermostat.kind != next->thermostat.kind || before->thermostat.tau != next->thermostat.tau)
        memset(baths->chain, 0, sizeof baths->chain);
    if (!same_barostat(&before->barostat, &next->barostat)) {
        memset(baths->piston, 0, sizeof baths->piston);
        memset(baths->piston_chain, 0, sizeof baths->piston_chain);
    }
}

bool prime_baths(MdSimulation *sim, MdError *err)
{
    /* Waiting replaces the control with the back end's; and a list build that lacked room must be noticed first. */
    Control *control = &sim->control;
    const MdBaths baths = control->baths;
    if (!(sim->setup.coupling.moves_box ? ensure_sums(sim, err) : ensure_forces(sim, false, err)))
        return false;
    control->baths = baths;
    for (int axis = 0; sim->setup.coupling.moves_box && axis < 3; axis++) {
        control->baths.twice_kinetic[axis] = sim->sums.sum[THERMO_KINETIC + axis];
        control->baths.virial[axis] = measured_virial(sim, axis);
    }
    control_follow_box(control, control->baths.edge);
    sim->backend->ops->set_control(sim->backend, control);
    return true;
}

static bool set_first_velocities(MdSimulation *sim, double inverse_c, MdError *err)
{
    const MdStage *stage = present_stage(sim);
    const double temperature = stage->minimizer.enabled ? 0 : stage->draws_velocities ? stage->temperature : -1;
    if ((temperature >= 0 || sim->fire.dt > 0 || inverse_c != sim->setup.integrator.inverse_c) &&
        !prepare_particles(sim, temperature, (uint32_t)sim->progress.stage + 1, inverse_c, err))
        return false;
    sim->fire = (MdFire){0};
    if (!stage->minimizer.enabled)
        md_state_drop_arrays(&sim->held);
    return true;
}

bool begin_stage(MdSimulation *sim, int64_t stage, MdError *err)
{
    MdProgress *progress = &sim->progress;
    const MdStage *before = present_stage(sim), *next = &sim->model->stages[stage];
    if (!catch_up_velocities(sim, err) || (next->minimizer.enabled && !hold_velocities(sim, err)))
        return false;
    const double inverse_c = sim->setup.integrator.inverse_c;
    const bool kept_momentum = sim->setup.coupling.inverse_mass > 0;
    progress->stage = stage;
    progress->stage_first_step = progress->step;
    progress->stage_first_time = progress->time;
    progress->ramp_steps = next->steps;
    progress->converged = 0;
    if (!configure_stage(sim, err) || !set_first_velocities(sim, inverse_c, err) || !mark_group(sim, err) ||
        !prepare_thermostat(sim, true, !kept_momentum, err))
        return false;
    reset_baths(&sim->control.baths, before, next);
    return prime_baths(sim, err) && (!next->minimizer.enabled || begin_minimizer(sim, err));
}
