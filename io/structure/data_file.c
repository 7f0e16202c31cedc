/* Walks the sections of a data file. */
#include "io/structure/data_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/structure/velocity_units.h"
#include "io/text/numbers.h"
#include "io/text/words.h"
#include "md/model/memory.h"

static const DataSection SECTIONS[] = {
    {"Atoms", DATA_ATOMS, data_begin_atoms, data_read_atom, data_finish_atoms},
    {"Velocities", DATA_ATOMS, .read_row = data_read_velocity},
    {"Masses", DATA_ATOM_TYPES, data_begin_masses, .read_row = data_read_mass},
    {"Atom Type Labels", DATA_ATOM_TYPES, .read_row = data_read_label},
    {"Pair Coeffs", DATA_ATOM_TYPES, data_begin_coeffs, .read_row = data_read_coeffs},
    {"PairIJ Coeffs", DATA_TYPE_PAIRS, data_begin_coeffs, .read_row = data_read_coeffs},
    {"Bonds", DATA_BONDS, .read_row = data_read_bonded},
    {"Angles", DATA_ANGLES, .read_row = data_read_bonded},
    {"Dihedrals", DATA_DIHEDRALS, .read_row = data_read_bonded},
    {"Impropers", DATA_IMPROPERS, .read_row = data_read_bonded},
    {"Bond Coeffs", DATA_BOND_TYPES, data_begin_coeffs, .read_row = data_read_coeffs},
    {"Angle Coeffs", DATA_ANGLE_TYPES, data_begin_coeffs, .read_row = data_read_coeffs},
    {"Dihedral Coeffs", DATA_DIHEDRAL_TYPES, data_begin_coeffs, .read_row = data_read_coeffs},
    {"Improper Coeffs", DATA_IMPROPER_TYPES, data_begin_coeffs, .read_row = data_read_coeffs},
    {"Bond Type Labels", DATA_BOND_TYPES, .read_row = data_read_bonded_label},
    {"Angle Type Labels", DATA_ANGLE_TYPES, .read_row = data_read_bonded_label},
    {"Dihedral Type Labels", DATA_DIHEDRAL_TYPES, .read_row = data_read_bonded_label},
    {"Improper Type Labels", DATA_IMPROPER_TYPES, .read_row = data_read_bonded_label},
};

enum { SECTION_COUNT = sizeof SECTIONS / sizeof *SECTIONS };

static const DataSection *find_section(const TextRow *row)
{
    if (row->words[0][0] <= '9')
        return NULL;
    for (const DataSection *section = SECTIONS; section < SECTIONS + SECTION_COUNT; section++)
        if (text_row_ends_with(row, 0, section->heading))
            return section;
    return NULL;
}

static bool not_a_heading(DataFile *file)
{
    const TextRow *row = &file->row;
    const DataSection *last = file->section;
    double number;
    if (last && row->count > 1 && text_to_real(row->words[row->count > 2 ? 2 : 1], &number))
        return text_fail(file->reader, "%s has more rows than the header's %" PRId64 " %s; correct the count",
                         last->heading, file->counts[last->rows], data_count_name(last->rows));
    if (text_row_ends_with(row, 0, "CMAP"))
        return data_refuse_cmap(file);
    const bool is_coeffs = row->count == 2 && text_same_letters(row->words[1], "Coeffs");
    return text_fail(file->reader, "'%.40s%s%.40s' is not a supported section of a data file%s; remove it",
                     row->words[0], row->count > 1 ? " " : "", row->count > 1 ? row->words[1] : "",
                     is_coeffs ? " (class2 force fields are not supported)" : "");
}

static bool read_section(DataFile *file, const DataSection *section)
{
    file->section = section;
    free(file->is_listed);
    file->is_listed = NULL;
    if (section->begin && !section->begin(file))
        return false;
    const int64_t count = file->counts[section->rows];
    for (int64_t k = 0; k < count; k++) {
        if (!text_next_row(file->reader, &file->row) || find_section(&file->row))
            return text_fail(file->reader,
                             "%s ends after %" PRId64 " row(s), but the header has %" PRId64
                             " %s; the file is cut off or the count is wrong",
                             section->heading, k, count, data_count_name(section->rows));
        if (!section->read_row(file))
            return false;
    }
    return !section->finish || section->finish(file);
}

static bool check_complete(DataFile *file, const int64_t *line_of)
{
    for (int k = 0; k < SECTION_COUNT; k++) {
        const DataCount rows = SECTIONS[k].rows;
        const bool is_needed = rows <= DATA_IMPROPERS && SECTIONS[k].read_row != data_read_velocity;
        if (is_needed && file->counts[rows] > 0 && line_of[k] == 0)
            return text_fail(file->reader, "the file ends with no %s section, but the header has %" PRId64 " %s",
                             SECTIONS[k].heading, file->counts[rows], data_count_name(rows));
    }
    return true;
}

static bool read_sections(DataFile *file)
{
    int64_t line_of[SECTION_COUNT] = {0};
    for (bool more = file->row.count > 0; more; more = text_next_row(file->reader, &file->row)) {
        const DataSection *section = find_section(&file->row);
        if (!section)
            return not_a_heading(file);
        if (line_of[section - SECTIONS] > 0)
            return text_fail(file->reader, "%s stands on line %" PRId64 " already; remove one", section->heading,
                             line_of[section - SECTIONS]);
        line_of[section - SECTIONS] = file->reader->line;
        if (!read_section(file, section))
            return false;
    }
    return !file->reader->failed && check_complete(file, line_of);
}

static bool number_species(DataFile *file)
{
    MdSystem *system = &file->structure->system;
    system->species = md_allocate(file->counts[DATA_ATOM_TYPES], sizeof(MdSpecies), "species", file->reader->err);
    if (!system->species)
        return false;
    system->species_count = (int)file->counts[DATA_ATOM_TYPES];
    for (int k = 0; k < system->species_count; k++)
        snprintf(system->species[k].name, MD_NAME_CAPACITY, "%d", k + 1);
    return true;
}

static bool bonded_are_allowed(const DataFile *file)
{
    for (MdBondedKind kind = 0; file->options.comm && kind < MD_BONDED_KINDS; kind++)
        if (file->counts[DATA_BONDS + kind] > 0)
            return structure_refuse_bonded(file->reader->path, kind, file->reader->err);
    return true;
}

bool data_read(TextReader *reader, StructureOptions options, Structure *structure, MdError *warnings)
{
    structure->format = STRUCTURE_DATA;
    DataFile file = {.reader = reader, .options = options, .structure = structure, .warnings = warnings};
    const bool done =
        data_read_header(&file) && bonded_are_allowed(&file) && number_species(&file) && read_sections(&file);
    MdSystem *system = &structure->system;
    for (int64_t k = 0; done && k < system->count; k++)
        system->mass[k] = file.type_mass[system->species_of[k]];
    free(file.is_listed);
    particle_list_free(&file.particles);
    return done && settle_velocity_units(reader, options, RUNS_UNIT, structure, warnings);
}
