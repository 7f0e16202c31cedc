#include "tools/mdtool/options.h"

#include <string.h>

#include "io/input/syntax/arguments.h"
#include "io/text/numbers.h"
#include "io/text/words.h"
#include "tools/command_line.h"

enum { MOST_BINS = 100000, VALUE_CAPACITY = 128 };

static const OptionSpec OPTIONS[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"--output", "-o", "FILE", "a file", .meaning = "write the result there"},
    [OPTION_PLOT] = {"--plot", NULL, "FILE.svg", "a name that ends in .svg", .meaning = "draw the result too"},
    [OPTION_SUMMARY] = {"--summary", NULL, NULL, NULL, .meaning = "list the derived numbers in place of the curve"},
    [OPTION_FRAMES] = {"--frames", NULL, "A:B:STRIDE", "a slice such as 10:, 0:100:5 or -1",
                       .meaning = "frames or rows, from 0, as in a Python slice"},
    [OPTION_FROM] = {"--from", NULL, "TIME", "a time in the run's units", .meaning = "leave out what is earlier"},
    [OPTION_TO] = {"--to", NULL, "TIME", "a time in the run's units", .meaning = "leave out what is later"},
    [OPTION_STAGE] = {"--stage", NULL, "N", "a stage, counted from 1", .meaning = "only this stage, counted from 1"},
    [OPTION_MAX] = {"--max", NULL, "X", "a positive number", .meaning = "the largest distance, wave number or lag"},
    [OPTION_BINS] = {"--bins", NULL, "N", "a whole number from 1 to 100000", .meaning = "the number of bins"},
    [OPTION_COORDINATION] = {"--coordination", NULL, NULL, NULL,
                             .meaning = "add columns of running coordination numbers"},
    [OPTION_BETWEEN] = {"--between", NULL, "A,B", "two species or elements, as in Na,O",
                        .meaning = "g(r) of these two species or elements alone"},
    [OPTION_ALL_PAIRS] = {"--all-pairs", NULL, NULL, NULL, .meaning = "count bonded pairs and virtual sites too"},
    [OPTION_MOLECULES] = {"--molecules", NULL, NULL, NULL, .meaning = "follow the molecules' centres of mass"},
    [OPTION_ATOMS] = {"--atoms", NULL, "A,B,...", "up to 32 names, as in N,CA,C",
                      .meaning = "the atoms to fit, by name"},
    [OPTION_BY_RESIDUE] = {"--by-residue", NULL, NULL, NULL,
                           .meaning = "give each residue's fluctuation in place of the rmsd"},
    [OPTION_AXIS] = {"--axis", NULL, "x|y|z", "x, y or z",
                     .meaning = "the direction across a profile's bins, or a slab"},
    [OPTION_FIT] = {"--fit", NULL, "FROM:TO", "two ascending times, as in 2:10",
                    .meaning = "the lags that give the coefficient"},
    [OPTION_MEMORY] = {"--memory", NULL, "MB", "a positive number",
                       .meaning = "hold at most this much of the trajectory at once"},
    [OPTION_KEEP_DRIFT] = {"--keep-drift", NULL, NULL, NULL, .meaning = "leave the centre of mass's motion in"},
    [OPTION_WRAP] = {"--wrap", NULL, NULL, NULL, .meaning = "move particles into the box"},
    [OPTION_UNWRAP] = {"--unwrap", NULL, NULL, NULL, .meaning = "follow particles out of the box"},
    [OPTION_UNITS] = {"--units", NULL, "NAME", "lj, real, metal or si", .meaning = "those of an XYZ or data file"},
    [OPTION_ATOM_STYLE] = {"--atom-style", NULL, "NAME", "a style",
                           .meaning = "that of a data file which does not say"},
    [OPTION_TOP] = {"--top", NULL, "N", "a positive whole number",
                    .meaning = "only the N poses of lowest energy, best first"},
    [OPTION_DIELECTRIC] = {"--dielectric", NULL, "X", "a positive number",
                           .meaning = "divide the Coulomb energy by this"},
    [OPTION_DISTANCE_DEPENDENT] = {"--distance-dependent", NULL, NULL, NULL,
                                   .meaning = "multiply the dielectric by r in angstroms"},
    [OPTION_LENNARD_JONES] = {"--lennard-jones", NULL, NULL, NULL,
                              .meaning = "add Lennard-Jones terms, with UFF's parameters"},
    [OPTION_DEVICE] = {"--device", NULL, "NAME", "auto, cpu, gpu or gpu:N",
                       .meaning = "auto (the default), cpu, gpu or gpu:N"},
    [OPTION_THREADS] = {"--threads", NULL, "N", "a whole number from 1 to 4096", .meaning = "CPU threads"},
    [OPTION_QUIET] = {"--quiet", "-q", NULL, NULL, .meaning = "print only the result, warnings and errors"},
    [OPTION_HELP] = {"--help", "-h", NULL, NULL, .meaning = "print this"},
    [OPTION_VERSION] = {"--version", NULL, NULL, NULL, .meaning = "print the version"},
};

void options_print(FILE *out, unsigned taken)
{
    for (Option option = 0; option < OPTION_COUNT; option++)
        if ((taken | TAKES_ALWAYS) >> option & 1)
            option_print(out, &OPTIONS[option], 25);
}

bool options_check(const Options *options, unsigned taken, const char *command, MdError *err)
{
    for (Option option = 0; option < OPTION_COUNT; option++)
        if ((options->given & ~(taken | TAKES_ALWAYS)) >> option & 1)
            return md_fail(err, MD_BAD_INPUT, "%s does not go with `%s`", OPTIONS[option].name, command);
    return true;
}

/* Cuts a copy of `text` at its colons. Returns the number of parts, or 0 if they are more than three. */
static int split_at_colons(const char *text, char copy[VALUE_CAPACITY], const char *parts[3])
{
    if (snprintf(copy, VALUE_CAPACITY, "%s", text) >= VALUE_CAPACITY)
        return 0;
    int count = 0;
    while (copy && count < 3)
        parts[count++] = strsep(&copy, ":");
    return copy ? 0 : count;
}

static bool parse_slice(const char *text, Selection *selection)
{
    char copy[VALUE_CAPACITY];
    const char *parts[3];
    int64_t *numbers[3] = {&selection->start, &selection->stop, &selection->stride};
    const int count = split_at_colons(text, copy, parts);
    for (int k = 0; k < count; k++)
        if (*parts[k] && !(text_to_integer(parts[k], numbers[k]) && *numbers[k] > INT64_MIN))
            return false;
    if (count == 1 && selection->start != -1 && selection->start < INT64_MAX)
        selection->stop = selection->start + 1;
    return count > 0 && selection->stride > 0;
}

static bool parse_interval(const char *text, double ends[2])
{
    char copy[VALUE_CAPACITY];
    const char *parts[3];
    return split_at_colons(text, copy, parts) == 2 && text_to_real(parts[0], &ends[0]) &&
           text_to_real(parts[1], &ends[1]) && ends[0] >= 0 && ends[1] > ends[0];
}

static bool parse_names(const char *text, NameList *list)
{
    for (list->count = 0; list->count < MOST_NAMES; text++) {
        text += strspn(text, " ");
        const size_t length = strcspn(text, ",");
        if (length == 0 || length >= MD_NAME_CAPACITY)
            return false;
        snprintf(list->names[list->count++], MD_NAME_CAPACITY, "%.*s", (int)length, text);
        text += length;
        if (!*text)
            return true;
    }
    return false;
}

static bool apply(void *context, int option, const char *value)
{
    Options *options = context;
    options->given |= 1U << option;
    switch (option) {
    case OPTION_OUTPUT:
        options->output = value;
        return true;
    case OPTION_PLOT:
        options->plot = value;
        return strlen(value) > 4 && strcasecmp(value + strlen(value) - 4, ".svg") == 0;
    case OPTION_FRAMES:
        return parse_slice(value, &options->selection);
    case OPTION_FROM:
        return text_to_real(value, &options->selection.from);
    case OPTION_TO:
        return text_to_real(value, &options->selection.to);
    case OPTION_STAGE:
        return argument_count(value, INT32_MAX, &options->stage);
    case OPTION_MAX:
        return text_to_real(value, &options->max) && options->max > 0;
    case OPTION_BINS:
        return argument_count(value, MOST_BINS, &options->bins);
    case OPTION_BETWEEN:
        return parse_names(value, &options->between) && options->between.count == 2;
    case OPTION_ATOMS:
        return parse_names(value, &options->atoms);
    case OPTION_AXIS:
        options->axis = *value - 'x';
        return strchr("xyz", *value) && !value[1];
    case OPTION_FIT:
        return parse_interval(value, options->fit);
    case OPTION_MEMORY:
        return text_to_real(value, &options->megabytes) && options->megabytes > 0;
    case OPTION_UNITS:
        return text_to_units(value, &options->structure.units);
    case OPTION_ATOM_STYLE:
        options->structure.atom_style = value;
        return true;
    case OPTION_TOP:
        return argument_count(value, INT32_MAX, &options->top);
    case OPTION_DIELECTRIC:
        return text_to_real(value, &options->dielectric) && options->dielectric > 0;
    case OPTION_DEVICE:
        return argument_device(value, &options->device);
    case OPTION_THREADS:
        return argument_count(value, MOST_THREADS, &options->threads);
    default:
        return true;
    }
}

bool options_parse(Options *options, char **arguments, MdError *err)
{
    *options = (Options){.selection = selection_of_all(), .axis = 2, .structure.units = MD_UNITS_COUNT};
    for (; *arguments; arguments++) {
        if (**arguments == '-')
            option_parse(&(OptionTable){OPTIONS, OPTION_COUNT, apply}, options, &arguments, err);
        else if (options->word_count++ < MOST_WORDS)
            options->words[options->word_count - 1] = *arguments;
    }
    return err->count == 0;
}
