/* Makes, advances and ends a simulation. */
#include "md/driver/simulation.h"

#include <omp.h>
#include <stdlib.h>

#include "md/driver/salt.h"
#include "md/forces/force_field.h"
#include "md/model/memory.h"
#include "md/neighbors/clumping.h"
#include "md/neighbors/layout.h"

/* On the host, for each particle. */
static const double MODEL_BYTES = 76, STATE_BYTES = 64, UPLOAD_BYTES = 72;

const char *md_version(void)
{
    return MD_VERSION;
}

static bool check_stage(const MdStage *stage, MdError *err)
{
    for (int k = 0; k < MD_MAX_THERMOSTATS; k++) {
        const MdThermostat *thermostat = &stage->thermostats[k];
        const bool is_cold = fmax(thermostat->temperature[0], thermostat->temperature[1]) <= 0;
        if (is_cold && (thermostat->kind == MD_NOSE_HOOVER || (k == 0 && stage->barostat.kind == MD_MTK)))
            return md_fail(err, MD_BAD_INPUT,
                           "`nose-hoover` and `mtk` need a temperature above 0; raise it, or minimise");
    }
    for (int axis = 0; axis < 3; axis++)
        if (stage->strain_rate[axis] * stage->dt * (double)stage->steps <= -1)
            return md_fail(err, MD_BAD_INPUT, "`strain_rate` would squeeze the box to nothing; lower it or `steps`");
    return true;
}

/* Everything that needs no back end. */
static bool prepare(MdSimulation *sim, const MdModel *model, const MdDevice *device, MdError *err)
{
    const int64_t total = md_system_total(&model->system);
    if (total < 1 || total > MD_MAX_PARTICLES || model->stage_count < 1)
        return md_fail(err, MD_BAD_INPUT, "a run needs a stage, and from 1 to %d particles", MD_MAX_PARTICLES);
    for (int k = 0; k < model->stage_count; k++)
        if (!check_stage(&model->stages[k], err))
            return md_fail_within(err, "stage %d", k + 1);
    double first_mass = model->system.count > 0 ? model->system.mass[0] : 0;
    if (!md_comm_broadcast(model->system.comm, 0, &first_mass, sizeof first_mass, err))
        return false;
    sim->model = model;
    sim->total = (int)total;
    sim->count = (int)model->system.count;
    sim->on_gpu = device->kind == MD_DEVICE_GPU;
    sim->processors = device->processors > 0 ? device->processors : 1;
    sim->scales = scales_for(model, first_mass);
    if (!setup_build(model, sim->scales, &sim->setup, err) ||
        !measure_clumping(model, sim->setup.needs.cutoff * sim->scales.length, &sim->clumping, err))
        return false;
    set_box(sim, &model->system.box);
    sim->control.cutoff = sim->setup.needs.cutoff;
    /* A mesh is refined only at list builds, so a growing box must force one even in a cold crystal. */
    sim->control.most_growth = sim->setup.needs.follows_box ? 1.02 : INFINITY;
    for (int k = 0; k < model->stage_count; k++) /* The widest, for the estimates. */
        sim->control.skin = fmax(sim->control.skin, skin_in_stage(sim, k));
    return true;
}

/* The part of all particles that a rank holds, if its region is a cube with a shell of ghosts. */
static double part_held(const MdSimulation *sim, const Grid *grid, double volume)
{
    const int ranks = md_comm_size(comm_of(sim));
    const double shell = (sim->setup.needs.lists_ghosts ? 2 : 1) * grid->radius;
    return fmin(pow(1 + 2 * shell / cbrt(volume / ranks), 3) / ranks, 1);
}

static bool estimate(const MdSimulation *sim, MdPlan *plan, MdError *err)
{
    const double(*edge)[3] = sim->control.baths.edge;
    const LayoutRequest request = layout_request(sim, edge);
    Grid grid;
    if (!choose_grid(&request, &grid, err))
        return false;
    *plan = (MdPlan){.cutoff = sim->control.cutoff * sim->scales.length,
                     .skin = sim->control.skin * sim->scales.length,
                     .coulomb = sim->setup.coulomb_plan.chosen,
                     .host_bytes = sim->count * (MODEL_BYTES + STATE_BYTES + (comm_of(sim) ? 2 : 1) * UPLOAD_BYTES)};
    const Setup *setup = &sim->setup;
    memcpy(plan->columns, MD_FIXED_COLUMN, sizeof MD_FIXED_COLUMN);
    plan->column_count = MD_FIXED_COLUMNS;
    for (int k = 0; k < setup->column_count; k++)
        plan->columns[plan->column_count++] = setup->columns[k].heading;

    for (const ArraySpec *spec = setup->arrays.spec; spec < setup->arrays.spec + MAX_ARRAYS; spec++)
        plan->host_bytes += spec->flags & SAVED ? (double)used_bytes(spec, sim->count) : 0;
    double tables = 0;
    for (int k = 0; k < setup->table_count; k++)
        tables += (double)setup->tables[k].bytes;
    const double part = part_held(sim, &grid, upright_volume(edge));
    const double on_device = all_array_bytes(&setup->arrays, (int)(part * sim->total), setup->needs.neighbors) +
                             setup->needs.bytes +
                             part * (sim->on_gpu ? gpu_list_bytes : cpu_list_bytes)(sim->total, &setup->needs, &grid);
    plan->host_bytes += tables + (sim->on_gpu ? 0 : on_device);
    plan->gpu_bytes = sim->on_gpu ? on_device + setup->needs.gpu_bytes + tables : 0;
    return true;
}

bool md_plan(const MdModel *model, const MdDevice *device, MdPlan *plan, MdError *err)
{
    MdSimulation sim = {0};
    const bool planned = prepare(&sim, model, device, err) && estimate(&sim, plan, err);
    setup_free(&sim.setup);
    return planned;
}

static bool has_room(const MdSimulation *sim, const MdDevice *device, MdError *err)
{
    MdPlan plan;
    if (!estimate(sim, &plan, err))
        return false;
    const int sharers = comm_of(sim) ? comm_of(sim)->local_size : 1;
    const double held = MODEL_BYTES * sim->count, host_room = md_host_memory_each(sharers) + held;
    const bool host_fits = plan.host_bytes <= host_room;
    if (host_fits && (!sim->on_gpu || plan.gpu_bytes <= device->free_bytes))
        return true;
    return md_fail(err, MD_FAILURE,
                   "%d particles need about %.3g GB of %s memory, and %.3g GB are free. Use fewer particles, a shorter "
                   "cutoff or skin, or a larger machine",
                   sim->count, (host_fits ? plan.gpu_bytes : plan.host_bytes) / 1e9, host_fits ? "GPU" : "host",
                   (host_fits ? device->free_bytes : host_room) / 1e9);
}

static bool start(MdSimulation *sim, MdError *err)
{
    const MdModel *model = sim->model;
    sim->control.skin = skin_in_stage(sim, 0);
    sim->progress.ramp_steps = model->stages[0].steps;
    return (!model->may_follow_a_run || salt_of_start(model, &sim->progress.noise_salt, err)) &&
           configure_stage(sim, err) &&
           load_particles(sim, &model->system.box, model->system.position, model->system.velocity, err) &&
           prepare_particles(sim, model->draws_velocities ? model->temperature : -1, 0, sim->setup.integrator.inverse_c,
                             err) &&
           ensure_sums(sim, err) && begin_stage(sim, 0, err);
}

static bool resume_from(MdSimulation *sim, const MdState *state, MdError *err)
{
    if (state->count != sim->count || state->progress.stage >= sim->model->stage_count ||
        state->length_unit != sim->scales.length || state->energy_unit != sim->scales.energy)
        return md_fail(err, MD_BAD_INPUT, "the stored state belongs to another system, other units or a later stage");
    sim->progress = state->progress;
    sim->built_step = state->progress.step;
    sim->fire = state->fire;
    sim->control.baths = state->baths;
    sim->control.dt = (float)state->baths.dt;
    sim->control.skin = skin_in_stage(sim, state->progress.stage);
    memcpy(sim->earlier_heat, state->earlier_heat, sizeof sim->earlier_heat);
    sim->crowding = (int)fmax(0, fmin((double)state->crowding, MOST_CROWDING));
    memcpy(sim->rotation, state->rotation, sizeof sim->rotation);
    memcpy(sim->control.built_edge, state->built_edge, sizeof state->built_edge);
    /* Lists of another radius, as another kind of device may have chosen, say nothing about ours. */
    const bool same_lists = state->list_radius == sim->control.cutoff + sim->control.skin;
    const MdArray *held = md_state_array(state, MD_HELD_VELOCITY);
    if (held && (held->type != MD_DOUBLE || held->width != 3 || held->rows != sim->count))
        return md_fail(err, MD_BAD_INPUT, "the stored state's `" MD_HELD_VELOCITY "` is damaged");
    return has_saved_arrays(sim, state, err) && (!held || md_state_put_array(&sim->held, *held, err)) &&
           configure_stage(sim, err) && load_state(sim, state, same_lists, err);
}

/* Counts the particles that there are at `step`. */
static bool open_backend(MdSimulation *sim, const MdDevice *device, int64_t step, MdError *err)
{
    MdComm *comm = comm_of(sim);
    const int room = sim->count;
    sim->backend = sim->on_gpu ? gpu_backend_create(room, &sim->setup, device->gpu, err)
                               : cpu_backend_create(room, &sim->setup, device->threads, err);
    sim->count = sim->total = 0;
    admit_particles(sim, comm ? room : (int)md_particles_at(sim->model, step));
    sim->samples.flux =
        md_allocate((int64_t)MOST_SAMPLES * flux_rows(&sim->setup.flux), sizeof(double[3]), "rows", err);
    sim->samples.profile = md_allocate((int64_t)MOST_SAMPLES * sim->setup.profile.bins, sizeof(MdBin), "rows", err);
    return sim->backend && sim->samples.flux && sim->samples.profile &&
           (!comm || (sim->domain = domain_create(comm, err))) && total_over_ranks(sim, err);
}

MdSimulation *md_create(const MdModel *model, const MdDevice *device, const MdState *resume, MdError *err)
{
    MdSimulation *sim = md_allocate(1, sizeof *sim, "a simulation", err);
    if (sim && prepare(sim, model, device, err) && has_room(sim, device, err) &&
        open_backend(sim, device, resume ? resume->progress.step : 0, err) &&
        (resume ? resume_from(sim, resume, err) : start(sim, err))) {
        sim->has_started = true;
        return sim;
    }
    md_destroy(sim);
    return NULL;
}

void md_destroy(MdSimulation *simulation)
{
    if (!simulation)
        return;
    if (simulation->backend)
        simulation->backend->ops->destroy(simulation->backend);
    domain_destroy(simulation->domain);
    setup_free(&simulation->setup);
    free(simulation->samples.flux);
    free(simulation->samples.profile);
    md_state_free(&simulation->scratch);
    md_state_free(&simulation->held);
    free(simulation);
}

const MdProgress *md_progress(const MdSimulation *simulation)
{
    return &simulation->progress;
}

static int64_t steps_left(const MdSimulation *sim)
{
    return present_stage(sim)->steps - (sim->progress.step - sim->progress.stage_first_step);
}

bool md_stage_finished(const MdSimulation *simulation)
{
    return simulation->progress.converged || steps_left(simulation) <= 0;
}

bool md_finished(const MdSimulation *simulation)
{
    return md_stage_finished(simulation) && simulation->progress.stage + 1 == simulation->model->stage_count;
}

static bool advance(MdSimulation *sim, int64_t steps, bool will_measure, const MdObserver *observer, MdError *err)
{
    if (md_stage_finished(sim) && !md_finished(sim) && !begin_stage(sim, sim->progress.stage + 1, err))
        return false;
    if (md_stage_finished(sim) || steps <= 0)
        return true;
    const bool minimizes = present_stage(sim)->minimizer.enabled;
    steps = steps < steps_left(sim) ? steps : steps_left(sim);
    for (const int64_t *every = observer->every; every < observer->every + MD_ROW_KINDS; every++)
        if ((minimizes || sim->domain) && *every > 0 && *every - sim->progress.step % *every < steps)
            steps = *every - sim->progress.step % *every;
    const int64_t last = sim->progress.step + steps;
    return minimizes
               ? run_minimizer(sim, last, err)
               : run_dynamics(sim, last, will_measure || rows_need_sums(sim, rows_due(observer, last)), observer, err);
}

bool md_advance_observed(MdSimulation *simulation, int64_t steps, bool will_measure, const MdObserver *observer,
                         MdError *err)
{
    const double started = omp_get_wtime();
    const bool advanced = advance(simulation, steps, will_measure, observer, err);
    simulation->busy_seconds += omp_get_wtime() - started;
    return advanced;
}

bool md_advance(MdSimulation *simulation, int64_t steps, bool will_measure, MdError *err)
{
    return md_advance_observed(simulation, steps, will_measure, &(MdObserver){0}, err);
}

bool md_place(MdSimulation *simulation, const MdBox *box, const double (*position)[3], const double (*velocity)[3],
              MdError *err)
{
    MdSimulation *sim = simulation;
    sim->fire = (MdFire){0}; /* A minimiser begins anew when the run goes on. */
    sim->progress.converged = 0;
    md_state_drop_arrays(&sim->held);
    set_box(sim, box);
    return configure_stage(sim, err) && load_particles(sim, box, position, velocity, err) &&
           prepare_thermostats(sim, false, false, err) && prime_baths(sim, err);
}

MdUsage md_usage(const MdSimulation *simulation)
{
    MdUsage usage = simulation->backend->ops->usage(simulation->backend);
    usage.step_seconds = fmax(0, simulation->busy_seconds - usage.list_seconds);
    const Domain *domain = simulation->domain;
    if (domain) {
        usage.exchange_seconds = domain->seconds;
        usage.sent_bytes = domain->sent_bytes;
        usage.sent_messages = domain->sent_messages;
        usage.own_particles = domain->subdomain.owned;
        usage.ghosts = domain->subdomain.ghosts;
    }
    return usage;
}
