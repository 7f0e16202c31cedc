"""Heavy hydrogens, bonds to hydrogen and rigid water, in a data file that names no elements."""

from pathlib import Path

import numpy as np
import pytest
from harness import datasets, mdrun, write_input

# One bond type and one angle type serve both a water and an H-C-C chain.
DATA = """two molecules

6 atoms
3 atom types
4 bonds
1 bond types
2 angles
1 angle types

0 20 xlo xhi
0 20 ylo yhi
0 20 zlo zhi

Masses

1 15.999
2 1.008
3 12.011

Bond Coeffs # hybrid

1 harmonic 300 1

Atoms # molecular

1 1 1 5 5 5
2 1 2 6 5 5
3 1 2 5 6 5
4 2 2 11 10 10
5 2 3 10 10 10
6 2 3 10 11 10

Bonds

1 1 1 2
2 1 1 3
3 1 4 5
4 1 5 6

Angles

1 1 2 1 3
2 1 4 5 6
"""
INPUT = """units = "real";
system = { file = "in.data"; temperature = 600; };
bonds = { style = "hybrid"; };
angles = { style = "harmonic"; coeffs = ( { type = 1; k = 50; theta0 = 90; } ); };
run = { steps = 30; dt = 1; };
"""


@pytest.fixture(autouse=True)
def files():
    Path("in.data").write_text(DATA)
    write_input(INPUT)


def held(folder="out"):
    x = datasets(f"{folder}/checkpoint.h5", "particles")["position"]
    rests = {(1, 2): 1, (1, 3): 1, (2, 3): 2**0.5, (4, 5): 1, (5, 6): 1, (4, 6): 2**0.5}
    return {(i, j) for (i, j), rest in rests.items() if abs(np.linalg.norm(x[i - 1] - x[j - 1]) - rest) < 1e-5}


@pytest.mark.parametrize(
    ("keys", "pairs"),
    [
        ("bonds=hydrogen", {(1, 2), (1, 3), (2, 3), (4, 5)}),
        ("bonds=hydrogen; water=false", {(1, 2), (1, 3), (4, 5)}),
        ("water=true", {(1, 2), (1, 3), (2, 3)}),
    ],
)
def test_only_the_chosen_distances_are_held(keys, pairs):
    mdrun(sets=[f"constraints={{{keys}}}"])
    assert held() == pairs


@pytest.mark.parametrize("file", ["final.data", "checkpoint.h5"])
def test_written_files_keep_the_types_of_the_data_file(file):
    mdrun(sets=["constraints.bonds=hydrogen", "output.final=final.data"])
    mdrun(sets=["constraints.water=true", f"system.file=out/{file}"], out="next")
    assert held("next") == {(1, 2), (1, 3), (2, 3)}
    assert not datasets("next/checkpoint.h5", "topology")["bonds"][:, 0].any()


def test_a_hydrogen_outside_water_takes_mass_from_its_atom():
    mdrun(sets=["system.hydrogen_mass=3"])
    masses = datasets("out/checkpoint.h5", "particles")["mass"]
    assert masses == pytest.approx([15.999, 1.008, 1.008, 3, 10.019, 12.011])
