/* Lines as rows of words, for formats in which blank lines mean nothing and '#' starts a comment. */
#ifndef IO_TEXT_ROWS_H
#define IO_TEXT_ROWS_H

#include "io/text/reader.h"

enum { TEXT_ROW_CAPACITY = 72 };

/* It points into the reader's line. */
typedef struct {
    int count; /* Of all words, also those that were not stored. */
    char *words[TEXT_ROW_CAPACITY];
    char *comment;
} TextRow;

/* Whether the line has any word. */
bool text_split_row(char *line, TextRow *row);

/* The next row that has a word. False, with no words, at the end of the file and after a failure. */
bool text_next_row(TextReader *reader, TextRow *row);

/* The next line that is neither blank nor a comment, whole but for its indentation; or NULL. */
char *text_next_filled_line(TextReader *reader);

/* Whether the words from `first` on are those of `phrase`, in any letter case. */
bool text_row_ends_with(const TextRow *row, int first, const char *phrase);

#endif
