/* The plain operations of a step, on the CPU. */
#include "md/cpu/cpu.h"
#include "md/integrate/langevin.h"
#include "md/integrate/pace.h"

void cpu_sum_step(Cpu *cpu, const StepOp *op, int64_t step)
{
    const Particles p = particles_at(&cpu->arrays, step);
    FOR_EACH_BLOCK (cpu, index) {
        const Block block = block_of(cpu, index);
        memset(block.sums->step, 0, sizeof block.sums->step);
        for (int slot = block.first; slot < block.end; slot++) {
            float sums[STEP_SUMS] = {0};
            stored_sums(&p, &cpu->control, &cpu->setup->integrator, op->tally, slot, sums);
            add_step_sums(block, sums, usual_sums_suffice(&cpu->setup->integrator) ? USUAL_SUMS : STEP_SUMS);
        }
    }
}

void cpu_langevin_step(Cpu *cpu, const StepOp *op, int64_t step)
{
    const Coupling *coupling = &cpu->setup->coupling;
    const Particles p = particles_at(&cpu->arrays, step);
    const Integrator *integrator = &cpu->setup->integrator;
    Langevin baths[1 + MD_MAX_THERMOSTATS]; /* From NO_THERMOSTAT on. */
    for (int k = NO_THERMOSTAT; k < MD_MAX_THERMOSTATS; k++)
        baths[1 + k] = langevin_at(coupling, &cpu->control, k, step);
    FOR_EACH_BLOCK (cpu, index) {
        const Block block = block_of(cpu, index);
        double heat[1 + MD_MAX_THERMOSTATS] = {0};
        for (int slot = block.first; slot < block.end; slot++) {
            const int k = 1 + thermostat_of(&p, integrator, slot);
            heat[k] += langevin_particle(&p, &cpu->control, integrator, coupling, baths[k], halves_of(op, step),
                                         op->parts, slot);
        }
        memcpy(&block.sums->step[SUM_BY_THERMOSTAT], &heat[1], MD_MAX_THERMOSTATS * sizeof *heat);
    }
}

void cpu_catch_up_step(Cpu *cpu, const StepOp *op, int64_t step)
{
    const Particles p = particles_at(&cpu->arrays, step);
#pragma omp parallel for num_threads(cpu->threads)
    for (int slot = 0; slot < p.count; slot++)
        catch_up_particle(&p, &cpu->control, &cpu->setup->integrator, op->on_spare, slot);
}

void cpu_read_sums(Backend *backend, double sums[STEP_SUMS])
{
    const Cpu *cpu = (const Cpu *)backend;
    memset(sums, 0, STEP_SUMS * sizeof *sums);
    for (int index = 0; index < cpu->blocks; index++)
        for (int k = 0; k < STEP_SUMS; k++)
            sums[k] += cpu->sums[index].step[k];
}

/* An operation's data are the sums over all ranks, if there are several. */
static const double *sums_for(Cpu *cpu, const StepOp *op, double own[STEP_SUMS])
{
    if (op->data)
        return op->data;
    cpu_read_sums(&cpu->backend, own);
    return own;
}

void cpu_couple_step(Cpu *cpu, const StepOp *op, int64_t step)
{
    const Coupling *coupling = &cpu->setup->coupling;
    double own[STEP_SUMS];
    couple(coupled_kind(coupling), coupling, &cpu->control, halves_of(op, step), sums_for(cpu, op, own));
}

void cpu_book_heat_step(Cpu *cpu, const StepOp *op, int64_t step __attribute__((unused)))
{
    double own[STEP_SUMS];
    const double *heat = sums_for(cpu, op, own) + SUM_BY_THERMOSTAT;
    for (int k = 0; k < cpu->setup->coupling.thermostat_count; k++)
        book_heat(&cpu->control.baths, k, heat[k]);
}

void cpu_haste_step(Cpu *cpu, const StepOp *op __attribute__((unused)), int64_t step)
{
    const Particles p = particles_at(&cpu->arrays, step);
    uint32_t most = 0;
#pragma omp parallel for num_threads(cpu->threads) reduction(max : most)
    for (int slot = 0; slot < p.count; slot++) {
        const uint32_t haste = haste_of(&p, &cpu->setup->integrator, slot);
        most = haste > most ? haste : most;
    }
    cpu->control.haste = most;
}

void cpu_pace_step(Cpu *cpu, const StepOp *op __attribute__((unused)), int64_t step __attribute__((unused)))
{
    set_pace(&cpu->control, cpu->setup->coupling.dt);
}

void cpu_scale_step(Cpu *cpu, const StepOp *op, int64_t step)
{
    const Particles p = particles_at(&cpu->arrays, step);
    FOR_EACH_BLOCK (cpu, index)
        cpu->kernels->scale_and_open(cpu, &p, halves_of(op, step), block_of(cpu, index));
}

void cpu_descend_step(Cpu *cpu, const StepOp *op, int64_t step)
{
    const Particles p = particles_at(&cpu->arrays, step);
#pragma omp parallel for num_threads(cpu->threads)
    for (int slot = 0; slot < p.count; slot++)
        descend(&p, &cpu->control, &cpu->setup->integrator, *(const Descent *)op->data, step, slot);
}

void cpu_drift_step(Cpu *cpu, const StepOp *op __attribute__((unused)), int64_t step)
{
    const Particles p = particles_at(&cpu->arrays, step);
    FOR_EACH_BLOCK (cpu, index)
        cpu->kernels->drift(cpu, &p, step, block_of(cpu, index));
}
