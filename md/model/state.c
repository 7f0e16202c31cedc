#include "md/model/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "md/model/memory.h"
#include "md/model/tensor.h"

// clang-format off
#define SCALAR(name, member, type, width) {name, type, width, false, offsetof(MdState, member), 1}
#define SINCE_2(name, member, type, width) {name, type, width, false, offsetof(MdState, member), 2}
#define ARRAY(name, member, type, width) {name, type, width, true, offsetof(MdState, member), 1}
// clang-format on

/* The names are part of the checkpoint format. */
static const MdStateField FIELDS[] = {
    SCALAR("step", progress.step, MD_INT64, 1),
    SCALAR("time", progress.time, MD_DOUBLE, 1),
    SCALAR("stage", progress.stage, MD_INT64, 1),
    SCALAR("stage_first_step", progress.stage_first_step, MD_INT64, 1),
    SCALAR("stage_first_time", progress.stage_first_time, MD_DOUBLE, 1),
    SCALAR("ramp_steps", progress.ramp_steps, MD_INT64, 1),
    SCALAR("converged", progress.converged, MD_INT64, 1),
    SCALAR("rebuilds", progress.rebuilds, MD_INT64, 1),
    SCALAR("edge", baths.edge, MD_DOUBLE, 9),
    SCALAR("reservoir", baths.reservoir, MD_DOUBLE, 1),
    SCALAR("chain", baths.chain, MD_DOUBLE, MD_CHAIN_LENGTH),
    SCALAR("piston_chain", baths.piston_chain, MD_DOUBLE, MD_CHAIN_LENGTH),
    SCALAR("piston", baths.piston, MD_DOUBLE, 3),
    SCALAR("twice_kinetic", baths.twice_kinetic, MD_DOUBLE, 3),
    SCALAR("virial", baths.virial, MD_DOUBLE, 3),
    SCALAR("fire_dt", fire.dt, MD_DOUBLE, 1),
    SCALAR("fire_mixing", fire.mixing, MD_DOUBLE, 1),
    SCALAR("fire_dt_ceiling", fire.dt_ceiling, MD_DOUBLE, 1),
    SCALAR("fire_ceiling_force", fire.ceiling_force, MD_DOUBLE, 1),
    SCALAR("fire_last_force", fire.last_force, MD_DOUBLE, 1),
    SCALAR("fire_downhill_steps", fire.downhill_steps, MD_INT64, 1),
    SCALAR("fire_box_velocity", fire.box_velocity, MD_DOUBLE, 3),
    SCALAR("origin", origin, MD_DOUBLE, 3),
    SCALAR("rotation", rotation, MD_DOUBLE, 9),
    SCALAR("boundary", boundary, MD_INT64, 3),
    SCALAR("length_unit", length_unit, MD_DOUBLE, 1),
    SCALAR("time_unit", time_unit, MD_DOUBLE, 1),
    SCALAR("energy_unit", energy_unit, MD_DOUBLE, 1),
    SCALAR("list_radius", list_radius, MD_DOUBLE, 1),
    SCALAR("built_edge", built_edge, MD_DOUBLE, 9),
    SCALAR("quantum", quantum, MD_DOUBLE, 3),
    SCALAR("crowding", crowding, MD_INT64, 1),
    SCALAR("light_speed", light_speed, MD_DOUBLE, 1),
    SINCE_2("noise_salt", progress.noise_salt, MD_INT64, 1),
    SINCE_2("drift", baths.drift, MD_DOUBLE, 3),
    SINCE_2("further_chains", baths.chain[1], MD_DOUBLE, (MD_MAX_THERMOSTATS - 1) * MD_CHAIN_LENGTH),
    SINCE_2("shear_piston", baths.piston[3], MD_DOUBLE, 3),
    SINCE_2("shear_twice_kinetic", baths.twice_kinetic[3], MD_DOUBLE, 3),
    SINCE_2("shear_virial", baths.virial[3], MD_DOUBLE, 3),
    SINCE_2("heat", baths.heat, MD_DOUBLE, MD_MAX_THERMOSTATS),
    SINCE_2("earlier_heat", earlier_heat, MD_DOUBLE, MD_MAX_GROUPS),
    SINCE_2("latest_dt", baths.dt, MD_DOUBLE, 1),
    SINCE_2("stage_time", baths.elapsed, MD_DOUBLE, 1),
    SINCE_2("fire_shear_velocity", fire.box_velocity[3], MD_DOUBLE, 3),
    ARRAY("particle", particle, MD_UINT32, 1),
    ARRAY("anchor", anchor, MD_DOUBLE, 3),
    ARRAY("offset", offset, MD_INT32, 3),
    ARRAY("velocity", velocity, MD_FLOAT, 3),
    {0},
};

const MdStateField *md_state_fields(void)
{
    return FIELDS;
}

void *md_state_field_data(const MdState *state, const MdStateField *field)
{
    void *member = (char *)state + field->member;
    return field->per_particle ? *(void **)member : member;
}

static void free_slots(MdState *state)
{
#define RELEASE(member) (free(state->member), state->member = NULL)
    RELEASE(particle), RELEASE(anchor), RELEASE(offset), RELEASE(velocity), RELEASE(force), RELEASE(per_particle);
#undef RELEASE
}

bool md_state_allocate(MdState *state, int64_t count, int extras, MdError *err)
{
    if (state->count != count)
        md_state_free(state);
    state->count = count;
    return md_state_resize(state, count, extras, err);
}

bool md_state_resize(MdState *state, int64_t count, int extras, MdError *err)
{
    if (state->count != count)
        free_slots(state);
    state->count = count;
    const char *what = "a copy of the particles";
#define ENSURE(member) (state->member || (state->member = md_allocate(count, sizeof *state->member, what, err)))
    return ENSURE(particle) && ENSURE(anchor) && ENSURE(offset) && ENSURE(velocity) &&
           (!(extras & MD_WITH_FORCES) || ENSURE(force)) && (!(extras & MD_WITH_PER_PARTICLE) || ENSURE(per_particle));
#undef ENSURE
}

const MdArray *md_state_array(const MdState *state, const char *name)
{
    for (int k = 0; k < state->array_count; k++)
        if (strcmp(state->arrays[k].name, name) == 0)
            return &state->arrays[k];
    return NULL;
}

void *md_state_put_array(MdState *state, MdArray array, MdError *err)
{
    const MdArray *old = md_state_array(state, array.name);
    const ptrdiff_t place = old ? old - state->arrays : state->array_count;
    if (place == MD_MAX_STATE_ARRAYS) {
        md_fail(err, MD_BAD_INPUT, "a state can hold at most %d further arrays", MD_MAX_STATE_ARRAYS);
        return NULL;
    }
    const void *source = array.data;
    const size_t row_bytes = array.width * md_number_bytes(array.type);
    if (!(array.data = md_allocate(array.rows, row_bytes, "a copy of the state", err)))
        return NULL;
    if (source)
        memcpy(array.data, source, array.rows * row_bytes);
    free(old ? old->data : NULL);
    state->arrays[place] = array;
    state->array_count += !old;
    return array.data;
}

void md_state_drop_arrays(MdState *state)
{
    while (state->array_count > 0)
        free(state->arrays[--state->array_count].data);
}

void md_state_free(MdState *state)
{
    md_state_drop_arrays(state);
    free_slots(state);
    *state = (MdState){0};
}

static bool are_finite(const void *data, MdNumberType type, int64_t count)
{
    bool finite = true;
    for (int64_t k = 0; type == MD_DOUBLE && k < count; k++)
        finite &= isfinite(((const double *)data)[k]) != 0;
    for (int64_t k = 0; type == MD_FLOAT && k < count; k++)
        finite &= isfinite(((const float *)data)[k]) != 0;
    return finite;
}

bool md_state_check(const MdState *state, MdError *err)
{
    for (const MdStateField *field = FIELDS; field->name; field++)
        if (!are_finite(md_state_field_data(state, field), field->type,
                        field->width * (field->per_particle ? state->count : 1)))
            return md_fail(err, MD_BAD_INPUT, "`%s` holds a number that is not finite", field->name);
    for (const MdArray *array = state->arrays; array < state->arrays + state->array_count; array++)
        if (!are_finite(array->data, array->type, array->width * array->rows))
            return md_fail(err, MD_BAD_INPUT, "`%s` holds a number that is not finite", array->name);
    for (int axis = 0; axis < 3; axis++)
        if (state->baths.edge[axis][axis] <= 0 || state->built_edge[axis][axis] <= 0 || state->quantum[axis] <= 0 ||
            state->boundary[axis] < MD_PERIODIC || state->boundary[axis] > MD_REFLECT)
            return md_fail(err, MD_BAD_INPUT, "the box is damaged");
    const MdProgress *progress = &state->progress;
    if (progress->stage < 0 || progress->stage_first_step < 0 || progress->step < progress->stage_first_step ||
        state->length_unit <= 0 || state->time_unit <= 0 || state->energy_unit <= 0)
        return md_fail(err, MD_BAD_INPUT, "the step counters or the units are damaged");

    bool *seen = md_allocate(state->count, sizeof(bool), "checking the particle order", err);
    if (!seen)
        return false;
    int64_t slot = 0;
    while (slot < state->count && state->particle[slot] < state->count && !seen[state->particle[slot]])
        seen[state->particle[slot++]] = true;
    free(seen);
    return slot == state->count || md_fail(err, MD_BAD_INPUT, "the particle order is damaged");
}

void md_state_box(const MdState *state, MdBox *box)
{
    for (int k = 0; k < 3; k++) {
        rotate_back(state->rotation, state->baths.edge[k], state->length_unit, box->edge[k]);
        box->origin[k] = state->origin[k];
        box->boundary[k] = (MdBoundary)state->boundary[k];
    }
}

void md_state_positions(const MdState *state, double (*unwrapped)[3])
{
    MdBox box;
    md_state_box(state, &box);
    for (int64_t slot = 0; slot < state->count; slot++) {
        double fraction[3];
        for (int axis = 0; axis < 3; axis++)
            fraction[axis] = md_state_fraction(state, slot, axis);
        md_box_position(&box, fraction, unwrapped[state->particle[slot]]);
    }
}

static void user_vector(const MdState *state, const float v[3], double unit, double out[3])
{
    rotate_back(state->rotation, (const double[3]){v[0], v[1], v[2]}, unit, out);
}

static double lorentz_factor(const MdState *state, const float u[3])
{
    const double size2 = (double)u[0] * u[0] + (double)u[1] * u[1] + (double)u[2] * u[2];
    return state->light_speed > 0 ? sqrt(1 + size2 / (state->light_speed * state->light_speed)) : 1;
}

static double speed_unit_of(const MdState *state)
{
    return state->fire.dt > 0 ? 0 : state->length_unit / state->time_unit;
}

void md_state_velocities(const MdState *state, double (*velocity)[3])
{
    const MdArray *held = state->fire.dt > 0 ? md_state_array(state, MD_HELD_VELOCITY) : NULL;
    if (held && held->type == MD_DOUBLE && held->width == 3 && held->rows == state->count) {
        memcpy(velocity, held->data, state->count * sizeof *velocity);
        return;
    }
    for (int64_t slot = 0; slot < state->count; slot++)
        user_vector(state, state->velocity[slot], speed_unit_of(state) / lorentz_factor(state, state->velocity[slot]),
                    velocity[state->particle[slot]]);
}

void md_state_forces(const MdState *state, double (*force)[3])
{
    for (int64_t slot = 0; slot < state->count; slot++)
        user_vector(state, state->force[slot], state->energy_unit / state->length_unit, force[state->particle[slot]]);
}

void md_state_energies(const MdState *state, double *energy)
{
    for (int64_t slot = 0; slot < state->count; slot++)
        energy[state->particle[slot]] = state->per_particle[slot][0] * state->energy_unit;
}

void md_state_virials(const MdState *state, const double *mass, double energy_per_mv2, double (*virial)[6])
{
    const double speed_unit = speed_unit_of(state);
    for (int64_t slot = 0; slot < state->count; slot++) {
        const float *v = state->velocity[slot];
        const double inertia =
            mass[state->particle[slot]] * energy_per_mv2 * speed_unit * speed_unit / lorentz_factor(state, v);
        double upright[6];
        for (int k = 0; k < 6; k++)
            upright[k] = state->per_particle[slot][1 + k] * state->energy_unit +
                         inertia * v[TENSOR_ROW[k]] * v[TENSOR_COLUMN[k]];
        rotate_tensor_back(state->rotation, upright, virial[state->particle[slot]]);
    }
}
