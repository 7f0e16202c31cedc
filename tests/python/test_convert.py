"""Converted systems, as the plain program runs them, against OpenMM's Reference platform."""

import os
import re
from pathlib import Path

import mdrun
import numpy as np
import pytest
from common import DEVICE, ROOT, program, python, thermo

mm = pytest.importorskip("openmm", reason="OpenMM is not installed")
from mdrun.openmm import convert  # noqa: E402
from openmm import app, unit  # noqa: E402

KCAL_PER_ANGSTROM = unit.kilocalorie_per_mole / unit.angstrom
VILLIN = Path(app.__file__).parent / "data/test.pdb"


def assert_runs_as_in_openmm(system, positions, folder="in", *sets):
    done = program(f"{folder}/input.cfg", "-o", "out", "--set", "output.final=final.xyz", *sets)
    assert (done.returncode, done.stderr) == (0, "")
    context = mm.Context(system, mm.VerletIntegrator(1e-3), mm.Platform.getPlatformByName("Reference"))
    context.setPositions(positions)
    context.applyConstraints(1e-9)
    context.computeVirtualSites()
    state = context.getState(getEnergy=True, getForces=True)
    atoms = [k for k in range(system.getNumParticles()) if not system.isVirtualSite(k)]
    energy = state.getPotentialEnergy().value_in_unit(unit.kilocalorie_per_mole)
    assert thermo("out")["potential"][0] == pytest.approx(energy, rel=2e-5, abs=0.02)
    forces = np.loadtxt("out/final.xyz", skiprows=2, usecols=force_columns())[atoms]
    assert forces == pytest.approx(state.getForces(asNumpy=True).value_in_unit(KCAL_PER_ANGSTROM)[atoms], 1e-3, 0.02)


def force_columns():
    before = re.search(r"Properties=(\S*?):forces", Path("out/final.xyz").read_text())[1]
    return sum(map(int, before.split(":")[2::3])) + np.arange(3)


def chain(*forces):
    """Six atoms in vacuum."""
    system, topology = mm.System(), app.Topology()
    residue = topology.addResidue("MOL", topology.addChain())
    for k in range(6):
        system.addParticle(12)
        topology.addAtom(f"C{k}", app.element.carbon, residue)
    for force in forces:
        system.addForce(force)
    positions = [[0, 0, 0], [1.5, 0, 0], [2, 1.4, 0], [3.4, 1.6, 0.7], [3.7, 2.9, 1.5], [5.1, 3.1, 1.1]]
    return system, topology, np.array(positions) / 10


def having(force, method, *rows):
    for row in rows:
        getattr(force, method)(*row)
    return force


def charges(count=6):
    force = having(mm.NonbondedForce(), "addParticle", *((0.1 * k - 0.3, 0.1 + k / 100, 0.5) for k in range(count)))
    return having(
        force, "addException", (0, 1, 0, 1, 0), (0, 3, 0.4, 0.3, 0.2), (1, 4, -0.01, 0.2, 0.7), (2, 5, 0.2, 1, 0)
    )


def custom_pairs(energy):
    force = having(mm.CustomNonbondedForce(energy), "addPerParticleParameter", ["t"])
    force.addTabulatedFunction("table", mm.Discrete2DFunction(2, 2, [1e-8, 3e-8, 3e-8, 2e-8]))
    return having(force, "addParticle", *([[k % 2]] for k in range(6)))


def cmap():
    force = having(mm.CMAPTorsionForce(), "addMap", (6, np.random.default_rng(1).normal(0, 9, 36).tolist()))
    return having(force, "addTorsion", (0, 0, 1, 2, 3, 1, 2, 3, 4))


FORCES = {
    "exceptions": lambda: [charges()],
    "table and custom pairs": lambda: [
        having(custom_pairs("a/r^12 - 1e-4*(1 + t1*t2)/r^6; a = table(t1, t2)"), "addExclusion", (0, 1)),
        having(mm.CustomBondForce("-1e-2/r^6 + 1e-4/r^12"), "addBond", (0, 1, []), (1, 4, [])),
    ],
    "springs": lambda: [
        having(mm.HarmonicBondForce(), "addBond", (0, 2, 0.22, 9e3), (0, 2, 0.25, 5e3), (0, 5, 0.5, 100)),
        having(mm.HarmonicAngleForce(), "addAngle", (0, 1, 2, 2, 400)),
        having(mm.CustomBondForce("lambda*(r - 0.17)^2; lambda = 1e4"), "addBond", (3, 4, [])),
        having(mm.CustomAngleForce("70*(theta - 1.7)^2"), "addAngle", (3, 4, 5, [])),
    ],
    "torsions": lambda: [
        having(mm.PeriodicTorsionForce(), "addTorsion", (3, 2, 1, 0, 2, 0.7, 9), (1, 2, 3, 4, 5, -1, -4)),
        having(mm.RBTorsionForce(), "addTorsion", (2, 3, 4, 5, 9, 12, -13, -3, 26, -31)),
        having(mm.CustomTorsionForce("5*sin(3*theta) - 2"), "addTorsion", (0, 1, 2, 4, [])),
        having(
            mm.CustomTorsionForce("40*min(d, 2*3.14159265359 - d)^2; d = abs(theta + 3)"),
            "addTorsion",
            (0, 1, 2, 3, []),
        ),
    ],
    "cmap": lambda: [cmap()],
}


@pytest.mark.parametrize("name", FORCES)
def test_a_force_is_carried_over(name):
    system, topology, positions = chain(*FORCES[name]())
    convert(system, topology, positions, "in")
    assert_runs_as_in_openmm(system, positions)


def with_site(site):
    system, topology, positions = chain(charges(7))
    system.setVirtualSite(system.addParticle(0), site)
    topology.addAtom("LP", None, next(topology.residues()))
    for parent in range(3):
        system.getForce(0).addException(6, parent, 0, 1, 0)
    return system, topology, np.vstack([positions, [0, 0, 0]])


SITES = {
    "two": lambda: mm.TwoParticleAverageSite(0, 1, 1.4, -0.4),
    "three": lambda: mm.ThreeParticleAverageSite(0, 1, 2, 0.7, 0.1, 0.2),
    "out of plane": lambda: mm.OutOfPlaneSite(0, 1, 2, -0.3, 0.2, 4),
    "frame": lambda: mm.LocalCoordinatesSite(
        [0, 1, 2], [0.8, 0.2, 0], [-1, 0.6, 0.4], [0, -1, 1], mm.Vec3(-0.03, 0.02, 0.05)
    ),
}


@pytest.mark.parametrize("name", SITES)
def test_a_virtual_site_is_carried_over(name):
    system, topology, positions = with_site(SITES[name]())
    convert(system, topology, positions, "in")
    assert_runs_as_in_openmm(system, positions)


REFUSED = {
    "GBSAOBCForce": mm.GBSAOBCForce,
    "CustomExternalForce": lambda: mm.CustomExternalForce("x"),
    "c/r\\^4": lambda: custom_pairs("1e-6/r^12 - c/r^4; c = 1e-3"),
    "CustomBondForce": lambda: having(mm.CustomBondForce("(r^2 - 0.02)^2"), "addBond", (0, 1, [])),
    "CustomAngleForce": lambda: having(mm.CustomAngleForce("(cos(theta) + 0.3)^2"), "addAngle", (0, 1, 2, [])),
    "reaction field": lambda: having(charges(), "setNonbondedMethod", [mm.NonbondedForce.CutoffPeriodic]),
    "LJPME": lambda: having(charges(), "setNonbondedMethod", [mm.NonbondedForce.LJPME]),
}


@pytest.mark.parametrize("name", REFUSED)
def test_another_force_is_refused_by_name(name):
    with pytest.raises(mdrun.InputError, match=name):
        convert(*chain(REFUSED[name]()), "in")
    assert os.listdir() == []


def test_a_force_that_only_looks_harmonic_fails_the_comparison():
    notched = mm.CustomBondForce("1e3*(r - 0.1)^2 + 9*step(r - 0.1499)*step(0.1501 - r)")
    with pytest.raises(mdrun.RunError, match="nothing was written"):
        convert(*chain(having(notched, "addBond", (0, 1, []))), "in")
    assert os.listdir() == []


def test_an_edited_input_is_replaced_only_on_request():
    convert(*chain(charges()), "in")
    Path("in/input.cfg").write_text("mine")
    with pytest.raises(mdrun.InputError, match="exists"):
        convert(*chain(charges()), "in")
    assert Path("in/input.cfg").read_text() == "mine"
    convert(*chain(charges()), "in", overwrite=True)
    assert program("in/input.cfg", "--check").returncode == 0


@pytest.mark.parametrize(
    ("section", "change"),
    [("MDRUN_EXCEPTIONS", "0 9 1"), ("MDRUN_EXCEPTIONS", "1 4 1"), ("MDRUN_SITES_OF_TWO", "6 1 2 1")],
)
def test_a_damaged_topology_is_refused_with_its_line(section, change):
    convert(*with_site(SITES["two"]()), "in")
    lines = Path("in/system.topology").read_text().splitlines()
    row, start = lines.index(f"%FLAG {section}") + 2, "".join(f"{word:>10}" for word in change.split())
    lines[row] = start + lines[row][len(start) :]
    Path("in/system.topology").write_text("\n".join(lines))
    done = program("in/input.cfg", "--check")
    assert done.returncode == 2 and re.search(r"system.topology:\d+: .*damaged", done.stderr)


def write_peptide():
    """Villin's first residues, closed with an OXT."""
    pdb = app.PDBFile(str(VILLIN))
    model = app.Modeller(pdb.topology, pdb.positions)
    residues = list(pdb.topology.residues())
    nitrogen = next(atom for atom in residues[3].atoms() if atom.name == "N")
    model.delete([atom for atom in pdb.topology.atoms() if atom.residue.index >= 3 and atom is not nitrogen])
    *_, last = model.topology.atoms()
    last.name, last.element, last.residue.name = "OXT", app.element.oxygen, residues[2].name
    last.residue.id = residues[2].id
    with open("peptide.pdb", "w") as file:
        app.PDBFile.writeFile(model.topology, model.positions, file, keepIds=True)


@pytest.mark.parametrize(
    "files", [["charmm36.xml", "charmm36/water.xml"], ["amber19/protein.ff19SB.xml", "amber19/opc.xml"]]
)
def test_a_peptide_in_water_keeps_its_energy_and_its_constraints(files):
    write_peptide()
    pdb, field = app.PDBFile("peptide.pdb"), app.ForceField(*files)
    model = app.Modeller(pdb.topology, pdb.positions)
    model.addSolvent(field, "tip4pew" if "opc" in files[1] else "tip3p", boxSize=[2.1] * 3)
    options = {"nonbondedCutoff": 0.9, "switchDistance": 0.8, "ewaldErrorTolerance": 1e-6, "constraints": app.HBonds}
    system = field.createSystem(model.topology, app.PME, **options)
    for force in system.getForces():  # The two programs average a tail differently.
        for method in ("setUseDispersionCorrection", "setUseLongRangeCorrection"):
            getattr(force, method, bool)(False)
    whole = np.array(model.positions.value_in_unit(unit.nanometer))
    convert(system, model.topology, whole % 2.1, "in")
    assert_runs_as_in_openmm(system, whole, "in", "--set", "coulomb.accuracy=1e-6")

    stages = [{"minimize": {"force_tolerance": 30}}, {"steps": 50, "dt": 1, "temperature": 300}]
    sim = mdrun.Simulation("in/input.cfg", device=DEVICE, overrides={"run": stages})
    sim.run_stage()
    sim.step()
    first = sim.thermo()
    sim.run()
    assert abs(sim.thermo()["total"] - first["total"]) < 0.01 * first["kinetic"]
    a, b, lengths = zip(*map(system.getConstraintParameters, range(system.getNumConstraints())))
    spans = sim.positions[list(a)] - sim.positions[list(b)]
    assert np.linalg.norm(spans, axis=1) == pytest.approx([length / unit.angstrom for length in lengths], rel=1e-4)


TOP = """[ defaults ]
1 3 yes 0.5 0.5
[ atomtypes ]
CX CX 6 12.0 0.0 A 0.35 0
[ moleculetype ]
TWO 3
[ atoms ]
1 CX 1 TWO C1 1 0 12
2 CX 1 TWO C2 1 0 12
[ bonds ]
1 2 1 0.15 8368
[ system ]
A spring
[ molecules ]
TWO 1
"""
GRO = "A spring\n2\n    1TWO     C1    1   2.950   0.000   0.000\n    1TWO     C2    2   0.150   0.000   0.000\n3 3 3\n"
PSF = """PSF

       1 !NTITLE
 REMARKS A spring

       2 !NATOM
       1 A    1    TWO  C1   CX     0.000000       12.0000           0
       2 A    1    TWO  C2   CX     0.000000       12.0000           0

       1 !NBOND: bonds
       1       2
""" + "".join(f"\n       0 !{name}\n\n" for name in ("NTHETA", "NPHI", "NIMPHI", "NDON", "NACC", "NNB"))
PSF += "\n       0       0 !NGRP\n\n"
PRM = "ATOMS\nMASS 1 CX 12.0\nBONDS\nCX CX 10.0 1.5\nNONBONDED\nCX 0.0 0.0 2.0\nEND\n"


@pytest.mark.parametrize("words", [["two.top"], ["two.psf", "--parameters", "two.prm"]])
def test_the_command_joins_a_spring_across_a_face(words):
    for suffix, text in {"top": TOP, "gro": GRO, "psf": PSF, "prm": PRM}.items():
        Path(f"two.{suffix}").write_text(text)
    done = python("-m", "mdrun", "convert", *words, "-c", "two.gro", "-o", "in")
    assert done.returncode == 0, done.stderr
    assert program("in/input.cfg", "-o", "out").returncode == 0
    assert thermo("out")["bonds"][0] == pytest.approx(10 * 0.5**2, rel=1e-4)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["peptide.pdb"], "needs --forcefield"),
        (["absent.top", "-c", "absent.gro"], "absent.gro"),
        (["peptide.pdb", "--forcefield", "amber14/tip3p.xml"], "No template"),
    ],
)
def test_the_command_explains_a_mistake(words, message):
    write_peptide()
    done = python("-m", "mdrun", "convert", *words, "-o", "in")
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr


def test_the_protein_example_runs_from_a_pdb_file():
    write_peptide()
    done = python(ROOT / "examples/protein/protein.py", "peptide.pdb", "--steps", "10", "--force-tolerance", "30")
    assert done.returncode == 0, done.stderr
    time, temperature, _, moved = map(float, done.stdout.splitlines()[-1].split())
    assert time == 0.04 and 100 < temperature < 400 and 0 < moved < 1
