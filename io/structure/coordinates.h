/* The positions that go with a topology: an AMBER inpcrd or restart (text or NetCDF), a PDB or a GRO file. */
#ifndef IO_STRUCTURE_COORDINATES_H
#define IO_STRUCTURE_COORDINATES_H

#include "md/model/system.h"

typedef struct {
    int64_t count;
    double (*position)[3]; /* In Å. The box's faces may cut molecules. */
    double (*velocity)[3]; /* In Å/ps, or NULL. */
    bool has_box;
    MdBox box;         /* Periodic, with its origin at 0. */
    MdAtomName *names; /* NULL in AMBER's formats. Residues count from 1. */
    int64_t *line;     /* [atom], where there are names. */
} Coordinates;

/* Tells the format by content, gzipped or not, and refuses a file that does not hold exactly `count` atoms. After a
 * failure there is nothing to free. */
bool coordinates_read(const char *path, int64_t count, Coordinates *out, MdError *err);
void coordinates_free(Coordinates *coordinates);

/* Refuses names which show that the atoms are in another order than those of `system`, which needs its names and
 * masses. Another program's names for the same atoms pass. */
bool coordinates_check_order(const char *path, const Coordinates *coordinates, const MdSystem *system, MdError *err);

#endif
