/* The word that marks a data file's Coeffs: a style, as LAMMPS writes, or a mere comment. */
#ifndef IO_STRUCTURE_COEFFS_MARKS_H
#define IO_STRUCTURE_COEFFS_MARKS_H

#include "io/structure/type_tables.h"

/* Whether it names any style that the table of this kind can have. */
bool mark_is_style(int kind, const char *mark);

/* Whether it names LAMMPS's `style`: alone, with a plain or TIP4P Coulomb part or with an accelerator's suffix. */
bool mark_names_style(const char *mark, const char *style);

#endif
