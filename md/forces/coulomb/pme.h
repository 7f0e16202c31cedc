/* Smooth particle-mesh Ewald (Essmann et al., J. Chem. Phys. 103, 8577, 1995): between particles and the mesh. */
#ifndef MD_FORCES_COULOMB_PME_H
#define MD_FORCES_COULOMB_PME_H

#include "md/forces/coulomb/kspace.h"
#include "md/math/bspline.h"

/* The nodes around a particle. */
typedef struct {
    int first[3];
    BSpline spline[3];
} Stencil;

/* `within` receives how far the particle is on the way to the next node. */
MD_INLINE int first_node(int size, double fraction, float *within)
{
    const double nodes = (fraction - floor(fraction)) * size;
    const int first = (int)wide_clamp(nodes, 0, size - 1.0);
    *within = (float)(nodes - first);
    return first;
}

MD_INLINE Stencil stencil_of(const Mesh *mesh, int order, const double fraction[3])
{
    Stencil stencil;
    MD_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        float within;
        stencil.first[axis] = first_node(mesh->size[axis], fraction[axis], &within);
        stencil.spline[axis] = bspline_at(order, within);
    }
    return stencil;
}

MD_INLINE int wrapped_node(int size, int node)
{
    return node < size ? node : node - size;
}

MD_INLINE int stencil_node(const Mesh *mesh, const Stencil *stencil, int axis, int k)
{
    return wrapped_node(mesh->size[axis], stencil->first[axis] + k);
}

MD_INLINE int64_t stencil_row(const Mesh *mesh, const Stencil *stencil, int j, int k)
{
    return (int64_t)(stencil_node(mesh, stencil, 2, k) * mesh->size[1] + stencil_node(mesh, stencil, 1, j)) *
           mesh->size[0];
}

MD_INLINE Vec3 slopes_by_fraction(const Mesh *mesh, Vec3 by_node)
{
    return vec3(by_node.x * (float)mesh->size[0], by_node.y * (float)mesh->size[1], by_node.z * (float)mesh->size[2]);
}

MD_INLINE Potential mesh_potential(const Mesh *mesh, int order, const float *nodes, const double fraction[3])
{
    const Stencil stencil = stencil_of(mesh, order, fraction);
    const BSpline *x = &stencil.spline[0], *y = &stencil.spline[1], *z = &stencil.spline[2];
    Potential sum = {0, {0, 0, 0}};
    MD_UNROLL
    for (int k = 0; k < order; k++) {
        float plane = 0, plane_by_x = 0, plane_by_y = 0;
        MD_UNROLL
        for (int j = 0; j < order; j++) {
            const float *row = &nodes[stencil_row(mesh, &stencil, j, k)];
            float line = 0, line_by_x = 0;
            MD_UNROLL
            for (int i = 0; i < order; i++) {
                const float node = row[stencil_node(mesh, &stencil, 0, i)];
                line = madd(node, x->value[i], line);
                line_by_x = madd(node, x->slope[i], line_by_x);
            }
            plane = madd(line, y->value[j], plane);
            plane_by_x = madd(line_by_x, y->value[j], plane_by_x);
            plane_by_y = madd(line, y->slope[j], plane_by_y);
        }
        sum.value = madd(plane, z->value[k], sum.value);
        sum.slopes = plus(sum.slopes, vec3(plane_by_x * z->value[k], plane_by_y * z->value[k], plane * z->slope[k]));
    }
    sum.slopes = slopes_by_fraction(mesh, sum.slopes);
    return sum;
}

#endif
