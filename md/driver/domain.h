/* A rank's part in a team: its region of the box, and what it exchanges with the other ranks.
 *
 * domain.c hands particles over at a list build, and exchange.c keeps the ranks in step between builds. */
#ifndef MD_DRIVER_DOMAIN_H
#define MD_DRIVER_DOMAIN_H

#include "md/driver/bisection.h"
#include "md/driver/layout.h"

typedef struct {
    MdTeam *team;
    Bisection bisection;
    Territory territory;
    int64_t most_owned;    /* By any rank, at the latest build. */
    const uint8_t *marked; /* The group whose outsiders the particles' tags mark. */

    /* [rank]: items in the latest messages. Between builds, those are the ghosts. */
    int64_t *to_each, *from_each;
    Mailboxes boxes;

    /* Room, likewise by rank. */
    Region *addressees;
    int *addressee_ranks, *chosen;
    MdMessage *sends, *receives;

    int64_t halted_from; /* The first step that all ranks know will not run. */
    int64_t stray_step;  /* The first with a stray on any rank. */
    MdError failure;     /* Met while work was being queued. */
    double seconds, sent_bytes, sent_messages;
} Domain;

/* domain.c */
bool check_decomposable(const MdModel *model, MdError *err);
Domain *domain_create(MdTeam *team, MdError *err);
void domain_destroy(Domain *domain);

/* Replaces the particles of a state's share with those that this rank owns. With `keeps_cuts`, the state's are used if
 * it has any. */
bool send_to_owners(MdSimulation *sim, const MdState *state, bool keeps_cuts, MdRows *travellers, MdError *err);

/* Before a sort: passes on the particles that have left, fetches ghosts, and narrows the request to this rank. */
bool hand_over(MdSimulation *sim, int64_t step, const Resort *resort, LayoutRequest *request, MdError *err);

/* exchange.c. Without a team, the first only waits and the others do nothing. */

/* Waits for the queued work, and leaves in the control whatever has halted any rank. */
bool await_ranks(MdSimulation *sim, MdError *err);
bool is_known_to_halt(const MdSimulation *sim, int64_t step);
void agree_on_halts(MdSimulation *sim, int64_t step);
void refresh_ghosts(MdSimulation *sim, int64_t step, Cargo cargo);
/* Returns `sums`, or NULL if the back end's own will do. */
const double *sum_over_ranks(MdSimulation *sim, int64_t step, double sums[STEP_SUMS]);

/* Sends the outbox, which the back end has finished packing, and fills the inbox. */
void send_mail(Domain *domain, Cargo cargo);

#endif
