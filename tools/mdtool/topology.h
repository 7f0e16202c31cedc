/* The molecules of an analysis's frames. A trajectory holds no bonds, so they come from the checkpoint beside it. */
#ifndef TOOLS_MDTOOL_TOPOLOGY_H
#define TOOLS_MDTOOL_TOPOLOGY_H

#include "tools/mdtool/analysis.h"

/* If not, a large system can be spared the list. */
bool analysis_may_have_bonds(const Analysis *analysis);

/* Fills in `molecules`, and gives the open frames their bonds and names. From then on analysis_read_frame joins each
 * molecule up. */
bool analysis_find_molecules(Analysis *analysis);

/* The same, and also `centres`. It fails if the frames hold only a part of a molecule. */
bool analysis_find_centres(Analysis *analysis);

#endif
