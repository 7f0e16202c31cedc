/* Draws velocities at exactly a given temperature, with no net momentum. */
#include "md/driver/simulation.h"
#include "md/model/threads.h"

static double mass_in(const MdSimulation *sim, const MdState *state, int slot)
{
    const uint32_t particle = state->particle[slot];
    return is_frozen(sim->model, particle) ? 0 : sim->model->system.mass[particle] / sim->scales.mass;
}

static void draw_normals(const MdSimulation *sim, uint32_t draw, MdState *state)
{
#pragma omp parallel for schedule(static) if (sim->count > MD_PARTICLES_WORTH_THREADS)
    for (int slot = 0; slot < sim->count; slot++) {
        const Vec3 normals = random_normals(sim->model->seed, FOR_VELOCITIES + draw, 0,
                                            (uint32_t)sim->model->system.first + state->particle[slot]);
        const Vec3 v = scaled(normals, sqrtf(inverse_mass(sim, state->particle[slot])));
        memcpy(state->velocity[slot], &v, sizeof v);
    }
}

static bool bring_to_temperature(const MdSimulation *sim, double kt, MdState *state, MdError *err)
{
    double momentum[3] = {0, 0, 0}, total_mass = 0, twice_kinetic = 0;
    for (int slot = 0; slot < sim->count; slot++) {
        const double mass = mass_in(sim, state, slot);
        for (int axis = 0; axis < 3; axis++) {
            const double v = state->velocity[slot][axis];
            momentum[axis] += mass * v;
            twice_kinetic += mass * v * v;
        }
        total_mass += mass;
    }
    if (!md_team_combine(team_of(sim), MD_SUM, momentum, 3, err) ||
        !md_team_combine(team_of(sim), MD_SUM, &total_mass, 1, err) ||
        !md_team_combine(team_of(sim), MD_SUM, &twice_kinetic, 1, err))
        return false;

    /* One particle alone has no motion but that of its centre of mass, and one tied to a frozen one may not drift. */
    const bool may_drift = sim->mobile > 1 && (sim->mobile == sim->total || !sim->motion.constrains);
    double drift[3] = {0, 0, 0};
    for (int axis = 0; may_drift && axis < 3; axis++) {
        drift[axis] = momentum[axis] / total_mass;
        twice_kinetic -= drift[axis] * momentum[axis];
    }
    const double factor = twice_kinetic > 0 ? sqrt(sim->freedom * kt / twice_kinetic) : 0;
    for (int slot = 0; slot < sim->count; slot++)
        for (int axis = 0; axis < 3; axis++)
            state->velocity[slot][axis] = (float)(factor * (state->velocity[slot][axis] - drift[axis]));
    return true;
}

bool prepare_particles(MdSimulation *sim, double temperature, uint32_t draw, double inverse_c, MdError *err)
{
    if (temperature < 0 && !sim->motion.constrains && inverse_c == sim->motion.inverse_c)
        return true;
    MdState state = {0};
    bool prepared = md_read_state(sim, 0, &state, err);
    if (prepared && temperature >= 0)
        draw_normals(sim, draw, &state);
    prepared = prepared && (!sim->motion.constrains || satisfy_constraints(sim, &state, err));
    if (prepared && temperature >= 0)
        prepared = bring_to_temperature(sim, temperature / sim->scales.temperature, &state, err);
    prepared = prepared && convert_velocities(sim, temperature >= 0 ? sim->motion.inverse_c : inverse_c, &state, err) &&
               load_state(sim, &state, false, err);
    md_state_free(&state);
    return prepared;
}
