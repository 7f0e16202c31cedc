#include "io/structure/water_sites.h"

#include <string.h>

bool has_water_sites(const MdSystem *system)
{
    const MdBondedList *sites = &system->bonded[MD_SITES];
    for (int64_t k = 0; k < sites->count; k++) {
        const int32_t site = sites->items[k].particle[0];
        if (site != system->count - sites->count + k ||
            strcmp(system->species[system->species_of[site]].name, WATER_SITE_SPECIES) != 0)
            return false;
    }
    return sites->count > 0 && !system->names;
}

void drop_water_sites(MdSystem *system)
{
    MdBondedList *sites = &system->bonded[MD_SITES];
    for (int64_t k = 0; k < sites->count; k++)
        system->charge[sites->items[k].particle[1]] += system->charge[sites->items[k].particle[0]];
    if (system->species_of[system->count - 1] == system->species_count - 1)
        system->species_count--;
    system->count -= sites->count;
    sites->count = sites->type_count = 0;
}
