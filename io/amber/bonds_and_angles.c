/* Bonds, and angles with their Urey-Bradley terms. As in sander, an extra point takes part in no spring. */
#include <stdlib.h>

#include "io/amber/reading.h"
#include "md/model/memory.h"

bool read_bonds(Reading *reading)
{
    const int32_t *pointers = reading->pointers, types = pointers[NUMBND];
    const double *k = section_reals(&reading->file, "BOND_FORCE_CONSTANT", types);
    const double *length = section_reals(&reading->file, "BOND_EQUIL_VALUE", types);
    Rows bonds = {0};
    bool read = read_rows(reading, (RowList){"BONDS_INC_HYDROGEN", pointers[NBONH], 2, types, false}, &bonds) &&
                read_rows(reading, (RowList){"BONDS_WITHOUT_HYDROGEN", pointers[NBONA], 2, types, false}, &bonds);
    for (int64_t row = 0; read && row < bonds.count; row++) {
        const MdBonded bond = bonds.rows[row].item;
        const bool is_spring = !has_extra_point(reading, &bond, 2);
        read = add_item(reading, MD_BONDS, bond,
                        &(MdBondedCoeffs){.parameters = {k[bond.type] * reading->kcal, length[bond.type]},
                                          .style = is_spring ? MD_BOND_HARMONIC : MD_NO_BONDED_STYLE});
    }
    free(bonds.rows);
    return read;
}

/* Each is taken by one angle that has its ends. Those that share their lower atom form a chain. */
typedef struct {
    Rows terms;
    const double *k, *length;
    int64_t *first, *next; /* [atom] and [term]: a term's number from 1, or 0. */
} UreyBradley;

static bool read_urey_bradley(Reading *reading, UreyBradley *all)
{
    SectionFile *file = &reading->file;
    if (!section_named(file, "CHARMM_UREY_BRADLEY_COUNT") && !section_named(file, "CHARMM_UREY_BRADLEY"))
        return true;
    const int32_t *counts = section_integers(file, "CHARMM_UREY_BRADLEY_COUNT", 2, 0, INT32_MAX);
    if (!counts || counts[0] == 0)
        return counts != NULL;
    all->k = section_reals(file, "CHARMM_UREY_BRADLEY_FORCE_CONSTANT", counts[1]);
    all->length = section_reals(file, "CHARMM_UREY_BRADLEY_EQUIL_VALUE", counts[1]);
    if (!read_rows(reading, (RowList){"CHARMM_UREY_BRADLEY", counts[0], 2, counts[1], true}, &all->terms) ||
        !(all->first = md_allocate(reading->pointers[NATOM], sizeof(int64_t), "a topology", file->err)) ||
        !(all->next = md_allocate(counts[0], sizeof(int64_t), "a topology", file->err)))
        return false;
    for (int64_t term = counts[0] - 1; term >= 0; term--) {
        const int32_t *ends = all->terms.rows[term].item.particle;
        int64_t *first = &all->first[ends[0] < ends[1] ? ends[0] : ends[1]];
        all->next[term] = *first;
        *first = term + 1;
    }
    return true;
}

/* Its type, or -1 if no term is left between these atoms. */
static int take_urey_bradley(UreyBradley *all, int32_t a, int32_t b)
{
    for (int64_t *link = &all->first[a < b ? a : b]; *link; link = &all->next[*link - 1]) {
        const MdBonded *term = &all->terms.rows[*link - 1].item;
        if ((int64_t)term->particle[0] + term->particle[1] == (int64_t)a + b) {
            *link = all->next[*link - 1];
            return term->type;
        }
    }
    return -1;
}

static bool check_all_taken(Reading *reading, const UreyBradley *all)
{
    for (int32_t atom = 0; all->first && atom < reading->pointers[NATOM]; atom++) {
        const Row *row = all->first[atom] ? &all->terms.rows[all->first[atom] - 1] : NULL;
        if (row)
            return section_fail(&reading->file, row->section, row->index,
                                "no angle ends in atoms %d and %d; add the angle, or remove this term",
                                row->item.particle[0] + 1, row->item.particle[1] + 1);
    }
    return true;
}

bool read_angles(Reading *reading)
{
    const int32_t *pointers = reading->pointers, types = pointers[NUMANG];
    const double *k = section_reals(&reading->file, "ANGLE_FORCE_CONSTANT", types);
    const double *rest = section_reals(&reading->file, "ANGLE_EQUIL_VALUE", types);
    Rows angles = {0};
    UreyBradley springs = {0};
    bool read = read_rows(reading, (RowList){"ANGLES_INC_HYDROGEN", pointers[NTHETH], 3, types, false}, &angles) &&
                read_rows(reading, (RowList){"ANGLES_WITHOUT_HYDROGEN", pointers[NTHETA], 3, types, false}, &angles) &&
                read_urey_bradley(reading, &springs);
    for (int64_t row = 0; read && row < angles.count; row++) {
        const MdBonded angle = angles.rows[row].item;
        MdBondedCoeffs coeffs = {.parameters = {k[angle.type] * reading->kcal, rest[angle.type] * DEGREES_PER_RADIAN},
                                 .style = springs.first ? MD_ANGLE_CHARMM : MD_ANGLE_HARMONIC};
        const int spring = springs.first ? take_urey_bradley(&springs, angle.particle[0], angle.particle[2]) : -1;
        if (spring >= 0) {
            coeffs.parameters[2] = springs.k[spring] * reading->kcal;
            coeffs.parameters[3] = springs.length[spring];
        }
        read = has_extra_point(reading, &angle, 3) || add_item(reading, MD_ANGLES, angle, &coeffs);
    }
    read = read && check_all_taken(reading, &springs);
    free(angles.rows);
    free(springs.terms.rows);
    free(springs.first);
    free(springs.next);
    return read;
}
