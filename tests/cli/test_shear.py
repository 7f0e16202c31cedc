"""The full box: shear through flips of the tilt, and barostats and minimisers with all six components."""

import numpy as np
import pytest
from harness import final, frames, mdrun, thermo, write_input
from inputs import (
    DSF,
    PME,
    RIGID,
    barostat,
    chains,
    crystal,
    from_file,
    liquid,
    pair,
    salt,
    stage,
    thermostat,
    write_chains,
    write_xyz,
)
from lammps_peer import COPPER, assert_close, lammps, liquid_in, write_twin

PLANES = {"xy": (0, 1), "xz": (0, 2), "yz": (1, 2)}
TILTED = np.array([[4.6, 0, 0], [2, 4.5, 0], [-1.5, 1.8, 4.7]])
SMOOTH = pair("lj", "epsilon = 1; sigma = 1;", 'shift = "force";')
TENSOR = ("pxx", "pyy", "pzz", "pxy", "pxz", "pyz")


def shear(plane, rate):
    return f"strain_rate = {[0, 0, 0, *(rate * (name == plane) for name in PLANES)]};"


@pytest.mark.parametrize("plane", PLANES)
def test_free_particles_fly_straight_through_many_flips(plane):
    along, across = PLANES[plane]
    origin = np.array([3, -2, 1])
    write_xyz("start.xyz", TILTED, origin)
    write_input(from_file("start.xyz", stage(shear(plane, -4))).replace("epsilon = 1", "epsilon = 0"))
    mdrun()
    x, v = np.hsplit(np.loadtxt("start.xyz", skiprows=2, usecols=range(1, 7)), 2)
    v[:, along] -= 4 * (x - origin)[:, across]
    x += v
    v[:, along] += 4 * (x - origin)[:, across]
    assert final()[0] == pytest.approx(x, abs=1e-3)
    assert final()[1] == pytest.approx(v, abs=1e-3)
    assert np.abs(thermo()[plane]).max() < 0.8 * TILTED[along, along]


@pytest.mark.parametrize("plane", PLANES)
def test_a_sheared_liquid_follows_newton_in_lammps(plane):
    """In plane shear, SLLOD is Newton's dynamics with the flow added to the first velocities."""
    along, across = ["xyz"[k] for k in PLANES[plane]]
    tilts = " ".join("1" if name == plane else "0" for name in PLANES)
    sample = liquid_in("lj", 1, 1, 1, 1.5, 0.001, f"prism 0 3 0 4 0 4 {tilts}")
    # LAMMPS moves its box after the forces, and so a step late.
    theirs = lammps(
        sample,
        f"""variable flow atom v{along}+0.5*({across}-{across}lo)\nset group all v{along} v_flow
fix nve all nve\nfix shear all deform 1 {plane} erate 0.5 remap v flip no\ncompute t all temp/deform
compute p all pressure t""",
        steps=200,
        tilt=plane,
        stress=f"c_p[{4 + list(PLANES).index(plane)}]",
    )
    write_twin(sample, shear(plane, 0.5), steps=200)
    mdrun()
    assert_close(thermo()[plane], theirs["tilt"], 1e-6)
    assert_close(thermo()["potential"], theirs["potential"], 2e-3)
    assert_close(thermo()[f"p{plane}"], theirs["stress"], 0.02)


def sheared(name, plane):
    if name == "eam":
        return crystal("Cu", "fcc", 3.615, "eam", "Cu_u3.eam").replace("dt = 0.002;", f"dt = 0.001; {shear(plane, 4)}")
    options = shear(plane, 1.2) + thermostat("langevin" if name == "rigid-langevin" else "nose-hoover")
    if name == "ions":
        return salt(PME).replace("dt = 0.003;", f"dt = 0.003; {options}")
    return chains(DSF if name == "chains" else PME, RIGID if "rigid" in name else "", options)


@pytest.mark.parametrize(
    ("name", "plane"), [("ions", "xz"), ("chains", "yz"), ("rigid", "xy"), ("rigid-langevin", "yz"), ("eam", "xz")]
)
def test_after_a_flip_the_forces_are_those_of_a_fresh_start_and_the_work_is_booked(name, plane):
    write_chains()
    write_input(sheared(name, plane))
    sets = ["pair.shift=force"] if name != "eam" else []
    mdrun(sets=sets)
    rows = thermo()
    assert rows[plane][5] > 0 > rows[plane][-1]
    work = -np.sum((rows[f"p{plane}"] * rows["volume"])[1:]) * rows[plane][1] / rows["lz"][0]
    work /= 1.602176634e6 if name == "eam" else 1
    assert np.ptp(rows["conserved"]) < 0.1 * work  # The work is booked a few steps late.

    fresh = sheared(name, plane).splitlines()
    fresh = [line for line in fresh if not line.startswith("system")] + ['system = { file = "out/checkpoint.h5"; };']
    write_input("\n".join(fresh))
    mdrun(out="fresh", sets=[*sets, "run.steps=0"])
    assert_close(final("fresh")[2], final()[2], 1e-3)


def test_the_work_of_a_field_under_shear_is_booked_in_every_step():
    text = salt(DSF).replace("dt = 0.003;", f"dt = 0.003; {shear('xy', 0.3)}")
    write_input(text + "field = { electric = [3, 3, 0]; };")
    sets = ["pair.shift=force"]
    mdrun(out="whole", sets=sets)
    rows = thermo("whole")
    assert np.ptp(rows["conserved"]) < 0.002 * np.ptp(rows["field"])
    mdrun(sets=[*sets, "run.steps=53"])
    mdrun("--restart", sets=sets)
    assert list(thermo()["conserved"]) == list(rows["conserved"])


def test_a_trajectory_stays_continuous_through_a_flip():
    write_input(liquid(stage(shear("yz", 1.5) + thermostat("bussi"))))
    mdrun(sets=["output.trajectory.every=2"])
    found = frames()
    unwrapped = found["position/value"] + found["image/value"] @ found["box/edges/value"]
    assert np.diff(found["box/edges/value"][:, 2, 1]).min() < -6
    assert np.abs(np.diff(unwrapped, axis=0)).max() < 0.3


def test_a_tilted_crystal_relaxes_to_the_box_that_lammps_finds():
    sample = COPPER._replace(build=COPPER.build.replace("block 0 4 0 4 0 4", "prism 0 3 0 3 0 3 0 0 0"))
    names = ("lx", "ly", "lz", "xy", "xz", "yz")
    theirs = lammps(
        sample,
        """fix box all box/relax x 9000 y 0 z -5000 xy 4000 xz 0 yz -3000 nreset 1
velocity all set 0 0 0\nminimize 0 1e-8 300 3000\nminimize 0 1e-8 300 3000\nunfix box\nreset_timestep 0""",
        steps=0,
        prepare="change_box all xy final 0.3 xz final -0.2 yz final 0.1 remap units box",
        **{name: name for name in names},
    )
    write_twin(sample, "")
    mdrun(sets=["run={ minimize = { force_tolerance = 1e-4; pressure = [9000, 0, -5000, 4000, 0, -3000]; }; }"])
    assert [thermo()[name][-1] for name in names] == pytest.approx([theirs[name][0] for name in names], abs=2e-3)


@pytest.mark.parametrize("kind", ["mtk", "c-rescale"])
def test_a_triclinic_barostat_holds_a_crystal_at_a_shear_stress(kind):
    target = [6, 5, 4, 0.6, -0.4, 0.2]
    baths = thermostat("langevin", "0.03") + barostat(kind, 'coupling = "triclinic";').replace("0.05", "0.02")
    write_input(liquid(stage(baths), SMOOTH, cells=3))
    sets = ["system.lattice.density=1.05", "system.temperature=0.06", f"run.barostat.pressure={target}"]
    mdrun(sets=[*sets, "run.barostat.tau=0.5", "run.steps=3000", "output.trajectory.every=0"])
    rows = thermo()
    assert [rows[name][100:].mean() for name in TENSOR] == pytest.approx(target, abs=0.12)
    assert rows["xy"][100:].mean() < 0 < rows["xz"][100:].mean()
    if kind == "mtk":
        assert np.ptp(rows["conserved"][100:]) < 0.1


def test_shear_with_a_barostat_holds_the_pressure_across_the_flow():
    baths = thermostat("nose-hoover") + barostat("mtk", 'axes = "z";')
    write_input(liquid(stage(shear("xy", 0.5) + baths), SMOOTH, cells=3))
    mdrun(sets=["run.steps=3000", "run.dt=0.004", "output.trajectory.every=0"])
    rows = thermo()
    assert rows["pzz"][100:].mean() == pytest.approx(2, abs=0.15)
    assert np.ptp(rows["conserved"]) < 2
