"""A frame, which the device makes, shows the same particles as the state, which the host converts."""

import numpy as np
import pytest
from harness import assert_same_arrays, datasets, final, frames, mdrun, write_input

# Enough particles that a GPU delivers them in several parts. They are fast, and go through the faces.
GAS = """
units = "real";
seed = 3;
system = { file = "gas.xyz"; temperature = 3000; };
species = ({ name = "Ar"; mass = 40; }, { name = "He"; mass = 4; });
groups = { name = "light"; species = ["He"]; };
pair = { style = "lj"; cutoff = 7; coeffs = ({ between = ["Ar", "Ar"]; epsilon = 0.2; sigma = 3.4; },
    { between = ["Ar", "He"]; epsilon = 0.1; sigma = 3; }, { between = ["He", "He"]; epsilon = 0.1; sigma = 2.6; }); };
run = { steps = 30; dt = 2; };
output = { final = "final.xyz";
           trajectory = { every = 1; fields = ["position", "image", "velocity", "force", "energy", "stress"]; }; };
"""
EDGES = np.array([[48, 0, 0], [7, 48, 0], [-5, 9, 48]])
SIDE = 12
IS_LIGHT = np.random.default_rng(1).random(SIDE**3) < 0.4


@pytest.fixture(autouse=True)
def gas(in_scratch_folder):
    sites = np.random.default_rng(2).permutation(np.indices([SIDE] * 3).reshape(3, -1).T) / SIDE @ EDGES
    lines = [f"{'He' if light else 'Ar'} {x} {y} {z}" for light, (x, y, z) in zip(IS_LIGHT, sites, strict=True)]
    lattice = " ".join(map(str, EDGES.ravel()))
    write_input("\n".join([str(len(lines)), f'Lattice="{lattice}"', *lines, ""]), "gas.xyz")
    write_input(GAS)


def test_the_last_frame_is_the_checkpoint_wrapped_into_the_box():
    mdrun()
    last, state = {name: rows[-1] for name, rows in frames().items()}, datasets("out/checkpoint.h5", "particles")
    images = np.floor(state["position"] @ np.linalg.inv(EDGES))
    assert images.any()
    assert np.array_equal(last["image/value"], images)
    assert last["position/value"] == pytest.approx(state["position"] - images @ EDGES, abs=4e-6)
    assert last["velocity/value"] == pytest.approx(1000 * state["velocity"], rel=2e-7)
    assert last["force/value"] == pytest.approx(final()[2], rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("on_ranks", [None, 2])
def test_a_group_has_the_rows_of_its_members(on_ranks):
    mdrun(on_ranks=on_ranks)
    mdrun(out="group", sets=["output.trajectory.group=light"], on_ranks=on_ranks)
    everyone, group = frames(), frames("group")
    for field in ("position", "image", "velocity", "force", "energy", "stress"):
        assert np.array_equal(group[f"{field}/value"], everyone[f"{field}/value"][:, IS_LIGHT]), field


def test_frames_that_queue_up_behind_checkpoints_keep_their_own_step():
    mdrun(sets=["output.checkpoint.every=4"])
    mdrun(out="sparse", sets=["output.trajectory.every=5"])
    dense, sparse = ({k: rows for k, rows in frames(out).items() if "/" in k} for out in ("out", "sparse"))
    assert_same_arrays({name: rows[::5] for name, rows in dense.items()}, sparse)


def test_a_number_beyond_single_precision_is_refused_by_name():
    write_input('2\nLattice="9 0 0 0 9 0 0 0 9"\nAr 1 1 1\nHe 5 1e39 5\n', "gas.xyz")
    error = mdrun(sets=["output.trajectory.unwrap=true"], status=1).stderr
    assert "step 0: the position of particle 2 is not finite" in error
