"""AMBER and CHAMBER topologies."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from harness import assert_same_results, datasets, mdrun, thermo, write_input
from prmtop_files import R_HH, R_OH, energy, positions, sections, write_prmtop, write_rst7

INPUT = """units = "real";
system = { topology = "in.prmtop"; file = "in.rst7"; };
pair = { style = "lj"; cutoff = 12; };
coulomb = { method = "direct"; };
run = { steps = 0; dt = 1; };
"""
RIGID = ["constraints.bonds=hydrogen", "system.temperature=300"]


def prepare(points=0, chamber=False, box=None, **changes):
    write_input(INPUT)
    write_prmtop({flag: values for flag, values in (sections(points, chamber) | changes).items() if values is not None})
    write_rst7(positions(points), box)


def particles(folder="out"):
    return datasets(f"{folder}/checkpoint.h5", "particles")


def pointers(place, value):
    return [value if k == place else old for k, old in enumerate(sections()["POINTERS"])]


@pytest.mark.parametrize(("points", "chamber"), [(0, False), (1, False), (2, False), (0, True)])
def test_the_energy_is_that_of_the_formulas(points, chamber):
    prepare(points, chamber)
    x = positions(points)
    x[10:] += 0.05  # Extra points are placed anew.
    write_rst7(x)
    mdrun()
    assert thermo()["potential"][0] == pytest.approx(energy(points, chamber), abs=1e-3)


def test_metal_units_give_the_same_energy():
    prepare(chamber=True)
    mdrun(sets=["units=metal"])
    assert thermo()["potential"][0] * 23.060549 == pytest.approx(energy(chamber=True), abs=1e-3)


def test_an_improper_in_degrees_and_a_resaved_file_give_the_same_energy():
    prepare(chamber=True, CHARMM_IMPROPER_PHASE=[float(np.degrees(-0.6))])
    lines = Path("in.prmtop").read_text().splitlines()
    Path("in.prmtop").write_bytes(gzip.compress("\r\n".join(line.rstrip() for line in lines).encode()))
    mdrun()
    assert thermo()["potential"][0] == pytest.approx(energy(chamber=True), abs=1e-3)


def test_hydrogens_are_known_in_an_old_file_that_is_repartitioned_already():
    heavy = [9.018, 11.018, 12.01, 12.01, 16.0, 4.0, 4.0, 16.0, 1.008, 1.008]
    prepare(ATOMIC_NUMBER=None, MASS=heavy)
    assert "CT: 3, N: 1, OH: 2, H: 4" in mdrun(sets=["system.hydrogen_mass=3"]).stdout
    assert particles()["mass"] == pytest.approx([10.018, 12.018, 12.01, 12.01, 16, 3, 3, 16, 1.008, 1.008])


@pytest.mark.parametrize("water", [True, False])
def test_bonds_to_hydrogen_are_held_after_a_minimisation(water):
    prepare(points=1)
    stages = "run=({minimize={force_tolerance=1; max_steps=20}}, {steps=30; dt=1; temperature=300})"
    mdrun(sets=[*RIGID, f"constraints.water={str(water).lower()}", stages])
    x = particles()["position"]
    lengths = [np.linalg.norm(x[i] - x[j]) for i, j in [(0, 5), (1, 6), (7, 8), (7, 9), (8, 9)]]
    assert lengths[:4] == pytest.approx([1.09, 1.01, R_OH, R_OH], abs=1e-5)
    assert (abs(lengths[4] - R_HH) < 1e-5) == water


def test_a_restart_is_exact_and_notices_another_map():
    prepare(points=1, chamber=True)
    sets = [*RIGID, "output={final=final.xyz; thermo={every=10}; trajectory={every=10}}"]
    mdrun(sets=[*sets, "run.steps=40"], out="whole")
    mdrun(sets=[*sets, "run.steps=20"])
    mdrun("--restart", sets=[*sets, "run.steps=40"])
    assert_same_results("out", "whole")
    prepare(points=1, chamber=True, CHARMM_CMAP_PARAMETER_01=[0.0] * 576)
    assert "coefficients have changed" in mdrun("--restart", sets=[*sets, "run.steps=50"], status=2).stderr


def test_a_checkpoint_of_copies_starts_a_run_only_with_the_topology():
    prepare(points=1, box=13)
    periodic = ["pair.cutoff=6", "coulomb={method=dsf; cutoff=6; alpha=0.2}"]
    mdrun(sets=[*periodic, *RIGID, "system.replicate=[1,2,1]", "run.steps=10"])
    mdrun(sets=[*periodic, RIGID[0], "system.file=out/checkpoint.h5"], out="next")
    for column in ("potential", "kinetic"):
        assert thermo("next")[column][0] == pytest.approx(thermo()[column][-1], abs=1e-3)
    assert "`system.topology`" in mdrun(sets=['system={file="out/checkpoint.h5"}'], out="bare", status=2).stderr


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"LENNARD_JONES_CCOEF": [1.0] * 6}, "12-6-4"),
        ({"IPOL": [1]}, "polarisable"),
        ({"AMOEBA_FORCEFIELD": [1]}, "AMOEBA"),
        ({"LES_NTYP": [1]}, "locally enhanced"),
        ({"POINTERS": pointers(20, 1)}, "IFPERT"),
        ({"POINTERS": pointers(29, 1)}, "IFCAP"),
        (
            {
                "POINTERS": pointers(19, 1),
                "NONBONDED_PARM_INDEX": [1, 2, 4, 2, 3, -1, 4, -1, 6],
                "HBOND_ACOEF": [1.0],
                "HBOND_BCOEF": [0.0],
            },
            "10-12",
        ),
        ({"MASS": [12.0] * 6 + [0.0, 16.0, 1.0, 1.0]}, "atom 7 (HG12 of MOL 1) has no mass"),
        ({"CHARGE": [0.0] * 9}, "CHARGE: has 9 values"),
        ({"CMAP_PARAMETER_01": None}, "CMAP_PARAMETER_01: this section is missing"),
        ({"CMAP_INDEX": [1, 2, 3, 4, 11, 1]}, "11 stands for none of the 10 atoms"),
        ({"SCEE_SCALE_FACTOR": [0.0] * 5}, "divided by 0"),
        ({"DIHEDRAL_PERIODICITY": [1.0, -2.0, 3.0, 2.0, 2.0]}, "-2 is negative"),
    ],
)
def test_what_cannot_be_computed_is_refused_by_name(changes, message):
    prepare(**changes)
    said = mdrun("--check", status=2).stderr
    assert message in said and "in.prmtop:" in said


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("pair.mix=geometric", "gives this"),
        ("bonds.style=harmonic", "gives this"),
        ("special_bonds.pair=[0,0,0.5]", "gives this"),
        ("units=lj", '"real" or "metal"'),
        ("constraints.bonds=[1]", "no names"),
        ("system.hydrogen_mass=14", "leaves atom 1 (CT) with a mass of -0.982"),
        ("output.final=final.data", "cannot hold"),
        ("system.topology=in.rst7", "no %FLAG"),
    ],
)
def test_keys_that_fight_the_topology_are_refused(setting, message):
    prepare()
    assert message in mdrun("--check", sets=[setting], status=2).stderr
