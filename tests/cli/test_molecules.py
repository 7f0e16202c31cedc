"""Molecules pass through the checkpoint, the final data file and the PSF."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import call, datasets, mdrun, thermo, write_input

from inputs import CHAIN_COUNT, CHAIN_LINKS, chains, write_chains

LAMMPS_INPUT = """units lj
atom_style full
pair_style lj/cut 2.5
bond_style harmonic
angle_style harmonic
dihedral_style opls
improper_style harmonic
read_data out/final.data
thermo_style custom step ebond eangle edihed eimp
thermo_modify norm no
run 0
print "$(ebond) $(eangle) $(edihed) $(eimp)" file energies
"""


@pytest.fixture(autouse=True)
def with_chains(in_scratch_folder):
    write_chains()
    write_input(chains())


@pytest.mark.parametrize("source", ["checkpoint.h5", "final.data"])
def test_a_run_goes_on_from_the_files_of_another(source):
    mdrun(out="first", sets=["output.final=final.data", "system.replicate=[2,1,1]"])
    assert mdrun(sets=[f"system.file=first/{source}", "run.steps=0"]).stderr == ""
    for name in ("bonds", "angles", "dihedrals", "impropers", "coeffs/pairs", "coeffs/dihedrals"):
        before, after = (datasets(f"{folder}/checkpoint.h5", "topology")[name] for folder in ("first", "out"))
        assert np.array_equal(before, after), name
    assert Path("out/topology.psf").read_text() == Path("first/topology.psf").read_text()
    assert thermo()["potential"][0] == pytest.approx(thermo("first")["potential"][-1], rel=1e-4)


def test_a_restart_notices_other_bonds():
    mdrun(sets=["run.steps=10"])
    start = Path("chains.data")
    start.write_text(start.read_text().replace("Bonds\n\n1 1 1 2\n", "Bonds\n\n1 1 1 3\n"))
    assert "topology or coefficients have changed" in mdrun("--restart", status=2).stderr


def test_check_describes_the_molecules():
    said = mdrun("--check", sets=["constraints.bonds=[1]"]).stdout
    assert f"{3 * CHAIN_COUNT} bonds (harmonic, {3 * CHAIN_COUNT} constrained), {2 * CHAIN_COUNT} angles" in said


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
def test_lammps_finds_the_same_energies_in_the_final_data_file():
    mdrun(sets=["output.final=final.data", "system.replicate=[1,2,1]"])
    Path("in.lmp").write_text(LAMMPS_INPUT)
    call(["lmp", "-in", "in.lmp", "-log", "none"])
    theirs, last = np.loadtxt("energies"), thermo()[-1]
    assert theirs == pytest.approx([last[name] for name in ("bonds", "angles", "dihedrals", "impropers")], rel=1e-3)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("group", [False, True])
def test_mdanalysis_finds_the_molecules(group):
    analysis = pytest.importorskip("MDAnalysis", reason="MDAnalysis is not installed")
    # The group is the second chain and three atoms of the third.
    mdrun(sets=["run.steps=0", *(["groups={name=some; ids=[5,11]}", "output.trajectory.group=some"] if group else [])])
    universe = analysis.Universe("out/topology.psf", "out/trajectory.h5md")
    assert universe.residues.resids.tolist() == ([2, 3] if group else list(range(1, CHAIN_COUNT + 1)))
    for kind, links in CHAIN_LINKS.items():
        expected = [tuple(4 * chain + k for k in link) for chain in range(CHAIN_COUNT) for link in links]
        expected = [link for link in expected if max(link) < len(universe.atoms)]
        assert sorted(map(tuple, getattr(universe, kind.lower() + "s").indices)) == expected


def test_the_last_column_of_a_soft_core_is_not_taken_for_a_cutoff():
    write_chains()
    write_input(chains())
    path = Path("chains.data")
    soft = "Pair Coeffs # lj/cut/coul/long/soft\n\n1 1 1 0.5"
    path.write_text(path.read_text().replace("Pair Coeffs\n\n1 1 1", soft))
    assert "are marked `lj/cut/coul/long/soft`" in mdrun(sets=["run.steps=0"], status=2).stderr
