/* The particles of any file that holds some: text, a checkpoint or a trajectory. */
#ifndef IO_STORE_ANY_STRUCTURE_H
#define IO_STORE_ANY_STRUCTURE_H

#include "io/structure/structure.h"

/* Tells the format by content; of a trajectory it takes the last frame. `structure` is left empty on failure. */
bool structure_read(const char *path, StructureOptions options, Structure *structure, MdError *warnings, MdError *err);

/* Whether it is an HDF5 file, as checkpoints and trajectories are. */
bool structure_is_stored(const char *path);

#endif
