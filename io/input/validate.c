/* Holds a tree of settings against the schema. It goes on after a mistake, so that all are listed in one go. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "io/input/schema.h"
#include "io/input/syntax/hint.h"
#include "io/input/syntax/parse.h"
#include "md/model/system.h"

bool mark_broken(Setting *setting)
{
    for (; setting; setting = setting->parent)
        setting->broken = true;
    return false;
}

static bool refuse_value(const Setting *value, const Key *key, MdError *err)
{
    static const char *const REMARKS[] = {[KEY_NAME] = " in quotes",
                                          [KEY_TEXT] = " in quotes",
                                          [KEY_PATH] = " in quotes",
                                          [KEY_GROUP] = ", as in { key = value; }",
                                          [KEY_BOOLEAN_OR_TEXT] = ""};
    char wanted[DESCRIPTION_CAPACITY], found[100];
    schema_describe(key, wanted);
    if (value->type == SETTING_TEXT)
        snprintf(found, sizeof found, "the text \"%.60s\"", value->text);
    else if (value->type == SETTING_LIST)
        snprintf(found, sizeof found, "a list of %d", value->count);
    else if (value->type == SETTING_GROUP)
        snprintf(found, sizeof found, "a group");
    else if (value->type == SETTING_BOOLEAN)
        snprintf(found, sizeof found, "%s", value->integer ? "true" : "false");
    else
        snprintf(found, sizeof found, "%.15g", value->real);
    return setting_report(value, err, "must be %s%s%s, not %s", wanted, REMARKS[key->type] ? REMARKS[key->type] : "",
                          key->shape == TWO || key->shape == THREE || key->shape == THREE_OR_SIX ? " in [ ]" : "",
                          found);
}

static bool validate_number(Setting *value, const Key *key, MdError *err)
{
    const double x = value->real;
    if (value->type != SETTING_INTEGER && value->type != SETTING_REAL)
        return refuse_value(value, key, err);
    const double maximum = key->maximum > 0 ? key->maximum : key->type == KEY_INTEGER ? 9.2e18 : 1e300;
    if (!(fabs(x) <= maximum) && !(value->type == SETTING_INTEGER && key->maximum == 0))
        return setting_report(value, err, "this number is too large; keep it within %g", maximum);
    if ((key->range == MD_POSITIVE && x <= 0) || (key->range == MD_NOT_NEGATIVE && x < 0) ||
        (key->type == KEY_INTEGER && x != floor(x)))
        return refuse_value(value, key, err);
    if (key->type == KEY_INTEGER && value->type == SETTING_REAL)
        value->integer = (int64_t)x;
    value->type = key->type == KEY_INTEGER ? SETTING_INTEGER : SETTING_REAL;
    return true;
}

static bool validate_text(Setting *value, const Key *key, MdError *err)
{
    if (value->type == SETTING_INTEGER) { /* The types of a data file are named by their numbers. */
        char digits[24];
        snprintf(digits, sizeof digits, "%lld", (long long)value->integer);
        if (!setting_set_text(value, digits, err))
            return false;
    }
    if (value->type != SETTING_TEXT || value->text[0] == 0)
        return refuse_value(value, key, err);
    for (const char *c = value->text; *c; c++)
        if ((unsigned char)*c < ' ' && !(*c == '\t' && key->type == KEY_TEXT))
            return setting_report(value, err, "holds a control character, such as \\n or \\t; write / in a path");
    /* Names go into files whose columns are split at spaces and commas. */
    if (key->type == KEY_NAME && (strlen(value->text) >= MD_NAME_CAPACITY || strpbrk(value->text, " ,\"#")))
        return setting_report(value, err, "\"%.80s\" is no name; use up to %d bytes, with no space, comma, quote or #",
                              value->text, MD_NAME_CAPACITY - 1);
    return true;
}

static bool validate_choice(Setting *value, const Key *key, MdError *err)
{
    if (value->type != SETTING_TEXT)
        return refuse_value(value, key, err);
    for (int k = 0; key->choices[k]; k++)
        if (strcasecmp(value->text, key->choices[k]) == 0) {
            value->integer = k;
            return setting_set_text(value, key->choices[k], err);
        }
    Hint hint = {.word = value->text};
    for (int k = 0; key->choices[k]; k++)
        hint_offer(&hint, key->choices[k]);
    return setting_report(value, err, "\"%.80s\" is not known; %s", value->text, hint_text(&hint));
}

static bool validate_value(Setting *value, const Key *key, MdError *err)
{
    switch (key->type) {
    case KEY_REAL:
    case KEY_INTEGER:
        return validate_number(value, key, err);
    case KEY_BOOLEAN:
        return value->type == SETTING_BOOLEAN || refuse_value(value, key, err);
    case KEY_BOOLEAN_OR_TEXT:
        return value->type == SETTING_BOOLEAN ||
               (value->type == SETTING_TEXT ? validate_text(value, key, err) : refuse_value(value, key, err));
    case KEY_CHOICE:
        return validate_choice(value, key, err);
    case KEY_GROUP:
        if (value->type != SETTING_GROUP)
            return refuse_value(value, key, err);
        return key->has_parameters || validate_group(value, key->members, NULL, err);
    default:
        return validate_text(value, key, err);
    }
}

static bool validate_shape(Setting *setting, const Key *key, MdError *err)
{
    const bool is_list = setting->type == SETTING_LIST;
    const int count = setting_count(setting);
    if (key->shape == LIST) {
        if (key->most_items && count > key->most_items)
            return setting_report(setting, err, "has %d entries; the limit is %d", count, key->most_items);
        if (key->required && count == 0)
            return setting_report(setting, err, "is empty; give it an entry");
        return is_list || setting_wrap(setting, err);
    }
    const bool fits[] = {[ONE] = !is_list,
                         [TWO] = count == 2,
                         [THREE] = count == 3,
                         [ONE_OR_TWO] = !is_list || count == 2,
                         [ONE_OR_THREE] = !is_list || count == 3,
                         [THREE_OR_SIX] = count == 3 || count == 6,
                         [ONE_THREE_OR_SIX] = !is_list || count == 3 || count == 6};
    return fits[key->shape] || refuse_value(setting, key, err);
}

static void validate_setting(Setting *setting, const Key *key, MdError *err)
{
    if (!validate_shape(setting, key, err)) {
        mark_broken(setting);
        for (int k = 0; k < setting->count; k++) /* They go unchecked. */
            mark_broken(setting->items[k]);
        return;
    }
    for (int k = 0; k < setting_count(setting); k++)
        if (!validate_value(setting_item(setting, k), key, err))
            mark_broken(setting_item(setting, k));
}

static bool applies(const Key *key, const char *selected)
{
    if (!key->only || !selected)
        return true;
    for (const char *word = key->only; *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        if (length == strlen(selected) && strncmp(word, selected, length) == 0)
            return true;
        word += length;
    }
    return false;
}

/* Returns the key that was probably meant, or NULL. */
static const Key *refuse_key(Setting *member, const Key *keys, const char *selected, MdError *err)
{
    mark_broken(member);
    Hint hint = {.word = member->name};
    for (const Key *key = keys; key->name; key++)
        if (applies(key, selected))
            hint_offer(&hint, key->name);
    if (schema_find(keys, member->name))
        setting_report(member, err, "does not apply to \"%s\"; remove it, or use one of: %s", selected, hint.known);
    else
        setting_report(member, err, "unknown key; %s", hint_text(&hint));
    return hint.nearest ? schema_find(keys, hint.nearest) : NULL;
}

static void fill_in(Setting *group, const Key *key, MdError *err)
{
    if (key->required) {
        char wanted[DESCRIPTION_CAPACITY];
        schema_describe(key, wanted);
        setting_report(group, err, "`%s` is missing; add it, as %s", key->name, wanted);
        mark_broken(group);
    } else if (key->fallback) {
        Setting *member = parse_default(group, key->name, key->fallback, err);
        if (member) {
            member->is_default = true;
            validate_setting(member, key, err);
        } else {
            mark_broken(group);
        }
    }
}

bool validate_group(Setting *group, const Key *keys, const char *selected, MdError *err)
{
    Setting *selector = keys[0].selects ? setting_member(group, keys[0].name) : NULL;
    if (selector) {
        validate_setting(selector, &keys[0], err);
        selected = selector->broken ? NULL : selector->text;
    }
    uint64_t misspelled = 0; /* A bit for each key of the table, so that one slip makes one message. */
    for (int k = 0; k < group->count; k++) {
        Setting *member = group->items[k];
        const Key *key = schema_find(keys, member->name);
        while (key && !applies(key, selected))
            key = schema_find(key + 1, member->name);
        if (!key) {
            const Key *meant = refuse_key(member, keys, selected, err);
            misspelled |= meant ? UINT64_C(1) << (meant - keys) : 0;
        } else if (member != selector) {
            validate_setting(member, key, err);
        }
    }
    for (const Key *key = keys; key->name; key++)
        if ((!key->only || (selected && applies(key, selected))) && !setting_member(group, key->name) &&
            !(misspelled >> (key - keys) & 1))
            fill_in(group, key, err);
    return !group->broken;
}
