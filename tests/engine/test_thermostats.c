/* Dynamics at constant energy and at constant temperature. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "tests/support/statistics.h"
#include "tests/support/trial.h"

/* With a force that goes smoothly to zero, so that energy is conserved. */
#define LIQUID(cells) LJ_LATTICE(cells, "0.8") "temperature = 2.2; };" LJ_PAIR("cutoff = 2; shift = \"force\";")
#define FREE_PARTICLES(cells, temperature) LJ_LATTICE(cells, "0.001") "temperature = " temperature "; };"

enum { RESCALE, BERENDSEN, NOSE_HOOVER, BUSSI, LANGEVIN, KINDS };
static const char *const KIND[KINDS] = {"kind = \"rescale\"; every = 5;", "kind = \"berendsen\"; tau = 0.05;",
                                        "kind = \"nose-hoover\"; tau = 0.05;", "kind = \"bussi\"; tau = 0.05;",
                                        "kind = \"langevin\"; tau = 0.1;"};

static double degrees_of_freedom(const Trial *trial)
{
    return 2 * trial->thermo.kinetic / trial->thermo.temperature;
}

static double momentum(const Trial *trial, int axis)
{
    double sum = 0;
    for (int k = 0; k < trial->count; k++)
        sum += trial->system->mass[k] * trial->velocity[k][axis];
    return sum;
}

TEST(drawn_velocities_have_the_temperature_and_no_momentum)
{
    Trial *trial = trial_load_and_start("units = \"metal\"; species = ({ name = \"H\"; }, { name = \"Au\"; });"
                                        "system = { lattice = { kind = \"rocksalt\"; cells = [8, 8, 8]; constant = 5; "
                                        "}; temperature = 300; };" NO_STEPS);
    trial_read(trial);
    CHECK_NEAR(trial->thermo.temperature, 300, 1e-4);
    const double kt = 300 * 8.617333e-5 * 9648.533; /* In dalton Å²/ps². */
    double squares[2] = {0, 0}, fourth = 0;
    for (int k = 0; k < 3 * trial->count; k++) {
        const double square = trial->system->mass[k / 3] * pow(trial->velocity[k / 3][k % 3], 2) / kt;
        squares[trial->system->species_of[k / 3]] += square / (1.5 * trial->count);
        fourth += square * square / (3 * trial->count);
    }
    for (int species = 0; species < 2; species++)
        CHECK_NEAR(squares[species], 1, SIGMAS * sqrt(2 / (1.5 * trial->count)));
    CHECK_NEAR(fourth, 3, SIGMAS * sqrt(24.0 / (3 * trial->count)));
    for (int axis = 0; axis < 3; axis++)
        CHECK_NEAR(momentum(trial, axis), 0, 1e-6 * sqrt(197 * kt * trial->count));
    trial_free(trial);
}

/* The liquid passes 1000 box lengths. Both runs wander by about (omega dt)^2 / 8 of the kinetic energy. */
TEST(energy_is_conserved_at_rest_and_while_drifting)
{
    const double speed = 130, time = 40;
    for (int drifts = 0; drifts < 2; drifts++) {
        Trial *trial = trial_load_and_start(LIQUID("[3, 3, 3]") "run = { steps = 10000; dt = 0.004; };");
        trial_read(trial);
        for (int k = 0; k < trial->count; k++)
            trial->velocity[k][0] += drifts * speed;
        MdError err = {0};
        CHECK_OK(md_place(trial->simulation, &trial->box, trial->position, trial->velocity, &err), &err);
        trial_advance(trial, 0);

        /* In the liquid's own frame. */
        double energy[2], centre[2] = {0, 0};
        for (int end = 0; end < 2; end++) {
            trial_advance(trial, end * 10000);
            trial_read(trial);
            energy[end] = trial->thermo.total;
            for (int axis = 0; axis < 3; axis++)
                energy[end] -= pow(momentum(trial, axis), 2) / (2 * trial->count);
            for (int k = 0; k < trial->count; k++)
                centre[end] += trial->position[k][0] / trial->count;
        }
        print_message("    energy change by particle: %.2g\n", (energy[1] - energy[0]) / trial->count);
        CHECK_NEAR((energy[1] - energy[0]) / trial->count, 0, 2e-3);
        /* Each of the 20000 kicks rounds a velocity, by up to 8e-6 while drifting. */
        CHECK_NEAR(momentum(trial, 0) / trial->count, drifts * speed, drifts ? 3e-4 : 3e-6);
        CHECK_NEAR(centre[1] - centre[0], drifts * speed * time, drifts ? 1e-2 : 1e-4);
        trial_free(trial);
    }
}

TEST(each_thermostat_holds_its_temperature_and_the_last_three_are_canonical)
{
    enum { SAMPLES = 1500 };
    const double kt = 1.2;
    for (int kind = 0; kind < KINDS; kind++) {
        Trial *trial = trial_load_and_start(
            LIQUID("[3, 3, 3]") "run = { steps = 1e6; dt = 0.005; thermostat = { %s temperature = %g; }; };",
            KIND[kind], kt);
        trial_advance(trial, 1000);
        const int samples = kind < NOSE_HOOVER ? 200 : SAMPLES;
        const double freedom = 3 * trial->count - (kind == LANGEVIN ? 0 : 3);
        double kinetic[SAMPLES];
        for (int k = 0; k < samples; k++) {
            trial_advance(trial, 15);
            kinetic[k] = trial->thermo.kinetic;
        }
        print_message("    %s\n", KIND[kind]);
        if (kind == RESCALE)
            CHECK_NEAR(mean_of(kinetic, samples).value, freedom * kt / 2, 1e-4);
        else
            CHECK_AGREES("mean kinetic energy", mean_of(kinetic, samples), exactly(freedom * kt / 2),
                         0.02 * freedom * kt / 2);
        const double variance = freedom * kt * kt / 2;
        if (kind >= NOSE_HOOVER)
            CHECK_AGREES("its variance", variance_of(kinetic, samples), exactly(variance), 0.33 * variance);
        trial_free(trial);
    }
}

/* With four particles, miscounting by one degree of freedom would move the mean by 8% or more. */
TEST(thermostats_count_the_degrees_of_freedom_of_a_tiny_system)
{
    enum { SAMPLES = 2500 };
    for (int kind = NOSE_HOOVER; kind < KINDS; kind++) {
        Trial *trial = trial_load_and_start(
            FREE_PARTICLES("[1, 1, 1]", "1") "run = { steps = 1e6; dt = 0.01; thermostat = { %s temperature = 1; }; };",
            KIND[kind]);
        double kinetic[SAMPLES];
        for (int k = 0; k < SAMPLES; k++) {
            trial_advance(trial, 10);
            kinetic[k] = trial->thermo.kinetic;
        }
        const double half_freedom = kind == LANGEVIN ? 6 : 4.5;
        CHECK_AGREES("mean kinetic energy", mean_of(kinetic, SAMPLES), exactly(half_freedom), 0.4);
        CHECK_AGREES("its variance", variance_of(kinetic, SAMPLES), exactly(half_freedom), 0.35 * half_freedom);
        trial_free(trial);
    }
}

TEST(the_temperature_counts_degrees_of_freedom)
{
    const struct {
        const char *system, *groups, *thermostat;
        double freedom;
    } cases[] = {
        {"", "", NULL, 93},
        {"", "", KIND[NOSE_HOOVER], 93},
        {"", "", KIND[BUSSI], 93},
        {"", "", KIND[LANGEVIN], 96},
        {"boundary = [\"periodic\", \"open\", \"open\"];", "", NULL, 93},
        {"boundary = \"reflect\";", "", NULL, 96},
        {"", "groups = { name = \"wall\"; ids = [1, 8]; frozen = true; };", NULL, 72},
        {"", "groups = { name = \"wall\"; ids = [1, 8]; frozen = true; };", KIND[BUSSI], 72},
    };
    for (int k = 0; k < LENGTH(cases); k++) {
        const char *thermostat = cases[k].thermostat;
        Trial *trial = trial_load_and_start(
            LJ_LATTICE("[2, 2, 2]", "0.8") "temperature = 1.5; %s }; %s run = { steps = 5; dt = 0.005; %s %s %s };",
            cases[k].system, cases[k].groups, thermostat ? "thermostat = { temperature = 1;" : "",
            thermostat ? thermostat : "", thermostat ? "};" : "");
        CHECK_NEAR(trial->thermo.temperature, 1.5, 1e-6);
        trial_finish(trial);
        CHECK_NEAR(degrees_of_freedom(trial), cases[k].freedom, 1e-9);
        trial_free(trial);
    }
}

/* The thermostat takes about 1 from each particle's energy, so a fault in its account would dwarf Verlet's error. */
TEST(conserved_is_flat_to_second_order)
{
    for (int kind = 0; kind < KINDS; kind++) {
        double wander[2];
        for (int fine = 0; fine < 2; fine++) {
            Trial *trial = trial_load_and_start(
                LIQUID("[3, 3, 3]") "run = { steps = %d; dt = %g; thermostat = { %s temperature = [2, 0.8]; }; };",
                fine ? 1600 : 400, fine ? 0.001 : 0.004, KIND[kind]);
            const double start = trial->thermo.total;
            wander[fine] = trial_wander(trial, 20, fine ? 80 : 20);
            assert_true(start - trial->thermo.total > 0.3 * trial->count);
            trial_free(trial);
        }
        print_message("    %s wander %.2g, %.2g\n", KIND[kind], wander[0], wander[1]);
        /* (omega dt)^2 / 8 of the kinetic energy, which Langevin's noise turns into heat once every tau. */
        CHECK_NEAR(wander[0], 0, kind == LANGEVIN ? 1e-2 : 2e-3);
        CHECK_NEAR(wander[1], 0, wander[0] / 8); /* Twice the 1/16 of second order, as the runs differ. */
    }
}

/* For free particles, whose temperature has no other cause. It scatters by sqrt(2 / freedom) of itself. */
TEST(ramps_are_linear_within_their_stage)
{
    for (int kind = 0; kind < KINDS; kind++) {
        Trial *trial = trial_load_and_start(
            FREE_PARTICLES("[8, 8, 8]", "1") "run = ({ steps = 37; dt = 0.01; },"
                                             "{ steps = 1000; thermostat = { %s temperature = [1, 2]; }; });",
            KIND[kind]);
        trial_finish_stage(trial);
        for (int quarter = 1; quarter <= 4; quarter++) {
            trial_advance(trial, 250);
            const double target = 1 + quarter / 4.0, lag = kind == RESCALE ? 0 : 0.05 / 10;
            const double scatter = kind < NOSE_HOOVER ? 0 : SIGMAS * target * sqrt(2.0 / (3 * trial->count));
            CHECK_NEAR(trial->thermo.temperature, target - lag, scatter + (kind == RESCALE ? 1e-6 : 0.001));
        }
        trial_free(trial);
    }
}

TEST(tau_is_the_time_that_each_thermostat_documents)
{
    /* After 0.05, Berendsen's and Bussi's excess has fallen by e. So has Langevin's, at twice the rate of friction. */
    const int relaxing[] = {BERENDSEN, BUSSI, LANGEVIN};
    for (int k = 0; k < LENGTH(relaxing); k++) {
        Trial *trial = trial_load_and_start(
            FREE_PARTICLES("[16, 16, 16]",
                           "3") "run = { steps = 50; dt = 0.001; thermostat = { %s temperature = 1; }; };",
            KIND[relaxing[k]]);
        trial_finish(trial);
        const double expected = 1 + 2 / M_E;
        CHECK_NEAR(trial->thermo.temperature, expected,
                   k == 0 ? 1e-5 : SIGMAS * expected * sqrt(2.0 / (3 * trial->count)));
        trial_free(trial);
    }
    /* Nosé-Hoover's friction at first grows as t (T/T0 - 1) / tau^2; the chain adds terms of higher order in t/tau. */
    Trial *trial = trial_load_and_start(
        FREE_PARTICLES("[2, 2, 2]", "1.2") "run = { steps = 50; dt = 0.0001; thermostat = { %s temperature = 1; }; };",
        KIND[NOSE_HOOVER]);
    trial_finish(trial);
    CHECK_NEAR(log(1.2 / trial->thermo.temperature) / (0.2 * pow(0.005 / 0.05, 2)), 1, 0.02);
    trial_free(trial);
}

TEST(a_frozen_wall_stays_and_has_no_kinetic_energy)
{
    for (int kind = 0; kind < KINDS; kind++) {
        Trial *trial =
            trial_load(LJ_LATTICE("[3, 3, 3]", "0.8") "};" LJ_PAIR(
                           "cutoff = 2.5;") "groups = { name = \"wall\"; ids = [1, 36]; frozen = true; };"
                                            "run = { steps = 200; dt = 0.005; thermostat = { %s temperature = 1; }; };",
                       KIND[kind]);
        uint64_t seed = 1;
        for (int k = 0; k < 3 * trial->count; k++)
            trial->system->velocity[k / 3][k % 3] = draw_between(&seed, -2, 2);
        trial_start(trial);
        trial_finish(trial);
        trial_read(trial);
        double kinetic = 0;
        for (int k = 0; k < 3 * trial->count; k++)
            if (k / 3 < 36) {
                CHECK_NEAR(trial->position[k / 3][k % 3], trial->system->position[k / 3][k % 3], 1e-12);
                CHECK_NEAR(trial->velocity[k / 3][k % 3], 0, 0);
            } else {
                kinetic += pow(trial->velocity[k / 3][k % 3], 2) / 2;
            }
        CHECK_NEAR(trial->thermo.kinetic, kinetic, 1e-6 * kinetic);
        CHECK_NEAR(trial->thermo.temperature, 1, SIGMAS * sqrt(2.0 / (3 * 72)));
        trial_free(trial);
    }
}

TEST(a_thermostat_on_a_group_touches_no_other_particle)
{
    const int members = 1000;
    for (int kind = 0; kind < KINDS; kind++) {
        Trial *trial = trial_load_and_start(
            FREE_PARTICLES(
                "[8, 8, 8]",
                "1") "groups = { name = \"hot\"; ids = [1, %d]; };"
                     "run = { steps = 600; dt = 0.01; thermostat = { %s temperature = 1.5; group = \"hot\"; }; };",
            members, KIND[kind]);
        trial_read(trial);
        const size_t others = (trial->count - members) * sizeof *trial->velocity;
        void *before = memcpy(test_malloc(others), trial->velocity + members, others);
        const double conserved = trial->thermo.conserved;
        trial_finish(trial);
        trial_read(trial);
        assert_true(memcmp(before, trial->velocity + members, others) == 0);
        double kt = 0;
        for (int k = 0; k < 3 * members; k++)
            kt += pow(trial->velocity[k / 3][k % 3], 2) / (3 * members);
        CHECK_NEAR(kt, 1.5, kind < NOSE_HOOVER ? 1e-5 : SIGMAS * 1.5 * sqrt(2.0 / (3 * members)));
        /* With no force to stir the last bits, each step may round every velocity the same way. */
        CHECK_NEAR(trial->thermo.conserved, conserved, 600 * FLT_EPSILON * 1.5 * members * kt);
        test_free(before);
        trial_free(trial);
    }
}

enum { NOISY_PARTICLES = 864, NOISE_STEPS = 4, NOISE_LENGTH = 3 * NOISY_PARTICLES * NOISE_STEPS };

/* With so short a tau, each step's velocities are its noise. */
static void record_noise(int seed, int64_t first_step, double noise[NOISE_LENGTH])
{
    Trial *trial = trial_load_and_start(
        FREE_PARTICLES("[6, 6, 6]", "1") "seed = %d; run = { steps = 1e10; dt = 1;"
                                         "thermostat = { kind = \"langevin\"; temperature = 1; tau = 0.01; }; };",
        seed);
    trial_read(trial);
    trial->state.progress.step = first_step;
    trial_resume(trial);
    for (int step = 0; step < NOISE_STEPS; step++) {
        trial_advance(trial, 1);
        trial_read(trial);
        memcpy(noise + 3 * NOISY_PARTICLES * step, trial->velocity, NOISY_PARTICLES * sizeof *trial->velocity);
    }
    trial_free(trial);
}

static double correlation(const double *a, const double *b, int lag)
{
    double sum = 0;
    for (int k = 0; k < NOISE_LENGTH; k++)
        sum += a[k] * b[(k + lag + NOISE_LENGTH) % NOISE_LENGTH];
    return sum / NOISE_LENGTH;
}

TEST(langevin_noise_is_unrelated_across_seeds_steps_particles_and_axes)
{
    static double noise[3][NOISE_LENGTH];
    record_noise(42, 0, noise[0]);
    record_noise(43, 0, noise[1]);
    record_noise(42, (int64_t)1 << 32, noise[2]);
    for (int other = 0; other < 3; other++)
        for (int steps = -1; steps <= 1; steps++)
            for (int numbers = -3; numbers <= 3; numbers++) {
                const int lag = 3 * NOISY_PARTICLES * steps + numbers, is_itself = other == 0 && lag == 0;
                CHECK_NEAR(correlation(noise[0], noise[other], lag), is_itself,
                           SIGMAS * sqrt((1.0 + is_itself) / NOISE_LENGTH));
            }
}

TEST(langevin_noise_goes_by_particle_whatever_the_sorting)
{
    Trial *trials[2];
    for (int k = 0; k < 2; k++) {
        trials[k] = trial_load(
            FREE_PARTICLES("[4, 4, 4]", "1") "run = { steps = 50; dt = 0.5;"
                                             "thermostat = { kind = \"langevin\"; temperature = 1; tau = 5; }; };");
        trial_scatter(trials[k], k);
        trial_start(trials[k]);
        while (!md_finished(trials[k]->simulation))
            trial_advance(trials[k], k ? 7 : 50);
        trial_read(trials[k]);
    }
    assert_true(memcmp(trials[0]->state.particle, trials[1]->state.particle, trials[0]->count * sizeof(uint32_t)) != 0);
    for (int k = 0; k < 3 * trials[0]->count; k++)
        CHECK_NEAR(trials[1]->velocity[k / 3][k % 3], trials[0]->velocity[k / 3][k % 3], 0);
    trial_free(trials[0]);
    trial_free(trials[1]);
}

/* md_measure fails on any number that is not finite. */
TEST(nothing_breaks_at_rest_alone_or_all_frozen)
{
    const char *const systems[] = {
        LJ_LATTICE("[2, 2, 2]", "1") "};",
        "units = \"lj\"; species = { name = \"A\"; mass = 1; };"
        "system = { lattice = { kind = \"sc\"; cells = [1, 1, 1]; constant = 4; }; temperature = 1; };",
        LJ_LATTICE("[2, 2, 2]", "1") "temperature = 1; }; groups = { name = \"all\"; ids = [1, 32]; frozen = true; };"};
    const char *const barostats[] = {
        "", "barostat = { kind = \"mtk\"; pressure = 0.1; tau = 2; };",
        "barostat = { kind = \"c-rescale\"; pressure = 0.1; tau = 2; compressibility = 0.02; };"};
    for (int system = 0; system < LENGTH(systems); system++)
        for (int k = 0; k < KINDS * LENGTH(barostats); k++) {
            Trial *trial =
                trial_load_and_start("%s" LJ_PAIR("cutoff = 2.5;") "run = { steps = 50; dt = 0.005;"
                                                                   "thermostat = { %s temperature = 1; }; %s };",
                                     systems[system], KIND[k % KINDS], barostats[k / KINDS]);
            trial_finish(trial);
            const MdThermo *thermo = &trial->thermo;
            assert_true(isfinite(thermo->temperature + thermo->conserved + thermo->pressure + thermo->volume));
            if (system == 2)
                CHECK_NEAR(thermo->kinetic, 0, 0);
            else if (k % KINDS == LANGEVIN)
                assert_true(thermo->kinetic > 0);
            trial_free(trial);
        }
}

/* The forces in a perfect crystal are rounding errors, alike on every particle. Magnified to the target temperature,
 * they would set the whole crystal flying. */
TEST(a_thermostat_gives_a_crystal_at_rest_no_momentum)
{
    for (int kind = 0; kind < LANGEVIN; kind++) {
        Trial *trial = trial_load_and_start(
            LJ_LATTICE("[4, 4, 4]", "0.8442") "};" LJ_PAIR(
                "cutoff = 2.5;") "run = { steps = 500; dt = 0.005; thermostat = { %s temperature = 1; }; };",
            KIND[kind]);
        trial_finish(trial);
        trial_read(trial);
        double drift = 0;
        for (int axis = 0; axis < 3; axis++)
            drift += pow(momentum(trial, axis), 2) / (2 * trial->count);
        print_message("    %s kinetic energy %.3g, of which drift %.3g\n", KIND[kind], trial->thermo.kinetic, drift);
        CHECK_NEAR(drift, 0, 1.5); /* Its thermal share, if it were free. */
        trial_free(trial);
    }
}

/* NIST's Standard Reference Simulation Website: the Lennard-Jones fluid by Monte Carlo, with 500 particles. */
TEST(the_liquid_has_its_published_energy_and_pressure)
{
    enum { SAMPLES = 300 };
    Trial *trial = trial_load_and_start(LJ_LATTICE("[5, 5, 5]", "0.86") "temperature = 3; };" LJ_PAIR(
                                            "cutoff = 3; tail = true;") "run = ({ steps = 600; dt = 0.004; thermostat "
                                                                        "= { %s temperature = [3, 0.85]; }; },"
                                                                        "       { steps = 1e6; dt = 0.005; thermostat "
                                                                        "= { %s temperature = 0.85; }; });",
                                        KIND[LANGEVIN], KIND[BUSSI]);
    trial_finish_stage(trial);
    trial_advance(trial, 1000);
    double energy[SAMPLES], pressure[SAMPLES];
    for (int k = 0; k < SAMPLES; k++) {
        trial_advance(trial, 30);
        energy[k] = trial->thermo.potential / trial->count;
        pressure[k] = trial->thermo.pressure;
    }
    CHECK_AGREES("energy", mean_of(energy, SAMPLES), ((Estimate){-6.0305, 0.0024}), 0.03);
    CHECK_AGREES("pressure", mean_of(pressure, SAMPLES), ((Estimate){1.2660, 0.0136}), 0.16);
    trial_free(trial);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drawn_velocities_have_the_temperature_and_no_momentum),
        cmocka_unit_test(energy_is_conserved_at_rest_and_while_drifting),
        cmocka_unit_test(each_thermostat_holds_its_temperature_and_the_last_three_are_canonical),
        cmocka_unit_test(thermostats_count_the_degrees_of_freedom_of_a_tiny_system),
        cmocka_unit_test(the_temperature_counts_degrees_of_freedom),
        cmocka_unit_test(conserved_is_flat_to_second_order),
        cmocka_unit_test(ramps_are_linear_within_their_stage),
        cmocka_unit_test(tau_is_the_time_that_each_thermostat_documents),
        cmocka_unit_test(a_frozen_wall_stays_and_has_no_kinetic_energy),
        cmocka_unit_test(a_thermostat_on_a_group_touches_no_other_particle),
        cmocka_unit_test(langevin_noise_is_unrelated_across_seeds_steps_particles_and_axes),
        cmocka_unit_test(langevin_noise_goes_by_particle_whatever_the_sorting),
        cmocka_unit_test(nothing_breaks_at_rest_alone_or_all_frozen),
        cmocka_unit_test(a_thermostat_gives_a_crystal_at_rest_no_momentum),
        cmocka_unit_test(the_liquid_has_its_published_energy_and_pressure),
    };
    const int status = trial_choose_device(argc, argv);
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
