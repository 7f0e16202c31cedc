/* rdf: which particles and pairs count, and the table of g(r). */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/input/syntax/hint.h"
#include "io/structure/atom_roles.h"
#include "md/analysis/geometry.h"
#include "md/analysis/rdf.h"
#include "tools/mdtool/dimensions.h"
#include "tools/mdtool/topology.h"

enum { RDF_BINS = 200 };

/* About five shells. */
static double usual_range(const MdSystem *system, unsigned edges)
{
    static const double SPACINGS = 5;
    double range = SPACINGS * md_spacing_within(&system->box, edges, system->count);
    for (int edge = 0; edge < 3; edge++)
        if (system->box.boundary[edge] == MD_PERIODIC)
            range = fmin(range, md_face_distance(&system->box, edge) / 2);
    return range;
}

/* A species' own name goes before an element's. */
static bool is_called(const MdSystem *system, int species, const char *name)
{
    const int named = md_species_named(system->species, system->species_count, name);
    return named >= 0 ? named == species : strcmp(system->species[species].element, name) == 0;
}

static bool keep_two(Analysis *analysis)
{
    MdSystem *system = analysis->frames.system;
    const NameList *between = &analysis->options->between;
    const int sides = strcmp(between->names[0], between->names[1]) == 0 ? 1 : 2;
    int32_t side_of[MD_MAX_SPECIES];
    for (int species = 0; species < system->species_count; species++)
        side_of[species] = MD_LEFT_OUT;
    for (int side = 0; side < sides; side++) {
        Hint hint = {.word = between->names[side]};
        bool found = false;
        for (int species = 0; species < system->species_count; species++) {
            hint_offer(&hint, system->species[species].name);
            if (!is_called(system, species, hint.word))
                continue;
            if (side_of[species] != MD_LEFT_OUT)
                return md_fail(analysis->err, MD_BAD_INPUT, "--between: both names take in `%s`; name two species",
                               system->species[species].name);
            side_of[species] = side;
            found = true;
        }
        if (!found)
            return md_fail(analysis->err, MD_BAD_INPUT, "--between: %s has no species or element `%s`; %s",
                           analysis->frames.path, hint.word, hint_text(&hint));
    }
    for (int64_t k = 0; k < system->count; k++)
        system->species_of[k] = side_of[system->species_of[k]];
    for (int side = 0; side < sides; side++)
        memcpy(system->species[side].name, between->names[side], MD_NAME_CAPACITY);
    return true;
}

static void leave_out_sites(MdSystem *system)
{
    const MdBondedList *sites = &system->bonded[MD_SITES];
    for (int64_t k = 0; k < sites->count; k++)
        system->species_of[sites->items[k].particle[0]] = MD_LEFT_OUT;
}

/* Each element becomes its first species. */
static bool keep_heavy_elements(Analysis *analysis)
{
    MdSystem *system = analysis->frames.system;
    AtomRole *roles = atom_roles(system, analysis->units, analysis->err);
    if (!roles)
        return false;
    int32_t first[MD_MAX_SPECIES];
    for (int species = 0; species < system->species_count; species++) {
        MdSpecies *own = &system->species[species];
        memmove(own->name, md_species_symbol(own), MD_NAME_CAPACITY);
        first[species] = md_species_named(system->species, species + 1, own->name);
    }
    for (int64_t k = 0; k < system->count; k++)
        system->species_of[k] =
            roles[k] == ROLE_HEAVY || roles[k] == ROLE_WATER_OXYGEN ? first[system->species_of[k]] : MD_LEFT_OUT;
    free(roles);
    return true;
}

/* Adds a column to the curve, and one for its errors to `errors`, which follow all the others in the end. */
static bool add_column(Analysis *analysis, Columns *errors, const char *name)
{
    return columns_add(&analysis->curve, analysis->err, "%s", name) &&
           columns_add(errors, analysis->err, "error_%s", name);
}

static double *last_column(const Columns *table)
{
    return table->columns[table->count - 1].values;
}

static bool append_errors(Analysis *analysis, const Columns *errors)
{
    for (int k = 0; k < errors->count; k++) {
        double *values = columns_add(&analysis->curve, analysis->err, "%s", errors->columns[k].name);
        if (!values)
            return false;
        memcpy(values, errors->columns[k].values, errors->rows * sizeof *values);
    }
    return true;
}

/* For each ordered pair, the running count as a column if it is wanted, and the count in the first shell. */
static bool tabulate_coordination(Analysis *analysis, const MdRdf *rdf, Columns *errors)
{
    const MdSpecies *species = analysis->frames.system->species;
    const int count = rdf->species_count, wanted = analysis->curve.count;
    const bool is_one_pair = tool_given(analysis->tool, TAKES(BETWEEN));
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++) {
            if (is_one_pair && a + b != count - 1)
                continue;
            char name[LABEL_CAPACITY];
            snprintf(name, sizeof name, "n_%s-%s", species[a].name, species[b].name);
            if (!add_column(analysis, errors, name))
                return false;
            double *running = last_column(&analysis->curve), *error = last_column(errors);
            md_rdf_coordination(rdf, a, b, running, error);
            const int column = is_one_pair ? 1 : 2 + md_species_pair(a, b, count);
            const int end = md_rdf_first_minimum(analysis->curve.columns[column].values, rdf->bins);
            if (end < 0)
                continue;
            Finding *finding = analysis_add_finding(analysis, running[end], error[end], "", "coordination_%s-%s",
                                                    species[a].name, species[b].name);
            finding_add_remark(finding, "within %.4g %s%s", (end + 1) * rdf->range / rdf->bins,
                               analysis->labels->length, extent_remark(rdf->edges));
        }
    while (!tool_given(analysis->tool, TAKES(COORDINATION)) && analysis->curve.count > wanted) {
        free(analysis->curve.columns[--analysis->curve.count].values);
        free(errors->columns[--errors->count].values);
    }
    return true;
}

static bool add_distances(Analysis *analysis, const MdRdf *rdf)
{
    analysis->curve.rows = rdf->bins;
    double *r = columns_add(&analysis->curve, analysis->err, "r");
    for (int bin = 0; r && bin < rdf->bins; bin++)
        r[bin] = (bin + 0.5) * rdf->range / rdf->bins;
    return r != NULL;
}

/* Its name is that of the pair, unless it has another. */
static bool add_g(Analysis *analysis, const MdRdf *rdf, Columns *errors, int a, int b, const char *name)
{
    const MdSpecies *species = analysis->frames.system->species;
    char pair[LABEL_CAPACITY];
    if (!name)
        snprintf(pair, sizeof pair, "%s-%s", species[a].name, species[b].name);
    if (!add_column(analysis, errors, name ? name : pair))
        return false;
    md_rdf_g(rdf, a, b, last_column(&analysis->curve), last_column(errors));
    return true;
}

static bool chart_with_errors(Analysis *analysis, const Columns *errors, const char *title, int curves)
{
    if (!append_errors(analysis, errors))
        return false;
    analysis_chart(analysis, title, analysis->labels->length, "", 1, curves);
    analysis->chart.errors = analysis->curve.columns + analysis->curve.count - errors->count;
    return true;
}

static bool tabulate(Analysis *analysis, const MdRdf *rdf, Columns *errors)
{
    const bool is_one_pair = tool_given(analysis->tool, TAKES(BETWEEN));
    bool added = is_one_pair ? add_g(analysis, rdf, errors, 0, rdf->species_count - 1, "g")
                             : add_g(analysis, rdf, errors, MD_ANY_SPECIES, MD_ANY_SPECIES, "g");
    for (int a = 0; a < rdf->species_count && !is_one_pair; a++)
        for (int b = a; added && b < rdf->species_count; b++)
            added = add_g(analysis, rdf, errors, a, b, NULL);
    const int curves = analysis->curve.count - 1;
    if (!added || !tabulate_coordination(analysis, rdf, errors))
        return false;
    analysis_describe_columns(analysis, "r in %s%s; the others are pure numbers", analysis->labels->length,
                              extent_remark(rdf->edges));
    return chart_with_errors(analysis, errors, "Radial distribution", curves);
}

/* The commonest element with each of the others. Pairs of two rare ones would be mostly noise. */
static bool tabulate_solvation(Analysis *analysis, const MdRdf *rdf, Columns *errors)
{
    int commonest = 0;
    for (int species = 1; species < rdf->species_count; species++)
        commonest = rdf->population[species] > rdf->population[commonest] ? species : commonest;
    for (int k = 0; k < rdf->species_count; k++)
        if (!add_g(analysis, rdf, errors, commonest, (commonest + k) % rdf->species_count, NULL))
            return false;
    if (!chart_with_errors(analysis, errors, "Radial distribution, without bonded pairs", 1))
        return false;
    analysis->chart.y_name = rdf->species_count > 1 ? "g" : analysis->chart.y_name;
    analysis->chart.count = rdf->species_count;
    return true;
}

static bool measure(Analysis *analysis, bool (*finish)(Analysis *analysis, const MdRdf *rdf, Columns *errors))
{
    MdSystem *system = analysis->frames.system;
    const Options *options = analysis->options;
    if (!analysis_keep_species(analysis, MOST_RDF_SPECIES))
        return md_fail(analysis->err, MD_BAD_INPUT, "%s holds no atoms for g(r)", analysis->frames.path);
    unsigned edges;
    if (!analysis_find_extent(analysis, &edges))
        return false;
    md_reduce_box(&system->box, edges);
    const bool excludes = analysis->molecules.count < system->count && analysis->molecules.count > 0;
    MdExclusions exclusions = {0};
    MdRdf rdf = {0};
    bool done = (!excludes || md_exclusions_find(&exclusions, &analysis->molecules, system->count, analysis->err)) &&
                md_rdf_start(&rdf, system, edges, options->max > 0 ? options->max : usual_range(system, edges),
                             options->bins > 0 ? options->bins : RDF_BINS, analysis->err);
    if (done && excludes)
        md_rdf_exclude(&rdf, system, &exclusions);
    md_molecule_list_free(&analysis->molecules); /* Distances need no whole molecules. */
    for (int64_t k = 0; done && analysis_next_frame_within(analysis, "rdf", k, edges); k++)
        done = md_rdf_add(&rdf, system, md_time_block(k, analysis->frames.count), analysis->err);
    Columns errors = {.rows = rdf.bins};
    done = done && add_distances(analysis, &rdf) && finish(analysis, &rdf, &errors);
    columns_free(&errors);
    md_rdf_free(&rdf);
    md_exclusions_free(&exclusions);
    return done;
}

bool analyze_rdf(Analysis *analysis)
{
    const bool takes_all = tool_given(analysis->tool, TAKES(ALL_PAIRS));
    if (!analysis_open_frames(analysis, MD_MAX_SPECIES) ||
        (!takes_all && analysis_may_have_bonds(analysis) && !analysis_find_molecules(analysis)))
        return false;
    if (tool_given(analysis->tool, TAKES(BETWEEN)))
        return keep_two(analysis) && measure(analysis, tabulate);
    if (!takes_all)
        leave_out_sites(analysis->frames.system);
    return measure(analysis, tabulate);
}

bool analyze_rdf_for_report(Analysis *analysis)
{
    if (!analysis_open_frames(analysis, MD_MAX_SPECIES) ||
        (analysis_may_have_bonds(analysis) && !analysis_find_molecules(analysis)))
        return false;
    if (analysis->frames.system->bonded[MD_BONDS].count == 0)
        return measure(analysis, tabulate);
    return keep_heavy_elements(analysis) && measure(analysis, tabulate_solvation);
}
