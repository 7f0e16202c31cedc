"""Experiments restart exactly, and thermo.csv goes on when its columns change."""

import signal
from pathlib import Path

import numpy as np
import pytest
from driven_inputs import BATHS, DRIVEN, GROUPS, MOVE, SPRING, TIP, UNFROZEN, with_tables
from harness import (
    FOREVER,
    assert_same_results,
    checkpoint_step,
    contents,
    mdrun,
    running,
    table,
    thermo,
    wait_for_rows,
    write_input,
)
from inputs import barostat, liquid, stage, thermostat, write_chains


@pytest.mark.parametrize("name", DRIVEN)
def test_a_restart_gives_the_same_bits(name):
    write_chains()
    write_input(DRIVEN[name])
    mdrun(out="whole")
    mdrun(sets=["output.checkpoint.every=113"])
    Path("out/checkpoint.previous.h5").replace("out/checkpoint.h5")
    assert checkpoint_step() == 113
    mdrun("--restart")
    assert_same_results("out", "whole")


@pytest.mark.parametrize(
    ("name", "how"), [("shear", signal.SIGKILL), ("shear", signal.SIGTERM), ("baths", signal.SIGKILL)]
)
def test_a_stopped_or_killed_run_goes_on_exactly(name, how):
    write_input(DRIVEN[name].replace("[2, 3]", "2"))
    with running(sets=[FOREVER, "output.checkpoint.every=41"]) as process:
        wait_for_rows(process, 12)
        process.send_signal(how)
        process.wait()
    rows = len(Path("out/thermo.csv").read_text().splitlines())
    steps = [f"run.steps={10 * rows + 100}"]
    mdrun("--restart", sets=steps)
    mdrun(out="whole", sets=steps)
    assert_same_results("out", "whole")


@pytest.mark.parametrize(
    "added",
    [TIP, SPRING, MOVE, BATHS, "strain_rate = [0, 0, 0, 1, 0, 0];"],
    ids=["external", "spring", "move", "baths", "shear"],
)
def test_a_restart_may_add_a_stage_with_new_columns(added):
    first = f"{{ steps = 47; dt = 0.005; {thermostat('bussi')} }}"
    write_input(with_tables(liquid(first, extra=GROUPS)))
    mdrun()
    before = thermo().dtype.names
    write_input(with_tables(liquid(f"( {first}, {{ steps = 40; {added} }} )", extra=GROUPS)))
    assert mdrun("--restart").stderr == ""
    mdrun(out="whole")
    assert len(thermo().dtype.names) > len(before)
    assert_same_results("out", "whole")


def test_a_table_that_was_begun_without_box_and_group_columns_goes_on_without_them():
    baths = thermostat("bussi", extra='tau = 0.3; group = "a";') + barostat("mtk")
    write_input(liquid(stage(baths), extra=UNFROZEN))
    mdrun(out="whole")
    mdrun(sets=["run.steps=73"])
    kept = thermo().dtype.names.index("lx")
    lines = Path("out/thermo.csv").read_text().splitlines()
    Path("out/thermo.csv").write_text("".join(",".join(line.split(",")[:kept]) + "\n" for line in lines))
    assert mdrun("--restart", sets=["run.steps=140"]).stderr == ""
    assert mdrun("--restart").stderr == ""
    names = list(thermo().dtype.names)
    assert len(names) == kept and np.array_equal(thermo().tolist(), thermo("whole")[names].tolist())


@pytest.mark.parametrize("pauses", [False, True])
@pytest.mark.parametrize(("change", "bins"), [("bins=7", 7), ("axis=x", 4)])
def test_a_profile_with_other_bins_begins_a_new_table(change, bins, pauses):
    profile = "output.profile={every=20; sample=5; axis=z; bins=4}"
    changed = [profile, f"output.profile.{change}"]
    write_input(liquid(cells=2))
    mdrun(sets=[profile, "run.steps=40"])
    before = contents()["profile.csv"]
    if pauses:
        mdrun("--restart", sets=["run.steps=60"])
    assert "kept as out/profile.1.csv" in mdrun("--restart", sets=[*changed, "run.steps=100"]).stderr
    assert mdrun("--restart", sets=[*changed, "run.steps=120"]).stderr == ""
    assert contents()["profile.1.csv"] == before
    assert table("profile.csv")["step"].tolist() == np.repeat(range(60 if pauses else 40, 121, 20), bins).tolist()


def test_a_finished_run_sets_its_profile_aside_only_once():
    write_input(with_tables(liquid(cells=2)))
    mdrun()
    assert "profile.1.csv" in mdrun("--restart", sets=["output.profile.bins=7"]).stderr
    assert mdrun("--restart", sets=["output.profile.bins=7"]).stderr == ""
