/* The clusters that one thread solves: rigid water, and stars. */
#ifndef CUDA_INTEGRATE_CONSTRAINTS_ONE_THREAD_CUH
#define CUDA_INTEGRATE_CONSTRAINTS_ONE_THREAD_CUH

#include "md/integrate/constraints/constraints.h"

/* Arms beyond `arms` must name some particle too. They give way to equations that are met, and coupled to none. */
__device__ inline void constrain_star(const Particles *p, Control *control, const Images *images,
                                      const Constraint sides[STAR_ARMS], int arms, const ConstraintPass *pass,
                                      float tolerance, int cluster)
{
    LoadedConstraint loaded[STAR_ARMS];
    int tip[STAR_ARMS];
#pragma unroll
    for (int k = 0; k < STAR_ARMS; k++) {
        loaded[k] = load_constraint(p, control, images, pass->problem, sides[k]);
        tip[k] = loaded[k].first;
        if (k > 0 && k >= arms)
            loaded[k] = {-1 - k, -1, 1, 0, 1, {1, 0, 0}};
    }
    float lambda[STAR_ARMS] = {};
    bool met = false;
#pragma unroll 1
    for (int iteration = 0; iteration < MOST_NEWTON_STEPS && !met; iteration++)
        met = improve_three(pass->problem, loaded, pass->dt, tolerance, lambda) || pass->problem != SOLVE_POSITIONS;
    if (!met || !isfinite(lambda[0]))
        return fail_cluster(control, pass->step, cluster);
    apply_constraints(p, control, pass, loaded, STAR_ARMS, lambda, loaded[0].second, loaded[0].second_w);
#pragma unroll
    for (int k = 0; k < STAR_ARMS; k++)
        if (k < arms)
            apply_constraints(p, control, pass, loaded, STAR_ARMS, lambda, tip[k], loaded[k].first_w);
}

/* Returns how many arms it has. */
__device__ inline int load_star(const Clusters &clusters, int cluster, Constraint sides[STAR_ARMS])
{
    const int first = clusters.first[cluster], arms = clusters.first[cluster + 1] - first;
#pragma unroll
    for (int k = 0; k < STAR_ARMS; k++)
        sides[k] = clusters.constraints[first + min(k, arms - 1)];
    return arms;
}

#endif
