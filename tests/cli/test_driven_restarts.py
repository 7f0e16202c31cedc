"""Experiments restart exactly, and thermo.csv goes on when its columns change."""

import signal
from pathlib import Path

import numpy as np
import pytest
from driven_inputs import BATHS, DRIVEN, GROUPS, MOVE, SPRING, TIP, UNFROZEN, with_tables
from harness import FOREVER, assert_same_results, checkpoint_step, mdrun, running, thermo, wait_for_rows, write_input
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
    steps = [f"run.steps={checkpoint_step() + 100}"]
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
