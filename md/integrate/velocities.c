/* The velocities with which a stage begins: drawn at exactly a temperature with no net momentum, or kept. */
#include <stdlib.h>

#include "md/driver/simulation.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"
#include "md/model/threads.h"

static double mass_in(const MdSimulation *sim, const MdState *state, int slot)
{
    const uint32_t particle = state->particle[slot];
    return inverse_mass(sim, particle) == 0 ? 0 : sim->model->system.mass[particle] / sim->scales.mass;
}

static void draw_normals(const MdSimulation *sim, uint32_t draw, MdState *state)
{
#pragma omp parallel for schedule(static) if (sim->count > MD_PARTICLES_WORTH_THREADS)
    for (int slot = 0; slot < sim->count; slot++) {
        const Vec3 normals = random_normals(noise_seed(sim), FOR_VELOCITIES + draw, 0,
                                            (uint32_t)sim->model->system.first + state->particle[slot]);
        const Vec3 v = along_axes(~md_frozen_axes(sim->model, state->particle[slot]),
                                  scaled(normals, sqrtf(inverse_mass(sim, state->particle[slot]))));
        memcpy(state->velocity[slot], &v, sizeof v);
    }
}

typedef struct {
    double momentum[3], mass[3], twice_kinetic;
} Moments;

/* Over all ranks. */
static bool sum_moments(const MdSimulation *sim, const MdState *state, Moments *sum, MdError *err)
{
    *sum = (Moments){0};
    for (int slot = 0; slot < sim->count; slot++) {
        const double mass = mass_in(sim, state, slot);
        const unsigned frozen = md_frozen_axes(sim->model, state->particle[slot]);
        for (int axis = 0; axis < 3; axis++) {
            const double v = state->velocity[slot][axis];
            sum->momentum[axis] += mass * v;
            sum->twice_kinetic += mass * v * v;
            sum->mass[axis] += frozen >> axis & 1 ? 0 : mass;
        }
    }
    return md_comm_combine(comm_of(sim), MD_SUM, (double *)sum, sizeof *sum / sizeof(double), err);
}

static bool bring_to_temperature(const MdSimulation *sim, double kt, MdState *state, MdError *err)
{
    Moments sum;
    if (!sum_moments(sim, state, &sum, err))
        return false;

    /* One particle alone has no motion but that of its centre of mass, and one tied to a frozen one may not drift. */
    const bool may_drift = sim->mobile - sim->moved > 1 && (!has_frozen(sim) || !sim->setup.integrator.constrains);
    double drift[3] = {0, 0, 0}, twice_kinetic = sum.twice_kinetic;
    for (int axis = 0; may_drift && axis < 3; axis++) {
        drift[axis] = sum.mass[axis] > 0 ? sum.momentum[axis] / sum.mass[axis] : 0;
        twice_kinetic -= drift[axis] * sum.momentum[axis];
    }
    const double factor = twice_kinetic > 0 ? sqrt(sim->dof * kt / twice_kinetic) : 0;
    for (int slot = 0; slot < sim->count; slot++)
        for (int axis = 0; axis < 3; axis++)
            state->velocity[slot][axis] = (float)(factor * (state->velocity[slot][axis] - drift[axis]));
    return true;
}

static bool obey_constraints(MdSimulation *sim, MdState *state, MdError *err)
{
    return !sim->setup.integrator.constrains || satisfy_constraints(sim, state, err);
}

static bool reload_velocities(MdSimulation *sim, MdState *state, MdError *err)
{
    return obey_constraints(sim, state, err) && convert_velocities(sim, 0, state, err) &&
           load_state(sim, state, false, err);
}

static bool draw_velocities(MdSimulation *sim, double kt, uint32_t draw, MdState *state, MdError *err)
{
    draw_normals(sim, draw, state);
    return obey_constraints(sim, state, err) && bring_to_temperature(sim, kt, state, err);
}

static bool give_back_velocities(const MdSimulation *sim, MdState *state, MdError *err)
{
    const double(*held)[3] = sim->held.array_count > 0 ? sim->held.arrays[0].data : NULL;
    for (int slot = 0; slot < sim->count; slot++) {
        double v[3] = {0, 0, 0};
        if (held)
            rotate(sim->rotation, held[state->particle[slot]], 1 / sim->scales.speed, v);
        if (!set_velocity(sim, v, state, slot, err))
            return false;
    }
    return true;
}

bool prepare_particles(MdSimulation *sim, double temperature, uint32_t draw, double inverse_c, MdError *err)
{
    const bool draws = temperature >= 0, follows_minimizer = sim->fire.dt > 0;
    if (!draws && !follows_minimizer && !sim->setup.integrator.constrains &&
        inverse_c == sim->setup.integrator.inverse_c)
        return true;
    MdState state = {0};
    const bool prepared =
        md_read_state(sim, 0, &state, err) &&
        (draws
             ? draw_velocities(sim, temperature / sim->scales.temperature, draw, &state, err)
             : (!follows_minimizer || give_back_velocities(sim, &state, err)) && obey_constraints(sim, &state, err)) &&
        convert_velocities(sim, draws || follows_minimizer ? sim->setup.integrator.inverse_c : inverse_c, &state,
                           err) &&
        load_state(sim, &state, false, err);
    md_state_free(&state);
    return prepared;
}

bool kick_group(MdSimulation *sim, const MdGroupVelocity *kick, MdError *err)
{
    double v[3];
    rotate(sim->rotation, kick->velocity, 1 / sim->scales.speed, v);
    MdState state = {0};
    const bool read = md_read_state(sim, 0, &state, err);
    for (int slot = 0; read && slot < sim->count; slot++)
        for (int axis = 0; axis < 3 && kick->member[state.particle[slot]]; axis++)
            state.velocity[slot][axis] += (float)v[axis];
    const bool kicked = read && reload_velocities(sim, &state, err);
    md_state_free(&state);
    return kicked;
}

bool hold_velocities(MdSimulation *sim, MdError *err)
{
    if (sim->fire.dt > 0)
        return true; /* An earlier minimisation holds them already. */
    MdState state = {0};
    const MdArray shape = {MD_HELD_VELOCITY, MD_DOUBLE, 3, true, sim->count, NULL};
    double(*held)[3] = md_read_state(sim, 0, &state, err) ? md_state_put_array(&sim->held, shape, err) : NULL;
    if (held)
        md_state_velocities(&state, held);
    md_state_free(&state);
    return held;
}

/* Adds heat to a thermostat's group, and keeps what motion it has. */
static bool stir(MdSimulation *sim, const MdThermostat *thermostat, double kt, MdError *err)
{
    MdState state = {0};
    const bool read = md_read_state(sim, 0, &state, err);
    MdState heat = state; /* The same slots, with other velocities. */
    heat.velocity = read ? md_allocate(sim->count, sizeof *heat.velocity, "velocities", err) : NULL;
    bool stirred = heat.velocity && draw_velocities(sim, kt, (uint32_t)sim->progress.stage + 1, &heat, err);
    for (int slot = 0; stirred && slot < sim->count; slot++)
        for (int axis = 0; axis < 3 && (!thermostat->member || thermostat->member[state.particle[slot]]); axis++)
            state.velocity[slot][axis] += thermostat->ignored_axes >> axis & 1 ? 0 : heat.velocity[slot][axis];
    stirred = stirred && reload_velocities(sim, &state, err);
    free(heat.velocity);
    md_state_free(&state);
    return stirred;
}

/* Of what a thermostat acts on, without fetching it. It leaves out the mass, and momentum that is not conserved. */
static bool sum_moments_in_place(MdSimulation *sim, int which, Moments *sum, MdError *err)
{
    const Coupling *coupling = &sim->setup.coupling;
    double sums[STEP_SUMS];
    if (!ensure_forces(sim, false, err))
        return false;
    sim->backend->ops->run(sim->backend, &(StepOp){.kind = STEP_SUM}, sim->progress.step);
    sim->backend->ops->read_sums(sim->backend, sums);
    *sum = (Moments){.twice_kinetic = coupling->has_groups ? sums[SUM_BY_THERMOSTAT + which] : 0};
    for (int axis = 0; axis < 3 && !coupling->has_groups; axis++)
        if (coupling->thermostats[which].axes >> axis & 1) {
            sum->momentum[axis] = coupling->kept_axes >> axis & 1 ? sums[SUM_MOMENTUM + axis] : 0;
            sum->twice_kinetic += sums[SUM_KINETIC + axis];
        }
    return md_comm_combine(comm_of(sim), MD_SUM, (double *)sum, sizeof *sum / sizeof(double), err);
}

/* Twice the kinetic energy of the centre of mass, where the thermostat leaves that out. */
static double twice_drift_energy(const MdSimulation *sim, const Moments *sum)
{
    return dot3(sum->momentum, sum->momentum) * sim->setup.coupling.inverse_mass;
}

/* A trace of heat lets a thermostat warm its particles at its own pace. A chain would overshoot many times over. */
static bool prepare_thermostat(MdSimulation *sim, int which, bool may_stir, Moments *sum, MdError *err)
{
    const Thermostat *thermostat = &sim->setup.coupling.thermostats[which];
    if (!scales_velocities(thermostat->kind) || !(thermostat->dof > 0))
        return true;
    if (!sum_moments_in_place(sim, which, sum, err))
        return false;
    const double kt = thermostat_target(thermostat, 1), trace = 1e-3 * kt, rounding = 1e-6 * sum->twice_kinetic;
    const bool is_at_rest =
        sum->twice_kinetic - twice_drift_energy(sim, sum) - rounding < 0.1 * trace * thermostat->dof;
    return !(may_stir && kt > 0 && is_at_rest) ||
           (stir(sim, &present_stage(sim)->thermostats[which], thermostat->kind == MD_NOSE_HOOVER ? kt : trace, err) &&
            sum_moments_in_place(sim, which, sum, err));
}

bool prepare_thermostats(MdSimulation *sim, bool may_stir, bool drift_may_be_noise, MdError *err)
{
    Moments sum = {0};
    for (int k = 0; k < sim->setup.coupling.thermostat_count; k++)
        if (!prepare_thermostat(sim, k, may_stir, &sum, err))
            return false;
    /* In units of kT. Thermal motion puts over 30 into three degrees of freedom once in a million times; rounding gives
     * far less. */
    const double least = drift_may_be_noise ? 30 : 1e-4;
    const bool is_real = twice_drift_energy(sim, &sum) * sim->dof > least * sum.twice_kinetic;
    for (int axis = 0; axis < 3; axis++)
        sim->control.baths.drift[axis] = is_real ? sum.momentum[axis] * sim->setup.coupling.inverse_mass : 0;
    return true;
}
