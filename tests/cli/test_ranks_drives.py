"""Three ranks do the experiments that one does, and restart them exactly."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from driven_inputs import FOR_RANKS
from harness import assert_same_results, mdrun, table, write_input

# Rounding grows fast in these hot samples, so they are brief. The sheared ones get as far as a flip.
SETS = {"minimize": ["run.[0].steps=20", "run.[1].minimize.max_steps=10", "run.[2].steps=20"]}
SETS |= {name: ["run.steps=100"] for name in FOR_RANKS if "shear" in name}


@pytest.mark.parametrize("name", FOR_RANKS)
def test_three_ranks_agree_with_one(name):
    write_input(FOR_RANKS[name])
    sets = SETS.get(name, ["run.steps=40"])
    mdrun(out="plain", sets=sets)
    mdrun(on_ranks=3, sets=[*sets, "output.checkpoint.every=23"])
    for file in ("thermo.csv", "heat_flux.csv", "profile.csv"):
        got, expected = table(file), table(file, "plain")
        for column in expected.dtype.names:
            allowed = 5e-3 * max(np.abs(expected[column]).max(), 1)
            np.testing.assert_allclose(got[column], expected[column], rtol=0, atol=allowed, err_msg=column)
    if name in ("recoil", "shear", "mtk-spring"):
        shutil.copytree("out", "whole")
        Path("out/checkpoint.previous.h5").replace("out/checkpoint.h5")
        mdrun("--restart", on_ranks=3, sets=sets)
        assert_same_results("out", "whole")
