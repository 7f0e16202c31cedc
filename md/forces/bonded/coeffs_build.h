#ifndef MD_FORCES_BONDED_COEFFS_BUILD_H
#define MD_FORCES_BONDED_COEFFS_BUILD_H

#include "md/forces/bonded/formulas.h"
#include "md/setup.h"

BondedCoeffs bonded_coeffs(const Setup *setup, MdBondedStyle style, const MdBondedCoeffs *source);

/* `map` has size x size energies, in units of `energy`, and `patches` receives as many. */
bool fit_patches(const double *map, int size, double energy, MapPatch *patches, MdError *err);

#endif
