/* Embedded-atom forces on the CPU. */
#include "md/cpu/simd/batch.h"
#include "md/forces/eam/eam.h"

MD_INLINE void evaluate_densities(const Eam *shared, int host, Batch *restrict batch)
{
    const Eam eam = *shared;
    const int *restrict element_of = eam.element_of;
    if (eam.elements == 1) {
        FOR_EACH_NEIGHBOR (batch, k)
            batch->energy[k] = eam_density(&eam, 0, 0, batch->r2[k]);
    } else {
        FOR_EACH_NEIGHBOR (batch, k)
            batch->energy[k] = eam_density(&eam, element_of[species_of(batch->payload[k])], host, batch->r2[k]);
    }
}

static void eam_density_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block)
{
    const Eam *eam = force->data;
    FixedPosition *embedded = cpu->arrays.at[eam->embedded];
    Batch batch;
    for (int slot = block.first; slot < block.end; slot++) {
        const int host = eam->element_of[species_of(p->position[slot].type_charge)];
        float rho = 0;
        for (batch_begin(&batch, block, slot); batch_next(&batch, cpu, p->position, slot);) {
            evaluate_densities(eam, host, &batch);
            rho += batch_sum(&batch, batch.energy);
        }
        embed_particle(p, eam, pass, slot, host, rho, embedded);
    }
}

MD_INLINE void evaluate_eam(const Eam *shared, bool alloy, bool with_energy, uint32_t own, Batch *restrict batch)
{
    const Eam eam = *shared;
    FOR_EACH_NEIGHBOR (batch, k)
        batch_set(batch, k, with_energy, eam_evaluate(&eam, alloy, own, batch->payload[k], batch->r2[k]));
}

static void eam_force_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block)
{
    const Eam *eam = force->data;
    FixedPosition *embedded = cpu->arrays.at[eam->embedded];
    Batch batch;
    ForceSum force_sums[BLOCK];
    for (int slot = block.first; slot < block.end; slot++) {
        const uint32_t own = embedded[slot].payload;
        ForceSum force_sum = zero_force_sum();
        for (batch_begin(&batch, block, slot); batch_next(&batch, cpu, embedded, slot);) {
            if (eam->elements == 1 && pass->tally != TALLY_ALL)
                evaluate_eam(eam, false, false, own, &batch);
            else if (pass->tally != TALLY_ALL)
                evaluate_eam(eam, true, false, own, &batch);
            else
                evaluate_eam(eam, true, true, own, &batch);
            batch_add(&batch, pass->tally, &force_sum);
        }
        halve_tallies(&force_sum);
        force_sums[slot - block.first] = force_sum;
    }
    finish_block(cpu, p, pass, block, force_sums);
}

static void eam_heat_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass __attribute__((unused)),
                           Block block)
{
    const Eam eam = *(const Eam *)force->data;
    FixedPosition *embedded = cpu->arrays.at[eam.embedded];
    Batch batch;
    for (int slot = block.first; slot < block.end; slot++) {
        ForceSum force_sum = zero_force_sum();
        for (batch_begin(&batch, block, slot); batch_next(&batch, cpu, embedded, slot);) {
            FOR_EACH_NEIGHBOR (&batch, k)
                /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): batch_next has filled it. */
                batch_set(&batch, k, true, eam_heat_pair(&eam, embedded[slot].payload, batch.payload[k], batch.r2[k]));
            batch_add(&batch, TALLY_ALL, &force_sum);
        }
        add_eam_heat_virial(p, slot, force_sum);
    }
}

void SIMD(cpu_eam_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    if (pass.index > 0 && wants_heat_virial(&cpu->arrays, pass))
        cpu_run_blocks(cpu, eam_heat_block, cpu->arrays.count, force, pass);
    if (pass.index == 0)
        cpu_run_blocks(cpu, eam_density_block, cpu->arrays.count, force, pass);
    else
        cpu_run_blocks(cpu, eam_force_block, cpu->arrays.count, force, eam_second_pass(pass));
}
