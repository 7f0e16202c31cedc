"""--sweep: its runs equal single ones, and its folder is as safe as theirs."""

import csv
import itertools
import resource
import shutil
import signal
from pathlib import Path

import pytest
from harness import (
    DEVICE,
    FOREVER,
    assert_same_results,
    call,
    command,
    contents,
    mdrun,
    running,
    summary,
    thermo,
    wait_for_rows,
    write_input,
)

from inputs import PME, liquid, salt

BATH = 'thermostat = { kind = "langevin"; temperature = 1; tau = 0.5; };'
SEEDS = "seed=[1, 2, 3]"


@pytest.fixture(autouse=True)
def warm_liquid():
    write_input(liquid(f"{{ steps = 100; dt = 0.005; {BATH} }}"))


def options(*axes):
    return [word for axis in axes for word in ("--sweep", axis)]


def sweep(*axes, more=(), threads=3, **where):
    return mdrun(*options(*axes), "--threads", threads, *more, **where)


def rows(folder="out"):
    with open(Path(folder) / "sweep.csv", newline="") as file:
        return list(csv.DictReader(file))


def column(name, folder="out"):
    return [row[name] for row in rows(folder)]


def state(folder="out"):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def assert_same_sweeps(folder, reference):
    assert (Path(folder) / "sweep.csv").read_text() == (Path(reference) / "sweep.csv").read_text()
    for run in column("run", reference):
        assert_same_results(f"{folder}/{run}", f"{reference}/{run}")


def test_every_combination_equals_its_single_run():
    done = sweep("run.thermostat.temperature=[1, 1.5]", SEEDS)
    combinations = list(itertools.product(["1", "1.5"], "123"))
    assert [(row["run.thermostat.temperature"], row["seed"]) for row in rows()] == combinations
    for row, (temperature, seed) in zip(rows(), combinations, strict=True):
        mdrun("--overwrite", out="one", sets=[f"run.thermostat.temperature={temperature}", f"seed={seed}"])
        assert_same_results(f"out/{row['run']}", "one")
        assert contents(f"out/{row['run']}")["input.cfg"] == contents("one")["input.cfg"]
        for name, average in summary("one")["averages"].items():
            assert float(row[name]) == pytest.approx(average["mean"], rel=1e-9)
            assert float(row[f"{name}_error"]) == pytest.approx(average["error"], rel=1e-9)
    assert "Finished 6 of 6 runs" in done.stdout and "particle-steps per second" in done.stdout


def test_values_may_be_text_lists_and_groups():
    names = ['=a,"b".xyz', "plain.xyz"]
    baths = ['{ kind = "bussi"; temperature = 1; tau = 1; }', '{ kind = "nose-hoover"; temperature = 1; tau = 1; }']
    sweep(
        'output.final=["=a,\\"b\\".xyz", plain.xyz]',
        "system.lattice.cells=[[4, 4, 4], [4, 4, 5]]",
        f"run.thermostat=({', '.join(baths)})",
    )
    assert column("output.final")[::4] == ["'" + names[0], names[1]]
    assert column("system.lattice.cells")[:4:2] == ["[4, 4, 4]", "[4, 4, 5]"]
    assert column("run.thermostat")[:2] == baths
    assert Path("out/1", names[0]).exists() and summary("out/3")["particles"] == 320


def test_runs_with_other_columns_share_a_table():
    sweep("pair.tail=[false, true]")
    assert column("pair.tail") == ["false", "true"]
    assert column("tail")[0] == "" and float(column("tail")[1]) < 0


@pytest.mark.parametrize("stage", ["{ steps = 0; dt = 0.005; }", "{ minimize = { force_tolerance = 0.01; }; }"])
def test_a_run_without_averages_gives_its_last_row(stage):
    sweep("system.lattice.density=[0.9, 1.09, 1.3]", sets=[f"run={stage}"])
    energies = [float(cell) for cell in column("potential")]
    assert energies == pytest.approx([thermo(f"out/{run}")["potential"][-1] for run in "123"])
    assert energies[1] == min(energies)  # The crystal is at rest near this density.


def test_a_star_reaches_each_stage_that_can_take_the_setting():
    warm = f"{{ steps = 10; {BATH} }}"
    write_input(
        liquid(f"( {{ minimize = {{ force_tolerance = 1; }}; dt = 0.005; }}, {warm}, {warm}, {{ steps = 10; }} )")
    )
    sets = ["run.[*].thermostat.temperature=1.25", "run.[*].steps=20", "run.[*].dt=0.004"]
    mdrun(sets=sets)
    text = Path("out/input.cfg").read_text()
    assert [text.count(part) for part in ("temperature = 1.25", " steps = 20", "dt = 0.004")] == [2, 3, 4]
    assert "[*] finds no item" in mdrun(sets=["groups.[*].frozen=true"], status=2).stderr


def test_a_star_takes_a_single_stage_and_adds_what_no_stage_has():
    assert "7 steps" in mdrun("--check", sets=["run.[*].steps=7"]).stdout
    write_input(liquid("( { steps = 1; dt = 0.005; }, { steps = 1; } )"))
    sets = [f"run.[*].thermostat.{each}" for each in ("kind=bussi", "temperature=3", "tau=1")]
    assert mdrun("--check", sets=sets).stdout.count("bussi at 3") == 2


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (options("run.stesp=[1, 2, 3]"), "steps"),
        (options("run.dt=[0.005, -1, -2]"), "run 2 (run.dt=-1)"),
        (options("seed"), "brackets"),
        (options("seed=1,2"), "brackets"),
        (options("seed=[]"), "empty"),
        (options("seed=[1 2]"), "--sweep seed=[1 2]: `2` is out of place"),
        (options(SEEDS, SEEDS), "twice"),
        (options(*(f"key{k}={list(range(100))}" for k in range(12))), "limit is 10000"),
        ([*options(SEEDS), "--rerun", "trajectory.h5md"], "--rerun"),
        ([*options(SEEDS), "--restart=checkpoint.h5"], "--restart=FILE"),
    ],
)
def test_a_mistake_is_one_message_and_nothing_is_written(words, told):
    [line] = mdrun(*words, "--threads", 2, status=2).stderr.splitlines()
    assert told in line and not Path("out").exists()


def test_the_check_writes_nothing():
    assert "3 runs" in sweep(SEEDS, more=["--check"]).stdout
    assert not Path("out").exists()


@pytest.mark.parametrize("on_ranks", [None, 2])
def test_a_failure_does_not_stop_the_others(on_ranks):
    done = sweep("run.dt=[0.005, 5, 0.004]", threads=1, status=1, on_ranks=on_ranks)
    assert "error: run 2 (run.dt=5): " in done.stderr and "1 of 3 runs failed" in done.stderr
    assert column("status") == ["0", "1", "0"]
    assert [bool(cell) for cell in column("potential")] == [True, False, True]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL, "--max-time"])
def test_a_restart_finishes_the_sweep(how):
    if how == "--max-time":
        sweep(SEEDS, more=[how, "0.001s"], threads=1, status=75)
    else:
        with running(*options(SEEDS), sets=[FOREVER]) as process:
            wait_for_rows(process, 2, "out/1")
            assert "in use" in sweep(SEEDS, more=["--overwrite"], status=2).stderr
            process.send_signal(how)
            assert process.wait() == (75 if how == signal.SIGTERM else -how)
    assert column("status") == ["75"] * 3 and column("potential") == [""] * 3
    furthest = max(step for table in Path("out").glob("*/thermo.csv") for step in thermo(table.parent)["step"])
    longer = [f"run.steps={int(furthest) + 100}"]
    sweep(SEEDS, more=["--restart"], sets=longer)
    sweep(SEEDS, out="whole", sets=longer)
    assert_same_sweeps("out", "whole")


def test_a_restart_leaves_finished_runs_alone_and_may_add_or_extend_runs():
    sweep("seed=[1, 2]")
    for checkpoint in Path("out/2").glob("checkpoint*"):
        checkpoint.unlink()
    before = state("out/1") | state("out/2")
    sweep(SEEDS, more=["--restart"])
    assert state("out/1") | state("out/2") == before and column("status") == ["0"] * 3
    assert "remove out/2" in sweep(SEEDS, more=["--restart"], sets=["run.steps=150"], status=2).stderr
    shutil.rmtree("out/2")
    sweep(SEEDS, more=["--restart"], sets=["run.steps=150"])
    sweep(SEEDS, out="whole", sets=["run.steps=150"])
    assert_same_sweeps("out", "whole")


def test_results_are_neither_replaced_nor_mixed():
    sweep("run.steps=[20, 40]")
    mdrun(out="one")
    before = state() | state("one")
    for words, told in [
        (options("run.steps=[20, 40]"), "--overwrite"),
        (["--restart", *options("run.steps=[40, 60]")], "run 1 (run.steps=20)"),
        (["--restart", *options("run.steps=[20]")], "run 2 (run.steps=40)"),
        (["--restart", *options("run.steps=[20, 40, 60]"), "--set", "seed=9"], "seed was"),
        (["--restart"], "holds a sweep"),
        (["--overwrite", *options(SEEDS), "--set", 'system={ file = "out/2/final.xyz"; }'], "may replace it"),
    ]:
        assert told in mdrun(*words, status=2).stderr
    assert "single run" in sweep(SEEDS, out="one", status=2).stderr
    assert state() | state("one") == before


@pytest.mark.parametrize("was_cut_short", [False, True])
def test_overwriting_removes_all_earlier_runs_but_no_other_file(was_cut_short):
    sweep("seed=[4, 5, 6, 7, 8]", sets=["output.final=old.xyz"])
    Path("out/4/notes.txt").write_text("mine")
    if was_cut_short:
        Path("out/.clearing").touch()
    sweep(SEEDS, more=["--restart" if was_cut_short else "--overwrite"])
    assert contents("out/4") == {"notes.txt": b"mine"}
    assert not any(Path("out", name).exists() for name in ("5", "1/old.xyz", ".clearing"))
    sweep(SEEDS, out="whole")
    assert_same_sweeps("out", "whole")


def test_runs_do_not_start_from_an_input_that_was_edited_meanwhile():
    with running(*options("run.steps=[15000, 10]"), device="cpu") as process:
        wait_for_rows(process, 1, "out/1")
        process.send_signal(signal.SIGSTOP)
        write_input(Path("in.cfg").read_text().replace("epsilon = 1", "epsilon = 2"))
        process.send_signal(signal.SIGCONT)
        assert "has changed since the sweep began" in process.stderr.read() and process.wait() == 1
    assert column("status") == ["0", "2"]


def test_few_open_files_mean_fewer_runs_at_once():
    words = command(*options(f"seed={list(range(1, 17))}"), "--threads", 16, sets=["run.steps=20"])
    limit = 40 if DEVICE == "cpu" else 90  # The GPU's driver takes dozens.
    call(words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit)))
    assert column("status") == ["0"] * 16


@pytest.mark.parametrize("count", [2, 4])
def test_ranks_take_whole_runs_even_with_a_mesh(count):
    write_input(salt(PME))
    sweep(SEEDS, threads=1, sets=["run.steps=20"], on_ranks=count)
    sweep(SEEDS, threads=1, sets=["run.steps=40"], on_ranks=count, more=["--restart"])
    sweep(SEEDS, out="whole", sets=["run.steps=40"])
    assert_same_sweeps("out", "whole")
    assert "run 2 (run.dt=-1)" in sweep("run.dt=[0.001, -1]", out="bad", on_ranks=count, status=2).stderr
