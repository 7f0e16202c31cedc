/* The forces of special pairs on the CPU. A particle has few, so those of a whole block are evaluated together. */
#include "md/cpu/simd/lanes.h"
#include "md/forces/pair/special.h"

enum { AT_ONCE = 256 };

typedef struct {
    SpecialPair pair[AT_ONCE];
    ForceSum *owner[AT_ONCE];
    float r2[AT_ONCE], weight[AT_ONCE];
} Waiting;

static void add_waiting(const PairTerm *term, const Coulomb *coulomb, Tally tally, const Waiting *waiting, int count)
{
    PairValue unit[AT_ONCE];
    if (coulomb) {
        const Coulomb kept = *coulomb;
        for (int k = 0; k < count; k++)
            unit[k] = special_coulomb(&kept, waiting->weight[k], waiting->r2[k]);
    }
    for (int k = 0; k < count; k++)
        add_special(term, coulomb, &waiting->pair[k], coulomb ? unit[k] : pair_value(0, 0), tally, waiting->owner[k]);
}

static void special_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block)
{
    const Specials *specials = &cpu->setup->specials;
    const PairTerm *term = ((const SpecialPairs *)force->data)->term;
    const Coulomb *coulomb = !term || term->carries_charges ? &cpu->setup->coulomb : NULL;
    ForceSum force_sums[BLOCK] = {0};
    Waiting waiting;
    int count = 0;
    for (int slot = block.first; slot < block.end; slot++) {
        const uint32_t *row = row_of(&specials->rows, p, slot);
        for (uint32_t index = row[0]; index < row[1]; index++) {
            const SpecialPair pair =
                load_special(specials, p, &cpu->control, &cpu->grid.images, p->position[slot], index);
            waiting.pair[count] = pair;
            waiting.owner[count] = &force_sums[slot - block.first];
            waiting.r2[count] = dot(pair.d, pair.d);
            waiting.weight[count] = pair.type->coulomb_weight;
            if (++count == AT_ONCE) {
                add_waiting(term, coulomb, pass->tally, &waiting, count);
                count = 0;
            }
        }
    }
    add_waiting(term, coulomb, pass->tally, &waiting, count);
    for (int k = 0; pass->tally != TALLY_NOTHING && k < BLOCK; k++)
        halve_tallies(&force_sums[k]);
    finish_block(cpu, p, pass, block, force_sums);
}

void SIMD(cpu_special_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    cpu_run_blocks(cpu, special_block, cpu->arrays.count, force, pass);
}
