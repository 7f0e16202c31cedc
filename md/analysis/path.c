#include "md/analysis/path.h"

#include <math.h>
#include <string.h>

double md_mass_weighted_mean(const MdSystem *system, const int32_t *members, int64_t count, const double (*vectors)[3],
                             double mean[3])
{
    double sum[3] = {0}, mass = 0;
    for (int64_t member = 0; member < count; member++) {
        const int64_t k = members ? members[member] : member;
        mass += system->mass[k];
        for (int axis = 0; axis < 3; axis++)
            sum[axis] += system->mass[k] * vectors[k][axis];
    }
    for (int axis = 0; axis < 3; axis++)
        mean[axis] = sum[axis] / mass;
    return mass;
}

bool md_tilt_flips(const double (*edges)[3][3], int64_t length)
{
    MdBox before = {0};
    for (int64_t k = 1; k < length; k++) {
        memcpy(before.edge, edges[k - 1], sizeof before.edge);
        for (int edge = 0; edge < 3; edge++) {
            double fraction[3];
            md_box_fraction(&before, edges[k][edge], fraction);
            if (fmax(fabs(fraction[(edge + 1) % 3]), fabs(fraction[(edge + 2) % 3])) > 0.4)
                return true;
        }
    }
    return false;
}

void md_smooth_edges(double (*edges)[3][3], int64_t length, double (*smooth)[3][3])
{
    enum { LENGTH_PER_REACH = 16 };
    for (int part = 0; part < 9; part++) {
        const int edge = part / 3, axis = part % 3;
        for (int64_t k = 1; k < length; k++)
            edges[k][edge][axis] += edges[k - 1][edge][axis];
        for (int64_t k = 0; k + 1 < length; k++) {
            /* Equally far on both sides, which keeps a steady strain exact. */
            const int64_t room = k < length - 2 - k ? k : length - 2 - k;
            const int64_t reach = room < length / LENGTH_PER_REACH ? room : length / LENGTH_PER_REACH;
            const double before = k > reach ? edges[k - reach - 1][edge][axis] : 0;
            smooth[k][edge][axis] = (edges[k + 1 + reach][edge][axis] - before) / (double)(2 * reach + 2);
        }
    }
}

void md_trace_path(const double (*smooth)[3][3], int64_t length, double *path)
{
    double moved[3] = {0};
    for (int64_t k = 0; k < length; k++) {
        double step[3] = {0};
        for (int edge = 0; edge < 3 && k + 1 < length; edge++)
            for (int axis = 0; axis < 3; axis++)
                step[axis] += (path[edge * length + k + 1] - path[edge * length + k]) * smooth[k][edge][axis];
        for (int axis = 0; axis < 3; axis++) {
            path[axis * length + k] = moved[axis];
            moved[axis] += step[axis];
        }
    }
}
