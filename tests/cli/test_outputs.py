"""What the files hold."""

from pathlib import Path

import numpy as np
import pytest
from harness import (
    DEVICE,
    ROOT,
    assert_same_results,
    final,
    frame_steps,
    frames,
    mdrun,
    summary,
    thermo,
    write_input,
)

from inputs import ARGON, GROUPS, RESTARTABLE, argon, from_file, liquid, sample_stages, write_restartable, write_xyz

TENSOR = ["pxx", "pyy", "pzz", "pxy", "pxz", "pyz"]
EVERYTHING = 'output.trajectory.fields=["position", "image", "velocity", "force", "energy", "stress"]'
TILTED = np.array([[5.0, 0, 0], [1.5, 5.2, 0], [-1, 2, 4.8]])
TURNED = np.array([[0, 3.6, 3.7], [3.8, 3.5, 0], [3.6, 0, 3.9]])  # Left-handed.


def unwrapped(stored):
    return stored["position/value"] + stored["image/value"] @ stored["box/edges/value"]


def test_rows_and_frames_run_from_step_0_to_the_last():
    write_input(liquid())
    mdrun(sets=["run.steps=45"])
    header = (
        "step,time,temperature,kinetic,potential,total,conserved,pressure,volume,density,pxx,pyy,pzz,pxy,pxz,pyz,lj"
    )
    assert Path("out/thermo.csv").read_text().splitlines()[0] == header
    rows = thermo()
    assert rows["step"].tolist() == [0, 10, 20, 30, 40, 45]
    assert rows["total"] == pytest.approx(rows["kinetic"] + rows["potential"], rel=1e-11)
    assert frame_steps() == [0, 20, 40, 45]
    assert frames()["position/time"] == pytest.approx([0, 0.1, 0.2, 0.225])


def test_log_spacing():
    write_input(liquid())
    mdrun(sets=["run.steps=25", "output.trajectory.spacing=log"])
    assert frame_steps() == [0, 1, 2, 4, 8, 16, 20, 21, 22, 24, 25]


def test_positions_are_wrapped_and_images_undo_it():
    write_xyz("start.xyz", TILTED, origin=(-2, 1, 3))
    write_input(from_file("start.xyz"))
    mdrun()
    stored = frames()
    fractions = (stored["position/value"] - (-2, 1, 3)) @ np.linalg.inv(TILTED)
    assert np.abs(fractions - 0.5).max() < 0.5 + 1e-6
    assert unwrapped(stored)[-1] == pytest.approx(final()[0], abs=1e-5)

    mdrun(out="unwrapped", sets=["output.trajectory.unwrap=true"])
    assert frames("unwrapped")["position/value"] == pytest.approx(unwrapped(stored), abs=1e-5)
    assert "image/value" not in frames("unwrapped")


def test_a_group_gives_its_part_of_the_whole():
    write_input(liquid(extra=GROUPS))
    mdrun(out="whole", sets=[EVERYTHING])
    mdrun(sets=[EVERYTHING, "output.trajectory.group=bath"])
    part, whole = frames(), frames("whole")
    assert part["id"].tolist() == list(range(65, 129))
    for field in ("position", "image", "velocity", "force", "energy", "stress"):
        assert np.array_equal(part[f"{field}/value"], whole[f"{field}/value"][:, 64:128])
    assert " 64 !NATOM" in Path("out/topology.psf").read_text()


@pytest.mark.parametrize("name", ["nve", "eam", "stillinger-weber", "tersoff"])
def test_energies_and_stresses_of_the_particles_add_up(name):
    write_restartable(name)
    mdrun(sets=[EVERYTHING, "run.steps=40"])
    stored, row = frames(), thermo()[-1]
    assert stored["energy/value"][-1].sum(dtype=float) == pytest.approx(row["potential"], rel=1e-5)
    pressure = np.array([row[column] for column in TENSOR])
    total = stored["stress/value"][-1].sum(axis=0, dtype=float)
    assert -total / row["volume"] == pytest.approx(pressure, abs=1e-4 * np.abs(pressure).max())


@pytest.mark.parametrize(("edges", "origin"), [(TURNED, (1, 2, 3)), (TILTED, (1e6, -1e6, 0))])
def test_a_trajectory_starts_a_new_run_in_the_frame_of_the_old(edges, origin):
    write_xyz("start.xyz", edges, origin)
    write_input(from_file("start.xyz"))
    mdrun(out="first")
    assert not np.triu(frames("first")["box/edges/value"][0], 1).any()
    write_input(from_file("first/trajectory.h5md"))
    mdrun(sets=["run.steps=0"])
    for got, expected, tolerance in zip(final(), final("first"), (1e-5, 1e-5, 1e-2)):
        assert got == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("text", [RESTARTABLE["mtk"], *map(argon, ["real", "metal", "si"])], ids=list(ARGON))
def test_a_rerun_finds_the_energies_of_the_run(text):
    write_input(text)
    mdrun(out="first", sets=["output.thermo.every=20"])
    mdrun("--rerun", "first/trajectory.h5md", sets=[EVERYTHING])
    for column in ("step", "time", "potential", "kinetic", "volume"):
        assert thermo()[column] == pytest.approx(thermo("first")[column], rel=1e-4, abs=0), column
    assert frame_steps() == frame_steps("first")
    assert not Path("out/checkpoint.h5").exists()


def test_a_rerun_refuses_other_particles_and_its_own_folder():
    write_input(liquid())
    mdrun(out="first")
    rerun = ["--rerun", "first/trajectory.h5md"]
    assert "256 particles" in mdrun(*rerun, sets=["system.lattice.cells=[3,3,3]"], status=2).stderr
    assert "would replace" in mdrun(*rerun, "--overwrite", out="first", status=2).stderr


def test_the_summary_counts_and_averages_each_stage():
    write_input(liquid("( { steps = 50; dt = 0.005; }, { steps = 150; } )"))
    mdrun()
    report, rows = summary(), thermo()
    assert (report["particles"], report["steps"], report["device"]) == (256, 200, DEVICE[:3])
    assert (report["gpu_bytes"] > 0) == (DEVICE != "cpu")
    assert report["rebuilds"] > 0
    assert [stage["steps"] for stage in report["stages"]] == [50, 150]
    assert report["loop_seconds"] == pytest.approx(sum(stage["loop_seconds"] for stage in report["stages"]))
    assert report["particle_steps_per_second"] == pytest.approx(256 * 200 / report["loop_seconds"], rel=1e-4)
    for stage, own in zip(report["stages"], (rows[1:6], rows[6:])):
        pressure = stage["averages"]["pressure"]
        assert pressure["mean"] == pytest.approx(own["pressure"].mean())
        assert pressure["deviation"] == pytest.approx(own["pressure"].std(ddof=1))
    assert report["averages"] == report["stages"][1]["averages"]


def test_a_minimisation_says_whether_it_converged():
    write_input(
        liquid("( { steps = 10; dt = 0.005; }, { minimize = { force_tolerance = 0.01; max_steps = 5000; }; } )")
    )
    assert "Converged in" in mdrun().stdout
    stage = summary()["stages"][1]
    assert stage["converged"] and stage["largest_force"] <= 0.01
    assert thermo()["step"][-1] == frame_steps()[-1] == 10 + stage["steps"]

    assert "has not converged" in mdrun("--quiet", out="short", sets=["run.[1].minimize.max_steps=3"]).stderr
    assert not summary("short")["stages"][1]["converged"]


def test_the_filled_in_input_gives_the_same_run():
    write_restartable("table")
    mdrun(sets=["run.steps=30", "seed=7"])
    mdrun(config="out/input.cfg", out="again")
    assert_same_results("again", "out")


@pytest.mark.parametrize("version", [1, 2])
def test_files_of_each_format_version_still_open(version):
    """The samples hold steps 0 to 20 of a run that was to take 40."""
    samples = ROOT / "tests" / "samples"
    mdrun(config=samples / "argon.cfg", out="whole", sets=[sample_stages(version)])
    mdrun(f"--restart={samples}/version-{version}.h5", config=samples / "argon.cfg")
    mdrun("--rerun", samples / f"version-{version}.h5md", config=samples / "argon.cfg", out="rerun")
    # Another machine or version may round otherwise, and 40 steps amplify that only a little.
    assert thermo()["potential"] == pytest.approx(thermo("whole")["potential"][2:], rel=1e-4)
    assert thermo("rerun")["potential"] == pytest.approx(thermo("whole")["potential"][:3], rel=1e-4)
