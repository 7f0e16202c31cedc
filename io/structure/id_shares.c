#include "io/structure/id_shares.h"

#include <stdlib.h>

#include "md/model/memory.h"

int64_t ids_below(const int64_t *ascending, int64_t count, int64_t bound)
{
    int64_t low = 0;
    while (low < count) {
        const int64_t middle = low + (count - low) / 2;
        if (ascending[middle] < bound)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Bisects bit by bit. A share's last id is the greatest number that has fewer ids below it than the share's end. */
bool id_shares_find(const MdSystem *system, IdShares *shares, MdError *err)
{
    const int size = md_team_size(system->team);
    *shares = (IdShares){size, md_allocate(size, sizeof *shares->highest, "sorting particles", err)};
    int64_t *below = shares->highest ? md_allocate(size, sizeof *below, "sorting particles", err) : NULL;
    bool found = below != NULL;
    for (int64_t bit = INT64_C(1) << 62; found && bit > 0; bit /= 2) {
        for (int rank = 0; rank < size; rank++)
            below[rank] = ids_below(system->id, system->count, shares->highest[rank] + bit);
        found = md_team_add(system->team, below, size, err);
        for (int rank = 0; rank < size; rank++) {
            const MdShare share = md_share_of(md_system_total(system), rank, size);
            if (below[rank] < share.first + share.count)
                shares->highest[rank] += bit;
        }
    }
    free(below);
    return found;
}

void id_shares_free(IdShares *shares)
{
    free(shares->highest);
    *shares = (IdShares){0};
}

int id_shares_holder(const IdShares *shares, int64_t id)
{
    return (int)ids_below(shares->highest, shares->count, id);
}
