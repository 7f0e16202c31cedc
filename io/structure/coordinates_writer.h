/* PDB, GRO and AMBER restart files, as other programs and `system.topology` read them. */
#ifndef IO_STRUCTURE_COORDINATES_WRITER_H
#define IO_STRUCTURE_COORDINATES_WRITER_H

#include "io/structure/writers.h"

typedef struct CoordinatesFormat CoordinatesFormat;

/* By the extension; NULL if it is none of these. */
const CoordinatesFormat *coordinates_format(const char *path);

/* Whether the format has room for these units and this box. */
bool coordinates_can_write(const CoordinatesFormat *format, const MdBox *box, MdUnitSystem units, MdError *err);

/* The box is turned upright and moved to the origin. Molecules are whole, and unless the frame `keeps_images` their
 * centres lie in the box. On several ranks, the whole system goes to the root rank's stream. */
bool coordinates_write(FILE *stream, const CoordinatesFormat *format, const MdSystem *system, const FrameFields *fields,
                       MdUnitSystem units, MdError *err);

#endif
