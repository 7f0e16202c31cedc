"""Fast charges, against the textbook's formulas."""

from pathlib import Path

import numpy as np
import pytest
from harness import datasets, final, frames, mdrun, thermo, write_input

from inputs import CHARGE, LIGHT, MASS

COULOMB = 8.9876e9
GAMMA = 10
FAST = LIGHT * np.sqrt(1 - GAMMA**-2)
PAIRS = 'coulomb = { method = "lienard-wiechert"; };'


def electron(position=(0, 0, 0), velocity=(0, 0, 0)):
    return [*position, *velocity, MASS, -CHARGE]


def write_charges(rows, steps, dt, extra, side=0.01, boundary="open", relativistic="true"):
    """A row holds a position, a velocity, a mass and a charge."""
    heading = f'Lattice="{side} 0 0 0 {side} 0 0 0 {side}" Properties=species:S:1:pos:R:3:vel:R:3:mass:R:1:charge:R:1'
    lines = [" ".join(["e", *map(str, row)]) for row in rows]
    Path("start.xyz").write_text("\n".join([str(len(rows)), heading, *lines, ""]))
    every = max(1, steps // 100)
    write_input(f"""units = "si";
system = {{ file = "start.xyz"; boundary = "{boundary}"; }};
run = {{ steps = {steps}; dt = {dt}; relativistic = {relativistic}; }};
output = {{ thermo = {{ every = {every}; }}; final = "final.xyz";
           trajectory = {{ every = {every}; fields = ["position", "velocity"]; unwrap = true; }}; }};
{extra}""")


def path_of_first():
    """Times, positions and velocities."""
    stored = frames()
    position, velocity = (stored[f"{name}/value"][:, 0].astype(float) for name in ("position", "velocity"))
    return stored["position/time"], 1e-9 * position, velocity


def length(vectors):
    return np.linalg.norm(vectors, axis=-1)


def test_gyration_has_its_radius_and_period():
    frequency = CHARGE / (GAMMA * MASS)
    radius, period = FAST / frequency, 2 * np.pi / frequency
    write_charges([electron((radius, 0, 0), (0, FAST, 0))], 3000, period / 1000, "field = { magnetic = [0, 0, 1]; };")
    assert "relativistic" in mdrun().stdout
    time, position, velocity = path_of_first()
    assert length(position) == pytest.approx(radius, rel=1e-4)
    assert np.unwrap(np.arctan2(position[:, 1], position[:, 0])) == pytest.approx(frequency * time, abs=1e-3)
    assert length(velocity) == pytest.approx(FAST, rel=1e-6)
    assert thermo()["kinetic"] / (MASS * LIGHT**2) == pytest.approx(GAMMA - 1, rel=1e-4)


def test_speed_and_radius_last_for_a_thousand_turns():
    speed, frequency = 1e6, CHARGE / MASS
    radius, field = speed / frequency, "field = { magnetic = [0, 0, 1]; };"
    dt = 2 * np.pi / frequency / 31
    write_charges([electron((radius, 0, 0), (0, speed, 0))], 31000, dt, field, side=radius, relativistic="false")
    mdrun(sets=["output.trajectory.every=77"])
    _, position, velocity = path_of_first()
    assert length(velocity) == pytest.approx(speed, rel=1e-4)
    # Steps of a 31st of a turn make a circle that is up to 0.5% wider, so the circle is fitted.
    x, y = position[:, :2].T / radius
    centre = np.linalg.lstsq(np.column_stack([2 * x, 2 * y, np.ones_like(x)]), x**2 + y**2, rcond=None)[0]
    distance = np.hypot(x - centre[0], y - centre[1])
    assert distance == pytest.approx(1, rel=0.01)
    assert np.ptp(distance) < 1e-3


@pytest.mark.parametrize(("beta", "relativistic", "boundary"), [(0.6, "true", "open"), (1e-3, "false", "periodic")])
def test_crossed_fields_make_a_charge_drift(beta, relativistic, boundary):
    drift = beta * LIGHT
    period = 2 * np.pi * MASS / CHARGE / (1 - beta**2) ** 1.5
    field = f"field = {{ electric = [0, {drift}, 0]; magnetic = [0, 0, 1]; }};"
    write_charges([electron()], 2000, period / 1000, field, drift * period / 7, boundary, relativistic)
    mdrun()
    position, velocity, _ = final()
    assert position[0] / (2 * period * drift) == pytest.approx([1, 0, 0], abs=1e-4)
    assert length(velocity[0]) < 1e-3 * drift
    rows = thermo()
    assert np.ptp(rows["conserved"]) < 1e-4 * rows["kinetic"].max()


def hyperbola(acceleration, time):
    """Position, velocity and acceleration of a charge that is at rest at time 0."""
    gamma = np.hypot(1, acceleration * time / LIGHT)
    return LIGHT**2 / acceleration * (gamma - 1), acceleration * time / gamma, acceleration / gamma**3


def test_a_uniform_field_gives_hyperbolic_motion():
    acceleration = 1e6 * CHARGE / MASS
    write_charges([electron()], 2000, LIGHT / acceleration / 200, "field = { electric = [-1e6, 0, 0]; };")
    mdrun()
    time, position, velocity = path_of_first()
    expected = hyperbola(acceleration, time)
    assert position[:, 0] == pytest.approx(expected[0], rel=1e-4)
    assert velocity[:, 0] == pytest.approx(expected[1], rel=1e-5)
    rows = thermo()
    assert np.ptp(rows["conserved"]) < 1e-4 * rows["kinetic"][-1]


@pytest.mark.parametrize(("axis", "share"), [(0, 1 / GAMMA), (2, 1 / GAMMA**2)], ids=["side-by-side", "in-line"])
def test_moving_charges_repel_less(axis, share):
    apart = 1e-3 * np.eye(3)[axis]
    write_charges([electron(velocity=(0, 0, FAST)), electron(apart, (0, 0, FAST))], 10, 1e-12, PAIRS)
    mdrun()
    force = final()[2] / (share * COULOMB * CHARGE**2 / 1e-3**2)
    assert force == pytest.approx(np.outer([-1, 1], np.eye(3)[axis]), abs=1e-4)


def lienard_wiechert(motion, place, time):
    """The electric field, over Coulomb's constant and the charge, whose position, velocity and acceleration are
    `motion(time)`; and the part of it that is radiation."""
    early, late = time - 1e3 * length(place - motion(time)[0]) / LIGHT, time
    for _ in range(100):
        middle = (early + late) / 2
        early, late = (middle, late) if length(place - motion(middle)[0]) < LIGHT * (time - middle) else (early, middle)
    position, velocity, acceleration = motion(early)
    distance, beta = length(place - position), velocity / LIGHT
    toward = (place - position) / distance
    bound = (toward - beta) * (1 - beta @ beta) / distance**2
    radiation = np.cross(toward, np.cross(toward - beta, acceleration)) / (LIGHT**2 * distance)
    return np.array([bound + radiation, radiation]) / (1 - toward @ beta) ** 3


def test_an_accelerated_charge_radiates():
    """Heavy, weak charges at rest measure the field of one that circles at half the speed of light."""
    speed = LIGHT / 2
    frequency = CHARGE / MASS * np.sqrt(0.75)
    radius, reach, dt = speed / frequency, 0.02 * LIGHT / frequency, 1e-4 / frequency

    def circle(time):
        cos, sin = np.cos(frequency * time), np.sin(frequency * time)
        outward = np.array([cos, sin, 0])
        return radius * (outward - [1, 0, 0]), speed * np.array([-sin, cos, 0]), -speed * frequency * outward

    places, weak = reach * np.array([[0, 0, 1], [0, -1, 0], [0.6, 0, -0.8], [-0.48, 0.6, 0.64]]), CHARGE / 2**15
    rows = [electron(velocity=(0, speed, 0)), *([*place, 0, 0, 0, 1e3 * MASS, weak] for place in places)]
    write_charges(rows, 20, dt, PAIRS + "field = { magnetic = [0, 0, 1]; };", side=reach)
    mdrun()
    for place, force in zip(places, final()[2][1:]):
        field, radiation = lienard_wiechert(circle, place, 20 * dt)
        assert length(force / (-CHARGE * weak * COULOMB) - field) < 0.05 * length(radiation)


def test_the_speed_of_light_is_refused():
    write_charges([electron(), electron((1e-3, 0, 0), (0, LIGHT, 0))], 10, 1e-12, "")
    assert "particle 2 starts at 1 times the speed of light" in mdrun(status=2).stderr
    assert not Path("out").exists()


def test_a_checkpoint_holds_velocities_not_momenta():
    write_charges([electron(velocity=(0, FAST, 0))], 10, 1e-12, "")
    mdrun(sets=["coulomb.method=none"])
    assert datasets("out/checkpoint.h5", "particles")["velocity"][0] == pytest.approx([0, FAST, 0], rel=1e-7)
