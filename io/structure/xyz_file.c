/* XYZ frames: a count, a header line and one row for each particle. */
#include <inttypes.h>
#include <string.h>

#include "io/structure/particle_list.h"
#include "io/structure/xyz_header.h"
#include "io/text/numbers.h"
#include "io/text/rows.h"
#include "io/text/words.h"
#include "md/model/elements.h"
#include "md/model/memory.h"

/* Å sqrt(u/eV), in fs. */
static const double ASE_TIME_UNIT = 10.18050567;

typedef struct {
    TextReader *reader;
    MdUnitSystem units;
    MdTeam *team;
    Structure *structure;
    XyzHeader header;
    bool has_unnamed_columns;
    char *words[XYZ_MAX_COLUMNS];
} XyzFile;

/* The field's words in the current row, or NULL. */
static char *const *words_of(const XyzFile *file, XyzField field)
{
    return file->header.column_of[field] < 0 ? NULL : file->words + file->header.column_of[field];
}

/* Leaves `values` alone if the file does not have the field. */
static bool read_field(XyzFile *file, XyzField field, const char *what, double *values, int count)
{
    char *const *words = words_of(file, field);
    for (int k = 0; words && k < count; k++)
        if (!text_real(file->reader, words[k], what, &values[k]))
            return false;
    return true;
}

static bool read_species(XyzFile *file, int32_t *species)
{
    MdSystem *system = &file->structure->system;
    char *const *symbol = words_of(file, XYZ_SPECIES), *const *type = words_of(file, XYZ_TYPE);
    const char *name = type ? *type : symbol ? *symbol : "";
    *species = md_species_named(system->species, system->species_count, name);
    if (*species >= 0)
        return true;
    if (system->species_count == MD_MAX_SPECIES)
        return text_fail(file->reader, "the file has more than %d species; check its columns", MD_MAX_SPECIES);
    *species = system->species_count++;
    MdSpecies *added = &system->species[*species];
    if (symbol && md_is_element(*symbol))
        snprintf(added->element, MD_NAME_CAPACITY, "%s", *symbol);
    return snprintf(added->name, MD_NAME_CAPACITY, "%s", name) < MD_NAME_CAPACITY ||
           text_fail(file->reader, "the species' name is longer than %d bytes", MD_NAME_CAPACITY - 1);
}

/* ASE writes masses only where they are not the element's. */
static bool read_momentum(XyzFile *file, Particle *particle)
{
    if (!words_of(file, XYZ_MOMENTUM) || words_of(file, XYZ_VELOCITY))
        return true;
    const MdSpecies *species = &file->structure->system.species[particle->species];
    const double mass = particle->mass > 0 ? particle->mass : md_element_mass(species->element);
    if (mass == 0)
        return text_fail(file->reader, "momenta need a mass, and '%s' is not an element; add a masses column",
                         species->name);
    if (!read_field(file, XYZ_MOMENTUM, "a momentum", particle->velocity, 3))
        return false;
    const double time_unit = file->units == MD_UNITS_REAL    ? ASE_TIME_UNIT
                             : file->units == MD_UNITS_METAL ? ASE_TIME_UNIT / 1000
                                                             : 1;
    for (int axis = 0; axis < 3; axis++)
        particle->velocity[axis] /= mass * time_unit;
    return true;
}

static bool read_particle(XyzFile *file, char *line, ParticleList *list)
{
    TextReader *reader = file->reader;
    const XyzHeader *header = &file->header;
    int count = text_split(line, file->words, XYZ_MAX_COLUMNS);
    if (count > header->column_count && header->column_count < XYZ_MAX_COLUMNS &&
        file->words[header->column_count][0] == '#')
        count = header->column_count;
    if (count < header->column_count || (count > header->column_count && header->has_properties))
        return text_fail(reader, "this row has %d column(s), but %s %d", count,
                         header->has_properties ? "Properties lists" : "a name and x, y, z make", header->column_count);
    file->has_unnamed_columns |= count > header->column_count;

    Particle particle = {.id = list->seen + 1};
    char *const *id = words_of(file, XYZ_ID);
    if ((id && !text_integer(reader, *id, "the id", 0, INT64_MAX, &particle.id)) ||
        !read_species(file, &particle.species) ||
        !read_field(file, XYZ_POSITION, "a coordinate", particle.position, 3) ||
        !read_field(file, XYZ_VELOCITY, "a velocity", particle.velocity, 3) ||
        !read_field(file, XYZ_CHARGE, "the charge", &particle.charge, 1) ||
        !read_field(file, XYZ_MASS, "the mass", &particle.mass, 1))
        return false;
    if (words_of(file, XYZ_MASS) && particle.mass <= 0)
        return text_fail(reader, "the mass is %g; it must be positive", particle.mass);
    return read_momentum(file, &particle) && particle_list_add(list, &particle);
}

static bool read_particles(XyzFile *file, ParticleList *list)
{
    for (int64_t k = 0; k < list->expected; k++) {
        char *line = text_next_filled_line(file->reader);
        if (!line)
            return text_fail(file->reader,
                             "the file ends after %" PRId64 " of %" PRId64 " particles; it is cut off, "
                             "the count is wrong, or the comment line after the count is missing",
                             k, list->expected);
        if (!read_particle(file, line, list))
            return false;
    }
    return particle_list_sort(list);
}

/* Replaces the structure with the frame that starts with `row`. */
static bool read_frame(XyzFile *file, const TextRow *row)
{
    TextReader *reader = file->reader;
    Structure *structure = file->structure;
    int64_t count;
    if (row->count != 1)
        return text_fail(reader, "expected the end of the file or another frame's count; are there more particles "
                                 "than the count says?");
    if (!text_integer(reader, row->words[0], "the count of particles", 1, MD_MAX_PARTICLES, &count) ||
        !xyz_read_header(reader, &file->header))
        return false;
    structure_free(structure);
    ParticleList list = particle_list_start(&structure->system, file->team, count, reader);
    structure->format = STRUCTURE_XYZ;
    structure->has_velocities = words_of(file, XYZ_VELOCITY) || words_of(file, XYZ_MOMENTUM);
    structure->system.species = md_allocate(MD_MAX_SPECIES, sizeof(MdSpecies), "species", reader->err);
    const bool done = structure->system.species && read_particles(file, &list) &&
                      xyz_set_box(reader, &file->header, file->units, structure);
    particle_list_free(&list);
    return done;
}

bool xyz_read(TextReader *reader, StructureOptions options, Structure *structure, MdError *warnings)
{
    XyzFile file = {.reader = reader, .units = options.units, .team = options.team, .structure = structure};
    int64_t frames = 0;
    for (TextRow row; text_next_row(reader, &row); frames++)
        if (!read_frame(&file, &row))
            return false;
    if (reader->failed || frames == 0)
        return text_fail(reader, "the file is empty");
    if (frames > 1)
        md_fail(warnings, MD_BAD_INPUT, "%s:%" PRId64 ": the last of the file's %" PRId64 " frames is used",
                reader->path, file.header.line - 1, frames);
    if (file.has_unnamed_columns)
        md_fail(warnings, MD_BAD_INPUT, "%s:%" PRId64 ": columns after x, y, z are ignored; name them in Properties",
                reader->path, file.header.line);
    return true;
}
