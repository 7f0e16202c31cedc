/* The particles as kernels see them: in slots, sorted by cell at each list build.
 *
 * A position has two parts. The anchor, in double precision, says where the particle stood at the latest build. The
 * site follows it from there in 32-bit fixed point, as a fraction of the box's edges. Sites wrap around every dozen
 * list radii or so, and do so in step with the box. The difference of two nearby sites is therefore exact and is
 * their nearest image, however large the box is and wherever it lies. */
#ifndef MD_KERNEL_PARTICLES_H
#define MD_KERNEL_PARTICLES_H

#include "md/physics/real.h"

typedef struct MD_ALIGNED {
    uint32_t x, y, z;
    uint32_t tag;
} Site;

typedef struct {
    int count;           /* Ghosts follow, in a team. */
    Site *site;          /* The tag holds the species and the charge. */
    Site *next_site;     /* A drift writes here, since other threads still read `site`. */
    Site *built;         /* The site at the latest build; the tag is the particle's place in the model. */
    double (*anchor)[3]; /* Unwrapped fractions of the edges. */
    Vec4 *velocity;      /* w is 1/mass, or 0 for a frozen particle. */
    Vec4 *force;         /* w is the particle's share of the energy, if that was tallied. */
    float *virial;       /* [6][count]: its share of the virial, likewise. */
    float *coulomb;      /* Its share of the Coulomb energy, which force.w leaves out. NULL without one. */
    int *slot_of;        /* [particle]. NULL without molecules. */
    Vec4 *magnetic;      /* q B from the other charges. Like the next, NULL without `lienard-wiechert`. */
    float (*signal)[6];  /* [particle]: as in MdState. */
    uint8_t *mark;       /* How far it has moved since the latest build, as mark_move has it. */
} Particles;

typedef uint64_t MarkOctet __attribute__((may_alias));

enum { SPECIES_MASK = 1023 };

/* In a team, this bit of a built site's tag marks a particle outside the thermostat's group. */
#define OUTSIDER 0x80000000U

MD_INLINE uint32_t particle_of(Site built)
{
    return built.tag & ~OUTSIDER;
}

MD_INLINE float tag_charge(uint32_t tag)
{
    return (float)(int32_t)tag;
}

MD_INLINE int species_of(uint32_t tag)
{
    return (int)(tag & SPECIES_MASK);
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
MD_INLINE Metric metric_of(const double edge[3][3], const double unit[3])
{
    const Metric m = {(float)(edge[0][0] * unit[0]), (float)(edge[1][1] * unit[1]), (float)(edge[2][2] * unit[2]),
                      (float)(edge[1][0] * unit[1]), (float)(edge[2][0] * unit[2]), (float)(edge[2][1] * unit[2])};
    return m;
}

/* From lengths to steps, of which `per_edge` make up an edge. One division serves for all. */
MD_INLINE Metric inverse_metric_of(const double edge[3][3], const double per_edge[3])
{
    const double per_volume = 1 / (edge[0][0] * edge[1][1] * edge[2][2]);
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
MD_INLINE Vec3 separation(const Metric *metric, bool tilted, Site a, Site b)
{
    return transform(metric, tilted,
                     vec3((float)(int32_t)(a.x - b.x), (float)(int32_t)(a.y - b.y), (float)(int32_t)(a.z - b.z)));
}

/* How far a particle has moved since the latest build, in quanta. */
MD_INLINE void site_offset(Site site, Site built, int32_t offset[3])
{
    offset[0] = (int32_t)(site.x - built.x);
    offset[1] = (int32_t)(site.y - built.y);
    offset[2] = (int32_t)(site.z - built.z);
}

/* In a box narrower than the lists' reach, sites wrap around only after 2, 4, 8, ... copies of it. A list entry then
 * holds the neighbour's slot in its low bits, and above them which copy along each axis. */
typedef struct {
    bool any;
    uint32_t slot_mask;
    int shift[3], bits[3];
} Copies;

MD_INLINE uint32_t copy_field(const Copies *copies, int axis, uint32_t copy)
{
    return (copy & ((1U << copies->bits[axis]) - 1)) << copies->shift[axis];
}

MD_INLINE uint32_t copy_offset(const Copies *copies, int axis, uint32_t entry)
{
    return copies->bits[axis] ? entry >> copies->shift[axis] << (32 - copies->bits[axis]) : 0;
}

MD_INLINE Site site_in_copy(const Copies *copies, Site site, uint32_t entry)
{
    site.x += copy_offset(copies, 0, entry);
    site.y += copy_offset(copies, 1, entry);
    site.z += copy_offset(copies, 2, entry);
    return site;
}

MD_INLINE Site listed_site(const Copies *copies, const Site *sites, uint32_t entry)
{
    return copies->any ? site_in_copy(copies, sites[entry & copies->slot_mask], entry) : sites[entry];
}

/* A difference of sites, to the nearest copy. */
MD_INLINE int32_t nearest_quanta(const Copies *copies, int axis, uint32_t difference)
{
    return (int32_t)(difference << copies->bits[axis]) >> copies->bits[axis];
}

MD_INLINE Vec3 nearest_separation(const Metric *metric, const Copies *copies, Site a, Site b)
{
    return transform(metric, true,
                     vec3((float)nearest_quanta(copies, 0, a.x - b.x), (float)nearest_quanta(copies, 1, a.y - b.y),
                          (float)nearest_quanta(copies, 2, a.z - b.z)));
}

/* The entry under which the neighbour lists `slot` in turn. */
MD_INLINE uint32_t reverse_entry(const Copies *copies, int slot, uint32_t entry)
{
    uint32_t reverse = (uint32_t)slot;
    for (int axis = 0; copies->any && axis < 3; axis++)
        reverse |= copy_field(copies, axis, 0U - (entry >> copies->shift[axis]));
    return reverse;
}

#endif
