"""On a file system without flock, a folder still has one run at a time, and a killed run blocks none."""

from pathlib import Path

import pytest
from harness import FOREVER, call, mdrun, running, wait_for_rows, write_input

from inputs import liquid

NO_FLOCK = "#include <errno.h>\nint flock(int file, int operation) { errno = ENOSYS; return -1; }\n"
NO_WAIT = "unsigned sleep(unsigned seconds) { return 0; }\n"


@pytest.fixture
def preload(monkeypatch):
    def replace_calls(source):
        name = Path(f"calls{len(source)}.so").resolve()
        call(["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", name], input=source)
        monkeypatch.setenv("LD_PRELOAD", str(name))
        monkeypatch.setenv("ASAN_OPTIONS", "verify_asan_link_order=0")

    return replace_calls


def test_a_lease_keeps_a_second_run_out_and_lapses_with_its_run(preload):
    write_input(liquid())
    preload(NO_FLOCK)
    with running(sets=[FOREVER, "output.trajectory.every=0"]) as process:
        wait_for_rows(process, 2)
        assert "in use" in mdrun("--overwrite", status=2).stderr
    assert Path("out/.lease").exists()

    preload(NO_FLOCK + NO_WAIT)
    assert mdrun("--restart").stderr == ""
    assert not Path("out/.lease").exists()
