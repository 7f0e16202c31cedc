#include "tools/mdtool/charge_displacement.h"

#include <math.h>
#include <stdlib.h>

#include "md/model/free_charge.h"

/* The box of the last frame, scaled to the mean volume. */
static bool find_mean_box(Analysis *analysis, MdBox *box)
{
    if (!analysis_read_last_frame(analysis))
        return false;
    *box = analysis->frames.system->box;
    const double scale = cbrt(thermo_mean(analysis, "volume") / md_box_volume(box));
    for (int k = 0; k < 9; k++)
        box->edge[k / 3][k % 3] *= scale;
    return true;
}

static const double *find_column(const Columns *flux, const char *name, int edge)
{
    char column[LABEL_CAPACITY];
    snprintf(column, sizeof column, "%s_%c", name, "xyz"[edge]);
    return columns_find(flux, column);
}

typedef struct {
    const Columns *flux;
    int64_t first;
    MdBox box;
    Signal *charge;
} Sum;

/* Adds the three columns of this name, each times its edge and `weight`. False if one is missing. */
static bool add_columns(const Sum *sum, const char *name, double weight)
{
    const Signal *charge = sum->charge;
    if (!find_column(sum->flux, name, 0) || !find_column(sum->flux, name, 1) || !find_column(sum->flux, name, 2))
        return false;
    for (int edge = 0; edge < 3; edge++) {
        const double *moved = find_column(sum->flux, name, edge) + sum->first;
        for (int axis = 0; axis < 3; axis++)
            for (int64_t k = 0; k < charge->length; k++)
                charge->values[axis * charge->length + k] += weight * (moved[k] - moved[0]) * sum->box.edge[edge][axis];
    }
    return true;
}

/* False unless all particles of a species have the same free charge. */
static bool add_species(const Sum *sum, const MdSystem *system, const double *free_charge)
{
    static const double ROUNDING = 1e-6;
    const double *of_species[MD_MAX_SPECIES] = {0};
    for (int64_t k = 0; k < system->count; k++) {
        const double **earlier = &of_species[system->species_of[k]];
        if (*earlier && fabs(**earlier - free_charge[k]) > ROUNDING * fabs(free_charge[k]))
            return false;
        *earlier = &free_charge[k];
    }
    for (int s = 0; s < system->species_count; s++)
        if (of_species[s] && *of_species[s] != 0 && !add_columns(sum, system->species[s].name, *of_species[s]))
            return false;
    return true;
}

/* A table without `carried` has only crossings, each of which has taken a charge one edge further. */
static bool add_crossings(Analysis *analysis, const Sum *sum)
{
    const Results *results = analysis->results;
    if (!setting_member(results->input, "bonds"))
        return add_columns(sum, "charge", 1);
    if (!results_require(results, RESULT_CHECKPOINT, analysis->err))
        return false;
    double *free_charge = md_free_charges(analysis->frames.system, true, analysis->err);
    const bool added =
        free_charge && (add_species(sum, analysis->frames.system, free_charge) ||
                        md_fail(analysis->err, MD_BAD_INPUT,
                                "%s has no columns `carried_x` to `carried_z`, and its species do not tell ions from "
                                "neutral molecules; run again, with the checkpoint as `system.file`",
                                results->path[RESULT_FLUX]));
    free(free_charge);
    return added;
}

static bool any_nonzero(const double *values, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        if (values[k] != 0)
            return true;
    return false;
}

bool fill_charge_displacement(Analysis *analysis, const Columns *flux, int64_t first, Signal *charge)
{
    Sum sum = {.flux = flux, .first = first, .charge = charge};
    if (!find_mean_box(analysis, &sum.box))
        return false;
    charge->rattles = !add_columns(&sum, "carried", 1);
    if (charge->rattles && !add_crossings(analysis, &sum))
        return false;
    if (any_nonzero(charge->values, 3 * charge->length))
        return true;
    const MdSystem *system = analysis->frames.system;
    if (!any_nonzero(system->charge, system->count))
        return md_fail(analysis->err, MD_BAD_INPUT, "no particle is charged, so nothing conducts");
    if (!charge->rattles)
        return true;
    double *free_charge =
        md_free_charges(system, setting_member(analysis->results->input, "bonds") != NULL, analysis->err);
    const bool insulates = free_charge && (!any_nonzero(free_charge, system->count) ||
                                           md_fail(analysis->err, MD_BAD_INPUT,
                                                   "the run is too short: no ion crossed a periodic face; run longer"));
    free(free_charge);
    return insulates;
}
