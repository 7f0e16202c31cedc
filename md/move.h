/* For optimisers outside the engine, which evaluate many nearby configurations. */
#ifndef MD_MOVE_H
#define MD_MOVE_H

#include "md/md.h"

/* As md_place for particles at rest, but it keeps the neighbour lists while they hold. So the last bits of a result
 * depend on the earlier calls. */
bool md_move(MdSimulation *simulation, const MdBox *box, const double (*position)[3], MdError *err);

#endif
