/* The key `tip4p`: a massless site for each water, which takes the oxygen's charge.
 *
 * The sites come after `replicate`, so atoms have the ids that they have in LAMMPS. */
#include <math.h>
#include <stdlib.h>

#include "io/input/build/builder.h"
#include "io/structure/water_sites.h"
#include "md/model/memory.h"
#include "md/model/molecule_images.h"

static bool add_site_species(Builder *builder, const Setting *setting)
{
    MdSystem *system = &builder->model->system;
    const int count = system->species_count;
    builder->site_species = md_species_named(system->species, count, WATER_SITE_SPECIES);
    for (int64_t k = 0; k < system->count; k++)
        if (system->species_of[k] == builder->site_species)
            return setting_report(setting, builder->err,
                                  "names its sites \"" WATER_SITE_SPECIES "\", as some atoms are named already; rename "
                                  "those, or remove this if they are the sites");
    if (builder->site_species >= 0)
        return true;
    if (count == MD_MAX_SPECIES)
        return setting_report(setting, builder->err, "needs one more species than the limit of %d", MD_MAX_SPECIES);
    if (!md_enlarge(&system->species, count, count + 1, sizeof *system->species, "species", builder->err))
        return false;
    system->species[builder->site_species = system->species_count++] =
        (MdSpecies){WATER_SITE_SPECIES, WATER_SITE_SPECIES};
    return true;
}

bool prepare_water_sites(Builder *builder)
{
    MdSystem *system = &builder->model->system;
    const Setting *setting = setting_member(builder->root, "tip4p");
    const bool had_sites = has_water_sites(system); /* From a checkpoint. They are made anew. */
    builder->site_species = -1;
    if (had_sites)
        drop_water_sites(system);
    if (!is_sound(builder, "tip4p"))
        return false;
    if (!setting)
        return !had_sites ||
               setting_report(setting_member(setting_member(builder->root, "system"), "file"), builder->err,
                              "holds four-site water; add the key `tip4p` of the run that wrote it");
    if (system->bonded[MD_ANGLES].count == 0 || has_topology(builder) || has_emitters(builder))
        return setting_report(setting, builder->err,
                              "is for a data file with water's bonds and angles, with no `topology` and no `emitters`; "
                              "give one as `system.file`, or remove this");
    return add_site_species(builder, setting);
}

/* The angles and bonds at an oxygen. */
typedef struct {
    const MdBonded *angle;
    int angles, bonds, arms; /* Arms are bonds to the ends of the angle. */
    int arm_type[2];
} Corner;

static void survey(const MdSystem *system, Corner *corners)
{
    const MdBondedList *angles = &system->bonded[MD_ANGLES], *bonds = &system->bonded[MD_BONDS];
    for (const MdBonded *angle = angles->items; angle < angles->items + angles->count; angle++) {
        corners[angle->particle[1]].angle = angle;
        corners[angle->particle[1]].angles++;
    }
    for (int64_t k = 0; k < 2 * bonds->count; k++) {
        const MdBonded *bond = &bonds->items[k / 2];
        Corner *corner = &corners[bond->particle[k % 2]];
        const int32_t other = bond->particle[1 - k % 2];
        corner->bonds++;
        if (corner->angle && corner->arms < 2 &&
            (other == corner->angle->particle[0] || other == corner->angle->particle[2]))
            corner->arm_type[corner->arms++] = bond->type;
    }
}

/* Counts the waters, and finds how far the midpoint of the hydrogens is from the oxygen at rest. 0 if it fails. */
static int64_t measure_waters(Builder *builder, const Setting *oxygen, int species, const Corner *corners,
                              double *height)
{
    const MdModel *model = builder->model;
    int64_t count = 0;
    for (int64_t k = 0; k < model->system.count; k++) {
        const Corner *corner = &corners[k];
        const long long id = model->system.id[k];
        if (model->system.species_of[k] != species)
            continue;
        if (corner->angles != 1 || corner->bonds != 2 || corner->arms != 2 ||
            corners[corner->angle->particle[0]].angles + corners[corner->angle->particle[2]].angles > 0)
            return setting_report(oxygen, builder->err,
                                  "atom %lld is not the oxygen of a water, with two bonds and one angle; name the "
                                  "species that only water's oxygens have",
                                  id);
        const double r0 = resting_value(model, MD_BONDS, corner->arm_type[0]);
        const double theta0 = resting_value(model, MD_ANGLES, corner->angle->type);
        if (r0 == 0 || theta0 == 0 || theta0 == 180)
            return setting_report(oxygen, builder->err,
                                  "the site of atom %lld follows from its bonds' `r0` and its bent angle's `theta0`; "
                                  "give both the style \"harmonic\", with those",
                                  id);
        const double own = r0 * cos(theta0 * M_PI / 360);
        if (r0 != resting_value(model, MD_BONDS, corner->arm_type[1]) || (count++ > 0 && own != *height))
            return setting_report(oxygen, builder->err,
                                  "the water of atom %lld has unlike bonds, or another shape than the first; give all "
                                  "waters one bond type and one angle type",
                                  id);
        *height = own;
    }
    return count > 0 ? count : setting_report(oxygen, builder->err, "no atom is of this species; name water's oxygen");
}

static bool make_room_for_sites(Builder *builder, int64_t count)
{
    MdSystem *system = &builder->model->system;
    MdError *err = builder->err;
    const int64_t had = system->count;
    if (had + count > MD_MAX_PARTICLES || system->id[had - 1] > INT64_MAX - count)
        return md_fail(err, MD_BAD_INPUT, "with water's sites, the particles are too many or their ids too high");
#define ENLARGE(member) md_enlarge(&system->member, had, had + count, sizeof *system->member, "water's sites", err)
    return ENLARGE(id) && ENLARGE(species_of) && ENLARGE(mass) && ENLARGE(charge) && ENLARGE(position) &&
           ENLARGE(velocity) && (!system->molecule || ENLARGE(molecule)) &&
           make_room_in_topology(builder, MD_SITES, count, 1) &&
           make_room_in_topology(builder, MD_EXCEPTIONS, 3 * count, 1);
#undef ENLARGE
}

/* The site and its exceptions get the latest types. */
static void add_site(MdSystem *system, int species, const MdBonded *angle, double weight)
{
    const int32_t site = (int32_t)system->count++, oxygen = angle->particle[1];
    MdBondedList *sites = &system->bonded[MD_SITES], *exceptions = &system->bonded[MD_EXCEPTIONS];
    system->id[site] = system->id[site - 1] + 1;
    system->species_of[site] = species;
    system->charge[site] = system->charge[oxygen];
    system->charge[oxygen] = 0;
    if (system->molecule)
        system->molecule[site] = system->molecule[oxygen];
    sites->items[sites->count++] =
        (MdBonded){sites->type_count - 1, {site, oxygen, angle->particle[0], angle->particle[2]}};
    for (int place = 0; place < 3; place++) {
        const int32_t parent = angle->particle[place];
        exceptions->items[exceptions->count++] = (MdBonded){exceptions->type_count - 1, {parent, site}};
        double boxes[3],
            nearest[3] = {system->position[parent][0], system->position[parent][1], system->position[parent][2]};
        md_boxes_to_nearest(system, oxygen, parent, boxes);
        md_move_by_boxes(&system->box, boxes, nearest);
        for (int axis = 0; axis < 3; axis++)
            system->position[site][axis] += (parent == oxygen ? 1 - 2 * weight : weight) * nearest[axis];
    }
}

static bool add_sites(Builder *builder, const Setting *setting, int species, const Corner *corners)
{
    MdSystem *system = &builder->model->system;
    MdMolecules *molecules = &builder->model->molecules;
    const double distance = setting_real(setting, "distance");
    double height = 0;
    const int64_t atoms = system->count;
    const int64_t count = measure_waters(builder, setting_member(setting, "oxygen"), species, corners, &height);
    if (count > 0 && distance > height)
        return setting_report(setting_member(setting, "distance"), builder->err,
                              "puts the site beyond the hydrogens, which are at %g; check its unit", height);
    if (count == 0 || !make_room_for_sites(builder, count))
        return false;
    const double weight = distance / (2 * height);
    molecules->terms[MD_SITES].style = MD_SITE_AVERAGE;
    molecules->terms[MD_SITES].coeffs[system->bonded[MD_SITES].type_count++] =
        (MdBondedCoeffs){.parameters = {weight, weight}};
    molecules->terms[MD_EXCEPTIONS].style = MD_EXCEPTION_LJ;
    molecules->terms[MD_EXCEPTIONS].coeffs[system->bonded[MD_EXCEPTIONS].type_count++] =
        (MdBondedCoeffs){.parameters = {0, 0, molecules->special_coulomb[0]}};
    for (int64_t k = 0; k < atoms; k++)
        if (system->species_of[k] == species)
            add_site(system, builder->site_species, corners[k].angle, weight);
    return true;
}

bool add_water_sites(Builder *builder, bool has_molecules)
{
    const Setting *setting = setting_member(builder->root, "tip4p");
    if (!setting)
        return true;
    const MdSystem *system = &builder->model->system;
    const int species = find_species(builder, setting_member(setting, "oxygen"));
    Corner *corners = NULL;
    if (species < 0 || !has_molecules ||
        !(corners = md_allocate(system->count, sizeof *corners, "waters", builder->err)))
        return false;
    survey(system, corners);
    const bool added = add_sites(builder, setting, species, corners);
    free(corners);
    return added;
}
