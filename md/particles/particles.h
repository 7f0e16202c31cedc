/* The particles as kernels see them: in slots, sorted by cell at each list build.
 *
 * A position has two parts. The anchor, in double precision, says where the particle stood at the latest build. The
 * fixed position follows it from there in 32-bit fixed point, as a fraction of the box's edges. Positions wrap around
 * every dozen list radii or so, and do so in step with the box. The difference of two nearby positions is therefore
 * exact and is their nearest image, however large the box is and wherever it lies. */
#ifndef MD_PARTICLES_PARTICLES_H
#define MD_PARTICLES_PARTICLES_H

#include "md/math/real.h"

typedef struct MD_ALIGNED {
    uint32_t x, y, z;
    union { /* One load brings a neighbour's position, and what else the loop needs of it. */
        uint32_t payload;
        uint32_t type_charge; /* The species in the low bits; as a whole, the charge in fixed point. */
        uint32_t particle;    /* Its index in the model. */
    };
} FixedPosition;

MD_INLINE FixedPosition fixed_position(uint32_t x, uint32_t y, uint32_t z, uint32_t payload)
{
    const FixedPosition position = {x, y, z, {payload}};
    return position;
}

typedef struct {
    int count;                    /* Ghosts follow, on a rank. */
    FixedPosition *position;      /* With `type_charge`. */
    FixedPosition *next_position; /* A drift writes here, since other threads still read `position`. */
    FixedPosition *built;         /* The position at the latest build, with `particle`. */
    double (*anchor)[3];          /* Unwrapped fractions of the edges. */
    Vec4 *velocity;               /* w is 1/mass, or 0 for a particle that is frozen or moved. */
    Vec4 *force;                  /* w is the particle's energy, if that was tallied. */
    float *virial;                /* [6][count]: its virial, likewise. */
    Vec4 *spare;                  /* For a Langevin step's second velocities, and the forces on virtual sites. */

    /* NULL where the model has no use for them. */
    float *coulomb;        /* Its Coulomb energy, which force.w leaves out. */
    int *slot_of;          /* [particle] */
    Vec4 *magnetic;        /* q B from the other charges. */
    const uint32_t *roles; /* See roles.h. */
    float *heat_virial;    /* [3][3][count]: what the heat flux needs beside `virial`. */

    uint8_t *mark; /* How far it has moved since the latest build, as mark_move has it. */
} Particles;

/* What `velocity` and `position` do not tell of every particle, for the features that need it. */
typedef struct MD_ALIGNED {
    float mass;
    float charge; /* In the user's units. */
    float dof;    /* Its share of the degrees of freedom, while it is mobile. */
} Traits;

typedef uint64_t MarkOctet __attribute__((may_alias));

enum { SPECIES_MASK = 1023 };

MD_INLINE float fixed_charge(uint32_t type_charge)
{
    return (float)(int32_t)type_charge;
}

MD_INLINE int species_of(uint32_t type_charge)
{
    return (int)(type_charge & SPECIES_MASK);
}

/* A triangular matrix. For a box, x = xx a + xy b + xz c, y = yy b + yz c and z = zz c. */
typedef struct {
    float xx, yy, zz, xy, xz, yz;
} Metric;

MD_INLINE bool is_tilted(const Metric *m)
{
    return m->xy != 0 || m->xz != 0 || m->yz != 0;
}

MD_INLINE Vec3 transform(const Metric *m, bool tilted, Vec3 v)
{
    if (!tilted)
        return vec3(m->xx * v.x, m->yy * v.y, m->zz * v.z);
    return vec3(madd(m->xz, v.z, madd(m->xy, v.y, m->xx * v.x)), madd(m->yz, v.z, m->yy * v.y), m->zz * v.z);
}

/* From steps of `unit` along the edges to lengths. */
MD_INLINE double upright_volume(const double edge[3][3])
{
    return edge[0][0] * edge[1][1] * edge[2][2];
}

MD_INLINE Metric metric_of(const double edge[3][3], const double unit[3])
{
    const Metric m = {(float)(edge[0][0] * unit[0]), (float)(edge[1][1] * unit[1]), (float)(edge[2][2] * unit[2]),
                      (float)(edge[1][0] * unit[1]), (float)(edge[2][0] * unit[2]), (float)(edge[2][1] * unit[2])};
    return m;
}

/* From lengths to steps, of which `per_edge` make up an edge. One division serves for all. */
MD_INLINE Metric inverse_metric_of(const double edge[3][3], const double per_edge[3])
{
    const double per_volume = 1 / upright_volume(edge);
    const double b = edge[0][0] * edge[2][2] * per_volume, c = edge[0][0] * edge[1][1] * per_volume;
    const double x = edge[1][1] * edge[2][2] * per_volume * per_edge[0], y = b * per_edge[1];
    const Metric m = {(float)x,
                      (float)y,
                      (float)(c * per_edge[2]),
                      (float)(-edge[1][0] * b * x),
                      (float)((edge[1][0] * edge[2][1] * b - edge[2][0]) * c * x),
                      (float)(-edge[2][1] * c * y)};
    return m;
}

/* a - b */
MD_INLINE Vec3 separation(const Metric *metric, bool tilted, FixedPosition a, FixedPosition b)
{
    return transform(metric, tilted,
                     vec3((float)(int32_t)(a.x - b.x), (float)(int32_t)(a.y - b.y), (float)(int32_t)(a.z - b.z)));
}

/* How far a particle has moved since the latest build, in quanta. */
MD_INLINE void position_offset(FixedPosition position, FixedPosition built, int32_t offset[3])
{
    offset[0] = (int32_t)(position.x - built.x);
    offset[1] = (int32_t)(position.y - built.y);
    offset[2] = (int32_t)(position.z - built.z);
}

/* In a box narrower than the lists' reach, positions wrap around only after 2, 4, 8, ... copies of it. A list entry
 * then holds the neighbour's slot in its low bits, and above them which copy along each axis. */
typedef struct {
    bool any;
    uint32_t slot_mask;
    int shift[3], bits[3];
} Images;

MD_INLINE uint32_t image_field(const Images *images, int axis, uint32_t image)
{
    return (image & ((1U << images->bits[axis]) - 1)) << images->shift[axis];
}

MD_INLINE uint32_t image_offset(const Images *images, int axis, uint32_t entry)
{
    return images->bits[axis] ? entry >> images->shift[axis] << (32 - images->bits[axis]) : 0;
}

MD_INLINE FixedPosition position_in_image(const Images *images, FixedPosition position, uint32_t entry)
{
    position.x += image_offset(images, 0, entry);
    position.y += image_offset(images, 1, entry);
    position.z += image_offset(images, 2, entry);
    return position;
}

MD_INLINE FixedPosition listed_position(const Images *images, const FixedPosition *positions, uint32_t entry)
{
    return images->any ? position_in_image(images, positions[entry & images->slot_mask], entry) : positions[entry];
}

/* A difference of positions, to the nearest copy. */
MD_INLINE int32_t nearest_quanta(const Images *images, int axis, uint32_t difference)
{
    return (int32_t)(difference << images->bits[axis]) >> images->bits[axis];
}

MD_INLINE Vec3 nearest_separation(const Metric *metric, const Images *images, FixedPosition a, FixedPosition b)
{
    return transform(metric, true,
                     vec3((float)nearest_quanta(images, 0, a.x - b.x), (float)nearest_quanta(images, 1, a.y - b.y),
                          (float)nearest_quanta(images, 2, a.z - b.z)));
}

/* The entry under which the neighbour lists `slot` in turn. */
MD_INLINE uint32_t reverse_entry(const Images *images, int slot, uint32_t entry)
{
    uint32_t reverse = (uint32_t)slot;
    for (int axis = 0; images->any && axis < 3; axis++)
        reverse |= image_field(images, axis, 0U - (entry >> images->shift[axis]));
    return reverse;
}

#endif
