#include "md/analysis/ideal_gas.h"

#include <math.h>

#include "md/analysis/geometry.h"
#include "md/analysis/subspace.h"
#include "md/model/tensor.h"

enum { DIRECTIONS = 4096 };

/* Evenly spread over half a sphere, by the golden angle, or over half a circle. The other half is alike. */
static void get_direction(int dimensions, int k, double direction[3])
{
    const double share = (k + 0.5) / DIRECTIONS, height = dimensions == 3 ? share : 0;
    const double angle = dimensions == 3 ? k * M_PI * (3 - sqrt(5)) : dimensions == 2 ? M_PI * share : 0;
    direction[0] = sqrt(1 - height * height) * cos(angle);
    direction[1] = sqrt(1 - height * height) * sin(angle);
    direction[2] = height;
}

/* A step of f times the distance between two walls stays within them from 1 - f of all places. */
static double share_within_walls(const MdBox *box, unsigned edges, double distance)
{
    const unsigned walls = edges & md_edges_with(box, MD_REFLECT);
    if (walls == 0)
        return 1;
    double basis[3][3], reciprocal[3][3], gradient[3][3] = {0}, sum = 0;
    md_subspace_basis(box, edges, basis);
    md_reciprocal_edges(box, reciprocal);
    for (int edge = 0; edge < 3; edge++)
        for (int row = 0, column = 0; row < 3 && md_set_has(walls, edge); row++)
            if (md_set_has(edges, row))
                gradient[edge][column++] = dot3(reciprocal[edge], basis[row]);
    for (int k = 0; k < DIRECTIONS; k++) {
        double direction[3], share = 1;
        get_direction(md_set_size(edges), k, direction);
        for (int edge = 0; edge < 3; edge++)
            share *= fmax(0, 1 - distance * fabs(dot3(gradient[edge], direction)));
        sum += share;
    }
    return sum / DIRECTIONS;
}

double md_ideal_shell(const MdBox *box, unsigned edges, double inner, double outer)
{
    const int dimensions = md_set_size(edges);
    const double unit_ball = dimensions == 3 ? 4 * M_PI / 3 : dimensions == 2 ? M_PI : 2;
    const double span = pow(outer, dimensions) - pow(inner, dimensions);
    const double mean_distance =
        dimensions * (pow(outer, dimensions + 1) - pow(inner, dimensions + 1)) / ((dimensions + 1) * span);
    return unit_ball * span * share_within_walls(box, edges, mean_distance);
}
