#include "io/report/looks.h"

#include <math.h>
#include <string.h>

#include "io/report/markup.h"
#include "md/analysis/geometry.h"
#include "md/model/elements.h"

/* The hues that chemists expect, dark enough for a white page. */
static const struct {
    const char *symbol;
    unsigned colour;
} COLOURS[] = {{"H", 0xD4D4D4},  {"C", 0x6E6E6E},  {"N", 0x2F55D4},  {"O", 0xD62B20},  {"F", 0x8CCB5E},
               {"Na", 0x9455D6}, {"Mg", 0x3E9E6E}, {"Si", 0xC9A66B}, {"P", 0xEB7F16},  {"S", 0xE0C21A},
               {"Cl", 0x2DB33A}, {"K", 0x7236B0},  {"Fe", 0xA8562E}, {"Cu", 0xC8793A}, {"Br", 0x8F2A1F},
               {"Ag", 0xA9AEB8}, {"Au", 0xD9AA22}};

/* A data file's numbered types may tell their elements by mass alone. */
static const char *element_of(const MdSpecies *species, double daltons)
{
    return md_is_element(md_species_symbol(species)) ? md_species_symbol(species) : md_element_by_mass(daltons, 0.01);
}

/* In Å, and such that neighbours about touch. An ion shrinks with the electrons that it loses. */
static double radius_of(const char *element, double charge)
{
    return md_covalent_radius(element) * (charge > 0.5 ? 0.75 : charge < -0.5 ? 1.8 : 1.2);
}

void looks_find(const MdSystem *system, MdUnitSystem units, Look *looks)
{
    const double dalton = md_units(units)->mass_per_dalton, angstrom = units == MD_UNITS_SI ? 1e-10 : 1;
    const bool has_bonds = system->bonded[MD_BONDS].count > 0;
    double mass[MD_MAX_SPECIES] = {0}, free_charge[MD_MAX_SPECIES] = {0};
    const char *elements[MD_MAX_SPECIES];
    for (int64_t k = 0; k < system->count; k++) {
        mass[system->species_of[k]] = system->mass[k];
        free_charge[system->species_of[k]] =
            units == MD_UNITS_SI ? system->charge[k] / MD_ELEMENTARY_CHARGE : system->charge[k];
    }
    for (int64_t end = 0; end < 2 * system->bonded[MD_BONDS].count; end++)
        free_charge[system->species_of[system->bonded[MD_BONDS].items[end / 2].particle[end % 2]]] = 0;
    for (int s = 0; s < system->species_count; s++) {
        const char *element = elements[s] = dalton > 0 ? element_of(&system->species[s], mass[s] / dalton) : NULL;
        int first = 0;
        while (element && (!elements[first] || strcmp(elements[first], element) != 0))
            first++;
        /* A force field has many types of carbon, but two species of one metal are meant to be told apart. */
        const bool is_by_element = element && (has_bonds || first == s);
        looks[s] = (Look){.label = element && has_bonds ? element : system->species[s].name,
                          .colour = markup_colour(is_by_element ? first : s),
                          .radius = element ? radius_of(element, free_charge[s]) * angstrom : 0};
        for (size_t k = 0; is_by_element && k < sizeof COLOURS / sizeof *COLOURS; k++)
            looks[s].colour = strcmp(COLOURS[k].symbol, element) == 0 ? COLOURS[k].colour : looks[s].colour;
    }
}
