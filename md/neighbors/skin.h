/* Chooses how far the lists reach beyond the cutoff, by rule and never by timing. */
#ifndef MD_NEIGHBORS_SKIN_H
#define MD_NEIGHBORS_SKIN_H

#include "md/forces/force.h"
#include "md/model/scales.h"

/* In the engine's units. */
double choose_skin(const MdModel *model, const MdStage *stage, const Scales *scales, const ForceNeeds *needs,
                   double clumping, bool on_gpu);

#endif
