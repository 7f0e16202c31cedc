#include "io/sweep/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "io/input/syntax/parse.h"
#include "io/store/turns.h"
#include "md/model/memory.h"

static bool lacks_memory(MdError *err)
{
    return md_fail(err, MD_FAILURE, "out of host memory while reading --sweep");
}

/* Line ends within text are printed as escapes, so any others only lay the value out. */
static void join_lines(char *text)
{
    for (const char *from = text; (*text = *from) != 0; text++) {
        from += *from == '\n' ? strspn(from, "\n ") : 1;
        *text = *text == '\n' ? ' ' : *text;
    }
}

static bool spell_values(SweepAxis *axis, MdError *err)
{
    axis->overrides = md_allocate(axis->values->count, sizeof(char *), "a sweep", err);
    for (int k = 0; axis->overrides && k < axis->values->count; k++) {
        char *value = print_settings(axis->values->items[k], err), *override = NULL;
        const bool spelled = value && (asprintf(&override, "%s=%s", axis->path, value) >= 0 || lacks_memory(err));
        free(value);
        if (!spelled)
            return false;
        join_lines(override);
        axis->overrides[k] = override;
    }
    return axis->overrides != NULL;
}

static bool parse_axis(SweepAxis *axis, const char *text, MdError *err)
{
    const char *equals = strchr(text, '='), *list = equals ? equals + 1 + strspn(equals + 1, " ") : "";
    if (*list != '[' && *list != '(')
        return md_fail(err, MD_BAD_INPUT,
                       "--sweep %.200s: write a path and its values in brackets, all in quotes, as in 'seed=[1, 2, 3]'",
                       text);
    MdError problem = {0};
    axis->values = parse_value(list, (Origin){text, LINE_OF_OVERRIDE}, &problem);
    if (!axis->values) {
        const bool names_set = strncmp(problem.text, "--set ", 6) == 0;
        return md_fail(err, problem.kind, "--sweep %.*s", (int)strcspn(problem.text, "\n") - 6 * names_set,
                       problem.text + 6 * names_set);
    }
    if (axis->values->count == 0)
        return md_fail(err, MD_BAD_INPUT, "--sweep %.200s: the list is empty; give at least one value", text);
    while (equals > text && equals[-1] == ' ')
        equals--;
    return ((axis->path = strndup(text, (size_t)(equals - text))) || lacks_memory(err)) && spell_values(axis, err);
}

bool sweep_parse(Sweep *sweep, InputRequest input, const char *folder, const char *const *axes, int axis_count,
                 MdError *err)
{
    *sweep = (Sweep){.input = input, .folder = folder};
    sweep->input.comm = NULL;
    if (!(sweep->axes = md_allocate(axis_count, sizeof(SweepAxis), "a sweep", err)))
        return false;
    sweep->axis_count = axis_count;
    double members = 1;
    for (int k = 0; k < axis_count; k++) {
        if (!parse_axis(&sweep->axes[k], axes[k], err))
            return false;
        for (int earlier = 0; earlier < k; earlier++)
            if (strcmp(sweep->axes[earlier].path, sweep->axes[k].path) == 0)
                return md_fail(err, MD_BAD_INPUT, "--sweep names %.200s twice; put all its values in one list",
                               sweep->axes[k].path);
        members *= sweep->axes[k].values->count;
    }
    if (members > SWEEP_MOST_MEMBERS)
        return md_fail(err, MD_BAD_INPUT,
                       "--sweep asks for %.15g runs, and the limit is %d; use fewer values, or several sweeps", members,
                       SWEEP_MOST_MEMBERS);
    sweep->member_count = 1;
    for (SweepAxis *axis = sweep->axes + axis_count; axis-- > sweep->axes; sweep->member_count *= axis->values->count)
        axis->stride = sweep->member_count;
    return true;
}

void sweep_free(Sweep *sweep)
{
    for (int k = 0; k < sweep->axis_count; k++) {
        SweepAxis *axis = &sweep->axes[k];
        for (int value = 0; axis->overrides && value < axis->values->count; value++)
            free(axis->overrides[value]);
        free(axis->overrides);
        free(axis->path);
        setting_free(axis->values);
    }
    free(sweep->axes);
}

static int place_along(const SweepAxis *axis, int member)
{
    return member / axis->stride % axis->values->count;
}

static const char *override_of(const Sweep *sweep, int member, int axis)
{
    return sweep->axes[axis].overrides[place_along(&sweep->axes[axis], member)];
}

const Setting *sweep_value(const Sweep *sweep, int member, int axis)
{
    return sweep->axes[axis].values->items[place_along(&sweep->axes[axis], member)];
}

const char *sweep_value_text(const Sweep *sweep, int member, int axis)
{
    return strchr(override_of(sweep, member, axis), '=') + 1;
}

void sweep_member_folder(const Sweep *sweep, int member, char folder[PATH_MAX])
{
    const char *slash = sweep->folder[strlen(sweep->folder) - 1] == '/' ? "" : "/";
    snprintf(folder, PATH_MAX, "%s%s%d", sweep->folder, slash, member + 1);
}

void sweep_name_member(const Sweep *sweep, int member, FILE *out)
{
    fprintf(out, "run %d", member + 1);
    for (int axis = 0; axis < sweep->axis_count; axis++)
        fprintf(out, "%s%s", axis ? ", " : " (", override_of(sweep, member, axis));
    fputc(')', out);
}

void sweep_blame(const Sweep *sweep, int member, const MdError *problems, MdError *err)
{
    char name[300] = "";
    FILE *out = fmemopen(name, sizeof name - 1, "w");
    if (out) {
        sweep_name_member(sweep, member, out);
        fclose(out);
    }
    for (const char *line = problems->text; *line;) {
        const int length = (int)strcspn(line, "\n");
        md_fail(err, problems->kind, "%s: %.*s", name, length, line);
        line += length + (line[length] == '\n');
    }
}

bool sweep_load(const Sweep *sweep, int member, Input *input, MdError *warnings, MdError *err)
{
    InputRequest request = sweep->input;
    const char *overrides[request.override_count + sweep->axis_count];
    memcpy(overrides, request.overrides, request.override_count * sizeof *overrides);
    for (int axis = 0; axis < sweep->axis_count; axis++)
        overrides[request.override_count++] = override_of(sweep, member, axis);
    request.overrides = overrides;
    turn_begin();
    const bool loaded = input_load(request, input, warnings, err);
    turn_end();
    return loaded;
}
