/* Thermal conductivity from the heat that flows between two baths, and the slope of the profile. */
#ifndef TOOLS_MDTOOL_HEAT_BATHS_H
#define TOOLS_MDTOOL_HEAT_BATHS_H

#include "tools/mdtool/analysis.h"

/* It needs the rows of thermo.csv, and the run's last frame. */
bool conduct_between_baths(Analysis *analysis, const Setting *stage, const Selection *selection);

#endif
