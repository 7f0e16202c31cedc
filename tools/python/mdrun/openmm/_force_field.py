"""A force field on its way from OpenMM to mdrun, in Å, kcal/mol and radians, and in the forms of mdrun's styles."""

from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from openmm import unit

from .._errors import InputError
from .._session import Floats

KCAL = 4.184  # In kJ.
ANGSTROM = 0.1  # In nm.

Pair = tuple[int, int]
# The atoms of a term, from 0, and its numbers.
Term = tuple[tuple[int, ...], tuple[float, ...]]


@dataclass
class Cutoff:
    distance: float
    switch_from: float | None
    has_tail: bool


@dataclass
class ForceField:
    masses: list[float]
    constraints: dict[Pair, float] = field(default_factory=dict)
    bonds: list[Term] = field(default_factory=list)  # k, r0
    urey_bradleys: list[Term] = field(default_factory=list)  # k, r0
    angles: list[Term] = field(default_factory=list)  # k, theta0
    torsions: list[Term] = field(default_factory=list)  # k, n, phase
    impropers: list[Term] = field(default_factory=list)  # k, psi0
    cmaps: list[Term] = field(default_factory=list)  # The energies, from -180 degrees, with psi fastest.
    sites: dict[str, list[Term]] = field(default_factory=dict)  # By their section of the topology.

    charges: Floats = field(default_factory=lambda: np.zeros(0))
    lj_types: NDArray[np.intp] = field(default_factory=lambda: np.zeros(0, np.intp))
    lj: Floats = field(default_factory=lambda: np.zeros((2, 0, 0)))  # A and B of A/r^12 - B/r^6, by type and type.
    exceptions: list[Term] = field(default_factory=list)  # A, B, w and qq: the charges act as w q q + qq.
    custom_pairs: list[Term] = field(default_factory=list)  # A and B that add to whatever else a pair has.
    lj_cutoff: Cutoff | None = None  # None in vacuum.
    coulomb_cutoff: float | None = None


def pair_of(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


def plain(value: Any) -> Any:
    """In nm, kJ/mol, radians, daltons and elementary charges."""
    return value.value_in_unit_system(unit.md_unit_system) if unit.is_quantity(value) else value


def name_of(force: Any) -> str:
    kind, name = type(force).__name__, force.getName()
    return kind if name == kind else f'{kind} "{name}"'


def refuse(
    force: Any, reason: str, remedy: str = "remove it from the System, or choose another force field"
) -> NoReturn:
    raise InputError(f"{name_of(force)} cannot be carried over: {reason}; {remedy}")
