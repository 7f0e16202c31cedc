/* What the heat flux needs. */
#include "md/forces/force_field.h"
#include "md/model/heat_flux.h"

bool heat_flux_build(Setup *setup)
{
    if (!setup->model->has_heat_flux)
        return true;
    if (setup->needs.is_many_body)
        declare_named_array(setup, ARRAY_HEAT_VIRIAL, (ArraySpec){"the heat flux", MD_FLOAT, .width = 9});
    return md_check_heat_flux(setup->model, setup->err);
}
