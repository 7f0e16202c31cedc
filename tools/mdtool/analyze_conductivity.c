/* conductivity: from the current in a field, or else from the diffusion of charge. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "md/analysis/subspace.h"
#include "md/model/tensor.h"
#include "tools/mdtool/charge_displacement.h"
#include "tools/mdtool/dimensions.h"

static bool conductivity_in_field(Analysis *analysis, const Signal *charge, const double field[3], double strength)
{
    const UnitLabels *labels = analysis->labels;
    if (tool_given(analysis->tool, TAKES(FIT) | TAKES(MAX)))
        return md_fail(analysis->err, MD_BAD_INPUT,
                       "in a field there are no lags for --fit or --max; use --from and --to");
    double *along = signal_start_curve(analysis, charge, charge->length, "displacement");
    if (!along)
        return false;
    for (int64_t k = 0; k < 3 * charge->length; k++)
        along[k % charge->length] += charge->values[k] * field[k / charge->length] / strength;

    /* The displacement is a random walk with a drift, whose steps are independent: its ends say more than a fit. */
    const double factor =
        conductivity_factor(analysis->units) /
        (thermo_mean(analysis, "volume") * strength * md_units(analysis->units)->force_per_field * charge->interval);
    const int64_t steps = charge->length - 1, block_length = steps / MD_TIME_BLOCKS;
    double blocks[MD_TIME_BLOCKS];
    for (int k = 0; k < MD_TIME_BLOCKS; k++)
        blocks[k] = factor * (along[(k + 1) * block_length] - along[k * block_length]) / (double)block_length;
    Finding *finding =
        analysis_add_finding(analysis, factor * along[steps] / (double)steps,
                             md_series_estimate(blocks, MD_TIME_BLOCKS).error, labels->conductivity, "conductivity");
    snprintf(finding->remark, sizeof finding->remark, "from the current in a field of %g", strength);
    if (block_length == 0)
        finding_withhold(finding, "the run is too short for an error bar; run longer, or lower `output.flux.every`");
    analysis_describe_columns(analysis, "time in %s; displacement of charge along the field in %s", labels->time,
                              labels->dipole);
    analysis_chart(analysis, "Charge displacement along the field", labels->time, labels->dipole, 1, 1);
    return true;
}

static bool conductivity_at_rest(Analysis *analysis, Signal *charge, unsigned edges)
{
    const UnitLabels *labels = analysis->labels;
    double thermal_energy;
    if (!find_thermal_energy(analysis, &thermal_energy) || !signal_correlate(analysis, charge))
        return false;
    const int64_t rows = analysis_lag_count(analysis, charge->interval, 4 * charge->window.last + 1, charge->length);
    double *squared = signal_start_curve(analysis, charge, rows, "charge_msd");
    if (!squared)
        return false;
    memcpy(squared, charge->room, rows * sizeof *squared);
    analysis_describe_columns(analysis, "time in %s; charge_msd in %s", labels->time, labels->dipole_squared);
    analysis_chart(analysis, "Mean squared charge displacement", labels->time, labels->dipole_squared, 1, 1);
    const double factor = conductivity_factor(analysis->units) * 3 /
                          (md_set_size(edges) * thermo_mean(analysis, "volume") * thermal_energy);
    const bool is_still = charge->room[1] == 0;
    Finding *finding = signal_add_coefficient(analysis, charge, factor, "conductivity", labels->conductivity);
    if (!finding)
        return false;
    finding_remark_on_axes(finding, edges);
    if (is_still)
        snprintf(finding->remark, sizeof finding->remark, "no free charge moves");
    else if (!charge->settled)
        analysis_doubt(analysis, finding,
                       "the run is too short: the mean squared charge displacement still bends; run longer");
    return true;
}

/* Charge diffuses along the periodic edges alone, and not along frozen axes. */
static unsigned conducting_edges(const Analysis *analysis)
{
    const MdBox *box = &analysis->frames.system->box;
    const unsigned periodic = md_edges_with(box, MD_PERIODIC);
    const unsigned edges = periodic & md_edges_crossed(box, analysis_moving_axes(analysis, true));
    return edges != 0 ? edges : periodic;
}

static bool measure_conductivity(Analysis *analysis, Signal *charge)
{
    static const double ROUNDING = 1e-6;
    if (md_edges_with(&analysis->frames.system->box, MD_PERIODIC) == 0)
        return md_fail(analysis->err, MD_BAD_INPUT, "the box has no periodic edge, so no current can go on");
    const unsigned edges = conducting_edges(analysis);
    double field[3], basis[3][3];
    const double whole = electric_field(analysis, field);
    if (edges != MD_ALL_EDGES) {
        md_subspace_basis(&analysis->frames.system->box, edges, basis);
        md_project((const double(*)[3])basis, edges, field, 1);
        md_project((const double(*)[3])basis, edges, charge->values, charge->length);
    }
    const double strength = length3(field);
    if (strength < ROUNDING * whole)
        return md_fail(analysis->err, MD_BAD_INPUT, "the field has no part along %s, where a current can go on",
                       md_set_letters(edges));
    analysis_check_settled(analysis);
    return strength > 0 ? conductivity_in_field(analysis, charge, field, strength)
                        : conductivity_at_rest(analysis, charge, edges);
}

static bool read_matching_thermo(Analysis *analysis, const Columns *flux)
{
    static const char *const NEEDED[] = {"temperature", "volume", NULL};
    analysis->selection = analysis_selection_beside(analysis, flux);
    return analysis_read_thermo(analysis, NEEDED) && analysis_refuse_shear(analysis, "a current");
}

bool analyze_conductivity(Analysis *analysis)
{
    static const char *const NEEDED[] = {"charge_x", "charge_y", "charge_z", NULL};
    const Results *results = analysis->results;
    if (!analysis_require_input(analysis, "whether there was a field"))
        return false;
    Columns flux = {0};
    Signal charge = {.kind = MD_SQUARED_DISPLACEMENT, .components = 3};
    int64_t first;
    const bool done = results_read_table(results, RESULT_FLUX, NEEDED, &analysis->selection, &flux, analysis->warnings,
                                         analysis->err) &&
                      read_matching_thermo(analysis, &flux) && signal_start(analysis, &flux, &charge, &first) &&
                      fill_charge_displacement(analysis, &flux, first, &charge) &&
                      measure_conductivity(analysis, &charge);
    free(charge.values);
    columns_free(&flux);
    return done;
}
