/* Exclusions and 1-4 pairs. */
#include <stdlib.h>

#include "io/amber/reading.h"
#include "md/model/memory.h"

typedef struct {
    int32_t low, high;
    int32_t type; /* Of the dihedral whose ends they are, or EXCLUDED. */
} Pair;

enum { EXCLUDED = INT32_MAX };

typedef struct {
    Pair *pairs;
    int64_t count;
} Pairs;

static void note_pair(Pairs *all, int32_t a, int32_t b, int32_t type)
{
    if (a != b)
        all->pairs[all->count++] = (Pair){a < b ? a : b, a < b ? b : a, type};
}

/* A 1-4 pair comes before its own exclusion. */
static int compare_pairs(const void *first, const void *second)
{
    const Pair *a = first, *b = second;
    return a->low != b->low ? a->low - b->low : a->high != b->high ? a->high - b->high : a->type - b->type;
}

static bool note_exclusions(Reading *reading, const int32_t *excluded, Pairs *all)
{
    const char *name = "NUMBER_EXCLUDED_ATOMS";
    const int32_t atoms = reading->pointers[NATOM], total = reading->pointers[NNB];
    const int32_t *counts = section_integers(&reading->file, name, atoms, 0, total);
    int64_t used = 0;
    for (int32_t atom = 0; counts && atom < atoms; atom++) {
        if (used + counts[atom] > total)
            return section_fail(&reading->file, name, atom, "these add up to more than the list's %d" DAMAGED, total);
        for (const int64_t end = used + counts[atom]; used < end; used++)
            if (excluded[used] > 0)
                note_pair(all, atom, excluded[used] - 1, EXCLUDED);
    }
    return counts != NULL;
}

/* Whatever the list says, an extra point does not act within its water. */
enum { PAIRS_OF_A_SITE = 4 };

static void note_sites(const MdBondedList *sites, Pairs *all)
{
    for (int64_t k = 0; k < sites->count; k++) {
        const int32_t *site = sites->items[k].particle;
        for (int parent = 1; parent < 4; parent++)
            note_pair(all, site[0], site[parent], EXCLUDED);
        if (k > 0 && sites->items[k - 1].particle[1] == site[1])
            note_pair(all, site[0], sites->items[k - 1].particle[0], EXCLUDED);
    }
}

/* What a 1-4 pair is divided by. */
static bool divisor_of(Reading *reading, const char *name, double usual, int type, double *divisor)
{
    SectionFile *file = &reading->file;
    const double *divisors = section_named(file, name) ? section_reals(file, name, reading->pointers[NPTRA]) : NULL;
    *divisor = divisors ? divisors[type] : reading->is_chamber ? 1 : usual;
    return !file->failed &&
           (*divisor > 1e-6 ||
            section_fail(file, name, type, "a 1-4 pair would be divided by %g; correct this", *divisor));
}

static bool add_pair(Reading *reading, LjTable table, Pair pair)
{
    MdBondedCoeffs coeffs = {.style = MD_EXCEPTION_LJ};
    if (pair.type != EXCLUDED) {
        double a, b, coulomb_divisor, lj_divisor;
        if (!divisor_of(reading, "SCEE_SCALE_FACTOR", 1.2, pair.type, &coulomb_divisor) ||
            !divisor_of(reading, "SCNB_SCALE_FACTOR", 2, pair.type, &lj_divisor))
            return false;
        lj_between(reading, table, pair.low, pair.high, &a, &b);
        coeffs.parameters[0] = a / lj_divisor;
        coeffs.parameters[1] = b / lj_divisor;
        coeffs.parameters[2] = 1 / coulomb_divisor;
    }
    return add_item(reading, MD_EXCEPTIONS, (MdBonded){.particle = {pair.low, pair.high}}, &coeffs);
}

bool read_exceptions(Reading *reading)
{
    SectionFile *file = &reading->file;
    const Rows *dihedrals = &reading->dihedrals;
    const MdBondedList *sites = &reading->model->system.bonded[MD_SITES];
    const int32_t listed = reading->pointers[NNB];
    const int32_t *excluded = section_integers(file, "EXCLUDED_ATOMS_LIST", listed, 0, reading->pointers[NATOM]);
    LjTable table;
    if (!(reading->is_chamber || section_named(file, "LENNARD_JONES_14_ACOEF")
              ? read_lj_table(reading, "LENNARD_JONES_14_ACOEF", "LENNARD_JONES_14_BCOEF", &table)
              : read_lj_table(reading, "LENNARD_JONES_ACOEF", "LENNARD_JONES_BCOEF", &table)))
        return false;
    const int64_t most = listed + dihedrals->count + PAIRS_OF_A_SITE * sites->count;
    Pairs all = {.pairs = md_allocate(most, sizeof(Pair), "exclusions", file->err)};
    if (!all.pairs)
        return false;
    bool read = note_exclusions(reading, excluded, &all);
    note_sites(sites, &all);
    for (const Row *row = dihedrals->rows; row < dihedrals->rows + dihedrals->count; row++)
        if (row->has_pair)
            note_pair(&all, row->item.particle[0], row->item.particle[3], row->item.type);
    qsort(all.pairs, (size_t)all.count, sizeof(Pair), compare_pairs);
    for (const Pair *pair = all.pairs; read && pair < all.pairs + all.count; pair++)
        if (pair == all.pairs || pair->low != pair[-1].low || pair->high != pair[-1].high)
            read = add_pair(reading, table, *pair);
    free(all.pairs);
    return read;
}
