"""Ranks move the particles as plain mdrun does, restart exactly, share the work evenly, and fail as one."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import DEVICE, assert_same_results, checkpoint_step, final, mdrun, summary, table, thermo, write_input

from inputs import (
    DSF,
    GROUPS,
    RESTARTABLE,
    argon,
    barostat,
    from_file,
    liquid,
    salt,
    stage,
    thermostat,
    write_restartable,
    write_xyz,
)

STEPS = 40
SHORT = f"run.steps={STEPS}"


def cells(count):
    return f"system.lattice.cells=[{count}, {count}, {count}]"


def assert_close(got, expected, name, tolerance):
    np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance * np.abs(expected).max(), err_msg=name)


def assert_agrees_with_plain():
    """Rounding grows with time, and more in one particle's force than in a sum over all."""
    got, expected = thermo(), thermo("plain")
    assert np.array_equal(got["step"], expected["step"])
    for column in ("temperature", "potential", "pressure", "volume"):
        assert_close(got[column], expected[column], column, 5e-4)
    for name, values, reference in zip(("position", "velocity", "force"), final(), final("plain")):
        assert_close(values, reference, name, 1e-2 if name == "force" else 2e-3)
    if Path("plain/flux.csv").exists():
        for column in table("flux.csv").dtype.names:
            assert_close(table("flux.csv")[column], table("flux.csv", "plain")[column], column, 1e-3)


def check_restart(count, sets):
    """Goes on from the last checkpoint but one of out/."""
    shutil.copytree("out", "whole")
    Path("out/checkpoint.previous.h5").replace("out/checkpoint.h5")
    assert 0 < checkpoint_step() < summary()["steps"]
    mdrun("--restart", on_ranks=count, sets=sets)
    assert_same_results("out", "whole")


def check_on_ranks(count, *sets, options=()):
    mdrun(out="plain", sets=sets)
    mdrun(*options, on_ranks=count, sets=[*sets, "output.checkpoint.every=23"])
    assert_agrees_with_plain()
    check_restart(count, sets)


def assert_balanced():
    """The cuts move at an excess of 5%, but not at every build."""
    assert summary()["communication"]["particles"]["most"] < 1.15 * summary()["particles"] / summary()["ranks"]


NEED_ONE_RANK = "pme ewald direct field-flux beam slow-beam vapour electrons flexible rigid rigid-mtk"
DIVISIBLE = [name for name in RESTARTABLE if name not in NEED_ONE_RANK.split()]
# In these, a rank sees only a part of the box. In the others, its ghosts are nearly all the rest.
WIDE = {"nve": 8, "mtk": 4, "strain": 3, "walls": 8, "eam": 4, "stillinger-weber": 3, "tersoff": 8, "dsf": 2}


@pytest.mark.parametrize("name", DIVISIBLE)
def test_every_feature(name):
    write_restartable(name)
    sets = [SHORT] if "run = {" in RESTARTABLE[name] else []
    # At the minimum itself, the forces are nothing but rounding.
    sets += ["run.[1].minimize.max_steps=15"] if name == "minimize-box" else []
    sets += [cells(10)] if name in WIDE else []
    check_on_ranks(WIDE.get(name, 2 + DIVISIBLE.index(name) % 3), *sets)


@pytest.mark.skipif(DEVICE != "gpu", reason="only a GPU treats large systems differently")
@pytest.mark.parametrize(("name", "side"), [("nve", 66), ("mtk", 40), ("eam", 40), ("tersoff", 32), ("dsf", 32)])
def test_large_systems(name, side):
    write_restartable(name)
    check_on_ranks(2, SHORT, cells(side), f"output.trajectory.every={STEPS}")


@pytest.mark.parametrize(("count", "copies", "baths"), [(3, 1, ""), (8, 4, thermostat("bussi") + barostat("mtk"))])
def test_triclinic_boxes(count, copies, baths):
    write_xyz("start.xyz", np.array([[4.6, 0, 0], [2, 4.5, 0], [-1.5, 1.8, 4.7]]), origin=(3, -2, 1))
    write_input(from_file("start.xyz", stage(baths)))
    check_on_ranks(count, SHORT, f"system.replicate=[{copies}, {copies}, {copies}]")


def test_counters_in_a_field():
    write_input(salt(DSF, "field = { electric = [10, -5, 20]; };", flux=7))
    check_on_ranks(3, SHORT, cells(6))


@pytest.mark.parametrize("options", ["", "relativistic = true;"])
def test_si_units(options):
    write_input(argon("si", options))
    check_on_ranks(2, cells(6))


def test_no_skin_and_several_threads(monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")  # There may be more threads than cores.
    write_input(liquid(cells=8, extra="neighbors = { skin = 0; };"))
    check_on_ranks(2, SHORT, options=["--threads", 2])


def test_the_thermostat_changes_its_group_between_stages():
    groups = GROUPS.replace("frozen = true;", "")
    baths = [thermostat("berendsen", 5, f"tau = 0.02; {key}") for key in ('group = "wall";', "", 'group = "bath";')]
    stages = [f"{{ steps = 10; dt = 0.003; {bath} }}" for bath in [*baths, baths[0]]]
    write_input(liquid(f"( {', '.join(stages)} )", extra=groups, cells=5))
    check_on_ranks(3)


@pytest.mark.parametrize("rate", [-2, 6])
def test_a_box_that_changes_by_much(rate):
    write_input(liquid(stage(f"strain_rate = [{rate}, {rate}, {rate}];"), cells=8))
    check_on_ranks(4, SHORT, f"system.lattice.density={0.8 if rate > 0 else 0.15}")


def write_block(shape, box, velocity, boundary="periodic", extra_rows=()):
    """A warm block of particles in a corner of the box. `velocity` takes their positions."""
    positions = 1.1 * np.indices(shape).reshape(3, -1).T + 0.55
    velocities = velocity(positions) + np.random.default_rng(1).normal(size=positions.shape)
    rows = [" ".join(["Ar", *map(str, row)]) for row in [*np.hstack([positions, velocities]), *extra_rows]]
    heading = f'Lattice="{" ".join(map(str, np.diag(box).ravel()))}" Properties=species:S:1:pos:R:3:vel:R:3'
    Path("start.xyz").write_text("\n".join([str(len(rows)), heading, *rows, ""]))
    write_input(from_file("start.xyz").replace('.xyz"; };', f'.xyz"; boundary = "{boundary}"; }};', 1))


@pytest.mark.parametrize(("speed", "count"), [(0, 3), (-20, 4)])
def test_a_slab_is_shared_evenly_wherever_it_goes(speed, count):
    write_block((8, 8, 32), (8.8, 8.8, 150), lambda _: [0, 0, speed])
    check_on_ranks(count, "run.steps=80")
    assert_balanced()


def test_a_droplet_flies_through_the_faces_of_the_box():
    write_block((10, 10, 10), (30, 30, 30), lambda _: [-40, 25, -30])
    check_on_ranks(8, SHORT)


def test_cuts_that_follow_a_shock_do_not_depend_on_the_output():
    write_block((6, 6, 60), (6.6, 6.6, 66), lambda at: np.outer(at[:, 2] < 33, [0, 0, 8]))
    sets = ["run.steps=300", "run.dt=0.002"]
    mdrun(on_ranks=4, sets=[*sets, "output.checkpoint.every=170"])
    assert_balanced()
    check_restart(4, sets)
    mdrun(out="busy", on_ranks=4, sets=[*sets, "output.thermo.every=1", "output.trajectory.every=7"])
    assert np.array_equal(final("busy"), final())


@pytest.mark.parametrize("share", [0.75, 0.5, 0.25])
def test_a_pair_that_closes_in_across_a_cut_is_caught_at_its_arrival(share):
    """The pair starts just outside the list radius, and closes in by the skin in 19.5 steps. Two bystanders put the cut
    right beside its first particle, so that the second is further from that region than the list radius."""
    closing_speed = 0.4 / (19.5 * 0.02)
    particles = [(30, 1, share), (32.902, 1, share - 1), (20, 6, 0), (30.001, 6, 0)]
    rows = [f"Ar {x} {y} 1 {part * closing_speed} 0 0" for x, y, part in particles]
    heading = 'Lattice="60 0 0 0 10 0 0 0 10" Properties=species:S:1:pos:R:3:vel:R:3'
    Path("start.xyz").write_text("\n".join(["4", heading, *rows, ""]))
    write_input(from_file("start.xyz"))
    mdrun(on_ranks=2, sets=["run.steps=24", "run.dt=0.02", "neighbors.skin=0.4", "output.thermo.every=1"])
    assert np.array_equal(thermo()["potential"] != 0, thermo()["step"] >= 20)
    assert summary()["rebuilds"] == 1


def test_free_particles_jump_several_regions_in_a_step():
    write_block((6, 6, 6), (6.6, 6.6, 40), lambda at: 3000 * np.sin(7 * at[:, ::-1]))
    write_input(re.sub("pair = .*", "", Path("in.cfg").read_text()))
    check_on_ranks(4, SHORT)


def test_particles_escape_far_along_open_axes():
    escapers = [(-20, 0, 0, -1e8, 0, 0), (0, 1e9, 1e9, 0, 0, 0), (0, 0, 40, 0, 0, 1e5)]
    write_block((8, 8, 8), (9, 9, 9), lambda _: 0, "open", escapers)
    check_on_ranks(4, SHORT)
    np.testing.assert_allclose(final()[0], final("plain")[0], rtol=1e-6, atol=1e-2)
    assert_balanced()


def assert_fails_as_plain(count, status, words):
    expected = mdrun("--quiet", out="plain", status=status).stderr
    assert words in expected
    got = mdrun("--quiet", on_ranks=count, status=status).stderr
    assert got == expected.replace(" plain ", " out ")


def test_overlapping_particles_give_one_message():
    write_block((6, 6, 12), (6.6, 6.6, 30), lambda _: 0, extra_rows=[(1, 1, 20, 0, 0, 0)] * 2)
    assert_fails_as_plain(3, 2, "particles 433 and 434 are 0 apart")


def test_a_blow_up_on_one_rank_gives_one_message():
    write_block((6, 6, 12), (6.6, 6.6, 30), lambda _: 0, extra_rows=[(1, 1, 18, 0, 0, 700), (1, 1, 25.25, 0, 0, 0)])
    assert_fails_as_plain(4, 1, "at step 2, particles 433 and 434")


def write_silicon_knot(side, spacing):
    """A sparse gas, and among it a knot that only one rank sees."""
    write_restartable("stillinger-weber")
    gas = 6.0 * np.indices((4, 4, 30)).reshape(3, -1).T
    knot = spacing * np.indices((side, side, side)).reshape(3, -1).T + [26, 26, 20]
    rows = [f"Si {x} {y} {z}" for x, y, z in [*gas, *knot]]
    Path("start.xyz").write_text("\n".join([str(len(rows)), 'Lattice="40 0 0 0 40 0 0 0 180"', *rows, ""]))
    write_input(re.sub("lattice = {.*?};", 'file = "start.xyz";', Path("in.cfg").read_text()))


def test_one_rank_needs_more_room_for_three_body_terms():
    write_silicon_knot(4, 1.8)
    check_on_ranks(3, SHORT, "run.dt=0.0002")


def test_too_many_three_body_neighbours_on_one_rank_give_one_message():
    write_silicon_knot(7, 0.6)
    assert_fails_as_plain(3, 2, "neighbours within the cutoff of a three-body term")
