/* What the present stage does with a particle, in one word: the axes along which it is frozen, its thermostat, its
 * move, and the external energies and springs that act on it. */
#ifndef MD_PARTICLES_ROLES_H
#define MD_PARTICLES_ROLES_H

#include "md/particles/particles.h"

/* Where each field begins. The first two hold a number, from 1, and the others a bit for each. */
enum { THERMOSTAT_FIELD = 3, MOVE_FIELD = 7, EXTERNAL_FIELD = 11, SPRING_FIELD = 19, NUMBER_MASK = 15 };

/* A zeroed one is everyone's. */
typedef struct {
    uint32_t mask, bits;
} Role;

MD_INLINE Role numbered_role(int field, int k)
{
    const Role role = {(uint32_t)NUMBER_MASK << field, (uint32_t)(k + 1) << field};
    return role;
}

MD_INLINE Role flagged_role(int field, int k)
{
    const Role role = {1U << (field + k), 1U << (field + k)};
    return role;
}

MD_INLINE Role spring_role(int spring, int end)
{
    return flagged_role(SPRING_FIELD, 2 * spring + end);
}

MD_INLINE bool has_role(const Particles *p, Role role, int64_t slot)
{
    return !role.mask || (p->roles[slot] & role.mask) == role.bits;
}

/* -1 for none. */
MD_INLINE int number_in(uint32_t roles, int field)
{
    return (int)(roles >> field & NUMBER_MASK) - 1;
}

MD_INLINE unsigned free_axes(const Particles *p, int slot)
{
    return p->roles ? ~p->roles[slot] & 7 : 7;
}

/* The components along a set of axes, and zeros for the rest. */
MD_INLINE Vec3 along_axes(unsigned axes, Vec3 v)
{
    return vec3(axes & 1 ? v.x : 0, axes & 2 ? v.y : 0, axes & 4 ? v.z : 0);
}

#endif
