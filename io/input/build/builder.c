/* What several builders need. */
#include "io/input/build/builder.h"

#include <string.h>

#include "io/input/syntax/hint.h"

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
