#include "md/model/model.h"

#include <stdlib.h>

#include "md/model/expression.h"

const char *const MD_THERMOSTAT_NAMES[] = {"", "rescale", "berendsen", "nose-hoover", "bussi", "langevin", NULL};

int64_t md_particles_at(const MdModel *model, int64_t step)
{
    const MdEmission *emission = &model->emission;
    int64_t count = emission->count > 0 ? emission->initial_count : md_system_total(&model->system);
    for (int k = 0; k < emission->count; k++)
        count +=
            emission->emitters[k].per_step * (step < emission->emitters[k].until ? step : emission->emitters[k].until);
    return count;
}

static void free_drives(const MdDrives *drives)
{
    for (int k = 0; k < drives->external_count; k++)
        md_expression_free(drives->externals[k].energy);
    free(drives->externals);
    free(drives->springs);
    free(drives->moves);
}

void md_model_free(MdModel *model)
{
    free(model->electrons.temperature);
    for (int k = 0; k < model->term_count; k++)
        md_term_free(&model->terms[k], model->system.species_count);
    for (int k = 0; k < model->group_count; k++)
        free(model->groups[k].member);
    const MdBondedCoeffs *maps = model->molecules.terms[MD_CMAPS].coeffs;
    for (int type = 0; maps && type < model->system.bonded[MD_CMAPS].type_count; type++)
        free(maps[type].map);
    for (int kind = 0; kind < MD_TOPOLOGY_KINDS; kind++)
        free(model->molecules.terms[kind].coeffs);
    for (int k = 0; k < model->stage_count; k++)
        free_drives(&model->stages[k].drives);
    free(model->groups);
    free(model->stages);
    md_system_free(&model->system);
    *model = (MdModel){0};
}

bool md_is_frozen(const MdModel *model, int64_t particle)
{
    for (int k = 0; k < model->group_count; k++)
        if (model->groups[k].frozen && model->groups[k].member[particle])
            return true;
    return false;
}

bool md_is_mobile(const MdModel *model, int64_t particle)
{
    return model->system.mass[particle] > 0 && !md_is_frozen(model, particle);
}

unsigned md_frozen_axes(const MdModel *model, int64_t particle)
{
    unsigned axes = 0;
    for (const MdGroup *group = model->groups; group < model->groups + model->group_count; group++)
        axes |= group->frozen_axes && group->member[particle] ? group->frozen_axes : 0;
    return axes;
}

int md_group_index(const MdModel *model, const uint8_t *member)
{
    for (int k = 0; member && k < model->group_count; k++)
        if (model->groups[k].member == member)
            return k;
    return -1;
}
