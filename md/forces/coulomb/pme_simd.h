/* Spreading and gathering on the CPU. The splines are worked out for many particles at once, and then a stencil's row
 * of nodes is one register. */
#ifndef MD_FORCES_COULOMB_PME_SIMD_H
#define MD_FORCES_COULOMB_PME_SIMD_H

#include "md/cpu/simd/lanes.h"
#include "md/forces/coulomb/mesh_cpu.h"
#include "md/forces/coulomb/pme.h"

_Static_assert((int)MD_HIGHEST_PME_ORDER <= (int)LANES, "a stencil's row fits one register");

typedef struct {
    double fraction[3][BLOCK];
    int first[3][BLOCK];
    float value[3][LANES][BLOCK], slope[3][LANES][BLOCK];
} __attribute__((aligned(64))) Stencils;

/* A short block is filled up with its last particle. */
MD_INLINE void find_fractions(const Cpu *cpu, const Particles *p, Block block, Stencils *restrict s)
{
    for (int k = 0; k < BLOCK; k++) {
        double fraction[3];
        present_fraction(p, &cpu->control, block.first + k < block.end ? block.first + k : block.end - 1, fraction);
        for (int axis = 0; axis < 3; axis++)
            s->fraction[axis][k] = fraction[axis];
    }
}

MD_INLINE void find_splines(const Mesh *mesh, int order, int axis, Stencils *restrict s)
{
    const int size = mesh->size[axis];
    float within[BLOCK];
    for (int k = 0; k < BLOCK; k++)
        s->first[axis][k] = first_node(size, s->fraction[axis][k], &within[k]);
    for (int k = 0; k < BLOCK; k++) {
        const BSpline spline = bspline_at(order, within[k]);
        for (int node = 0; node < order; node++) {
            s->value[axis][node][k] = spline.value[node];
            s->slope[axis][node][k] = spline.slope[node];
        }
    }
}

/* Particle k's weights along an axis, and zeros beyond them. */
MD_INLINE Floats row_weights(int order, const float weights[LANES][BLOCK], int k)
{
#define WEIGHT(node) ((node) < order ? weights[node][k] : 0)
    return (Floats){WEIGHT(0), WEIGHT(1), WEIGHT(2), WEIGHT(3), WEIGHT(4), WEIGHT(5), WEIGHT(6), WEIGHT(7)};
#undef WEIGHT
}

MD_INLINE int64_t node_along(const CpuMesh *w, const Stencils *s, int axis, int k, int node)
{
    return wrapped_node(w->mesh.size[axis], s->first[axis][k] + node);
}

/* Onto the planes from `first_z` up to `end_z`. */
MD_INLINE void spread_charge(const CpuMesh *w, int order, const Stencils *s, int k, float charge, int first_z,
                             int end_z)
{
    const Floats along_x = charge * row_weights(order, s->value[0], k);
    Floats plane[LANES];
    int64_t row[LANES];
    for (int j = 0; j < order; j++) {
        plane[j] = s->value[1][j][k] * along_x;
        row[j] = node_along(w, s, 1, k, j) * w->row_nodes + s->first[0][k];
    }
    for (int i = 0; i < order; i++) {
        const int64_t z = node_along(w, s, 2, k, i);
        if (z < first_z || z >= end_z)
            continue;
        const Floats weight = every_lane(s->value[2][i][k]);
        float *nodes = &w->nodes[z * w->mesh.size[1] * w->row_nodes];
        for (int j = 0; j < order; j++)
            *(Floats *)&nodes[row[j]] = madd_lanes(weight, plane[j], *(const Floats *)&nodes[row[j]]);
    }
}

/* As mesh_potential, with the sum along x last. */
MD_INLINE Potential gather_potential(const CpuMesh *w, int order, const Stencils *s, int k)
{
    int64_t row[LANES];
    for (int j = 0; j < order; j++)
        row[j] = node_along(w, s, 1, k, j) * w->row_nodes + s->first[0][k];
    Floats line = every_lane(0), line_by_y = line, line_by_z = line;
    for (int i = 0; i < order; i++) {
        const float *nodes = &w->nodes[node_along(w, s, 2, k, i) * w->mesh.size[1] * w->row_nodes];
        Floats plane = every_lane(0), plane_by_y = plane;
        for (int j = 0; j < order; j++) {
            plane = madd_lanes(*(const Floats *)&nodes[row[j]], every_lane(s->value[1][j][k]), plane);
            plane_by_y = madd_lanes(*(const Floats *)&nodes[row[j]], every_lane(s->slope[1][j][k]), plane_by_y);
        }
        line = madd_lanes(plane, every_lane(s->value[2][i][k]), line);
        line_by_y = madd_lanes(plane_by_y, every_lane(s->value[2][i][k]), line_by_y);
        line_by_z = madd_lanes(plane, every_lane(s->slope[2][i][k]), line_by_z);
    }
    const Floats value = row_weights(order, s->value[0], k), slope = row_weights(order, s->slope[0], k);
    const Vec3 by_node = vec3(sum_lanes(line * slope), sum_lanes(line_by_y * value), sum_lanes(line_by_z * value));
    return (Potential){sum_lanes(line * value), slopes_by_fraction(&w->mesh, by_node)};
}

#endif
