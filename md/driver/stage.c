/* Turns a stage of the model into what kernels need, and begins it. */
#include "md/driver/simulation.h"
#include "md/forces/coulomb/coulomb_build.h"
#include "md/neighbors/skin.h"
#include "md/particles/roles_build.h"

enum { STEPS_BETWEEN_STRESSES = 10 };

static bool frees_tilts(const MdPressureTarget *target)
{
    return target->axes[3] || target->axes[4] || target->axes[5];
}

static void configure_barostat(MdSimulation *sim, const MdBarostat *source)
{
    const Thermostat *thermostat = &sim->setup.coupling.thermostats[0];
    Barostat *barostat = &sim->setup.coupling.deformation.barostat;
    *barostat = (Barostat){.kind = source->kind,
                           .target = source->target,
                           .tau = source->tau / sim->scales.time,
                           .compressibility = source->compressibility * sim->scales.pressure,
                           .tilts = frees_tilts(&source->target),
                           .per_dof = 1 / fmax(sim->dof, 1)};
    for (int k = 0; k < 6; k++)
        barostat->target.pressure[k] /= sim->scales.pressure;
    barostat->piston_mass = (sim->dof + 3) / 3 * fmax(thermostat->kt[0], thermostat->kt[1]) * pow(barostat->tau, 2);
    barostat->inverse_piston_mass = barostat->piston_mass > 0 ? 1 / barostat->piston_mass : 0;
    barostat->every = source->kind == MD_NO_BAROSTAT ? 1 : barostat_every(sim);
    barostat->interval = (double)barostat->every * sim->setup.coupling.dt;
}

static void configure_rules(MdSimulation *sim)
{
    const Setup *setup = &sim->setup;
    const Coupling *coupling = &setup->coupling;
    const Deformation *deformation = &coupling->deformation;
    /* Under shear alone the stress only tells the work, and summing it would nearly double a step's time. A field's
     * work needs the dipole of every step. */
    const bool samples_stress =
        deformation->shears && deformation->barostat.kind == MD_NO_BAROSTAT && !setup->integrator.sums_dipole;
    sim->rules = (StepRules){&setup->integrator,
                             .box_every = coupling->moves_box ? deformation->barostat.every : 0,
                             .stress_every = samples_stress ? STEPS_BETWEEN_STRESSES : 0,
                             .bath_count = setup->bath_count,
                             .has_sites = setup->sites.count > 0,
                             .fuses_constraints = sim->backend->fuses_constraints};
    for (int k = 0; k < coupling->thermostat_count; k++) {
        const Thermostat *thermostat = &coupling->thermostats[k];
        sim->rules.has_langevin |= thermostat->kind == MD_LANGEVIN;
        sim->rules.thermostat_every[k] = scales_velocities(thermostat->kind) ? thermostat->every : 0;
    }
    for (int k = 0; k < setup->bath_count; k++) {
        if (setup->baths[k].configure)
            setup->baths[k].configure(setup->baths[k].data, setup, present_stage(sim));
        sim->rules.baths[k] = (StepOp){setup->baths[k].kind, .data = setup->baths[k].data};
    }
}

static Thermostat configured_thermostat(const MdSimulation *sim, int which)
{
    const MdStage *stage = present_stage(sim);
    const MdThermostat *source = &stage->thermostats[which];
    const Scales *scales = &sim->scales;
    const int64_t every = thermostat_every(stage, source);
    return (Thermostat){
        .kind = source->kind,
        .kt = {source->temperature[0] / scales->temperature, source->temperature[1] / scales->temperature},
        .tau = source->tau / scales->time,
        .interval = (double)every * (stage->dt / scales->time),
        .decay = source->tau > 0 ? exp(-(double)every * stage->dt / source->tau) : 0,
        .every = every,
        .ramp_steps = sim->progress.ramp_steps,
        .seed = noise_seed(sim) + (uint64_t)which * 0x9E3779B97F4A7C15U,
        .axes = ~source->ignored_axes & MD_ALL_AXES};
}

static void configure_coupling(MdSimulation *sim)
{
    const MdStage *stage = present_stage(sim);
    Coupling *coupling = &sim->setup.coupling;
    *coupling = (Coupling){.seed = noise_seed(sim),
                           .first_step = sim->progress.stage_first_step,
                           .dt = stage->dt / sim->scales.time,
                           .varies_dt = stage->max_move > 0,
                           .thermostat_count = md_thermostat_count(stage),
                           .moves_box = stage->barostat.kind != MD_NO_BAROSTAT || md_stage_strains(stage),
                           .deformation = {.shears = md_stage_shears(stage) || frees_tilts(md_pressure_target(stage)),
                                           .field = scaled(sim->setup.coulomb.field, sim->setup.coulomb.unit)}};
    for (int k = 0; k < coupling->thermostat_count; k++)
        coupling->thermostats[k] = configured_thermostat(sim, k);
    for (int k = 0; k < 6; k++)
        coupling->deformation.per_step[k] = stage->strain_rate[k] * sim->scales.time * coupling->dt;
    update_tail(sim);
}

static void configure_integrator(MdSimulation *sim)
{
    const MdStage *stage = present_stage(sim);
    Setup *setup = &sim->setup;
    /* A force that alone would throw a particle across the cutoff within a step has left all accuracy behind. */
    const double dt = setup->coupling.dt;
    const double largest =
        setup->needs.cutoff > 0 && dt > 0 && !setup->coupling.varies_dt ? setup->needs.cutoff / (dt * dt) : INFINITY;
    setup->integrator = (Integrator){.dt = (float)dt,
                                     .max_move = (float)(stage->max_move / sim->scales.length),
                                     .largest_acceleration = (float)fmin(largest, 1e19),
                                     .constrains = cluster_count(&setup->clusters) > 0 && !stage->minimizer.enabled,
                                     .minimizes = stage->minimizer.enabled,
                                     .sums_dipole = setup->coupling.moves_box && setup->coulomb.has_field,
                                     .shears = setup->coupling.deformation.shears};
    for (int axis = 0; axis < 3; axis++) {
        setup->integrator.reflects[axis] = sim->frame.boundary[axis] == MD_REFLECT;
        setup->integrator.any_wall |= setup->integrator.reflects[axis];
    }
    configure_beam(sim);
}

bool configure_stage(MdSimulation *sim, MdError *err)
{
    sim->setup.coulomb.field = upright_field(&sim->setup, sim->rotation);
    configure_coupling(sim);
    configure_integrator(sim);
    choose_forces(sim);
    if (!count_dof(sim, err))
        return false;
    configure_barostat(sim, &present_stage(sim)->barostat);
    configure_rules(sim);
    return true;
}

static bool same_thermostat(const MdThermostat *a, const MdThermostat *b)
{
    return a->kind == b->kind && a->tau == b->tau && a->member == b->member && a->ignored_axes == b->ignored_axes;
}

static bool same_barostat(const MdBarostat *a, const MdBarostat *b)
{
    return a->kind == b->kind && a->tau == b->tau && a->target.coupling == b->target.coupling &&
           memcmp(a->target.axes, b->target.axes, sizeof a->target.axes) == 0;
}

/* A thermostat or barostat that goes on into the next stage keeps its momentum. */
static void reset_baths(MdBaths *baths, const MdStage *before, const MdStage *next)
{
    for (int k = 0; k < MD_MAX_THERMOSTATS; k++)
        if (!same_thermostat(&before->thermostats[k], &next->thermostats[k]))
            memset(baths->chain[k], 0, sizeof baths->chain[k]);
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
    for (int k = 0; sim->setup.coupling.moves_box && k < 6; k++) {
        control->baths.twice_kinetic[k] = sim->sums.sum[THERMO_KINETIC + k];
        control->baths.virial[k] = measured_virial(sim, k);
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
    return !stage->drives.kick.member || kick_group(sim, &stage->drives.kick, err);
}

double skin_in_stage(const MdSimulation *sim, int64_t stage)
{
    return choose_skin(sim->model, &sim->model->stages[stage], &sim->scales, &sim->setup.needs, sim->clumping,
                       sim->on_gpu);
}

/* Closes the accounts that run from the start of a stage. */
static void close_accounts(MdSimulation *sim)
{
    MdBaths *baths = &sim->control.baths;
    for (int k = 0; k < MD_MAX_THERMOSTATS; k++) {
        const int group = md_group_index(sim->model, present_stage(sim)->thermostats[k].member);
        if (group >= 0 && group < MD_MAX_GROUPS)
            sim->earlier_heat[group] += baths->heat[k];
        baths->heat[k] = 0;
    }
    baths->dt = baths->elapsed = 0;
    sim->backend->ops->set_control(sim->backend, &sim->control);
}

/* The particles go through the host if the skin changes, a move begins or ends, or other ranks know their roles. */
static bool enter_stage(MdSimulation *sim, int64_t stage, MdError *err)
{
    MdProgress *progress = &sim->progress;
    const double skin = skin_in_stage(sim, stage);
    const bool keeps_skin = skin == sim->control.skin, recasts = stage != progress->stage && has_roles(&sim->setup);
    const bool moves = present_stage(sim)->drives.move_count + sim->model->stages[stage].drives.move_count > 0;
    const bool reloads = stage != progress->stage && (!keeps_skin || (recasts && (moves || sim->domain)));
    const bool had_externals = present_stage(sim)->drives.external_count > 0;
    MdState state = {0};
    bool entered = reloads ? md_read_state(sim, 0, &state, err) : !recasts || ensure_forces(sim, false, err);
    if (entered) {
        sim->control.skin = skin;
        close_accounts(sim);
        progress->stage = stage;
        progress->stage_first_step = progress->step;
        progress->stage_first_time = progress->time;
        progress->ramp_steps = present_stage(sim)->steps;
        progress->converged = 0;
        if (recasts || had_externals || present_stage(sim)->drives.external_count > 0)
            forget_forces(sim);
        entered = configure_stage(sim, err) &&
                  (reloads ? load_state(sim, &state, keeps_skin, err) : !recasts || load_roles(sim, err));
    }
    md_state_free(&state);
    return entered;
}

bool begin_stage(MdSimulation *sim, int64_t stage, MdError *err)
{
    const MdStage *before = present_stage(sim), *next = &sim->model->stages[stage];
    if (!catch_up_velocities(sim, err) || (next->minimizer.enabled && !hold_velocities(sim, err)))
        return false;
    const double inverse_c = sim->setup.integrator.inverse_c;
    const bool kept_momentum = sim->setup.coupling.kept_axes == MD_ALL_AXES;
    if (!enter_stage(sim, stage, err) || !set_first_velocities(sim, inverse_c, err) ||
        !prepare_thermostats(sim, true, !kept_momentum, err))
        return false;
    reset_baths(&sim->control.baths, before, next);
    return prime_baths(sim, err) && (!next->minimizer.enabled || begin_minimizer(sim, err));
}
