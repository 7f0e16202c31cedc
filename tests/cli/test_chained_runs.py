"""What a run hands on to one that takes its files as `system.file`."""

from pathlib import Path

import numpy as np
import pytest
from harness import final, mdrun, thermo, write_input
from mdtool_harness import mdtool

from inputs import from_file, liquid, write_xyz

MINIMIZE = "{ minimize = { force_tolerance = 1e-6; max_steps = 20; }; }"
LOOK, MOVE = "{ steps = 0; dt = 0.005; }", "{ steps = 20; dt = 0.005; }"
TURNED = np.array([[4.0, 3, 0], [-3, 4, 0], [0, 1, 5]])


@pytest.mark.parametrize("file", ["checkpoint.h5", "final.xyz", "trajectory.h5md"])
def test_the_temperature_outlasts_a_run_that_only_minimises(file):
    write_input(liquid(MINIMIZE))
    mdrun(sets=["system.temperature=0.7", "output.trajectory.every=1"])
    write_input(from_file(f"out/{file}", LOOK))
    mdrun(out="next")
    assert thermo("next")["temperature"][0] == pytest.approx(0.7, rel=1e-5)


@pytest.mark.parametrize("on_ranks", [None, 2])
def test_a_minimisation_in_a_turned_box_writes_the_velocities_that_it_was_given(on_ranks):
    write_xyz("start.xyz", 1.3 * TURNED)
    given = np.loadtxt("start.xyz", skiprows=2, usecols=[4, 5, 6])
    write_input(from_file("start.xyz", MINIMIZE))
    mdrun(on_ranks=on_ranks)
    assert final()[1] == pytest.approx(given, abs=1e-5)
    write_input(from_file("out/trajectory.h5md", LOOK))
    mdrun(out="next")
    assert final("next")[1] == pytest.approx(given, abs=1e-5)


@pytest.mark.parametrize("on_ranks", [None, 2])
def test_a_checkpoint_hands_on_the_move_mask(on_ranks):
    write_xyz("start.xyz", 6.5 * np.eye(3))
    count, heading, *rows = Path("start.xyz").read_text().splitlines()
    moves = np.arange(64) % 3 > 0
    rows = [f"{row} {'FT'[int(free)]}" for row, free in zip(rows, moves, strict=True)]
    Path("start.xyz").write_text("\n".join([count, f"{heading}:move_mask:L:1", *rows, ""]))
    write_input(from_file("start.xyz", MOVE))
    mdrun(on_ranks=on_ranks)
    write_input(from_file("out/checkpoint.h5", MOVE))
    mdrun(out="next", on_ranks=on_ranks)
    assert list(np.linalg.norm(final("next")[0] - final()[0], axis=1) > 1e-5) == list(moves)
    mdtool("convert", "next/checkpoint.h5", "made.xyz")
    assert [row.endswith("T") for row in Path("made.xyz").read_text().splitlines()[2:]] == list(moves)
