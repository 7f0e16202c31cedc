/* The 1-4 pairs of `charmm` dihedrals, as in LAMMPS: each adds its ends' energy, uncut, times its weight. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/input/build/builder.h"
#include "md/model/memory.h"

typedef struct {
    int32_t ends[2]; /* In ascending order. */
    int species[2];
    double weight;
} WeightedPair;

/* Where the Lennard-Jones parameters come from. */
typedef struct {
    const MdTerm *term;
    const double **columns; /* [md_pair_index]: the file's epsilon and sigma for 1-4 pairs, or NULL. */
    bool is_from_file, is_geometric;
} OneFour;

static double weight_of(const MdModel *model, const MdBonded *dihedral)
{
    const MdBondedTerm *term = &model->molecules.terms[MD_DIHEDRALS];
    return md_style_of_type(term, dihedral->type) == MD_DIHEDRAL_CHARMM ? term->coeffs[dihedral->type].parameters[3]
                                                                        : 0;
}

static int by_ends(const void *left, const void *right)
{
    const WeightedPair *a = left, *b = right;
    return a->ends[0] != b->ends[0] ? a->ends[0] - b->ends[0] : a->ends[1] - b->ends[1];
}

static int by_type(const void *left, const void *right)
{
    const WeightedPair *a = left, *b = right;
    const int species = md_pair_index(a->species[0], a->species[1]) - md_pair_index(b->species[0], b->species[1]);
    return species ? species : (a->weight > b->weight) - (a->weight < b->weight);
}

static int by_type_and_ends(const void *left, const void *right)
{
    return by_type(left, right) ? by_type(left, right) : by_ends(left, right);
}

/* A ring of six has two dihedrals to each pair, and a dihedral of several terms a row for each. Returns the count. */
static int64_t list_pairs(const MdModel *model, WeightedPair *pairs)
{
    const MdBondedList *dihedrals = &model->system.bonded[MD_DIHEDRALS];
    const int32_t *species_of = model->system.species_of;
    int64_t count = 0, kept = 0;
    for (const MdBonded *item = dihedrals->items; item < dihedrals->items + dihedrals->count; item++) {
        const bool ascends = item->particle[0] < item->particle[3];
        const int32_t a = item->particle[ascends ? 0 : 3], b = item->particle[ascends ? 3 : 0];
        if (weight_of(model, item) > 0)
            pairs[count++] = (WeightedPair){{a, b}, {species_of[a], species_of[b]}, weight_of(model, item)};
    }
    qsort(pairs, count, sizeof *pairs, by_ends);
    for (int64_t k = 0; k < count; k++)
        if (kept > 0 && by_ends(&pairs[kept - 1], &pairs[k]) == 0)
            pairs[kept - 1].weight += pairs[k].weight;
        else
            pairs[kept++] = pairs[k];
    qsort(pairs, kept, sizeof *pairs, by_type_and_ends);
    return kept;
}

static MdBondedCoeffs coeffs_of(const OneFour *source, const WeightedPair *pair)
{
    const int a = pair->species[0], b = pair->species[1];
    const MdPair *whole = &source->term->pairs[md_pair_index(a, b)];
    const double *own = source->columns[md_pair_index(a, b)];
    const double *aa = source->columns[md_pair_index(a, a)], *bb = source->columns[md_pair_index(b, b)];
    double epsilon = (own ? own : whole->parameters)[0], sigma = (own ? own : whole->parameters)[1];
    if (!own && aa && bb) {
        epsilon = sqrt(aa[0] * bb[0]);
        sigma = source->is_geometric ? sqrt(aa[1] * bb[1]) : (aa[1] + bb[1]) / 2;
    }
    const double strength = whole->cutoff > 0 ? 4 * pair->weight * epsilon : 0;
    return (MdBondedCoeffs){.parameters = {strength * pow(sigma, 12), strength * pow(sigma, 6), pair->weight}};
}

static bool add_pairs(Builder *builder, const OneFour *source, WeightedPair *pairs)
{
    const int64_t count = list_pairs(builder->model, pairs);
    int types = 0;
    for (int64_t k = 0; k < count; k++)
        types += k == 0 || by_type(&pairs[k - 1], &pairs[k]) != 0;
    MdBondedList *list = &builder->model->system.bonded[MD_EXCEPTIONS];
    MdBondedTerm *term = &builder->model->molecules.terms[MD_EXCEPTIONS];
    if (!make_room_in_topology(builder, MD_EXCEPTIONS, count, types))
        return false;
    term->style = MD_EXCEPTION_LJ;
    for (int64_t k = 0; k < count; k++) {
        if (k == 0 || by_type(&pairs[k - 1], &pairs[k]) != 0)
            term->coeffs[list->type_count++] = coeffs_of(source, &pairs[k]);
        list->items[list->count++] = (MdBonded){list->type_count - 1, {pairs[k].ends[0], pairs[k].ends[1]}};
    }
    return true;
}

static bool find_term(Builder *builder, const Setting *setting, OneFour *source)
{
    const MdModel *model = builder->model;
    int found = 0;
    for (int k = 0; k < model->term_count; k++)
        if (model->terms[k].switch_kind == MD_SWITCH_FORCE || model->terms[k].switch_kind == MD_SWITCH_CHARMM) {
            const Setting *entry = setting_item(setting_member(builder->root, "pair"), k);
            source->term = &model->terms[k];
            source->is_from_file = builder->uses_file_coeffs[PAIR_COEFFS_TABLE] &&
                                   (model->term_count == 1 || !setting_member(entry, "coeffs"));
            source->is_geometric = setting_member(entry, "mix") && strcmp(setting_text(entry, "mix"), "geometric") == 0;
            found++;
        }
    if (found != 1)
        setting_report(setting, builder->err,
                       "a `weight` above 0 takes its Lennard-Jones from one `lj` term with a \"charmm\" or \"force\" "
                       "`switch`, but there are %d; add that, or make the weights 0 and use `special_bonds`",
                       found);
    return found == 1;
}

static bool find_columns(Builder *builder, OneFour *source)
{
    const CoeffsTable *table = &builder->structure.types.coeffs[PAIR_COEFFS_TABLE];
    const int pair_count = md_pair_count(builder->model->system.species_count);
    if (!(source->columns = md_allocate(pair_count, sizeof *source->columns, "1-4 pairs", builder->err)))
        return false;
    for (int k = 0; source->is_from_file && k < table->count; k++) {
        const CoeffsRow *row = &table->rows[k];
        const double *columns = row->values + (has_one_four_columns(builder, source->term, row) ? 2 : 0);
        if (columns[0] < 0 || columns[1] < 0)
            return origin_report(origin_of_row(builder, row), builder->err,
                                 "the 1-4 epsilon and sigma must be 0 or more, not %g and %g", columns[0], columns[1]);
        source->columns[md_pair_index(row->a, row->b)] = columns;
    }
    return true;
}

bool build_weighted_pairs(Builder *builder)
{
    const MdModel *model = builder->model;
    const MdBondedList *dihedrals = &model->system.bonded[MD_DIHEDRALS];
    const Setting *setting = setting_member(builder->root, "dihedrals");
    double heaviest = 0;
    for (int64_t k = 0; setting && k < dihedrals->count; k++)
        heaviest = fmax(heaviest, weight_of(model, &dihedrals->items[k]));
    if (heaviest == 0 || !builder->has_terms)
        return true;
    if (heaviest > 1)
        return setting_report(setting, builder->err, "a `weight` must be from 0 to 1, not %g; correct it", heaviest);
    for (int k = 0; k < 3; k++)
        if (model->molecules.special_pair[k] != 0 || model->molecules.special_coulomb[k] != 0)
            return setting_report(setting_member(builder->root, "special_bonds"), builder->err,
                                  "the dihedrals' weights already give the pairs within a molecule; remove this, or "
                                  "make those weights 0");
    OneFour source = {0};
    WeightedPair *pairs = NULL;
    const bool built = find_term(builder, setting, &source) && find_columns(builder, &source) &&
                       (pairs = md_allocate(dihedrals->count, sizeof *pairs, "1-4 pairs", builder->err)) &&
                       add_pairs(builder, &source, pairs);
    free(source.columns);
    free(pairs);
    return built;
}
