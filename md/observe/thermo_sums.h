/* The sums over all particles behind a measurement, and behind a move of the minimiser. */
#ifndef MD_OBSERVE_THERMO_SUMS_H
#define MD_OBSERVE_THERMO_SUMS_H

#include "md/forces/force.h"
#include "md/particles/export.h"

enum {
    THERMO_KINETIC = 0, /* Momentum times velocity: xx, yy, zz, xy, xz, yz. */
    THERMO_VIRIAL = 6,
    THERMO_POWER = 12, /* f.v, v.v and f.f of the particles that may move. */
    THERMO_SPEED2,
    THERMO_FORCE2,
    THERMO_KINETIC_ENERGY,
    THERMO_LACKING_ENERGY, /* What the closing kick will add to that, where velocities lag. */
    THERMO_ENERGY,
    THERMO_COULOMB,
    THERMO_HEAT_FLUX,
    THERMO_DIPOLE = THERMO_HEAT_FLUX + 3,      /* Fixed-point charges times unwrapped fractions. */
    THERMO_LARGEST_FORCE2 = THERMO_DIPOLE + 3, /* A maximum, not a sum. */
    THERMO_SUMS
};

enum { MAX_DECLARED_SUMS = 144, EVERY_COLUMN = -1 };

/* A sum that a feature has declared, over an array of floats or doubles. */
typedef struct {
    ArrayId array;
    int column;
    Role role;       /* Of the particles that count. */
    bool is_kinetic; /* Of the velocities: m v^2 in place of v. */
} Summed;

/* Where its items are at one step. */
typedef struct {
    Summed summed;
    MdNumberType type;
    int stride;
    const char *first;
    int64_t count;
} Summands;

static inline Summands summands_of(const ArrayTable *table, const Arrays *arrays, Summed summed, int64_t step)
{
    const ArraySpec *spec = &table->spec[summed.array];
    const bool takes_all = summed.column == EVERY_COLUMN;
    const Summands summands = {summed, spec->type, takes_all ? 1 : spec->width,
                               (const char *)arrays->at[twin_at(table, summed.array, step)] +
                                   (takes_all ? 0 : summed.column) * md_number_bytes(spec->type),
                               used_rows(spec, arrays->count) * (takes_all ? spec->width : 1)};
    return summands;
}

typedef struct {
    double sum[THERMO_SUMS];
    double energy[MAX_FORCES]; /* Of each force that has one, with all before it. */
    double declared[MAX_DECLARED_SUMS];
    MdBaths baths; /* At that step. */
} ThermoSums;

typedef struct {
    double inverse_c;
    bool with_dipole, with_heat_flux;
    bool lags; /* The spare velocities are then those at the step. */
} ThermoRules;

MD_INLINE double combine_sums(int k, double a, double b)
{
    return k == THERMO_LARGEST_FORCE2 ? fmax(a, b) : a + b;
}

MD_INLINE double summand(const Summands *s, const Particles *p, int64_t k)
{
    if (!has_role(p, s->summed.role, k))
        return 0;
    const double item =
        s->type == MD_DOUBLE ? ((const double *)s->first)[k * s->stride] : ((const float *)s->first)[k * s->stride];
    return !s->summed.is_kinetic ? item : p->velocity[k].w > 0 ? item * item / p->velocity[k].w : 0;
}

MD_INLINE double wide_dot(Vec3 a, Vec3 b)
{
    return along(widened(a), widened(b));
}

/* E v + W v */
MD_INLINE void add_heat_flux(const Particles *p, int slot, double mass, Wide3 velocity, double flux[3])
{
    const double v[3] = {velocity.x, velocity.y, velocity.z};
    const double energy = mass / 2 * along(velocity, velocity) + particle_energy(p, slot);
    MD_UNROLL
    for (int a = 0; a < 3; a++) {
        flux[a] += energy * v[a];
        MD_UNROLL
        for (int b = 0; b < 3; b++)
            flux[a] += v[b] * (particle_virial(p, slot, a == b ? a : a + b + 2) +
                               (p->heat_virial ? p->heat_virial[(int64_t)(3 * a + b) * p->count + slot] : 0));
    }
}

MD_INLINE void add_thermo_sums(const Particles *p, const Control *control, ThermoRules rules, int slot,
                               double sum[THERMO_SUMS])
{
    if (p->coulomb)
        sum[THERMO_COULOMB] += p->coulomb[slot];
    if (rules.with_dipole) {
        double fraction[3];
        present_fraction(p, control, slot, fraction);
        for (int axis = 0; axis < 3; axis++)
            sum[THERMO_DIPOLE + axis] += fixed_charge(p->position[slot].type_charge) * fraction[axis];
    }
    for (int k = 0; k < 6; k++)
        sum[THERMO_VIRIAL + k] += p->virial[(int64_t)k * p->count + slot];
    const Vec4 velocity = p->velocity[slot], force = p->force[slot];
    sum[THERMO_ENERGY] += force.w;
    if (velocity.w == 0)
        return;
    const double mass = 1.0 / velocity.w, x = velocity.xyz.x, y = velocity.xyz.y, z = velocity.xyz.z;
    const double gamma = gamma_of(widened(velocity.xyz), rules.inverse_c),
                 products[6] = {x * x, y * y, z * z, x * y, x * z, y * z};
    for (int k = 0; k < 6; k++)
        sum[THERMO_KINETIC + k] += mass / gamma * products[k];
    sum[THERMO_KINETIC_ENERGY] += mass / (1 + gamma) * wide_dot(velocity.xyz, velocity.xyz);
    if (rules.lags) {
        const Vec3 at_step = p->spare[slot].xyz;
        sum[THERMO_LACKING_ENERGY] += mass / 2 * (wide_dot(at_step, at_step) - wide_dot(velocity.xyz, velocity.xyz));
    }
    if (rules.with_heat_flux)
        add_heat_flux(p, slot, mass, widened(rules.lags ? p->spare[slot].xyz : velocity.xyz), &sum[THERMO_HEAT_FLUX]);
    const double force2 = wide_dot(force.xyz, force.xyz);
    sum[THERMO_POWER] += wide_dot(force.xyz, velocity.xyz);
    sum[THERMO_SPEED2] += wide_dot(velocity.xyz, velocity.xyz);
    sum[THERMO_FORCE2] += force2;
    sum[THERMO_LARGEST_FORCE2] = fmax(sum[THERMO_LARGEST_FORCE2], force2);
}

#endif
