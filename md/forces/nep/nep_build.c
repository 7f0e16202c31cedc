/* Builds a `nep` term: pads its tables to sizes that the kernels have, and folds every constant into them. */
#include "md/forces/force_field.h"
#include "md/forces/nep/invariants_build.h"
#include "md/forces/nep/nep.h"

/* Shared memory for one element's angular coefficients. */
enum { MOST_STAGED_BYTES = 40 << 10 };

/* The reader's limits are the last of the sizes. */
static int at_least(int wanted, const int *sizes)
{
    while (*sizes < wanted) /* NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult) */
        sizes++;
    return *sizes;
}

static int bits_for(int functions, int group_size)
{
    int bits = 0;
    while (group_size << bits < functions)
        bits++;
    return bits;
}

/* The fewest threads for an atom, and then the least padding. */
static void choose_sizes(const MdNep *source, Nep *nep)
{
    static const int BASES[] = {NEP_BASIS_SIZES}, GROUPS[] = {NEP_GROUP_SIZES}, WIDTHS[] = {NEP_WIDTHS};
    const int functions = nep->angular_count = source->angular.count;
    nep->radial_count = source->radial.count;
    nep->radial_basis = at_least(source->radial.basis, BASES);
    nep->angular_basis = at_least(source->angular.basis, BASES);
    nep->l_max = source->l_max > USUAL_L ? source->l_max : USUAL_L;
    nep->group_bits = bits_for(functions, GROUPS[sizeof GROUPS / sizeof *GROUPS - 1]);
    nep->group_size = at_least(((functions - 1) >> nep->group_bits) + 1, GROUPS);
    const size_t staged_bytes =
        ((size_t)nep->elements << nep->group_bits) * group_length(nep->group_size, nep->angular_basis) * sizeof(float);
    nep->is_usual = nep->l_max == USUAL_L && nep->invariants.product_count == 0 && staged_bytes <= MOST_STAGED_BYTES;
    if (!nep->is_usual) {
        nep->angular_basis = MD_NEP_MAX_BASIS;
        nep->group_size = UNUSUAL_GROUP;
        nep->group_bits = bits_for(functions, UNUSUAL_GROUP);
    }
    nep->descriptors = md_nep_descriptors(source);
    nep->width = at_least(nep->descriptors, WIDTHS);
    nep->neurons = (source->neurons + NEURON_TILE - 1) / NEURON_TILE * NEURON_TILE;
}

/* From the model's basis to that of chebyshev.h. */
static void fold_basis(const MdNepFunctions *functions, int pair, int n, float *folded)
{
    const double *c = &functions->c[((int64_t)pair * functions->count + n) * functions->basis];
    double sum = 0;
    for (int k = 0; k < functions->basis; k++) {
        folded[k] = (float)(c[k] / 2);
        sum += c[k];
    }
    folded[0] = (float)((c[0] + sum) / 2);
}

static bool build_functions(Setup *setup, const MdNep *source, Nep *nep)
{
    const int pairs = nep->elements * nep->elements, radial_length = series_length(nep->radial_basis);
    const int groups = 1 << nep->group_bits, length = group_length(nep->group_size, nep->angular_basis);
    float *radial = DECLARE_TABLE(setup, nep->radial_c, (int64_t)pairs * nep->radial_count * radial_length);
    float *angular = DECLARE_TABLE(setup, nep->angular_c, (int64_t)pairs * groups * length);
    if (!radial || !angular)
        return false;
    for (int pair = 0; pair < pairs; pair++) {
        for (int n = 0; n < nep->radial_count; n++, radial += radial_length)
            fold_basis(&source->radial, pair, n, radial);
        for (int group = 0; group < groups; group++, angular += length) {
            for (int k = 0, n = group * nep->group_size; k < nep->group_size && n < nep->angular_count; k++, n++)
                fold_basis(&source->angular, pair, n, &angular[k * nep->angular_basis]);
            float *inverse_cutoffs = &angular[nep->group_size * nep->angular_basis];
            inverse_cutoffs[0] = (float)(setup->scales.length / source->angular.cutoff[pair]);
            inverse_cutoffs[1] = (float)(setup->scales.length / source->radial.cutoff[pair]);
        }
    }
    return true;
}

static bool build_pairs(Setup *setup, const MdTerm *term, Nep *nep)
{
    const MdNep *source = term->parameters;
    int *element_of = DECLARE_TABLE(setup, nep->element_of, nep->species);
    NepPair *pairs = DECLARE_TABLE(setup, nep->pairs, nep->elements * nep->species);
    if (!element_of || !pairs)
        return false;
    memcpy(element_of, term->element_of, nep->species * sizeof *element_of);
    for (int k = 0; k < nep->elements * nep->species; k++) {
        const int other = element_of[k % nep->species], pair = k / nep->species * nep->elements + other;
        if (other < 0)
            continue;
        const double radial = source->radial.cutoff[pair] / setup->scales.length,
                     angular = source->angular.cutoff[pair] / setup->scales.length;
        pairs[k] = (NepPair){other, (float)(radial * radial), (float)(angular * angular), (float)(1 / radial)};
    }
    return true;
}

static bool build_network(Setup *setup, const MdNep *source, Nep *nep)
{
    const int neurons = nep->elements * nep->neurons, length = nep->width + NEURON_EXTRAS;
    float *rows = DECLARE_TABLE(setup, nep->network, (int64_t)neurons * length),
          *offset = DECLARE_TABLE(setup, nep->offset, nep->elements);
    if (!rows || !offset)
        return false;
    for (int h = 0; h < nep->elements * source->neurons; h++) {
        float *row = &rows[(int64_t)(h / source->neurons * nep->neurons + h % source->neurons) * length];
        for (int d = 0; d < nep->descriptors; d++)
            row[d] = (float)(source->weights[(int64_t)h * nep->descriptors + d] * source->scaler[d] *
                             descriptor_constant(source, &nep->invariants, d));
        row[nep->width] = (float)source->biases[h];
        row[nep->width + 1] = (float)(source->outputs[h] / setup->scales.energy);
    }
    for (int element = 0; element < nep->elements; element++)
        offset[element] = (float)(source->offset[element] / setup->scales.energy);
    return true;
}

static bool build_zbl(Setup *setup, const MdNep *source, Nep *nep)
{
    const double length = setup->scales.length;
    NepZbl *zbl = DECLARE_TABLE(setup, nep->zbl, nep->elements * nep->elements);
    for (int pair = 0; zbl && source->zbl && pair < nep->elements * nep->elements; pair++) {
        const MdNepZbl *given = &source->zbl[pair];
        zbl[pair] = (NepZbl){.inner = (float)(given->inner / length), .outer = (float)(given->outer / length)};
        for (int k = 0; k < ZBL_TERMS; k++) {
            zbl[pair].coeffs.amplitude[k] = (float)(given->amplitude[k] / (setup->scales.energy * length));
            zbl[pair].coeffs.decay[k] = (float)(given->decay[k] * length);
        }
        nep->zbl_reach2 = fmaxf(nep->zbl_reach2, zbl[pair].outer * zbl[pair].outer);
    }
    return zbl;
}

/* A first guess, from the box's mean density. The arrays grow if it is too low. */
static int likely_neighbors(const Setup *setup, const MdTerm *term)
{
    const MdNep *source = term->parameters;
    double longest = 0;
    for (int pair = 0; pair < term->element_count * term->element_count; pair++)
        longest = fmax(longest, source->angular.cutoff[pair]);
    return (int)fmin(1.15 * 4 * M_PI / 3 * pow(longest / mean_spacing(setup->model), 3) + 4, 128);
}

/* An array of a name is shared by all terms, each of which is done with it before the next begins. */
static void declare_arrays(Setup *setup, Nep *nep)
{
    nep->partials = declare_array(setup, (ArraySpec){"NEP's partial forces", MD_FLOAT, 4, .index = BY_NEIGHBOR});
    nep->own = declare_array(setup, (ArraySpec){"NEP's energies", MD_FLOAT, .width = 4});
    nep->series = declare_array(
        setup, (ArraySpec){"NEP's radial forces", MD_FLOAT, .width = nep->elements * series_length(nep->radial_basis)});
}

bool nep_build(Setup *setup, const MdTerm *term)
{
    const MdNep *source = term->parameters;
    const ForceNeeds needs = {term->cutoff / setup->scales.length,
                              .list_passes = 2,
                              .neighbors = likely_neighbors(setup, term),
                              .is_many_body = true,
                              .lists_ghosts = true,
                              .plain_lists = true,
                              .is_dear = true};
    Nep *nep = declare_force(setup, (Force){FORCE_NEP, needs, .last_pass = 1}, sizeof *nep);
    if (!nep || !invariants_build(setup, source, &nep->invariants))
        return false;
    nep->species = setup->model->system.species_count;
    nep->elements = term->element_count;
    choose_sizes(source, nep);
    declare_arrays(setup, nep);
    /* A GPU also keeps each atom's moments and descriptors, and two numbers for each neighbour. */
    const int numbers = (nep->group_size << nep->group_bits) * moment_count(nep->is_usual ? USUAL_L : MD_NEP_MAX_L) +
                        nep->width + 4 * needs.neighbors;
    declare_needs(setup, (ForceNeeds){.gpu_bytes = (double)setup->model->system.count * numbers * sizeof(float)});
    return build_pairs(setup, term, nep) && build_functions(setup, source, nep) && build_network(setup, source, nep) &&
           build_zbl(setup, source, nep);
}
