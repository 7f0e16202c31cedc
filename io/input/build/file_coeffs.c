/* What the builders that take coefficients from the structure file share. */
#include <limits.h>
#include <string.h>

#include "io/input/build/builder.h"
#include "io/structure/coeffs_marks.h"
#include "md/model/bonded_styles.h"

bool check_file_coeffs(Builder *builder, const Setting *setting, int kind, const char *style)
{
    const char *mark = builder->structure.types.coeffs[kind].style_hint;
    const char *title = kind == PAIR_COEFFS_TABLE ? "Pair" : md_bonded_names((MdBondedKind)kind).title;
    if (builder->structure.has_foreign_energies)
        return setting_report(setting, builder->err,
                              "the structure file's first lines say that its %s Coeffs are not in \"%s\" units; change "
                              "`units`, correct the file's title, or give `coeffs`",
                              title, md_units(builder->model->units)->name);
    return !mark_is_style(kind, mark) || mark_names_style(mark, style) ||
           setting_report(setting, builder->err,
                          "the structure file's %s Coeffs are marked `%s`, not \"%s\", which is another model; change "
                          "the style, or, if you mean to change the model, remove the mark or give `coeffs`",
                          title, mark, style);
}

static const char *const CHARMM_STYLES[] = {[MD_SWITCH_FORCE] = "lj/charmmfsw", [MD_SWITCH_CHARMM] = "lj/charmm"};

static const char *pair_mark(const Builder *builder)
{
    return builder->structure.types.coeffs[PAIR_COEFFS_TABLE].style_hint;
}

bool check_pair_mark(Builder *builder, const Setting *setting, const MdTerm *term, const char *style)
{
    for (MdSwitchKind kind = MD_SWITCH_FORCE; term->style == MD_STYLE_LJ && kind <= MD_SWITCH_CHARMM; kind++) {
        if (!mark_names_style(pair_mark(builder), CHARMM_STYLES[kind]))
            continue;
        if (term->switch_kind != kind)
            return setting_report(setting, builder->err,
                                  "the structure file's Pair Coeffs are marked `%s`; give this term switch = { kind = "
                                  "\"%s\"; from = ...; }, from LAMMPS's inner cutoff, or, if you mean to change the "
                                  "model, remove the mark",
                                  pair_mark(builder), kind == MD_SWITCH_FORCE ? "force" : "charmm");
        style = CHARMM_STYLES[kind];
    }
    return check_file_coeffs(builder, setting, PAIR_COEFFS_TABLE, style);
}

bool has_one_four_columns(const Builder *builder, const MdTerm *term, const CoeffsRow *row)
{
    const char *style = CHARMM_STYLES[term->switch_kind], *mark = pair_mark(builder);
    if (!style || row->count != 4)
        return false;
    if (mark_is_style(PAIR_COEFFS_TABLE, mark))
        return mark_names_style(mark, style);
    return row->values[3] < term->switch_from; /* Or else it is a cutoff. */
}

void check_three_site_water(Builder *builder)
{
    const char *mark = pair_mark(builder);
    const bool matters =
        builder->model->coulomb.method != MD_NO_COULOMB || builder->uses_file_coeffs[PAIR_COEFFS_TABLE];
    if (matters && mark_is_style(PAIR_COEFFS_TABLE, mark) && strstr(mark, "tip4p") &&
        !setting_member(builder->root, "tip4p"))
        setting_report(setting_member(setting_member(builder->root, "system"), "file"), builder->err,
                       "the file is marked `%s`: four-site water, whose charge is not on the oxygen; add tip4p = { "
                       "oxygen = ...; distance = ...; }; with the first type and the distance of LAMMPS's pair_style",
                       mark);
}

Origin origin_of_row(const Builder *builder, const CoeffsRow *row)
{
    return (Origin){setting_text(setting_member(builder->root, "system"), "file"),
                    row->line < INT_MAX ? (int)row->line : 0};
}

TypeTables take_used_types(Builder *builder)
{
    TypeTables types = builder->structure.types;
    builder->structure.types = (TypeTables){0};
    for (int k = 0; k < COEFFS_TABLE_COUNT; k++)
        if (!builder->uses_file_coeffs[k])
            coeffs_table_free(&types.coeffs[k]);
    return types;
}
