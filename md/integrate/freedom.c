/* Counts degrees of freedom. Each axis along which momentum is conserved takes one. */
#include "md/driver/simulation.h"
#include "md/model/expression.h"
#include "md/particles/roles_build.h"

typedef struct {
    int64_t moved, free_along[3];
    int64_t members[MD_MAX_THERMOSTATS], bathed[MD_MAX_THERMOSTATS]; /* Particles, and their free components. */
} Counts;

static bool count_roles(const MdSimulation *sim, Counts *counts, MdError *err)
{
    const Thermostat *thermostats = sim->setup.coupling.thermostats;
    const MdStage *stage = present_stage(sim);
    *counts = (Counts){0};
    if (!has_roles(&sim->setup)) {
        counts->free_along[0] = counts->free_along[1] = counts->free_along[2] = sim->mobile;
        return true;
    }
    for (int particle = 0; particle < sim->count; particle++) {
        counts->moved += move_of(sim, particle) != NULL;
        if (inverse_mass(sim, particle) == 0)
            continue;
        const uint32_t roles = roles_of(sim->model, stage, particle);
        for (int axis = 0; axis < 3; axis++)
            counts->free_along[axis] += ~roles >> axis & 1;
        const int k = number_in(roles, THERMOSTAT_FIELD);
        if (k != NO_THERMOSTAT) {
            counts->members[k]++;
            counts->bathed[k] += __builtin_popcount(~roles & thermostats[k].axes);
        }
    }
    return md_comm_add(comm_of(sim), (int64_t *)counts, sizeof *counts / sizeof(int64_t), err);
}

static unsigned axes_of_externals(const MdSimulation *sim)
{
    const MdDrives *drives = &present_stage(sim)->drives;
    unsigned variables = 0;
    for (int k = 0; k < drives->external_count; k++)
        variables |= md_expression_variables(drives->externals[k].energy);
    const unsigned axes = (variables | variables >> MD_VARIABLE_DX) & MD_ALL_AXES;
    const bool is_upright = sim->rotation[0][0] == 1 && sim->rotation[1][1] == 1;
    return axes && !is_upright ? MD_ALL_AXES : axes;
}

static unsigned axes_that_keep_momentum(const MdSimulation *sim, const Counts *counts)
{
    const Setup *setup = &sim->setup;
    if (has_frozen(sim) || setup->integrator.any_wall || setup->needs.breaks_momentum || setup->integrator.pushes)
        return 0;
    unsigned lost = axes_of_externals(sim);
    for (int axis = 0; axis < 3; axis++)
        lost |= (unsigned)(counts->free_along[axis] < sim->mobile) << axis;
    for (int k = 0; k < setup->coupling.thermostat_count; k++)
        if (setup->coupling.has_groups || setup->coupling.thermostats[k].kind == MD_LANGEVIN)
            lost |= setup->coupling.thermostats[k].axes;
    return ~lost & MD_ALL_AXES;
}

static int acting_constraints(const MdSimulation *sim)
{
    return sim->setup.integrator.constrains ? constraint_count(&sim->setup.clusters) : 0;
}

static double constraints_among(const MdSimulation *sim, const uint8_t *member)
{
    const Constraint *constraints = sim->setup.clusters.constraints;
    double held = 0;
    for (int k = 0; k < acting_constraints(sim); k++)
        held += (member[constraints[k].first] + member[constraints[k].second]) / 2.0;
    return round(held);
}

static double thermostat_dof(const MdSimulation *sim, const Counts *counts, int k)
{
    const Coupling *coupling = &sim->setup.coupling;
    const unsigned axes = coupling->thermostats[k].axes;
    if (coupling->has_groups)
        return (double)counts->bathed[k] -
               constraints_among(sim, present_stage(sim)->thermostats[k].member) * __builtin_popcount(axes) / 3;
    double dof = -(double)acting_constraints(sim) * __builtin_popcount(axes) / 3 -
                 __builtin_popcount(axes & coupling->kept_axes);
    for (int axis = 0; axis < 3; axis++)
        dof += axes >> axis & 1 ? (double)counts->free_along[axis] : 0;
    return dof;
}

bool count_dof(MdSimulation *sim, MdError *err)
{
    Coupling *coupling = &sim->setup.coupling;
    Integrator *integrator = &sim->setup.integrator;
    Counts counts;
    if (!count_roles(sim, &counts, err))
        return false;
    sim->moved = (int)counts.moved;
    /* A group of everyone is no group. */
    integrator->has_groups = coupling->has_groups =
        coupling->thermostat_count > 1 || (coupling->thermostat_count == 1 && present_stage(sim)->thermostat.member &&
                                           counts.members[0] < sim->mobile - sim->moved);
    coupling->kept_axes = axes_that_keep_momentum(sim, &counts);
    coupling->mass = sim->total_mass / sim->scales.mass;
    coupling->inverse_mass = coupling->kept_axes ? sim->scales.mass / sim->total_mass : 0;
    sim->dof = (double)(counts.free_along[0] + counts.free_along[1] + counts.free_along[2]) - acting_constraints(sim) -
               __builtin_popcount(coupling->kept_axes);
    for (int k = 0; k < coupling->thermostat_count; k++) {
        coupling->thermostats[k].dof = thermostat_dof(sim, &counts, k);
        coupling->thermostats[k].links = chain_links(present_stage(sim), coupling->thermostats[k].dof);
        integrator->group_axes |= coupling->thermostats[k].axes << 3 * k;
    }
    return true;
}
