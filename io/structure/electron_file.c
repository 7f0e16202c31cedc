#include "io/structure/electron_file.h"

#include "io/text/numbers.h"
#include "io/text/rows.h"

enum { COLUMNS = 4, UNLISTED = -1 };

typedef struct {
    int64_t index[3];
    double temperature;
} Row;

/* False at the end of the file and after a failure. */
static bool next_row(TextReader *reader, Row *row)
{
    static const char *const NAMES[3] = {"ix", "iy", "iz"};
    TextRow line;
    if (!text_next_row(reader, &line))
        return false;
    char *const *words = line.words;
    if (line.count != COLUMNS)
        return text_fail(reader, "this row has %d value(s); write \"ix iy iz temperature\"", line.count);
    for (int axis = 0; axis < 3; axis++)
        if (!text_integer(reader, words[axis], NAMES[axis], 0, INT32_MAX, &row->index[axis]))
            return false;
    return text_real(reader, words[3], "the temperature", &row->temperature) &&
           (row->temperature >= 0 || text_fail(reader, "the temperature is %s; give 0 or more", words[3]));
}

/* Older versions of LAMMPS count cells from 0, and newer ones from 1. */
static bool find_first_index(const char *path, int *first, MdError *err)
{
    TextReader reader;
    Row row = {0};
    const bool opened = text_open(&reader, path, err);
    *first = 1;
    while (opened && *first == 1 && next_row(&reader, &row))
        *first = row.index[0] > 0 && row.index[1] > 0 && row.index[2] > 0;
    const bool read = opened && !reader.failed;
    text_close(&reader);
    return read;
}

static bool place_row(TextReader *reader, const Row *row, int first, MdElectrons *electrons)
{
    int64_t cell = 0;
    for (int axis = 2; axis >= 0; axis--) {
        if (row->index[axis] < first || row->index[axis] - first >= electrons->grid[axis])
            return text_fail(reader, "i%c is %lld, but the cells run from %d to %d; correct it or `grid`", "xyz"[axis],
                             (long long)row -> index[axis], first, electrons -> grid[axis] - 1 + first);
        cell = cell * electrons->grid[axis] + row->index[axis] - first;
    }
    if (electrons->temperature[cell] != UNLISTED)
        return text_fail(reader, "an earlier row has the same cell; remove one");
    electrons->temperature[cell] = row->temperature;
    return true;
}

static bool check_complete(TextReader *reader, int first, const MdElectrons *electrons)
{
    const long long nx = electrons->grid[0], ny = electrons->grid[1];
    for (long long cell = 0; cell < md_electron_cells(electrons); cell++)
        if (electrons->temperature[cell] == UNLISTED)
            return text_fail(reader, "the file ends without cell %lld %lld %lld; list every cell, or correct `grid`",
                             cell % nx + first, cell / nx % ny + first, cell / (nx * ny) + first);
    return true;
}

bool electron_file_read(const char *path, MdElectrons *electrons, MdError *err)
{
    int first = 0;
    if (!find_first_index(path, &first, err))
        return false;
    for (int64_t cell = 0; cell < md_electron_cells(electrons); cell++)
        electrons->temperature[cell] = UNLISTED;
    TextReader reader;
    Row row = {0};
    bool read = text_open(&reader, path, err);
    while (read && next_row(&reader, &row))
        read = place_row(&reader, &row, first, electrons);
    read = read && !reader.failed && check_complete(&reader, first, electrons);
    text_close(&reader);
    return read;
}
