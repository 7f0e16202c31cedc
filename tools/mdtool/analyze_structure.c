/* sq and density: sums over frames, one frame at a time. */
#include <math.h>
#include <stdlib.h>

#include "md/analysis/profile.h"
#include "md/analysis/structure_factor.h"
#include "md/model/memory.h"
#include "tools/mdtool/dimensions.h"

enum { SQ_BINS = 150, PROFILE_BINS = 100 };

/* The default range holds two or three peaks of S(q). */
static const double SQ_PER_SPACING = 18;

static int bins_or(const Analysis *analysis, int usual)
{
    return analysis->options->bins > 0 ? analysis->options->bins : usual;
}

/* Shells that hold no wave vector have no row. */
static bool tabulate_sq(Analysis *analysis, const MdStructureFactor *factor, unsigned edges)
{
    const MdSystem *system = analysis->frames.system;
    Columns *curve = &analysis->curve;
    curve->rows = factor->bins;
    bool added = columns_add(curve, analysis->err, "q") && columns_add(curve, analysis->err, "s");
    for (int a = 0; a < system->species_count; a++)
        for (int b = a; added && b < system->species_count; b++)
            added = columns_add(curve, analysis->err, "%s-%s", system->species[a].name, system->species[b].name);
    if (!added)
        return false;
    curve->rows = 0;
    for (int bin = 0; bin < factor->bins; bin++) {
        const double *sums = factor->sums + (int64_t)bin * factor->width;
        for (int k = 0; sums[MD_SHELL_VECTORS] > 0 && k < curve->count; k++)
            curve->columns[k].values[curve->rows] = sums[MD_SHELL_Q + k] / sums[MD_SHELL_VECTORS];
        curve->rows += sums[MD_SHELL_VECTORS] > 0;
    }
    analysis_describe_columns(analysis, "q in %s%s; the others are pure numbers", analysis->labels->wave_number,
                              extent_remark(edges));
    analysis_chart(analysis, "Structure factor", analysis->labels->wave_number, "", 1, curve->count - 1);
    return curve->rows > 0 ||
           md_fail(analysis->err, MD_BAD_INPUT, "the box has no wave vector below %g; raise --max", factor->range);
}

bool analyze_sq(Analysis *analysis)
{
    unsigned edges;
    if (!analysis_open_frames(analysis, MOST_SQ_SPECIES) || !analysis_find_extent(analysis, &edges))
        return false;
    MdSystem *system = analysis->frames.system;
    md_reduce_box(&system->box, edges);
    const double spacing = md_spacing_within(&system->box, edges, system->count);
    const double range = analysis->options->max > 0 ? analysis->options->max : SQ_PER_SPACING / spacing;
    MdStructureFactor factor;
    bool done = md_structure_factor_start(&factor, system, edges, range, bins_or(analysis, SQ_BINS), analysis->err);
    for (int64_t k = 0; done && analysis_next_frame_within(analysis, "sq", k, edges); k++)
        md_structure_factor_add(&factor, system);
    done = done && tabulate_sq(analysis, &factor, edges);
    md_structure_factor_free(&factor);
    return done;
}

static bool tabulate_profile(Analysis *analysis, const MdProfile *profile)
{
    const MdSystem *system = analysis->frames.system;
    const double frames = (double)profile->frames;
    Columns *curve = &analysis->curve;
    curve->rows = profile->bins;
    double *place = columns_add(curve, analysis->err, "%c", "xyz"[profile->edge]);
    double *mass = columns_add(curve, analysis->err, "density"), *total = columns_add(curve, analysis->err, "number");
    if (!place || !mass || !total)
        return false;
    for (int bin = 0; bin < profile->bins; bin++) {
        place[bin] = (profile->start + (bin + 0.5) / profile->bins * profile->height) / frames;
        mass[bin] = profile->mass[bin] * md_units(analysis->units)->density_per_mass / frames;
    }
    for (int species = 0; species < system->species_count; species++) {
        double *number = columns_add(curve, analysis->err, "%s", system->species[species].name);
        if (!number)
            return false;
        for (int bin = 0; bin < profile->bins; bin++)
            total[bin] += number[bin] = profile->number[species * profile->bins + bin] / frames;
    }
    const UnitLabels *labels = analysis->labels;
    analysis_describe_columns(analysis, "%s in %s; density in %s; the others in %s", curve->columns[0].name,
                              labels->length, labels->density, labels->number_density);
    analysis_chart(analysis, "Density profile", labels->length, labels->number_density, 2, curve->count - 2);
    if (profile->outside > 0)
        md_fail(analysis->warnings, MD_BAD_INPUT, "on average %.3g particles are beyond the open faces, and left out",
                (double)profile->outside / frames);
    return true;
}

bool analyze_density(Analysis *analysis)
{
    if (!analysis_open_frames(analysis, MD_MAX_SPECIES))
        return false;
    const MdSystem *system = analysis->frames.system;
    MdProfile profile = {.edge = analysis->options->axis, .bins = bins_or(analysis, PROFILE_BINS)};
    profile.mass = md_allocate(profile.bins * (1 + system->species_count), sizeof(double), "a profile", analysis->err);
    if (!profile.mass)
        return false;
    profile.number = profile.mass + profile.bins;
    for (int64_t k = 0; analysis_next_frame(analysis, "density", k); k++)
        md_profile_add(&profile, system);
    const bool done = tabulate_profile(analysis, &profile);
    free(profile.mass);
    return done;
}
