/* Declares the added forces, unless the model needs what they lack. */
#include "md/forces/added/added.h"
#include "md/forces/force_field.h"

bool added_build(Setup *setup)
{
    const MdModel *model = setup->model;
    if (model->added_force_count == 0)
        return true;
    const char *name = model->added_forces[0].name;
    for (int k = 0; k < model->stage_count; k++)
        if (md_stage_changes_box(&model->stages[k]))
            return md_fail(setup->err, MD_BAD_INPUT,
                           "the added force \"%s\" has no virial, but stage %d changes the box; keep the box fixed",
                           name, k + 1);
    if (model->has_heat_flux || model->emission.count > 0)
        return md_fail(setup->err, MD_BAD_INPUT, "the added force \"%s\" cannot go with `%s`; remove that", name,
                       model->has_heat_flux ? "heat_flux" : "emitters");
    const Force declared = {FORCE_ADDED,
                            {.is_dear_to_idle = true, .breaks_momentum = true, .one_rank_only = "an added force"},
                            .on_host = call_added_forces};
    Added *added = declare_force(setup, declared, sizeof *added);
    if (!added)
        return false;
    added->forces =
        declare_array(setup, (ArraySpec){"the added forces", MD_FLOAT, 4, WHOLE, .rows = model->system.count});
    added->energies =
        declare_array(setup, (ArraySpec){"the added energies", MD_DOUBLE, MD_MAX_ADDED_FORCES, WHOLE, .rows = 1});
    added->first_sum = declare_sums(setup, (Summed){.array = added->energies}, model->added_force_count);
    return true;
}
