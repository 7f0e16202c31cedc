/* The terms of protein force fields: Urey-Bradley, signed impropers, CMAP, exceptions and virtual sites. */
#include <stdlib.h>
#include <string.h>

#include "md/model/units.h"
#include "tests/support/molecular_reference.h"
#include "tests/support/molecules.h"

enum { ATOMS = 7, SITES = 4, ALL = ATOMS + SITES };

static const double COIL[ATOMS][3] = {{8.1, 8.4, 0.3},  {9.2, 8.8, 0.1},   {9.4, 9.9, -0.7}, {8.6, 9.7, -1.9},
                                      {8.9, 8.4, -2.5}, {10.2, 8.0, -2.1}, {10.6, 6.9, -3.0}};

/* Returns the coefficients, one type for each item. */
static MdBondedCoeffs *give(Trial *trial, MdBondedKind kind, MdBondedStyle style, int count, const MdBonded *items)
{
    trial->system->bonded[kind] =
        (MdBondedList){count, count, memcpy(malloc(count * sizeof *items), items, count * sizeof *items)};
    MdBondedTerm *term = &trial->input.model.molecules.terms[kind];
    *term = (MdBondedTerm){style, calloc(count, sizeof *term->coeffs)};
    return term->coeffs;
}

static double energy_at(Trial *trial, const MdBox *box, const double (*position)[3])
{
    MdError err = {0};
    CHECK_OK(md_place(trial->simulation, box, position, NULL, &err) &&
                 md_measure(trial->simulation, &trial->thermo, &err),
             &err);
    return trial->thermo.potential;
}

/* The slope of the energy as one particle moves along an axis, or with `particle` -1 as all stretch along it. */
static double slope_of(Trial *trial, int particle, int axis)
{
    const double step = particle < 0 ? 2e-3 : 5e-3, weight[5] = {1, -8, 0, 8, -1};
    double sum = 0;
    for (int k = 0; k < 5; k++) {
        double position[ALL][3];
        MdBox box = trial->box;
        memcpy(position, trial->position, trial->count * sizeof *position);
        for (int other = 0; other < trial->count; other++)
            position[other][axis] += (k - 2) * step * (particle < 0 ? position[other][axis] : other == particle);
        for (int edge = 0; particle < 0 && edge < 3; edge++)
            box.edge[edge][axis] *= 1 + (k - 2) * step;
        sum += weight[k] * energy_at(trial, &box, position);
    }
    return sum / (12 * step);
}

/* It frees the trial. */
static void check_slopes(Trial *trial)
{
    trial_read(trial);
    const MdThermo thermo = trial->thermo;
    const double allowed = 2e-3 * thermo.largest_force;
    const double work = thermo.volume / md_units(MD_UNITS_REAL)->pressure_per_work;
    assert_true(thermo.largest_force > 1);
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < trial->count; k++)
            CHECK_NEAR(trial->force[k][axis], -slope_of(trial, k, axis), allowed);
        CHECK_NEAR(thermo.pressure_tensor[axis] * work, -slope_of(trial, -1, axis), 3 * allowed);
    }
    trial_free(trial);
}

TEST(charmm_angles_and_impropers_match_finite_differences)
{
    const char *const styles[] = {TERM("angles", "charmm", "k = 5; theta0 = 109; k_ub = 20; r_ub = 2.3;"),
                                  TERM("impropers", "charmm", "k = 3; psi0 = -150;"),
                                  TERM("impropers", "periodic", "k = 3; n = 2; phase = 40;")};
    write_chain(ATOMS, COIL, false);
    for (int k = 0; k < LENGTH(styles); k++)
        check_slopes(trial_load_and_start(REAL_SYSTEM "}; %s" NO_STEPS, styles[k]));
}

/* A smooth map is a sum of torsions, to within the splines' error of (15 degrees)^4 / 384. */
TEST(cmap_interpolates_its_map_and_matches_finite_differences)
{
    enum { SIZE = 24 };
    write_chain(5, COIL, false);
    double energy[2];
    for (int coupled = 0; coupled < 2; coupled++) {
        Trial *trial =
            trial_load(REAL_SYSTEM "};" TERM("dihedrals", "fourier", "k = [3]; n = [1]; phase = [50];") NO_STEPS);
        MdBondedCoeffs *c = give(trial, MD_CMAPS, MD_CMAP_BICUBIC, 1, &(MdBonded){0, {0, 1, 2, 3, 4}});
        c->parameters[0] = SIZE;
        c->map = malloc(sizeof(double[SIZE][SIZE]));
        for (int node = 0; node < SIZE * SIZE; node++) {
            const int row = node / SIZE;
            const double phi = (15 * row - 180) * DEGREE, psi = (15 * (node % SIZE) - 180) * DEGREE;
            c->map[node] =
                coupled ? 9 * sin(2 * phi - psi) : -3 * (2 + cos(phi - 50 * DEGREE) + cos(psi - 50 * DEGREE));
        }
        trial_start(trial);
        energy[coupled] = trial->thermo.potential;
        coupled ? check_slopes(trial) : trial_free(trial);
    }
    CHECK_NEAR(energy[0], 0, 1e-4);
}

TEST(an_exception_replaces_the_energy_of_its_pair)
{
    const double a = 3000, b = 40, weight = 0.8, product = -0.05;
    write_chain(ATOMS, COIL, false);
    double energy[3];
    for (int has_energy = 0; has_energy < 2; has_energy++) {
        Trial *trial = trial_load(
            REAL_SYSTEM
            "}; special_bonds = { pair = [0, 0, 0.5]; coulomb = [0, 0, 0.5]; };" PME REFERENCE_PAIR NO_STEPS);
        MdBondedCoeffs *c = give(trial, MD_EXCEPTIONS, MD_EXCEPTION_LJ, 2, (MdBonded[]){{0, {0, 3}}, {1, {6, 2}}});
        for (int k = 0; has_energy && k < 2; k++)
            memcpy(c[k].parameters, (double[]){a, b, weight, product}, sizeof(double[4]));
        trial_start(trial);
        energy[has_energy] = trial->thermo.potential;
        energy[2] = 0;
        for (int k = 0; k < 2; k++) {
            const int32_t *ends = trial->system->bonded[MD_EXCEPTIONS].items[k].particle;
            const double r = nearest_vector(&trial->system->box, COIL[ends[0]], COIL[ends[1]], (double[3]){0});
            const double charges = weight * trial->system->charge[ends[0]] * trial->system->charge[ends[1]] + product;
            energy[2] += a / pow(r, 12) - b / pow(r, 6) + md_units(MD_UNITS_REAL)->coulomb * charges / r;
        }
        has_energy ? check_slopes(trial) : trial_free(trial);
    }
    CHECK_NEAR(energy[1] - energy[0], energy[2], 1e-3);
}

/* A chain with a charged site of each kind, and springs to hold it together. */
static Trial *load_with_sites(const char *run)
{
    Blueprint *blueprint = blueprint_create(13);
    for (int k = 0; k < ALL; k++)
        blueprint_atom(blueprint, WATER_HYDROGEN, k < ATOMS ? -0.08 : 0.14, COIL[k % ATOMS][0], COIL[k % ATOMS][1],
                       COIL[k % ATOMS][2] + (k >= ATOMS));
    for (int k = 1; k < ATOMS; k++) {
        BLUEPRINT_BONDED(blueprint, MD_BONDS, 1, k, k + 1);
        if (k > 1)
            BLUEPRINT_BONDED(blueprint, MD_ANGLES, 1, k - 1, k, k + 1);
    }
    blueprint_write(blueprint);
    Trial *trial = trial_load(REAL_SYSTEM "}; coulomb = { method = \"ewald\"; cutoff = 6; accuracy = 1e-7; };" TERM(
                                  "bonds", "harmonic", "k = 30; r0 = 1.3;")
                                  TERM("angles", "harmonic", "k = 30; theta0 = 115;") "run = %s;",
                              run);
    const MdBonded sites[SITES] = {{0, {7, 0, 1, 1}}, {1, {8, 2, 1, 3}}, {2, {9, 4, 3, 5}}, {3, {10, 6, 5, 4}}};
    const double parameters[SITES][9] = {
        {-0.6}, {-0.4, -0.5}, {-0.3, -0.3, 0.4}, {0.1, 0, 1, 0, -0.2, 1, -0.9, 0.3, 0.4}};
    MdBondedCoeffs *c = give(trial, MD_SITES, MD_HYBRID, SITES, sites);
    MdBonded excluded[SITES * ATOMS];
    for (int k = 0; k < SITES; k++) {
        c[k].style = k < 3 ? MD_SITE_AVERAGE : MD_SITE_LOCAL_FRAME;
        memcpy(c[k].parameters, parameters[k], sizeof *parameters);
        trial->system->mass[ATOMS + k] = 0;
        for (int atom = 0; atom < ATOMS; atom++)
            excluded[k * ATOMS + atom] = (MdBonded){0, {ATOMS + k, atom}};
    }
    give(trial, MD_EXCEPTIONS, MD_EXCEPTION_LJ, LENGTH(excluded), excluded);
    trial_start(trial);
    return trial;
}

static void check_places(Trial *trial)
{
    trial_read(trial);
    const double(*x)[3] = trial->position;
    double d[3], arm[3];
    for (int axis = 0; axis < 3; axis++) {
        CHECK_NEAR(x[7][axis], 1.6 * x[0][axis] - 0.6 * x[1][axis], 1e-5);
        CHECK_NEAR(x[8][axis], 1.9 * x[2][axis] - 0.4 * x[1][axis] - 0.5 * x[3][axis], 1e-5);
        const int u = (axis + 1) % 3, v = (axis + 2) % 3;
        const double normal = (x[3][u] - x[4][u]) * (x[5][v] - x[4][v]) - (x[3][v] - x[4][v]) * (x[5][u] - x[4][u]);
        CHECK_NEAR(x[9][axis], 1.6 * x[4][axis] - 0.3 * (x[3][axis] + x[5][axis]) + 0.4 * normal, 1e-5);
        d[axis] = x[5][axis] - x[6][axis];
        arm[axis] = x[10][axis] - x[6][axis] - 0.1 * d[axis];
    }
    CHECK_NEAR(arm[0] * arm[0] + arm[1] * arm[1] + arm[2] * arm[2], 0.81 + 0.09 + 0.16, 2e-5);
    CHECK_NEAR((arm[0] * d[0] + arm[1] * d[1] + arm[2] * d[2]) / hypot(d[0], hypot(d[1], d[2])), -0.9, 1e-5);
}

TEST(virtual_sites_hand_on_their_forces_and_their_virial)
{
    Trial *trial = load_with_sites("{ steps = 0; dt = 1; }");
    check_places(trial);
    check_slopes(trial);
}

#define HOT "steps = 300; dt = 0.1; temperature = 300;"

TEST(virtual_sites_follow_under_every_bath_and_restart_exactly)
{
    const struct {
        const char *run;
        int freedom;
    } cases[] = {
        {"{" HOT "}", 18},
        {"{" HOT THERMOSTAT("langevin") "}", 21},
        {"{" HOT THERMOSTAT("nose-hoover") "barostat = { kind = \"mtk\"; pressure = 100; tau = 100; }; }", 18},
        {"{" HOT THERMOSTAT(
             "bussi") "barostat = { kind = \"c-rescale\"; pressure = 1; tau = 100; compressibility = 4e-5; }; }",
         18},
        {"{ dt = 1; minimize = { force_tolerance = 1e-9; max_steps = 300; }; }", 0},
    };
    for (int k = 0; k < LENGTH(cases); k++) {
        double last[2];
        for (int restarts = 0; restarts < 2; restarts++) {
            Trial *trial = load_with_sites(cases[k].run);
            const MdThermo start = trial->thermo;
            trial_advance(trial, 113);
            trial_read(trial);
            if (restarts)
                trial_resume(trial);
            trial_finish(trial);
            check_places(trial);
            last[restarts] = trial->thermo.potential;
            if (cases[k].freedom > 0) {
                CHECK_NEAR(trial->thermo.conserved, start.conserved, 0.01);
                CHECK_NEAR(2 * start.kinetic / (300 * md_units(MD_UNITS_REAL)->boltzmann), cases[k].freedom, 1e-3);
            } else {
                assert_true(trial->thermo.largest_force < 0.2 * start.largest_force);
            }
            trial_free(trial);
        }
        CHECK_NEAR(last[0], last[1], 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(charmm_angles_and_impropers_match_finite_differences),
        cmocka_unit_test(cmap_interpolates_its_map_and_matches_finite_differences),
        cmocka_unit_test(an_exception_replaces_the_energy_of_its_pair),
        cmocka_unit_test(virtual_sites_hand_on_their_forces_and_their_virial),
        cmocka_unit_test(virtual_sites_follow_under_every_bath_and_restart_exactly),
    };
    const int status = trial_choose_device(argc, argv);
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
