"""rdf, msd, chains, rmsd, dielectric and tension know molecules, also where the box cuts them."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, frames, mdrun, thermo, write_input
from mdtool_harness import block_error, curve, findings, mdtool, refusal, save

SIDE = 7


def open_universe():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return pytest.importorskip("MDAnalysis").Universe("out/topology.psf", "out/trajectory.h5md")


def unwrapped():
    stored = frames()
    return stored["position/value"] + stored["image/value"] @ stored["box/edges/value"]


def run_chains(lengths, *sets, steps=200, every=20, ring=False, charge=0):
    """Chains of springs that pass through each other, wrapped into the box and with no image flags. The first bead of
    each is a heavier species, and has the opposite of the second's charge."""
    random, atoms, bonds = np.random.default_rng(4), [], []
    for molecule, length in enumerate(lengths, 1):
        places = random.uniform(0, SIDE, 3) + np.cumsum(random.normal(size=(length, 3)) * 0.4, axis=0)
        first = len(atoms) + 1
        for k, place in enumerate(places % SIDE):
            q = charge * (-1) ** k * (k < 2)
            atoms.append(f"{first + k} {molecule} {1 + (k > 0)} {q} {' '.join(map(str, place))}\n")
        bonds += [(first + k, first + (k + 1) % length) for k in range(length - (not ring))]
    write_input(
        f"chains\n\n{len(atoms)} atoms\n2 atom types\n{len(bonds)} bonds\n1 bond types\n"
        + "".join(f"0 {SIDE} {x}lo {x}hi\n" for x in "xyz")
        + f"\nMasses\n\n1 3\n2 1\n\nAtoms # full\n\n{''.join(atoms)}\nBonds\n\n"
        + "".join(f"{k} 1 {a} {b}\n" for k, (a, b) in enumerate(bonds, 1)),
        "in.data",
    )
    write_input(f"""units = "lj"; system = {{ file = "in.data"; temperature = 1; }};
species = ( {{ name = "A"; }}, {{ name = "Z"; }} );
pair = {{ style = "lj"; cutoff = 0.5; mix = "arithmetic"; coeffs = (
    {{ between = ["A", "A"]; epsilon = 0; sigma = 1; }}, {{ between = ["Z", "Z"]; epsilon = 0; sigma = 1; }} ); }};
bonds = {{ style = "harmonic"; coeffs = {{ type = 1; k = 10; r0 = 0; }}; }};
run = {{ steps = {steps}; dt = 0.05; thermostat = {{ kind = "langevin"; temperature = 1; tau = 1; }}; }};
output = {{ trajectory = {{ every = {every}; }}; }};
""")
    mdrun("--overwrite", sets=sets)


BOND_SQUARED = 3 / (2 * 10)  # 3 kT over the spring constant.
BAROSTAT = 'run.barostat={ kind = "c-rescale"; pressure = 0.06; tau = 20; compressibility = 1; }'


def test_rdf_leaves_out_small_molecules_as_mdanalysis_does():
    run_chains([5] * 30)
    universe = open_universe()
    from MDAnalysis.analysis.rdf import InterRDF

    a, z = universe.select_atoms("name A"), universe.select_atoms("name Z")
    options = ["--max", 3, "--bins", 12]
    ours = curve("rdf", *options)
    ours["between"] = curve("rdf", *options, "--between", "Z,A")["g"]
    ours["all"] = curve("rdf", *options, "--all-pairs")["A-Z"]
    cases = {"g": (universe.atoms, universe.atoms, (5, 5)), "Z-Z": (z, z, (4, 4)), "between": (a, z, (1, 4))}
    for name, (first, second, block) in (cases | {"all": (a, z, None)}).items():
        theirs = InterRDF(first, second, nbins=12, range=(0, 3), exclusion_block=block).run().results
        assert ours[name] == pytest.approx(theirs.rdf, rel=2e-3), name
    assert "no species or element `Q`" in refusal("rdf", "--between", "A,Q")

    Path("out/checkpoint.h5").unlink()
    assert "bonds are in out/checkpoint.h5" in refusal("rdf")


def test_rdf_counts_pairs_more_than_three_bonds_apart_in_a_long_chain():
    run_chains([40] * 2)
    places, index = unwrapped(), np.arange(80)
    apart = places[:, :, None] - places[:, None]
    distance = np.linalg.norm(apart - SIDE * np.round(apart / SIDE), axis=-1)
    counts = (abs(index - index[:, None]) > 3) | (index // 40 != index[:, None] // 40)
    counts &= (index % 40 > 0) & (index[:, None] % 40 > 0)
    got = curve("rdf", "--between", "Z,Z", "--max", 1, "--coordination")
    assert list(got) == ["r", "g", "n_Z-Z", "error_g", "error_n_Z-Z"]
    assert got["n_Z-Z"][-1] == pytest.approx(np.sum(distance[:, counts] < 1) / (78 * len(places)), rel=1e-3)


def test_centres_diffuse_as_einstein_says():
    run_chains([4] * 100 + [1] * 100, steps=4000, every=40)
    got = findings("msd", "--molecules", "--max", 60)
    for kind, mass in (("A_1Z_3", 6), ("A", 3)):
        assert got[f"diffusion_{kind}"]["value"] == pytest.approx(1 / mass, abs=4 * got[f"diffusion_{kind}"]["error"])
    centres = np.average(unwrapped()[:, :400].reshape(-1, 100, 4, 3), axis=2, weights=[3, 1, 1, 1])
    one_frame = np.mean(np.sum(np.diff(centres, axis=0) ** 2, axis=-1))
    assert curve("msd", "--molecules", "--keep-drift")["A_1Z_3"][1] == pytest.approx(one_frame, rel=1e-4)


def test_gaussian_chains_have_their_ideal_size_under_a_barostat():
    run_chains([6] * 20, BAROSTAT, steps=4000)
    assert np.ptp(thermo()["volume"]) > 0.01 * SIDE**3
    got = findings("chains", "--from", 20)["end_to_end"]
    assert got["error"] < 0.01 and got["value"] == pytest.approx(np.sqrt(5 * BOND_SQUARED), abs=4 * got["error"])

    universe, ours = open_universe(), curve("chains", "--plot", "chains.svg")
    for row in (0, -1):
        universe.trajectory[row]
        universe.atoms.unwrap()
        squares = [chain.radius_of_gyration() ** 2 for chain in universe.atoms.fragments]
        assert ours["radius_of_gyration"][row] == pytest.approx(np.sqrt(np.mean(squares)), rel=1e-5)


def test_rings_have_no_ends_and_each_kind_has_its_row():
    run_chains([4] * 3 + [6] * 3, ring=True)
    assert list(curve("chains")) == ["time", "radius_of_gyration_A_1Z_3", "radius_of_gyration_A_1Z_5"]


def test_a_part_of_a_molecule_has_no_centre():
    run_chains([4] * 5, 'groups={ name = "heads"; species = "A"; }', "output.trajectory.group=heads")
    assert "only 1 of the 4 particles" in refusal("msd", "--molecules")


def test_rmsd_and_fluctuations_agree_with_mdanalysis():
    run_chains([3] * 4 + [40], 'groups={ name = "most"; ids = [4, 52]; }', "output.trajectory.group=most")
    from MDAnalysis.analysis.align import rotation_matrix

    places = unwrapped()[:, -40:]
    places -= places.mean(axis=1, keepdims=True)
    fits = [rotation_matrix(frame, places[0]) for frame in places]
    assert curve("rmsd")["rmsd"] == pytest.approx([rmsd for _, rmsd in fits], abs=1e-4)
    turned = np.array([frame @ rotation.T for frame, (rotation, _) in zip(places, fits)])
    got = curve("rmsd", "--by-residue", "--plot", "rmsf.svg")
    assert got["residue"].tolist() == list(range(13, 53))
    assert got["rmsf"] == pytest.approx(np.sqrt(turned.var(axis=0).sum(axis=1)), abs=1e-4)
    squares = ((turned - turned.mean(axis=0)) ** 2).sum(axis=2)
    assert got["error_rmsf"] == pytest.approx(block_error(squares) / (2 * got["rmsf"]), abs=1e-4)
    assert 'class="errors"' in Path("rmsf.svg").read_text()
    assert np.isnan(curve("rmsd", "--by-residue", "--frames", ":7")["error_rmsf"]).all()


def test_the_chains_of_a_complex_are_fitted_in_one_image():
    run_chains([40] * 3 + [2] * 3, steps=20, every=10)
    from MDAnalysis.analysis.rms import rmsd

    chains = unwrapped()[:, :120].reshape(-1, 3, 40, 3)[:, :, 1:]
    before = chains.copy()
    for k in (1, 2):
        apart = chains[:, :k].mean(axis=(1, 2)) - chains[:, k].mean(axis=1)
        chains[:, k] += SIDE * np.round(apart / SIDE)[:, None]
    assert (chains != before).any()
    expected = [rmsd(frame.reshape(-1, 3), chains[0].reshape(-1, 3), superposition=True) for frame in chains]
    assert curve("rmsd", "--atoms", "Z")["rmsd"] == pytest.approx(expected, abs=1e-4)
    assert "no atom `CB`" in refusal("rmsd", "--atoms", "Z,CB")


def test_weak_dipoles_have_debyes_permittivity_and_ions_add_nothing():
    weak = 'coulomb={ method = "dsf"; cutoff = 0.5; alpha = 0; }'
    run_chains([2] * 60 + [1] * 4, weak, steps=8000, every=10, charge=0.1)
    got = findings("dielectric", "--plot", "plot.svg")["dielectric"]
    susceptibility = 4 * np.pi * 60 * 0.1**2 * BOND_SQUARED / (3 * SIDE**3)
    assert got["error"] < 0.06 * susceptibility
    assert got["value"] - 1 == pytest.approx(susceptibility, abs=4 * got["error"])
    assert "too short" in refusal("dielectric", "--to", 10)


def test_a_frozen_axis_does_not_dilute_the_permittivity():
    weak = 'coulomb={ method = "dsf"; cutoff = 0.5; alpha = 0; }'
    run_chains(
        [2] * 60, weak, 'groups={ name = "held"; ids = [1, 120]; frozen = "z"; }', steps=8000, every=10, charge=0.1
    )
    got = findings("dielectric")["dielectric"]
    assert got["value"] - 1 == pytest.approx(4 * np.pi * 60 * 0.1**2 * BOND_SQUARED / (3 * SIDE**3), rel=0.15)
    assert "2 axes (xy)" in got["remark"]


def test_virtual_sites_carry_their_charge_and_are_no_atoms():
    write_input((ROOT / "examples/water/tip4p.cfg").read_text())
    stage = 'run={ steps = 40; dt = 1; thermostat = { kind = "langevin"; temperature = 300; tau = 50; }; }'
    sets = ["system.replicate=[1, 1, 1]", "pair.cutoff=6", "coulomb.cutoff=6", "output.trajectory.every=4", stage]
    mdrun(sets=[f"system.file={ROOT / 'examples/water/water.data'}", "output.thermo.every=4", *sets])
    g = curve("rdf", "--max", 1.1, "--bins", 11)
    assert list(g)[:6] == ["r", "g", "O-O", "O-H", "H-H", "error_g"] and not g["g"].any()
    assert list(curve("msd", "--molecules")) == ["time", "msd", "H2O"]

    dipole = np.einsum("fkx,k->fx", unwrapped(), frames()["charge"]) * 1e-10 * 1.602176634e-19
    rows = thermo()
    expected = dipole.var(axis=0).sum() / (3 * 8.8541878e-12 * rows["volume"][0] * 1e-30 * 1.380649e-23)
    # The curve allows for the error of the mean, which with so few frames is that of independent ones.
    expected *= (1 + 1 / (len(dipole) - 1)) / rows["temperature"].mean()
    assert curve("dielectric", "--from", 0)["dielectric"][-1] - 1 == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("axis", [0, 2])
def test_tension_finds_the_slab_and_is_in_si_units(axis):
    lengths = np.where(np.arange(3) == axis, 60, 20)
    places = np.random.default_rng(1).uniform(0, 20, (300, 3))
    write_input(
        f'300\nLattice="{" ".join(map(str, np.diag(lengths).ravel()))}"\n'
        + "".join(f"Ar {x} {y} {z}\n" for x, y, z in places),
        "in.xyz",
    )
    write_input('units = "metal"; system = { file = "in.xyz"; }; run = { steps = 0; dt = 1; };')
    mdrun()
    steps, noise = np.arange(2000), np.random.default_rng(3).normal(size=(6, 2000)) * 20
    pressures = noise + np.array([5 if k == axis else -45 for k in range(3)] + [9, 9, 9])[:, None]
    names = ["pxx", "pyy", "pzz", "pxy", "pxz", "pyz"]
    save("thermo.csv", {"step": steps, "time": steps, "volume": 24000, **dict(zip(names, pressures))})
    got = findings("tension", "--from", 0, "--plot", "plot.svg")["tension"]
    assert got["unit"] == "mN/m" and got["remark"].endswith("xyz"[axis]) and got["error"] < 0.3
    assert got["value"] == pytest.approx(1000 * 50e5 * 60e-10 / 2, abs=4 * got["error"])


def test_a_bulk_has_no_tension():
    run_chains([1] * 200 + [2])
    assert "no surface" in refusal("tension")
    assert "no chains" in mdtool("analyze", "chains", "out", status=2).stderr
