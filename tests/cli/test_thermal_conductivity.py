"""Thermal conductivity, and viscosity under shear, from tables whose answers are known."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import mdrun, write_input
from mdtool_harness import findings, refusal, run_mixture, save

KIND = "thermal-conductivity"
BOLTZMANN, ELECTRONVOLT = 1.380649e-23, 1.602176634e-19
BATHS = 'thermostat = ({ group = "a"; temperature = 1; }, { group = "b"; temperature = 2; });'


def start_folder(stage, units="lj", boundary="periodic"):
    """A real checkpoint, with an input that tells of this stage."""
    write_input(f"""units = "{units}"; species = {{ name = "A"; mass = 1; }}; run = {{ steps = 0; dt = 1; }};
system = {{ lattice = {{ kind = "sc"; cells = [2, 2, 2]; constant = 3; }};
           boundary = ["periodic", "periodic", "{boundary}"]; }};""")
    mdrun()
    Path("out/summary.json").unlink()
    write_input(f'units = "{units}"; run = {{ steps = 1000000; {stage} }};', "out/input.cfg")


def write_flux(rows=40000, memory=4, drift=0, scale=(1, 1, 1), temperature=1, volume=1):
    """Each component's correlation is scale² exp(-t/memory)."""
    kernel = np.exp(-np.arange(20 * memory) / memory)
    noise = np.random.default_rng(2).normal(size=(3, rows))
    flux = [drift + s * np.convolve(row, kernel / np.linalg.norm(kernel), "same") for s, row in zip(scale, noise)]
    steps = np.arange(rows)
    save("heat_flux.csv", {"step": steps, "time": steps, **dict(zip(["jx", "jy", "jz"], flux))})
    save("thermo.csv", {"step": steps[::50], "time": steps[::50], "temperature": temperature, "volume": volume})


def test_green_kubo_is_in_si_units_and_ignores_a_drift():
    start_folder("", "metal")
    write_flux(drift=2, temperature=300, volume=1000)
    expected = (ELECTRONVOLT * 1e-10 / 1e-12) ** 2 * 4e-12 / (1000e-30 * BOLTZMANN * 300**2)
    got = findings(KIND)["thermal_conductivity"]
    assert got["unit"] == "W/(m K)" and got["error"] < 0.08 * expected
    assert got["value"] == pytest.approx(expected, abs=3 * got["error"])


def test_a_slab_conducts_along_its_periodic_edges():
    start_folder("", boundary="open")
    write_flux(scale=(1, 2, 9))
    got = {name: row["value"] for name, row in findings(KIND).items()}
    expected = {"thermal_conductivity": 10, "thermal_conductivity_x": 4, "thermal_conductivity_y": 16}
    assert got == pytest.approx(expected, rel=0.25)


@pytest.mark.parametrize(
    ("stage", "memory", "words"),
    [
        ("", 100, "too short"),
        ('thermostat = { kind = "langevin"; };', 1, "`langevin` damps"),
        ("strain_rate = [0, 0, 0, 0.1, 0, 0];", 1, "run.strain_rate: "),
        (BATHS, 1, "no column `a_heat`"),
    ],
)
def test_green_kubo_is_refused_where_it_cannot_be_right(stage, memory, words):
    start_folder(stage)
    write_flux(rows=3000, memory=memory)
    assert words in refusal(KIND)


def test_a_fluid_mixture_is_sent_to_the_baths():
    run_mixture("run.steps=4000", "output.trajectory.every=4000")
    write_flux()
    assert "use two baths" in refusal(KIND, "--from", 0)


def conduct(hot, cold, frozen=(), blocks=40, per_block=100, noise=0.02, bins=40, seed=1):
    """Solves the heat equation from a uniform start, in bins of width 0.5 and area 3 that hold a unit of heat for each
    degree. Its conductivity is returned. Frozen bins pass no heat."""
    rate, random = 0.4, np.random.default_rng(seed)
    conducts = np.ones(bins)
    conducts[list(frozen)] = 0
    links = rate * conducts * np.roll(conducts, -1)
    temperature, heat, heats, profiles = 1.5 * conducts, np.zeros(2), [], []
    for _ in range(blocks):
        mean = 0
        for _ in range(per_block):
            flow = links * (temperature - np.roll(temperature, -1))
            temperature += np.roll(flow, 1) - flow
            heat += [np.sum(1 - temperature[cold]), np.sum(2 - temperature[hot])]
            temperature[cold], temperature[hot] = 1, 2
            mean = mean + temperature / per_block
        heats.append(heat + random.normal(size=2) * 5 * noise)
        profiles.append(mean * (1 + noise * random.normal(size=bins)))
    steps = per_block * np.arange(1, blocks + 1)
    columns = {"temperature": 1.5, "volume": 1.5 * bins, "a_temperature": 1, "b_temperature": 2}
    save(
        "thermo.csv", {"step": steps, "time": steps, **columns, **dict(zip(["a_heat", "b_heat"], np.transpose(heats)))}
    )
    steps, places = np.repeat(steps, bins), np.tile(0.25 + 0.5 * np.arange(bins), blocks)
    columns = {"number": 1 / 4.5, "density": 1, "temperature": np.ravel(profiles), "vx": 0, "vy": 0, "vz": 0}
    save("profile.csv", {"step": steps, "time": steps, "position": places, **columns})
    return rate * 0.5 / 3


@pytest.mark.parametrize(
    ("hot", "cold", "frozen", "words"),
    [
        pytest.param([0, 1], [20, 21], [], "two gradients", id="periodic"),
        pytest.param([8, 9, 10, 11, 12, 13], [26], [], "two gradients", id="unequal ways, one across the face"),
        pytest.param([2, 3, 4], [35, 36, 37], [0, 1, 38, 39], "one gradient", id="fixed ends"),
    ],
)
def test_baths_give_the_conductivity_of_the_heat_equation(hot, cold, frozen, words):
    start_folder(BATHS)
    expected = conduct(hot, cold, frozen)
    got = findings(KIND, "--plot", "plot.svg")["thermal_conductivity"]
    assert words in got["remark"] and got["error"] < 0.02 * expected
    assert got["value"] == pytest.approx(expected, abs=3 * got["error"])
    plot = ElementTree.parse("plot.svg")
    assert len(plot.findall(".//{*}circle")) == 40 - len(frozen) and plot.findall(".//{*}polyline")


def test_baths_give_nothing_before_the_steady_state():
    start_folder(BATHS)
    conduct([0], [20], per_block=2)
    assert "run longer" in refusal(KIND)


def test_a_way_between_the_baths_that_is_too_short_to_fit_is_not_overlooked():
    start_folder(BATHS)
    conduct([0], [4])
    assert "raise `bins`" in refusal(KIND)


def write_shear(pxy):
    steps = np.arange(len(pxy))
    others = dict.fromkeys(["temperature", "volume", "pxx", "pyy", "pzz", "pxz", "pyz"], 1)
    save("thermo.csv", {"step": steps, "time": steps, "pxy": pxy, **others})


def test_viscosity_under_shear_is_stress_over_rate_after_the_overshoot():
    start_folder("strain_rate = [0, 0, 0, -0.2, 0, 0];")
    time = np.arange(4000)
    write_shear(0.2 * 3 * (1 + 4 * np.exp(-time / 150)) + 0.2 * np.random.default_rng(1).normal(size=4000))
    got = findings("viscosity")["viscosity"]
    assert got["error"] < 0.05 and got["value"] == pytest.approx(3, abs=0.06)

    write_shear(0.001 * time)  # An elastic solid.
    assert "no fluid" in refusal("viscosity")
