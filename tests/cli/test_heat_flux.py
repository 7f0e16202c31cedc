"""The heat flux and the profiles, against LAMMPS and against what they are defined to be."""

from pathlib import Path

import numpy as np
import pytest
from harness import frames, mdrun, table, thermo, write_input
from inputs import DSF, GROUPS, RIGID, chains, liquid, stage, thermostat, write_chains
from lammps_peer import ARGON, POTENTIALS, assert_close, lammps, write_twin
from nep_model import Model, jumble

MV2 = 1.0364269e-4  # eV in u Å²/ps²
FIELDS = 'fields = ["position", "image", "velocity", "energy"];'


def heat_flux(folder="out"):
    rows = table("heat_flux.csv", folder)
    return np.transpose([rows["jx"], rows["jy"], rows["jz"]])


@pytest.mark.parametrize("units", ARGON)
def test_the_flux_and_the_profile_of_a_mixture_are_those_of_lammps(units):
    theirs = lammps(
        ARGON[units],
        """fix nve all nve\ncompute ke all ke/atom\ncompute pe all pe/atom\ncompute w all stress/atom NULL virial
compute j all heat/flux ke pe w\ncompute bins all chunk/atom bin/1d y lower 0.2 units reduced
fix profile all ave/chunk 10 6 60 bins density/number density/mass file profile format " %.10g"\n""",
        **{f"j{axis}": f"c_j[{k}]" for k, axis in enumerate("xyz", 1)},
    )
    write_twin(ARGON[units], "", output='heat_flux = { every = 10; }; profile = { every = 60; axis = "y"; bins = 5; };')
    mdrun()
    assert_close(heat_flux(), np.transpose([theirs[f"j{axis}"] for axis in "xyz"]), 1e-3)
    ours, (number, density) = table("profile.csv")[-5:], np.loadtxt("profile", skiprows=4)[:, 3:].T
    assert_close(ours["number"], number, 1e-5)
    assert_close(ours["density"], density, 1e-5)


TERMS = {
    "eam-alloy": (["Cu", "Ni"], 2.5, '{ style = "eam"; file = "CuNi.eam.alloy"; }'),
    "eam-fs": (["Cu", "Zr"], 2.9, '{ style = "eam"; file = "CuZr_mm.eam.fs"; }'),
    "stillinger-weber": (["Si"], 2.6, '{ style = "stillinger-weber"; file = "Si.sw"; }'),
    "tersoff": (["Si", "C"], 2.1, '{ style = "tersoff"; file = "SiC.tersoff"; }'),
    "nep": (["Si", "C"], 2.5, '{ style = "nep"; file = "nep.txt"; }'),
    "hybrid": (
        ["Cu", "Si"],
        2.5,
        """{ style = "eam"; file = "Cu_u3.eam"; species = ["Cu"]; },
           { style = "tersoff"; file = "Si.tersoff"; species = ["Si"]; }, { style = "zbl"; inner = 2; cutoff = 3; }""",
    ),
}


def write_cluster(name, steps, turn=None):
    """27 atoms far from their images. They lie across the faces of a tilted box."""
    if name != "nep" and not POTENTIALS.exists():
        pytest.skip("LAMMPS's potential files are not installed")
    elements, spacing, terms = TERMS[name]
    cluster = jumble(elements, (3, 3, 3), spacing, noise=0.15)
    cluster.positions -= 3
    cluster.edges = np.array([[25, 0, 0], [4, 25, 0], [-3, 5, 25]]) @ (np.eye(3) if turn is None else turn)
    cluster.write()
    if name == "nep":
        Model(zbl=(1, 2.4)).write()
    write_input(f"""units = "metal"; system = {{ file = "start.xyz"; temperature = 1000; }}; pair = ( {terms} );
run = {{ steps = {steps}; dt = 0.0002; }};
output = {{ heat_flux = {{ every = 1; }}; final = "final.xyz"; trajectory = {{ every = {steps}; {FIELDS} }}; }};""")
    return cluster


def assert_flux_moves_the_centre_of_energy(mv2, dt):
    found = frames()
    energy = found["energy/value"] + mv2 / 2 * found["mass"] * (found["velocity/value"] ** 2).sum(axis=2)
    position = found["position/value"] + found["image/value"] @ found["box/edges/value"]
    moment = np.einsum("fn,fna->fa", energy, position)
    assert_close((heat_flux()[1:] + heat_flux()[:-1]).sum(axis=0) * dt / 2, moment[-1] - moment[0], 5e-3)


@pytest.mark.parametrize("name", TERMS)
def test_the_flux_of_a_cluster_is_the_rate_at_which_its_energy_moves(name):
    write_cluster(name, 200)
    mdrun()
    assert_flux_moves_the_centre_of_energy(MV2, 0.0002)


def test_so_it_is_for_charged_chains():
    write_chains()
    write_input(chains(DSF))
    sets = [f'{kind}={{ style = "none"; }}' for kind in ("angles", "dihedrals", "impropers")]
    Path("chains.data").write_text(Path("chains.data").read_text().replace("0 7.5 ", "-20 30 "))
    sets += ["bonds.coeffs={ type = 1; k = 2; r0 = 1; }", "pair.shift=force", "run.dt=0.0005"]
    mdrun(sets=[*sets, "output.heat_flux.every=1", f"output.trajectory={{ every = 200; {FIELDS} }}"])
    assert_flux_moves_the_centre_of_energy(1, 0.0005)


def test_the_flux_of_nep_is_that_of_numpy_in_a_turned_box():
    cluster = write_cluster("nep", 0, np.linalg.qr(np.random.default_rng(2).normal(size=(3, 3)))[0])
    mdrun()
    energies, _, virials = Model(zbl=(1, 2.4)).evaluate(cluster)
    columns = np.loadtxt("out/final.xyz", skiprows=2, usecols=[5, 6, 7, 11])
    v, mass = columns[:, :3], columns[:, 3]
    expected = (energies + MV2 / 2 * mass * (v**2).sum(axis=1)) @ v + np.einsum("nab,nb->a", virials, v)
    assert_close(heat_flux()[0], expected, 1e-3)


def test_a_profile_is_the_average_of_its_samples_without_their_flow():
    flow = 'external = { name = "wind"; energy = "-3*sin(z)*dx"; };'
    write_input(liquid(stage(flow), extra=GROUPS))
    mdrun(sets=['output.profile={ every = 100; sample = 20; axis = "z"; bins = 3; }'])
    found, rows = frames(), table("profile.csv")[-3:]
    z, v = found["position/value"][6:, :, 2], found["velocity/value"][6:]
    side = found["box/edges/value"][0, 2, 2]
    for k, row in enumerate(rows):
        inside = (3 * z / side).astype(int) == k
        mobile = v[inside & (found["id"] > 64)]
        assert row["position"] == pytest.approx((k + 0.5) * side / 3)
        assert row["number"] == pytest.approx(inside.sum() / 5 / (side**3 / 3))
        assert [row["vx"], row["vy"], row["vz"]] == pytest.approx(mobile.mean(axis=0), abs=1e-5)
        assert row["temperature"] == pytest.approx(mobile.var(axis=0, ddof=1).mean(), rel=5e-3)


def test_the_profile_of_rigid_molecules_has_their_temperature():
    write_chains()
    write_input(chains(DSF, RIGID, thermostat("langevin")))
    mdrun(sets=['output.profile={ every = 200; axis = "x"; bins = 1; }'])
    assert table("profile.csv")["temperature"][-1] == pytest.approx(thermo()["temperature"][1:].mean(), rel=0.01)
