"""The installed library, as another program sees it. MD_BUILD names the build folder; CC and CFLAGS are its own."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MD_BUILD", ROOT / "build"))
CC = [os.environ.get("CC", "cc"), *os.environ.get("CFLAGS", "").split()]
PUBLIC = ["md/md.h", "md/error.h", "io/input/input.h", "io/session/session.h"]

pytestmark = pytest.mark.skipif(not (BUILD / "packaging/exports.map").exists(), reason="CMake left the library out")


def output_of(*words):
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", BUILD / "packaging", "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def exported(prefix):
    (library,) = prefix.rglob("libmdrun.so")
    return {line.split()[-1] for line in output_of("nm", "-D", "--defined-only", library).splitlines()}


def declared(headers):
    """The functions and arrays that are not defined in the headers themselves."""
    text = "\n".join(header.read_text() for header in headers)
    return set(re.findall(r"^(?!static|typedef|enum)\w[\w *]*?(\w+)[(\[]", text, re.MULTILINE))


def test_it_exports_the_names_that_the_manual_lists(exported):
    section = (ROOT / "docs/building.md").read_text().split("## Linking the library")[1].split("\n## ")[0]
    assert exported == set(re.findall(r"`(\w+)`", section[section.index("| for |") :]))


def test_exports_are_declared_and_cover_the_public_headers(prefix, exported):
    include = prefix / "include/mdrun"
    assert exported - declared(include.rglob("*.h")) == set()
    assert declared(include / name for name in PUBLIC) - exported == set()


def test_only_the_headers_that_the_public_ones_include_are_installed(prefix):
    include = prefix / "include/mdrun"
    needed = output_of(*CC, "-MM", "-I", include, *(include / name for name in PUBLIC)).split()
    assert {Path(word) for word in needed if word.endswith(".h")} == set(include.rglob("*.h"))


def test_the_example_links_and_agrees_with_the_program(prefix, tmp_path):
    config = ROOT / "tests/samples/argon.cfg"
    output_of("cmake", "-S", ROOT / "packaging/example", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", tmp_path)
    output_of(BUILD / "mdrun", config, "--quiet", "-o", tmp_path / "out")
    header, *_, last = (row.split(",") for row in (tmp_path / "out/thermo.csv").read_text().splitlines())
    assert output_of(tmp_path / "energy", config).strip() == last[header.index("potential")]


def test_the_crystal_example_links_without_cmake(prefix, tmp_path):
    (library,) = prefix.rglob("libmdrun.so")
    source, program = ROOT / "examples/c-api/cold_curve.c", tmp_path / "cold_curve"
    links = ["-L", library.parent, f"-Wl,-rpath,{library.parent}", "-lmdrun", "-lm"]
    output_of(*CC, "-std=c11", "-I", prefix / "include/mdrun", source, "-o", program, *links)
    density, energy, _ = map(float, output_of(program).splitlines()[1].split(","))
    # The lattice sums of fcc. The crystal beyond the cutoff counts as a fluid, which limits the agreement.
    assert energy == pytest.approx(12.13188 / 2 * density**4 - 14.45392 * density**2, abs=1e-3)
