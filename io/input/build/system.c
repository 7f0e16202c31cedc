/* The key `system`: particles from a lattice or a file, their boundary and their copies. */
#include <math.h>
#include <stdio.h>

#include "io/input/build/builder.h"
#include "io/input/images.h"
#include "io/input/syntax/parse.h"
#include "io/store/any_structure.h"
#include "md/model/lattice.h"

static void read_counts(const Setting *list, int64_t counts[3])
{
    for (int k = 0; k < 3; k++)
        counts[k] = setting_item(list, k)->integer;
}

static bool read_fractions(const Setting *list, int species_count, double *fractions, MdError *err)
{
    if (list->count != species_count)
        return setting_report(list, err, "has %d value(s) for %d species; give one for each", list->count,
                              species_count);
    double sum = 0;
    for (int s = 0; s < species_count; s++)
        sum += fractions[s] = list->items[s]->real;
    /* Room for thirds written as 0.33. */
    return fabs(sum - 1) < 0.011 || setting_report(list, err, "these add up to %g; make them add up to 1", sum);
}

static bool build_lattice(Builder *builder, const Setting *setting)
{
    MdError *err = builder->err;
    MdSystem *system = &builder->model->system;
    const Setting *cells = setting_member(setting, "cells"), *slices = setting_member(setting, "fractions");
    const int species_count = setting_count(setting_member(builder->root, "species"));
    const double density = setting_real(setting, "density");
    MdLattice lattice = {.kind = (MdLatticeKind)setting_integer(setting, "kind"),
                         .constant = setting_real(setting, "constant")};
    read_counts(cells, lattice.cells);

    bool valid = true;
    double fractions[MD_MAX_SPECIES];
    if ((lattice.constant > 0) == (density > 0))
        valid = setting_report(setting, err, "give exactly one of `constant` and `density`");
    if (species_count < (lattice.kind == MD_ROCKSALT ? 2 : 1))
        valid = setting_report(setting, err, "needs %s species; list them as in species = ( { name = \"Ar\"; } );",
                               lattice.kind == MD_ROCKSALT ? "two" : "a");
    else if (slices)
        valid &= read_fractions(slices, species_count, fractions, err);
    if (!valid)
        return false;

    if (density > 0)
        lattice.constant = md_lattice_constant(lattice.kind, density);
    if (!(lattice.constant > 1e-30 && lattice.constant < 1e30))
        return setting_report(setting, err, "a lattice constant of %g is out of range; check the units",
                              lattice.constant);
    if (!md_lattice_build(lattice, species_count, builder->comm, system, err))
        return setting_blame(cells, err);
    if (slices)
        md_assign_species(system, fractions, builder->model->seed);
    return true;
}

/* A call to the other ranks also fails for an earlier problem, which is not this setting's. Returns false. */
static bool blame_if_new(const Setting *setting, int earlier_problems, MdError *err)
{
    return err->count > earlier_problems && setting_blame(setting, err);
}

static bool read_structure(Builder *builder, Setting *file)
{
    StructureOptions options = {.units = builder->model->units,
                                .atom_style = setting_text(file->parent, "atom_style"),
                                .comm = builder->comm,
                                .ignores_velocities = builder->model->draws_velocities};
    const Setting *boundary = setting_member(file->parent, "boundary");
    for (int edge = 0; boundary && edge < 3; edge++)
        options.is_bounded[edge] = setting_item(boundary, edge)->integer != MD_PERIODIC;
    const int earlier_problems = builder->err->count;
    if (!files_locate(&builder->files, file, false, builder->err))
        return false;
    if (!structure_read(file->text, options, &builder->structure, builder->warnings, builder->err))
        return blame_if_new(file, earlier_problems, builder->err);
    if (builder->structure.types.needs_topology)
        return setting_report(file, builder->err,
                              "this checkpoint holds no force field, since its run took that from a prmtop file; name "
                              "the same file as `system.topology`");
    builder->model->system = builder->structure.system;
    builder->structure.system = (MdSystem){.box = builder->model->system.box};
    return md_system_total(&builder->model->system) > 0 ||
           setting_report(file, builder->err, "the file holds no particles");
}

static bool build_boundary(Builder *builder, Setting *setting)
{
    MdBoundary *boundary = builder->model->system.box.boundary;
    const Setting *given = setting_member(setting, "boundary");
    const bool lacks_box = !setting_member(setting, "lattice") && !builder->structure.has_box;
    bool was_periodic[3];
    for (int k = 0; k < 3; k++) {
        was_periodic[k] = builder->structure.has_boundary && boundary[k] == MD_PERIODIC;
        if (given)
            boundary[k] = (MdBoundary)setting_item(given, k)->integer;
        else if (lacks_box || !builder->structure.has_boundary)
            boundary[k] = lacks_box ? MD_OPEN : MD_PERIODIC;
        if (lacks_box && boundary[k] != MD_OPEN)
            return setting_report(given, builder->err,
                                  "the system has no box; take one from a file that has a Lattice, or use \"open\"");
    }
    const char *const *names = MD_BOUNDARY_NAMES;
    char text[64];
    snprintf(text, sizeof text, "[\"%s\", \"%s\", \"%s\"]", names[boundary[0]], names[boundary[1]], names[boundary[2]]);
    return parse_default(setting, "boundary", text, builder->err) &&
           drop_bounded_images(&builder->model->system, was_periodic, builder->structure.drops_images, builder->err);
}

static bool build_without_particles(Builder *builder, const Setting *setting)
{
    int64_t copies[3];
    read_counts(setting_member(setting, "replicate"), copies);
    const char *reason = "needs particles to act on; add `file` or `lattice`, or remove this";
    refuse_members(builder, setting, (const char *const[]){"atom_style", "temperature", NULL}, reason);
    if (copies[0] > 1 || copies[1] > 1 || copies[2] > 1)
        return setting_report(setting_member(setting, "replicate"), builder->err, "%s", reason);
    return build_empty_system(builder);
}

bool build_particles(Builder *builder)
{
    Setting *setting = setting_member(builder->root, "system");
    const Setting *species = setting_member(builder->root, "species");
    if (!setting || setting->broken || !is_sound(builder, "species"))
        return false;
    builder->model->draws_velocities = setting_member(setting, "temperature") != NULL;
    builder->model->temperature = setting_real(setting, "temperature");
    if (has_topology(builder))
        return build_from_topology(builder, setting_member(setting, "topology")) && build_boundary(builder, setting);

    Setting *file = setting_member(setting, "file");
    const Setting *lattice = setting_member(setting, "lattice"), *atom_style = setting_member(setting, "atom_style");
    if (!file && !lattice && !is_sound(builder, "emitters"))
        return false;
    if ((file && lattice) || (!file && !lattice && !has_emitters(builder)))
        return setting_report(setting, builder->err, "give exactly one of `file` and `lattice`");
    if (atom_style && lattice)
        setting_report(atom_style, builder->err, "applies to a data file, not to a lattice; remove it");
    return check_names_differ(species, builder->err) &&
           (file      ? read_structure(builder, file)
            : lattice ? build_lattice(builder, lattice)
                      : build_without_particles(builder, setting)) &&
           build_species(builder) && build_boundary(builder, setting);
}

bool build_copies(Builder *builder)
{
    const Setting *replicate = setting_member(setting_member(builder->root, "system"), "replicate");
    int64_t copies[3];
    read_counts(replicate, copies);
    const int earlier_problems = builder->err->count;
    return md_replicate(&builder->model->system, copies, builder->err) ||
           blame_if_new(replicate, earlier_problems, builder->err);
}
