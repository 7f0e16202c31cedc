/* mdtool: everything that is not a run. A command is a row of COMMANDS and a file. */
#include <errno.h>
#include <omp.h>
#include <string.h>

#include "io/input/syntax/hint.h"
#include "io/text/standard_streams.h"
#include "md/md.h"
#include "tools/mdtool/tool.h"

enum { STATUS_DONE, STATUS_FAILURE, STATUS_BAD_INPUT };

typedef struct {
    const char *name, *usage;
    int word_count;
    unsigned options;
    const char *meaning;
    bool (*run)(Tool *tool, const char *const *words);
    void (*more_help)(FILE *out);
} Command;

static const Command COMMANDS[] = {
    {"info", "PATH", 1, TAKES_STRUCTURE, "say what a structure, trajectory, checkpoint or output folder holds",
     command_info, NULL},
    {"convert", "IN OUT", 2, TAKES_RANGE | TAKES(WRAP) | TAKES(UNWRAP) | TAKES_STRUCTURE,
     "write .xyz, .data, .lammpstrj, .dcd, .pdb, .gro or .rst7", command_convert, NULL},
    {"analyze", "KIND FOLDER", 2,
     TAKES_RANGE | TAKES(OUTPUT) | TAKES(PLOT) | TAKES(SUMMARY) | TAKES(MAX) | TAKES(BINS) | TAKES(COORDINATION) |
         TAKES(AXIS) | TAKES(FIT) | TAKES(MEMORY) | TAKES(KEEP_DRIFT) | TAKES(BETWEEN) | TAKES(ALL_PAIRS) |
         TAKES(MOLECULES) | TAKES(ATOMS) | TAKES(BY_RESIDUE) | TAKES_STRUCTURE,
     "measure structure, averages or transport, as CSV", command_analyze, analyze_print_kinds},
    {"plot", "FOLDER", 1, TAKES_RANGE | TAKES(OUTPUT), "write report.html in the folder", command_plot, NULL},
    {"score", "RECEPTOR POSES", 2,
     TAKES(OUTPUT) | TAKES(TOP) | TAKES(DIELECTRIC) | TAKES(DISTANCE_DEPENDENT) | TAKES(LENNARD_JONES) | TAKES(DEVICE),
     "give each pose's energy with the receptor, as CSV", command_score, NULL},
    {0},
};

static void print_help(const Command *command)
{
    if (command) {
        printf("Usage: mdtool %s %s [options]\n\nUse it to %s.\n\n", command->name, command->usage, command->meaning);
        if (command->more_help)
            command->more_help(stdout);
        options_print(stdout, command->options);
        return;
    }
    puts("Usage: mdtool COMMAND ... [options]\n");
    for (command = COMMANDS; command->name; command++) {
        const int used = printf("  %s %s", command->name, command->usage);
        printf("%*s%s\n", 25 - used, "", command->meaning);
    }
    puts("\n`mdtool COMMAND --help` lists a command's options.\nExit status: 0 done, 1 failure, 2 bad input or usage.");
}

static const Command *find_command(const char *name, MdError *err)
{
    Hint hint = {.word = name};
    for (const Command *command = COMMANDS; command->name; command++) {
        if (strcmp(name, command->name) == 0)
            return command;
        hint_offer(&hint, command->name);
    }
    md_fail(err, MD_BAD_INPUT, "unknown command `%s`; %s", name, hint_text(&hint));
    return NULL;
}

static bool act(Tool *tool)
{
    const Options *options = &tool->options;
    const Command *command = NULL;
    if (options->word_count > 0 && !(command = find_command(options->words[0], &tool->err)))
        return false;
    if (tool_given(tool, TAKES(HELP))) {
        print_help(command);
        return true;
    }
    if (tool_given(tool, TAKES(VERSION))) {
        printf("mdtool %s\n", md_version());
        return true;
    }
    if (!command)
        return md_fail(&tool->err, MD_BAD_INPUT, "no command; `mdtool --help` lists them");
    if (options->word_count != 1 + command->word_count)
        return md_fail(&tool->err, MD_BAD_INPUT, "the usage is `mdtool %s %s [options]`, and --help says more",
                       command->name, command->usage);
    omp_set_num_threads(md_cpu_threads(NULL, (MdDeviceRequest){.threads = options->threads}));
    tool->tuner = md_thread_tuner(omp_get_max_threads());
    return options_check(options, command->options, command->name, &tool->err) &&
           command->run(tool, options->words + 1);
}

int main(int argc, char **argv)
{
    static Tool tool;
    standard_streams_reserve();
    bool done = options_parse(&tool.options, argv + (argc > 0), &tool.err) && act(&tool);
    if (fflush(stdout) != 0 || ferror(stdout))
        done = md_fail(&tool.err, MD_FAILURE, "cannot write to standard output: %s", strerror(errno));
    tool_print_problems(&tool, "warning", &tool.warnings);
    tool_print_problems(&tool, "error", &tool.err);
    return done ? STATUS_DONE : tool.err.kind == MD_BAD_INPUT ? STATUS_BAD_INPUT : STATUS_FAILURE;
}
