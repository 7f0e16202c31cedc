"""The analyses count only the axes that a sample has: not frozen ones, and not those that walls close."""

from pathlib import Path

import numpy as np
import pytest
from harness import frames, mdrun, write_input
from mdtool_harness import block_error, curve, findings, mdtool, refusal

COUNT, SIDE, TAU = 400, 10, 0.5
DIFFUSION = TAU  # kT τ / m
WALLS = 'system.boundary=["periodic", "periodic", "reflect"]'
CHARGES = 'coulomb={ method = "dsf"; cutoff = 0.5; alpha = 0; }'


def run_gas(*sets, frozen="", flat="", height=SIDE, tilt=0, steps=2000, every=20, charge=0):
    """Free particles of two species in a Langevin bath."""
    edges = np.array([[SIDE, 0, 0], [0, SIDE, 0], [tilt, 0, height]])
    fractions = np.random.default_rng(2).uniform(size=(COUNT, 3))
    fractions[:, ["xyz".index(axis) for axis in flat]] = 0.37
    rows = "".join(f"{'AB'[k % 2]} {x} {y} {z}\n" for k, (x, y, z) in enumerate(fractions @ edges))
    lattice = " ".join(map(str, edges.flat))
    Path("in.xyz").write_text(f'{COUNT}\nLattice="{lattice}" Properties=species:S:1:pos:R:3\n{rows}')
    groups = f'groups = {{ name = "held"; ids = [1, {COUNT}]; frozen = "{frozen}"; }};' if frozen else ""
    write_input(f"""units = "lj"; system = {{ file = "in.xyz"; temperature = 1; }}; {groups}
species = ( {{ name = "A"; mass = 1; charge = {charge}; }}, {{ name = "B"; mass = 1; charge = {-charge}; }} );
run = {{ steps = {steps}; dt = 0.05; thermostat = {{ kind = "langevin"; temperature = 1; tau = {TAU}; }}; }};
output = {{ trajectory = {{ every = {every}; unwrap = true; fields = ["velocity"]; }}; }};
""")
    mdrun("--overwrite", sets=sets)


def check_diffusion(got, axes):
    assert got["value"] == pytest.approx(DIFFUSION, abs=4 * got["error"]) and got["error"] < 0.05 * DIFFUSION
    assert f"({axes})" in got["remark"]


BAROSTAT = 'run.barostat={ kind = "c-rescale"; pressure = 0.4; tau = 20; compressibility = 1; }'


@pytest.mark.parametrize(
    ("sets", "options", "axes"),
    [
        pytest.param([], {}, "xyz", id="bulk"),
        pytest.param([], {"frozen": "z", "flat": "z"}, "xy", id="flat"),
        pytest.param([], {"frozen": "z", "tilt": 3}, "xy", id="layers in a tilted box"),
        pytest.param([BAROSTAT], {"frozen": "y"}, "xz", id="under a barostat"),
        pytest.param([], {"frozen": "xz"}, "y", id="lines"),
        pytest.param([WALLS], {"height": 2}, "xy", id="slit"),
        pytest.param(['run.external={ name = "trap"; energy = "2*(z - 5)^2"; }'], {}, "xy", id="formula"),
    ],
)
def test_free_particles_diffuse_as_einstein_says(sets, options, axes):
    run_gas(*sets, **options, every=4)
    check_diffusion(findings("msd", "--fit", "4:10")["diffusion"], axes)
    check_diffusion(findings("vacf", "--fit", "4:6")["diffusion"], axes)


def test_the_curve_keeps_the_axis_that_the_coefficient_leaves_out():
    run_gas(WALLS, height=4)
    x = frames()["position/value"]
    squares = np.array([((x[lag:] - x[:-lag]) ** 2).mean(axis=(0, 1)) for lag in range(1, 21)])
    assert curve("msd", "--keep-drift")["msd"][1:21] == pytest.approx(squares.sum(axis=1), rel=1e-5)
    slope = np.polyfit(np.arange(1, 21), squares[:, :2].sum(axis=1), 1)[0]
    got = findings("msd", "--keep-drift", "--fit", "1:20", "--memory", 0.1)["diffusion"]
    assert got["value"] == pytest.approx(slope / 4, rel=1e-5)


def test_each_particle_counts_its_own_axes():
    run_gas('groups={ name = "held"; species = "A"; frozen = "z"; }')
    got = findings("msd", "--fit", "4:10")
    check_diffusion(got["diffusion_A"], "xy")
    check_diffusion(got["diffusion_B"], "xyz")
    check_diffusion(got["diffusion"], "xyz")
    assert "fewer for some" in got["diffusion"]["remark"]


@pytest.mark.parametrize(
    ("sets", "options"),
    [
        pytest.param([], {"frozen": "z", "flat": "z", "height": 1}, id="flat and thin"),
        pytest.param([], {"frozen": "z", "flat": "z", "tilt": 3}, id="flat and tilted"),
        pytest.param([], {"frozen": "yz", "flat": "yz"}, id="line"),
        pytest.param([], {"frozen": "z"}, id="layers"),
        pytest.param([WALLS], {"height": 2}, id="slit"),
        pytest.param(["system.boundary=reflect"], {"frozen": "x", "flat": "x"}, id="flat within walls"),
    ],
)
def test_an_ideal_gas_has_no_structure(sets, options):
    run_gas(*sets, **options)
    assert curve("rdf", "--max", 4, "--bins", 8)["g"] == pytest.approx(np.ones(8), abs=0.05)


def test_a_flat_gas_has_the_neighbours_and_waves_of_its_plane():
    run_gas(frozen="z", flat="z", height=1, tilt=0.3, steps=400)
    x = frames()["position/value"][..., :2].astype(float)
    apart = x[:, :, None] - x[:, None]
    distance = np.linalg.norm(apart - SIDE * np.round(apart / SIDE), axis=-1)[:, ~np.eye(COUNT, dtype=bool)]
    rims = np.linspace(0, 3, 7)
    g = [np.histogram(each, rims)[0] / (COUNT * (COUNT - 1) * np.pi * np.diff(rims**2) / SIDE**2) for each in distance]
    got = curve("rdf", "--max", 3, "--bins", 6, "--coordination")
    assert got["g"] == pytest.approx(np.mean(g, axis=0), abs=1e-4)
    assert got["error_g"] == pytest.approx(block_error(np.array(g)), abs=1e-4)
    apart = apart[:, ::2, 1::2]
    near = (np.linalg.norm(apart - SIDE * np.round(apart / SIDE), axis=-1) < 3).sum(axis=2).mean(axis=1)
    assert got["n_A-B"][-1] == pytest.approx(near.mean(), abs=1e-3)
    assert got["error_n_A-B"][-1] == pytest.approx(block_error(near), abs=1e-3)
    assert "in the xy plane" in mdtool("analyze", "rdf", "out").stderr

    q = 2 * np.pi / SIDE * np.array([(a, b) for a in range(-12, 13) for b in range(-12, 13) if 0 < a * a + b * b < 125])
    s = np.mean(abs(np.exp(1j * x @ q.T).sum(axis=1)) ** 2) / COUNT
    assert curve("sq", "--max", 7, "--bins", 1)["s"] == pytest.approx([s], rel=1e-3)


def test_errors_of_g_need_eight_frames_and_are_drawn():
    run_gas(steps=160)
    assert np.isfinite(curve("rdf", "--frames", "1:")["error_g"]).all()
    assert np.isnan(curve("rdf", "--frames", "2:")["error_g"]).all()
    mdtool("plot", "out")
    assert 'class="errors"' in Path("out/report.html").read_text()


def test_a_sheet_that_leaves_its_plane_is_not_flat():
    run_gas(flat="z", steps=40)
    assert "plane" not in mdtool("analyze", "rdf", "out").stderr
    assert "plane" in mdtool("analyze", "rdf", "out", "--frames", 0).stderr


@pytest.mark.parametrize(("sets", "options"), [([], {"frozen": "z", "flat": "z"}), ([WALLS], {})])
def test_ions_conduct_as_nernst_and_einstein_say(sets, options):
    charge = 1e-5
    run_gas(*sets, CHARGES, "output.flux.every=10", **options, steps=30000, every=30000, charge=charge)
    got = findings("conductivity", "--fit", "3:6")["conductivity"]
    assert got["value"] == pytest.approx(COUNT * charge**2 * DIFFUSION / SIDE**3, rel=0.2, abs=0)
    assert "2 axes (xy)" in got["remark"]


def test_only_the_field_within_the_plane_drives_a_current():
    charge = 1e-5  # These ions have no core, so stronger ones blow up when two meet.
    options = {"frozen": "z", "flat": "z", "charge": charge}
    run_gas(CHARGES, "output.flux.every=10", "field.electric=[1e5, 0.0, 2e5]", **options)
    got = findings("conductivity")["conductivity"]
    assert got["value"] == pytest.approx(COUNT * charge**2 * TAU / SIDE**3, rel=0.05, abs=0)
    run_gas(CHARGES, "output.flux.every=10", "field.electric=[0.0, 0.0, 2e5]", **options, steps=200)
    assert "no part along xy" in refusal("conductivity")


@pytest.mark.parametrize(("sets", "options"), [([], {"frozen": "y", "flat": "y"}), ([WALLS], {})])
def test_a_gas_has_its_kinetic_viscosity_within_its_plane(sets, options):
    run_gas(*sets, "output.thermo.every=1", **options, steps=20000, every=20000)
    got = findings("viscosity", "--fit", "1:2")["viscosity"]
    assert got["value"] == pytest.approx(COUNT / SIDE**3 * TAU / 2, rel=0.2)  # Stress decays twice as fast as speed.
    assert "2 axes" in got["remark"]


def test_what_has_no_answer_is_refused():
    run_gas("output.thermo.every=1", frozen="yz", steps=40)
    assert "two of x, y and z" in refusal("viscosity")
    assert "nothing moves along yz" in refusal("tension")
