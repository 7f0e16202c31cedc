"""Lennard-Jones terms that a switch takes to zero."""

import numpy as np
import pytest
from harness import final, mdrun, thermo, write_input

EPSILON, SIGMA, FROM, CUTOFF, SIDE = 0.7, 3.1, 4.0, 6.0, 14.0
KINDS = ["potential", "force", "charmm"]


def bare(r):
    return 4 * EPSILON * ((SIGMA / r) ** 12 - (SIGMA / r) ** 6)


def switched(kind, r):
    a, c = FROM, CUTOFF

    def power(k):
        return np.where(r < a, r ** (-2 * k) - (a * c) ** -k, c**k * (r**-k - c**-k) ** 2 / (c**k - a**k))

    t = (r - a) / (c - a)
    energy = {
        "potential": bare(r) * np.where(r < a, 1, 1 - 10 * t**3 + 15 * t**4 - 6 * t**5),
        "charmm": bare(r) * np.where(r < a, 1, (c**2 - r**2) ** 2 * (c**2 + 2 * r**2 - 3 * a**2) / (c**2 - a**2) ** 3),
        "force": 4 * EPSILON * (SIGMA**12 * power(6) - SIGMA**6 * power(3)),
    }
    return energy[kind] * (r < c)


def write_gas(kind, inert=0):
    """64 atoms near a lattice, of which the first `inert` have no Lennard-Jones. Returns the others' positions."""
    x = (np.indices((4, 4, 4)).reshape(3, -1).T + np.random.default_rng(1).uniform(0, 0.25, (64, 3))) * SIDE / 4
    rows = "".join(f"{'He' if k < inert else 'Ar'} {a} {b} {c}\n" for k, (a, b, c) in enumerate(x))
    write_input(f'64\nLattice="{SIDE} 0 0 0 {SIDE} 0 0 0 {SIDE}"\n{rows}', "start.xyz")
    write_input(f"""units = "real"; system = {{ file = "start.xyz"; }};
pair = {{ style = "lj"; cutoff = {CUTOFF}; switch = {{ kind = "{kind}"; from = {FROM}; }};
         coeffs = {{ between = ["Ar", "Ar"]; epsilon = {EPSILON}; sigma = {SIGMA}; }}; }};
run = {{ steps = 0; dt = 2; }}; output = {{ final = "final.xyz"; }};""")
    return x[inert:]


@pytest.mark.parametrize("inert", [0, 9])
@pytest.mark.parametrize("kind", KINDS)
def test_the_energy_follows_the_formula_and_forces_its_finite_differences(kind, inert):
    x = write_gas(kind, inert)
    mdrun()
    d = (x[:, None] - x + SIDE / 2) % SIDE - SIDE / 2
    r = np.linalg.norm(d, axis=2) + SIDE * np.eye(len(x))
    push = (switched(kind, r - 1e-6) - switched(kind, r + 1e-6)) / 2e-6
    forces = ((push / r)[..., None] * d).sum(axis=1)
    assert thermo()["potential"][0] == pytest.approx(switched(kind, r).sum() / 2, rel=1e-5)
    np.testing.assert_allclose(final()[2][inert:], forces, rtol=0, atol=1e-5 * np.abs(forces).max())


@pytest.mark.parametrize("kind", KINDS)
def test_energy_is_conserved(kind):
    write_gas(kind)
    mdrun(sets=["run.steps=500", "system.temperature=300", "output.thermo.every=10"])
    assert np.ptp(thermo()["conserved"]) < 1e-3 * np.ptp(thermo()["potential"])


@pytest.mark.parametrize("kind", ["potential", "charmm"])
def test_the_tail_gives_back_all_that_the_switch_took(kind):
    write_gas(kind)
    mdrun(out="without")
    mdrun(sets=["pair.tail=true"])
    edges = np.geomspace(FROM, 1e4, 200_001)
    r = (edges[1:] + edges[:-1]) / 2
    energy = 2 * np.pi * 64**2 / SIDE**3 * np.sum(r**2 * (bare(r) - switched(kind, r)) * np.diff(edges))
    atmospheres = 68568.415 * energy / SIDE**3
    assert thermo()["tail"][0] == pytest.approx(energy, rel=1e-5)
    assert thermo()["pressure"][0] - thermo("without")["pressure"][0] == pytest.approx(atmospheres, rel=1e-4)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("pair.shift=energy", "remove `shift`"),
        ("pair.tail=true", "remove `tail`"),
        ("pair.switch.from=6", "must be below the cutoff"),
        ("pair.coeffs.cutoff=3.5", "lower `from`"),
    ],
)
def test_what_has_no_meaning_is_refused(setting, cause):
    write_gas("force")
    assert cause in mdrun(sets=[setting], status=2).stderr
