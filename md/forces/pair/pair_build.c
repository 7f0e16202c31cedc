/* Builds a pair term: coefficients or splines for each pair of species, shifts, and the tail correction. */
#include <float.h>
#include <stdlib.h>

#include "md/forces/force_field.h"
#include "md/forces/pair/special.h"
#include "md/math/program_build.h"
#include "md/math/radial.h"
#include "md/model/memory.h"

/* Parts of the cutoff. Splines reach down to the first, which only nuclei of some MeV pass, and keep all their digits
 * down to the second. */
static const double CLOSEST = 1.0 / 4096, FINE = 1.0 / 64;

static Formula prepare_analytic(MdStyle style, const MdPair *pair, const Scales *scales, PairCoeffs *c)
{
    const MdStyleInfo *info = md_style_info(style);
    double parameters[MD_MAX_PARAMETERS] = {0};
    for (int k = 0; k < info->parameter_count; k++)
        parameters[k] = pair->parameters[k] / pow(scales->energy, info->parameters[k].energy_power) /
                        pow(scales->length, info->parameters[k].length_power);
    switch (style) {
    case MD_STYLE_LJ:
        c->lj = lj_prepare(parameters);
        return FORMULA_LJ;
    case MD_STYLE_MIE:
        c->mie = mie_prepare(parameters);
        return FORMULA_MIE;
    case MD_STYLE_MORSE:
        c->morse = morse_prepare(parameters);
        return FORMULA_MORSE;
    case MD_STYLE_YUKAWA:
        c->yukawa = yukawa_prepare(parameters);
        return FORMULA_YUKAWA;
    case MD_STYLE_ZBL:
        c->switched_zbl =
            switched_zbl_prepare(pair->parameters[MD_ZBL_STRENGTH] / (scales->energy * scales->length),
                                 pair->parameters[MD_ZBL_SCREENING] / scales->length,
                                 pair->parameters[MD_ZBL_INNER] / scales->length, pair->cutoff / scales->length);
        return FORMULA_ZBL;
    default:
        c->born = style == MD_STYLE_BORN ? born_prepare(parameters) : buckingham_prepare(parameters);
        return FORMULA_BORN;
    }
}

typedef struct {
    Formula formula;
    PairCoeffs coeffs;
} Analytic;

static RadialValue analytic_at(const Radial *self, double r)
{
    const Analytic *analytic = self->source;
    const Cubic zero = {0};
    const PairSplines none = {.force_over_r = &zero, .energy = &zero};
    const PairValue value = pair_uncut(analytic->formula, &analytic->coeffs, &none, (float)(r * r));
    return (RadialValue){value.energy, value.force_over_r};
}

static RadialValue expression_at(const Radial *self, double r)
{
    double value, slope;
    md_expression_evaluate(self->source, self->numbers, r, &value, &slope);
    return (RadialValue){value, -slope / r};
}

/* Lagrange's cubic through the four nearest rows. As in LAMMPS, forces come from the force column alone. */
static RadialValue table_at(const Radial *self, double r)
{
    const MdPairTable *table = self->source;
    if (r > table->r[table->count - 1] * (1 + 1e-6))
        return (RadialValue){0, 0};
    int low = 0;
    for (int high = table->count - 1; high - low > 1;) {
        const int middle = (low + high) / 2;
        *(table->r[middle] <= r ? &low : &high) = middle;
    }
    const int rows = table->count < 4 ? table->count : 4, first = (int)fmax(0, fmin(low - 1, table->count - rows));
    RadialValue sum = {0, 0};
    for (int k = first; k < first + rows; k++) {
        double weight = 1;
        for (int other = first; other < first + rows; other++)
            weight *= other == k ? 1 : (r - table->r[other]) / (table->r[k] - table->r[other]);
        sum.value += weight * table->energy[k];
        sum.decay += weight * table->force[k] / r;
    }
    return sum;
}

static bool fits_a_spline(const Radial *radial, double r)
{
    const RadialValue u = radial_at(radial, r);
    return fabs(u.value) < 1e24 && fabs(u.decay) < 1e24;
}

/* `forbidden` receives the distance below which the function has no value. */
static Radial tabulated_radial(const MdTerm *source, const MdPair *pair, const Scales *scales, double *forbidden)
{
    const bool is_table = source->style == MD_STYLE_TABLE;
    Radial radial = {.at = is_table ? table_at : expression_at,
                     .source = is_table ? (const void *)&pair->table : source->expression,
                     .numbers = pair->parameters,
                     .length_unit = scales->length,
                     .value_unit = scales->energy,
                     .outer = pair->cutoff / scales->length};
    *forbidden = 0;
    if (radial.outer == 0)
        return radial;
    const double start = is_table ? pair->table.r[0] / scales->length : 0, ratio = 0.995;
    const double deepest = fmax(CLOSEST * radial.outer, start);
    radial.fine_from = FINE * radial.outer;
    double r = radial.outer;
    while (r > deepest && fits_a_spline(&radial, r))
        r *= ratio;
    radial.inner = r > deepest ? r / ratio : deepest;

    /* A core that has outgrown a float goes on as its first cubic, from which a minimiser can still push out. */
    const bool is_singular = !is_table && !isfinite(radial_at(&radial, 0).value);
    if (r > radial.fine_from || (r <= deepest && is_singular))
        *forbidden = radial.inner;
    else
        *forbidden = is_singular ? sqrtf(FLT_MIN) : start;
    return radial;
}

static void set_cutoff(const Radial *radial, MdShift shift, PairCoeffs *c)
{
    const double cutoff = radial->outer;
    const RadialValue edge = radial_at(radial, cutoff);
    const double force = shift == MD_SHIFT_FORCE ? edge.decay * cutoff : 0;
    c->cutoff2 = (float)(cutoff * cutoff);
    c->force_shift = (float)force;
    c->energy_shift = shift == MD_SHIFT_NONE ? 0 : (float)(-edge.value - force * cutoff);
}

typedef struct {
    const MdTerm *source;
    const MdSystem *system;
    const Scales *scales;
    Setup *setup;
    Radial *radials; /* By md_pair_index, for the tabulated styles. */
    double *forbidden;
    PairCoeffs *coeffs;
    bool *is_inert;
    Cubic *energy, *force_over_r;
} Builder;

/* The integral of r^2 times the energy that a switch takes away within the cutoff, by Simpson's rule. */
static double integrate_switched_off(const Radial *bare, const PairCoeffs *switched, double from)
{
    const int intervals = 128;
    const double width = (bare->outer - from) / intervals;
    double sum = 0;
    for (int k = 1; k <= intervals; k++) {
        const double r = from + k * width, weight = k == intervals ? 1 : k % 2 ? 4 : 2;
        const float left = switched_lj_evaluate(&switched->switched_lj, (float)(r * r)).energy;
        sum += weight * r * r * (radial_at(bare, r).value - left);
    }
    return sum * width / 3;
}

static bool add_tail(Builder *b, const Radial *radial, const PairCoeffs *coeffs, int index, MdError *err)
{
    double energy, virial;
    if (!integrate_tail(radial, &energy, &virial))
        return md_fail(err, MD_BAD_INPUT, "the energy fades too slowly for a tail correction; remove `tail`");
    if (b->source->switch_kind != MD_SWITCH_NONE) {
        energy += integrate_switched_off(radial, coeffs, b->source->switch_from / b->scales->length);
        virial = 3 * energy; /* By parts, since what is missing has no jump. */
    }
    b->setup->tails[index].energy += 4 * M_PI * energy;
    b->setup->tails[index].virial += 4 * M_PI * virial / 3;
    return true;
}

static SwitchedLjCoeffs switch_off(const Builder *b, LjCoeffs lj, double cutoff)
{
    const double length = b->scales->length;
    return switched_lj_prepare(lj, b->source->switch_kind, b->source->switch_from / length, cutoff / length);
}

static bool build_pair(Builder *b, PairTerm *term, int first, int second, MdError *err)
{
    const int index = md_pair_index(first, second);
    const MdPair *pair = &b->source->pairs[index];
    const bool is_lj = b->source->style == MD_STYLE_LJ;
    if (pair->cutoff == 0 || (is_lj && pair->parameters[0] * pair->parameters[1] == 0))
        return true;

    Analytic analytic = {0};
    Radial radial = {analytic_at, &analytic, .length_unit = 1, .value_unit = 1,
                     .outer = pair->cutoff / b->scales->length};
    if (b->radials) {
        radial = b->radials[index];
        if (radial.inner >= radial.outer)
            return md_fail(err, MD_BAD_INPUT, "the energy has no finite value at the cutoff; correct either");
        const int start = index * term->splines.knots.count;
        fit_cubics(&radial, &term->splines.knots, &b->energy[start], &b->force_over_r[start]);
        analytic.coeffs.tabulated = (TabulatedCoeffs){start, (float)(b->forbidden[index] * b->forbidden[index])};
    } else {
        term->formula = analytic.formula = prepare_analytic(b->source->style, pair, b->scales, &analytic.coeffs);
    }
    set_cutoff(&radial, b->source->shift, &analytic.coeffs);
    PairCoeffs coeffs = analytic.coeffs;
    if (b->source->switch_kind != MD_SWITCH_NONE) {
        if (b->source->switch_from >= pair->cutoff)
            return md_fail(err, MD_BAD_INPUT, "the switch starts at %g, but the cutoff is %g; lower `from`",
                           b->source->switch_from, pair->cutoff);
        coeffs.switched_lj = switch_off(b, analytic.coeffs.lj, pair->cutoff);
    }
    b->coeffs[first * term->species + second] = b->coeffs[second * term->species + first] = coeffs;
    b->is_inert[first] = b->is_inert[second] = false;
    return !b->source->tail || add_tail(b, &radial, &coeffs, index, err);
}

static bool choose_knots(Builder *b, PairTerm *term, MdError *err)
{
    const int pairs = md_pair_count(term->species);
    b->radials = md_allocate(pairs, sizeof(Radial), "splines", err);
    b->forbidden = md_allocate(pairs, sizeof(double), "splines", err);
    if (!b->radials || !b->forbidden)
        return false;
    for (int k = 0; k < pairs; k++)
        b->radials[k] = tabulated_radial(b->source, &b->source->pairs[k], b->scales, &b->forbidden[k]);
    term->formula = FORMULA_TABULATED;
    term->splines.knots = knots_for(b->radials, pairs);
    return true;
}

static bool build_pairs(Builder *b, PairTerm *term, MdError *err)
{
    const int64_t cubics = (int64_t)md_pair_count(term->species) * term->splines.knots.count;
    if (!(b->force_over_r = DECLARE_TABLE(b->setup, term->splines.force_over_r, cubics)) ||
        !(b->energy = DECLARE_TABLE(b->setup, term->splines.energy, cubics)))
        return false;
    const bool is_switched = b->source->switch_kind != MD_SWITCH_NONE;
    /* Pairs that do not interact get the kind too, or a GPU's threads would part ways. */
    for (int k = 0; is_switched && k < term->species * term->species; k++)
        b->coeffs[k].switched_lj = switch_off(b, (LjCoeffs){0, 0}, 2 * b->source->switch_from);
    for (int first = 0; first < term->species; first++)
        for (int second = 0; second <= first; second++)
            if (!build_pair(b, term, first, second, err))
                return md_fail_within(err, "between %s and %s", b->system->species[second].name,
                                      b->system->species[first].name);
    if (is_switched)
        term->formula = FORMULA_SWITCHED_LJ;
    return true;
}

bool has_pair_term(const Setup *setup)
{
    for (int k = 0; k < setup->force_count; k++)
        if (setup->forces[k].kind == FORCE_PAIR)
            return true;
    return false;
}

/* A term in which no pair interacts yet, behind its special pairs. */
static PairTerm *declare_term(Builder *b, double cutoff)
{
    Setup *setup = b->setup;
    const Specials *specials = &setup->specials;
    /* Screened charges and exceptions ride on the first pair term. */
    const bool is_first = !has_pair_term(setup),
               carries_charges = is_first && is_screened(setup->model->coulomb.method);
    SpecialPairs *special = NULL;
    if (specials->rows.first &&
        (carries_charges || specials->has_pair_weights || (is_first && specials->has_own_energies)) &&
        !(special = declare_force(setup, (Force){.kind = FORCE_SPECIAL}, sizeof *special)))
        return NULL;
    cutoff = fmax(cutoff, carries_charges ? setup->model->coulomb.cutoff : 0) / setup->scales.length;
    PairTerm *term = declare_force(setup, (Force){FORCE_PAIR, .needs = {cutoff, .list_passes = 1}}, sizeof *term);
    const int species = setup->model->system.species_count;
    if (!term || !(b->coeffs = DECLARE_TABLE(setup, term->coeffs, species * species)) ||
        !(b->is_inert = DECLARE_TABLE(setup, term->is_inert, species)))
        return NULL;
    memset(b->is_inert, true, species);
    term->species = species;
    term->carries_charges = carries_charges;
    term->carries_exceptions = is_first;
    if (special)
        special->term = term;
    return term;
}

static void note_inert_species(Setup *setup, const PairTerm *term)
{
    if (term->carries_charges && memchr(term->is_inert, true, term->species))
        setup->is_inert = &term->is_inert;
}

bool pair_build(Setup *setup, const MdTerm *source)
{
    const MdSystem *system = &setup->model->system;
    MdError *err = setup->err;
    if (source->switch_kind != MD_SWITCH_NONE &&
        (source->style != MD_STYLE_LJ || !(source->switch_from > 0) || source->shift != MD_SHIFT_NONE ||
         (source->tail && source->switch_kind == MD_SWITCH_FORCE)))
        return md_fail(err, MD_BAD_INPUT,
                       "a switch needs an lj term with no shift and a start above 0, and the force switch no tail");
    Builder b = {.source = source, .system = system, .scales = &setup->scales, .setup = setup};
    PairTerm *term = declare_term(&b, term_cutoff(source, system->species_count));
    if (!term || (source->tail && !setup->tails &&
                  !(setup->tails = md_allocate(md_pair_count(term->species), sizeof(Tail), "tail corrections", err))))
        return false;
    term->shifts_force = source->shift == MD_SHIFT_FORCE;
    const bool tabulated = source->style >= MD_STYLE_TABLE;
    const bool built = (!tabulated || choose_knots(&b, term, err)) && build_pairs(&b, term, err);
    note_inert_species(setup, term);
    free(b.radials);
    free(b.forbidden);
    return built;
}

bool carrier_build(Setup *setup)
{
    if (has_pair_term(setup) || !is_screened(setup->model->coulomb.method))
        return true;
    const PairTerm *term = declare_term(&(Builder){.setup = setup}, 0);
    if (term)
        note_inert_species(setup, term);
    return term;
}

Tail tail_of(const Setup *setup, const int64_t *population)
{
    Tail sum = {0, 0};
    for (int first = 0; setup->tails && first < setup->model->system.species_count; first++)
        for (int second = 0; second <= first; second++) {
            const double pairs = (double)(population[first] * population[second]) * (first == second ? 0.5 : 1);
            sum.energy += pairs * setup->tails[md_pair_index(first, second)].energy;
            sum.virial += pairs * setup->tails[md_pair_index(first, second)].virial;
        }
    return sum;
}
