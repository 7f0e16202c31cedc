/* The operations of a step come in the order that each integrator needs, on either back end. */
#include <stdio.h>

#include "md/integrate/step_plan.h"
#include "tests/support/check.h"

/* "<" marks an operation that closes a step, and ">" one that opens the next. */
static const char *as_text(StepPlan plan)
{
#define AS_NAME(id, prefix) [STEP_##id] = #prefix,
    static const char *const NAMES[] = {[STEP_CLOSE_RIGID] = "close_rigid",
                                        [STEP_OPEN_RIGID] = "open_rigid",
                                        [STEP_LANGEVIN_RIGID] = "langevin_rigid",
                                        [STEP_FORCES] = "forces",
                                        [STEP_KICK] = "kick",
                                        STEP_KINDS(AS_NAME)};
#undef AS_NAME
    static const char *const TALLIES[] = {"", "(virial)", "(all)"};
    static const char *const FUSED[] = {"", "+kick", "+kick+sum", "+kick+open"};
    static char text[512];
    int used = 0;
    for (const StepOp *op = plan.op; op < plan.op + plan.count; op++)
        used += snprintf(text + used, sizeof text - used, " %s%s%s%s%s", op->closes ? "<" : "", NAMES[op->kind],
                         op->opens ? ">" : "", TALLIES[op->tally], FUSED[op->after]);
    return text + 1;
}

#define CHECK_FIRST(rules, text) assert_string_equal(as_text(plan_step(&(rules), 0, false, true, false)), text)
#define CHECK_AT(rules, age, text) assert_string_equal(as_text(plan_step(&(rules), age, true, true, false)), text)
#define CHECK_MIDDLE(rules, text) CHECK_AT(rules, 20, text)
#define CHECK_MEASURED_LAST(rules, text) assert_string_equal(as_text(plan_step(&(rules), 20, true, false, true)), text)

TEST(a_step_at_constant_energy_is_one_kernel)
{
    const StepRules rules = {.integrator = &(Integrator){0}};
    CHECK_FIRST(rules, "scale>");
    CHECK_MIDDLE(rules, "forces+kick+open");
    CHECK_MEASURED_LAST(rules, "forces(all)+kick");
}

/* `rescale`, `berendsen`, `nose-hoover` and `bussi` differ only within `couple`. */
TEST(a_thermostat_scales_at_its_turns_after_the_kinetic_energy_is_summed)
{
    const StepRules rules = {&(Integrator){0}, .thermostat_every = {10}};
    CHECK_FIRST(rules, "scale>");
    CHECK_MIDDLE(rules, "forces+kick+sum <couple> <scale>");
    CHECK_AT(rules, 21, "forces+kick+open");
    CHECK_MEASURED_LAST(rules, "forces(all)+kick+sum <couple <scale");
}

TEST(langevin_opens_the_step_with_both_kicks)
{
    Integrator integrator = {0};
    const StepRules rules = {&integrator, .has_langevin = true};
    CHECK_MIDDLE(rules, "forces langevin> book_heat");
    CHECK_MEASURED_LAST(rules, "forces(all)");
    integrator.constrains = true;
    CHECK_MIDDLE(rules, "forces langevin> rattle shake langevin book_heat");
    assert_string_equal(as_text(plan_catching_up(&rules, false)), "catch_up rattle");
    integrator = (Integrator){.pushes = true};
    CHECK_FIRST(rules, "scale> push> langevin book_heat");
    CHECK_MIDDLE(rules, "forces scale> <push push> langevin book_heat");
}

TEST(a_barostat_gets_the_virial_before_and_after_the_step_that_moves_the_box)
{
    Integrator integrator = {0};
    const StepRules rules = {&integrator, .thermostat_every = {10}, .box_every = 20};
    CHECK_FIRST(rules, "couple> scale>");
    CHECK_AT(rules, 19, "forces+kick+open");
    CHECK_AT(rules, 20, "forces(virial)+kick+sum <couple> <scale>");
    CHECK_AT(rules, 21, "forces(virial)+kick+sum <couple> <scale>");
    CHECK_AT(rules, 22, "forces+kick+open");
    integrator.sums_dipole = true; /* Which the force kernel does not sum. */
    CHECK_MIDDLE(rules, "forces(virial)+kick sum(virial) <couple> <scale>");
}

TEST(shake_precedes_the_drift_and_rattle_follows_every_closing_kick)
{
    StepRules rules = {.integrator = &(Integrator){.constrains = true}};
    CHECK_FIRST(rules, "scale> shake drift");
    CHECK_MIDDLE(rules, "forces+kick rattle scale> shake drift");
    rules.thermostat_every[0] = 10;
    CHECK_MIDDLE(rules, "forces+kick rattle sum <couple> <scale> shake drift");
    rules.box_every = 10;
    CHECK_MIDDLE(rules,
                 "forces(virial)+kick rattle constraint_virial(virial) sum(virial) <couple> <scale> shake drift");
}

TEST(small_clusters_are_fused_only_with_what_stands_next_to_it)
{
    Integrator integrator = {.constrains = true};
    StepRules rules = {&integrator, .fuses_constraints = true};
    CHECK_FIRST(rules, "open_rigid>");
    CHECK_MIDDLE(rules, "forces+kick open_rigid>");
    rules.thermostat_every[0] = 10;
    CHECK_MIDDLE(rules, "forces+kick close_rigid <couple> <open_rigid>");
    rules.box_every = 10;
    CHECK_MIDDLE(rules, "forces(virial)+kick rattle constraint_virial(virial) sum(virial) <couple> <open_rigid>");
    rules = (StepRules){&integrator, .has_langevin = true, .has_sites = true, .fuses_constraints = true};
    CHECK_MIDDLE(rules, "forces langevin_rigid> place_sites book_heat");
    rules = (StepRules){&integrator, .thermostat_every = {10}, .fuses_constraints = true};
    integrator.pushes = true;
    CHECK_MIDDLE(rules, "forces <push close_rigid <couple> <scale> push> shake drift");
}

TEST(a_beam_is_kicked_by_kernels_of_its_own)
{
    const StepRules rules = {.integrator = &(Integrator){.pushes = true}};
    CHECK_FIRST(rules, "scale> push> drift");
    CHECK_MIDDLE(rules, "forces <push scale> push> drift");
    CHECK_MEASURED_LAST(rules, "forces(all) <push");
}

TEST(electrons_act_between_the_two_kicks)
{
    const StepRules rules = {&(Integrator){0}, .bath_count = 1, .baths = {{.kind = STEP_ELECTRONS}}};
    CHECK_MIDDLE(rules, "forces+kick electrons scale>");
    CHECK_MEASURED_LAST(rules, "forces(all)+kick electrons");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_at_constant_energy_is_one_kernel),
        cmocka_unit_test(a_thermostat_scales_at_its_turns_after_the_kinetic_energy_is_summed),
        cmocka_unit_test(langevin_opens_the_step_with_both_kicks),
        cmocka_unit_test(a_barostat_gets_the_virial_before_and_after_the_step_that_moves_the_box),
        cmocka_unit_test(shake_precedes_the_drift_and_rattle_follows_every_closing_kick),
        cmocka_unit_test(small_clusters_are_fused_only_with_what_stands_next_to_it),
        cmocka_unit_test(a_beam_is_kicked_by_kernels_of_its_own),
        cmocka_unit_test(electrons_act_between_the_two_kicks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
