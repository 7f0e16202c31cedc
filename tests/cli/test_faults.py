"""Each fault ends with a clear message, and with the last good checkpoint intact."""

import os
import re
import resource
from pathlib import Path

import numpy as np
import pytest
from harness import (
    MDRUN,
    assert_same_results,
    call,
    checkpoint_step,
    command,
    contents,
    datasets,
    frame_steps,
    frames,
    h5py,
    mdrun,
    write_input,
)

from inputs import from_file, liquid


def mdrun_limited(limit, amount, *options, **where):
    return call(command(*options, **where), 1, preexec_fn=lambda: resource.setrlimit(limit, (amount, amount)))


def cut_short(path):
    os.truncate(path, Path(path).stat().st_size // 2)


def flip_a_velocity_bit(path):
    with h5py.File(path, "r") as file:
        offset = file["state/velocity"].id.get_chunk_info(0).byte_offset
    data = bytearray(Path(path).read_bytes())
    data[offset] ^= 1
    Path(path).write_bytes(data)


@pytest.mark.parametrize(
    ("file", "limit", "sets"),
    [
        (
            "checkpoint.h5",
            30_000,
            ["output.trajectory.every=1000", 'output.trajectory.fields=["position"]', "output.checkpoint.every=7"],
        ),
        ("trajectory.h5md", 400_000, ["output.trajectory.every=2", "output.checkpoint.every=7"]),
        ("thermo.csv", 250_000, ["output.trajectory.every=5000", "output.thermo.every=1", "run.steps=3000"]),
    ],
)
def test_a_full_disk_names_the_file_and_the_run_goes_on_later(file, limit, sets):
    write_input(liquid())
    mdrun(out="whole", sets=sets)
    mdrun(sets=[*sets, "run.steps=10"])
    message = mdrun_limited(resource.RLIMIT_FSIZE, limit, "--restart", sets=sets).stderr
    assert file in message and "File too large" in message
    assert f"checkpoint of step {checkpoint_step()} in out is intact" in message
    assert frame_steps()[0] == 0
    assert Path("out/thermo.csv").read_text().endswith("\n")
    assert not list(Path("out").glob("*.part"))
    mdrun("--restart", sets=sets)
    assert_same_results("out", "whole")


@pytest.mark.parametrize(("file", "limit"), [("final.xyz", 20_000), ("input.cfg", 100)])
def test_a_full_disk_leaves_no_half_written_text(file, limit):
    write_input(liquid())
    mdrun()
    before = contents()
    assert file in mdrun_limited(resource.RLIMIT_FSIZE, limit, "--restart").stderr
    assert contents() == before


def test_a_disk_that_is_full_from_the_start_leaves_no_results():
    write_input(liquid())
    assert "checkpoint.h5" in mdrun_limited(resource.RLIMIT_FSIZE, 1000).stderr
    assert set(contents()) == {".lock"}
    mdrun("--restart")


def test_a_folder_that_cannot_be_made_is_refused():
    write_input(liquid())
    assert "cannot write in in.cfg/out" in mdrun(out="in.cfg/out", status=2).stderr


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_refused():
    write_input(liquid())
    Path("out").mkdir(mode=0o555)
    assert "Permission denied" in mdrun(status=2).stderr


def test_too_little_memory_is_reported_with_the_amount():
    if b"__asan_init" in MDRUN.read_bytes():
        pytest.skip("AddressSanitizer cannot start under a limit on address space")
    write_input(liquid(cells=300))
    assert re.search(r"\d GB", mdrun_limited(resource.RLIMIT_AS, 2**31).stderr)
    assert not Path("out").exists()


@pytest.mark.parametrize("damage", [cut_short, flip_a_velocity_bit, os.remove])
def test_a_damaged_checkpoint_falls_back_on_the_one_before(damage):
    write_input(liquid())
    mdrun(out="whole")
    mdrun(sets=["run.steps=73", "output.checkpoint.every=45"])
    damage("out/checkpoint.h5")
    assert "checkpoint.previous.h5, at step 45" in mdrun("--restart").stderr
    assert_same_results("out", "whole")
    assert checkpoint_step("out/checkpoint.previous.h5") == 45


@pytest.mark.parametrize("damage", [cut_short, os.remove])
def test_with_no_sound_checkpoint_nothing_begins_again(damage):
    write_input(liquid())
    mdrun(sets=["run.steps=73"])
    damage("out/checkpoint.h5")
    damage("out/checkpoint.previous.h5")
    before = contents()
    assert "--overwrite" in mdrun("--restart", status=2).stderr
    assert contents() == before


def test_a_newer_format_is_refused_and_not_taken_for_damage():
    write_input(liquid())
    mdrun(sets=["run.steps=73"])
    with h5py.File("out/checkpoint.h5", "r+") as file:
        file["parameters"].attrs["format_version"] = 99
    assert "newer mdrun" in mdrun("--restart", status=2).stderr


def test_a_damaged_trajectory_is_kept_and_the_run_goes_on():
    write_input(liquid())
    mdrun(sets=["run.steps=73"])
    cut_short("out/trajectory.h5md")
    assert "is damaged; it is kept as out/trajectory.1.h5md" in mdrun("--restart").stderr
    assert frame_steps() == list(range(80, 201, 20))


@pytest.mark.parametrize("every", [1, 1000])
def test_a_run_that_blows_up_writes_no_nan(every):
    write_input(liquid("( { steps = 50; dt = 0.005; }, { steps = 5000; dt = 0.1; } )"))
    intervals = [f"output.{name}.every={every}" for name in ("thermo", "trajectory", "checkpoint")]
    message = mdrun(sets=intervals, status=1).stderr
    assert re.search(r"step \d+", message) and re.search(r"particles? \d+", message)
    assert not re.search("nan|inf", Path("out/thermo.csv").read_text())
    stored = [*frames().values(), *datasets("out/checkpoint.h5", "state").values()]
    assert all(np.isfinite(numbers).all() for numbers in stored)


def test_particles_at_one_point_are_bad_input():
    Path("start.xyz").write_text('2\nLattice="9 0 0 0 9 0 0 0 9"\nAr 1 1 1\nAr 1 1 1\n')
    write_input(from_file("start.xyz"))
    assert "particle" in mdrun(status=2).stderr
    assert not Path("out").exists()


def test_frozen_particles_that_stand_close_are_not_blamed():
    rows = "".join(f"Ar {x} 5 5\n" for x in (2, 2.3, 12, 12.4))
    Path("start.xyz").write_text(f'4\nLattice="20 0 0 0 20 0 0 0 20"\n{rows}')
    write_input(from_file("start.xyz") + 'groups = { name = "wall"; ids = [1, 2]; frozen = true; };')
    assert "particles 3 and 4 " in mdrun(status=1).stderr


def test_a_final_structure_that_cannot_be_written_is_refused_at_the_start():
    header = 'Lattice="9 0 0 0 9 0 0 0 9" Properties=species:S:1:pos:R:3:masses:R:1'
    Path("start.xyz").write_text(f"2\n{header}\nAr 1 1 1 36\nAr 5 5 5 40\n")
    write_input(from_file("start.xyz").replace("mass = 1;", ""))
    assert "write .xyz instead" in mdrun(sets=['output.final="final.data"'], status=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("name", ["final.xyz", "final.data"])
def test_a_structure_in_other_units_is_refused(name):
    write_input(liquid())
    mdrun(out="first", sets=["run.steps=0", f'output.final="{name}"'])
    write_input(from_file(f"first/{name}"))
    assert "units" not in mdrun("--check").stderr
    assert "is in lj units" in mdrun("--check", sets=['units="real"'], status=2).stderr
