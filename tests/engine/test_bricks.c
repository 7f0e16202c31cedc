/* The lists of large systems, which the GPU divides into bricks. */
#include <math.h>
#include <string.h>

#include "tests/support/probe.h"

static void check_gpu_would_use_bricks(const Trial *trial)
{
    const Grid grid = probe_layout(trial, true);
    print_message("    %d particles, %.0f neighbours, %d GPU threads each\n", trial->count, grid.mean_neighbors,
                  grid.lanes);
    assert_true(grid.has_bricks);
}

/* They take 8, 4, 2 and 1 threads a particle. */
static const int BRICK_CELLS[][3] = {{22, 23, 24}, {30, 24, 25}, {28, 33, 30}, {37, 36, 39}};

static ProbeSetup brick_setup(int size, const char *boundary, Probe probe)
{
    const int *cells = BRICK_CELLS[size];
    return (ProbeSetup){{cells[0], cells[1], cells[2]}, 1.05, size == 0 ? 0.55 : 0.35, boundary, .probe = probe};
}

static void check_bricks(ProbeSetup setup, double tilt)
{
    Trial *trial = load_probe(setup);
    trial_jiggle(trial, strchr(setup.boundary, 'r') ? 0 : 0.15, 6);
    trial_tilt(trial, tilt, -0.6 * tilt, 0.8 * tilt);
    check_gpu_would_use_bricks(trial);
    trial_start(trial);
    for (int k = 0; k < 2; k++) {
        trial_advance(trial, k == 0 ? 3 : 7);
        check_pairs(trial);
    }
    assert_true(md_progress(trial->simulation)->rebuilds > 0);
    assert_int_equal(trial->state.crowding, 0);
    trial_free(trial);
}

/* The CPU treats every size alike. */
static int brick_sizes(void)
{
    return trial_device()->kind == MD_DEVICE_GPU ? LENGTH(BRICK_CELLS) : 1;
}

TEST(bricks_in_orthogonal_and_tilted_boxes)
{
    for (int size = 0; size < brick_sizes(); size++) {
        check_bricks(brick_setup(size, "ppp", FORMULA), 0);
        check_bricks(brick_setup(size, "ppp", FORMULA), 0.3);
    }
}

TEST(bricks_with_open_and_reflecting_axes)
{
    const char *const boundaries[] = {"opp", "ppo", "pro", "ooo"};
    for (int size = 0; size < LENGTH(BRICK_CELLS); size++)
        check_bricks(brick_setup(size, boundaries[size], FORMULA), size == 1 ? 0.2 : 0);
}

TEST(bricks_in_a_shrinking_box)
{
    for (int size = 0; size < brick_sizes(); size++) {
        ProbeSetup setup = brick_setup(size, "ppp", FORMULA);
        memcpy(setup.strain_rate, (double[6]){-0.25, 0.1, -0.15}, sizeof setup.strain_rate);
        check_bricks(setup, size % 2 ? 0.2 : 0);
    }
}

TEST(bricks_with_tables_and_alloys)
{
    for (int size = 0; size < brick_sizes(); size++) {
        check_bricks(brick_setup(size, "ppp", TABLE), size % 2 ? 0 : 0.2);
        check_bricks(brick_setup(size, "ppp", ALLOY), size % 2 ? 0.2 : 0);
    }
}

/* The worst case for the skin: third neighbours start just beyond the list radius and meet head on. They are within
 * the cutoff once each has gone half the skin, which is after step 16; a shrinking box brings that forward. */
static void check_head_on(ProbeSetup setup)
{
    setup.skin = 3 * setup.spacing - PROBE_CUTOFF - 0.003;
    Trial *trial = load_probe(setup);
    for (int k = 0; k < trial->count; k++) {
        const bool is_odd = lround(trial->system->position[k][0] / setup.spacing) % 2;
        memcpy(trial->system->velocity[k], (double[]){is_odd ? -1 : 1, 0, 0}, sizeof(double[3]));
        trial->system->mass[k] = 1e6;
    }
    const bool is_large = trial->count > 1000;
    if (is_large)
        check_gpu_would_use_bricks(trial);
    check_run(trial, is_large ? 1 : 24, is_large ? 17 : 1);
    trial_free(trial);
}

TEST(lists_are_rebuilt_before_a_head_on_pair_comes_in_range)
{
    for (int shrinks = 0; shrinks < 2; shrinks++)
        check_head_on((ProbeSetup){{8, 4, 4}, 1.05, .boundary = "ppp", .strain_rate = {-0.3 * shrinks, 0, 0}});
    for (int size = 0; size < brick_sizes(); size++)
        check_head_on(brick_setup(size, "ppp", FORMULA));
}

TEST(bricks_resume_bit_for_bit)
{
    for (int size = 0; size < brick_sizes(); size++) {
        ProbeSetup setup = brick_setup(size, size == 2 ? "ppo" : "ppp", size == 1 ? ALLOY : FORMULA);
        setup.strain_rate[0] = size % 3 == 0 ? -0.2 : 0;
        Trial *trial = load_probe(setup);
        check_gpu_would_use_bricks(trial);
        /* Short enough that no pair comes closer than the first knot of the EAM splines. */
        check_stops_change_no_bit(trial, 4, 4);
        check_pairs(trial);
        assert_true(md_progress(trial->simulation)->rebuilds > 0);
        trial_free(trial);
    }
}

TEST(a_dense_clump_makes_the_gpu_give_up_its_bricks)
{
    for (int forms_later = 0; forms_later < 2; forms_later++) {
        Trial *trial = load_probe(brick_setup(0, "ppp", FORMULA));
        check_gpu_would_use_bricks(trial);
        /* Heavy particles fall towards a point, and are a third as far from it after 4 steps. */
        const double centre = 11.3, radius = 11, shrinkage = 0.65, time = 4 * 0.02;
        for (int k = 0; k < trial->count; k++) {
            double *at = trial->system->position[k];
            if (hypot(hypot(at[0] - centre, at[1] - centre), at[2] - centre) > radius)
                continue;
            trial->system->mass[k] = 1e3;
            for (int axis = 0; axis < 3; axis++) {
                const double move = shrinkage * (centre - at[axis]);
                trial->system->velocity[k][axis] = forms_later ? move / time : 0;
                at[axis] += forms_later ? 0 : move;
            }
        }
        check_stops_change_no_bit(trial, forms_later ? 2 : 1, 2);
        check_pairs(trial);
        assert_int_equal(trial->state.crowding > 0, trial_device()->kind == MD_DEVICE_GPU);
        trial_free(trial);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bricks_in_orthogonal_and_tilted_boxes),
        cmocka_unit_test(bricks_with_open_and_reflecting_axes),
        cmocka_unit_test(bricks_in_a_shrinking_box),
        cmocka_unit_test(bricks_with_tables_and_alloys),
        cmocka_unit_test(lists_are_rebuilt_before_a_head_on_pair_comes_in_range),
        cmocka_unit_test(bricks_resume_bit_for_bit),
        cmocka_unit_test(a_dense_clump_makes_the_gpu_give_up_its_bricks),
    };
    const int status = trial_choose_device(argc, argv);
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
