#include "tools/mdtool/tool.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "io/output/clock.h"
#include "io/output/folder.h"

/* Seconds between reports of progress. */
static const double ON_TERMINAL = 0.2, IN_LOG = 30;

static void erase_progress(Tool *tool)
{
    if (tool->progress_visible)
        fputs("\r\033[K", stderr);
    tool->progress_visible = false;
}

void tool_note(Tool *tool, const char *format, ...)
{
    if (tool_given(tool, TAKES(QUIET)))
        return;
    erase_progress(tool);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void tool_progress(Tool *tool, const char *task, int64_t done, int64_t total)
{
    const double now = clock_seconds();
    const bool terminal = isatty(STDERR_FILENO);
    if (tool->progress_shown == 0)
        tool->progress_shown = now;
    if (tool_given(tool, TAKES(QUIET)) || now - tool->progress_shown < (terminal ? ON_TERMINAL : IN_LOG))
        return;
    erase_progress(tool);
    fprintf(stderr, "%s: %.0f%%%s", task, 100 * (double)done / (double)total, terminal ? "" : "\n");
    tool->progress_shown = now;
    tool->progress_visible = terminal;
}

void tool_print_problems(Tool *tool, const char *label, const MdError *problems)
{
    erase_progress(tool);
    for (const char *line = problems->text, *end; *line; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        fprintf(stderr, "mdtool: %s: %.*s\n", label, (int)(end - line), line);
    }
}

bool tool_select(Tool *tool, const Results *results, int default_stage, Selection *selection)
{
    const int stage = tool_given(tool, TAKES_RANGE) ? tool->options.stage : default_stage;
    *selection = tool->options.selection;
    return stage == 0 || results_select_stage(results, stage, selection, &tool->err);
}

bool tool_select_last_stage(Tool *tool, const Results *results, Selection *selection)
{
    /* Asking for a stage then fails, where all rows would mix several. */
    const int stages = results->stage_count == 0 ? setting_count(setting_member(results->input, "run")) : 0;
    return tool_select(tool, results, stages > 1 ? stages : results->last_stage, selection);
}

bool tool_begin_output(Tool *tool, const char *path, AtomicFile *file)
{
    erase_progress(tool);
    *file = (AtomicFile){.stream = stdout};
    return !path || strcmp(path, "-") == 0 || atomic_file_open(file, path, &tool->err);
}

bool tool_end_output(Tool *tool, AtomicFile *file, bool is_whole)
{
    if (!file->path)
        fflush(stdout); /* Before any note; main reports a failure. */
    else if (is_whole)
        return atomic_file_commit(file, &tool->err);
    else
        atomic_file_abandon(file);
    return is_whole;
}

bool tool_spare_results(Tool *tool, const Results *results, const char *path)
{
    for (ResultFile file = 0; path && file < RESULT_REPORT; file++)
        if (same_file(path, results->path[file]))
            return md_fail(&tool->err, MD_BAD_INPUT, "writing %s would replace an input; choose another name", path);
    return true;
}
