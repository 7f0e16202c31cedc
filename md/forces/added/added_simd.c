/* Added forces on the CPU. */
#include "md/cpu/simd/lanes.h"
#include "md/forces/added/added.h"

static ForceSum added_forces_on(const Cpu *cpu, const Particles *p, const Force *force,
                                Tally tally __attribute__((unused)), int slot)
{
    return added_forces(cpu->arrays.at[((const Added *)force->data)->forces], p, slot);
}

void SIMD(cpu_added_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    cpu_run_particles(cpu, added_forces_on, force, pass);
}
