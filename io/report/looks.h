/* How a picture shows each species: by its element where it has one. */
#ifndef IO_REPORT_LOOKS_H
#define IO_REPORT_LOOKS_H

#include "md/model/system.h"
#include "md/model/units.h"

typedef struct {
    const char *label; /* It may point into the system. Species that share one look alike. */
    unsigned colour;
    double radius; /* 0 if the species has no size of its own. */
} Look;

/* One for each species. */
void looks_find(const MdSystem *system, MdUnitSystem units, Look *looks);

#endif
