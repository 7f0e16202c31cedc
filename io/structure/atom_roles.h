/* Which atoms are hydrogens, and which make up water, by their bonds, elements and masses. */
#ifndef IO_STRUCTURE_ATOM_ROLES_H
#define IO_STRUCTURE_ATOM_ROLES_H

#include "md/model/system.h"
#include "md/model/units.h"

typedef enum { ROLE_HEAVY, ROLE_HYDROGEN, ROLE_SITE, ROLE_WATER_OXYGEN, ROLE_WATER_HYDROGEN } AtomRole;

/* One for each particle, to be released with free(). */
AtomRole *atom_roles(const MdSystem *system, MdUnitSystem units, MdError *err);

#endif
