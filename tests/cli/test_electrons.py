"""The two-temperature model."""

from pathlib import Path

import numpy as np
import pytest
from harness import datasets, mdrun, thermo, write_input

from inputs import OUTPUT, RESTARTABLE, pair


def write_grid(temperature):
    """From an array [z][y][x]."""
    iz, iy, ix = np.indices(temperature.shape).reshape(3, -1)
    np.savetxt("grid.txt", np.column_stack([ix, iy, iz, temperature.ravel()]), fmt="%d %d %d %.17g")


def grids(folder="out"):
    return datasets(f"{folder}/trajectory.h5md", "fields/electron_temperature")


@pytest.mark.parametrize("grid", [(64, 32, 32), (70, 37, 45), (33, 1, 50)], ids=str)
def test_sine_waves_decay_at_the_analytic_rate(grid):
    lengths, diffusivity = np.array([12, 8, 10]), 6 / (2 * 1.5)
    places = [(index + 0.5) / count for index, count in zip(np.indices(grid[::-1])[::-1], grid)]
    waves = {axis: np.sin(2 * np.pi * places[axis] + axis) for axis in range(3) if grid[axis] > 1}
    write_grid(5 + sum(waves.values()))
    write_input(f"""units = "lj";
system = {{ lattice = {{ kind = "sc"; cells = [6, 4, 5]; constant = 2; }}; }};
species = {{ name = "A"; mass = 1; }};
electrons = {{ grid = {list(grid)}; file = "grid.txt"; specific_heat = 2; density = 1.5; conductivity = 6;
              gamma_p = 0; }};
run = {{ steps = 40; dt = 0.02; }};
{OUTPUT}""")
    mdrun()
    stored = grids()
    assert stored["value"][0] == pytest.approx(5 + sum(waves.values()), rel=1e-6)
    for axis, wave in waves.items():
        amplitude = 2 * (stored["value"] * wave).mean(axis=(1, 2, 3))
        rate = -np.log(amplitude[1:]) / stored["time"][1:]
        assert rate == pytest.approx(diffusivity * (2 * np.pi / lengths[axis]) ** 2, rel=0.01)
    assert thermo()["electrons"] == pytest.approx(2 * 1.5 * 5 * lengths.prod(), rel=1e-6)


def cold_crystal(cells, steps):
    """Atoms and electrons have about the same heat capacity."""
    return f"""units = "lj";
system = {{ lattice = {{ kind = "fcc"; cells = [{cells}, {cells}, {cells}]; density = 1; }}; }};
species = {{ name = "Ar"; mass = 1; }};
pair = {pair("lj", "epsilon = 1; sigma = 1;", 'shift = "energy";')};
electrons = {{ grid = [3, 3, 3]; temperature = 0.4; specific_heat = 3; density = 1; conductivity = 5; gamma_p = 0.5; }};
run = {{ steps = {steps}; dt = 0.004; }};
output = {{ thermo = {{ every = 25; }}; }};
"""


def test_hot_electrons_and_a_cold_crystal_meet_as_in_lammps():
    # LAMMPS 22 Jul 2025, with this crystal, `fix nve` and `fix ttm SEED 3 1 5 0.5 0 0 3 3 3 set 0.4`: the mean of 16
    # seeds, which scatter by 0.032.
    lammps_rate = 0.980
    write_input(cold_crystal(6, 4000))
    mdrun()
    rows = thermo()
    electrons = rows["electrons"] / (3 * rows["volume"])
    early, late = slice(1, 31), rows["time"] > 8
    rate = -np.log(electrons[early] / 0.2 - 1).sum() / rows["time"][early].sum()
    assert rate == pytest.approx(lammps_rate, abs=0.11)
    # A harmonic crystal takes 3 k an atom, as the electrons do here, so they meet half way.
    assert electrons[late].mean() == pytest.approx(0.2, rel=0.03)
    assert rows["temperature"][late].mean() == pytest.approx(electrons[late].mean(), rel=0.03)
    assert np.ptp(rows["conserved"]) < 2e-3 * rows["electrons"][0]


def test_only_fast_atoms_feel_electronic_stopping():
    heading = 'Lattice="9 0 0 0 9 0 0 0 9" Properties=species:S:1:pos:R:3:vel:R:3'
    Path("start.xyz").write_text(f"2\n{heading}\nA 1 1 1 1 0 0\nA 5 5 5 0 10 0\n")
    write_input(f"""units = "lj";
system = {{ file = "start.xyz"; }};
species = {{ name = "A"; mass = 2; }};
electrons = {{ grid = [2, 2, 2]; temperature = 0; specific_heat = 1e6; density = 1; conductivity = 1;
              gamma_p = 0.2; gamma_s = 0.8; v0 = 3; }};
run = {{ steps = 200; dt = 0.005; }};
{OUTPUT}""")
    mdrun()
    speeds = np.linalg.norm(datasets("out/checkpoint.h5", "particles")["velocity"], axis=1)
    assert speeds == pytest.approx([np.exp(-0.1), 10 * np.exp(-0.5)], rel=5e-3)
    rows = thermo()
    assert rows["electrons"] == pytest.approx(101 - rows["kinetic"], abs=0.3)


def test_a_grid_of_several_chunks_is_stored_whole():
    write_input(RESTARTABLE["electrons"])
    sets = ["electrons.grid=[200,150,151]", "electrons.specific_heat=1e5", "run.steps=2", "output.trajectory.every=1"]
    mdrun(sets=sets)
    stored = grids()["value"]
    assert stored.shape == (3, 151, 150, 200) and np.ptp(stored[-1]) > 0
    kept = datasets("out/checkpoint.h5", "state")["electron_temperature"]
    assert np.array_equal(stored[-1].ravel(), kept.astype(np.float32))


def test_a_changed_grid_file_stops_a_restart():
    write_input(RESTARTABLE["electrons"].replace("temperature = 3;", 'file = "grid.txt";'))
    write_grid(np.full((2, 3, 5), 3.0))
    mdrun(sets=["run.steps=10"])
    write_grid(np.full((2, 3, 5), 3.1))
    assert "starting temperatures have changed" in mdrun("--restart", status=2).stderr
