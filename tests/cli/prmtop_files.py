"""A small made-up molecule beside one water, as a prmtop and an rst7 file, and its energy by the textbook formulas."""

import itertools
from pathlib import Path

import numpy as np

FORMATS = {str: ("20a4", 20, "{:<4}"), int: ("10I8", 10, "{:8d}"), float: ("5E16.8", 5, "{:16.8E}")}
R_OH, R_HH, R_OM = 0.9572, 1.5136, 0.15
HEIGHT = np.sqrt(R_OH**2 - R_HH**2 / 4)

# Name, type, atomic number, mass, charge and Lennard-Jones type. N and C share one, as do all hydrogens.
ATOMS = [
    ("CA", "CT", 6, 12.01, -0.2, 0),
    ("N", "N", 7, 14.01, -0.4, 0),
    ("C", "CT", 6, 12.01, 0.5, 0),
    ("CB", "CT", 6, 12.01, 0.1, 0),
    ("OG", "OH", 8, 16.0, -0.5, 1),
    ("HE21", "H", 1, 1.008, 0.2, 2),
    ("HG12", "H", 1, 1.008, 0.3, 2),
    ("O", "OW", 8, 16.0, -0.8, 1),
    ("H1", "H", 1, 1.008, 0.4, 2),
    ("H2", "H", 1, 1.008, 0.4, 2),
]
SOLUTE = [[0, 0, 0], [1.4, 0.3, 0.1], [2, 1.6, -0.2], [3.4, 1.8, 0.4], [3.9, 3, -0.2], [-0.4, 0.3, 1], [2, -0.5, 0.3]]
WATER = np.array([1.0, 3.5, 3.0]) + [[0, 0, 0], [R_HH / 2, HEIGHT, 0], [-R_HH / 2, HEIGHT, 0]]

# The pair of types 0 and 1 follows no mixing rule, and that of 0 and 2 only repels.
A = np.array([[9e5, 3e5, 2e3], [3e5, 6e5, 0], [2e3, 0, 0]])
B = np.array([[600.0, 900, 0], [900, 590, 0], [0, 0, 0]])
BONDS = [((0, 1), 300.0, 1.45), ((1, 2), 400.0, 1.4), ((2, 3), 300.0, 1.5), ((3, 4), 320.0, 1.41)]
BONDS += [((0, 5), 340.0, 1.09), ((1, 6), 430.0, 1.01), ((7, 8), 550.0, R_OH), ((7, 9), 550.0, R_OH)]
BONDS += [((8, 9), 550.0, R_HH)]
ANGLES = [((0, 1, 2), 50.0, 2.1), ((1, 2, 3), 60.0, 1.9), ((2, 3, 4), 50.0, 1.9), ((5, 0, 1), 40.0, 1.9)]
# Atoms, k, n, phase, SCEE and SCNB, and whether the row gives a 1-4 pair.
DIHEDRALS = [
    ((0, 1, 2, 3), 2.0, 1.0, 0.3, 1.2, 2.0, True),
    ((1, 2, 3, 4), 0.0, 2.0, 0.0, 1.0, 1.5, True),
    ((0, 1, 2, 3), 0.7, 3.0, 3.141594, 0.0, 0.0, False),
    ((5, 0, 1, 2), 0.4, 2.0, -1.0, 1.2, 2.0, True),
]
IMPROPER = ((0, 2, 1, 6), 1.1, 2.0, 3.141594)
UREY_BRADLEY = ((2, 0), 30.0, 2.4)
CHARMM_IMPROPER = ((1, 0, 2, 6), 20.0, -0.6)
FAR_PAIRS = {(0, 4), (4, 5), (3, 5), (4, 6)}  # Within the solute, and not excluded.


def cmap(phi, psi):
    return np.cos(phi) + 0.5 * np.sin(psi) + 0.3 * np.sin(phi - psi)


def atoms(points):
    """Extra points take the oxygen's charge."""
    if not points:
        return ATOMS
    return [*ATOMS[:7], ("O", "OW", 8, 16.0, 0.0, 1), *ATOMS[8:], *[("EPW", "EP", 0, 0.0, -0.8 / points, 2)] * points]


def positions(points=0):
    tilt = np.radians(54.735)
    ways = [[], [[0, 1, 0]], [[0, -np.cos(tilt), side * np.sin(tilt)] for side in (1, -1)]][points]
    return np.round([*SOLUTE, *WATER, *(WATER[0] + R_OM * np.array(way) for way in ways)], 7)


def is_excluded(i, j):
    return (i < 7) == (j < 7) and (i, j) not in FAR_PAIRS


def rows(terms, first_type=1):
    return [value for k, term in enumerate(terms) for value in (*(3 * atom for atom in term[0]), first_type + k)]


def column(terms, index):
    return [term[index] for term in terms]


def sections(points=0, chamber=False):
    listed = atoms(points)
    count, lower = len(listed), np.tril_indices(3)
    bonds = BONDS + [((7, 10 + k), 550.0, R_OM) for k in range(points)]
    signed = [((i, j, k if row[-1] else -k, m), *row) for (i, j, k, m), *row in DIHEDRALS]
    signed.append(((0, 2, -1, -6), *IMPROPER[1:], 0.0, 0.0))
    excluded = [[j + 1 for j in range(i + 1, count) if is_excluded(i, j)] or [0] for i in range(count)]
    pointers = [0] * 31
    pointers[:2] = count, 3
    pointers[10:18] = sum(map(len, excluded)), 2, *[len(bonds), len(ANGLES), len(signed)] * 2
    content = {
        "CTITLE" if chamber else "TITLE": ["test"],
        "POINTERS": pointers,
        "ATOM_NAME": column(listed, 0),
        "AMBER_ATOM_TYPE": column(listed, 1),
        "ATOMIC_NUMBER": column(listed, 2),
        "MASS": column(listed, 3),
        "CHARGE": [q * (332.0716**0.5 if chamber else 18.2223) for q in column(listed, 4)],
        "ATOM_TYPE_INDEX": [t + 1 for t in column(listed, 5)],
        "NONBONDED_PARM_INDEX": [1, 2, 4, 2, 3, 5, 4, 5, 6],
        "LENNARD_JONES_ACOEF": A[lower].tolist(),
        "LENNARD_JONES_BCOEF": B[lower].tolist(),
        "RESIDUE_LABEL": ["MOL", "WAT"],
        "RESIDUE_POINTER": [1, 8],
        "NUMBER_EXCLUDED_ATOMS": [len(row) for row in excluded],
        "EXCLUDED_ATOMS_LIST": [*itertools.chain(*excluded)],
    }
    for kind, terms in (("BOND", bonds), ("ANGLE", ANGLES), ("DIHEDRAL", signed)):
        content |= {f"{kind}S_INC_HYDROGEN": [], f"{kind}S_WITHOUT_HYDROGEN": rows(terms)}
        more = ["DIHEDRAL_PERIODICITY", "DIHEDRAL_PHASE", "SCEE_SCALE_FACTOR", "SCNB_SCALE_FACTOR"]
        names = [f"{kind}_FORCE_CONSTANT", *(more if kind == "DIHEDRAL" else [f"{kind}_EQUIL_VALUE"])]
        content |= {name: column(terms, 1 + k) for k, name in enumerate(names)}
    grid, prefix = np.radians(np.arange(-180, 180, 15)), "CHARMM_" * chamber
    content |= {
        f"{prefix}CMAP_COUNT": [1, 1],
        f"{prefix}CMAP_RESOLUTION": [24],
        f"{prefix}CMAP_PARAMETER_01": cmap(grid[:, None], grid).ravel().tolist(),
        f"{prefix}CMAP_INDEX": [1, 2, 3, 4, 5, 1],
    }
    if chamber:
        content |= {
            "LENNARD_JONES_14_ACOEF": (A[lower] / 3).tolist(),
            "LENNARD_JONES_14_BCOEF": (B[lower] / 4).tolist(),
            "CHARMM_UREY_BRADLEY_COUNT": [1, 1],
            "CHARMM_UREY_BRADLEY": [*(atom + 1 for atom in UREY_BRADLEY[0]), 1],
            "CHARMM_UREY_BRADLEY_FORCE_CONSTANT": [UREY_BRADLEY[1]],
            "CHARMM_UREY_BRADLEY_EQUIL_VALUE": [UREY_BRADLEY[2]],
            "CHARMM_NUM_IMPROPERS": [1],
            "CHARMM_NUM_IMPR_TYPES": [1],
            "CHARMM_IMPROPERS": [*(atom + 1 for atom in CHARMM_IMPROPER[0]), 1],
            "CHARMM_IMPROPER_FORCE_CONSTANT": [CHARMM_IMPROPER[1]],
            "CHARMM_IMPROPER_PHASE": [CHARMM_IMPROPER[2]],
        }
    return content


def in_lines(words, per_line):
    return "\n".join("".join(words[k : k + per_line]) for k in range(0, len(words), per_line)) + "\n"


def write_prmtop(content, name="in.prmtop"):
    text = "%VERSION  VERSION_STAMP = V0001.000\n"
    for flag, values in content.items():
        form, per_line, field = FORMATS[type(values[0]) if values else int]
        text += f"%FLAG {flag}\n%FORMAT({form})\n" + in_lines([field.format(value) for value in values], per_line)
    Path(name).write_text(text)


def write_rst7(x, box=None, name="in.rst7"):
    text = f"test\n{len(x):6d}\n" + in_lines([f"{value:12.7f}" for value in x.ravel()], 6)
    Path(name).write_text(text + (in_lines([f"{value:12.7f}" for value in [box] * 3 + [90] * 3], 6) if box else ""))


def torsion(a, b, c, d):
    first, second = np.cross(b - a, c - b), np.cross(c - b, d - c)
    return np.arctan2(np.linalg.norm(c - b) * (b - a) @ second, first @ second)


def energy(points=0, chamber=False):
    x, listed = positions(points), atoms(points)

    def distance(i, j):
        return np.linalg.norm(x[i] - x[j])

    def pair(i, j, a_scale=1, b_scale=1, coulomb_scale=1):
        r, types = distance(i, j), (listed[i][5], listed[j][5])
        coulomb = 332.06371 * listed[i][4] * listed[j][4] / r
        return a_scale * A[types] / r**12 - b_scale * B[types] / r**6 + coulomb_scale * coulomb

    total = sum(k * (distance(*ends) - r0) ** 2 for ends, k, r0 in BONDS + [UREY_BRADLEY] * chamber)
    for (i, j, m), k, rest in ANGLES:
        total += k * (np.arccos((x[i] - x[j]) @ (x[m] - x[j]) / distance(i, j) / distance(m, j)) - rest) ** 2
    for four, k, n, phase, *_ in [*DIHEDRALS, IMPROPER]:
        total += k * (1 + np.cos(n * torsion(*x[list(four)]) - phase))
    for four, *_, scee, scnb, has_pair in DIHEDRALS:
        if has_pair:
            total += pair(
                four[0], four[3], 1 / scnb / (3 if chamber else 1), 1 / scnb / (4 if chamber else 1), 1 / scee
            )
    total += sum(pair(i, j) for i, j in itertools.combinations(range(len(x)), 2) if not is_excluded(i, j))
    four, k, rest = CHARMM_IMPROPER
    return total + cmap(torsion(*x[:4]), torsion(*x[1:5])) + chamber * k * (torsion(*x[list(four)]) - rest) ** 2
