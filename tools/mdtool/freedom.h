/* The directions in which each particle can diffuse. They are read from the frames, which show a frozen axis or a wall
 * however the input made it. */
#ifndef TOOLS_MDTOOL_FREEDOM_H
#define TOOLS_MDTOOL_FREEDOM_H

#include "tools/mdtool/dimensions.h"

typedef struct {
    unsigned edges;      /* Those that nothing closes. */
    double basis[3][3];  /* x, y and z, or else md_subspace_basis of `edges`. */
    unsigned held;       /* Axes along which some particle is frozen, though it moves along others. */
    uint8_t *directions; /* [particle]: a set of the rows of `basis`. Needs free(). */
} Freedom;

/* `system` is the frames' own or their centres, and `places` are those of `count` frames in the list. It fails with no
 * message if one of them is damaged, which changes the list. */
bool freedom_find(Freedom *freedom, Analysis *analysis, const MdSystem *system, const int64_t *places, int64_t count);

#endif
