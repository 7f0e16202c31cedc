/* Particles sorted into molecules by their bonds. A particle with no bond is a molecule too. */
#ifndef MD_ANALYSIS_MOLECULES_H
#define MD_ANALYSIS_MOLECULES_H

#include "md/model/system.h"

/* A solvent or an ion has at most so many particles. */
enum { MD_SMALL_MOLECULE = 32 };

typedef struct {
    int32_t first, size; /* In `members`. */
    int32_t whole_size;  /* With the particles that the system lacks. */
    bool is_endless;     /* It is bonded to its own periodic image. */
} MdMolecule;

typedef struct {
    int32_t count;
    MdMolecule *items;
    int32_t *members, *molecule_of;
    uint32_t *first_bond; /* [particle], and the end after the last. */
    MdBonded *bonds;
    int32_t *reached, *depth; /* Of the latest walk, in the order of their distance. */
    bool *is_seen;
} MdMoleculeList;

/* The molecules of `system` must be whole. It holds the particles `places` of `whole`, or is `whole` itself if that is
 * NULL. Needs md_molecule_list_free either way. */
bool md_molecule_list_find(MdMoleculeList *list, const MdSystem *system, const MdSystem *whole, const int32_t *places,
                           MdError *err);
void md_molecule_list_free(MdMoleculeList *list);

static inline int32_t md_bond_partner(const MdBonded *bond, int32_t particle)
{
    return bond->particle[bond->particle[0] == particle];
}

/* Lists in `reached` the particles up to `most_bonds` from `start`, itself first, and returns their number. */
int32_t md_walk_bonds(MdMoleculeList *list, int32_t start, int most_bonds);

/* The mean of its members' `vectors`, weighted by mass. Returns the mass. */
double md_molecule_mean(const MdMoleculeList *list, const MdSystem *system, int32_t molecule,
                        const double (*vectors)[3], double mean[3]);

/* Moves each whole molecule so that its centre lies in the box, and the particles of an endless one each by itself. */
void md_wrap_molecules(const MdMoleculeList *list, MdSystem *system);

/* Makes a system with a particle for each molecule, whose species are named by residue or by formula. */
bool md_centres_start(MdSystem *centres, const MdMoleculeList *list, const MdSystem *system, MdError *err);
void md_centres_update(MdSystem *centres, const MdMoleculeList *list, const MdSystem *system);

#endif
