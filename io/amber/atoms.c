/* Masses, charges, names, elements and species. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/amber/reading.h"
#include "io/text/words.h"
#include "md/model/elements.h"
#include "md/model/memory.h"

static bool read_names(Reading *reading)
{
    SectionFile *file = &reading->file;
    MdSystem *system = &reading->model->system;
    const int32_t residue_count = reading->pointers[NRES];
    const Label *atoms = section_labels(file, "ATOM_NAME", system->count);
    const Label *residues = section_labels(file, "RESIDUE_LABEL", residue_count);
    const int32_t *starts = section_integers(file, "RESIDUE_POINTER", residue_count, 1, system->count);
    if (!starts || !(system->names = md_allocate(system->count, sizeof *system->names, "atom names", file->err)))
        return false;
    for (int32_t residue = 0; residue < residue_count; residue++) {
        const int64_t end = residue + 1 < residue_count ? starts[residue + 1] - 1 : system->count;
        if (end < starts[residue] || starts[0] != 1)
            return section_fail(file, "RESIDUE_POINTER", residue, "these must rise from 1" DAMAGED);
        for (MdAtomName *name = system->names + starts[residue] - 1; name < system->names + end; name++) {
            memcpy(name->atom, atoms[name - system->names].text, sizeof name->atom);
            memcpy(name->residue, residues[residue].text, sizeof name->residue);
            name->residue_number = residue + 1;
        }
    }
    return true;
}

bool read_atoms(Reading *reading)
{
    SectionFile *file = &reading->file;
    MdSystem *system = &reading->model->system;
    const int32_t count = reading->pointers[NATOM];
    const double *charge = section_reals(file, "CHARGE", count), *mass = section_reals(file, "MASS", count);
    reading->lj_type = section_integers(file, "ATOM_TYPE_INDEX", count, 1, reading->pointers[NTYPES]);
    if (!reading->lj_type || !md_system_allocate(system, count, MD_MAX_SPECIES, file->err))
        return false;
    system->species_count = 0;
    /* A file's charges hold the root of its program's Coulomb constant. */
    const double elementary = reading->is_chamber ? sqrt(332.0716) : 18.2223;
    for (int32_t k = 0; k < count; k++) {
        if (mass[k] < 0)
            return section_fail(file, "MASS", k, "atom %d has a negative mass; correct it", k + 1);
        system->id[k] = k + 1;
        system->mass[k] = mass[k];
        system->charge[k] = charge[k] / elementary;
    }
    return read_names(reading);
}

static double misfit(int number, double mass)
{
    return number > 0 ? fabs(md_element_mass(md_element_symbol(number)) - mass) : INFINITY;
}

/* The mass alone would mislead, since hydrogens may have taken some. So it picks between the elements that the name's
 * first letters spell, as C or Ca for "CA", and decides by itself only if neither comes near. */
static int guess_atomic_number(const char *name, double mass, bool is_bonded)
{
    enum { MOST_REPARTITIONED = 10, HELIUM = 2 };
    char symbol[3] = "";
    strncat(symbol, name + strspn(name, "0123456789"), 2);
    text_to_lower_case(symbol);
    symbol[0] = (char)(symbol[0] - 'a' + 'A');
    const int by_two = md_atomic_number(symbol);
    symbol[1] = '\0';
    int best = md_atomic_number(symbol);
    if (misfit(by_two, mass) < misfit(best, mass) && !(is_bonded && by_two == HELIUM))
        best = by_two;
    if (misfit(best, mass) < MOST_REPARTITIONED)
        return best;
    for (int number = 1; md_element_symbol(number); number++)
        if (misfit(number, mass) < misfit(best, mass) && !(is_bonded && number == HELIUM))
            best = number;
    return best;
}

/* One element within one Lennard-Jones type. */
typedef struct {
    int lj_type, atomic_number;
    const char *name; /* The atom type that leads among its atoms, by `lead`. */
    int64_t lead;
} Kind;

static void name_species(MdSystem *system, int s, const Kind *kind)
{
    MdSpecies *species = &system->species[s];
    const char *element = kind->atomic_number > 0 ? md_element_symbol(kind->atomic_number) : "X";
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every species has a kind. */
    const char *name = kind->name[0] ? kind->name : element;
    snprintf(species->element, MD_NAME_CAPACITY, "%s", element);
    snprintf(species->name, MD_NAME_CAPACITY, "%s", name);
    for (int copy = 2; md_species_named(system->species, s, species->name) >= 0; copy++)
        snprintf(species->name, MD_NAME_CAPACITY, "%s_%d", name, copy);
}

static bool sort_into_kinds(Reading *reading, const bool *is_bonded, Kind *kinds)
{
    SectionFile *file = &reading->file;
    MdSystem *system = &reading->model->system;
    const int32_t *numbers = section_named(file, "ATOMIC_NUMBER")
                                 ? section_integers(file, "ATOMIC_NUMBER", system->count, -INT32_MAX, INT32_MAX)
                                 : NULL;
    const Label *types = section_labels(file, "AMBER_ATOM_TYPE", system->count);
    for (int32_t k = 0; types && k < system->count; k++) {
        int number = numbers && md_element_symbol(numbers[k]) ? numbers[k] : 0, s = 0;
        if (system->mass[k] == 0)
            number = 0;
        else if (number == 0)
            number = guess_atomic_number(system->names[k].atom, system->mass[k], is_bonded[k]);
        while (s < system->species_count &&
               (kinds[s].lj_type != reading->lj_type[k] || kinds[s].atomic_number != number))
            s++;
        if (s == MD_MAX_SPECIES)
            return section_fail(file, "ATOM_TYPE_INDEX", k,
                                "with their elements, the types make more than %d species, which is the limit", s);
        if (s == system->species_count)
            kinds[system->species_count++] = (Kind){reading->lj_type[k], number, "", 0};
        /* A running vote, which a majority always wins. */
        if (kinds[s].lead == 0)
            kinds[s].name = types[k].text;
        kinds[s].lead += strcmp(kinds[s].name, types[k].text) == 0 ? 1 : -1;
        system->species_of[k] = s;
    }
    return types != NULL;
}

bool read_species(Reading *reading)
{
    MdSystem *system = &reading->model->system;
    const MdBondedList *bonds = &system->bonded[MD_BONDS];
    bool *is_bonded = md_allocate(system->count, sizeof *is_bonded, "bonded atoms", reading->file.err);
    if (!is_bonded)
        return false;
    for (int64_t k = 0; k < bonds->count; k++)
        is_bonded[bonds->items[k].particle[0]] = is_bonded[bonds->items[k].particle[1]] = true;
    Kind kinds[MD_MAX_SPECIES] = {{0}};
    const bool sorted = sort_into_kinds(reading, is_bonded, kinds);
    for (int s = 0; sorted && s < system->species_count; s++)
        name_species(system, s, &kinds[s]);
    free(is_bonded);
    return sorted;
}
