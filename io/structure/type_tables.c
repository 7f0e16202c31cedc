#include "io/structure/type_tables.h"

#include <stdlib.h>
#include <string.h>

#include "io/text/numbers.h"

int type_tables_count(const TypeTables *tables, const MdSystem *system, MdBondedKind kind)
{
    return system->bonded[kind].type_count / (tables && tables->has_twins[kind] ? 2 : 1);
}

int type_tables_find(const TypeTables *tables, const MdSystem *system, MdBondedKind kind, const char *word)
{
    const int count = type_tables_count(tables, system, kind);
    int64_t number;
    if (text_to_integer(word, &number))
        return number >= 1 && number <= count ? (int)number - 1 : -1;
    for (int type = 0; tables->labels[kind] && type < count; type++)
        if (strcmp(tables->labels[kind][type], word) == 0)
            return type;
    return -1;
}

bool coeffs_are_hybrid(const CoeffsTable *table)
{
    return table->count > 0 && table->rows[0].style[0] && strcmp(table->style_hint, "hybrid") == 0;
}

void coeffs_table_free(CoeffsTable *table)
{
    free(table->rows);
    *table = (CoeffsTable){0};
}

void type_tables_free(TypeTables *tables)
{
    for (int k = 0; k < COEFFS_TABLE_COUNT; k++)
        free(tables->coeffs[k].rows);
    for (int kind = 0; kind < MD_BONDED_KINDS; kind++)
        free(tables->labels[kind]);
    *tables = (TypeTables){0};
}
