#include "io/report/quantities.h"

#include <math.h>
#include <string.h>

#include "md/analysis/series.h"

const char *const THERMO_STATE_COLUMNS[] = {"temperature", "potential", "pressure", "density", NULL};
const char *const THERMO_CHART_COLUMNS[] = {"temperature", "potential", "total", "conserved",
                                            "pressure",    "density",   NULL};

static const UnitLabels LABELS[MD_UNITS_COUNT] = {
    [MD_UNITS_LJ] = {"σ",        "τ",     "ε",    "ε/k",        "ε/σ³",   "m/σ³",    "σ³",    "ε/σ",
                     "σ²",       "σ²/τ²", "1/σ",  "1/σ³",       "ε²/σ⁶",  "q σ",     "q² σ²", "ε/τ",
                     "ε² σ²/τ²", "σ/τ",   "σ²/τ", "q²/(ε σ τ)", "ε τ/σ³", "k/(σ τ)", "ε/σ²"},
    [MD_UNITS_REAL] = {"Å",          "fs",          "kcal/mol",         "K",    "atm",  "g/cm³", "Å³",
                       "kcal/mol/Å", "Å²",          "Å²/fs²",           "1/Å",  "1/Å³", "atm²",  "e Å",
                       "e² Å²",      "kcal/mol/fs", "(kcal/mol Å/fs)²", "Å/fs", "m²/s", "S/m",   "mPa s",
                       "W/(m K)",    "mN/m"},
    [MD_UNITS_METAL] = {"Å",          "ps",     "eV",   "K",    "bar",   "g/cm³",   "Å³",    "eV/Å",
                        "Å²",         "Å²/ps²", "1/Å",  "1/Å³", "bar²",  "e Å",     "e² Å²", "eV/ps",
                        "(eV Å/ps)²", "Å/ps",   "m²/s", "S/m",  "mPa s", "W/(m K)", "mN/m"},
    [MD_UNITS_SI] = {"m",   "s",   "J",     "K",   "Pa",     "kg/m³", "m³",   "N",   "m²",    "m²/s²",   "1/m", "1/m³",
                     "Pa²", "C m", "C² m²", "J/s", "(W m)²", "m/s",   "m²/s", "S/m", "mPa s", "W/(m K)", "mN/m"},
};

static const struct {
    double metres, seconds, joules, coulombs, pascals;
} IN_SI[MD_UNITS_COUNT] = {
    [MD_UNITS_LJ] = {1, 1, 1, 1, 1},
    [MD_UNITS_REAL] = {1e-10, 1e-15, 4184 / 6.02214076e23, MD_ELEMENTARY_CHARGE, 101325},
    [MD_UNITS_METAL] = {1e-10, 1e-12, MD_ELEMENTARY_CHARGE, MD_ELEMENTARY_CHARGE, 1e5},
    [MD_UNITS_SI] = {1, 1, 1, 1, 1},
};

const UnitLabels *unit_labels(MdUnitSystem units)
{
    return &LABELS[units];
}

double diffusion_factor(MdUnitSystem units)
{
    return IN_SI[units].metres * IN_SI[units].metres / IN_SI[units].seconds;
}

double conductivity_factor(MdUnitSystem units)
{
    const double charge = IN_SI[units].coulombs;
    return charge * charge / (IN_SI[units].joules * IN_SI[units].metres * IN_SI[units].seconds);
}

double viscosity_factor(MdUnitSystem units)
{
    return units == MD_UNITS_LJ ? 1 : 1000 * IN_SI[units].pascals * IN_SI[units].seconds;
}

double thermal_conductivity_factor(MdUnitSystem units)
{
    return IN_SI[units].joules / (IN_SI[units].metres * IN_SI[units].seconds);
}

double tension_factor(MdUnitSystem units)
{
    return units == MD_UNITS_LJ ? 1 : 1000 * IN_SI[units].pascals * IN_SI[units].metres;
}

const char *dimension_unit(MdUnitSystem units, MdDimension dimension)
{
    const UnitLabels *labels = unit_labels(units);
    const char *const by_dimension[] = {
        [MD_ENERGY] = labels->energy, [MD_TEMPERATURE] = labels->temperature, [MD_PRESSURE] = labels->pressure,
        [MD_VOLUME] = labels->volume, [MD_DENSITY] = labels->density,         [MD_LENGTH] = labels->length,
        [MD_FORCE] = labels->force,
    };
    return by_dimension[dimension];
}

bool thermo_is_timed(const Columns *thermo)
{
    const double *time = columns_find(thermo, "time");
    return time[thermo->rows - 1] > time[0];
}

const char *thermo_remark(const double *values, int64_t rows)
{
    if (!md_series_is_settled(values, rows))
        return "drifts";
    return md_series_estimate(values, rows).reliable ? "" : "error may be larger";
}

bool thermo_is_headline(const char *column, MdDimension dimension)
{
    for (const char *const *name = THERMO_CHART_COLUMNS; *name; name++)
        if (strcmp(column, *name) == 0)
            return true;
    return strchr(column, '_') && dimension != MD_ENERGY;
}

Rounded rounded(double value, double error)
{
    Rounded result = {""};
    const double size = fmax(fabs(value), error);
    if (!isfinite(value))
        return result;
    if (!(error > 1e-12 * size && isfinite(error))) {
        snprintf(result.text, sizeof result.text, "%.7g", value + 0.0);
        return result;
    }
    /* An error of 0.996 is shown as 1.0. */
    const int last = (int)floor(log10(error / 0.995)) - 1, first = (int)floor(log10(size));
    const int exponent = first < -3 || first > 6 ? first : 0, decimals = exponent > last ? exponent - last : 0;
    const double unit = pow(10, last), shown = pow(10, last - exponent);
    const int used = snprintf(result.text, sizeof result.text, "%s%.*f ± %.*f", exponent ? "(" : "", decimals,
                              round(value / unit) * shown + 0.0, decimals, round(error / unit) * shown);
    if (exponent)
        snprintf(result.text + used, sizeof result.text - used, ")e%d", exponent);
    return result;
}
