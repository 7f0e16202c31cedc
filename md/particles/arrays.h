/* Every array that a back end keeps is one row of a table. Allocation, memory estimates, sorts, messages between ranks
 * and checkpoints walk that table, so a feature only declares what it needs. */
#ifndef MD_PARTICLES_ARRAYS_H
#define MD_PARTICLES_ARRAYS_H

#include "md/model/state.h"
#include "md/particles/particles.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int ArrayId;

typedef enum {
    BY_SLOT,
    BY_NEIGHBOR, /* [neighbour][slot]. A kernel asks for more rows in Control.shortfall. */
    WHOLE,
} ArrayIndex;

/* An array with no flag is scratch. The first two flags give it a second buffer, its twin, under the next id. */
enum {
    SORTED = 1,     /* Each row follows its particle through sorts and between ranks. */
    ALTERNATES = 2, /* Even steps use the array, and odd ones its twin. */
    SAVED = 4,      /* It is part of the state. If it goes by slot, it must be sorted too. */
};

typedef struct {
    const char *name;
    MdNumberType type;
    int width; /* Numbers in a row; 0 while nothing needs the array. */
    ArrayIndex index;
    unsigned flags;
    int64_t rows;       /* Of a WHOLE array. */
    const void *source; /* First values, unless a state has them; by particle unless WHOLE. */
} ArraySpec;

/* The arrays that Particles points to. Between sorts, the spare anchors hold the virials. */
enum {
    NO_ARRAY = -1,
    ARRAY_POSITION,
    ARRAY_BUILT = 2,
    ARRAY_SPARE_BUILT,
    ARRAY_ANCHOR,
    ARRAY_SPARE_ANCHOR,
    ARRAY_VELOCITY,
    ARRAY_FORCE, /* The velocities' twin: a sort loses the forces. */
    ARRAY_MARK,
    ARRAY_ORDER, /* For sorts. */
    ARRAY_COULOMB,
    ARRAY_HEAT_VIRIAL,
    ARRAY_SLOT_OF,
    ARRAY_MAGNETIC,
    ARRAY_ROLES,
    NAMED_ARRAYS = ARRAY_ROLES + 2,
    FIRST_TALLIED_ARRAY = ARRAY_COULOMB, /* Forces add to these, so a full tally begins by zeroing them. */
    LAST_TALLIED_ARRAY = ARRAY_HEAT_VIRIAL,
    MAX_ARRAYS = 64,
    MOST_SORTED_ARRAYS = 12
};

typedef struct {
    int count;
    ArraySpec spec[MAX_ARRAYS];
} ArrayTable;

/* The arrays themselves, in one device's memory. */
typedef struct {
    int count, capacity;   /* Slots. */
    int neighbor_capacity; /* A multiple of 4. */
    void *at[MAX_ARRAYS];
} Arrays;

/* With the arrays that every model has. */
ArrayTable array_table(void);

static inline size_t row_bytes(const ArraySpec *spec)
{
    return spec->width * md_number_bytes(spec->type);
}

/* Of an array that is whole or goes by slot. */
static inline int64_t used_rows(const ArraySpec *spec, int count)
{
    return spec->index == WHOLE ? spec->rows : count;
}

static inline size_t used_bytes(const ArraySpec *spec, int count)
{
    return used_rows(spec, count) * row_bytes(spec);
}

/* Loops read whole registers or warps beyond the last slot, and a GPU exports slots through a spare array. */
static inline int64_t array_stride(const Arrays *arrays)
{
    return ((arrays->capacity > 1024 ? arrays->capacity : 1024) + (int64_t)63) / 32 * 32;
}

/* NO_ARRAY if none of this name was declared. */
ArrayId find_array(const ArrayTable *table, const char *name);

size_t array_bytes(const ArraySpec *spec, const Arrays *arrays);
double all_array_bytes(const ArrayTable *table, int count, int neighbors);

/* Sets the capacities for `count` slots and `neighbors` each. False if they have not changed. */
bool grow_capacities(Arrays *arrays, int count, int neighbors);

static inline ArrayId twin_at(const ArrayTable *table, ArrayId id, int64_t step)
{
    return id + (table->spec[id].flags & ALTERNATES ? (int)(step & 1) : 0);
}

/* The same arrays with each sorted one's twin in its place: where a sort puts the particles. */
Arrays arrays_after_sort(const ArrayTable *table, Arrays arrays);

static inline Particles particles_at(const Arrays *arrays, int64_t step)
{
    void *const *at = arrays->at;
    const Particles p = {arrays->count,
                         (FixedPosition *)at[ARRAY_POSITION + (step & 1)],
                         (FixedPosition *)at[ARRAY_POSITION + (~step & 1)],
                         (FixedPosition *)at[ARRAY_BUILT],
                         (double(*)[3])at[ARRAY_ANCHOR],
                         (Vec4 *)at[ARRAY_VELOCITY],
                         (Vec4 *)at[ARRAY_FORCE],
                         (float *)at[ARRAY_SPARE_ANCHOR],
                         (Vec4 *)at[ARRAY_SPARE_BUILT],
                         (float *)at[ARRAY_COULOMB],
                         (int *)at[ARRAY_SLOT_OF],
                         (Vec4 *)at[ARRAY_MAGNETIC],
                         (const uint32_t *)at[ARRAY_ROLES],
                         (float *)at[ARRAY_HEAT_VIRIAL],
                         (uint8_t *)at[ARRAY_MARK]};
    return p;
}

#ifdef __cplusplus
}
#endif
#endif
