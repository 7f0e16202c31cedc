/* The particles, their species and their box, in the user's units and frame. */
#ifndef MD_MODEL_SYSTEM_H
#define MD_MODEL_SYSTEM_H

#include <stdint.h>

#include "md/comm.h"
#include "md/model/box.h"
#include "md/model/topology.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MD_NAME_CAPACITY = 64, MD_MAX_SPECIES = 1024, MD_MAX_PARTICLES = 2000000000 };

typedef struct {
    char name[MD_NAME_CAPACITY];
    char element[MD_NAME_CAPACITY]; /* What potential files call it. */
} MdSpecies;

/* Each name ends in a NUL. */
typedef struct {
    char atom[8], residue[8];
    int32_t residue_number; /* Particles in a row that share it are one residue. */
} MdAtomName;

/* Particles stand in ascending id, and "particle k" always means entry k of these arrays.
 *
 * With several ranks, each holds only its slice of them (md_own_slice), wherever in the box they are. Arrays by
 * particle in the model and in a state then cover that slice too. */
typedef struct {
    MdBox box;
    int species_count;
    MdSpecies *species;
    int64_t count;
    int64_t *id;
    int32_t *species_of;
    double *mass;
    double *charge;
    double (*position)[3]; /* Unwrapped. */
    double (*velocity)[3];
    int64_t *molecule; /* The file's molecule ids, or NULL. */
    MdAtomName *names; /* Those of a topology or a PDB or GRO file, or NULL. */
    MdBondedList bonded[MD_TOPOLOGY_KINDS];

    MdComm *comm;         /* Not owned. NULL if these are all the particles. */
    int64_t first, total; /* On several ranks: the slice's place among all particles, and their number. */
} MdSystem;

static inline int64_t md_system_total(const MdSystem *system)
{
    return system->comm ? system->total : system->count;
}

/* Zeroed arrays for `count` particles and `species_count` species; `box` is left alone. */
bool md_system_allocate(MdSystem *system, int64_t count, int species_count, MdError *err);
/* The same for this rank's slice of `total` particles. It sends no message. */
bool md_system_allocate_slice(MdSystem *system, MdComm *comm, int64_t total, int species_count, MdError *err);
void md_system_free(MdSystem *system);

/* The first of `count` species that has this name, or -1. */
int md_species_named(const MdSpecies *species, int count, const char *name);

/* The particles of each species, on all ranks. */
bool md_system_populations(const MdSystem *system, int64_t *by_species, MdError *err);

bool md_system_has_bonded(const MdSystem *system);

/* Lists each bonded interaction once for each of its particles: particle k's are from `first[k]` up to `first[k + 1]`,
 * which must start as zeros. */
void md_index_bonded(const MdSystem *system, MdBondedKind kind, uint32_t *first, MdBonded *bonded);

#ifdef __cplusplus
}
#endif
#endif
