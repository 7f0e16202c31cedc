/* The key `constraints`. */
#include <stdlib.h>

#include "io/input/build/builder.h"
#include "io/text/words.h"
#include "md/model/bonded_styles.h"
#include "md/model/memory.h"

static bool minimizes(const Builder *builder)
{
    const Setting *stages = setting_member(builder->root, "run");
    for (int k = 0; k < setting_count(stages); k++)
        if (setting_member(setting_item(stages, k), "minimize"))
            return true;
    return false;
}

static bool constrain_kind(Builder *builder, MdBondedKind kind, const Setting *list)
{
    if (!list || list->count == 0)
        return true;
    if (has_topology(builder))
        return setting_report(list, builder->err,
                              "a topology's types have no names; use bonds = \"hydrogen\" or water = true");
    if (builder->model->system.bonded[kind].count == 0)
        return setting_report(list, builder->err, "the system has no %s; remove this", md_bonded_names(kind).several);
    bool valid = true;
    for (int k = 0; k < list->count; k++) {
        const int type = find_bonded_type(builder, kind, list->items[k]);
        if (type >= 0 && can_hold_type(builder, list->items[k], kind, type))
            builder->model->molecules.terms[kind].coeffs[type].constrained = true;
        else
            valid = false;
    }
    return valid;
}

static int64_t pair_key(int32_t a, int32_t b)
{
    return a < b ? (int64_t)a << 32 | b : (int64_t)b << 32 | a;
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static bool is_held(const MdModel *model, MdBondedKind kind, const MdBonded *item)
{
    const MdBondedCoeffs *coeffs = model->molecules.terms[kind].coeffs;
    return coeffs && coeffs[item->type].constrained;
}

/* An angle is held as the third side of a triangle, which takes the other two. */
static bool check_arms(Builder *builder, const Setting *list)
{
    const MdModel *model = builder->model;
    const MdBondedList *bonds = &model->system.bonded[MD_BONDS], *angles = &model->system.bonded[MD_ANGLES];
    int64_t *held = md_allocate(bonds->count, sizeof *held, "constraints", builder->err);
    if (!held)
        return false;
    size_t count = 0;
    for (int64_t k = 0; k < bonds->count; k++)
        if (is_held(model, MD_BONDS, &bonds->items[k]))
            held[count++] = pair_key(bonds->items[k].particle[0], bonds->items[k].particle[1]);
    qsort(held, count, sizeof *held, compare_keys);
    bool valid = true;
    for (int64_t k = 0; valid && k < angles->count; k++) {
        const int32_t *particle = angles->items[k].particle;
        const int64_t *id = model->system.id;
        for (int end = 0; valid && end < 3 && is_held(model, MD_ANGLES, &angles->items[k]); end += 2)
            if (!bsearch(&(int64_t){pair_key(particle[1], particle[end])}, held, count, sizeof *held, compare_keys))
                valid =
                    setting_report(list, builder->err,
                                   "the angle of atoms %lld, %lld, %lld is held, but no bond between %lld and %lld "
                                   "is; add that bond's type to `constraints.bonds`",
                                   (long long)id[particle[0]], (long long)id[particle[1]], (long long)id[particle[2]],
                                   (long long)id[particle[1]], (long long)id[particle[end]]);
    }
    free(held);
    return valid;
}

/* A data file may have a type with that label. */
static bool means_hydrogen(const Builder *builder, const Setting *bonds)
{
    return setting_count(bonds) == 1 && text_same_letters(bonds->items[0]->text, "hydrogen") &&
           type_tables_find(&builder->structure.types, &builder->model->system, MD_BONDS, bonds->items[0]->text) < 0;
}

void build_constraints(Builder *builder, const Setting *setting)
{
    const Setting *bonds = setting_member(setting, "bonds"), *angles = setting_member(setting, "angles");
    const bool holds_hydrogens = means_hydrogen(builder, bonds);
    const bool holds_water = setting_member(setting, "water") ? setting_integer(setting, "water") : holds_hydrogens;
    builder->model->molecules.constraint_tolerance = setting_real(setting, "tolerance");
    if (!bonds && !angles && !holds_water) {
        setting_report(setting, builder->err,
                       "holds nothing; write bonds = \"hydrogen\"; or list types, as in bonds = [1];");
        return;
    }
    const bool holds_bonds = holds_hydrogens || constrain_kind(builder, MD_BONDS, bonds);
    if (constrain_kind(builder, MD_ANGLES, angles) && holds_bonds &&
        (!(holds_hydrogens || holds_water) || hold_hydrogens(builder, setting, holds_hydrogens, holds_water)) && angles)
        check_arms(builder, angles);
    if (minimizes(builder) && !has_topology(builder))
        setting_report(setting, builder->warnings,
                       "`minimize` treats these as the springs that their coefficients describe, so make those stiff; "
                       "the constraints apply once dynamics begin");
}
