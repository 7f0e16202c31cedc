/* The two-temperature model (Duffy and Rutherford, J. Phys. Condens. Matter 19, 016207, 2007).
 *
 * Each particle feels a Langevin bath at the temperature of its cell of electrons, which lose the energy that it gains.
 * Heat then diffuses among the cells. */
#ifndef MD_INTEGRATE_ELECTRONS_ELECTRONS_H
#define MD_INTEGRATE_ELECTRONS_ELECTRONS_H

#include "md/integrate/langevin.h"
#include "md/particles/arrays.h"

/* Temperatures are in the user's units. */
typedef struct {
    int size[3];
    int sweeps;     /* Of the stencil in a step: odd, so that steps alternate between two arrays. */
    double flow[3]; /* The part of a temperature difference that one sweep moves, by axis. */
    double quantum; /* Of temperature. A cell's loss is summed in these, so that the order does not matter. */
    double quanta_per_energy;
    float kt_per_degree;
    float gamma_p, gamma_s, v0_2;
    uint64_t seed;
    ArrayId temperature, loss; /* The second is 0 between steps. */
    Fault too_cold;
} Electrons;

/* Steps alternate between two arrays, and so do sweeps. */
static inline double *electron_temperatures(const Electrons *e, const Arrays *arrays, int64_t parity)
{
    return (double *)arrays->at[e->temperature + (parity & 1)];
}

MD_INLINE int64_t electron_cell(const Electrons *e, const Particles *p, const Control *control, int slot)
{
    double fraction[3];
    present_fraction(p, control, slot, fraction);
    int64_t cell = 0;
    for (int axis = 2; axis >= 0; axis--)
        cell = cell * e->size[axis] +
               (int)fmin(fmax((fraction[axis] - floor(fraction[axis])) * e->size[axis], 0.0), e->size[axis] - 1.0);
    return cell;
}

/* Returns what the electrons lose, in units of `quantum`. Above v0 they also stop the particle, with no noise to
 * match. */
MD_INLINE int64_t meet_electrons(const Electrons *e, const Particles *p, float dt, double temperature, int64_t step,
                                 int slot)
{
    const Vec4 before = p->velocity[slot];
    const float gamma = e->gamma_p + (dot(before.xyz, before.xyz) > e->v0_2 ? e->gamma_s : 0);
    if (before.w == 0 || gamma == 0)
        return 0;
    const float loss = -expm1f(-gamma * before.w * dt), kt = e->kt_per_degree * (float)temperature;
    const Langevin bath = {loss, sqrtf(kt * e->gamma_p / gamma * loss * (2 - loss)), MD_ALL_AXES};
    const Vec3 normals = random_normals(e->seed, FOR_ELECTRONS, step, p->built[slot].particle);
    const Vec3 after = dithered_plus(before.xyz, langevin_change(bath, before, normals), dither_at(step, false));
    p->velocity[slot] = vec4(after, before.w);
    const double gain =
        (along(widened(after), widened(after)) - along(widened(before.xyz), widened(before.xyz))) / (2.0 * before.w);
    return (int64_t)fmin(fmax(rint(gain * e->quanta_per_energy), -0x1p56), 0x1p56);
}

MD_INLINE void charge_electrons(const Electrons *e, Control *control, int64_t step, int64_t loss, double *temperature)
{
    *temperature -= e->quantum * (double)loss;
    if (!(*temperature >= 0))
        raise_fault(control, e->too_cold, step);
}

/* With `max_move`, how much of the longest step this one is. */
MD_INLINE double part_of_step(const Integrator *integrator, const Control *control)
{
    return step_length(integrator, control) / integrator->dt;
}

/* The seven-point stencil; each of the three is the sum of two opposite neighbours. */
MD_INLINE double diffused(const Electrons *e, double part, double here, double along_x, double along_y, double along_z)
{
    return here + part * (e->flow[0] * (along_x - 2 * here) + e->flow[1] * (along_y - 2 * here) +
                          e->flow[2] * (along_z - 2 * here));
}

#endif
