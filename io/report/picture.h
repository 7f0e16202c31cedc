/* A picture of the particles and their box, whose size does not grow with the system. */
#ifndef IO_REPORT_PICTURE_H
#define IO_REPORT_PICTURE_H

#include <stdio.h>

#include "md/model/system.h"
#include "md/model/units.h"

/* Writes HTML: an image that holds its own PNG, and a legend. */
bool picture_write(FILE *out, const MdSystem *system, MdUnitSystem units, MdError *err);

#endif
