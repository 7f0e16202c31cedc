"""Turns whatever OpenMM has read into a folder that the mdrun program runs."""

import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import InputError
from .._simulation import as_vectors
from ._comparison import Comparison, compare, evaluate_in_openmm, whole_molecules
from ._folder import FILES, INPUT, write_folder
from ._force_field import ANGSTROM, plain
from ._system import read_system

__all__ = ["Comparison", "convert"]


def convert(
    system: Any, topology: Any, positions: Any, folder: "str | os.PathLike[str]", *, overwrite: bool = False
) -> Comparison:
    """Writes `folder`/input.cfg, with a run of 0 steps, and the two files that it names.

    Positions without units are in nm, and the box is the System's default one. Nothing is written unless mdrun's energy
    and forces are OpenMM's. A force that mdrun lacks raises an InputError that names it.
    """
    folder = Path(folder)
    count = system.getNumParticles()
    if count == 0 or topology.getNumAtoms() != count:
        raise InputError(f"the System has {count} particles, and the Topology {topology.getNumAtoms()}")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder")
    for path in (folder / name for name in FILES):
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists; choose another folder, or ask to overwrite it")
    start = as_vectors([plain(row) for row in plain(positions)], count, "the positions") / ANGSTROM

    field = read_system(system, topology)
    box = None
    if system.usesPeriodicBoundaryConditions():
        box = np.array([plain(edge) for edge in system.getDefaultPeriodicBoxVectors()]) / ANGSTROM
        if field.lj_cutoff is None or (field.coulomb_cutoff is None and field.charges.any()):
            raise InputError("the System is periodic, but has no cutoff; create it with the nonbondedMethod PME")
        start = whole_molecules(start, box, field)
    reference = evaluate_in_openmm(system, start)

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder if folder.exists() else folder.parent) as draft:
        write_folder(Path(draft), field, topology, reference.positions, box)
        comparison = compare(Path(draft, INPUT), field, reference)
        folder.mkdir(exist_ok=True)
        for name in reversed(FILES):
            Path(draft, name).replace(folder / name)
    return comparison
