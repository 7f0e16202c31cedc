/* A force as the driver sees it: a kind, which picks its passes on each back end, and what it needs of the rest. */
#ifndef MD_FORCES_FORCE_H
#define MD_FORCES_FORCE_H

#include "md/forces/force_sum.h"
#include "md/model/drives.h"
#include "md/particles/arrays.h"

/* Each has a cpu_PREFIX_pass, in a file *_simd.c, and a gpu_PREFIX_pass. Only many-body styles fill the gaps. */
/* clang-format off */
#define FORCE_KINDS(X)                                                                                                 \
    X(PAIR, , pair, ) X(SPECIAL, , special, ) X(BONDED, , bonded, ) X(KSPACE, , kspace, ) X(SLAB, , slab, )            \
    X(DIRECT, , direct, ) X(MOVING_CHARGES, , moving_charges, ) X(FIELD, , field, ) X(SITES, , sites, ) \
    X(EXTERNAL, , external, ) X(SPRING, , spring, ) X(FROZEN_AXES, , frozen_axes, ) X(ADDED, , added, ) \
    MD_MANY_BODY_STYLES(X)
/* clang-format on */

#define AS_KIND(id, name, prefix, help) FORCE_##id,
typedef enum { FORCE_KINDS(AS_KIND) FORCE_KIND_COUNT } ForceKind;
#undef AS_KIND

/* What the driver must know of all forces together. Zero asks for nothing. */
typedef struct {
    double cutoff;
    int list_passes; /* Loops over the neighbour lists in a step; 0 if it uses none. */
    int neighbors;   /* Rows that arrays BY_NEIGHBOR will probably need. */
    bool is_many_body;
    bool lists_ghosts;    /* It evaluates the ghosts too, and so needs a second shell of them. */
    bool plain_lists;     /* It walks the lists itself, one thread for each particle. */
    bool short_lists;     /* It has few neighbours, and so gains from a thin skin. */
    bool is_dear;         /* A build of the lists costs less than its passes, so it gains from a thinner one too. */
    bool spans_bonds;     /* It joins particles that may be far beyond the cutoff. */
    bool starts_early;    /* It has an EARLY_PASS, whose work may run beside the other forces. */
    bool follows_box;     /* The lists must be built when the box grows, so that `follow_box` is called. */
    bool is_dear_to_idle; /* A step that was queued past a halt still costs time. */
    bool breaks_momentum;
    double bytes, gpu_bytes;   /* Memory beside its arrays and tables, and what a GPU needs besides. */
    const char *one_rank_only; /* What to call it, if it cannot be divided between ranks. */
} ForceNeeds;

typedef enum { IN_ALL_STAGES, IN_DYNAMICS, IN_MINIMIZATION } Acting;

enum { MOST_OVER_RANKS = 16 };

typedef struct MdSimulation MdSimulation;

typedef struct {
    ForceKind kind;
    ForceNeeds needs;
    void *data;         /* Its kind's own struct. */
    int last_pass;      /* Passes count from 0. Only the last may kick and drift. */
    ArrayId to_ghosts;  /* Sent to the other ranks between two passes. */
    ArrayId over_ranks; /* One row of up to MOST_OVER_RANKS doubles, added up over the ranks between two passes. */
    bool has_energy;    /* The energy is summed after it, for its column. */
    bool only_if_alone;
    Acting acts_in;
    bool (*follow_box)(void *data, const double lengths[3],
                       MdError *err);                       /* At each list build, in the user's units. */
    bool (*configure)(void *data, const MdSimulation *sim); /* As each stage begins. Returns whether it acts in it. */
    void (*on_host)(void *data, MdSimulation *sim, int64_t step); /* Before any pass of an evaluation. */
} Force;

/* A measurement itself sums the energy after the last force. */
static inline bool sums_energy(const Force *force, Pass pass)
{
    return force->has_energy && pass.is_followed && pass.tally == TALLY_ALL && pass.index == force->last_pass;
}

static inline bool wants_heat_virial(const Arrays *arrays, Pass pass)
{
    return pass.tally == TALLY_ALL && arrays->at[ARRAY_HEAT_VIRIAL];
}

enum { MAX_FORCES = 2 * MD_MAX_TERMS + MD_MAX_EXTERNALS + MD_MAX_SPRINGS + 14 };

#endif
