"""Writes a force field in the sections of a prmtop file, with those that io/amber/converted.c reads."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ._force_field import ForceField, Term, pair_of

_AMBER_CHARGE = 18.2223


def _section(name: str, values: Iterable[Any], kind: str) -> str:
    per_line, field, spelled = {"I": (8, "10d", "8I10"), "E": (3, "24.15E", "3E24.15"), "a": (10, "<8", "10a8")}[kind]
    words = [format(value, field) for value in values]
    lines = ["".join(words[k : k + per_line]) for k in range(0, len(words), per_line)]
    return "\n".join([f"%FLAG {name}", f"%FORMAT({spelled})", *(lines or [""]), ""])


def _label(name: str) -> str:
    return re.sub(r"[^!-~]|%", "_", name)[:7] or "X"


def _typed(terms: list[Term]) -> tuple[list[list[int]], list[tuple[float, ...]]]:
    """Rows of atoms from 1 and a type from 1, and the numbers of each type."""
    types: dict[tuple[float, ...], int] = {}
    rows = [[*(atom + 1 for atom in atoms), types.setdefault(numbers, len(types) + 1)] for atoms, numbers in terms]
    return rows, list(types)


def _flat(rows: Iterable[Iterable[Any]]) -> list[Any]:
    return [value for row in rows for value in row]


def _columns(types: list[tuple[float, ...]], *names: str) -> Iterator[str]:
    for k, name in enumerate(names):
        yield _section(name, [numbers[k] for numbers in types], "E")


def _atoms(field: ForceField, topology: Any) -> Iterator[str]:
    atoms = list(topology.atoms())
    starts = [k for k, atom in enumerate(atoms) if k == 0 or atom.residue is not atoms[k - 1].residue]
    yield _section("ATOM_NAME", [_label(atom.name) for atom in atoms], "a")
    yield _section(
        "AMBER_ATOM_TYPE", [atom.element.symbol if atom.element else _label(atom.name) for atom in atoms], "a"
    )
    yield _section("ATOMIC_NUMBER", [atom.element.atomic_number if atom.element else 0 for atom in atoms], "I")
    yield _section("RESIDUE_LABEL", [_label(atoms[k].residue.name) for k in starts], "a")
    yield _section("RESIDUE_POINTER", [k + 1 for k in starts], "I")
    yield _section("MASS", field.masses, "E")
    yield _section("CHARGE", field.charges * _AMBER_CHARGE, "E")


def _lennard_jones(field: ForceField) -> Iterator[str]:
    types = np.arange(field.lj.shape[1])
    high, low = np.maximum.outer(types, types), np.minimum.outer(types, types)
    yield _section("ATOM_TYPE_INDEX", field.lj_types + 1, "I")
    yield _section("NONBONDED_PARM_INDEX", (high * (high + 1) // 2 + low + 1).ravel(), "I")
    for name, table in zip(("ACOEF", "BCOEF"), field.lj):
        yield _section(f"LENNARD_JONES_{name}", table[np.tril_indices(len(types))], "E")


def _amber_list(name: str, rows: list[list[int]]) -> Iterator[str]:
    """An atom is three times its index, and keeps its sign."""
    yield _section(f"{name}_INC_HYDROGEN", [], "I")
    spelled = [[*(int(math.copysign(3 * (abs(atom) - 1), atom)) for atom in row[:-1]), row[-1]] for row in rows]
    yield _section(f"{name}_WITHOUT_HYDROGEN", _flat(spelled), "I")


def _mark_impropers(rows: list[list[int]], field: ForceField) -> None:
    """A sign on the last atom tells them, so that may not be the first of all."""
    bonded = {pair_of(*atoms) for atoms, _ in field.bonds} | set(field.constraints)
    for row in rows:
        if not all(pair_of(row[k] - 1, row[k + 1] - 1) in bonded for k in range(3)):
            row[:4] = row[3::-1] if row[3] == 1 else row[:4]
            row[3] *= -1


def _charmm_terms(field: ForceField) -> Iterator[str]:
    rows, types = _typed(field.urey_bradleys)
    yield _section("CHARMM_UREY_BRADLEY_COUNT", [len(rows), len(types)], "I")
    yield _section("CHARMM_UREY_BRADLEY", _flat(rows), "I")
    yield from _columns(types, "CHARMM_UREY_BRADLEY_FORCE_CONSTANT", "CHARMM_UREY_BRADLEY_EQUIL_VALUE")
    rows, types = _typed(field.impropers)
    yield _section("CHARMM_NUM_IMPROPERS", [len(rows)], "I")
    yield _section("CHARMM_NUM_IMPR_TYPES", [len(types)], "I")
    yield _section("CHARMM_IMPROPERS", _flat(rows), "I")
    yield from _columns(types, "CHARMM_IMPROPER_FORCE_CONSTANT", "CHARMM_IMPROPER_PHASE")
    rows, types = _typed(field.cmaps)
    yield _section("CMAP_COUNT", [len(rows), len(types)], "I")
    yield _section("CMAP_RESOLUTION", [math.isqrt(len(energies)) for energies in types], "I")
    yield _section("CMAP_INDEX", _flat(rows), "I")
    for number, energies in enumerate(types, 1):
        yield _section(f"CMAP_PARAMETER_{number:02}", energies, "E")


def _own_lists(field: ForceField) -> Iterator[str]:
    constraints: list[Term] = [(pair, (length,)) for pair, length in field.constraints.items()]
    counts = []
    for name, terms in {"CONSTRAINTS": constraints, "EXCEPTIONS": field.exceptions, **field.sites}.items():
        rows, types = _typed(terms)
        counts += [len(rows), len(types)]
        yield _section(f"MDRUN_{name}", _flat(rows), "I")
        yield _section(f"MDRUN_{name}_PARAMETERS", _flat(types), "E")
    yield _section("MDRUN_COUNTS", counts, "I")


def prmtop_sections(field: ForceField, topology: Any) -> Iterator[str]:
    """AMBER's exclusions are left out, so that a program which knows nothing of our sections cannot run the file."""
    (bonds, bond_types), (angles, angle_types), (torsions, torsion_types) = (
        _typed(terms) for terms in (field.bonds, field.angles, field.torsions)
    )
    _mark_impropers(torsions, field)
    pointers = [0] * 31
    pointers[:2] = len(field.masses), field.lj.shape[1]
    pointers[11] = sum(any(True for _ in residue.atoms()) for residue in topology.residues())
    pointers[12:15] = len(bonds), len(angles), len(torsions)
    pointers[15:18] = len(bond_types), len(angle_types), len(torsion_types)

    yield "%COMMENT Converted from OpenMM, for mdrun alone: the MDRUN sections hold exclusions and constraints.\n"
    yield _section("POINTERS", pointers, "I")
    yield from _atoms(field, topology)
    yield from _lennard_jones(field)
    yield from _columns(bond_types, "BOND_FORCE_CONSTANT", "BOND_EQUIL_VALUE")
    yield from _columns(angle_types, "ANGLE_FORCE_CONSTANT", "ANGLE_EQUIL_VALUE")
    yield from _columns(torsion_types, "DIHEDRAL_FORCE_CONSTANT", "DIHEDRAL_PERIODICITY", "DIHEDRAL_PHASE")
    for name, rows in (("BONDS", bonds), ("ANGLES", angles), ("DIHEDRALS", torsions)):
        yield from _amber_list(name, rows)
    yield from _charmm_terms(field)
    yield from _own_lists(field)
