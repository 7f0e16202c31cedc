/* The pairs that g(r) leaves out, since their molecule's shape fixes their distance. */
#ifndef MD_ANALYSIS_EXCLUSIONS_H
#define MD_ANALYSIS_EXCLUSIONS_H

#include "md/analysis/molecules.h"

typedef struct {
    int64_t *first; /* [particle], and the end after the last. */
    int32_t *partners;
} MdExclusions;

/* All pairs within a small molecule, and those up to three bonds apart in a larger one. Needs md_exclusions_free either
 * way. */
bool md_exclusions_find(MdExclusions *exclusions, MdMoleculeList *list, int64_t particles, MdError *err);
void md_exclusions_free(MdExclusions *exclusions);

static inline bool md_is_excluded(const MdExclusions *exclusions, int32_t particle, int32_t other)
{
    for (int64_t k = exclusions->first[particle]; k < exclusions->first[particle + 1]; k++)
        if (exclusions->partners[k] == other)
            return true;
    return false;
}

#endif
