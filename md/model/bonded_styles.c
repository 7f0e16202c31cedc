#include "md/model/bonded_styles.h"

#include <string.h>

/* clang-format off */
#define ANY(name) {name, MD_BONDED_ANY}
#define COSINE_PARAMETERS 3, {ANY("k"), {"d", MD_BONDED_SIGN}, {"n", MD_BONDED_MULTIPLICITY}}

static const MdBondedStyleInfo STYLES[MD_HYBRID + 1] = {
    [MD_BOND_HARMONIC] = {"harmonic", "K(r − r0)²", MD_BONDS, 2, {ANY("k"), {"r0", MD_BONDED_NOT_NEGATIVE}}},
    [MD_BOND_FENE] = {"fene", "−½K r0² ln[1 − (r/r0)²], and 4ε[(σ/r)^12 − (σ/r)^6] + ε below 2^(1/6) σ",
                      MD_BONDS, 4, {ANY("k"), {"r0", MD_BONDED_POSITIVE}, {"epsilon", MD_BONDED_NOT_NEGATIVE},
                          {"sigma", MD_BONDED_NOT_NEGATIVE}}},
    [MD_BOND_MORSE] = {"morse", "D0[1 − e^(−α(r−r0))]²",
                       MD_BONDS, 3, {ANY("d0"), {"alpha", MD_BONDED_NOT_NEGATIVE}, {"r0", MD_BONDED_NOT_NEGATIVE}}},
    [MD_ANGLE_HARMONIC] = {"harmonic", "K(θ − θ0)²", MD_ANGLES, 2, {ANY("k"), {"theta0", MD_BONDED_ANGLE}}},
    [MD_ANGLE_COSINE] = {"cosine", "K(1 + cos θ)", MD_ANGLES, 1, {ANY("k")}},
    [MD_ANGLE_CHARMM] = {"charmm", "K(θ − θ0)² + K_ub(r − r_ub)², where r is between the ends", MD_ANGLES, 4,
                         {ANY("k"), {"theta0", MD_BONDED_ANGLE}, ANY("k_ub"), {"r_ub", MD_BONDED_NOT_NEGATIVE}}},
    [MD_DIHEDRAL_OPLS] = {"opls",
                          "½[K1(1 + cos φ) + K2(1 − cos 2φ) + K3(1 + cos 3φ) + K4(1 − cos 4φ)]",
                          MD_DIHEDRALS, 4, {ANY("k1"), ANY("k2"), ANY("k3"), ANY("k4")}},
    [MD_DIHEDRAL_HARMONIC] = {"harmonic", "K(1 + d cos nφ)", MD_DIHEDRALS, COSINE_PARAMETERS},
    [MD_DIHEDRAL_FOURIER] = {"fourier", "Σ K(1 + cos(nφ − phase)); each parameter is a list",
                             MD_DIHEDRALS, 3, {ANY("k"), {"n", MD_BONDED_MULTIPLICITY}, ANY("phase")}},
    [MD_DIHEDRAL_CHARMM] = {"charmm", "K(1 + cos(nφ − phase)), and its ends' pair energy times `weight`", MD_DIHEDRALS, 4,
                            {ANY("k"), {"n", MD_BONDED_MULTIPLICITY}, ANY("phase"), {"weight", MD_BONDED_NOT_NEGATIVE}}},
    [MD_IMPROPER_HARMONIC] = {"harmonic", "K(χ − χ0)², where χ is φ without its sign",
                              MD_IMPROPERS, 2, {ANY("k"), {"chi0", MD_BONDED_ANGLE}}},
    [MD_IMPROPER_CVFF] = {"cvff", "K(1 + d cos nφ)", MD_IMPROPERS, COSINE_PARAMETERS},
    [MD_IMPROPER_CHARMM] = {"charmm", "K(φ − psi0)², with the difference within ±180°", MD_IMPROPERS, 2,
                            {ANY("k"), ANY("psi0")}},
    [MD_IMPROPER_PERIODIC] = {"periodic", "K(1 + cos(nφ − phase))", MD_IMPROPERS, 3,
                              {ANY("k"), {"n", MD_BONDED_MULTIPLICITY}, ANY("phase")}},
    [MD_CMAP_BICUBIC] = {.name = "bicubic", .kind = MD_CMAPS},
    [MD_EXCEPTION_LJ] = {.name = "lj", .kind = MD_EXCEPTIONS},
    [MD_SITE_AVERAGE] = {.name = "average", .kind = MD_SITES},
    [MD_SITE_LOCAL_FRAME] = {.name = "local frame", .kind = MD_SITES},
    [MD_HYBRID] = {.name = "hybrid"},
};
/* clang-format on */

const MdBondedStyleInfo *md_bonded_style_info(MdBondedStyle style)
{
    return &STYLES[style];
}

MdBondedStyle md_bonded_style_named(MdBondedKind kind, const char *name)
{
    for (MdBondedStyle style = MD_NO_BONDED_STYLE + 1; style < MD_BONDED_STYLE_COUNT; style++)
        if (STYLES[style].kind == kind && strcmp(STYLES[style].name, name) == 0)
            return style;
    return MD_NO_BONDED_STYLE;
}

MdBondedNames md_bonded_names(MdBondedKind kind)
{
    static const MdBondedNames NAMES[MD_TOPOLOGY_KINDS] = {{"bond", "bonds", "Bond"},
                                                           {"angle", "angles", "Angle"},
                                                           {"dihedral", "dihedrals", "Dihedral"},
                                                           {"improper", "impropers", "Improper"},
                                                           {"CMAP term", "cmap", "CMAP"},
                                                           {"exception", "exceptions", "Exception"},
                                                           {"virtual site", "sites", "Site"}};
    return NAMES[kind];
}
