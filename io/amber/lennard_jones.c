/* The table of Lennard-Jones coefficients, taken whole, since nothing else marks a pair that is not mixed. */
#include "io/amber/reading.h"
#include "md/model/memory.h"

static const char INDEX[] = "NONBONDED_PARM_INDEX", REPULSION[] = "LENNARD_JONES_ACOEF";

bool read_lj_table(Reading *reading, const char *a_name, const char *b_name, LjTable *table)
{
    const int count = md_pair_count(reading->pointers[NTYPES]);
    table->a = section_reals(&reading->file, a_name, count);
    table->b = section_reals(&reading->file, b_name, count);
    return table->b != NULL;
}

/* From 0, or negative for a 10-12 pair. */
static int32_t entry_of(const Reading *reading, int32_t first, int32_t second)
{
    return reading->lj_index[reading->pointers[NTYPES] * (reading->lj_type[first] - 1) + reading->lj_type[second] - 1] -
           1;
}

void lj_between(const Reading *reading, LjTable table, int32_t first, int32_t second, double *a, double *b)
{
    const int32_t entry = entry_of(reading, first, second);
    *a = entry < 0 ? 0 : table.a[entry] * reading->kcal;
    *b = entry < 0 ? 0 : table.b[entry] * reading->kcal;
}

/* Old files have a 10-12 term for water's O and H, whose coefficients are 0. */
static bool read_index(Reading *reading)
{
    SectionFile *file = &reading->file;
    const int types = reading->pointers[NTYPES], terms = reading->pointers[NPHB];
    const int32_t *index = reading->lj_index =
        section_integers(file, INDEX, (int64_t)types * types, -terms, md_pair_count(types));
    for (int k = 0; index && k < types * types; k++) {
        if (index[k] == 0)
            return section_fail(file, INDEX, k, "a pair of types has no entry" DAMAGED);
        if (index[k] > 0)
            continue;
        const int term = -index[k] - 1;
        const double *a = section_reals(file, "HBOND_ACOEF", terms), *b = section_reals(file, "HBOND_BCOEF", terms);
        if (!b || a[term] != 0 || b[term] != 0)
            return section_fail(file, "HBOND_ACOEF", term,
                                "10-12 hydrogen bonds are not supported; build the system with a newer force field");
    }
    return index != NULL;
}

bool read_lennard_jones(Reading *reading)
{
    const MdSystem *system = &reading->model->system;
    MdTerm *term = &reading->model->terms[reading->model->term_count++];
    LjTable table;
    term->style = MD_STYLE_LJ;
    if (!read_index(reading) || !read_lj_table(reading, REPULSION, "LENNARD_JONES_BCOEF", &table) ||
        !(term->pairs = md_allocate(md_pair_count(system->species_count), sizeof(MdPair), "pairs", reading->file.err)))
        return false;
    int32_t atom_of[MD_MAX_SPECIES] = {0};
    for (int32_t k = 0; k < system->count; k++)
        atom_of[system->species_of[k]] = k;
    for (int s = 0; s < system->species_count; s++)
        for (int t = 0; t <= s; t++) {
            double a, b, *parameters = term->pairs[md_pair_index(s, t)].parameters;
            lj_between(reading, table, atom_of[s], atom_of[t], &a, &b);
            if (a == 0 && b == 0)
                continue;
            if (a <= 0 || b < 0)
                return section_fail(&reading->file, REPULSION, entry_of(reading, atom_of[s], atom_of[t]),
                                    "%s with %s has A = %g and B = %g; make A positive, and B positive or 0",
                                    system->species[s].name, system->species[t].name, a / reading->kcal,
                                    b / reading->kcal);
            /* Pure repulsion has no sigma. At 1000 Å, the attraction is lost in rounding within any cutoff. */
            const double sigma6 = fmin(a / b, 1e18);
            parameters[0] = a / (4 * sigma6 * sigma6);
            parameters[1] = pow(sigma6, 1.0 / 6);
        }
    return true;
}
