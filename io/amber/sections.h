/* The %FLAG sections of a prmtop file. Each is decoded when it is asked for, so one that nothing needs does no harm.
 *
 * The first failure sticks, and later calls give NULL. What they return belongs to the file. */
#ifndef IO_AMBER_SECTIONS_H
#define IO_AMBER_SECTIONS_H

#include <stdint.h>

#include "md/error.h"

enum { MAX_SECTIONS = 1024, MAX_PRMTOP_BYTES = 2000000000, FLAG_CAPACITY = 80, ANY_COUNT = -1 };

typedef struct {
    char text[8];
} Label;

typedef struct {
    char name[FLAG_CAPACITY];
    int64_t line;      /* Of its flag. */
    bool says_degrees; /* In a comment. */
    int64_t count;     /* Of its values, once they are decoded. */

    /* Private. */
    const char *data, *end;
    int64_t format_line;
    int per_line, width;
    void *values;
} Section;

typedef struct {
    const char *path;
    MdError *err;
    bool failed;
    char *text;
    int count;
    Section *sections;
} SectionFile;

/* Needs sections_close either way. */
bool sections_open(SectionFile *file, const char *path, MdError *err);
void sections_close(SectionFile *file);

/* NULL if there is none. */
Section *section_named(const SectionFile *file, const char *name);
const Section *section_starting_with(const SectionFile *file, const char *prefix);

/* Each fails unless the section is there, with `count` values. */
const double *section_reals(SectionFile *file, const char *name, int64_t count);
const int32_t *section_integers(SectionFile *file, const char *name, int64_t count, int64_t least, int64_t most);
const Label *section_labels(SectionFile *file, const char *name, int64_t count);

/* Reports "path:line: NAME: ...", at the line of the value `index`, or of the flag if that is negative. Returns false.
 */
bool section_fail(SectionFile *file, const char *name, int64_t index, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Ends a message about a file that no program should have written. */
#define DAMAGED "; the file is damaged, so write it again"

#endif
