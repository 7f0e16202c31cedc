"""The velocities and the noise with which a run or a stage begins."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import datasets, h5py, mdrun, summary, thermo, write_input

from inputs import LJ, chains, liquid, write_chains

SCALING = ['"nose-hoover"; tau = 0.2', '"berendsen"; tau = 0.2', '"bussi"; tau = 0.2', '"rescale"']
LANGEVIN = 'thermostat = { kind = "langevin"; temperature = 2; tau = 0.1; };'
MINIMIZE = "{ minimize = { force_tolerance = 0; max_steps = 20; }; }"


def velocities(folder="out"):
    return datasets(f"{folder}/checkpoint.h5", "particles")["velocity"]


def from_file(name, run):
    return f"""units = "lj"; system = {{ file = "{name}"; }}; species = {{ name = "Ar"; mass = 1; }}; pair = {LJ};
run = {run}; output = {{ final = "final.xyz"; trajectory = {{ every = 200; }}; }};"""


@pytest.mark.parametrize("link", ["checkpoint.h5", "final.xyz", "trajectory.h5md"])
def test_chained_runs_draw_fresh_noise(link):
    """A run lasts ten tau in a thin gas, so the same noise would give the same last velocities."""
    run = f"{{ steps = 200; dt = 0.005; {LANGEVIN} }}"
    write_input(liquid(run).replace("density = 0.8", "density = 0.05"))
    mdrun(out="0")
    write_input(from_file(link, run))
    for k in (1, 2):
        shutil.copy(f"{k - 1}/{link}", link)
        mdrun(out=str(k))
    correlations = np.corrcoef([velocities(k).ravel() for k in range(3)])
    assert np.abs(correlations - np.eye(3)).max() < 0.15  # Four standard errors.


def test_velocities_outlast_minimisations_and_a_restart_within_them():
    write_input(liquid("{ steps = 30; dt = 0.005; }"))
    mdrun(out="before")
    write_input(liquid(f"( {{ steps = 30; dt = 0.005; }}, {MINIMIZE}, {MINIMIZE}, {{ steps = 0; }} )"))
    mdrun(out="whole")
    assert velocities("whole") == pytest.approx(velocities("before"), rel=1e-6)
    write_input(liquid(f"( {{ steps = 30; dt = 0.005; }}, {MINIMIZE} )"), "part.cfg")
    mdrun(config="part.cfg", sets=["run.[1].minimize.max_steps=7"])
    mdrun("--restart")
    assert np.array_equal(velocities(), velocities("whole"))


def test_a_minimum_at_the_start_has_converged():
    write_input(liquid("{ minimize = { force_tolerance = 0.01; }; }"))
    mdrun()
    assert summary()["stages"][0]["converged"]


@pytest.mark.parametrize(("key", "limit"), [("", 1e-3), ("pressure_tolerance = 1e-4;", 1e-4)])
def test_a_loose_force_tolerance_still_relaxes_the_box(key, limit):
    write_input(liquid(f"{{ minimize = {{ force_tolerance = 1; pressure = 0; {key} }}; }}"))
    mdrun()
    assert summary()["stages"][0]["converged"]
    assert max(abs(thermo()[name][-1]) for name in ("pxx", "pyy", "pzz")) <= limit


def test_a_minimiser_parts_overlapping_beads_without_breaking_their_bonds():
    rng = np.random.default_rng(3)
    steps = rng.normal(size=(12, 20, 3))
    beads = rng.uniform(0, 6.6, (12, 1, 3)) + (0.97 * steps / np.linalg.norm(steps, axis=2, keepdims=True)).cumsum(1)
    bonds = [k for k in range(1, 240) if k % 20]
    lines = ["Walks", "", "240 atoms", "1 atom types", f"{len(bonds)} bonds", "1 bond types"]
    lines += [f"0 6.6 {x}lo {x}hi" for x in "xyz"] + ["", "Atoms # bond", ""]
    lines += [f"{k + 1} {k // 20 + 1} 1 {x} {y} {z}" for k, (x, y, z) in enumerate(beads.reshape(-1, 3))]
    lines += ["", "Bonds", ""] + [f"{n + 1} 1 {k} {k + 1}" for n, k in enumerate(bonds)]
    Path("walks.data").write_text("\n".join([*lines, ""]))
    fene = 'bonds = { style = "fene"; coeffs = { type = 1; k = 30; r0 = 1.5; epsilon = 1; sigma = 1; }; };'
    write_input(from_file("walks.data", "{ minimize = { force_tolerance = 10; }; }") + fene)
    mdrun(sets=["special_bonds.pair=[0, 1, 1]"])
    assert summary()["stages"][0]["converged"]
    positions = datasets("out/checkpoint.h5", "particles")["position"].reshape(12, 20, 3)
    assert np.linalg.norm(np.diff(positions, axis=1), axis=2).max() < 1.5


@pytest.mark.parametrize("kind", SCALING)
def test_a_thermostat_warms_a_crystal_at_rest(kind):
    run = f"{{ steps = 1200; dt = 0.005; thermostat = {{ kind = {kind}; temperature = 0.3; }}; }}"
    write_input(liquid(run).replace("temperature = 2;", "").replace("density = 0.8", "density = 1"))
    mdrun()
    assert thermo()["temperature"][60:].mean() == pytest.approx(0.3, rel=0.05)


@pytest.mark.parametrize("kind", SCALING)
def test_a_thermostat_keeps_a_real_drift_and_heats_the_motion_about_it(kind):
    write_input(liquid("{ steps = 0; }"))
    mdrun(out="start")
    with h5py.File("start/checkpoint.h5", "r+") as file:
        file["particles/velocity"][:, 0] += 3
    write_input(
        from_file(
            "start/checkpoint.h5", f"{{ steps = 800; dt = 0.005; thermostat = {{ kind = {kind}; temperature = 1; }}; }}"
        )
    )
    mdrun()
    assert velocities().mean(axis=0) == pytest.approx([3, 0, 0], abs=1e-5)
    assert velocities().var(axis=0).mean() == pytest.approx(1, rel=0.2)
    assert np.ptp(thermo()["conserved"]) < 0.1 * 256


def test_a_restart_on_ranks_draws_the_same_noise_after_a_stage_with_a_group():
    grouped = 'thermostat = { kind = "bussi"; temperature = 1; tau = 0.5; group = "part"; };'
    run = f"( {{ steps = 20; dt = 0.005; {grouped} }}, {{ steps = 40; {LANGEVIN} }} )"
    write_input(liquid(run, extra='groups = { name = "part"; ids = [1, 100]; };'))
    mdrun(on_ranks=2, out="whole")
    mdrun(on_ranks=2, sets=["run.[1].steps=20"])
    mdrun("--restart", on_ranks=2)
    assert np.array_equal(velocities(), velocities("whole"))


@pytest.mark.parametrize("name", ["state/velocity", "state/drift", "stages/steps", "first_images", "contents"])
def test_a_checkpoint_that_lacks_a_dataset_is_damaged(name):
    write_input(liquid("{ steps = 20; dt = 0.005; }"))
    mdrun()
    with h5py.File("out/checkpoint.h5", "r+") as file:
        del file[name]
    assert "falling back" in mdrun("--restart").stderr


def test_a_checkpoint_that_has_lost_its_bonds_starts_no_run():
    write_chains()
    write_input(chains())
    mdrun(sets=["run.steps=0"], out="first")
    with h5py.File("first/checkpoint.h5", "r+") as file:
        names = []
        file.visit(names.append)
        del file[next(name for name in names if name.endswith("/bonds"))]
    assert "damaged" in mdrun(sets=["system.file=first/checkpoint.h5"], status=2).stderr
