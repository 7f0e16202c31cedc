/* The thermostats that scale every velocity by one factor, which follows from the kinetic energy. Each acts every few
 * steps, after the closing kick, for all of them at once. Temperatures are energies here: kT. */
#ifndef MD_INTEGRATE_THERMOSTAT_H
#define MD_INTEGRATE_THERMOSTAT_H

#include "md/math/ramp.h"
#include "md/math/random.h"
#include "md/model/state.h"

typedef struct {
    MdThermostatKind kind;
    double kt[2], tau;
    double interval; /* The time between its turns. */
    double decay;    /* exp(-interval/tau) */
    double dof;      /* The degrees of freedom that it acts on. */
    int64_t every, ramp_steps;
    uint64_t seed;
    unsigned axes;
    int links; /* Of a Nosé-Hoover chain. */
} Thermostat;

MD_INLINE bool scales_velocities(MdThermostatKind kind)
{
    return kind != MD_NO_THERMOSTAT && kind != MD_LANGEVIN;
}

MD_INLINE void book_heat(MdBaths *baths, int which, double heat)
{
    baths->reservoir -= heat;
    baths->heat[which] += heat;
}

/* exp(x) - 1. A GPU runs the baths on one thread, which waits for every operation; x is nearly always tiny, and there
 * a short series is exact to the last digit. */
MD_INLINE double growth(double x)
{
    if (__builtin_expect(!(fabs(x) < 0x1p-9), 0))
        return expm1(x);
    const double x2 = x * x;
    return x + x2 * ((0.5 + x * (1.0 / 6)) + x2 * (1.0 / 24 + x * (1.0 / 120)));
}

MD_INLINE double thermostat_target(const Thermostat *thermostat, int64_t steps_into_stage)
{
    return ramped(thermostat->kt, steps_into_stage, thermostat->ramp_steps);
}

/* With `max_move`, it acts in every step, for as long as that is. `varied_dt` is 0 otherwise. */
MD_INLINE double decay_over(const Thermostat *thermostat, double varied_dt)
{
    return varied_dt > 0 && thermostat->tau > 0 ? 1 + growth(-varied_dt / thermostat->tau) : thermostat->decay;
}

/* The masses of a chain go with the temperature, but must not vanish where a ramp reaches 0. */
MD_INLINE double chain_mass(const Thermostat *thermostat, double kt, double tau)
{
    return fmax(kt, 0.01 * fmax(thermostat->kt[0], thermostat->kt[1])) * tau * tau;
}

/* A Nosé-Hoover chain over dt (Martyna, Tuckerman, Tobias and Klein, Mol. Phys. 87, 1117, 1996). `rate` holds its
 * thermostats' friction rates, `mass` is a thermostat's for one degree of freedom, and `twice_kinetic` is for one
 * too. */
MD_INLINE double chain_step(double rate[MD_CHAIN_LENGTH], int links, double mass, double dof, double twice_kinetic,
                            double kt, double dt)
{
    const double half_kick = 0.5 * dt / mass;
    double damping[MD_CHAIN_LENGTH], factor = 1;
    MD_UNROLL
    for (int visit = 0; visit < 2 * MD_CHAIN_LENGTH; visit++) { /* Down the chain and up again. */
        const bool down = visit < MD_CHAIN_LENGTH;
        const int k = down ? MD_CHAIN_LENGTH - 1 - visit : visit - MD_CHAIN_LENGTH;
        if (down)
            damping[k] = k + 1 < MD_CHAIN_LENGTH ? 1 + growth(-0.25 * dt * rate[k + 1]) : 1;
        else if (k == 0)
            factor = 1 + growth(-dt * rate[0]);
        const double driver =
            k == 0 ? twice_kinetic * factor * factor : (k == 1 ? dof : 1) * mass * rate[k - 1] * rate[k - 1];
        rate[k] = k < links ? (rate[k] * damping[k] + half_kick * (driver - kt)) * damping[k] : 0;
    }
    return factor;
}

/* The same for the time of `steps` steps. Far from equilibrium a chain is much faster than 1/tau, and goes in parts. */
MD_INLINE double chain_factor(double rate[MD_CHAIN_LENGTH], int links, double mass, double dof, double twice_kinetic,
                              double kt, double time, int64_t steps)
{
    const double first = fabs(rate[0]) + time / mass * fabs(twice_kinetic - kt);
    const double turn2 = time * time * (dof * first * first + rate[1] * rate[1] + rate[2] * rate[2]);
    const int parts = turn2 < 0.25 ? 1 : (int)fmin(fmin((double)steps, 1000.0), ceil(2 * sqrt(turn2)));
    const double dt = parts == 1 ? time : time / parts;
    double factor = 1;
    for (int part = 0; part < parts; part++)
        factor *= chain_step(rate, links, mass, dof, twice_kinetic * factor * factor, kt, dt);
    return factor;
}

/* Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007), equation A7. */
MD_INLINE double bussi_factor(const Thermostat *thermostat, double decay, double target_ratio, int64_t step)
{
    const uint64_t seed = thermostat->seed;
    const double fraction = (1 - decay) * target_ratio / thermostat->dof;
    const double along = sqrt(decay) + random_normals(seed, FOR_BUSSI, step, 0).x * sqrt(fraction);
    return sqrt(along * along + fraction * random_chi_squared(seed, FOR_BUSSI, step, thermostat->dof - 1));
}

/* No factor can heat particles at rest, so a stage first gives them a little heat (prepare_thermostat). */
MD_INLINE double thermostat_factor(MdThermostatKind kind, const Thermostat *thermostat, double chain[MD_CHAIN_LENGTH],
                                   double twice_kinetic, double varied_dt, int64_t step, int64_t first_step)
{
    if (!(twice_kinetic > 0 && thermostat->dof > 0))
        return 1;
    const double kt = thermostat_target(thermostat, step - first_step), present = twice_kinetic / thermostat->dof;
    const double decay = decay_over(thermostat, varied_dt);
    switch (kind) {
    case MD_RESCALE:
        return sqrt(kt / present);
    case MD_BERENDSEN:
        return sqrt(decay + (1 - decay) * kt / present);
    case MD_NOSE_HOOVER:
        return chain_factor(chain, thermostat->links, chain_mass(thermostat, kt, thermostat->tau), thermostat->dof,
                            present, kt, varied_dt > 0 ? varied_dt : thermostat->interval, thermostat->every);
    case MD_BUSSI:
        return bussi_factor(thermostat, decay, kt / present, step);
    default:
        return 1;
    }
}

#endif
