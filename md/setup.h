/* All that a model's features have declared: forces, arrays, tables, operations, sums, columns and faults. The driver
 * and the back ends walk these lists, and know no feature by name.
 *
 * A declaration that fails puts the cause in `err`, and returns NULL or a harmless id; setup_build then fails. */
#ifndef MD_SETUP_H
#define MD_SETUP_H

#include "md/forces/coulomb/charges.h"
#include "md/forces/force.h"
#include "md/forces/pair/pair.h"
#include "md/forces/sites/sites.h"
#include "md/integrate/constraints/constraints.h"
#include "md/integrate/coupling.h"
#include "md/integrate/step_plan.h"
#include "md/md.h"
#include "md/model/scales.h"
#include "md/neighbors/specials.h"
#include "md/observe/flux.h"
#include "md/observe/profile.h"
#include "md/observe/thermo_sums.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Setup Setup;

/* Constant numbers that kernels read. A GPU gets a copy, and its kernels a pointer to that. */
typedef struct {
    const void **pointer; /* The member of some struct that points to it. */
    size_t bytes;         /* 0 for a further pointer into the table before. */
} Table;

typedef struct Column Column;
struct Column {
    MdColumn heading;
    double (*read)(const MdSimulation *sim, const Column *column); /* In the user's units, from `sim->sums`. */
    int index;     /* For the reader: of a force, or of a declared sum. */
    double factor; /* Likewise. */
    enum { COUNTS_NOWHERE, COUNTS_AS_POTENTIAL, COUNTS_AS_CONSERVED } counts;
    const void *subject; /* For the reader: a name or a group of the model. */
};

typedef struct {
    StepKind kind;
    void *data;
    void (*configure)(void *data, const Setup *setup, const MdStage *stage); /* As each stage begins; may be NULL. */
} Bath;

enum { MAX_TABLES = 8 * MD_MAX_TERMS + 40, MAX_FAULTS = MD_MAX_TERMS + MD_MAX_EXTERNALS + 8 };

/* It points into itself, so it must stay where it is. */
struct Setup {
    const MdModel *model;
    Scales scales;
    MdError *err;

    ForceNeeds needs; /* Of all features together. */
    ArrayTable arrays;
    int force_count, table_count, bath_count, sum_count, column_count, fault_count;
    Force forces[MAX_FORCES];
    Table tables[MAX_TABLES];
    Bath baths[MAX_BATHS];
    Summed summed[MAX_DECLARED_SUMS];
    Column columns[MD_MAX_COLUMNS - MD_FIXED_COLUMNS];
    const char *faults[MAX_FAULTS];

    /* What several features share. */
    Coulomb coulomb;
    CoulombPlan coulomb_plan;
    Specials specials;
    const bool *const *is_inert; /* The table of the species that feel only charges; NULL unless some do. */
    Clusters clusters;
    Sites sites;
    Flux flux;
    Profile profile;
    Traits *traits; /* [particle]; NULL unless something needs them. */
    Tail *tails;    /* [md_pair_index], for one pair of particles; NULL if no term has a tail. */

    /* Of the present stage. */
    Integrator integrator;
    Coupling coupling;
};

void setup_free(Setup *setup);

/* Adds to what all features need. declare_force does it too. */
void declare_needs(Setup *setup, ForceNeeds needs);

/* Forces act in the order in which they are declared. Returns `data_bytes` zeroed bytes, which become its `data`. */
void *declare_force(Setup *setup, Force force, size_t data_bytes);

/* Likewise for an operation that follows the closing kick. */
void *declare_bath(Setup *setup, Bath bath, size_t data_bytes);

/* Arrays of one name are one array, the widest. The second function is for those that Particles points to. */
ArrayId declare_array(Setup *setup, ArraySpec spec);
void declare_named_array(Setup *setup, ArrayId id, ArraySpec spec);

/* Points a member of a force's data, or of the setup, at `count` zeroed items, and returns them. */
#define DECLARE_TABLE(setup, member, count) declare_table(setup, (const void **)&(member), count, sizeof *(member))
void *declare_table(Setup *setup, const void **pointer, int64_t count, size_t item_bytes);
/* Registers a second pointer into the latest table, so that a GPU gets its own version of that too. */
void declare_table_part(Setup *setup, const void **pointer, const void *part);

/* Each measurement adds up this array of floats or doubles. Returns its index in ThermoSums.declared. */
int declare_sum(Setup *setup, ArrayId array);
/* The same for `count` columns of an array, each by itself, from `first.column` on. Returns the first one's index. */
int declare_sums(Setup *setup, Summed first, int count);

/* A name that is taken gets a number, as in "lj_2". */
void declare_column(Setup *setup, const char *name, MdDimension dimension, Column column);
/* For a name that the user has chosen, with an ending; it fails if that is taken. */
void declare_users_column(Setup *setup, const char *name, const char *ending, MdDimension dimension, Column column);

/* Returns a fault for raise_fault, which stops the run with "at step N" and this text. */
Fault declare_fault(Setup *setup, const char *text);

#ifdef __cplusplus
}
#endif
#endif
