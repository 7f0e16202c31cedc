#include "io/store/stored_topology.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/store/stored_names.h"
#include "io/structure/structure.h"
#include "md/model/bonded_styles.h"
#include "md/model/memory.h"
#include "md/model/terms.h"

#define MOLECULE_IDS "particles/molecule"
#define NEEDS_TOPOLOGY "topology/from_prmtop"

/* A row is a type and four particles. */
enum { BONDED_WIDTH = 5 };

/* An input makes CMAP terms and exceptions anew, from its topology or its styles. */
static bool is_stored(MdBondedKind kind)
{
    return kind < MD_BONDED_KINDS || kind == MD_SITES;
}

/* A row of coefficients is its two types, its count of numbers, and those. */
enum { COEFFS_LEAD = 3, COEFFS_WIDTH = COEFFS_LEAD + MAX_COEFF_COLUMNS };

typedef struct {
    char bonded[32], labels[32], coeffs[32], styles[32];
} Names;

static Names names_of(int table)
{
    const char *kind = table == PAIR_COEFFS_TABLE ? "pairs" : md_bonded_names((MdBondedKind)table).several;
    Names names;
    snprintf(names.bonded, sizeof names.bonded, "topology/%s", kind);
    snprintf(names.labels, sizeof names.labels, "topology/labels/%s", kind);
    snprintf(names.coeffs, sizeof names.coeffs, "topology/coeffs/%s", kind);
    snprintf(names.styles, sizeof names.styles, "topology/styles/%s", kind);
    return names;
}

static bool put_coeffs(Store *store, const char *name, const CoeffsTable *table, MdError *err)
{
    double(*rows)[COEFFS_WIDTH] = md_allocate(table->count, sizeof *rows, "writing a checkpoint", err);
    if (!rows)
        return false;
    for (int k = 0; k < table->count; k++) {
        const CoeffsRow *row = &table->rows[k];
        memcpy(rows[k], (const double[]){row->a, row->b, row->count}, COEFFS_LEAD * sizeof(double));
        memcpy(rows[k] + COEFFS_LEAD, row->values, sizeof row->values);
    }
    store_put(store, name, H5T_NATIVE_DOUBLE, table->count, COEFFS_WIDTH, rows);
    store_put_word(store, name, "style", table->style_hint);
    free(rows);
    return true;
}

static bool put_row_styles(Store *store, const char *name, const CoeffsTable *table, MdError *err)
{
    char(*styles)[MD_NAME_CAPACITY] = md_allocate(table->count, sizeof *styles, "writing a checkpoint", err);
    if (!styles)
        return false;
    for (int k = 0; k < table->count; k++)
        memcpy(styles[k], table->rows[k].style, sizeof *styles);
    store_put_strings(store, name, table->count, sizeof *styles, *styles);
    free(styles);
    return true;
}

static bool put_bonded(Store *store, const MdSystem *system, const TypeTables *types, MdBondedKind kind, MdError *err)
{
    const MdBondedList *bonded = &system->bonded[kind];
    const Names names = names_of(kind);
    const int type_count = type_tables_count(types, system, kind);
    int32_t(*rows)[BONDED_WIDTH] = md_allocate(bonded->count, sizeof *rows, "writing a checkpoint", err);
    if (!rows)
        return false;
    for (int64_t k = 0; k < bonded->count; k++) {
        rows[k][0] = bonded->items[k].type % type_count;
        memcpy(&rows[k][1], bonded->items[k].particle, sizeof *rows - sizeof **rows);
    }
    store_put(store, names.bonded, H5T_NATIVE_INT32, bonded->count, BONDED_WIDTH, rows);
    store_put_attribute(store, names.bonded, "types", H5T_NATIVE_INT, 1, &type_count);
    if (types && kind < MD_BONDED_KINDS && types->labels[kind])
        store_put_strings(store, names.labels, type_count, MD_NAME_CAPACITY, *types->labels[kind]);
    free(rows);
    return true;
}

bool stored_topology_put(Store *store, const MdSystem *system, const TypeTables *types, MdError *err)
{
    if (system->molecule &&
        !store_put_slices(store, system->comm, MOLECULE_IDS, H5T_NATIVE_INT64, system->count, 1, system->molecule, err))
        return false;
    if (!stored_names_put(store, system, err))
        return false;
    if (types && types->needs_topology)
        store_put_group(store, NEEDS_TOPOLOGY);
    for (MdBondedKind kind = 0; kind < MD_TOPOLOGY_KINDS; kind++)
        if (is_stored(kind) && system->bonded[kind].count > 0 && !put_bonded(store, system, types, kind, err))
            return false;
    for (int k = 0; types && k < COEFFS_TABLE_COUNT; k++) {
        const Names names = names_of(k);
        if (types->coeffs[k].count > 0 && !put_coeffs(store, names.coeffs, &types->coeffs[k], err))
            return false;
        if (coeffs_are_hybrid(&types->coeffs[k]) && !put_row_styles(store, names.styles, &types->coeffs[k], err))
            return false;
    }
    return true;
}

static bool makes_sense(const MdSystem *system, MdBondedKind kind, const MdBonded *item)
{
    bool sensible = item->type >= 0 && item->type < system->bonded[kind].type_count;
    for (int k = 0; k < md_bonded_size(kind); k++) {
        sensible &= item->particle[k] >= 0 && item->particle[k] < system->count;
        for (int earlier = 0; earlier < k && kind != MD_SITES; earlier++)
            sensible &= item->particle[earlier] != item->particle[k];
    }
    return sensible;
}

static bool get_bonded(Store *store, const char *path, MdBondedKind kind, MdSystem *system, TypeTables *types,
                       MdError *err)
{
    MdBondedList *bonded = &system->bonded[kind];
    const Names names = names_of(kind);
    if (!store_has(store, names.bonded))
        return true;
    if (system->comm)
        return structure_refuse_bonded(path, kind, err);
    const int64_t count = store_rows(store, names.bonded);
    int32_t(*rows)[BONDED_WIDTH] = NULL;
    if (!(bonded->items = md_allocate(count, sizeof(MdBonded), "molecules", err)) ||
        !(rows = md_allocate(count, sizeof *rows, "molecules", err)))
        return false;
    bonded->count = count;
    store_get(store, names.bonded, H5T_NATIVE_INT32, count * BONDED_WIDTH, rows);
    for (int64_t k = 0; k < count; k++)
        bonded->items[k] = (MdBonded){rows[k][0], {rows[k][1], rows[k][2], rows[k][3], rows[k][4]}};
    free(rows);
    store_get_attribute(store, names.bonded, "types", H5T_NATIVE_INT, 1, &bonded->type_count);
    store_require(store, bonded->type_count > 0 && bonded->type_count <= MAX_BONDED_TYPES);
    for (int64_t k = 0; k < count && !store->failed; k++)
        store_require(store, makes_sense(system, kind, &bonded->items[k]));
    if (kind >= MD_BONDED_KINDS || !store_has(store, names.labels))
        return true;
    if (!(types->labels[kind] = md_allocate(bonded->type_count, MD_NAME_CAPACITY, "type labels", err)))
        return false;
    store_get_strings(store, names.labels, bonded->type_count, MD_NAME_CAPACITY, *types->labels[kind]);
    return true;
}

static bool get_coeffs(Store *store, const char *name, int type_count, CoeffsTable *table, MdError *err)
{
    const int64_t count = store_rows(store, name);
    store_require(store, count <= md_pair_count(MD_MAX_SPECIES));
    if (store->failed)
        return true;
    double(*rows)[COEFFS_WIDTH] = NULL;
    if (!(table->rows = md_allocate(count, sizeof *table->rows, "coefficients", err)) ||
        !(rows = md_allocate(count, sizeof *rows, "coefficients", err)))
        return false;
    store_get(store, name, H5T_NATIVE_DOUBLE, count * COEFFS_WIDTH, rows);
    store_get_word(store, name, "style", sizeof table->style_hint, table->style_hint);
    for (int k = 0; k < count; k++) {
        const double *row = rows[k];
        for (int column = 0; column < COEFFS_WIDTH; column++)
            store_require(store, isfinite(row[column]) && (column >= COEFFS_LEAD || row[column] >= 0));
        store_require(store, row[0] < type_count && row[1] < type_count && row[2] <= MAX_COEFF_COLUMNS);
        if (store->failed)
            break;
        table->rows[table->count++] = (CoeffsRow){.a = (int)row[0], .b = (int)row[1], .count = (int)row[2]};
        memcpy(table->rows[k].values, row + COEFFS_LEAD, sizeof table->rows[k].values);
    }
    free(rows);
    return true;
}

static bool get_row_styles(Store *store, const char *name, CoeffsTable *table, MdError *err)
{
    char(*styles)[MD_NAME_CAPACITY] = md_allocate(table->count, sizeof *styles, "coefficients", err);
    if (!styles)
        return false;
    store_get_strings(store, name, table->count, sizeof *styles, *styles);
    for (int k = 0; k < table->count; k++)
        memcpy(table->rows[k].style, styles[k], sizeof *styles);
    free(styles);
    return true;
}

bool stored_topology_get(Store *store, const char *path, MdSystem *system, TypeTables *types, MdError *err)
{
    if (store_has(store, MOLECULE_IDS)) {
        if (!(system->molecule = md_allocate(system->count, sizeof *system->molecule, "molecule ids", err)))
            return false;
        store_get_rows(store, MOLECULE_IDS, H5T_NATIVE_INT64, md_system_total(system), 1,
                       (MdSlice){system->first, system->count}, system->molecule);
    }
    if (!stored_names_get(store, system, err))
        return false;
    types->needs_topology = store_has(store, NEEDS_TOPOLOGY);
    for (MdBondedKind kind = 0; kind < MD_TOPOLOGY_KINDS; kind++)
        if (is_stored(kind) && !get_bonded(store, path, kind, system, types, err))
            return false;
    for (int k = 0; k < COEFFS_TABLE_COUNT; k++) {
        const Names names = names_of(k);
        const int type_count = k == PAIR_COEFFS_TABLE ? system->species_count : system->bonded[k].type_count;
        if (store_has(store, names.coeffs) && !get_coeffs(store, names.coeffs, type_count, &types->coeffs[k], err))
            return false;
        if (store_has(store, names.styles) && !get_row_styles(store, names.styles, &types->coeffs[k], err))
            return false;
    }
    return true;
}
