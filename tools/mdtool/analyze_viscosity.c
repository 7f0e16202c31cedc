/* viscosity: the Green-Kubo integral of the shear stress, or its mean in a shear flow. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/report/drives.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"
#include "tools/mdtool/dimensions.h"
#include "tools/mdtool/transport.h"

static const char *const OFF_DIAGONAL[3] = {"pxy", "pxz", "pyz"};
static const char *const DIAGONAL[3] = {"pxx", "pyy", "pzz"};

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

/* The axes along which the fluid flows without end. All, if no frame tells. */
static bool find_axes(Analysis *analysis, unsigned *axes)
{
    *axes = MD_ALL_EDGES;
    MdError *err = analysis->err, unheard = {0};
    analysis->err = &unheard;
    const bool has_frame = analysis_read_last_frame(analysis);
    analysis->err = err;
    if (!has_frame)
        return true;
    const MdBox *box = &analysis->frames.system->box;
    const unsigned periodic = md_edges_with(box, MD_PERIODIC);
    for (int axis = 0; axis < 3; axis++)
        if (md_edges_crossed(box, 1U << axis) & ~periodic)
            *axes &= ~(1U << axis);
    *axes &= analysis_moving_axes(analysis, false);
    return md_set_size(*axes) >= 2 ||
           md_fail(err, MD_BAD_INPUT, "a viscosity needs two of x, y and z to be periodic and not frozen");
}

/* The independent parts of the traceless pressure tensor, five in space and two in a plane, scaled so that in a fluid
 * all fluctuate alike. Those off the diagonal come first. */
static void fill_shear(const Columns *table, int64_t first, unsigned axes, Signal *shear)
{
    static const unsigned PLANES[3] = {3, 5, 6}; /* Of OFF_DIAGONAL. */
    const int64_t length = shear->length;
    double *part = shear->values;
    for (int k = 0; k < 3; k++)
        if ((axes & PLANES[k]) == PLANES[k]) {
            memcpy(part, columns_find(table, OFF_DIAGONAL[k]) + first, length * sizeof *part);
            part += length;
        }
    if (part == shear->values + shear->components * length)
        return;
    const double *one = columns_find(table, DIAGONAL[md_set_has(axes, 0) ? 0 : 2]) + first;
    const double *other = columns_find(table, DIAGONAL[md_set_has(axes, 1) ? 1 : 2]) + first;
    const double *zz = columns_find(table, "pzz") + first;
    for (int64_t k = 0; k < length; k++) {
        part[k] = (one[k] - other[k]) / 2;
        if (axes == MD_ALL_EDGES)
            part[length + k] = (one[k] + other[k] - 2 * zz[k]) / sqrt(12);
    }
}

static bool viscosity_at_rest(Analysis *analysis)
{
    const Setting *relaxed = analysis_find_stage(analysis, frees_tilts);
    if (relaxed)
        return setting_report(setting_member(relaxed, "barostat"), analysis->err,
                              "`triclinic` relaxes the shear stress; measure a viscosity with another coupling");
    unsigned axes;
    if (!find_axes(analysis, &axes))
        return false;
    const int dimensions = md_set_size(axes),
              diagonal = analysis_find_stage(analysis, frees_shape) ? 0 : dimensions - 1;
    Signal shear = {.kind = MD_PRODUCT, .components = dimensions * (dimensions - 1) / 2 + diagonal};
    int64_t first;
    double thermal_energy;
    if (!analysis_require_rest(analysis) || !find_thermal_energy(analysis, &thermal_energy) ||
        !signal_start(analysis, &analysis->table, &shear, &first))
        return false;
    analysis_check_settled(analysis);
    fill_shear(&analysis->table, first, axes, &shear);
    const GreenKubo integral = {
        .name = "viscosity",
        .factor = viscosity_factor(analysis->units) * thermo_mean(analysis, "volume") /
                  (thermal_energy * md_units(analysis->units)->pressure_per_work),
        .unit = analysis->labels->viscosity,
        .correlation_unit = analysis->labels->pressure_squared,
        .if_coarse = "the rows are too far apart to follow the stress; lower `output.thermo.every`",
        .if_rising = "the run is too short, or no fluid at rest: the integral has no plateau; run longer"};
    Finding *finding = signal_green_kubo(analysis, &shear, &integral);
    free(shear.values);
    if (finding && !isnan(finding->value))
        finding_remark_on_axes(finding, axes);
    return finding != NULL;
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
