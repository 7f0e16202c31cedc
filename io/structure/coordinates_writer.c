#include "io/structure/coordinates_writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/parallel/to_root.h"
#include "io/structure/coordinate_formats.h"
#include "io/structure/velocity_units.h"
#include "io/text/words.h"
#include "md/model/memory.h"
#include "md/model/molecule_images.h"
#include "md/model/tensor.h"

#define TITLE "Written by mdrun"

/* A system as these formats hold it: in Å and ps, with an upright box at the origin. */
typedef struct {
    FILE *stream;
    const MdSystem *system;
    bool has_box;
    MdBox box;
    double time;
    double (*position)[3], (*velocity)[3]; /* The latter may be NULL. */
    MdError *err;
} Sheet;

struct CoordinatesFormat {
    const char *extension, *name;
    double velocity_unit; /* 0 if it has no velocities. */
    double length_unit;
    double speed_limit; /* In the format's unit. */
    bool (*write)(Sheet *sheet);
};

/* In the format's unit, any of them has room for four digits before the point, or a sign and three. */
static const double POSITION_LIMIT = 9999.999;

static bool put_rows(Sheet *sheet, RowPrinter *print, void *context)
{
    return to_root_as_text(sheet->system->comm, sheet->stream, sheet->system->count, print, context, sheet->err);
}

/* Three lengths, and three angles in degrees. */
static void find_cell(const MdBox *box, double cell[6])
{
    for (int k = 0; k < 3; k++) {
        const double *a = box->edge[(k + 1) % 3], *b = box->edge[(k + 2) % 3];
        cell[k] = length3(box->edge[k]);
        cell[3 + k] = acos(dot3(a, b) / (length3(a) * length3(b))) * 180 / M_PI;
    }
}

/* Columns count bytes, so only ASCII is safe in them. */
static void set_word(char *word, size_t capacity, const char *text)
{
    snprintf(word, capacity, "%.*s", (int)capacity - 1, *text ? text : "X");
    for (; *word; word++)
        if ((unsigned char)*word <= ' ' || (unsigned char)*word > '~')
            *word = '_';
}

/* A particle with no name is called after its species. Its molecule is its residue, or else it is one itself. */
static MdAtomName name_of(const MdSystem *system, int64_t k)
{
    const MdSpecies *species = &system->species[system->species_of[k]];
    const MdAtomName *given = writer_atom_name(system, k);
    const bool is_number = species->name[strspn(species->name, "0123456789")] == '\0';
    const char *kind = is_number && writer_element(species) ? writer_element(species) : species->name;
    const bool is_in_molecule = system->molecule && system->molecule[k] > 0;
    const int64_t number = is_in_molecule ? system->molecule[k] : system->first + k + 1;
    MdAtomName name = {.residue_number = given ? given->residue_number : (int32_t)(number % 1000000000)};
    set_word(name.atom, sizeof name.atom, given ? given->atom : kind);
    set_word(name.residue, sizeof name.residue, given ? given->residue : is_in_molecule ? "MOL" : kind);
    return name;
}

static void put_pdb_atom(FILE *out, int64_t k, void *context)
{
    const Sheet *sheet = context;
    const MdSystem *system = sheet->system;
    const MdAtomName name = name_of(system, k);
    const char *element = writer_element(&system->species[system->species_of[k]]);
    const char symbol[3] = {element ? element[0] : '\0', element && element[1] ? (char)(element[1] - 'a' + 'A') : '\0'};
    /* An element of one letter stands in the name's second column: " CA " is carbon, and "CA  " calcium. */
    const int indent = strlen(name.atom) < 4 && !symbol[1];
    const double *x = sheet->position[k];
    fprintf(out, "ATOM  %5d %*s%-*.4s %3.4s%*s%4d    %8.3f%8.3f%8.3f  1.00  0.00          %2s\n",
            (int)((system->first + k + 1) % 100000), indent, "", 4 - indent, name.atom, name.residue,
            strlen(name.residue) < 4 ? 2 : 1, "", name.residue_number % 10000, x[0], x[1], x[2], symbol);
    if (system->names && system->molecule && k + 1 < system->count && system->molecule[k + 1] != system->molecule[k])
        fputs("TER\n", out);
}

static bool write_pdb(Sheet *sheet)
{
    fputs("TITLE     " TITLE "\n", sheet->stream);
    if (sheet->has_box) {
        double cell[6];
        find_cell(&sheet->box, cell);
        fprintf(sheet->stream, "CRYST1%9.3f%9.3f%9.3f%7.2f%7.2f%7.2f P 1           1\n", cell[0], cell[1], cell[2],
                cell[3], cell[4], cell[5]);
    }
    const bool written = put_rows(sheet, put_pdb_atom, sheet);
    fputs("END\n", sheet->stream);
    return written;
}

static void put_gro_atom(FILE *out, int64_t k, void *context)
{
    const Sheet *sheet = context;
    const MdAtomName name = name_of(sheet->system, k);
    const double *x = sheet->position[k];
    fprintf(out, "%5d%-5.5s%5.5s%5d%8.3f%8.3f%8.3f", name.residue_number % 100000, name.residue, name.atom,
            (int)((sheet->system->first + k + 1) % 100000), x[0], x[1], x[2]);
    for (int axis = 0; sheet->velocity && axis < 3; axis++)
        fprintf(out, "%8.4f", sheet->velocity[k][axis]);
    fputc('\n', out);
}

static bool write_gro(Sheet *sheet)
{
    fprintf(sheet->stream, TITLE "\n%5lld\n", (long long)md_system_total(sheet->system));
    const bool written = put_rows(sheet, put_gro_atom, sheet);
    const MdBox *box = &sheet->box;
    const bool is_tilted = box->edge[1][0] != 0 || box->edge[2][0] != 0 || box->edge[2][1] != 0;
    for (int k = 0; k < (is_tilted ? 9 : 3); k++)
        fprintf(sheet->stream, " %9.5f", box->edge[GRO_BOX_ORDER[k][0]][GRO_BOX_ORDER[k][1]] / ANGSTROMS_PER_NM);
    fputc('\n', sheet->stream);
    return written;
}

typedef struct {
    const MdSystem *system;
    double (*vectors)[3];
} Vectors;

static void put_rst7_vector(FILE *out, int64_t k, void *context)
{
    const Vectors *list = context;
    const int64_t number = list->system->first + k + 1;
    const double *v = list->vectors[k];
    fprintf(out, "%12.7f%12.7f%12.7f%s", v[0], v[1], v[2],
            number % 2 == 0 || number == md_system_total(list->system) ? "\n" : "");
}

static bool write_rst7(Sheet *sheet)
{
    fprintf(sheet->stream, TITLE "\n%5lld%15.7E\n", (long long)md_system_total(sheet->system), sheet->time);
    if (!put_rows(sheet, put_rst7_vector, &(Vectors){sheet->system, sheet->position}) ||
        (sheet->velocity && !put_rows(sheet, put_rst7_vector, &(Vectors){sheet->system, sheet->velocity})))
        return false;
    if (sheet->has_box) {
        double cell[6];
        find_cell(&sheet->box, cell);
        for (int k = 0; k < 6; k++)
            fprintf(sheet->stream, "%12.7f%s", cell[k], k == 5 ? "\n" : "");
    }
    return true;
}

const CoordinatesFormat *coordinates_format(const char *path)
{
    static const CoordinatesFormat FORMATS[] = {
        {".pdb", "a PDB file", 0, 1, 0, write_pdb},
        {".gro", "a GRO file", ANGSTROMS_PER_NM, ANGSTROMS_PER_NM, 99.9999, write_gro},
        {".rst7", "an rst7 file", AMBER_VELOCITY_UNIT, 1, 999.9999, write_rst7},
    };
    const char *extension = strrchr(path, '.');
    for (size_t k = 0; extension && k < sizeof FORMATS / sizeof *FORMATS; k++)
        if (text_same_letters(extension, FORMATS[k].extension))
            return &FORMATS[k];
    return NULL;
}

static bool has_box(const MdBox *box)
{
    return box->boundary[0] != MD_OPEN || box->boundary[1] != MD_OPEN || box->boundary[2] != MD_OPEN;
}

bool coordinates_can_write(const CoordinatesFormat *format, const MdBox *box, MdUnitSystem units, MdError *err)
{
    if (!is_in_angstroms(units))
        return md_fail(err, MD_BAD_INPUT, "%s needs `real` or `metal` units, not `%s`; write .xyz or .data instead",
                       format->name, md_units(units)->name);
    for (int edge = 0; edge < 3; edge++)
        if (!(length3(box->edge[edge]) < POSITION_LIMIT * format->length_unit))
            return md_fail(err, MD_BAD_INPUT, "%s has no room for a box of %g Å; write .xyz or .data instead",
                           format->name, length3(box->edge[edge]));
    return true;
}

/* Brings each molecule's centre into the box. */
static bool wrap_molecules(MdSystem *system, const MdJoint *joints, MdError *err)
{
    double(*sums)[4] = md_allocate(system->count, sizeof *sums, "joining molecules", err); /* Fractions; a count. */
    if (!sums)
        return false;
    for (int64_t k = 0; k < system->count; k++) {
        double fraction[4] = {[3] = 1};
        md_box_fraction(&system->box, system->position[k], fraction);
        for (int part = 0; part < 4; part++)
            sums[joints[k].parent][part] += fraction[part];
    }
    for (int64_t k = 0; k < system->count; k++) {
        const double *sum = sums[joints[k].parent];
        double boxes[3];
        /* The margin keeps a particle on the lower face there, whichever way its fraction was rounded. */
        for (int edge = 0; edge < 3; edge++)
            boxes[edge] = system->box.boundary[edge] == MD_PERIODIC ? -floor(sum[edge] / sum[3] + 1e-6) : 0;
        md_move_by_boxes(&system->box, boxes, system->position[k]);
    }
    free(sums);
    return true;
}

static bool place_molecules(Sheet *sheet, bool keeps_images)
{
    MdSystem placed = *sheet->system;
    placed.position = memcpy(sheet->position, placed.position, placed.count * sizeof *placed.position);
    MdJoint *joints = md_find_finite_joints(&placed, sheet->err);
    for (int64_t k = 0; joints && k < placed.count; k++)
        md_move_by_boxes(&placed.box, joints[k].boxes, placed.position[k]);
    const bool done = joints && (keeps_images || wrap_molecules(&placed, joints, sheet->err));
    free(joints);
    return done;
}

/* Turns and scales the vectors, and refuses any that would spill out of their columns. */
static bool convert(Sheet *sheet, const CoordinatesFormat *format, MdUnitSystem units)
{
    const MdSystem *system = sheet->system;
    double rotation[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    if (sheet->has_box)
        md_box_upright(&system->box, sheet->box.edge, rotation);
    const double per_ps = units == MD_UNITS_REAL ? FS_PER_PS : 1;
    sheet->time /= per_ps;
    int64_t fits[2] = {true, true};
    for (int64_t k = 0; k < system->count; k++) {
        double from_origin[3], *x = sheet->position[k];
        for (int axis = 0; axis < 3; axis++)
            from_origin[axis] = x[axis] - (sheet->has_box ? system->box.origin[axis] : 0);
        rotate((const double(*)[3])rotation, from_origin, 1 / format->length_unit, x);
        if (sheet->velocity)
            rotate((const double(*)[3])rotation, system->velocity[k], per_ps / format->velocity_unit,
                   sheet->velocity[k]);
        for (int axis = 0; axis < 3; axis++) {
            fits[0] &= x[axis] < POSITION_LIMIT && x[axis] > -999.999;
            fits[1] &= !sheet->velocity || fabs(sheet->velocity[k][axis]) < format->speed_limit;
        }
    }
    return md_comm_least(system->comm, fits, 2, sheet->err) &&
           ((fits[0] && fits[1]) ||
            md_fail(sheet->err, MD_BAD_INPUT, "a particle is too %s for the columns of %s; write .xyz or .data instead",
                    fits[0] ? "fast" : "far out", format->name));
}

bool coordinates_write(FILE *stream, const CoordinatesFormat *format, const MdSystem *system, const FrameFields *fields,
                       MdUnitSystem units, MdError *err)
{
    const bool has_velocities = fields->has_velocities && format->velocity_unit > 0;
    Sheet sheet = {
        .stream = stream, .system = system, .has_box = has_box(&system->box), .time = fields->time, .err = err};
    const bool written =
        coordinates_can_write(format, &system->box, units, err) &&
        (sheet.position = md_allocate(system->count, sizeof *sheet.position, "positions", err)) &&
        (!has_velocities || (sheet.velocity = md_allocate(system->count, sizeof *sheet.velocity, "velocities", err))) &&
        place_molecules(&sheet, fields->keeps_images) && convert(&sheet, format, units) && format->write(&sheet);
    free(sheet.position);
    free(sheet.velocity);
    return written;
}
