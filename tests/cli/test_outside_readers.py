"""Other people's programs open our files with their default options."""

import numpy as np
import pytest
from harness import final, mdrun, thermo, write_input

from inputs import ARGON, argon, barostat, from_file, thermostat, write_xyz

# One of the input's units of length, time and energy, in MDAnalysis's Å, ps and kJ/mol.
IN_MDANALYSIS_UNITS = {
    "lj": (1, 1, 1),
    "real": (1, 1e-3, 4.184),
    "metal": (1, 1, 96.48533212),
    "si": (1e10, 1e12, 6.02214076e20),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("units", ARGON)
def test_mdanalysis_reads_a_run_with_a_barostat(units):
    analysis = pytest.importorskip("MDAnalysis", reason="MDAnalysis is not installed")
    _, tau, epsilon, _, boltzmann = ARGON[units]
    write_input(argon(units, thermostat("bussi", epsilon / boltzmann) + barostat("mtk")))
    taus = [f"run.{bath}.tau={tau}" for bath in ("thermostat", "barostat")]
    mdrun(sets=[*taus, "output.thermo.every=20", "output.trajectory.unwrap=true"])

    universe = analysis.Universe("out/topology.psf", "out/trajectory.h5md")
    length, time, energy = IN_MDANALYSIS_UNITS[units]
    assert set(universe.atoms.names) == {"Ar"}
    assert universe.atoms.masses == pytest.approx(1 if units == "lj" else 39.948, rel=1e-4)
    assert len(universe.trajectory) == 4
    for frame, row in zip(universe.trajectory, thermo()):
        assert frame.data["step"] == row["step"]
        assert frame.time == pytest.approx(row["time"] * time)
        assert frame.volume == pytest.approx(row["volume"] * length**3, rel=1e-5)
    last = universe.trajectory[-1]
    scales = (length, length / time, energy / length)
    for got, expected, scale in zip((last.positions, last.velocities, last.forces), final(), scales):
        assert got == pytest.approx(expected * scale, abs=1e-5 * np.abs(expected * scale).max())


def test_ase_reads_the_final_structure():
    ase_io = pytest.importorskip("ase.io", reason="ASE is not installed")
    edges = np.array([[0, 3.6, 3.7], [3.6, 0, 3.9], [3.8, 3.5, 0]])
    write_xyz("start.xyz", edges)
    write_input(from_file("start.xyz"))
    mdrun()
    atoms = ase_io.read("out/final.xyz")
    assert atoms.get_chemical_formula() == "Ar64" and atoms.pbc.all()
    assert np.array(atoms.cell) == pytest.approx(edges)
    assert atoms.positions == pytest.approx(final()[0])
    assert atoms.get_forces() == pytest.approx(final()[2])
