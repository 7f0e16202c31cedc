/* A LAMMPS data file as it is being read. data_file.c walks the sections and hands each row to a function below. */
#ifndef IO_STRUCTURE_DATA_FILE_H
#define IO_STRUCTURE_DATA_FILE_H

#include "io/structure/formats.h"
#include "io/structure/particle_list.h"

/* What the header counts. The last follows from the atom types. */
typedef enum {
    DATA_ATOMS,
    DATA_BONDS,
    DATA_ANGLES,
    DATA_DIHEDRALS,
    DATA_IMPROPERS,
    DATA_ATOM_TYPES,
    DATA_BOND_TYPES,
    DATA_ANGLE_TYPES,
    DATA_DIHEDRAL_TYPES,
    DATA_IMPROPER_TYPES,
    DATA_TYPE_PAIRS,
    DATA_COUNT_KINDS
} DataCount;

typedef struct AtomStyle AtomStyle;
typedef struct DataFile DataFile;

/* `begin` and `finish` may be NULL. `begin` sees the heading in the file's `row`. */
typedef struct {
    const char *heading;
    DataCount rows;
    bool (*begin)(DataFile *file);
    bool (*read_row)(DataFile *file);
    bool (*finish)(DataFile *file);
} DataSection;

struct DataFile {
    TextReader *reader;
    StructureOptions options;
    Structure *structure;
    MdError *warnings;

    int64_t counts[DATA_COUNT_KINDS];
    const DataSection *section;
    TextRow row;
    uint8_t *is_listed; /* Which types, pairs or atoms the section has had a row for. */

    bool has_labels, has_named_masses;
    bool rows_name_style; /* Those of the current Coeffs, as under `hybrid`. */
    double type_mass[MD_MAX_SPECIES];

    const AtomStyle *style;
    int atom_columns; /* 0 until the first row of Atoms. */
    ParticleList particles;
};

/* data_header.c. It reads from line 1 and stops with the first row that is not of the header in `row`. */
bool data_read_header(DataFile *file);
const char *data_count_name(DataCount count);
bool data_refuse_cmap(DataFile *file); /* Returns false. */

/* data_types.c. Refuses a second row for the same type, pair or atom, which has `place` among the section's rows. */
bool data_list_once(DataFile *file, int64_t place, const char *what);

/* The species that a type's number or label stands for: the first gives -1 where the second fails. */
int data_find_type(const DataFile *file, const char *word);
bool data_read_type(DataFile *file, const char *word, int *species);
bool data_read_label(DataFile *file);
bool data_begin_masses(DataFile *file);
bool data_read_mass(DataFile *file);

/* For a row of labels of any kind. `holder` is the type that has the row's label so far, or -1. */
bool data_check_label_row(DataFile *file);
bool data_claim_label(DataFile *file, int type, int holder);

/* data_bonded.c. The kind is that which the current section is about. */
MdBondedKind data_bonded_kind(const DataFile *file);
bool data_read_bonded_type(DataFile *file, const char *word, int *type);
bool data_read_bonded_label(DataFile *file);
bool data_read_bonded(DataFile *file);

/* data_coeffs.c */
bool data_begin_coeffs(DataFile *file);
bool data_read_coeffs(DataFile *file);

/* data_atoms.c */
bool data_begin_atoms(DataFile *file);
bool data_read_atom(DataFile *file);
bool data_finish_atoms(DataFile *file);
bool data_read_velocity(DataFile *file);

/* The particle whose id is `word`, or -1. It fails if that is no id at all. */
bool data_find_atom(DataFile *file, const char *word, int64_t *particle);

#endif
