/* From validated settings to the model, one part at a time.
 *
 * A builder skips what is broken, or rests on something that failed, and reports all else that it can find. Defaults
 * that depend on other settings are written back into the tree, so that the filled-in input shows them.
 *
 * Ranks stop talking at the first problem, so a builder that needs the other ranks then stops, and adds none. */
#ifndef IO_INPUT_BUILD_BUILDER_H
#define IO_INPUT_BUILD_BUILDER_H

#include "io/input/input.h"
#include "io/input/syntax/files.h"
#include "io/structure/structure.h"

typedef struct {
    double mass, charge;
} ParticleKind;

typedef struct {
    Setting *root;
    MdModel *model;
    MdComm *comm;
    FileList files;
    Structure structure;                       /* What the structure file said beside its particles. */
    bool uses_file_coeffs[COEFFS_TABLE_COUNT]; /* Which of its tables a term took. */
    double potential_mass[MD_MAX_SPECIES];     /* From an EAM file, or 0. */
    ParticleKind emitted[MD_MAX_SPECIES];      /* For the species that emitters add. */
    bool *is_left_out;       /* [md_pair_index]: whether an entry says `none`. NULL if no entry does. */
    const uint8_t *is_fixed; /* The members of the group that the file's mask makes, or NULL. */
    int site_species;        /* That of the key `tip4p`, or -1. */
    bool has_particles, has_terms, has_groups; /* Whether those builders succeeded. */
    MdError *warnings, *err;
} Builder;

/* The parts of validation that go by a term's style. They read no file. */
void validate_pair_coeffs(Setting *root, MdError *err);
void validate_bonded_coeffs(Setting *root, MdError *err);
void validate_externals(Setting *root, MdError *err);

/* In the order in which they run. */
bool suits_ranks(Builder *builder);
bool build_particles(Builder *builder);
void check_turned_boundary(Builder *builder);
void build_electric(Builder *builder);
void build_electrons(Builder *builder);
bool prepare_water_sites(Builder *builder);
bool build_emitters(Builder *builder);
bool build_terms(Builder *builder);
bool build_masses_and_charges(Builder *builder);
void review_charges(Builder *builder);
void check_uncovered_pairs(Builder *builder);
bool build_molecules(Builder *builder);
void build_hydrogen_mass(Builder *builder);
void check_many_body_weights(Builder *builder);
bool build_copies(Builder *builder);
bool add_water_sites(Builder *builder, bool has_molecules);
bool add_emitted_particles(Builder *builder);
bool build_groups(Builder *builder);
void build_stages(Builder *builder);
void check_starting_speeds(Builder *builder);
void build_output(Builder *builder, OutputSettings *output);

bool has_emitters(const Builder *builder);
bool has_topology(const Builder *builder);

/* The particles and their force field, all but the cutoffs. */
bool build_from_topology(Builder *builder, Setting *topology);

/* No particles, in a cube around the emitters. */
bool build_empty_system(Builder *builder);

/* 0 in units that have no speed of light. */
double fraction_of_light_speed(const Builder *builder, const double velocity[3]);

/* Beside a `largest` charge, one up to this size is what rounding has left of a 0. */
double charge_dust(const Builder *builder, double largest);

/* Parts of build_stages. */
void build_drives(Builder *builder, const Setting *setting, MdStage *stage);
void build_thermostats(Builder *builder, const Setting *setting, MdStage *stage);
void check_thermostats_act(Builder *builder, const Setting *setting, const MdStage *stage);
void build_barostat(Builder *builder, Setting *setting, MdStage *stage);
void build_pressure_target(Builder *builder, Setting *owner, const double strain_rate[6], MdPressureTarget *target);

/* Refuses a set of axes that the box's orientation would make another. */
void check_turned_axes(Builder *builder, const Setting *setting, unsigned axes);

/* Refuses a strain or a target pressure that the box's orientation would put on other axes. */
void check_turned_stage(Builder *builder, const Setting *setting, const MdStage *stage);

/* Gives the system's species the input's names, order and elements. */
bool build_species(Builder *builder);

/* Fills `term->pairs`, from `coeffs` or from the data file. */
bool build_pairs(Builder *builder, Setting *setting, MdTerm *term);

/* Parts of build_molecules. Constraints rest on the terms. */
bool refuse_missing_style(Builder *builder, MdBondedKind kind);
bool build_bonded_term(Builder *builder, MdBondedKind kind, const Setting *setting);
bool build_weighted_pairs(Builder *builder); /* The 1-4 pairs of `charmm` dihedrals. */
void build_constraints(Builder *builder, const Setting *setting);
bool hold_hydrogens(Builder *builder, const Setting *setting, bool holds_hydrogens, bool holds_water);

/* Whether a type has a length or an angle to be held at. If not, `setting` gets the blame. */
bool can_hold_type(Builder *builder, const Setting *setting, MdBondedKind kind, int type);

/* Lengthens a list by so many items, and its coefficients by so many types. The caller raises the counts. */
bool make_room_in_topology(Builder *builder, MdBondedKind kind, int64_t items, int types);

/* Refuses a table of the structure file that is marked as another style than LAMMPS's `style`, or in other units. */
bool check_file_coeffs(Builder *builder, const Setting *setting, int kind, const char *style);
/* The same for a pair term, whose switch may make it one of LAMMPS's CHARMM styles. */
bool check_pair_mark(Builder *builder, const Setting *setting, const MdTerm *term, const char *style);
/* Whether a row of Pair Coeffs ends in CHARMM's epsilon and sigma for 1-4 pairs. */
bool has_one_four_columns(const Builder *builder, const MdTerm *term, const CoeffsRow *row);
/* Without the key `tip4p`, the charges of a file for that style are misplaced, wherever the coefficients come from. */
void check_three_site_water(Builder *builder);
Origin origin_of_row(const Builder *builder, const CoeffsRow *row);

/* Hands over the structure file's labels, and those of its coefficients that the model took. */
TypeTables take_used_types(Builder *builder);

/* A bond's r0 or an angle's theta0, or 0 if its style has no such resting value. */
double resting_value(const MdModel *model, MdBondedKind kind, int type);

/* The type that a setting names by number or label; -1, and an error, if there is none. */
int find_bonded_type(Builder *builder, MdBondedKind kind, const Setting *name);

/* The species that a setting names; -1, and an error, if there is none. */
int find_species(Builder *builder, const Setting *name);

/* The members of the group that the key `group` of `owner` names; NULL, for everyone, if it names none. */
const uint8_t *find_members(Builder *builder, const Setting *owner);

const uint8_t *members_named(Builder *builder, const Setting *name);

/* Whether a particle is in both. The result is the same on all ranks. */
bool groups_overlap(Builder *builder, const uint8_t *first, const uint8_t *second);

/* Whether a constraint holds any member. */
bool has_constrained_member(const Builder *builder, const uint8_t *member);

/* The set of axes that letters such as "xy" name; 0, and an error, if they are none. */
unsigned read_axis_letters(Builder *builder, const Setting *letters);

bool is_periodic_axis(const Builder *builder, int axis); /* True while the box is not known. */

/* Whether an optional top-level key is valid or truly absent, as opposed to broken or misspelled. */
bool is_sound(const Builder *builder, const char *name);

/* Reports each entry of a list whose `name` an earlier one has. */
bool check_names_differ(const Setting *list, MdError *err);

/* Reports each of `names`, which end with NULL, that `group` has. */
void refuse_members(Builder *builder, const Setting *group, const char *const *names, const char *reason);

/* Each adds a member unless `group` has it. */
bool fill_real(Builder *builder, Setting *group, const char *name, double value);
bool fill_text(Builder *builder, Setting *group, const char *name, const char *text);

#endif
