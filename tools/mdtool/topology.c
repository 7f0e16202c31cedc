#include "tools/mdtool/topology.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/store/any_structure.h"
#include "io/store/file_names.h"
#include "md/model/memory.h"
#include "md/model/molecule_images.h"

static bool input_has_molecules(const Setting *input)
{
    const char *style = setting_text(setting_member(input, "bonds"), "style");
    return setting_member(setting_member(input, "system"), "topology") || (style && strcasecmp(style, "none") != 0);
}

/* Both have ascending ids. False if the checkpoint lacks a particle, or is of another system. */
static bool match_particles(const MdSystem *system, const MdSystem *whole, int32_t *places, int32_t *kept_as)
{
    int32_t found = 0;
    for (int32_t k = 0; k < whole->count; k++) {
        const bool is_kept = found < system->count && whole->id[k] == system->id[found] &&
                             fabs(whole->mass[k] - system->mass[found]) <= 1e-5 * whole->mass[k];
        kept_as[k] = is_kept ? found : -1;
        if (is_kept)
            places[found++] = k;
    }
    return found == system->count;
}

static bool copy_links(MdSystem *system, const MdSystem *whole, MdBondedKind kind, const int32_t *kept_as, MdError *err)
{
    const MdBondedList *all = &whole->bonded[kind];
    MdBondedList *kept = &system->bonded[kind];
    if (!(kept->items = md_allocate(all->count + 1, sizeof *kept->items, "the bonds", err)))
        return false;
    for (int64_t k = 0; k < all->count; k++) {
        MdBonded link = all->items[k];
        bool is_kept = true;
        for (int end = 0; end < md_bonded_size(kind); end++)
            is_kept &= (link.particle[end] = kept_as[link.particle[end]]) >= 0;
        if (is_kept)
            kept->items[kept->count++] = link;
    }
    return true;
}

static bool copy_names(MdSystem *system, const MdSystem *whole, const int32_t *places, MdError *err)
{
    if (whole->names && !(system->names = md_allocate(system->count, sizeof *system->names, "the names", err)))
        return false;
    for (int64_t k = 0; whole->names && k < system->count; k++)
        system->names[k] = whole->names[places[k]];
    return true;
}

static bool list_molecules(Analysis *analysis, const MdSystem *whole, const int32_t *places)
{
    MdSystem *system = analysis->frames.system;
    return md_make_molecules_whole(system, analysis->err) &&
           md_molecule_list_find(&analysis->molecules, system, whole, places, analysis->err);
}

static bool list_from_checkpoint(Analysis *analysis)
{
    MdSystem *system = analysis->frames.system;
    MdError *err = analysis->err, unheard = {0};
    char folder[PATH_MAX], path[PATH_MAX + NAME_MAX];
    snprintf(folder, sizeof folder, "%s", analysis->frames.path);
    snprintf(path, sizeof path, "%s/" CHECKPOINT_FILE_NAME, dirname(folder));
    Structure checkpoint;
    const MdSystem *whole = &checkpoint.system;
    const bool read =
        structure_read(path, (StructureOptions){.units = analysis->units}, &checkpoint, &unheard, &unheard);
    int32_t *places = md_allocate(system->count + whole->count, sizeof *places, "the molecules", err);
    bool done = places != NULL;
    if (done && read && match_particles(system, whole, places, places + system->count))
        done = copy_links(system, whole, MD_BONDS, places + system->count, err) &&
               copy_links(system, whole, MD_SITES, places + system->count, err) &&
               copy_names(system, whole, places, err) && list_molecules(analysis, whole, places);
    else if (done && input_has_molecules(analysis->results->input))
        done = md_fail(err, MD_BAD_INPUT,
                       "the molecules' bonds are in %s, which is missing, damaged or of another run; copy the whole "
                       "output folder",
                       path);
    else if (done)
        done = list_molecules(analysis, NULL, NULL);
    free(places);
    structure_free(&checkpoint);
    return done;
}

bool analysis_may_have_bonds(const Analysis *analysis)
{
    const Setting *input = analysis->results->input;
    if (analysis->frames.format != STRUCTURE_TRAJECTORY)
        return analysis->frames.system->bonded[MD_BONDS].count > 0;
    return !input || input_has_molecules(input);
}

bool analysis_find_molecules(Analysis *analysis)
{
    const Setting *input = analysis->results->input;
    MdSystem *system = analysis->frames.system;
    const bool bonds_hold = !input || input_has_molecules(input);
    if (!bonds_hold)
        system->bonded[MD_BONDS].count = 0;
    return bonds_hold && analysis->frames.format == STRUCTURE_TRAJECTORY ? list_from_checkpoint(analysis)
                                                                         : list_molecules(analysis, NULL, NULL);
}

bool analysis_find_centres(Analysis *analysis)
{
    if (!analysis_find_molecules(analysis))
        return false;
    const MdMoleculeList *list = &analysis->molecules;
    for (const MdMolecule *molecule = list->items; molecule < list->items + list->count; molecule++)
        if (molecule->size < molecule->whole_size)
            return md_fail(analysis->err, MD_BAD_INPUT,
                           "%s holds only %d of the %d particles in the molecule of particle %lld; store whole "
                           "molecules in `output.trajectory.group`",
                           analysis->frames.path, molecule->size, molecule->whole_size,
                           (long long)analysis->frames.system->id[list->members[molecule->first]]);
    if (!md_centres_start(&analysis->centres, list, analysis->frames.system, analysis->err))
        return false;
    for (int64_t m = 0; m < list->count; m++)
        if (!(analysis->centres.mass[m] > 0))
            return md_fail(analysis->err, MD_BAD_INPUT, "%s gives no masses; use the output folder of a run",
                           analysis->frames.path);
    return true;
}
