/* The columns of what only some stages do, in the order of the stages that first have them. */
#include "md/forces/added/added.h"
#include "md/forces/drives/drives_build.h"
#include "md/forces/force_field.h"
#include "md/model/tensor.h"
#include "md/observe/columns.h"

typedef double Reader(const MdSimulation *sim, const Column *column);

static bool is_new(const Setup *setup, Reader *read, const void *subject)
{
    for (const Column *column = setup->columns; column < setup->columns + setup->column_count; column++)
        if (column->read == read && column->subject == subject)
            return false;
    return true;
}

static void declare_box_columns(Setup *setup)
{
    static const char *const NAMES[6] = {"lx", "ly", "lz", "xy", "xz", "yz"};
    double edge[3][3], rotation[3][3];
    md_box_upright(&setup->model->system.box, edge, rotation);
    for (int k = 0; k < 6; k++)
        declare_users_column(setup, NAMES[k], "", MD_LENGTH,
                             (Column){{.before = edge[TENSOR_COLUMN[k]][TENSOR_ROW[k]]}, read_box, .index = k});
}

/* NULL for particles that are no group, or have their columns already. */
static const char *new_group(const Setup *setup, Reader *read, const uint8_t *member)
{
    const int group = md_group_index(setup->model, member);
    return group >= 0 && group < MD_MAX_GROUPS && is_new(setup, read, member) ? setup->model->groups[group].name : NULL;
}

static void declare_group_columns(Setup *setup, const MdStage *stage, int move_sums, int thermostat_sums)
{
    for (int k = 0; k < stage->drives.move_count; k++) {
        const uint8_t *member = stage->drives.moves[k].member;
        const char *name = new_group(setup, read_moved_force, member);
        for (int axis = 0; name && axis < 3; axis++)
            declare_users_column(setup, name, FORCE_ENDINGS[axis], MD_FORCE,
                                 (Column){.read = read_moved_force, 3 * move_sums + axis, .subject = member});
    }
    for (int k = 0; k < md_thermostat_count(stage); k++) {
        const uint8_t *member = stage->thermostats[k].member;
        const char *name = new_group(setup, read_group_heat, member);
        if (!name)
            continue;
        declare_users_column(setup, name, "_temperature", MD_TEMPERATURE,
                             (Column){.read = read_group_temperature, thermostat_sums, .subject = member});
        declare_users_column(setup, name, "_heat", MD_ENERGY, (Column){.read = read_group_heat, .subject = member});
    }
}

static void declare_added_columns(Setup *setup)
{
    for (const Force *force = setup->forces; force < setup->forces + setup->force_count; force++)
        for (int k = 0; force->kind == FORCE_ADDED && k < setup->model->added_force_count; k++)
            declare_users_column(
                setup, setup->model->added_forces[k].name, "", MD_ENERGY,
                (Column){
                    .read = read_declared_sum, ((const Added *)force->data)->first_sum + k, 1, COUNTS_AS_POTENTIAL});
}

bool stage_columns_build(Setup *setup)
{
    const MdModel *model = setup->model;
    int moves = 0, thermostats = 0;
    for (const MdStage *stage = model->stages; stage < model->stages + model->stage_count; stage++) {
        moves = (int)fmax(moves, stage->drives.move_count);
        thermostats = (int)fmax(thermostats, stage->thermostat.member ? md_thermostat_count(stage) : 0);
    }
    const int move_sums = setup->sum_count;
    for (int k = 0; k < moves; k++)
        declare_sums(setup, (Summed){ARRAY_FORCE, .role = numbered_role(MOVE_FIELD, k)}, 3);
    const int thermostat_sums = setup->sum_count;
    for (int k = 0; k < thermostats; k++)
        declare_sums(setup, (Summed){ARRAY_VELOCITY, .role = numbered_role(THERMOSTAT_FIELD, k), .is_kinetic = true},
                     3);

    for (int k = 0; k < model->stage_count; k++) {
        int first = setup->column_count;
        if (md_stage_changes_box(&model->stages[k]) && is_new(setup, read_box, NULL))
            declare_box_columns(setup);
        declare_drive_columns(setup, &model->stages[k].drives);
        declare_group_columns(setup, &model->stages[k], move_sums, thermostat_sums);
        for (; first < setup->column_count; first++) {
            setup->columns[first].heading.comes_with_stage = true;
            setup->columns[first].heading.first_stage = k;
        }
    }
    declare_added_columns(setup);
    return true;
}
