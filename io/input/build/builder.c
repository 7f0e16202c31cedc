/* What several builders need. */
#include "io/input/build/builder.h"

#include <ctype.h>
#include <string.h>

#include "io/input/syntax/hint.h"
#include "md/model/bonded_styles.h"
#include "md/model/memory.h"

bool fill_real(Builder *builder, Setting *group, const char *name, double value)
{
    if (setting_member(group, name))
        return true;
    Setting *member = setting_add(group, name, SETTING_REAL, group->origin, builder->err);
    if (member)
        member->real = value;
    return member != NULL;
}

bool fill_text(Builder *builder, Setting *group, const char *name, const char *text)
{
    if (setting_member(group, name))
        return true;
    Setting *member = setting_add(group, name, SETTING_INTEGER, group->origin, builder->err);
    return member && setting_set_text(member, text, builder->err);
}

bool is_sound(const Builder *builder, const char *name)
{
    for (int k = 0; k < builder->root->count; k++) {
        const Setting *member = builder->root->items[k];
        Hint hint = {.word = member->name};
        hint_offer(&hint, name);
        if (member->broken && hint.nearest)
            return false;
    }
    return true;
}

bool check_names_differ(const Setting *list, MdError *err)
{
    bool differ = true;
    for (int k = 0; k < setting_count(list); k++) {
        const Setting *name = setting_member(list->items[k], "name");
        int earlier = 0;
        while (strcmp(setting_text(list->items[earlier], "name"), name->text) != 0)
            earlier++;
        if (earlier < k)
            differ = setting_report(name, err, "\"%s\" is taken by an earlier entry; rename one", name->text);
    }
    return differ;
}

void refuse_members(Builder *builder, const Setting *group, const char *const *names, const char *reason)
{
    for (; *names; names++)
        if (setting_member(group, *names))
            setting_report(setting_member(group, *names), builder->err, "%s", reason);
}

bool has_emitters(const Builder *builder)
{
    return setting_count(setting_member(builder->root, "emitters")) > 0;
}

bool has_topology(const Builder *builder)
{
    return setting_member(setting_member(builder->root, "system"), "topology") != NULL;
}

bool make_room_in_topology(Builder *builder, MdBondedKind kind, int64_t items, int types)
{
    MdBondedList *list = &builder->model->system.bonded[kind];
    MdBondedTerm *term = &builder->model->molecules.terms[kind];
    const char *what = md_bonded_names(kind).several;
    return md_enlarge(&list->items, list->count, list->count + items, sizeof *list->items, what, builder->err) &&
           md_enlarge(&term->coeffs, list->type_count, list->type_count + types, sizeof *term->coeffs, what,
                      builder->err);
}

unsigned read_axis_letters(Builder *builder, const Setting *letters)
{
    unsigned axes = 0;
    for (const char *letter = letters->text; *letter; letter++) {
        const int k = tolower((unsigned char)*letter) - 'x';
        if (k < 0 || k > 2 || axes >> k & 1)
            return setting_report(letters, builder->err, "must be some of the letters x, y and z, as in \"xy\"");
        axes |= 1U << k;
    }
    return axes;
}

bool is_periodic_axis(const Builder *builder, int axis)
{
    return !builder->has_particles || builder->model->system.box.boundary[axis] == MD_PERIODIC;
}
