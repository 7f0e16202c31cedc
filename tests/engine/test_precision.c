/* Known energies come out in any box, and positions keep their precision. */
#include "tests/support/trial.h"

/* Lattice sums for fcc at density 0.8442, cut at 2.5, as LAMMPS gives them. */
static void check_crystal(const Trial *trial)
{
    /* A rounding of r by 6e-8 changes r^-12 by 7e-7, and is the same for every particle. */
    CHECK_NEAR(trial->thermo.potential / trial->count, -6.773368053, 7e-6);
    CHECK_NEAR(trial->thermo.pressure, -6.23531727, 2e-5);
}

TEST(the_crystal_has_one_energy_at_every_size)
{
    const int sizes[] = {1, 2, 3, 4, 5, 16, trial_device()->kind == MD_DEVICE_GPU ? 100 : 30};
    for (int k = 0; k < LENGTH(sizes); k++) {
        Trial *trial = trial_load_and_start(LJ_LATTICE("[%d, %d, %d]", "0.8442") "};" LJ_PAIR("cutoff = 2.5;") NO_STEPS,
                                            sizes[k], sizes[k], sizes[k]);
        check_crystal(trial);
        trial_free(trial);
    }
}

TEST(the_crystal_has_one_energy_in_every_cell_that_describes_it)
{
    const double tilts[] = {0.5, 0.5 + 1e-15, 0.5 - 1e-15, -0.5, 2, 2.5};
    for (int k = 0; k < LENGTH(tilts); k++) {
        Trial *trial = trial_load(LJ_LATTICE("[4, 4, 4]", "0.8442") "};" LJ_PAIR("cutoff = 2.5;") NO_STEPS);
        double(*edge)[3] = trial->system->box.edge;
        edge[1][0] = tilts[k] * edge[0][0];
        edge[2][k % 2] = tilts[k] * edge[0][0];
        trial_start(trial);
        check_crystal(trial);
        trial_free(trial);
    }
}

TEST(eighteen_hundred_neighbours_each)
{
    Trial *trial = trial_load_and_start(LJ_LATTICE("[6, 6, 6]", "0.8442") "};" LJ_PAIR("cutoff = 8;") NO_STEPS);
    CHECK_NEAR(trial->thermo.potential, -6226.508197, 6226 * 1e-5);
    trial_free(trial);
}

TEST(a_pair_keeps_its_precision_far_from_the_origin)
{
    for (int k = 0; k < 4; k++) {
        Trial *trial = trial_load("units = \"lj\"; species = { name = \"A\"; mass = 1; };"
                                  "system = { lattice = { kind = \"bcc\"; cells = [1, 1, 1]; constant = 1e4; };"
                                  "boundary = \"%s\"; };" LJ_PAIR("cutoff = 2.5;") NO_STEPS,
                                  k / 2 ? "open" : "periodic");
        for (int axis = 0; axis < 3; axis++) {
            const double origin = trial->system->box.origin[axis] = k % 2 ? 1e6 : 0;
            trial->system->position[0][axis] = origin + 9997.123;
            trial->system->position[1][axis] = origin + 9997.123 + (axis == 0 ? 1.5 : 0);
        }
        trial_start(trial);
        trial_read(trial);
        CHECK_NEAR(trial->thermo.potential, -0.3203365943, 1e-5);
        CHECK_NEAR(trial->force[0][0], 1.158028831, 1e-5);
        trial_free(trial);
    }
}

TEST(image_counts_pass_sixteen_bits)
{
    Trial *trial = trial_load(LJ_LATTICE("[1, 1, 1]", "0.0625") "}; run = { steps = 300; dt = 1; };");
    for (int k = 0; k < trial->count; k++)
        trial->system->velocity[k][0] = 1000.25;
    trial_start(trial);
    trial_finish(trial);
    trial_read(trial);
    for (int k = 0; k < trial->count; k++) /* Each move is rounded to single precision. */
        CHECK_NEAR(trial->position[k][0] - trial->system->position[k][0], 300075, 300075 * 1.2e-7);
    trial_free(trial);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_crystal_has_one_energy_at_every_size),
        cmocka_unit_test(the_crystal_has_one_energy_in_every_cell_that_describes_it),
        cmocka_unit_test(eighteen_hundred_neighbours_each),
        cmocka_unit_test(a_pair_keeps_its_precision_far_from_the_origin),
        cmocka_unit_test(image_counts_pass_sixteen_bits),
    };
    const int status = trial_choose_device(argc, argv);
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
