/* Brings a state onto its constraints, on the host: where dynamics begin, and when velocities are drawn. */
#include <stdlib.h>

#include "md/driver/simulation.h"
#include "md/integrate/constraints/dense_solve.h"

/* At rest, unless `moving`. */
static void load_constraints(const MdSimulation *sim, const MdState *state, const int *slot_of,
                             const Constraint *constraints, int count, bool moving, LoadedConstraint *loaded)
{
    for (int k = 0; k < count; k++) {
        const Constraint c = constraints[k];
        const int a = slot_of[c.first], b = slot_of[c.second];
        const float *va = state->velocity[a], *vb = state->velocity[b];
        double d[3];
        state_separation(sim, state, a, b, d);
        loaded[k] = (LoadedConstraint){a,
                                       b,
                                       inverse_mass(sim, c.first),
                                       inverse_mass(sim, c.second),
                                       c.length,
                                       .d = vec3((float)d[0], (float)d[1], (float)d[2])};
        if (moving)
            loaded[k].u = minus(scaled(vec3(va[0], va[1], va[2]), loaded[k].first_w > 0),
                                scaled(vec3(vb[0], vb[1], vb[2]), loaded[k].second_w > 0));
    }
}

static void push_particles(const MdSimulation *sim, MdState *state, const LoadedConstraint *loaded, int count,
                           const float *lambda, bool velocities)
{
    for (int end = 0; end < 2 * count; end++) {
        const LoadedConstraint *constraint = &loaded[end / 2];
        const int slot = end % 2 ? constraint->second : constraint->first;
        if (!constraint_owns(loaded, end / 2, slot))
            continue;
        const Vec3 push =
            scaled(constraint_push(loaded, count, lambda, slot), end % 2 ? constraint->second_w : constraint->first_w);
        const Vec3 v = velocities ? push : transform(&sim->control.to_fractions, true, push);
        const float change[3] = {v.x, v.y, v.z};
        for (int axis = 0; axis < 3; axis++)
            if (velocities)
                state->velocity[slot][axis] += change[axis];
            else
                state->anchor[slot][axis] += change[axis];
    }
}

/* Each round goes only a little of the way, and turns the constraints with the particles, so that a molecule far from
 * its shape gets there too. */
static bool satisfy_cluster(const MdSimulation *sim, MdState *state, const int *slot_of, int cluster)
{
    const int most_rounds = 200;
    const float largest_change = 0.05F;
    const Clusters *clusters = &sim->setup.clusters;
    const Constraint *constraints = &clusters->constraints[clusters->first[cluster]];
    const int count = clusters->first[cluster + 1] - clusters->first[cluster];
    LoadedConstraint loaded[MAX_COUPLED] = {{0}};
    float lambda[MAX_COUPLED];
    for (int round = 0;; round++) {
        load_constraints(sim, state, slot_of, constraints, count, false, loaded);
        float worst = 0;
        for (int k = 0; k < count; k++) {
            const float length = sqrtf(dot(loaded[k].d, loaded[k].d)), error = loaded[k].length / length - 1;
            worst = fmaxf(worst, fabsf(error));
            loaded[k].u = scaled(loaded[k].d, -clamp(error, -largest_change, largest_change));
        }
        if (worst <= clusters->tolerance)
            break;
        if (round == most_rounds || !solve_constraints(SOLVE_VELOCITIES, loaded, count, 1, 0, lambda))
            return false;
        push_particles(sim, state, loaded, count, lambda, false);
    }
    load_constraints(sim, state, slot_of, constraints, count, true, loaded);
    if (!solve_constraints(SOLVE_VELOCITIES, loaded, count, 1, 0, lambda))
        return false;
    push_particles(sim, state, loaded, count, lambda, true);
    return true;
}

bool satisfy_constraints(MdSimulation *sim, MdState *state, MdError *err)
{
    int *slot_of = slots_of_particles(state, err);
    if (!slot_of)
        return false;
    int cluster = 0;
    while (cluster < cluster_count(&sim->setup.clusters) && satisfy_cluster(sim, state, slot_of, cluster))
        cluster++;
    free(slot_of);
    return cluster == cluster_count(&sim->setup.clusters) ? place_sites(sim, state, err)
                                                          : explain_constraints(sim, cluster, sim->progress.step, err);
}
