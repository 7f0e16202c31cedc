/* The charge that can travel: that of ions, and the net charge of each molecule. A molecule's other charges only turn
 * and stretch, which polarises but does not conduct. */
#ifndef MD_MODEL_FREE_CHARGE_H
#define MD_MODEL_FREE_CHARGE_H

#include "md/model/system.h"

/* For each particle, its molecule's net charge shared out by mass, so that it sits at the centre of mass. The bonds
 * join particles into molecules if `bonds_hold`. The result needs free(). */
double *md_free_charges(const MdSystem *system, bool bonds_hold, MdError *err);

#endif
