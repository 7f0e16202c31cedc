#include "io/run/schedule.h"
#include "tests/support/check.h"

TEST(log_spacing_doubles_within_each_block)
{
    const Schedule schedule = {.every = 10, .log_spacing = true};
    const int64_t expected[] = {1, 2, 4, 8, 10, 11, 12, 14, 18, 20, 21};
    int64_t step = 0;
    for (size_t k = 0; k < sizeof expected / sizeof *expected; k++) {
        step = schedule_next(schedule, step);
        assert_int_equal(step, expected[k]);
    }
}

TEST(next_finds_exactly_the_steps_that_are_due)
{
    const int64_t starts[] = {0, INT32_MAX - 40LL, UINT32_MAX - 40LL};
    for (int variant = 0; variant < 2 * 20 * 3; variant++) {
        const Schedule schedule = {.every = 1 + variant / 2 % 20, .log_spacing = variant % 2};
        const int64_t start = starts[variant / 40];
        for (int64_t step = start; step < start + 80; step++) {
            int64_t due = step + 1;
            while (!schedule_due(schedule, due))
                due++;
            assert_int_equal(schedule_next(schedule, step), due);
        }
    }
}

TEST(an_interval_of_zero_is_never_due)
{
    assert_false(schedule_due((Schedule){0}, 0));
    assert_int_equal(schedule_next((Schedule){0}, 5), INT64_MAX);
}

TEST(huge_intervals_do_not_overflow)
{
    const int64_t over_half = INT64_MAX / 2 + 2;
    assert_int_equal(schedule_next((Schedule){.every = over_half}, over_half), INT64_MAX);
    assert_int_equal(schedule_next((Schedule){.every = INT64_MAX - 1, .log_spacing = true}, over_half), INT64_MAX - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(log_spacing_doubles_within_each_block),
        cmocka_unit_test(next_finds_exactly_the_steps_that_are_due),
        cmocka_unit_test(an_interval_of_zero_is_never_due),
        cmocka_unit_test(huge_intervals_do_not_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
