/* SETTLE and RATTLE for a block of rigid water, with a molecule in each lane. */
#ifndef MD_INTEGRATE_CONSTRAINTS_WATER_SIMD_H
#define MD_INTEGRATE_CONSTRAINTS_WATER_SIMD_H

#include "md/cpu/simd/columns.h"

/* Atoms count as O, H1, H2, and constraints as in `settle`. */
typedef struct {
    int slot[3][BLOCK];
    float inverse_mass[3][BLOCK];
    Columns d[3], u[3], change[3]; /* d comes with the length. */
} Waters;

static const int FIRST_ATOM[3] = {1, 2, 1}, SECOND_ATOM[3] = {0, 0, 2};

MD_INLINE void load_water(const Cpu *cpu, const Particles *p, ConstraintProblem problem, int64_t cluster,
                          Waters *restrict w, int k)
{
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++) {
        const LoadedConstraint c = load_constraint(p, &cpu->control, &cpu->grid.images, problem,
                                                   cpu->setup->clusters.constraints[3 * cluster + e]);
        if (e < 2) {
            w->slot[FIRST_ATOM[e]][k] = c.first;
            w->slot[SECOND_ATOM[e]][k] = c.second;
            w->inverse_mass[FIRST_ATOM[e]][k] = c.first_w;
            w->inverse_mass[SECOND_ATOM[e]][k] = c.second_w;
        }
        set_vec4(&w->d[e], k, vec4(c.d, c.length));
        set_vec4(&w->u[e], k, vec4(c.u, 0));
    }
}

MD_INLINE LoadedConstraint constraint_of(const Waters *w, int e, int k)
{
    const int first = FIRST_ATOM[e], second = SECOND_ATOM[e];
    return (LoadedConstraint){first,
                              second,
                              w->inverse_mass[first][k],
                              w->inverse_mass[second][k],
                              vec4_at(&w->d[e], k).w,
                              vec4_at(&w->d[e], k).xyz,
                              vec4_at(&w->u[e], k).xyz,
                              {0, 0, 0}};
}

MD_INLINE void solve_waters(Cpu *cpu, const Particles *p, const ConstraintPass *pass, ConstraintProblem problem,
                            int first, int count)
{
    Waters w;
    for (int k = 0; k < count; k++)
        load_water(cpu, p, problem, first + k, &w, k);
    const float dt = pass->dt;
    for (int k = 0; k < count; k++) {
        const LoadedConstraint loaded[3] = {constraint_of(&w, 0, k), constraint_of(&w, 1, k), constraint_of(&w, 2, k)};
        Vec3 change[3];
        float lambda[3] = {0, 0, 0};
        if (problem == SOLVE_POSITIONS)
            settle(loaded, dt, change);
        else
            solve_three_constraints(problem, loaded, lambda);
#pragma GCC unroll 3
        for (int atom = 0; atom < 3; atom++)
            set_vec4(&w.change[atom], k,
                     vec4(problem == SOLVE_POSITIONS
                              ? before_stretch(&cpu->control, change[atom])
                              : scaled(constraint_push(loaded, 3, lambda, atom), w.inverse_mass[atom][k]),
                          0));
    }
    for (int k = 0; k < count; k++) {
        const Vec3 of_oxygen = vec4_at(&w.change[0], k).xyz;
        if (problem == SOLVE_POSITIONS && !(dot(of_oxygen, of_oxygen) < INFINITY))
            fail_cluster(&cpu->control, pass->step, first + k);
        else
            for (int atom = 0; atom < 3; atom++)
                change_velocity(p, w.slot[atom][k], vec4_at(&w.change[atom], k).xyz);
    }
}

/* Up to BLOCK clusters. */
static void constrain_waters(Cpu *cpu, const Particles *shared, const ConstraintPass *pass, int first, int end)
{
    const Particles p = *shared;
    if (pass->problem == SOLVE_POSITIONS)
        solve_waters(cpu, &p, pass, SOLVE_POSITIONS, first, end - first);
    else if (pass->problem == SOLVE_VELOCITIES)
        solve_waters(cpu, &p, pass, SOLVE_VELOCITIES, first, end - first);
    else
        for (int cluster = first; cluster < end; cluster++)
            constrain_water(&p, &cpu->control, &cpu->grid.images, &cpu->setup->clusters, pass, cluster);
}

#endif
