"""mdrun-mpi writes the files of mdrun, restarts from them, and stops as one."""

import os
import re
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from harness import (
    FOREVER,
    PATIENCE,
    ROOT,
    assert_same_arrays,
    assert_same_results,
    call,
    checkpoint_step,
    contents,
    datasets,
    final,
    frame_steps,
    frames,
    h5py,
    mdrun,
    ranks,
    running,
    summary,
    table,
    thermo,
    wait_for_rows,
    write_input,
)

from inputs import DSF, RESTARTABLE, from_file, liquid, salt

ALL_FIELDS = 'output.trajectory.fields=["position", "image", "velocity", "force", "energy", "stress"]'
SHORT = ["run.steps=6", "output.thermo.every=2", "output.trajectory.every=3"]


def assert_close_arrays(got, expected):
    assert got.keys() == expected.keys()
    for name, values in expected.items():
        assert got[name].dtype == values.dtype, name
        np.testing.assert_allclose(got[name], values, rtol=1e-4, atol=2e-3, err_msg=name)


def assert_close_text(name, reference="plain"):
    """The same words, but for rounding in the numbers."""
    got, expected = ((Path(folder) / name).read_text().replace(",", " ").split() for folder in ("out", reference))
    for word, other in zip(got, expected, strict=True):
        assert word == other or float(word) == pytest.approx(float(other), rel=1e-4, abs=2e-3), name


def assert_agrees_with_plain(final_name="final.xyz"):
    assert contents().keys() == contents("plain").keys()
    for name in ("topology.psf", "input.cfg"):
        assert contents()[name] == contents("plain")[name], name
    for name in (final_name, *(path.name for path in Path("plain").glob("*.csv"))):
        assert_close_text(name)
    assert_close_arrays(frames(), frames("plain"))
    assert_close_arrays(*(datasets(f"{folder}/checkpoint.h5", "particles") for folder in ("out", "plain")))
    hashes = [datasets(f"{folder}/checkpoint.h5", "/")["fingerprint"].tolist() for folder in ("out", "plain")]
    assert hashes[0] == hashes[1]


def only_error(done):
    (line,) = (line for line in done.stderr.splitlines() if "mdrun: error" in line)
    return line


def test_every_file_agrees_with_plain_mdrun():
    write_input(salt(DSF, flux=2))
    mdrun(out="plain", sets=[*SHORT, ALL_FIELDS])
    printed = mdrun(on_ranks=3, sets=[*SHORT, ALL_FIELDS]).stdout
    assert_agrees_with_plain()
    assert table("flux.csv")["step"].tolist() == [0, 2, 4, 6]
    for line in ("Ranks      3", "Particles  216 (Na: 108, Cl: 108)", "for each rank", "Finished"):
        assert printed.count(line) == 1

    assert (summary("plain")["ranks"], summary()["ranks"], summary()["particles"]) == (1, 3, 216)
    assert "communication" not in summary("plain")
    exchanged = summary()["communication"]
    assert min(exchanged[key] for key in ("bytes_per_step", "messages_per_step", "seconds", "ghosts")) > 0
    assert 0 < exchanged["particles"]["fewest"] <= 216 / 3 <= exchanged["particles"]["most"] < 216


def test_a_group_that_some_ranks_lack_and_a_data_file():
    groups = 'groups = ( { name = "few"; ids = [100, 130]; }, { name = "held"; ids = [60, 70]; frozen = true; } );'
    write_input(salt(DSF, extra=groups))
    sets = [*SHORT, "output.trajectory.group=few", "output.final=final.data"]
    mdrun(out="plain", sets=sets)
    mdrun(on_ranks=4, sets=[*sets, "run.steps=3"])
    assert not mdrun("--restart", on_ranks=4, sets=sets).stderr
    assert 0 < len(frames()["id"]) < 216 / 4
    assert_agrees_with_plain("final.data")


def test_more_ranks_than_particles_and_a_charge_on_only_one():
    header = 'Lattice="9 0 0 0 9 0 0 0 9" Properties=species:S:1:pos:R:3:initial_charges:R:1:id:I:1'
    Path("two.xyz").write_text(f"2\n{header}\nAr 4 4 4 0 1\nAr 5.2 4 4 0.5 7\n")
    write_input(from_file("two.xyz") + 'coulomb = { method = "none"; };')
    mdrun(out="plain", sets=SHORT)
    mdrun(on_ranks=4, sets=[*SHORT, "run.steps=3"])
    mdrun("--restart", on_ranks=3, sets=SHORT)
    assert_agrees_with_plain()


def test_a_system_that_travels_in_several_pieces():
    """More rows than a chunk of a checkpoint holds, and more lines than a piece of text."""
    write_input(liquid(cells=41))
    sets = ["run.steps=1", "pair.[0].cutoff=1.3", 'output.trajectory.fields=["velocity"]']
    mdrun(out="plain", sets=sets)
    mdrun(on_ranks=3, sets=sets)
    assert contents()["topology.psf"] == contents("plain")["topology.psf"]
    assert_close_arrays(frames(), frames("plain"))
    written = datasets("out/checkpoint.h5", "particles")
    assert_close_arrays(written, datasets("plain/checkpoint.h5", "particles"))
    assert np.array_equal(final()[0], written["position"])
    with h5py.File("out/checkpoint.h5") as file:
        assert file["particles/mass"].id.get_storage_size() == 0


def test_restart_on_as_many_ranks_is_exact():
    write_input(RESTARTABLE["langevin"])
    mdrun(on_ranks=3, out="whole")
    mdrun(on_ranks=3, sets=["output.checkpoint.every=113"])
    Path("out/checkpoint.previous.h5").replace("out/checkpoint.h5")
    assert datasets("out/checkpoint.h5", "state")["cuts"].shape == (2, 2)
    mdrun("--restart", on_ranks=3)
    assert_same_results("out", "whole")


def test_a_run_passes_between_plain_mdrun_and_any_number_of_ranks():
    write_input(liquid())
    mdrun(out="plain", sets=["run.steps=24", "output.trajectory.every=4"])
    for count, steps in ((None, 5), (3, 12), (2, 17), (None, 24)):
        assert not mdrun("--restart", on_ranks=count, sets=[f"run.steps={steps}", "output.trajectory.every=4"]).stderr
    assert_agrees_with_plain()


def test_a_checkpoint_of_the_first_format_restarts():
    samples = ROOT / "tests" / "samples"
    restart = f"--restart={samples / 'version-1.h5'}"
    mdrun(restart, config=samples / "argon.cfg", out="plain")
    mdrun(restart, config=samples / "argon.cfg", on_ranks=2)
    assert_close_text("thermo.csv")


def test_other_trajectory_fields_begin_a_new_file():
    write_input(liquid())
    mdrun(sets=["run.steps=30"])
    done = mdrun("--restart", on_ranks=2, sets=["run.steps=60", 'output.trajectory.fields=["position"]'])
    assert done.stderr.count("trajectory.1.h5md") == 1
    assert (frame_steps(name="trajectory.1.h5md"), frame_steps()) == ([0, 20], [40, 60])


@pytest.mark.parametrize(("dataset", "value"), [("anchor", np.nan), ("particle", 0)])
def test_damage_to_one_share_makes_all_fall_back(dataset, value):
    write_input(liquid())
    mdrun(on_ranks=3, sets=["run.steps=40", "output.checkpoint.every=25"])
    whole = frames()
    with h5py.File("out/checkpoint.h5", "r+") as file:
        file["state"][dataset][-1] = value
    done = mdrun("--restart", on_ranks=3, sets=["run.steps=40"])
    assert done.stderr.count("falling back on out/checkpoint.previous.h5, at step 25") == 1
    assert Path("out/checkpoint.damaged.h5").exists()
    assert_same_arrays(frames(), whole)


def processes_of_ranks(launcher):
    listed = Path(f"/proc/{launcher.pid}/task").glob("*/children")
    return sorted(int(child) for path in listed for child in path.read_text().split())


@pytest.mark.parametrize("to_launcher", [False, True])
def test_a_signal_checkpoints_all_ranks(to_launcher):
    write_input(liquid())
    with running(on_ranks=3, sets=[FOREVER]) as launcher:
        wait_for_rows(launcher, 3)
        if to_launcher:
            launcher.send_signal(signal.SIGUSR1)
        else:
            os.kill(processes_of_ranks(launcher)[-1], signal.SIGTERM)
        assert launcher.wait(PATIENCE) == 75
    assert not summary()["finished"]
    assert checkpoint_step() == summary()["steps"] >= thermo()["step"][-1] > 0


def catches(process, number):
    """A new process has the launcher's handlers until it has become mdrun-mpi."""
    status = Path(f"/proc/{process}/status").read_text()
    (mask,) = re.findall(r"SigCgt:\s*(\w+)", status)
    return "mdrun-mpi" in status and int(mask, 16) >> (number - 1) & 1


def test_a_signal_during_the_set_up_changes_nothing():
    write_input(liquid(cells=60))
    with running(on_ranks=2) as launcher:
        while not (ready := [rank for rank in processes_of_ranks(launcher) if catches(rank, signal.SIGUSR1)]):
            assert launcher.poll() is None
            time.sleep(0.001)
        os.kill(ready[-1], signal.SIGUSR1)
        assert launcher.wait(PATIENCE) == 75
        assert launcher.stderr.read().count("stopped while setting up") == 1
    assert not Path("out").exists()


def test_max_time_stops_all_ranks():
    write_input(liquid())
    assert mdrun("--max-time", "2s", on_ranks=2, sets=[FOREVER], status=75).stdout.count("Stopped by --max-time") == 1
    assert checkpoint_step() == summary()["steps"] > 0


def test_a_refusal_that_only_the_root_sees_is_one_message():
    write_input(liquid())
    mdrun(sets=SHORT)
    before = contents()
    assert "holds results" in only_error(mdrun(on_ranks=3, status=2))
    assert "cannot write in" in only_error(mdrun(on_ranks=3, out="in.cfg/below", status=2))
    assert contents() == before


@pytest.mark.parametrize("blocked", ["trajectory.h5md.part", "final.xyz.partial", "summary.json.partial"])
def test_a_failed_write_ends_all_ranks_with_one_message(blocked):
    write_input(liquid())
    Path("out", blocked).mkdir(parents=True)
    done = mdrun(on_ranks=3, sets=SHORT, status=1)
    assert f"cannot write out/{Path(blocked).stem}" in only_error(done)
    assert done.stderr.count(f"the checkpoint of step {checkpoint_step()} in out is intact") == 1


def test_a_rerun_agrees_with_plain_mdrun():
    write_input(liquid())
    mdrun(out="first", sets=["run.steps=60"])
    mdrun("--rerun", "first/trajectory.h5md", out="plain")
    mdrun("--rerun", "first/trajectory.h5md", on_ranks=3)
    assert frame_steps() == [0, 20, 40, 60]
    assert_close_text("thermo.csv")
    assert_close_text("final.xyz")
    assert_close_arrays(frames(), frames("plain"))


def test_information_and_usage_errors_are_printed_once():
    write_input(liquid())
    assert mdrun("--check", on_ranks=2).stdout.count("is valid") == 1
    assert not Path("out").exists()
    assert call([*ranks(2), "--help"]).stdout == mdrun("--help").stdout
    assert "unknown option" in only_error(mdrun("--fast", on_ranks=2, status=2))
