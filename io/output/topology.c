#include "io/output/topology.h"

#include <stdlib.h>

#include "io/parallel/to_root.h"
#include "io/structure/writers.h"
#include "io/text/atomic_file.h"
#include "md/model/memory.h"

enum { ROW_CAPACITY = 5 * MD_NAME_CAPACITY };

/* Readers split rows at spaces, so no field may hold one or be empty. */
static void as_field(const char *text, char field[MD_NAME_CAPACITY])
{
    snprintf(field, MD_NAME_CAPACITY, "%s", *text ? text : "X");
    for (char *c = field; *c; c++)
        if ((unsigned char)*c <= ' ')
            *c = '_';
}

static void describe(const MdModel *model, int64_t k, char row[ROW_CAPACITY])
{
    const MdSystem *system = &model->system;
    const MdAtomName *given = writer_atom_name(system, k);
    char name[MD_NAME_CAPACITY], atom[MD_NAME_CAPACITY], residue[MD_NAME_CAPACITY];
    as_field(system->species[system->species_of[k]].name, name);
    as_field(given ? given->atom : name, atom);
    as_field(given ? given->residue : system->molecule ? "MOL" : "SYS", residue);
    const double mass_per_dalton = md_units(model->units)->mass_per_dalton;
    const double charge_per_e = model->units == MD_UNITS_SI ? MD_ELEMENTARY_CHARGE : 1;
    snprintf(row, ROW_CAPACITY, " %-8s %-8s %-6s %14.8g %14.8g 0\n", residue, atom, name,
             system->charge[k] / charge_per_e, system->mass[k] / (mass_per_dalton > 0 ? mass_per_dalton : 1));
}

static bool are_alike(const MdSystem *system, int64_t a, int64_t b)
{
    return !system->names && system->species_of[a] == system->species_of[b] && system->mass[a] == system->mass[b] &&
           system->charge[a] == system->charge[b];
}

typedef struct {
    const MdModel *model;
    const int32_t *number; /* Each particle's row among this rank's, from 1, or 0 if it has none. */
    int64_t rows_before;
    int64_t described; /* The particle that `description` is of, or -1. */
    char description[ROW_CAPACITY];
} Atoms;

static void put_atom(FILE *out, int64_t k, void *context)
{
    Atoms *atoms = context;
    const MdSystem *system = &atoms->model->system;
    if (atoms->number[k] == 0)
        return;
    if (atoms->described < 0 || !are_alike(system, atoms->described, k))
        describe(atoms->model, atoms->described = k, atoms->description);
    const MdAtomName *given = writer_atom_name(system, k);
    const long long residue = given ? given->residue_number : system->molecule ? system->molecule[k] : 1;
    fprintf(out, "%10lld SYS      %-8lld%s", (long long)atoms->rows_before + atoms->number[k], residue,
            atoms->description);
}

static bool put_atoms(FILE *out, const MdModel *model, const int32_t *number, int64_t count, MdError *err)
{
    const MdSystem *system = &model->system;
    Atoms atoms = {.model = model, .number = number, .described = -1};
    int64_t total = 0;
    if (!to_root_count(system->comm, count, &atoms.rows_before, &total, err))
        return false;
    /* NAMD's dialect is the one that is split at spaces, not by columns. */
    fprintf(out, "PSF EXT NAMD\n\n%10d !NTITLE\n REMARKS Written by mdrun\n\n%10lld !NATOM\n", 1, (long long)total);
    return to_root_as_text(system->comm, out, system->count, put_atom, &atoms, err);
}

static bool is_kept(const MdBonded *item, int size, const int32_t *number)
{
    for (int k = 0; k < size; k++)
        if (number[item->particle[k]] == 0)
            return false;
    return true;
}

/* `number` is each particle's row, from 1, or 0 if it has none. */
static void put_bonded(FILE *out, const MdBondedList *bonded, MdBondedKind kind, const int32_t *number)
{
    static const char *const HEADINGS[MD_BONDED_KINDS] = {"NBOND: bonds", "NTHETA: angles", "NPHI: dihedrals",
                                                          "NIMPHI: impropers"};
    static const int PER_LINE[MD_BONDED_KINDS] = {4, 3, 2, 2};
    const int size = md_bonded_size(kind);
    long long count = 0, written = 0;
    for (int64_t k = 0; k < bonded->count; k++)
        count += is_kept(&bonded->items[k], size, number);
    fprintf(out, "\n%10lld !%s\n%s", count, HEADINGS[kind], count ? "" : "\n");
    for (int64_t k = 0; k < bonded->count; k++) {
        if (!is_kept(&bonded->items[k], size, number))
            continue;
        for (int place = 0; place < size; place++)
            fprintf(out, " %9d", number[bonded->items[k].particle[place]]);
        if (++written % PER_LINE[kind] == 0 || written == count)
            fputc('\n', out);
    }
}

static bool write_numbered(const char *path, const MdModel *model, const int32_t *number, int64_t count, MdError *err)
{
    AtomicFile file;
    if (!atomic_file_open_at_root(&file, model->system.comm, path, err))
        return false;
    if (!put_atoms(file.stream, model, number, count, err)) {
        atomic_file_abandon(&file);
        return false;
    }
    for (MdBondedKind kind = 0; kind < MD_BONDED_KINDS; kind++)
        put_bonded(file.stream, &model->system.bonded[kind], kind, number);
    return atomic_file_commit(&file, err);
}

bool topology_write(const char *path, const MdModel *model, const uint8_t *member, MdError *err)
{
    int32_t *number = md_allocate(model->system.count, sizeof *number, "the topology", err), count = 0;
    for (int64_t k = 0; number && k < model->system.count; k++)
        number[k] = !member || member[k] ? ++count : 0;
    const bool written = number && write_numbered(path, model, number, count, err);
    free(number);
    return written;
}
