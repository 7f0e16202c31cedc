/* Moves the particles and the saved arrays between a state and the back end. */
#include <stdio.h>
#include <stdlib.h>

#include "md/driver/simulation.h"
#include "md/model/memory.h"
#include "md/model/threads.h"
#include "md/particles/roles_build.h"

static const char SENDING[] = "sending the particles";

/* Room on the host for each sorted array. */
static bool allocate_slots(const MdSimulation *sim, int count, Arrays *host, MdError *err)
{
    const ArrayTable *table = &sim->setup.arrays;
    *host = (Arrays){.count = count};
    for (ArrayId id = 0; id < table->count; id++)
        if (table->spec[id].flags & SORTED && !(host->at[twin_at(table, id, sim->progress.step)] =
                                                    md_allocate(count, row_bytes(&table->spec[id]), SENDING, err)))
            return false;
    return true;
}

static void free_slots(Arrays *host)
{
    for (ArrayId id = 0; id < MAX_ARRAYS; id++)
        free(host->at[id]);
    *host = (Arrays){0};
}

static const void *source_of(const ArraySpec *spec, const MdState *state)
{
    const MdArray *saved = spec->flags & SAVED ? md_state_array(state, spec->name) : NULL;
    return saved ? saved->data : spec->source;
}

/* NOLINTBEGIN(clang-analyzer-core.NullDereference): these arrays are sorted ones, so the host has them. */
static void import_slot(const MdSimulation *sim, const MdState *state, const Particles *p, int slot)
{
    const uint32_t particle = state->particle[slot];
    const int32_t *offset = state->offset[slot];
    const float *v = state->velocity[slot], w = inverse_mass(sim, particle);
    const MdSystem *system = &sim->model->system;
    p->position[slot] = fixed_position(
        offset[0], offset[1], offset[2],
        type_charge_of(&sim->setup.coulomb_plan, system->species_of[particle], system->charge[particle]));
    p->built[slot] = fixed_position(0, 0, 0, (uint32_t)system->first + particle);
    if (p->roles)
        ((uint32_t *)p->roles)[slot] = roles_of(sim->model, present_stage(sim), particle);
    p->velocity[slot] =
        vec4(w > 0 ? along_axes(free_axes(p, slot), vec3(v[0], v[1], v[2])) : moved_velocity(sim, particle), w);
    memcpy(p->anchor[slot], state->anchor[slot], sizeof *p->anchor);
}
/* NOLINTEND(clang-analyzer-core.NullDereference) */

static void import_slots(const MdSimulation *sim, const MdState *state, const Arrays *host)
{
    const Particles p = particles_at(host, sim->progress.step);
#pragma omp parallel for schedule(static) if (p.count > MD_PARTICLES_WORTH_THREADS)
    for (int slot = 0; slot < p.count; slot++)
        import_slot(sim, state, &p, slot);
    const ArrayTable *table = &sim->setup.arrays;
    for (ArrayId id = 0; id < table->count; id++) {
        const char *source = table->spec[id].flags & SORTED ? source_of(&table->spec[id], state) : NULL;
        const size_t bytes = row_bytes(&table->spec[id]);
        for (int slot = 0; source && slot < p.count; slot++)
            memcpy((char *)host->at[twin_at(table, id, sim->progress.step)] + slot * bytes,
                   source + state->particle[slot] * bytes, bytes);
    }
}

/* Replaces the particles of this rank's slice with those that it owns. */
static bool pass_to_owners(MdSimulation *sim, const MdState *state, bool keeps_cuts, Arrays *host, MdError *err)
{
    RowLayout layout = row_layout(&sim->setup.arrays, host, sim->progress.step, WHOLE_PARTICLES);
    MdRows rows = {md_allocate(host->count, layout.bytes, SENDING, err), host->count, layout.bytes};
    for (int slot = 0; rows.data && slot < host->count; slot++)
        pack_row(&layout, slot, rows.data, slot);
    free_slots(host);
    const bool sent = rows.data && send_to_owners(sim, state, keeps_cuts, &rows, err) &&
                      allocate_slots(sim, (int)rows.count, host, err);
    layout = row_layout(&sim->setup.arrays, host, sim->progress.step, WHOLE_PARTICLES);
    for (int slot = 0; sent && rows.data && slot < host->count; slot++)
        unpack_row(&layout, slot, rows.data, slot);
    free(rows.data);
    return sent;
}

static void upload(const MdSimulation *sim, const MdState *state, Arrays host)
{
    const ArrayTable *table = &sim->setup.arrays;
    for (ArrayId id = 0; id < table->count; id++)
        if (table->spec[id].index == WHOLE && source_of(&table->spec[id], state))
            host.at[id] = host.at[twin_at(table, id, 1)] = (void *)source_of(&table->spec[id], state);
    sim->backend->ops->load(sim->backend, &host);
}

bool load_state(MdSimulation *sim, const MdState *state, bool repeats_build, MdError *err)
{
    memcpy(sim->control.quantum, state->quantum, sizeof state->quantum);
    sim->loads++;
    Arrays host;
    bool loaded = allocate_slots(sim, sim->count, &host, err);
    if (loaded)
        import_slots(sim, state, &host);
    loaded = loaded && (!sim->domain || pass_to_owners(sim, state, repeats_build, &host, err));
    if (loaded)
        upload(sim, state, host);
    free_slots(&host);
    for (ArraySpec *spec = sim->setup.arrays.spec; spec < sim->setup.arrays.spec + MAX_ARRAYS; spec++)
        spec->source = spec->index == WHOLE ? NULL : spec->source; /* Later loads must not reset it. */
    return loaded && build_lists(sim, sim->progress.step, repeats_build, err);
}

bool load_roles(MdSimulation *sim, MdError *err)
{
    FixedPosition *built = md_allocate(sim->count, sizeof *built, SENDING, err);
    uint32_t *roles = built ? md_allocate(sim->count, sizeof *roles, SENDING, err) : NULL;
    if (roles) {
        sim->backend->ops->read_array(sim->backend, ARRAY_BUILT, sim->count * sizeof *built, built);
#pragma omp parallel for schedule(static) if (sim->count > MD_PARTICLES_WORTH_THREADS)
        for (int slot = 0; slot < sim->count; slot++)
            roles[slot] = roles_of(sim->model, present_stage(sim), built[slot].particle);
        sim->backend->ops->write_array(sim->backend, ARRAY_ROLES, sim->count * sizeof *roles, roles);
    }
    const bool loaded = roles;
    free(built);
    free(roles);
    return loaded;
}

static MdArray saved_shape(const MdSimulation *sim, const ArraySpec *spec)
{
    MdArray array = {"",  spec->type, spec->width, spec->index != WHOLE, spec->index == WHOLE ? spec->rows : sim->count,
                     NULL};
    snprintf(array.name, sizeof array.name, "%s", spec->name);
    return array;
}

bool has_saved_arrays(const MdSimulation *sim, const MdState *state, MdError *err)
{
    for (const ArraySpec *spec = sim->setup.arrays.spec; spec < sim->setup.arrays.spec + MAX_ARRAYS; spec++) {
        if (!(spec->flags & SAVED))
            continue;
        const MdArray wanted = saved_shape(sim, spec), *stored = md_state_array(state, spec->name);
        if (!stored || stored->type != wanted.type || stored->width != wanted.width || stored->rows != wanted.rows)
            return md_fail(err, MD_BAD_INPUT, "the stored state lacks this model's `%s`", spec->name);
    }
    return true;
}

/* From the order of the slots, on whichever rank, to that of the particles. */
static bool fetch_by_particle(MdSimulation *sim, ArrayId id, const MdState *state, char *by_particle, MdError *err)
{
    const MdSystem *system = &sim->model->system;
    const size_t bytes = row_bytes(&sim->setup.arrays.spec[id]), padded = (bytes + 7) / 4 * 4;
    char *by_slot = md_allocate(state->count, bytes, "a copy of the particles", err);
    MdRows rows = {md_allocate(state->count, padded, "a copy of the particles", err), state->count, padded};
    if (by_slot)
        sim->backend->ops->read_array(sim->backend, id, state->count * bytes, by_slot);
    for (int64_t slot = 0; by_slot && rows.data && slot < state->count; slot++)
        memcpy(mempcpy((char *)rows.data + slot * padded, &state->particle[slot], sizeof(uint32_t)),
               by_slot + slot * bytes, bytes);
    const bool fetched = by_slot && rows.data && md_comm_route(system->comm, &rows, md_holder_of_row, system, err);
    for (const char *row = rows.data; fetched && row < (char *)rows.data + rows.count * padded; row += padded)
        memcpy(by_particle + (*(const uint32_t *)row - system->first) * bytes, row + sizeof(uint32_t), bytes);
    free(by_slot);
    free(rows.data);
    return fetched;
}

static bool fetch_saved_arrays(MdSimulation *sim, int64_t step, MdState *state, MdError *err)
{
    const ArrayTable *table = &sim->setup.arrays;
    for (ArrayId id = 0; id < table->count; id++) {
        const ArraySpec *spec = &table->spec[id];
        if (!(spec->flags & SAVED))
            continue;
        void *data = md_state_put_array(state, saved_shape(sim, spec), err);
        if (!data || (spec->index != WHOLE && !fetch_by_particle(sim, twin_at(table, id, step), state, data, err)))
            return false;
        if (spec->index == WHOLE)
            sim->backend->ops->read_array(sim->backend, twin_at(table, id, step), spec->rows * row_bytes(spec), data);
    }
    const Domain *domain = sim->domain;
    return !domain || domain->comm->size == 1 ||
           md_state_put_array(state,
                              (MdArray){CUTS, MD_DOUBLE, 2, false, domain->comm->size - 1, domain->bisection.cut}, err);
}

bool fetch_slots(MdSimulation *sim, int64_t step, int extras, MdState *state, MdError *err)
{
    md_state_drop_arrays(state);
    if (!md_state_allocate(state, sim->domain ? sim->domain->subdomain.owned : sim->count, extras, err))
        return false;
    memcpy(state->quantum, sim->control.quantum, sizeof state->quantum);
    sim->backend->ops->read(sim->backend, step, extras, state);
    return await_ranks(sim, err) && fetch_saved_arrays(sim, step, state, err) &&
           md_state_bring_home(&sim->model->system, extras, state, err);
}
