/* Which particles are bonded, and what their bonds, angles, dihedrals and the like cost. */
#ifndef MD_MODEL_TOPOLOGY_H
#define MD_MODEL_TOPOLOGY_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    MD_BONDS,
    MD_ANGLES,
    MD_DIHEDRALS,
    MD_IMPROPERS,
    MD_BONDED_KINDS, /* These have keys in an input, and sections in a data file. */
    MD_CMAPS = MD_BONDED_KINDS,
    MD_EXCEPTIONS, /* Pairs that have an energy of their own, in place of the pair terms' and the charges'. */
    MD_SITES,      /* A virtual site, which has a mass of 0, and then its three parents, which are no sites. */
    MD_TOPOLOGY_KINDS
} MdBondedKind;

static inline int md_bonded_size(MdBondedKind kind)
{
    return kind == MD_BONDS || kind == MD_EXCEPTIONS ? 2 : kind == MD_ANGLES ? 3 : kind == MD_CMAPS ? 5 : 4;
}

/* One of any kind. Its particles differ from each other, but a site with two parents names the second twice. */
typedef struct {
    int32_t type; /* From 0. */
    int32_t particle[5];
} MdBonded;

typedef struct {
    int type_count;
    int64_t count;
    MdBonded *items;
} MdBondedList;

/* Each with its parameters, in order. Angles are in degrees. */
typedef enum {
    MD_NO_BONDED_STYLE,
    MD_BOND_HARMONIC,     /* k, r0 */
    MD_BOND_FENE,         /* k, r0, epsilon, sigma */
    MD_BOND_MORSE,        /* d0, alpha, r0 */
    MD_ANGLE_HARMONIC,    /* k, theta0 */
    MD_ANGLE_COSINE,      /* k */
    MD_ANGLE_CHARMM,      /* k, theta0, and Urey and Bradley's k and r0 between its ends */
    MD_DIHEDRAL_OPLS,     /* k1, k2, k3, k4 */
    MD_DIHEDRAL_HARMONIC, /* k, d, n */
    MD_DIHEDRAL_FOURIER,  /* k, n, phase for each term; unused terms have k = 0 */
    MD_DIHEDRAL_CHARMM,   /* k, n, phase, and the weight of its 1-4 pair, which must be among the exceptions */
    MD_IMPROPER_HARMONIC, /* k, chi0 */
    MD_IMPROPER_CVFF,     /* k, d, n */
    MD_IMPROPER_CHARMM,   /* k, psi0, with its sign */
    MD_IMPROPER_PERIODIC, /* k, n, phase */
    MD_CMAP_BICUBIC,      /* n, the size of its `map` */
    MD_EXCEPTION_LJ,      /* a, b, w, qq: a/r^12 - b/r^6, and Coulomb's law for w q q + qq. All 0 is an exclusion */
    MD_SITE_AVERAGE,      /* w2, w3, w: x1 + w2 d2 + w3 d3 + w d2 x d3, with d from the first parent to the others */
    /* The weights of d2 and d3 in the origin, in the x axis and in a direction in the xy plane; then x, y and z. */
    MD_SITE_LOCAL_FRAME,
    MD_BONDED_STYLE_COUNT,
    MD_HYBRID = MD_BONDED_STYLE_COUNT /* Each type has its own. */
} MdBondedStyle;

enum { MD_MAX_FOURIER_TERMS = 8, MD_MAX_MULTIPLICITY = 12, MD_MAX_CMAP_SIZE = 360 };

typedef struct {
    double parameters[3 * MD_MAX_FOURIER_TERMS];
    /* Held at r0 or theta0, with no energy. Only `harmonic` or `charmm` angles, and `harmonic` or `morse` bonds, may
     * be. If its stiffness is 0, a minimiser gives it a stiff spring. */
    bool constrained;
    MdBondedStyle style; /* Under MD_HYBRID. With none, this type exerts no force. */
    double *map;         /* A CMAP's energies, [phi][psi], both from -180 degrees. */
} MdBondedCoeffs;

/* With no style, bonded interactions of that kind exert no force; bonds still decide which pairs are special. */
typedef struct {
    MdBondedStyle style;
    MdBondedCoeffs *coeffs; /* [type] */
} MdBondedTerm;

static inline MdBondedStyle md_style_of_type(const MdBondedTerm *term, int type)
{
    return term->style == MD_HYBRID ? term->coeffs[type].style : term->style;
}

typedef struct {
    MdBondedTerm terms[MD_TOPOLOGY_KINDS];
    double special_pair[3], special_coulomb[3]; /* The weights of pairs 1, 2 and 3 bonds apart, but for exceptions. */
    double constraint_tolerance;                /* On a length, relative to it. */
} MdMolecules;

#endif
