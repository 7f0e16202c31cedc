"""Carries over OpenMM's bonds, angles, torsions and maps."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import openmm

from .._session import Floats
from ._expression import LJ_DISTANCES, energy_of, fit, fit_lennard_jones
from ._force_field import ANGSTROM, KCAL, ForceField, Pair, pair_of, plain, refuse

_MOST_MULTIPLICITY = 12

# Each energy comes as a function of one coordinate, in kcal/mol.
Energy = Callable[[Floats], Floats]
Series = list[tuple[float, float, float]]


def _harmonic_bonds(force: Any, field: ForceField) -> None:
    for k in range(force.getNumBonds()):
        a, b, length, stiffness = map(plain, force.getBondParameters(k))
        field.bonds.append(((a, b), (stiffness / 2 / KCAL * ANGSTROM**2, length / ANGSTROM)))


def _harmonic_angles(force: Any, field: ForceField) -> None:
    for k in range(force.getNumAngles()):
        *atoms, angle, stiffness = map(plain, force.getAngleParameters(k))
        field.angles.append((tuple(atoms), (stiffness / 2 / KCAL, angle)))


def _periodic_torsions(force: Any, field: ForceField) -> None:
    for k in range(force.getNumTorsions()):
        *atoms, n, phase, height = map(plain, force.getTorsionParameters(k))
        if height and n > _MOST_MULTIPLICITY:
            refuse(force, f"torsion {k} has a periodicity of {n}, and the limit is {_MOST_MULTIPLICITY}")
        if height:
            field.torsions.append((tuple(atoms), (height / KCAL, n, phase)))


def _as_series(energy: Energy) -> Series | None:
    """Terms k (1 + cos(n phi - phase)). The one with n = 0 makes up the constant."""
    angles = np.linspace(-3.14, 3.14, 61)
    orders = range(1, _MOST_MULTIPLICITY + 1)
    waves = [wave(n * angles) for n in orders for wave in (np.cos, np.sin)]
    found = fit(energy(angles), [np.ones_like(angles), *waves])
    if found is None:
        return None
    terms = [(math.hypot(c, s), n, math.atan2(s, c)) for n, (c, s) in zip(orders, found[1:].reshape(-1, 2))]
    series: Series = [((found[0] - sum(term[0] for term in terms)) / 2, 0, 0.0), *terms]
    return [term for term in series if abs(term[0]) > 1e-10]


def _as_spring(energy: Energy, samples: Floats) -> tuple[float, float] | None:
    """k and x0 of k (x - x0)^2."""
    found = fit(energy(samples), [np.ones_like(samples), samples, samples**2])
    if found is None or not found.any():
        return None if found is None else (0.0, 0.0)
    constant, slope, k = map(float, found)
    rest = -slope / (2 * k) if k > 0 else math.nan
    return (k, rest) if abs(constant - k * rest**2) < 1e-7 * k else None


def _as_improper(energy: Energy) -> tuple[float, float] | None:
    """Readers differ in how they wrap the far side, which no molecule reaches."""
    circle = np.linspace(-math.pi, math.pi, 73)
    lowest = circle[np.argmin(energy(circle))]
    return _as_spring(lambda x: energy((x + math.pi) % math.tau - math.pi), lowest + np.linspace(-2, 2, 9))


def _rb_torsions(force: Any, field: ForceField) -> None:
    known: dict[tuple[float, ...], Series] = {}
    for k in range(force.getNumTorsions()):
        row = tuple(map(plain, force.getTorsionParameters(k)))
        atoms, c = row[:4], row[4:]
        if c not in known:
            known[c] = _as_series(lambda phi, c=c: np.polyval(c[::-1], -np.cos(phi)) / KCAL) or []  # type: ignore[misc]
        field.torsions += [(atoms, term) for term in known[c]]


def _custom_terms(force: Any, kind: str, variable: str, size: float) -> Iterator[tuple[Energy, list[tuple[int, ...]]]]:
    """Each set of parameters as an energy, with the atoms of its terms. `size` is our unit of the variable."""
    count = getattr(force, f"getNumPer{kind}Parameters")()
    names = [getattr(force, f"getPer{kind}ParameterName")(k) for k in range(count)]
    terms = defaultdict(list)
    for k in range(getattr(force, f"getNum{kind}s")()):
        *atoms, parameters = getattr(force, f"get{kind}Parameters")(k)
        terms[tuple(parameters)].append(tuple(atoms))
    for parameters, atoms in terms.items():
        given = dict(zip(names, parameters))
        yield (lambda x, given=given: energy_of(force, {**given, variable: x * size}) / KCAL), atoms  # type: ignore[misc]


def _custom_bonds(force: Any, field: ForceField) -> None:
    for energy, pairs in _custom_terms(force, "Bond", "r", ANGSTROM):
        if (lj := fit_lennard_jones(energy(LJ_DISTANCES))) is not None:
            field.custom_pairs += [(pair, tuple(lj.tolist())) for pair in pairs if lj.any()]
        elif spring := _as_spring(energy, np.geomspace(0.2, 50, 25)):
            field.bonds += [(pair, spring) for pair in pairs]
        else:
            refuse(force, f"its energy, {force.getEnergyFunction()}, is neither harmonic nor Lennard-Jones")


def _custom_angles(force: Any, field: ForceField) -> None:
    for energy, triples in _custom_terms(force, "Angle", "theta", 1):
        if not (spring := _as_spring(energy, np.linspace(0.1, 3.1, 16))):
            refuse(force, f"its energy, {force.getEnergyFunction()}, is not harmonic in the angle")
        field.angles += [(triple, spring) for triple in triples]


def _custom_torsions(force: Any, field: ForceField) -> None:
    for energy, quadruples in _custom_terms(force, "Torsion", "theta", 1):
        if (series := _as_series(energy)) is not None:
            field.torsions += [(atoms, term) for atoms in quadruples for term in series]
        elif spring := _as_improper(energy):
            field.impropers += [(atoms, (spring[0], math.remainder(spring[1], math.tau))) for atoms in quadruples]
        else:
            refuse(force, f"its energy, {force.getEnergyFunction()}, is neither harmonic nor a Fourier series")


def _cmaps(force: Any, field: ForceField) -> None:
    maps: dict[int, tuple[float, ...]] = {}
    for k in range(force.getNumTorsions()):
        index, *atoms = force.getTorsionParameters(k)
        if atoms[1:4] != atoms[4:7]:
            refuse(force, f"the two torsions of term {k} are not a chain of five atoms")
        if index not in maps:
            size, energies = force.getMapParameters(index)
            if size % 2:
                refuse(force, f"map {index} has an odd size, and so no node at 180 degrees")
            # OpenMM's start at 0 degrees, with phi fastest.
            by_phi = np.reshape(plain(energies), (size, size)).T / KCAL
            maps[index] = tuple(np.roll(by_phi, size // 2, axis=(0, 1)).ravel().tolist())
        field.cmaps.append(((*atoms[:4], atoms[7]), maps[index]))


READERS: dict[type, Callable[[Any, ForceField], None]] = {
    openmm.HarmonicBondForce: _harmonic_bonds,
    openmm.HarmonicAngleForce: _harmonic_angles,
    openmm.PeriodicTorsionForce: _periodic_torsions,
    openmm.RBTorsionForce: _rb_torsions,
    openmm.CMAPTorsionForce: _cmaps,
    openmm.CustomBondForce: _custom_bonds,
    openmm.CustomAngleForce: _custom_angles,
    openmm.CustomTorsionForce: _custom_torsions,
}


def sort_out_springs(field: ForceField, chemical_bonds: set[Pair]) -> None:
    """OpenMM has Urey-Bradley terms among its bonds, where they would join atoms that are not bonded."""
    free_angles = Counter(pair_of(atoms[0], atoms[2]) for atoms, _ in field.angles)
    springs, field.bonds = field.bonds, []
    for atoms, numbers in springs:
        pair = pair_of(*atoms)
        if pair in field.constraints or (numbers[0] == 0 and pair not in chemical_bonds):
            continue
        is_urey_bradley = pair not in chemical_bonds and free_angles[pair] > 0
        free_angles[pair] -= is_urey_bradley
        (field.urey_bradleys if is_urey_bradley else field.bonds).append((atoms, numbers))
