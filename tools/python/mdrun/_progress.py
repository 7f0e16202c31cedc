"""One line that tells how far a long call has come."""

import sys
import time
from datetime import timedelta

_SECONDS_BETWEEN = 1.0


def is_watched() -> bool:
    """Whether this is a notebook or a terminal, and not a log."""
    return "ipykernel" in sys.modules or (sys.stdout is not None and sys.stdout.isatty())


class Progress:
    def __init__(self, steps: int) -> None:
        self._steps = steps
        self._start = self._shown = time.monotonic()
        self._width = 0

    def update(self, taken: int) -> None:
        if time.monotonic() - self._shown >= _SECONDS_BETWEEN and taken > 0:
            left = (self._steps - taken) / taken * (time.monotonic() - self._start)
            self._show(taken, f", {timedelta(seconds=round(min(left, 1e12)))} left", "")

    def end(self, taken: int) -> None:
        if self._width:
            self._show(taken, "", "\n")

    def _show(self, taken: int, estimate: str, end: str) -> None:
        self._shown = time.monotonic()
        line = f"{taken:,} of {self._steps:,} steps, {taken / (self._shown - self._start):,.0f} a second{estimate}"
        print(f"\r{line:{self._width}}", end=end, flush=True)
        self._width = len(line)
