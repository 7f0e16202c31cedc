/* What the builders that take coefficients from the structure file share. */
#include <limits.h>
#include <string.h>

#include "io/input/build.h"

bool hint_names_style(const char *hint, const char *style)
{
    static const char *const ENDINGS[] = {"/coul", "/tip4p", "/gpu", "/omp", "/opt", "/kk", "/intel"};
    /* A soft core is another formula, whose next column is no cutoff. */
    if (strncmp(hint, style, strlen(style)) != 0 || strstr(hint, "/soft"))
        return false;
    const char *rest = hint + strlen(style);
    for (size_t k = 0; k < sizeof ENDINGS / sizeof *ENDINGS; k++)
        if (strncmp(rest, ENDINGS[k], strlen(ENDINGS[k])) == 0)
            return true;
    return *rest == 0 || *rest == ' ';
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
