#include "md/observe/columns.h"

#include "md/driver/simulation.h"
#include "md/model/tensor.h"

/* The sums are cumulative, so a force's energy is a difference of two. */
static double read_energy(const MdSimulation *sim, const Column *column)
{
    double before = 0;
    for (int k = 0; k < sim->acting_count; k++) {
        const int force = sim->acting[k];
        if (force == column->index)
            return (sim->sums.energy[force] - before) * sim->scales.energy;
        before = sim->setup.forces[force].has_energy ? sim->sums.energy[force] : before;
    }
    return 0;
}

void declare_energy_column(Setup *setup, const char *name, int force)
{
    setup->forces[force].has_energy = true;
    declare_column(setup, name, MD_ENERGY,
                   (Column){.read = read_energy, .index = force, .counts = COUNTS_AS_POTENTIAL});
}

double read_tail(const MdSimulation *sim, const Column *column __attribute__((unused)))
{
    return sim->tail.energy / upright_volume(sim->sums.baths.edge) * sim->scales.energy;
}

double read_coulomb(const MdSimulation *sim, const Column *column __attribute__((unused)))
{
    return sim->sums.sum[THERMO_COULOMB] * sim->scales.energy;
}

/* -E.(sum of q r), over unwrapped positions. */
double read_field_energy(const MdSimulation *sim, const Column *column __attribute__((unused)))
{
    if (!sim->setup.coulomb.has_field || sim->setup.coulomb_plan.per_charge == 0)
        return 0;
    double energy = 0, charge = sim->model->emission.count > 0 ? 0 : sim->setup.coulomb_plan.net_charge;
    for (int k = 0; sim->model->emission.count > 0 && k < sim->count; k++)
        charge += sim->model->system.charge[k];
    for (int k = 0; k < 3; k++) {
        double edge[3];
        rotate_back(sim->rotation, sim->sums.baths.edge[k], sim->scales.length, edge);
        for (int axis = 0; axis < 3; axis++)
            energy -= sim->model->field.electric[axis] * edge[axis] * sim->sums.sum[THERMO_DIPOLE + k] /
                      sim->setup.coulomb_plan.per_charge;
        energy -= sim->model->field.electric[k] * sim->frame.origin[k] * charge;
    }
    return energy * md_units(sim->model->units)->force_per_field;
}

double read_declared_sum(const MdSimulation *sim, const Column *column)
{
    return sim->sums.declared[column->index] * column->factor;
}

/* Where all are constrained no force acts, and the energies are those that a minimisation has left. */
double read_bonded_energy(const MdSimulation *sim, const Column *column)
{
    const bool acts = column->index >= 0 && sim->setup.forces[sim->acting[0]].kind == FORCE_BONDED;
    return acts ? sim->sums.declared[column->index] * sim->scales.energy : 0;
}

static int thermostat_on(const MdSimulation *sim, const uint8_t *member)
{
    for (int k = 0; k < sim->setup.coupling.thermostat_count; k++)
        if (present_stage(sim)->thermostats[k].member == member)
            return k;
    return NO_THERMOSTAT;
}

double read_group_temperature(const MdSimulation *sim, const Column *column)
{
    const int k = thermostat_on(sim, column->subject);
    if (k == NO_THERMOSTAT)
        return 0;
    const Thermostat *thermostat = &sim->setup.coupling.thermostats[k];
    double twice_kinetic = 0;
    for (int axis = 0; axis < 3; axis++)
        twice_kinetic += thermostat->axes >> axis & 1 ? sim->sums.declared[column->index + 3 * k + axis] : 0;
    return thermostat->dof > 0 ? twice_kinetic / thermostat->dof * sim->scales.temperature : 0;
}

double read_group_heat(const MdSimulation *sim, const Column *column)
{
    const int k = thermostat_on(sim, column->subject);
    if (k == NO_THERMOSTAT)
        return 0;
    return (sim->earlier_heat[md_group_index(sim->model, column->subject)] + sim->sums.baths.heat[k]) *
           sim->scales.energy;
}

double read_box(const MdSimulation *sim, const Column *column)
{
    return sim->sums.baths.edge[TENSOR_COLUMN[column->index]][TENSOR_ROW[column->index]] * sim->scales.length;
}
