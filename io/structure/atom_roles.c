#include "io/structure/atom_roles.h"

#include <stdlib.h>
#include <string.h>

#include "md/model/memory.h"

/* Bonds to virtual sites do not count. */
typedef struct {
    int bonds, hydrogens;
    double hydrogen_mass;
} Valence;

static bool is_of_element(const MdSystem *system, int64_t k, const char *symbol)
{
    return strcmp(system->species[system->species_of[k]].element, symbol) == 0;
}

/* A data file need not name elements. Repartitioning can make a methyl's carbon as light as a hydrogen, but a hydrogen
 * has two bonds at most, in a triangle of water. `dalton` is 0 in units that have none. */
static bool is_hydrogen(const MdSystem *system, int64_t k, int bonds, double dalton)
{
    const double mass = system->mass[k];
    if (is_of_element(system, k, "H"))
        return dalton == 0 || mass < 12 * dalton;
    return mass > 0.9 * dalton && mass < 4.5 * dalton && bonds <= 2;
}

/* The range runs from H2O to T2O. */
static bool is_water_oxygen(const MdSystem *system, int64_t k, Valence valence, double dalton)
{
    const double mass = system->mass[k] + valence.hydrogen_mass;
    return valence.bonds == 2 && valence.hydrogens == 2 &&
           (is_of_element(system, k, "O") || (mass > 17.5 * dalton && mass < 22.5 * dalton));
}

AtomRole *atom_roles(const MdSystem *system, MdUnitSystem units, MdError *err)
{
    const MdBonded *bonds = system->bonded[MD_BONDS].items;
    const int64_t ends = 2 * system->bonded[MD_BONDS].count;
    const double dalton = md_units(units)->mass_per_dalton;
    Valence *valence = md_allocate(system->count, sizeof *valence, "finding hydrogens", err);
    AtomRole *role = valence ? md_allocate(system->count, sizeof *role, "finding hydrogens", err) : NULL;
    if (!role) {
        free(valence);
        return NULL;
    }
    for (int64_t k = 0; k < ends; k++)
        valence[bonds[k / 2].particle[k % 2]].bonds += system->mass[bonds[k / 2].particle[1 - k % 2]] > 0;
    for (int64_t k = 0; k < system->count; k++)
        role[k] = system->mass[k] == 0                               ? ROLE_SITE
                  : is_hydrogen(system, k, valence[k].bonds, dalton) ? ROLE_HYDROGEN
                                                                     : ROLE_HEAVY;
    for (int64_t k = 0; k < ends; k++) {
        const int32_t from = bonds[k / 2].particle[k % 2], to = bonds[k / 2].particle[1 - k % 2];
        if (role[to] == ROLE_HYDROGEN) {
            valence[from].hydrogens++;
            valence[from].hydrogen_mass += system->mass[to];
        }
    }
    for (int64_t k = 0; k < system->count; k++)
        if (role[k] == ROLE_HEAVY && is_water_oxygen(system, k, valence[k], dalton))
            role[k] = ROLE_WATER_OXYGEN;
    for (int64_t k = 0; k < ends; k++) {
        const int32_t from = bonds[k / 2].particle[k % 2], to = bonds[k / 2].particle[1 - k % 2];
        if (role[from] == ROLE_WATER_OXYGEN && role[to] == ROLE_HYDROGEN)
            role[to] = ROLE_WATER_HYDROGEN;
    }
    free(valence);
    return role;
}
