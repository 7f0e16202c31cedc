#include "io/structure/coeffs_marks.h"

#include <stdio.h>
#include <string.h>

#include "io/text/words.h"

/* LAMMPS's styles up to their first slash, each between spaces. */
static const char *const FAMILIES[COEFFS_TABLE_COUNT] = {
    [MD_BONDS] = " bpm class2 fene gaussian gromos harmonic hybrid lepton mesocnt mm3 morse none nonlinear oxdna "
                 "oxdna2 oxrna2 quartic special table zero ",
    [MD_ANGLES] = " amoeba charmm class2 cosine cross dipole fourier gaussian harmonic hybrid lepton mesocnt mm3 mwlc "
                  "none quartic sdk spica table zero ",
    [MD_DIHEDRALS] = " charmm charmmfsw class2 cosine fourier harmonic helix hybrid lepton multi nharmonic none opls "
                     "quadratic spherical table zero ",
    [MD_IMPROPERS] =
        " amoeba charmm class2 cossq cvff distance distharm fourier harmonic hybrid inversion none periodic ring "
        "sqdistharm umbrella zero ",
    [PAIR_COEFFS_TABLE] =
        " adp airebo amoeba atm beck body born bpm brownian buck buck6d class2 colloid comb comb3 cosine coul dpd "
        "dpdext dsmc eam edpd eff gauss gayberne gran granular harmonic hbond hippo hybrid lennard lepton line lj lj96 "
        "lubricate mdpd meam mie mm3 momb morse nm none oxdna oxdna2 pedone peri reax reaxff rebo resquared soft sph "
        "sw "
        "table tersoff thole tip4p tri ufm vashishta wf ylz yukawa zbl zero ",
};

/* What mBuild and GMSO call LAMMPS's styles, and styles of LAMMPS with the forces of another. */
static const char *const ALIASES[][2] = {{"lj", "lj/cut"},
                                         {"mie", "mie/cut"},
                                         {"buckingham", "buck"},
                                         {"harmonicbondpotential", "harmonic"},
                                         {"harmonicanglepotential", "harmonic"},
                                         {"harmonicimproperpotential", "harmonic"},
                                         {"lammpsharmonicbondpotential", "harmonic"},
                                         {"lammpsharmonicanglepotential", "harmonic"},
                                         {"lammpsfenebondpotential", "fene"},
                                         {"oplstorsionpotential", "opls"},
                                         {"periodictorsionpotential", "charmm"},
                                         {"charmmfsw", "charmm"},
                                         {"zero", "none"}};

/* In lower case, and without the marks of a sentence after it. */
static void spell_as_lammps(const char *mark, char name[MD_NAME_CAPACITY])
{
    snprintf(name, MD_NAME_CAPACITY, "%.*s", (int)strcspn(mark, " ,;:("), mark);
    text_to_lower_case(name);
    for (size_t k = 0; k < sizeof ALIASES / sizeof *ALIASES; k++)
        if (strcmp(name, ALIASES[k][0]) == 0)
            snprintf(name, MD_NAME_CAPACITY, "%s", ALIASES[k][1]);
}

bool mark_is_style(int kind, const char *mark)
{
    char name[MD_NAME_CAPACITY], family[MD_NAME_CAPACITY + 2];
    spell_as_lammps(mark, name);
    snprintf(family, sizeof family, " %.*s ", (int)strcspn(name, "/"), name);
    return strstr(FAMILIES[kind], family) != NULL;
}

bool mark_names_style(const char *mark, const char *style)
{
    static const char *const ENDINGS[] = {"/coul", "/tip4p", "/gpu", "/omp", "/opt", "/kk", "/intel"};
    static const char *const OTHER_MODELS[] = {"/soft", "/debye", "/dielectric", "/implicit"};
    char name[MD_NAME_CAPACITY];
    spell_as_lammps(mark, name);
    if (strncmp(name, style, strlen(style)) != 0)
        return false;
    const char *rest = name + strlen(style);
    for (size_t k = 0; k < sizeof OTHER_MODELS / sizeof *OTHER_MODELS; k++)
        if (strstr(rest, OTHER_MODELS[k]))
            return false;
    for (size_t k = 0; k < sizeof ENDINGS / sizeof *ENDINGS; k++)
        if (strncmp(rest, ENDINGS[k], strlen(ENDINGS[k])) == 0)
            return true;
    return *rest == '\0';
}
