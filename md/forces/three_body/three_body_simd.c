/* Stillinger-Weber and Tersoff forces on the CPU. */
#include "md/cpu/simd/batch.h"
#include "md/forces/three_body/three_body.h"

static void environments_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block)
{
    const ThreeBodyTerm *term = force->data;
    const PartialForces partials = partial_forces_in(&cpu->arrays, term);
    const float cutoff2 = (float)(cpu->control.cutoff * cpu->control.cutoff * 1.001);
    Batch batch;
    EnvironmentStore store;
    const Environment environment = {.store = &store};
    ForceSum force_sums[BLOCK];
    for (int slot = block.first; slot < block.end; slot++) {
        const int centre = term->element_of[species_of(p->position[slot].type_charge)];
        int count = 0;
        for (batch_begin(&batch, block, slot); batch_next(&batch, cpu, p->position, slot);)
            for (int first = 0; first < batch.count; first += LANES)
                for (unsigned near = lane_bits(*(const Floats *)&batch.r2[first] < cutoff2); near; near &= near - 1) {
                    const int k = first + __builtin_ctz(near);
                    count = environment_add(term, &partials, centre, &environment, count, batch.entry[k],
                                            term->element_of[species_of(batch.payload[k])],
                                            vec3(-batch.x[k], -batch.y[k], -batch.z[k]), batch.r2[k]);
                }
        if (!environment_fits(term, &partials, &cpu->control, pass->step, count))
            return;
        force_sums[slot - block.first] =
            environment_evaluate(term->form, term, pass->tally, &partials, slot, centre, &environment, count);
    }
    block.end = block.end < p->count ? block.end : p->count; /* Of a ghost, only the partial forces matter. */
    finish_block(cpu, p, pass, block, force_sums);
}

static void gather_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block)
{
    const PartialForces partials = partial_forces_in(&cpu->arrays, force->data);
    const Images images = cpu->grid.images, none = {.slot_mask = UINT32_MAX};
    ForceSum force_sums[BLOCK];
    for (int slot = block.first; slot < block.end; slot++)
        force_sums[slot - block.first] = images.any ? gather_partial_forces(&partials, &images, slot)
                                                    : gather_partial_forces(&partials, &none, slot);
    for (int slot = block.first; wants_heat_virial(&cpu->arrays, *pass) && slot < block.end; slot++)
        add_three_body_heat_virial(&partials, p, &cpu->control.metric, &images, slot);
    finish_block(cpu, p, pass, block, force_sums);
}

void SIMD(cpu_tersoff_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    pass.adds |= pass.index > 0;
    if (pass.index == 0)
        cpu_run_blocks(cpu, environments_block, listed_count(&cpu->arrays, &cpu->grid), force, pass);
    else
        cpu_run_blocks(cpu, gather_block, cpu->arrays.count, force, pass);
}

void SIMD(cpu_stillinger_weber_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    SIMD(cpu_tersoff_pass)(cpu, force, pass);
}
