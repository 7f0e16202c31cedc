"""What launchers, limits, terminals and busy cores do to a run."""

import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
from contextlib import suppress

import pytest
from harness import MDRUN, assert_same_results, call, command, contents, mdrun, summary, thermo, write_input

from inputs import liquid

CORES = len(os.sched_getaffinity(0))
MDTOOL = MDRUN.with_name("mdtool")


def in_shell(script, words):
    return ["sh", "-c", script, "-", *map(str, words)]


@pytest.mark.parametrize("closed", [">&-", "<&- >&-", "<&- >&- 2>&-"])
def test_closed_streams_leave_the_results_alone(closed):
    write_input(liquid())
    mdrun(out="ordinary")
    call(in_shell(f'exec "$@" {closed}', command()))
    assert_same_results("out", "ordinary")
    assert not any(b"Stage 1" in content for content in contents().values())

    os.mkdir("a"), os.mkdir("b")
    call([MDTOOL, "analyze", "rdf", "out", "-o", "a/rdf.csv"])
    call(in_shell(f'exec "$@" {closed}', [MDTOOL, "analyze", "rdf", "out", "-o", "b/rdf.csv"]))
    assert contents("a") == contents("b")
    call(in_shell(f'exec "$@" {closed}', [MDTOOL, "analyze", "rdf", "out"]), status=1)  # Its result is lost.


@pytest.mark.parametrize(("width", "columns"), [(80, 6), (60, 4)])
def test_the_table_fits_the_terminal(width, columns):
    write_input(liquid())
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    wide_numbers = ["pair.[0].coeffs.[0].epsilon=1.2345678e9", "run.dt=1.2345678e-8"]
    with subprocess.Popen(command(sets=wide_numbers), stdout=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # That is how a terminal ends.
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert process.returncode == 0
    lines = shown.decode().replace("\033[K", "").splitlines()
    heading, *rows = (line for line in lines if re.match(r" +(step|\d+) ", line))
    assert {len(line) for line in rows} == {len(heading)} and len(heading) <= width
    assert len(heading.split()) == 1 + columns
    for k, name in enumerate(heading.split()):
        assert [float(row.split()[k]) for row in rows] == pytest.approx(thermo()[name], rel=1e-3)


def test_threads_that_give_way_change_no_bit():
    write_input(liquid(cells=7))
    mdrun(out="one", device="cpu")
    adapting = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    one_core = {min(os.sched_getaffinity(0))}
    call(command("--threads", 4, device="cpu"), env=adapting, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert_same_results("out", "one")


@pytest.mark.skipif(b"__asan_init" in MDRUN.read_bytes(), reason="AddressSanitizer cannot start under such a limit")
def test_a_limit_on_each_process_is_not_divided_among_ranks():
    write_input(liquid(cells=60, run="{ steps = 0; }").split("output =")[0])
    words = command(device="cpu", on_ranks=4)
    start = words.index("-np") + 2
    needed = float(re.search(r"about (\S+) MB", call([*words, "--check"]).stdout)[1]) * 1e6
    allowed = 3.5 * needed  # With room for MPI's own, but less than the ranks need together.
    call(words[:start] + in_shell(f'ulimit -v {allowed / 1024:.0f}; exec "$@"', words[start:]))
    assert summary()["particles"] == 4 * 60**3


def check_on_ranks(count, binding):
    words = command("--check", device="cpu", on_ranks=count)
    words[words.index("--bind-to") + 1] = binding
    del words[words.index("--threads") : words.index("--threads") + 2]
    return call(words, env={name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"})


def test_a_rank_that_is_bound_to_one_core_says_so():
    if CORES < 2 or os.cpu_count() != CORES:
        pytest.skip("needs a whole machine of several cores")
    write_input(liquid())
    bound, free = check_on_ranks(1, "hwthread"), check_on_ranks(1, "none")
    assert "bound this rank to 1 core" in bound.stdout and "--bind-to none" in bound.stderr
    assert "bound" not in free.stdout + free.stderr


def test_ranks_divide_the_cores_that_they_may_use():
    write_input(liquid())
    assert int(re.search(r"(\d+) thread", check_on_ranks(2, "none").stdout)[1]) <= max(1, CORES // 2)
