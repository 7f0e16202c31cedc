/* Reads a text file line by line, however it was saved: gzipped or plain, with a byte-order mark or none, with Unix,
 * Windows or old Mac line ends, with or without a last newline. */
#ifndef IO_TEXT_READER_H
#define IO_TEXT_READER_H

#include <stddef.h>
#include <stdint.h>

#include "md/error.h"

enum { TEXT_MAX_LINE = 1 << 20 }; /* Bytes. */

typedef struct {
    const char *path;    /* Not owned. */
    int64_t line;        /* Of the latest line, counted from 1. */
    bool lacks_line_end; /* The latest line is the last, and was not ended. */
    bool failed;         /* Once set, no more lines come, and `err` says why. */
    MdError *err;

    /* Private. */
    struct gzFile_s *file;
    char *buffer;
    size_t capacity;
    size_t start, end; /* What is left to hand out. */
    bool drained, after_return;
} TextReader;

/* Problems that are met later also go to `err`. text_close is safe whether or not this succeeds. */
bool text_open(TextReader *reader, const char *path, MdError *err);
void text_close(TextReader *reader);

/* The next line without its line end, which the caller may change and may use until the next call. NULL at the end of
 * the file and after a failure. */
char *text_next_line(TextReader *reader);

/* Report bad input as "path:line: ...", at the latest or at a given line. Only a reader's first problem is kept, since
 * the later ones follow from it. They return false. */
bool text_fail(TextReader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool text_fail_at(TextReader *reader, int64_t line, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* For a file that must be read twice. */
bool text_refuse_pipe(const char *path, MdError *err);

/* The whole file, with '\n' after every line, to be released with free(). NULL if it is longer than `limit` bytes. */
char *text_read_file(const char *path, size_t limit, MdError *err);

#endif
