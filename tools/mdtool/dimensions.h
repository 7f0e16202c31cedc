/* The edges that a sample extends along and moves along, as sets of md/analysis/subspace.h. */
#ifndef TOOLS_MDTOOL_DIMENSIONS_H
#define TOOLS_MDTOOL_DIMENSIONS_H

#include "md/analysis/subspace.h"
#include "tools/mdtool/analysis.h"

/* A trajectory does not tell a wall from an open face, so this marks those of the checkpoint in the frames' box. */
void analysis_find_walls(Analysis *analysis);

/* The edges that the particles of the open frames span: two for a flat system. It leaves the first frame read, with its
 * walls, and its box as it is. */
bool analysis_find_extent(Analysis *analysis, unsigned *edges);

/* Like analysis_next_frame, but the box is reduced to `edges`. */
bool analysis_next_frame_within(Analysis *analysis, const char *task, int64_t k, unsigned edges);

/* Such as ", in the xy plane", and empty for all three. */
const char *extent_remark(unsigned edges);

/* The axes along which the particles of the frame in hand move, or its charged ones. All, if it does not tell. */
unsigned analysis_moving_axes(const Analysis *analysis, bool of_charges);

void finding_remark_on_axes(Finding *finding, unsigned axes);

#endif
