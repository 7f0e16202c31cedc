#include "io/output/table_resume.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/atomic_file.h"
#include "md/model/memory.h"

/* Longer than any line of a table that a spreadsheet has padded and quoted. */
enum { LINE_CAPACITY = 1 << 20 };

typedef struct {
    CsvTable *table;
    int64_t stage, step, last_step;
    bool *is_new; /* [column]: the file lacks it. */
    int cell_count;
    FILE *file;
    char *line;
    int ending;     /* Of that line: '\n', '\r' for CR or CRLF, or EOF. */
    bool has_hole;  /* It holds zeros, where a page never reached the disk. */
    char separator; /* What follows `step` in the header. */

    bool is_foreign;  /* The header is not this table's. */
    bool is_resaved;  /* Cutting the file does not give a table as this program writes them. */
    bool has_remarks; /* Some lines are no rows. */
    int64_t row_count, last_kept;
    off_t kept_size;
    double *rows; /* Filled in if not NULL. */
} OldTable;

static bool next_line(OldTable *old)
{
    size_t length = 0;
    int c = 0;
    old->has_hole = false;
    while ((c = getc_unlocked(old->file)) != EOF && c != '\n' && c != '\r') {
        old->has_hole |= c == '\0';
        if (length < LINE_CAPACITY - 1)
            old->line[length++] = (char)c;
    }
    old->line[length] = '\0';
    old->ending = c;
    if (c == '\r' && (c = getc_unlocked(old->file)) != '\n')
        ungetc(c, old->file);
    return length > 0 || old->ending != EOF;
}

/* Undoes what spreadsheets do: quotes, padding, other separators with decimal commas, and empty cells at the end. No
 * name or number holds a quote, a space or a comma of its own. Returns whether the line has changed. */
static bool tidy_line(OldTable *old)
{
    char *out = old->line;
    const char *in = out;
    bool changed = false;
    for (bool quoted = false; *in; in++) {
        quoted ^= *in == '"';
        const bool parts = *in == old->separator && !quoted;
        if (!parts && (*in == '"' || *in == ' '))
            continue;
        const char tidy = (char)(parts ? ',' : *in == ',' && old->separator != ',' ? '.' : *in);
        changed |= tidy != *in;
        *out++ = tidy;
    }
    while (out > old->line && out[-1] == ',')
        out--;
    *out = '\0';
    return changed || out != in;
}

/* The apostrophe that keeps a name from being a formula may come and go. */
static bool is_named(const char *cell, const char *name)
{
    return cell && (strcmp(cell, name) == 0 || (*cell == '\'' && strcmp(cell + 1, name) == 0));
}

/* Whether the header is the table's, but for columns that it may lack. Those are marked as new, or left out. */
static bool match_columns(OldTable *old, char *line)
{
    CsvTable *table = old->table;
    const char *cell = strsep(&line, ",");
    for (int k = 0; k < table->column_count; k++) {
        old->is_new[k] = !is_named(cell, table->name[k]);
        if (old->is_new[k] && !table->past[k].may_lack)
            return false;
        cell = old->is_new[k] ? cell : strsep(&line, ",");
    }
    if (cell)
        return false;
    old->cell_count = 0;
    for (int k = table->column_count - 1; k >= 0; k--) {
        old->cell_count += !old->is_new[k];
        if (old->is_new[k] && table->past[k].first_stage <= old->stage) {
            csv_table_leave_out(table, k);
            memmove(&old->is_new[k], &old->is_new[k + 1], (table->column_count - k) * sizeof *old->is_new);
        }
    }
    return true;
}

static void read_header(OldTable *old)
{
    static const char BOM[] = "\xEF\xBB\xBF";
    const CsvTable *table = old->table;
    char *line = old->line;
    csv_table_format_header(table);
    const size_t length = strlen(line);
    if (strncmp(line, table->line, length) == 0 && old->ending == EOF)
        return; /* A run was cut off before it had written all of it. */
    old->kept_size = ftello(old->file);
    const char *separator = strpbrk(line, ",;\t");
    old->separator = (char)(separator ? *separator : ',');
    const bool has_mark = strncmp(line, BOM, strlen(BOM)) == 0,
               is_plain = !tidy_line(old) && !has_mark && old->ending == '\n';
    old->is_foreign = !match_columns(old, line + (has_mark ? strlen(BOM) : 0));
    csv_table_format_header(table);
    old->is_resaved = !is_plain || strlen(table->line) != length + 1;
}

static bool parse_row(const OldTable *old)
{
    const CsvTable *table = old->table;
    if (!csv_table_parse_row(table, old->line, old->cell_count))
        return false;
    for (int k = table->column_count - 1, cell = old->cell_count; k >= 0; k--)
        table->row[k] = old->is_new[k] ? table->past[k].before : table->row[--cell];
    return true;
}

static void keep_row(OldTable *old)
{
    const CsvTable *table = old->table;
    if (old->rows)
        memcpy(old->rows + old->row_count * table->column_count, table->row, table->column_count * sizeof *table->row);
    old->row_count++;
    old->last_kept = (int64_t)table->row[COLUMN_STEP];
    old->kept_size = ftello(old->file);
}

/* A step of 1.000 may be a thousand. */
static bool is_ambiguous(const char *line)
{
    const char *point = line + strspn(line, "0123456789");
    return *point == '.' && strspn(point + 1, "0123456789") == 3 && point[4] == ',';
}

static void read_rows(OldTable *old)
{
    const double *step = &old->table->row[COLUMN_STEP];
    bool has_later_rows = false, ends_in_remarks = false;
    while (next_line(old)) {
        const bool is_cut = old->ending == EOF && isdigit((unsigned char)*old->line);
        const bool is_plain = !tidy_line(old) && old->ending == '\n';
        if (old->has_hole || !parse_row(old) || !(*step >= 0) || is_ambiguous(old->line)) {
            const bool is_remark = *old->line && !old->has_hole && !is_cut;
            old->has_remarks |= is_remark;
            ends_in_remarks |= is_remark;
            continue;
        }
        /* The row of the checkpoint's own step may have been cut in its last number, and is written again. */
        if (*step > (double)old->last_step || (is_cut && *step == (double)old->step)) {
            has_later_rows = true;
            continue;
        }
        old->is_resaved |= !is_plain || has_later_rows || *step < (double)old->last_kept;
        ends_in_remarks = false;
        keep_row(old);
    }
    old->is_resaved |= ends_in_remarks;
}

static bool read_file(OldTable *old, MdError *err)
{
    const char *path = old->table->path;
    old->row_count = 0;
    old->last_kept = -1;
    old->file = fopen(path, "r");
    if (old->file && next_line(old)) {
        read_header(old);
        if (!old->is_foreign)
            read_rows(old);
    }
    const bool read = (old->file ? !ferror(old->file) : errno == ENOENT) ||
                      md_fail(err, MD_FAILURE, "cannot read %s: %s", path, strerror(errno));
    if (old->file)
        fclose(old->file);
    return read;
}

static int compare_steps(const void *a, const void *b)
{
    const double *first = a, *second = b;
    /* A profile has a row for each position. */
    const int k = first[COLUMN_STEP] != second[COLUMN_STEP] ? COLUMN_STEP : COLUMN_FIRST_MEASURED;
    return (first[k] > second[k]) - (first[k] < second[k]);
}

static bool rewrite(OldTable *old, const Folder *folder, FolderFile name, MdError *warnings, MdError *err)
{
    const CsvTable *table = old->table;
    const size_t row_bytes = table->column_count * sizeof *table->row;
    AtomicFile file;
    if (!(old->rows = md_allocate(old->row_count, row_bytes, "a table", err)) || !read_file(old, err) ||
        !atomic_file_open(&file, table->path, err))
        return false;
    qsort(old->rows, old->row_count, row_bytes, compare_steps);
    csv_table_format_header(table);
    fputs(table->line, file.stream);
    for (int64_t k = 0; k < old->row_count; k++) {
        const double *row = old->rows + k * table->column_count;
        old->last_kept = (int64_t)row[COLUMN_STEP];
        csv_table_format_row(table, old->last_kept, row);
        fputs(table->line, file.stream);
    }
    old->kept_size = ftello(file.stream);
    if (!old->has_remarks || folder_keep_copy(folder, name, "has lines that are no rows", warnings, err))
        return atomic_file_commit(&file, err);
    atomic_file_abandon(&file);
    return false;
}

bool table_resume(CsvTable *table, const Folder *folder, FolderFile file, int64_t stage, int64_t step,
                  int64_t last_step, MdError *warnings, MdError *err)
{
    OldTable old = {table,
                    stage,
                    step,
                    last_step,
                    md_allocate(table->column_count, sizeof(bool), "a table", err),
                    .line = md_allocate(LINE_CAPACITY, 1, "a table", err)};
    const bool ready =
        old.is_new && old.line && read_file(&old, err) &&
        (old.is_foreign ? folder_set_aside(folder, file, "has other columns than this run", warnings, err)
                        : !old.is_resaved || rewrite(&old, folder, file, warnings, err));
    free(old.is_new);
    free(old.line);
    free(old.rows);
    return ready && csv_table_open(table, old.is_foreign ? 0 : old.kept_size, old.last_kept, err);
}
