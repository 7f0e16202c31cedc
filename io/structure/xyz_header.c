#include "io/structure/xyz_header.h"

#include <string.h>

#include "io/text/numbers.h"
#include "io/text/words.h"

/* Where two names give the same field, the earlier one wins. */
static const struct {
    const char *name;
    XyzField field;
    int width;
} PROPERTIES[] = {
    {"species", XYZ_SPECIES, 1},
    {"element", XYZ_SPECIES, 1},
    {"type", XYZ_TYPE, 1},
    {"pos", XYZ_POSITION, 3},
    {"positions", XYZ_POSITION, 3},
    {"vel", XYZ_VELOCITY, 3},
    {"velo", XYZ_VELOCITY, 3},
    {"velocities", XYZ_VELOCITY, 3},
    {"momenta", XYZ_MOMENTUM, 3},
    {"initial_charges", XYZ_CHARGE, 1},
    {"charge", XYZ_CHARGE, 1},
    {"charges", XYZ_CHARGE, 1},
    {"masses", XYZ_MASS, 1},
    {"mass", XYZ_MASS, 1},
    {"id", XYZ_ID, 1},
};

enum { PROPERTY_COUNT = sizeof PROPERTIES / sizeof *PROPERTIES };

static void replace_with_spaces(char *text, const char *marks)
{
    while ((text = strpbrk(text, marks)))
        *text = ' ';
}

/* "name:kind:width:name:kind:width..." */
static bool read_properties(TextReader *reader, char *value, XyzHeader *header)
{
    replace_with_spaces(value, ":");
    int rank[XYZ_FIELD_COUNT];
    for (int field = 0; field < XYZ_FIELD_COUNT; field++) {
        header->column_of[field] = -1;
        rank[field] = PROPERTY_COUNT;
    }
    header->has_properties = true;
    header->column_count = 0;
    for (const char *name; (name = text_next_word(&value));) {
        const char *kind = text_next_word(&value), *width_word = text_next_word(&value);
        int64_t width;
        if (!width_word || strlen(kind) != 1 || !text_to_integer(width_word, &width) || width < 1)
            return text_fail(reader, "'%.40s' in Properties needs a kind and a width, as in pos:R:3", name);
        if (width > XYZ_MAX_COLUMNS - header->column_count)
            return text_fail(reader, "Properties has more than %d columns; leave some out", XYZ_MAX_COLUMNS);
        for (int k = 0; k < PROPERTY_COUNT; k++) {
            const XyzField field = PROPERTIES[k].field;
            if (!text_same_letters(name, PROPERTIES[k].name) || k >= rank[field])
                continue;
            if (width != PROPERTIES[k].width)
                return text_fail(reader, "'%s' in Properties must have %d column(s)", name, PROPERTIES[k].width);
            rank[field] = k;
            header->column_of[field] = header->column_count;
        }
        header->column_count += (int)width;
    }
    if (header->column_of[XYZ_POSITION] < 0 || (header->column_of[XYZ_SPECIES] < 0 && header->column_of[XYZ_TYPE] < 0))
        return text_fail(reader, "Properties needs pos:R:3, and species:S:1 or type:S:1");
    return true;
}

static bool split_list(TextReader *reader, const char *key, char *value, char **words, int count)
{
    replace_with_spaces(value, "[],");
    const int found = text_split(value, words, count);
    return found == count || text_fail(reader,
                                       "%s needs %d values between straight quotes, with points for "
                                       "decimals; it has %d",
                                       key, count, found);
}

static bool read_vectors(TextReader *reader, const char *key, char *value, double (*vectors)[3], int count)
{
    char *words[9];
    if (!split_list(reader, key, value, words, 3 * count))
        return false;
    for (int k = 0; k < 3 * count; k++)
        if (!text_real(reader, words[k], "a size of the box", &vectors[k / 3][k % 3]))
            return false;
    return true;
}

static bool read_pbc(TextReader *reader, char *value, MdBox *box)
{
    static const char *const SPELLINGS[] = {"T", "F", "true", "false", "1", "0", ".true.", ".false."};
    char *words[3];
    if (!split_list(reader, "pbc", value, words, 3))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        size_t k = 0;
        while (!text_same_letters(words[axis], SPELLINGS[k]))
            if (++k == sizeof SPELLINGS / sizeof *SPELLINGS)
                return text_fail(reader, "pbc takes T or F for each edge, not '%.40s'", words[axis]);
        box->boundary[axis] = k % 2 == 0 ? MD_PERIODIC : MD_OPEN;
    }
    return true;
}

static bool read_pair(TextReader *reader, const char *key, char *value, XyzHeader *header)
{
    if (text_same_letters(key, "Properties"))
        return read_properties(reader, value, header);
    if (text_same_letters(key, "Origin"))
        return read_vectors(reader, "Origin", value, &header->box.origin, 1);
    if (text_same_letters(key, "Lattice"))
        return read_vectors(reader, "Lattice", value, header->box.edge, 3);
    if (text_same_letters(key, "pbc"))
        return header->has_pbc = read_pbc(reader, value, &header->box);
    return true;
}

/* The mark that closes the quote or bracket at `opening`, or the end of the line. */
static char *closing_mark(char *opening)
{
    const int closing = *opening == '[' ? ']' : *opening == '{' ? '}' : *opening;
    char *at = opening + 1;
    for (int depth = 1; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == closing && --depth == 0)
            break;
        else if (*at == *opening)
            depth++;
    }
    return at;
}

static char *next_value(char **cursor)
{
    char *start = text_skip_spaces(*cursor);
    if (*start == '\0')
        return start;
    if (!strchr("\"'[{", *start))
        return text_next_word(cursor);
    char *end = closing_mark(start);
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return start + 1;
}

bool xyz_read_header(TextReader *reader, XyzHeader *header)
{
    char *cursor = text_next_line(reader);
    if (!cursor)
        return text_fail(reader, "the file ends after the count of particles; it is cut off");
    *header = (XyzHeader){.line = reader->line, .column_count = 4};
    for (int field = 0; field < XYZ_FIELD_COUNT; field++)
        header->column_of[field] = field == XYZ_SPECIES ? 0 : field == XYZ_POSITION ? 1 : -1;

    /* A key is the last word before an '='. Anything else is free text. */
    for (char *equals; (equals = strchr(cursor, '='));) {
        *equals = '\0';
        replace_with_spaces(cursor, "\",;");
        const char *key = "";
        for (const char *word; (word = text_next_word(&cursor));)
            key = word;
        cursor = equals + 1;
        if (!read_pair(reader, key, next_value(&cursor), header))
            return false;
    }
    return true;
}
