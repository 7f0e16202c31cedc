/* A box that moves: both barostats, and imposed strain. */
#include <math.h>

#include "tests/support/statistics.h"
#include "tests/support/trial.h"

/* With a force that goes smoothly to zero, so that energy is conserved and the ensemble is exact. */
#define LIQUID(cells) LJ_LATTICE(cells, "0.75") "temperature = 3; };" LJ_PAIR("cutoff = 2; shift = \"force\";")
#define BUSSI "thermostat = { kind = \"bussi\"; temperature = 1.5; tau = 0.05; };"

enum { MTK, C_RESCALE, KINDS };
static const char *const KIND[KINDS] = {"kind = \"mtk\"; tau = 0.4;",
                                        "kind = \"c-rescale\"; tau = 0.1; compressibility = 0.06;"};

/* The density at which NIST's Standard Reference Simulation Website has a pressure of 1.2660 +- 0.0136. */
TEST(the_liquid_has_its_published_density_and_the_tail_follows_it)
{
    enum { SAMPLES = 250 };
    const double density_per_pressure = 0.045;
    for (int kind = 0; kind < KINDS; kind++) {
        Trial *trial =
            trial_load_and_start(LJ_LATTICE("[4, 4, 4]", "0.8") "temperature = 3; };" LJ_PAIR(
                                     "cutoff = 3; tail = true;") "run = ({ steps = 400; dt = 0.005; }, { steps = 1e6; "
                                                                 "barostat = { %s pressure = 1.266; };"
                                                                 "         thermostat = { kind = \"bussi\"; "
                                                                 "temperature = 0.85; tau = 0.05; }; });",
                                 KIND[kind]);
        trial_finish_stage(trial);
        trial_advance(trial, 1000);
        double density[SAMPLES];
        for (int k = 0; k < SAMPLES; k++) {
            trial_advance(trial, 30);
            density[k] = trial->thermo.density;
        }
        CHECK_AGREES("density", mean_of(density, SAMPLES), ((Estimate){0.86, 0.0136 * density_per_pressure}), 0.012);
        const double tail = 8 * M_PI / 3 * trial->thermo.density * (pow(3, -9) / 3 - pow(3, -3));
        CHECK_NEAR(trial->thermo.column[MD_FIXED_COLUMNS + 1] / trial->count, tail, 1e-6);
        trial_free(trial);
    }
}

/* An ideal gas with f degrees of freedom has the volume distribution V^(f/3) exp(-PV/kT). A power of V that is wrong by
 * one moves the mean by about five errors. */
TEST(an_ideal_gas_has_its_exact_volume_distribution)
{
    enum { SAMPLES = 2500 };
    const char *const thermostats[] = {"bussi", "langevin"};
    const char *const barostats[KINDS] = {"kind = \"mtk\"; tau = 0.2;",
                                          "kind = \"c-rescale\"; tau = 0.35; compressibility = 100;"};
    for (int k = 0; k < 2 * KINDS; k++) {
        Trial *trial =
            trial_load_and_start(LJ_LATTICE("[2, 2, 2]", "0.01") "temperature = 1; }; run = { steps = 1e6; dt = 0.01;"
                                                                 "thermostat = { kind = \"%s\"; temperature = 1; tau = "
                                                                 "0.05; }; barostat = { %s pressure = 0.01; }; };",
                                 thermostats[k % 2], barostats[k / 2]);
        double enthalpy[SAMPLES];
        for (int sample = 0; sample < SAMPLES; sample++) {
            trial_advance(trial, k / 2 == MTK ? 10 : 24);
            enthalpy[sample] = 0.01 * trial->thermo.volume;
        }
        const double shape = trial->count + k % 2;
        CHECK_AGREES("mean PV/kT", mean_of(enthalpy, SAMPLES), exactly(shape), 1.3);
        CHECK_AGREES("its variance", variance_of(enthalpy, SAMPLES), exactly(shape), 0.4 * shape);
        trial_free(trial);
    }
}

enum { VOLUME_SAMPLES = 1000 };

static void sample_volumes(int kind, double pressure, int samples, double *volume)
{
    Trial *trial = trial_load_and_start(LIQUID("[3, 3, 3]") "run = { steps = 1e6; dt = 0.004;" BUSSI
                                                            "barostat = { %s pressure = %g; }; };",
                                        KIND[kind], pressure);
    trial_advance(trial, 1000);
    double measured[VOLUME_SAMPLES];
    for (int k = 0; k < samples; k++) {
        trial_advance(trial, 25);
        volume[k] = trial->thermo.volume;
        measured[k] = trial->thermo.pressure;
    }
    CHECK_AGREES("pressure", mean_of(measured, samples), exactly(pressure), 0.3);
    trial_free(trial);
}

/* The variance is -kT dV/dP at any size. The central difference is off by about 2%, far within the scatter. */
TEST(volume_fluctuations_match_the_compressibility)
{
    const double kt = 1.5, pressure = 5, step = 1;
    double volume[VOLUME_SAMPLES];
    Estimate sides[2], means[KINDS];
    for (int side = 0; side < 2; side++) {
        sample_volumes(side, pressure + (side ? step : -step), 500, volume);
        sides[side] = mean_of(volume, 500);
    }
    const Estimate expected = {kt * (sides[0].value - sides[1].value) / (2 * step),
                               kt * hypot(sides[0].error, sides[1].error) / (2 * step)};
    for (int kind = 0; kind < KINDS; kind++) {
        sample_volumes(kind, pressure, VOLUME_SAMPLES, volume);
        CHECK_AGREES("volume variance", variance_of(volume, VOLUME_SAMPLES), expected, 0.5 * expected.value);
        means[kind] = mean_of(volume, VOLUME_SAMPLES);
    }
    CHECK_AGREES("volume under one barostat and the other", means[0], means[1], 0.01 * means[0].value);
}

static void measure_stretch(Trial *trial, double stretch[3])
{
    trial_read(trial);
    for (int axis = 0; axis < 3; axis++)
        stretch[axis] = trial->box.edge[axis][axis] / trial->system->box.edge[axis][axis];
}

TEST(couplings_tie_their_axes_and_conserved_stays_flat)
{
    const struct {
        const char *keys, *ties; /* Axes with one letter stretch alike, and '-' stays. */
    } cases[] = {
        {"coupling = \"isotropic\";", "aaa"},
        {"coupling = \"semi-isotropic\";", "aab"},
        {"coupling = \"anisotropic\";", "abc"},
        {"axes = \"xy\";", "aa-"},
        {"axes = \"z\";", "--a"},
        {"axes = \"xz\"; coupling = \"anisotropic\";", "a-b"},
    };
    for (int k = 0; k < KINDS * LENGTH(cases); k++) {
        const char *ties = cases[k / 2].ties;
        double wander[2], stretch[3];
        for (int fine = 0; fine < 2; fine++) {
            Trial *trial = trial_load(LIQUID("[3, 3, 3]") "run = { steps = 1e6; dt = %g;" BUSSI
                                                          "barostat = { %s %s pressure = 5; every = 2; }; };",
                                      fine ? 0.001 : 0.004, KIND[k % 2], cases[k / 2].keys);
            trial_tilt(trial, 1.0 / 3, 0, 0);
            trial_start(trial);
            wander[fine] = trial_wander(trial, 20, fine ? 60 : 15);
            measure_stretch(trial, stretch);
            CHECK_NEAR(trial->box.edge[1][0] / trial->box.edge[0][0], 1.0 / 3, 1e-12);
            trial_free(trial);
        }
        for (int axis = 0; axis < 3; axis++) {
            const int next = (axis + 1) % 3;
            assert_int_equal(stretch[axis] == 1, ties[axis] == '-');
            assert_int_equal(fabs(stretch[axis] - stretch[next]) < 1e-12, ties[axis] == ties[next]);
        }
        print_message("    %s %s: wander %.2g, %.2g\n", KIND[k % 2], ties, wander[0], wander[1]);
        /* Of (omega dt)^2 / 8 of the kinetic energy. Second order would give 1/16; the runs differ. */
        CHECK_NEAR(wander[0], 0, 5e-3);
        CHECK_NEAR(wander[1], 0, k % 2 == MTK ? wander[0] / 8 : 4e-3 / 4); /* `c-rescale` is of first order. */
    }
}

TEST(a_crystal_takes_a_different_pressure_on_each_axis)
{
    enum { SAMPLES = 300 };
    const double target[3] = {3, 4, 5};
    for (int kind = 0; kind < KINDS; kind++) {
        Trial *trial = trial_load_and_start(
            LJ_LATTICE("[3, 3, 3]", "1.05") "temperature = 0.4; };" LJ_PAIR(
                "cutoff = 2; shift = \"force\";") "run = { steps = 1e6; dt = 0.004; thermostat = { kind = "
                                                  "\"langevin\"; temperature = 0.2; tau = 0.2; };"
                                                  "barostat = { kind = \"%s pressure = [3, 4, 5]; coupling = "
                                                  "\"anisotropic\"; }; };",
            kind == MTK ? "mtk\"; tau = 0.5;" : "c-rescale\"; tau = 0.1; compressibility = 0.015;");
        trial_advance(trial, 1500);
        double pressure[3][SAMPLES];
        for (int k = 0; k < SAMPLES; k++) {
            trial_advance(trial, 20);
            for (int axis = 0; axis < 3; axis++)
                pressure[axis][k] = trial->thermo.pressure_tensor[axis];
        }
        for (int axis = 0; axis < 3; axis++)
            CHECK_AGREES("pressure on one axis", mean_of(pressure[axis], SAMPLES), exactly(target[axis]), 0.3);
        trial_free(trial);
    }
}

TEST(strain_is_linear_in_time_and_its_work_is_booked)
{
    const double rate[3] = {0.05, 0, -0.1};
    Trial *trial =
        trial_load_and_start(LIQUID("[3, 3, 3]") "run = ({ steps = 33; dt = 0.002; },"
                                                 "{ steps = 1000; strain_rate = [0.05, 0, -0.1]; }, { steps = 10; });");
    trial_finish_stage(trial);
    const MdThermo start = trial->thermo;
    for (int part = 1; part <= 5; part++) {
        trial_advance(trial, 250);
        double stretch[3];
        measure_stretch(trial, stretch);
        for (int axis = 0; axis < 3; axis++)
            CHECK_NEAR(stretch[axis], 1 + rate[axis] * 0.5 * fmin(part, 4), 1e-11);
        CHECK_NEAR(trial->thermo.conserved, start.conserved, 1e-3 * trial->count); /* Verlet's own error. */
    }
    assert_true(trial->thermo.total - start.total > 0.3 * trial->count);
    trial_free(trial);
}

TEST(a_barostat_takes_the_axes_that_are_not_strained)
{
    enum { SAMPLES = 100 };
    for (int kind = 0; kind < KINDS; kind++) {
        Trial *trial = trial_load_and_start(
            LIQUID("[3, 4, 4]") "run = { steps = 3000; dt = 0.004; strain_rate = [0.02, 0, 0];" BUSSI
                                "barostat = { %s pressure = 5; }; };",
            KIND[kind]);
        const double conserved = trial->thermo.conserved;
        trial_advance(trial, 500);
        double across[SAMPLES], stretch[3];
        for (int k = 0; k < SAMPLES; k++) {
            trial_advance(trial, 25);
            across[k] = (trial->thermo.pressure_tensor[1] + trial->thermo.pressure_tensor[2]) / 2;
        }
        measure_stretch(trial, stretch);
        CHECK_NEAR(stretch[0], 1.24, 1e-11);
        CHECK_NEAR(stretch[1], stretch[2], 1e-12);
        CHECK_AGREES("pressure across", mean_of(across, SAMPLES), exactly(5), 0.5);
        CHECK_NEAR(trial->thermo.conserved, conserved, 0.01 * trial->count); /* Of the 1 or so that the baths move. */
        trial_free(trial);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_liquid_has_its_published_density_and_the_tail_follows_it),
        cmocka_unit_test(an_ideal_gas_has_its_exact_volume_distribution),
        cmocka_unit_test(volume_fluctuations_match_the_compressibility),
        cmocka_unit_test(couplings_tie_their_axes_and_conserved_stays_flat),
        cmocka_unit_test(a_crystal_takes_a_different_pressure_on_each_axis),
        cmocka_unit_test(strain_is_linear_in_time_and_its_work_is_booked),
        cmocka_unit_test(a_barostat_takes_the_axes_that_are_not_strained),
    };
    const int status = trial_choose_device(argc, argv);
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
