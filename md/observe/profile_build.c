/* The masses and degrees of freedom that a profile adds up. */
#include "md/forces/force_field.h"
#include "md/particles/roles_build.h"

bool profile_build(Setup *setup)
{
    const MdBinning binning = setup->model->profile;
    if (binning.bins == 0)
        return true;
    setup->profile = (Profile){binning.axis, binning.bins,
                               setup->model->system.box.boundary[binning.axis] == MD_PERIODIC, declare_traits(setup)};
    const Clusters *clusters = &setup->clusters;
    const int count = constraint_count(clusters);
    /* A constraint takes its degree of freedom mostly from the lighter end. */
    for (const Constraint *c = clusters->constraints; setup->traits && c < clusters->constraints + count; c++) {
        Traits *first = &setup->traits[c->first], *second = &setup->traits[c->second];
        const float from_first = !md_is_mobile(setup->model, c->second)  ? 1
                                 : !md_is_mobile(setup->model, c->first) ? 0
                                                                         : second->mass / (first->mass + second->mass);
        first->dof -= from_first;
        second->dof -= 1 - from_first;
    }
    return true;
}
