/* SETTLE (Miyamoto and Kollman, J. Comput. Chem. 13, 952, 1992): the position constraints of a rigid triangle with two
 * like corners, in closed form. In double precision, since its small corrections are differences of whole positions. */
#ifndef MD_INTEGRATE_CONSTRAINTS_SETTLE_H
#define MD_INTEGRATE_CONSTRAINTS_SETTLE_H

#include "md/integrate/constraints/shake.h"
#include "md/math/wide.h"

MD_INLINE Wide3 unit_normal(Wide3 a, Wide3 b)
{
    const Wide3 n = wide_cross(a, b);
    return blend(1 / sqrt(along(n, n)), n, 0, n);
}

/* The constraints are H1-O, H2-O and H1-H2. Gives the changes of velocity of O, H1 and H2; NaN if there is no solution.
 */
MD_INLINE void settle(const LoadedConstraint loaded[3], float dt, Vec3 change[3])
{
    const double hydrogen_fraction = loaded[0].second_w / (2.0 * loaded[0].second_w + loaded[0].first_w);
    const double rc = loaded[2].length / 2.0, height = sqrt((double)loaded[0].length * loaded[0].length - rc * rc);
    const double ra = 2 * hydrogen_fraction * height, rb = height - ra;

    /* Before the drift from O, and after it from the centre of mass. */
    const Wide3 b0 = widened(loaded[0].d), c0 = widened(loaded[1].d);
    const Wide3 b_drifted = blend(1, b0, dt, widened(loaded[0].u)), c_drifted = blend(1, c0, dt, widened(loaded[1].u));
    const Wide3 a1 = blend(-hydrogen_fraction, b_drifted, -hydrogen_fraction, c_drifted);
    const Wide3 b1 = blend(1, b_drifted, 1, a1), c1 = blend(1, c_drifted, 1, a1);
    const Wide3 z = unit_normal(b0, c0), x = unit_normal(a1, z), y = unit_normal(z, x);

    /* The constraint forces lie in the old plane, so the heights above it fix the two tilts. */
    const double sin_phi = along(a1, z) / ra, cos_phi = sqrt(1 - sin_phi * sin_phi);
    const double sin_psi = (along(b1, z) - along(c1, z)) / (2 * rc * cos_phi), cos_psi = sqrt(1 - sin_psi * sin_psi);
    const double tilted_x[3] = {0, -rc * cos_psi, rc * cos_psi}, lean = rc * sin_psi * sin_phi;
    const double tilted_y[3] = {ra * cos_phi, -rb * cos_phi - lean, -rb * cos_phi + lean};

    /* They exert no torque, which fixes the turn within it. */
    const double bx = along(b0, x), by = along(b0, y), cx = along(c0, x), cy = along(c0, y);
    const double drifted_x[3] = {along(a1, x), along(b1, x), along(c1, x)};
    const double drifted_y[3] = {along(a1, y), along(b1, y), along(c1, y)};
    const double alpha = tilted_x[1] * (bx - cx) + by * tilted_y[1] + cy * tilted_y[2];
    const double beta = tilted_x[1] * (cy - by) + bx * tilted_y[1] + cx * tilted_y[2];
    const double gamma = bx * drifted_y[1] - drifted_x[1] * by + cx * drifted_y[2] - drifted_x[2] * cy;
    const double size2 = alpha * alpha + beta * beta;
    const double sin_theta = (alpha * gamma - beta * sqrt(size2 - gamma * gamma)) / size2;
    const double cos_theta = sqrt(1 - sin_theta * sin_theta), per_time = 1.0 / dt;

    MD_UNROLL
    for (int k = 0; k < 3; k++) {
        const Wide3 v = blend((tilted_x[k] * cos_theta - tilted_y[k] * sin_theta - drifted_x[k]) * per_time, x,
                              (tilted_x[k] * sin_theta + tilted_y[k] * cos_theta - drifted_y[k]) * per_time, y);
        change[k] = narrowed(v, 1);
    }
}

/* A step of Newton's method for three constraints, by Cramer's rule. Returns whether they were met before it. */
MD_INLINE bool improve_three(ConstraintProblem problem, const LoadedConstraint loaded[3], float dt, float tolerance,
                             float lambda[3])
{
    bool met = true;
    Vec3 rows[3];
    float missing[3];
    MD_UNROLL
    for (int c = 0; c < 3; c++) {
        const ConstraintRow row = constraint_row(problem, loaded, 3, c, lambda, dt, tolerance);
        met &= row.met;
        /* Scaled to about 1, so that the determinant stays within a float's range. */
        const float scale = 1 / constraint_element(&row, &loaded[c], &loaded[c]);
        rows[c] = scaled(vec3(constraint_element(&row, &loaded[c], &loaded[0]),
                              constraint_element(&row, &loaded[c], &loaded[1]),
                              constraint_element(&row, &loaded[c], &loaded[2])),
                         scale);
        missing[c] = row.missing * scale;
    }
    const Vec3 first = cross(rows[1], rows[2]);
    const Vec3 sum = plus_scaled(plus_scaled(scaled(first, missing[0]), missing[1], cross(rows[2], rows[0])),
                                 missing[2], cross(rows[0], rows[1]));
    const Vec3 solution = scaled(sum, 1 / dot(rows[0], first));
    lambda[0] += solution.x;
    lambda[1] += solution.y;
    lambda[2] += solution.z;
    return met;
}

/* One step solves the linear problems. `lambda` must start at 0. */
MD_INLINE void solve_three_constraints(ConstraintProblem problem, const LoadedConstraint loaded[3], float lambda[3])
{
    improve_three(problem, loaded, 1, 0, lambda);
}

#endif
