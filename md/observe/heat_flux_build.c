/* What the heat flux needs. It takes each particle's energy, and its virial from its neighbours' energies. */
#include "md/forces/force_field.h"

/* NULL if every part of the model gives those. */
static const char *part_without_flux(const Setup *setup)
{
    const MdModel *model = setup->model;
    if (uses_kspace(model->coulomb.method) || model->coulomb.method == MD_LIENARD_WIECHERT)
        return "this Coulomb method (`dsf` would do)";
    if (cluster_count(&setup->clusters) > 0 || setup->sites.count > 0)
        return "constraints or virtual sites";
    for (MdBondedKind kind = MD_ANGLES; kind <= MD_CMAPS; kind++)
        if (model->molecules.terms[kind].style != MD_NO_BONDED_STYLE && model->system.bonded[kind].count > 0)
            return "angles, dihedrals or impropers";
    for (int k = 0; k < model->stage_count; k++)
        if (model->stages[k].relativistic)
            return "a relativistic stage";
    return NULL;
}

bool heat_flux_build(Setup *setup)
{
    if (!setup->model->has_heat_flux)
        return true;
    if (setup->needs.is_many_body)
        declare_named_array(setup, ARRAY_HEAT_VIRIAL, (ArraySpec){"the heat flux", MD_FLOAT, .width = 9});
    const char *part = part_without_flux(setup);
    return !part || md_fail(setup->err, MD_BAD_INPUT,
                            "`output.heat_flux` would be wrong with %s; remove it, and find the conductivity from two "
                            "thermostats and `output.profile`",
                            part);
}
