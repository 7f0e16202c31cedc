"""thermo, viscosity and conductivity, on series whose answers are known."""

from pathlib import Path

import numpy as np
import pytest
from harness import mdrun, summary, thermo, write_input
from mdtool_harness import findings, mdtool

from inputs import argon, liquid

BOLTZMANN, CHARGE = 1.380649e-23, 1.602176634e-19
SECONDS, PASCALS = {"real": 1e-15, "metal": 1e-12}, {"real": 101325, "metal": 1e5}
TEMPERATURE, ROWS = 300, 40000


def write_table(name, table):
    rows = np.column_stack(np.broadcast_arrays(np.arange(ROWS), np.arange(ROWS), *table.values()))
    np.savetxt(f"out/{name}", rows, "%.10g", ",", header=",".join(["step", "time", *table]), comments="")


def start_folder(units, **extra):
    """A real folder, whose rows are replaced by ones a unit of time apart. Returns the side of the box, in m."""
    write_input(argon(units))
    mdrun()
    volume = thermo()["volume"][0]
    write_table("thermo.csv", {"temperature": TEMPERATURE, "volume": volume, **extra})
    return volume ** (1 / 3) * 1e-10


def write_flux(hops):
    write_table("flux.csv", dict(zip(["charge_x", "charge_y", "charge_z"], hops.cumsum(axis=1))))


def test_thermo_agrees_with_the_summary():
    write_input(liquid("( { steps = 200; dt = 0.005; }, { steps = 400; } )"))
    mdrun()
    ours = findings("thermo")
    for name, expected in summary()["averages"].items():
        assert [ours[name]["value"], ours[name]["error"]] == pytest.approx([expected["mean"], expected["error"]])
    assert findings("thermo", "--stage", 1)["pressure"]["value"] == pytest.approx(thermo()["pressure"][1:21].mean())
    assert findings("thermo", "--from", 1, "--to", 2)["lj"]["value"] == pytest.approx(thermo()["lj"][20:41].mean())


def test_thermo_warns_of_a_ramp():
    write_input(
        liquid('{ steps = 1000; dt = 0.005; thermostat = { kind = "bussi"; temperature = [3, 1]; tau = 0.1; }; }')
    )
    mdrun()
    assert "has not settled: its halves differ in temperature" in mdtool("analyze", "thermo", "out").stderr


def test_a_minimisation_is_not_asked_to_settle():
    write_input(liquid("( { steps = 100; dt = 0.005; }, { minimize = { force_tolerance = 0; max_steps = 400; }; } )"))
    mdrun()
    assert findings("thermo", "--stage", 2)["potential"]["remark"] == "drifts"
    for command in (["analyze", "thermo"], ["plot"]):
        assert "settled" not in mdtool(*command, "out", "--stage", 2).stderr


def test_a_half_written_row_is_left_out_and_a_garbled_one_is_named():
    write_input(liquid())
    mdrun()
    table, expected = Path("out/thermo.csv"), thermo()["lj"][1:-1].mean()
    table.write_text(table.read_text()[:-14])
    assert findings("thermo")["lj"]["value"] == pytest.approx(expected)
    assert "thermo.csv:22: the last row" in mdtool("analyze", "thermo", "out").stderr
    table.write_text(table.read_text().replace("\n30,", "\nthirty,"))
    assert "thermo.csv:5: `step`" in mdtool("analyze", "thermo", "out", status=2).stderr


@pytest.mark.parametrize("units", SECONDS)
def test_viscosity_of_an_exponentially_correlated_stress(units):
    deviation, memory = 100, 4
    kernel = np.exp(-np.arange(20 * memory) / memory)
    kernel *= deviation / np.linalg.norm(kernel)
    noise = [np.convolve(row, kernel, "same") for row in np.random.default_rng(1).normal(size=(6, ROWS))]
    # In an isotropic fluid, half the difference of two diagonal parts fluctuates like an off-diagonal one.
    diagonal = {name: 500 + np.sqrt(2) * row for name, row in zip(["pxx", "pyy", "pzz"], noise)}
    side = start_folder(units, **diagonal, **dict(zip(["pxy", "pxz", "pyz"], noise[3:])))
    expected = side**3 / (BOLTZMANN * TEMPERATURE) * (deviation * PASCALS[units]) ** 2 * memory * SECONDS[units]
    got = findings("viscosity", "--from", 0)["viscosity"]
    assert got["unit"] == "mPa s" and got["error"] < 0.05 * got["value"]
    assert got["value"] == pytest.approx(1000 * expected, abs=4 * got["error"])


@pytest.mark.parametrize("units", SECONDS)
def test_conductivity_of_hopping_charges_obeys_the_einstein_relation(units):
    """Charges that hop with a variance v per unit of time drift in a field E by v q E L / 2kT."""
    side, random = start_folder(units), np.random.default_rng(2)
    variance = 2
    expected = variance * (CHARGE * side) ** 2 / (2 * SECONDS[units] * side**3 * BOLTZMANN * TEMPERATURE)
    write_flux(random.poisson(variance / 2, (3, ROWS)) - random.poisson(variance / 2, (3, ROWS)))
    for options, precision in (([], 0.15), (["--fit", "2:10"], 0.03)):
        at_rest = findings("conductivity", "--from", 0, *options)["conductivity"]
        assert at_rest["unit"] == "S/m" and at_rest["error"] < precision * expected
        assert at_rest["value"] == pytest.approx(expected, abs=4 * at_rest["error"])

    field = np.array([0, 3e-4, -4e-4])
    with open("out/input.cfg", "a") as settings:
        settings.write(f"field = {{ electric = {field.tolist()}; }};\n")
    drift = variance * CHARGE * field[:, None] * 1e10 * side / (2 * BOLTZMANN * TEMPERATURE)
    write_flux(random.poisson((variance + drift) / 2, (3, ROWS)) - random.poisson((variance - drift) / 2, (3, ROWS)))
    driven = findings("conductivity", "--from", 0)["conductivity"]
    assert "field" in driven["remark"] and driven["error"] < 0.05 * expected
    assert driven["value"] == pytest.approx(expected, abs=4 * driven["error"])


def test_conductivity_of_free_charges_in_a_field_is_drudes():
    """With friction m/tau and no other force, charges drift at q E tau / m, and so the conductivity is n q² tau / m."""
    write_input("""units = "lj";
system = { lattice = { kind = "rocksalt"; cells = [3, 3, 3]; density = 2; }; temperature = 1; };
species = ( { name = "P"; mass = 2; charge = 1.5; }, { name = "M"; mass = 2; charge = -1.5; } );
field = { electric = [0.6, 0, -0.8]; };
run = { steps = 4000; dt = 0.02; thermostat = { kind = "langevin"; temperature = 1; tau = 0.5; }; };
output = { thermo = { every = 50; }; flux = { every = 10; }; };
""")
    mdrun()
    # Diffusion over the 78 units of time blurs the drift of 216 particles by 1.5%.
    assert findings("conductivity", "--from", 2)["conductivity"]["value"] == pytest.approx(
        2 * 1.5**2 * 0.5 / 2, rel=0.06
    )


def test_a_fit_to_rattling_charges_draws_a_warning():
    start_folder("metal")
    kicks = np.random.default_rng(3).normal(size=(3, ROWS))
    bound = np.array([np.convolve(row, np.exp(-np.arange(200) / 10), "same") for row in kicks])
    write_flux(np.diff(bound, prepend=0))
    assert "still bends" in mdtool("analyze", "conductivity", "out", "--from", 0, "--fit", "2:10").stderr
