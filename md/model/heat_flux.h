/* The heat flux takes each particle's energy, and its virial from its neighbours' energies. */
#ifndef MD_MODEL_HEAT_FLUX_H
#define MD_MODEL_HEAT_FLUX_H

#include "md/model/model.h"

/* Fails, and names the part, unless every part of the model gives those. */
bool md_check_heat_flux(const MdModel *model, MdError *err);

#endif
