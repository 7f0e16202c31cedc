/* AMBER's inpcrd and text restart files. Nothing marks the velocities or the box but the length of the file. */
#include <string.h>

#include "io/structure/coordinate_formats.h"
#include "io/text/columns.h"
#include "io/text/words.h"

bool rst7_is_row(const char *line)
{
    return strlen(line) > 4 + RST7_WIDTH && line[4] == '.' && line[4 + RST7_WIDTH] == '.';
}

static bool read_row(TextReader *reader, const char *line, int count, const char *what, double *values)
{
    return text_real_fields(reader, line, 0, RST7_WIDTH, count, what, values) &&
           (text_is_blank(line + (ptrdiff_t)count * RST7_WIDTH) ||
            text_fail(reader, "expected %d numbers on this line, and no more; check the number of atoms on line 2",
                      count));
}

/* Two to a line, from atom `first` on. */
static bool read_vectors(TextReader *reader, int64_t first, int64_t count, const char *what, double (*vectors)[3])
{
    for (int64_t k = first; k < count; k += 2) {
        const char *line = text_next_line(reader);
        if (!line)
            return text_fail(reader, "the file ends without %s for atom %lld; copy it again if it was cut short", what,
                             (long long)k + 1);
        if (!read_row(reader, line, k + 1 < count ? RST7_PER_LINE : 3, what, (double *)(vectors + k)))
            return false;
    }
    return true;
}

typedef struct {
    int count; /* 0 at the end of the file. */
    int64_t line;
    double values[RST7_PER_LINE];
} Row;

static bool read_optional_row(TextReader *reader, const char *what, Row *row)
{
    const char *line = text_next_line(reader);
    *row = (Row){.line = reader->line};
    if (!line || text_is_blank(line))
        return !reader->failed;
    row->count = text_is_blank(line + strnlen(line, (size_t)3 * RST7_WIDTH)) ? 3 : RST7_PER_LINE;
    return read_row(reader, line, row->count, what, row->values);
}

/* No atom is as fast as an angle of a box would make it. */
static bool has_angles(const Row *row)
{
    enum { LEAST_ANGLE = 10 };
    return row->values[3] > LEAST_ANGLE && row->values[4] > LEAST_ANGLE && row->values[5] > LEAST_ANGLE;
}

/* Old files give no angles. */
static bool set_box(TextReader *reader, Row *row, Coordinates *out)
{
    if (row->count == 0 || (row->values[0] == 0 && row->values[1] == 0 && row->values[2] == 0))
        return true;
    if (row->count == 3)
        row->values[3] = row->values[4] = row->values[5] = 90;
    return (has_angles(row) && coordinates_set_cell(row->values, out)) ||
           text_fail_at(reader, row->line,
                        "the last line is no box of three lengths and three angles; correct it, or copy the file "
                        "again if it was cut short");
}

/* `row` holds their first line and `next` their second, or the box of a system that needs no second. Both move on. */
static bool read_velocities(TextReader *reader, Row *row, const Row *next, Coordinates *out)
{
    const int64_t numbers = 3 * out->count;
    const bool has_two_lines = numbers > RST7_PER_LINE;
    const int early = row->count + (has_two_lines ? next->count : 0);
    if (early != (numbers < 2L * RST7_PER_LINE ? numbers : 2L * RST7_PER_LINE))
        return text_fail_at(reader, row->line,
                            "expected three velocities for each atom from here on, six to a line; "
                            "check the number of atoms on line 2");
    if (!coordinates_allocate_velocities(out, reader->err))
        return false;
    double *velocity = (double *)out->velocity;
    for (int k = 0; k < early; k++)
        velocity[k] = k < row->count ? row->values[k] : next->values[k - row->count];
    if (!read_vectors(reader, early / 3, out->count, "a velocity", out->velocity))
        return false;
    for (int64_t k = 0; k < numbers; k++)
        velocity[k] *= AMBER_VELOCITY_UNIT;
    *row = *next;
    return !has_two_lines || read_optional_row(reader, "the box", row);
}

bool rst7_read(TextReader *reader, Coordinates *out)
{
    Row row, next;
    if (!coordinates_read_count(reader, out) || !read_vectors(reader, 0, out->count, "a position", out->position) ||
        !read_optional_row(reader, "a velocity or the box", &row) || !read_optional_row(reader, "a velocity", &next))
        return false;
    const bool has_velocities = next.count > 0 || (out->count <= 2 && row.count == 3 * out->count && !has_angles(&row));
    return (!has_velocities || read_velocities(reader, &row, &next, out)) && set_box(reader, &row, out) &&
           coordinates_read_end(reader);
}
