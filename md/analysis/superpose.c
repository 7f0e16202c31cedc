/* The best rotation's quaternion is the leading eigenvector of a 4 x 4 matrix (Horn, 1987), so it is never a mirror. */
#include "md/analysis/superpose.h"

#include <math.h>
#include <string.h>

#include "md/analysis/geometry.h"
#include "md/model/tensor.h"

void md_centre_points(double (*points)[3], int64_t count)
{
    for (int axis = 0; axis < 3; axis++) {
        double sum = 0;
        for (int64_t k = 0; k < count; k++)
            sum += points[k][axis];
        for (int64_t k = 0; k < count; k++)
            points[k][axis] -= sum / (double)count;
    }
}

static void turn_pair(double *first, double *second, double angle)
{
    const double a = *first, b = *second;
    *first = cos(angle) * a - sin(angle) * b;
    *second = sin(angle) * a + cos(angle) * b;
}

/* By Jacobi's rotations, which spoil the symmetric matrix. */
static void find_leading_vector(double matrix[4][4], double leading[4])
{
    enum { SWEEPS = 10 };
    double vectors[4][4] = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}};
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int p = 0; p < 3; p++)
            for (int q = p + 1; q < 4; q++) {
                const double angle = matrix[p][q] == 0 ? 0 : atan(2 * matrix[p][q] / (matrix[q][q] - matrix[p][p])) / 2;
                for (int k = 0; k < 4; k++) {
                    turn_pair(&matrix[p][k], &matrix[q][k], angle);
                    turn_pair(&vectors[p][k], &vectors[q][k], angle);
                }
                for (int k = 0; k < 4; k++)
                    turn_pair(&matrix[k][p], &matrix[k][q], angle);
            }
    int best = 0;
    for (int k = 1; k < 4; k++)
        best = matrix[k][k] > matrix[best][best] ? k : best;
    memcpy(leading, vectors[best], sizeof vectors[best]);
}

static void find_rotation(const double s[3][3], double rotation[3][3])
{
    const double trace = s[0][0] + s[1][1] + s[2][2];
    double matrix[4][4] = {{trace}}, q[4];
    for (int a = 0; a < 3; a++) {
        matrix[0][1 + a] = matrix[1 + a][0] = s[(a + 1) % 3][(a + 2) % 3] - s[(a + 2) % 3][(a + 1) % 3];
        for (int b = 0; b < 3; b++)
            matrix[1 + a][1 + b] = s[a][b] + s[b][a] - (a == b ? trace : 0);
    }
    find_leading_vector(matrix, q);
    const double *axis = q + 1;
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        rotation[a][a] = 2 * (q[0] * q[0] + axis[a] * axis[a]) - 1;
        rotation[a][b] = 2 * (axis[a] * axis[b] - q[0] * axis[c]);
        rotation[b][a] = 2 * (axis[a] * axis[b] + q[0] * axis[c]);
    }
}

double md_superpose(double (*points)[3], const double (*reference)[3], int64_t count)
{
    md_centre_points(points, count);
    double covariance[3][3] = {0}, rotation[3][3], squares = 0;
    for (int64_t k = 0; k < count; k++)
        for (int part = 0; part < 9; part++)
            covariance[part / 3][part % 3] += points[k][part / 3] * reference[k][part % 3];
    find_rotation((const double(*)[3])covariance, rotation);
    for (int64_t k = 0; k < count; k++) {
        double turned[3];
        rotate((const double(*)[3])rotation, points[k], 1, turned);
        memcpy(points[k], turned, sizeof turned);
        squares += md_squared_distance(turned, reference[k]);
    }
    return sqrt(squares / (double)count);
}
