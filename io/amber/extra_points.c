/* The extra points of four- and five-site water. A prmtop gives only their distance from the oxygen. */
#include <stdlib.h>

#include "io/amber/reading.h"
#include "io/structure/atom_roles.h"
#include "md/model/memory.h"

/* What is known at an atom. An oxygen has its hydrogens and points, and all others their bond to it. */
typedef struct {
    int32_t hydrogens[2], oxygen;
    int hydrogen_count, point_count, points_placed;
    double length;     /* Of the bond to `oxygen`; 0 if there is none. */
    double span;       /* At a hydrogen, of its bond to the other. */
    double half_angle; /* At an oxygen, if the file has the angle. */
} Neighbors;

static void gather_neighbors(const MdModel *model, const AtomRole *role, Neighbors *at)
{
    const MdBondedList *bonds = &model->system.bonded[MD_BONDS], *angles = &model->system.bonded[MD_ANGLES];
    for (int64_t k = 0; k < 2 * bonds->count; k++) {
        const MdBonded *bond = &bonds->items[k / 2];
        const int32_t from = bond->particle[k % 2], to = bond->particle[1 - k % 2];
        const double length = model->molecules.terms[MD_BONDS].coeffs[bond->type].parameters[1];
        if (role[from] == ROLE_WATER_HYDROGEN && role[to] == ROLE_WATER_HYDROGEN)
            at[from].span = length;
        if (role[from] != ROLE_WATER_OXYGEN)
            continue;
        at[to].oxygen = from;
        at[to].length = length;
        if (role[to] == ROLE_SITE)
            at[from].point_count++;
        else
            at[from].hydrogens[at[from].hydrogen_count++] = to;
    }
    for (const MdBonded *angle = angles->items; angle && angle < angles->items + angles->count; angle++)
        at[angle->particle[1]].half_angle =
            model->molecules.terms[MD_ANGLES].coeffs[angle->type].parameters[1] / DEGREES_PER_RADIAN / 2;
}

/* The weights put the point in its place when the molecule has its resting shape. */
static bool add_point(Reading *reading, int32_t point, Neighbors *at)
{
    const MdAtomName *name = &reading->model->system.names[point];
    Neighbors *oxygen = &at[at[point].oxygen];
    if (at[point].length <= 0 || oxygen->point_count > 2)
        return section_fail(&reading->file, "MASS", point,
                            "atom %d (%s of %s %d) has no mass, but only the extra points of four- and five-site "
                            "water are supported; use a model with no lone pairs, or give it a mass",
                            point + 1, name->atom, name->residue, name->residue_number);
    const int lower = oxygen->hydrogens[0] > oxygen->hydrogens[1];
    const int32_t first = oxygen->hydrogens[lower], second = oxygen->hydrogens[1 - lower];
    const double arm = at[first].length, span = at[first].span > 0 ? at[first].span : 2 * arm * sin(oxygen->half_angle);
    const double height = sqrt(arm * arm - span * span / 4), distance = at[point].length;
    if (!(span > 1e-3 && height > 1e-3) || at[second].length != arm || first == second)
        return section_fail(&reading->file, "MASS", point,
                            "the water of extra point %d has no shape to place it by; give it two equal O-H bonds, and "
                            "an H-H bond or an angle",
                            point + 1);
    double along = distance, across = 0;
    if (oxygen->point_count == 2) {
        const double tilt = 54.735 / DEGREES_PER_RADIAN;
        along = -distance * cos(tilt);
        across = (oxygen->points_placed++ == 0 ? distance : -distance) * sin(tilt);
    }
    const double weight = along / (2 * height);
    return add_item(
        reading, MD_SITES, (MdBonded){.particle = {point, at[point].oxygen, first, second}},
        &(MdBondedCoeffs){.parameters = {weight, weight, across / (span * height)}, .style = MD_SITE_AVERAGE});
}

bool add_extra_points(Reading *reading)
{
    const MdSystem *system = &reading->model->system;
    int32_t point = 0;
    while (point < system->count && system->mass[point] > 0)
        point++;
    if (point == system->count)
        return true;
    AtomRole *role = atom_roles(system, reading->model->units, reading->file.err);
    Neighbors *at = role ? md_allocate(system->count, sizeof *at, "extra points", reading->file.err) : NULL;
    bool added = at != NULL;
    if (added)
        gather_neighbors(reading->model, role, at);
    for (; added && point < system->count; point++)
        added = role[point] != ROLE_SITE || add_point(reading, point, at);
    free(at);
    free(role);
    return added;
}
