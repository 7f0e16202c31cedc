/* The keys `bonds`, `angles`, `dihedrals` and `impropers`: their coefficients, from the input or the structure file. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/input/build/builder.h"
#include "io/input/schema.h"
#include "io/input/syntax/hint.h"
#include "io/structure/coeffs_marks.h"
#include "md/model/bonded_styles.h"
#include "md/model/memory.h"

/* A term as it is being filled. */
typedef struct {
    MdBondedKind kind;
    const Setting *setting;
    MdBondedTerm *term;
    bool *is_given; /* [type] */
} Filling;

static MdBondedStyle style_of_setting(MdBondedKind kind, const Setting *owner)
{
    const char *name = setting_text(owner, "style");
    return strcmp(name, "hybrid") == 0 ? MD_HYBRID : md_bonded_style_named(kind, name);
}

/* Under `hybrid`, an entry's own `style` selects among the parameters of all styles of the kind. */
static void validate_entries(MdBondedKind kind, const Setting *setting, MdError *err)
{
    const Key *kind_keys = schema_find(schema_root()->members, md_bonded_names(kind).several)->members;
    const MdBondedStyle chosen = style_of_setting(kind, setting);
    const char *names[MD_BONDED_STYLE_COUNT] = {"none"};
    Key keys[4 * MD_BONDED_STYLE_COUNT] = {{0}};
    int key_count = 0, name_count = 1;
    if (chosen == MD_HYBRID)
        keys[key_count++] = (Key){"style", KEY_CHOICE, .required = true, .selects = true, .choices = names};
    keys[key_count++] = *schema_find(schema_find(kind_keys, "coeffs")->members, "type");
    for (MdBondedStyle style = MD_NO_BONDED_STYLE + 1; style < MD_BONDED_STYLE_COUNT; style++) {
        const MdBondedStyleInfo *info = md_bonded_style_info(style);
        if (chosen == MD_HYBRID ? info->kind != kind : style != chosen)
            continue;
        names[name_count++] = info->name;
        for (int k = 0; k < info->parameter_count; k++)
            keys[key_count++] =
                (Key){info->parameters[k].name,           KEY_REAL,         style == MD_DIHEDRAL_FOURIER ? LIST : ONE,
                      .most_items = MD_MAX_FOURIER_TERMS, .required = true, .only = info->name};
    }
    const Setting *coeffs = setting_member(setting, "coeffs");
    for (int k = 0; chosen != MD_NO_BONDED_STYLE && k < setting_count(coeffs); k++)
        if (!setting_item(coeffs, k)->broken)
            validate_group(setting_item(coeffs, k), keys, chosen == MD_HYBRID ? NULL : names[1], err);
}

void validate_bonded_coeffs(Setting *root, MdError *err)
{
    for (MdBondedKind kind = 0; kind < MD_BONDED_KINDS; kind++) {
        const Setting *setting = setting_member(root, md_bonded_names(kind).several);
        const Setting *named = setting_member(setting, "style");
        if (named && !named->broken)
            validate_entries(kind, setting, err);
    }
}

int find_bonded_type(Builder *builder, MdBondedKind kind, const Setting *name)
{
    const TypeTables *tables = &builder->structure.types;
    const int count = builder->model->system.bonded[kind].type_count;
    const int type = type_tables_find(tables, &builder->model->system, kind, name->text);
    if (type >= 0)
        return type;
    Hint hint = {.word = name->text};
    for (int k = 0; tables->labels[kind] && k < count; k++)
        hint_offer(&hint, tables->labels[kind][k]);
    setting_report(name, builder->err, "there is no %s type \"%s\" among the structure file's %d; %s",
                   md_bonded_names(kind).one, name->text, count,
                   tables->labels[kind] ? hint_text(&hint) : "number them from 1");
    return -1;
}

double resting_value(const MdModel *model, MdBondedKind kind, int type)
{
    const MdBondedTerm *term = &model->molecules.terms[kind];
    const MdBondedStyle style = md_style_of_type(term, type);
    if (style == MD_BOND_MORSE)
        return term->coeffs[type].parameters[2];
    const bool has_one = style == MD_BOND_HARMONIC || style == MD_ANGLE_HARMONIC || style == MD_ANGLE_CHARMM;
    return has_one ? term->coeffs[type].parameters[1] : 0;
}

/* NULL if the value is within the range. */
static const char *unmet_demand(MdBondedRange range, double value)
{
    _Static_assert(MD_MAX_MULTIPLICITY == 12, "a message below states it");
    switch (range) {
    case MD_BONDED_NOT_NEGATIVE:
        return value >= 0 ? NULL : "0 or more";
    case MD_BONDED_POSITIVE:
        return value > 0 ? NULL : "above 0";
    case MD_BONDED_ANGLE:
        return value >= 0 && value <= 180 ? NULL : "from 0 to 180 degrees";
    case MD_BONDED_SIGN:
        return fabs(value) == 1 ? NULL : "1 or -1";
    case MD_BONDED_MULTIPLICITY:
        return value >= 0 && value <= MD_MAX_MULTIPLICITY && value == floor(value) ? NULL : "an integer from 0 to 12";
    default:
        return NULL;
    }
}

/* The caller says where a problem stands. */
static bool set_coeffs(Filling *filling, int type, const double *values, int count, MdError *err)
{
    const MdBondedStyleInfo *info = md_bonded_style_info(md_style_of_type(filling->term, type));
    filling->is_given[type] = true;
    for (int k = 0; k < count; k++) {
        const int parameter = k % info->parameter_count;
        const char *demand = unmet_demand(info->parameters[parameter].range, values[k]);
        if (demand)
            return md_fail(err, MD_BAD_INPUT, "`%s` must be %s, not %g", info->parameters[parameter].name, demand,
                           values[k]);
        filling->term->coeffs[type].parameters[k] = values[k];
    }
    return true;
}

static bool read_entry(Builder *builder, Filling *filling, const Setting *entry)
{
    const Setting *name = setting_member(entry, "type");
    const int type = find_bonded_type(builder, filling->kind, name);
    if (type < 0)
        return false;
    if (filling->is_given[type])
        return setting_report(name, builder->err, "type %s has an earlier entry; keep one of the two", name->text);
    if (filling->term->style == MD_HYBRID)
        filling->term->coeffs[type].style = style_of_setting(filling->kind, entry);
    const MdBondedStyleInfo *info = md_bonded_style_info(md_style_of_type(filling->term, type));
    double values[3 * MD_MAX_FOURIER_TERMS] = {0};
    const int terms = info->parameter_count ? setting_count(setting_member(entry, info->parameters[0].name)) : 0;
    for (int k = 0; k < info->parameter_count; k++) {
        const Setting *list = setting_member(entry, info->parameters[k].name);
        if (setting_count(list) != terms)
            return setting_report(list, builder->err, "has %d value(s) and `k` has %d; give one for each term",
                                  setting_count(list), terms);
        for (int term = 0; term < terms; term++)
            values[term * info->parameter_count + k] = setting_item(list, term)->real;
    }
    return set_coeffs(filling, type, values, terms * info->parameter_count, builder->err) ||
           setting_blame(entry, builder->err);
}

static bool read_row_style(Filling *filling, const CoeffsRow *row, MdError *err)
{
    Hint hint = {.word = row->style};
    for (MdBondedStyle style = MD_NO_BONDED_STYLE + 1; style < MD_BONDED_STYLE_COUNT; style++) {
        const MdBondedStyleInfo *info = md_bonded_style_info(style);
        if (info->kind != filling->kind)
            continue;
        if (mark_names_style(row->style, info->name)) {
            filling->term->coeffs[row->a].style = style;
            return true;
        }
        hint_offer(&hint, info->name);
    }
    return mark_names_style(row->style, "none") ||
           md_fail(err, MD_BAD_INPUT, "the %s style `%s` is not supported; rewrite the row as one of: %s",
                   md_bonded_names(filling->kind).one, row->style, hint.known);
}

/* `unused` receives the number of columns that are left over. */
static bool read_file_row(Filling *filling, const CoeffsRow *row, int *unused, MdError *err)
{
    if (filling->term->style == MD_HYBRID && !read_row_style(filling, row, err))
        return false;
    const MdBondedStyle style = md_style_of_type(filling->term, row->a);
    if (style == MD_NO_BONDED_STYLE)
        return set_coeffs(filling, row->a, row->values, 0, err);
    const MdBondedStyleInfo *info = md_bonded_style_info(style);
    const int leading = style == MD_DIHEDRAL_FOURIER;
    const double terms = leading ? row->values[0] : 1;
    if (!(terms >= 1 && terms <= MD_MAX_FOURIER_TERMS) || terms != floor(terms))
        return md_fail(err, MD_BAD_INPUT, "a \"fourier\" row starts with its number of terms, from 1 to %d, not %g",
                       MD_MAX_FOURIER_TERMS, terms);
    const int count = (int)terms * info->parameter_count;
    *unused = row->count - leading - count;
    if (*unused < 0)
        return md_fail(err, MD_BAD_INPUT, "has %d coefficient(s), but \"%s\" takes %d; fix the row or give `coeffs`",
                       row->count, info->name, leading + count);
    for (int k = leading + count; k < row->count; k++)
        if (row->values[k] != 0)
            return md_fail(err, MD_BAD_INPUT,
                           "has %d coefficients, but \"%s\" takes %d, so the row is for another style; change the "
                           "style, or give `coeffs` to do without the rest",
                           row->count, info->name, leading + count);
    return set_coeffs(filling, row->a, row->values + leading, count, err);
}

/* Rows that are all of one style go on as a hybrid too, which is how LAMMPS will then want them. */
static bool make_hybrid(Builder *builder, const Filling *filling, CoeffsTable *table)
{
    if (coeffs_are_hybrid(table))
        return true;
    if (!mark_is_style(filling->kind, table->style_hint) || mark_names_style(table->style_hint, "hybrid"))
        return setting_report(filling->setting, builder->err,
                              "the rows of the structure file's %s Coeffs name no styles; put one after each type, or "
                              "give the style of them all in place of \"hybrid\"",
                              md_bonded_names(filling->kind).title);
    for (int k = 0; k < table->count; k++)
        memcpy(table->rows[k].style, table->style_hint, sizeof table->style_hint);
    snprintf(table->style_hint, sizeof table->style_hint, "hybrid");
    return true;
}

static bool read_file_rows(Builder *builder, Filling *filling)
{
    CoeffsTable *table = &builder->structure.types.coeffs[filling->kind];
    const char *title = md_bonded_names(filling->kind).title, *style = md_bonded_style_info(filling->term->style)->name;
    if (table->count == 0)
        return setting_report(filling->setting, builder->err,
                              "`coeffs` is missing, and the structure file has no %s Coeffs; add ( { type = 1; ... } )",
                              title);
    builder->uses_file_coeffs[filling->kind] = true;
    if ((filling->term->style == MD_HYBRID && !make_hybrid(builder, filling, table)) ||
        !check_file_coeffs(builder, filling->setting, filling->kind, style))
        return false;
    bool has_warned = false;
    for (const CoeffsRow *row = table->rows; row < table->rows + table->count; row++) {
        int unused = 0;
        if (!read_file_row(filling, row, &unused, builder->err))
            return origin_blame(origin_of_row(builder, row), builder->err) ||
                   setting_blame(filling->setting, builder->err);
        if (unused > 0 && !has_warned) {
            origin_report(origin_of_row(builder, row), builder->warnings,
                          "\"%s\" does not use the last %d column(s) of these %s Coeffs",
                          row->style[0] ? row->style : style, unused, title);
            has_warned = true;
        }
    }
    return true;
}

static bool check_complete(Builder *builder, const Filling *filling)
{
    const MdBondedList *bonded = &builder->model->system.bonded[filling->kind];
    for (int64_t k = 0; k < bonded->count; k++)
        if (!filling->is_given[bonded->items[k].type])
            return setting_report(filling->setting, builder->err,
                                  "type %d has no coefficients; add { type = %d; ... } to `coeffs`",
                                  bonded->items[k].type + 1, bonded->items[k].type + 1);
    return true;
}

bool build_bonded_term(Builder *builder, MdBondedKind kind, const Setting *setting)
{
    const int type_count = builder->model->system.bonded[kind].type_count;
    MdBondedTerm *term = &builder->model->molecules.terms[kind];
    term->style = style_of_setting(kind, setting);
    if (term->style == MD_NO_BONDED_STYLE)
        return true;
    Filling filling = {kind, setting, term, NULL};
    if (!(term->coeffs = md_allocate(type_count, sizeof *term->coeffs, "coefficients", builder->err)) ||
        !(filling.is_given = md_allocate(type_count, sizeof *filling.is_given, "coefficients", builder->err)))
        return false;
    const Setting *coeffs = setting_member(setting, "coeffs");
    bool built = coeffs || read_file_rows(builder, &filling);
    for (int k = 0; coeffs && k < coeffs->count; k++)
        built &= read_entry(builder, &filling, coeffs->items[k]);
    built = built && check_complete(builder, &filling);
    free(filling.is_given);
    return built;
}

bool can_hold_type(Builder *builder, const Setting *setting, MdBondedKind kind, int type)
{
    const MdBondedTerm *term = &builder->model->molecules.terms[kind];
    const MdBondedStyle style = md_style_of_type(term, type);
    if (style != MD_BOND_HARMONIC && style != MD_BOND_MORSE && style != MD_ANGLE_HARMONIC && style != MD_ANGLE_CHARMM)
        return setting_report(setting, builder->err, "needs %s to hold them at; set %s = { style = \"harmonic\"; };",
                              kind == MD_BONDS ? "a resting length" : "an angle", md_bonded_names(kind).several);
    const double rest = resting_value(builder->model, kind, type);
    if (kind == MD_BONDS && rest == 0)
        return setting_report(setting, builder->err, "type %d cannot be held at a length of 0; give it an `r0`",
                              type + 1);
    return kind == MD_BONDS || (rest != 0 && rest != 180) ||
           setting_report(setting, builder->err, "type %d cannot be held at %g degrees; leave it flexible", type + 1,
                          rest);
}
