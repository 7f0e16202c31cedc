"""External energies, springs, moves, kicks and thermostats do what LAMMPS's fixes do, and what mechanics says."""

from pathlib import Path

import numpy as np
import pytest
from harness import final, frames, mdrun, thermo, write_input
from inputs import ELECTRONS, LJ, barostat, from_file, liquid, pair, stage, thermostat, write_xyz
from lammps_peer import ARGON, COPPER, LIQUID, assert_close, assert_same_course, lammps, write_twin

NVE = "fix nve all nve\n"
AB = "group a id 1:40\ngroup b id 41:100\n"
GROUPS = 'groups = ( { name = "a"; ids = [1, 40]; }, { name = "b"; ids = [41, 100]; } );'
SMOOTH = pair("lj", "epsilon = 1; sigma = 1;", 'shift = "force";')
IDEAL = LJ.replace("epsilon = 1", "epsilon = 0")


def test_an_indenter_in_copper_on_a_frozen_base():
    theirs = lammps(
        COPPER,
        """region base block INF INF INF INF INF 3 units box\ngroup base region base\ngroup free subtract all base
velocity base set 0 0 0\nfix nve free nve\nvariable z equal 19-10*step*dt
fix tip all indent 10 sphere 7 7.5 v_z 6 units box\nfix_modify tip energy yes""",
        boundary="p p m",
        tip="f_tip",
        tip_fz="f_tip[3]",
        pzz="pzz",
    )
    write_twin(
        COPPER,
        """external = { name = "tip"; k = 10; R = 6; v = 10;
                        energy = "k/3*max(0, R - sqrt((x - 7)^2 + (y - 7.5)^2 + (z - 19 + v*t)^2))^3"; };""",
        'groups = { name = "base"; region = { lo = [-1, -1, -1]; hi = [20, 20, 3]; }; frozen = true; };',
        system='boundary = ["periodic", "periodic", "open"];',
    )
    mdrun()
    assert_same_course(theirs, apart=["tip_fz", "pzz"])
    assert_close(-thermo()["tip_fz"], theirs["tip_fz"], 1e-3)  # LAMMPS gives the force on the tip.


@pytest.mark.parametrize("units", ARGON)
def test_restraints_a_push_and_a_spring_in_each_system_of_units(units):
    sample = ARGON[units]
    epsilon, sigma = sample.epsilon, sample.sigma
    k, f = 20 * epsilon / sigma**2, epsilon / sigma
    theirs = lammps(
        sample,
        f"""{NVE}{AB}fix hold a spring/self {2 * k}\nfix push b addforce 0 {f} 0
fix pull a spring couple b {2 * k} 0 NULL 0 {0.5 * sigma}""",
        hold="f_hold",
        pull="f_pull",
    )
    write_twin(
        sample,
        f"""external = ( {{ name = "hold"; group = "a"; energy = "k*(dx^2 + dy^2 + dz^2)"; k = {k}; }},
                         {{ name = "push"; group = "b"; energy = "-f*dy"; f = {f}; }} );
            springs = {{ name = "pull"; between = ["a", "b"]; k = {k}; r0 = {0.5 * sigma}; axes = "xz"; }};""",
        GROUPS,
    )
    mdrun()
    rows = thermo()
    assert_same_course(theirs, apart=["potential"])
    assert_close(rows["potential"] - rows["hold"] - rows["push"] - rows["pull"], theirs["potential"], 1e-4)
    assert_close(rows["push_fy"], 60 * f, 1e-5)


def test_a_moved_layer_and_frozen_axes():
    theirs = lammps(
        LIQUID,
        f"""{AB}group free subtract all a\nfix nve free nve\nfix a a move linear 0.5 0 -0.2 units box
velocity b set 0 NULL 0\nfix b b setforce 0 NULL 0\ncompute force a reduce sum fx fz\ncompute free free ke""",
        a_fx="c_force[1]",
        a_fz="c_force[2]",
        kinetic="c_free",
    )
    write_twin(
        LIQUID,
        'moves = { group = "a"; velocity = [0.5, 0, -0.2]; };',
        GROUPS.replace("100];", '100]; frozen = "xz";'),
    )
    mdrun()
    assert_same_course(theirs, apart=["v"])
    assert_close(final()[1][40:], theirs["v"][40:], 1e-3)
    assert not final()[2][40:100, ::2].any()
    assert thermo()["temperature"] == pytest.approx(2 * thermo()["kinetic"] / (3 * 92 + 60))


def test_two_thermostats_of_different_kinds_and_axes():
    tau = LIQUID.dt / (1 - np.exp(-LIQUID.dt / 0.1))  # LAMMPS takes the decay to first order.
    theirs = lammps(
        LIQUID,
        f"""{NVE}{AB}compute a a temp\ncompute b b temp/partial 0 1 1
compute_modify a extra/dof 0\ncompute_modify b extra/dof 0
fix a a temp/rescale 10 2.5 2.5 0 1\nfix_modify a temp a\nfix b b temp/berendsen 0.5 0.5 {tau}\nfix_modify b temp b
variable a equal -f_a\nvariable b equal -f_b""",
        a_heat="v_a",
        b_heat="v_b",
        b_temperature="c_b",
    )
    write_twin(
        LIQUID,
        """thermostat = ( { group = "a"; kind = "rescale"; temperature = 2.5; every = 10; },
                 { group = "b"; kind = "berendsen"; temperature = 0.5; tau = 0.1; every = 1; axes = "yz"; } );""",
        GROUPS,
    )
    mdrun()
    assert_same_course(theirs)
    assert thermo()["a_temperature"][1:] == pytest.approx(2.5, rel=1e-5)


def test_a_kick_with_steps_that_follow_the_fastest_atom():
    theirs = lammps(
        COPPER,
        f"{NVE}group pka id 90\nvelocity pka set 30 90 150 sum yes units box\nfix pace all dt/reset 1 NULL 0.002 0.05 units box",
        time="time",
    )
    write_twin(
        COPPER,
        'kick = { group = "pka"; velocity = [30, 90, 150]; }; max_move = 0.05;',
        'groups = { name = "pka"; ids = [90, 90]; };',
    )
    mdrun()
    assert_same_course(theirs, 2e-3)
    assert thermo()["time"][-1] < 0.5 * 60 * COPPER.dt


def test_baths_of_all_kinds_hold_their_own_temperatures_and_account_for_all_heat():
    targets = {"langevin": 1.2, "bussi": 1.6, "nose-hoover": 2.0, "berendsen": 2.4}
    groups = [f'{{ name = "g{k}"; ids = [{64 * k + 1}, {64 * k + 64}]; }}' for k in range(4)]
    baths = [
        f'{{ group = "g{k}"; kind = "{kind}"; temperature = {kelvin}; tau = 0.1; }}'
        for k, (kind, kelvin) in enumerate(targets.items())
    ]
    run = f"{{ steps = 3000; dt = 0.004; thermostat = ( {', '.join(baths)} ); }}"
    write_input(liquid(run, SMOOTH, f"groups = ( {', '.join(groups)} );"))
    mdrun(sets=["system.lattice.density=0.05", "output.trajectory.every=0"])
    rows = thermo()
    # The noise of 64 particles is 10%, and the rows hold about 100 independent samples.
    assert [rows[f"g{k}_temperature"][50:].mean() for k in range(4)] == pytest.approx([*targets.values()], rel=0.06)
    assert np.ptp(rows["conserved"]) < 0.5
    # Under Langevin the velocities are half a step old, so `total` is a little off in each row.
    assert_close(rows["total"] - rows["total"][0], sum(rows[f"g{k}_heat"] for k in range(4)), 0.02)


@pytest.mark.parametrize("kind", ["langevin", "bussi", "nose-hoover", "berendsen"])
def test_a_thermostat_leaves_the_other_axes_alone(kind):
    write_input(liquid(stage(thermostat(kind, "1", 'tau = 0.05; axes = "xz";')), IDEAL))
    mdrun()
    velocity = frames()["velocity/value"]
    assert velocity[-1, :, 1] == pytest.approx(velocity[0, :, 1], abs=1e-5)
    assert (velocity[4:, :, ::2] ** 2).mean() == pytest.approx(1, abs=0.25)


def test_a_flat_system_stays_flat_and_has_two_degrees_of_freedom_each():
    write_input(liquid(stage(thermostat("bussi")), extra='groups = { name = "all"; frozen = "z"; };'))
    mdrun()
    assert np.ptp(frames()["position/value"][:, :, 2], axis=0).max() < 1e-6
    assert thermo()["temperature"] == pytest.approx(2 * thermo()["kinetic"] / (2 * 256 - 2))


@pytest.mark.parametrize("coupling", ["isotropic", "triclinic"])
def test_a_barostat_feels_a_spring(coupling):
    spring = 'springs = { name = "pull"; between = ["a", "b"]; k = 400; r0 = 1; };'
    baths = thermostat("nose-hoover") + barostat("mtk", f'coupling = "{coupling}";')
    write_input(liquid(stage(baths + spring), SMOOTH, GROUPS))
    mdrun(sets=["run.dt=0.002", "run.steps=400"])
    rows = thermo()
    assert np.ptp(rows["pull"]) > 30 and np.ptp(rows["volume"]) > 5
    assert np.ptp(rows["conserved"]) < 0.3


def test_a_spring_counts_in_the_pressure_and_an_external_energy_does_not():
    drives = """springs = { name = "pull"; between = ["a", "b"]; k = 100; r0 = 0; };
                external = { name = "well"; energy = "x^2 + y*z"; };"""
    write_input(liquid(stage(drives), IDEAL, GROUPS))
    mdrun(sets=["run.steps=20"])
    rows = thermo()
    assert 3 * rows["pressure"] * rows["volume"] == pytest.approx(2 * (rows["kinetic"] - rows["pull"]), abs=0.01)


def test_conserved_rises_by_the_work_of_a_ramp_and_of_a_move():
    drives = """springs = { name = "pull"; between = ["a", "b"]; k = 50; r0 = [2, 1]; };
                moves = { group = "a"; velocity = [0.3, 0, 0]; };"""
    write_input(liquid(stage(drives), SMOOTH, GROUPS))
    mdrun(sets=["output.thermo.every=1"])
    rows = thermo()
    power = 2 * 50 * (rows["pull_r"] - (2 - rows["time"])) - 0.3 * rows["a_fx"]
    work = np.cumsum(power[1:] + power[:-1]) * 0.005 / 2
    assert_close(rows["conserved"][1:] - rows["conserved"][0], work, 0.02)


def test_langevin_friction_follows_the_shortened_steps():
    kick = 'kick = { group = "a"; velocity = [100, 0, 0]; }; max_move = 0.05;'
    write_input(liquid(stage(kick + thermostat("langevin", "0", "tau = 0.1;")), IDEAL, GROUPS))
    mdrun(sets=["system.temperature=0"])
    rows = thermo()
    assert rows["time"][-1] < 0.5
    assert rows["kinetic"] == pytest.approx(40 * 100**2 / 2 * np.exp(-2 * rows["time"] / 0.1), rel=1e-3)


@pytest.mark.parametrize("bath", ["langevin", "nose-hoover", "electrons"])
def test_energy_is_accounted_for_while_the_steps_vary(bath):
    kick = 'kick = { group = "a"; velocity = [20, 7, 3]; }; max_move = 0.01;'
    keys = 'groups = { name = "a"; ids = [1, 1]; };' + (ELECTRONS if bath == "electrons" else "")
    write_input(liquid(stage(kick + ("" if bath == "electrons" else thermostat(bath))), SMOOTH, keys))
    mdrun(sets=["run.steps=400"])
    rows = thermo()
    assert np.ptp(np.diff(rows["time"])) > 0.005 and np.ptp(rows["total"]) > 20
    assert np.ptp(rows["conserved"]) < 0.5


def test_drives_keep_their_directions_in_a_turned_box():
    turn = np.linalg.qr(np.random.default_rng(2).normal(size=(3, 3)))[0]
    write_xyz("start.xyz", np.array([[4.6, 0, 0], [2, 4.5, 0], [-1.5, 1.8, 4.7]]) @ turn, origin=(3, -2, 1))
    drives = """external = { name = "push"; group = "a"; energy = "-2*dx + t*dz"; };
                moves = { group = "b"; velocity = [0, 3, 0]; }; kick = { group = "a"; velocity = [0, 0, 1]; };"""
    groups = GROUPS.replace("41, 100", "41, 64")
    write_input(from_file("start.xyz", stage(drives)).replace(LJ, IDEAL) + groups)
    mdrun()
    x, v = np.hsplit(np.loadtxt("start.xyz", skiprows=2, usecols=range(1, 7)), 2)
    assert final()[0][:40] == pytest.approx((x + v + [1, 0, 1 - 1 / 6])[:40], abs=1e-4)
    assert final()[0][40:] == pytest.approx(x[40:] + [0, 3, 0], abs=1e-4)
    assert [thermo()[f"push_f{axis}"][-1] for axis in "xyz"] == pytest.approx([80, 0, -40], abs=1e-3)


@pytest.mark.parametrize(("axis", "seen"), [("", [0, 1, 2]), ('axis = "y";', [0, 2])])
def test_a_ball_or_a_cylinder_and_its_inverse(axis, seen):
    region = f"region = {{ centre = [3, 2, 4]; radius = 2.2; {axis} }};"
    write_input(liquid(extra=f'groups = {{ name = "outside"; {region} invert = true; frozen = true; }};'))
    mdrun(sets=["run.steps=0"])
    x, v, _ = final()
    assert np.array_equal(v.any(axis=1), np.linalg.norm((x - [3, 2, 4])[:, seen], axis=1) <= 2.2)


@pytest.mark.parametrize("seed", range(6))
def test_a_spring_goes_to_the_nearest_image_in_a_tilted_box(seed):
    edges = np.array([[20.0, 0, 0], [10, 17, 0], [-9, 8, 16]])
    apart = np.random.default_rng(seed).choice([-0.45, -0.35, 0.35, 0.45], 3) @ edges
    lattice, second = (" ".join(map(str, numbers.ravel())) for numbers in (edges, apart))
    write_input(f'2\nLattice="{lattice}"\nAr 0 0 0\nAr {second}\n', "two.xyz")
    groups = 'groups = ( { name = "a"; ids = [1, 1]; }, { name = "b"; ids = [2, 2]; } );'
    spring = 'springs = { name = "pull"; between = ["a", "b"]; k = 1; r0 = 5; };'
    write_input(from_file("two.xyz", stage(spring).replace("200", "0")) + groups)
    mdrun()
    images = (np.indices((5, 5, 5)).reshape(3, -1).T - 2) @ edges
    assert thermo()["pull_r"][0] == pytest.approx(np.linalg.norm(apart + images, axis=1).min(), rel=1e-6)


@pytest.mark.parametrize(
    "energy",
    [
        "20*max(0, 1.3 - sqrt((x - 9 + 8*t)^2 + (y - 0.5)^2 + (z - 3)^2))^3",
        "5*min(0, abs(x - 2*t) - 1)^2*(2 + sin(y))",
        "5*max(0, 1/(1 + (z - 6)^2) - 0.5)^2.5",
        "30*max(0, dx^2 + dy^2 - 0.04)^2",
    ],
)
def test_skipping_the_particles_out_of_reach_changes_no_bit(energy):
    write_xyz("in.xyz", np.array([[6.5, 0, 0], [2, 6.5, 0], [-1.5, 1.8, 6.5]]))
    # No bound holds for the extra term, since it might divide by 0; so every particle is evaluated.
    for out, formula in {"skipped": energy, "all": f"{energy} + 0/(t - t + 1e-3)"}.items():
        write_input(from_file("in.xyz", stage(f'external = {{ name = "tip"; energy = "{formula}"; }};')))
        mdrun(out=out, sets=["run.steps=600", "system.replicate=[2,2,1]", "neighbors.skin=0.15"])
    assert np.ptp(thermo("all")["tip"]) > 0.1
    assert Path("skipped/thermo.csv").read_text() == Path("all/thermo.csv").read_text()
