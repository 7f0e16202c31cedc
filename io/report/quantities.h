/* The units of what the analyses give, and how tables and reports speak of thermo.csv. */
#ifndef IO_REPORT_QUANTITIES_H
#define IO_REPORT_QUANTITIES_H

#include "io/report/columns.h"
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

/* Whether a report gives the column's mean: the state, and what is measured of groups. */
bool thermo_is_headline(const char *column, MdDimension dimension);

typedef struct {
    char text[64];
} Rounded;

/* As in "-164 ± 75": the error has two digits, and the value ends where they do. It is empty if there is no value. */
Rounded rounded(double value, double error);

#endif
