/* The forces of virtual sites on the CPU. */
#include "md/cpu/simd/lanes.h"

static ForceSum parent_forces_on(const Cpu *cpu, const Particles *p, const Force *force __attribute__((unused)),
                                 Tally tally, int slot)
{
    return parent_forces(&cpu->setup->sites, p, &cpu->control, &cpu->grid.images, tally, slot);
}

void SIMD(cpu_sites_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    if (pass.index > 0) {
        cpu_run_particles(cpu, parent_forces_on, force, pass);
        return;
    }
    const Particles p = particles_at(&cpu->arrays, pass.step);
#pragma omp parallel for num_threads(cpu->threads)
    for (int index = 0; index < cpu->setup->sites.count; index++)
        take_site_force(&cpu->setup->sites, &p, index);
}
