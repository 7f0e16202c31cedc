"""Kills, signals, time limits, and a second run on the same folder."""

import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from harness import (
    FOREVER,
    PATIENCE,
    assert_same_results,
    checkpoint_step,
    frames,
    h5py,
    mdrun,
    running,
    summary,
    thermo,
    wait_for_rows,
    write_input,
)

from inputs import RESTARTABLE, liquid

KILLS = int(os.environ.get("MDRUN_KILLS", "15"))


def seconds_of(**where):
    start = time.monotonic()
    mdrun(**where)
    return time.monotonic() - start


def assert_wreck_is_sound(reference):
    """Each checkpoint opens, and the trajectory holds only right frames, at least up to the checkpoint."""
    saved = max((checkpoint_step(path) for path in Path("out").glob("checkpoint*.h5")), default=0)
    if saved == 0 and not Path("out/trajectory.h5md").exists():
        return
    found = frames()
    count = len(found["position/step"])
    assert count >= np.count_nonzero(reference["position/step"] <= saved)
    for name in found:
        if "/" in name:
            assert np.array_equal(found[name], reference[name][:count]), name


def test_random_kills_change_nothing():
    write_input(RESTARTABLE["mtk-anisotropic"])
    busy = ["run.steps=1500", "output.trajectory.every=2", "output.thermo.every=3", "output.checkpoint.every=47"]
    start_up, whole = seconds_of(out="empty", sets=["run.steps=0"]), seconds_of(out="whole", sets=busy)
    reference = frames("whole")
    dice = random.Random(1)
    kills = 0
    while kills < KILLS:
        with running("--restart", sets=busy) as process:
            try:
                status = process.wait(dice.uniform(0.2 * start_up, start_up + max(whole - start_up, start_up) / 3))
            except subprocess.TimeoutExpired:
                process.kill()
                status = process.wait()
            assert status in (0, -signal.SIGKILL), process.stderr.read()
        if status == 0:
            assert_same_results("out", "whole")
            shutil.rmtree("out")
        else:
            kills += 1
            assert_wreck_is_sound(reference)
    mdrun("--restart", sets=busy)
    assert_same_results("out", "whole")


def assert_continues_exactly():
    assert not summary()["finished"]
    assert not Path("out/final.xyz").exists()
    steps = [f"run.steps={checkpoint_step() + 25}"]
    mdrun("--restart", sets=steps)
    mdrun(out="whole", sets=steps)
    assert_same_results("out", "whole")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGUSR1"])
def test_a_signal_leaves_a_checkpoint(name):
    write_input(RESTARTABLE["bussi"])
    with running(sets=[FOREVER]) as process:
        wait_for_rows(process, 3)
        process.send_signal(getattr(signal, name))
        assert process.wait(PATIENCE) == 75
    assert checkpoint_step() >= thermo()["step"][-1]
    assert_continues_exactly()


def test_a_signal_does_not_wait_for_the_next_output():
    write_input(liquid())
    with running(sets=[FOREVER, "output.thermo.every=1e12", "output.trajectory.every=1e12"]) as process:
        wait_for_rows(process, 1)
        process.terminate()
        assert process.wait(PATIENCE) == 75


def test_max_time_leaves_a_checkpoint():
    write_input(RESTARTABLE["nose-hoover"])
    assert "--restart" in mdrun("--max-time", "0.3s", sets=[FOREVER], status=75).stdout
    assert_continues_exactly()


def test_a_folder_in_use_is_refused_and_a_killed_run_blocks_nothing():
    write_input(liquid())
    with running(sets=[FOREVER]) as process:
        wait_for_rows(process, 2)
        for flag in ("--restart", "--overwrite"):
            assert "in use" in mdrun(flag, status=2).stderr
        assert process.poll() is None
    mdrun("--restart")
    assert thermo()["step"].tolist() == list(range(0, 201, 10))


def test_the_trajectory_can_be_read_while_it_grows():
    write_input(liquid())
    counts = set()
    deadline = time.monotonic() + PATIENCE
    with running(sets=[FOREVER, "output.trajectory.every=500"]) as process:
        wait_for_rows(process, 2)
        while len(counts) < 3:
            assert time.monotonic() < deadline
            try:
                with h5py.File("out/trajectory.h5md", "r") as file:
                    position = file["particles/trajectory/position"]
                    value, step = position["value"], position["step"]
                    steps, last = step[: len(value)].tolist(), value[-1]
            except (OSError, KeyError, RuntimeError):
                continue  # The file grew between two of the reader's reads.
            assert steps == list(range(0, 500 * len(steps), 500))
            assert len(np.unique(last, axis=0)) == 256
            counts.add(len(steps))
