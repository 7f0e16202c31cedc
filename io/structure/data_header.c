/* The header of a data file: a title, then lines of numbers that end in the words that name them. */
#include <math.h>
#include <string.h>

#include "io/structure/data_file.h"
#include "io/text/numbers.h"
#include "io/text/words.h"

/* The counts come first, in the order of DataCount. */
enum { X_BOUNDS = DATA_TYPE_PAIRS, TILTS = X_BOUNDS + 3, A_VECTOR, ORIGIN = A_VECTOR + 3, KEY_COUNT };

static const struct {
    const char *name;
    int numbers;
} KEYS[KEY_COUNT] = {{"atoms", 1},          {"bonds", 1},          {"angles", 1},     {"dihedrals", 1},
                     {"impropers", 1},      {"atom types", 1},     {"bond types", 1}, {"angle types", 1},
                     {"dihedral types", 1}, {"improper types", 1}, {"xlo xhi", 2},    {"ylo yhi", 2},
                     {"zlo zhi", 2},        {"xy xz yz", 3},       {"avec", 3},       {"bvec", 3},
                     {"cvec", 3},           {"abc origin", 3}};

typedef struct {
    bool is_given[KEY_COUNT];
    double values[KEY_COUNT][3];
} Header;

const char *data_count_name(DataCount count)
{
    return count == DATA_TYPE_PAIRS ? "pairs of atom types" : KEYS[count].name;
}

static int find_key(const TextRow *row)
{
    for (int key = 0; key < KEY_COUNT; key++)
        if (text_row_ends_with(row, KEYS[key].numbers, KEYS[key].name))
            return key;
    return -1;
}

bool data_is_header_row(const TextRow *row)
{
    return find_key(row) >= 0;
}

/* Lines such as "2 extra bond per atom" only size LAMMPS's arrays, and "0 ellipsoids" says nothing. */
static bool means_nothing(const TextRow *row)
{
    double number;
    if (row->count == 2 && strcmp(row->words[0], "0") == 0)
        return !text_to_real(row->words[1], &number);
    return row->count > 2 && text_same_letters(row->words[1], "extra");
}

bool data_refuse_cmap(DataFile *file)
{
    return text_fail(file->reader,
                     "CMAP crossterms are not read from a data file, which lacks their maps; convert the "
                     "system to a prmtop, as ParmEd's `chamber` does, and give that as `system.topology`");
}

static bool read_key(DataFile *file, Header *header, int key)
{
    TextReader *reader = file->reader;
    if (header->is_given[key])
        return text_fail(reader, "the header has a second '%s' line; remove one", KEYS[key].name);
    header->is_given[key] = true;
    if (key < X_BOUNDS) {
        char what[64];
        snprintf(what, sizeof what, "the count of %s", KEYS[key].name);
        const int64_t most = key == DATA_ATOMS        ? MD_MAX_PARTICLES
                             : key == DATA_ATOM_TYPES ? MD_MAX_SPECIES
                             : key > DATA_ATOM_TYPES  ? MAX_BONDED_TYPES
                                                      : INT64_MAX;
        return text_integer(reader, file->row.words[0], what, key == DATA_ATOMS || key == DATA_ATOM_TYPES, most,
                            &file->counts[key]);
    }
    double *values = header->values[key];
    for (int k = 0; k < KEYS[key].numbers; k++)
        if (!text_real(reader, file->row.words[k], "a size of the box", &values[k]))
            return false;
    if (key < TILTS && values[1] <= values[0])
        return text_fail(reader, "the box ends at %g and starts at %g; it must end above its start", values[1],
                         values[0]);
    return true;
}

static bool require(DataFile *file, const Header *header, int key)
{
    if (header->is_given[key])
        return true;
    if (key == DATA_ATOMS)
        return text_fail(file->reader, "no 'N atoms' line comes before this. A LAMMPS data file has one after its "
                                       "title on line 1, and an XYZ file starts with the count alone");
    return text_fail(file->reader, "the header ends here with no '%s' line; add one", KEYS[key].name);
}

static bool build_box(DataFile *file, const Header *header)
{
    MdBox *box = &file->structure->system.box;
    const bool has_vectors = header->is_given[A_VECTOR];
    for (int key = has_vectors ? X_BOUNDS : A_VECTOR; key <= (has_vectors ? TILTS : ORIGIN); key++)
        if (header->is_given[key])
            return text_fail(file->reader,
                             "the header has '%s', so it mixes two ways to give the box; use either "
                             "'xlo xhi' or 'avec' and their like",
                             KEYS[key].name);
    for (int axis = 0; axis < 3; axis++) {
        if (!require(file, header, (has_vectors ? A_VECTOR : X_BOUNDS) + axis))
            return false;
        const double *bounds = header->values[X_BOUNDS + axis];
        box->origin[axis] = has_vectors ? header->values[ORIGIN][axis] : bounds[0];
        if (has_vectors)
            memcpy(box->edge[axis], header->values[A_VECTOR + axis], sizeof box->edge[axis]);
        else
            box->edge[axis][axis] = bounds[1] - bounds[0];
    }
    if (!has_vectors) {
        box->edge[1][0] = header->values[TILTS][0];
        box->edge[2][0] = header->values[TILTS][1];
        box->edge[2][1] = header->values[TILTS][2];
    }
    file->structure->has_box = true;
    return isnormal(md_box_volume(box)) ||
           text_fail(file->reader, "the box has a volume of %g; correct the header above", md_box_volume(box));
}

bool data_read_header(DataFile *file)
{
    TextReader *reader = file->reader;
    if (!text_next_line(reader))
        return text_fail(reader, "the file is empty");
    Header header = {0};
    while (text_next_row(reader, &file->row)) {
        const int key = find_key(&file->row);
        double number;
        if (key >= 0) {
            if (!read_key(file, &header, key))
                return false;
        } else if (!text_to_real(file->row.words[0], &number)) {
            break;
        } else if (!means_nothing(&file->row)) {
            if (text_row_ends_with(&file->row, 1, "crossterms"))
                return data_refuse_cmap(file);
            const int shown = file->row.count < TEXT_ROW_CAPACITY ? file->row.count : TEXT_ROW_CAPACITY;
            return text_fail(reader,
                             "this line, which ends in '%.40s', is not a supported line of a LAMMPS data file's "
                             "header, such as '100 atoms' or '0 10 xlo xhi'",
                             file->row.words[shown - 1]);
        }
    }
    for (int kind = 0; kind < MD_BONDED_KINDS; kind++)
        file->structure->system.bonded[kind].type_count = (int)file->counts[DATA_BOND_TYPES + kind];
    const int64_t types = file->counts[DATA_ATOM_TYPES];
    file->counts[DATA_TYPE_PAIRS] = types * (types + 1) / 2;
    return !reader->failed && require(file, &header, DATA_ATOMS) && require(file, &header, DATA_ATOM_TYPES) &&
           build_box(file, &header);
}
