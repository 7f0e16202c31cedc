#include "tools/mdtool/drift.h"

#include <libgen.h>
#include <math.h>
#include <string.h>

#include "io/output/folder.h"
#include "io/report/drives.h"

static bool has_frozen_group(const Results *results)
{
    const Setting *groups = setting_member(results->input, "groups");
    for (int k = 0; k < setting_count(groups); k++) {
        const Setting *frozen = setting_member(setting_item(groups, k), "frozen");
        if (frozen && (frozen->type == SETTING_TEXT ? strlen(frozen->text) == 3 : frozen->integer != 0))
            return true;
    }
    return false;
}

/* All zero if there is no checkpoint to tell. */
typedef struct {
    double mass;
    bool has_fixed; /* By the structure file's `move_mask`. */
} WholeSystem;

static WholeSystem whole_system(const Results *results)
{
    const StructureOptions options = {.units = MD_UNITS_COUNT};
    MdError unheard = {0};
    Frames frames;
    WholeSystem whole = {0};
    if (frames_open(&frames, results->path[RESULT_CHECKPOINT], options, NULL, &unheard, &unheard)) {
        whole.has_fixed = frames.structure.fixed != NULL;
        for (int64_t k = 0; k < frames.system->count; k++)
            whole.mass += frames.system->mass[k];
    }
    frames_close(&frames, &unheard);
    return whole;
}

/* The centre of mass diffuses by kT tau / M, where M is the mass that feels the friction. */
static double langevin_diffusion(const Analysis *analysis, const Results *results, double mass)
{
    const MdUnits *units = md_units(analysis->units);
    const Setting *stages = setting_member(results->input, "run");
    double most = 0;
    for (int k = 0; k < setting_count(stages); k++) {
        const Setting *baths = setting_member(setting_item(stages, k), "thermostat");
        for (int b = 0; b < setting_count(baths) && results_may_select_stage(results, k + 1, &analysis->selection);
             b++) {
            const Setting *bath = setting_item(baths, b), *ramp = setting_member(bath, "temperature");
            if (!thermostat_is_langevin(bath))
                continue;
            if (setting_member(bath, "group"))
                return INFINITY;
            for (int end = 0; end < setting_count(ramp); end++)
                most = fmax(most, setting_item(ramp, end)->real * setting_real(bath, "tau"));
        }
    }
    return most > 0 ? most * units->boltzmann / (units->energy_per_mv2 * mass) : 0;
}

static Drift drift_in(const Analysis *analysis, const Results *results)
{
    const WholeSystem whole = whole_system(results);
    /* Frozen particles are the frame of reference. */
    if (whole.has_fixed || has_frozen_group(results))
        return (Drift){0};
    const char *group = setting_text(results_output(results, "trajectory"), "group");
    if (!group || setting_integer(results->summary, "particles") == analysis->frames.system->count)
        return (Drift){.is_removed = true};
    /* The motion of a group's own centre is part of its diffusion. */
    return (Drift){.hidden_diffusion = langevin_diffusion(analysis, results, whole.mass)};
}

Drift drift_of(Analysis *analysis)
{
    const Results *results = analysis->results;
    if (tool_given(analysis->tool, TAKES(KEEP_DRIFT)) || analysis->frames.system->count == 1 ||
        analysis->centres.count == 1)
        return (Drift){0};
    if (results->input)
        return drift_in(analysis, results);

    /* A trajectory that is named by itself may still lie in its folder. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", analysis->frames.path);
    Results folder;
    const bool is_known = results_open(&folder, dirname(path), &(MdError){0}, &(MdError){0}) && folder.input &&
                          same_file(folder.path[RESULT_TRAJECTORY], analysis->frames.path);
    if (!is_known)
        md_fail(
            analysis->warnings, MD_BAD_INPUT,
            "with no input.cfg, %s is taken for a whole system, whose drift is removed; if it holds only a group, or "
            "frozen particles, add --keep-drift",
            analysis->frames.path);
    const Drift drift = is_known ? drift_in(analysis, &folder) : (Drift){.is_removed = true};
    results_close(&folder);
    return drift;
}
