"""What LAMMPS, ASE and MDAnalysis find in the structures and movies that we write."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import call, datasets, final, frames, mdrun, thermo, write_input
from mdtool_harness import mdtool

from inputs import argon, chains, from_file, liquid, write_chains, write_xyz

pytestmark = pytest.mark.filterwarnings("ignore")
needs_lammps = pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
ALL_FIELDS = 'output.trajectory.fields=["position", "image", "velocity", "force", "energy", "stress"]'
TURNED = np.array([[0, 3.6, 3.7], [3.6, 0, 3.9], [3.8, 3.5, 0]])


@pytest.mark.parametrize(("units", "electronvolts"), [("metal", 1), ("real", 1 / 23.060549), ("lj", 1)])
def test_ase_finds_the_kinetic_energy(units, electronvolts):
    ase_io = pytest.importorskip("ase.io")
    write_input(argon(units))
    mdrun(sets=["run.steps=20"])
    mdtool("convert", "out", "movie.xyz")
    for name in ("out/final.xyz", "movie.xyz"):
        atoms = ase_io.read(name)
        assert atoms.get_kinetic_energy() == pytest.approx(thermo()["kinetic"][-1] * electronvolts, rel=1e-5)
        assert atoms.arrays["velo"] == pytest.approx(atoms.arrays["vel"])


def test_a_plain_xyz_reader_finds_the_positions():
    analysis = pytest.importorskip("MDAnalysis")
    write_input(liquid())
    mdrun(sets=["run.steps=5"])
    positions = datasets("out/checkpoint.h5", "particles")["position"]
    assert analysis.Universe("out/final.xyz").atoms.positions == pytest.approx(positions, abs=1e-5)


@pytest.mark.parametrize("case", ["turned", "metal"])
def test_a_converted_frame_adds_up_to_the_row_of_thermo(case):
    ase_io = pytest.importorskip("ase.io")
    write_xyz("start.xyz", TURNED)
    write_input(from_file("start.xyz") if case == "turned" else argon("metal"))
    mdrun(sets=["run.steps=20", ALL_FIELDS])
    mdtool("convert", "out", "movie.xyz")
    atoms, row = ase_io.read("movie.xyz"), thermo()[-1]
    assert (atoms.info["step"], atoms.info["time"]) == (20, pytest.approx(row["time"]))
    assert atoms.positions + atoms.arrays["image"] @ atoms.cell == pytest.approx(final()[0], abs=1e-4)
    assert atoms.get_forces() == pytest.approx(final()[2], abs=1e-5 * abs(final()[2]).max())
    assert atoms.get_potential_energies().sum() == pytest.approx(row["potential"], rel=1e-5)
    pressure = -atoms.calc.results["stresses"].sum(axis=0) / row["volume"] * (1.6021765e6 if case == "metal" else 1)
    expected = [row[f"p{axes}"] for axes in ("xx", "yy", "zz", "yz", "xz", "xy")]
    assert pressure == pytest.approx(expected, abs=1e-4 * np.abs(expected).max())


def test_a_dump_holds_the_trajectory_s_fields():
    write_xyz("start.xyz", TURNED)
    write_input(from_file("start.xyz"))
    mdrun(sets=["run.steps=20", ALL_FIELDS])
    mdtool("convert", "out", "last.lammpstrj", "--frames", "1:")
    heading, *lines = Path("last.lammpstrj").read_text().splitlines()[8:]
    dump = dict(zip(heading.split()[2:], np.array([line.split() for line in lines]).T))
    stress = " ".join(f"c_stress[{k}]" for k in range(1, 7))
    for field, names in {"force": "fx fy fz", "image": "ix iy iz", "energy": "c_energy", "stress": stress}.items():
        got, stored = np.array([dump[name] for name in names.split()], float).T, frames()[f"{field}/value"][-1]
        assert got.squeeze() == pytest.approx(stored, abs=1e-5 * abs(stored).max()), field


def test_molecules_and_charges_survive_from_an_output_folder():
    ase_io = pytest.importorskip("ase.io")
    write_chains()
    write_input(chains())
    mdrun(sets=["run.steps=20", "output.final=final.data"])
    for name in ("last.data", "movie.xyz", "movie.lammpstrj"):
        assert "warning" not in mdtool("convert", "out", name).stderr
    converted, written = (Path(name).read_text() for name in ("last.data", "out/final.data"))
    assert converted.split("\nBonds\n")[1] == written.split("\nBonds\n")[1]
    assert converted.split("\nAtoms")[0] == written.split("\nAtoms")[0]
    atoms = ase_io.read("movie.xyz")
    assert list(atoms.arrays["molecule"]) == [k // 4 + 1 for k in range(len(atoms))]
    assert ase_io.read("movie.lammpstrj", format="lammps-dump-text").positions == pytest.approx(atoms.positions)
    assert Path("movie.lammpstrj").read_text().endswith(f" 1 -0.5 {len(atoms) // 4}\n")


def test_a_checkpoint_keeps_its_step_and_time():
    write_input(liquid())
    mdrun(sets=["run.steps=7"])
    mdtool("convert", "out/checkpoint.h5", "last.xyz")
    assert " step=7 time=0.035\n" in Path("last.xyz").read_text()


@pytest.mark.parametrize(("units", "dalton"), [("metal", 1), ("si", 1.660539e-27)])
def test_a_data_file_gives_elements_their_standard_masses(units, dalton):
    Path("in.xyz").write_text('2\nLattice="4 0 0 0 4 0 0 0 4"\nMg 0 0 0\nO 2 2 2\n')
    mdtool("convert", "in.xyz", "made.data", "--units", units)
    mdtool("convert", "made.data", "back.xyz")
    back = [line.split() for line in Path("back.xyz").read_text().splitlines()[2:]]
    assert [(row[0], row[4]) for row in back] == [("Mg", "Mg"), ("O", "O")]
    assert [float(row[8]) / dalton for row in back] == pytest.approx([24.305, 15.999])


def test_unknown_masses_are_not_made_up():
    Path("in.xyz").write_text('2\nLattice="4 0 0 0 4 0 0 0 4"\nMg 0 0 0\nbead 2 2 2\n')
    assert "has no Masses" in mdtool("convert", "in.xyz", "made.data").stderr
    assert "Masses" not in Path("made.data").read_text()
    assert "# Type 2 is bead\n" in Path("made.data").read_text()


@needs_lammps
@pytest.mark.parametrize(
    ("edges", "boundary"),
    [
        ([[5, 0, 0], [4, 5, 0], [-9, 8.5, 5]], "ppp"),
        ([[5.1, 0, 0], [2.55, 4.7, 0], [-2.55, 2.35, 5]], "ppp"),
        (5 * np.eye(3), "sfm"),
        ([[5, 0, 0], [4, 5, 0], [2, 2, 5]], "ppf"),
        ([[5, 0, 0], [4, 5, 0], [-2, 4, 5]], "fpp"),
        (TURNED, "pfp"),
    ],
)
def test_lammps_finds_the_energy_in_any_box(edges, boundary):
    # The grid reaches beyond the faces that are not periodic.
    fractions = (np.indices((4, 4, 4)).reshape(3, -1).T + np.random.default_rng(1).uniform(0.45, 0.55, (64, 3))) / 4
    periodic = np.array([kind == "p" for kind in boundary])
    positions = np.where(periodic, fractions + 2, 1.5 * fractions - 0.25) @ edges + 0.7
    lattice, pbc = " ".join(map(str, np.ravel(edges))), " ".join("FT"[int(flag)] for flag in periodic)
    atoms = "".join(f"Ar {x} {y} {z}\n" for x, y, z in positions)
    Path("start.xyz").write_text(f'64\nLattice="{lattice}" Origin="0.7 0.7 0.7" pbc="{pbc}"\n{atoms}')
    write_input(from_file("start.xyz"))
    mdrun(sets=["run.steps=0", "output.final=final.data"])
    Path("in.lmp").write_text(f"""boundary {" ".join(boundary)}
pair_style lj/cut 2.5
read_data out/final.data
pair_coeff 1 1 1 1
thermo_modify norm no
run 0
print $(pe) file energy
""")
    call(["lmp", "-in", "in.lmp", "-log", "none"])
    assert np.loadtxt("energy") == pytest.approx(thermo()["potential"][0], rel=1e-4)


def minimize(steps):
    return f"{{ minimize = {{ force_tolerance = 0; max_steps = {steps}; }}; }}"


def dynamics(steps, dt=0.004):
    return f"{{ steps = {steps}; dt = {dt}; temperature = 1; }}"


def run_stages(*stages):
    write_xyz("start.xyz", 5 * np.eye(3))
    write_input(from_file("start.xyz", f"( {', '.join(stages)} )"))
    mdrun(sets=["output.trajectory.every=10"])


@pytest.mark.parametrize(
    ("stages", "options", "steps"),
    [
        ([minimize(20), dynamics(30)], [], [20, 30, 40, 50]),
        ([minimize(17), dynamics(33)], [], [20, 30, 40, 50]),
        ([minimize(3), dynamics(27)], [], [10, 20, 30]),
        ([dynamics(20), minimize(20), dynamics(20)], [], [0, 10, 20, 50, 60]),
        ([minimize(14), dynamics(30)], [], [20, 30, 40]),
        ([dynamics(25), minimize(20)], [], [0, 10, 20]),
        ([dynamics(20, 0.00137), dynamics(30)], ["--stage", 2], [30, 40, 50]),
        ([minimize(10), dynamics(20)], ["--frames", "3:"], [30]),
    ],
)
def test_every_frame_of_a_dcd_has_its_time(stages, options, steps):
    analysis = pytest.importorskip("MDAnalysis")
    run_stages(*stages)
    mdtool("convert", "out", "movie.dcd", *options)
    movie, stored = analysis.Universe("out/topology.psf", "movie.dcd").trajectory, frames()
    assert len(movie) == len(steps)
    for frame, step in zip(movie, steps):
        assert frame.time == pytest.approx(stored["position/time"][step // 10], abs=1e-7)
        assert frame.positions == pytest.approx(stored["position/value"][step // 10], abs=1e-5)


def test_a_dcd_cannot_span_two_time_steps():
    run_stages(dynamics(20, 0.002), dynamics(20))
    assert "--stage" in mdtool("convert", "out", "movie.dcd", status=2).stderr
    assert not Path("movie.dcd").exists()
