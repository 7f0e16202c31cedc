"""A run that has no summary.json yet is analysed by stage all the same, and each minimisation ends with a row."""

from pathlib import Path

import pytest
from harness import assert_same_results, h5py, mdrun, summary, thermo, write_input
from mdtool_harness import findings, mdtool

from inputs import liquid

MINIMIZE = "{ minimize = { force_tolerance = 1; }; }"
STAGES = f"( {{ steps = 35; dt = 0.005; }}, {MINIMIZE}, {{ steps = 50; temperature = 3; }}, {{ steps = 60; }} )"


@pytest.mark.parametrize("checkpoint", ["the last", "the first", "none"])
def test_stages_are_told_apart_without_the_summary(checkpoint):
    write_input(liquid(STAGES))
    mdrun()
    ranges = [[], *(["--stage", stage] for stage in range(1, 5))]
    expected = [mdtool("analyze", "thermo", "out", *words).stdout for words in ranges]
    Path("out/summary.json").unlink()
    if checkpoint == "the first":
        Path("out/checkpoint.previous.h5").replace("out/checkpoint.h5")
    elif checkpoint == "none":
        Path("out/checkpoint.h5").unlink()
    assert [mdtool("analyze", "thermo", "out", *words).stdout for words in ranges] == expected


def test_stages_that_have_not_begun_do_not_count():
    write_input(liquid(STAGES))
    mdrun()
    Path("out/summary.json").unlink()
    Path("out/checkpoint.previous.h5").replace("out/checkpoint.h5")
    rows = thermo()
    Path("out/thermo.csv").write_text("".join(Path("out/thermo.csv").read_text().splitlines(True)[:6]))
    assert findings("thermo")["potential"]["value"] == pytest.approx(rows["potential"][1:4].mean())
    assert "no stage 3" in mdtool("analyze", "thermo", "out", "--stage", 3, status=2).stderr


def test_stages_that_no_file_tells_are_not_mixed():
    write_input(liquid(STAGES))
    mdrun()
    for name in ("summary.json", "thermo.csv"):
        Path("out", name).unlink()
    assert "--from" in mdtool("analyze", "msd", "out", status=2).stderr
    mdtool("analyze", "msd", "out", "--from", 0.45)


def test_the_checkpoint_tells_the_dimensions_of_the_columns():
    write_input(liquid())
    mdrun()
    Path("out/summary.json").unlink()
    with h5py.File("out/checkpoint.h5", "r+") as file:
        assert file["dimensions"].attrs["lj"] == b"energy"
        file["dimensions"].attrs.modify("lj", b"force")
    assert findings("thermo")["lj"]["unit"] == "ε/σ"


def test_a_minimisation_ends_with_a_row_that_a_restart_keeps():
    write_input(liquid(f"( {{ steps = 35; dt = 0.005; }}, {MINIMIZE}, {{ steps = 20; }} )"))
    sets = ["output.thermo.every=1000"]
    mdrun(out="whole", sets=sets)
    end = summary("whole")["stages"][2]["first_step"]
    assert thermo("whole")["step"].tolist() == [0, end, end + 20]
    mdrun(sets=[*sets, "run.[2].steps=0"])
    mdrun("--restart", sets=sets)
    assert_same_results("out", "whole")
