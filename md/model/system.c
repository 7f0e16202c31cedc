#include "md/model/system.h"

#include <stdlib.h>
#include <string.h>

#include "md/model/memory.h"

bool md_system_allocate(MdSystem *system, int64_t count, int species_count, MdError *err)
{
    return md_system_allocate_slice(system, NULL, count, species_count, err);
}

bool md_system_allocate_slice(MdSystem *system, MdComm *comm, int64_t total, int species_count, MdError *err)
{
    if (total > MD_MAX_PARTICLES)
        return md_fail(err, MD_BAD_INPUT, "%lld particles are more than the limit of %d", (long long)total,
                       MD_MAX_PARTICLES);
    const MdSlice slice = md_own_slice(comm, total);
    const int64_t count = slice.count;
    if (species_count > MD_MAX_SPECIES)
        return md_fail(err, MD_BAD_INPUT, "%d species are more than the limit of %d", species_count, MD_MAX_SPECIES);
    const double bytes = (double)count * (sizeof *system->id + sizeof *system->species_of + 8 * sizeof(double));
    const double available = md_host_memory_each(comm ? comm->local_size : 1);
    if (bytes > available)
        return md_fail(err, MD_FAILURE, "%lld particles need %.3g GB of host memory, and %.3g GB are free",
                       (long long)count, bytes / 1e9, available / 1e9);

    *system = (MdSystem){.box = system->box,
                         .count = count,
                         .species_count = species_count,
                         .comm = comm,
                         .first = slice.first,
                         .total = total};
    const bool allocated = (system->species = md_allocate(species_count, sizeof(MdSpecies), "species", err)) &&
                           (system->id = md_allocate(count, sizeof(int64_t), "particle ids", err)) &&
                           (system->species_of = md_allocate(count, sizeof(int32_t), "particle species", err)) &&
                           (system->mass = md_allocate(count, sizeof(double), "masses", err)) &&
                           (system->charge = md_allocate(count, sizeof(double), "charges", err)) &&
                           (system->position = md_allocate(count, sizeof(double[3]), "positions", err)) &&
                           (system->velocity = md_allocate(count, sizeof(double[3]), "velocities", err));
    if (!allocated)
        md_system_free(system);
    return allocated;
}

void md_system_free(MdSystem *system)
{
    free(system->species);
    free(system->id);
    free(system->species_of);
    free(system->mass);
    free(system->charge);
    free(system->position);
    free(system->velocity);
    free(system->molecule);
    free(system->names);
    for (int kind = 0; kind < MD_TOPOLOGY_KINDS; kind++)
        free(system->bonded[kind].items);
    *system = (MdSystem){.box = system->box};
}

int md_species_named(const MdSpecies *species, int count, const char *name)
{
    for (int s = 0; s < count; s++)
        if (strcmp(species[s].name, name) == 0)
            return s;
    return -1;
}

bool md_system_populations(const MdSystem *system, int64_t *by_species, MdError *err)
{
    memset(by_species, 0, system->species_count * sizeof *by_species);
    for (int64_t k = 0; k < system->count; k++)
        by_species[system->species_of[k]]++;
    return md_comm_add(system->comm, by_species, system->species_count, err);
}

bool md_system_has_bonded(const MdSystem *system)
{
    for (int kind = 0; kind < MD_TOPOLOGY_KINDS; kind++)
        if (system->bonded[kind].count > 0)
            return true;
    return false;
}

void md_index_bonded(const MdSystem *system, MdBondedKind kind, uint32_t *first, MdBonded *bonded)
{
    const MdBondedList *source = &system->bonded[kind];
    const int size = md_bonded_size(kind);
    for (int64_t k = 0; k < source->count * size; k++)
        first[source->items[k / size].particle[k % size]]++;
    for (int64_t k = 1; k <= system->count; k++)
        first[k] += first[k - 1];
    for (int64_t k = source->count * size - 1; k >= 0; k--)
        bonded[--first[source->items[k / size].particle[k % size]]] = source->items[k / size];
}
