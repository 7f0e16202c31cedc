#include "md/analysis/geometry.h"

#include <math.h>
#include <string.h>

#include "md/model/elements.h"
#include "md/model/tensor.h"

void md_reciprocal_edges(const MdBox *box, double reciprocal[3][3])
{
    MdBox at_zero = *box;
    memset(at_zero.origin, 0, sizeof at_zero.origin);
    for (int axis = 0; axis < 3; axis++) {
        double unit[3] = {0}, fraction[3];
        unit[axis] = 1;
        md_box_fraction(&at_zero, unit, fraction);
        for (int edge = 0; edge < 3; edge++)
            reciprocal[edge][axis] = fraction[edge];
    }
}

double md_face_distance(const MdBox *box, int edge)
{
    double reciprocal[3][3];
    md_reciprocal_edges(box, reciprocal);
    return 1 / length3(reciprocal[edge]);
}

void md_wrapped_fraction(const MdBox *box, const double position[3], double fraction[3])
{
    md_box_fraction(box, position, fraction);
    for (int edge = 0; edge < 3; edge++)
        if (box->boundary[edge] == MD_PERIODIC)
            fraction[edge] -= floor(fraction[edge]);
}

void md_wrap_with(const MdBox *box, const double guide[3], double position[3])
{
    double fraction[3];
    md_box_fraction(box, guide, fraction);
    for (int edge = 0; edge < 3; edge++)
        for (int axis = 0; axis < 3 && box->boundary[edge] == MD_PERIODIC; axis++)
            position[axis] -= floor(fraction[edge]) * box->edge[edge][axis];
}

void md_wrap_positions(MdSystem *system)
{
    for (int64_t k = 0; k < system->count; k++)
        md_wrap_with(&system->box, system->position[k], system->position[k]);
}

const char *md_species_symbol(const MdSpecies *species)
{
    return md_is_element(species->element) ? species->element : species->name;
}
