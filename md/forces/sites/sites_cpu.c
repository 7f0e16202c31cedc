/* Places the virtual sites on the CPU. */
#include "md/cpu/cpu.h"

void cpu_place_sites_step(Cpu *cpu, const StepOp *op __attribute__((unused)), int64_t step)
{
    const Particles p = particles_at(&cpu->arrays, step);
#pragma omp parallel for num_threads(cpu->threads)
    for (int index = 0; index < cpu->setup->sites.count; index++)
        place_site(&cpu->setup->sites, &p, &cpu->control, &cpu->grid.images, step, index);
}
