/* Fields in fixed columns, which may touch, as in PDB files and Fortran's output. Columns count from 0. */
#ifndef IO_TEXT_COLUMNS_H
#define IO_TEXT_COLUMNS_H

#include "io/text/reader.h"

enum { TEXT_FIELD_CAPACITY = 32 }; /* Above any width. */

/* The only word in these columns, or NULL. The line may end before them. */
const char *text_field(const char *line, int from, int width, char copy[TEXT_FIELD_CAPACITY]);

/* `count` numbers side by side, each of which ends in its last column. `what` names them, as in "a position". */
bool text_real_fields(TextReader *reader, const char *line, int from, int width, int count, const char *what,
                      double *values);

/* Whether a line starts with this name of a PDB record, in any letter case. */
bool text_is_record(const char *line, const char *name);

#endif
