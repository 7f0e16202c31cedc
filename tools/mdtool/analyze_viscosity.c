/* viscosity: the Green-Kubo integral of the shear stress, or its mean in a shear flow. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/report/drives.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"
#include "tools/mdtool/transport.h"

enum { OFF_DIAGONAL_COMPONENTS = 3, SHEAR_COMPONENTS = 5 };

static const char *const OFF_DIAGONAL[3] = {"pxy", "pxz", "pyz"};

/* A barostat that changes the box's shape relaxes the differences of the diagonal, whose integrals then vanish. */
static bool frees_shape(const Setting *stage)
{
    const Setting *barostat = setting_member(stage, "barostat");
    const char *coupling = setting_text(barostat, "coupling"), *axes = setting_text(barostat, "axes");
    return (coupling && strcasecmp(coupling, "isotropic") != 0) || (axes && strlen(axes) < 3);
}

/* This one relaxes all five. */
static bool frees_tilts(const Setting *stage)
{
    const char *coupling = setting_text(setting_member(stage, "barostat"), "coupling");
    return coupling && strcasecmp(coupling, "triclinic") == 0;
}

/* The five independent parts of the traceless pressure tensor, scaled so that in a fluid all fluctuate alike. */
static void fill_shear(const Columns *table, int64_t first, Signal *shear)
{
    const int64_t length = shear->length;
    for (int k = 0; k < 3; k++)
        memcpy(shear->values + k * length, columns_find(table, OFF_DIAGONAL[k]) + first, length * sizeof(double));
    const double *xx = columns_find(table, "pxx") + first, *yy = columns_find(table, "pyy") + first;
    const double *zz = columns_find(table, "pzz") + first;
    for (int64_t k = 0; k < length && shear->components == SHEAR_COMPONENTS; k++) {
        shear->values[3 * length + k] = (xx[k] - yy[k]) / 2;
        shear->values[4 * length + k] = (xx[k] + yy[k] - 2 * zz[k]) / sqrt(12);
    }
}

static bool viscosity_at_rest(Analysis *analysis)
{
    const Setting *relaxed = analysis_find_stage(analysis, frees_tilts);
    if (relaxed)
        return setting_report(setting_member(relaxed, "barostat"), analysis->err,
                              "`triclinic` relaxes the shear stress; measure a viscosity with another coupling");
    Signal shear = {.kind = MD_PRODUCT,
                    .components =
                        analysis_find_stage(analysis, frees_shape) ? OFF_DIAGONAL_COMPONENTS : SHEAR_COMPONENTS};
    int64_t first;
    double thermal_energy;
    if (!analysis_require_rest(analysis) || !find_thermal_energy(analysis, &thermal_energy) ||
        !signal_start(analysis, &analysis->table, &shear, &first))
        return false;
    analysis_check_settled(analysis);
    fill_shear(&analysis->table, first, &shear);
    const GreenKubo integral = {
        .name = "viscosity",
        .factor = viscosity_factor(analysis->units) * thermo_mean(analysis, "volume") /
                  (thermal_energy * md_units(analysis->units)->pressure_per_work),
        .unit = analysis->labels->viscosity,
        .correlation_unit = analysis->labels->pressure_squared,
        .if_coarse = "the rows are too far apart to follow the stress; lower `output.thermo.every`",
        .if_rising = "the run is too short, or no fluid at rest: the integral has no plateau; run longer"};
    const bool done = signal_green_kubo(analysis, &shear, &integral) != NULL;
    free(shear.values);
    return done;
}

/* The stress that opposes the shear, over its rate. */
static bool viscosity_in_flow(Analysis *analysis, const Setting *stage)
{
    if (tool_given(analysis->tool, TAKES(FIT) | TAKES(MAX)))
        return md_fail(analysis->err, MD_BAD_INPUT,
                       "under shear there are no lags for --fit or --max; use --from and --to");
    double rates[6];
    stage_strain_rates(stage, rates);
    if (length3(rates) > 0)
        return setting_report(setting_member(stage, "strain_rate"), analysis->err,
                              "a viscosity needs a shear without stretching; set the first three rates to 0");
    const double rate = length3(rates + 3);
    double *ratio = md_allocate(analysis->table.rows, sizeof *ratio, "the stress", analysis->err);
    for (int k = 0; ratio && k < 3; k++) {
        const double *pressure = columns_find(&analysis->table, OFF_DIAGONAL[k]);
        for (int64_t row = 0; row < analysis->table.rows; row++)
            ratio[row] -= viscosity_factor(analysis->units) * pressure[row] * rates[3 + k] / (rate * rate);
    }
    Finding *finding = ratio ? add_steady_mean(analysis, ratio, "viscosity", analysis->labels->viscosity) : NULL;
    free(ratio);
    if (finding && finding->value < 2 * finding->error)
        finding_withhold(finding, "the run is too short: the stress is lost in its noise; run longer, or shear faster");
    else if (finding && !isnan(finding->value))
        finding_add_remark(finding, "at a shear rate of %g/%s", rate, analysis->labels->time);
    return finding != NULL;
}

bool analyze_viscosity(Analysis *analysis)
{
    static const char *const NEEDED[] = {"temperature", "volume", "pxx", "pyy", "pzz", "pxy", "pxz", "pyz", NULL};
    if (!analysis_read_thermo(analysis, NEEDED))
        return false;
    const Setting *sheared = analysis_find_stage(analysis, stage_shears);
    return sheared ? analysis_require_one_stage(analysis) && viscosity_in_flow(analysis, sheared)
                   : viscosity_at_rest(analysis);
}
