#include "io/output/csv_table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "md/model/memory.h"

/* A number is shorter than a name. */
static int line_capacity(int column_count)
{
    return column_count * COLUMN_NAME_CAPACITY + 2;
}

bool csv_table_start(CsvTable *table, const char *path, int most_measured, MdError *err)
{
    const int most = COLUMN_FIRST_MEASURED + most_measured;
    *table = (CsvTable){.path = path, .file = -1, .last_step = -1};
    if (!(table->name = md_allocate(most, sizeof *table->name, "a table", err)) ||
        !(table->row = md_allocate(most, sizeof *table->row, "a table", err)) ||
        !(table->line = md_allocate(line_capacity(most), 1, "a table", err)))
        return false;
    csv_table_add_column(table, "step", "");
    csv_table_add_column(table, "time", "");
    return true;
}

void csv_table_add_column(CsvTable *table, const char *name, const char *ending)
{
    char *column = table->name[table->column_count++];
    snprintf(column, COLUMN_NAME_CAPACITY, "%s%s", name, ending);
    /* A structure file may give a species any name. */
    for (char *c = column; *c; c++)
        if ((unsigned char)*c <= ' ' || *c == ',' || *c == '"')
            *c = '_';
}

static void format_header(const CsvTable *table)
{
    char *end = table->line;
    for (int k = 0; k < table->column_count; k++)
        end = stpcpy(stpcpy(end, table->name[k]), k + 1 < table->column_count ? "," : "\n");
}

static bool fail_write(const CsvTable *table, MdError *err)
{
    return md_fail(err, MD_FAILURE, "cannot write %s: %s", table->path, strerror(errno));
}

/* Unbuffered, so that a row can be read at once. A row that does not fit on the disk is taken back. */
static bool write_line(CsvTable *table, MdError *err)
{
    const char *line = table->line;
    const ssize_t length = (ssize_t)strlen(line);
    for (ssize_t done = 0; done < length;) {
        const ssize_t written = pwrite(table->file, line + done, length - done, table->size + done);
        if (written < 0 && errno != EINTR) {
            fail_write(table, err);
            return ftruncate(table->file, table->size) != 0 && fail_write(table, err);
        }
        done += written > 0 ? written : 0;
    }
    table->size += length;
    return true;
}

static bool parse_row(const CsvTable *table)
{
    char *cursor = table->line;
    for (int k = 0; cursor && k < table->column_count; k++) {
        char *end = NULL;
        table->row[k] = strtod(cursor, &end);
        const bool parted = k + 1 < table->column_count ? *end == ',' : *end == '\n' || strcmp(end, "\r\n") == 0;
        cursor = end != cursor && parted ? end + 1 : NULL;
    }
    return cursor != NULL;
}

/* Passes over lines that are cut short or garbled, so that one of them does not cost the rows after it. */
static bool read_row(const CsvTable *table, FILE *file)
{
    while (fgets(table->line, line_capacity(table->column_count), file))
        if (parse_row(table))
            return true;
    return false;
}

/* Reads past the header. Fails if it is cut short; `is_same` tells whether it is this table's. */
static bool read_header(const CsvTable *table, FILE *file, bool *is_same)
{
    format_header(table);
    const char *expected = table->line;
    *is_same = true;
    for (int c; (c = getc(file)) != EOF;) {
        *is_same = *is_same && (c == '\r' || c == (unsigned char)*expected++);
        if (c == '\n')
            return true;
    }
    return false;
}

bool csv_table_is_foreign(const CsvTable *table)
{
    FILE *file = fopen(table->path, "r");
    bool is_same = false;
    const bool foreign = file && read_header(table, file, &is_same) && !is_same;
    if (file)
        fclose(file);
    return foreign;
}

bool csv_table_open(CsvTable *table, int64_t last_step, MdError *err)
{
    table->file = open(table->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    FILE *file = table->file < 0 ? NULL : fopen(table->path, "r");
    if (!file)
        return fail_write(table, err);
    bool is_same = false;
    if (read_header(table, file, &is_same)) {
        table->size = ftello(file);
        while (read_row(table, file) && table->row[COLUMN_STEP] <= (double)last_step) {
            table->size = ftello(file);
            table->last_step = (int64_t)table->row[COLUMN_STEP];
        }
    }
    const bool read = !ferror(file);
    fclose(file);
    if (!read || ftruncate(table->file, table->size) != 0)
        return fail_write(table, err);
    format_header(table);
    return table->size > 0 || write_line(table, err);
}

bool csv_table_append(CsvTable *table, int64_t step, double time, MdError *err)
{
    char *line = table->line;
    const int room = line_capacity(table->column_count);
    table->row[COLUMN_TIME] = time;
    int length = snprintf(line, room, "%lld", (long long)step);
    for (int k = COLUMN_TIME; k < table->column_count; k++)
        length += snprintf(line + length, room - length, ",%.14g", table->row[k] + 0.0); /* Adding 0 turns -0 to 0. */
    snprintf(line + length, room - length, "\n");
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
    bool is_same = false;
    if (read_header(table, file, &is_same))
        while (read_row(table, file))
            visit(context, table->row);
    fclose(file);
    return true;
}
