"""Analyses keep many species apart."""

import numpy as np
import pytest
from harness import frames, mdrun, write_input
from mdtool_harness import curve, mdtool


def run_gas(count):
    species = ", ".join(f'{{ name = "S{k}"; mass = {1 + k}; }}' for k in range(count))
    write_input(f"""units = "lj"; species = ( {species} );
system = {{ lattice = {{ kind = "fcc"; cells = [4, 4, 4]; constant = 2; fractions = {[1 / count] * count}; }};
           temperature = 1; }};
run = {{ steps = 20; dt = 0.05; }}; output = {{ trajectory = {{ every = 5; unwrap = true; }}; }};
""")
    mdrun()
    return frames()


def test_each_species_has_its_own_motion_and_density():
    stored = run_gas(128)
    x, members = stored["position/value"], stored["species"] == 127
    assert curve("msd")["S127"][4] == pytest.approx(((x[4] - x[0])[members] ** 2).sum(axis=1).mean(), rel=1e-4)
    assert curve("density", "--bins", 1)["S127"] == pytest.approx([members.sum() / 8**3])
    assert "only the totals" in mdtool("analyze", "rdf", "out").stderr


def test_the_partials_of_many_species_add_up():
    count = np.bincount(run_gas(32)["species"])
    pairs = [(a, b) for a in range(32) for b in range(a, 32)]
    g, s = curve("rdf", "--bins", 10), curve("sq", "--max", 4, "--bins", 4)
    total = sum(g[f"S{a}-S{b}"] * count[a] * (count[a] - 1 if a == b else 2 * count[b]) for a, b in pairs)
    assert total / (256 * 255) == pytest.approx(g["g"], rel=1e-6)
    total = sum(s[f"S{a}-S{b}"] * np.sqrt(count[a] * count[b]) * (1 if a == b else 2) for a, b in pairs)
    assert total / 256 == pytest.approx(s["s"], abs=1e-6)
