/* The key `pair`: its terms, and the potential files that they name. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/input/build/builder.h"
#include "io/input/schema.h"
#include "io/potential/potential.h"
#include "md/model/elements.h"
#include "md/model/expression.h"
#include "md/model/memory.h"

/* Checks each entry of `coeffs` against the keys that all styles share and this style's parameters. */
static void validate_coeffs(Setting *term, const Setting *style, const MdExpression *expression, MdError *err)
{
    const Key *term_keys = schema_find(schema_root()->members, "pair")->members;
    const Key *shared = schema_find(term_keys, "coeffs")->members;
    Key keys[2 * MD_MAX_PARAMETERS] = {{0}};
    const Key without_parameters[] = {*schema_find(shared, "between"), *schema_find(shared, "none"), {0}};
    int count = 0;
    for (const Key *key = shared; key->name; key++)
        keys[count++] = *key;
    const MdStyleInfo *info = md_style_info((MdStyle)style->integer);
    for (int k = 0; k < info->parameter_count; k++)
        keys[count++] = (Key){info->parameters[k].name, KEY_REAL, ONE, info->parameters[k].range, .required = true};
    for (int k = 0; expression && k < md_expression_parameter_count(expression); k++) {
        const char *name = md_expression_parameter_name(expression, k);
        if (schema_find(shared, name)) {
            setting_report(setting_member(term, "energy"), err, "`%s` is a key of `coeffs`; rename that parameter",
                           name);
            mark_broken(term);
            return;
        }
        keys[count++] = (Key){name, KEY_REAL, .required = true};
    }
    const Setting *coeffs = setting_member(term, "coeffs");
    for (int k = 0; k < setting_count(coeffs); k++) {
        Setting *entry = setting_item(coeffs, k);
        if (!entry->broken)
            validate_group(entry, setting_integer(entry, "none") ? without_parameters : keys, style->text, err);
    }
}

void validate_pair_coeffs(Setting *root, MdError *err)
{
    const Setting *list = setting_member(root, "pair");
    for (int k = 0; k < setting_count(list) && list->count <= MD_MAX_TERMS; k++) {
        Setting *term = setting_item(list, k), *energy = setting_member(term, "energy");
        const Setting *style = setting_member(term, "style");
        if (!style || style->broken || style->integer == MD_STYLE_ZBL || md_style_is_many_body((MdStyle)style->integer))
            continue;
        MdExpression *expression = NULL;
        if (style->integer == MD_STYLE_EXPRESSION) {
            if (!energy || energy->broken)
                continue;
            if (!(expression = md_expression_parse(energy->text, err))) {
                setting_blame(energy, err);
                mark_broken(energy);
                continue;
            }
        }
        validate_coeffs(term, style, expression, err);
        md_expression_free(expression);
    }
}

/* The species that a many-body term sees, by their places in the system. */
typedef struct {
    int count, species[MD_MAX_SPECIES];
} Seen;

static bool list_seen_species(Builder *builder, const Setting *names, Seen *seen)
{
    seen->count = 0;
    if (!names) {
        for (int s = 0; s < builder->model->system.species_count; s++)
            seen->species[seen->count++] = s;
        return true;
    }
    bool is_listed[MD_MAX_SPECIES] = {false};
    for (int k = 0; k < setting_count(names); k++) {
        const Setting *name = setting_item(names, k);
        const int s = find_species(builder, name);
        if (s < 0)
            return false;
        if (is_listed[s])
            return setting_report(name, builder->err, "\"%s\" is listed twice; remove one", name->text);
        is_listed[s] = true;
        seen->species[seen->count++] = s;
    }
    return seen->count > 0 || setting_report(names, builder->err, "is empty; list a species, or remove the term");
}

/* A reader knows only of the species that its term sees. */
static bool spread_to_all_species(Builder *builder, const Seen *seen, const double *mass, MdTerm *term)
{
    const int species_count = builder->model->system.species_count;
    int *element_of = md_allocate(species_count, sizeof *element_of, "elements", builder->err);
    if (!element_of)
        return false;
    for (int s = 0; s < species_count; s++)
        element_of[s] = -1;
    for (int k = 0; k < seen->count; k++) {
        const int s = seen->species[k];
        element_of[s] = term->element_of[k];
        if (builder->potential_mass[s] == 0)
            builder->potential_mass[s] = mass[k];
    }
    free(term->element_of);
    term->element_of = element_of;
    return true;
}

static bool read_potential(Builder *builder, const Setting *files, const Seen *seen, MdTerm *term)
{
    const char *paths[MD_MAX_SPECIES];
    double mass[MD_MAX_SPECIES] = {0};
    for (int k = 0; k < setting_count(files); k++)
        paths[k] = setting_item(files, k)->text;
    MdSpecies *species = md_allocate(seen->count, sizeof *species, "species", builder->err);
    if (!species)
        return false;
    for (int k = 0; k < seen->count; k++)
        species[k] = builder->model->system.species[seen->species[k]];
    const PotentialUse use = {builder->model->units, seen->count, species};
    const bool is_read = potential_reader(term->style)(paths, setting_count(files), use, term, mass, builder->err);
    free(species);
    if (is_read && spread_to_all_species(builder, seen, mass, term))
        return true;
    md_term_free(term, 0);
    return false;
}

static bool build_many_body(Builder *builder, const Setting *setting, MdTerm *term)
{
    MdError *err = builder->err;
    const Setting *file = setting_member(setting, "file"), *files = setting_member(setting, "files");
    if (!file == !files)
        return setting_report(setting, err, "%s",
                              file ? "give only one of `file` and `files`"
                                   : "`file` is missing; name the potential file");
    Seen seen;
    if (!list_seen_species(builder, setting_member(setting, "species"), &seen))
        return false;
    if (files && files->count != seen.count)
        return setting_report(files, err, "has %d file(s) for %d species; give one for each, in order", files->count,
                              seen.count);
    const Setting *paths = file ? file : files;
    bool found = true;
    for (int k = 0; k < setting_count(paths); k++)
        found &= files_locate(&builder->files, setting_item(paths, k), true, err);
    if (!found)
        return false;
    return read_potential(builder, paths, &seen, term) || setting_blame(paths, err);
}

static bool find_atomic_numbers(Builder *builder, const Setting *setting, int *z)
{
    const MdSystem *system = &builder->model->system;
    for (int s = 0; s < system->species_count; s++)
        if ((z[s] = md_atomic_number(system->species[s].element)) == 0)
            return setting_report(setting, builder->err,
                                  "\"zbl\" takes each Z from a chemical element, but species \"%s\" has none; give its "
                                  "entry in `species` an `element`, such as \"Fe\"",
                                  system->species[s].name);
    return true;
}

static bool build_zbl(Builder *builder, const Setting *setting, MdTerm *term)
{
    const MdUnitSystem units = builder->model->units;
    const int species_count = builder->model->system.species_count;
    const double inner = setting_real(setting, "inner"), cutoff = setting_real(setting, "cutoff");
    const double angstrom = units == MD_UNITS_SI ? 1e-10 : 1, charge = units == MD_UNITS_SI ? 1.6021765e-19 : 1;
    int z[MD_MAX_SPECIES] = {0};
    if (units == MD_UNITS_LJ)
        return setting_report(setting, builder->err,
                              "\"zbl\" has physical constants in it; use \"metal\", \"real\" or \"si\" units");
    if (inner >= cutoff)
        return setting_report(setting_member(setting, "inner"), builder->err, "must be below the cutoff, %g", cutoff);
    if (!find_atomic_numbers(builder, setting, z) ||
        !(term->pairs = md_allocate(md_pair_count(species_count), sizeof *term->pairs, "pairs", builder->err)))
        return false;
    term->shift = MD_SHIFT_ENERGY;
    for (int a = 0; a < species_count; a++)
        for (int b = 0; b <= a; b++)
            term->pairs[md_pair_index(a, b)] =
                (MdPair){.cutoff = cutoff,
                         .parameters = {[MD_ZBL_STRENGTH] = md_units(units)->coulomb * charge * charge * z[a] * z[b],
                                        [MD_ZBL_SCREENING] = 0.46850 * angstrom / (pow(z[a], 0.23) + pow(z[b], 0.23)),
                                        [MD_ZBL_INNER] = inner}};
    return true;
}

static bool read_switch(Builder *builder, const Setting *setting, MdTerm *term)
{
    const Setting *group = setting_member(setting, "switch");
    if (!group)
        return true;
    term->switch_kind = (MdSwitchKind)(MD_SWITCH_POTENTIAL + setting_integer(group, "kind"));
    term->switch_from = setting_real(group, "from");
    if (term->shift != MD_SHIFT_NONE)
        return setting_report(group, builder->err, "already ends at zero; remove `shift`");
    if (term->tail && term->switch_kind == MD_SWITCH_FORCE)
        return setting_report(group, builder->err,
                              "the force switch changes the energy at every distance, and force fields that use it "
                              "were fitted with no tail correction; remove `tail`");
    const double cutoff = setting_real(setting, "cutoff");
    return term->switch_from < cutoff ||
           setting_report(setting_member(group, "from"), builder->err, "must be below the cutoff, %g", cutoff);
}

static bool build_term(Builder *builder, Setting *setting, MdTerm *term)
{
    term->style = (MdStyle)setting_integer(setting, "style");
    if (md_style_is_many_body(term->style))
        return build_many_body(builder, setting, term);
    if (term->style == MD_STYLE_ZBL)
        return build_zbl(builder, setting, term);
    term->shift = (MdShift)setting_integer(setting, "shift");
    term->tail = setting_integer(setting, "tail");
    if (!read_switch(builder, setting, term))
        return false;
    const MdBoundary *boundary = builder->model->system.box.boundary;
    if (term->tail && !md_all_periodic(boundary))
        setting_report(setting_member(setting, "tail"), builder->warnings,
                       "tail corrections assume a uniform fluid, but the box is not periodic");
    if (term->style == MD_STYLE_EXPRESSION &&
        !(term->expression = md_expression_parse(setting_text(setting, "energy"), builder->err)))
        return false;
    return build_pairs(builder, setting, term);
}

bool build_terms(Builder *builder)
{
    MdModel *model = builder->model;
    const Setting *list = setting_member(builder->root, "pair");
    bool built = is_sound(builder, "pair");
    for (int k = 0; k < setting_count(list); k++)
        if (!list->items[k]->broken) /* A topology has begun its one term. */
            built &=
                build_term(builder, list->items[k], &model->terms[has_topology(builder) ? 0 : model->term_count++]);
    if (!built)
        return false;
    if (builder->structure.types.coeffs[PAIR_COEFFS_TABLE].count > 0 && !builder->uses_file_coeffs[PAIR_COEFFS_TABLE])
        setting_report(setting_member(setting_member(builder->root, "system"), "file"), builder->warnings,
                       "the file's Pair Coeffs are not used; a term with no `coeffs` would take them");
    return true;
}
