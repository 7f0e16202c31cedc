/* Which ids belong to which rank's share, while the particles are still spread over a team in any order. */
#ifndef IO_STRUCTURE_ID_SHARES_H
#define IO_STRUCTURE_ID_SHARES_H

#include "md/model/system.h"

int64_t ids_below(const int64_t *ascending, int64_t count, int64_t bound);

typedef struct {
    int count;
    int64_t *highest; /* [rank]: the last id of its share, or of the one before if it is empty. */
} IdShares;

/* Each rank's ids must ascend, and none be negative. `shares` needs id_shares_free either way. */
bool id_shares_find(const MdSystem *system, IdShares *shares, MdError *err);
void id_shares_free(IdShares *shares);

int id_shares_holder(const IdShares *shares, int64_t id);

#endif
