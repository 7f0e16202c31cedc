/* Writes a system as extended XYZ or as LAMMPS data, with numbers that read back to the same bits. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/structure/formats.h"
#include "io/team/to_leader.h"
#include "md/model/elements.h"
#include "md/model/link_styles.h"
#include "md/model/tensor.h"
#include "md/model/terms.h"

static void put_vector(FILE *stream, const double v[3])
{
    fprintf(stream, " %.17g %.17g %.17g", v[0], v[1], v[2]);
}

/* For numbers that someone typed: 39.948 and not 39.948000000000002. */
static void put_number(FILE *stream, const char *before, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value)
        snprintf(text, sizeof text, "%.17g", value);
    fprintf(stream, "%s%s", before, text);
}

/* A name stays one word on one line, so that it can never be taken for a column or a row. */
static void put_name(FILE *stream, const char *name)
{
    fputs(name[0] ? " " : " _", stream);
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        const bool is_no_break_space = c[0] == 0xC2 && c[1] == 0xA0;
        c += is_no_break_space;
        fputc(*c <= ' ' || is_no_break_space ? '_' : *c, stream);
    }
}

static int64_t count_nonzero(const double *values, int64_t count)
{
    int64_t nonzero = 0;
    for (int64_t k = 0; k < count; k++)
        nonzero += values[k] != 0;
    return nonzero;
}

static void put_xyz_box(FILE *stream, const MdBox *box)
{
    for (int k = 0; k < 9; k++)
        put_number(stream, k == 0 ? "Lattice=\"" : " ", box->edge[k / 3][k % 3]);
    if (count_nonzero(box->origin, 3) > 0)
        for (int axis = 0; axis < 3; axis++)
            put_number(stream, axis == 0 ? "\" Origin=\"" : " ", box->origin[axis]);
    for (int edge = 0; edge < 3; edge++)
        fprintf(stream, "%s%c", edge == 0 ? "\" pbc=\"" : " ", box->boundary[edge] == MD_PERIODIC ? 'T' : 'F');
    fputc('"', stream);
}

/* What the rows of a file hold, which rests on the particles of all ranks. */
typedef struct {
    const MdSystem *system;
    bool with_masses, with_charges, with_ids, with_molecules;
    int64_t id_shift; /* XYZ ids may start at 0, but LAMMPS's may not. */

    const double (*force)[3];
    const char *symbol[MD_MAX_SPECIES];
    double rotation[3][3];
} Layout;

static bool lay_out(const MdSystem *system, Layout *layout, MdError *err)
{
    enum { MASSES, NO_CHARGES, PLAIN_IDS, NO_MOLECULES, NO_ID_ZERO, QUESTION_COUNT };
    const int64_t count = system->count, first = system->first, *id = system->id;
    int64_t all_have[QUESTION_COUNT] = {
        [MASSES] = count_nonzero(system->mass, count) == count,
        [NO_CHARGES] = count_nonzero(system->charge, count) == 0,
        [PLAIN_IDS] = count == 0 || (id[0] == first + 1 && id[count - 1] == first + count),
        [NO_MOLECULES] = !system->molecule && !md_system_has_links(system),
        [NO_ID_ZERO] = count == 0 || first > 0 || id[0] != 0,
    };
    const bool agreed = md_team_least(system->team, all_have, QUESTION_COUNT, err);
    *layout = (Layout){.system = system,
                       .with_masses = all_have[MASSES],
                       .with_charges = !all_have[NO_CHARGES],
                       .with_ids = !all_have[PLAIN_IDS],
                       .with_molecules = !all_have[NO_MOLECULES],
                       .id_shift = !all_have[NO_ID_ZERO]};
    return agreed;
}

static bool put_rows(FILE *stream, Layout *layout, RowPrinter *print, MdError *err)
{
    return to_leader_as_text(layout->system->team, stream, layout->system->count, print, layout, err);
}

static void put_xyz_row(FILE *stream, int64_t k, void *context)
{
    const Layout *layout = context;
    const MdSystem *system = layout->system;
    fputs(layout->symbol[system->species_of[k]], stream);
    put_name(stream, system->species[system->species_of[k]].name);
    put_vector(stream, system->position[k]);
    put_vector(stream, system->velocity[k]);
    if (layout->force)
        put_vector(stream, layout->force[k]);
    if (layout->with_masses)
        put_number(stream, " ", system->mass[k]);
    if (layout->with_charges)
        put_number(stream, " ", system->charge[k]);
    if (layout->with_ids)
        fprintf(stream, " %" PRId64, system->id[k]);
    fputc('\n', stream);
}

bool xyz_write(FILE *stream, const MdSystem *system, const double (*force)[3], MdUnitSystem units, MdError *err)
{
    Layout layout;
    if (!lay_out(system, &layout, err))
        return false;
    layout.force = force;
    for (int k = 0; k < system->species_count; k++) {
        const MdSpecies *species = &system->species[k];
        const char *element = species->element[0] ? species->element : species->name;
        layout.symbol[k] = md_is_element(element) ? element : "X";
    }

    fprintf(stream, "%" PRId64 "\n", md_system_total(system));
    put_xyz_box(stream, &system->box);
    fprintf(stream, " Properties=species:S:1:type:S:1:pos:R:3:vel:R:3%s%s%s%s units=%s\n", force ? ":forces:R:3" : "",
            layout.with_masses ? ":masses:R:1" : "", layout.with_charges ? ":initial_charges:R:1" : "",
            layout.with_ids ? ":id:I:1" : "", md_units(units)->name);
    return put_rows(stream, &layout, put_xyz_row, err);
}

static bool match_type_masses(const MdSystem *system, double *type_mass, MdError *err)
{
    for (int64_t k = 0; k < system->count; k++) {
        const int species = system->species_of[k];
        if (type_mass[species] != 0 && type_mass[species] != system->mass[k])
            return md_fail(err, MD_BAD_INPUT,
                           "a data file has one mass for each type, but those of species '%s' "
                           "differ; write .xyz instead",
                           system->species[species].name);
        type_mass[species] = system->mass[k];
    }
    return true;
}

/* The second pass holds each rank's masses against those of the others. */
bool data_type_masses(const MdSystem *system, double *type_mass, MdError *err)
{
    return match_type_masses(system, type_mass, err) &&
           md_team_combine(system->team, MD_GREATEST, type_mass, system->species_count, err) &&
           match_type_masses(system, type_mass, err);
}

/* Names go in comments, since LAMMPS before 2023 refuses a file with type labels. */
static void put_masses(FILE *stream, const MdSystem *system, const double *type_mass)
{
    fputs("\nMasses # " DATA_NAMED_MASSES "\n\n", stream);
    for (int k = 0; k < system->species_count; k++) {
        const MdSpecies *species = &system->species[k];
        fprintf(stream, "%d", k + 1);
        put_number(stream, " ", type_mass[k] > 0 ? type_mass[k] : 1); /* A type with no atoms needs one too. */
        fputs(" #", stream);
        put_name(stream, species->name);
        if (species->element[0] && strcmp(species->element, species->name) != 0)
            put_name(stream, species->element);
        fputc('\n', stream);
    }
}

/* LAMMPS needs a along x and b in the xy plane; `rotation` takes vectors there. */
static void put_data_box(FILE *stream, const MdBox *box, double rotation[3][3])
{
    double edge[3][3], origin[3];
    md_box_upright(box, edge, rotation);
    rotate((const double(*)[3])rotation, box->origin, 1, origin);
    for (int axis = 0; axis < 3; axis++) {
        put_number(stream, "", origin[axis]);
        put_number(stream, " ", origin[axis] + edge[axis][axis]);
        fprintf(stream, " %clo %chi\n", "xyz"[axis], "xyz"[axis]);
    }
    const double tilts[3] = {edge[1][0], edge[2][0], edge[2][1]};
    if (count_nonzero(tilts, 3) == 0)
        return;
    for (int k = 0; k < 3; k++)
        put_number(stream, k == 0 ? "" : " ", tilts[k]);
    fputs(" xy xz yz\n", stream);
}

static void end_with_rotated(FILE *stream, double rotation[3][3], const double v[3])
{
    double upright[3];
    rotate((const double(*)[3])rotation, v, 1, upright);
    put_vector(stream, upright);
    fputc('\n', stream);
}

static void put_counts(FILE *stream, const MdSystem *system)
{
    fprintf(stream, "%" PRId64 " atoms\n%d atom types\n", md_system_total(system), system->species_count);
    for (MdLinkKind kind = 0; kind < MD_LINK_KINDS; kind++)
        if (system->links[kind].type_count > 0)
            fprintf(stream, "%" PRId64 " %s\n%d %s types\n", system->links[kind].count, md_link_names(kind).several,
                    system->links[kind].type_count, md_link_names(kind).one);
    fputc('\n', stream);
}

static void put_coeffs(FILE *stream, const char *title, const CoeffsTable *table, bool by_pair)
{
    fprintf(stream, "\n%s Coeffs%s%s\n\n", title, table->style_hint[0] ? " # " : "", table->style_hint);
    for (const CoeffsRow *row = table->rows; row < table->rows + table->count; row++) {
        fprintf(stream, "%d", (row->a < row->b ? row->a : row->b) + 1);
        if (by_pair)
            fprintf(stream, " %d", (row->a < row->b ? row->b : row->a) + 1);
        for (int k = 0; k < row->count; k++)
            put_number(stream, " ", row->values[k]);
        fputc('\n', stream);
    }
}

static void put_types(FILE *stream, const MdSystem *system, const TypeTables *types)
{
    /* A section must be complete, which it no longer is once an input has added species. */
    const CoeffsTable *pairs = &types->coeffs[PAIR_COEFFS_TABLE];
    bool by_pair = false;
    for (int k = 0; k < pairs->count; k++)
        by_pair |= pairs->rows[k].a != pairs->rows[k].b;
    if (pairs->count == (by_pair ? md_pair_count(system->species_count) : system->species_count))
        put_coeffs(stream, by_pair ? "PairIJ" : "Pair", pairs, by_pair);
    for (MdLinkKind kind = 0; kind < MD_LINK_KINDS; kind++)
        if (types->coeffs[kind].count > 0)
            put_coeffs(stream, md_link_names(kind).title, &types->coeffs[kind], false);
}

static void put_links(FILE *stream, const MdSystem *system, MdLinkKind kind)
{
    const MdLinks *links = &system->links[kind];
    if (links->count > 0)
        fprintf(stream, "\n%ss\n\n", md_link_names(kind).title);
    for (int64_t k = 0; k < links->count && !ferror(stream); k++) {
        fprintf(stream, "%" PRId64 " %d", k + 1, links->links[k].type + 1);
        for (int place = 0; place < md_link_size(kind); place++)
            fprintf(stream, " %" PRId64, system->id[links->links[k].particle[place]]);
        fputc('\n', stream);
    }
}

static void put_atom_row(FILE *stream, int64_t k, void *context)
{
    Layout *layout = context;
    const MdSystem *system = layout->system;
    fprintf(stream, "%" PRIu64, (uint64_t)system->id[k] + layout->id_shift);
    if (layout->with_molecules)
        fprintf(stream, " %" PRId64, system->molecule ? system->molecule[k] : 0);
    fprintf(stream, " %d", system->species_of[k] + 1);
    if (layout->with_charges)
        put_number(stream, " ", system->charge[k]);
    end_with_rotated(stream, layout->rotation, system->position[k]);
}

static void put_velocity_row(FILE *stream, int64_t k, void *context)
{
    Layout *layout = context;
    fprintf(stream, "%" PRIu64, (uint64_t)layout->system->id[k] + layout->id_shift);
    end_with_rotated(stream, layout->rotation, layout->system->velocity[k]);
}

bool data_write(FILE *stream, const MdSystem *system, const TypeTables *types, MdUnitSystem units, MdError *err)
{
    Layout layout;
    double type_mass[MD_MAX_SPECIES] = {0};
    if (!lay_out(system, &layout, err) || (layout.with_masses && !data_type_masses(system, type_mass, err)))
        return false;

    fprintf(stream, "LAMMPS data file from mdrun, units = %s\n\n", md_units(units)->name);
    put_counts(stream, system);
    put_data_box(stream, &system->box, layout.rotation);
    if (layout.with_masses)
        put_masses(stream, system, type_mass);
    if (types)
        put_types(stream, system, types);

    /* Positions stay unwrapped, which is exact. LAMMPS wraps them and sets the image flags as it reads. */
    static const char *const STYLES[2][2] = {{"atomic", "charge"}, {"molecular", "full"}};
    fprintf(stream, "\nAtoms # %s\n\n", STYLES[layout.with_molecules][layout.with_charges]);
    if (!put_rows(stream, &layout, put_atom_row, err))
        return false;
    fputs("\nVelocities\n\n", stream);
    if (!put_rows(stream, &layout, put_velocity_row, err))
        return false;
    for (MdLinkKind kind = 0; kind < MD_LINK_KINDS; kind++)
        put_links(stream, system, kind);
    return true;
}
