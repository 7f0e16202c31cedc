#include "md/analysis/subspace.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "md/analysis/geometry.h"
#include "md/model/tensor.h"

const char *md_set_letters(unsigned set)
{
    static const char *const LETTERS[] = {"", "x", "y", "xy", "z", "xz", "yz", "xyz"};
    return LETTERS[set & MD_ALL_EDGES];
}

unsigned md_edges_with(const MdBox *box, MdBoundary boundary)
{
    unsigned edges = 0;
    for (int edge = 0; edge < 3; edge++)
        edges |= (unsigned)(box->boundary[edge] == boundary) << edge;
    return edges;
}

unsigned md_rows_along(const double rows[3][3], unsigned axes)
{
    static const double ROUNDING = 1e-6;
    unsigned along = 0;
    for (int part = 0; part < 9; part++)
        if (md_set_has(axes, part % 3) && fabs(rows[part / 3][part % 3]) > ROUNDING * length3(rows[part / 3]))
            along |= 1U << part / 3;
    return along;
}

unsigned md_edges_crossed(const MdBox *box, unsigned axes)
{
    double reciprocal[3][3];
    md_reciprocal_edges(box, reciprocal);
    return md_rows_along((const double(*)[3])reciprocal, axes);
}

/* Gram and Schmidt's method, with `edges` first. */
void md_subspace_basis(const MdBox *box, unsigned edges, double basis[3][3])
{
    memset(basis, 0, 3 * sizeof *basis);
    for (int turn = 0; turn < 6; turn++) {
        const int edge = turn % 3;
        if (md_set_has(edges, edge) != (turn < 3))
            continue;
        double rest[3];
        memcpy(rest, box->edge[edge], sizeof rest);
        for (int part = 0; part < 9; part++)
            rest[part % 3] -= dot3(box->edge[edge], basis[part / 3]) * basis[part / 3][part % 3];
        for (int axis = 0; axis < 3; axis++)
            basis[edge][axis] = rest[axis] / length3(rest);
    }
}

void md_project(const double basis[3][3], unsigned rows, double *vectors, int64_t count)
{
    for (int64_t k = 0; k < count; k++) {
        const double vector[3] = {vectors[k], vectors[count + k], vectors[2 * count + k]};
        for (int part = 0; part < 9; part++)
            if (!md_set_has(rows, part / 3))
                vectors[part % 3 * count + k] -= dot3(vector, basis[part / 3]) * basis[part / 3][part % 3];
    }
}

void md_reduce_box(MdBox *box, unsigned edges)
{
    double basis[3][3];
    md_subspace_basis(box, edges, basis);
    for (int edge = 0; edge < 3; edge++)
        if (!md_set_has(edges, edge)) {
            memcpy(box->edge[edge], basis[edge], sizeof basis[edge]);
            box->boundary[edge] = MD_OPEN;
        }
}

double md_spacing_within(const MdBox *box, unsigned edges, int64_t count)
{
    return pow(md_box_volume(box) / (double)count, 1.0 / md_set_size(edges));
}

double md_stored_rounding(const MdBox *box, const double position[3])
{
    return 2 * FLT_EPSILON *
           (length3(position) + length3(box->edge[0]) + length3(box->edge[1]) + length3(box->edge[2]));
}

unsigned md_spanned_edges(const MdSystem *system)
{
    double reciprocal[3][3];
    md_reciprocal_edges(&system->box, reciprocal);
    const double *first = NULL;
    unsigned edges = 0;
    for (int64_t k = 0; k < system->count && edges != MD_ALL_EDGES; k++) {
        if (system->species_of[k] < 0)
            continue;
        const double *own = system->position[k], rounding = md_stored_rounding(&system->box, own);
        first = first ? first : own;
        for (int edge = 0; edge < 3; edge++) {
            const double *normal = reciprocal[edge];
            edges |= (unsigned)(fabs(dot3(normal, own) - dot3(normal, first)) > rounding * length3(normal)) << edge;
        }
    }
    return edges;
}
