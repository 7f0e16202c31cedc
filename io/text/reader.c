#include "io/text/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { BLOCK_SIZE = 1 << 14, MESSAGE_CAPACITY = 1024 };

__attribute__((format(printf, 3, 0))) static void report(TextReader *reader, int64_t line, const char *format,
                                                         va_list arguments)
{
    if (reader->failed)
        return;
    reader->failed = true;
    char message[MESSAGE_CAPACITY];
    vsnprintf(message, sizeof message, format, arguments);
    md_fail(reader->err, MD_BAD_INPUT, "%s:%" PRId64 ": %s", reader->path, line > 0 ? line : 1, message);
}

bool text_fail(TextReader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(reader, reader->line, format, arguments);
    va_end(arguments);
    return false;
}

bool text_fail_at(TextReader *reader, int64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(reader, line, format, arguments);
    va_end(arguments);
    return false;
}

/* Moves the unread bytes to the front and appends a block. */
static bool refill(TextReader *reader)
{
    reader->end -= reader->start;
    memmove(reader->buffer, reader->buffer + reader->start, reader->end);
    reader->start = 0;
    if (reader->end + BLOCK_SIZE >= reader->capacity) {
        char *larger = realloc(reader->buffer, 2 * reader->capacity);
        if (!larger)
            return text_fail_at(reader, reader->line + 1, "out of memory for this line");
        reader->buffer = larger;
        reader->capacity *= 2;
    }

    const int count = gzread(reader->file, reader->buffer + reader->end, BLOCK_SIZE);
    reader->end += count > 0 ? (size_t)count : 0;
    reader->buffer[reader->end] = '\0';
    if (count > 0)
        return true;

    reader->drained = true;
    int status;
    gzerror(reader->file, &status);
    if (status == Z_OK)
        return true;
    if (status == Z_ERRNO)
        return text_fail_at(reader, reader->line + 1, "cannot read the file: %s", strerror(errno));
    return text_fail_at(reader, reader->line + 1, "the gzip data is %s; copy or compress the file again",
                        status == Z_BUF_ERROR ? "cut off" : "damaged");
}

static bool skip_byte_order_mark(TextReader *reader)
{
    if (strncmp(reader->buffer, "\xFF\xFE", 2) == 0 || strncmp(reader->buffer, "\xFE\xFF", 2) == 0)
        return text_fail(reader, "the file is saved as UTF-16; save it as UTF-8 or plain text");
    if (strncmp(reader->buffer, "\xEF\xBB\xBF", 3) == 0)
        reader->start = 3;
    return true;
}

bool text_open(TextReader *reader, const char *path, MdError *err)
{
    *reader = (TextReader){.path = path, .err = err, .failed = true};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return md_fail(err, MD_BAD_INPUT, "%s is a folder; name a file", path);
    reader->file = gzopen(path, "rb");
    if (!reader->file)
        return md_fail(err, MD_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    reader->capacity = BLOCK_SIZE + 1;
    reader->buffer = malloc(reader->capacity);
    reader->failed = !reader->buffer;
    if (!reader->buffer)
        md_fail(err, MD_FAILURE, "out of memory while opening %s", path);
    else if (refill(reader) && skip_byte_order_mark(reader))
        return true;
    text_close(reader);
    return false;
}

void text_close(TextReader *reader)
{
    if (reader->file)
        gzclose(reader->file);
    free(reader->buffer);
    reader->file = NULL;
    reader->buffer = NULL;
}

char *text_next_line(TextReader *reader)
{
    while (!reader->failed) {
        /* The two bytes of a Windows line end may arrive in different blocks. */
        if (reader->after_return && reader->start < reader->end) {
            reader->start += reader->buffer[reader->start] == '\n';
            reader->after_return = false;
        }
        char *line = reader->buffer + reader->start;
        const size_t length = strcspn(line, "\r\n"), left = reader->end - reader->start;
        if (length > TEXT_MAX_LINE) {
            text_fail_at(reader, reader->line + 1, "the line is longer than %d bytes; break it up", TEXT_MAX_LINE);
        } else if (length < left && line[length] == '\0') {
            text_fail_at(reader, reader->line + 1, "this is not text (it holds a zero byte); check the file's name");
        } else if (length == left && !reader->drained) {
            refill(reader);
        } else if (left == 0) {
            break;
        } else {
            reader->after_return = line[length] == '\r';
            reader->start += length < left ? length + 1 : length;
            reader->lacks_line_end = length == left;
            reader->line++;
            line[length] = '\0';
            return line;
        }
    }
    return NULL;
}

static char *join_lines(TextReader *reader, size_t limit)
{
    size_t used = 0, capacity = 1;
    char *text = calloc(capacity, 1);
    for (const char *line; text && (line = text_next_line(reader));) {
        const size_t length = strlen(line);
        if (used + length > limit) {
            text_fail(reader, "the file is longer than %zu bytes; check that it is the one you mean", limit);
            break;
        }
        if (used + length + 2 > capacity) {
            capacity = 2 * (used + length + 2);
            char *larger = realloc(text, capacity);
            if (!larger)
                free(text);
            text = larger;
        }
        if (text)
            used += (size_t)snprintf(text + used, capacity - used, "%s\n", line);
    }
    if (!text)
        md_fail(reader->err, MD_FAILURE, "out of memory while reading %s", reader->path);
    if (!reader->failed)
        return text;
    free(text);
    return NULL;
}

char *text_read_file(const char *path, size_t limit, MdError *err)
{
    TextReader reader;
    char *text = text_open(&reader, path, err) ? join_lines(&reader, limit) : NULL;
    text_close(&reader);
    return text;
}

bool text_refuse_pipe(const char *path, MdError *err)
{
    struct stat status;
    return stat(path, &status) != 0 || !S_ISFIFO(status.st_mode) ||
           md_fail(err, MD_BAD_INPUT, "%s is a pipe, which cannot be read twice; save it to a file", path);
}
