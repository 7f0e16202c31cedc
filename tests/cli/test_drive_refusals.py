"""An experiment that cannot be right is refused at the start, with its cause and its place."""

import pytest
from driven_inputs import SPRING, TIP, UNFROZEN
from harness import mdrun, write_input
from inputs import DSF, PME, RIGID, barostat, chains, liquid, salt, stage, thermostat, write_chains

GROUPS = """groups = ( { name = "a"; ids = [1, 40]; }, { name = "b"; ids = [30, 90]; },
    { name = "base"; ids = [91, 95]; frozen = true; }, { name = "flat"; ids = [96, 99]; frozen = "z"; } );"""
MOVE = 'moves = { group = "a"; velocity = [1, 0, 0]; };'
SHEAR = "strain_rate = [0, 0, 0, 1, 0, 0];"


def external(energy, name="wall", more=""):
    return f'external = {{ name = "{name}"; energy = "{energy}"; {more} }};'


def bath(group, more=""):
    return f'{{ group = "{group}"; kind = "bussi"; temperature = 1; tau = 0.3; {more} }}'


def refusal(text, *options):
    write_chains()
    write_input(text)
    return mdrun(*options, status=2).stderr


IN_A_STAGE = [
    (external("k*x"), "run.external: `k` is missing"),
    (external("x", more="k = 1;"), "run.external.k: unknown key"),
    (external("atan(x)"), "atan is not a function"),
    (external("x", more='group = "c";'), '`groups` has no "c"'),
    (f"thermostat = ( {bath('a')}, {bath('b')} );", 'the groups "a" and "b" overlap'),
    (f"thermostat = {bath('base')};", 'all of "base" is frozen or moved'),
    (f"thermostat = {bath('a')}; {MOVE}", 'all of "a" is frozen or moved'),
    ("thermostat = " + bath("flat", 'axes = "z";') + ";", 'all of "flat" is frozen or moved'),
    (MOVE.replace('"a"', '"base"'), 'frozen by the group "base"'),
    (MOVE + 'kick = { group = "b"; velocity = [1, 0, 0]; };', 'members of "b" are frozen or moved'),
    ('springs = { name = "s"; between = ["a", "a"]; k = 1; r0 = 1; };', "joins a group to itself"),
    ('springs = { name = "s"; between = ["a", "b"]; k = 1; r0 = [1, 4]; axes = "z"; };', "r0: is beyond 3.42,"),
    ("max_move = 0.1;" + SHEAR, "strain_rate: cannot go with `max_move`"),
    (SHEAR.replace("1", "30"), "shears by 10% or more in one step"),
    (thermostat("bussi") + barostat("mtk").replace("= 2", "= [1, 1, 1, 1, 0, 0]"), "the tilt xy is not free"),
]


@pytest.mark.parametrize(("options", "cause"), IN_A_STAGE, ids=[cause for _, cause in IN_A_STAGE])
def test_a_bad_stage(options, cause):
    lines = refusal(liquid(stage(options), extra=GROUPS)).splitlines()
    assert any("error: in.cfg:5: run" in line and cause in line for line in lines), lines


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("region = { centre = [50, 0, 0]; radius = 1; };", 'no particle meets all the conditions of "g"'),
        ("invert = true;", "`invert` leaves none"),
        ("region = { centre = [1, 0, 0]; hi = [2, 2, 2]; };", "give `lo` and `hi`, or else `centre` and `radius`"),
        ('frozen = "w";', "must be some of the letters x, y and z"),
    ],
)
def test_a_bad_group(keys, cause):
    message = refusal(liquid(extra=f'groups = {{ name = "g"; {keys} }};'))
    assert "in.cfg:6: groups" in message and cause in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [(salt(PME), "this Coulomb method"), (chains(DSF), "angles"), (chains(DSF, RIGID), "constraints")],
    ids=["pme", "angles", "constraints"],
)
def test_a_heat_flux_that_would_be_wrong(text, cause):
    message = refusal(text.replace("output = {", "output = { heat_flux = { every = 5; };"))
    line = text[: text.index("output = {")].count("\n") + 1
    assert f"in.cfg:{line}: output.heat_flux: " in message and f"would be wrong with {cause}" in message


def test_a_profile_of_a_relativistic_stage():
    text = """units = "si"; species = { name = "e"; mass = 9.1e-31; };
system = { lattice = { kind = "fcc"; cells = [2, 2, 2]; constant = 1e-6; }; };
run = { steps = 2; dt = 1e-12; relativistic = true; };
output = { profile = { every = 2; axis = "z"; bins = 1; }; };"""
    assert "in.cfg:4: output.profile: has no flow or temperature for a relativistic stage" in refusal(text)


def test_a_formula_that_is_not_finite_is_named():
    assert 'the external energy "wall"' in refusal(liquid(stage(external("log(3 - z)"))))


def test_a_name_that_would_repeat_a_column():
    assert "a column `a_fx`, which is taken" in refusal(liquid(stage(external("x", "a") + MOVE), extra=GROUPS))


@pytest.mark.parametrize(("drive", "name"), [(TIP, "tip"), (SPRING, "pull")], ids=["external", "spring"])
def test_a_rerun_of_an_energy_that_changes_with_time(drive, name):
    write_input(liquid())
    mdrun(out="first", sets=["run.steps=0"])
    message = refusal(liquid(stage(drive), extra=UNFROZEN), "--rerun", "first/trajectory.h5md")
    assert f'"{name}" changes with time' in message
