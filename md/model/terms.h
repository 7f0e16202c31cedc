/* The short-range terms of a force field, in the user's units. A term owns what it points to. */
#ifndef MD_MODEL_TERMS_H
#define MD_MODEL_TERMS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MD_MAX_TERMS = 16, MD_MAX_PARAMETERS = 16 };

/* A many-body style is one line here: its name in an input, the prefix of its functions, and its line in the manual. It
 * needs PREFIX_read (io/potential/potential.h), PREFIX_build (md/forces/force_field.h) and a pass on each back end. */
#define MD_MANY_BODY_STYLES(X)                                                                                         \
    X(EAM, "eam", eam, "embedded atom, from a funcfl, setfl or Finnis-Sinclair file")                                  \
    X(STILLINGER_WEBER, "stillinger-weber", stillinger_weber, "from a LAMMPS parameter file")                          \
    X(TERSOFF, "tersoff", tersoff, "from a LAMMPS parameter file, also one for `tersoff/zbl`")                         \
    X(NEP, "nep", nep, "neuroevolution potential, from GPUMD's nep.txt")

#define AS_STYLE(id, name, prefix, help) MD_STYLE_##id,
typedef enum {
    MD_STYLE_LJ,
    MD_STYLE_MIE,
    MD_STYLE_MORSE,
    MD_STYLE_BUCKINGHAM,
    MD_STYLE_BORN,
    MD_STYLE_YUKAWA,
    MD_STYLE_ZBL,
    MD_STYLE_TABLE,
    MD_STYLE_EXPRESSION,
    MD_MANY_BODY_STYLES(AS_STYLE) MD_STYLE_COUNT
} MdStyle;
#undef AS_STYLE

typedef enum { MD_ANY_VALUE, MD_NOT_NEGATIVE, MD_POSITIVE } MdRange;

typedef struct {
    const char *name;
    int energy_power, length_power; /* Its dimension. */
    MdRange range;
} MdParameter;

typedef struct {
    const char *name;
    const char *formula; /* For the manual. */
    int parameter_count; /* 0 for the styles that take a file or an expression, and for `zbl`. */
    MdParameter parameters[5];
} MdStyleInfo;

const MdStyleInfo *md_style_info(MdStyle style);

typedef enum { MD_SHIFT_NONE, MD_SHIFT_ENERGY, MD_SHIFT_FORCE } MdShift;

/* How an `lj` term goes smoothly to zero at each pair's cutoff; docs/molecules.md has the formulas. */
typedef enum { MD_SWITCH_NONE, MD_SWITCH_POTENTIAL, MD_SWITCH_FORCE, MD_SWITCH_CHARMM } MdSwitchKind;

/* Energy and force at increasing distances. */
typedef struct {
    int count;
    double *r, *energy, *force;
} MdPairTable;

/* How two species interact in one term. */
typedef struct {
    double cutoff;                        /* 0 if they do not. */
    double parameters[MD_MAX_PARAMETERS]; /* In the order of the style's, or the expression's, names. */
    MdPairTable table;                    /* For `table`. */
} MdPair;

/* The parameters of a `zbl` pair, which follow from its elements: Z1 Z2 e^2, and two lengths. */
enum { MD_ZBL_STRENGTH, MD_ZBL_SCREENING, MD_ZBL_INNER };

typedef struct MdExpression MdExpression;

typedef struct {
    MdStyle style;

    /* The pair styles. */
    MdShift shift;
    bool tail;
    MdPair *pairs; /* Indexed by md_pair_index. */
    MdExpression *expression;

    /* The many-body styles, whose tables go by element. */
    int element_count;
    int *element_of; /* [species]: -1 for one that the term does not see. */
    double cutoff;
    double *numbers; /* All that the file gave, in the style's own layout. A restart checks that they are the same. */
    int64_t number_count;
    void *parameters; /* The style's own struct, if it has one. It points only into `numbers`. */

    /* For `lj`, without a shift. The force switch has no tail. */
    MdSwitchKind switch_kind;
    double switch_from;
} MdTerm;

static inline int md_pair_count(int species_count)
{
    return species_count * (species_count + 1) / 2;
}

static inline int md_pair_index(int a, int b)
{
    return a > b ? md_pair_count(a) + b : md_pair_count(b) + a;
}

static inline bool md_style_is_many_body(MdStyle style)
{
    return style > MD_STYLE_EXPRESSION;
}

/* Whether a many-body term leaves out some species. */
bool md_term_is_partial(const MdTerm *term, int species_count);

void md_pair_table_free(MdPairTable *table);
void md_term_free(MdTerm *term, int species_count);

#ifdef __cplusplus
}
#endif
#endif
