"""info, convert and plot, and what mdtool says to bad usage."""

import base64
import os
import re
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import contents, final, frames, mdrun, write_input
from mdtool_harness import curve, mdtool, run_mixture

from inputs import argon, chains, from_file, write_chains, write_xyz

pytestmark = pytest.mark.filterwarnings("ignore")
TILTED = np.array([[4.6, 0, 0], [-0.9, 4.7, 0], [0.5, 1.1, 4.8]])


def run_tilted(edges=TILTED):
    write_xyz("start.xyz", edges)
    write_input(from_file("start.xyz"))
    mdrun()
    return frames()


@pytest.mark.parametrize(("name", "kind"), [("movie.xyz", "extxyz"), ("movie.lammpstrj", "lammps-dump-text")])
def test_ase_reads_a_converted_trajectory(name, kind):
    ase_io = pytest.importorskip("ase.io")
    stored = run_tilted()
    mdtool("convert", "out/trajectory.h5md", name)
    movie = ase_io.read(name, ":", format=kind)
    assert np.array([atoms.positions for atoms in movie]) == pytest.approx(stored["position/value"], abs=1e-6)
    assert np.array(movie[-1].cell) == pytest.approx(TILTED) and movie[-1].get_chemical_formula() == "Ar64"


@pytest.mark.parametrize("case", ["turned", "real", "si"])
def test_mdanalysis_reads_dcd_as_it_reads_the_original(case):
    analysis = pytest.importorskip("MDAnalysis")
    if case == "turned":
        run_tilted(np.array([[0, 3.6, 3.7], [3.6, 0, 3.9], [3.8, 3.5, 0]]))
    else:
        write_input(argon(case))
        mdrun()
    mdtool("convert", "out", "movie.dcd", "--frames", "1:")
    original, copy = (analysis.Universe("out/topology.psf", path) for path in ("out/trajectory.h5md", "movie.dcd"))
    assert len(copy.trajectory) == len(original.trajectory) - 1
    for expected, got in zip(original.trajectory[1:], copy.trajectory):
        assert got.positions == pytest.approx(expected.positions, abs=1e-5)
        assert got.dimensions == pytest.approx(expected.dimensions, rel=1e-5)
        assert got.time == pytest.approx(expected.time, rel=1e-5)


@pytest.mark.parametrize("source", ["out", "out/checkpoint.h5", "out/final.xyz"])
def test_a_data_file_takes_the_last_frame_unwrapped(source):
    run_tilted()
    mdtool("convert", source, "last.data")
    mdtool("convert", "last.data", "last.xyz")
    mdtool("convert", "last.data", "wrapped.xyz", "--wrap")
    last, wrapped = (np.loadtxt(name, skiprows=2, usecols=(1, 2, 3, 5, 6, 7)) for name in ("last.xyz", "wrapped.xyz"))
    assert last == pytest.approx(np.hstack(final()[:2]), abs=1e-5)
    assert wrapped[:, :3] == pytest.approx(frames()["position/value"][-1], abs=1e-5)
    assert "units=lj" in Path("last.xyz").read_text()


def test_info_says_what_each_file_holds():
    run_mixture()
    for path, expected in {
        "out": ["finished: 400 steps", "21, steps 0 to 400, time 0 to 2", "position image velocity"],
        "out/checkpoint.h5": ["checkpoint", "step        400"],
        "out/final.xyz": ["XYZ", "velocities  yes"],
    }.items():
        said = mdtool("info", path).stdout
        assert [words for words in [*expected, "B: 64, mass 2", "volume      320"] if words not in said] == []


def test_the_report_stands_alone():
    run_mixture()
    mdtool("plot", "out")
    page = Path("out/report.html").read_text()
    charts = [ElementTree.fromstring(svg) for svg in re.findall("<svg.*?</svg>", page, re.DOTALL)]
    titles = [next(chart.iterfind(".//{*}text")).text.split(":")[0] for chart in charts]
    assert titles == ["Temperature", "Energy", "Pressure", "Drift", "Radial distribution"]
    assert "Where the time went" in page and "cutoff = 2.5" in page and "<script" not in page
    (source,) = re.findall(r'(?:src|href)="([^"]*)"', page)
    png = base64.b64decode(source.removeprefix("data:image/png;base64,"), validate=True)
    pixels = np.frombuffer(zlib.decompress(png[png.index(b"IDAT") + 4 : -16]), np.uint8)
    assert 0.2 < np.mean(pixels < 255) < 0.8


def test_a_killed_run_still_gets_a_report():
    run_mixture()
    Path("out/summary.json").unlink()
    Path("out/trajectory.h5md").write_bytes(b"\x89HDF\r\n\x1a\n")
    assert "trajectory.h5md is damaged" in mdtool("plot", "out").stderr
    page = Path("out/report.html").read_text()
    assert "not finished" in page and "Temperature" in page


def test_names_stay_text():
    run_mixture(names=("<b>&;x", "=1+1"))
    assert list(curve("msd", "--plot", "msd.svg"))[2:] == ["<b>&;x", "'=1+1"]
    assert "<b>&;x" in ElementTree.parse("msd.svg").getroot().itertext()
    mdtool("plot", "out")
    assert "<b>" not in Path("out/report.html").read_text()


def test_every_analysis_draws_its_curve():
    run_mixture()
    for kind in ("rdf", "sq", "density", "msd", "vacf", "thermo", "viscosity"):
        assert mdtool("analyze", kind, "out", "--plot", "plot.svg", "-o", "table.csv").stdout == ""
        assert Path("table.csv").read_text().count("\n") > 5
        assert len(ElementTree.parse("plot.svg").find(".//{*}polyline").get("points").split()) > 5


def test_bad_usage_is_explained_and_harms_nothing():
    run_mixture()
    before = contents()
    for words, expected in {
        "analyse rdf out": "did you mean `analyze`",
        "analyze rfd out": "unknown analysis",
        "analyze rdf": "the usage is",
        "analyze rdf nowhere": "cannot open nowhere",
        "analyze rdf out --bins 0": "--bins takes",
        "analyze rdf out --axis x": "--axis does not go with `rdf`",
        "analyze rdf out --from 99": "none of the 21 frames",
        "analyze rdf out --stage 2": "there is no stage 2",
        "analyze msd out --frames 0:2": "3 or more samples",
        "analyze msd out --fit 1:50": "up to 2",
        "analyze conductivity out": "output.flux.every",
        "analyze thermo out -o out/thermo.csv": "would replace an input",
        "convert out/final.xyz out/final.xyz": "would replace an input",
        "convert out movie.mp4": "end it in .xyz",
        "convert out movie.pdb": "needs `real` or `metal` units",
        "plot .": "holds no results",
    }.items():
        assert expected in mdtool(*words.split(), status=2).stderr, words
    assert contents() == before


def test_a_pipe_is_never_replaced():
    run_mixture()
    for words in (["plot", "out", "-o"], ["convert", "out"], ["analyze", "thermo", "out", "--plot"]):
        pipe = Path("pipe.xyz" if words[0] == "convert" else f"{words[0]}.svg")
        os.mkfifo(pipe)
        assert "not a plain file" in mdtool(*words, pipe, status=2).stderr
        assert pipe.is_fifo()
    assert mdtool("plot", "out", "-o", "-").stdout.rstrip().endswith("</html>")


def test_a_dcd_of_uneven_frames_draws_a_warning():
    run_mixture()
    assert "evenly" not in mdtool("convert", "out", "even.dcd", "--frames", "3::2").stderr
    run_mixture('output.trajectory.spacing="log"')
    assert "not evenly spaced" in mdtool("convert", "out", "uneven.dcd").stderr


def test_types_that_no_bond_uses_survive_a_conversion():
    box = "".join(f"0 9 {axis}lo {axis}hi\n" for axis in "xyz")
    sections = "Bond Coeffs\n\n1 100 1.5\n\nAtoms # atomic\n\n1 1 0 0 0\n"
    Path("first.data").write_text(f"One\n\n1 atoms\n1 atom types\n0 bonds\n1 bond types\n{box}\n{sections}")
    mdtool("convert", "first.data", "second.data")
    mdtool("convert", "second.data", "third.data")
    assert "\n1 100 1.5\n" in Path("third.data").read_text()


def test_a_checkpoint_gives_a_data_file_its_bonds():
    write_chains()
    write_input(chains().replace("every = 20", "every = 0"))
    mdrun(sets=["run.steps=0"])
    assert "no bonds" not in mdtool("convert", "out", "chains2.data").stderr
    assert "\nBonds\n" in Path("chains2.data").read_text()


def test_an_analysis_takes_the_units_of_a_structure_file():
    run_mixture('output.final="final.data"')
    text = Path("out/final.data").read_text()
    Path("bare.data").write_text(text.replace("units = lj", ""))
    profile = curve("density", "--units", "lj", "--bins", 1, folder="bare.data")
    assert profile["density"] == pytest.approx([1.25 * 0.8])
    Path("marked.data").write_text(text.replace("units = lj", "units = metal"))
    assert curve("density", "--units", "lj", "--bins", 1, folder="marked.data")["density"] == profile["density"]
