"""PDB, GRO and AMBER coordinates, in and out, and the names that go with them."""

import gzip
import re
from pathlib import Path

import numpy as np
import pytest
from harness import MDRUN, ROOT, call, datasets, frames, mdrun, summary, write_input

MDAnalysis = pytest.importorskip("MDAnalysis", reason="MDAnalysis is not installed")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")

# One four-site water and an ion, the same in each format.
SAMPLES = ROOT / "tests/fuzz/corpus/coordinates"
POSITIONS = np.array([[1, 2, 3], [1.957, 2, 3], [0.76, 2.927, 3], [1.09, 2.12, 3], [-105.5, -106.25, 7]])
SPEEDS = np.arange(15).reshape(5, 3) / 10 - 0.5  # As the files have them.
CELL = [20, 21, 22, 80, 95, 100]
ATOMS = ["O", "H1", "H2", "EPW", "Na+"]
MASSIVE = [0, 1, 2, 4]


def write_topology(last_residue="Na+"):
    sections = {
        "TITLE": ["WAT"],
        "POINTERS": [5, 1, 3, 1, 0, 0, 0, 0, 0, 0, 8, 2, 1, 0, 0, 3, 0, 0, 1, *[0] * 8, 1, 4, 0, 1],
        "ATOM_NAME": ATOMS,
        "CHARGE": [0.0] * 5,
        "ATOMIC_NUMBER": [8, 1, 1, 0, 11],
        "MASS": [16.0, 1.008, 1.008, 0.0, 22.99],
        "ATOM_TYPE_INDEX": [1] * 5,
        "AMBER_ATOM_TYPE": ["OW", "HW", "HW", "EP", "Na+"],
        "NUMBER_EXCLUDED_ATOMS": [3, 2, 1, 1, 1],
        "EXCLUDED_ATOMS_LIST": [2, 3, 4, 3, 4, 4, 0, 0],
        "NONBONDED_PARM_INDEX": [1],
        "LENNARD_JONES_ACOEF": [0.0],
        "LENNARD_JONES_BCOEF": [0.0],
        "RESIDUE_LABEL": ["WAT", last_residue],
        "RESIDUE_POINTER": [1, 5],
        "BOND_FORCE_CONSTANT": [500.0] * 3,
        "BOND_EQUIL_VALUE": [0.957, 1.514, 0.15],
        "BONDS_INC_HYDROGEN": [0, 3, 1, 0, 6, 1, 3, 6, 2],
        "BONDS_WITHOUT_HYDROGEN": [0, 9, 3],
    }
    empty = "ANGLE_FORCE_CONSTANT ANGLE_EQUIL_VALUE DIHEDRAL_FORCE_CONSTANT DIHEDRAL_PERIODICITY DIHEDRAL_PHASE"
    text = "".join(f"%FLAG {name}\n%FORMAT(5E16.8)\n\n" for name in empty.split())
    for name in ("ANGLES", "DIHEDRALS"):
        text += "".join(f"%FLAG {name}_{part}_HYDROGEN\n%FORMAT(10I8)\n\n" for part in ("INC", "WITHOUT"))
    for name, values in sections.items():
        form, spec = {str: ("40a4", "4"), int: ("40I8", "8"), float: ("40E16.8", "16.8E")}[type(values[0])]
        text += f"%FLAG {name}\n%FORMAT({form})\n{''.join(format(value, spec) for value in values)}\n"
    Path("in.prmtop").write_text("%VERSION\n" + text)


@pytest.fixture(autouse=True)
def _input(in_scratch_folder):
    write_topology()
    write_input(f"""units = "real";
        system = {{ topology = "in.prmtop"; file = "{SAMPLES}/water.rst7"; }};
        pair = {{ style = "lj"; cutoff = 5; }};
        coulomb = {{ method = "none"; }};
        run = {{ steps = 0; dt = 0.5; }};""")


def start_from(path, *sets, **where):
    return mdrun(sets=[f'system.file="{path}"', *sets], **where)


def state(folder="out"):
    return datasets(f"{folder}/checkpoint.h5", "particles")


def cell_of(edges):
    return MDAnalysis.lib.mdamath.triclinic_box(*edges)


def assert_same_but_for_images(got, expected, edges, tolerance):
    boxes = (got - expected) @ np.linalg.inv(edges)
    assert abs((boxes - boxes.round()) @ edges).max() < tolerance


@pytest.mark.parametrize(("ending", "speed_unit"), [("rst7", 20.455), ("ncrst", 20.455), ("gro", 10), ("pdb", 0)])
@pytest.mark.parametrize("zipped", [False, True])
def test_each_format_gives_positions_velocities_and_box(ending, speed_unit, zipped):
    content = (SAMPLES / f"water.{ending}").read_bytes()
    Path("start").write_bytes(gzip.compress(content) if zipped else content)
    start_from("start")
    got = state()
    assert got["position"][MASSIVE] == pytest.approx(POSITIONS[MASSIVE], abs=6e-3 if ending == "gro" else 1e-5)
    assert got["velocity"][MASSIVE] == pytest.approx(SPEEDS[MASSIVE] * speed_unit / 1000, abs=1e-8)
    if ending == "gro":
        assert got["edges"] == pytest.approx(np.array([[20, 0, 0], [-3, 21, 0], [2, 4, 22]]))
    else:
        assert cell_of(got["edges"]) == pytest.approx(CELL)


def test_the_line_after_an_inpcrds_positions_is_its_box():
    lines = (SAMPLES / "water.rst7").read_text().splitlines()
    Path("start").write_text("\r\n".join([*lines[:5], lines[-1], "", ""]))
    start_from("start")
    assert not state()["velocity"].any()
    assert cell_of(state()["edges"]) == pytest.approx(CELL)


@pytest.mark.parametrize(
    ("ending", "spoil", "message"),
    [
        ("rst7", lambda text: text.replace(b"    5 ", b"    6 "), r"start:2: .*6 atoms, but the topology has 5"),
        ("rst7", lambda text: b"\n".join(text.split(b"\n")[:6]), r"start:6: .*no box"),
        ("rst7", lambda text: text.replace(b"-105.5000000", b"*" * 12), r"start:5: columns 1-12"),
        ("ncrst", lambda text: text[:-9], "cut short"),
        ("ncrst", lambda text: text.replace(b"AMBERRESTART", b"AMBER       "), "no AMBER restart"),
        ("pdb", lambda text: text * 2, r"start:9: a second model"),
        ("pdb", lambda text: re.sub(rb".*EPW.*\n", b"", text), r"4 atoms, but .* extra points \(`ambpdb -ep`"),
        ("pdb", lambda text: text.replace(b" O  ", b" H  "), r"start:2: atom 1 is H of WAT here, but O of WAT 1"),
        ("gro", lambda text: text.replace(b"  Na+    5", b"   CL    5"), r"start:7: atom 5 is CL"),
        ("gro", lambda text: text * 2, r"start:9: .*one frame"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(ending, spoil, message):
    Path("start").write_bytes(spoil((SAMPLES / f"water.{ending}").read_bytes()))
    assert re.search(message, start_from("start", status=2).stderr)


def test_other_programs_names_for_the_same_atoms_pass():
    text = (SAMPLES / "water.gro").read_text()
    for k, other in enumerate(["OW", "H2", "1HW", "MW", "SOD"]):
        text = text.replace(f"{ATOMS[k]:>5}{k + 1:5}", f"{other:>5}{k + 1:5}")
    assert "SOD" in text
    Path("start").write_text(text)
    assert start_from("start").stderr == ""


@pytest.mark.parametrize("ending", ["rst7", "ncrst", "pdb", "gro"])
def test_coordinates_alone_ask_for_a_topology(ending):
    write_input(f'units = "real"; system = {{ file = "{SAMPLES}/water.{ending}"; }}; run = {{ steps = 0; }};')
    assert "`system.topology`" in mdrun(status=2).stderr


@pytest.mark.parametrize(("ending", "tolerance"), [("pdb", 1e-3), ("gro", 6e-3), ("rst7", 1e-5)])
def test_a_final_file_opens_in_mdanalysis_and_starts_a_run(ending, tolerance):
    # The water's second hydrogen is given one box away.
    text = (SAMPLES / "water.rst7").read_text()
    Path("start").write_text(text.replace("   0.7600000", "  20.7600000"))
    start_from("start", f'output.final="final.{ending}"', "run.steps=4")
    expected, path = state(), f"out/final.{ending}"
    if ending == "rst7":
        atoms = MDAnalysis.Universe.empty(5).load_new(path, format="INPCRD").atoms
    else:
        atoms = MDAnalysis.Universe(path).atoms
        assert list(atoms.names) == ATOMS
        assert list(atoms.resnames) == ["WAT"] * 4 + ["Na+"]
        assert list(atoms.resids) == [1] * 4 + [2]
    assert_same_but_for_images(atoms.positions, expected["position"], expected["edges"], tolerance)
    assert np.ptp(atoms.positions[:4], axis=0).max() < 2
    assert (abs(atoms.positions[4] @ np.linalg.inv(expected["edges"]) - 0.5) < 0.5).all()

    start_from(path, out="next")
    got = state("next")
    assert got["position"][MASSIVE] == pytest.approx(atoms.positions[MASSIVE], abs=1e-5)
    assert cell_of(got["edges"]) == pytest.approx(CELL, abs=1e-3)
    assert got["velocity"] == pytest.approx(expected["velocity"] * (ending != "pdb"), abs=1e-6)


@pytest.mark.parametrize("source", ["out", "out/checkpoint.h5"])
def test_convert_writes_what_the_run_does(source):
    mdrun(sets=['output.final="final.pdb"', "output.trajectory.every=1"])
    call([MDRUN.with_name("mdtool"), "convert", source, "converted.pdb"])
    got, expected = (MDAnalysis.Universe(path).atoms for path in ("converted.pdb", "out/final.pdb"))
    assert list(got.names) == ATOMS
    assert list(got.elements) == ["O", "H", "H", "", "Na"]
    assert got.positions == pytest.approx(expected.positions, abs=2e-3)


def test_names_go_on_beyond_the_columns_of_their_numbers():
    write_topology(last_residue="ALA")
    copies = 28 * 27 * 27
    mdrun(sets=["system.replicate=[28, 27, 27]", "output.trajectory.every=1", 'output.final="final.pdb"'])
    call([MDRUN.with_name("mdtool"), "convert", "out", "final.gro"])
    universe = MDAnalysis.Universe("out/topology.psf", "out/trajectory.h5md")
    assert np.array_equal(universe.select_atoms("protein").indices, np.arange(copies) * 5 + 4)
    assert len(universe.select_atoms("resname WAT")) == 4 * copies > 80000
    assert np.array_equal(universe.residues.resids, np.arange(2 * copies) + 1)
    last_pdb, last_gro = (
        Path("out/final.pdb").read_text().splitlines()[-2],
        Path("final.gro").read_text().splitlines()[-2],
    )
    assert last_pdb.startswith("ATOM   2060 Na+  ALA   824    ")
    assert last_gro.startswith("40824ALA    Na+ 2060")


def test_particles_without_names_get_those_of_their_species():
    write_input("""units = "metal";
        system = { lattice = { kind = "fcc"; constant = 3.6; cells = [2, 2, 2]; }; temperature = 300; };
        species = ( { name = "Cu"; } ); run = { steps = 0; }; output = { final = "final.gro"; };""")
    mdrun()
    atoms = MDAnalysis.Universe("out/final.gro").atoms
    assert set(atoms.names) == set(atoms.resnames) == {"Cu"}
    assert atoms.velocities == pytest.approx(state()["velocity"], abs=1e-3)
    assert atoms.dimensions == pytest.approx([7.2] * 3 + [90] * 3)
    assert "`real` or `metal`" in mdrun(sets=['units="lj"', "species.[0].mass=1"], out="lj", status=2).stderr
    assert "no room" in mdrun(sets=["system.lattice.constant=1e5"], out="wide", status=2).stderr
    assert not Path("lj").exists()


@pytest.mark.parametrize(
    ("conditions", "ids"),
    [
        ('residues = "Na+";', [5, 10]),
        ('atoms = ["H1", "H2"]; molecules = [3, 4];', [7, 8]),
        ('residues = "WAT"; molecules = [1, 3]; atoms = ["O", "Na+"];', [1, 6]),
        ("molecules = [1, 3]; invert = true;", [10]),
    ],
)
def test_a_group_selects_by_names_and_molecules(conditions, ids):
    group = f'groups={{ name = "g"; {conditions} }}'
    mdrun(sets=["system.replicate=[2, 1, 1]", group, 'output.trajectory={ every = 1; group = "g"; }'])
    assert frames()["id"].tolist() == ids


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ('residues = ["WAT", "NA+"];', "did you mean `Na+`"),
        ('atoms = "CA";', "use one of: O, H1, H2, EPW, Na+"),
        ("invert = true;", "leaves none"),
    ],
)
def test_a_group_that_misses_is_refused(conditions, message):
    assert message in mdrun(sets=[f'groups={{ name = "g"; {conditions} }}'], status=2).stderr


def test_ns_per_day_is_the_dynamics_time_over_its_seconds():
    printed = mdrun(
        sets=["run=({ minimize = { force_tolerance = 1; }; }, { steps = 20; dt = 0.5; }, { steps = 20; dt = 0.25; })"]
    )
    minimum, *dynamics = summary()["stages"]
    assert "ns_per_day" not in minimum
    assert dynamics[0]["ns_per_day"] == pytest.approx(10e-6 * 86400 / dynamics[0]["loop_seconds"], rel=1e-4)
    expected = 15e-6 * 86400 / sum(stage["loop_seconds"] for stage in dynamics)
    assert summary()["ns_per_day"] == pytest.approx(expected, rel=1e-4)
    assert float(re.search(r"(\S+) ns/day", printed.stdout)[1]) == pytest.approx(expected, rel=1e-3)
    assert "ns/day" not in mdrun(sets=['units="metal"', "run={ steps = 2; dt = 0.0005; }"], out="metal").stdout
