#include "io/report/csv_reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/numbers.h"
#include "md/model/memory.h"

enum { FIRST_CAPACITY = 256, QUOTED_CAPACITY = 41 };

/* A column's cells that are not numbers. Only the end tells whether they are remarks or damage. */
typedef struct {
    int64_t count, first_line;
    char first[QUOTED_CAPACITY];
} Texts;

typedef struct {
    TextReader text;
    Columns *table;
    TextTable *copy; /* If the cells are kept as text. */
    const char *key; /* It tells the header. */
    char separator;
    char decimal_mark; /* 0 until a number has one. */
    Texts *texts;      /* By column. */
    size_t last_width; /* Of the latest row's last cell. */
} Reader;

/* Cuts off the next cell, without its quotes and the spaces around it. `*cursor` becomes NULL after the last. */
static char *next_cell(char **cursor, char separator)
{
    char *cell = *cursor + strspn(*cursor, separator == '\t' ? " " : " \t"), *in = cell, *out = cell;
    const bool has_quotes = *cell == '"';
    for (bool quoted = false; *in && (quoted || *in != separator); in++) {
        if (has_quotes && *in == '"' && !(quoted && in[1] == '"'))
            quoted = !quoted;
        else
            *out++ = has_quotes && *in == '"' ? *in++ : *in;
    }
    *cursor = *in ? in + 1 : NULL;
    while (out > cell && (out[-1] == ' ' || out[-1] == '\t'))
        out--;
    *out = '\0';
    return cell;
}

static char *next_filled_line(TextReader *text)
{
    char *line = text_next_line(text);
    while (line && line[strspn(line, ",; \t\"")] == '\0')
        line = text_next_line(text);
    return line;
}

/* Leaves the table without columns unless the line is a header with this separator. */
static bool try_header(Reader *reader, const char *line, char separator)
{
    Columns *table = reader->table;
    MdError *err = reader->text.err;
    char *copy = md_allocate((int64_t)strlen(line) + 1, 1, "a table", err);
    bool added = copy != NULL;
    for (char *cursor = copy ? memcpy(copy, line, strlen(line) + 1) : NULL; added && cursor;)
        added = columns_add(table, err, "%s", next_cell(&cursor, separator)) != NULL;
    free(copy);
    if (added && table->count > 1 && columns_find(table, reader->key)) {
        reader->separator = separator;
    } else {
        columns_free(table);
        table->rows = FIRST_CAPACITY;
    }
    return added;
}

static bool read_header(Reader *reader)
{
    for (const char *line; !reader->separator && (line = next_filled_line(&reader->text));)
        for (const char *separator = ",;\t"; *separator && !reader->separator && strstr(line, reader->key); separator++)
            if (!try_header(reader, line, *separator))
                return false;
    if (!reader->separator)
        return text_fail_at(&reader->text, 1,
                            "expected a header with `%s`, and with commas, semicolons or tabs between its names",
                            reader->key);
    reader->texts = md_allocate(reader->table->count, sizeof *reader->texts, "a table", reader->text.err);
    return reader->texts != NULL;
}

static bool grow(Reader *reader, int64_t capacity)
{
    Columns *table = reader->table;
    for (int k = 0; k < table->count; k++) {
        double *larger = realloc(table->columns[k].values, capacity * sizeof *larger);
        if (!larger)
            return text_fail(&reader->text, "out of memory for this many rows");
        table->columns[k].values = larger;
    }
    return true;
}

/* A table with both decimal marks may use one of them to group thousands, and "1,234" is then ambiguous. */
static bool read_cell(Reader *reader, int k, char *cell)
{
    NamedColumn *column = &reader->table->columns[k];
    char *place = strpbrk(cell, ".,");
    const char mark = *(place ? place : "");
    if (place)
        *place = '.';
    const bool is_number = text_to_real(cell, &column->values[reader->table->rows]);
    if (place)
        *place = mark;
    if (!is_number && reader->texts[k].count++ == 0) {
        reader->texts[k].first_line = reader->text.line;
        snprintf(reader->texts[k].first, QUOTED_CAPACITY, "%s", cell);
    }
    if (!is_number || !mark)
        return true;
    if (reader->decimal_mark && mark != reader->decimal_mark)
        return text_fail(&reader->text,
                         "`%s` is \"%.40s\", but earlier numbers have `%c`; save the table with one decimal mark, and "
                         "no separator of thousands",
                         column->name, cell, reader->decimal_mark);
    reader->decimal_mark = mark;
    return true;
}

/* Cells that a short row lacks count as empty. */
static bool read_row(Reader *reader, char *cursor, bool (*take)(Reader *reader, int k, char *cell))
{
    Columns *table = reader->table;
    for (int k = 0; cursor || k < table->count; k++) {
        char empty[] = "", *cell = cursor ? next_cell(&cursor, reader->separator) : empty;
        if (k >= table->count && *cell)
            return text_fail(&reader->text, "the row has more cells than the header's %d; mend or remove it",
                             table->count);
        if (k < table->count && *table->columns[k].name && !take(reader, k, cell))
            return false;
    }
    table->rows++;
    return true;
}

static size_t last_cell_width(const char *line)
{
    const char *comma = strrchr(line, ',');
    return comma ? strlen(comma + 1) : 0;
}

/* Editors drop the last line end too. But a row of mdrun's that was cut lacks cells, or digits of its last one. */
static bool is_cut_short(const Reader *reader, const char *line)
{
    if (!reader->text.lacks_line_end || reader->separator != ',')
        return false;
    int cells = 1;
    for (const char *c = line; *c; c++)
        cells += *c == ',';
    const int last = reader->table->count - 1;
    const bool ends_in_number = *reader->table->columns[last].name && reader->texts[last].count == 0;
    return ends_in_number && (cells <= last || reader->table->rows == 0 || last_cell_width(line) < reader->last_width);
}

static bool read_rows(Reader *reader, MdError *warnings)
{
    Columns *table = reader->table;
    int64_t capacity = FIRST_CAPACITY;
    table->rows = 0;
    for (char *line; (line = next_filled_line(&reader->text));) {
        if (is_cut_short(reader, line)) {
            md_fail(warnings, MD_BAD_INPUT,
                    "%s:%lld: the last row has no line end and may be cut short; it is left out", reader->text.path,
                    (long long)reader->text.line);
            continue;
        }
        reader->last_width = last_cell_width(line);
        if ((table->rows == capacity && !grow(reader, capacity *= 2)) || !read_row(reader, line, read_cell))
            return false;
    }
    return !reader->text.failed;
}

/* A column of remarks has no number at all. In any other, text is damage. */
static bool keep_numbers(Reader *reader, MdError *warnings)
{
    Columns *table = reader->table;
    for (int k = 0; k < table->count; k++) {
        const Texts *texts = &reader->texts[k];
        if (texts->count > 0 && texts->count < table->rows)
            return text_fail_at(&reader->text, texts->first_line,
                                "`%s` is \"%s\", which is not a number; mend or remove the row", table->columns[k].name,
                                texts->first);
        if (texts->count > 0)
            md_fail(warnings, MD_BAD_INPUT, "%s:%lld: `%s` is \"%s\", and the column has no number; it is left out",
                    reader->text.path, (long long)texts->first_line, table->columns[k].name, texts->first);
    }
    int kept = 0;
    for (int k = 0; k < table->count; k++)
        if (*table->columns[k].name && reader->texts[k].count == 0)
            table->columns[kept++] = table->columns[k];
        else
            free(table->columns[k].values);
    table->count = kept;
    return true;
}

bool csv_read(Columns *table, const char *path, MdError *warnings, MdError *err)
{
    *table = (Columns){.rows = FIRST_CAPACITY};
    Reader reader = {.table = table, .key = "step"};
    const bool read = text_open(&reader.text, path, err) && read_header(&reader) && read_rows(&reader, warnings) &&
                      keep_numbers(&reader, warnings);
    text_close(&reader.text);
    free(reader.texts);
    return read;
}

static bool copy_cell(Reader *reader, int k, char *cell)
{
    TextTable *copy = reader->copy;
    return (copy->cells[copy->rows * copy->count + k] = strdup(cell)) ||
           text_fail(&reader->text, "out of memory for this many rows");
}

/* `rows` then counts the new one, which is the header if it is 0. */
static bool add_text_row(Reader *reader)
{
    TextTable *copy = reader->copy;
    const int64_t rows = copy->rows + 2;
    char **cells = (char **)realloc((void *)copy->cells, rows * copy->count * sizeof *cells);
    copy->cells = cells ? cells : copy->cells;
    int64_t *lines = cells ? realloc(copy->lines, rows * sizeof *lines) : NULL;
    if (!lines)
        return text_fail(&reader->text, "out of memory for this many rows");
    copy->lines = lines;
    memset((void *)(cells + (rows - 1) * copy->count), 0, copy->count * sizeof *cells);
    if (copy->rows++ >= 0)
        lines[copy->rows - 1] = reader->text.line;
    return true;
}

bool csv_read_texts(TextTable *table, const char *path, const char *key, MdError *err)
{
    *table = (TextTable){.rows = -1};
    Columns header = {.rows = FIRST_CAPACITY};
    Reader reader = {.table = &header, .copy = table, .key = key};
    bool read = text_open(&reader.text, path, err) && read_header(&reader);
    table->count = header.count;
    table->has_decimal_commas = reader.separator != ',';
    read = read && add_text_row(&reader);
    for (int k = 0; read && k < header.count; k++)
        read = copy_cell(&reader, k, header.columns[k].name);
    for (char *line; read && (line = next_filled_line(&reader.text));)
        read = add_text_row(&reader) && read_row(&reader, line, copy_cell);
    read = read && !reader.text.failed;
    text_close(&reader.text);
    free(reader.texts);
    columns_free(&header);
    return read;
}

void text_table_free(TextTable *table)
{
    for (int64_t k = 0; table->cells && k < (table->rows + 1) * table->count; k++)
        free(table->cells[k]);
    free((void *)table->cells);
    free(table->lines);
    *table = (TextTable){0};
}

int text_table_column(const TextTable *table, const char *name)
{
    for (int k = 0; k < table->count; k++)
        if (strcmp(table->cells[k], name) == 0)
            return k;
    return -1;
}

const char *text_table_cell(const TextTable *table, int64_t row, int column)
{
    const char *cell = column >= 0 ? table->cells[(row + 1) * table->count + column] : NULL;
    return cell ? cell : "";
}

double text_table_number(const TextTable *table, int64_t row, int column)
{
    char cell[LABEL_CAPACITY];
    snprintf(cell, sizeof cell, "%s", text_table_cell(table, row, column));
    char *comma = strchr(cell, ',');
    if (comma && table->has_decimal_commas)
        *comma = '.';
    double number;
    return text_to_real(cell, &number) ? number : NAN;
}
