/* External energies, springs and frozen axes on the CPU. */
#include "md/cpu/simd/lanes.h"
#include "md/forces/drives/external.h"
#include "md/forces/drives/frozen_axes.h"
#include "md/forces/drives/spring.h"

static void external_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block)
{
    const ExternalArrays arrays = external_arrays(force->data, &cpu->arrays);
    ForceSum force_sums[BLOCK];
    for (int slot = block.first; slot < block.end; slot++)
        force_sums[slot - block.first] =
            external_forces(force->data, arrays, p, &cpu->control, &cpu->setup->integrator, pass, slot);
    finish_block(cpu, p, pass, block, force_sums);
}

void SIMD(cpu_external_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    cpu_run_blocks(cpu, external_block, cpu->arrays.count, force, pass);
}

static void spring_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block)
{
    const Spring *spring = force->data;
    ForceSum force_sums[BLOCK];
    for (int slot = block.first; slot < block.end; slot++)
        force_sums[slot - block.first] = spring_forces(spring, cpu->arrays.at[spring->traits],
                                                       cpu->arrays.at[spring->moments], p, &cpu->control, pass, slot);
    finish_block(cpu, p, pass, block, force_sums);
}

void SIMD(cpu_spring_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    if (pass.index > 0) {
        cpu_run_blocks(cpu, spring_block, cpu->arrays.count, force, pass);
        return;
    }
    const Spring *spring = force->data;
    const Particles p = particles_at(&cpu->arrays, pass.step);
    double *moments = memset(cpu->arrays.at[spring->moments], 0, SPRING_MOMENTS * sizeof(double));
    for (int slot = 0; slot < p.count; slot++)
        add_spring_moments(spring, cpu->arrays.at[spring->traits], &p, &cpu->control, slot, moments);
}

static ForceSum frozen_axes_on(const Cpu *cpu __attribute__((unused)), const Particles *p,
                               const Force *force __attribute__((unused)), Tally tally __attribute__((unused)),
                               int slot)
{
    return frozen_axes_forces(p, slot);
}

void SIMD(cpu_frozen_axes_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    cpu_run_particles(cpu, frozen_axes_on, force, pass);
}
