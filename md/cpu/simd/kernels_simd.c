/* The loops of every step beside the forces, and the table of all that is compiled for one instruction set. */
#include "md/cpu/simd/list.h"
#include "md/integrate/constraints/water_simd.h"
#include "md/integrate/verlet_simd.h"
#include "md/neighbors/strays.h"

/* In a loop of its own, the particles' long chains of operations overlap. */
static void finish(Cpu *cpu, const Particles *shared, const Pass *shared_pass, Block block,
                   const ForceSum force_sums[BLOCK])
{
    const Particles p = *shared;
    const Pass pass = *shared_pass;
    const Integrator integrator = cpu->setup->integrator;
    memset(block.sums->step, 0, USUAL_SUMS * sizeof(double));
    block.sums->energy = 0;
    if (pass.after == THEN_CLOSE_AND_OPEN && pass.tally == TALLY_NOTHING &&
        close_and_open_at_once(&cpu->control, &p, &integrator, &pass, block, force_sums))
        return;
    if (pass.tally == TALLY_NOTHING && pass.after != THEN_CLOSE_AND_SUM) {
        for (int slot = block.first; slot < block.end; slot++)
            finish_particle(&p, &cpu->control, &integrator, &pass, TALLY_NOTHING, slot, force_sums[slot - block.first],
                            (float[USUAL_SUMS]){0});
        return;
    }
    for (int slot = block.first; slot < block.end; slot++) {
        float sums[USUAL_SUMS] = {0};
        finish_particle(&p, &cpu->control, &integrator, &pass, pass.tally, slot, force_sums[slot - block.first], sums);
        if (pass.after == THEN_CLOSE_AND_SUM)
            add_step_sums(block, sums, USUAL_SUMS);
        if (pass.tally == TALLY_ALL)
            block.sums->energy += p.force[slot].w;
    }
}

static bool may_miss_a_pair(const Cpu *cpu, const Particles *p, int slot)
{
    const Cells cells = {cpu->first_slot, cpu->sorted_key};
    const int least = least_partner_mark(p->mark[slot]);
    for (int layer = 0; layer < layers_to_search(&cpu->grid, slot, p->anchor[slot]); layer++) {
        Search search = search_around_stray(p, &cpu->control, &cpu->grid, slot, layer, 0, 1);
        for (Run run; search_next(&cpu->grid, &cells, &search, &run);)
            for (int octet = run.first / 8; 8 * octet < run.end; octet++)
                for (uint64_t hits = marks_at_least(p, octet, run.end, least); hits; hits &= hits - 1)
                    if (is_missed(p, &cpu->control, &cpu->grid, slot, 8 * octet + __builtin_ctzll(hits) / 8))
                        return true;
    }
    return false;
}

static void inspect_block(Cpu *cpu, const Particles *p, int64_t step, Block block)
{
    for (int slot = block.first, strays = 0; slot < block.end; slot++)
        if (p->mark[slot] > HALF_SKIN_MARK && !is_halted(&cpu->control, step) &&
            (++strays > most_strays(BLOCK) || may_miss_a_pair(cpu, p, slot)))
            spend_lists(&cpu->control, step);
}

static void scale_and_open_block(Cpu *cpu, const Particles *p, StepHalves halves, Block block)
{
    const Particles particles = *p;
    const Integrator integrator = cpu->setup->integrator;
    for (int slot = block.first; slot < block.end; slot++)
        scale_and_open(&particles, &cpu->control, &integrator, halves, slot);
}

static void drift_block(Cpu *cpu, const Particles *p, int64_t step, Block block)
{
    const Particles particles = *p;
    const Integrator integrator = cpu->setup->integrator;
    if (drift_at_once(&cpu->control, &particles, &integrator, step, block))
        return;
    for (int slot = block.first; slot < block.end; slot++)
        drift_alone(&particles, &cpu->control, &integrator, step, slot);
}

#define AS_ENTRY(id, name, prefix, help) [FORCE_##id] = SIMD(cpu_##prefix##_pass),
const CpuKernels SIMD(cpu_kernels) = {list_block,       inspect_block, scale_and_open_block,   drift_block,
                                      constrain_waters, finish,        {FORCE_KINDS(AS_ENTRY)}};
