/* Stages and output settings. */
#include "tests/input/loading.h"

static const char THERMOSTAT[] = "run.thermostat={kind=nose-hoover; temperature=[1,2]; tau=0.5}";
static const char BAROSTAT[] = "run.barostat={kind=mtk; pressure=3; tau=5}";
static const char SLAB[] = "system.boundary=[periodic,periodic,open]";

TEST(stages_carry_their_settings_and_inherit_the_time_step)
{
    LOAD(CRYSTAL, THERMOSTAT, BAROSTAT, "system.temperature=0", "neighbors.skin=0", "groups={name=g; ids=[1,4]}",
         "run.[1]={steps=5; temperature=4; thermostat={kind=rescale; temperature=4; every=7; group=g}}");
    assert_true(input.model.draws_velocities && input.model.has_skin);
    const MdStage *first = &input.model.stages[0], *second = first + 1;
    assert_true(first->thermostat.kind == MD_NOSE_HOOVER && first->thermostat.tau == 0.5 && !first->thermostat.member);
    assert_true(first->thermostat.temperature[0] == 1 && first->thermostat.temperature[1] == 2 &&
                !first->draws_velocities);
    assert_true(first->barostat.kind == MD_MTK && first->barostat.target.coupling == MD_ISOTROPIC);
    assert_true(first->barostat.target.axes[2] && first->barostat.target.pressure[2] == 3);
    assert_true(second->dt == 0.005 && second->draws_velocities && second->temperature == 4);
    assert_true(second->thermostat.kind == MD_RESCALE && second->thermostat.every == 7 &&
                second->thermostat.temperature[1] == 4);
    assert_ptr_equal(second->thermostat.member, input.model.groups[0].member);
    assert_int_equal(second->barostat.kind, MD_NO_BAROSTAT);
}

TEST(a_barostat_takes_the_axes_that_are_free)
{
    LOAD(CRYSTAL, THERMOSTAT, BAROSTAT, "run.strain_rate=[0,0.1,0]");
    assert_memory_equal(input.model.stages[0].barostat.target.axes, ((bool[]){true, false, true}), 3);
    LOAD(CRYSTAL, THERMOSTAT, BAROSTAT, SLAB, "run.barostat.axes=xy", "run.barostat.kind=c-rescale",
         "run.barostat.compressibility=0.25");
    const MdBarostat *barostat = &input.model.stages[0].barostat;
    assert_memory_equal(barostat->target.axes, ((bool[]){true, true, false}), 3);
    assert_true(barostat->kind == MD_C_RESCALE && barostat->compressibility == 0.25);
}

TEST(minimising_needs_no_time_step_and_relaxes_each_axis_alone)
{
    LOAD(CRYSTAL,
         "run=({minimize={force_tolerance=1e-4; max_steps=50}}, {minimize={force_tolerance=1; pressure=[1,2,3]}})");
    const MdStage *first = &input.model.stages[0], *second = first + 1;
    assert_true(first->minimizer.enabled && first->steps == 50 && first->dt > 0 && !first->minimizer.target.axes[0]);
    assert_true(second->minimizer.target.coupling == MD_ANISOTROPIC && second->minimizer.target.pressure[1] == 2);
    REFUSE("`dt` is missing", CRYSTAL, "run=({minimize={force_tolerance=1}}, {steps=1})");
}

TEST(impossible_combinations_are_refused)
{
    REFUSE("add a `thermostat`", CRYSTAL, BAROSTAT);
    REFUSE("z is not periodic", CRYSTAL, THERMOSTAT, BAROSTAT, SLAB);
    REFUSE("stretch together", CRYSTAL, THERMOSTAT, BAROSTAT, "run.barostat.pressure=[1,1,2]");
    REFUSE("ties x to y", CRYSTAL, THERMOSTAT, BAROSTAT, "run.barostat.coupling=semi-isotropic",
           "run.barostat.axes=xz");
    REFUSE("letters x, y and z", CRYSTAL, THERMOSTAT, BAROSTAT, "run.barostat.axes=ab");
    REFUSE("`compressibility` is missing", CRYSTAL, THERMOSTAT, BAROSTAT, "run.barostat.kind=c-rescale");
    REFUSE("also has a strain rate", CRYSTAL, THERMOSTAT, BAROSTAT, "run.barostat.axes=x", "run.strain_rate=[1,0,0]");
    REFUSE("no axis free", CRYSTAL, THERMOSTAT, BAROSTAT, "run.strain_rate=[1,1,1]");
    REFUSE("set its rate to 0", CRYSTAL, SLAB, "run.strain_rate=[0,0,1]");
    REFUSE("to nothing", CRYSTAL, "run.strain_rate=[-30,0,0]");
    REFUSE("cannot hold 0", CRYSTAL, THERMOSTAT, "run.thermostat.temperature=[1,0]");
    REFUSE("shorter than `dt`", CRYSTAL, THERMOSTAT, "run.thermostat.tau=0.001");
    REFUSE("does not apply to \"rescale\"", CRYSTAL, THERMOSTAT, "run.thermostat.kind=rescale");
    REFUSE("run.steps: cannot go with `minimize`", CRYSTAL, "run.minimize.force_tolerance=1");
    REFUSE("needs `pressure`", CRYSTAL, "run={minimize={force_tolerance=1; axes=x}}");
    REFUSE("give `steps` or `minimize`", CRYSTAL, "run={dt=1}");
}

TEST(output_settings_arrive)
{
    LOAD(CRYSTAL, "output={thermo={every=7}; checkpoint={every=9}; final=end.data;"
                  "trajectory={every=8; fields=[energy,stress]; unwrap=true; spacing=log}}");
    const TrajectorySettings *trajectory = &input.output.trajectory;
    assert_true(input.output.thermo_every == 7 && input.output.checkpoint_every == 9 && trajectory->every == 8);
    assert_true(trajectory->unwrap && trajectory->log_spacing);
    assert_int_equal(trajectory->fields, FIELD_POSITION | FIELD_ENERGY | FIELD_STRESS);
    REFUSE("no folder", CRYSTAL, "output.final=../final.xyz");
    REFUSE("ending in .xyz, .data", CRYSTAL, "output.final=thermo.csv");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stages_carry_their_settings_and_inherit_the_time_step),
        cmocka_unit_test(a_barostat_takes_the_axes_that_are_free),
        cmocka_unit_test(minimising_needs_no_time_step_and_relaxes_each_axis_alone),
        cmocka_unit_test(impossible_combinations_are_refused),
        cmocka_unit_test(output_settings_arrive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
