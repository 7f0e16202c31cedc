#include "md/model/heat_flux.h"

#include <stddef.h>

static bool has_constraints(const MdModel *model)
{
    const MdBondedList *bonds = &model->system.bonded[MD_BONDS];
    const MdBondedCoeffs *coeffs = model->molecules.terms[MD_BONDS].coeffs;
    for (int64_t k = 0; coeffs && k < bonds->count; k++)
        if (coeffs[bonds->items[k].type].constrained)
            return true;
    return false;
}

static const char *part_without_flux(const MdModel *model)
{
    const MdCoulombMethod method = model->coulomb.method;
    if (method == MD_PME || method == MD_EWALD || method == MD_LIENARD_WIECHERT)
        return "this Coulomb method (`dsf` would do)";
    if (has_constraints(model) || model->system.bonded[MD_SITES].count > 0)
        return "constraints or virtual sites";
    for (MdBondedKind kind = MD_ANGLES; kind <= MD_CMAPS; kind++)
        if (model->molecules.terms[kind].style != MD_NO_BONDED_STYLE && model->system.bonded[kind].count > 0)
            return "angles, dihedrals or impropers";
    for (int k = 0; k < model->stage_count; k++)
        if (model->stages[k].relativistic)
            return "a relativistic stage";
    return NULL;
}

bool md_check_heat_flux(const MdModel *model, MdError *err)
{
    const char *part = part_without_flux(model);
    return !part || md_fail(err, MD_BAD_INPUT,
                            "the heat flux would be wrong with %s; remove it, and find the conductivity from two "
                            "thermostats and `output.profile`",
                            part);
}
