/* The charts of one run's tables. */
#ifndef IO_REPORT_RUN_FIGURES_H
#define IO_REPORT_RUN_FIGURES_H

#include "io/report/figures.h"
#include "io/report/profile_table.h"

/* What these rows of thermo.csv show: the state and any groups' forces and heat against time, stress against strain,
 * and minimisation apart from them. The table must have THERMO_CHART_COLUMNS. */
void add_thermo_figures(Figures *figures, const Results *results, const Columns *thermo);

/* The change of `conserved`, within one stage: it jumps where a stage draws new velocities. */
void add_drift_figure(Figures *figures, const Results *results, const Columns *measured);

/* Density, temperature, and the flow if there is one. */
void add_profile_figures(Figures *figures, const Results *results, const ProfileTable *profile);

#endif
