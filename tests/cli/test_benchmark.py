"""tools/benchmark, on runs too short to time."""

import subprocess
import sys

import pytest
from harness import DEVICE, MDRUN, PATIENCE, ROOT


def benchmark(*words, mdrun=MDRUN):
    command = [sys.executable, ROOT / "tools" / "benchmark", "--mdrun", mdrun, "--device", DEVICE, "--threads", "1"]
    return subprocess.run([*command, *words], capture_output=True, text=True, timeout=PATIENCE, check=False)


def test_each_size_has_a_row():
    done = benchmark("lj:4,5", "--steps", "50")
    assert done.returncode == 0, done.stderr
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines()[2:]]
    assert [row[:3] for row in rows] == [["lj", "4", "256"], ["lj", "5", "500"]]
    assert all(float(row[3]) > 0 for row in rows)


def test_a_run_that_drifts_fails(tmp_path):
    coarse = tmp_path / "coarse-mdrun"
    coarse.write_text(f'#!/bin/sh\nexec "{MDRUN}" "$@" --set "run.[1].dt=0.025"\n')
    coarse.chmod(0o755)
    done = benchmark("lj:4", "--steps", "200", mdrun=coarse)
    assert done.returncode == 1
    assert "lj:4: the drift" in done.stderr


@pytest.mark.parametrize(("word", "hint"), [("ljj", "choose from"), ("lj:0", "above 0"), ("lj:", "above 0")])
def test_a_bad_selection_is_refused(word, hint):
    done = benchmark(word)
    assert done.returncode == 2
    assert hint in done.stderr
