/* rmsd: how far a molecule has come from its first frame, and how much each residue moves. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/structure/atom_roles.h"
#include "md/analysis/geometry.h"
#include "md/analysis/superpose.h"
#include "md/model/memory.h"
#include "md/model/molecule_images.h"
#include "md/model/tensor.h"
#include "tools/mdtool/topology.h"

enum { FEWEST_ATOMS = 3 };

/* Of an atom's distance from the reference, over a block of frames. */
typedef struct {
    double sum[3], squares;
} Moments;

typedef struct {
    Analysis *analysis;
    const AtomRole *roles;
    int32_t least_size; /* Of a molecule that is no solvent. */
    const char *description;
    int32_t count, *atoms; /* By molecule. */
    double (*points)[3], (*reference)[3];
    Moments (*moments)[MD_TIME_BLOCKS]; /* [atom][block] */
    double frames[MD_TIME_BLOCKS];
} Fit;

static int32_t size_around(const Fit *fit, int32_t atom)
{
    const MdMoleculeList *list = &fit->analysis->molecules;
    return list->items[list->molecule_of[atom]].whole_size;
}

static const char *name_of(const MdSystem *system, int32_t atom)
{
    return system->names ? system->names[atom].atom : system->species[system->species_of[atom]].name;
}

static bool is_heavy_solute(const Fit *fit, int32_t atom)
{
    return size_around(fit, atom) >= fit->least_size && (fit->roles[atom] == ROLE_HEAVY || fit->least_size == 1);
}

static bool is_alpha_carbon(const Fit *fit, int32_t atom)
{
    const MdSystem *system = fit->analysis->frames.system;
    return system->names && size_around(fit, atom) > 1 && strcmp(name_of(system, atom), "CA") == 0;
}

/* Water's oxygen has the name of the backbone's. */
static bool is_named(const Fit *fit, int32_t atom)
{
    const NameList *wanted = &fit->analysis->options->atoms;
    for (int k = 0; k < wanted->count && size_around(fit, atom) >= fit->least_size; k++)
        if (strcmp(name_of(fit->analysis->frames.system, atom), wanted->names[k]) == 0)
            return true;
    return false;
}

static bool choose(Fit *fit, bool (*is_chosen)(const Fit *fit, int32_t atom), const char *description)
{
    fit->count = 0;
    fit->description = description;
    for (int64_t k = 0; k < fit->analysis->frames.system->count; k++)
        if (is_chosen(fit, fit->analysis->molecules.members[k]))
            fit->atoms[fit->count++] = fit->analysis->molecules.members[k];
    return fit->count >= FEWEST_ATOMS;
}

static bool choose_atoms(Fit *fit)
{
    Analysis *analysis = fit->analysis;
    const MdSystem *system = analysis->frames.system;
    const NameList *wanted = &analysis->options->atoms;
    for (int32_t k = 0; k < system->count; k++)
        fit->least_size = (int32_t)fmin(fmax(fit->least_size, size_around(fit, k)), MD_SMALL_MOLECULE + 1);
    if (wanted->count == 0)
        return choose(fit, is_alpha_carbon, "alpha carbons") ||
               choose(fit, is_heavy_solute, fit->least_size == 1 ? "particles" : "heavy atoms") ||
               md_fail(analysis->err, MD_BAD_INPUT, "%s has no molecule of three heavy atoms to follow",
                       analysis->frames.path);
    const bool is_enough = choose(fit, is_named, "atoms");
    for (int k = 0; k < wanted->count; k++) {
        int32_t found = 0;
        while (found < fit->count && strcmp(name_of(system, fit->atoms[found]), wanted->names[k]) != 0)
            found++;
        if (found == fit->count)
            return md_fail(analysis->err, MD_BAD_INPUT, "--atoms: outside the solvent, %s has no atom `%s`",
                           analysis->frames.path, wanted->names[k]);
    }
    return is_enough || md_fail(analysis->err, MD_BAD_INPUT, "--atoms chooses %d, and a fit needs three", fit->count);
}

/* The chains of a complex may lie in different images. Each goes to the one nearest to those before it. */
static void gather_points(const Fit *fit)
{
    const MdSystem *system = fit->analysis->frames.system;
    const int32_t *molecule_of = fit->analysis->molecules.molecule_of;
    double gathered[3] = {0};
    for (int32_t first = 0, end; first < fit->count; first = end) {
        double own[3] = {0}, boxes[3] = {0};
        for (end = first; end < fit->count && molecule_of[fit->atoms[end]] == molecule_of[fit->atoms[first]]; end++) {
            double fraction[3];
            md_box_fraction(&system->box, system->position[fit->atoms[end]], fraction);
            for (int edge = 0; edge < 3; edge++)
                own[edge] += fraction[edge];
        }
        for (int edge = 0; edge < 3; edge++) {
            if (first > 0 && fit->least_size > 1 && system->box.boundary[edge] == MD_PERIODIC)
                boxes[edge] = round(gathered[edge] / first - own[edge] / (end - first));
            gathered[edge] += own[edge] + boxes[edge] * (end - first);
        }
        for (int32_t k = first; k < end; k++) {
            memcpy(fit->points[k], system->position[fit->atoms[k]], sizeof fit->points[k]);
            md_move_by_boxes(&system->box, boxes, fit->points[k]);
        }
    }
}

static double add_frame(Fit *fit, int64_t frame)
{
    const int block = md_time_block(frame, fit->analysis->frames.count);
    fit->frames[block]++;
    gather_points(fit);
    if (frame == 0) {
        md_centre_points(fit->points, fit->count);
        memcpy(fit->reference, fit->points, fit->count * sizeof *fit->points);
        return 0;
    }
    const double rmsd = md_superpose(fit->points, (const double(*)[3])fit->reference, fit->count);
    for (int32_t k = 0; k < fit->count; k++) {
        fit->moments[k][block].squares += md_squared_distance(fit->points[k], fit->reference[k]);
        for (int axis = 0; axis < 3; axis++)
            fit->moments[k][block].sum[axis] += fit->points[k][axis] - fit->reference[k][axis];
    }
    return rmsd;
}

/* Without a topology's names, each particle stands for a residue. */
static double residue_of(const Fit *fit, int32_t k)
{
    const MdSystem *system = fit->analysis->frames.system;
    return system->names ? system->names[fit->atoms[k]].residue_number : (double)system->id[fit->atoms[k]];
}

/* Adds each block's sum of squared distances from the atom's mean place over all `frames`. */
static void add_squares(const Fit *fit, int32_t k, double frames, double squares[MD_TIME_BLOCKS])
{
    const Moments *moments = fit->moments[k];
    double mean[3] = {0};
    for (int part = 0; part < 3 * MD_TIME_BLOCKS; part++)
        mean[part % 3] += moments[part / 3].sum[part % 3] / frames;
    for (int block = 0; block < MD_TIME_BLOCKS; block++)
        squares[block] +=
            moments[block].squares - 2 * dot3(mean, moments[block].sum) + fit->frames[block] * dot3(mean, mean);
}

/* Of the atoms from `first` up to `end`. The error is NAN if a block has no frame. */
static double fluctuation(const Fit *fit, int32_t first, int32_t end, double frames, double *error)
{
    double squares[MD_TIME_BLOCKS] = {0}, variance = 0;
    for (int32_t k = first; k < end; k++)
        add_squares(fit, k, frames, squares);
    for (int block = 0; block < MD_TIME_BLOCKS; block++) {
        variance += squares[block] / (frames * (end - first));
        squares[block] = fit->frames[block] > 0 ? squares[block] / (fit->frames[block] * (end - first)) : NAN;
    }
    const double rmsf = sqrt(fmax(0, variance));
    *error = md_series_estimate(squares, MD_TIME_BLOCKS).error / (rmsf > 0 ? 2 * rmsf : 1);
    return rmsf;
}

static bool tabulate_residues(const Fit *fit)
{
    Analysis *analysis = fit->analysis;
    const double frames = (double)analysis->curve.rows;
    columns_free(&analysis->curve);
    analysis->curve.rows = fit->count;
    double *residue = columns_add(&analysis->curve, analysis->err, "residue");
    double *rmsf = columns_add(&analysis->curve, analysis->err, "rmsf");
    double *error = columns_add(&analysis->curve, analysis->err, "error_rmsf");
    if (!residue || !rmsf || !error)
        return false;
    int64_t row = 0;
    for (int32_t first = 0, end; first < fit->count; first = end) {
        end = first + 1;
        while (end < fit->count && residue_of(fit, end) == residue_of(fit, first))
            end++;
        residue[row] = residue_of(fit, first);
        rmsf[row] = fluctuation(fit, first, end, frames, &error[row]);
        row++;
    }
    analysis->curve.rows = row;
    analysis_describe_columns(analysis, "residue is a number; rmsf and its error in %s", analysis->labels->length);
    analysis_chart(analysis, "Fluctuation by residue", "", analysis->labels->length, 1, 1);
    analysis->chart.errors = &analysis->curve.columns[2];
    return true;
}

static bool measure(Fit *fit)
{
    Analysis *analysis = fit->analysis;
    const UnitLabels *labels = analysis->labels;
    double *rmsd =
        analysis_start_curve_of_frames(analysis) ? columns_add(&analysis->curve, analysis->err, "rmsd") : NULL;
    if (!rmsd || !(fit->points = md_allocate(2LL * fit->count, sizeof *fit->points, "the fit", analysis->err)) ||
        !(fit->moments = md_allocate(fit->count, sizeof *fit->moments, "the fit", analysis->err)))
        return false;
    fit->reference = fit->points + fit->count;
    for (int64_t frame = 0; analysis_next_frame(analysis, "rmsd", frame); frame++)
        rmsd[frame] = add_frame(fit, frame);
    if (!analysis_end_curve_of_frames(analysis))
        return false;
    const int64_t later = analysis->curve.rows / 2, count = analysis->curve.rows - later;
    if (later == 0)
        return md_fail(analysis->err, MD_BAD_INPUT, "this needs two frames or more; widen the range");
    const MdEstimate estimate = md_series_estimate(rmsd + later, count);
    Finding *finding =
        analysis_add_finding(analysis, estimate.mean, count > 1 ? estimate.error : NAN, labels->length, "rmsd");
    finding_add_remark(finding, "of %d %s, over the later half of the frames", fit->count, fit->description);
    if (*thermo_remark(rmsd + later, count))
        finding_add_remark(finding, "%s", thermo_remark(rmsd + later, count));
    if (tool_given(analysis->tool, TAKES(BY_RESIDUE)))
        return tabulate_residues(fit);
    analysis_describe_columns(analysis, "time in %s; rmsd in %s", labels->time, labels->length);
    analysis_chart(analysis, "Deviation from the first frame", labels->time, labels->length, 1, 1);
    return true;
}

bool analyze_rmsd(Analysis *analysis)
{
    if (!analysis_open_frames(analysis, MD_MAX_SPECIES) || !analysis_find_molecules(analysis))
        return false;
    const MdSystem *system = analysis->frames.system;
    AtomRole *roles = atom_roles(system, analysis->units, analysis->err);
    Fit fit = {.analysis = analysis, .roles = roles};
    const bool done = roles && (fit.atoms = md_allocate(system->count, sizeof *fit.atoms, "the fit", analysis->err)) &&
                      choose_atoms(&fit) && measure(&fit);
    free(roles);
    free(fit.atoms);
    free(fit.points);
    free(fit.moments);
    return done;
}
