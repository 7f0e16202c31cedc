/* The nearest image of a separation that may be as long as the box. */
#ifndef MD_PARTICLES_NEAREST_IMAGE_H
#define MD_PARTICLES_NEAREST_IMAGE_H

#include "md/particles/control.h"

MD_INLINE Wide3 seen_along(unsigned axes, Wide3 d)
{
    return wide3(axes & 1 ? d.x : 0, axes & 2 ? d.y : 0, axes & 4 ? d.z : 0);
}

/* `apart` is in fractions, and only `axes` count for the length. Rounding along c, b and a in turn finds the nearest in
 * a box with right angles. In a tilted one, the next layer along c or row along b may hold a nearer one. */
MD_INLINE Wide3 nearest_vector(const double edge[3][3], const bool is_periodic[3], unsigned axes, const double apart[3])
{
    const int layers = is_periodic[2] && axes & 4 && (edge[2][0] != 0 || edge[2][1] != 0);
    const int rows = is_periodic[1] && axes & 2 && edge[1][0] != 0;
    Wide3 nearest = wide3(NAN, NAN, NAN);
    double least = NAN;
    for (int layer = -layers; layer <= layers; layer++)
        for (int row = -rows; row <= rows; row++) {
            double f[3] = {apart[0], apart[1], apart[2]};
            f[2] -= is_periodic[2] ? rint(f[2]) + layer : 0;
            f[1] -= is_periodic[1] ? rint(f[1] + f[2] * edge[2][1] / edge[1][1]) + row : 0;
            f[0] -= is_periodic[0] ? rint(f[0] + (f[1] * edge[1][0] + f[2] * edge[2][0]) / edge[0][0]) : 0;
            const Wide3 d = upright_vector(edge, f), seen = seen_along(axes, d);
            if (!(along(seen, seen) >= least)) {
                least = along(seen, seen);
                nearest = d;
            }
        }
    return nearest;
}

#endif
