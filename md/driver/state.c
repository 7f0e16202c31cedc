/* Between the user's particles and a state: checks them on the way in, and describes the state on the way out. */
#include <inttypes.h>

#include "md/driver/simulation.h"
#include "md/model/tensor.h"
#include "md/model/threads.h"

/* Rounding may leave a particle on a wall just beyond it. */
static bool is_within_walls(const MdSimulation *sim, int particle, const double anchor[3], MdError *err)
{
    for (int axis = 0; axis < 3; axis++)
        if (sim->frame.boundary[axis] == MD_REFLECT && !(fabs(anchor[axis] - 0.5) <= 0.5 + 1e-6))
            return md_fail(err, MD_BAD_INPUT,
                           "particle %" PRId64
                           " starts beyond a reflecting wall along %c; move it inside, or enlarge the box",
                           sim->model->system.id[particle], "xyz"[axis]);
    return true;
}

/* Positions tell distances only up to half their period. `state` is in the order of the particles. */
static bool bonds_are_short(const MdSimulation *sim, const MdState *state, MdError *err)
{
    const double longest = MOLECULE_POSITION_PERIOD / 3 * (sim->control.cutoff + sim->control.skin);
    const MdSystem *system = &sim->model->system;
    for (int kind = 0; kind < MD_TOPOLOGY_KINDS; kind++)
        for (int64_t k = 0; (kind == MD_BONDS || sim->model->molecules.terms[kind].style != MD_NO_BONDED_STYLE) &&
                            k < system->bonded[kind].count;
             k++)
            for (int end = 1; end < md_bonded_size(kind); end++) {
                const int32_t *ends = &system->bonded[kind].items[k].particle[end - 1];
                double d[3];
                state_separation(sim, state, ends[0], ends[1], d);
                if (d[0] * d[0] + d[1] * d[1] + d[2] * d[2] > longest * longest)
                    return md_fail(err, MD_BAD_INPUT,
                                   "the bonded particles %" PRId64 " and %" PRId64
                                   " are over %.6g apart, which is too far; "
                                   "check their positions and the boundaries, or set a larger `neighbors.skin`",
                                   system->id[ends[0]], system->id[ends[1]], longest * sim->scales.length);
            }
    return true;
}

static void anchor_in_order(const MdBox *box, const double (*position)[3], MdState *state)
{
#pragma omp parallel for schedule(static) if (state->count > MD_PARTICLES_WORTH_THREADS)
    for (int64_t k = 0; k < state->count; k++) {
        state->particle[k] = (uint32_t)k;
        md_box_fraction(box, position[k], state->anchor[k]);
    }
}

bool load_particles(MdSimulation *sim, const MdBox *box, const double (*position)[3], const double (*velocity)[3],
                    MdError *err)
{
    set_box(sim, box);
    MdState state = {0};
    bool loaded = md_state_allocate(&state, sim->count, 0, err);
    if (loaded)
        anchor_in_order(box, position, &state);
    for (int k = 0; loaded && k < sim->count; k++) {
        double v[3] = {0, 0, 0};
        if (velocity)
            rotate(sim->rotation, velocity[k], 1 / sim->scales.speed, v);
        loaded = set_velocity(sim, v, &state, k, err) && is_within_walls(sim, k, state.anchor[k], err);
    }
    loaded = loaded && place_sites(sim, &state, err) && restart_signals(sim, &state, err) &&
             bonds_are_short(sim, &state, err) && load_state(sim, &state, false, err);
    md_state_free(&state);
    return loaded;
}

void describe_state(const MdSimulation *sim, MdState *state)
{
    state->progress = sim->progress;
    state->baths = sim->control.baths;
    state->fire = sim->fire;
    memcpy(state->earlier_heat, sim->earlier_heat, sizeof state->earlier_heat);
    state->light_speed = sim->setup.integrator.inverse_c > 0 ? 1 / sim->setup.integrator.inverse_c : 0;
    state->length_unit = sim->scales.length;
    state->time_unit = sim->scales.time;
    state->energy_unit = sim->scales.energy;
    state->list_radius = sim->control.cutoff + sim->control.skin;
    state->crowding = sim->crowding;
    memcpy(state->rotation, sim->rotation, sizeof state->rotation);
    memcpy(state->built_edge, sim->control.built_edge, sizeof state->built_edge);
    for (int axis = 0; axis < 3; axis++) {
        state->origin[axis] = sim->frame.origin[axis];
        state->boundary[axis] = sim->frame.boundary[axis];
    }
}

bool md_read_state(MdSimulation *simulation, int extras, MdState *state, MdError *err)
{
    MdSimulation *sim = simulation;
    /* Even without extras: lists that have not been used yet may still prove too small, and be built otherwise. */
    if (!ensure_forces(sim, extras & MD_WITH_PER_PARTICLE, err) ||
        !fetch_slots(sim, sim->progress.step, extras, state, err))
        return false;
    describe_state(sim, state);
    return sim->held.array_count == 0 || md_state_put_array(state, sim->held.arrays[0], err);
}
