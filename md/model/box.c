#include "md/model/box.h"

#include "md/model/tensor.h"

#include <math.h>
#include <string.h>

const char *const MD_BOUNDARY_NAMES[] = {"periodic", "open", "reflect", NULL};

static double triple(const double a[3], const double b[3], const double c[3])
{
    const double cross[3] = {b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]};
    return dot3(a, cross);
}

bool md_all_periodic(const MdBoundary boundary[3])
{
    return boundary[0] == MD_PERIODIC && boundary[1] == MD_PERIODIC && boundary[2] == MD_PERIODIC;
}

double md_box_volume(const MdBox *box)
{
    return fabs(triple(box->edge[0], box->edge[1], box->edge[2]));
}

/* Gram-Schmidt: row k of the rotation is what is left of edge k once the earlier directions are taken out. */
void md_box_upright(const MdBox *box, double upright[3][3], double rotation[3][3])
{
    memset(upright, 0, 9 * sizeof(double));
    for (int k = 0; k < 3; k++) {
        double rest[3];
        memcpy(rest, box->edge[k], sizeof rest);
        for (int earlier = 0; earlier < k; earlier++) {
            upright[k][earlier] = dot3(rest, rotation[earlier]);
            for (int axis = 0; axis < 3; axis++)
                rest[axis] -= upright[k][earlier] * rotation[earlier][axis];
        }
        upright[k][k] = length3(rest);
        for (int axis = 0; axis < 3; axis++)
            rotation[k][axis] = rest[axis] / upright[k][k];
    }
}

void md_box_position(const MdBox *box, const double fraction[3], double position[3])
{
    const double a = fraction[0], b = fraction[1], c = fraction[2];
    for (int axis = 0; axis < 3; axis++)
        position[axis] = box->origin[axis] + (a * box->edge[0][axis] + b * box->edge[1][axis] + c * box->edge[2][axis]);
}

void md_box_fraction(const MdBox *box, const double position[3], double fraction[3])
{
    const double *a = box->edge[0], *b = box->edge[1], *c = box->edge[2];
    const double r[3] = {position[0] - box->origin[0], position[1] - box->origin[1], position[2] - box->origin[2]};
    const double volume = triple(a, b, c);
    fraction[0] = triple(r, b, c) / volume;
    fraction[1] = triple(r, c, a) / volume;
    fraction[2] = triple(r, a, b) / volume;
}
