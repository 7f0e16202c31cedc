/* Chooses how far the lists reach beyond the cutoff, by rule and never by timing. */
#ifndef MD_DRIVER_SKIN_H
#define MD_DRIVER_SKIN_H

#include "md/driver/scales.h"
#include "md/kernel/force_field.h"

/* In the engine's units. */
double choose_skin(const MdModel *model, const Scales *scales, const ForceField *field, double clumping, bool on_gpu);

#endif
