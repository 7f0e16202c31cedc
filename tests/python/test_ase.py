"""The calculator, against ASE's own potentials."""

import copy
import re
from pathlib import Path

import mdrun
import numpy as np
import pytest
from common import DEVICE, ROOT, python

pytest.importorskip("ase", reason="ASE is not installed")
from ase import Atoms  # noqa: E402
from ase.build import bulk  # noqa: E402
from ase.calculators.calculator import PropertyNotImplementedError  # noqa: E402
from ase.calculators.lj import LennardJones  # noqa: E402
from ase.io import read  # noqa: E402
from mdrun.ase import Calculator  # noqa: E402


def lennard_jones(units="metal", **more):
    coeffs = {"between": ["Ar", "Ar"], "epsilon": 0.0103 * (23.060549 if units == "real" else 1), "sigma": 3.4}
    pair = {"style": "lj", "cutoff": 7, "coeffs": coeffs, **(more or {"shift": "energy"})}
    return Calculator(units=units, pair=pair, device=DEVICE)


def crystal(repeat=3):
    atoms = bulk("Ar", a=5.3).repeat(repeat)
    atoms.rotate(33, (1, 2, 3), rotate_cell=True)
    atoms.rattle(0.1, seed=1)
    return atoms


def assert_is_ases(atoms):
    reference = atoms.copy()
    reference.calc = LennardJones(epsilon=0.0103, sigma=3.4, rc=7)
    assert atoms.get_forces() == pytest.approx(reference.get_forces(), abs=2e-5)
    assert atoms.get_potential_energy() == pytest.approx(reference.get_potential_energy(), abs=2e-5)
    assert atoms.get_potential_energies() == pytest.approx(reference.get_potential_energies(), abs=2e-6)
    if atoms.pbc.all():
        assert atoms.get_stress() == pytest.approx(reference.get_stress(), abs=2e-8)
        assert atoms.get_stresses() == pytest.approx(reference.get_stresses(), abs=2e-8)


@pytest.mark.parametrize("units", ["metal", "real"])
@pytest.mark.parametrize("repeat", [1, 4])
def test_one_simulation_follows_positions_and_cell(units, repeat):
    atoms = crystal(repeat)
    atoms.calc = lennard_jones(units)
    atoms.set_velocities(np.ones((len(atoms), 3)))
    assert_is_ases(atoms)
    simulation = atoms.calc._simulation
    # These add up to several skins.
    for _ in range(8):
        atoms.positions[::2] += [0.08, 0.02, -0.03]
        assert_is_ases(atoms)
    atoms.wrap()
    assert_is_ases(atoms)
    atoms.set_cell(atoms.cell @ [[1.1, 0.05, 0], [0, -0.97, 0], [0.1, 0, 1]], scale_atoms=True)
    assert_is_ases(atoms)
    atoms.positions[0] += 0.01
    assert_is_ases(atoms)
    assert atoms.calc._simulation is simulation


def test_a_pair_from_beyond_the_lists_is_found():
    atoms = Atoms("Ar2", [[0, 0, 0], [12, 0, 0]], cell=[40, 40, 40], pbc=True, calculator=lennard_jones())
    for _ in range(42):
        atoms.positions[:, 0] += [0.1, -0.1]
        r = atoms.get_distance(0, 1)
        energy = 4 * 0.0103 * ((3.4 / r) ** 12 - (3.4 / r) ** 6 - (3.4 / 7) ** 12 + (3.4 / 7) ** 6)
        assert atoms.get_potential_energy() == pytest.approx(energy if r < 7 else 0, abs=1e-7)


def test_it_follows_other_atoms_and_boundaries():
    atoms = crystal()
    atoms.calc = lennard_jones()
    for change in (atoms.pop, lambda: atoms.set_pbc([True, False, True]), lambda: atoms.set_pbc(False)):
        change()
        assert_is_ases(atoms)
    atoms.cell = np.zeros(3)
    assert_is_ases(atoms)
    atoms.translate([500, 0, -300])
    assert_is_ases(atoms)
    with pytest.raises(PropertyNotImplementedError):
        atoms.get_stress()


def test_initial_charges_give_madelungs_energy():
    atoms = bulk("NaCl", "rocksalt", a=5.64, cubic=True).repeat(2)
    none = {"style": "lj", "cutoff": 5, "coeffs": [{"between": ["Na", "Cl"], "none": True}]}
    atoms.calc = Calculator(pair=none, coulomb={"method": "ewald", "cutoff": 5.5, "accuracy": 1e-6}, device=DEVICE)
    for charge in (1, 2):
        atoms.set_initial_charges(np.where(atoms.numbers == 11, charge, -charge))
        assert atoms.get_potential_energy() / 32 == pytest.approx(-1.747565 * 14.399645 * charge**2 / 2.82, rel=2e-5)


def test_the_atoms_share_a_tail():
    atoms = crystal()
    atoms.calc = lennard_jones(tail=True)
    assert atoms.get_potential_energies().sum() == pytest.approx(atoms.get_potential_energy(), rel=1e-6)


def test_it_outlives_bad_atoms_and_can_be_copied():
    atoms = crystal()
    atoms.calc = lennard_jones()
    assert_is_ases(atoms)
    good = atoms.positions.copy()
    for bad in (good[1], np.nan):
        atoms.positions[0] = bad
        for _ in range(2):
            with pytest.raises(mdrun.Error):
                atoms.get_forces()
    atoms.positions = good
    assert_is_ases(atoms)
    twin = copy.deepcopy(atoms)
    twin.rattle(0.01)
    assert_is_ases(twin)
    with pytest.raises(mdrun.InputError, match="no key `run`"):
        Calculator(run={})


def test_its_results_and_settings_go_into_a_trajectory():
    atoms = bulk("Cu", a=3.615)
    atoms.calc = Calculator(pair={"style": "eam", "file": Path("Cu_mishin1.eam.alloy")}, device=DEVICE)
    atoms.get_forces()
    atoms.write("copper.traj")
    assert read("copper.traj").get_potential_energy() == pytest.approx(-3.54, abs=1e-3)


def test_the_vacancy_example_finds_the_barrier_of_its_potential():
    printed = python(ROOT / "examples/neb/vacancy.py", "--cells", "4").stdout
    found = dict(re.findall(r"(\w+): (\S+) eV", printed))
    # LAMMPS's minima for the same 255 atoms, the saddle with the jumping atom held halfway.
    assert float(found["formation"]) == pytest.approx(1.2737, abs=3e-3)
    assert float(found["barrier"]) == pytest.approx(0.6885, abs=3e-3)
