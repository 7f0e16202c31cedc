/* Dihedrals, impropers and CMAP terms. */
#include <stdio.h>
#include <stdlib.h>

#include "io/amber/reading.h"
#include "md/model/memory.h"

/* A dihedral has the same angle from either end. */
static void start_at_lower_end(MdBonded *item)
{
    const int32_t *p = item->particle;
    if (p[0] > p[3])
        *item = (MdBonded){item->type, {p[3], p[2], p[1], p[0]}};
}

static int compare_atoms(const Row *a, const Row *b)
{
    for (int k = 0; k < 4; k++)
        if (a->item.particle[k] != b->item.particle[k])
            return a->item.particle[k] - b->item.particle[k];
    return a->is_improper - b->is_improper;
}

static int compare_rows(const void *first, const void *second)
{
    const Row *a = first, *b = second;
    const int order = compare_atoms(a, b);
    return order ? order : a->item.type - b->item.type;
}

/* The rows of one dihedral become one series, so that its angle is computed once. */
static bool add_dihedrals(Reading *reading, const double *k, const double *periods, const double *phase)
{
    const Rows *all = &reading->dihedrals;
    MdBondedCoeffs coeffs = {0};
    double *term = coeffs.parameters;
    for (const Row *row = all->rows, *end = row + all->count; row < end; row++) {
        const int type = row->item.type;
        const double n = periods[type];
        /* sander takes the sign to add a row of the next type, so its size alone would lose that term. */
        if (n < 0)
            return section_fail(&reading->file, "DIHEDRAL_PERIODICITY", type,
                                "%g is negative, an old mark that the next type adds a term, which is not supported; "
                                "build the system again with tleap",
                                n);
        if (k[type] != 0 && !has_extra_point(reading, &row->item, 4)) {
            if (fabs(n - round(n)) > 1e-6 || n > MD_MAX_MULTIPLICITY)
                return section_fail(&reading->file, "DIHEDRAL_PERIODICITY", type,
                                    "%g is not supported; make it an integer from 0 to %d", n, MD_MAX_MULTIPLICITY);
            *term++ = k[type] * reading->kcal;
            *term++ = round(n);
            *term++ = phase[type] * DEGREES_PER_RADIAN;
        }
        const int64_t terms = (term - coeffs.parameters) / 3;
        const bool goes_on = !row->is_improper && row + 1 < end && compare_atoms(row, row + 1) == 0;
        if (terms == 0 || (goes_on && terms < MD_MAX_FOURIER_TERMS))
            continue;
        coeffs.style = row->is_improper ? MD_IMPROPER_PERIODIC : MD_DIHEDRAL_FOURIER;
        if (!add_item(reading, row->is_improper ? MD_IMPROPERS : MD_DIHEDRALS, row->item, &coeffs))
            return false;
        coeffs = (MdBondedCoeffs){0};
        term = coeffs.parameters;
    }
    return true;
}

static bool read_dihedrals(Reading *reading)
{
    const int32_t *pointers = reading->pointers, types = pointers[NPTRA];
    const double *k = section_reals(&reading->file, "DIHEDRAL_FORCE_CONSTANT", types);
    const double *periods = section_reals(&reading->file, "DIHEDRAL_PERIODICITY", types);
    const double *phase = section_reals(&reading->file, "DIHEDRAL_PHASE", types);
    Rows *all = &reading->dihedrals;
    if (!read_rows(reading, (RowList){"DIHEDRALS_INC_HYDROGEN", pointers[NPHIH], 4, types, false}, all) ||
        !read_rows(reading, (RowList){"DIHEDRALS_WITHOUT_HYDROGEN", pointers[NPHIA], 4, types, false}, all))
        return false;
    for (Row *row = all->rows; row < all->rows + all->count; row++)
        if (!row->is_improper)
            start_at_lower_end(&row->item);
    qsort(all->rows, (size_t)all->count, sizeof(Row), compare_rows);
    return add_dihedrals(reading, k, periods, phase);
}

/* Older writers used degrees. A size can overrule the comment: no angle is above 2π radians, and none is π degrees. */
static bool is_in_degrees(const Section *section, const double *angles)
{
    bool has_pi = false;
    for (int64_t k = 0; k < section->count; k++) {
        if (fabs(angles[k]) > 2 * M_PI + 1e-4)
            return true;
        has_pi |= fabs(fabs(angles[k]) - M_PI) < 1e-4;
    }
    return section->says_degrees && !has_pi;
}

static bool read_charmm_impropers(Reading *reading)
{
    SectionFile *file = &reading->file;
    if (!section_named(file, "CHARMM_NUM_IMPROPERS") && !section_named(file, "CHARMM_IMPROPERS"))
        return true;
    const int32_t *count = section_integers(file, "CHARMM_NUM_IMPROPERS", 1, 0, INT32_MAX);
    if (!count || *count == 0)
        return count != NULL;
    const int32_t *types = section_integers(file, "CHARMM_NUM_IMPR_TYPES", 1, 0, INT32_MAX);
    if (!types)
        return false;
    const double *k = section_reals(file, "CHARMM_IMPROPER_FORCE_CONSTANT", *types);
    const double *rest = section_reals(file, "CHARMM_IMPROPER_PHASE", *types);
    Rows impropers = {0};
    bool read = read_rows(reading, (RowList){"CHARMM_IMPROPERS", *count, 4, *types, true}, &impropers);
    const double degrees =
        read && is_in_degrees(section_named(file, "CHARMM_IMPROPER_PHASE"), rest) ? 1 : DEGREES_PER_RADIAN;
    for (int64_t row = 0; read && row < impropers.count; row++) {
        const MdBonded item = impropers.rows[row].item;
        read = add_item(reading, MD_IMPROPERS, item,
                        &(MdBondedCoeffs){.parameters = {k[item.type] * reading->kcal, rest[item.type] * degrees},
                                          .style = MD_IMPROPER_CHARMM});
    }
    free(impropers.rows);
    return read;
}

bool read_torsions(Reading *reading)
{
    return read_dihedrals(reading) && read_charmm_impropers(reading);
}

static bool read_maps(Reading *reading, const char *prefix, int count)
{
    SectionFile *file = &reading->file;
    MdBondedTerm *term = &reading->model->molecules.terms[MD_CMAPS];
    char name[FLAG_CAPACITY];
    snprintf(name, sizeof name, "%sRESOLUTION", prefix);
    const int32_t *sizes = section_integers(file, name, count, 3, MD_MAX_CMAP_SIZE);
    if (!sizes || !(term->coeffs = md_allocate(count, sizeof *term->coeffs, "CMAP", file->err)))
        return false;
    reading->model->system.bonded[MD_CMAPS].type_count = count;
    for (int type = 0; type < count; type++) {
        const int nodes = sizes[type] * sizes[type];
        snprintf(name, sizeof name, "%sPARAMETER_%02d", prefix, type + 1);
        const double *energy = section_reals(file, name, nodes);
        double *map = energy ? md_allocate(nodes, sizeof *map, "CMAP", file->err) : NULL;
        if (!map)
            return false;
        for (int node = 0; node < nodes; node++)
            map[node] = energy[node] * reading->kcal;
        term->coeffs[type] = (MdBondedCoeffs){.parameters = {sizes[type]}, .style = MD_CMAP_BICUBIC, .map = map};
    }
    return true;
}

bool read_cmaps(Reading *reading)
{
    SectionFile *file = &reading->file;
    const char *prefix = section_starting_with(file, "CHARMM_CMAP_") ? "CHARMM_CMAP_" : "CMAP_";
    if (!section_starting_with(file, prefix))
        return true;
    char name[FLAG_CAPACITY];
    snprintf(name, sizeof name, "%sCOUNT", prefix);
    const int32_t *counts = section_integers(file, name, 2, 0, INT32_MAX);
    if (!counts || counts[0] == 0)
        return counts != NULL;
    MdBondedList *list = &reading->model->system.bonded[MD_CMAPS];
    Rows terms = {0};
    snprintf(name, sizeof name, "%sINDEX", prefix);
    const bool read = read_rows(reading, (RowList){name, counts[0], 5, counts[1], true}, &terms) &&
                      read_maps(reading, prefix, counts[1]) &&
                      (list->items = md_allocate(terms.count, sizeof *list->items, "CMAP", file->err));
    for (; read && list->count < terms.count; list->count++)
        list->items[list->count] = terms.rows[list->count].item;
    free(terms.rows);
    return read;
}
