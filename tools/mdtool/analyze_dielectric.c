/* dielectric: the static permittivity, from the fluctuations of the molecules' total dipole. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/mdtool/dimensions.h"
#include "tools/mdtool/topology.h"
#include "tools/mdtool/transport.h"

/* The formula is that of a periodic bulk with a conductor around it, which these methods stand for. */
static bool check_conditions(Analysis *analysis)
{
    const Setting *input = analysis->results->input, *coulomb = setting_member(input, "coulomb");
    const char *method = setting_text(coulomb, "method");
    const MdSystem *system = analysis->frames.system;
    if (!method ||
        (strcasecmp(method, "pme") != 0 && strcasecmp(method, "ewald") != 0 && strcasecmp(method, "dsf") != 0))
        return md_fail(analysis->err, MD_BAD_INPUT, "a permittivity needs `coulomb.method` to be pme, ewald or dsf");
    if (setting_member(coulomb, "slab") || !md_all_periodic(system->box.boundary))
        return md_fail(analysis->err, MD_BAD_INPUT, "a permittivity needs three periodic edges, and no `coulomb.slab`");
    if (electric_field(analysis, (double[3]){0}) > 0)
        return setting_report(setting_member(input, "field"), analysis->err,
                              "a field damps the dipole's fluctuations; run without it");
    const Setting *group = setting_member(results_output(analysis->results, "trajectory"), "group");
    if (group && setting_integer(analysis->results->summary, "particles") != system->count)
        return setting_report(group, analysis->err, "the dipole needs all particles; run without this");
    if (analysis->molecules.count == system->count)
        return md_fail(analysis->err, MD_BAD_INPUT, "%s has no molecules, whose dipoles this needs",
                       analysis->results->name);
    for (int32_t m = 0; m < analysis->molecules.count; m++)
        if (analysis->molecules.items[m].is_endless)
            return md_fail(analysis->err, MD_BAD_INPUT, "a molecule is bonded to its own image, and so has no dipole");
    return true;
}

/* About each molecule's centre of mass, so that the travel of an ion does not count. */
static bool read_dipoles(Analysis *analysis)
{
    const MdSystem *system = analysis->frames.system;
    double *dipole[3];
    bool added = analysis_start_curve_of_frames(analysis);
    for (int axis = 0; added && axis < 3; axis++)
        added = (dipole[axis] = columns_add(&analysis->curve, analysis->err, "dipole_%c", "xyz"[axis])) != NULL;
    for (int64_t frame = 0; added && analysis_next_frame(analysis, "dielectric", frame); frame++)
        for (int64_t k = 0; k < system->count; k++) {
            const double *centre = analysis->centres.position[analysis->molecules.molecule_of[k]];
            for (int axis = 0; axis < 3; axis++)
                dipole[axis][frame] += system->charge[k] * (system->position[k][axis] - centre[axis]);
        }
    return added && analysis_end_curve_of_frames(analysis);
}

static bool find_factor(Analysis *analysis, double *factor)
{
    static const char *const NEEDED[] = {"temperature", "volume", NULL};
    double thermal_energy;
    analysis->selection = analysis_selection_beside(analysis, &analysis->curve);
    if (!analysis_read_thermo(analysis, NEEDED) || !find_thermal_energy(analysis, &thermal_energy))
        return false;
    analysis_check_settled(analysis);
    *factor = 4 * M_PI * md_units(analysis->units)->coulomb / (thermo_mean(analysis, "volume") * thermal_energy);
    return true;
}

/* A run that is too short for the dipole to forget itself takes a part of the fluctuation for the mean. */
static bool is_long_enough(Analysis *analysis, const Signal *dipole, bool *is_enough)
{
    enum { RELAXATIONS = 40 };
    if (!md_correlate(MD_PRODUCT, dipole->values, 1, 3, dipole->length, analysis->err))
        return false;
    int64_t lag = 1;
    while (lag < dipole->length && dipole->values[lag] > dipole->values[0] / M_E)
        lag++;
    *is_enough = RELAXATIONS * lag <= dipole->length;
    return true;
}

/* Along a frozen axis the dipole changes only by rounding, or with the box. */
static unsigned fluctuating_axes(const double deviations[3])
{
    static const double NEGLIGIBLE = 0.02;
    const double largest = fmax(deviations[0], fmax(deviations[1], deviations[2]));
    unsigned axes = 0;
    for (int axis = 0; axis < 3; axis++)
        axes |= (unsigned)!(deviations[axis] < NEGLIGIBLE * largest) << axis;
    return axes;
}

static bool conclude(Analysis *analysis, Signal *dipole, int64_t first, double factor)
{
    const double given = setting_real(setting_member(analysis->results->input, "coulomb"), "dielectric");
    const double background = given > 0 ? given : 1;
    double *squares = dipole->room, hidden = 0, deviations[3];
    for (int axis = 0; axis < 3; axis++) {
        const double *stored = analysis->curve.columns[1 + axis].values + first;
        const MdEstimate mean = md_series_estimate(stored, dipole->length);
        deviations[axis] = mean.deviation;
        hidden += mean.error * mean.error; /* The mean's own noise is a fluctuation too. */
        for (int64_t k = 0; k < dipole->length; k++)
            squares[k] += pow(dipole->values[axis * dipole->length + k] = stored[k] - mean.mean, 2);
    }
    const unsigned axes = fluctuating_axes(deviations);
    factor /= md_set_size(axes);
    const double start = analysis->curve.columns[0].values[first];
    columns_free(&analysis->curve);
    double *running = signal_start_curve(analysis, dipole, dipole->length, "dielectric"), sum = 0;
    bool is_enough;
    if (!running || !is_long_enough(analysis, dipole, &is_enough))
        return false;
    for (int64_t k = 0; k < dipole->length; k++) {
        sum += squares[k];
        analysis->curve.columns[0].values[k] += start;
        running[k] = background + factor * (hidden + sum / (double)(k + 1));
    }
    Finding *finding =
        analysis_add_finding(analysis, running[dipole->length - 1],
                             factor * md_series_estimate(squares, dipole->length).error, "", "dielectric");
    finding_add_remark(finding, "from the dipoles in %lld frames", (long long)dipole->length);
    finding_remark_on_axes(finding, axes);
    if (!is_enough)
        finding_withhold(finding,
                         "the run is too short: it needs 40 frames, and 40 times the dipole's relaxation; run longer");
    analysis_describe_columns(analysis, "time in %s; dielectric, the mean so far, is a pure number",
                              analysis->labels->time);
    analysis_chart(analysis, "Relative permittivity", analysis->labels->time, "", 1, 1);
    return true;
}

bool analyze_dielectric(Analysis *analysis)
{
    Signal dipole = {.kind = MD_PRODUCT, .components = 3};
    int64_t first;
    double factor;
    const bool done = results_require(analysis->results, RESULT_THERMO, analysis->err) &&
                      analysis_require_input(analysis, "how the charges acted") &&
                      analysis_open_frames(analysis, MD_MAX_SPECIES) && analysis_find_centres(analysis) &&
                      check_conditions(analysis) && analysis_refuse_shear(analysis, "the dipole's fluctuations") &&
                      read_dipoles(analysis) && find_factor(analysis, &factor) &&
                      signal_start(analysis, &analysis->curve, &dipole, &first) &&
                      conclude(analysis, &dipole, first, factor);
    free(dipole.values);
    return done;
}
