/* The CPU back end's memory. */
#include <stdlib.h>

#include "md/cpu/cpu.h"
#include "md/model/memory.h"

void cpu_set_count(Cpu *cpu, int count)
{
    cpu->arrays.count = count;
    cpu->blocks = blocks_for(count);
}

bool cpu_make_room(Cpu *cpu, int count, int neighbors)
{
    const Arrays had = cpu->arrays;
    Arrays *arrays = &cpu->arrays;
    if (cpu->failure.count > 0 || !grow_capacities(arrays, count, neighbors))
        return cpu->failure.count == 0;
    const ArrayTable *table = &cpu->setup->arrays;
    for (ArrayId id = 0; id < table->count; id++) {
        const ArraySpec *spec = &table->spec[id];
        const int64_t before = had.at[id] ? (int64_t)array_bytes(spec, &had) : 0,
                      after = (int64_t)array_bytes(spec, arrays);
        if (after > before && !md_enlarge(&arrays->at[id], before, after, 1, spec->name, &cpu->failure))
            break;
    }
#define ENLARGE(array, from, to) md_enlarge(&(array), from, to, sizeof *(array), "the cells", &cpu->failure)
#define BY_SLOT(array) ENLARGE(array, had.capacity, arrays->capacity + (int64_t)LANES)
#define BY_BLOCK(array) ENLARGE(array, blocks_for(had.capacity), blocks_for(arrays->capacity) + 1L)
    if (cpu->failure.count == 0 && BY_SLOT(cpu->key) && BY_SLOT(cpu->sorted_key) && BY_SLOT(cpu->halo.slot_after) &&
        BY_SLOT(cpu->built.x) && BY_SLOT(cpu->built.y) && BY_SLOT(cpu->built.z) && BY_SLOT(cpu->built.particle) &&
        BY_BLOCK(cpu->sums) && BY_BLOCK(cpu->lists))
        return true;
#undef BY_BLOCK
#undef BY_SLOT
#undef ENLARGE
    arrays->capacity = had.capacity;
    return false;
}

void *cpu_scratch(Cpu *cpu, const Force *force, size_t bytes, void (*release)(void *data))
{
    const ptrdiff_t k = force - cpu->setup->forces;
    if (!cpu->scratch[k].data && (cpu->scratch[k].data = md_allocate(1, bytes, "a force", &cpu->failure)))
        cpu->scratch[k].release = release;
    return cpu->scratch[k].data;
}

void cpu_destroy(Backend *backend)
{
    Cpu *cpu = (Cpu *)backend;
    for (ArrayId id = 0; id < MAX_ARRAYS; id++)
        free(cpu->arrays.at[id]);
    for (int k = 0; k < MAX_FORCES; k++) {
        if (cpu->scratch[k].release)
            cpu->scratch[k].release(cpu->scratch[k].data);
        free(cpu->scratch[k].data);
    }
    for (int k = 0; cpu->lists && k < blocks_for(cpu->arrays.capacity); k++)
        free(cpu->lists[k].entries);
    free(cpu->sums);
    free(backend->sums);
    free(backend->flux);
    free(backend->profile);
    free(cpu->first_slot);
    free(cpu->key);
    free(cpu->sorted_key);
    free(cpu->built.x);
    free(cpu->built.y);
    free(cpu->built.z);
    free(cpu->built.particle);
    free(cpu->lists);
    free(cpu->pair_sums);
    free(cpu->halo.buffers.send);
    free(cpu->halo.buffers.receive);
    free(cpu->halo.chosen);
    free(cpu->halo.slot_after);
    free(cpu);
}

double cpu_list_bytes(int count, const ForceNeeds *needs, const Grid *grid)
{
    const double lists =
        needs->list_passes > 0 ? 1.25 * (grid->mean_neighbors + LANES) * sizeof(uint32_t) + sizeof(size_t) : 0;
    return count * (2 * sizeof(uint64_t) + sizeof(FixedPosition) + lists) + (double)cell_table_size(grid) * sizeof(int);
}
