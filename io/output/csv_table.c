#include "io/output/csv_table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/report/columns.h"
#include "io/store/whole_io.h"
#include "md/model/memory.h"

/* A number is shorter than a name, which may gain two quotes and an apostrophe. */
static int line_capacity(int column_count)
{
    return column_count * (COLUMN_NAME_CAPACITY + 3) + 2;
}

bool csv_table_start(CsvTable *table, const char *path, int most_measured, MdError *err)
{
    const int most = COLUMN_FIRST_MEASURED + most_measured;
    *table = (CsvTable){.path = path, .file = -1, .last_step = -1};
    if (!(table->name = md_allocate(most, sizeof *table->name, "a table", err)) ||
        !(table->past = md_allocate(most, sizeof *table->past, "a table", err)) ||
        !(table->row = md_allocate(most, sizeof *table->row, "a table", err)) ||
        !(table->line = md_allocate(line_capacity(most), 1, "a table", err)))
        return false;
    csv_table_add_column(table, "step", "");
    csv_table_add_column(table, "time", "");
    return true;
}

void csv_table_add_column(CsvTable *table, const char *name, const char *ending)
{
    table->past[table->column_count].source = table->column_count;
    char *column = table->name[table->column_count++];
    snprintf(column, COLUMN_NAME_CAPACITY, "%s%s", name, ending);
    /* A structure file may give a species any name. */
    for (char *c = column; *c; c++)
        if ((unsigned char)*c <= ' ' || *c == ',' || *c == '"')
            *c = '_';
}

void csv_table_may_lack(CsvTable *table, int first_stage, double before)
{
    table->past[table->column_count - 1] = (ColumnPast){table->column_count - 1, true, first_stage, before};
}

void csv_table_leave_out(CsvTable *table, int column)
{
    const size_t later = --table->column_count - column;
    memmove(&table->name[column], &table->name[column + 1], later * sizeof *table->name);
    memmove(&table->past[column], &table->past[column + 1], later * sizeof *table->past);
}

void csv_table_format_header(const CsvTable *table)
{
    FILE *line = fmemopen(table->line, line_capacity(table->column_count), "w");
    if (!line)
        return;
    for (int k = 0; k < table->column_count; k++) {
        csv_put_text(line, table->name[k]);
        fputc(k + 1 < table->column_count ? ',' : '\n', line);
    }
    fclose(line);
}

void csv_table_format_row(const CsvTable *table, int64_t step, const double *row)
{
    char *line = table->line;
    const int room = line_capacity(table->column_count);
    int length = snprintf(line, room, "%lld", (long long)step);
    for (int k = COLUMN_TIME; k < table->column_count; k++)
        length += snprintf(line + length, room - length, ",%.14g", row[k] + 0.0); /* Adding 0 turns -0 to 0. */
    snprintf(line + length, room - length, "\n");
}

static bool fail_write(const CsvTable *table, MdError *err)
{
    return md_fail(err, MD_FAILURE, "cannot write %s: %s", table->path, strerror(errno));
}

/* Unbuffered, so that a row can be read at once. A row that does not fit on the disk is taken back. */
static bool write_line(CsvTable *table, MdError *err)
{
    const size_t length = strlen(table->line);
    if (!write_whole(table->file, table->line, length, table->size)) {
        fail_write(table, err);
        return ftruncate(table->file, table->size) != 0 && fail_write(table, err);
    }
    table->size += (off_t)length;
    return true;
}

bool csv_table_parse_row(const CsvTable *table, const char *line, int count)
{
    for (int k = 0; line && k < count; k++) {
        char *end = NULL;
        table->row[k] = strtod(line, &end);
        line = end != line && *end == (k + 1 < count ? ',' : '\0') ? end + 1 : NULL;
    }
    return line != NULL;
}

bool csv_table_open(CsvTable *table, off_t size, int64_t last_step, MdError *err)
{
    table->size = size;
    table->last_step = last_step;
    table->file = open(table->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (table->file < 0 || ftruncate(table->file, size) != 0)
        return fail_write(table, err);
    csv_table_format_header(table);
    /* Synced, so that no power cut leaves rows without their header. */
    return size > 0 || (write_line(table, err) && csv_table_sync(table, err));
}

bool csv_table_append(CsvTable *table, int64_t step, double time, MdError *err)
{
    table->row[COLUMN_TIME] = time;
    for (int k = COLUMN_FIRST_MEASURED; k < table->column_count; k++)
        table->row[k] = table->row[table->past[k].source];
    csv_table_format_row(table, step, table->row);
    table->last_step = step;
    return write_line(table, err);
}

static bool is_open(const CsvTable *table)
{
    return table->path && table->file >= 0;
}

bool csv_table_sync(const CsvTable *table, MdError *err)
{
    return !is_open(table) || fsync(table->file) == 0 || fail_write(table, err);
}

bool csv_table_close(CsvTable *table, MdError *err)
{
    const bool closed = !is_open(table) || close(table->file) == 0 || fail_write(table, err);
    free(table->name);
    free(table->past);
    free(table->row);
    free(table->line);
    *table = (CsvTable){0};
    return closed;
}

bool csv_table_read(const CsvTable *table, void (*visit)(void *context, const double *row), void *context, MdError *err)
{
    FILE *file = fopen(table->path, "r");
    if (!file)
        return md_fail(err, MD_FAILURE, "cannot read %s: %s", table->path, strerror(errno));
    char *line = NULL;
    size_t capacity = 0;
    /* The header is no row, nor is a remark. */
    while (getline(&line, &capacity, file) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (csv_table_parse_row(table, line, table->column_count))
            visit(context, table->row);
    }
    free(line);
    fclose(file);
    return true;
}
