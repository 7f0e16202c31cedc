"""Runs whose particle count grows, and the files that they write."""

from pathlib import Path

import numpy as np
import pytest
from harness import assert_same_arrays, assert_same_results, datasets, final, frames, mdrun, summary, table, write_input
from mdtool_harness import mdtool

from inputs import BEAM, LIGHT, MASS, OUTPUT, liquid

BOLTZMANN = 1.3806504e-23


def beam_count(step):
    return step + 2 * np.minimum(step, 30)


def test_every_file_follows_the_count():
    write_input(BEAM)
    assert "2 p a step, until step 30" in mdrun().stdout
    stored = frames()
    ids, counts = stored["id/value"], beam_count(stored["id/step"])
    assert np.array_equal(ids, np.where(np.arange(260) < counts[:, None], np.arange(1, 261), -1))
    assert stored["species"][:6].tolist() == [0, 1, 1, 0, 1, 1] and not stored["species"][90:].any()
    assert stored["position/value"][0, :2] == pytest.approx(np.array([[0, 0, 0], [3e6, 0, 0]]))
    assert not stored["velocity/value"][ids < 0].any() and stored["velocity/value"][ids > 0].any(axis=1).all()
    assert 1e-9 * stored["position/value"][-1] == pytest.approx(final()[0], rel=1e-6, abs=1e-10)
    assert " 260 !NATOM" in Path("out/topology.psf").read_text()
    report = summary()
    assert report["particles"] == 260
    work = report["particle_steps_per_second"] * report["loop_seconds"]
    assert work == pytest.approx(beam_count(np.arange(1, 201)).sum(), rel=1e-4)


def test_an_emitter_fills_its_ball_at_its_temperature():
    beta, temperature = 0.8, 1e4
    write_input(f"""units = "si";
species = {{ name = "e"; mass = {MASS}; }};
emitters = {{ species = "e"; per_step = 20000; position = [1e-3, 0, 0]; radius = 2e-4;
             velocity = [0, 0, {beta * LIGHT}]; temperature = {temperature}; }};
run = {{ steps = 1; dt = 1e-15; relativistic = true; }};
{OUTPUT}""")
    mdrun()
    position, velocity, _ = final()
    enclosed = np.sort(np.linalg.norm(position - [1e-3, 0, 0], axis=1) / 2e-4) ** 3
    assert enclosed == pytest.approx(np.linspace(0, 1, 20000), abs=0.015)
    spread = np.sqrt(BOLTZMANN * temperature / MASS)
    assert velocity.mean(axis=0) == pytest.approx([0, 0, beta * LIGHT], abs=0.03 * spread)
    # Seen from the laboratory, the spread shrinks by gamma across the beam and by its square along it.
    assert velocity.std(axis=0) / spread == pytest.approx([0.6, 0.6, 0.36], rel=0.02)


def test_more_steps_extend_the_emission_and_fewer_shorten_it():
    write_input(BEAM)
    mdrun(out="whole")
    mdrun(sets=["run.steps=73"])
    mdrun("--restart", sets=["run.steps=250", "output.checkpoint.every=150"])
    Path("out/checkpoint.previous.h5").replace("out/checkpoint.h5")
    mdrun("--restart")
    assert_same_results("out", "whole")
    assert Path("out/topology.psf").read_text() == Path("whole/topology.psf").read_text()


def test_a_run_restarts_from_no_particles():
    write_input(BEAM)
    mdrun(out="whole")
    mdrun(sets=["run.steps=0"])
    assert len(datasets("out/checkpoint.h5", "particles")["id"]) == summary()["particles"] == 0
    mdrun("--restart")
    assert_same_results("out", "whole")


def test_a_group_takes_in_emitted_particles():
    write_input(BEAM + 'groups = { name = "protons"; species = ["p"]; };')
    mdrun(sets=["output.trajectory.group=protons"])
    ids = frames()["id/value"]
    assert (ids > 0).sum(axis=1).tolist() == [0, 40, *[60] * 9]
    assert ids[-1, :4].tolist() == [2, 3, 5, 6]


def test_emitted_atoms_meet_those_that_are_there():
    source = 'emitters = { species = "Ar"; position = [3, 3, 7.2]; until = 1; velocity = [0, 0, -1]; };'
    write_input(liquid(extra=source, system='boundary = ["periodic", "periodic", "open"];'))
    mdrun(sets=["run.steps=20"])
    position, _, force = final()
    side = 4 * 5 ** (1 / 3)
    apart = position[-1] - position[:-1]
    apart[:, :2] -= side * np.round(apart[:, :2] / side)
    r = np.linalg.norm(apart, axis=1, keepdims=True)
    expected = np.where(r < 2.5, 24 * (2 * r**-14 - r**-8) * apart, 0).sum(axis=0)
    assert len(position) == 257 and np.abs(expected).max() > 0.1
    assert force[-1] == pytest.approx(expected, abs=1e-3)


def test_crossings_count_from_the_emitter_wherever_it_lies():
    write_input("""units = "lj";
system = { lattice = { kind = "sc"; cells = [1, 1, 1]; constant = 10; }; };
species = { name = "A"; mass = 1; charge = 2; };
coulomb = { method = "none"; };
emitters = { species = "A"; position = [25.5, -13, 5]; velocity = [1, 0, 0]; until = 3; };
run = { steps = 10; dt = 1; };
output = { flux = { every = 1; }; };""")
    mdrun()
    flux = table("flux.csv")
    assert flux["A_x"].tolist() == [0, 0, 0, 0, 0, 0, 1, 2, 3, 3, 3]
    assert np.array_equal(flux["charge_x"], 2 * flux["A_x"])
    assert not flux["A_y"].any() and not flux["charge_y"].any()


def test_our_tools_read_a_growing_trajectory_or_say_why_not():
    write_input(BEAM)
    mdrun(sets=["emitters.[0].until=100"])
    assert "particles   160" in mdtool("info", "out").stdout
    mdtool("convert", "out", "movie.xyz")
    counts = [int(line) for line in Path("movie.xyz").read_text().splitlines() if line.strip().isdecimal()]
    assert counts == [0, 60, 100, 120, 140, *[160] * 6]
    mdtool("plot", "out")
    for words in (("convert", "out", "movie.dcd"), ("analyze", "msd", "out")):
        assert "emitters add some" in mdtool(*words, status=2).stderr
        mdtool(*words, "--from", 1e-10)
    assert "emitters" in mdrun("--rerun", "out/trajectory.h5md", out="again", status=2).stderr
    mdrun(out="next", sets=["system.file=out/trajectory.h5md", "run.steps=1"])
    assert summary("next")["particles"] == 163


@pytest.mark.filterwarnings("ignore")
def test_mdanalysis_reads_a_growing_trajectory():
    analysis = pytest.importorskip("MDAnalysis", reason="MDAnalysis is not installed")
    write_input(BEAM)
    mdrun()
    universe = analysis.Universe("out/topology.psf", "out/trajectory.h5md")
    assert len(universe.trajectory) == 11
    assert 1e-10 * universe.trajectory[-1].positions == pytest.approx(final()[0], rel=1e-6, abs=1e-10)


@pytest.mark.parametrize(("first", "second"), [("few", "every"), ("every", "few")])
def test_another_group_begins_another_trajectory(first, second):
    extra = """emitters = { species = "X"; position = [1, 1, 1]; radius = 1; };
groups = ( { name = "few"; ids = [1, 10]; }, { name = "every"; species = ["Ar", "X"]; } );"""
    text = liquid("{ steps = 40; dt = 0.005; }", extra=extra)
    write_input(text.replace("mass = 1; }", 'mass = 1; }, { name = "X"; mass = 1; }'))
    mdrun(sets=[f'output.trajectory.group="{first}"'])
    before = frames()
    restarted = mdrun("--restart", sets=[f'output.trajectory.group="{second}"', "run.steps=60"])
    assert "trajectory.1.h5md" in restarted.stderr
    assert_same_arrays(frames(name="trajectory.1.h5md"), before)
    assert frames()["id/value"].shape[1] == {"few": 10, "every": 256 + 60}[second]


def test_the_tail_counts_the_particles_that_are_there():
    write_input(f"""units = "lj";
system = {{ lattice = {{ kind = "sc"; cells = [3, 3, 3]; constant = 20; }}; }};
species = {{ name = "A"; mass = 1; }};
pair = {{ style = "lj"; cutoff = 2.5; tail = true; coeffs = {{ between = ["A", "A"]; epsilon = 1; sigma = 1; }}; }};
emitters = {{ species = "A"; position = [10, 10, 10]; radius = 0; velocity = [0, 0, 150]; }};
run = {{ steps = 15; dt = 0.02; }};
{OUTPUT}""")
    mdrun(sets=["output.thermo.every=5"])
    rows = table("thermo.csv")
    per_pair = 8 / 3 * np.pi * (2.5**-9 / 3 - 2.5**-3) / 60**3
    assert rows["tail"] == pytest.approx(per_pair * (27 + rows["step"]) ** 2, rel=1e-6)
