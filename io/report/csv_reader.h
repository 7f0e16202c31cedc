/* Reads a run's table, also after a spreadsheet has saved it again. */
#ifndef IO_REPORT_CSV_READER_H
#define IO_REPORT_CSV_READER_H

#include "io/report/columns.h"

/* The header is the first line with a cell `step`, and shows the separator: a comma, a semicolon or a tab. Columns with
 * no name or no numbers are left out. So is a last row that is cut short, as by a running simulation, with a warning.
 */
bool csv_read(Columns *table, const char *path, MdError *warnings, MdError *err);

/* A table whose cells may be text. */
typedef struct {
    int64_t rows;
    int count;
    char **cells;   /* By row, the header first. */
    int64_t *lines; /* [row] */
    bool has_decimal_commas;
} TextTable;

/* Likewise, with a cell `key` in the header. Needs text_table_free either way. */
bool csv_read_texts(TextTable *table, const char *path, const char *key, MdError *err);
void text_table_free(TextTable *table);

/* -1 if there is none. */
int text_table_column(const TextTable *table, const char *name);

/* Row -1 is the header, and column -1 is empty. The number of a cell that has none is NAN. */
const char *text_table_cell(const TextTable *table, int64_t row, int column);
double text_table_number(const TextTable *table, int64_t row, int column);

#endif
