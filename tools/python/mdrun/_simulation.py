"""A simulation that Python drives."""

import ctypes
import operator
import os
import warnings
from collections.abc import Callable, Mapping
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ._errors import InputError, InputWarning
from ._library import DEVICES, Array, Count, library
from ._progress import Progress, is_watched
from ._session import DICT, Floats, Session
from ._settings import spell_input, spell_override

Device = Literal["auto", "cpu", "gpu"]
ForceFunction = Callable[[Floats, Floats], tuple[float, ArrayLike]]

# Python sees Ctrl-C only between the engine's calls.
_SECONDS_PER_CALL = 0.25


def as_vectors(values: ArrayLike, count: int, what: str) -> Floats:
    array = np.asarray(values)
    if array.dtype.kind not in "fiu" or array.shape != (count, 3):
        raise InputError(f"{what} must be {count} rows of 3 real numbers, not {array.dtype} of the shape {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{what} must be finite, but row {np.argwhere(~np.isfinite(array))[0, 0]} is not")
    return np.ascontiguousarray(array, dtype=np.float64)


def as_edges(values: ArrayLike) -> Floats:
    edges = as_vectors(values, 3, "the box")
    lengths = np.hypot.reduce(edges, axis=1)
    if lengths.min() < 1e-30 or lengths.max() > 1e30 or abs(np.linalg.det(edges / lengths[:, None])) < 1e-6:
        raise InputError("the box must have a volume; give its three edges as rows")
    return edges


def _checked(name: str, function: ForceFunction) -> Callable[[Floats, Floats], tuple[float, Floats]]:
    def evaluate(positions: Floats, box: Floats) -> tuple[float, Floats]:
        result = function(positions, box)
        if not (isinstance(result, tuple | list) and len(result) == 2 and np.size(result[0]) == 1):
            raise InputError(f"the force `{name}` must return an energy and the forces")
        energy = float(np.asarray(result[0]).item())
        if not np.isfinite(energy):
            raise InputError(f"the energy of `{name}` must be finite, but is {energy}")
        return energy, as_vectors(result[1], len(positions), f"the forces of `{name}`")

    return evaluate


def _c_text(text: "str | os.PathLike[str]") -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InputError(f"{text!r} holds a NUL; remove it")
    return encoded


def _within(value: int, least: int, most: int, what: str) -> int:
    if not least <= operator.index(value) <= most:
        raise InputError(f"`{what}` must be from {least} to {most}, not {value}")
    return int(value)


class Simulation:
    """Runs an input, which is a file or a dict with the same keys.

    Arrays are read-only copies, by ascending id and in the input's units. To change one, assign a whole array.

    Args:
        input: A dict's paths count from the current folder.
        device, gpu, threads, overwrite, restart: As the mdrun program's options.
        output: The folder to write. With none, nothing is written.
        overrides: As `--set`, such as `{"run.steps": 500}`.
        forces: Functions by their names, as for `add_force`. A restart needs them here.
    """

    __slots__ = ("__weakref__", "_columns", "_session")  # Or `sim.position = x` would do nothing in silence.

    def __init__(
        self,
        input: "str | os.PathLike[str] | Mapping[str, Any]",
        *,
        device: Device = "auto",
        gpu: int = 0,
        threads: int | None = None,
        output: "str | os.PathLike[str] | None" = None,
        overwrite: bool = False,
        restart: bool = False,
        overrides: Mapping[str, Any] | None = None,
        forces: Mapping[str, ForceFunction] | None = None,
    ) -> None:
        if device not in DEVICES:
            raise InputError(f'`device` must be "auto", "cpu" or "gpu", not {device!r}')
        if (overwrite or restart) and output is None:
            raise InputError("`overwrite` and `restart` need a folder; name it as `output`")
        if overwrite and restart:
            raise InputError("`overwrite` and `restart` exclude each other; remove one")
        if output is not None and not os.fspath(output):
            raise InputError("`output` is empty; name a folder, or give None")
        path, text = (DICT, _c_text(spell_input(input))) if isinstance(input, Mapping) else (input, None)
        sets = [_c_text(spell_override(*item)) for item in (overrides or {}).items()]
        request = (
            DEVICES.index(device),
            _within(gpu, 0, 1023, "gpu"),
            0 if threads is None else _within(threads, 1, 1024, "threads"),
        )
        folder = None if output is None else _c_text(os.path.abspath(output))

        self._session = session = Session()
        self._columns: list[str] = []
        try:
            session.call(
                library.session_load, _c_text(path), text, len(sets), (ctypes.c_char_p * len(sets))(*sets), *request
            )
            for name, function in (forces or {}).items():
                session.add_force(name, _checked(name, function))
            session.call(library.session_start, folder, bool(overwrite), bool(restart))
        except BaseException:
            session.close()
            raise

    def step(self, steps: int = 1, *, progress: bool | None = None) -> int:
        """Takes the next steps of the input's `run`, and returns their number, which is less if the run ends first.

        Ctrl-C stops between two steps, and the simulation can go on from there. `progress` shows a line once a call
        has taken a second; by default it does so in a notebook or a terminal.
        """
        steps, left = _within(steps, 0, 10**18, "steps"), self._session.count(Count.STEPS_LEFT)
        if steps > 0 and self.finished:
            raise InputError("the input's `run` has ended; give it more `steps`")
        if steps > left:
            warnings.warn(f"the input's `run` has only {left} of these {steps} steps left", InputWarning, stacklevel=2)
        return self._advance(min(steps, left), progress)

    def run(self, *, progress: bool | None = None) -> int:
        """Takes all the steps that are left, as `step` does."""
        return self._advance(self._session.count(Count.STEPS_LEFT), progress)

    def run_stage(self, *, progress: bool | None = None) -> int:
        """Takes the steps to the next end of a stage, which for a minimisation is not known beforehand."""
        return self._advance(self._session.count(Count.STEPS_LEFT), progress, one_stage=True)

    def _advance(self, steps: int, progress: bool | None, one_stage: bool = False) -> int:
        session, taken = self._session, 0
        line = Progress(steps) if (is_watched() if progress is None else progress) else None
        stages = session.count(Count.STAGES_DONE)
        try:
            while True:
                # Once no step is left, stages of none may still follow.
                with session.held():
                    before = session.count(Count.STEP)
                    session.call(library.session_advance, steps - taken, _SECONDS_PER_CALL)
                    taken += session.count(Count.STEP) - before
                if self.finished or (taken >= steps and session.count(Count.STEPS_LEFT) > 0):
                    return taken
                if one_stage and session.count(Count.STAGES_DONE) > stages:
                    return taken
                if line:
                    line.update(taken)
        except KeyboardInterrupt:
            self.save()
            raise
        finally:
            if line:
                line.end(taken)

    def add_force(self, name: str, function: ForceFunction) -> None:
        """Adds `function(positions, box) -> (energy, forces)` to every step, and a column `name` to `thermo`.

        The positions are unwrapped. The function is tried at once, and is not added if it raises. If it raises later,
        the exception reaches the caller, and the simulation cannot go on.
        """
        checked = _checked(name, function)
        checked(self._session.read(Array.POSITIONS), self._session.read(Array.EDGES))
        self._session.add_force(name, checked)

    def thermo(self) -> dict[str, float]:
        """The row of thermo.csv for the present step."""
        with self._session.held():
            values = self._session.read(Array.THERMO).tolist()
            if len(self._columns) != len(values):
                self._columns = self._session.names(library.session_column_name, len(values))
        return dict(zip(self._columns, [int(values[0]), *values[1:]]))

    def place(
        self, *, positions: ArrayLike | None = None, velocities: ArrayLike | None = None, box: ArrayLike | None = None
    ) -> None:
        """Sets several of these at once. The others stay as they are, so a new box scales no position."""
        with self._session.held():
            count = len(self)
            arrays = [
                None if box is None else as_edges(box),
                None if positions is None else as_vectors(positions, count, "the positions"),
                None if velocities is None else as_vectors(velocities, count, "the velocities"),
            ]
            self._session.call(library.session_place, *(None if a is None else a.ctypes.data for a in arrays))

    def _read(self, which: Array) -> Floats:
        values = self._session.read(which)
        values.flags.writeable = False  # Or `sim.positions[0] = x` would change a copy in silence.
        return values

    @property
    def positions(self) -> Floats:
        """Unwrapped."""
        return self._read(Array.POSITIONS)

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self.place(positions=np.asarray(values))

    @property
    def velocities(self) -> Floats:
        return self._read(Array.VELOCITIES)

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self.place(velocities=np.asarray(values))

    @property
    def box(self) -> Floats:
        """Its rows are the edges."""
        return self._read(Array.EDGES)

    @box.setter
    def box(self, values: ArrayLike) -> None:
        self.place(box=np.asarray(values))

    @property
    def forces(self) -> Floats:
        return self._read(Array.FORCES)

    @property
    def masses(self) -> Floats:
        return self._read(Array.MASSES)

    @property
    def species(self) -> list[str]:
        """The name of each particle's species."""
        indices = self._session.read(Array.SPECIES).astype(int).tolist()
        names = self._session.names(library.session_species_name, max(indices, default=-1) + 1)
        return [names[k] for k in indices]

    @property
    def finished(self) -> bool:
        """Whether the input's `run` has ended. An output folder is then complete."""
        return bool(self._session.count(Count.IS_FINISHED))

    @property
    def device(self) -> Device:
        return "gpu" if self._session.count(Count.ON_GPU) else "cpu"

    def save(self) -> None:
        """Writes a checkpoint of an unfinished run to its output folder, if it has one.

        Ctrl-C and `close` do so too, once the folder has been begun by a step or by this call.
        """
        self._session.call(library.session_save, True)

    def close(self) -> None:
        """Saves, and frees the memory and the output folder. Otherwise that is done when Python drops the object."""
        self._session.close()

    def __len__(self) -> int:
        return self._session.count(Count.PARTICLES)

    def __bool__(self) -> bool:
        return True

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation cannot be copied or pickled; make another from its input, or from a checkpoint")
