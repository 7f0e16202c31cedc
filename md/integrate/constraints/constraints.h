/* Reads a cluster of constraints from the particles, and writes its solution back. Rigid water has a path of its
 * own. */
#ifndef MD_INTEGRATE_CONSTRAINTS_CONSTRAINTS_H
#define MD_INTEGRATE_CONSTRAINTS_CONSTRAINTS_H

#include "md/forces/force_sum.h"
#include "md/integrate/constraints/settle.h"

typedef struct {
    int first, second; /* Particles. */
    float length;
} Constraint;

/* Clusters stand in this order. A star is an atom with its hydrogens, and is the second particle of each constraint. */
typedef enum { WATER_CLUSTERS, STAR_CLUSTERS, SMALL_CLUSTERS, LARGE_CLUSTERS, CLUSTER_KINDS } ClusterKind;

enum { STAR_ARMS = 3, FEW_COUPLED = 4 };

typedef struct {
    int first_of_kind[CLUSTER_KINDS + 1];
    const int *first; /* [cluster], and one past the end. */
    const Constraint *constraints;
    float tolerance;
} Clusters;

MD_INLINE int cluster_count(const Clusters *clusters)
{
    return clusters->first_of_kind[CLUSTER_KINDS];
}

MD_INLINE int constraint_count(const Clusters *clusters)
{
    return cluster_count(clusters) > 0 ? clusters->first[cluster_count(clusters)] : 0;
}

typedef struct {
    ConstraintProblem problem;
    int64_t step;
    float dt;
    Tally tally; /* For SOLVE_FORCES. */
} ConstraintPass;

/* Its ends are slots. */
MD_INLINE LoadedConstraint load_constraint(const Particles *p, const Control *control, const Images *images,
                                           ConstraintProblem problem, Constraint c)
{
    const int first = p->slot_of[c.first], second = p->slot_of[c.second];
    const Vec4 a = p->velocity[first], b = p->velocity[second];
    const Vec3 d = nearest_separation(&control->metric, images, p->position[first], p->position[second]);
    LoadedConstraint constraint = {first, second, a.w, b.w, c.length, d, minus(a.xyz, b.xyz), {0, 0, 0}};
    const Metric *out = &control->metric, *in = &control->to_quanta;
    if (problem == SOLVE_POSITIONS) /* The box stretches a drift's displacement from the middle of the step on. */
        constraint.u = vec3(constraint.u.x * (out->xx * in->xx), constraint.u.y * (out->yy * in->yy),
                            constraint.u.z * (out->zz * in->zz));
    if (problem == SOLVE_FORCES)
        constraint.a = plus_scaled(scaled(p->force[first].xyz, a.w), -b.w, p->force[second].xyz);
    return constraint;
}

MD_INLINE void change_velocity(const Particles *p, int slot, Vec3 change)
{
    const Vec4 velocity = p->velocity[slot];
    p->velocity[slot] = vec4(plus(velocity.xyz, change), velocity.w);
}

/* The drift will stretch this change too. */
MD_INLINE Vec3 before_stretch(const Control *control, Vec3 change)
{
    const Metric *out = &control->metric, *in = &control->to_quanta;
    return vec3(change.x / (out->xx * in->xx), change.y / (out->yy * in->yy), change.z / (out->zz * in->zz));
}

MD_INLINE void apply_constraints(const Particles *p, const Control *control, const ConstraintPass *pass,
                                 const LoadedConstraint *loaded, int count, const float *lambda, int slot,
                                 float inverse_mass)
{
    if (pass->problem != SOLVE_FORCES) {
        const Vec3 change = scaled(constraint_push(loaded, count, lambda, slot), inverse_mass);
        change_velocity(p, slot, pass->problem == SOLVE_POSITIONS ? before_stretch(control, change) : change);
        return;
    }
    ForceSum force_sum = zero_force_sum();
    for (int e = 0; e < count; e++)
        add_virial(&force_sum, TALLY_ALL, loaded[e].d,
                   scaled(loaded[e].d, 0.5F * fabsf(constraint_side(&loaded[e], slot)) * lambda[e]));
    MD_UNROLL
    for (int k = 0; k < 6 && k < tallied_virials(pass->tally); k++)
        p->virial[(int64_t)k * p->count + slot] += force_sum.virial[k];
}

/* Writes the particles that this constraint owns. */
MD_INLINE void finish_constraint(const Particles *p, const Control *control, const ConstraintPass *pass,
                                 const LoadedConstraint *loaded, int count, const float *lambda, int index)
{
    const LoadedConstraint *constraint = &loaded[index];
    if (constraint_owns(loaded, index, constraint->first))
        apply_constraints(p, control, pass, loaded, count, lambda, constraint->first, constraint->first_w);
    if (constraint_owns(loaded, index, constraint->second))
        apply_constraints(p, control, pass, loaded, count, lambda, constraint->second, constraint->second_w);
}

MD_INLINE void fail_cluster(Control *control, int64_t step, int cluster)
{
    control->culprit = cluster;
    raise_fault(control, FAULT_CONSTRAINT, step);
}

MD_INLINE void constrain_triangle(const Particles *p, Control *control, const Images *images, const Constraint sides[3],
                                  const ConstraintPass *pass, int cluster)
{
    LoadedConstraint loaded[3];
    MD_UNROLL
    for (int k = 0; k < 3; k++)
        loaded[k] = load_constraint(p, control, images, pass->problem, sides[k]);
    const int slot[3] = {loaded[0].second, loaded[0].first, loaded[1].first};
    if (pass->problem != SOLVE_POSITIONS) {
        float lambda[3] = {0, 0, 0};
        solve_three_constraints(pass->problem, loaded, lambda);
        MD_UNROLL
        for (int k = 0; k < 3; k++)
            apply_constraints(p, control, pass, loaded, 3, lambda, slot[k],
                              k == 0 ? loaded[0].second_w : loaded[0].first_w);
        return;
    }
    Vec3 change[3];
    settle(loaded, pass->dt, change);
    if (!(dot(change[0], change[0]) < INFINITY)) {
        fail_cluster(control, pass->step, cluster);
        return;
    }
    MD_UNROLL
    for (int k = 0; k < 3; k++)
        change_velocity(p, slot[k], before_stretch(control, change[k]));
}

MD_INLINE void constrain_water(const Particles *p, Control *control, const Images *images, const Clusters *clusters,
                               const ConstraintPass *pass, int cluster)
{
    constrain_triangle(p, control, images, &clusters->constraints[3 * (int64_t)cluster], pass, cluster);
}

#endif
