/* Sorts the particles into cells. */
#include <stdlib.h>

#include "md/cpu/cpu.h"
#include "md/model/memory.h"

void cpu_find_bounds(Backend *backend, int64_t step, const Sorting *sorting, Bounds *bounds)
{
    const Cpu *cpu = (const Cpu *)backend;
    const Particles p = particles_at(&cpu->arrays, step);
    *bounds = (Bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int slot = 0; slot < p.count; slot++) {
        double anchor[3];
        next_anchor(&p, sorting, slot, anchor);
        for (int axis = 0; axis < 3; axis++) {
            bounds->low[axis] = anchor[axis] < bounds->low[axis] ? anchor[axis] : bounds->low[axis];
            bounds->high[axis] = anchor[axis] > bounds->high[axis] ? anchor[axis] : bounds->high[axis];
        }
    }
}

static int by_key_then_slot(const void *a, const void *b, void *keys)
{
    const int first = *(const int *)a, second = *(const int *)b;
    const uint64_t *key = keys;
    return key[first] != key[second] ? (key[first] < key[second] ? -1 : 1) : first - second;
}

/* A stable counting sort, whose counts become the table of first slots. */
static void sort_keys(Cpu *cpu, int64_t table_size)
{
    const int count = cpu->arrays.count, shift = cpu->grid.key_shift;
    int *table = cpu->first_slot, *order = cpu->arrays.at[ARRAY_ORDER];
    memset(table, 0, (size_t)table_size * sizeof *table);
    for (int slot = 0; slot < count; slot++)
        table[cpu->key[slot] >> shift]++;
    for (int64_t k = 1; k < table_size; k++)
        table[k] += table[k - 1];
    for (int slot = count - 1; slot >= 0; slot--)
        order[--table[cpu->key[slot] >> shift]] = slot;
    for (int64_t k = 0; shift > 0 && k + 1 < table_size; k++)
        if (table[k + 1] - table[k] > 1)
            qsort_r(&order[table[k]], (size_t)(table[k + 1] - table[k]), sizeof(int), by_key_then_slot, cpu->key);
}

bool cpu_sort(Cpu *cpu, int64_t step, const Sorting *sorting)
{
    const Grid *grid = &cpu->grid;
    const int64_t table_size = cell_table_size(grid);
    if (table_size > cpu->table_capacity) {
        free(cpu->first_slot);
        cpu->table_capacity = table_size + table_size / 8;
        if (!(cpu->first_slot = md_allocate(cpu->table_capacity, sizeof(int), "the cells", &cpu->failure)))
            return false;
    }

    const Particles from = particles_at(&cpu->arrays, step);
#pragma omp parallel for num_threads(cpu->threads)
    for (int slot = 0; slot < from.count; slot++)
        cpu->key[slot] = (uint64_t)sort_key(&from, grid, sorting, slot);
    sort_keys(cpu, table_size);
    const int *order = cpu->arrays.at[ARRAY_ORDER];
    for (int slot = 0; slot < from.count; slot++)
        cpu->sorted_key[slot] = cpu->key[order[slot]];

    const Subdomain *subdomain = &grid->subdomain;
    const ArrayTable *table = &cpu->setup->arrays;
    const Arrays before = cpu->arrays;
    cpu->arrays = arrays_after_sort(table, before);
    const RowLayout others = other_sorted_arrays(table, &before, step),
                    twins = other_sorted_arrays(table, &cpu->arrays, step);
    cpu_set_count(cpu, subdomain->is_shared ? subdomain->owned : from.count);
    const Particles to = particles_at(&cpu->arrays, step);
    const Cells cells = {cpu->first_slot, cpu->sorted_key};
#pragma omp parallel for num_threads(cpu->threads)
    for (int place = 0; place < to.count + subdomain->ghosts; place++) {
        const int old_slot = order[place];
        int slot = place;
        if (subdomain->is_shared)
            slot = cpu->halo.slot_after[old_slot] =
                slot_among_ghosts(&from, grid, &cells, order, (int64_t)cpu->sorted_key[place], old_slot);
        move_to_slot(&from, old_slot, &to, slot, grid, sorting);
        move_rows(&others, old_slot, &twins, slot);
        cpu->built.x[slot] = to.built[slot].x;
        cpu->built.y[slot] = to.built[slot].y;
        cpu->built.z[slot] = to.built[slot].z;
        cpu->built.particle[slot] = to.built[slot].particle;
    }
    return true;
}
