/* The sites that the key `tip4p` adds. They follow all atoms, and data files leave them out, as LAMMPS does. */
#ifndef IO_STRUCTURE_WATER_SITES_H
#define IO_STRUCTURE_WATER_SITES_H

#include "md/model/system.h"

#define WATER_SITE_SPECIES "M"

bool has_water_sites(const MdSystem *system);

/* Gives the oxygens their charges back, and lowers the counts. No array moves or is freed. */
void drop_water_sites(MdSystem *system);

#endif
