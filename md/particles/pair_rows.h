/* Fixed pairs, such as bonds, listed under each of their two particles. */
#ifndef MD_PARTICLES_PAIR_ROWS_H
#define MD_PARTICLES_PAIR_ROWS_H

#include "md/particles/particles.h"

typedef struct __attribute__((aligned(8))) {
    uint32_t particle;
    int type;
} PairEnd;

typedef struct {
    const uint32_t *first; /* [particle], and one past the end; NULL if there are no pairs. */
    const PairEnd *ends;
    bool by_slot; /* A GPU's copy that has slots in place of particles, which spares it scattered loads. */
} PairRows;

/* Its two numbers are where the slot's row begins and ends. */
MD_INLINE const uint32_t *row_of(const PairRows *rows, const Particles *p, int slot)
{
    return &rows->first[rows->by_slot ? (uint32_t)slot : p->built[slot].particle];
}

MD_INLINE FixedPosition position_of_end(const PairRows *rows, const Particles *p, PairEnd end)
{
    return p->position[rows->by_slot ? (int)end.particle : p->slot_of[end.particle]];
}

#endif
