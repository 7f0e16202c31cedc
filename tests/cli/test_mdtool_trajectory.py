"""The analyses of a trajectory, against MDAnalysis and against their definitions."""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest
from harness import frames, h5py, mdrun, thermo, write_input
from mdtool_harness import columns, curve, findings, mdtool, run_mixture

from inputs import ARGON, argon

TRAJECTORY = "out/trajectory.h5md"
pytestmark = pytest.mark.filterwarnings("ignore")


def unwrapped():
    stored = frames()
    return stored["position/value"] + stored["image/value"] @ stored["box/edges/value"]


def direct_msd(positions):
    count = len(positions)
    return [((positions[lag:] - positions[: count - lag]) ** 2).sum(axis=2).mean() for lag in range(count)]


def open_universe():
    return pytest.importorskip("MDAnalysis").Universe("out/topology.psf", TRAJECTORY)


def test_rdf_agrees_with_mdanalysis():
    run_mixture()
    universe = open_universe()
    from MDAnalysis.analysis.rdf import InterRDF

    ours = curve("rdf", "--max", 3, "--bins", 30, "--frames", "5::2")
    assert list(ours) == ["r", "g", "A-A", "A-B", "B-B", "error_g", "error_A-A", "error_A-B", "error_B-B"]
    a, b = universe.select_atoms("name A"), universe.select_atoms("name B")
    for name, first, second in (("g", universe.atoms, universe.atoms), ("A-B", a, b), ("B-B", b, b)):
        block = None if name == "A-B" else (1, 1)
        theirs = InterRDF(first, second, nbins=30, range=(0, 3), exclusion_block=block).run(start=5, step=2).results
        assert ours["r"] == pytest.approx(theirs.bins)
        # Rounding may move a pair to the next bin.
        assert ours[name] == pytest.approx(theirs.rdf, abs=0.01)


def test_msd_agrees_with_mdanalysis():
    run_mixture()
    ours = curve("msd")
    run_mixture("output.trajectory.unwrap=true")
    universe = open_universe()
    from MDAnalysis.analysis.msd import EinsteinMSD

    assert list(ours) == ["time", "msd", "A", "B"]
    assert ours["time"] == pytest.approx(np.arange(21) * 0.1)
    for name, selection in (("msd", "all"), ("B", "name B")):
        theirs = EinsteinMSD(universe, selection, fft=False).run().results.timeseries
        assert ours[name] == pytest.approx(theirs, rel=1e-5)


def test_fcc_has_twelve_neighbours():
    run_mixture("run.steps=0")
    shells = findings("rdf")
    assert shells["coordination_B-A"]["value"] + shells["coordination_B-B"]["value"] == pytest.approx(12)
    running = curve("rdf", "--coordination", "--max", 1.9)
    assert running["n_A-A"][-1] + running["n_A-B"][-1] == pytest.approx(12 + 6)


@pytest.mark.parametrize("kind", ["rdf", "msd", "sq"])
def test_threads_and_memory_do_not_change_the_result(kind):
    run_mixture()
    little = ["--memory", 0.02] if kind == "msd" else []
    one, many = curve(kind, "--threads", 1), curve(kind, "--threads", 3, *little)
    assert all(many[name] == pytest.approx(one[name], rel=1e-9) for name in one)


def test_msd_leaves_out_a_last_frame_off_the_grid():
    run_mixture("run.steps=207")
    assert curve("msd")["msd"] == pytest.approx(direct_msd(unwrapped()[:-1]), rel=1e-5)


def test_logarithmic_frames_give_short_and_long_lags():
    run_mixture("output.trajectory.spacing=log", "run.steps=100")
    at = dict(zip(frames()["position/step"], unwrapped()))
    ours = curve("msd")
    assert ours["time"] / 0.005 == pytest.approx([0, 1, 2, 4, 8, 16, 20, 40, 60, 80, 100])
    for row, lag in ((3, 4), (7, 40)):
        moves = np.array([at[start + lag] - at[start] for start in range(0, 101 - lag, 20)])
        assert ours["msd"][row] == pytest.approx((moves**2).sum(axis=2).mean(), rel=1e-4)


def test_vacf_and_msd_give_one_diffusion_coefficient():
    run_mixture("output.trajectory.every=2", "run.steps=1000")
    velocities = frames()["velocity/value"].astype(float)
    assert curve("vacf")["vacf"][7] == pytest.approx((velocities[7:] * velocities[:-7]).sum(axis=2).mean())
    einstein, kubo = (findings(kind, "--from", 1, "--fit", "0.3:0.8")["diffusion"] for kind in ("msd", "vacf"))
    # They weigh the time origins near the ends differently.
    assert kubo["value"] == pytest.approx(einstein["value"], rel=0.1)


@pytest.mark.parametrize("units", ["real", "metal", "si"])
def test_diffusion_is_in_si_units(units):
    write_input(argon(units))
    mdrun(sets=["output.trajectory.every=5"])
    msd, (sigma, tau, *_) = curve("msd"), ARGON[units]
    slope = np.polyfit(msd["time"][1:7] / tau, msd["msd"][1:7] / sigma**2, 1)[0]
    assert findings("msd")["diffusion"]["value"] == pytest.approx(slope / 6 * 3.405e-10**2 / 2.156e-12, rel=1e-6, abs=0)


def test_structure_factor_matches_the_direct_sum():
    run_mixture()
    stored = frames()
    waves = np.array([n for n in itertools.product(range(-9, 10), repeat=3) if any(n)])
    waves = 2 * np.pi * waves / stored["box/edges/value"][-1, 0, 0]
    phases, is_b = np.exp(1j * waves @ stored["position/value"][-1].T), stored["species"] == 1
    a, b = phases[:, ~is_b].sum(axis=1), phases[:, is_b].sum(axis=1)
    shell = (np.linalg.norm(waves, axis=1) / 0.5).astype(int)
    ours = curve("sq", "--frames", -1, "--max", 8, "--bins", 16)
    for name, values in (("s", abs(a + b) ** 2 / 256), ("A-B", (a * b.conj()).real / np.sqrt(192 * 64))):
        assert ours[name] == pytest.approx([values[shell == k].mean() for k in np.unique(shell) if k < 16], abs=2e-3)


def test_density_profile_is_a_histogram():
    run_mixture()
    stored, ours = frames(), curve("density", "--axis", "y", "--bins", 7, "--frames", "1:")
    side = stored["box/edges/value"][0, 0, 0]
    counts, edges = np.histogram(stored["position/value"][1:, stored["species"] == 1, 1], 7, (0, side))
    assert ours["y"] == pytest.approx((edges[1:] + edges[:-1]) / 2)
    assert ours["B"] == pytest.approx(counts / 20 / (side**3 / 7))
    assert ours["density"].mean() == pytest.approx(thermo()["density"][0])


@pytest.mark.parametrize("kept", [0.5, 0.73, 0.9])
def test_a_cut_trajectory_gives_its_whole_frames(kept):
    run_mixture()
    positions = unwrapped()
    os.truncate(TRAJECTORY, int(kept * Path(TRAJECTORY).stat().st_size * 0.7))
    done = mdtool("analyze", "msd", "out")
    msd = columns(done.stdout)["msd"]
    assert "is cut short" in done.stderr and 3 <= len(msd) < 21
    assert msd == pytest.approx(direct_msd(positions[: len(msd)]), rel=1e-5)


def test_a_damaged_frame_is_left_out():
    run_mixture()
    positions = unwrapped()
    with h5py.File(TRAJECTORY, "r+") as file:
        file["particles/trajectory/position/value"][5, 17] = np.nan
    assert "1 of its 21 frames" in mdtool("analyze", "rdf", "out").stderr
    assert "20 frame(s)" in mdtool("convert", "out", "movie.dcd").stderr
    assert curve("msd")["msd"] == pytest.approx(direct_msd(positions[6:]), rel=1e-5)


def test_vacf_asks_for_velocities():
    run_mixture('output.trajectory.fields=["position"]')
    assert '"velocity"' in mdtool("analyze", "vacf", "out", status=2).stderr
