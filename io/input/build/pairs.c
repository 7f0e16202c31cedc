/* A pair term's coefficients: from the input, from a data file, and by mixing. */
#include <math.h>
#include <string.h>

#include "io/input/build/builder.h"
#include "io/potential/potential.h"
#include "md/model/expression.h"
#include "md/model/memory.h"

/* What LAMMPS calls the styles whose parameters a data file lists in full, and in our order. */
static const char *const LAMMPS_NAMES[MD_STYLE_COUNT] = {[MD_STYLE_LJ] = "lj/cut",
                                                         [MD_STYLE_MIE] = "mie/cut",
                                                         [MD_STYLE_MORSE] = "morse",
                                                         [MD_STYLE_BUCKINGHAM] = "buck",
                                                         [MD_STYLE_BORN] = "born"};

static const char MIE_ORDER[] = "`n` must be above `m`, as repulsion is the steeper";

static bool has_mie_disorder(const MdTerm *term, const MdPair *pair)
{
    return term->style == MD_STYLE_MIE && pair->parameters[2] <= pair->parameters[3];
}

static bool read_table(Builder *builder, const Setting *row, MdPair *pair)
{
    Setting *file = setting_member(row, "file");
    if (!files_locate(&builder->files, file, true, builder->err))
        return false;
    if (!pair_table_read(file->text, setting_text(row, "section"), builder->model->units, &pair->table, builder->err))
        return setting_blame(file, builder->err);
    const double first = pair->table.r[0], last = pair->table.r[pair->table.count - 1];
    /* A grid in r² may end a rounding error short of its nominal end. */
    if (pair->cutoff <= first || pair->cutoff > last * (1 + 1e-9))
        return setting_report(row, builder->err,
                              "the table runs from %.10g to %.10g; choose a cutoff within it, not %.10g", first, last,
                              pair->cutoff);
    pair->cutoff = fmin(pair->cutoff, last);
    return true;
}

/* While a term is being filled, the cutoff of a pair whose entry says `none`. */
enum { LEFT_OUT = -1 };

static bool read_row(Builder *builder, const Setting *row, double cutoff, MdTerm *term)
{
    const Setting *between = setting_member(row, "between");
    const bool is_like = strcmp(between->items[0]->text, between->items[1]->text) == 0;
    const int a = find_species(builder, between->items[0]), b = is_like ? a : find_species(builder, between->items[1]);
    if (a < 0 || b < 0)
        return false;
    MdPair *pair = &term->pairs[md_pair_index(a, b)];
    if (pair->cutoff != 0)
        return setting_report(between, builder->err, "\"%s\" and \"%s\" have an earlier entry; keep one of the two",
                              between->items[0]->text, between->items[1]->text);
    if (setting_integer(row, "none")) {
        pair->cutoff = LEFT_OUT;
        return true;
    }
    pair->cutoff = setting_member(row, "cutoff") ? setting_real(row, "cutoff") : cutoff;

    const MdStyleInfo *info = md_style_info(term->style);
    for (int k = 0; k < info->parameter_count; k++)
        pair->parameters[k] = setting_real(row, info->parameters[k].name);
    for (int k = 0; term->expression && k < md_expression_parameter_count(term->expression); k++)
        pair->parameters[k] = setting_real(row, md_expression_parameter_name(term->expression, k));
    if (has_mie_disorder(term, pair))
        return setting_report(row, builder->err, "%s", MIE_ORDER);
    return term->style != MD_STYLE_TABLE || read_table(builder, row, pair);
}

/* How many columns after the parameters matter. CHARMM's 1-4 parameters do not if they repeat the others, and neither
 * does a last cutoff for charges that is the run's own. */
static int count_extra_columns(const Builder *builder, const CoeffsRow *row, int parameters)
{
    const double *extra = row->values + parameters;
    const int count = row->count - parameters;
    if (count != 2)
        return count;
    if (parameters == 2 && extra[0] == row->values[0] && extra[1] == row->values[1])
        return 0;
    const Setting *cutoff = setting_member(setting_member(builder->root, "coulomb"), "cutoff");
    return cutoff && extra[1] == cutoff->real ? 1 : 2;
}

static bool read_file_row(const Builder *builder, const CoeffsRow *row, double cutoff, MdTerm *term)
{
    const MdStyleInfo *info = md_style_info(term->style);
    const Origin origin = origin_of_row(builder, row);
    MdError *err = builder->err;
    MdPair *pair = &term->pairs[md_pair_index(row->a, row->b)];
    if (pair->cutoff == LEFT_OUT)
        return true;
    const int extra =
        has_one_four_columns(builder, term, row) ? 0 : count_extra_columns(builder, row, info->parameter_count);
    if (extra < 0 || extra > 1)
        return origin_report(origin, err,
                             "has %d coefficient(s), but \"%s\" takes %d, and a cutoff at most: no cutoff for "
                             "charges of its own, and 1-4 parameters only with a \"charmm\" or \"force\" `switch`; fix "
                             "the row or give `coeffs`",
                             row->count, info->name, info->parameter_count);
    for (int k = 0; k < info->parameter_count; k++) {
        const MdRange range = info->parameters[k].range;
        const double value = pair->parameters[k] = row->values[k];
        if ((range == MD_POSITIVE && value <= 0) || (range == MD_NOT_NEGATIVE && value < 0))
            return origin_report(origin, err, "`%s` must be %s, not %g", info->parameters[k].name,
                                 range == MD_POSITIVE ? "above 0" : "0 or more", value);
    }
    pair->cutoff = extra ? row->values[info->parameter_count] : cutoff;
    if (pair->cutoff <= 0)
        return origin_report(origin, err, "the cutoff must be above 0, not %g", pair->cutoff);
    return !has_mie_disorder(term, pair) || origin_report(origin, err, "%s", MIE_ORDER);
}

static bool read_file_rows(Builder *builder, const Setting *setting, MdTerm *term)
{
    const CoeffsTable *table = &builder->structure.types.coeffs[PAIR_COEFFS_TABLE];
    const char *lammps_name = LAMMPS_NAMES[term->style];
    if (!lammps_name || table->count == 0)
        return setting_report(setting, builder->err, "`coeffs` is missing%s; add ( { between = [\"A\", \"B\"]; ... } )",
                              lammps_name ? ", and no data file gives Pair Coeffs" : "");
    builder->uses_file_coeffs[PAIR_COEFFS_TABLE] = true;
    if (!check_pair_mark(builder, setting, term, lammps_name))
        return false;
    for (int k = 0; k < table->count; k++)
        if (!read_file_row(builder, &table->rows[k], setting_real(setting, "cutoff"), term))
            return setting_blame(setting, builder->err);
    return true;
}

static double mean(double a, double b, bool is_geometric)
{
    return a == b ? a : is_geometric ? sqrt(a * b) : (a + b) / 2;
}

static bool mix(Builder *builder, const Setting *setting, MdTerm *term)
{
    const MdSystem *system = &builder->model->system;
    const char *rule = setting_text(setting, "mix");
    for (int a = 0; a < system->species_count; a++)
        for (int b = a + 1; b < system->species_count; b++) {
            const MdPair *aa = &term->pairs[md_pair_index(a, a)], *bb = &term->pairs[md_pair_index(b, b)];
            MdPair *ab = &term->pairs[md_pair_index(a, b)];
            if (ab->cutoff != 0 || aa->cutoff <= 0 || bb->cutoff <= 0)
                continue;
            if (!rule)
                return setting_report(setting, builder->err,
                                      "\"%s\" and \"%s\" have no coefficients; list that pair, with `none = true` if "
                                      "it does not interact, or add mix = "
                                      "\"arithmetic\" or \"geometric\"",
                                      system->species[a].name, system->species[b].name);
            const bool is_geometric = strcmp(rule, "geometric") == 0;
            ab->parameters[0] = mean(aa->parameters[0], bb->parameters[0], true);
            ab->parameters[1] = mean(aa->parameters[1], bb->parameters[1], is_geometric);
            ab->cutoff = mean(aa->cutoff, bb->cutoff, is_geometric);
        }
    return true;
}

static bool note_left_out_pairs(Builder *builder, int pair_count, MdTerm *term)
{
    for (int k = 0; k < pair_count; k++) {
        if (term->pairs[k].cutoff != LEFT_OUT)
            continue;
        if (!builder->is_left_out &&
            !(builder->is_left_out = md_allocate(pair_count, sizeof(bool), "pairs", builder->err)))
            return false;
        builder->is_left_out[k] = true;
        term->pairs[k].cutoff = 0;
    }
    return true;
}

bool build_pairs(Builder *builder, Setting *setting, MdTerm *term)
{
    const int pair_count = md_pair_count(builder->model->system.species_count);
    if (has_topology(builder)) {
        for (int k = 0; k < pair_count; k++)
            term->pairs[k].cutoff = setting_real(setting, "cutoff");
        return true;
    }
    if (!(term->pairs = md_allocate(pair_count, sizeof *term->pairs, "pair coefficients", builder->err)))
        return false;
    const Setting *coeffs = setting_member(setting, "coeffs");
    if (coeffs && coeffs->count == 0)
        return setting_report(coeffs, builder->err, "is empty; list a pair, or remove the term");
    bool built = true, gives_values = false;
    for (int k = 0; coeffs && k < coeffs->count; k++) {
        built &= read_row(builder, coeffs->items[k], setting_real(setting, "cutoff"), term);
        gives_values |= !setting_integer(coeffs->items[k], "none");
    }
    /* Entries that only leave pairs out are exceptions to the file's table. */
    const bool has_table = builder->structure.types.coeffs[PAIR_COEFFS_TABLE].count > 0;
    if (coeffs && !gives_values && has_table && setting->parent->count > 1)
        return setting_report(
            coeffs, builder->err,
            "has only `none` entries, so among several terms it is unclear whether this one takes the "
            "file's Pair Coeffs; move them to a term that lists coefficients, or list this one's");
    if (!coeffs || (!gives_values && has_table))
        built = built && read_file_rows(builder, setting, term);
    return built && (term->style != MD_STYLE_LJ || mix(builder, setting, term)) &&
           note_left_out_pairs(builder, pair_count, term);
}
