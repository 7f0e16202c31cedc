"""Options, exit statuses, what is printed, and what may be replaced."""

import os
import pty
import subprocess
from pathlib import Path

import pytest
from harness import MDRUN, call, command, contents, mdrun, summary, thermo, write_input

from inputs import from_file, liquid


def test_help_version_and_reference_need_no_input():
    assert "--max-time" in call([MDRUN, "--help"]).stdout
    assert call([MDRUN, "--version"]).stdout.startswith("mdrun 0.")
    assert "force_tolerance" in call([MDRUN, "--reference"]).stdout
    assert "--help" in call([MDRUN], status=2).stderr


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--restrat"], "--restrat"),
        (["--threads", "0"], "--threads"),
        (["--threads", "2x"], "2x"),
        (["--device", "gpu:x"], "gpu:x"),
        (["--max-time", "30"], "23h30m"),
        (["--max-time", "1h-5m"], "23h30m"),
        (["--quiet=yes"], "takes no value"),
        (["--rerun", "--quiet"], "needs a value"),
        (["--restart", "--overwrite"], "does not go with"),
        (["--restart", "old.h5"], "--restart=FILE"),
        (["--restart=missing.h5"], "No such file"),
        (["--restart=in.cfg"], "not a file of this kind"),
        (["--set", "run.stesp=5"], "steps"),
        (["--set", "run.dt=-1"], "dt"),
    ],
)
def test_bad_usage_is_named_and_nothing_is_written(options, named):
    write_input(liquid())
    assert named in mdrun(*options, status=2).stderr
    assert os.listdir() == ["in.cfg"]


def test_a_gpu_that_is_not_there_is_refused_and_auto_says_what_it_took():
    write_input(liquid())
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(command(device="gpu"), env=hidden, capture_output=True, text=True, check=False)
    assert done.returncode in (1, 2) and "GPU" in done.stderr
    assert "No GPU" in call(command(device="auto"), env=hidden).stdout
    assert summary()["device"] == "cpu"


def test_check_says_what_would_run_and_writes_nothing():
    write_input(liquid())
    text = mdrun("--check", sets=["run.steps=5000000000"]).stdout
    assert "Particles  256" in text and "5000000000 steps" in text and "Memory" in text
    assert os.listdir() == ["in.cfg"]


def test_the_default_folder_is_named_after_the_input():
    Path("mes données").mkdir()
    write_input(liquid(), "mes données/argon à 90.5 K.cfg")
    assert mdrun("--quiet", config="mes données/argon à 90.5 K.cfg", out=None).stdout == ""
    assert summary("argon à 90.5 K-out")["finished"]


def test_results_are_replaced_only_on_request():
    write_input(liquid())
    mdrun(out="a/b")
    Path("a/b/notes.txt").write_text("mine")
    before = contents("a/b")
    assert "--overwrite" in mdrun(out="a/b", status=2).stderr
    mdrun("--overwrite", out="a/b", sets=["run.dt=0"], status=2)
    assert contents("a/b") == before

    mdrun("--overwrite", out="a/b", sets=["run.steps=0"])
    assert len(thermo("a/b")) == 1
    assert set(contents("a/b")) == set(before) - {"checkpoint.previous.h5"}


@pytest.mark.parametrize("name", ["final.xyz", "checkpoint.h5", "trajectory.h5md"])
def test_a_run_never_replaces_what_it_reads(name):
    write_input(liquid())
    mdrun()
    before = contents()
    write_input(from_file(f"out/{name}"))
    assert name in mdrun("--overwrite", status=2).stderr
    assert contents() == before


def test_an_input_called_input_cfg_survives_in_the_output_folder():
    write_input(liquid(), "input.cfg")
    mdrun(config="input.cfg", out=".")
    mdrun("--overwrite", config="input.cfg", out=".")
    assert Path("input.cfg").read_text() == liquid()


def test_a_log_has_plain_lines():
    write_input(liquid())
    text = mdrun().stdout
    assert "\033" not in text
    assert [int(line.split()[0]) for line in text.splitlines() if line[:10].strip().isdigit()] == list(
        range(0, 201, 10)
    )
    assert "Finished 200 steps" in text


def test_a_terminal_has_a_progress_bar():
    write_input(liquid())
    screen, terminal = pty.openpty()
    with subprocess.Popen(command(sets=["run.steps=1e12"]), stdout=terminal) as process:
        os.close(terminal)
        try:
            shown = b""
            while b" left" not in shown and len(shown) < 1e7:
                shown += os.read(screen, 65536)
        finally:
            process.kill()
    os.close(screen)
    assert b"[------------------------] 0% done" in shown
