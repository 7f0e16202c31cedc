/* What every command is given, and how it speaks: results go to standard output, and all else to standard error. */
#ifndef TOOLS_MDTOOL_TOOL_H
#define TOOLS_MDTOOL_TOOL_H

#include "io/report/results.h"
#include "io/text/atomic_file.h"
#include "md/model/threads.h"
#include "tools/mdtool/options.h"

typedef struct {
    Options options;
    MdError warnings, err;
    double progress_shown; /* On the clock. */
    bool progress_visible;
    MdThreadTuner tuner; /* For analyses that start their threads anew at each frame. */
} Tool;

/* The commands. `words` are those after the command's name. */
bool command_info(Tool *tool, const char *const *words);
bool command_convert(Tool *tool, const char *const *words);
bool command_analyze(Tool *tool, const char *const *words);
bool command_plot(Tool *tool, const char *const *words);
bool command_score(Tool *tool, const char *const *words);
void analyze_print_kinds(FILE *out);

static inline bool tool_given(const Tool *tool, unsigned options)
{
    return (tool->options.given & options) != 0;
}

void tool_note(Tool *tool, const char *format, ...) __attribute__((format(printf, 2, 3)));
void tool_progress(Tool *tool, const char *task, int64_t done, int64_t total);
void tool_print_problems(Tool *tool, const char *label, const MdError *problems);

/* The range of the command line. If it gives none, `default_stage` serves, unless that is 0. */
bool tool_select(Tool *tool, const Results *results, int default_stage, Selection *selection);
bool tool_select_last_stage(Tool *tool, const Results *results, Selection *selection);

/* Opens the file, or standard output for NULL or "-". After a success, tool_end_output keeps it if it is whole. */
bool tool_begin_output(Tool *tool, const char *path, AtomicFile *file);
bool tool_end_output(Tool *tool, AtomicFile *file, bool is_whole);

/* Fails if writing `path`, which may be NULL, would replace one of the results. */
bool tool_spare_results(Tool *tool, const Results *results, const char *path);

#endif
