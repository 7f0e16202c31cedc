/* Says in words what will run. */
#ifndef TOOLS_MDRUN_DESCRIBE_H
#define TOOLS_MDRUN_DESCRIBE_H

#include "io/input/input.h"
#include "md/md.h"

/* The device, the particles, the forces, the outputs and the memory. `populations` is by species. */
void describe_setup(const Input *input, const int64_t *populations, const MdDevice *device, const MdPlan *plan,
                    const char *folder);

void describe_stage(const MdModel *model, int index);

/* What goes between a number and its unit, which is empty in `lj` units. */
const char *space_before(const char *unit);

#endif
