/* A checkpoint, or the last frame of an H5MD trajectory, as the start of something new. */
#ifndef IO_STORE_STORED_STRUCTURE_H
#define IO_STORE_STORED_STRUCTURE_H

#include "io/structure/structure.h"

bool stored_structure_read(const char *path, StructureOptions options, Structure *structure, MdError *warnings,
                           MdError *err);

#endif
