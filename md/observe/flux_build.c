/* The charges whose travel is followed. */
#include <stdlib.h>

#include "md/forces/force_field.h"
#include "md/model/free_charge.h"

bool flux_build(Setup *setup)
{
    const MdSystem *system = &setup->model->system;
    Flux *flux = &setup->flux;
    flux->species = system->species_count;
    for (int axis = 0; axis < 3; axis++)
        flux->is_periodic[axis] = system->box.boundary[axis] == MD_PERIODIC;
    bool has_charges = false;
    for (int64_t k = 0; k < system->count; k++)
        has_charges |= system->charge[k] != 0;
    if (!has_charges)
        return true;
    const bool bonds_hold = setup->model->molecules.terms[MD_BONDS].style != MD_NO_BONDED_STYLE;
    double *free_charge = md_free_charges(system, bonds_hold, setup->err);
    double(*charges)[2] = free_charge ? DECLARE_TABLE(setup, flux->charges, system->count) : NULL;
    for (int64_t k = 0; charges && k < system->count; k++) {
        charges[k][0] = system->charge[k];
        charges[k][1] = free_charge[k];
    }
    free(free_charge);
    return charges;
}
