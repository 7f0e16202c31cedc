/* chains: the radius of gyration and the end-to-end distance of each kind of molecule. */
#include <math.h>
#include <stdlib.h>

#include "io/structure/atom_roles.h"
#include "md/analysis/geometry.h"
#include "md/model/memory.h"
#include "tools/mdtool/topology.h"

enum { GYRATION, END_TO_END, MEASURES };
static const char *const MEASURE_NAMES[MEASURES] = {"radius_of_gyration", "end_to_end"};

typedef struct {
    int32_t molecule, ends[2];
    int measures;          /* A ring has no ends. */
    double sums[MEASURES]; /* Of the squares, over the frames. */
} Chain;

/* One measure of one kind. */
typedef struct {
    int64_t chains;
    double *by_frame; /* The mean square, in its column of the curve. */
    MdAverage by_chain;
} Tally;

typedef struct {
    Analysis *analysis;
    int64_t count;
    Chain *chains;
    Tally (*tallies)[MEASURES];
} Chains;

static bool is_heavy(AtomRole role)
{
    return role == ROLE_HEAVY || role == ROLE_WATER_OXYGEN;
}

static int32_t farthest_from(MdMoleculeList *list, const AtomRole *roles, int32_t start)
{
    int32_t k = md_walk_bonds(list, start, INT32_MAX) - 1;
    while (k > 0 && !is_heavy(roles[list->reached[k]]))
        k--;
    return list->reached[k];
}

/* Whether the molecule is a chain. Its ends are the two heavy atoms that most bonds lie between. */
static bool describe_chain(MdMoleculeList *list, const AtomRole *roles, int32_t m, Chain *chain)
{
    enum { FEWEST_ATOMS = 3 };
    const MdMolecule *molecule = &list->items[m];
    int32_t atoms = 0, tip = -1;
    for (int32_t k = molecule->size - 1; k >= 0; k--) {
        const int32_t atom = list->members[molecule->first + k];
        int neighbours = 0;
        for (uint32_t bond = list->first_bond[atom]; bond < list->first_bond[atom + 1]; bond++)
            neighbours += is_heavy(roles[md_bond_partner(&list->bonds[bond], atom)]);
        atoms += is_heavy(roles[atom]);
        tip = is_heavy(roles[atom]) && neighbours == 1 ? atom : tip;
    }
    if (atoms < FEWEST_ATOMS || molecule->is_endless)
        return false;
    *chain = (Chain){.molecule = m, .measures = tip >= 0 ? MEASURES : 1};
    if (tip >= 0) {
        chain->ends[0] = farthest_from(list, roles, tip);
        chain->ends[1] = farthest_from(list, roles, chain->ends[0]);
    }
    return true;
}

static Tally *tallies_of(const Chains *chains, const Chain *chain)
{
    return chains->tallies[chains->analysis->centres.species_of[chain->molecule]];
}

static bool find_chains(Chains *chains)
{
    Analysis *analysis = chains->analysis;
    MdMoleculeList *list = &analysis->molecules;
    AtomRole *roles = atom_roles(analysis->frames.system, analysis->units, analysis->err);
    const bool has_room =
        roles && (chains->chains = md_allocate(list->count, sizeof *chains->chains, "the chains", analysis->err)) &&
        (chains->tallies =
             md_allocate(analysis->centres.species_count, sizeof *chains->tallies, "the chains", analysis->err));
    for (int32_t m = 0; has_room && m < list->count; m++) {
        Chain *chain = &chains->chains[chains->count];
        if (!describe_chain(list, roles, m, chain))
            continue;
        chains->count++;
        for (int measure = 0; measure < chain->measures; measure++)
            tallies_of(chains, chain)[measure].chains++;
    }
    free(roles);
    return has_room &&
           (chains->count > 0 || md_fail(analysis->err, MD_BAD_INPUT,
                                         "%s has no chains: no finite molecule has three bonded atoms besides hydrogen",
                                         analysis->frames.path));
}

/* The kind is named only if there are several. */
static bool add_columns(Chains *chains)
{
    Analysis *analysis = chains->analysis;
    const MdSystem *centres = &analysis->centres;
    for (int k = 0; k < MEASURES * centres->species_count; k++) {
        Tally *tallies = chains->tallies[k / MEASURES], *tally = &tallies[k % MEASURES];
        const bool is_only = tallies[GYRATION].chains == chains->count;
        if (tally->chains > 0 &&
            !(tally->by_frame = columns_add(&analysis->curve, analysis->err, "%s%s%s", MEASURE_NAMES[k % MEASURES],
                                            is_only ? "" : "_", is_only ? "" : centres->species[k / MEASURES].name)))
            return false;
    }
    return true;
}

static void add_frame(const Chains *chains, int64_t frame)
{
    const MdSystem *system = chains->analysis->frames.system, *centres = &chains->analysis->centres;
    const MdMoleculeList *list = &chains->analysis->molecules;
    for (Chain *chain = chains->chains; chain < chains->chains + chains->count; chain++) {
        const int32_t m = chain->molecule, *members = list->members + list->items[m].first;
        double squares[MEASURES] = {
            [END_TO_END] = md_squared_distance(system->position[chain->ends[0]], system->position[chain->ends[1]])};
        for (int32_t k = 0; k < list->items[m].size; k++)
            squares[GYRATION] += system->mass[members[k]] / centres->mass[m] *
                                 md_squared_distance(system->position[members[k]], centres->position[m]);
        for (int measure = 0; measure < chain->measures && measure < MEASURES; measure++) {
            Tally *tally = &tallies_of(chains, chain)[measure];
            chain->sums[measure] += squares[measure];
            tally->by_frame[frame] += squares[measure] / (double)tally->chains;
        }
    }
}

/* Chains are nearly independent of each other however slowly they relax, so their spread guards the blocks of time. */
static void conclude(Analysis *analysis, const Tally *tally, const char *name)
{
    enum { ENOUGH_CHAINS = 8 };
    const int64_t rows = analysis->curve.rows;
    const MdEstimate in_time = md_series_estimate(tally->by_frame, rows);
    const double error = fmax(in_time.error, md_average_estimate(&tally->by_chain).error), root = sqrt(in_time.mean);
    Finding *finding = analysis_add_finding(analysis, root, rows > 1 || tally->chains > 1 ? error / (2 * root) : NAN,
                                            analysis->labels->length, "%s", name);
    finding_add_remark(finding, "root mean square of %lld molecule(s)", (long long)tally->chains);
    if (md_series_drifts(tally->by_frame, rows))
        finding_withhold(finding, "the run is too short: the chains are still changing their size; run longer");
    else if (!in_time.reliable && tally->chains < ENOUGH_CHAINS && rows > 1)
        finding_add_remark(finding, "error may be larger");
    for (int64_t row = 0; row < rows; row++)
        tally->by_frame[row] = sqrt(tally->by_frame[row]);
}

static bool measure(Chains *chains)
{
    Analysis *analysis = chains->analysis;
    if (!analysis_start_curve_of_frames(analysis) || !add_columns(chains))
        return false;
    for (int64_t frame = 0; analysis_next_frame(analysis, "chains", frame); frame++)
        add_frame(chains, frame);
    if (!analysis_end_curve_of_frames(analysis))
        return false;
    for (const Chain *chain = chains->chains; chain < chains->chains + chains->count; chain++)
        for (int measure = 0; measure < chain->measures; measure++)
            md_average_add(&tallies_of(chains, chain)[measure].by_chain,
                           chain->sums[measure] / (double)analysis->curve.rows);
    for (int k = 0, column = 1; k < MEASURES * analysis->centres.species_count; k++)
        if (chains->tallies[k / MEASURES][k % MEASURES].chains > 0)
            conclude(analysis, &chains->tallies[k / MEASURES][k % MEASURES], analysis->curve.columns[column++].name);
    const UnitLabels *labels = analysis->labels;
    analysis_describe_columns(analysis, "time in %s; the others in %s", labels->time, labels->length);
    analysis_chart(analysis, "Size of the chains", labels->time, labels->length, 1, 1);
    analysis->chart.y_name = analysis->curve.count > 2 ? "root mean square" : analysis->chart.y_name;
    analysis->chart.count = analysis->curve.count - 1;
    return true;
}

bool analyze_chains(Analysis *analysis)
{
    Chains chains = {.analysis = analysis};
    const bool done = analysis_open_frames(analysis, MD_MAX_SPECIES) && analysis_find_centres(analysis) &&
                      find_chains(&chains) && measure(&chains);
    free(chains.chains);
    free(chains.tallies);
    return done;
}
