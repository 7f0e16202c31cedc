"""Whichever of the unsynced writes reach the disk, a restart ends with the files of a run that never stopped."""

import resource
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import assert_same_results, call, checkpoint_step, command, contents, frame_steps, mdrun, write_input

from inputs import liquid

PAGE = 4096
TRAJECTORY = "trajectory.h5md"
JOURNAL = "trajectory.h5md.journal"


def every_step(steps, checkpoint):
    return [f"run.steps={steps}", "output.trajectory.every=1", f"output.checkpoint.every={checkpoint}"]


def cut_off(steps, checkpoint, restarted=False):
    """Leaves in cut/ a run that stopped some way past its checkpoint, and in synced/ the files as they were then.

    A limit on the file's size stops the run at the same frame every time, and without closing anything.
    """
    write_input(liquid(cells=1))
    mdrun(out="synced", sets=every_step(checkpoint, checkpoint))
    if restarted:
        shutil.copytree("synced", "cut")
        shutil.copytree("synced", "whole")
    mdrun("--restart", out="whole", sets=every_step(steps, checkpoint))
    limit = Path("synced", TRAJECTORY).stat().st_size + 260_000
    words = command("--restart", out="cut", sets=every_step(steps, checkpoint))
    call(words, 1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert checkpoint_step("cut/checkpoint.h5") == checkpoint < frame_steps("cut")[-1] - 100


def lose_pages(name, dice):
    old, new = Path("synced", name).read_bytes(), Path("cut", name).read_bytes()
    versions = (old.ljust(len(new), b"\0"), new)
    size = dice.integers(len(old), len(new) + 1)
    pages = (versions[dice.integers(2)][at : at + PAGE] for at in range(0, size, PAGE))
    Path("out", name).write_bytes(b"".join(pages)[:size])


# Past 8,180 frames, a block of HDF5's index is larger than a page.
@pytest.mark.parametrize(("steps", "checkpoint", "restarted", "cuts"), [(990, 500, False, 4), (8890, 8400, True, 2)])
def test_lost_pages_cost_no_frame_and_no_row(steps, checkpoint, restarted, cuts):
    cut_off(steps, checkpoint, restarted)
    for seed in range(cuts):
        shutil.rmtree("out", ignore_errors=True)
        shutil.copytree("cut", "out")
        for name in (TRAJECTORY, "thermo.csv"):
            lose_pages(name, np.random.default_rng(seed))
        with open(Path("out", JOURNAL), "ab") as journal:
            journal.write(bytes(seed * 3000))
        mdrun("--restart", sets=every_step(steps, checkpoint))
        assert_same_results("out", "whole")
        assert contents().keys() == contents("whole").keys()


def test_a_journal_that_outlived_its_run_undoes_nothing():
    cut_off(990, 500)
    shutil.copytree("whole", "out")
    shutil.copy(Path("cut", JOURNAL), "out")
    mdrun("--restart", sets=every_step(990, 500))
    assert_same_results("out", "whole")


def test_overwrite_removes_the_journal():
    cut_off(990, 500)
    mdrun("--overwrite", out="cut", sets=["run.steps=0"])
    assert JOURNAL not in contents("cut")
