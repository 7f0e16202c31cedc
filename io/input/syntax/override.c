/* --set PATH=VALUE. It acts before validation, so what it sets is checked like the rest. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/input/syntax/parse.h"
#include "io/input/syntax/token.h"
#include "md/model/memory.h"

/* The shell takes quotes away, so whatever is spelled like no other value is text. */
static Setting *read_value(const char *text, Origin origin, MdError *err)
{
    text += strspn(text, " ");
    const Token whole = {.start = text, .length = (int)strlen(text)};
    if (*text == 0) {
        origin_report(origin, err, "a value is missing after =");
        return NULL;
    }
    if (strchr("[{\"'", *text) || (*text == '(' && strpbrk(text, "{\",")) || token_write_number(whole, NULL) ||
        strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0 || strcmp(text, "()") == 0)
        return parse_value(text, origin, err);
    Setting *value = setting_add(NULL, NULL, SETTING_TEXT, origin, err);
    if (value && !setting_set_text(value, text, err)) {
        setting_free(value);
        return NULL;
    }
    return value;
}

/* A missing member is made, as a group in case the path goes on. */
static Setting *enter_member(Setting *at, const char *name, Origin origin, MdError *err)
{
    if (at->type == SETTING_LIST && at->count == 1)
        at = at->items[0];
    if (at->type == SETTING_GROUP) {
        Setting *member = setting_member(at, name);
        return member ? member : setting_add(at, name, SETTING_GROUP, origin, err);
    }
    char path[SETTING_PATH_CAPACITY];
    setting_path(at, path);
    if (at->type == SETTING_LIST)
        origin_report(origin, err, "%s is a list of %d; say which, as in %s.[0].%s, or [*] for all", path, at->count,
                      path, name);
    else
        origin_report(origin, err, "%s is a single value and has no key `%s`", path, name);
    return NULL;
}

/* The index just past the end adds an item. */
static Setting *enter_item(Setting *at, long index, Origin origin, MdError *err)
{
    if (at->type == SETTING_GROUP && at->count == 0)
        at->type = SETTING_LIST;
    if (at->type != SETTING_LIST && !setting_wrap(at, err))
        return NULL;
    if (index < at->count)
        return at->items[index];
    if (index == at->count)
        return setting_add(at, NULL, SETTING_GROUP, origin, err);
    char path[SETTING_PATH_CAPACITY];
    setting_path(at, path);
    origin_report(origin, err, "%s has %d item(s), counted from 0; [%d] adds one", path, at->count, at->count);
    return NULL;
}

enum { NAME_CAPACITY = 64 };

/* Takes a key from the front of the path, if one stands there. */
static bool take_name(const char **path, char name[NAME_CAPACITY])
{
    const size_t length = strcspn(*path, ".[]= ");
    snprintf(name, NAME_CAPACITY, "%.*s", (int)length, *path);
    *path += length;
    return length > 0 && length < NAME_CAPACITY;
}

static bool has_ended(const char *path)
{
    return path[strspn(path, " ")] == '=';
}

/* [*] passes over an item that the rest of the path could only break: one without a group that others have, such as a
 * stage with no thermostat, or a minimisation if the key is one of dynamics. */
static bool is_passed_over(const Setting *list, const Setting *item, const char *path)
{
    static const char *const OF_DYNAMICS[] = {"steps",       "temperature", "thermostat", "barostat",
                                              "strain_rate", "kick",        "max_move",   NULL};
    char name[NAME_CAPACITY];
    path += *path == '.';
    if (!take_name(&path, name) || setting_member(item, name))
        return false;
    for (int k = 0; OF_DYNAMICS[k] && setting_member(item, "minimize"); k++)
        if (strcmp(name, OF_DYNAMICS[k]) == 0)
            return true;
    for (int k = 0; k < setting_count(list) && !has_ended(path); k++)
        if (setting_member(setting_item(list, k), name))
            return true;
    return false;
}

static bool set_below(Setting *at, const char *path, int depth, Origin origin, MdError *err);

static bool set_in_each(Setting *list, const char *path, int depth, Origin origin, MdError *err)
{
    const bool is_missing = list->type == SETTING_GROUP && list->count == 0;
    bool any = false;
    /* Decided before any item changes, since the first may gain a group that none had. */
    bool *passed_over = md_allocate(setting_count(list), sizeof(bool), "the input", err), well = passed_over != NULL;
    for (int k = 0; well && k < setting_count(list); k++) {
        passed_over[k] = is_missing || is_passed_over(list, setting_item(list, k), path);
        any |= !passed_over[k];
    }
    well = well && (any || origin_report(origin, err, "[*] finds no item that could take this setting"));
    for (int k = 0, count = setting_count(list); well && k < count; k++)
        well = passed_over[k] || set_below(setting_item(list, k), path, depth, origin, err);
    free(passed_over);
    return well;
}

/* `path` is what is left of the override. */
static bool set_below(Setting *at, const char *path, int depth, Origin origin, MdError *err)
{
    if (!at)
        return false;
    if (depth > 0 && has_ended(path)) {
        Setting *value = read_value(strchr(path, '=') + 1, origin, err);
        if (value)
            setting_replace(at, value);
        return value != NULL;
    }
    path += depth > 0 && *path == '.';
    const bool may_be_index = depth > 0 && depth < MAX_NESTING && *path == '[';
    const size_t digits = may_be_index ? strspn(path + 1, "0123456789") : 0;
    char name[NAME_CAPACITY];
    if (may_be_index && strncmp(path, "[*]", 3) == 0)
        return set_in_each(at, path + 3, depth + 1, origin, err);
    if (digits > 0 && path[1 + digits] == ']')
        return set_below(enter_item(at, strtol(path + 1, NULL, 10), origin, err), path + digits + 2, depth + 1, origin,
                         err);
    if (depth < MAX_NESTING && take_name(&path, name))
        return set_below(enter_member(at, name, origin, err), path, depth + 1, origin, err);
    return origin_report(origin, err, "cannot read the path; write one like run.steps or run.[1].steps");
}

bool apply_override(Setting *root, const char *override, MdError *err)
{
    const Origin origin = {override, LINE_OF_OVERRIDE};
    const char *equals = strchr(override, '=');
    if (!equals)
        return origin_report(origin, err, "there is no =; write PATH=VALUE, as in run.steps=500");
    /* A value that cannot be read must leave no group on its path behind. */
    Setting *value = read_value(equals + 1, origin, err);
    const bool is_readable = value != NULL;
    setting_free(value);
    return is_readable && set_below(root, override, 0, origin, err);
}
