#include "io/text/rows.h"

#include <stdio.h>

#include "io/text/words.h"

bool text_split_row(char *line, TextRow *row)
{
    row->comment = text_cut_comment(line);
    row->count = text_split(line, row->words, TEXT_ROW_CAPACITY);
    return row->count > 0;
}

bool text_next_row(TextReader *reader, TextRow *row)
{
    for (char *line; (line = text_next_line(reader));)
        if (text_split_row(line, row))
            return true;
    row->count = 0;
    return false;
}

char *text_next_filled_line(TextReader *reader)
{
    for (char *line; (line = text_next_line(reader));) {
        line = text_skip_spaces(line);
        if (*line && *line != '#')
            return line;
    }
    return NULL;
}

bool text_row_ends_with(const TextRow *row, int first, const char *phrase)
{
    char copy[64], *cursor = copy;
    snprintf(copy, sizeof copy, "%s", phrase);
    int k = first;
    for (const char *word; (word = text_next_word(&cursor)); k++)
        if (k >= row->count || !text_same_letters(row->words[k], word))
            return false;
    return k == row->count;
}
