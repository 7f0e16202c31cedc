/* The box of an XYZ frame. A molecule comes with no Lattice, and ASE leaves a slab's or a wire's open edges zero. */
#include <math.h>
#include <string.h>

#include "io/structure/xyz_header.h"
#include "md/model/tensor.h"

static bool is_zero(const double v[3])
{
    return v[0] == 0 && v[1] == 0 && v[2] == 0;
}

/* Takes out of `v` what lies along `direction`, which may be zero. */
static void remove_along(double v[3], const double direction[3])
{
    const double part = is_zero(direction) ? 0 : dot3(v, direction) / dot3(direction, direction);
    for (int axis = 0; axis < 3; axis++)
        v[axis] -= part * direction[axis];
}

/* A unit vector at right angles to the other two edges, as near the edge's own axis as they allow. */
static void free_direction(const MdBox *box, int edge, double direction[3])
{
    const double *first = box->edge[(edge + 1) % 3];
    double second[3];
    memcpy(second, box->edge[(edge + 2) % 3], sizeof second);
    remove_along(second, first);
    double length = 0;
    /* Of the three axes, at least one keeps 1/sqrt(3) of its length. */
    for (int tried = 0; tried < 3 && !(length > 0.5); tried++) {
        for (int axis = 0; axis < 3; axis++)
            direction[axis] = axis == (edge + tried) % 3;
        remove_along(direction, first);
        remove_along(direction, second);
        length = sqrt(dot3(direction, direction));
    }
    for (int axis = 0; axis < 3; axis++)
        direction[axis] /= length;
}

static bool span_particles(MdSystem *system, int edge, MdUnitSystem units, MdError *err)
{
    /* About an atom's radius, so that a flat molecule has a volume. */
    const double margin = units == MD_UNITS_SI ? 1e-10 : 1;
    MdBox *box = &system->box;
    double direction[3] = {0}, low = INFINITY, high = -INFINITY;
    free_direction(box, edge, direction);
    for (int64_t k = 0; k < system->count; k++) {
        low = fmin(low, dot3(system->position[k], direction));
        high = fmax(high, dot3(system->position[k], direction));
    }
    if (!md_comm_combine(system->comm, MD_LEAST, &low, 1, err) ||
        !md_comm_combine(system->comm, MD_GREATEST, &high, 1, err))
        return false;
    const double shift = low - margin - dot3(box->origin, direction);
    for (int axis = 0; axis < 3; axis++) {
        box->origin[axis] += shift * direction[axis];
        box->edge[edge][axis] = (high - low + 2 * margin) * direction[axis];
    }
    box->boundary[edge] = MD_OPEN;
    return true;
}

bool structure_box_around(MdSystem *system, MdUnitSystem units, MdError *err)
{
    system->box = (MdBox){0};
    for (int edge = 0; edge < 3; edge++)
        if (!span_particles(system, edge, units, err))
            return false;
    return true;
}

bool xyz_set_box(TextReader *reader, const XyzHeader *header, MdUnitSystem units, Structure *structure)
{
    MdBox *box = &structure->system.box;
    *box = header->box;
    structure->has_box = !is_zero(box->edge[0]) || !is_zero(box->edge[1]) || !is_zero(box->edge[2]);
    structure->has_boundary = header->has_pbc;
    for (int edge = 0; edge < 3; edge++) {
        if (!is_zero(box->edge[edge]))
            continue;
        if ((header->has_pbc || structure->has_box) && box->boundary[edge] == MD_PERIODIC)
            return text_fail_at(reader, header->line,
                                "edge %c is periodic but has no length; give it one in Lattice, "
                                "or make it F in pbc",
                                "abc"[edge]);
        if (!span_particles(&structure->system, edge, units, reader->err))
            return false;
    }
    double lengths = 1;
    for (int edge = 0; edge < 3; edge++)
        lengths *= sqrt(dot3(box->edge[edge], box->edge[edge]));
    const double volume = md_box_volume(box);
    return (isnormal(volume) && volume > 1e-12 * lengths) ||
           text_fail_at(reader, header->line,
                        "the box has no usable volume; Lattice needs three edges that do not "
                        "lie in one plane");
}
