/* PQR and PDBQT, the two kinds of PDB file that carry charges. */
#include <string.h>

#include "io/docking/records.h"
#include "io/text/columns.h"
#include "io/text/numbers.h"
#include "io/text/words.h"

/* Columns, from 0. */
enum { NAME_AT = 12, RESIDUE_AT = 17, X_AT = 30, WIDTH = 8, OCCUPANCY_AT = 54 };
enum { FOOTNOTE_AT = 66, CHARGE_AT = 70, TYPE_AT = 76 };
enum { MOST_WORDS = 16 };

static bool has_extension(const DockingReader *reader, const char *extension)
{
    return strcasestr(basename(reader->text.path), extension) != NULL;
}

static void take_type(AtomWords *atom, const char *element)
{
    atom->type = element ? element : atom->name;
    atom->types = element ? TYPES_ELEMENT : TYPES_ATOM_NAME;
}

static bool refuse_columns(DockingReader *reader)
{
    return text_fail(
        &reader->text,
        "the atom has no charge, or lacks a column: in PQR it ends with x, y, z, charge and radius, and in PDBQT with "
        "charge and type. Add charges to a plain PDB file with pdb2pqr or Meeko");
}

/* Any text may stand in the footnote's columns, and a charge with many digits reaches into them. */
static const char *pdbqt_charge(const char *line, char copy[TEXT_FIELD_CAPACITY])
{
    const char *charge = text_field(line, FOOTNOTE_AT, TYPE_AT - FOOTNOTE_AT, copy);
    if (!charge || (line[CHARGE_AT - 1] != ' ' && !text_is_real(charge)))
        charge = text_field(line, CHARGE_AT, TYPE_AT - CHARGE_AT, copy);
    return charge && strchr(charge, '.') ? charge : NULL;
}

/* Columns may touch here, as in "-100.000-100.000". */
static bool read_columns(DockingReader *reader, Molecules *batch, char *line, AtomWords *atom)
{
    char copies[3][TEXT_FIELD_CAPACITY], *tail = line + OCCUPANCY_AT, *words[4];
    const size_t length = strlen(line);
    atom->name = text_field(line, NAME_AT, 4, copies[0]);
    atom->name = atom->name ? atom->name : "?";
    atom->residue = text_field(line, RESIDUE_AT, 4, copies[2]);
    const bool has_two_decimals = length >= FOOTNOTE_AT && tail[3] == '.' && tail[9] == '.';
    const bool has_occupancy = has_two_decimals && (unsigned char)tail[12] <= ' ';
    if (length > TYPE_AT && (has_two_decimals || strspn(tail, " ") >= FOOTNOTE_AT - OCCUPANCY_AT) &&
        line[TYPE_AT] == ' ' && (atom->charge = pdbqt_charge(line, copies[1]))) {
        atom->type = text_split(line + TYPE_AT, words, 1) > 0 ? words[0] : "";
        atom->types = TYPES_AUTODOCK;
        return docking_add_atom(reader, batch, atom);
    }
    const int count = text_split(tail, words, 4);
    if (count == 4 && text_is_real(words[2])) {
        atom->charge = words[2];
        atom->type = words[3];
        atom->types = TYPES_AUTODOCK;
        return docking_add_atom(reader, batch, atom);
    }
    /* Only the file's name tells a charge and a radius of two decimals from an occupancy and a B factor. */
    if (count < 2 || count > 3 || !text_is_real(words[1]) || (count == 3 && text_is_real(words[2])) ||
        (has_occupancy && !has_extension(reader, ".pqr")))
        return refuse_columns(reader);
    atom->charge = words[0];
    take_type(atom, count == 3 ? words[2] : NULL);
    return docking_add_atom(reader, batch, atom);
}

/* The chain is optional, so words are counted from the end. */
static bool read_words(DockingReader *reader, Molecules *batch, char *line)
{
    char *words[MOST_WORDS];
    int count = text_split(line + (text_is_record(line, "ATOM") ? 4 : 6), words, MOST_WORDS);
    if (count < 9 || count > MOST_WORDS)
        return refuse_columns(reader);
    const char *type = *words[count - 1] >= 'A' ? words[--count] : NULL;
    const bool is_pdbqt = type && strchr(words[count - 6], '.');
    const int x = count - (is_pdbqt ? 6 : 5);
    const bool follows_residue_number = x >= 4 && strpbrk(words[x - 1], "0123456789") && !strchr(words[x - 1], '.');
    if (!follows_residue_number || (!is_pdbqt && has_extension(reader, ".pdb")))
        return refuse_columns(reader);
    AtomWords atom = {
        words[1], {words[x], words[x + 1], words[x + 2]}, words[x + (is_pdbqt ? 5 : 3)], type, TYPES_AUTODOCK,
        words[2]};
    if (!is_pdbqt)
        take_type(&atom, type);
    return docking_add_atom(reader, batch, &atom);
}

static bool read_atom(DockingReader *reader, Molecules *batch, char *line)
{
    char copies[3][TEXT_FIELD_CAPACITY];
    AtomWords atom = {0};
    bool in_columns = strlen(line) >= OCCUPANCY_AT && line[X_AT - 1] == ' ' && (unsigned char)line[OCCUPANCY_AT] < '0';
    for (int axis = 0; axis < 3 && in_columns; axis++) {
        const int from = X_AT + axis * WIDTH;
        in_columns = line[from + 4] == '.' && (atom.position[axis] = text_field(line, from, WIDTH, copies[axis]));
    }
    reader->model_has_atoms = true;
    reader->flexible_atom_count += reader->in_flexible_residue;
    return reader->in_flexible_residue ||
           (in_columns ? read_columns(reader, batch, line, &atom) : read_words(reader, batch, line));
}

static void read_name(DockingReader *reader, const char *line)
{
    const char *text = text_skip_spaces(line + strlen("REMARK")), *equals = strchr(text, '=');
    if (text_is_record(line, "COMPND") && !strpbrk(text, ":;"))
        docking_set_name(reader, text);
    else if (equals && strncasecmp(text, "Name", 4) == 0 && text_skip_spaces(text + 4) == equals)
        docking_set_name(reader, equals + 1);
}

static bool check_model_ended(DockingReader *reader)
{
    return !reader->open_model ||
           text_fail_at(&reader->text, reader->open_model,
                        "this MODEL has no ENDMDL; add it, or copy the file again if it was cut short");
}

static bool read_other_record(DockingReader *reader, const char *line)
{
    if (text_is_record(line, "REMARK") || text_is_record(line, "COMPND")) {
        read_name(reader, line);
    } else if (text_is_record(line, "BEGIN_RES") || text_is_record(line, "END_RES")) {
        reader->in_flexible_residue = text_is_record(line, "BEGIN_RES");
    } else if (text_is_record(line, "MODEL")) {
        if (!check_model_ended(reader))
            return false;
        reader->open_model = reader->text.line;
        reader->model_has_atoms = reader->in_flexible_residue = false;
    } else if (text_is_record(line, "ENDMDL")) {
        if (reader->open_model && !reader->model_has_atoms)
            return text_fail_at(&reader->text, reader->open_model, "this MODEL has no atoms; remove it");
        reader->open_model = 0;
    }
    return true;
}

bool pdb_read_molecule(DockingReader *reader, Molecules *batch)
{
    const int first = batch->atom_count;
    for (char *line; (line = text_next_line(&reader->text));) {
        line = text_skip_spaces(line);
        if (text_is_record(line, "ATOM") || text_is_record(line, "HETATM")) {
            if (!read_atom(reader, batch, line))
                return false;
            continue;
        }
        if (reader->molecule_count == 0 && batch->atom_count == first && mol2_starts_molecule(line))
            return reader->is_mol2 = true;
        if (!read_other_record(reader, line))
            return false;
        const bool ends = text_is_record(line, "MODEL") || text_is_record(line, "ENDMDL") ||
                          (!reader->open_model && (text_is_record(line, "END") || text_is_record(line, "TORSDOF")));
        if (ends && batch->atom_count > first)
            return docking_end_molecule(reader, batch, first);
    }
    reader->ended = true;
    return check_model_ended(reader) && (batch->atom_count == first || docking_end_molecule(reader, batch, first));
}
