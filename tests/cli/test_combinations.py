"""Features that must also hold where they meet."""

from pathlib import Path

import numpy as np
import pytest
from harness import final, mdrun, thermo, write_input

from inputs import PME, barostat, liquid, salt, stage, thermostat


@pytest.mark.parametrize("lattice", ["50 0 0 0 50 0 0 0 50", "0 50 0 50 0 0 0 0 50"], ids=["right", "left"])
def test_a_charge_turns_the_same_way_in_a_box_of_either_hand(lattice):
    Path("start.xyz").write_text(f'1\nLattice="{lattice}" Properties=species:S:1:pos:R:3:vel:R:3\nAr 9 9 9 1 0 0\n')
    write_input(f"""units = "lj"; system = {{ file = "start.xyz"; }};
species = {{ name = "Ar"; mass = 1; charge = 1; }}; field = {{ magnetic = [0, 0, 1]; }};
run = {{ steps = 100; dt = {np.pi / 200}; }}; output = {{ final = "final.xyz"; }};""")
    mdrun()
    _, velocity, force = final()
    assert velocity[0] == pytest.approx([0, -1, 0], abs=1e-4)
    assert force[0] == pytest.approx([-1, 0, 0], abs=1e-4)


def test_the_drift_that_langevin_leaves_does_not_spoil_the_next_thermostat():
    hot, cold = thermostat("langevin", "3"), thermostat("rescale", "0.1", "every = 1;")
    write_input(liquid(f"( {stage(hot)}, {stage(cold)} )", cells=2))
    mdrun()
    assert thermo()["temperature"][-1] == pytest.approx(0.1, rel=1e-5)


def test_stretching_a_box_along_a_field_keeps_conserved():
    write_input(salt(PME, "field = { electric = [10, 0, 0]; };"))
    mdrun(sets=["run.strain_rate=[0.1,0,0]", "run.dt=0.001", "run.steps=500"])
    rows = thermo()
    assert np.ptp(rows["conserved"]) < 0.002 * np.ptp(rows["field"])


def test_a_frozen_group_in_a_changing_box_draws_a_warning():
    wall = 'groups = ( { name = "wall"; ids = [1, 64]; frozen = true; } );'
    write_input(liquid(stage(thermostat("bussi") + barostat("mtk")), extra=wall))
    assert "stretches with the box" in mdrun("--check").stderr
