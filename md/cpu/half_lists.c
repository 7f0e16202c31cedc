/* A pass over half lists, in which a pair's kernel adds to both of its particles.
 *
 * The blocks are grouped into parts by their number alone. A thread sums one part in arrays of its own, and the parts
 * are added to the totals in their order, so no result depends on how many threads there are. */
#include <omp.h>
#include <stdlib.h>

#include "md/cpu/cpu.h"
#include "md/model/memory.h"

/* Adding to a neighbour costs as much as a simple pair, and far less than one with screened charges. */
bool gains_from_half_lists(const Setup *setup, const Grid *grid)
{
    for (const Force *force = setup->forces; force < setup->forces + setup->force_count; force++)
        if (force->needs.list_passes > 0 && force->kind != FORCE_PAIR)
            return false;
    return is_screened(setup->coulomb.method) && !grid->images.any && !grid->subdomain.is_shared;
}

/* Larger parts spend less time in adding up, and smaller ones keep more threads busy. */
static int blocks_in_part(int blocks)
{
    return (int)fmin(fmax(blocks / 128., 4), 16);
}

/* Set 0 holds the totals. */
static PairSums pair_sums_in(const Cpu *cpu, int set)
{
    PairSums sums;
    for (int k = 0; k < PAIR_SUMS; k++)
        sums.of[k] = &cpu->pair_sums[((int64_t)set * PAIR_SUMS + k) * cpu->blocks * BLOCK];
    return sums;
}

static bool make_room(Cpu *cpu)
{
    const int64_t wanted = (cpu->threads + 1L) * PAIR_SUMS * blocks_for(cpu->arrays.capacity) * BLOCK;
    if (wanted <= cpu->pair_sums_room)
        return true;
    free(cpu->pair_sums);
    cpu->pair_sums = md_allocate(wanted, sizeof *cpu->pair_sums, "the threads' forces", &cpu->failure);
    cpu->pair_sums_room = cpu->pair_sums ? wanted : 0;
    return cpu->pair_sums;
}

static void move_block(Vec4 *restrict from, Vec4 *restrict total)
{
    for (int k = 0; k < BLOCK; k++)
        total[k] = vec4(plus(total[k].xyz, from[k].xyz), total[k].w + from[k].w);
    memset(from, 0, BLOCK * sizeof *from);
}

static void move_to_totals(Cpu *cpu, const BlockLists *lists, int part, Tally tally, PairSums sums)
{
    const PairSums totals = pair_sums_in(cpu, 0);
    for (size_t k = lists->first_reached; k < lists->end_reached; k++) {
        const int64_t reached = lists->entries[k];
        if (cpu->sums[reached].latest_part == part + 1)
            continue;
        cpu->sums[reached].latest_part = part + 1;
        for (int sum = 0; sum <= (int)tally; sum++)
            move_block(&sums.of[sum][reached * BLOCK], &totals.of[sum][reached * BLOCK]);
    }
}

static void finish_totals(Cpu *cpu, const Particles *p, const Pass *pass, Block block)
{
    const PairSums totals = pair_sums_in(cpu, 0);
    ForceSum force_sums[BLOCK];
    memset(force_sums, 0, sizeof force_sums);
    for (int slot = block.first; slot < block.end; slot++) {
        ForceSum *force_sum = &force_sums[slot - block.first];
        force_sum->force = totals.of[PAIR_FORCE][slot].xyz;
        if (pass->tally == TALLY_NOTHING)
            continue;
        const Vec4 diagonal = totals.of[DIAGONAL_AND_ENERGY][slot], rest = totals.of[OFF_DIAGONAL_AND_COULOMB][slot];
        store_vector(diagonal.xyz, force_sum->virial);
        store_vector(rest.xyz, &force_sum->virial[3]);
        force_sum->energy = diagonal.w;
        force_sum->coulomb = rest.w;
        halve_tallies(force_sum);
    }
    for (int sum = 0; sum <= (int)pass->tally; sum++)
        memset(&totals.of[sum][block.first], 0, BLOCK * sizeof(Vec4));
    block.sums->latest_part = 0;
    finish_block(cpu, p, pass, block, force_sums);
}

void cpu_run_half_lists(Cpu *cpu, HalfListKernel *kernel, const Force *force, Pass pass)
{
    if (!make_room(cpu))
        return;
    const Particles p = particles_at(&cpu->arrays, pass.step);
    const int size = blocks_in_part(cpu->blocks), parts = (cpu->blocks + size - 1) / size;
#pragma omp parallel for ordered schedule(dynamic) num_threads(cpu->threads)
    for (int part = 0; part < parts; part++) {
        const PairSums sums = pair_sums_in(cpu, 1 + omp_get_thread_num());
        const int first = part * size, end = part + 1 < parts ? first + size : cpu->blocks;
        for (int index = first; index < end; index++)
            kernel(cpu, &p, force, pass.tally, block_of(cpu, index), sums);
#pragma omp ordered
        for (int index = first; index < end; index++)
            move_to_totals(cpu, &cpu->lists[index], part, pass.tally, sums);
    }
    FOR_EACH_BLOCK (cpu, index)
        finish_totals(cpu, &p, &pass, block_of(cpu, index));
}
