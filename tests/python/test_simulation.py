"""A Simulation has the bits of the program, and no misuse of it does harm."""

import copy
import json
import locale
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mdrun
import numpy as np
import pytest
from common import ARGON, DEVICE, LANGEVIN, ROOT, argon, program, python, thermo

STAGES = [
    {"steps": 0, "dt": 0.005},
    {"steps": 35, "thermostat": LANGEVIN},
    {"minimize": {"force_tolerance": 1}},
    {"steps": 25},
    {"steps": 0},
]
ENDLESS = {"run": {"steps": 10**12, "dt": 0.005}}


def same_files(one, other):
    return all(Path(one, name).read_bytes() == Path(other, name).read_bytes() for name in ("thermo.csv", "final.xyz"))


def test_steps_in_any_portions_write_what_the_program_writes():
    sim, alone = argon({"run": STAGES}, output="python"), argon({"run": STAGES})
    assert os.listdir() == []
    assert [sim.step(count) for count in (0, 1, 17, 20)] == [0, 1, 17, 20]
    assert sim.run_stage() > 0 and sim.run() == 25 and sim.finished
    alone.run()
    assert program("python/input.cfg", "-o", "program").returncode == 0
    assert same_files("python", "program")
    last = thermo("program")[-1]
    assert sim.thermo() == alone.thermo() == pytest.approx(dict(zip(last.dtype.names, last)), rel=1e-11)
    assert (alone.positions == np.loadtxt("program/final.xyz", skiprows=2, usecols=(1, 2, 3))).all()
    assert sorted(os.listdir()) == ["program", "python"]


@pytest.mark.parametrize("by_program", [False, True])
def test_a_restart_has_the_bits_of_an_unbroken_run(by_program):
    argon(output="whole").run()
    with argon(output="parts") as sim:
        sim.step(37)
    if by_program:
        assert program("whole/input.cfg", "-o", "parts", "--restart").returncode == 0
    else:
        assert argon(output="parts", restart=True).run() == 63
    assert same_files("whole", "parts")


@pytest.mark.parametrize("restart", [False, True])
def test_what_is_set_before_the_first_step_is_saved_on_request(restart):
    if restart:
        with argon(output="out") as sim:
            sim.step(10)
    for saves in (False, True):
        with argon(output="out", restart=restart) as sim:
            sim.velocities = np.zeros((len(sim), 3))
            if saves:
                sim.save()
        with argon(output="out", restart=True) as sim:
            assert sim.velocities.any() != saves


def test_a_script_that_ends_leaves_a_checkpoint():
    script = f"import mdrun; sim = mdrun.Simulation({ARGON}, device='{DEVICE}', output='out'); sim.step(42)"
    assert python("-c", script).returncode == 0
    assert argon(output="out", restart=True).thermo()["step"] == 42


def test_results_are_replaced_only_on_request_and_never_while_in_use():
    first = argon(output="out")
    first.step(10)
    with pytest.raises(mdrun.Error, match="in use"):
        argon(output="out", overwrite=True).run()
    first.run()
    with pytest.raises(mdrun.InputError, match="overwrite"):
        argon(output="out")
    argon({"run": {"steps": 20, "dt": 0.005}}, output="out", overwrite=True).run()
    assert thermo("out")["step"].tolist() == [0, 10, 20]


def test_the_folder_stays_where_it_was_named():
    sim = argon(output="out")
    os.mkdir("elsewhere")
    os.chdir("elsewhere")
    sim.run()
    assert json.loads(Path("../out/summary.json").read_text())["finished"]


def test_steps_beyond_the_run_are_not_dropped_in_silence():
    sim = argon()
    with pytest.warns(mdrun.InputWarning, match="only 100"):
        assert sim.step(150) == 100
    with pytest.raises(mdrun.InputError, match="ended"):
        sim.step()


def lattice_energy(positions, box):
    d = positions[:, None] - positions
    d -= np.rint(d @ np.linalg.inv(box)) @ box
    r = np.linalg.norm(d, axis=2)[np.triu_indices(len(d), 1)]
    return np.sum(4 * (r**-12 - r**-6), where=r < 2.5)


def test_what_is_set_decides_the_energies():
    sim, random = argon(), np.random.default_rng(1)
    sim.step(20)
    strain = np.array([[1.05, 0.02, 0], [-0.03, 1.1, 0], [0, 0.04, 1.02]])
    box, positions, velocities = sim.box @ strain, sim.positions[::-1] @ strain, random.normal(size=(108, 3))
    sim.place(box=box, positions=positions)
    sim.velocities = velocities
    assert sim.positions == pytest.approx(positions, abs=1e-6) and sim.box == pytest.approx(box)
    assert sim.thermo()["potential"] == pytest.approx(lattice_energy(positions, box), rel=1e-5)
    assert sim.thermo()["kinetic"] == pytest.approx(sim.masses @ (velocities**2).sum(axis=1) / 2, rel=1e-6)
    assert sim.species == ["Ar"] * 108 and sim.step(10) == 10


def test_a_minimisation_goes_on_from_new_positions():
    sim = argon({"run": {"minimize": {"force_tolerance": 1e-3}}})
    sim.run()
    crystal = sim.thermo()["potential"]
    sim.positions = sim.positions + np.random.default_rng(1).normal(0, 0.03, (108, 3))
    assert sim.thermo()["potential"] > crystal + 1 and sim.run() > 0
    assert sim.thermo()["potential"] == pytest.approx(crystal, abs=1e-3)


@pytest.mark.filterwarnings("ignore:.*no interaction")
def test_emitted_particles_join_the_arrays():
    beam = {"species": "e", "position": [0, 0, 0], "radius": 1, "velocity": [1, 0, 0], "per_step": 2}
    settings = {"units": "lj", "species": {"name": "e", "mass": 1}, "emitters": beam, "run": {"steps": 5, "dt": 0.1}}
    sim = mdrun.Simulation(settings, device=DEVICE)
    assert sim.positions.shape == (0, 3)
    sim.step(3)
    sim.positions = sim.positions + 1
    assert sim.velocities == pytest.approx(np.tile([1, 0, 0], (6, 1)))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("positions", np.zeros((108, 3))),
        ("positions", np.zeros((50, 3))),
        ("positions", np.full((108, 3), np.nan)),
        ("positions", np.full((108, 3), 1e300)),
        ("positions", None),
        ("velocities", np.full((108, 3), 1e300)),
        ("velocities", np.zeros((108, 3), complex)),
        ("box", np.zeros((3, 3))),
        ("box", [[5, 0, 0], [5, 0, 0], [0, 0, 5]]),
        ("box", np.eye(3) * 1e-6),
        ("box", np.eye(3) * 1e300),
    ],
)
def test_a_refused_array_changes_nothing(name, value):
    sim, twin = argon(), argon()
    sim.step(10)
    with pytest.raises(mdrun.InputError):
        setattr(sim, name, value)
    sim.run()
    twin.run()
    assert (sim.positions == twin.positions).all()


def test_an_array_cannot_be_changed_in_vain():
    with pytest.raises(ValueError, match="read-only"):
        argon().positions[0] = 1
    with pytest.raises(AttributeError):
        argon().position = np.zeros((108, 3))


def test_a_dict_gets_the_messages_of_a_file():
    argon(output="out").run()
    Path("bad.cfg").write_text(Path("out/input.cfg").read_text().replace("steps", "stpes"))
    with pytest.raises(mdrun.InputError) as from_dict:
        argon({"run": {"stpes": 100, "dt": 0.005}})
    with pytest.raises(mdrun.InputError, match=r"bad.cfg:\d+: ") as from_file:
        mdrun.Simulation(Path("bad.cfg"))
    first = str(from_dict.value).splitlines()[0]
    assert "stpes" in first and first in str(from_file.value) and first in program("bad.cfg").stderr


@pytest.mark.parametrize("name", ['a"b\\c.xyz', "“é” ‘x’.xyz", "a b; #.xyz"])
def test_a_dict_takes_any_path_and_numpy_values(name):
    Path(name).write_text("2\n\nAr 0 0 0\nAr 1.5 0 0\n")
    sim = argon({"system": {"file": Path(name), "replicate": np.ones(3, int), "temperature": None}, "seed": np.int8(2)})
    assert sim.thermo()["potential"] == pytest.approx(4 * (1.5**-12 - 1.5**-6), rel=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"changes": {"seed": float("nan")}},
        {"changes": {"seed": 10**40}},
        {"changes": {"seed = 1; units": 1}},
        {"changes": {"species": {1, 2}}},
        {"overrides": {"run.stpes": 1}},
        {"threads": 0},
        {"gpu": -1},
        {"restart": True},
        {"output": ""},
        {"output": "a\0b"},
    ],
)
def test_a_bad_argument_is_an_input_error(options):
    with pytest.raises(mdrun.InputError):
        argon(**options)


def test_a_decimal_comma_is_refused(monkeypatch):
    monkeypatch.setattr(locale, "localeconv", lambda: {"decimal_point": ","})
    with pytest.raises(mdrun.InputError, match="LC_NUMERIC"):
        argon()


def test_a_failed_a_closed_and_a_copied_simulation_refuse():
    failed = argon({"run": {"steps": 1000, "dt": 0.5}}, output="out")
    for action in (failed.run, failed.run, failed.thermo, lambda: failed.positions):
        with pytest.raises(mdrun.RunError):
            action()
    with pytest.raises(TypeError):
        copy.copy(failed)
    failed.close()
    failed.close()
    with pytest.raises(mdrun.InputError, match="closed"):
        failed.step()


def test_ctrl_c_stops_between_steps_while_another_thread_runs():
    sim = argon(ENDLESS, output="out")

    def interrupt():
        while not Path("out/thermo.csv").exists():
            pass
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt).start()
        sim.run()
    step = sim.thermo()["step"]
    assert json.loads(Path("out/summary.json").read_text())["steps"] == step
    sim.step(5)
    twin = argon(ENDLESS)
    twin.step(step + 5)
    assert (sim.positions == twin.positions).all()


def test_threads_may_share_a_simulation_or_have_their_own():
    shared, alone = argon(), argon()
    alone.run()

    def work(k):
        own = argon(output=f"out-{k}")
        own.run()
        return shared.step(25), own.thermo()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [(25, alone.thermo())] * 4
    assert shared.thermo() == alone.thermo()


def energy_with_two_threads():
    sim = mdrun.Simulation(ARGON, device="cpu", threads=2, overrides={"system.lattice.cells": [12, 12, 12]})
    sim.step(2)
    return sim.thermo()["potential"]


def test_a_forked_child_runs_simulations_of_its_own():
    energy = energy_with_two_threads()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(energy_with_two_threads).get(timeout=300) == energy


def test_progress_is_one_line_that_ends_with_the_count(monkeypatch, capsys):
    monkeypatch.setattr("mdrun._progress._SECONDS_BETWEEN", 0)
    argon().run()
    assert capsys.readouterr().out == ""
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    argon().run()
    printed = capsys.readouterr().out
    assert printed.count("\n") == 1 and printed.split("\r")[-1].startswith("100 of 100 steps")


def test_the_first_example_of_the_manual_runs():
    Path("example.py").write_text((ROOT / "docs/python.md").read_text().split("```python\n")[1].split("```")[0])
    done = python("example.py")
    assert done.stderr == "" and float(done.stdout.split()[0]) < 0
