/* thermal-conductivity: between two baths, or else the Green-Kubo integral of the heat flux. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/report/drives.h"
#include "md/analysis/geometry.h"
#include "md/analysis/subspace.h"
#include "tools/mdtool/heat_baths.h"
#include "tools/mdtool/topology.h"
#include "tools/mdtool/transport.h"

static const char *const FLUX_COLUMNS[] = {"jx", "jy", "jz", NULL};

static bool has_friction(const Setting *stage)
{
    const Setting *baths = setting_member(stage, "thermostat");
    for (int k = 0; k < setting_count(baths); k++)
        if (thermostat_is_langevin(setting_item(baths, k)))
            return true;
    return false;
}

/* Heat goes on only along periodic edges, and not out of a flat system's plane. Returns how many `axes` are left. */
static int find_axes(const Analysis *analysis, const Columns *table, int axes[3])
{
    int count = 0;
    for (int axis = 0; axis < 3; axis++)
        if (analysis->frames.system->box.boundary[axis] == MD_PERIODIC &&
            md_series_estimate(columns_find(table, FLUX_COLUMNS[axis]), table->rows).deviation > 0)
            axes[count++] = axis;
    return count;
}

/* A system that drifts as a whole carries its enthalpy along, which is no heat. */
static void fill_flux(const Columns *table, int64_t first, const int axes[3], Signal *flux)
{
    for (int k = 0; k < flux->components && k < 3; k++) {
        const double *stored = columns_find(table, FLUX_COLUMNS[axes[k]]) + first;
        const double mean = md_series_estimate(stored, flux->length).mean;
        for (int64_t row = 0; row < flux->length; row++)
            flux->values[k * flux->length + row] = stored[row] - mean;
    }
    flux->lacks_mean = true;
}

/* In a solid the unwrapped places still fill just one box. */
static bool is_fluid_mixture(const MdSystem *centres)
{
    static const double SPACINGS = 3;
    const double spacing = md_spacing_within(&centres->box, MD_ALL_EDGES, centres->count);
    for (int edge = 0; edge < 3 && centres->species_count > 1; edge++) {
        double low = INFINITY, high = -INFINITY, fraction[3];
        for (int64_t k = 0; k < centres->count; k++) {
            md_box_fraction(&centres->box, centres->position[k], fraction);
            low = fmin(low, fraction[edge]);
            high = fmax(high, fraction[edge]);
        }
        if ((high - low - 1) * md_face_distance(&centres->box, edge) > SPACINGS * spacing)
            return true;
    }
    return false;
}

static bool integrate_flux(Analysis *analysis, Signal *flux, const int axes[3])
{
    double thermal_energy;
    if (!find_thermal_energy(analysis, &thermal_energy) || !analysis_find_centres(analysis))
        return false;
    const GreenKubo integral = {
        .name = "thermal_conductivity",
        .factor = thermal_conductivity_factor(analysis->units) /
                  (thermo_mean(analysis, "volume") * thermal_energy * thermo_mean(analysis, "temperature")),
        .unit = analysis->labels->thermal_conductivity,
        .correlation_unit = analysis->labels->heat_flux_squared,
        .if_coarse = "the rows are too far apart to follow the flux; lower `output.heat_flux.every`",
        .if_rising = "the run is too short: the integral has no plateau; run longer"};
    Finding *mean = signal_green_kubo(analysis, flux, &integral);
    if (mean && !isnan(mean->value) && is_fluid_mixture(&analysis->centres))
        analysis_doubt(analysis, mean,
                       "the particles of a mixture have diffused, which carries more than heat; use two baths, or "
                       "--fit if it is solid now");
    for (int k = 0; mean && !isnan(mean->value) && flux->components > 1 && k < flux->components && k < 3; k++) {
        char name[LABEL_CAPACITY];
        snprintf(name, sizeof name, "%s_%c", integral.name, "xyz"[axes[k]]);
        if (!signal_add_component(analysis, flux, k, integral.factor, name, integral.unit))
            return false;
    }
    return mean != NULL;
}

static bool conduct_at_rest(Analysis *analysis, const Selection *selection)
{
    const Results *results = analysis->results;
    if (!results_have(results, RESULT_HEAT_FLUX))
        return md_fail(analysis->err, MD_BAD_INPUT,
                       "there is no %s, and the stage has no two baths at different temperatures; run with "
                       "`output.heat_flux.every` set, or with such baths and `output.profile`",
                       results->path[RESULT_HEAT_FLUX]);
    const Setting *damped = analysis_find_stage(analysis, has_friction);
    if (damped)
        return setting_report(setting_member(damped, "thermostat"), analysis->err,
                              "`langevin` damps the heat flux; measure it with `nose-hoover`, `bussi` or none");
    Columns table = {0};
    Signal flux = {.kind = MD_PRODUCT};
    int64_t first;
    int axes[3] = {0};
    analysis_check_settled(analysis);
    bool done = analysis_require_rest(analysis) &&
                results_read_table(results, RESULT_HEAT_FLUX, FLUX_COLUMNS, selection, &table, analysis->warnings,
                                   analysis->err) &&
                ((flux.components = find_axes(analysis, &table, axes)) > 0 ||
                 md_fail(analysis->err, MD_BAD_INPUT, "the heat flux does not change along any periodic edge")) &&
                signal_start(analysis, &table, &flux, &first);
    if (done) {
        fill_flux(&table, first, axes, &flux);
        done = integrate_flux(analysis, &flux, axes);
    }
    free(flux.values);
    columns_free(&table);
    return done;
}

bool analyze_thermal_conductivity(Analysis *analysis)
{
    static const char *const NEEDED[] = {"temperature", "volume", NULL};
    if (!analysis_require_input(analysis, "whether there were baths") || !analysis_read_thermo(analysis, NEEDED) ||
        !analysis_read_last_frame(analysis))
        return false;
    const Selection selection = analysis_selection_beside(analysis, &analysis->table);
    const Setting *stage = analysis_find_stage(analysis, stage_conducts_heat);
    return stage ? analysis_require_one_stage(analysis) && conduct_between_baths(analysis, stage, &selection)
                 : conduct_at_rest(analysis, &selection);
}
