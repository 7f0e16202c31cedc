"""The files of a converted system."""

from pathlib import Path
from typing import Any

import numpy as np

from .._errors import InputError
from .._session import Floats
from ._force_field import Cutoff, ForceField
from ._prmtop import prmtop_sections

INPUT, TOPOLOGY, COORDINATES = FILES = ("input.cfg", "system.topology", "system.rst7")


def _rst7(positions: Floats, box: Floats | None) -> str:
    """Its columns hold from -999 to 9999 Å."""
    if positions.min() < -999 or positions.max() > 9999:
        positions = positions - positions.min(axis=0)
    if positions.max() > 9999:
        raise InputError("the positions span more than 9999 Å; check their units, which are nm if they have none")
    rows = [positions[k : k + 2].ravel().tolist() for k in range(0, len(positions), 2)]
    if box is not None:
        lengths = np.linalg.norm(box, axis=1)
        a, b, c = box / lengths[:, None]
        rows.append([*lengths, *np.degrees(np.arccos([b @ c, a @ c, a @ b]))])
    lines = ("".join(f"{value:12.7f}" for value in row) for row in rows)
    return "\n".join(["Converted from OpenMM", f"{len(positions):6}", *lines, ""])


def _input(field: ForceField, positions: Floats, box: Floats | None) -> str:
    # With no cutoff, it lies beyond any shape that the molecule can take near its present size.
    size = float(np.linalg.norm(np.ptp(positions, axis=0)))
    cutoff = field.lj_cutoff or Cutoff(round(size + 30), None, False)
    pair = f'style = "lj"; cutoff = {cutoff.distance:.12g};'
    if cutoff.switch_from is not None:
        pair += f' switch = {{ kind = "potential"; from = {cutoff.switch_from:.12g}; }};'
    if cutoff.has_tail:
        pair += " tail = true;"
    if not field.charges.any():
        coulomb = 'method = "none";'
    else:
        coulomb = 'method = "direct";' if box is None else f'method = "pme"; cutoff = {field.coulomb_cutoff:.12g};'
    dt = 2 if _holds_hydrogens(field) else 0.5
    return f"""\
# Converted from OpenMM. The topology holds the force field and its {len(field.constraints)} constraints.
units = "real";
system = {{ topology = "{TOPOLOGY}"; file = "{COORDINATES}"; }};
pair = {{ {pair} }};
coulomb = {{ {coulomb} }};

# This only evaluates the energy. For dynamics, replace it with stages such as those below.
run = {{ steps = 0; dt = {dt}; }};
# run = (
#     {{ minimize = {{ force_tolerance = 10; }}; }},
#     {{ steps = 50000; dt = {dt}; temperature = 300; thermostat = {{ kind = "langevin"; temperature = 300; tau = 1000; }}; }}
# );
"""


def _holds_hydrogens(field: ForceField) -> bool:
    return not any(numbers[0] and min(field.masses[atom] for atom in atoms) < 4.5 for atoms, numbers in field.bonds)


def write_folder(folder: Path, field: ForceField, topology: Any, positions: Floats, box: Floats | None) -> None:
    (folder / INPUT).write_text(_input(field, positions, box), encoding="utf-8")
    (folder / COORDINATES).write_text(_rst7(positions, box), encoding="ascii")
    with (folder / TOPOLOGY).open("w", encoding="ascii") as file:
        file.writelines(prmtop_sections(field, topology))
