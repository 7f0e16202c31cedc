#include "md/analysis/exclusions.h"

#include <stdlib.h>

#include "md/model/memory.h"

/* The particle itself is among them. */
static const int32_t *find_close(MdMoleculeList *list, int32_t particle, int32_t *count)
{
    enum { MOST_BONDS = 3 };
    const MdMolecule *molecule = &list->items[list->molecule_of[particle]];
    const bool is_small = molecule->whole_size <= MD_SMALL_MOLECULE && !molecule->is_endless;
    *count = is_small ? molecule->size : md_walk_bonds(list, particle, MOST_BONDS);
    return is_small ? list->members + molecule->first : list->reached;
}

bool md_exclusions_find(MdExclusions *exclusions, MdMoleculeList *list, int64_t particles, MdError *err)
{
    const char *what = "the pairs within molecules";
    int64_t *first = md_allocate(particles + 1, sizeof *first, what, err);
    *exclusions = (MdExclusions){.first = first};
    int32_t count;
    for (int32_t k = 0; first && k < particles; k++) {
        find_close(list, k, &count);
        first[k + 1] = first[k] + count - 1;
    }
    if (!first || !(exclusions->partners = md_allocate(first[particles] + 1, sizeof(int32_t), what, err)))
        return false;
    int32_t *next = exclusions->partners;
    for (int32_t k = 0; k < particles; k++) {
        const int32_t *close = find_close(list, k, &count);
        for (int32_t other = 0; other < count; other++)
            if (close[other] != k)
                *next++ = close[other];
    }
    return true;
}

void md_exclusions_free(MdExclusions *exclusions)
{
    free(exclusions->first);
    free(exclusions->partners);
    *exclusions = (MdExclusions){0};
}
