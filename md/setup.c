#include "md/setup.h"

#include <stdio.h>
#include <stdlib.h>

#include "md/model/memory.h"

const MdColumn MD_FIXED_COLUMN[MD_FIXED_COLUMNS] = {{"temperature", .dimension = MD_TEMPERATURE},
                                                    {"kinetic", .dimension = MD_ENERGY},
                                                    {"potential", .dimension = MD_ENERGY},
                                                    {"total", .dimension = MD_ENERGY},
                                                    {"conserved", .dimension = MD_ENERGY},
                                                    {"pressure", .dimension = MD_PRESSURE},
                                                    {"volume", .dimension = MD_VOLUME},
                                                    {"density", .dimension = MD_DENSITY},
                                                    {"pxx", .dimension = MD_PRESSURE},
                                                    {"pyy", .dimension = MD_PRESSURE},
                                                    {"pzz", .dimension = MD_PRESSURE},
                                                    {"pxy", .dimension = MD_PRESSURE},
                                                    {"pxz", .dimension = MD_PRESSURE},
                                                    {"pyz", .dimension = MD_PRESSURE}};

static bool has_room(Setup *setup, int count, int most, const char *what)
{
    return count < most || md_fail(setup->err, MD_BAD_INPUT, "the model needs over %d %s; use fewer terms", most, what);
}

void setup_free(Setup *setup)
{
    for (int k = 0; k < setup->table_count; k++)
        if (setup->tables[k].bytes > 0)
            free((void *)*setup->tables[k].pointer);
    for (int k = 0; k < setup->force_count; k++)
        free(setup->forces[k].data);
    for (int k = 0; k < setup->bath_count; k++)
        free(setup->baths[k].data);
    free(setup->tails);
    free(setup->traits);
}

void declare_needs(Setup *setup, ForceNeeds needs)
{
    ForceNeeds *all = &setup->needs;
    all->cutoff = fmax(all->cutoff, needs.cutoff);
    all->list_passes = (int)fmax(all->list_passes, needs.list_passes);
    all->neighbors = (int)fmax(all->neighbors, needs.neighbors);
    all->is_many_body |= needs.is_many_body;
    all->lists_ghosts |= needs.lists_ghosts;
    all->plain_lists |= needs.plain_lists;
    all->short_lists |= needs.short_lists;
    all->is_dear |= needs.is_dear;
    all->spans_bonds |= needs.spans_bonds;
    all->starts_early |= needs.starts_early;
    all->follows_box |= needs.follows_box;
    all->is_dear_to_idle |= needs.is_dear_to_idle;
    all->breaks_momentum |= needs.breaks_momentum;
    all->bytes += needs.bytes;
    all->gpu_bytes += needs.gpu_bytes;
    all->one_rank_only = all->one_rank_only ? all->one_rank_only : needs.one_rank_only;
}

void *declare_force(Setup *setup, Force force, size_t data_bytes)
{
    if (!has_room(setup, setup->force_count, MAX_FORCES, "forces") ||
        !(force.data = md_allocate(1, data_bytes + 1, "a force", setup->err)))
        return NULL;
    declare_needs(setup, force.needs);
    setup->forces[setup->force_count++] = force;
    return force.data;
}

void *declare_bath(Setup *setup, Bath bath, size_t data_bytes)
{
    if (!has_room(setup, setup->bath_count, MAX_BATHS, "baths") ||
        !(bath.data = md_allocate(1, data_bytes, "a bath", setup->err)))
        return NULL;
    setup->baths[setup->bath_count++] = bath;
    return bath.data;
}

/* Returns how many ids it takes. */
static int place_array(ArrayTable *table, ArrayId id, ArraySpec spec)
{
    table->spec[id] = spec;
    if (!(spec.flags & (SORTED | ALTERNATES)))
        return 1;
    spec.flags = 0;
    spec.source = NULL;
    table->spec[id + 1] = spec;
    return 2;
}

void declare_named_array(Setup *setup, ArrayId id, ArraySpec spec)
{
    place_array(&setup->arrays, id, spec);
}

ArrayId declare_array(Setup *setup, ArraySpec spec)
{
    ArrayTable *table = &setup->arrays;
    const ArrayId known = find_array(table, spec.name);
    if (known != NO_ARRAY) {
        if (spec.width > table->spec[known].width)
            place_array(table, known, spec);
        return known;
    }
    int sorted = 0;
    for (ArrayId id = 0; id < table->count; id++)
        sorted += (table->spec[id].flags & spec.flags & SORTED) != 0;
    if (!has_room(setup, table->count + 1, MAX_ARRAYS, "arrays") ||
        !has_room(setup, sorted + 1, MOST_SORTED_ARRAYS, "sorted arrays"))
        return ARRAY_ORDER;
    const ArrayId id = table->count;
    table->count += place_array(table, id, spec);
    return id;
}

void *declare_table(Setup *setup, const void **pointer, int64_t count, size_t item_bytes)
{
    if (count > INT32_MAX) {
        md_fail(setup->err, MD_BAD_INPUT, "its tables would take %.0f GB; use fewer species or elements",
                1e-9 * (double)count * (double)item_bytes);
        return NULL;
    }
    void *table = has_room(setup, setup->table_count, MAX_TABLES, "tables")
                      ? md_allocate(count + 1, item_bytes, "the tables of a force", setup->err)
                      : NULL;
    if (table)
        setup->tables[setup->table_count++] = (Table){pointer, (count + 1) * item_bytes};
    *pointer = table;
    return table;
}

void declare_table_part(Setup *setup, const void **pointer, const void *part)
{
    *pointer = part;
    if (has_room(setup, setup->table_count, MAX_TABLES, "tables"))
        setup->tables[setup->table_count++] = (Table){pointer, 0};
}

int declare_sums(Setup *setup, Summed first, int count)
{
    if (!has_room(setup, setup->sum_count + count - 1, MAX_DECLARED_SUMS, "sums"))
        return 0;
    for (int k = 0; k < count; k++, first.column++)
        setup->summed[setup->sum_count++] = first;
    return setup->sum_count - count;
}

int declare_sum(Setup *setup, ArrayId array)
{
    return declare_sums(setup, (Summed){array, .column = EVERY_COLUMN}, 1);
}

void declare_column(Setup *setup, const char *name, MdDimension dimension, Column column)
{
    if (!has_room(setup, setup->column_count, MD_MAX_COLUMNS - MD_FIXED_COLUMNS, "columns"))
        return;
    MdColumn *heading = &column.heading;
    heading->dimension = dimension;
    snprintf(heading->name, sizeof heading->name, "%s", name);
    for (int k = 0, ordinal = 1; k < setup->column_count; k++)
        if (strcmp(setup->columns[k].heading.name, heading->name) == 0)
            snprintf(heading->name, sizeof heading->name, "%s_%d", name, ++ordinal);
    setup->columns[setup->column_count++] = column;
}

void declare_users_column(Setup *setup, const char *name, const char *ending, MdDimension dimension, Column column)
{
    char whole[2 * MD_NAME_CAPACITY];
    const bool fits = snprintf(whole, sizeof whole, "%s%s", name, ending) < MD_NAME_CAPACITY;
    bool is_taken = strcmp(whole, "step") == 0 || strcmp(whole, "time") == 0;
    for (int k = 0; k < MD_FIXED_COLUMNS + setup->column_count; k++)
        is_taken |=
            strcmp(
                whole,
                (k < MD_FIXED_COLUMNS ? &MD_FIXED_COLUMN[k] : &setup->columns[k - MD_FIXED_COLUMNS].heading)->name) ==
            0;
    if (fits && !is_taken)
        declare_column(setup, whole, dimension, column);
    else
        md_fail(setup->err, MD_BAD_INPUT, "\"%s\" would give a column `%s`, which is %s; choose another name", name,
                whole, fits ? "taken" : "too long");
}

Fault declare_fault(Setup *setup, const char *text)
{
    if (!has_room(setup, setup->fault_count, MAX_FAULTS, "kinds of fault"))
        return FAULT_FORCE;
    setup->faults[setup->fault_count] = text;
    return FIRST_DECLARED_FAULT + setup->fault_count++;
}
