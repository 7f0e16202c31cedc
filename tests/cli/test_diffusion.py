"""msd and vacf follow the particles' own motion: not the box's, and not that of the centre of mass."""

from pathlib import Path

import numpy as np
import pytest
from harness import frames, h5py, mdrun, write_input
from mdtool_harness import curve, findings, mdtool

LANGEVIN = 'thermostat = { kind = "langevin"; temperature = 1; tau = 0.5; };'


def run_gas(run=f"{{ steps = 2000; dt = 0.05; {LANGEVIN} }}", *sets):
    """108 particles of two masses, with no forces between them."""
    write_input(f"""units = "lj";
system = {{ lattice = {{ kind = "fcc"; cells = [3, 3, 3]; constant = 2; fractions = [0.5, 0.5]; }}; temperature = 1; }};
species = ( {{ name = "A"; mass = 1; }}, {{ name = "B"; mass = 5; }} );
groups = {{ name = "light"; species = "A"; }};
run = {run};
output = {{ trajectory = {{ every = 20; unwrap = true; fields = ["velocity"]; }}; }};
""")
    mdrun(sets=sets)
    return frames()


def squared_moves(positions, lag):
    return ((positions[lag:] - positions[:-lag]) ** 2).sum(axis=2).mean()


def test_the_drift_is_that_of_the_whole_systems_centre_of_mass():
    stored = run_gas()
    with h5py.File("out/trajectory.h5md", "r+") as file:
        file["particles/trajectory/position/value"][:, :, 0] += 0.7 * stored["position/time"][:, None]
        file["particles/trajectory/velocity/value"][:, :, 0] += 0.7
    stored = frames()
    x, v, light = stored["position/value"], stored["velocity/value"], stored["species"] == 0
    own_x, own_v = (each - np.average(each, axis=1, weights=stored["mass"])[:, None] for each in (x, v))
    assert curve("msd")["A"][9] == pytest.approx(squared_moves(own_x[:, light], 9), rel=1e-5)
    assert curve("msd", "--keep-drift")["A"][9] == pytest.approx(squared_moves(x[:, light], 9), rel=1e-5)
    assert curve("vacf")["A"][0] == pytest.approx((own_v[:, light] ** 2).sum(axis=2).mean(), rel=1e-5)
    assert findings("msd")["diffusion_A"]["value"] == pytest.approx(0.5, rel=0.25)  # kT τ / m


@pytest.mark.parametrize("setting", ["output.trajectory.group=light", "groups.frozen=true", "groups.frozen=xyz"])
def test_no_centre_of_a_part_is_taken_for_the_drift(setting):
    x = run_gas(f"{{ steps = 400; dt = 0.05; {LANGEVIN} }}", setting)["position/value"]
    for path in ("out", "out/trajectory.h5md"):
        assert curve("msd", folder=path)["msd"][5] == pytest.approx(squared_moves(x, 5), rel=1e-5)


def test_particles_that_the_structure_file_fixes_are_the_frame_of_reference():
    rows = "".join(f"{'AB'[k % 2]} {k} 1 1 {'FT'[k % 2]}\n" for k in range(6))
    Path("in.xyz").write_text(f'6\nLattice="6 0 0 0 6 0 0 0 6" Properties=species:S:1:pos:R:3:move_mask:L:1\n{rows}')
    x = run_gas(f"{{ steps = 400; dt = 0.05; {LANGEVIN} }}", 'system={file="in.xyz"}')["position/value"]
    msd = curve("msd")
    assert msd["A"][5] == pytest.approx(0, abs=1e-9)
    assert msd["B"][5] == pytest.approx(squared_moves(x[:, 1::2], 5), rel=1e-5)


def test_a_drift_that_a_group_hides_is_refused_where_it_matters():
    """In a crystal the drift, of kT τ / M, is all the diffusion that there is."""
    crystal = ["system.lattice.constant=1.55", "species.[0].mass=5", "output.trajectory.group=light"]
    pair = "pair={style=lj; cutoff=2; mix=arithmetic; coeffs=(%s)}"
    coeffs = ",".join(f"{{between=[{name},{name}]; epsilon=5; sigma=1}}" for name in "AB")
    x = run_gas(f"{{ steps = 1000; dt = 0.01; {LANGEVIN} }}", *crystal, pair % coeffs)["position/value"]
    assert "store all particles" in mdtool("analyze", "msd", "out", status=2).stderr
    assert curve("msd", "--keep-drift")["msd"][5] == pytest.approx(squared_moves(x, 5), rel=1e-4)


@pytest.mark.parametrize("spacing", ["linear", "log"])
def test_particles_that_only_follow_a_tilted_box_do_not_move(spacing):
    stored = run_gas("{ steps = 400; dt = 0.05; }", f"output.trajectory.spacing={spacing}")
    random = np.random.default_rng(1)
    breathing = 1 + 0.02 * random.normal(size=(len(stored["position/time"]), 1, 3))
    edges = np.array([[6, 0, 0], [2, 6, 0], [-1, 2.5, 6]]) * breathing
    with h5py.File("out/trajectory.h5md", "r+") as file:
        file["particles/trajectory/box/edges/value"][:] = edges
        file["particles/trajectory/position/value"][:] = random.uniform(-20, 20, (108, 3)) @ edges
    assert curve("msd")["msd"].max() < 1e-8


@pytest.mark.parametrize("unwrap", ["true", "false"])
def test_a_strain_adds_nothing_to_diffusion(unwrap):
    run_gas(
        f"{{ steps = 2000; dt = 0.05; strain_rate = [0.03, 0, 0]; {LANGEVIN} }}", f"output.trajectory.unwrap={unwrap}"
    )
    assert findings("msd", "--max", 20)["diffusion_A"]["value"] == pytest.approx(0.5, rel=0.12)


def test_diffusion_is_that_of_the_last_stage():
    hot = LANGEVIN.replace("temperature = 1", "temperature = 20")
    run_gas(f"( {{ steps = 1000; dt = 0.05; {hot} }}, {{ steps = 1000; temperature = 1; {LANGEVIN} }} )")
    assert findings("msd")["diffusion_A"]["value"] == pytest.approx(0.5, rel=0.25)


@pytest.mark.parametrize("kind", ["msd", "vacf"])
def test_free_flight_has_a_curve_but_no_diffusion_coefficient(kind):
    run_gas("{ steps = 1000; dt = 0.05; }")
    assert "too short" in mdtool("analyze", kind, "out", "--summary", status=2).stderr
    assert "too short" in mdtool("analyze", kind, "out", "--summary", "--keep-drift", status=2).stderr
    assert len(curve(kind)[kind]) == 51


def test_one_particle_gives_no_diffusion_coefficient():
    run_gas(f"{{ steps = 2000; dt = 0.05; {LANGEVIN} }}", "groups={name=one; ids=[1,1]}", "output.trajectory.group=one")
    assert "no error bar" in mdtool("analyze", "msd", "out", "--summary", status=2).stderr


def test_frames_too_far_apart_give_no_integral_of_the_vacf():
    run_gas(f"{{ steps = 4000; dt = 0.05; {LANGEVIN} }}", "output.trajectory.every=80")
    assert "too far apart" in mdtool("analyze", "vacf", "out", "--summary", status=2).stderr
