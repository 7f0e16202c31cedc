/* What the writers of text formats share. */
#ifndef IO_STRUCTURE_WRITERS_H
#define IO_STRUCTURE_WRITERS_H

#include "io/structure/formats.h"

/* Which columns a file needs, which rests on the particles of all ranks. */
typedef struct {
    bool has_masses;   /* Every particle has one of its own. */
    bool knows_masses; /* Or else one from its element. */
    bool has_charges, has_molecules;
    bool has_plain_ids; /* They run from 1 to N. */
    int64_t id_shift;   /* XYZ ids may start at 0, but LAMMPS's may not. */
} Contents;

bool writer_find_contents(const MdSystem *system, MdUnitSystem units, Contents *contents, MdError *err);

/* The species' element, or NULL. */
const char *writer_element(const MdSpecies *species);

/* NULL if the system has no names, or the particle was emitted. */
static inline const MdAtomName *writer_atom_name(const MdSystem *system, int64_t k)
{
    return system->names && system->names[k].atom[0] ? &system->names[k] : NULL;
}

/* The element's mass, or 0. */
double writer_standard_mass(const MdSpecies *species, MdUnitSystem units);

/* These numbers read back to the same bits. A vector and a name come after a space. */
void writer_put_vector(FILE *stream, const double v[3]);
void writer_put_number(FILE *stream, const char *before, double value);
void writer_put_name(FILE *stream, const char *name);

/* What a frame may hold beside its system, in the same units and axes. Each array may be NULL. */
typedef struct {
    bool has_velocities, has_time;
    bool keeps_images; /* In the formats that otherwise bring molecules into the box. */
    int64_t step;
    double time;
    const int32_t (*image)[3];
    const double (*force)[3];
    const double *energy;
    const double (*stress)[6]; /* As in a trajectory: xx, yy, zz, xy, xz, yz, as pressure times volume. */
    const uint8_t *is_fixed;
} FrameFields;

bool xyz_write_frame(FILE *stream, const MdSystem *system, const FrameFields *fields, MdUnitSystem units, MdError *err);

#endif
