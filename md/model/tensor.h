/* Between the user's frame and the upright one. Symmetric tensors are stored as xx, yy, zz, xy, xz, yz. */
#ifndef MD_MODEL_TENSOR_H
#define MD_MODEL_TENSOR_H

#include <math.h>

static const int TENSOR_ROW[6] = {0, 1, 2, 0, 0, 1};
static const int TENSOR_COLUMN[6] = {0, 1, 2, 1, 2, 2};

static inline double dot3(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Its square may lie beyond the range of a double. */
static inline double length3(const double v[3])
{
    return hypot(hypot(v[0], v[1]), v[2]);
}

static inline void rotate(const double rotation[3][3], const double v[3], double scale, double out[3])
{
    for (int k = 0; k < 3; k++)
        out[k] = scale * dot3(rotation[k], v);
}

static inline void rotate_back(const double rotation[3][3], const double v[3], double scale, double out[3])
{
    for (int k = 0; k < 3; k++)
        out[k] = scale * (rotation[0][k] * v[0] + rotation[1][k] * v[1] + rotation[2][k] * v[2]);
}

static inline void rotate_tensor_back(const double rotation[3][3], const double t[6], double out[6])
{
    const double full[3][3] = {{t[0], t[3], t[4]}, {t[3], t[1], t[5]}, {t[4], t[5], t[2]}};
    for (int k = 0; k < 6; k++) {
        out[k] = 0;
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++)
                out[k] += rotation[a][TENSOR_ROW[k]] * full[a][b] * rotation[b][TENSOR_COLUMN[k]];
    }
}

#endif
