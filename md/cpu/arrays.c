/* The CPU back end's memory. */
#include <stdlib.h>

#include "md/cpu/cpu.h"
#include "md/model/memory.h"

enum { SPARE_SITES = LANES }; /* A list build reads whole registers. */

void cpu_set_count(Cpu *cpu, int count)
{
    cpu->arrays.count = count;
    cpu->blocks = blocks_for(count);
}

static void free_rays(Rays *rays)
{
    free(rays->count);
    free(rays->ends);
    free(rays->gradient);
    *rays = (Rays){0};
}

bool cpu_allocate_rays(Cpu *cpu, int capacity)
{
    Rays *rays = &cpu->rays;
    const int64_t count = cpu->capacity;
    const char *what = "three-body forces";
    free_rays(rays);
    *rays = (Rays){.capacity = capacity, .stride = count};
    return (rays->count = md_allocate(count, sizeof(int), what, &cpu->failure)) &&
           (rays->ends = md_allocate(count * capacity / 4, sizeof(RayEnds), what, &cpu->failure)) &&
           (rays->gradient = md_allocate(count * capacity, sizeof(Vec4), what, &cpu->failure));
}

bool cpu_make_room(Cpu *cpu, int count)
{
    if (cpu->failure.count > 0 || (cpu->lists && count <= cpu->capacity))
        return cpu->failure.count == 0;
    /* Only a rank's share grows, and it will do so again. */
    const int had = cpu->capacity, capacity = cpu->lists ? (int)fmin(1.06 * count + BLOCK, INT32_MAX - BLOCK) : count;
    const MdCoulombMethod method = cpu->field->electrics.method;
#define ENLARGE(array, from, to) md_enlarge(&(array), from, to, sizeof *(array), "the particles", &cpu->failure)
#define BY_SLOT(array) ENLARGE(array, had, (int64_t)capacity + SPARE_SITES)
#define BY_BLOCK(array) ENLARGE(array, blocks_for(had), blocks_for(capacity))
#define BY_SLOT_AND(array) BY_SLOT(cpu->arrays.array) &&
    if (!(PARTICLE_ARRAYS(BY_SLOT_AND) BY_SLOT(cpu->order) && BY_SLOT(cpu->key) && BY_SLOT(cpu->sorted_key) &&
          BY_SLOT(cpu->mail.slot_after) && (method == MD_NO_COULOMB || BY_SLOT(cpu->arrays.coulomb)) &&
          (!takes_all_pairs(method) || BY_SLOT(cpu->points)) &&
          (method != MD_LIENARD_WIECHERT ||
           (BY_SLOT(cpu->motions) && BY_SLOT(cpu->arrays.magnetic) && BY_SLOT(cpu->arrays.signal))) &&
          (!cpu->field->has_molecules || BY_SLOT(cpu->arrays.slot_of)) &&
          (!cpu->field->has_eam || BY_SLOT(cpu->embedded)) && BY_BLOCK(cpu->sums) && BY_BLOCK(cpu->lists)))
        return false;
#undef BY_SLOT_AND
#undef BY_BLOCK
#undef BY_SLOT
#undef ENLARGE
    cpu->capacity = capacity;
    return !cpu->field->has_three_body ||
           cpu_allocate_rays(cpu, cpu->rays.capacity ? cpu->rays.capacity : FIRST_RAY_CAPACITY);
}

void cpu_destroy(Backend *backend)
{
    Cpu *cpu = (Cpu *)backend;
#define RELEASE(array) free(cpu->arrays.array);
    PARTICLE_ARRAYS(RELEASE)
#undef RELEASE
    for (int k = 0; cpu->lists && k < blocks_for(cpu->capacity); k++)
        free(cpu->lists[k].entries);
    free_rays(&cpu->rays);
    cpu_free_waves(&cpu->waves);
    free(cpu->arrays.coulomb);
    free(cpu->arrays.slot_of);
    free(cpu->arrays.magnetic);
    free(cpu->arrays.signal);
    free(cpu->points);
    free(cpu->motions);
    free(cpu->electrons.temperature[0]);
    free(cpu->electrons.temperature[1]);
    free(cpu->electrons.loss);
    free(cpu->embedded);
    free(cpu->sums);
    free(cpu->first_slot);
    free(cpu->order);
    free(cpu->key);
    free(cpu->sorted_key);
    free(cpu->lists);
    free(cpu->mail.boxes.outbox);
    free(cpu->mail.boxes.inbox);
    free(cpu->mail.chosen);
    free(cpu->mail.slot_after);
    free(cpu);
}

double cpu_backend_bytes(int count, const ForceField *field, const Grid *grid)
{
    const double arrays = 6 * sizeof(Site) + 6 * sizeof(double) + 2 * sizeof(uint64_t) + sizeof(int);
    const double lists =
        field->count > 0 ? 1.25 * (grid->mean_neighbors + LANES) * sizeof(uint32_t) + sizeof(size_t) : 0;
    const double rays = field->has_three_body ? FIRST_RAY_CAPACITY * (sizeof(Vec4) + sizeof(uint32_t)) : 0;
    return count * (arrays + lists + rays + (field->has_eam ? sizeof(Site) : 0)) +
           (double)cell_table_size(grid) * sizeof(int);
}
