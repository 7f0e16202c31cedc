/* An AMBER or CHAMBER topology (prmtop, parm7): the atoms and their force field, but no coordinates. */
#ifndef IO_AMBER_PRMTOP_H
#define IO_AMBER_PRMTOP_H

#include "md/model/model.h"

/* Fills an empty model, whose `units` are `real` or `metal`: its system, its molecules, and the pairs of its first
 * term, which is `lj` and lacks the cutoffs. The model needs md_model_free either way. */
bool prmtop_read(const char *path, MdModel *model, MdError *err);

#endif
