/* The simulation box: a parallelepiped that may point anywhere, with a boundary per edge. */
#ifndef MD_MODEL_BOX_H
#define MD_MODEL_BOX_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { MD_PERIODIC, MD_OPEN, MD_REFLECT } MdBoundary;

/* As an input spells them, with NULL after the last. */
extern const char *const MD_BOUNDARY_NAMES[];

typedef struct {
    double edge[3][3]; /* The rows are a, b and c. */
    double origin[3];
    MdBoundary boundary[3];
} MdBox;

bool md_all_periodic(const MdBoundary boundary[3]);
double md_box_volume(const MdBox *box);

/* The same box with a along x, b in the xy plane and a positive diagonal. A vector v becomes `rotation` v, which
 * includes a mirror if the box is left-handed. A box that is upright already comes back unchanged, bit for bit. */
void md_box_upright(const MdBox *box, double upright[3][3], double rotation[3][3]);

/* position = origin + fraction[0] a + fraction[1] b + fraction[2] c, and the reverse. */
void md_box_position(const MdBox *box, const double fraction[3], double position[3]);
void md_box_fraction(const MdBox *box, const double position[3], double fraction[3]);

#ifdef __cplusplus
}
#endif
#endif
