"""mdrun's potentials as a calculator for ASE."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms
from ase.calculators import calculator

from ._errors import InputError
from ._library import Array, library
from ._session import Floats
from ._simulation import Device, Simulation, as_edges, as_vectors

# An electronvolt as an energy, and an eV/Å³ as a pressure, by the engine's own constants.
_UNITS = {"metal": (1.0, 1.6021765e6), "real": (23.060549, 23.060549 * 68568.415)}
_KEYS = ("units", "species", "pair", "coulomb", "neighbors")
_VOIGT = ("pxx", "pyy", "pzz", "pyz", "pxz", "pxy")


class Calculator(calculator.Calculator):  # type: ignore[misc, unused-ignore]
    """Takes the input's keys `pair`, `coulomb`, `species`, `neighbors` and `units`, and Simulation's device options.

    Species are named by their chemical symbols. Results are in eV and Å, whatever the `units` of the settings.
    """

    implemented_properties = ["energy", "free_energy", "energies", "forces", "stress", "stresses"]
    discard_results_on_any_change = True

    def __init__(
        self,
        *,
        device: Device = "auto",
        gpu: int = 0,
        threads: int | None = None,
        atoms: Atoms | None = None,
        **settings: Any,
    ) -> None:
        self._options: dict[str, Any] = {"device": device, "gpu": gpu, "threads": threads}
        self._simulation: Simulation | None = None
        self._identity: list[bytes] = []  # Of the atoms that the simulation was made for.
        self._place: list[bytes] = []  # Where it has them.
        super().__init__(atoms=atoms, **settings)

    def _get_name(self) -> str:
        return "mdrun"

    def set(self, **settings: Any) -> dict[str, Any]:
        for key in settings:
            if key not in _KEYS:
                raise InputError(f"a calculator has no key `{key}`; it takes {', '.join(_KEYS)}")
        if settings.get("units", "metal") not in _UNITS:
            raise InputError('units: a calculator needs "metal" or "real"')
        self.parameters.update(settings)
        self._simulation = None
        self.reset()
        return settings

    def todict(self, skip_default: bool = True) -> dict[str, Any]:
        """ASE stores this as JSON, which has no paths."""
        return dict(json.loads(json.dumps(self.parameters, default=_for_json)))

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_simulation": None}

    def check_state(self, atoms: Atoms, tol: float = 0) -> list[str]:
        """Compares bits, since ASE's own comparison takes longer than the forces do on a GPU."""
        if self.atoms is None:
            return list(calculator.all_changes)
        return [name for name in _INPUTS if _bits(atoms, name) != _bits(self.atoms, name)]

    def calculate(
        self,
        atoms: Atoms | None = None,
        properties: Sequence[str] = ("energy",),
        system_changes: Sequence[str] = tuple(calculator.all_changes),
    ) -> None:
        if atoms is not None and system_changes:
            self.atoms: Atoms = atoms.copy()
            self.results: dict[str, Any] = {}
        try:
            self._collect(self._simulation_of(self.atoms), properties)
        except BaseException:
            self._simulation = None
            raise

    def _simulation_of(self, atoms: Atoms) -> Simulation:
        identity = [_bits(atoms, name) for name in ("numbers", "pbc", "initial_charges")]
        place = [_bits(atoms, name) for name in ("cell", "positions")]
        if self._simulation is None or identity != self._identity:
            if len(atoms) == 0 or not (self.parameters.get("pair") or self.parameters.get("coulomb")):
                raise InputError("a calculator needs atoms, and `pair` or `coulomb`")
            self._simulation = None  # Its memory may be needed.
            self._edges = _edges_of(atoms)
            self._simulation = self._make(atoms)
        elif place != self._place:
            if place[0] != self._place[0]:
                self._edges = _edges_of(atoms)
            positions = as_vectors(atoms.positions, len(atoms), "the positions")
            self._simulation._session.call(library.session_move, self._edges.ctypes.data, positions.ctypes.data)
        self._identity, self._place = identity, place
        return self._simulation

    def _make(self, atoms: Atoms) -> Simulation:
        settings = {"units": "metal", **self.parameters, "run": {"steps": 0, "dt": 1e-6}}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "atoms.xyz")
            path.write_text(_as_xyz(atoms, self._edges, with_charges=settings.get("coulomb") is not None))
            return Simulation({**settings, "system": {"file": path}}, **self._options)

    def _collect(self, simulation: Simulation, properties: Sequence[str]) -> None:
        energy, pressure = _UNITS[self.parameters.get("units", "metal")]
        row, read, results = simulation.thermo(), simulation._session.read, self.results
        results["energy"] = results["free_energy"] = row["potential"] / energy
        results["forces"] = read(Array.FORCES) / energy
        if "energies" in properties:
            results["energies"] = (read(Array.ENERGIES) + row.get("tail", 0) / len(simulation)) / energy
        if not self.atoms.cell.array.any(axis=1).all():
            return  # With no volume there is no stress, and ASE says so.
        results["stress"] = np.array([-row[name] / pressure for name in _VOIGT])
        if "stresses" in properties:
            stresses = read(Array.VIRIALS)[:, [0, 1, 2, 5, 4, 3]] / (-energy * row["volume"])
            # What belongs to no atom, such as a tail correction, is shared equally.
            results["stresses"] = stresses + (results["stress"] - stresses.sum(axis=0)) / len(stresses)


_INPUTS = ("positions", "numbers", "cell", "pbc", "initial_charges")


def _for_json(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _bits(atoms: Atoms, name: str) -> bytes:
    array = atoms.cell.array if name == "cell" else atoms.pbc if name == "pbc" else atoms.arrays.get(name)
    return b"" if array is None else bytes(array.tobytes())


def _edges_of(atoms: Atoms) -> Floats:
    """An open axis needs no edge in ASE, so it may get any."""
    missing = ~atoms.cell.array.any(axis=1)
    if (missing & atoms.pbc).any():
        raise InputError("a periodic axis has no edge; set the atoms' `cell`, or their `pbc`")
    edges = np.array(atoms.cell.complete())
    edges[missing] *= np.linalg.norm(np.ptp(as_vectors(atoms.positions, len(atoms), "the positions"), axis=0)) + 10
    return as_edges(edges)


def _as_xyz(atoms: Atoms, edges: Floats, with_charges: bool) -> str:
    """ASE's own writer rounds, and would add columns that mean something else to the engine."""
    columns, table = "species:S:1:pos:R:3", atoms.positions
    if with_charges and atoms.get_initial_charges().any():
        columns, table = f"{columns}:charge:R:1", np.column_stack([table, atoms.get_initial_charges()])
    lattice, pbc = " ".join(map(repr, edges.ravel().tolist())), " ".join("FT"[int(flag)] for flag in atoms.pbc)
    rows = (" ".join([symbol, *map(repr, row)]) for symbol, row in zip(atoms.get_chemical_symbols(), table.tolist()))
    return "\n".join([str(len(atoms)), f'Lattice="{lattice}" pbc="{pbc}" Properties={columns}', *rows, ""])
