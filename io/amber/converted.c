/* The sections that the converter from OpenMM adds, for what AMBER's cannot hold: any exception, any virtual site, and
 * constraints. NAME has rows of atoms and a type, all from 1, and NAME_PARAMETERS the numbers of each type. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/amber/reading.h"
#include "md/model/memory.h"

typedef struct {
    const char *section;
    MdBondedKind kind;
    MdBondedStyle style;
    int size, width; /* Atoms in a row, and numbers of a type. */
} List;

static const List LISTS[] = {
    {"MDRUN_CONSTRAINTS", MD_BONDS, MD_BOND_HARMONIC, 2, 1},
    {"MDRUN_EXCEPTIONS", MD_EXCEPTIONS, MD_EXCEPTION_LJ, 2, 4},
    {"MDRUN_SITES_OF_TWO", MD_SITES, MD_SITE_AVERAGE, 3, 1},
    {"MDRUN_SITES_OF_THREE", MD_SITES, MD_SITE_AVERAGE, 4, 3},
    {"MDRUN_SITES_IN_FRAMES", MD_SITES, MD_SITE_LOCAL_FRAME, 4, 9},
};
enum { LIST_COUNT = sizeof LISTS / sizeof *LISTS };

/* The rows and the types of each list. */
static const char COUNTS[] = "MDRUN_COUNTS";

bool is_converted(const Reading *reading)
{
    return section_named(&reading->file, COUNTS) != NULL;
}

static bool add_row(Reading *reading, const List *list, Row row, const double *numbers)
{
    MdBondedCoeffs coeffs = {.style = list->style, .constrained = list->kind == MD_BONDS};
    memcpy(coeffs.parameters + coeffs.constrained, numbers, list->width * sizeof *numbers);
    if (list->kind == MD_EXCEPTIONS) {
        coeffs.parameters[0] *= reading->kcal;
        coeffs.parameters[1] *= reading->kcal;
    }
    if (list->kind == MD_SITES && list->size == 3)
        row.item.particle[3] = row.item.particle[2];
    if (coeffs.constrained && (numbers[0] <= 0 || has_extra_point(reading, &row.item, 2)))
        return section_fail(&reading->file, row.section, row.index,
                            "a constraint has no length, or an end with no mass" DAMAGED);
    return add_item(reading, list->kind, row.item, &coeffs);
}

static bool read_list(Reading *reading, const List *list, int32_t count, int32_t types)
{
    char name[FLAG_CAPACITY];
    snprintf(name, sizeof name, "%s_PARAMETERS", list->section);
    const double *numbers = section_reals(&reading->file, name, (int64_t)types * list->width);
    Rows rows = {0};
    bool read = read_rows(reading, (RowList){list->section, count, list->size, types, true}, &rows);
    for (const Row *row = rows.rows; read && row < rows.rows + rows.count; row++)
        read = add_row(reading, list, *row, numbers + (int64_t)row->item.type * list->width);
    free(rows.rows);
    return read;
}

static bool check_sites(Reading *reading)
{
    const MdSystem *system = &reading->model->system;
    const MdBondedList *sites = &system->bonded[MD_SITES];
    int *places = md_allocate(system->count, sizeof *places, "virtual sites", reading->file.err);
    if (!places)
        return false;
    for (int64_t k = 0; k < sites->count; k++)
        places[sites->items[k].particle[0]]++;
    for (int64_t k = 0; k < system->count && !reading->file.failed; k++)
        if (places[k] != (system->mass[k] == 0))
            section_fail(&reading->file, "MASS", k, "atom %lld must have either a mass or one virtual site" DAMAGED,
                         (long long)k + 1);
    free(places);
    return !reading->file.failed;
}

/* They are written in order, so a pair that comes twice shows at once. */
static bool check_exceptions(Reading *reading)
{
    const MdBondedList *pairs = &reading->model->system.bonded[MD_EXCEPTIONS];
    int64_t last = -1;
    for (int64_t k = 0; k < pairs->count; k++) {
        const int32_t *p = pairs->items[k].particle;
        const int64_t key = (int64_t)p[0] << 32 | p[1];
        if (p[0] > p[1] || key <= last)
            return section_fail(&reading->file, "MDRUN_EXCEPTIONS", 3 * k, "the pairs must rise" DAMAGED);
        last = key;
    }
    return true;
}

bool read_converted(Reading *reading)
{
    const int32_t *counts = section_integers(&reading->file, COUNTS, 2L * LIST_COUNT, 0, INT32_MAX);
    for (const List *list = LISTS; counts && list < LISTS + LIST_COUNT; list++, counts += 2)
        if (!read_list(reading, list, counts[0], counts[1]))
            return false;
    reading->model->molecules.constraint_tolerance = 1e-6; /* Unless the input has `constraints`. */
    return counts && check_sites(reading) && check_exceptions(reading);
}
