#include "md/particles/roles_build.h"

#include "md/forces/force_field.h"
#include "md/model/memory.h"

static uint32_t if_member(const uint8_t *member, int64_t particle, Role role)
{
    return member && member[particle] ? role.bits : 0;
}

uint32_t roles_of(const MdModel *model, const MdStage *stage, int64_t particle)
{
    const MdDrives *drives = &stage->drives;
    uint32_t roles = md_frozen_axes(model, particle);
    for (int k = 0; k < md_thermostat_count(stage); k++)
        roles |= if_member(stage->thermostats[k].member, particle, numbered_role(THERMOSTAT_FIELD, k));
    for (int k = 0; k < drives->move_count; k++)
        roles |= if_member(drives->moves[k].member, particle, numbered_role(MOVE_FIELD, k));
    for (int k = 0; k < drives->external_count; k++)
        roles |= if_member(drives->externals[k].member, particle, flagged_role(EXTERNAL_FIELD, k));
    for (int k = 0; k < 2 * drives->spring_count; k++)
        roles |= if_member(drives->springs[k / 2].member[k % 2], particle, spring_role(k / 2, k % 2));
    return roles;
}

bool roles_build(Setup *setup)
{
    const MdModel *model = setup->model;
    bool any = false;
    for (int k = 0; k < model->group_count; k++)
        any |= model->groups[k].frozen_axes != 0;
    for (const MdStage *stage = model->stages; stage < model->stages + model->stage_count; stage++) {
        any |= stage->thermostat.member || stage->drives.move_count > 0 || stage->drives.spring_count > 0;
        for (int k = 0; k < stage->drives.external_count; k++)
            any |= stage->drives.externals[k].member != NULL;
    }
    if (any)
        declare_named_array(setup, ARRAY_ROLES, (ArraySpec){"the groups", MD_UINT32, 1, .flags = SORTED});
    return true;
}

ArrayId declare_traits(Setup *setup)
{
    const MdSystem *system = &setup->model->system;
    if (!setup->traits && (setup->traits = md_allocate(system->count, sizeof(Traits), "the masses", setup->err)))
        for (int64_t k = 0; k < system->count; k++)
            setup->traits[k] = (Traits){(float)(system->mass[k] / setup->scales.mass), (float)system->charge[k],
                                        (float)(3 - __builtin_popcount(md_frozen_axes(setup->model, k)))};
    return declare_array(setup, (ArraySpec){"the masses", MD_FLOAT, sizeof(Traits) / sizeof(float), .flags = SORTED,
                                            .source = setup->traits});
}
