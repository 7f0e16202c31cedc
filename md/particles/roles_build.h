/* Each particle's roles and traits, as the model gives them. */
#ifndef MD_PARTICLES_ROLES_BUILD_H
#define MD_PARTICLES_ROLES_BUILD_H

#include "md/setup.h"

uint32_t roles_of(const MdModel *model, const MdStage *stage, int64_t particle);

static inline bool has_roles(const Setup *setup)
{
    return setup->arrays.spec[ARRAY_ROLES].width > 0;
}

/* An array of Traits. Constraints are not yet taken from `dof`. */
ArrayId declare_traits(Setup *setup);

#endif
