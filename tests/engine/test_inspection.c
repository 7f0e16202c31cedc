/* Lists outlast the first particle that has moved half the skin, and still never miss a pair. */
#include <math.h>
#include <string.h>

#include "tests/support/probe.h"
#include "tests/support/statistics.h"

static const double SPACING = 1.05, SKIN = 0.4, DT = 0.02;

static bool on_gpu(void)
{
    return trial_device()->kind == MD_DEVICE_GPU;
}

/* At rest, and too heavy for forces to bend any path. The GPU inspects only large systems. */
static Trial *load_still(ProbeSetup setup)
{
    setup.cells[0] = setup.cells[1] = setup.cells[2] = on_gpu() ? 40 : 10;
    setup.spacing = SPACING;
    setup.skin = SKIN;
    Trial *trial = load_probe(setup);
    assert_true(probe_is_inspected(trial, on_gpu()));
    memset(trial->system->velocity, 0, trial->count * sizeof *trial->system->velocity);
    for (int k = 0; k < trial->count; k++)
        trial->system->mass[k] = 1e6;
    return trial;
}

static int64_t rebuilds(const Trial *trial)
{
    return md_progress(trial->simulation)->rebuilds;
}

/* One particle in 16 flies. That is few enough to be inspected, and enough for some to meet head on. The first stray
 * comes after 4 steps, and the longest move allowed after 6. */
static Trial *load_hail(ProbeSetup setup, double tilt)
{
    Trial *trial = load_still(setup);
    trial_jiggle(trial, strchr(setup.boundary, 'r') ? 0 : 0.2, 1);
    trial_tilt(trial, tilt, -0.6 * tilt, 0.8 * tilt);
    const double speed = 0.155 * SKIN / DT;
    uint64_t seed = 2;
    for (int k = 0; k < trial->count; k++) {
        const double z = draw_between(&seed, -1, 1), azimuth = draw_between(&seed, 0, 2 * M_PI);
        const double across = speed * sqrt(1 - z * z);
        if (draw_between(&seed, 0, 16) < 1)
            memcpy(trial->system->velocity[k], (double[]){across * cos(azimuth), across * sin(azimuth), speed * z},
                   sizeof(double[3]));
    }
    return trial;
}

static void check_hail(ProbeSetup setup, double tilt)
{
    Trial *trial = load_hail(setup, tilt);
    check_run(trial, on_gpu() ? 6 : 60, 1);
    assert_true(rebuilds(trial) > 0);
    trial_free(trial);
}

TEST(no_pair_is_missed_in_upright_and_tilted_boxes)
{
    check_hail((ProbeSetup){.boundary = "ppp"}, 0);
    check_hail((ProbeSetup){.boundary = "ppp"}, 0.3);
}

TEST(no_pair_is_missed_along_open_and_reflecting_axes)
{
    check_hail((ProbeSetup){.boundary = "opo"}, 0.2);
    check_hail((ProbeSetup){.boundary = "rrp"}, 0);
}

TEST(no_pair_is_missed_while_the_box_changes)
{
    check_hail((ProbeSetup){.boundary = "ppp", .strain_rate = {-0.05, 0.1, -0.02}}, 0.2);
    check_hail((ProbeSetup){.boundary = "ppp", .strain_rate = {0.1, 0.1, 0.1}}, 0);
}

#define SQUEEZE                                                                                                        \
    "thermostat = { kind = \"berendsen\"; temperature = 2e5; tau = 1e3; };"                                            \
    "barostat = { kind = \"c-rescale\"; pressure = 3e5; tau = 1; compressibility = 1e-6; };"

TEST(no_pair_is_missed_under_a_barostat)
{
    check_hail((ProbeSetup){.boundary = "ppp", .baths = SQUEEZE}, 0);
}

/* One particle in 16 starts far from its place, and so outruns the rest. */
TEST(no_pair_is_missed_while_minimising)
{
    Trial *trial = load_still((ProbeSetup){.boundary = "ppp"});
    trial->input.model.stages[0].minimizer = (MdMinimizer){.enabled = true, .force_tolerance = 1e-9};
    uint64_t seed = 3;
    for (int k = 0; k < trial->count; k += 16)
        for (int axis = 0; axis < 3; axis++)
            trial->system->position[k][axis] += draw_between(&seed, -0.5, 0.5);
    check_run(trial, on_gpu() ? 10 : 50, on_gpu() ? 10 : 2);
    assert_true(rebuilds(trial) > 0);
    trial_free(trial);
}

static void place(Trial *trial, int particle, double x, double speed)
{
    memcpy(trial->system->position[particle], (double[]){x, 3.6, 3.7}, sizeof(double[3]));
    trial->system->velocity[particle][0] = speed;
}

/* They start just outside the list radius and close in by a skin in 19.5 steps. The faster is a stray before that,
 * unless they share the way evenly. */
TEST(a_pair_that_closes_in_is_caught_at_the_step_of_its_arrival)
{
    const double closing_speed = SKIN / (19.5 * DT), shares[] = {0.5, 0.6, 0.75, 0.3};
    for (int k = 0; k < LENGTH(shares); k++) {
        Trial *trial = load_still((ProbeSetup){.boundary = "ppp", .probe = k == 1 ? TABLE : FORMULA});
        const double x = k % 2 ? -1.4 : 2.6; /* Across a face, or not. */
        place(trial, 0, x, shares[k] * closing_speed);
        place(trial, 1, x + PROBE_CUTOFF + SKIN + 0.002, (shares[k] - 1) * closing_speed);
        trial_start(trial);
        trial_advance(trial, 19);
        assert_int_equal(rebuilds(trial), 0);
        trial_advance(trial, 1);
        assert_int_equal(rebuilds(trial), 1);
        check_pairs(trial);
        trial_free(trial);
    }
}

TEST(lists_outlast_a_lone_stray)
{
    Trial *trial = load_still((ProbeSetup){.boundary = "ppp"});
    place(trial, 0, 2.6, 0.01 * SKIN / DT);
    check_run(trial, 1, 75);
    assert_int_equal(rebuilds(trial), 0);
    trial_advance(trial, 25); /* After a whole skin it would meet even particles at rest. */
    assert_int_equal(rebuilds(trial), 1);
    trial_free(trial);
}

/* With a stop at every step, some come between the first stray and the next build. */
TEST(resuming_among_strays_changes_no_bit)
{
    const ProbeSetup setups[] = {
        {.boundary = "ppp"}, {.boundary = "pop", .probe = ALLOY}, {.boundary = "ppp", .baths = SQUEEZE}};
    for (int k = 0; k < LENGTH(setups); k++) {
        Trial *trial = load_hail(setups[k], 0.1 * k);
        check_stops_change_no_bit(trial, setups[k].probe == ALLOY ? 6 : 20, 1);
        check_pairs(trial);
        assert_true(rebuilds(trial) > 0);
        trial_free(trial);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_pair_is_missed_in_upright_and_tilted_boxes),
        cmocka_unit_test(no_pair_is_missed_along_open_and_reflecting_axes),
        cmocka_unit_test(no_pair_is_missed_while_the_box_changes),
        cmocka_unit_test(no_pair_is_missed_under_a_barostat),
        cmocka_unit_test(no_pair_is_missed_while_minimising),
        cmocka_unit_test(a_pair_that_closes_in_is_caught_at_the_step_of_its_arrival),
        cmocka_unit_test(lists_outlast_a_lone_stray),
        cmocka_unit_test(resuming_among_strays_changes_no_bit),
    };
    const int status = trial_choose_device(argc, argv);
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
