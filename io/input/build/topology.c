/* The key `system.topology`: a force field from a prmtop file, and the coordinates that go with it. */
#include <string.h>

#include "io/amber/prmtop.h"
#include "io/input/build/builder.h"
#include "io/store/any_structure.h"
#include "io/structure/coordinates.h"
#include "md/model/lattice.h"

static const char GIVEN[] = "`system.topology` gives this; remove it, or change the topology with tleap or ParmEd";

static void review_pair(Builder *builder, const Setting *topology)
{
    const Setting *list = setting_member(builder->root, "pair");
    if (setting_count(list) == 0 && is_sound(builder, "pair"))
        setting_report(topology, builder->err, "needs a cutoff; add pair = { style = \"lj\"; cutoff = 9; };");
    for (int k = 0; k < setting_count(list); k++) {
        const Setting *term = setting_item(list, k);
        if (term->broken)
            continue;
        if (k > 0 || setting_integer(term, "style") != MD_STYLE_LJ)
            setting_report(term, builder->err, "with `system.topology`, `pair` is one \"lj\" term; remove any other");
        else
            refuse_members(builder, term, (const char *const[]){"coeffs", "mix", NULL}, GIVEN);
    }
}

/* Whether no other key contradicts the topology, or would be ignored. */
static bool review_keys(Builder *builder, const Setting *topology)
{
    const Setting *root = builder->root, *system = topology->parent;
    const int earlier_problems = builder->err->count;
    if (builder->model->units != MD_UNITS_REAL && builder->model->units != MD_UNITS_METAL)
        setting_report(setting_member(root, "units"), builder->err, "a topology needs \"real\" or \"metal\"");
    if (!setting_member(system, "file"))
        setting_report(topology, builder->err, "holds no coordinates; name an rst7, PDB or GRO file as `file`");
    refuse_members(builder, root,
                   (const char *const[]){"species", "bonds", "angles", "dihedrals", "impropers", "special_bonds", NULL},
                   GIVEN);
    const char *reason = "does not go with `system.topology`; remove one of the two";
    refuse_members(builder, system, (const char *const[]){"lattice", "atom_style", NULL}, reason);
    refuse_members(builder, root, (const char *const[]){"emitters", NULL}, reason);
    review_pair(builder, topology);
    if (!setting_member(root, "coulomb") && is_sound(builder, "coulomb"))
        setting_report(topology, builder->err,
                       "needs a method for its charges; add coulomb = { method = \"pme\"; cutoff = 9; }; in a periodic "
                       "box, or the method \"direct\" in vacuum");
    return builder->err->count == earlier_problems;
}

static bool read_coordinates(Builder *builder, const char *path)
{
    MdSystem *system = &builder->model->system;
    Coordinates read;
    if (!coordinates_read(path, system->count, &read, builder->err))
        return false;
    const double picoseconds = builder->model->units == MD_UNITS_REAL ? 1e-3 : 1; /* In a unit of time. */
    memcpy(system->position, read.position, system->count * sizeof *system->position);
    for (int64_t k = 0; read.velocity && k < system->count; k++)
        for (int axis = 0; axis < 3; axis++)
            system->velocity[k][axis] = read.velocity[k][axis] * picoseconds;
    builder->structure.has_box = builder->structure.has_boundary = read.has_box;
    if (read.has_box)
        system->box = read.box;
    const bool fits = (read.has_box || structure_box_around(system, builder->model->units, builder->err)) &&
                      coordinates_check_order(path, &read, system, builder->err);
    coordinates_free(&read);
    return fits;
}

static bool has_same_elements(const MdSystem *a, const MdSystem *b)
{
    for (int64_t k = 0; k < a->count; k++)
        if (strcmp(a->species[a->species_of[k]].element, b->species[b->species_of[k]].element) != 0)
            return false;
    return true;
}

/* A run with `replicate` leaves several copies of the topology's atoms. */
static bool take_stored_state(Builder *builder, const char *path, const MdSystem *stored)
{
    MdSystem *system = &builder->model->system;
    if (stored->count == 0 || stored->count % system->count != 0)
        return md_fail(builder->err, MD_BAD_INPUT,
                       "%s has %lld particles, but the topology has %lld; name the topology of its run", path,
                       (long long)stored->count, (long long)system->count);
    if (!md_replicate(system, (const int64_t[]){stored->count / system->count, 1, 1}, builder->err))
        return false;
    if (!has_same_elements(system, stored))
        return md_fail(builder->err, MD_BAD_INPUT,
                       "the atoms of %s are of other elements than the topology's; name the topology of its run", path);
    system->box = stored->box;
    memcpy(system->position, stored->position, system->count * sizeof *system->position);
    memcpy(system->velocity, stored->velocity, system->count * sizeof *system->velocity);
    builder->structure.has_box = builder->structure.has_boundary = true;
    return true;
}

static bool read_stored_state(Builder *builder, const char *path)
{
    Structure stored;
    const bool read = structure_read(path, (StructureOptions){.units = builder->model->units}, &stored,
                                     builder->warnings, builder->err) &&
                      take_stored_state(builder, path, &stored.system);
    structure_free(&stored);
    return read;
}

bool build_from_topology(Builder *builder, Setting *topology)
{
    MdError *err = builder->err;
    Setting *file = setting_member(topology->parent, "file");
    if (!review_keys(builder, topology) || !files_locate(&builder->files, topology, false, err) ||
        !files_locate(&builder->files, file, false, err))
        return false;
    builder->structure.types.needs_topology = true;
    if (!prmtop_read(topology->text, builder->model, err))
        return setting_blame(topology, err);
    return (structure_is_stored(file->text) ? read_stored_state : read_coordinates)(builder, file->text) ||
           setting_blame(file, err);
}
