/* The key `output`. */
#include <string.h>

#include "io/input/build/builder.h"
#include "md/model/heat_flux.h"

static bool has_structure_ending(const char *name)
{
    static const char *const ENDINGS[] = {".xyz", ".data", ".pdb", ".gro", ".rst7"};
    const char *ending = strrchr(name, '.');
    for (size_t k = 0; ending && ending > name && k < sizeof ENDINGS / sizeof *ENDINGS; k++)
        if (strcmp(ending, ENDINGS[k]) == 0)
            return true;
    return false;
}

static void build_trajectory(Builder *builder, const Setting *setting, TrajectorySettings *trajectory)
{
    *trajectory = (TrajectorySettings){.every = setting_integer(setting, "every"),
                                       .unwrap = setting_integer(setting, "unwrap"),
                                       .log_spacing = strcmp(setting_text(setting, "spacing"), "log") == 0,
                                       .member = find_members(builder, setting)};
    /* Readers need positions, and wrapped ones lose the path without images. */
    trajectory->fields = FIELD_POSITION | (trajectory->unwrap ? 0 : FIELD_IMAGE);
    const Setting *fields = setting_member(setting, "fields");
    for (int k = 0; k < fields->count; k++)
        trajectory->fields |= 1 << fields->items[k]->integer;
}

static void build_profile(Builder *builder, const Setting *setting, OutputSettings *output)
{
    const Setting *axis = setting_member(setting, "axis"), *sample = setting_member(setting, "sample");
    output->profile_every = setting_integer(setting, "every");
    output->profile_sample = sample ? sample->integer : 10;
    while (!sample && output->profile_every % output->profile_sample != 0)
        output->profile_sample--;
    if (output->profile_every % output->profile_sample != 0)
        setting_report(sample, builder->err, "does not divide `every`; make that a multiple of it");
    if (has_emitters(builder))
        setting_report(setting, builder->err,
                       "cannot go with `emitters`; use `mdtool analyze density` on a trajectory");
    for (int k = 0; k < builder->model->stage_count; k++)
        if (builder->model->stages[k].relativistic) {
            setting_report(setting, builder->err,
                           "has no flow or temperature for a relativistic stage; use `mdtool analyze density` on a "
                           "trajectory");
            break;
        }
    check_turned_axes(builder, axis, 1U << axis->integer);
    builder->model->profile = (MdBinning){(int)axis->integer, (int)setting_integer(setting, "bins")};
}

/* A flip of the tilt changes the faces that are crossed. */
static void check_flux(Builder *builder, const Setting *setting)
{
    for (int k = 0; k < builder->model->stage_count; k++)
        if (md_stage_shears(&builder->model->stages[k])) {
            setting_report(setting, builder->err, "cannot count crossings in a box that stage %d shears; remove it",
                           k + 1);
            return;
        }
}

void build_output(Builder *builder, OutputSettings *output)
{
    const Setting *setting = setting_member(builder->root, "output");
    const Setting *trajectory = setting_member(setting, "trajectory"), *final = setting_member(setting, "final");
    if (!setting || setting->broken)
        return;
    output->thermo_every = setting_integer(setting_member(setting, "thermo"), "every");
    output->flux_every = setting_integer(setting_member(setting, "flux"), "every");
    output->heat_flux_every = setting_integer(setting_member(setting, "heat_flux"), "every");
    builder->model->has_heat_flux = output->heat_flux_every > 0;
    if (output->heat_flux_every > 0 && builder->has_groups && !md_check_heat_flux(builder->model, builder->err))
        setting_blame(setting_member(setting, "heat_flux"), builder->err);
    if (output->flux_every > 0)
        check_flux(builder, setting_member(setting, "flux"));
    if (setting_integer(setting_member(setting, "profile"), "every") > 0)
        build_profile(builder, setting_member(setting, "profile"), output);
    output->checkpoint_every = setting_integer(setting_member(setting, "checkpoint"), "every");
    if (trajectory)
        build_trajectory(builder, trajectory, &output->trajectory);
    if (!final)
        return;
    if (strchr(final->text, '/') || strlen(final->text) > 200 || !has_structure_ending(final->text))
        setting_report(final, builder->err,
                       "must be a short file name with no folder, ending in .xyz, .data, .pdb, .gro or .rst7, such as "
                       "\"final.xyz\"");
    else if (!(output->final = strdup(final->text)))
        md_fail(builder->err, MD_FAILURE, "out of host memory while reading the input");
    else if (builder->has_groups && builder->err->count == 0 &&
             !structure_can_write(output->final, &builder->model->system, &builder->structure.types,
                                  builder->model->units, builder->err))
        setting_blame(final, builder->err);
}
