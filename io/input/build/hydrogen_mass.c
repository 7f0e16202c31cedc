/* The key `system.hydrogen_mass`. */
#include <stdlib.h>

#include "io/input/build/builder.h"
#include "io/structure/atom_roles.h"

/* Setting the mass, and not scaling it, does no harm to a file that is repartitioned already. */
static void repartition(Builder *builder, const Setting *setting, const AtomRole *role)
{
    MdSystem *system = &builder->model->system;
    const MdBondedList *bonds = &system->bonded[MD_BONDS];
    int64_t changed = 0;
    for (int64_t k = 0; k < 2 * bonds->count; k++) {
        const int32_t hydrogen = bonds->items[k / 2].particle[k % 2], heavy = bonds->items[k / 2].particle[1 - k % 2];
        if (role[hydrogen] != ROLE_HYDROGEN || role[heavy] != ROLE_HEAVY)
            continue;
        system->mass[heavy] -= setting->real - system->mass[hydrogen];
        system->mass[hydrogen] = setting->real;
        changed++;
    }
    if (changed == 0)
        setting_report(setting, builder->warnings, "no hydrogen outside water has a bond, so this is not used");
    for (int64_t k = 0; k < system->count; k++)
        if (role[k] == ROLE_HEAVY && system->mass[k] <= 0) {
            setting_report(setting, builder->err, "leaves atom %lld (%s) with a mass of %.4g; choose a smaller one",
                           (long long)system->id[k], system->species[system->species_of[k]].name, system->mass[k]);
            return;
        }
}

void build_hydrogen_mass(Builder *builder)
{
    const Setting *setting = setting_member(setting_member(builder->root, "system"), "hydrogen_mass");
    AtomRole *role = setting ? atom_roles(&builder->model->system, builder->model->units, builder->err) : NULL;
    if (role)
        repartition(builder, setting, role);
    free(role);
}
