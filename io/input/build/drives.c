/* The keys `external`, `springs`, `moves` and `kick` of a stage. */
#include <math.h>
#include <stdio.h>

#include "io/input/build/builder.h"
#include "io/input/schema.h"
#include "md/model/expression.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

/* Its keys are those of the schema, and the formula's parameters. */
static void validate_external(Setting *entry, MdError *err)
{
    const Key *shared = schema_find(schema_find(schema_root()->members, "run")->members, "external")->members;
    Key keys[2 * MD_MAX_PARAMETERS] = {{0}};
    int count = 0;
    for (const Key *key = shared; key->name; key++)
        keys[count++] = *key;
    Setting *energy = setting_member(entry, "energy");
    MdExpression *expression = NULL;
    if (energy && energy->type == SETTING_TEXT && !(expression = md_expression_parse_external(energy->text, err))) {
        setting_blame(energy, err);
        mark_broken(energy);
        return;
    }
    for (int k = 0; expression && k < md_expression_parameter_count(expression); k++) {
        const char *name = md_expression_parameter_name(expression, k);
        if (schema_find(shared, name)) {
            setting_report(energy, err, "`%s` is a key of `external`; rename that parameter", name);
            mark_broken(energy);
        } else {
            keys[count++] = (Key){name, KEY_REAL, .required = true};
        }
    }
    validate_group(entry, keys, NULL, err);
    md_expression_free(expression);
}

void validate_externals(Setting *root, MdError *err)
{
    const Setting *stages = setting_member(root, "run");
    for (int stage = 0; stage < setting_count(stages); stage++) {
        const Setting *list = setting_member(setting_item(stages, stage), "external");
        for (int k = 0; k < setting_count(list); k++)
            if (setting_item(list, k)->type == SETTING_GROUP && !setting_item(list, k)->broken)
                validate_external(setting_item(list, k), err);
    }
}

static void build_external(Builder *builder, const Setting *setting, MdExternal *external)
{
    snprintf(external->name, sizeof external->name, "%s", setting_text(setting, "name"));
    external->member = find_members(builder, setting);
    external->energy = md_expression_parse_external(setting_text(setting, "energy"), builder->err);
    for (int k = 0; external->energy && k < md_expression_parameter_count(external->energy); k++)
        external->parameters[k] = setting_real(setting, md_expression_parameter_name(external->energy, k));
}

static bool has_mass(Builder *builder, const uint8_t *member)
{
    const MdSystem *system = &builder->model->system;
    int64_t massive = 0;
    for (int64_t i = 0; i < system->count; i++)
        massive += member[i] && system->mass[i] > 0;
    return !md_comm_add(builder->comm, &massive, 1, builder->err) || massive > 0;
}

/* The longest that a spring can be in the starting box, since it goes by the nearest image. */
static double reach_of(const MdBox *box, unsigned axes)
{
    double reach = 0;
    for (int corner = 0; corner < 8; corner++) {
        double seen[3] = {0, 0, 0};
        for (int k = 0; k < 3; k++)
            for (int axis = 0; axis < 3; axis++) {
                const double half = axes >> axis & 1 ? box->edge[k][axis] / 2 : 0;
                if (half != 0 && box->boundary[k] != MD_PERIODIC)
                    return INFINITY;
                seen[axis] += corner >> k & 1 ? half : -half;
            }
        reach = fmax(reach, length3(seen));
    }
    return reach;
}

static void check_reach(Builder *builder, const Setting *r0, const MdStage *stage, const MdSpring *spring)
{
    const double reach = reach_of(&builder->model->system.box, spring->axes);
    for (const MdStage *earlier = builder->model->stages; earlier <= stage; earlier++)
        if (md_stage_strains(earlier))
            return;
    if (fmax(spring->r0[0], spring->r0[1]) > reach)
        setting_report(r0, builder->err,
                       "is beyond %.4g, the furthest that nearest images are apart in the starting box; shorten it, or "
                       "lengthen the box",
                       reach);
}

static void build_spring(Builder *builder, const Setting *setting, const MdStage *stage, MdSpring *spring)
{
    const Setting *between = setting_member(setting, "between"), *r0 = setting_member(setting, "r0"),
                  *axes = setting_member(setting, "axes");
    snprintf(spring->name, sizeof spring->name, "%s", setting_text(setting, "name"));
    spring->k = setting_real(setting, "k");
    spring->axes = read_axis_letters(builder, axes);
    check_turned_axes(builder, axes, spring->axes);
    for (int end = 0; end < 2; end++) {
        spring->r0[end] = setting_item(r0, end)->real;
        spring->member[end] = members_named(builder, between->items[end]);
        if (spring->member[end] && builder->err->count == 0 && !has_mass(builder, spring->member[end]))
            setting_report(between, builder->err, "\"%s\" has no mass, and so no centre; add its atoms",
                           between->items[end]->text);
    }
    if (spring->member[0] && spring->member[0] == spring->member[1])
        setting_report(between, builder->err, "joins a group to itself; name two");
    if (builder->has_particles && spring->axes)
        check_reach(builder, r0, stage, spring);
    if (stage->minimizer.enabled && spring->r0[0] != spring->r0[1])
        setting_report(r0, builder->err, "cannot ramp in a minimisation; give one length");
}

static MdGroupVelocity group_velocity(Builder *builder, const Setting *setting)
{
    MdGroupVelocity given = {.member = find_members(builder, setting)};
    setting_vector(setting, "velocity", given.velocity);
    return given;
}

/* The name of a frozen group that has one of the members, or NULL. */
static const char *frozen_among(Builder *builder, const uint8_t *member)
{
    const MdModel *model = builder->model;
    for (const MdGroup *group = model->groups; group < model->groups + model->group_count; group++)
        if (group->frozen && groups_overlap(builder, group->member, member))
            return group->name;
    return NULL;
}

static void build_move(Builder *builder, const Setting *list, int index, const MdStage *stage)
{
    const Setting *setting = list->items[index];
    const MdGroupVelocity *moves = stage->drives.moves,
                          move = stage->drives.moves[index] = group_velocity(builder, setting);
    const char *name = setting_text(setting, "group");
    if (!move.member)
        return;
    for (int earlier = 0; earlier < index; earlier++)
        if (groups_overlap(builder, moves[earlier].member, move.member))
            setting_report(setting, builder->err,
                           "the groups \"%s\" and \"%s\" overlap; let each particle have one move",
                           setting_text(list->items[earlier], "group"), name);
    const char *frozen = frozen_among(builder, move.member);
    if (frozen)
        setting_report(setting, builder->err,
                       "members of \"%s\" are frozen by the group \"%s\"; leave them out, or hold them by a move of no "
                       "velocity in place of `frozen`",
                       name, frozen);
    if (has_constrained_member(builder, move.member))
        setting_report(setting, builder->err,
                       "constraints hold members of \"%s\"; pull it by `springs`, or leave those out", name);
    if (stage->minimizer.enabled && length3(move.velocity) > 0)
        setting_report(setting, builder->err,
                       "a minimisation takes no time, so it can only hold a group; set the velocity to zero");
}

static void build_kick(Builder *builder, const Setting *setting, MdDrives *drives)
{
    drives->kick = group_velocity(builder, setting);
    bool is_held = frozen_among(builder, drives->kick.member);
    for (int k = 0; k < drives->move_count; k++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): there are that many moves. */
        is_held |= groups_overlap(builder, drives->moves[k].member, drives->kick.member);
    if (is_held)
        setting_report(setting, builder->err, "members of \"%s\" are frozen or moved; leave them out",
                       setting_text(setting, "group"));
}

void build_drives(Builder *builder, const Setting *setting, MdStage *stage)
{
    MdDrives *drives = &stage->drives;
    const Setting *externals = setting_member(setting, "external"), *springs = setting_member(setting, "springs");
    const Setting *moves = setting_member(setting, "moves"), *kick = setting_member(setting, "kick");
    check_names_differ(externals, builder->err);
    check_names_differ(springs, builder->err);
    if (externals &&
        (drives->externals = md_allocate(externals->count, sizeof *drives->externals, "stages", builder->err)))
        for (; drives->external_count < externals->count; drives->external_count++)
            build_external(builder, externals->items[drives->external_count],
                           &drives->externals[drives->external_count]);
    if (springs && (drives->springs = md_allocate(springs->count, sizeof *drives->springs, "stages", builder->err)))
        for (; drives->spring_count < springs->count; drives->spring_count++)
            build_spring(builder, springs->items[drives->spring_count], stage, &drives->springs[drives->spring_count]);
    if (moves && (drives->moves = md_allocate(moves->count, sizeof *drives->moves, "stages", builder->err)))
        for (; drives->move_count < moves->count; drives->move_count++)
            build_move(builder, moves, drives->move_count, stage);
    if (kick)
        build_kick(builder, kick, drives);
}
