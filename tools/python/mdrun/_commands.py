"""The `mdrun` and `mdtool` commands that pip installs."""

import os
import signal
import sys
from typing import NoReturn

from ._library import NATIVE


def _become(program: str) -> NoReturn:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the program would inherit that.
        signal.signal(number, signal.SIG_DFL)
    os.execv(NATIVE / program, [program, *sys.argv[1:]])


def mdrun() -> NoReturn:
    _become("mdrun")


def mdtool() -> NoReturn:
    _become("mdtool")
