#include "io/store/stored_names.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "md/model/memory.h"

#define RESIDUE_NUMBERS "particles/residue_number"

enum { NAME_SIZE = sizeof((MdAtomName){0}.atom) };

static const struct {
    const char *path;
    size_t offset;
} NAMES[] = {{"particles/atom_name", offsetof(MdAtomName, atom)},
             {"particles/residue_name", offsetof(MdAtomName, residue)}};

bool stored_names_put(Store *store, const MdSystem *system, MdError *err)
{
    if (!system->names || system->comm)
        return true;
    void *column = md_allocate(system->count, NAME_SIZE, "writing a checkpoint", err);
    if (!column)
        return false;
    for (size_t which = 0; which < sizeof NAMES / sizeof *NAMES; which++) {
        for (int64_t k = 0; k < system->count; k++)
            memcpy((char *)column + k * NAME_SIZE, (const char *)&system->names[k] + NAMES[which].offset, NAME_SIZE);
        store_put_strings(store, NAMES[which].path, (int)system->count, NAME_SIZE, column);
    }
    for (int64_t k = 0; k < system->count; k++)
        ((int32_t *)column)[k] = system->names[k].residue_number;
    store_put(store, RESIDUE_NUMBERS, H5T_NATIVE_INT32, system->count, 1, column);
    free(column);
    return true;
}

bool stored_names_get(Store *store, MdSystem *system, MdError *err)
{
    if (!store_has(store, RESIDUE_NUMBERS) || system->comm)
        return true;
    void *column = NULL;
    if (!(system->names = md_allocate(system->count, sizeof *system->names, "atom names", err)) ||
        !(column = md_allocate(system->count, NAME_SIZE, "atom names", err)))
        return false;
    for (size_t which = 0; which < sizeof NAMES / sizeof *NAMES; which++) {
        store_get_strings(store, NAMES[which].path, (int)system->count, NAME_SIZE, column);
        for (int64_t k = 0; k < system->count; k++)
            memcpy((char *)&system->names[k] + NAMES[which].offset, (char *)column + k * NAME_SIZE, NAME_SIZE - 1);
    }
    store_get(store, RESIDUE_NUMBERS, H5T_NATIVE_INT32, system->count, column);
    for (int64_t k = 0; k < system->count; k++)
        system->names[k].residue_number = ((int32_t *)column)[k];
    free(column);
    return true;
}
