#include "io/report/sheet.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/numbers.h"
#include "io/text/words.h"
#include "md/model/memory.h"

enum { FIRST_CAPACITY = 256 };

double *sheet_add(Sheet *sheet, MdError *err, const char *format, ...)
{
    SheetColumn *columns = realloc(sheet->columns, (sheet->count + 1) * sizeof *columns);
    if (!columns) {
        md_fail(err, MD_FAILURE, "out of memory for a table");
        return NULL;
    }
    sheet->columns = columns;
    SheetColumn *column = &columns[sheet->count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(column->name, sizeof column->name, format, arguments);
    va_end(arguments);
    return column->values = md_allocate(sheet->rows, sizeof(double), "a table", err);
}

void sheet_free(Sheet *sheet)
{
    for (int k = 0; k < sheet->count; k++)
        free(sheet->columns[k].values);
    free(sheet->columns);
    *sheet = (Sheet){0};
}

double *sheet_find(const Sheet *sheet, const char *name)
{
    for (int k = sheet->count - 1; k >= 0; k--)
        if (strcmp(sheet->columns[k].name, name) == 0)
            return sheet->columns[k].values;
    return NULL;
}

/* Cuts off the next cell, without its quotes and the spaces around it. `*cursor` becomes NULL after the last. */
static char *next_cell(char **cursor)
{
    char *cell = text_skip_spaces(*cursor), *in = cell, *out = cell;
    for (bool quoted = false; *in && (quoted || *in != ','); in++) {
        if (*in == '"' && !(quoted && in[1] == '"'))
            quoted = !quoted;
        else
            *out++ = *in == '"' ? *in++ : *in;
    }
    *cursor = *in ? in + 1 : NULL;
    while (out > cell && (out[-1] == ' ' || out[-1] == '\t'))
        out--;
    *out = '\0';
    return cell;
}

static char *next_filled_line(TextReader *reader)
{
    char *line = text_next_line(reader);
    while (line && line[strspn(line, ", \t")] == '\0')
        line = text_next_line(reader);
    return line;
}

static bool read_header(Sheet *sheet, TextReader *reader)
{
    char *cursor = next_filled_line(reader);
    if (!cursor || !strchr(cursor, ','))
        return text_fail(reader, "expected a header with commas between its names, as mdrun writes it");
    while (cursor)
        if (!sheet_add(sheet, reader->err, "%s", next_cell(&cursor)))
            return false;
    return true;
}

static bool grow(Sheet *sheet, int64_t capacity, TextReader *reader)
{
    for (int k = 0; k < sheet->count; k++) {
        double *larger = realloc(sheet->columns[k].values, capacity * sizeof *larger);
        if (!larger)
            return text_fail(reader, "out of memory for this many rows");
        sheet->columns[k].values = larger;
    }
    return true;
}

static bool read_row(Sheet *sheet, TextReader *reader, char *cursor)
{
    int cells = 0;
    for (; cursor && cells < sheet->count; cells++) {
        SheetColumn *column = &sheet->columns[cells];
        const char *cell = next_cell(&cursor);
        if (!text_to_real(cell, &column->values[sheet->rows]))
            return text_fail(reader, "`%s` is \"%.40s\", which is not a number; mend or remove the row", column->name,
                             cell);
    }
    if (cursor || cells < sheet->count)
        return text_fail(reader, "the row has %s cells than the header's %d; mend or remove it",
                         cursor ? "more" : "fewer", sheet->count);
    sheet->rows++;
    return true;
}

bool sheet_read(Sheet *sheet, const char *path, MdError *warnings, MdError *err)
{
    *sheet = (Sheet){.rows = FIRST_CAPACITY};
    TextReader reader;
    bool read = text_open(&reader, path, err) && read_header(sheet, &reader);
    int64_t capacity = sheet->rows;
    sheet->rows = 0;
    for (char *line; read && (line = next_filled_line(&reader));) {
        /* Even with all its cells, a row without a line end may have lost digits. */
        if (reader.lacks_line_end)
            md_fail(warnings, MD_BAD_INPUT,
                    "%s:%lld: the last row has no line end and may be cut short; it is left out", path,
                    (long long)reader.line);
        else
            read = (sheet->rows < capacity || grow(sheet, capacity *= 2, &reader)) && read_row(sheet, &reader, line);
    }
    text_close(&reader);
    return read && !reader.failed;
}

void sheet_put_text(FILE *out, const char *text)
{
    const bool quoted = strpbrk(text, ",;\"\r\n\t") != NULL;
    fputs(quoted ? "\"" : "", out);
    fputs(*text && strchr("=+-@\t\r", *text) ? "'" : "", out);
    for (; *text; text++) {
        fputs(*text == '"' ? "\"" : "", out);
        fputc(*text, out);
    }
    fputs(quoted ? "\"" : "", out);
}

void sheet_put_number(FILE *out, double number)
{
    if (isfinite(number))
        fprintf(out, ",%.10g", number + 0.0);
    else
        fputc(',', out);
}

void sheet_write(const Sheet *sheet, FILE *out)
{
    for (int k = 0; k < sheet->count; k++) {
        sheet_put_text(out, sheet->columns[k].name);
        fputc(k + 1 < sheet->count ? ',' : '\n', out);
    }
    for (int64_t row = 0; row < sheet->rows; row++) {
        fprintf(out, "%.10g", sheet->columns[0].values[row]);
        for (int k = 1; k < sheet->count; k++)
            sheet_put_number(out, sheet->columns[k].values[row]);
        fputc('\n', out);
    }
}
