"""Enough charges for the CPU to divide them into parts, and to compute each pair only once."""

import math
from pathlib import Path

import numpy as np
import pytest
from harness import final, frames, mdrun, thermo, write_input

SIDE, CUTOFF, ALPHA = 10, 2.5, 0.6
UPRIGHT = 12.0 * np.eye(3)
TILTED = np.array([[12.0, 0, 0], [5.5, 12, 0], [-5, 4, 12]])


def write_melt(coulomb, edges=UPRIGHT, species=2, boundary="periodic", run="steps = 0; dt = 0.003;"):
    """A shaken lattice of ions. Returns their positions, charges and Lennard-Jones epsilons."""
    random = np.random.default_rng(1)
    cells = np.indices([SIDE] * 3).reshape(3, -1).T
    position = (cells + random.uniform(0.4, 0.6, cells.shape)) / SIDE @ edges
    kind = random.integers(species // 2, size=len(cells)) * 2 + cells.sum(axis=1) % 2
    charge, epsilon = (-1.0) ** np.arange(species), np.arange(species) / species
    rows = "".join(f"S{k} {x:.17g} {y:.17g} {z:.17g}\n" for k, (x, y, z) in zip(kind, position, strict=True))
    Path("start.xyz").write_text(f'{len(kind)}\nLattice="{" ".join(map(str, edges.flat))}"\n{rows}')
    names = ", ".join(f'{{ name = "S{k}"; mass = 1; charge = {charge[k]}; }}' for k in range(species))
    like = ", ".join(f'{{ between = ["S{k}", "S{k}"]; epsilon = {epsilon[k]}; sigma = 1; }}' for k in range(species))
    write_input(f"""units = "lj";
system = {{ file = "start.xyz"; boundary = "{boundary}"; }};
species = ( {names} );
pair = {{ style = "lj"; cutoff = {CUTOFF}; mix = "geometric"; coeffs = ( {like} ); }};
coulomb = {{ cutoff = {CUTOFF}; {coulomb} }};
run = {{ {run} }};
output = {{ final = "final.xyz"; thermo = {{ every = 20; }};
           trajectory = {{ every = 20; fields = ["force", "energy", "stress"]; }}; }};
""")
    return position, charge[kind], epsilon[kind]


def screened(r):
    """erfc(alpha r)/r, and minus its slope."""
    energy = np.vectorize(math.erfc)(ALPHA * r) / r
    return energy, (energy + 2 * ALPHA / math.sqrt(math.pi) * np.exp(-((ALPHA * r) ** 2))) / r


@pytest.mark.parametrize(
    ("edges", "species", "boundary"), [(UPRIGHT, 2, "periodic"), (TILTED, 10, "periodic"), (TILTED, 4, "open")]
)
def test_each_particle_has_its_force_and_half_of_each_pair(edges, species, boundary):
    position, charge, epsilon = write_melt(f'method = "dsf"; alpha = {ALPHA};', edges, species, boundary)
    mdrun()
    apart = position[:, None] - position
    if boundary == "periodic":
        apart -= np.rint(apart @ np.linalg.inv(edges)) @ edges
    distance = np.linalg.norm(apart, axis=2)
    i, j = np.nonzero((distance > 0) & (distance < CUTOFF))
    d, r, product, depth = apart[i, j], distance[i, j], charge[i] * charge[j], 4 * np.sqrt(epsilon[i] * epsilon[j])
    (unit_energy, unit_push), (edge_energy, edge_push) = screened(r), screened(CUTOFF)
    energy = product * (unit_energy - edge_energy + edge_push * (r - CUTOFF)) + depth * (r**-12 - r**-6)
    force = d * ((product * (unit_push - edge_push) + depth * (12 * r**-13 - 6 * r**-7)) / r)[:, None]
    own_energy = -(edge_energy + ALPHA / math.sqrt(math.pi) * (1 + math.exp(-((ALPHA * CUTOFF) ** 2))))

    def by_particle(values):
        sums = np.zeros((len(position), *values.shape[1:]))
        np.add.at(sums, i, values)
        return sums

    stored = frames()
    stress = -d[:, [0, 1, 2, 0, 0, 1]] * force[:, [0, 1, 2, 1, 2, 2]] / 2
    assert stored["force/value"][0] == pytest.approx(by_particle(force), rel=1e-5, abs=1e-4)
    assert stored["energy/value"][0] == pytest.approx(by_particle(energy) / 2 + own_energy, rel=1e-5, abs=1e-5)
    assert stored["stress/value"][0] == pytest.approx(by_particle(stress), rel=1e-5, abs=1e-4)


@pytest.mark.parametrize(("grid", "order"), [([45, 49, 50], 6), ([48, 35, 33], 7), ([38, 40, 37], 8)])
def test_a_mesh_of_any_size_agrees_with_the_ewald_sum(grid, order):
    write_melt('method = "ewald"; alpha = 0.8; kmax = 13;', TILTED)
    mdrun(out="ewald")
    write_melt(f'method = "pme"; alpha = 0.8; grid = {grid}; order = {order};', TILTED)
    mdrun()
    assert final()[2] == pytest.approx(final("ewald")[2], abs=1e-4)
    for column in ("coulomb", "pxx", "pyz"):
        assert thermo()[column] == pytest.approx(thermo("ewald")[column], rel=1e-5, abs=1e-5)


def test_threads_and_output_intervals_change_no_bit():
    barostat = 'barostat = { kind = "mtk"; pressure = 2; tau = 1; };'
    thermostat = 'thermostat = { kind = "nose-hoover"; temperature = 1; tau = 0.3; };'
    write_melt('method = "pme";', TILTED, run=f"steps = 60; dt = 0.001; {thermostat} {barostat}")
    sets = ["system.temperature=1", "system.replicate=[2,1,1]"]
    mdrun(out="alone", sets=sets)
    mdrun("--threads", 3, sets=[*sets, "output.thermo.every=1"])
    assert Path("out/final.xyz").read_text() == Path("alone/final.xyz").read_text()
