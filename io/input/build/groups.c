/* The key `groups`, and the particles that the structure file fixes. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "io/input/build/builder.h"
#include "io/input/syntax/hint.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

typedef struct {
    bool excludes[MD_MAX_SPECIES];
    int64_t ids[2], molecules[2]; /* The first and the last. */
    const Setting *residues, *atoms;
    bool has_region;
    double lo[3], hi[3];
    double centre[3], radius; /* 0 for a block. */
    int cylinder_axis;        /* -1 for a ball. */
} Selection;

static bool read_range(const Setting *setting, int64_t range[2], MdError *err)
{
    range[0] = setting ? setting->items[0]->integer : INT64_MIN;
    range[1] = setting ? setting->items[1]->integer : INT64_MAX;
    return range[0] <= range[1] || setting_report(setting, err, "the first id is above the last; swap them");
}

static const char *name_of(const MdSystem *system, int64_t particle, bool of_residue)
{
    return of_residue ? system->names[particle].residue : system->names[particle].atom;
}

static bool refuse_name(const MdSystem *system, const Setting *name, bool of_residue, MdError *err)
{
    enum { MOST_OFFERS = 1024 };
    const char *offered[MOST_OFFERS];
    int count = 0;
    Hint hint = {.word = name->text};
    for (int64_t i = 0; i < system->count && count < MOST_OFFERS; i++) {
        const char *known = name_of(system, i, of_residue);
        int later = count;
        while (later > 0 && strcmp(offered[later - 1], known) != 0)
            later--;
        if (later == 0)
            hint_offer(&hint, offered[count++] = known);
    }
    return setting_report(name, err, "no %s is named \"%s\"; %s", of_residue ? "residue" : "atom", name->text,
                          hint_text(&hint));
}

static bool check_names_exist(const MdSystem *system, const Setting *list, bool of_residue, MdError *err)
{
    if (!list)
        return true;
    if (!system->names)
        return setting_report(list, err,
                              "only `system.topology` gives atoms and residues names; select by `species`, "
                              "`ids` or `molecules`");
    bool exist = true;
    for (int k = 0; k < setting_count(list); k++) {
        int64_t i = 0;
        while (i < system->count && strcmp(name_of(system, i, of_residue), list->items[k]->text) != 0)
            i++;
        exist &= i < system->count || refuse_name(system, list->items[k], of_residue, err);
    }
    return exist;
}

static bool read_region(const Setting *region, Selection *selection, MdError *err)
{
    const Setting *axis = setting_member(region, "axis");
    const bool is_block = setting_member(region, "lo") && setting_member(region, "hi");
    const bool is_round = setting_member(region, "centre") && setting_member(region, "radius");
    if (is_block ? region->count != 2 : !is_round || region->count != 2 + (axis != NULL))
        return setting_report(region, err,
                              "give `lo` and `hi`, or else `centre` and `radius`, with `axis` for a cylinder");
    if (is_round) {
        setting_vector(region, "centre", selection->centre);
        selection->radius = setting_real(region, "radius");
        selection->cylinder_axis = axis ? (int)axis->integer : -1;
        return true;
    }
    setting_vector(region, "lo", selection->lo);
    setting_vector(region, "hi", selection->hi);
    bool valid = true;
    for (int k = 0; k < 3; k++)
        if (selection->lo[k] > selection->hi[k])
            valid = setting_report(region, err, "`lo` is above `hi` in %c; swap them", "xyz"[k]);
    return valid;
}

static bool read_selection(Builder *builder, const Setting *setting, Selection *selection)
{
    const MdSystem *system = &builder->model->system;
    const Setting *species = setting_member(setting, "species"), *molecules = setting_member(setting, "molecules");
    const Setting *region = setting_member(setting, "region");
    *selection = (Selection){.residues = setting_member(setting, "residues"),
                             .atoms = setting_member(setting, "atoms"),
                             .has_region = region != NULL};
    bool valid = true;
    for (int s = 0; species && s < MD_MAX_SPECIES; s++)
        selection->excludes[s] = true;
    for (int k = 0; species && k < species->count; k++) {
        const int found = find_species(builder, species->items[k]);
        if (found >= 0)
            selection->excludes[found] = false;
        valid &= found >= 0;
    }
    valid &= read_range(setting_member(setting, "ids"), selection->ids, builder->err);
    valid &= read_range(molecules, selection->molecules, builder->err);
    if (molecules && !system->molecule)
        valid = setting_report(molecules, builder->err, "the system has no molecule ids; select by `species` or `ids`");
    valid &= check_names_exist(system, selection->residues, true, builder->err);
    valid &= check_names_exist(system, selection->atoms, false, builder->err);
    return (!region || read_region(region, selection, builder->err)) && valid;
}

static bool in_region(const Selection *selection, const MdBox *box, const double position[3])
{
    double fraction[3], distance2 = 0;
    md_box_fraction(box, position, fraction);
    for (int k = 0; k < 3; k++) {
        double wrapped = position[k];
        /* The margin keeps a particle on the lower face there, whichever way its fraction was rounded. */
        for (int a = 0; a < 3; a++)
            if (box->boundary[a] == MD_PERIODIC)
                wrapped -= floor(fraction[a] + 1e-12) * box->edge[a][k];
        if (selection->radius > 0)
            distance2 += k == selection->cylinder_axis ? 0 : pow(wrapped - selection->centre[k], 2);
        else if (wrapped < selection->lo[k] || wrapped > selection->hi[k])
            return false;
    }
    return distance2 <= selection->radius * selection->radius;
}

static bool is_listed(const Setting *names, const char *name)
{
    for (int k = 0; k < setting_count(names); k++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a system without names has been refused. */
        if (strcmp(names->items[k]->text, name) == 0)
            return true;
    return false;
}

static bool in_range(const int64_t range[2], int64_t id)
{
    return id >= range[0] && id <= range[1];
}

static bool meets(const Selection *selection, const MdSystem *system, int64_t i)
{
    return !selection->excludes[system->species_of[i]] && in_range(selection->ids, system->id[i]) &&
           (!system->molecule || in_range(selection->molecules, system->molecule[i])) &&
           (!selection->residues || is_listed(selection->residues, system->names[i].residue)) &&
           (!selection->atoms || is_listed(selection->atoms, system->names[i].atom)) &&
           (!selection->has_region || in_region(selection, &system->box, system->position[i]));
}

bool has_constrained_member(const Builder *builder, const uint8_t *member)
{
    const MdModel *model = builder->model;
    for (MdBondedKind kind = MD_BONDS; kind <= MD_ANGLES; kind++) {
        const MdBondedCoeffs *coeffs = model->molecules.terms[kind].coeffs;
        for (int64_t k = 0; coeffs && k < model->system.bonded[kind].count; k++) {
            const MdBonded *item = &model->system.bonded[kind].items[k];
            if (coeffs[item->type].constrained && (member[item->particle[0]] || member[item->particle[1]]))
                return true;
        }
    }
    return false;
}

/* Only forces and thermostats know of them. */
static bool check_frozen_axes(Builder *builder, const Setting *frozen, const MdGroup *group)
{
    const MdModel *model = builder->model;
    const bool turns = length3(model->field.magnetic) > 0 || model->coulomb.method == MD_LIENARD_WIECHERT;
    const char *other = has_constrained_member(builder, group->member) ? "constraints on its members"
                        : turns                                        ? "magnetic forces"
                        : setting_member(builder->root, "electrons")   ? "`electrons`"
                        : has_emitters(builder)                        ? "`emitters`"
                                                                       : NULL;
    check_turned_axes(builder, frozen, group->frozen_axes);
    return !other ||
           setting_report(frozen, builder->err, "some axes alone cannot be frozen with %s; freeze all or none", other);
}

static bool build_group(Builder *builder, const Setting *setting, MdGroup *group)
{
    const MdSystem *system = &builder->model->system;
    snprintf(group->name, sizeof group->name, "%s", setting_text(setting, "name"));
    const Setting *frozen = setting_member(setting, "frozen");
    const unsigned axes = frozen->type == SETTING_TEXT ? read_axis_letters(builder, frozen)
                          : frozen->integer            ? MD_ALL_AXES
                                                       : 0;
    group->frozen = axes == MD_ALL_AXES;
    group->frozen_axes = group->frozen ? 0 : axes;
    Selection selection;
    if (!read_selection(builder, setting, &selection) ||
        !(group->member = md_allocate(system->count, 1, "a group", builder->err)))
        return false;
    const bool inverts = setting_integer(setting, "invert");
    int64_t matches = 0;
    for (int64_t i = 0; i < system->count; i++) {
        group->member[i] = meets(&selection, system, i) != inverts;
        matches += group->member[i] != inverts;
    }
    if (!md_comm_add(builder->comm, &matches, 1, builder->err))
        return false;
    if (group->frozen_axes && !check_frozen_axes(builder, frozen, group))
        return false;
    const int64_t first_emitted = md_particles_at(builder->model, 0);
    if (group->frozen && has_emitters(builder) &&
        memchr(group->member + first_emitted, true, system->count - first_emitted))
        return setting_report(setting, builder->err,
                              "\"%s\" would freeze emitted particles; leave them out by `species` or `ids`",
                              group->name);
    if (inverts && matches == md_system_total(system))
        return setting_report(setting, builder->err,
                              "every particle meets the conditions of \"%s\", so `invert` leaves none; narrow them",
                              group->name);
    return matches > 0 || setting_report(setting, builder->err,
                                         "no particle meets all the conditions of \"%s\"; widen them", group->name);
}

/* `replicate` has put whole copies one after another, and emitted particles come last. */
static bool build_fixed_group(Builder *builder, MdGroup *group)
{
    const MdSystem *system = &builder->model->system;
    *group = (MdGroup){.name = "move_mask", .frozen = true};
    if (!(group->member = md_allocate(system->count, 1, "a group", builder->err)))
        return false;
    const int64_t at_start = md_particles_at(builder->model, 0);
    for (int64_t i = 0; i < system->count && system->first + i < at_start; i++)
        group->member[i] = structure_fixes(&builder->structure, system->first + i);
    builder->is_fixed = group->member;
    return true;
}

static bool check_whole_masks(Builder *builder)
{
    const Setting *file = setting_member(setting_member(builder->root, "system"), "file");
    return builder->structure.partly_fixed_line == 0 ||
           setting_report(file, builder->err,
                          "%s:%lld: `move_mask` or `selective_dynamics` fixes this particle along some axes only, "
                          "which a file cannot do. Fix it along all three (ASE's FixAtoms), or free it in the file and "
                          "put it in a group with `frozen = \"z\"` or the like",
                          file->text, (long long)builder->structure.partly_fixed_line);
}

bool build_groups(Builder *builder)
{
    MdModel *model = builder->model;
    const Setting *list = setting_member(builder->root, "groups");
    if (!is_sound(builder, "groups") || !check_whole_masks(builder))
        return false;
    const int listed = setting_count(list), count = listed + (builder->structure.fixed != NULL);
    if (count == 0)
        return true;
    if (!(model->groups = md_allocate(count, sizeof *model->groups, "groups", builder->err)))
        return false;
    model->group_count = count;
    bool built = check_names_differ(list, builder->err);
    for (int k = 0; k < listed; k++)
        built &= build_group(builder, list->items[k], &model->groups[k]);
    return built && (count == listed || build_fixed_group(builder, &model->groups[listed]));
}

const uint8_t *members_named(Builder *builder, const Setting *name)
{
    if (!name || !builder->has_groups)
        return NULL;
    Hint hint = {.word = name->text};
    for (int k = 0; k < builder->model->group_count; k++) {
        const MdGroup *group = &builder->model->groups[k];
        if (strcmp(group->name, name->text) == 0)
            return group->member;
        hint_offer(&hint, group->name);
    }
    setting_report(name, builder->err, "`groups` has no \"%s\"; %s", name->text, hint_text(&hint));
    return NULL;
}

const uint8_t *find_members(Builder *builder, const Setting *owner)
{
    return members_named(builder, setting_member(owner, "group"));
}

bool groups_overlap(Builder *builder, const uint8_t *first, const uint8_t *second)
{
    int64_t shared = 0;
    for (int64_t i = 0; first && second && i < builder->model->system.count; i++)
        shared += first[i] && second[i];
    return first && second && md_comm_add(builder->comm, &shared, 1, builder->err) && shared > 0;
}
