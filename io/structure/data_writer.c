/* Writes a LAMMPS data file. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/parallel/to_root.h"
#include "io/structure/lammps_box.h"
#include "io/structure/water_sites.h"
#include "io/structure/writers.h"
#include "md/model/bonded_styles.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"
#include "md/model/terms.h"

typedef struct {
    const MdSystem *system;
    Contents contents;
    double rotation[3][3];
} DataWriter;

static bool match_type_masses(const MdSystem *system, double *type_mass, MdError *err)
{
    for (int64_t k = 0; k < system->count; k++) {
        const int species = system->species_of[k];
        if (system->mass[k] == 0)
            continue;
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
           md_comm_combine(system->comm, MD_GREATEST, type_mass, system->species_count, err) &&
           match_type_masses(system, type_mass, err);
}

bool data_can_hold(const TypeTables *types, MdError *err)
{
    return !types || !types->needs_topology ||
           md_fail(err, MD_BAD_INPUT,
                   "a data file cannot hold a prmtop's exclusions, 1-4 pairs, CMAP terms or extra points; write .rst7, "
                   ".pdb or .gro, and keep the topology");
}

/* Names go in comments, since LAMMPS before 2023 refuses a file with type labels. */
static void put_masses(FILE *stream, const MdSystem *system, const double *type_mass, MdUnitSystem units)
{
    fputs("\nMasses # " DATA_NAMED_MASSES "\n\n", stream);
    for (int k = 0; k < system->species_count; k++) {
        const MdSpecies *species = &system->species[k];
        const double mass = type_mass[k] > 0 ? type_mass[k] : writer_standard_mass(species, units);
        fprintf(stream, "%d", k + 1);
        writer_put_number(stream, " ", mass > 0 ? mass : 1); /* A type with no atoms needs one too. */
        fputs(" #", stream);
        writer_put_name(stream, species->name);
        if (species->element[0] && strcmp(species->element, species->name) != 0)
            writer_put_name(stream, species->element);
        fputc('\n', stream);
    }
}

/* For whoever must supply the masses. */
static void put_names(FILE *stream, const MdSystem *system)
{
    fputc('\n', stream);
    for (int k = 0; k < system->species_count; k++) {
        fprintf(stream, "# Type %d is", k + 1);
        writer_put_name(stream, system->species[k].name);
        fputc('\n', stream);
    }
}

static void put_box(FILE *stream, const MdBox *box)
{
    for (int axis = 0; axis < 3; axis++) {
        writer_put_number(stream, "", box->origin[axis]);
        writer_put_number(stream, " ", box->origin[axis] + box->edge[axis][axis]);
        fprintf(stream, " %clo %chi\n", "xyz"[axis], "xyz"[axis]);
    }
    const double tilts[3] = {box->edge[1][0], box->edge[2][0], box->edge[2][1]};
    if (length3(tilts) == 0)
        return;
    for (int k = 0; k < 3; k++)
        writer_put_number(stream, k == 0 ? "" : " ", tilts[k]);
    fputs(" xy xz yz\n", stream);
}

static void end_with_rotated(FILE *stream, double rotation[3][3], const double v[3])
{
    double upright[3];
    rotate((const double(*)[3])rotation, v, 1, upright);
    writer_put_vector(stream, upright);
    fputc('\n', stream);
}

static void put_counts(FILE *stream, const MdSystem *system, const TypeTables *types)
{
    fprintf(stream, "%" PRId64 " atoms\n%d atom types\n", md_system_total(system), system->species_count);
    for (MdBondedKind kind = 0; kind < MD_BONDED_KINDS; kind++)
        if (system->bonded[kind].type_count > 0)
            fprintf(stream, "%" PRId64 " %s\n%d %s types\n", system->bonded[kind].count, md_bonded_names(kind).several,
                    type_tables_count(types, system, kind), md_bonded_names(kind).one);
    fputc('\n', stream);
}

static void put_coeffs(FILE *stream, const char *title, const CoeffsTable *table, bool by_pair)
{
    fprintf(stream, "\n%s Coeffs%s%s\n\n", title, table->style_hint[0] ? " # " : "", table->style_hint);
    for (const CoeffsRow *row = table->rows; row < table->rows + table->count; row++) {
        fprintf(stream, "%d", (row->a < row->b ? row->a : row->b) + 1);
        if (by_pair)
            fprintf(stream, " %d", (row->a < row->b ? row->b : row->a) + 1);
        if (coeffs_are_hybrid(table))
            writer_put_name(stream, row->style);
        for (int k = 0; k < row->count; k++)
            writer_put_number(stream, " ", row->values[k]);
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
    for (MdBondedKind kind = 0; kind < MD_BONDED_KINDS; kind++)
        if (types->coeffs[kind].count > 0)
            put_coeffs(stream, md_bonded_names(kind).title, &types->coeffs[kind], false);
}

static void put_bonded(FILE *stream, const MdSystem *system, const TypeTables *types, MdBondedKind kind)
{
    const MdBondedList *bonded = &system->bonded[kind];
    if (bonded->count > 0)
        fprintf(stream, "\n%ss\n\n", md_bonded_names(kind).title);
    for (int64_t k = 0; k < bonded->count && !ferror(stream); k++) {
        fprintf(stream, "%" PRId64 " %d", k + 1, bonded->items[k].type % type_tables_count(types, system, kind) + 1);
        for (int place = 0; place < md_bonded_size(kind); place++)
            fprintf(stream, " %" PRId64, system->id[bonded->items[k].particle[place]]);
        fputc('\n', stream);
    }
}

static void put_atom_row(FILE *stream, int64_t k, void *context)
{
    DataWriter *writer = context;
    const MdSystem *system = writer->system;
    fprintf(stream, "%" PRIu64, (uint64_t)system->id[k] + writer->contents.id_shift);
    if (writer->contents.has_molecules)
        fprintf(stream, " %" PRId64, system->molecule ? system->molecule[k] : 0);
    fprintf(stream, " %d", system->species_of[k] + 1);
    if (writer->contents.has_charges)
        writer_put_number(stream, " ", system->charge[k]);
    end_with_rotated(stream, writer->rotation, system->position[k]);
}

static void put_velocity_row(FILE *stream, int64_t k, void *context)
{
    DataWriter *writer = context;
    fprintf(stream, "%" PRIu64, (uint64_t)writer->system->id[k] + writer->contents.id_shift);
    end_with_rotated(stream, writer->rotation, writer->system->velocity[k]);
}

static bool write_atoms_alone(FILE *stream, const MdSystem *system, const TypeTables *types, MdUnitSystem units,
                              MdError *err)
{
    DataWriter writer = {.system = system};
    const Contents *contents = &writer.contents;
    MdBox box;
    double type_mass[MD_MAX_SPECIES] = {0};
    if (!data_can_hold(types, err) || !writer_find_contents(system, units, &writer.contents, err) ||
        (contents->knows_masses && !data_type_masses(system, type_mass, err)) ||
        !lammps_box(system, units, &box, writer.rotation, err))
        return false;

    fprintf(stream, "LAMMPS data file from mdrun, units = %s\n\n", md_units(units)->name);
    put_counts(stream, system, types);
    put_box(stream, &box);
    if (contents->knows_masses)
        put_masses(stream, system, type_mass, units);
    else
        put_names(stream, system);
    if (types)
        put_types(stream, system, types);

    /* Positions stay unwrapped, which is exact. LAMMPS wraps them and sets the image flags as it reads. */
    static const char *const STYLES[2][2] = {{"atomic", "charge"}, {"molecular", "full"}};
    fprintf(stream, "\nAtoms # %s\n\n", STYLES[contents->has_molecules][contents->has_charges]);
    if (!to_root_as_text(system->comm, stream, system->count, put_atom_row, &writer, err))
        return false;
    fputs("\nVelocities\n\n", stream);
    if (!to_root_as_text(system->comm, stream, system->count, put_velocity_row, &writer, err))
        return false;
    for (MdBondedKind kind = 0; kind < MD_BONDED_KINDS; kind++)
        put_bonded(stream, system, types, kind);
    return true;
}

bool data_write(FILE *stream, const MdSystem *system, const TypeTables *types, MdUnitSystem units, MdError *err)
{
    if (!has_water_sites(system))
        return write_atoms_alone(stream, system, types, units, err);
    MdSystem atoms = *system;
    if (!(atoms.charge = md_allocate(system->count, sizeof *atoms.charge, "charges", err)))
        return false;
    memcpy(atoms.charge, system->charge, system->count * sizeof *atoms.charge);
    drop_water_sites(&atoms);
    const bool written = write_atoms_alone(stream, &atoms, types, units, err);
    free(atoms.charge);
    return written;
}
