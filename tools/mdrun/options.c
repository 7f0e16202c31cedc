#include "tools/mdrun/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/input/syntax/arguments.h"
#include "md/model/memory.h"
#include "tools/command_line.h"

typedef enum {
    OUTPUT,
    DEVICE,
    THREADS,
    SET,
    SWEEP,
    RESTART,
    OVERWRITE,
    MAX_TIME,
    CHECK,
    RERUN,
    QUIET,
    REFERENCE,
    HELP,
    VERSION,
    FLAG_COUNT
} Flag;

static const OptionSpec FLAGS[FLAG_COUNT] = {
    [OUTPUT] = {"--output", "-o", "DIR", "a folder", .meaning = "the output folder; NAME-out by default, for NAME.cfg"},
    [DEVICE] = {"--device", NULL, "auto|cpu|gpu|gpu:N", "auto, cpu, gpu or gpu:N",
                .meaning = "where to run; auto takes a GPU if one works"},
    [THREADS] = {"--threads", NULL, "N", "a whole number from 1 to 4096", .meaning = "CPU threads"},
    [SET] = {"--set", NULL, "PATH=VALUE", "a setting", .meaning = "override or add a setting, as in run.steps=500"},
    [SWEEP] = {"--sweep", NULL, "PATH=[A,B]", "a list of values",
               .meaning = "run with each value, side by side, in DIR/1, DIR/2, ..."},
    [RESTART] = {"--restart", NULL, "FILE", "a checkpoint", "continue from a checkpoint, or start if there is none",
                 .is_optional = true},
    [OVERWRITE] = {"--overwrite", NULL, NULL, NULL, .meaning = "replace earlier results"},
    [MAX_TIME] = {"--max-time", NULL, "23h30m", "a time such as 90s, 23h30m or 2d",
                  .meaning = "checkpoint and stop within this time"},
    [CHECK] = {"--check", NULL, NULL, NULL, .meaning = "say what would run and the memory it needs; write nothing"},
    [RERUN] = {"--rerun", NULL, "FILE", "a trajectory",
               .meaning = "evaluate each frame of a trajectory, with no dynamics"},
    [QUIET] = {"--quiet", "-q", NULL, NULL, .meaning = "print only warnings and errors"},
    [REFERENCE] = {"--reference", NULL, NULL, NULL, .meaning = "print every key of the input file"},
    [HELP] = {"--help", "-h", NULL, NULL, .meaning = "print this"},
    [VERSION] = {"--version", NULL, NULL, NULL, .meaning = "print the version"},
};

void options_print_help(FILE *out)
{
    fputs("Usage: mdrun INPUT.cfg [options]\n\nRuns the molecular dynamics simulation that INPUT.cfg describes.\n\n",
          out);
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        option_print(out, &FLAGS[flag], 32);
    fputs("\nExit status: 0 finished, 1 failure, 2 bad input or usage, 75 stopped early and ready for --restart.\n",
          out);
}

/* Each number needs its unit: a bare one means minutes to SLURM and seconds to most other programs. */
static bool parse_duration(const char *text, double *seconds)
{
    static const char UNITS[] = "dhms";
    static const double SECONDS[] = {86400, 3600, 60, 1};
    for (*seconds = 0; *text; text++) {
        const size_t length = strspn(text, "0123456789.");
        char *end = NULL;
        const double value = strtod(text, &end);
        const char *unit = *end ? strchr(UNITS, *end) : NULL;
        if (length == 0 || end != text + length || !unit)
            return false;
        *seconds += value * SECONDS[unit - UNITS];
        text = end;
    }
    return *seconds > 0;
}

static bool apply(void *context, int flag, const char *value)
{
    Options *options = context;
    switch (flag) {
    case OUTPUT:
        options->run.folder = value;
        return true;
    case DEVICE:
        return argument_device(value, &options->device);
    case THREADS:
        return argument_count(value, MOST_THREADS, &options->device.threads);
    case SET:
        options->overrides[options->input.override_count++] = value;
        return true;
    case SWEEP:
        options->sweeps[options->sweep_count++] = value;
        return true;
    case RESTART:
        options->run.restart = true;
        options->run.checkpoint = *value ? value : NULL;
        return true;
    case OVERWRITE:
        options->run.overwrite = true;
        return true;
    case MAX_TIME:
        return parse_duration(value, &options->max_seconds);
    case RERUN:
        options->run.rerun = value;
        return true;
    case QUIET:
        options->quiet = true;
        return true;
    case CHECK:
        options->action = options->action == ACTION_RUN ? ACTION_CHECK : options->action;
        return true;
    default:
        options->action = flag == HELP ? ACTION_HELP : flag == VERSION ? ACTION_VERSION : ACTION_REFERENCE;
        return true;
    }
}

static void name_default_folder(Options *options)
{
    const char *slash = strrchr(options->input.path, '/'), *name = slash ? slash + 1 : options->input.path;
    size_t length = strlen(name);
    if (length > 3 && strcmp(name + length - 3, ".gz") == 0)
        length -= 3;
    const char *dot = memrchr(name, '.', length);
    snprintf(options->default_folder, sizeof options->default_folder, "%.*s-out",
             (int)(dot && dot > name ? (size_t)(dot - name) : length), name);
    options->run.folder = options->default_folder;
}

bool options_parse(Options *options, int argc, char **argv, MdError *err)
{
    *options = (Options){.max_seconds = INFINITY};
    options->input.overrides = options->overrides = md_allocate(argc, sizeof(char *), "the options", err);
    options->sweeps = md_allocate(argc, sizeof(char *), "the options", err);
    if (!options->overrides || !options->sweeps)
        return false;
    for (char **words = argv + (argc > 0); *words; words++) {
        if (**words == '-')
            option_parse(&(OptionTable){FLAGS, FLAG_COUNT, apply}, options, &words, err);
        else if (!options->input.path)
            options->input.path = *words;
        else if (err->count == 0)
            md_fail(err, MD_BAD_INPUT, "there are two input files, %s and %s%s", options->input.path, *words,
                    options->run.restart ? "; a checkpoint is named as --restart=FILE" : "");
    }
    if (options->action != ACTION_RUN && options->action != ACTION_CHECK)
        return err->count == 0;
    if (options->run.restart && (options->run.overwrite || options->run.rerun))
        md_fail(err, MD_BAD_INPUT, "--restart does not go with %s", options->run.rerun ? "--rerun" : "--overwrite");
    if (options->sweep_count > 0 && options->run.rerun)
        md_fail(err, MD_BAD_INPUT, "--sweep does not go with --rerun; give each rerun its value with --set");
    if (options->sweep_count > 0 && options->run.checkpoint)
        md_fail(err, MD_BAD_INPUT, "--sweep does not go with --restart=FILE; plain --restart continues each run");
    if (!options->input.path)
        return md_fail(err, MD_BAD_INPUT,
                       "no input file; the usage is `mdrun INPUT.cfg [options]`, and --help says more");
    if (!options->run.folder)
        name_default_folder(options);
    return err->count == 0;
}

void options_free(Options *options)
{
    free((void *)options->overrides);
    free((void *)options->sweeps);
}
