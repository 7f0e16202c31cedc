"""What a run with charges reports: the Coulomb choice, the field's energy and the crossings."""

from pathlib import Path

import numpy as np
import pytest
from harness import frames, mdrun, summary, table, thermo, write_input

from inputs import DSF, RESTARTABLE, salt

CHARGES = {"Na": 1, "Cl": -1}


def driven(axis):
    field = [30 * (k == axis) for k in range(3)]
    return salt(DSF, f"field = {{ electric = {field}; }};", flux=20)


@pytest.mark.parametrize("axis", range(3))
def test_crossings_are_those_of_the_unwrapped_positions(axis):
    write_input(driven(axis))
    mdrun(sets=["output.trajectory.unwrap=true", 'output.trajectory.fields=["position"]'])
    stored, flux = frames(), table("flux.csv")
    images = np.floor(stored["position/value"] / stored["box/edges/value"][0, 0, 0])
    crossings = images - images[0]
    names = (*CHARGES, "charge", "carried")
    assert flux.dtype.names == ("step", "time", *(f"{name}_{k}" for name in names for k in "xyz"))
    assert flux["step"].tolist() == list(range(0, 201, 20))
    for k, letter in enumerate("xyz"):
        for species, name in enumerate(CHARGES):
            assert np.array_equal(flux[f"{name}_{letter}"], crossings[:, stored["species"] == species, k].sum(axis=1))
        assert flux[f"charge_{letter}"] == pytest.approx(crossings[:, :, k] @ stored["charge"])
    assert flux[f"charge_{'xyz'[axis]}"][-1] == pytest.approx(32, abs=12)  # LAMMPS has 31 to 33 boxes of drift.


def test_the_field_column_is_its_energy():
    write_input(driven(2))
    mdrun(sets=["output.trajectory.unwrap=true", "output.thermo.every=20"])
    stored, rows = frames(), thermo()
    assert rows["field"] == pytest.approx(-30 * stored["position/value"][:, :, 2] @ stored["charge"], abs=0.05)
    assert np.ptp(rows["conserved"]) < 0.01 * np.ptp(rows["field"])


def test_crossings_count_from_step_0_when_a_restart_first_asks_for_them():
    write_input(driven(0))
    mdrun(out="whole")
    mdrun(sets=["run.steps=100", "output.flux.every=0"])
    assert not Path("out/flux.csv").exists()
    mdrun("--restart")
    assert table("flux.csv").tolist() == table("flux.csv", "whole")[5:].tolist()


def test_extending_a_run_drops_its_last_crossings():
    write_input(driven(1))
    mdrun(out="whole")
    mdrun(sets=["run.steps=73"])
    assert table("flux.csv")["step"][-1] == 73
    mdrun("--restart")
    assert Path("out/flux.csv").read_text() == Path("whole/flux.csv").read_text()


@pytest.mark.parametrize("method", ["pme", "ewald"])
def test_the_coulomb_choice_is_printed_and_kept(method):
    write_input(RESTARTABLE[method])
    checked = mdrun("--check").stdout
    mdrun(sets=["run.steps=0"])
    choice = summary()["coulomb"]
    assert choice["method"] == method and choice["alpha"] > 0
    assert f"alpha {choice['alpha']:.6g}" in checked
    if method == "pme":
        assert "grid {} x {} x {}, order {}".format(*choice["grid"], choice["order"]) in checked
    else:
        assert f"kmax {choice['kmax']}" in checked


def test_the_mesh_follows_a_crystal_that_is_stretched_at_rest():
    """Its particles never stray, and each pair of ions has Madelung's energy at any size."""
    write_input("""units = "lj";
system = { lattice = { kind = "rocksalt"; cells = [4, 4, 4]; constant = 2; }; };
species = ( { name = "Na"; mass = 1e9; charge = 1; }, { name = "Cl"; mass = 1e9; charge = -1; } );
coulomb = { method = "pme"; cutoff = 2.5; accuracy = 1e-5; };
run = { steps = 100; dt = 0.01; strain_rate = [0.5, 0.5, 0.5]; };
output = { thermo = { every = 10; }; };""")
    mdrun()
    rows = thermo()
    assert rows["volume"][-1] > 3 * rows["volume"][0]
    assert rows["coulomb"] == pytest.approx(-1.7475646 * 256 * 8 / rows["volume"] ** (1 / 3), rel=1e-5)


def test_a_charge_too_small_beside_the_largest_is_refused():
    write_input(salt(DSF))
    assert "too small" in mdrun("--check", sets=["species.[0].charge=1e-7"], status=2).stderr
    for kept_or_none in (1e-4, 1e-17):
        assert "too small" not in mdrun("--check", sets=[f"species.[0].charge={kept_or_none}"]).stderr
