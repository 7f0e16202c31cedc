/* The sums behind md_measure_profile. */
#ifndef MD_OBSERVE_PROFILE_H
#define MD_OBSERVE_PROFILE_H

#include "md/particles/arrays.h"
#include "md/particles/control.h"

typedef struct {
    int axis, bins;
    bool is_periodic;
    ArrayId traits;
} Profile;

enum {
    BIN_COUNT,
    BIN_DOF,
    BIN_MASS,
    BIN_MOBILE_MASS,
    BIN_MOMENTUM,
    BIN_TWICE_KINETIC = BIN_MOMENTUM + 3,
    BIN_TERMS,                  /* Each particle adds to those before this. */
    BIN_BOX_VOLUME = BIN_TERMS, /* The whole box's. */
    BIN_BOX_LENGTH,
    BIN_SUMS
};

/* -1 for a particle beyond the box along an open axis. */
MD_INLINE int bin_of(const Profile *profile, const Particles *p, const Control *control, int slot)
{
    double all[3];
    present_fraction(p, control, slot, all);
    double fraction = profile->axis == 0 ? all[0] : profile->axis == 1 ? all[1] : all[2];
    fraction -= profile->is_periodic ? floor(fraction) : 0;
    return fraction >= 0 && fraction <= 1 ? (int)wide_clamp(fraction * profile->bins, 0, profile->bins - 1.0) : -1;
}

/* A virtual site counts for nothing. */
MD_INLINE void bin_terms(Traits traits, Vec4 velocity, float terms[BIN_TERMS])
{
    const float mobile_mass = velocity.w > 0 ? traits.mass : 0;
    terms[BIN_COUNT] = traits.mass > 0;
    terms[BIN_DOF] = velocity.w > 0 ? traits.dof : 0;
    terms[BIN_MASS] = traits.mass;
    terms[BIN_MOBILE_MASS] = mobile_mass;
    store_vector(scaled(velocity.xyz, mobile_mass), &terms[BIN_MOMENTUM]);
    terms[BIN_TWICE_KINETIC] = mobile_mass * dot(velocity.xyz, velocity.xyz);
}

MD_INLINE void note_box(const Profile *profile, const Control *control, double sums[BIN_SUMS])
{
    const double(*edge)[3] = control->baths.edge;
    sums[BIN_BOX_VOLUME] = upright_volume(edge);
    sums[BIN_BOX_LENGTH] = edge[profile->axis][profile->axis];
}

#endif
