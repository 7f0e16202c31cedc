#include "io/store/checkpoint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/store/dimension_names.h"
#include "io/store/identity.h"
#include "io/store/stored_topology.h"
#include "md/model/memory.h"

enum { NAME_CAPACITY = 128 };

#define PARTICLES "particles"
#define FIXED PARTICLES "/fixed"
#define FIRST_IMAGES "first_images"
#define MOLECULES_HASH "fingerprint_of_molecules"
#define ELECTRONS_HASH "fingerprint_of_electrons"
#define DIMENSIONS "dimensions"
#define CONTENTS "contents"
#define ELECTRON_TEMPERATURE "state/" MD_ELECTRON_TEMPERATURE
#define PER_PARTICLE "per_particle"

typedef struct {
    const char *name;
    MdNumberType type; /* Always 8 bytes wide. */
    size_t member;
} RecordField;

static const RecordField RECORD_FIELDS[] = {
    {"stages/first_step", MD_INT64, offsetof(StageRecord, first_step)},
    {"stages/steps", MD_INT64, offsetof(StageRecord, steps)},
    {"stages/converged", MD_INT64, offsetof(StageRecord, converged)},
    {"stages/largest_force", MD_DOUBLE, offsetof(StageRecord, largest_force)},
    {"stages/loop_seconds", MD_DOUBLE, offsetof(StageRecord, loop_seconds)},
    {"stages/list_seconds", MD_DOUBLE, offsetof(StageRecord, list_seconds)},
    {"stages/step_seconds", MD_DOUBLE, offsetof(StageRecord, step_seconds)},
    {"stages/gpu_bytes", MD_DOUBLE, offsetof(StageRecord, gpu_bytes)},
    {0},
};

static hid_t number_type(MdNumberType type)
{
    const hid_t types[] = {
        [MD_INT32] = H5T_NATIVE_INT32, [MD_UINT32] = H5T_NATIVE_UINT32, [MD_INT64] = H5T_NATIVE_INT64,
        [MD_FLOAT] = H5T_NATIVE_FLOAT, [MD_DOUBLE] = H5T_NATIVE_DOUBLE, [MD_UINT8] = H5T_NATIVE_UINT8};
    return types[type];
}

static bool put_fields(Store *store, MdComm *comm, const MdState *state, MdError *err)
{
    for (const MdStateField *field = md_state_fields(); field->name; field++) {
        char name[NAME_CAPACITY];
        snprintf(name, sizeof name, "state/%s", field->name);
        const void *data = md_state_field_data(state, field);
        if (!field->per_particle)
            store_put(store, name, number_type(field->type), field->width, 1, data);
        else if (!store_put_slices(store, comm, name, number_type(field->type), state->count, field->width, data, err))
            return false;
    }
    return true;
}

/* The file numbers the particles through the whole system. */
static bool put_renumbered(Store *store, const MdSystem *system, const MdState *state, MdError *err)
{
    if (system->first == 0)
        return put_fields(store, system->comm, state, err);
    MdState renumbered = *state;
    if (!(renumbered.particle = md_allocate(state->count, sizeof *state->particle, "writing a checkpoint", err)))
        return false;
    for (int64_t slot = 0; slot < state->count; slot++)
        renumbered.particle[slot] = (uint32_t)(system->first + state->particle[slot]);
    const bool sent = put_fields(store, system->comm, &renumbered, err);
    free(renumbered.particle);
    return sent;
}

static bool put_arrays(Store *store, MdComm *comm, const MdState *state, MdError *err)
{
    for (const MdArray *array = state->arrays; array < state->arrays + state->array_count; array++) {
        char name[NAME_CAPACITY];
        snprintf(name, sizeof name, "state/%.63s", array->name);
        if (!array->per_particle) {
            store_put(store, name, number_type(array->type), array->rows, array->width, array->data);
            continue;
        }
        if (!store_put_slices(store, comm, name, number_type(array->type), array->rows, array->width, array->data, err))
            return false;
        store_put_attribute(store, name, PER_PARTICLE, H5T_NATIVE_INT, 1, &(int){1});
    }
    return true;
}

static herr_t note_name(hid_t group __attribute__((unused)), const char *name,
                        const H5L_info_t *info __attribute__((unused)), void *list)
{
    return fprintf(list, "%s\n", name) < 0 ? -1 : 0;
}

/* Some datasets are there only for some models. A list of them all shows if one has been lost. */
static void put_contents(Store *store)
{
    char *text = NULL;
    size_t length = 0;
    FILE *list = store->failed ? NULL : open_memstream(&text, &length);
    if (list)
        store_note(store, H5Lvisit(store->file, H5_INDEX_NAME, H5_ITER_INC, note_name, list));
    store_require(store, list && fclose(list) == 0);
    store_put_strings(store, CONTENTS, 1, length + 1, text);
    free(text);
}

static int format_version(Store *store)
{
    int version = 0;
    store_get_attribute(store, STORE_PARAMETERS, "format_version", H5T_NATIVE_INT, 1, &version);
    return version;
}

static void require_contents(Store *store)
{
    if (format_version(store) == 1) {
        store_require(store, store_has(store, MOLECULES_HASH) && store_has(store, FIRST_IMAGES) &&
                                 store_has(store, ELECTRONS_HASH) == store_has(store, ELECTRON_TEMPERATURE));
        return;
    }
    char *text = store_get_text(store, CONTENTS), *rest = NULL;
    for (char *name = text ? strtok_r(text, "\n", &rest) : NULL; name; name = strtok_r(NULL, "\n", &rest))
        store_require(store, store_has(store, name));
    free(text);
}

static bool is_field(const char *name)
{
    const MdStateField *field = md_state_fields();
    while (field->name && strcmp(field->name, name) != 0)
        field++;
    return field->name;
}

/* Its type and width. */
static void describe_array(Store *store, const char *name, MdArray *array)
{
    const hid_t dataset = store_note(store, H5Dopen2(store->file, name, H5P_DEFAULT));
    if (store->failed)
        return;
    const hid_t type = H5Dget_type(dataset), native = H5Tget_native_type(type, H5T_DIR_DEFAULT),
                space = H5Dget_space(dataset);
    hsize_t shape[H5S_MAX_RANK] = {0, 1};
    store_require(store, H5Sget_simple_extent_dims(space, shape, NULL) <= 2 && shape[1] <= INT16_MAX);
    array->width = (int)shape[1];
    while (array->type < MD_UINT8 && H5Tequal(native, number_type(array->type)) <= 0)
        array->type++;
    H5Sclose(space);
    H5Tclose(native);
    H5Tclose(type);
    H5Dclose(dataset);
}

/* Whatever else stands beside the state's fields. The engine knows which of them a model needs. */
static bool get_arrays(Store *store, int64_t total, MdSlice slice, MdState *state, MdError *err)
{
    H5G_info_t group = {0};
    if (!store->failed)
        store_note(store, H5Gget_info_by_name(store->file, "state", &group, H5P_DEFAULT));
    for (hsize_t k = 0; k < group.nlinks && !store->failed; k++) {
        MdArray array = {0};
        char name[NAME_CAPACITY];
        store_note(store, H5Lget_name_by_idx(store->file, "state", H5_INDEX_NAME, H5_ITER_INC, k, array.name,
                                             sizeof array.name, H5P_DEFAULT));
        if (store->failed || is_field(array.name))
            continue;
        snprintf(name, sizeof name, "state/%s", array.name);
        describe_array(store, name, &array);
        array.per_particle = store_has_attribute(store, name, PER_PARTICLE);
        const int64_t stored_rows = array.per_particle ? total : store_rows(store, name);
        const MdSlice rows = array.per_particle ? slice : (MdSlice){0, stored_rows};
        array.rows = rows.count;
        void *data = store->failed ? NULL : md_state_put_array(state, array, err);
        if (!data)
            return store->failed;
        store_get_rows(store, name, number_type(array.type), stored_rows, array.width, rows, data);
    }
    return true;
}

static void get_state(Store *store, int64_t total, MdSlice rows, MdState *state)
{
    const int version = format_version(store);
    for (const MdStateField *field = md_state_fields(); field->name; field++) {
        char name[NAME_CAPACITY];
        snprintf(name, sizeof name, "state/%s", field->name);
        if (version < field->since)
            continue;
        void *data = md_state_field_data(state, field);
        if (field->per_particle)
            store_get_rows(store, name, number_type(field->type), total, field->width, rows, data);
        else
            store_get(store, name, number_type(field->type), field->width, data);
    }
}

static bool put_records(Store *store, const StageRecord *records, int64_t count, MdError *err)
{
    uint64_t *column = md_allocate(count, sizeof *column, "the stages", err);
    if (!column)
        return false;
    for (const RecordField *field = RECORD_FIELDS; field->name; field++) {
        for (int64_t k = 0; k < count; k++)
            memcpy(&column[k], (const char *)&records[k] + field->member, sizeof *column);
        store_put(store, field->name, number_type(field->type), count, 1, column);
    }
    free(column);
    return true;
}

static bool get_records(Store *store, StageRecord *records, int64_t count, MdError *err)
{
    uint64_t *column = md_allocate(count, sizeof *column, "the stages", err);
    if (!column)
        return false;
    for (const RecordField *field = RECORD_FIELDS; field->name; field++) {
        store_get(store, field->name, number_type(field->type), count, column);
        for (int64_t k = 0; k < count; k++)
            memcpy((char *)&records[k] + field->member, &column[k], sizeof *column);
    }
    free(column);
    return true;
}

int checkpoint_first_steps(const char *path, int most, int64_t *first_steps)
{
    Store store = store_open(path, STORE_READ);
    const int64_t count = store_rows(&store, RECORD_FIELDS[0].name);
    store_require(&store, count <= most);
    store_get(&store, RECORD_FIELDS[0].name, H5T_NATIVE_INT64, count, first_steps);
    return store_close(&store) ? (int)count : 0;
}

static void put_dimensions(Store *store, const MdPlan *plan)
{
    store_put_group(store, DIMENSIONS);
    for (int k = MD_FIXED_COLUMNS; plan && k < plan->column_count; k++)
        store_put_word(store, DIMENSIONS, plan->columns[k].name, dimension_name(plan->columns[k].dimension));
}

void checkpoint_dimension(const char *path, const char *column, char name[MD_NAME_CAPACITY])
{
    Store store = store_open(path, STORE_READ);
    store_get_word(&store, DIMENSIONS, column, MD_NAME_CAPACITY, name);
    store_close(&store);
}

static void put_images(Store *store, const ImageCounts *images)
{
    if (images->species_count == 0)
        return;
    store_put(store, FIRST_IMAGES "/species", H5T_NATIVE_INT64, images->species_count, 3, images->by_species);
    store_put(store, FIRST_IMAGES "/charge", H5T_NATIVE_DOUBLE, 3, 1, images->charge);
}

static void get_images(Store *store, ImageCounts *images)
{
    if (!store_has(store, FIRST_IMAGES))
        return;
    const int64_t count = store_rows(store, FIRST_IMAGES "/species");
    store_require(store, count <= MD_MAX_SPECIES);
    store_get(store, FIRST_IMAGES "/species", H5T_NATIVE_INT64, 3 * count, images->by_species);
    store_get(store, FIRST_IMAGES "/charge", H5T_NATIVE_DOUBLE, 3, images->charge);
    images->species_count = store->failed ? 0 : (int)count;
}

static bool put_vectors(Store *store, const char *name, void (*convert)(const MdState *, double (*)[3]),
                        const MdState *state, MdComm *comm, MdError *err)
{
    double(*vectors)[3] = md_allocate(state->count, sizeof *vectors, "writing a checkpoint", err);
    if (!vectors)
        return false;
    convert(state, vectors);
    const bool sent = store_put_slices(store, comm, name, H5T_NATIVE_DOUBLE, state->count, 3, vectors, err);
    free(vectors);
    return sent;
}

/* A second copy of the particles, which people and later versions can read without knowing the engine's units. */
static bool put_system(Store *store, const MdState *state, const MdSystem *system, MdError *err)
{
    if (!identity_put_particles(store, PARTICLES, PARTICLES "/id", system, NULL, err))
        return false;
    MdBox box;
    md_state_box(state, &box);
    store_put(store, PARTICLES "/edges", H5T_NATIVE_DOUBLE, 3, 3, box.edge);
    store_put(store, PARTICLES "/origin", H5T_NATIVE_DOUBLE, 3, 1, box.origin);
    return put_vectors(store, PARTICLES "/position", md_state_positions, state, system->comm, err) &&
           put_vectors(store, PARTICLES "/velocity", md_state_velocities, state, system->comm, err);
}

static bool get_mask(Store *store, int64_t total, Structure *structure, MdError *err)
{
    if (!store_has(store, FIXED))
        return true;
    uint8_t *is_fixed = md_allocate(total, 1, "move_mask", err);
    const bool has_room = is_fixed && structure_allocate_mask(structure, err);
    if (has_room)
        store_get(store, FIXED, H5T_NATIVE_UINT8, total, is_fixed);
    for (int64_t place = 0; has_room && place < total; place++)
        if (is_fixed[place])
            structure_fix(structure, place);
    free(is_fixed);
    return has_room;
}

bool checkpoint_get_structure(Store *store, const char *path, MdComm *comm, Structure *structure, MdError *err)
{
    MdSystem *system = &structure->system;
    require_contents(store);
    const int64_t total = store_rows(store, PARTICLES "/id");
    if (!identity_get_particles(store, path, PARTICLES, PARTICLES "/id", comm, total, system, err) ||
        !stored_topology_get(store, path, system, &structure->types, err) || !get_mask(store, total, structure, err))
        return false;
    store_get(store, PARTICLES "/edges", H5T_NATIVE_DOUBLE, 9, system->box.edge);
    store_get(store, PARTICLES "/origin", H5T_NATIVE_DOUBLE, 3, system->box.origin);
    const MdSlice slice = md_own_slice(comm, total);
    store_get_rows(store, PARTICLES "/position", H5T_NATIVE_DOUBLE, total, 3, slice, system->position);
    store_get_rows(store, PARTICLES "/velocity", H5T_NATIVE_DOUBLE, total, 3, slice, system->velocity);
    return !store->failed || store_fail_read(store, path, err);
}

bool checkpoint_write(const char *path, const Checkpoint *checkpoint, const MdModel *model, MdError *err)
{
    const MdState *state = &checkpoint->state;
    if (!md_state_check(state, err))
        return md_fail_within(err, "step %lld is not fit for a checkpoint", (long long)state->progress.step);

    Store store = store_open_at_root(model->system.comm, path, STORE_CREATE);
    identity_put_format(&store, STORE_CHECKPOINT, model->units);
    store_put_strings(&store, "input", 1, strlen(checkpoint->input_text) + 1, checkpoint->input_text);
    store_put(&store, "fingerprint", H5T_NATIVE_UINT64, HASH_COUNT, 1, checkpoint->fingerprint.hash);
    store_put(&store, MOLECULES_HASH, H5T_NATIVE_UINT64, 1, 1, &checkpoint->fingerprint.molecules);
    if (md_state_array(state, MD_ELECTRON_TEMPERATURE))
        store_put(&store, ELECTRONS_HASH, H5T_NATIVE_UINT64, 1, 1, &checkpoint->fingerprint.electrons);
    bool sent =
        put_renumbered(&store, &model->system, state, err) && put_arrays(&store, model->system.comm, state, err);
    put_images(&store, &checkpoint->first_images);
    put_dimensions(&store, checkpoint->plan);
    MdSystem present = model->system;
    present.count = state->count;
    sent = sent && put_records(&store, checkpoint->records, state->progress.stage + 1, err) &&
           put_system(&store, state, &present, err) && stored_topology_put(&store, &present, checkpoint->types, err);
    if (sent && checkpoint->is_fixed)
        sent = store_put_slices(&store, present.comm, FIXED, H5T_NATIVE_UINT8, present.count, 1, checkpoint->is_fixed,
                                err);
    put_contents(&store);
    const bool closed = store_close(&store);
    return sent && (closed || store_fail_write(&store, path, err));
}

static bool get_checkpoint(Store *store, const char *path, MdComm *comm, Checkpoint *checkpoint, MdError *err)
{
    MdState *state = &checkpoint->state;
    require_contents(store);
    const int64_t count = store_rows(store, PARTICLES "/id"), stage_count = store_rows(store, RECORD_FIELDS[0].name);
    store_require(store, count <= MD_MAX_PARTICLES && stage_count > 0 && stage_count <= INT32_MAX);
    if (store->failed)
        return store_fail_read(store, path, err);
    checkpoint->records = md_allocate(stage_count, sizeof(StageRecord), "the stages", err);
    checkpoint->particle_count = count;
    const MdSlice rows = md_own_slice(comm, count);
    if (!checkpoint->records || !md_state_allocate(state, rows.count, 0, err) ||
        !get_arrays(store, count, rows, state, err) || !get_records(store, checkpoint->records, stage_count, err))
        return false;
    checkpoint->input_text = store_get_text(store, "input");
    store_get(store, "fingerprint", H5T_NATIVE_UINT64, HASH_COUNT, checkpoint->fingerprint.hash);
    store_get(store, MOLECULES_HASH, H5T_NATIVE_UINT64, 1, &checkpoint->fingerprint.molecules);
    if (store_has(store, ELECTRONS_HASH))
        store_get(store, ELECTRONS_HASH, H5T_NATIVE_UINT64, 1, &checkpoint->fingerprint.electrons);
    get_state(store, count, rows, state);
    get_images(store, &checkpoint->first_images);
    store_require(store, state->progress.stage == stage_count - 1);
    if (store->failed)
        return store_fail_read(store, path, err);
    const MdSystem slice = {.comm = comm, .first = rows.first, .count = rows.count, .total = count};
    if (md_state_bring_home(&slice, 0, state, err) && md_state_check(state, err))
        return true;
    store_require(store, err->kind != MD_BAD_INPUT);
    return md_fail_within(err, "%s", path);
}

bool checkpoint_read(const char *path, MdUnitSystem units, MdComm *comm, Checkpoint *checkpoint, bool *damaged,
                     MdError *err)
{
    *checkpoint = (Checkpoint){0};
    Store store = store_open(path, STORE_READ);
    const bool read = identity_check_format(&store, path, STORE_CHECKPOINT, units, err) &&
                      get_checkpoint(&store, path, comm, checkpoint, err);
    *damaged = store.failed;
    store_close(&store);
    return read;
}

void checkpoint_free(Checkpoint *checkpoint)
{
    md_state_free(&checkpoint->state);
    free(checkpoint->input_text);
    free(checkpoint->records);
    *checkpoint = (Checkpoint){0};
}
