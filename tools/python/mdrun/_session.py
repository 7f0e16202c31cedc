"""Owns the engine's handle: one call at a time, its problems as exceptions, and its end."""

import contextlib
import ctypes
import locale
import math
import os
import re
import signal
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, InputWarning, RunError
from ._library import BAD_INPUT, Array, Count, Force, library

Floats: TypeAlias = NDArray[np.floating[Any]]

# What messages call an input that is no file.
DICT = "<dict>"

_WIDTHS = {Array.POSITIONS: (3,), Array.VELOCITIES: (3,), Array.FORCES: (3,), Array.VIRIALS: (6,)}


def _message(text: bytes) -> str:
    """The lines of a dict are nothing that its author has seen."""
    return re.sub(rf"(?m)^{DICT}(:\d+)?: ", "", text.decode(errors="replace").strip())


def _end(handle: int, owner: int, lock: threading.RLock) -> None:
    # A forked child has a copy of the handle, but neither its threads nor the right to its folder.
    if os.getpid() != owner:
        return
    with lock:
        problem = _message(library.session_problems(handle)) if library.session_save(handle, False) else ""
        library.session_free(handle)
    if problem:
        raise RunError(problem)


@contextlib.contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Ctrl-C within an added force would end the run in the middle of a step. A second one still does."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    pending: list[Any] = []

    def note(*arguments: Any) -> None:
        if pending:
            pending.clear()
            handler(*arguments)
        pending.extend(arguments)

    signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if pending:
            handler(*pending)


class Session:
    def __init__(self) -> None:
        if locale.localeconv()["decimal_point"] != ".":
            raise InputError('files need a decimal point; call locale.setlocale(locale.LC_NUMERIC, "C") first')
        self._handle: int = library.session_new()
        if not self._handle:
            raise MemoryError
        self._owner = os.getpid()
        self._lock = threading.RLock()
        self._is_busy = False
        self._forces: list[object] = []  # The engine has only their addresses.
        self._raised: list[BaseException] = []
        self._finalizer = weakref.finalize(self, _end, self._handle, self._owner, self._lock)

    @contextlib.contextmanager
    def held(self) -> Iterator[int]:
        """Keeps other threads out."""
        if os.getpid() != self._owner:
            raise RunError("this simulation belongs to the process that made it; make a new one here")
        with self._lock:
            if not self._finalizer.alive:
                raise InputError("this simulation is closed")
            if self._is_busy:
                raise InputError("an added force may not use its own simulation; use the arguments that it gets")
            yield self._handle

    def call(self, function: Callable[..., int], *arguments: object) -> None:
        with self.held() as handle, _interrupts_deferred() if self._forces else contextlib.nullcontext():
            try:
                self._is_busy = True
                status = function(handle, *arguments)
            finally:
                self._is_busy = False
            remarks, problems = library.session_warnings(handle), library.session_problems(handle)
            raised, self._raised[:] = self._raised[:], []
        for remark in _message(remarks).splitlines() if remarks else ():
            warnings.warn(remark, InputWarning, stacklevel=3)
        if raised:
            raise raised[0]
        if status:
            raise (InputError if status == BAD_INPUT else RunError)(_message(problems))

    def close(self) -> None:
        if self._finalizer.alive:
            with self.held():
                self._finalizer()

    def count(self, which: Count) -> int:
        with self.held() as handle:
            count: int = library.session_count(handle, which)
        if count < 0:
            raise RunError("this simulation has failed, and cannot go on; make a new one")
        return count

    def read(self, which: Array) -> Floats:
        with self.held():
            rows = (
                3 if which == Array.EDGES else self.count(Count.COLUMNS if which == Array.THERMO else Count.PARTICLES)
            )
            values = np.empty((rows, 3) if which == Array.EDGES else (rows, *_WIDTHS.get(which, ())))
            self.call(library.session_read, which, values.ctypes.data)
        return values

    def names(self, function: Callable[[int, int], bytes], count: int) -> list[str]:
        with self.held() as handle:
            return [function(handle, k).decode(errors="replace") for k in range(count)]

    def add_force(self, name: str, function: Callable[[Floats, Floats], tuple[float, Floats]]) -> None:
        """`function` must have checked the shape of its forces."""
        raised = self._raised

        def evaluate(count: int, edges: int, position: int, energy: int, force: int) -> int:
            try:
                _view(energy, 1)[0], _view(force, count, 3)[:] = function(
                    _view(position, count, 3).copy(), _view(edges, 3, 3).copy()
                )
            except BaseException as problem:  # It cannot pass through C, so `call` raises it.
                raised.append(problem)
                return 0
            return 1

        with self.held():
            self._forces.append(Force(evaluate))
            self.call(library.session_add_force, name.encode(errors="replace").replace(b"\0", b"?"), self._forces[-1])


def _view(address: int, *shape: int) -> Floats:
    memory: Any = (ctypes.c_double * math.prod(shape)).from_address(address)
    return np.ndarray(shape, np.float64, memory)
