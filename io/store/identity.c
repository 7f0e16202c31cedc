#include "io/store/identity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "md/md.h"
#include "md/model/memory.h"

enum { NAME_CAPACITY = 128, WORD_CAPACITY = 32 };

void identity_put_format(Store *store, const char *kind, MdUnitSystem units)
{
    store_put_group(store, STORE_PARAMETERS);
    store_put_word(store, STORE_PARAMETERS, "format", kind);
    store_put_attribute(store, STORE_PARAMETERS, "format_version", H5T_NATIVE_INT, 1, &(int){STORE_FORMAT_VERSION});
    store_put_word(store, STORE_PARAMETERS, "mdrun_version", md_version());
    store_put_word(store, STORE_PARAMETERS, "units", md_units(units)->name);
}

bool identity_is(Store *store, const char *kind)
{
    char word[WORD_CAPACITY] = "";
    if (store_has(store, STORE_PARAMETERS) && store_has_attribute(store, STORE_PARAMETERS, "format"))
        store_get_word(store, STORE_PARAMETERS, "format", sizeof word, word);
    return strcmp(word, kind) == 0;
}

bool identity_check_format(Store *store, const char *path, const char *kind, MdUnitSystem units, MdError *err)
{
    if (!identity_is(store, kind) && !store->failed)
        return md_fail(err, MD_BAD_INPUT, "%s is an HDF5 file, but not a %s that mdrun wrote", path, kind);
    int version = 0;
    char stored_units[WORD_CAPACITY];
    store_get_attribute(store, STORE_PARAMETERS, "format_version", H5T_NATIVE_INT, 1, &version);
    if (version > STORE_FORMAT_VERSION)
        return md_fail(err, MD_BAD_INPUT, "%s has format version %d and this mdrun reads up to %d; use a newer mdrun",
                       path, version, STORE_FORMAT_VERSION);
    store_get_word(store, STORE_PARAMETERS, "units", sizeof stored_units, stored_units);
    if (store->failed)
        return store_fail_read(store, path, err);
    if (strcmp(stored_units, md_units(units)->name) != 0)
        return md_fail(err, MD_BAD_INPUT, "%s is in \"%s\" units, but the input has `units` = \"%s\"", path,
                       stored_units, md_units(units)->name);
    return true;
}

typedef struct {
    char name[NAME_CAPACITY];
    hid_t type;
    void *data;
} Column;

enum { COLUMN_COUNT = 4 };

static void list_columns(const char *group, const char *ids, const MdSystem *system, Column columns[COLUMN_COUNT])
{
    columns[0] = (Column){.type = H5T_NATIVE_INT64, system->id};
    columns[1] = (Column){.type = H5T_NATIVE_INT32, system->species_of};
    columns[2] = (Column){.type = H5T_NATIVE_DOUBLE, system->mass};
    columns[3] = (Column){.type = H5T_NATIVE_DOUBLE, system->charge};
    snprintf(columns[0].name, NAME_CAPACITY, "%s", ids);
    snprintf(columns[1].name, NAME_CAPACITY, "%s/species", group);
    snprintf(columns[2].name, NAME_CAPACITY, "%s/mass", group);
    snprintf(columns[3].name, NAME_CAPACITY, "%s/charge", group);
}

bool identity_pick(MdRows *rows, const uint8_t *member, MdError *err)
{
    const MdRows all = *rows;
    char *picked = rows->data = md_allocate(all.count, all.row_bytes, "a group's particles", err);
    rows->count = 0;
    for (int64_t k = 0; picked && k < all.count; k++)
        if (!member || member[k])
            memcpy(picked + all.row_bytes * rows->count++, (const char *)all.data + all.row_bytes * k, all.row_bytes);
    return picked != NULL;
}

static bool put_column(Store *store, const Column *column, const MdSystem *system, const uint8_t *member, MdError *err)
{
    MdRows rows = {column->data, system->count, H5Tget_size(column->type)};
    const bool sent = (!member || identity_pick(&rows, member, err)) &&
                      store_put_slices(store, system->comm, column->name, column->type, rows.count, 1, rows.data, err);
    if (member)
        free(rows.data);
    return sent;
}

bool identity_put_particles(Store *store, const char *group, const char *ids, const MdSystem *system,
                            const uint8_t *member, MdError *err)
{
    Column columns[COLUMN_COUNT];
    list_columns(group, ids, system, columns);
    for (int k = 0; k < COLUMN_COUNT; k++)
        if (!put_column(store, &columns[k], system, member, err))
            return false;

    char names[MD_MAX_SPECIES][MD_NAME_CAPACITY] = {0}, elements[MD_MAX_SPECIES][MD_NAME_CAPACITY] = {0};
    for (int k = 0; k < system->species_count; k++) {
        snprintf(names[k], MD_NAME_CAPACITY, "%s", system->species[k].name);
        snprintf(elements[k], MD_NAME_CAPACITY, "%s", system->species[k].element);
    }
    store_put_strings(store, STORE_PARAMETERS "/species_name", system->species_count, MD_NAME_CAPACITY, *names);
    store_put_strings(store, STORE_PARAMETERS "/species_element", system->species_count, MD_NAME_CAPACITY, *elements);

    const int boundary[3] = {system->box.boundary[0], system->box.boundary[1], system->box.boundary[2]};
    store_put_attribute(store, STORE_PARAMETERS, "boundary", H5T_NATIVE_INT, 3, boundary);
    return true;
}

static void get_species(Store *store, MdSystem *system)
{
    char names[MD_MAX_SPECIES][MD_NAME_CAPACITY] = {0}, elements[MD_MAX_SPECIES][MD_NAME_CAPACITY] = {0};
    store_get_strings(store, STORE_PARAMETERS "/species_name", system->species_count, MD_NAME_CAPACITY, *names);
    store_get_strings(store, STORE_PARAMETERS "/species_element", system->species_count, MD_NAME_CAPACITY, *elements);
    for (int k = 0; k < system->species_count; k++) {
        memcpy(system->species[k].name, names[k], MD_NAME_CAPACITY);
        memcpy(system->species[k].element, elements[k], MD_NAME_CAPACITY);
    }
}

static bool particles_make_sense(const MdSystem *system)
{
    bool sensible = true;
    for (int64_t k = 0; k < system->count; k++)
        sensible &= system->species_of[k] >= 0 && system->species_of[k] < system->species_count &&
                    (k == 0 || system->id[k] > system->id[k - 1]) && system->mass[k] >= 0 &&
                    isfinite(system->mass[k]) && isfinite(system->charge[k]);
    return sensible;
}

bool identity_get_particles(Store *store, const char *path, const char *group, const char *ids, MdComm *comm,
                            int64_t total, MdSystem *system, MdError *err)
{
    const int64_t rows = store_rows(store, ids), species_count = store_rows(store, STORE_PARAMETERS "/species_name");
    store_require(store, species_count > 0 && species_count <= MD_MAX_SPECIES);
    if (store->failed)
        return store_fail_read(store, path, err);
    if (!md_system_allocate_slice(system, comm, total, (int)species_count, err))
        return md_fail_within(err, "%s", path);

    Column columns[COLUMN_COUNT];
    list_columns(group, ids, system, columns);
    for (int k = 0; k < COLUMN_COUNT; k++)
        store_get_rows(store, columns[k].name, columns[k].type, rows, 1, md_own_slice(comm, total), columns[k].data);
    if (system->first > 0 && system->count > 0) {
        int64_t id_before = 0;
        store_get_rows(store, ids, H5T_NATIVE_INT64, rows, 1, (MdSlice){system->first - 1, 1}, &id_before);
        store_require(store, id_before < system->id[0]);
    }
    get_species(store, system);
    int boundary[3] = {0};
    store_get_attribute(store, STORE_PARAMETERS, "boundary", H5T_NATIVE_INT, 3, boundary);
    for (int axis = 0; axis < 3; axis++) {
        store_require(store, boundary[axis] >= MD_PERIODIC && boundary[axis] <= MD_REFLECT);
        system->box.boundary[axis] = (MdBoundary)boundary[axis];
    }
    store_require(store, !store->failed && particles_make_sense(system));
    return !store->failed || store_fail_read(store, path, err);
}
