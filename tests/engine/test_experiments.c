/* What acts on a sample: external energies, springs, moves, several thermostats, shear and added forces. */
#include <math.h>
#include <string.h>

#include "tests/support/probe.h"
#include "tests/support/statistics.h"

#define LIQUID(cells) LJ_LATTICE(cells, "0.75") "temperature = 2; };" LJ_PAIR("cutoff = 2; shift = \"force\";")
#define GROUPS                                                                                                         \
    "groups = ({ name = \"low\"; ids = [1, 80]; }, { name = \"high\"; ids = [101, 200]; },"                            \
    "          { name = \"few\"; ids = [221, 230]; });"

static double column(const Trial *trial, const char *name)
{
    MdPlan plan;
    MdError err = {0};
    CHECK_OK(md_plan(&trial->input.model, trial_device(), &plan, &err), &err);
    for (int k = 0; k < plan.column_count; k++)
        if (strcmp(plan.columns[k].name, name) == 0)
            return trial->thermo.column[k];
    fail_msg("there is no column %s", name);
    return NAN;
}

static double energy_by_hand(const double r[3], const double start[3], double t)
{
    return 0.3 * sin(r[0]) * exp(-r[1] / 9) + pow(fmax(0, 4 - r[2] + t), 3) / 7 + fabs(r[0] - start[0] - 5) +
           fmin(r[1], 2) / (3 + r[2] * r[2]) + pow(1 + r[0] * r[0], 0.25);
}

TEST(an_external_force_is_the_gradient_of_its_formula)
{
    Trial *trial = trial_load_and_start(LJ_LATTICE(
        "[4, 4, 4]", "0.75") "temperature = 1; boundary = \"open\"; };" GROUPS
                             "run = { steps = 50; dt = 0.01; external = { name = \"e\"; group = \"high\"; a = 0.3;"
                             "energy = \"a*sin(x)*exp(-y/9) + max(0, 4 - z + t)^3/7 + abs(dx - 5) + min(y, 2)/(3 + z^2)"
                             " + m*(1 + x*x)^0.25\"; }; };");
    trial_finish(trial);
    trial_read(trial);
    double energy = 0, total_z = 0;
    for (int k = 0; k < trial->count; k++) {
        const double is_member = k >= 100 && k < 200, *start = trial->system->position[k], h = 1e-6;
        energy += is_member * energy_by_hand(trial->position[k], start, 0.5);
        total_z += trial->force[k][2];
        for (int axis = 0; axis < 3; axis++) {
            double ahead[3], behind[3];
            for (int a = 0; a < 3; a++) {
                ahead[a] = trial->position[k][a] + (a == axis) * h;
                behind[a] = trial->position[k][a] - (a == axis) * h;
            }
            CHECK_NEAR(trial->force[k][axis],
                       is_member * (energy_by_hand(behind, start, 0.5) - energy_by_hand(ahead, start, 0.5)) / (2 * h),
                       2e-5);
        }
    }
    CHECK_NEAR(trial->thermo.potential, energy, 1e-6 * energy);
    CHECK_NEAR(column(trial, "e_fz"), total_z, 1e-4);
    trial_free(trial);
}

TEST(a_formula_that_is_not_finite_is_named)
{
    Trial *trial = trial_load_and_start(LIQUID("[4, 4, 4]") "run = { steps = 500; dt = 0.004; external = { name = "
                                                            "\"root\"; energy = \"sqrt(1 - t)*x/99\"; }; };");
    MdError err = {0};
    trial_expect_failure(trial, &err);
    CHECK_MENTIONS(err.text, "\"root\"");
    trial_free(trial);
}

/* A virial that left the spring out, or had its tilts' parts the wrong way round, would not pay for the box's work. */
TEST(a_triclinic_barostat_conserves_energy_with_a_spring)
{
    const char *const kinds[] = {"kind = \"mtk\"; tau = 1;",
                                 "kind = \"c-rescale\"; tau = 0.3; compressibility = 0.06;"};
    for (int k = 0; k < LENGTH(kinds); k++) {
        Trial *trial = trial_load_and_start(
            LIQUID("[4, 4, 4]") GROUPS
            "run = { steps = 1e6; dt = 0.001;"
            "springs = { name = \"s\"; between = [\"low\", \"few\"]; k = 60; r0 = 1; axes = \"xz\"; };"
            "thermostat = { kind = \"bussi\"; temperature = 1.5; tau = 0.05; };"
            "barostat = { %s pressure = [5, 5, 5, 0.3, -0.2, 0.1]; coupling = \"triclinic\"; every = 2; }; };",
            kinds[k]);
        CHECK_NEAR(trial_wander(trial, 20, 40), 0, 1e-3);
        assert_true(fabs(column(trial, "xy")) > 0.01 && fabs(column(trial, "xz")) > 0.01 &&
                    fabs(column(trial, "yz")) > 0.01);
        trial_free(trial);
    }
}

TEST(the_work_of_shear_is_booked_through_flips)
{
    Trial *trial = trial_load_and_start(
        LIQUID("[4, 4, 4]") "run = { steps = 1500; dt = 0.002; strain_rate = [0, 0, 0, 0.4, -0.3, 0.35]; };");
    const MdThermo first = trial->thermo;
    trial_finish(trial);
    const double work = trial->thermo.total - first.total;
    assert_true(work > trial->count);
    CHECK_NEAR(trial->thermo.conserved, first.conserved, 0.02 * work);
    CHECK_NEAR(column(trial, "xy") / column(trial, "lx"), 0.2, 1e-9);
    CHECK_NEAR(column(trial, "yz") / column(trial, "ly"), 0.05, 1e-9);
    CHECK_NEAR(trial->thermo.volume, first.volume, 1e-9);
    trial_free(trial);
}

/* Without forces, a particle keeps its velocity in the laboratory, whatever the box does. */
TEST(free_particles_fly_straight_through_a_sheared_box)
{
    const double xy = 0.9, yz = -0.7, time = 2;
    Trial *trial = trial_load_and_start(
        LJ_LATTICE("[2, 2, 2]",
                   "0.5") "temperature = 1; }; run = { steps = 2000; dt = 0.001; strain_rate = [0, 0, 0, %g, 0, 0]; };",
        xy);
    Trial *other = trial_load_and_start(
        LJ_LATTICE("[2, 2, 2]",
                   "0.5") "temperature = 1; }; run = { steps = 2000; dt = 0.001; strain_rate = [0, 0, 0, 0, 0, %g]; };",
        yz);
    for (int flow = 0; flow < 2; flow++) {
        Trial *sheared = flow ? other : trial;
        double expected[32] = {0};
        trial_read(sheared);
        for (int k = 0; k < sheared->count; k++)
            expected[k] = sheared->position[k][flow] +
                          time * (sheared->velocity[k][flow] + (flow ? yz : xy) * sheared->position[k][flow + 1]);
        trial_finish(sheared);
        trial_read(sheared);
        for (int k = 0; k < sheared->count; k++)
            CHECK_NEAR(sheared->position[k][flow], expected[k], 1e-4);
        trial_free(sheared);
    }
}

TEST(shear_misses_no_pair)
{
    const int sizes[][3] = {{2, 3, 5}, {7, 6, 8}, {26, 24, 25}};
    for (int k = 0; k < 2 * LENGTH(sizes); k++) {
        const int *cells = sizes[k / 2];
        const double rate = k % 2 ? -0.3 : 1;
        Trial *trial = load_probe((ProbeSetup){{cells[0], cells[1], cells[2]},
                                               1.1,
                                               0.6,
                                               "ppp",
                                               FORMULA,
                                               .strain_rate = {0, 0, 0, rate, k % 2 * 0.4, k % 2 * 0.35}});
        check_run(trial, k < 4 ? 100 : 6, k < 4 ? 1 : 16);
        trial_free(trial);
    }
}

TEST(each_thermostat_holds_its_group_and_books_its_heat)
{
    enum { SAMPLES = 150 };
    const char *const kinds[][2] = {{"langevin", "langevin"}, {"bussi", "nose-hoover"}, {"langevin", "nose-hoover"}};
    for (int k = 0; k < LENGTH(kinds); k++) {
        Trial *trial = trial_load_and_start(
            LJ_LATTICE("[4, 4, 4]", "0.05") "temperature = 2; };" LJ_PAIR("cutoff = 2; shift = \"force\";") GROUPS
            "run = { steps = 1e6; dt = 0.002; thermostat = ("
            "{ group = \"low\"; kind = \"%s\"; temperature = 3; tau = 0.02; },"
            "{ group = \"high\"; kind = \"%s\"; temperature = 1; tau = 0.02; axes = \"xz\"; }); };",
            kinds[k][0], kinds[k][1]);
        const MdThermo first = trial->thermo;
        double low[SAMPLES], high[SAMPLES];
        trial_advance(trial, 300);
        for (int sample = 0; sample < SAMPLES; sample++) {
            trial_advance(trial, 20);
            low[sample] = column(trial, "low_temperature");
            high[sample] = column(trial, "high_temperature");
        }
        CHECK_NEAR(mean_of(low, SAMPLES).value, 3, 0.1);
        CHECK_NEAR(mean_of(high, SAMPLES).value, 1, 0.04);
        assert_true(column(trial, "low_heat") > 50 && column(trial, "high_heat") < -50);
        CHECK_NEAR(column(trial, "low_heat") + column(trial, "high_heat"), trial->thermo.total - first.total, 3);
        trial_free(trial);
    }
}

TEST(moved_and_partly_frozen_particles_keep_their_course_under_a_thermostat)
{
    const char *const kinds[] = {"langevin", "bussi"};
    for (int kind = 0; kind < LENGTH(kinds); kind++) {
        Trial *trial =
            trial_load_and_start(LIQUID("[4, 4, 4]") "groups = ({ name = \"top\"; ids = [1, 16]; }, { name = \"flat\"; "
                                                     "ids = [101, 200]; frozen = \"y\"; });"
                                                     "run = { steps = 200; dt = 0.002; moves = { group = \"top\"; "
                                                     "velocity = [0.25, 0, -0.5]; };"
                                                     "thermostat = { kind = \"%s\"; temperature = 1; tau = 0.05; }; };",
                                 kinds[kind]);
        trial_finish(trial);
        trial_read(trial);
        double force_x = 0;
        for (int k = 0; k < 16; k++) {
            force_x += trial->force[k][0];
            for (int axis = 0; axis < 3; axis++)
                CHECK_NEAR(trial->position[k][axis] - trial->system->position[k][axis],
                           0.4 * ((double[]){0.25, 0, -0.5})[axis], 1e-6);
        }
        for (int k = 100; k < 200; k++)
            CHECK_NEAR(trial->position[k][1], trial->system->position[k][1], 1e-9);
        CHECK_NEAR(column(trial, "top_fx"), force_x, 1e-3);
        CHECK_NEAR(2 * trial->thermo.kinetic / trial->thermo.temperature, 3 * (256 - 16) - 100, 1e-6);
        trial_free(trial);
    }
}

TEST(max_move_bounds_every_step_and_keeps_the_energy)
{
    Trial *trial = trial_load_and_start(LIQUID("[4, 4, 4]") "groups = { name = \"one\"; ids = [7, 7]; };"
                                                            "run = { steps = 300; dt = 0.004; max_move = 0.01; kick = "
                                                            "{ group = \"one\"; velocity = [30, 11, 5]; }; };");
    const double total = trial->thermo.total;
    double before[256][3];
    trial_read(trial);
    for (int step = 0; step < 300; step++) {
        memcpy(before, trial->position, sizeof before);
        trial_advance(trial, 1);
        trial_read(trial);
        double longest = 0;
        for (int k = 0; k < trial->count; k++) {
            const double *r = trial->position[k];
            longest = fmax(longest, hypot(hypot(r[0] - before[k][0], r[1] - before[k][1]), r[2] - before[k][2]));
        }
        CHECK_NEAR(longest, 0.009, 0.00105);
    }
    CHECK_NEAR(trial->thermo.total, total, 0.002 * 523);
    trial_free(trial);
}

TEST(stops_change_no_bit_of_a_driven_run)
{
    const char *const stages[] = {
        "max_move = 0.01; external = { name = \"e\"; energy = \"(dx - t)^2\"; group = \"low\"; };"
        "springs = { name = \"s\"; between = [\"low\", \"high\"]; k = 5; r0 = [1, 2]; };"
        "moves = { group = \"few\"; velocity = [0.1, 0, 0]; };"
        "thermostat = ({ group = \"low\"; kind = \"langevin\"; temperature = 3; tau = 0.1; },"
        "              { group = \"high\"; kind = \"nose-hoover\"; temperature = 1; tau = 0.1; });",
        "strain_rate = [0, 0, 0, 2, 0, 1.5]; thermostat = { kind = \"nose-hoover\"; temperature = 1; tau = 0.1; };",
        ("thermostat = { kind = \"langevin\"; temperature = 1; tau = 0.1; };"
         "barostat = { kind = \"mtk\"; pressure = 3; tau = 1; coupling = \"triclinic\"; };")};
    for (int k = 0; k < LENGTH(stages); k++) {
        Trial *trial = trial_load(LIQUID("[4, 4, 4]") GROUPS "run = { steps = 200; dt = 0.004; %s };", stages[k]);
        check_stops_change_no_bit(trial, 7, 23);
        trial_free(trial);
    }
}

TEST(a_profile_adds_up_the_particles_of_each_bin)
{
    enum { BINS = 23 };
    for (int axis = 0; axis < 3; axis++) {
        Trial *trial = trial_load_and_start(
            LIQUID("[15, 14, 16]") "groups = { name = \"wall\"; ids = [1, 900]; frozen = true; }; run = { steps = 20; "
                                   "dt = 0.004; };"
                                   "output = { profile = { every = 10; axis = \"%c\"; bins = %d; }; };",
            "xyz"[axis], BINS);
        trial_finish(trial);
        trial_read(trial);
        MdBin bins[BINS], expected[BINS] = {0};
        MdError err = {0};
        CHECK_OK(md_measure_profile(trial->simulation, bins, &err), &err);
        for (int k = 0; k < trial->count; k++) {
            const double fraction = trial->position[k][axis] / trial->box.edge[axis][axis], *v = trial->velocity[k];
            MdBin *bin = &expected[(int)((fraction - floor(fraction)) * BINS)];
            bin->count++;
            bin->dof += k < 900 ? 0 : 3;
            bin->momentum[1] += v[1];
            bin->twice_kinetic += v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
        }
        for (int k = 0; k < BINS; k++) {
            CHECK_NEAR(bins[k].count, expected[k].count, 0);
            CHECK_NEAR(bins[k].mass, expected[k].count, 0);
            CHECK_NEAR(bins[k].dof, expected[k].dof, 0);
            CHECK_NEAR(bins[k].momentum[1], expected[k].momentum[1], 1e-4);
            CHECK_NEAR(bins[k].twice_kinetic, expected[k].twice_kinetic, 1e-3);
        }
        trial_free(trial);
    }
}

typedef struct {
    const MdSystem *system;
    int calls, failing_call;
} Restraint;

static bool restrain(void *context, const MdBox *box __attribute__((unused)), const double (*position)[3],
                     double *energy, double (*force)[3], MdError *err)
{
    Restraint *restraint = context;
    *energy = 0;
    for (int k = 0; k < 3 * restraint->system->count; k++) {
        const double moved = position[k / 3][k % 3] - restraint->system->position[k / 3][k % 3];
        *energy += 2 * moved * moved;
        force[k / 3][k % 3] = -4 * moved;
    }
    return ++restraint->calls != restraint->failing_call || md_fail(err, MD_FAILURE, "the model has given up");
}

TEST(an_added_force_acts_like_its_formula_and_is_called_once_a_step)
{
    Trial *formula =
        trial_load_and_start(LIQUID("[4, 4, 4]") "run = { steps = 100; dt = 0.004; external = { name = \"hold\";"
                                                 "energy = \"2*(dx^2 + dy^2 + dz^2)\"; }; };");
    Trial *added = trial_load(LIQUID("[4, 4, 4]") "run = { steps = 200; dt = 0.004; };");
    Restraint restraint = {.system = added->system};
    added->input.model.added_forces[added->input.model.added_force_count++] =
        (MdAddedForce){"hold", restrain, &restraint};
    trial_start(added);
    restraint.calls = 0;
    trial_finish(formula);
    trial_advance(added, 100);
    assert_int_equal(restraint.calls, 100);
    CHECK_NEAR(column(added, "hold"), column(formula, "hold"), 1e-3);
    CHECK_NEAR(added->thermo.total, formula->thermo.total, 1e-3);

    MdError err = {0};
    restraint.failing_call = 150;
    trial_expect_failure(added, &err);
    CHECK_MENTIONS(err.text, "given up");
    assert_int_equal(restraint.calls, 150);
    trial_free(formula);
    trial_free(added);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_external_force_is_the_gradient_of_its_formula),
        cmocka_unit_test(a_formula_that_is_not_finite_is_named),
        cmocka_unit_test(a_triclinic_barostat_conserves_energy_with_a_spring),
        cmocka_unit_test(the_work_of_shear_is_booked_through_flips),
        cmocka_unit_test(free_particles_fly_straight_through_a_sheared_box),
        cmocka_unit_test(shear_misses_no_pair),
        cmocka_unit_test(each_thermostat_holds_its_group_and_books_its_heat),
        cmocka_unit_test(moved_and_partly_frozen_particles_keep_their_course_under_a_thermostat),
        cmocka_unit_test(max_move_bounds_every_step_and_keeps_the_energy),
        cmocka_unit_test(stops_change_no_bit_of_a_driven_run),
        cmocka_unit_test(a_profile_adds_up_the_particles_of_each_bin),
        cmocka_unit_test(an_added_force_acts_like_its_formula_and_is_called_once_a_step),
    };
    const int status = trial_choose_device(argc, argv);
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
