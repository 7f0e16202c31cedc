#include "io/amber/sections.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/numbers.h"
#include "md/model/memory.h"

enum { MAX_WIDTH = 80, MAX_PER_LINE = 1000, MESSAGE_CAPACITY = 512 };

typedef enum { REALS, INTEGERS, LABELS } ValueType;

__attribute__((format(printf, 4, 0))) static void report(SectionFile *file, int64_t line, const char *name,
                                                         const char *format, va_list arguments)
{
    char message[MESSAGE_CAPACITY];
    vsnprintf(message, sizeof message, format, arguments);
    if (!file->failed)
        md_fail(file->err, MD_BAD_INPUT, "%s:%" PRId64 ": %s%s%s", file->path, line, name, *name ? ": " : "", message);
    file->failed = true;
}

__attribute__((format(printf, 4, 5))) static bool fail_at(SectionFile *file, int64_t line, const char *name,
                                                          const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(file, line, name, format, arguments);
    va_end(arguments);
    return false;
}

bool section_fail(SectionFile *file, const char *name, int64_t index, const char *format, ...)
{
    const Section *section = section_named(file, name);
    int64_t line = section ? section->line : 1;
    if (section && section->per_line > 0 && index >= 0)
        line = section->format_line + 1 + index / section->per_line;
    va_list arguments;
    va_start(arguments, format);
    report(file, line, name, format, arguments);
    va_end(arguments);
    return false;
}

Section *section_named(const SectionFile *file, const char *name)
{
    for (int k = 0; k < file->count; k++)
        if (strcmp(file->sections[k].name, name) == 0)
            return &file->sections[k];
    return NULL;
}

static bool starts_with(const char *line, const char *word)
{
    return strncmp(line, word, strlen(word)) == 0;
}

const Section *section_starting_with(const SectionFile *file, const char *prefix)
{
    for (int k = 0; k < file->count; k++)
        if (starts_with(file->sections[k].name, prefix))
            return &file->sections[k];
    return NULL;
}

static Section *begin_section(SectionFile *file, const char *line, int64_t number)
{
    Section section = {.line = number};
    const char *name = line + strlen("%FLAG") + strspn(line + strlen("%FLAG"), " \t");
    snprintf(section.name, sizeof section.name, "%.*s", (int)strcspn(name, " \t\n"), name);
    if (section_named(file, section.name))
        fail_at(file, number, section.name, "this section comes twice; keep one of the two");
    if (file->count == MAX_SECTIONS)
        fail_at(file, number, "", "there are more than %d sections, which is the limit", MAX_SECTIONS);
    if (file->failed)
        return NULL;
    file->sections[file->count] = section;
    return &file->sections[file->count++];
}

/* As in "(10I8)", "(5E16.8)" and "(8(F9.5))". Any other leaves the section with no width. */
static void read_format(Section *section, const char *text)
{
    char *end;
    text += strspn(text, " (");
    const long repeats = strtol(text, &end, 10), per_line = end == text ? 1 : repeats;
    text = end + strspn(end, " (");
    const long width = strspn(text, "AEFDGIaefdgi") == 1 ? strtol(text + 1, NULL, 10) : 0;
    if (per_line < 1 || per_line > MAX_PER_LINE || width < 1 || width > MAX_WIDTH)
        return;
    section->per_line = (int)per_line;
    section->width = (int)width;
}

bool sections_open(SectionFile *file, const char *path, MdError *err)
{
    *file = (SectionFile){.path = path, .err = err};
    if (!(file->text = text_read_file(path, MAX_PRMTOP_BYTES, err)) ||
        !(file->sections = md_allocate(MAX_SECTIONS, sizeof(Section), "a topology", err)))
        return false;
    Section *section = NULL;
    int64_t number = 1;
    for (const char *line = file->text, *next; *line && !file->failed; line = next, number++) {
        next = strchr(line, '\n') + 1;
        if (starts_with(line, "%FLAG")) {
            section = begin_section(file, line, number);
        } else if (section && section->data) {
            section->end = next;
        } else if (section && starts_with(line, "%COMMENT")) {
            section->says_degrees |= memmem(line, (size_t)(next - line), "degrees", strlen("degrees")) != NULL;
        } else if (section && starts_with(line, "%FORMAT")) {
            read_format(section, line + strlen("%FORMAT"));
            section->format_line = number;
            section->data = section->end = next;
        }
    }
    if (file->count == 0)
        fail_at(file, 1, "",
                "there is no %%FLAG line, so this is no prmtop file, or one from before AMBER 7; name the one that "
                "tleap wrote, or save an old one again with ParmEd");
    return !file->failed;
}

void sections_close(SectionFile *file)
{
    for (int k = 0; k < file->count; k++)
        free(file->sections[k].values);
    free(file->sections);
    free(file->text);
    *file = (SectionFile){0};
}

/* The end of the text once the spaces that close it are gone. */
static const char *trimmed(const char *start, const char *end)
{
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return end;
}

static bool store_value(Section *section, ValueType type, const char *start, const char *end)
{
    char word[MAX_WIDTH + 1];
    const bool is_whole = end - start == section->width;
    while (start < end && *start == ' ')
        start++;
    const size_t length = (size_t)(trimmed(start, end) - start);
    memcpy(word, start, length);
    word[length] = '\0';
    const int64_t index = section->count++;
    if (type == LABELS) {
        Label *label = (Label *)section->values + index;
        for (size_t k = 0; k < length && k < sizeof label->text - 1; k++) {
            if (word[k] < ' ' || word[k] > '~')
                return false;
            label->text[k] = (char)(word[k] == ' ' ? '_' : word[k]);
        }
        return true;
    }
    /* Numbers stand at the right of their fields, so a short one has lost digits. */
    double value = 0;
    if (!is_whole || !text_to_real(word, &value) || fabs(value) > (type == REALS ? 1e30 : INT32_MAX))
        return false;
    if (type == REALS)
        ((double *)section->values)[index] = value;
    else
        ((int32_t *)section->values)[index] = (int32_t)value;
    return type == REALS || value == floor(value);
}

/* Only counts the values while the section has no room for them. Labels at the end of a line may be blank, and so are
 * taken until there are as many as `wanted`. */
static bool cut_fields(SectionFile *file, Section *section, ValueType type, int64_t wanted)
{
    section->count = 0;
    int64_t number = section->format_line + 1;
    for (const char *line = section->data, *next; line < section->end; line = next, number++) {
        next = strchr(line, '\n') + 1;
        const int64_t length = starts_with(line, "%COMMENT") ? 0 : trimmed(line, next - 1) - line;
        const int64_t width = section->width, padded = type == LABELS && length > 0 ? section->per_line * width : 0;
        for (int64_t at = 0; at < length || (at < padded && section->count < wanted); at += width) {
            const char *start = line + (at < length ? at : length);
            const char *end = line + (at + width < length ? at + width : length);
            if (!section->values)
                section->count++;
            else if (!store_value(section, type, start, end))
                return type == LABELS
                           ? fail_at(file, number, section->name,
                                     "a name has a character that is not plain ASCII, which shifts the columns; "
                                     "rename it")
                           : fail_at(file, number, section->name,
                                     "\"%.*s\" is not %s that fills %d columns; undo any change to the spacing, or "
                                     "write the file again",
                                     (int)(end - start), start, type == REALS ? "a number up to 1e30" : "an integer",
                                     section->width);
        }
    }
    return true;
}

static const void *decode(SectionFile *file, const char *name, ValueType type, int64_t count)
{
    static const size_t SIZES[] = {[REALS] = sizeof(double), [INTEGERS] = sizeof(int32_t), [LABELS] = sizeof(Label)};
    Section *section = section_named(file, name);
    if (!section)
        section_fail(file, name, -1, "this section is missing; the file is cut off or is no prmtop, so write it again");
    else if (section->width == 0)
        section_fail(file, name, -1, "a line such as %%FORMAT(10I8) must follow" DAMAGED);
    if (!section || file->failed)
        return NULL;
    if (!section->values) {
        cut_fields(file, section, type, count);
        section->values = md_allocate(section->count, SIZES[type], "a topology", file->err);
        file->failed = !section->values || !cut_fields(file, section, type, count);
    }
    if (count != ANY_COUNT && section->count != count)
        section_fail(file, name, -1, "has %" PRId64 " values where the file's counts call for %" PRId64 DAMAGED,
                     section->count, count);
    return file->failed ? NULL : section->values;
}

const double *section_reals(SectionFile *file, const char *name, int64_t count)
{
    return decode(file, name, REALS, count);
}

const Label *section_labels(SectionFile *file, const char *name, int64_t count)
{
    return decode(file, name, LABELS, count);
}

const int32_t *section_integers(SectionFile *file, const char *name, int64_t count, int64_t least, int64_t most)
{
    const int32_t *values = decode(file, name, INTEGERS, count);
    const int64_t found = values ? section_named(file, name)->count : 0;
    for (int64_t k = 0; k < found && !file->failed; k++)
        if (values[k] < least || values[k] > most)
            section_fail(file, name, k, "%d is not from %" PRId64 " to %" PRId64 DAMAGED, values[k], least, most);
    return file->failed ? NULL : values;
}
