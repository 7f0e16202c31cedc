#include "md/team.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "md/model/memory.h"

enum { PIECE_BYTES = 1 << 22 };

static int64_t first_of_share(int64_t total, int rank, int size)
{
    return total / size * rank + (total % size * rank + size - 1) / size;
}

MdShare md_share_of(int64_t total, int rank, int size)
{
    const int64_t first = first_of_share(total, rank, size);
    return (MdShare){first, first_of_share(total, rank + 1, size) - first};
}

MdShare md_own_share(const MdTeam *team, int64_t total)
{
    return md_share_of(total, md_team_rank(team), md_team_size(team));
}

int md_share_holder(int64_t total, int64_t row, int size)
{
    return (int)(row * size / total);
}

bool md_team_least(MdTeam *team, int64_t *values, int count, MdError *err)
{
    if (!team)
        return true;
    if (!team->has_failed) {
        int64_t votes[MD_MOST_VOTES + 1] = {err->count > 0 ? team->rank : team->size};
        for (int k = 0; k < count; k++)
            votes[k + 1] = values[k];
        team->ops->least(votes);
        for (int k = 0; k < count; k++)
            values[k] = votes[k + 1];
        team->first_to_fail = (int)votes[0];
        team->has_failed = votes[0] < team->size;
    }
    if (team->has_failed && err->count == 0)
        md_fail(err, MD_FAILURE, "rank %d has failed", team->first_to_fail);
    return !team->has_failed;
}

bool md_team_agree(MdTeam *team, MdError *err)
{
    return md_team_least(team, NULL, 0, err);
}

bool md_team_settle(MdTeam *team, MdError *err)
{
    if (!md_team_agree(team, err))
        team->ops->broadcast(team->first_to_fail, err, sizeof *err);
    return err->count == 0;
}

bool md_team_add(MdTeam *team, int64_t *values, int count, MdError *err)
{
    if (!md_team_agree(team, err))
        return false;
    if (team)
        team->ops->add(values, count);
    return true;
}

bool md_team_gather(MdTeam *team, const void *mine, size_t bytes, void *all, MdError *err)
{
    if (!md_team_agree(team, err))
        return false;
    if (team)
        team->ops->gather(mine, bytes, all);
    else
        memcpy(all, mine, bytes);
    return true;
}

bool md_team_combine(MdTeam *team, MdCombination how, double *values, int count, MdError *err)
{
    if (!team)
        return true;
    double *all = md_allocate((int64_t)team->size * count, sizeof *all, "a sum over the ranks", err);
    const bool gathered = all && md_team_gather(team, values, count * sizeof *values, all, err);
    for (int k = 0; gathered && k < count; k++) {
        values[k] = all[k];
        for (int rank = 1; rank < team->size; rank++) {
            const double next = all[rank * count + k];
            values[k] = how == MD_SUM ? values[k] + next : (how == MD_LEAST ? fmin : fmax)(values[k], next);
        }
    }
    free(all);
    return gathered;
}

bool md_team_broadcast(MdTeam *team, int from, void *data, size_t bytes, MdError *err)
{
    if (!md_team_agree(team, err))
        return false;
    if (team)
        team->ops->broadcast(from, data, bytes);
    return true;
}

bool md_team_transpose(MdTeam *team, const int64_t *to_each, int64_t *from_each, MdError *err)
{
    if (!md_team_agree(team, err))
        return false;
    if (team)
        team->ops->transpose(to_each, from_each);
    else
        *from_each = *to_each;
    return true;
}

/* Lays one message for each rank end to end in a new block, which it returns. */
static char *lay_out_messages(const MdTeam *team, const int64_t *counts, size_t row_bytes, MdMessage *messages,
                              int64_t *total, MdError *err)
{
    *total = 0;
    for (int rank = 0; rank < team->size; rank++)
        *total += counts[rank];
    char *block = md_allocate(*total, row_bytes, "a message between ranks", err), *next = block;
    for (int rank = 0; block && rank < team->size; next += messages[rank++].bytes)
        messages[rank] = (MdMessage){rank, next, counts[rank] * row_bytes};
    return block;
}

/* Replaces the rows with the same in the order of their destinations. */
static bool address_rows(const MdTeam *team, MdRows *rows, int (*destination)(const void *, const void *),
                         const void *context, int64_t *counts, MdMessage *sends, MdError *err)
{
    const size_t size = rows->row_bytes;
    char *unsorted = rows->data;
    for (int64_t k = 0; k < rows->count; k++)
        counts[destination(unsorted + k * size, context)]++;
    rows->data = lay_out_messages(team, counts, size, sends, &rows->count, err);
    for (int rank = 0; rank < team->size; rank++)
        sends[rank].bytes = 0;
    for (int64_t k = 0; rows->data && k < rows->count; k++) {
        MdMessage *send = &sends[destination(unsorted + k * size, context)];
        memcpy((char *)send->data + send->bytes, unsorted + k * size, size);
        send->bytes += size;
    }
    free(unsorted);
    return rows->data;
}

bool md_team_route(MdTeam *team, MdRows *rows, int (*destination)(const void *row, const void *context),
                   const void *context, MdError *err)
{
    if (!team)
        return true;
    const int size = team->size;
    int64_t *counts = md_allocate(2 * size, sizeof *counts, "a message between ranks", err);
    MdMessage *messages = counts ? md_allocate(2 * size, sizeof *messages, "a message between ranks", err) : NULL;
    void *arrived = NULL;
    const bool ready =
        messages && address_rows(team, rows, destination, context, counts, messages, err) &&
        md_team_transpose(team, counts, counts + size, err) &&
        (arrived = lay_out_messages(team, counts + size, rows->row_bytes, messages + size, &rows->count, err)) &&
        md_team_agree(team, err);
    if (ready)
        team->ops->exchange(messages, size, messages + size, size);
    free(rows->data);
    rows->data = arrived;
    free(messages);
    free(counts);
    return ready;
}

bool md_team_collect(MdTeam *team, MdRows rows, void (*visit)(MdRows piece, void *context), void *context, MdError *err)
{
    const int size = md_team_size(team);
    const int64_t most = PIECE_BYTES / (int64_t)rows.row_bytes + 1;
    int64_t *counts = md_allocate(size, sizeof *counts, "a message between ranks", err);
    void *inbox = counts ? md_allocate(team && md_team_leads(team) ? most : 0, rows.row_bytes, "a message", err) : NULL;
    const bool ready = inbox && md_team_gather(team, &rows.count, sizeof rows.count, counts, err);
    if (ready && md_team_leads(team) && rows.count > 0)
        visit(rows, context);
    for (int rank = 1; ready && rank < size; rank++)
        for (int64_t done = 0; done < counts[rank]; done += most) {
            const MdRows piece = {inbox, counts[rank] - done < most ? counts[rank] - done : most, rows.row_bytes};
            const size_t bytes = piece.count * piece.row_bytes;
            if (team->rank == rank) {
                team->ops->exchange(&(MdMessage){0, (char *)rows.data + done * rows.row_bytes, bytes}, 1, NULL, 0);
            } else if (md_team_leads(team)) {
                team->ops->exchange(NULL, 0, &(MdMessage){rank, inbox, bytes}, 1);
                visit(piece, context);
            }
        }
    free(inbox);
    free(counts);
    return ready;
}
