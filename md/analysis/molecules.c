#include "md/analysis/molecules.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "md/analysis/geometry.h"
#include "md/analysis/path.h"
#include "md/model/elements.h"
#include "md/model/memory.h"
#include "md/model/molecule_images.h"

static const char WHAT[] = "the molecules";

/* What is known of a molecule, at its first particle in the whole system. */
typedef struct {
    int32_t size, number; /* `number` counts from 1, and is 0 until one of its particles is met. */
} Root;

static void sort_members(MdMoleculeList *list, int64_t particles)
{
    for (int32_t m = 1; m < list->count; m++)
        list->items[m].first = list->items[m - 1].first + list->items[m - 1].size;
    for (int32_t m = 0; m < list->count; m++)
        list->items[m].size = 0;
    for (int32_t k = 0; k < particles; k++) {
        MdMolecule *molecule = &list->items[list->molecule_of[k]];
        list->members[molecule->first + molecule->size++] = k;
    }
}

static bool number_molecules(MdMoleculeList *list, int64_t particles, const MdSystem *whole, const int32_t *places,
                             MdError *err)
{
    MdJoint *joints = md_find_joints(whole, err);
    Root *roots = joints ? md_allocate(whole->count, sizeof *roots, WHAT, err) : NULL;
    for (int64_t k = 0; roots && k < whole->count; k++)
        roots[joints[k].parent].size++;
    for (int32_t k = 0; roots && k < particles; k++) {
        Root *root = &roots[joints[places ? places[k] : k].parent];
        if (root->number == 0)
            root->number = ++list->count;
        list->molecule_of[k] = root->number - 1;
        list->items[root->number - 1].size++;
        list->items[root->number - 1].whole_size = root->size;
    }
    const bool done = roots != NULL;
    free(joints);
    free(roots);
    return done;
}

bool md_molecule_list_find(MdMoleculeList *list, const MdSystem *system, const MdSystem *whole, const int32_t *places,
                           MdError *err)
{
    const MdBondedList *bonds = &system->bonded[MD_BONDS];
    const int64_t count = system->count;
    *list = (MdMoleculeList){.items = md_allocate(count, sizeof *list->items, WHAT, err)};
    if (!list->items || !(list->members = md_allocate(4 * count, sizeof *list->members, WHAT, err)) ||
        !(list->is_seen = md_allocate(count, sizeof *list->is_seen, WHAT, err)) ||
        !(list->first_bond = md_allocate(count + 1, sizeof *list->first_bond, WHAT, err)) ||
        !(list->bonds = md_allocate(2 * bonds->count + 1, sizeof *list->bonds, WHAT, err)))
        return false;
    list->molecule_of = list->members + count;
    list->reached = list->members + 2 * count;
    list->depth = list->members + 3 * count;
    if (!number_molecules(list, count, whole ? whole : system, whole ? places : NULL, err))
        return false;
    sort_members(list, count);
    md_index_bonded(system, MD_BONDS, list->first_bond, list->bonds);
    for (const MdBonded *bond = bonds->items; bond && bond < bonds->items + bonds->count; bond++) {
        double boxes[3];
        md_boxes_to_nearest(system, bond->particle[0], bond->particle[1], boxes);
        list->items[list->molecule_of[bond->particle[0]]].is_endless |= boxes[0] != 0 || boxes[1] != 0 || boxes[2] != 0;
    }
    return true;
}

void md_molecule_list_free(MdMoleculeList *list)
{
    free(list->items);
    free(list->members);
    free(list->is_seen);
    free(list->first_bond);
    free(list->bonds);
    *list = (MdMoleculeList){0};
}

int32_t md_walk_bonds(MdMoleculeList *list, int32_t start, int most_bonds)
{
    int32_t count = 1;
    list->reached[0] = start;
    list->depth[0] = 0;
    list->is_seen[start] = true;
    for (int32_t k = 0; k < count && list->depth[k] < most_bonds; k++) {
        const int32_t from = list->reached[k];
        for (uint32_t bond = list->first_bond[from]; bond < list->first_bond[from + 1]; bond++) {
            const int32_t to = md_bond_partner(&list->bonds[bond], from);
            if (list->is_seen[to])
                continue;
            list->is_seen[to] = true;
            list->reached[count] = to;
            list->depth[count++] = list->depth[k] + 1;
        }
    }
    for (int32_t k = 0; k < count; k++)
        list->is_seen[list->reached[k]] = false;
    return count;
}

double md_molecule_mean(const MdMoleculeList *list, const MdSystem *system, int32_t molecule,
                        const double (*vectors)[3], double mean[3])
{
    const MdMolecule *item = &list->items[molecule];
    return md_mass_weighted_mean(system, list->members + item->first, item->size, vectors, mean);
}

void md_wrap_molecules(const MdMoleculeList *list, MdSystem *system)
{
    for (int32_t m = 0; m < list->count; m++) {
        const MdMolecule *molecule = &list->items[m];
        double centre[3];
        const bool has_centre = md_molecule_mean(list, system, m, (const double(*)[3])system->position, centre) > 0 &&
                                !molecule->is_endless;
        for (int32_t k = 0; k < molecule->size; k++) {
            double *position = system->position[list->members[molecule->first + k]];
            md_wrap_with(&system->box, has_centre ? centre : position, position);
        }
    }
}

/* As in H2O, or A_20B_5 for species that are no elements. Virtual sites do not count. */
static void write_formula(const MdSystem *system, const int32_t *members, int32_t size, char name[MD_NAME_CAPACITY])
{
    const char *written = "";
    for (size_t used = 0; used < MD_NAME_CAPACITY;) {
        const char *next = NULL;
        int count = 0;
        for (int32_t k = 0; k < size; k++) {
            const char *symbol = md_species_symbol(&system->species[system->species_of[members[k]]]);
            if (system->mass[members[k]] == 0 || strcmp(symbol, written) <= 0)
                continue;
            const int order = next ? strcmp(symbol, next) : -1;
            count = order < 0 ? 1 : count + (order == 0);
            next = order < 0 ? symbol : next;
        }
        if (!next)
            return;
        const bool is_element = md_is_element(next);
        used += snprintf(name + used, MD_NAME_CAPACITY - used, "%s%s%.0d", next, is_element ? "" : "_",
                         is_element && count == 1 ? 0 : count);
        written = next;
    }
}

static void name_molecule(const MdSystem *system, const int32_t *members, int32_t size, char name[MD_NAME_CAPACITY])
{
    const MdAtomName *names = system->names;
    if (names && names[members[0]].residue[0] &&
        names[members[0]].residue_number == names[members[size - 1]].residue_number)
        snprintf(name, MD_NAME_CAPACITY, "%s", names[members[0]].residue);
    else if (size == 1)
        snprintf(name, MD_NAME_CAPACITY, "%s", system->species[system->species_of[members[0]]].name);
    else
        write_formula(system, members, size, name);
}

bool md_centres_start(MdSystem *centres, const MdMoleculeList *list, const MdSystem *system, MdError *err)
{
    if (!md_system_allocate(centres, list->count, MD_MAX_SPECIES, err))
        return false;
    centres->species_count = 0;
    for (int32_t m = 0; m < list->count; m++) {
        MdSpecies kind = {0};
        name_molecule(system, list->members + list->items[m].first, list->items[m].size, kind.name);
        int species = md_species_named(centres->species, centres->species_count, kind.name);
        if (species < 0 && centres->species_count == MD_MAX_SPECIES)
            return md_fail(err, MD_BAD_INPUT, "there are more than %d kinds of molecule", MD_MAX_SPECIES);
        if (species < 0)
            centres->species[species = centres->species_count++] = kind;
        centres->species_of[m] = species;
    }
    md_centres_update(centres, list, system);
    return true;
}

void md_centres_update(MdSystem *centres, const MdMoleculeList *list, const MdSystem *system)
{
    centres->box = system->box;
    for (int32_t m = 0; m < list->count; m++) {
        centres->mass[m] =
            md_molecule_mean(list, system, m, (const double(*)[3])system->position, centres->position[m]);
        md_molecule_mean(list, system, m, (const double(*)[3])system->velocity, centres->velocity[m]);
    }
}
