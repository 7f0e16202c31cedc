/* A table with a row for each output step: appended to row by row, and read again. */
#ifndef IO_OUTPUT_CSV_TABLE_H
#define IO_OUTPUT_CSV_TABLE_H

#include <sys/types.h>

#include "md/model/system.h"

enum { COLUMN_STEP, COLUMN_TIME, COLUMN_FIRST_MEASURED };
enum { COLUMN_NAME_CAPACITY = MD_NAME_CAPACITY + 8 };

/* What becomes of a column that a table from earlier lacks. */
typedef struct {
    int source; /* Its place in a row as that is filled. */
    bool may_lack;
    int first_stage; /* Rows from before this stage get `before`. If there are later ones, it is left out. */
    double before;
} ColumnPast;

typedef struct {
    const char *path; /* Not owned. */
    int column_count;
    char (*name)[COLUMN_NAME_CAPACITY];
    ColumnPast *past;
    double *row; /* The row to be appended, or the one that was read. */
    char *line;  /* Room for one line of the file. */
    int file;    /* A descriptor, or -1. */
    off_t size;
    int64_t last_step; /* -1 without rows. */
} CsvTable;

/* Writes nothing yet. The table has `step` and `time`, and room for `most_measured` more columns. It needs
 * csv_table_close either way, which is also safe for a zeroed table. */
bool csv_table_start(CsvTable *table, const char *path, int most_measured, MdError *err);
void csv_table_add_column(CsvTable *table, const char *name, const char *ending);
void csv_table_may_lack(CsvTable *table, int first_stage, double before); /* The latest column. */
void csv_table_leave_out(CsvTable *table, int column);

/* Keeps the first `size` bytes of the file, which end with the row of `last_step`. With none, it begins the file. */
bool csv_table_open(CsvTable *table, off_t size, int64_t last_step, MdError *err);

/* Each puts a line, with its end, in `line`. */
void csv_table_format_header(const CsvTable *table);
void csv_table_format_row(const CsvTable *table, int64_t step, const double *row);

/* Fills `row` from a line without its end, if that is `count` numbers as this program writes them. */
bool csv_table_parse_row(const CsvTable *table, const char *line, int count);

/* Takes the measured columns from `row`, which has those that were left out too. */
bool csv_table_append(CsvTable *table, int64_t step, double time, MdError *err);
bool csv_table_sync(const CsvTable *table, MdError *err);
bool csv_table_close(CsvTable *table, MdError *err);

/* Calls `visit` with each row's numbers. */
bool csv_table_read(const CsvTable *table, void (*visit)(void *context, const double *row), void *context,
                    MdError *err);

#endif
