"""Several ranks build the same system from an input as one does, and find the same faults in it."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from harness import assert_same_arrays, datasets, frames, mdrun, thermo, write_input

from inputs import DSF, ELECTRONS, PME, RIGID, VAPOUR, chains, from_file, liquid, salt, write_chains

TWO = 'species = ( { name = "Ar"; mass = 1; }, { name = "Kr"; mass = 2; } );'
LIKE = [f'{{ between = ["{name}", "{name}"]; epsilon = 1; sigma = 1; }}' for name in ("Ar", "Kr")]
MIXTURE = f'pair = {{ style = "lj"; cutoff = 1.5; mix = "geometric"; coeffs = ( {", ".join(LIKE)} ); }};'
NO_COULOMB = 'coulomb = { method = "none"; };'


def write_start(system, extra=TWO + MIXTURE, trajectory=""):
    write_input(f"""units = "lj";
system = {{ {system} }};
{extra}
run = {{ steps = 0; }};
output = {{ trajectory = {{ every = 1; {trajectory} }}; }};""")


def sites(count):
    return 1.5 * np.indices((5, 5, 5)).reshape(3, -1).T[:count] + np.random.default_rng(1).uniform(0, 0.2, (count, 3))


def shuffled_ids(count):
    return np.random.default_rng(2).permutation(count) ** 3 + 5


def write_data(ids, moving=None, path="start.data"):
    """Only the last two atoms have a charge, and the last is the only one of its type."""
    ids = list(ids)
    moving = ids[::-1] if moving is None else moving
    atoms = [
        f"{id} {k // 2} {1 + (id == max(ids))} {0.5 * (k >= len(ids) - 2)} {x} {y} {z}"
        for k, (id, (x, y, z)) in enumerate(zip(ids, sites(len(ids))))
    ]
    header = ["Title", "", f"{len(ids)} atoms", "2 atom types", *(f"0 7.5 {axis}lo {axis}hi" for axis in "xyz")]
    velocities = [f"{id} {k / 64} 0.5 -1" for k, id in enumerate(moving)]
    text = "\n".join([*header, "", "Atoms # full", "", *atoms, "", "Velocities", "", *velocities, ""]).encode()
    Path(path).write_bytes(gzip.compress(text) if path.endswith(".gz") else text)


def xyz_frame(ids):
    rows = [
        f"{'Kr' if k == len(ids) - 1 else 'Ar'} {x} {y} {z} {id}"
        for k, (id, (x, y, z)) in enumerate(zip(ids, sites(len(ids))))
    ]
    return "\n".join([str(len(ids)), "Properties=species:S:1:pos:R:3:id:I:1", *rows, ""])


def assert_same_start(count):
    alone, together = mdrun("--quiet", out="alone"), mdrun("--quiet", out="together", on_ranks=count)
    assert together.stderr == alone.stderr
    assert_same_arrays(*(datasets(f"{folder}/checkpoint.h5", "particles") for folder in ("together", "alone")))
    assert np.array_equal(frames("together")["id"], frames("alone")["id"])
    return alone.stderr


def assert_same_error(words, *options):
    """Ranks confer no more after an error, so they may leave out a warning that rests on all particles."""
    messages = [mdrun(*options, status=2, on_ranks=count).stderr for count in (None, 3)]
    alone, together = ([line for line in text.splitlines() if "mdrun: warning" not in line] for text in messages)
    assert any(words in line for line in alone)
    assert together == alone


@pytest.mark.parametrize(
    ("lattice", "copies", "count"),
    [
        ('kind = "rocksalt"; cells = [5, 2, 1];', [1, 1, 1], 3),
        ('kind = "hcp"; cells = [3, 3, 3]; fractions = [0.7, 0.3];', [2, 1, 1], 5),
        ('kind = "fcc"; cells = [1, 1, 1]; fractions = [0.5, 0.5];', [7, 3, 2], 5),
    ],
)
def test_lattices(lattice, copies, count):
    write_start(f"lattice = {{ {lattice} density = 0.8; }}; replicate = {copies};")
    assert_same_start(count)


@pytest.mark.parametrize(
    ("ids", "path", "copies", "count"),
    [
        (range(1, 101), "start.data", [1, 1, 1], 3),
        (shuffled_ids(101), "start.data.gz", [2, 1, 2], 4),
        ([*range(51, 101), *range(1, 51)], "start.data", [1, 1, 1], 2),
        ([2**63 - 1, 3, 7], "start.data", [1, 1, 1], 5),
    ],
    ids=["ascending", "shuffled", "ascending on each rank", "fewer than ranks"],
)
def test_data_files(ids, path, copies, count):
    write_data(ids, path=path)
    write_start(f'file = "{path}"; replicate = {copies};', TWO + MIXTURE + NO_COULOMB)
    assert_same_start(count)


def test_last_xyz_frame_gets_a_box_around_all_particles():
    Path("start.xyz").write_text(xyz_frame(range(7)) + xyz_frame(shuffled_ids(90) - 5))
    write_start('file = "start.xyz";')
    assert "2 frames" in assert_same_start(4)


def test_groups_and_warnings_rest_on_all_particles():
    write_data(range(1, 101))
    group = 'groups = ( { name = "last"; ids = [95, 100]; frozen = true; } );'
    write_start('file = "start.data";', f"{TWO} {group} coulomb = {{ {DSF} }};", 'group = "last";')
    warnings = assert_same_start(3)
    assert "no particle" not in warnings and "no interaction" not in warnings


@pytest.mark.parametrize("name", ["checkpoint.h5", "trajectory.h5md"])
@pytest.mark.parametrize("emitters", ["", VAPOUR], ids=["fixed", "growing"])
def test_stored_structures(name, emitters):
    write_input(liquid("{ steps = 27; dt = 0.005; }", extra=emitters, system='boundary = "open";'))
    mdrun(out="first")
    write_input(from_file(f"first/{name}", "{ steps = 0; }"))
    assert_same_start(3)


def test_rerun():
    write_input(liquid("{ steps = 40; dt = 0.005; }"))
    mdrun(out="first")
    mdrun("--rerun", "first/trajectory.h5md", out="alone")
    mdrun("--rerun", "first/trajectory.h5md", out="together", on_ranks=3)
    for column in ("step", "kinetic", "potential"):
        assert thermo("together")[column] == pytest.approx(thermo("alone")[column], rel=1e-5)
    write_input(liquid(cells=3))
    assert_same_error("has 256 particles and the input has 108", "--rerun", "first/trajectory.h5md")


@pytest.mark.parametrize(
    ("ids", "moving", "words"),
    [
        ([1, 2, 9, 4, 5, 6, 7, 8, 9], None, "start.data:19: id 9 is already used on line 13"),
        ([1, 2, 3, 3, 5, 6, 7, 8, 9], None, "start.data:14: id 3 is already used on line 13"),
        ([2, 4, 6], [2, 3, 6], "no atom with id 3"),
        ([6, 4, 2], [2, 4, 7], "no atom with id 7"),
        ([2, 4, 6], [6, 2, 6], "has a row for this atom already"),
    ],
)
def test_faulty_ids(ids, moving, words):
    write_data(ids, moving)
    write_start('file = "start.data";')
    assert_same_error(words)


@pytest.mark.parametrize(
    ("system", "extra", "words"),
    [
        ("", TWO.replace("mass = 2;", ""), 'species "Kr" has no mass'),
        ("", TWO + 'groups = ( { name = "none"; ids = [200, 300]; } );', "no particle meets"),
        ("replicate = [2, 1, 1];", TWO + "sede = 1;", "unknown key"),
    ],
)
def test_faulty_settings(system, extra, words):
    write_data(shuffled_ids(4))
    write_start(f'file = "start.data"; {system}', extra + MIXTURE + NO_COULOMB)
    assert_same_error(words)


def test_charges_with_no_coulomb():
    write_data(range(1, 101))
    write_start('file = "start.data";')
    assert_same_error("the particles have charges")


def refusals():
    lines = mdrun(status=2, on_ranks=2).stderr.splitlines()
    assert all("cannot be divided among ranks; run it with plain mdrun, or on one rank" in line for line in lines)
    return lines


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (salt(PME), ['in.cfg:5: coulomb.method: "pme"']),
        (salt('method = "direct";', system='boundary = "open";'), ['in.cfg:5: coulomb.method: "direct"']),
        (liquid(extra=ELECTRONS), ["in.cfg:6: electrons"]),
        (liquid(extra=VAPOUR), ["in.cfg:6: emitters"]),
        (chains(extra=RIGID), ["bonds", "angles", "dihedrals", "impropers", "constraints: molecules"]),
    ],
    ids=["pme", "direct", "electrons", "emitters", "molecules"],
)
def test_keys_that_need_one_rank(text, named):
    write_input(text)
    lines = refusals()
    assert len(lines) == len(named) and all(name in line for name, line in zip(named, lines))


@pytest.mark.parametrize("path", ["chains.data", "first/checkpoint.h5"])
def test_files_with_links_need_one_rank(path):
    write_chains()
    write_input(chains())
    mdrun(out="first", sets=["run.steps=0"])
    write_start(f'file = "{path}";', "")
    (line,) = refusals()
    assert "in.cfg:2: system.file" in line and f"{path} has bonds" in line
