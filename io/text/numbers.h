/* Numbers from words, in any locale. A word with anything left over is not a number. */
#ifndef IO_TEXT_NUMBERS_H
#define IO_TEXT_NUMBERS_H

#include "io/text/reader.h"

/* Finite and correctly rounded. Takes "1", "1.", ".5", "1e-3" and Fortran's "1D-3". */
bool text_to_real(const char *word, double *value);

/* Also takes a whole real, such as "1.0" or "1e6". */
bool text_to_integer(const char *word, int64_t *value);

/* The same, failing at the reader's line. `what` names the number, as in "the mass". */
bool text_real(TextReader *reader, const char *word, const char *what, double *value);
bool text_integer(TextReader *reader, const char *word, const char *what, int64_t least, int64_t most, int64_t *value);

bool text_is_real(const char *word);

/* Reads the unsigned number that `text` starts with and returns its end, or NULL. It is infinite if too large. */
const char *text_scan_real(const char *text, double *value);

#endif
