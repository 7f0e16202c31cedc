#include "md/forces/drives/drives_build.h"

#include "md/forces/force_field.h"
#include "md/math/program_build.h"
#include "md/observe/columns.h"
#include "md/particles/roles_build.h"

static bool check_formula(const MdExternal *external, MdError *err)
{
    Program program;
    compile_program(external->energy, external->parameters, &program);
    return (program.length <= LONGEST_EXTERNAL && program.depth <= DEEPEST_EXTERNAL) ||
           md_fail(err, MD_BAD_INPUT,
                   "the external energy \"%s\" has over %d operations on its variables, or nests them over %d deep; "
                   "split it into several",
                   external->name, LONGEST_EXTERNAL, DEEPEST_EXTERNAL);
}

bool externals_build(Setup *setup)
{
    const MdModel *model = setup->model;
    int count = 0;
    unsigned variables = 0;
    for (const MdStage *stage = model->stages; stage < model->stages + model->stage_count; stage++)
        for (int k = 0; k < stage->drives.external_count; k++) {
            if (!check_formula(&stage->drives.externals[k], setup->err))
                return false;
            count = k < count ? count : k + 1;
            variables |= md_expression_variables(stage->drives.externals[k].energy);
        }
    static const char *const NAMES[MD_MAX_EXTERNALS] = {"external 1", "external 2", "external 3", "external 4",
                                                        "external 5", "external 6", "external 7", "external 8"};
    static const char *const VERDICTS[MD_MAX_EXTERNALS] = {"reach 1", "reach 2", "reach 3", "reach 4",
                                                           "reach 5", "reach 6", "reach 7", "reach 8"};
    for (int k = 0; k < count; k++) {
        const Force declared = {FORCE_EXTERNAL, .has_energy = true, .configure = configure_external};
        ExternalForce *force = declare_force(setup, declared, sizeof *force);
        if (!force)
            return false;
        External *e = &force->external;
        e->position = k;
        if (variables & 7U << MD_VARIABLE_DX)
            e->start = declare_array(setup, (ArraySpec){"the first positions", MD_DOUBLE, 3, .flags = SORTED,
                                                        .source = model->system.position});
        if (variables >> MD_VARIABLE_Q)
            e->traits = declare_traits(setup);
        e->tallies = declare_array(setup, (ArraySpec){NAMES[k], MD_FLOAT, .width = EXTERNAL_TALLIES});
        e->verdicts = declare_array(setup, (ArraySpec){VERDICTS[k], MD_UINT32, .width = 1});
        e->first_sum = declare_sums(setup, (Summed){.array = e->tallies}, EXTERNAL_TALLIES);
        e->not_finite = declare_fault(setup, force->fault);
    }
    return true;
}

bool springs_build(Setup *setup)
{
    static const char *const NAMES[MD_MAX_SPRINGS] = {"spring 1", "spring 2", "spring 3",
                                                      "spring 4", "spring 5", "spring 6"};
    const MdModel *model = setup->model;
    int count = 0;
    for (const MdStage *stage = model->stages; stage < model->stages + model->stage_count; stage++)
        count = stage->drives.spring_count > count ? stage->drives.spring_count : count;
    for (int k = 0; k < count; k++) {
        const ArrayId moments =
            declare_array(setup, (ArraySpec){NAMES[k], MD_DOUBLE, SPRING_MOMENTS, WHOLE, .rows = 1});
        const Force declared = {FORCE_SPRING, .last_pass = 1, .over_ranks = moments, .has_energy = true,
                                .configure = configure_spring};
        Spring *spring = declare_force(setup, declared, sizeof *spring);
        if (!spring)
            return false;
        *spring = (Spring){k, declare_traits(setup), moments,
                           .first_sum = declare_sums(setup, (Summed){.array = moments}, SPRING_MOMENTS)};
    }
    return true;
}

bool frozen_axes_build(Setup *setup)
{
    for (int k = 0; k < setup->model->group_count; k++)
        if (setup->model->groups[k].frozen_axes)
            return declare_force(setup, (Force){.kind = FORCE_FROZEN_AXES}, 0);
    return true;
}

const char *const FORCE_ENDINGS[3] = {"_fx", "_fy", "_fz"};

static bool has_columns(const Setup *setup, double (*read)(const MdSimulation *, const Column *), const char *name)
{
    for (const Column *column = setup->columns; column < setup->columns + setup->column_count; column++)
        if (column->read == read && strcmp(column->subject, name) == 0)
            return true;
    return false;
}

void declare_drive_columns(Setup *setup, const MdDrives *drives)
{
    for (int k = 0; k < drives->external_count; k++) {
        const char *name = drives->externals[k].name;
        if (has_columns(setup, read_external, name))
            continue;
        declare_users_column(setup, name, "", MD_ENERGY,
                             (Column){.read = read_external, EXTERNAL_ENERGY, .counts = COUNTS_AS_POTENTIAL, name});
        for (int axis = 0; axis < 3; axis++)
            declare_users_column(setup, name, FORCE_ENDINGS[axis], MD_FORCE,
                                 (Column){.read = read_external, axis, .subject = name});
    }
    for (int k = 0; k < drives->spring_count; k++) {
        const char *name = drives->springs[k].name;
        if (has_columns(setup, read_spring, name))
            continue;
        declare_users_column(setup, name, "", MD_ENERGY,
                             (Column){.read = read_spring, SPRING_ENERGY, .counts = COUNTS_AS_POTENTIAL, name});
        declare_users_column(setup, name, "_r", MD_LENGTH,
                             (Column){.read = read_spring, SPRING_LENGTH, .subject = name});
    }
}
