/* Bonded forces on the CPU. */
#include "md/cpu/simd/lanes.h"
#include "md/forces/bonded/bonded.h"

static ForceSum bonded_forces_on(const Cpu *cpu, const Particles *p, const Force *force, Tally tally, int slot)
{
    const BondedTable *table = force->data;
    const BondedWorker worker = {p, &cpu->control.metric, &cpu->grid.images, tally, slot, 0, 1};
    const BondedSum total = bonded_forces(table, table->first != NULL, &worker, cpu->setup->integrator.minimizes);
    if (tally != TALLY_ALL)
        return total.sum;
    const BondedEnergies energies = energies_in(table, &cpu->arrays);
    return keep_energies(&energies, tally, slot, total);
}

void SIMD(cpu_bonded_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    cpu_run_particles(cpu, bonded_forces_on, force, pass);
}
