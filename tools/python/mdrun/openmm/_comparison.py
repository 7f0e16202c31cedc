"""Holds a converted system to OpenMM's own energy and forces."""

import contextlib
import copy
import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import openmm

from .._errors import InputError, InputWarning, RunError
from .._session import Floats
from .._simulation import Simulation
from ._force_field import ANGSTROM, KCAL, ForceField, plain


@dataclass(frozen=True)
class Comparison:
    """Potential energies in kcal/mol, and the RMS difference of the forces' components in kcal/mol/Å."""

    energy: float
    openmm_energy: float
    force_error: float


@dataclass
class Reference:
    positions: Floats  # In Å, on their constraints and with their virtual sites.
    energy: float
    forces: Floats


def whole_molecules(positions: Floats, box: Floats, field: ForceField) -> Floats:
    """A GRO file may cut molecules at the faces, and OpenMM's bonds would then span the box."""
    neighbors = defaultdict(list)
    for a, b in (*field.constraints, *(atoms for atoms, _ in field.bonds)):
        neighbors[a].append(b)
        neighbors[b].append(a)
    fractions = positions @ np.linalg.inv(box)
    images = np.zeros_like(fractions)
    for root in list(neighbors):
        pending = [root] if root in neighbors else []
        while pending:
            atom = pending.pop()
            for other in neighbors.pop(atom, ()):
                if other in neighbors:
                    images[other] = images[atom] + np.rint(fractions[atom] - fractions[other])
                    pending.append(other)
    return positions + images @ box


def _context(system: Any) -> Any:
    """The CPU platform is the quicker, but takes fewer systems."""
    with contextlib.suppress(openmm.OpenMMException):
        return openmm.Context(system, openmm.VerletIntegrator(1e-3), openmm.Platform.getPlatformByName("CPU"))
    return openmm.Context(system, openmm.VerletIntegrator(1e-3), openmm.Platform.getPlatformByName("Reference"))


def evaluate_in_openmm(system: Any, positions: Floats) -> Reference:
    system = copy.deepcopy(system)
    for force in system.getForces():
        if isinstance(force, openmm.NonbondedForce):
            force.setEwaldErrorTolerance(5e-6)
            force.setPMEParameters(0, 0, 0, 0)
    try:
        context = _context(system)
        context.setPositions(positions * ANGSTROM)
        context.applyConstraints(1e-9)
        context.computeVirtualSites()
        state = context.getState(getPositions=True, getEnergy=True, getForces=True)
    except openmm.OpenMMException as problem:
        raise InputError(f"OpenMM itself cannot evaluate the System: {problem}") from None
    forces = plain(state.getForces(asNumpy=True)) / KCAL * ANGSTROM
    forces[[k for k in range(len(forces)) if system.isVirtualSite(k)]] = 0  # Their parents have them.
    energy = plain(state.getPotentialEnergy()) / KCAL
    if not (np.isfinite(energy) and np.isfinite(forces).all()):
        raise InputError(
            f"OpenMM's own force on particle {np.isfinite(forces).all(axis=1).argmin()} is not finite; part the atoms "
            "that lie on top of each other, or minimise in OpenMM first"
        )
    return Reference(plain(state.getPositions(asNumpy=True)) / ANGSTROM, energy, forces)


def compare(config: Path, field: ForceField, reference: Reference) -> Comparison:
    has_mesh = field.coulomb_cutoff is not None and field.charges.any()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)  # They would name the draft, and a run repeats them.
        with Simulation(config, device="cpu", overrides={"coulomb.accuracy": 2e-6} if has_mesh else {}) as simulation:
            row, forces = simulation.thermo(), simulation.forces
    names = list(row)
    size = sum(abs(row[name]) for name in names[names.index("pyz") + 1 :])
    # OpenMM averages its tail over N (N + 1) / 2 pairs, which makes a difference of the order of 1/N.
    allowed = 0.01 + 1e-4 * size + 10 * abs(row.get("tail", 0)) / len(forces)
    errors = np.linalg.norm(forces - reference.forces, axis=1)
    excess = errors - 0.05 - 1e-3 * np.linalg.norm(reference.forces, axis=1)
    if abs(row["potential"] - reference.energy) > allowed or excess.max() > 0:
        raise RunError(
            f"the converted system is not OpenMM's, so nothing was written: its energy is {row['potential']:.4f} "
            f"kcal/mol for {reference.energy:.4f}, and the force on particle {excess.argmax()} is off by "
            f"{errors[excess.argmax()]:.3g} kcal/mol/Å. If atoms overlap there, minimise in OpenMM first"
        )
    return Comparison(row["potential"], reference.energy, float(np.sqrt(np.mean(errors**2) / 3)))
