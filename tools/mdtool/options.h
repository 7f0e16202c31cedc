/* The options of all commands. Each command says which of them it takes. */
#ifndef TOOLS_MDTOOL_OPTIONS_H
#define TOOLS_MDTOOL_OPTIONS_H

#include <stdio.h>

#include "io/convert/frames.h"
#include "md/md.h"

typedef enum {
    OPTION_OUTPUT,
    OPTION_PLOT,
    OPTION_SUMMARY,
    OPTION_FRAMES,
    OPTION_FROM,
    OPTION_TO,
    OPTION_STAGE,
    OPTION_MAX,
    OPTION_BINS,
    OPTION_COORDINATION,
    OPTION_BETWEEN,
    OPTION_ALL_PAIRS,
    OPTION_MOLECULES,
    OPTION_ATOMS,
    OPTION_BY_RESIDUE,
    OPTION_AXIS,
    OPTION_FIT,
    OPTION_MEMORY,
    OPTION_KEEP_DRIFT,
    OPTION_WRAP,
    OPTION_UNWRAP,
    OPTION_UNITS,
    OPTION_ATOM_STYLE,
    OPTION_TOP,
    OPTION_DIELECTRIC,
    OPTION_DISTANCE_DEPENDENT,
    OPTION_LENNARD_JONES,
    OPTION_DEVICE,
    OPTION_THREADS,
    OPTION_QUIET,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
} Option;

/* Sets of options. */
_Static_assert(OPTION_COUNT <= 32, "a set is an unsigned");
#define TAKES(name) (1U << OPTION_##name)
#define TAKES_STRUCTURE (TAKES(UNITS) | TAKES(ATOM_STYLE))
#define TAKES_RANGE (TAKES(FRAMES) | TAKES(FROM) | TAKES(TO) | TAKES(STAGE))
#define TAKES_ALWAYS (TAKES(THREADS) | TAKES(QUIET) | TAKES(HELP) | TAKES(VERSION))

enum { MOST_WORDS = 3, MOST_NAMES = 32 };

typedef struct {
    int count;
    char names[MOST_NAMES][MD_NAME_CAPACITY];
} NameList;

/* A number that was not given is 0. */
typedef struct {
    int word_count; /* Of all words that are not options, the command first. */
    const char *words[MOST_WORDS];
    unsigned given;
    const char *output, *plot;
    Selection selection;
    int stage, bins, axis, top, threads;
    double max, fit[2], megabytes, dielectric;
    NameList between, atoms;
    MdDeviceRequest device;
    StructureOptions structure;
} Options;

bool options_parse(Options *options, char **arguments, MdError *err);

/* Fails if an option outside the set was given. */
bool options_check(const Options *options, unsigned taken, const char *command, MdError *err);
void options_print(FILE *out, unsigned taken);

#endif
