/* The formats behind coordinates_read. */
#ifndef IO_STRUCTURE_COORDINATE_FORMATS_H
#define IO_STRUCTURE_COORDINATE_FORMATS_H

#include "io/structure/coordinates.h"
#include "io/text/reader.h"

#define AMBER_VELOCITY_UNIT 20.455 /* Å/ps */
enum { ANGSTROMS_PER_NM = 10, RST7_WIDTH = 12, RST7_PER_LINE = 6 };

/* The edge and the axis of each number on a GRO file's last line. */
static const int GRO_BOX_ORDER[9][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}};

/* Whether a line has the shape of this format's atoms. */
bool pdb_is_row(const char *line);
bool rst7_is_row(const char *line);
bool gro_is_row(const char *line);

/* Each starts at line 1, with `count` set and room for the positions. */
bool rst7_read(TextReader *reader, Coordinates *out);
bool gro_read(TextReader *reader, Coordinates *out);
bool pdb_read(TextReader *reader, Coordinates *out);
bool netcdf_restart_read(const char *path, Coordinates *out, MdError *err);

bool netcdf_is_file(const char *path);

/* Reads the title and the count of atoms that follows it. */
bool coordinates_read_count(TextReader *reader, const Coordinates *out);

/* Fails unless only blank lines are left. */
bool coordinates_read_end(TextReader *reader);

bool coordinates_allocate_velocities(Coordinates *out, MdError *err);
bool coordinates_allocate_names(Coordinates *out, MdError *err);

/* The first column and the width of each. `number` covers all that tells a residue from the one before. */
typedef struct {
    int atom[2], residue[2], number[2];
} NameColumns;

enum { RESIDUE_MARK_CAPACITY = 16 };

/* `mark` keeps the residue's columns from one atom to the next, and starts as "". */
void coordinates_read_name(const TextReader *reader, const char *line, NameColumns columns, int64_t atom,
                           char mark[RESIDUE_MARK_CAPACITY], Coordinates *out);

/* From three lengths and three angles in degrees. False if they make no box. */
bool coordinates_set_cell(const double cell[6], Coordinates *out);

#define OTHER_COUNT "holds %lld atoms, but the topology has %lld; use the two files that were written together"
#define NO_CELL "the box's lengths and angles enclose no volume; correct them"

#endif
