/* The coefficients of bonded styles, as kernels use them. */
#include "md/forces/bonded/coeffs_build.h"

#include <stdlib.h>

#include "md/model/bonded_styles.h"
#include "md/model/memory.h"

static const double DEGREE = M_PI / 180;

/* Adds k [1 + cos(n phi - phase)]. */
static void add_harmonic(BondedCoeffs *c, double k, double multiplicity, double phase)
{
    const int n = (int)fmin(fabs(multiplicity), MD_MAX_MULTIPLICITY);
    c->offset += (float)(n == 0 ? k * (1 + cos(phase)) : k);
    if (n == 0 || k == 0)
        return;
    c->cosine[n - 1] += (float)(k * cos(phase));
    c->sine[n - 1] += (float)(k * sin(multiplicity < 0 ? -phase : phase));
    c->harmonics = n > c->harmonics ? n : c->harmonics;
}

/* What holds a constraint with no stiffness of its own in a minimisation: about that of a bond to hydrogen, in kT. */
static const double HELD_BOND = 800, HELD_ANGLE = 150;

BondedCoeffs bonded_coeffs(const Setup *setup, MdBondedStyle style, const MdBondedCoeffs *source)
{
    const Scales *scales = &setup->scales;
    const double *p = source->parameters, length = scales->length, energy = scales->energy;
    BondedCoeffs c = {style, .k = (float)(p[0] / energy), .rest = (float)(p[1] * DEGREE)};
    if (style == MD_BOND_HARMONIC || style == MD_BOND_FENE) {
        c.k = (float)(p[0] / energy * length * length);
        c.rest = (float)(p[1] / length);
    }
    if (style == MD_BOND_FENE) {
        c.core = lj_prepare((const double[]){p[2] / energy, p[3] / length});
        c.core_cutoff2 = (float)(cbrt(2) * pow(p[3] / length, 2));
        c.offset = (float)(p[2] / energy);
    } else if (style == MD_BOND_MORSE) {
        c.morse = morse_prepare((const double[]){p[0] / energy, p[1] * length, p[2] / length});
        c.rest = c.morse.r0;
    } else if (style == MD_DIHEDRAL_OPLS) {
        for (int n = 1; n <= 4; n++)
            add_harmonic(&c, p[n - 1] / energy / 2, n, n % 2 ? 0 : M_PI);
    } else if (style == MD_DIHEDRAL_HARMONIC || style == MD_IMPROPER_CVFF) {
        add_harmonic(&c, p[0] / energy, p[2], acos(p[1]));
    } else if (style == MD_DIHEDRAL_FOURIER) {
        for (int k = 0; k < MD_MAX_FOURIER_TERMS; k++)
            add_harmonic(&c, p[3 * k] / energy, p[3 * k + 1], p[3 * k + 2] * DEGREE);
    } else if (style == MD_DIHEDRAL_CHARMM || style == MD_IMPROPER_PERIODIC) {
        add_harmonic(&c, p[0] / energy, p[1], p[2] * DEGREE);
    } else if (style == MD_ANGLE_CHARMM) {
        c.k_ub = (float)(p[2] / energy * length * length);
        c.rest_ub = (float)(p[3] / length);
    }
    if (source->constrained && p[0] == 0) {
        const double kt = (setup->model->units == MD_UNITS_LJ ? 1 : 300) / scales->temperature;
        const bool is_bond = md_bonded_style_info(style)->kind == MD_BONDS;
        c.style = is_bond ? MD_BOND_HARMONIC : style;
        c.k = (float)(kt * (is_bond ? HELD_BOND / (c.rest * c.rest) : HELD_ANGLE));
    }
    return c;
}

/* The slopes of the periodic cubic splines along one axis of a map, for a cell of 1. A node's value acts on the slope k
 * nodes away as (sqrt(3) - 2)^k. */
static void spline_slopes(const double *values, int size, bool along_phi, double *slopes)
{
    for (int node = 0; node < size * size; node++) {
        const int stride = along_phi ? size : 1, own = node / stride % size;
        const double *line = &values[node - own * stride];
        double weight = -3;
        slopes[node] = 0;
        for (int k = 1; k < 32; k++) {
            weight *= sqrt(3) - 2;
            slopes[node] += weight * (line[(own + k) % size * stride] - line[(own + 32 * size - k) % size * stride]);
        }
    }
}

/* The powers of a cubic, from its values at 0 and 1 and then its slopes there. */
static const double HERMITE[4][4] = {{1, 0, 0, 0}, {0, 0, 1, 0}, {-3, 3, -2, -1}, {2, -2, 1, 1}};

bool fit_patches(const double *map, int size, double energy, MapPatch *patches, MdError *err)
{
    const int nodes = size * size;
    double *by_phi = md_allocate(3 * nodes, sizeof(double), "a CMAP", err);
    if (!by_phi)
        return false;
    double *by_psi = by_phi + nodes, *by_both = by_psi + nodes;
    spline_slopes(map, size, true, by_phi);
    spline_slopes(map, size, false, by_psi);
    spline_slopes(by_psi, size, true, by_both);
    const double *known[2][2] = {{map, by_psi}, {by_phi, by_both}};
    for (int cell = 0; cell < nodes; cell++)
        for (int i = 0; i < 4; i++) {
            double row[4] = {0};
            for (int a = 0; a < 4; a++)
                for (int b = 0; b < 4; b++)
                    for (int j = 0; j < 4; j++)
                        row[j] += HERMITE[i][a] * HERMITE[j][b] / energy *
                                  known[a / 2][b / 2][(cell / size + a % 2) % size * size + (cell + b % 2) % size];
            patches[cell].by_power[i] = (Cubic){(float)row[0], (float)row[1], (float)row[2], (float)row[3]};
        }
    free(by_phi);
    return true;
}
