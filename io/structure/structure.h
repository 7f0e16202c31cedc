/* The particles of a run, as text files hold them. */
#ifndef IO_STRUCTURE_STRUCTURE_H
#define IO_STRUCTURE_STRUCTURE_H

#include "io/structure/type_tables.h"
#include "md/model/units.h"

typedef enum { STRUCTURE_DATA, STRUCTURE_XYZ, STRUCTURE_TRAJECTORY, STRUCTURE_CHECKPOINT } StructureFormat;

typedef struct {
    StructureFormat format;
    /* Species of a data file are its types, named by their labels or else "1", "2", ...; those of an XYZ file are its
     * names in order of first use. A mass that the file does not give is 0, and an element "". */
    MdSystem system;
    bool has_box;      /* Otherwise the box is one around the particles. */
    bool has_boundary; /* Whether the file says which edges are periodic. */
    bool has_velocities;
    TypeTables types;
    bool has_foreign_energies;             /* The file says `real` and is read as `metal`, or the reverse. */
    bool guesses_element[MD_MAX_SPECIES];  /* From a name such as "CU" or "29". */
    bool drops_images[3];                  /* Along an edge that is not periodic, an image flag was not 0. */
    uint64_t *fixed;                       /* By `move_mask`: a bit for each particle of all ranks; NULL if none is. */
    int64_t fixed_bits, partly_fixed_line; /* The latter has a particle that is fixed along some axes only, or is 0. */
} Structure;

typedef struct {
    MdUnitSystem units;
    const char *atom_style;  /* NULL unless the user gave one. */
    MdComm *comm;            /* If not NULL, all ranks read the file, and each keeps its slice. */
    bool is_bounded[3];      /* The edges that the user has made open or reflecting. */
    bool ignores_velocities; /* Their units then do not matter. */
    bool overrules_units;    /* The user has said that the file is in `units`, whatever it says itself. */
} StructureOptions;

/* XYZ or LAMMPS data, told apart by content, into a zeroed structure that needs structure_free either way. */
bool structure_read_text(const char *path, StructureOptions options, Structure *structure, MdError *warnings,
                         MdError *err);
void structure_free(Structure *structure);

/* An open box, for particles that came with none. */
bool structure_box_around(MdSystem *system, MdUnitSystem units, MdError *err);

/* Those that the first two lines of a text file name, as ours and LAMMPS's do. */
MdUnitSystem structure_noted_units(const char *path, MdUnitSystem otherwise);

/* Ends a message that names what several ranks cannot simulate. */
#define ONE_RANK_ONLY "cannot be divided among ranks; run it with plain mdrun, or on one rank"

/* For a file with bonded interactions of this kind, which several ranks cannot hold. Returns false. */
bool structure_refuse_bonded(const char *path, MdBondedKind kind, MdError *err);

/* Extended XYZ, unless `path` ends in ".data", ".pdb", ".gro" or ".rst7". The file appears whole or not at all.
 * `types`, which only a data file holds, and `force` and `is_fixed`, which only XYZ holds, may be NULL. */
bool structure_write(const char *path, const MdSystem *system, const TypeTables *types, const double (*force)[3],
                     const uint8_t *is_fixed, MdUnitSystem units, MdError *err);

/* A mask that fixes none of the system's particles yet. */
bool structure_allocate_mask(Structure *structure, MdError *err);

static inline int structure_mask_words(const Structure *structure)
{
    return (int)(structure->fixed_bits / 64 + 1);
}

static inline void structure_fix(Structure *structure, int64_t place)
{
    structure->fixed[place / 64] |= (uint64_t)1 << place % 64;
}

/* Whether the file's mask fixes the particle at this place among those of all ranks, or of copies that follow them. */
static inline bool structure_fixes(const Structure *structure, int64_t place)
{
    place %= structure->fixed_bits;
    return structure->fixed[place / 64] >> place % 64 & 1;
}

bool structure_names_data_file(const char *path);

/* Whether that format can hold the system. */
bool structure_can_write(const char *path, const MdSystem *system, const TypeTables *types, MdUnitSystem units,
                         MdError *err);

#endif
