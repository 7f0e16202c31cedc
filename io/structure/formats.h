/* The text formats behind structure_read_text and structure_write. */
#ifndef IO_STRUCTURE_FORMATS_H
#define IO_STRUCTURE_FORMATS_H

#include <stdio.h>

#include "io/structure/structure.h"
#include "io/text/rows.h"

/* These start at line 1 and fill a zeroed structure, which needs structure_free even after a failure. */
bool data_read(TextReader *reader, StructureOptions options, Structure *structure, MdError *warnings);
bool xyz_read(TextReader *reader, StructureOptions options, Structure *structure, MdError *warnings);

/* Whether the row could stand in a data file's header. */
bool data_is_header_row(const TextRow *row);

/* In a data file whose Masses heading has this comment, each row's comment is the type's name. */
#define DATA_NAMED_MASSES "named"

/* Fills a zeroed array by species, and fails if the particles of one differ. */
bool data_type_masses(const MdSystem *system, double *type_mass, MdError *err);

/* On several ranks, the whole system goes to the root rank's stream. */
bool data_can_hold(const TypeTables *types, MdError *err);
bool data_write(FILE *stream, const MdSystem *system, const TypeTables *types, MdUnitSystem units, MdError *err);

#endif
