#include "md/model/elements.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *symbol;
    double mass;
} ELEMENTS[] = {
    {"H", 1.008},        {"He", 4.002602},  {"Li", 6.94},       {"Be", 9.0121831},   {"B", 10.81},
    {"C", 12.011},       {"N", 14.007},     {"O", 15.999},      {"F", 18.998403163}, {"Ne", 20.1797},
    {"Na", 22.98976928}, {"Mg", 24.305},    {"Al", 26.9815385}, {"Si", 28.085},      {"P", 30.973761998},
    {"S", 32.06},        {"Cl", 35.45},     {"Ar", 39.948},     {"K", 39.0983},      {"Ca", 40.078},
    {"Sc", 44.955908},   {"Ti", 47.867},    {"V", 50.9415},     {"Cr", 51.9961},     {"Mn", 54.938044},
    {"Fe", 55.845},      {"Co", 58.933194}, {"Ni", 58.6934},    {"Cu", 63.546},      {"Zn", 65.38},
    {"Ga", 69.723},      {"Ge", 72.630},    {"As", 74.921595},  {"Se", 78.971},      {"Br", 79.904},
    {"Kr", 83.798},      {"Rb", 85.4678},   {"Sr", 87.62},      {"Y", 88.90584},     {"Zr", 91.224},
    {"Nb", 92.90637},    {"Mo", 95.95},     {"Tc", 97.90721},   {"Ru", 101.07},      {"Rh", 102.90550},
    {"Pd", 106.42},      {"Ag", 107.8682},  {"Cd", 112.414},    {"In", 114.818},     {"Sn", 118.710},
    {"Sb", 121.760},     {"Te", 127.60},    {"I", 126.90447},   {"Xe", 131.293},     {"Cs", 132.90545196},
    {"Ba", 137.327},     {"La", 138.90547}, {"Ce", 140.116},    {"Pr", 140.90766},   {"Nd", 144.242},
    {"Pm", 144.91276},   {"Sm", 150.36},    {"Eu", 151.964},    {"Gd", 157.25},      {"Tb", 158.92535},
    {"Dy", 162.500},     {"Ho", 164.93033}, {"Er", 167.259},    {"Tm", 168.93422},   {"Yb", 173.054},
    {"Lu", 174.9668},    {"Hf", 178.49},    {"Ta", 180.94788},  {"W", 183.84},       {"Re", 186.207},
    {"Os", 190.23},      {"Ir", 192.217},   {"Pt", 195.084},    {"Au", 196.966569},  {"Hg", 200.592},
    {"Tl", 204.38},      {"Pb", 207.2},     {"Bi", 208.98040},  {"Po", 208.98243},   {"At", 209.98715},
    {"Rn", 222.01758},   {"Fr", 223.01974}, {"Ra", 226.02541},  {"Ac", 227.02775},   {"Th", 232.0377},
    {"Pa", 231.03588},   {"U", 238.02891},  {"Np", 237.04817},  {"Pu", 244.06421},   {"Am", 243.06138},
    {"Cm", 247.07035},   {"Bk", 247.07031}, {"Cf", 251.07959},  {"Es", 252.0830},    {"Fm", 257.09511},
    {"Md", 258.09843},   {"No", 259.1010},  {"Lr", 262.110},    {"Rf", 267.122},     {"Db", 268.126},
    {"Sg", 271.134},     {"Bh", 270.133},   {"Hs", 269.1338},   {"Mt", 278.156},     {"Ds", 281.165},
    {"Rg", 281.166},     {"Cn", 285.177},   {"Nh", 286.182},    {"Fl", 289.190},     {"Mc", 289.194},
    {"Lv", 293.204},     {"Ts", 293.208},   {"Og", 294.214},
};

enum { ELEMENT_COUNT = sizeof ELEMENTS / sizeof *ELEMENTS };

/* In pm, by atomic number. They are the single-bond radii of Pyykkö and Atsumi, Chem. Eur. J. 15, 186 (2009), with
 * those of the metals a tenth smaller, as in Grimme et al., J. Chem. Phys. 132, 154104 (2010). */
static const short COVALENT_RADII[] = {
    32,  46,  120, 94,  77,  75,  71,  63,  64,  67,  140, 125, 113, 104, 110, 102, 99,  96,  176,
    154, 133, 122, 121, 110, 107, 104, 100, 99,  101, 109, 112, 109, 115, 110, 114, 117, 189, 167,
    147, 139, 132, 124, 115, 113, 113, 108, 115, 123, 128, 126, 126, 123, 132, 131, 209, 176, 162,
    147, 158, 157, 156, 155, 151, 152, 151, 150, 149, 149, 148, 153, 146, 137, 131, 123, 118, 116,
    111, 112, 113, 132, 130, 130, 136, 131, 138, 142, 201, 181, 167, 158, 152, 153, 154, 155,
};

int md_atomic_number(const char *symbol)
{
    for (int k = 0; k < ELEMENT_COUNT; k++)
        if (strcmp(ELEMENTS[k].symbol, symbol) == 0)
            return k + 1;
    return 0;
}

double md_element_mass(const char *symbol)
{
    const int number = md_atomic_number(symbol);
    return number > 0 ? ELEMENTS[number - 1].mass : 0;
}

double md_covalent_radius(const char *symbol)
{
    const size_t number = (size_t)md_atomic_number(symbol);
    return number > 0 && number <= sizeof COVALENT_RADII / sizeof *COVALENT_RADII ? COVALENT_RADII[number - 1] / 100.0
                                                                                  : 0;
}

bool md_is_element(const char *symbol)
{
    return md_element_mass(symbol) > 0;
}

const char *md_element_symbol(long long atomic_number)
{
    return atomic_number >= 1 && atomic_number <= ELEMENT_COUNT ? ELEMENTS[atomic_number - 1].symbol : NULL;
}

const char *md_element_by_mass(double daltons, double within)
{
    for (int k = 0; k < ELEMENT_COUNT; k++)
        if (fabs(ELEMENTS[k].mass - daltons) < within)
            return ELEMENTS[k].symbol;
    return NULL;
}
