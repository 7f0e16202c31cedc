"""Viscosity and conductivity are right with no options, or are not given."""

from pathlib import Path

import numpy as np
import pytest
from harness import mdrun, table, write_input
from mdtool_harness import curve, findings, mdtool, refusal, save

STRESSES = ["pxy", "pxz", "pyz", "pxx", "pyy", "pzz"]


def write_stress(modes, rows=100000, stage="", diagonal=1):
    """Gaussian stresses at V = kT = 1, whose correlation is a sum of a exp(-t/τ) cos(ωt). Returns its integral."""
    Path("out").mkdir()
    write_input(f'units = "lj"; run = {{ steps = {rows}; {stage} }};', "out/input.cfg")
    random, series = np.random.default_rng(5), 0
    for variance, tau, omega in modes:
        # The real part of a complex Ornstein-Uhlenbeck process.
        kernel = np.exp((1j * omega - 1 / tau) * np.arange(rows))
        kicks = random.normal(size=(6, rows)) + 1j * random.normal(size=(6, rows))
        mode = np.fft.ifft(np.fft.fft(kicks) * np.fft.fft(kernel)).real
        series = series + mode * np.sqrt(variance) / np.linalg.norm(kernel)
    series[3:] *= np.sqrt(2) * diagonal
    steps = np.arange(rows)
    save("thermo.csv", {"step": steps, "time": steps, "temperature": 1, "volume": 1, **dict(zip(STRESSES, series))})
    return sum(variance * tau / (1 + (omega * tau) ** 2) for variance, tau, omega in modes)


@pytest.mark.parametrize(
    "modes",
    [
        pytest.param([(1, 25, 0), (6, 12, 0.7)], id="damped bonds"),
        pytest.param([(1, 15, 0), (20, 1500, 0.9)], id="bonds that ring on"),
        pytest.param([(1, 20, 0), (4, 20, 2.6)], id="bonds that the rows barely follow"),
        pytest.param([(1, 3, 0), (0.06, 50, 0)], id="a weak and slow tail"),
    ],
)
def test_viscosity_is_the_whole_integral(modes):
    expected = write_stress(modes)
    got = findings("viscosity")["viscosity"]
    assert got["error"] < 0.15 * expected
    assert got["value"] == pytest.approx(expected, rel=0.2)


def test_a_short_run_gives_a_curve_but_no_viscosity():
    write_stress([(1, 200, 0)], rows=4000)
    assert "too short" in refusal("viscosity")
    assert curve("viscosity")["viscosity"][1] == pytest.approx(1, rel=0.4)
    assert "doubtful" in mdtool("analyze", "viscosity", "out", "--summary", "--fit", "10:20").stdout


def test_rows_too_far_apart_give_no_viscosity():
    write_stress([(1, 0.2, 0), (0.05, 5, 0)], rows=10000)
    assert "output.thermo.every" in refusal("viscosity")


def test_stresses_that_a_barostat_relaxes_are_left_out():
    expected = write_stress([(1, 4, 0)], 10000, 'barostat = { coupling = "anisotropic"; };', diagonal=0)
    assert findings("viscosity")["viscosity"]["value"] == pytest.approx(expected, rel=0.2)


SIDE, TAU = 5, 0.5


def run_dimers(kinds, *sets, steps=6000):
    """Dimers in a Langevin bath, with no forces between them; `kinds` has (count, types, charges). By Nernst and
    Einstein, each adds Q² τ / (M V) to the conductivity, which is returned."""
    random, atoms, bonds = np.random.default_rng(3), [], []
    for count, types, charges in kinds:
        for _ in range(count):
            site, bond = random.uniform(0, SIDE, 3), random.normal(size=3)
            for kind, charge, place in zip(types, charges, (site, site + bond / np.linalg.norm(bond))):
                atoms.append(f"{len(atoms) + 1} {len(bonds) + 1} {kind} {charge} {' '.join(map(str, place % SIDE))}\n")
            bonds.append(f"{len(bonds) + 1} 1 {len(atoms) - 1} {len(atoms)}\n")
    write_input(
        f"dimers\n\n{len(atoms)} atoms\n4 atom types\n{len(bonds)} bonds\n1 bond types\n"
        + "".join(f"0 {SIDE} {x}lo {x}hi\n" for x in "xyz")
        + f"\nMasses\n\n1 50\n2 50\n3 0.5\n4 1.5\n\nAtoms # full\n\n{''.join(atoms)}\nBonds\n\n{''.join(bonds)}",
        "in.data",
    )
    write_input(f"""units = "lj"; system = {{ file = "in.data"; temperature = 1; }};
coulomb = {{ method = "dsf"; cutoff = 1.5; alpha = 0; dielectric = 1e7; }};
bonds = {{ style = "harmonic"; coeffs = {{ type = 1; k = 10; r0 = 1; }}; }};
run = {{ steps = {steps}; dt = 0.1; thermostat = {{ kind = "langevin"; temperature = 1; tau = {TAU}; }}; }};
output = {{ flux = {{ every = 5; }}; }};
""")
    mdrun(sets=sets)
    mass = {1: 50, 2: 50, 3: 0.5, 4: 1.5}
    return sum(n * sum(q) ** 2 * TAU / sum(mass[k] for k in types) for n, types, q in kinds) / SIDE**3


def keep_only_crossings():
    lines = Path("out/flux.csv").read_text().splitlines()
    Path("out/flux.csv").write_text("".join(line.rsplit(",", 3)[0] + "\n" for line in lines))


SOLVENT = (20, (1, 2), (8, -8))


def test_neutral_molecules_do_not_conduct():
    run_dimers([SOLVENT], steps=1000)
    assert table("flux.csv")["charge_x"].any()
    assert findings("conductivity")["conductivity"]["value"] == 0
    keep_only_crossings()
    assert findings("conductivity")["conductivity"]["value"] == 0


def test_molecular_ions_conduct_by_their_net_charge():
    expected = run_dimers([SOLVENT, (4, (3, 4), (3, -2)), (4, (3, 4), (-3, 2))], steps=12000)
    assert findings("conductivity")["conductivity"]["value"] == pytest.approx(expected, rel=0.2)
    keep_only_crossings()
    assert "do not tell ions" in refusal("conductivity")


def test_molecular_ions_drift_in_a_field():
    expected = run_dimers([SOLVENT, (8, (3, 4), (3, -2))], "field.electric=[0, 0.4, 0]", steps=3000)
    assert findings("conductivity")["conductivity"]["value"] == pytest.approx(expected, rel=0.25)


def test_crossings_give_the_conductivity_if_species_tell_the_ions():
    expected = run_dimers([SOLVENT, (8, (3, 4), (3, -2))], steps=20000)
    keep_only_crossings()
    assert findings("conductivity", "--fit", "8:16")["conductivity"]["value"] == pytest.approx(expected, rel=0.3)


def test_ions_that_stay_within_a_box_length_conduct_but_their_crossings_do_not_tell():
    expected = run_dimers([(20, (1, 2), (1, 0))])
    assert findings("conductivity")["conductivity"]["value"] == pytest.approx(expected, rel=0.25)
    keep_only_crossings()
    assert "too short" in refusal("conductivity")


def test_a_table_of_crossings_alone_is_continued():
    run_dimers([SOLVENT], steps=20)
    keep_only_crossings()
    mdrun("--restart", sets=["run.steps=40"])
    flux = table("flux.csv")
    assert flux["step"].tolist() == list(range(0, 41, 5)) and flux.dtype.names[-1] == "charge_z"
