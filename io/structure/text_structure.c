/* Picks the reader or the writer of a text file. */
#include <locale.h>
#include <string.h>

#include "io/structure/coordinates_writer.h"
#include "io/structure/other_formats.h"
#include "io/structure/velocity_units.h"
#include "io/structure/writers.h"
#include "io/text/atomic_file.h"
#include "io/text/numbers.h"
#include "io/text/words.h"

/* XYZ starts with a count alone. So may a data file's title, but then a header follows. */
static bool is_xyz(TextReader *reader)
{
    TextRow row;
    int64_t count;
    if (!text_next_row(reader, &row) || row.count != 1 || !text_to_integer(row.words[0], &count))
        return false;
    text_next_line(reader);
    return !text_next_row(reader, &row) || !data_is_header_row(&row);
}

/* `real` and `metal` share lengths, masses and charges, and the readers have converted the velocities. */
static bool check_units(const char *path, StructureOptions options, Structure *structure, MdError *err)
{
    const MdUnitSystem noted = structure_noted_units(path, options.units);
    if (noted == options.units || options.overrules_units)
        return true;
    structure->has_foreign_energies = is_in_angstroms(noted) && is_in_angstroms(options.units);
    return structure->has_foreign_energies ||
           md_fail(err, MD_BAD_INPUT,
                   "%s says in its first two lines that it is in %s units, but the run is in %s units; change `units`, "
                   "or, if its numbers are right as they stand, correct or remove those words",
                   path, md_units(noted)->name, md_units(options.units)->name);
}

bool structure_read_text(const char *path, StructureOptions options, Structure *structure, MdError *warnings,
                         MdError *err)
{
    TextReader reader;
    const bool xyz = text_open(&reader, path, err) && is_xyz(&reader);
    text_close(&reader);
    const bool done = !reader.failed && (xyz || check_not_other_text(path, err)) && text_open(&reader, path, err) &&
                      (xyz ? xyz_read : data_read)(&reader, options, structure, warnings);
    text_close(&reader);
    return done && check_units(path, options, structure, err);
}

bool structure_names_data_file(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && text_same_letters(extension, ".data");
}

bool structure_can_write(const char *path, const MdSystem *system, const TypeTables *types, MdUnitSystem units,
                         MdError *err)
{
    if (coordinates_format(path))
        return coordinates_can_write(coordinates_format(path), &system->box, units, err);
    double type_mass[MD_MAX_SPECIES] = {0};
    return !structure_names_data_file(path) || (data_can_hold(types, err) && data_type_masses(system, type_mass, err));
}

static bool write_text(FILE *stream, const char *path, const MdSystem *system, const TypeTables *types,
                       const FrameFields *fields, MdUnitSystem units, MdError *err)
{
    const CoordinatesFormat *format = coordinates_format(path);
    if (!format && !structure_names_data_file(path))
        return xyz_write_frame(stream, system, fields, units, err);
    return (format ? coordinates_write(stream, format, system, fields, units, err)
                   : data_write(stream, system, types, units, err)) ||
           md_fail_within(err, "cannot write %s", path);
}

bool structure_write(const char *path, const MdSystem *system, const TypeTables *types, const double (*force)[3],
                     const uint8_t *is_fixed, MdUnitSystem units, MdError *err)
{
    const FrameFields fields = {.has_velocities = true, .force = force, .is_fixed = is_fixed};
    AtomicFile file;
    if (!atomic_file_open_at_root(&file, system->comm, path, err))
        return false;
    /* A program that embeds this one may have chosen a decimal comma. */
    const locale_t with_point = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0), before = uselocale(with_point);
    const bool written = write_text(file.stream, path, system, types, &fields, units, err);
    uselocale(before);
    if (with_point)
        freelocale(with_point);
    if (written)
        return atomic_file_commit(&file, err);
    atomic_file_abandon(&file);
    return false;
}
