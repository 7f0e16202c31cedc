/* What the parts of the prmtop reader share. */
#ifndef IO_AMBER_READING_H
#define IO_AMBER_READING_H

#include <math.h>

#include "io/amber/sections.h"
#include "md/model/model.h"

/* Places in POINTERS, by AMBER's names. */
enum {
    NATOM = 0,
    NTYPES = 1,
    NBONH = 2,
    NTHETH = 4,
    NPHIH = 6,
    NNB = 10,
    NRES = 11,
    NBONA = 12,
    NTHETA = 13,
    NPHIA = 14,
    NUMBND = 15,
    NUMANG = 16,
    NPTRA = 17,
    NPHB = 19,
    IFPERT = 20,
    IFCAP = 29,
    LEAST_POINTERS
};

#define DEGREES_PER_RADIAN (180 / M_PI)

/* A row of a list of bonded terms. */
typedef struct {
    MdBonded item;    /* With the file's type, from 0. */
    bool is_improper; /* Of a dihedral. */
    bool has_pair;    /* Likewise: its ends are a 1-4 pair. */
    const char *section;
    int64_t index; /* Of its first value there. */
} Row;

typedef struct {
    int64_t count;
    Row *rows;
} Rows;

typedef struct {
    SectionFile file;
    MdModel *model;
    bool is_chamber;
    double kcal; /* 1 kcal/mol in the model's units. */
    const int32_t *pointers;
    const int32_t *lj_type; /* [atom], from 1. */
    const int32_t *lj_index;
    Rows dihedrals;

    /* Private to items.c. */
    int64_t item_room[MD_TOPOLOGY_KINDS], type_room[MD_TOPOLOGY_KINDS];
    int32_t *known_types[MD_TOPOLOGY_KINDS];
} Reading;

/* In the order in which they run. */
bool read_atoms(Reading *reading);
bool read_bonds(Reading *reading);
bool read_species(Reading *reading);
bool read_lennard_jones(Reading *reading);
bool read_angles(Reading *reading);
bool read_torsions(Reading *reading);
bool read_cmaps(Reading *reading);
bool add_extra_points(Reading *reading);
bool read_exceptions(Reading *reading);

/* In place of the last two, for a file that was converted from OpenMM. */
bool is_converted(const Reading *reading);
bool read_converted(Reading *reading);

/* A and B of A/r^12 - B/r^6 between two atoms, in the model's units, from a table of LENNARD_JONES_ACOEF's shape. */
typedef struct {
    const double *a, *b;
} LjTable;
bool read_lj_table(Reading *reading, const char *a_name, const char *b_name, LjTable *table);
void lj_between(const Reading *reading, LjTable table, int32_t first, int32_t second, double *a, double *b);

/* How a section lists its rows: each is `size` atoms and a type. */
typedef struct {
    const char *section;
    int64_t count;
    int size, type_count;
    bool counts_from_one; /* Otherwise an atom is three times its index, and its sign is a mark. */
} RowList;

/* Appends to `rows`, which are to be released with free() either way. */
bool read_rows(Reading *reading, RowList list, Rows *rows);

bool has_extra_point(const Reading *reading, const MdBonded *item, int size);

/* Adds an item to the system, with the type that has these coefficients, which is made if there is none yet. */
bool add_item(Reading *reading, MdBondedKind kind, MdBonded item, const MdBondedCoeffs *coeffs);

/* Gives each term the style that its types share, or MD_HYBRID. */
void settle_styles(MdModel *model);

#endif
