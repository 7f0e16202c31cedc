/* GROMACS's GRO files. */
#include <string.h>

#include "io/structure/coordinate_formats.h"
#include "io/text/columns.h"
#include "io/text/numbers.h"
#include "io/text/words.h"

enum { X_AT = 20, LEAST_WIDTH = 6 };

/* That of each number, from the distance between decimal points; or 0. */
static int number_width(const char *line)
{
    const char *x = strlen(line) > X_AT ? strchr(line + X_AT, '.') : NULL, *y = x ? strchr(x + 1, '.') : NULL;
    const char *z = y ? strchr(y + 1, '.') : NULL;
    const bool is_even = z && z - y == y - x && x - line < X_AT + (y - x);
    return is_even && y - x >= LEAST_WIDTH && y - x < TEXT_FIELD_CAPACITY ? (int)(y - x) : 0;
}

bool gro_is_row(const char *line)
{
    return number_width(line) > 0 && !memchr(line, '.', 10) && strspn(line, " ") < 10;
}

static bool read_vector(TextReader *reader, const char *line, int from, int width, const char *what, double vector[3])
{
    if (!text_real_fields(reader, line, from, width, 3, what, vector))
        return false;
    for (int axis = 0; axis < 3; axis++)
        vector[axis] *= ANGSTROMS_PER_NM;
    return true;
}

static bool read_atoms(TextReader *reader, Coordinates *out)
{
    char mark[RESIDUE_MARK_CAPACITY] = "";
    int width = 0;
    for (int64_t k = 0; k < out->count; k++) {
        const char *line = text_next_line(reader);
        if (!line)
            return text_fail(reader, "the file ends before atom %lld; copy it again if it was cut short",
                             (long long)k + 1);
        width = k == 0 ? number_width(line) : width;
        if (!read_vector(reader, line, X_AT, width, "a position", out->position[k]))
            return false;
        coordinates_read_name(reader, line, (NameColumns){{10, 5}, {5, 5}, {0, 10}}, k, mark, out);
        /* Molecules that were pasted in may have none, and are then at rest. */
        const int velocity_at = X_AT + 3 * width;
        if (!text_is_blank(line + velocity_at) &&
            !((out->velocity || coordinates_allocate_velocities(out, reader->err)) &&
              read_vector(reader, line, velocity_at, width, "a velocity", out->velocity[k])))
            return false;
    }
    return true;
}

static bool read_box(TextReader *reader, Coordinates *out)
{
    char *line = text_next_line(reader), *words[9];
    const int count = line ? text_split(line, words, 9) : 0;
    if (count != 3 && count != 9)
        return text_fail(reader, "after the atoms there must be a line of 3 or 9 numbers for the box; add it, or check "
                                 "the number of atoms on line 2");
    bool is_zero = true;
    for (int k = 0; k < count; k++) {
        double *entry = &out->box.edge[GRO_BOX_ORDER[k][0]][GRO_BOX_ORDER[k][1]];
        if (!text_real(reader, words[k], "the box", entry))
            return false;
        *entry *= ANGSTROMS_PER_NM;
        is_zero &= *entry == 0;
    }
    out->has_box = !is_zero;
    return is_zero || md_box_volume(&out->box) > 0 ||
           text_fail(reader, "the box has no volume; correct it, or write 0 0 0 for none");
}

bool gro_read(TextReader *reader, Coordinates *out)
{
    return coordinates_read_count(reader, out) && coordinates_allocate_names(out, reader->err) &&
           read_atoms(reader, out) && read_box(reader, out) && coordinates_read_end(reader);
}
