"""Carries over charges, Lennard-Jones tables and exceptions, which OpenMM may spread over several forces."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import openmm
from numpy.typing import NDArray

from .._errors import InputError
from .._session import Floats
from ._expression import LJ_DISTANCES, energy_of, fit_lennard_jones
from ._force_field import ANGSTROM, KCAL, Cutoff, ForceField, Pair, pair_of, plain, refuse

_MOST_TYPES = 1024
_NB = openmm.NonbondedForce
_CREATE_WITH = "create the System with the nonbondedMethod PME, or with NoCutoff in vacuum"


@dataclass
class _Part:
    """What one force adds to the Lennard-Jones energy."""

    force: Any
    types: NDArray[np.intp]
    table: Floats  # As ForceField.lj.
    exceptions: dict[Pair, tuple[float, float]]
    cutoff: Cutoff | None


def _distinct(rows: Any) -> tuple[Floats, NDArray[np.intp]]:
    kinds, types = np.unique(rows, axis=0, return_inverse=True)
    if len(kinds) > _MOST_TYPES:
        raise InputError(f"the System has {len(kinds)} Lennard-Jones types, and the limit is {_MOST_TYPES}")
    return kinds, types.ravel()


def _a_and_b(sigma: Any, epsilon: Any) -> tuple[Any, Any]:
    b = 4 * epsilon / KCAL * (sigma / ANGSTROM) ** 6
    return b * (sigma / ANGSTROM) ** 6, b


def _cutoff_of(force: Any, has_tail: bool) -> Cutoff | None:
    if force.getNonbondedMethod() == force.NoCutoff:
        return None
    switch_from = plain(force.getSwitchingDistance()) / ANGSTROM if force.getUseSwitchingFunction() else None
    return Cutoff(
        plain(force.getCutoffDistance()) / ANGSTROM, switch_from, has_tail and force.usesPeriodicBoundaryConditions()
    )


def _standard(force: Any, field: ForceField, products: dict[Pair, float]) -> _Part:
    method = force.getNonbondedMethod()
    charges, sigma, epsilon = np.array(
        [list(map(plain, force.getParticleParameters(k))) for k in range(force.getNumParticles())]
    ).T
    if force.getNumParticleParameterOffsets() or force.getNumExceptionParameterOffsets():
        refuse(force, "it has parameter offsets", "add them to the parameters themselves")
    if method == _NB.LJPME:
        refuse(force, "mdrun has no LJPME", _CREATE_WITH)
    if method in (_NB.CutoffPeriodic, _NB.CutoffNonPeriodic) and charges.any():
        refuse(force, "mdrun has no reaction field", _CREATE_WITH)
    if not force.getIncludeDirectSpace():
        refuse(force, "it leaves out direct space")
    field.charges = charges
    if method in (_NB.PME, _NB.Ewald):
        field.coulomb_cutoff = plain(force.getCutoffDistance()) / ANGSTROM

    exceptions = {}
    for k in range(force.getNumExceptions()):
        a, b, product, *lj = map(plain, force.getExceptionParameters(k))
        products[pair_of(a, b)], exceptions[pair_of(a, b)] = product, _a_and_b(*lj)
    kinds, types = _distinct(np.column_stack([np.where(epsilon == 0, 0, sigma), epsilon]))
    sigmas, epsilons = kinds.T
    table = np.array(_a_and_b(np.add.outer(sigmas, sigmas) / 2, np.sqrt(np.outer(epsilons, epsilons))))
    return _Part(force, types, table, exceptions, _cutoff_of(force, force.getUseDispersionCorrection()))


def _custom(force: Any) -> _Part:
    if force.getNumInteractionGroups() or force.getNumComputedValues():
        refuse(force, "it has interaction groups or computed values")
    kinds, types = _distinct([(0.0, *force.getParticleParameters(k)) for k in range(force.getNumParticles())])
    variables = {"r": np.broadcast_to(LJ_DISTANCES * ANGSTROM, (len(kinds), len(kinds), len(LJ_DISTANCES)))}
    for k, values in enumerate(kinds.T[1:]):
        name = force.getPerParticleParameterName(k)
        variables |= {f"{name}1": values[:, None, None], f"{name}2": values[None, :, None]}
    table = fit_lennard_jones(energy_of(force, variables) / KCAL)
    if table is None:
        refuse(force, f"its energy, {force.getEnergyFunction()}, is not of the form A/r^12 - B/r^6")
    exclusions = {pair_of(*force.getExclusionParticles(k)): (0.0, 0.0) for k in range(force.getNumExclusions())}
    cutoff = _cutoff_of(force, force.getUseLongRangeCorrection())
    return _Part(force, types, np.moveaxis(table, -1, 0), exclusions, cutoff)


def _add_tables(parts: list[_Part], field: ForceField) -> None:
    acting = [part for part in parts if part.table.any()] or parts[:1]
    for part in acting:
        if part.cutoff != acting[0].cutoff:
            refuse(
                part.force, "its cutoff, switch or tail is not that of the other Lennard-Jones force", "make them agree"
            )
    kinds, field.lj_types = _distinct(np.column_stack([np.zeros(len(field.masses)), *(part.types for part in acting)]))
    field.lj = np.zeros((2, len(kinds), len(kinds)))
    for part, types in zip(acting, kinds.T[1:].astype(int)):
        field.lj += part.table[:, types[:, None], types]
        field.lj_cutoff = part.cutoff


def _add_exceptions(parts: list[_Part], products: dict[Pair, float], field: ForceField) -> None:
    """An exception replaces all that its pair has, so each force that does not except the pair adds its usual share."""
    extras = defaultdict(list)
    for atoms, numbers in field.custom_pairs:
        extras[pair_of(*atoms)].append(numbers)
    charges = field.charges.tolist()
    for pair in sorted(set(extras).union(*(part.exceptions for part in parts))):
        i, j = pair
        shares = [p.exceptions[pair] if pair in p.exceptions else p.table[:, p.types[i], p.types[j]] for p in parts]
        a, b = (float(sum(column)) for column in zip(*shares, *extras.get(pair, ())))
        usual = charges[i] * charges[j]
        product = products.get(pair, usual)
        # Few weights serve all pairs, where each would have a product of its own.
        is_weighted = usual != 0 and 0 <= product / usual <= 1
        field.exceptions.append((pair, (a, b, round(product / usual, 12), 0) if is_weighted else (a, b, 0, product)))


def read_nonbonded(forces: list[Any], field: ForceField) -> None:
    standard = [force for force in forces if isinstance(force, _NB)]
    if len(standard) > 1:
        refuse(standard[1], "the System has one already", "merge the two")
    if any(force.usesPeriodicBoundaryConditions() != forces[0].usesPeriodicBoundaryConditions() for force in forces):
        refuse(forces[-1], "some nonbonded forces are periodic and others are not", "make them agree")
    field.charges = np.zeros(len(field.masses))
    products: dict[Pair, float] = {}
    parts = [_standard(force, field, products) if isinstance(force, _NB) else _custom(force) for force in forces]
    _add_tables(parts, field)
    _add_exceptions(parts, products, field)
