/* Constraints that go by atoms and not by types: `bonds = "hydrogen"` and `water`. */
#include <stdlib.h>
#include <string.h>

#include "io/input/build/builder.h"
#include "io/structure/atom_roles.h"
#include "md/model/memory.h"

typedef struct {
    bool holds_hydrogens, holds_water;
    AtomRole *role;
    bool *has_span;   /* [particle]: a hydrogen of water that is bonded to the other. */
    bool *is_held[2]; /* [kind][item], for bonds and angles. */
} Choice;

static bool is_hydrogen(AtomRole role)
{
    return role == ROLE_HYDROGEN || role == ROLE_WATER_HYDROGEN;
}

/* Water is closed by its H-H bond if it has one, and otherwise by its angle. */
static void choose(const MdSystem *system, Choice *choice)
{
    const MdBondedList *bonds = &system->bonded[MD_BONDS], *angles = &system->bonded[MD_ANGLES];
    for (int64_t k = 0; k < bonds->count; k++) {
        const int32_t *p = bonds->items[k].particle;
        const AtomRole a = choice->role[p[0]], b = choice->role[p[1]];
        const bool is_span = a == ROLE_WATER_HYDROGEN && b == ROLE_WATER_HYDROGEN;
        const bool is_arm = a == ROLE_WATER_OXYGEN || b == ROLE_WATER_OXYGEN;
        if (is_span)
            choice->has_span[p[0]] = choice->has_span[p[1]] = true;
        if (a != ROLE_SITE && b != ROLE_SITE)
            choice->is_held[MD_BONDS][k] = (choice->holds_water && (is_span || is_arm)) ||
                                           (choice->holds_hydrogens && !is_span && (is_hydrogen(a) || is_hydrogen(b)));
    }
    for (int64_t k = 0; choice->holds_water && k < angles->count; k++) {
        const int32_t *p = angles->items[k].particle;
        if (choice->role[p[1]] == ROLE_WATER_OXYGEN && choice->role[p[0]] == ROLE_WATER_HYDROGEN &&
            choice->role[p[2]] == ROLE_WATER_HYDROGEN && !choice->has_span[p[0]])
            choice->is_held[MD_ANGLES][k] = choice->has_span[p[0]] = choice->has_span[p[2]] = true;
    }
}

static bool check_water_is_closed(Builder *builder, const Setting *setting, const Choice *choice)
{
    const MdSystem *system = &builder->model->system;
    for (int64_t k = 0; choice->holds_water && k < system->count; k++)
        if (choice->role[k] == ROLE_WATER_HYDROGEN && !choice->has_span[k])
            return setting_report(setting, builder->err,
                                  "the water of atom %lld has no angle and no H-H bond to give its shape; add one to "
                                  "the file, or set water = false",
                                  (long long)system->id[k]);
    return true;
}

/* Each type gets a twin for its items that are held. */
static bool add_twins(Builder *builder, MdBondedKind kind)
{
    MdBondedTerm *term = &builder->model->molecules.terms[kind];
    int *count = &builder->model->system.bonded[kind].type_count;
    if (!md_enlarge(&term->coeffs, *count, 2 * (int64_t)*count, sizeof *term->coeffs, "constraints", builder->err))
        return false;
    memcpy(term->coeffs + *count, term->coeffs, (size_t)*count * sizeof *term->coeffs);
    *count *= 2;
    return builder->structure.types.has_twins[kind] = true;
}

static bool hold_items(Builder *builder, const Setting *setting, MdBondedKind kind, const bool *is_held)
{
    MdBondedList *list = &builder->model->system.bonded[kind];
    MdBondedTerm *term = &builder->model->molecules.terms[kind];
    const int type_count = list->type_count;
    bool *has_free_item = md_allocate(type_count, sizeof *has_free_item, "constraints", builder->err);
    bool held = has_free_item != NULL;
    for (int64_t k = 0; held && k < list->count; k++)
        has_free_item[list->items[k].type] |= !is_held[k];
    for (int64_t k = 0; held && k < list->count; k++) {
        int32_t *type = &list->items[k].type;
        if (!is_held[k] || (term->coeffs && term->coeffs[*type].constrained))
            continue;
        held = can_hold_type(builder, setting, kind, *type) && term->coeffs &&
               (!has_free_item[*type] || list->type_count > type_count || add_twins(builder, kind));
        if (held) {
            *type += has_free_item[*type] ? type_count : 0;
            term->coeffs[*type].constrained = true;
        }
    }
    free(has_free_item);
    return held;
}

bool hold_hydrogens(Builder *builder, const Setting *setting, bool holds_hydrogens, bool holds_water)
{
    const MdSystem *system = &builder->model->system;
    MdError *err = builder->err;
    Choice choice = {.holds_hydrogens = holds_hydrogens, .holds_water = holds_water};
    bool held = (choice.role = atom_roles(system, builder->model->units, err)) &&
                (choice.has_span = md_allocate(system->count, sizeof(bool), "constraints", err));
    for (MdBondedKind kind = MD_BONDS; held && kind <= MD_ANGLES; kind++)
        held = (choice.is_held[kind] = md_allocate(system->bonded[kind].count, sizeof(bool), "constraints", err));
    if (held)
        choose(system, &choice);
    if (held && !memchr(choice.is_held[MD_BONDS], true, (size_t)system->bonded[MD_BONDS].count))
        held = setting_report(setting, err, "the system has no %s; remove this%s",
                              holds_hydrogens ? "bond to hydrogen" : "water",
                              has_topology(builder) ? "" : ", or give each entry of `species` its `element`");
    held = held && check_water_is_closed(builder, setting, &choice);
    for (MdBondedKind kind = MD_BONDS; kind <= MD_ANGLES; kind++) {
        held = held && hold_items(builder, setting, kind, choice.is_held[kind]);
        free(choice.is_held[kind]);
    }
    free(choice.role);
    free(choice.has_span);
    return held;
}
