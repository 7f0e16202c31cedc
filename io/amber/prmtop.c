#include "io/amber/prmtop.h"

#include <stdlib.h>

#include "io/amber/reading.h"
#include "md/model/memory.h"
#include "md/model/molecule_images.h"

#define FIXED_CHARGES "build the system with a fixed-charge force field"
#define PLAIN_IONS "build the system with 12-6 ions"

static bool refuse_other_models(SectionFile *file)
{
    static const struct {
        const char *prefix, *model, *remedy;
    } OTHERS[] = {{"AMOEBA_", "the AMOEBA force field", FIXED_CHARGES},
                  {"POL_GAUSS_", "the polarisable Gaussian multipole model", FIXED_CHARGES},
                  {"LES_", "locally enhanced sampling", "use the topology from before addles"},
                  {"LENNARD_JONES_CCOEF", "the 12-6-4 potential", PLAIN_IONS},
                  {"LENNARD_JONES_DCOEF", "the 12-6-4 potential", PLAIN_IONS}};
    for (size_t k = 0; k < sizeof OTHERS / sizeof *OTHERS; k++) {
        const Section *section = section_starting_with(file, OTHERS[k].prefix);
        if (section)
            return section_fail(file, section->name, -1, "%s is not supported; %s", OTHERS[k].model, OTHERS[k].remedy);
    }
    const int32_t *polarizes = section_named(file, "IPOL") ? section_integers(file, "IPOL", 1, 0, INT32_MAX) : NULL;
    if (polarizes && *polarizes > 0)
        section_fail(file, "IPOL", 0, "polarisable atoms are not supported; " FIXED_CHARGES);
    return !file->failed;
}

static bool read_pointers(Reading *reading)
{
    SectionFile *file = &reading->file;
    const char *name = "POINTERS";
    const int32_t *pointers = reading->pointers = section_integers(file, name, ANY_COUNT, 0, INT32_MAX);
    if (!pointers)
        return false;
    if (section_named(file, name)->count < LEAST_POINTERS)
        return section_fail(file, name, -1, "has fewer than %d values" DAMAGED, LEAST_POINTERS);
    if (pointers[NATOM] == 0 || pointers[NRES] == 0)
        return section_fail(file, name, NATOM, "there are no atoms, or no residues; build the system again");
    if (pointers[NTYPES] > MD_MAX_SPECIES)
        return section_fail(file, name, NTYPES, "%d Lennard-Jones types are more than the limit of %d",
                            pointers[NTYPES], MD_MAX_SPECIES);
    if (pointers[IFPERT] > 0)
        return section_fail(file, name, IFPERT,
                            "IFPERT is set, but perturbed topologies are not supported; save it with saveAmberParm");
    return pointers[IFCAP] == 0 ||
           section_fail(file, name, IFCAP, "IFCAP is set, but a cap of water is not supported; solvate it in a box");
}

static bool number_molecules(MdSystem *system, MdError *err)
{
    MdJoint *joints = md_find_joints(system, err);
    system->molecule = joints ? md_allocate(system->count, sizeof *system->molecule, "molecule ids", err) : NULL;
    for (int64_t k = 0, count = 0; system->molecule && k < system->count; k++)
        system->molecule[k] = joints[k].parent == k ? ++count : system->molecule[joints[k].parent];
    free(joints);
    return system->molecule != NULL;
}

bool prmtop_read(const char *path, MdModel *model, MdError *err)
{
    Reading reading = {.model = model,
                       .kcal = md_units(model->units)->energy_per_ev / md_units(MD_UNITS_REAL)->energy_per_ev};
    bool read = sections_open(&reading.file, path, err) && refuse_other_models(&reading.file);
    reading.is_chamber = section_named(&reading.file, "CTITLE") != NULL;
    /* Until there are coordinates, all atoms lie at the origin of this box. */
    model->system.box = (MdBox){.edge = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    read =
        read && read_pointers(&reading) && read_atoms(&reading) && read_bonds(&reading) && read_species(&reading) &&
        read_lennard_jones(&reading) && read_angles(&reading) && read_torsions(&reading) && read_cmaps(&reading) &&
        (is_converted(&reading) ? read_converted(&reading) : add_extra_points(&reading) && read_exceptions(&reading)) &&
        number_molecules(&model->system, err);
    settle_styles(model);
    /* The exceptions say it all, so paths of bonds play no part. */
    for (int k = 0; k < 3; k++)
        model->molecules.special_pair[k] = model->molecules.special_coulomb[k] = 1;
    for (MdBondedKind kind = 0; kind < MD_TOPOLOGY_KINDS; kind++)
        free(reading.known_types[kind]);
    free(reading.dihedrals.rows);
    sections_close(&reading.file);
    return read;
}
