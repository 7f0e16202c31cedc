/* The units of what the analyses give, and the views of thermo.csv that tables and reports share. */
#ifndef IO_REPORT_QUANTITIES_H
#define IO_REPORT_QUANTITIES_H

#include "io/report/chart.h"
#include "md/md.h"

typedef struct {
    const char *length, *time, *energy, *temperature, *pressure, *density, *volume, *force;
    const char *area, *speed_squared, *wave_number, *number_density, *pressure_squared, *dipole, *dipole_squared,
        *drift, *heat_flux_squared, *speed;
    /* Transport coefficients are given in these, whatever the input's units. */
    const char *diffusion, *conductivity, *viscosity, *thermal_conductivity, *tension;
} UnitLabels;

/* Those of `lj` are reduced, with symbols such as σ and τ. */
const UnitLabels *unit_labels(MdUnitSystem units);

/* Factors to the labelled units, from length²/time, charge²/(energy length time), pressure × time,
 * energy/(length time temperature) and pressure × length. */
double diffusion_factor(MdUnitSystem units);
double conductivity_factor(MdUnitSystem units);
double viscosity_factor(MdUnitSystem units);
double thermal_conductivity_factor(MdUnitSystem units);
double tension_factor(MdUnitSystem units);

const char *dimension_unit(MdUnitSystem units, MdDimension dimension);

/* The columns that tell whether a run has settled, and those that its charts need; each list ends in NULL. */
extern const char *const THERMO_STATE_COLUMNS[], *const THERMO_CHART_COLUMNS[];

/* Time stands still in a minimisation. */
bool thermo_is_timed(const Columns *thermo);

/* Why a column's mean should not be trusted, or "". */
const char *thermo_remark(const double *values, int64_t rows);

enum { THERMO_MOST_CHARTS = 4 };

typedef struct {
    int count;
    Chart charts[THERMO_MOST_CHARTS];
    NamedColumn curves[THERMO_MOST_CHARTS + 1];
} ThermoCharts;

/* Temperature, energy, pressure and, if it changes, density. They point into `thermo`. */
void thermo_charts(ThermoCharts *charts, const Columns *thermo, MdUnitSystem units);

#endif
