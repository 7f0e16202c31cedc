/* Each feature's builder, which turns its part of the model into declarations. */
#ifndef MD_FORCES_FORCE_FIELD_H
#define MD_FORCES_FORCE_FIELD_H

#include "md/setup.h"

/* Calls all of the below. `setup` must be zeroed, and needs setup_free either way. */
bool setup_build(const MdModel *model, Scales scales, Setup *setup, MdError *err);

/* A term's builder declares its force last. */
bool pair_build(Setup *setup, const MdTerm *term);
#define AS_BUILDER(id, name, prefix, help) bool prefix##_build(Setup *setup, const MdTerm *term);
MD_MANY_BODY_STYLES(AS_BUILDER)
#undef AS_BUILDER

/* Each has a PREFIX_build. Their order is that of the forces, and so of the sums, and that of the columns. */
/* clang-format off */
#define FEATURES(X)                                                                                                    \
    X(roles) \
    X(specials)                                                                                                        \
    X(bonded)     /* First, so that on a GPU the pairs can begin beside it. */                                         \
    X(externals)  /* Likewise. */ \
    X(springs) \
    X(added) \
    X(terms)                                                                                                           \
    X(charges)    /* Their units, and the screened part that goes with the pairs. */                                   \
    X(bonded_columns)                                                                                                  \
    X(long_range) /* The rest of the Coulomb forces, and the applied field. */                                         \
    X(sites)      /* After the other forces, since it hands them on. */ \
    X(frozen_axes)                                                    \
    X(constraints)                                                                                                     \
    X(beams)                                                                                                           \
    X(electrons)                                                                                                       \
    X(flux) \
    X(profile) \
    X(heat_flux) \
    X(stage_columns)
/* clang-format on */
#define AS_BUILDER(prefix) bool prefix##_build(Setup *setup);
FEATURES(AS_BUILDER)
#undef AS_BUILDER

/* Parts of long_range_build. */
bool kspace_build(Setup *setup);
bool slab_build(Setup *setup);

bool has_pair_term(const Setup *setup); /* So far. */

/* A pair term that only carries the screened charges, if no other does. */
bool carrier_build(Setup *setup);

Tail tail_of(const Setup *setup, const int64_t *population);

#endif
