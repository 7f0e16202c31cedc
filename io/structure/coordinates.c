#include "io/structure/coordinates.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/structure/coordinate_formats.h"
#include "io/text/columns.h"
#include "io/text/numbers.h"
#include "io/text/words.h"
#include "md/model/memory.h"

bool coordinates_read_count(TextReader *reader, const Coordinates *out)
{
    text_next_line(reader);
    char *line = text_next_line(reader);
    const char *word = line ? text_next_word(&line) : NULL;
    int64_t count;
    if (!word || !text_to_integer(word, &count))
        return text_fail(reader, "this line must start with the number of atoms; put one line of title before that");
    return count == out->count || text_fail(reader, "the file " OTHER_COUNT, (long long)count, (long long)out->count);
}

bool coordinates_read_end(TextReader *reader)
{
    for (const char *line; (line = text_next_line(reader));)
        if (!text_is_blank(line))
            return text_fail(reader, "the file goes on after its box; keep one frame of it");
    return !reader->failed;
}

bool coordinates_allocate_velocities(Coordinates *out, MdError *err)
{
    return (out->velocity = md_allocate(out->count, sizeof *out->velocity, "velocities", err)) != NULL;
}

bool coordinates_allocate_names(Coordinates *out, MdError *err)
{
    return (out->names = md_allocate(out->count, sizeof *out->names, "atom names", err)) &&
           (out->line = md_allocate(out->count, sizeof *out->line, "atom names", err));
}

static void read_word(const char *line, const int columns[2], char *word, size_t capacity)
{
    char copy[TEXT_FIELD_CAPACITY];
    const char *found = text_field(line, columns[0], columns[1], copy);
    snprintf(word, capacity, "%s", found ? found : "");
}

void coordinates_read_name(const TextReader *reader, const char *line, NameColumns columns, int64_t atom,
                           char mark[RESIDUE_MARK_CAPACITY], Coordinates *out)
{
    MdAtomName *name = &out->names[atom];
    read_word(line, columns.atom, name->atom, sizeof name->atom);
    read_word(line, columns.residue, name->residue, sizeof name->residue);
    const bool is_new = strncmp(mark, line + columns.number[0], (size_t)columns.number[1]) != 0;
    memcpy(mark, line + columns.number[0], (size_t)columns.number[1]);
    name->residue_number = atom > 0 ? name[-1].residue_number + is_new : 1;
    out->line[atom] = reader->line;
}

bool coordinates_set_cell(const double cell[6], Coordinates *out)
{
    double cosine[3];
    for (int k = 0; k < 3; k++) {
        if (!(cell[k] > 0 && cell[3 + k] > 0 && cell[3 + k] < 180))
            return false;
        cosine[k] = sin((90 - cell[3 + k]) * M_PI / 180); /* Exactly 0 for a right angle. */
    }
    const double sine = sqrt(1 - cosine[2] * cosine[2]), y = (cosine[0] - cosine[1] * cosine[2]) / sine;
    const double z = sqrt(1 - cosine[1] * cosine[1] - y * y);
    out->box = (MdBox){.edge = {{cell[0], 0, 0},
                                {cell[1] * cosine[2], cell[1] * sine, 0},
                                {cell[2] * cosine[1], cell[2] * y, cell[2] * z}}};
    return out->has_box = z > 1e-6;
}

typedef bool TextFormat(TextReader *reader, Coordinates *out);

static TextFormat *find_format(TextReader *reader)
{
    bool has_count = false;
    for (char *line; (line = text_next_line(reader));) {
        if (reader->line == 3 && has_count && (rst7_is_row(line) || gro_is_row(line)))
            return rst7_is_row(line) ? rst7_read : gro_read;
        /* A title may say anything. */
        if (reader->line > 1 && (pdb_is_row(line) || text_is_record(line, "END")))
            return pdb_read;
        const char *word = text_next_word(&line);
        if (word && (strcmp(word, "%FLAG") == 0 || strcmp(word, "loop_") == 0))
            break;
        has_count = word && text_is_real(word);
    }
    return NULL;
}

static bool read_text(const char *path, Coordinates *out, MdError *err)
{
    TextReader reader;
    TextFormat *read = text_open(&reader, path, err) ? find_format(&reader) : NULL;
    text_close(&reader);
    if (!read)
        return !reader.failed &&
               md_fail(err, MD_BAD_INPUT,
                       "%s is no inpcrd, rst7, PDB or GRO file; with a topology, give one of those or a checkpoint",
                       path);
    const bool done = text_open(&reader, path, err) && read(&reader, out);
    text_close(&reader);
    return done;
}

bool coordinates_read(const char *path, int64_t count, Coordinates *out, MdError *err)
{
    *out = (Coordinates){.count = count};
    if (!text_refuse_pipe(path, err))
        return false;
    const bool done = (out->position = md_allocate(count, sizeof *out->position, "positions", err)) &&
                      (netcdf_is_file(path) ? netcdf_restart_read : read_text)(path, out, err);
    if (!done)
        coordinates_free(out);
    return done;
}

void coordinates_free(Coordinates *coordinates)
{
    free(coordinates->position);
    free(coordinates->velocity);
    free(coordinates->names);
    free(coordinates->line);
    *coordinates = (Coordinates){0};
}
