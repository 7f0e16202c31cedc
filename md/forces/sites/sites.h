/* Virtual sites: particles with no mass, which three parents place, and which hand their force on to them. */
#ifndef MD_FORCES_SITES_SITES_H
#define MD_FORCES_SITES_SITES_H

#include "md/forces/force_sum.h"
#include "md/model/topology.h"

/* Each `weights` is those of d2 and d3, the vectors from the first parent to the others. */
typedef struct {
    bool has_frame;
    float weights[2];
    float out_of_plane;
    float x_weights[2], y_weights[2];
    Vec3 in_frame;
} SiteCoeffs;

typedef struct {
    int count;
    const SiteCoeffs *coeffs; /* [type] */
    const MdBonded *sites;
    const uint32_t *first; /* [particle], and one past the end. */
    const int *children;   /* The sites that each is a parent of. */
} Sites;

/* A site's place, and the gradients of force . place by d2 and d3, which are those parents' shares of a force. */
typedef struct {
    Vec3 offset; /* From the first parent. */
    Vec3 share[2];
} SiteValue;

MD_INLINE Vec3 weighted(const float weights[2], const Vec3 d[2])
{
    return plus_scaled(scaled(d[0], weights[0]), weights[1], d[1]);
}

/* The force's torque turns the frame, whose x axis and xy plane follow the parents. */
MD_INLINE void add_frame(const SiteCoeffs *c, const Vec3 d[2], Vec3 force, SiteValue *value)
{
    const Vec3 along = weighted(c->x_weights, d), aside = weighted(c->y_weights, d), normal = cross(along, aside);
    const float per_length = 1 / sqrtf(dot(along, along));
    const Vec3 x = scaled(along, per_length), z = scaled(normal, 1 / sqrtf(dot(normal, normal))), y = cross(z, x);
    const Vec3 arm = plus_scaled(plus_scaled(scaled(x, c->in_frame.x), c->in_frame.y, y), c->in_frame.z, z);
    const Vec3 torque = cross(arm, force);
    const float roll = dot(torque, x) / dot(y, aside);
    const Vec3 by_along =
        scaled(plus_scaled(scaled(y, dot(torque, z)), -dot(torque, y) - roll * dot(x, aside), z), per_length);
    value->offset = plus(value->offset, arm);
    MD_UNROLL
    for (int k = 0; k < 2; k++)
        value->share[k] =
            plus_scaled(plus_scaled(value->share[k], c->x_weights[k], by_along), c->y_weights[k] * roll, z);
}

MD_INLINE SiteValue site_evaluate(const SiteCoeffs *c, const Vec3 d[2], Vec3 force)
{
    SiteValue value = {plus_scaled(weighted(c->weights, d), c->out_of_plane, cross(d[0], d[1])),
                       {plus_scaled(scaled(force, c->weights[0]), c->out_of_plane, cross(d[1], force)),
                        plus_scaled(scaled(force, c->weights[1]), c->out_of_plane, cross(force, d[0]))}};
    if (c->has_frame)
        add_frame(c, d, force, &value);
    return value;
}

/* Returns the first parent's position. */
MD_INLINE FixedPosition load_parents(const MdBonded *site, const FixedPosition *positions, const Particles *p,
                                     const Control *control, const Images *images, Vec3 d[2])
{
    const FixedPosition first = positions[p->slot_of[site->particle[1]]];
    MD_UNROLL
    for (int k = 0; k < 2; k++)
        d[k] = nearest_separation(&control->metric, images, positions[p->slot_of[site->particle[2 + k]]], first);
    return first;
}

/* After its parents' drift from `step`. */
MD_INLINE void place_site(const Sites *sites, const Particles *p, Control *control, const Images *images, int64_t step,
                          int index)
{
    const MdBonded site = sites->sites[index];
    const int slot = p->slot_of[site.particle[0]];
    Vec3 d[2];
    const FixedPosition parent = load_parents(&site, p->next_position, p, control, images, d);
    FixedPosition position = p->position[slot];
    const Vec3 move = transform(&control->to_fractions, true,
                                plus(nearest_separation(&control->metric, images, parent, position),
                                     site_evaluate(&sites->coeffs[site.type], d, vec3(0, 0, 0)).offset));
    position.x += whole_quanta(move.x * (float)control->per_quantum[0], 0);
    position.y += whole_quanta(move.y * (float)control->per_quantum[1], 0);
    position.z += whole_quanta(move.z * (float)control->per_quantum[2], 0);
    mark_move(p, control, step + 1, slot, p->next_position[slot] = position);
}

/* The first pass sets a site's force aside. */
MD_INLINE void take_site_force(const Sites *sites, const Particles *p, int index)
{
    const int slot = p->slot_of[sites->sites[index].particle[0]];
    p->spare[slot] = p->force[slot];
    p->force[slot].xyz = vec3(0, 0, 0);
}

/* In the second, each parent takes its shares. The virial moves with them. */
MD_INLINE ForceSum parent_forces(const Sites *sites, const Particles *p, const Control *control, const Images *images,
                                 Tally tally, int slot)
{
    const int particle = (int)p->built[slot].particle;
    ForceSum force_sum = zero_force_sum();
    for (uint32_t index = sites->first[particle]; index < sites->first[particle + 1]; index++) {
        const MdBonded site = sites->sites[sites->children[index]];
        const Vec3 force = p->spare[p->slot_of[site.particle[0]]].xyz;
        Vec3 d[2];
        load_parents(&site, p->position, p, control, images, d);
        const SiteValue value = site_evaluate(&sites->coeffs[site.type], d, force);
        const bool is_first = site.particle[1] == particle, is_second = site.particle[2] == particle;
        const Vec3 share = is_first    ? minus(force, plus(value.share[0], value.share[1]))
                           : is_second ? value.share[0]
                                       : value.share[1];
        force_sum.force = plus(force_sum.force, share);
        add_virial(&force_sum, tally, minus(is_first ? vec3(0, 0, 0) : is_second ? d[0] : d[1], value.offset), share);
    }
    return force_sum;
}

#endif
