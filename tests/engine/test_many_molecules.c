/* Large molecular systems have the forces of small ones, and resume exactly. */
#include <stdlib.h>

#include "tests/support/molecules.h"
#include "tests/support/probe.h"
#include "tests/support/statistics.h"

static void check_same_forces(const Trial *trial, const double (*expected)[3], int period)
{
    double errors = 0, squares = 0, worst = 0;
    for (int k = 0; k < trial->count; k++)
        for (int axis = 0; axis < 3; axis++) {
            const double error = trial->force[k][axis] - expected[k % period][axis];
            errors += error * error;
            squares += pow(trial->force[k][axis], 2);
            worst = fmax(worst, fabs(error));
        }
    CHECK_NEAR(sqrt(errors / squares), 0, 5e-5);
    CHECK_NEAR(worst / sqrt(squares / trial->count), 0, 1e-3);
}

static void check_against_the_cpu(Trial *trial)
{
    MdError err = {0};
    MdDevice cpu;
    Trial twin = {.input = trial->input, .system = trial->system, .count = trial->count};
    CHECK_OK(md_choose_device((MdDeviceRequest){MD_DEVICE_CPU, .threads = 1}, &cpu, &err), &err);
    twin.simulation = md_create(&trial->input.model, &cpu, &trial->state, &err);
    CHECK_OK(twin.simulation && md_measure(twin.simulation, &twin.thermo, &err) &&
                 md_read_state(twin.simulation, MD_WITH_FORCES, &twin.state, &err),
             &err);
    double(*force)[3] = calloc(trial->count, sizeof *force);
    if (!force)
        abort();
    md_state_forces(&twin.state, force);
    check_same_forces(trial, force, trial->count);
    CHECK_NEAR(trial->thermo.potential / twin.thermo.potential, 1, 2e-5);
    free(force);
    md_state_free(&twin.state);
    md_destroy(twin.simulation);
}

/* From 10,000 particles on, the GPU has other lists. `large` is made of copies of `small`. */
static void check_large_system(Trial *small, Trial *large)
{
    assert_true(large->count >= 10000);
    trial_read(small);
    trial_read(large);
    check_same_forces(large, small->force, small->count);
    trial_free(small);

    trial_advance(large, 17);
    trial_read(large);
    if (trial_device()->kind == MD_DEVICE_GPU)
        check_against_the_cpu(large);
    trial_finish(large);
    MdError err = {0};
    MdState whole = {0};
    const MdThermo thermo = large->thermo;
    CHECK_OK(md_read_state(large->simulation, 0, &whole, &err), &err);
    trial_resume(large);
    trial_finish(large);
    trial_read(large);
    assert_memory_equal(large->state.anchor, whole.anchor, large->count * sizeof *whole.anchor);
    assert_memory_equal(large->state.offset, whole.offset, large->count * sizeof *whole.offset);
    assert_memory_equal(large->state.velocity, whole.velocity, large->count * sizeof *whole.velocity);
    assert_true(large->thermo.conserved == thermo.conserved && large->thermo.pressure == thermo.pressure);
    md_state_free(&whole);
    trial_free(large);
}

TEST(a_large_water_box_has_the_forces_of_a_small_one_and_resumes_exactly)
{
    char *file = realpath("inputs/benchmarks/water.data.gz", NULL);
    assert_non_null(file);
    Trial *trials[2];
    for (int n = 1; n <= 2; n++)
        trials[n - 1] = trial_load_and_start(
            "units = \"real\"; system = { file = \"%s\"; replicate = [%d, %d, 1]; temperature = 300; };" WATER_SPRINGS
                RIGID "pair = { style = \"lj\"; cutoff = 9; shift = \"force\"; mix = \"geometric\"; };"
            "coulomb = { method = \"pme\"; cutoff = 9; alpha = 0.38; grid = [%d, %d, 28]; order = 4; };"
            "run = { steps = 36; dt = 2;" THERMOSTAT("bussi") "};",
            file, n, n, 28 * n, 28 * n);
    free(file);
    check_large_system(trials[0], trials[1]);
}

/* Every other chain has `more_angles`, which reach further along it. */
static void load_chain_melts(int more_angles, int copies, const char *barostat, Trial *trials[2])
{
    enum { SIDE = 8 };
    const double spacing = 1.05;
    Blueprint *blueprint = blueprint_create(SIDE * spacing);
    uint64_t seed = 4;
    for (int k = 0; k < SIDE * SIDE * SIDE; k++) {
        /* Each chain winds to and fro through one layer, which begins half a box off the faces. */
        const int row = k / SIDE % SIDE, layer = k / (SIDE * SIDE), column = row % 2 ? SIDE - 1 - k % SIDE : k % SIDE;
        const int id = blueprint_atom(blueprint, BEAD, 0, spacing * (column + 4) + draw_between(&seed, -0.06, 0.06),
                                      spacing * (row + 4) + draw_between(&seed, -0.06, 0.06),
                                      spacing * layer + draw_between(&seed, -0.06, 0.06));
        if (k % (SIDE * SIDE) > 0)
            BLUEPRINT_BONDED(blueprint, MD_BONDS, 1, id - 1, id);
        if (k % (SIDE * SIDE) > 1)
            BLUEPRINT_BONDED(blueprint, MD_ANGLES, 1, id - 2, id - 1, id);
        for (int angle = 1; angle <= more_angles && layer % 2 && k % (SIDE * SIDE) > more_angles + 1; angle++)
            BLUEPRINT_BONDED(blueprint, MD_ANGLES, 1, id - 2 - angle, id - 1, id);
    }
    blueprint_write(blueprint);
    for (int k = 0, n = 1; k < 2; k++, n = copies)
        trials[k] = trial_load_and_start(
            LJ_SYSTEM "replicate = [%d, %d, %d]; temperature = 1; };" FENE TERM(
                "angles", "cosine",
                "k = 1.5;") "pair = { style = \"lj\"; cutoff = 2.5; shift = \"force\"; mix = \"geometric\"; };"
                            "special_bonds = { pair = [0, 0.5, 1]; };"
                            "run = { steps = 50; dt = 0.005; thermostat = { kind = \"langevin\"; temperature = 1; tau "
                            "= 2; }; %s };",
            n, n, n, barostat);
}

TEST(a_large_chain_melt_has_the_forces_of_a_small_one_and_resumes_exactly)
{
    Trial *trials[2];
    load_chain_melts(0, 3, "", trials);
    check_large_system(trials[0], trials[1]);
}

/* A GPU gives those several lanes, and sums their special pairs apart only when it measures. */
TEST(particles_with_many_terms_among_others_have_the_same_forces_whether_measured_or_not)
{
    Trial *trials[2];
    load_chain_melts(3, 4,
                     "barostat = { kind = \"c-rescale\"; pressure = 1; tau = 2; compressibility = 0.02; every = 2; };",
                     trials);
    check_stops_change_no_bit(trials[1], 3, 4);
    trial_start(trials[1]);
    check_large_system(trials[0], trials[1]);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_water_box_has_the_forces_of_a_small_one_and_resumes_exactly),
        cmocka_unit_test(a_large_chain_melt_has_the_forces_of_a_small_one_and_resumes_exactly),
        cmocka_unit_test(particles_with_many_terms_among_others_have_the_same_forces_whether_measured_or_not),
    };
    const int status = trial_choose_device(argc, argv);
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
