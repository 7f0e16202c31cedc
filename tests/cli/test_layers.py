"""Includes and calls point one way."""

import re
import subprocess
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from harness import MDRUN, ROOT

# A folder by subject holds files of several layers. These patterns tell them apart; the first that matches counts.
SUBJECT = "md/(particles|neighbors|forces|integrate|observe|parallel)/"
LAYERS = {
    "cpu": rf"md/cpu/|{SUBJECT}.*(_simd|_cpu|/simple_pair)\.",
    "solver": r"md/integrate/constraints/dense_solve\.",
    "setup": r"md/setup\.|md/backend\.h|md/particles/arrays\.c",
    "rules": r"md/neighbors/(layout|skin|clumping)|md/math/radial\.|md/forces/coulomb/ewald_errors\.",
    "builders": rf"md/observe/columns\.h|{SUBJECT}.*(_build|force_field|clusters)\.",
    "driver": rf"md/driver/|{SUBJECT}(.*\.c|(bisection|domain)\.h)$",
    "parameters": r"md/forces/.*/parameters\.h",
    "shared with the GPU": rf"md/math/|{SUBJECT}",
}

# A part may include its own files, those of the parts named here, and whatever these may include.
# A file that is in no layer belongs to the longest name that its path starts with.
RESTS_ON = {
    "md/error.": [],
    "md/model/proc_file.": [],
    "md/model/cgroup.": ["md/model/proc_file."],
    "md/model/memory.": ["md/error.", "md/model/cgroup."],
    "md/comm.": ["md/model/memory."],
    "md/model/": ["md/comm."],
    "md/md.h": ["md/model/"],
    "md/move.h": ["md/md.h"],
    "parameters": ["md/model/"],
    "shared with the GPU": ["parameters"],
    "solver": ["shared with the GPU"],
    "setup": ["shared with the GPU", "md/md.h"],
    "cpu": ["setup", "solver"],
    "rules": ["setup"],
    "builders": ["rules"],
    "driver": ["builders", "solver", "md/move.h"],
    "md/analysis/": ["md/model/"],
    "md/score/": ["shared with the GPU", "md/md.h"],
    "cuda/": ["setup", "md/score/"],
    "io/text/": ["md/model/"],
    "io/parallel/": ["md/model/"],
    "io/potential/": ["io/text/", "shared with the GPU"],
    "io/docking/": ["io/text/", "md/score/"],
    "io/structure/": ["io/text/", "io/parallel/"],
    "io/store/": ["io/structure/", "md/md.h"],
    "io/convert/": ["io/store/"],
    "io/amber/": ["io/structure/"],
    "io/input/": ["io/store/", "io/amber/", "io/potential/"],
    "io/output/": ["io/report/"],
    "io/report/": ["io/input/", "io/convert/", "md/analysis/"],
    "io/run/": ["io/output/"],
    "io/sweep/": ["io/run/"],
    "io/session/": ["io/sweep/", "md/move.h"],
    "tools/command_line.": ["io/input/"],
    "tools/mdrun/": ["io/sweep/", "tools/command_line."],
    "tools/mdtool/": ["io/output/", "io/report/", "io/docking/", "tools/command_line."],
}

SOURCES = [
    path.relative_to(ROOT).as_posix()
    for top in ("md", "cuda", "io", "tools")
    for path in sorted((ROOT / top).rglob("*"))
    if path.suffix in (".c", ".h", ".cu", ".cuh")
]


def part_of(path):
    for layer, pattern in LAYERS.items():
        if re.match(pattern, path):
            return layer
    parts = [part for part in RESTS_ON if path.startswith(part)]
    assert parts, f"{path} has no place in RESTS_ON"
    return max(parts, key=len)


def includes(path, pattern='"(.*)"'):
    return re.findall(rf"^\s*#\s*include {pattern}", (ROOT / path).read_text(), re.MULTILINE)


def test_a_file_includes_only_what_lies_below_it():
    allowed = {}
    for part in TopologicalSorter(RESTS_ON).static_order():  # This refuses a cycle.
        allowed[part] = {part}.union(*(allowed[below] for below in RESTS_ON[part]))
    pairs = [(path, header) for path in SOURCES for header in includes(path)]
    assert [(path, header) for path, header in pairs if part_of(header) not in allowed[part_of(path)]] == []
    assert {part_of(path) for path in SOURCES} == RESTS_ON.keys()


def test_code_shared_with_the_gpu_includes_nothing_that_only_the_host_has():
    on_both = {"float.h", "math.h", "stdbool.h", "stddef.h", "stdint.h", "string.h", "Random123/philox.h"}
    shared = [path for path in SOURCES if part_of(path) == "shared with the GPU"]
    assert "md/integrate/verlet.h" in shared
    assert [(path, header) for path in shared for header in includes(path, "<(.*)>") if header not in on_both] == []


def object_files(folder):
    """Each source file below `folder`, with the object files that the build has made of it."""
    top = folder.split("/")[0]
    return {
        path: list(Path(MDRUN).parent.glob(f"{top}/CMakeFiles/*.dir/{path.removeprefix(top + '/')}.o"))
        for path in SOURCES
        if path.startswith(folder) and path.endswith(".c")
    }


@pytest.mark.parametrize("folder", ["md/", "io/input/"])
def test_files_do_not_call_each_other_in_a_circle(folder):
    objects = object_files(folder)
    if not any(objects.values()):
        pytest.skip("the program does not lie in its build folder")
    home, used = {}, {}
    for path, files in objects.items():
        listing = subprocess.run(["nm", "--extern-only", *files], capture_output=True, text=True, check=True).stdout
        home |= dict.fromkeys(re.findall(r" [TDRB] (\S+)", listing), path)
        used[path] = re.findall(r" U (\S+)", listing)
    calls = {path: {home[name] for name in names if name in home} - {path} for path, names in used.items()}
    assert any(calls.values())
    TopologicalSorter(calls).prepare()  # This names the files of a circle.
