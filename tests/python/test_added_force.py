"""Python functions as forces."""

import os
import signal
from pathlib import Path

import mdrun
import numpy as np
import pytest
from common import ARGON, DEVICE, LANGEVIN, argon, program, thermo


def trap(positions, box):
    offsets = positions - box.sum(axis=0) / 2
    return (offsets**2).sum() / 4, -offsets / 2


@pytest.mark.filterwarnings("ignore:.*no interaction")
def test_with_no_other_force_a_trap_gives_harmonic_motion():
    free = {key: value for key, value in ARGON.items() if key != "pair"} | {"run": {"steps": 200, "dt": 0.01}}
    sim = mdrun.Simulation(free, device=DEVICE)
    centre, rate = sim.box.sum(axis=0) / 2, np.sqrt(0.5)
    offsets, velocities = sim.positions - centre, sim.velocities
    sim.add_force("trap", trap)
    total = sim.thermo()["total"]
    sim.run()
    assert sim.positions - centre == pytest.approx(
        offsets * np.cos(2 * rate) + velocities / rate * np.sin(2 * rate), abs=1e-4
    )
    assert sim.thermo()["trap"] == sim.thermo()["potential"] > 0
    assert sim.thermo()["total"] == pytest.approx(total, rel=1e-4)


def test_a_force_joins_a_run_that_is_under_way():
    sim = argon()
    sim.step(30)
    row, positions, forces = sim.thermo(), sim.positions, sim.forces
    energy, more = trap(positions, sim.box)
    sim.add_force("trap", trap)
    assert (sim.positions == positions).all() and sim.thermo()["step"] == 30
    assert sim.thermo()["potential"] == pytest.approx(row["potential"] + energy, abs=1e-3)
    assert sim.forces == pytest.approx(forces + more, abs=1e-4)


def test_a_minimiser_follows_it():
    sim = argon({"run": {"minimize": {"force_tolerance": 1e-2}}})
    sites = sim.positions + [0.3, -0.2, 0.1]
    sim.add_force("tether", lambda x, box: (((x - sites) ** 2).sum(), -2 * (x - sites)))
    sim.run()
    assert sim.positions == pytest.approx(sites, abs=1e-2)


def test_a_force_for_the_dynamics_leaves_an_ended_minimisation_alone():
    sim = argon({"run": [{"minimize": {"force_tolerance": 0.1}}, {"steps": 10, "dt": 0.005}]})
    sim.positions = sim.positions + np.random.default_rng(1).normal(0, 0.03, (108, 3))
    assert sim.run_stage() > 0
    sim.add_force("trap", trap)
    assert sim.run() == 10


def test_a_restart_needs_the_same_forces_and_then_has_the_same_bits():
    argon(output="whole", forces={"trap": trap}).run()
    with argon(output="parts", forces={"trap": trap}) as sim:
        sim.step(37)
    with pytest.raises(mdrun.InputError, match="added"):
        argon(output="parts", restart=True)
    assert program("parts/input.cfg", "-o", "parts", "--restart").returncode == 2
    argon(output="parts", restart=True, forces={"trap": trap}).run()
    assert Path("parts/thermo.csv").read_text() == Path("whole/thermo.csv").read_text()


def test_a_folder_takes_forces_until_its_first_step():
    sim = argon(output="out")
    sim.positions = sim.positions + 0.5
    energy, _ = trap(sim.positions, sim.box)
    sim.add_force("trap", trap)
    sim.step(10)
    with pytest.raises(mdrun.InputError, match="before the first step"):
        sim.add_force("second", trap)
    sim.run()
    assert thermo("out")["trap"][0] == pytest.approx(energy, rel=1e-6) and len(thermo("out")) == 11


BAROSTAT = {"kind": "mtk", "pressure": 1, "tau": 1}


@pytest.mark.parametrize(
    ("name", "function", "changes"),
    [
        ("lj", trap, {}),
        ("a,b", trap, {}),
        ("few", lambda x, box: (0, x[:5]), {}),
        ("alone", lambda x, box: x, {}),
        ("nan", lambda x, box: (np.nan, x), {}),
        ("no_virial", trap, {"run": {"steps": 20, "dt": 0.005, "thermostat": LANGEVIN, "barostat": BAROSTAT}}),
    ],
)
def test_a_refused_force_changes_nothing(name, function, changes):
    sim, twin = argon(changes), argon(changes)
    with pytest.raises(mdrun.InputError):
        sim.add_force(name, function)
    sim.run()
    twin.run()
    assert sim.thermo() == twin.thermo()


def acting_late(action):
    calls = []

    def function(positions, box):
        calls.append(None)
        if len(calls) == 10:
            action()
        return trap(positions, box)

    return function


def test_an_exception_in_a_step_reaches_the_caller():
    sim = argon(forces={"trap": acting_late(lambda: 1 / 0)})
    with pytest.raises(ZeroDivisionError):
        sim.run()
    with pytest.raises(mdrun.RunError, match="has failed"):
        sim.thermo()


@pytest.mark.parametrize("method", ["step", "close", "thermo"])
def test_a_force_cannot_use_its_own_simulation(method):
    sim = argon(forces={"trap": acting_late(lambda: getattr(sim, method)())})
    with pytest.raises(mdrun.InputError, match="its own simulation"):
        sim.run()


def test_ctrl_c_within_a_force_leaves_the_run_whole():
    sim = argon(forces={"trap": acting_late(lambda: os.kill(os.getpid(), signal.SIGINT))})
    with pytest.raises(KeyboardInterrupt):
        sim.run()
    sim.run()
    twin = argon(forces={"trap": trap})
    twin.run()
    assert sim.thermo() == twin.thermo()
