/* The atoms and the box of a PDB file. Serial numbers overflow, so only the order of the lines counts. */
#include <string.h>

#include "io/structure/coordinate_formats.h"
#include "io/text/columns.h"

/* Above 99,999 atoms the serial number may have letters, and touch the record's name. */
bool pdb_is_row(const char *line)
{
    return text_is_record(line, "ATOM") || strncmp(line, "HETATM", 6) == 0;
}

static bool read_box(TextReader *reader, const char *line, Coordinates *out)
{
    double cell[6];
    if (!text_real_fields(reader, line, 6, 9, 3, "a length of the box", cell) ||
        !text_real_fields(reader, line, 33, 7, 3, "an angle of the box", cell + 3))
        return false;
    const bool is_placeholder = cell[0] == cell[1] && cell[1] == cell[2] && (cell[0] == 0 || cell[0] == 1);
    return is_placeholder || coordinates_set_cell(cell, out) || text_fail(reader, NO_CELL);
}

bool pdb_read(TextReader *reader, Coordinates *out)
{
    if (!coordinates_allocate_names(out, reader->err))
        return false;
    char mark[RESIDUE_MARK_CAPACITY] = "";
    int64_t count = 0;
    bool has_ended = false;
    for (const char *line; (line = text_next_line(reader));) {
        if (text_is_record(line, "CRYST1") && !read_box(reader, line, out))
            return false;
        has_ended |= count == out->count && (text_is_record(line, "ENDMDL") || text_is_record(line, "END"));
        if (!pdb_is_row(line))
            continue;
        if (has_ended)
            return text_fail(reader, "a second model starts here; keep only the one to start from");
        if (count < out->count) {
            if (!text_real_fields(reader, line, 30, 8, 3, "a position", out->position[count]))
                return false;
            coordinates_read_name(reader, line, (NameColumns){{12, 4}, {17, 4}, {17, 10}}, count, mark, out);
        }
        count++;
    }
    /* AmberTools leaves extra points out unless asked, so the two files may well have been written together. */
    const char *hint = count < out->count ? ", with any extra points (`ambpdb -ep`, or `include_ep` in cpptraj)" : "";
    return !reader->failed && (count == out->count || text_fail(reader, "the file " OTHER_COUNT "%s", (long long)count,
                                                                (long long)out->count, hint));
}
