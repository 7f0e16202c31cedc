/* What ranks send each other, and how one item gets into a message and out of it. */
#ifndef MD_KERNEL_MAIL_H
#define MD_KERNEL_MAIL_H

#include "md/kernel/control.h"
#include "md/kernel/resort.h"

typedef enum {
    CARGO_PARTICLES, /* Before a sort: they are added behind those that are there. */
    CARGO_SITES,     /* After it: the news of the ghosts, which came last. */
    CARGO_EMBEDDED,  /* Likewise, between the passes of an embedded-atom term. */
} Cargo;

typedef struct {
    Site site, built;
    Vec4 velocity;
    double anchor[3];
} Traveller;

MD_INLINE size_t cargo_bytes(Cargo cargo)
{
    return cargo == CARGO_PARTICLES ? sizeof(Traveller) : sizeof(Site);
}

/* Picks the particles that lie in `among` and not in `except`, once for each addressee whose region they are in. */
typedef struct {
    Resort resort;
    Region among, except;
    const Region *addressees;
    int addressee_count;
} Choice;

MD_INLINE bool is_candidate(const Particles *p, const Choice *choice, int slot)
{
    double anchor[3];
    next_anchor(p, &choice->resort, slot, anchor);
    return !is_in_region(&choice->except, anchor) && is_in_region(&choice->among, anchor);
}

MD_INLINE bool is_addressed(const Particles *p, const Choice *choice, int addressee, int slot)
{
    double anchor[3];
    next_anchor(p, &choice->resort, slot, anchor);
    return is_in_region(&choice->addressees[addressee], anchor);
}

/* Each holds its messages end to end, in the order of the ranks. */
typedef struct {
    void *outbox, *inbox;
} Mailboxes;

typedef struct {
    Mailboxes boxes;
    int *chosen; /* Slots before the sort, by addressee. */
    int chosen_count;
    int *slot_after; /* [slot before the sort] */
} Mail;

MD_INLINE Traveller traveller_from(const Particles *p, int slot)
{
    const double *anchor = p->anchor[slot];
    const Traveller traveller = {p->site[slot], p->built[slot], p->velocity[slot], {anchor[0], anchor[1], anchor[2]}};
    return traveller;
}

MD_INLINE void settle_traveller(const Particles *p, int slot, const Traveller *traveller)
{
    p->site[slot] = traveller->site;
    p->built[slot] = traveller->built;
    p->velocity[slot] = traveller->velocity;
    for (int axis = 0; axis < 3; axis++)
        p->anchor[slot][axis] = traveller->anchor[axis];
}

MD_INLINE void pack_item(const Particles *p, const Site *embedded, const Mail *mail, Cargo cargo, int item)
{
    const int slot = mail->chosen[item];
    if (cargo == CARGO_PARTICLES)
        ((Traveller *)mail->boxes.outbox)[item] = traveller_from(p, slot);
    else
        ((Site *)mail->boxes.outbox)[item] = (cargo == CARGO_SITES ? p->site : embedded)[mail->slot_after[slot]];
}

/* `first` is where the first item stands, or stood, before the sort. */
MD_INLINE void unpack_item(const Particles *p, const Control *control, Site *embedded, const Mail *mail, Cargo cargo,
                           int first, int item)
{
    if (cargo == CARGO_PARTICLES) {
        settle_traveller(p, first + item, &((const Traveller *)mail->boxes.inbox)[item]);
        return;
    }
    const int slot = mail->slot_after[first + item];
    const Site site = ((const Site *)mail->boxes.inbox)[item];
    (cargo == CARGO_SITES ? p->site : embedded)[slot] = site;
    if (cargo == CARGO_SITES)
        p->mark[slot] = mark_of(control, site, p->built[slot]);
}

#endif
