"""A run that is stopped and restarted is the run that never stopped."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import (
    DEVICE,
    assert_same_arrays,
    assert_same_results,
    checkpoint_step,
    contents,
    final,
    frame_steps,
    frames,
    h5py,
    mdrun,
    summary,
    thermo,
    write_input,
)

from inputs import RESTARTABLE, TABLE, from_file, liquid, stage, thermostat, write_restartable, write_table, write_xyz


def checkpoint_at(step, last_step):
    """Runs into out/ with one checkpoint before the end, and makes that the only one."""
    assert 2 * step >= last_step
    mdrun(sets=[f"output.checkpoint.every={step}"])
    Path("out/checkpoint.previous.h5").replace("out/checkpoint.h5")
    assert checkpoint_step() == step


@pytest.mark.parametrize("name", RESTARTABLE)
def test_restart_gives_the_same_bits(name):
    write_restartable(name)
    mdrun(out="whole")
    checkpoint_at(113, summary("whole")["steps"])
    with open("out/thermo.csv", "a") as table:
        table.write("210,1.05,0.9")
    mdrun("--restart")
    assert_same_results("out", "whole")


@pytest.mark.parametrize("name", ["langevin", "mtk", "eam", "tersoff", "minimize"])
def test_threads_and_output_intervals_change_nothing(name):
    write_restartable(name)
    mdrun(out="whole")
    busy = ["output.thermo.every=1", "output.trajectory.every=7", 'output.trajectory.fields=["energy", "stress"]']
    mdrun("--threads", 3, sets=busy)
    assert Path("out/final.xyz").read_text() == Path("whole/final.xyz").read_text()
    assert set(Path("whole/thermo.csv").read_text().split()) <= set(Path("out/thermo.csv").read_text().split())


def test_more_steps_extend_a_run_and_drop_its_last_row_and_frame():
    write_input(RESTARTABLE["nose-hoover"])
    mdrun(out="whole")
    mdrun(sets=["run.steps=73"])
    assert thermo()["step"][-1] == frame_steps()[-1] == 73
    mdrun("--restart", sets=["run.steps=140"])
    mdrun("--restart")
    assert_same_results("out", "whole")


def test_a_long_trajectory_is_cut_back_and_continued():
    """Past 8,180 frames, HDF5 indexes the chunks in another way."""
    write_input(liquid(cells=1))
    dense = ["run.steps=9000", "output.trajectory.every=1", 'output.trajectory.fields=["position"]']
    mdrun(sets=[*dense, "output.checkpoint.every=8000"])
    whole = frames()
    Path("out/checkpoint.previous.h5").replace("out/checkpoint.h5")
    mdrun("--restart", sets=dense)
    assert frame_steps() == list(range(9001))
    assert_same_arrays(frames(), whole)


def test_an_extended_ramp_keeps_its_length_and_then_holds():
    write_input(liquid(stage(thermostat("rescale", "[2, 1]", "every = 1;"))))
    mdrun()
    mdrun("--restart", sets=["run.steps=300"])
    rows = thermo()[1:]
    assert rows["temperature"] == pytest.approx(np.maximum(1, 2 - rows["step"] / 200), abs=0.006)  # One step's change.


def test_restart_starts_a_fresh_run_and_leaves_a_finished_one_alone():
    write_input(liquid())
    mdrun("--restart")
    before = contents()
    mdrun("--restart")
    assert contents() == before


def test_a_named_checkpoint_continues_in_another_folder():
    write_input(RESTARTABLE["langevin"])
    mdrun(out="whole")
    mdrun(out="part", sets=["run.steps=73"])
    mdrun("--restart=part/checkpoint.h5")
    assert np.array_equal(thermo(), thermo("whole")[8:])
    assert frame_steps() == list(range(80, 201, 20))

    mdrun(out="other", sets=["seed=2"])
    before = contents("other")
    assert "another run" in mdrun("--restart=part/checkpoint.h5", out="other", status=2).stderr
    assert contents("other") == before


def test_the_filled_in_input_restarts_its_own_run():
    write_input(liquid())
    mdrun(out="whole")
    mdrun(sets=["run.steps=73"])
    filled = Path("out/input.cfg").read_text()
    mdrun("--restart", config="out/input.cfg", sets=["run.steps=200"])
    assert_same_results("out", "whole")
    assert Path("out/input.cfg").read_text() == filled


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("run.dt=0.004", "dt"),
        ("seed=2", "seed"),
        ("pair.[0].cutoff=2.4", "cutoff"),
        ("run.thermostat.tau=1", "tau"),
        ("system.lattice.cells=[4,4,5]", "cells"),
        ("units=real", "units"),
        ("run.steps=50", "already taken 73"),
    ],
)
def test_changed_physics_is_refused_by_name(setting, named):
    write_input(RESTARTABLE["bussi"])
    mdrun(sets=["run.steps=73"])
    before = contents()
    assert named in mdrun("--restart", sets=[setting], status=2).stderr
    assert contents() == before


def test_changed_files_are_refused():
    write_table()
    write_input(liquid(terms=TABLE))
    mdrun(sets=["run.steps=10"])
    write_table(depth=1.001)
    assert "potential file" in mdrun("--restart", status=2).stderr

    write_xyz("start.xyz", 5 * np.eye(3))
    write_input(from_file("start.xyz"))
    mdrun("--overwrite", sets=["run.steps=10"])
    write_xyz("start.xyz", 5.01 * np.eye(3))
    assert "starting box" in mdrun("--restart", status=2).stderr


def test_other_trajectory_fields_begin_a_new_file_and_keep_the_old():
    write_input(liquid())
    mdrun(sets=["run.steps=73"])
    assert "trajectory.1.h5md" in mdrun("--restart", sets=['output.trajectory.fields=["position"]']).stderr
    assert frame_steps(name="trajectory.1.h5md") + frame_steps() == list(range(0, 201, 20))
    assert "velocity/value" not in frames()


@pytest.mark.parametrize("boundary", [2**31, 2**32])
def test_outputs_keep_their_grid_past_32_bits(boundary):
    write_input(RESTARTABLE["langevin"])
    mdrun(out="start", sets=["run.steps=0"])
    shutil.copy("start/checkpoint.h5", "late.h5")
    with h5py.File("late.h5", "r+") as file:
        file["state/step"][0] = boundary - 25
        file["state/time"][0] = (boundary - 25) * 0.005
    mdrun("--restart=late.h5", sets=[f"run.steps={boundary + 25}"])
    steps = [step for step in range(boundary - 25, boundary + 25) if step % 10 == 0] + [boundary + 25]
    assert thermo()["step"].tolist() == steps
    assert thermo()["time"] == pytest.approx(np.array(steps) * 0.005, abs=1e-5)
    assert frame_steps() == [step for step in steps[:-1] if step % 20 == 0] + steps[-1:]


def test_a_field_that_an_older_checkpoint_lacks_reads_as_zero():
    write_input(liquid())
    mdrun(out="whole")
    mdrun(sets=["run.steps=73"])
    with h5py.File("out/checkpoint.h5", "r+") as file:
        del file["state/piston"]
    mdrun("--restart")
    assert_same_results("out", "whole")


@pytest.mark.skipif(DEVICE == "cpu", reason="needs MDRUN_DEVICE=gpu")
@pytest.mark.parametrize("devices", [("cpu", DEVICE), (DEVICE, "cpu")])
@pytest.mark.parametrize("name", ["langevin", "mtk"])
def test_a_checkpoint_moves_between_devices(name, devices):
    write_restartable(name)
    mdrun(out="whole", sets=["run.steps=100"], device=devices[0])
    mdrun(sets=["run.steps=73"], device=devices[0])
    mdrun("--restart", sets=["run.steps=100"], device=devices[1])
    # Rounding differs between the devices, and 27 steps amplify it only a little.
    assert final()[0] == pytest.approx(final("whole")[0], abs=1e-4)
    assert thermo()["conserved"] == pytest.approx(thermo("whole")["conserved"], abs=1e-2)


def test_a_checkpoint_as_a_structure_begins_a_new_run_with_new_noise():
    write_input(liquid())
    mdrun(out="first")
    write_input(from_file("first/checkpoint.h5", stage(thermostat("langevin"))))
    mdrun(out="a", sets=["seed=42"])
    mdrun(out="b", sets=["seed=43"])
    for column in ("potential", "kinetic"):
        assert thermo("a")[column][0] == pytest.approx(thermo("first")[column][-1], rel=1e-5)
    assert thermo("a")["step"][0] == 0
    assert np.abs(final("a")[0] - final("b")[0]).mean() > 0.01


def test_a_folder_whose_run_read_another_file_is_left_alone():
    for name, edge in (("a", 4.6), ("b", 4.7)):
        write_xyz(f"{name}.xyz", edge * np.eye(3))
        write_input(from_file(f"{name}.xyz"))
        mdrun(out=name)
    before = contents("a")
    assert "another run" in mdrun("--restart=b/checkpoint.h5", out="a", status=2).stderr
    assert contents("a") == before


@pytest.mark.parametrize(("old", "new"), [("\n10,", "\n\n10,"), ("\n10,", "\n# molten\n10,"), ("\n", "\r\n")])
def test_an_edited_table_keeps_its_rows(old, new):
    write_input(liquid())
    mdrun(out="whole")
    mdrun(sets=["run.steps=100"])
    path = Path("out/thermo.csv")
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    mdrun("--restart")
    assert np.array_equal(thermo(), thermo("whole"))
    assert summary()["averages"] == summary("whole")["averages"]
