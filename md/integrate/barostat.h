/* The barostats. Each sets strain rates, which deform the box and drag on the velocities. One step in
 * every few takes the strain of them all. The pressure is summed before and after that step, so a piston pays for just
 * the work that it does.
 *
 * `mtk`: Martyna, Tobias and Klein, J. Chem. Phys. 101, 4177 (1994).
 * `c-rescale`: Bernetti and Bussi, J. Chem. Phys. 153, 114107 (2020). */
#ifndef MD_INTEGRATE_BAROSTAT_H
#define MD_INTEGRATE_BAROSTAT_H

#include "md/integrate/thermostat.h"
#include "md/particles/particles.h"

typedef struct {
    MdBarostatKind kind;
    MdPressureTarget target;
    double tau, compressibility;
    int64_t every;
    bool tilts;                              /* Any of the last three strains is free. */
    double interval;                         /* The time between its turns. */
    double piston_mass, inverse_piston_mass; /* For each strain. */
    double per_dof;                          /* 1 over the degrees of freedom of all particles. */
} Barostat;

MD_INLINE bool axis_is_tied(const MdPressureTarget *target, int axis)
{
    return target->axes[axis] &&
           (target->coupling == MD_ISOTROPIC || (target->coupling == MD_SEMI_ISOTROPIC && axis < 2));
}

MD_INLINE double one_over(int axes)
{
    return axes == 3 ? 1.0 / 3 : axes == 2 ? 0.5 : axes < 2 ? 1 : 1.0 / axes;
}

/* Axes that stretch together get their mean, and fixed strains 0. */
MD_INLINE void tie_axes(const MdPressureTarget *target, double value[6])
{
    for (int k = 3; k < 6; k++)
        value[k] = target->axes[k] ? value[k] : 0;
    double sum = 0;
    int tied = 0;
    for (int axis = 0; axis < 3; axis++) {
        sum += axis_is_tied(target, axis) ? value[axis] : 0;
        tied += axis_is_tied(target, axis);
    }
    for (int axis = 0; axis < 3; axis++)
        value[axis] = axis_is_tied(target, axis) ? sum * one_over(tied) : target->axes[axis] ? value[axis] : 0;
}

MD_INLINE int piston_dof(const MdPressureTarget *target)
{
    int untied = 0, any_tied = 0;
    for (int axis = 0; axis < 3; axis++) {
        untied += target->axes[axis] && !axis_is_tied(target, axis);
        any_tied |= axis_is_tied(target, axis);
    }
    return untied + any_tied + target->axes[3] + target->axes[4] + target->axes[5];
}

/* (P - P_target) V for one component. */
MD_INLINE double excess_stress(const Barostat *barostat, const MdBaths *baths, int axis)
{
    return baths->twice_kinetic[axis] + baths->virial[axis] -
           barostat->target.pressure[axis] * upright_volume(baths->edge);
}

MD_INLINE double sum3(const double v[3])
{
    return v[0] + v[1] + v[2];
}

MD_INLINE double piston_twice_kinetic(const Barostat *barostat, const double rate[6])
{
    const double shear = barostat->tilts ? rate[3] * rate[3] + rate[4] * rate[4] + rate[5] * rate[5] : 0;
    return barostat->piston_mass * (rate[0] * rate[0] + rate[1] * rate[1] + rate[2] * rate[2] + shear);
}

/* For half an interval. What the piston gains, the particles have lost. */
MD_INLINE void mtk_kick(const Barostat *barostat, MdBaths *baths)
{
    double force[6] = {0, 0, 0, 0, 0, 0};
    for (int k = 3; barostat->tilts && k < 6; k++)
        force[k] = excess_stress(barostat, baths, k);
    for (int axis = 0; axis < 3; axis++)
        force[axis] = excess_stress(barostat, baths, axis) + sum3(baths->twice_kinetic) * barostat->per_dof;
    tie_axes(&barostat->target, force);
    baths->reservoir -= piston_twice_kinetic(barostat, baths->piston) / 2;
    for (int k = 0; k < 6; k++)
        baths->piston[k] += barostat->interval / 2 * barostat->inverse_piston_mass * force[k];
    baths->reservoir += piston_twice_kinetic(barostat, baths->piston) / 2;
}

MD_INLINE void mtk_thermalize(const Barostat *barostat, MdBaths *baths, double chain_mass, double kt)
{
    const int dof = piston_dof(&barostat->target);
    const double present = piston_twice_kinetic(barostat, baths->piston) * one_over(dof);
    const double factor = chain_factor(baths->piston_chain, MD_CHAIN_LENGTH, chain_mass, dof, present, kt,
                                       barostat->interval, barostat->every);
    for (int k = 0; k < 6; k++)
        baths->piston[k] *= factor;
}

MD_INLINE void c_rescale_draw(const Barostat *barostat, MdBaths *baths, double kt, uint64_t seed, int64_t step)
{
    const double mobility = barostat->compressibility / (3 * barostat->tau * upright_volume(baths->edge));
    const double noise = sqrt(2 * kt * mobility / barostat->interval);
    for (int first = 0; first < (barostat->tilts ? 6 : 3); first += 3) {
        float normal[3];
        store_vector(random_normals(seed, FOR_C_RESCALE, step, (uint32_t)first), normal);
        for (int k = 0; k < 3; k++)
            baths->piston[first + k] = mobility * excess_stress(barostat, baths, first + k) + noise * normal[k];
    }
    tie_axes(&barostat->target, baths->piston);
}

/* The relative change of the velocities along one axis over half an interval. */
MD_INLINE double barostat_drag(const Barostat *barostat, const MdBaths *baths, int axis)
{
    const double shared = barostat->kind == MD_MTK ? sum3(baths->piston) * barostat->per_dof : 0;
    return growth(-barostat->interval / 2 * (baths->piston[axis] + shared));
}

#endif
