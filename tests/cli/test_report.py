"""What report.html shows of stages, groups, strain, profiles, elements and sweeps."""

import base64
import re
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import ROOT, mdrun, summary, table, thermo, write_input
from inputs import liquid
from mdtool_harness import mdtool, save


def report(folder="out"):
    mdtool("plot", folder)
    return (Path(folder) / "report.html").read_text()


def charts(page):
    found = [ElementTree.fromstring(svg) for svg in re.findall("<svg.*?</svg>", page, re.DOTALL)]
    return {next(chart.iterfind(".//{*}text")).text: chart for chart in found}


def in_units(chart, pixels):
    """Reads points off a chart by its ticks."""
    texts = [text for text in chart.iterfind(".//{*}text") if text.get("x")]
    x = [(float(text.get("x")), float(text.text)) for text in texts if text.get("text-anchor") == "middle"]
    y = [(float(text.get("y")) - 4, float(text.text)) for text in texts if text.get("text-anchor") == "end"]
    pixels = np.array(pixels, dtype=float).T
    return [np.polyval(np.polyfit(*np.transpose(ticks), 1), places) for ticks, places in zip((x, y), pixels)]


def first_curve(chart):
    return in_units(chart, [point.split(",") for point in chart.findall(".//{*}polyline")[-1].get("points").split()])


def points(chart):
    return in_units(chart, [(point.get("cx"), point.get("cy")) for point in chart.iterfind(".//{*}circle")])


def close(values):
    return pytest.approx(values, abs=0.005 * np.ptp(values))


def test_stages_are_marked_minimisation_stands_apart_and_stress_is_against_strain():
    write_input(liquid())
    stages = """run=({ minimize = { max_steps = 20; force_tolerance = 1e-9; }; },
        { steps = 100; dt = 0.004; temperature = 1; }, { steps = 100; strain_rate = [0, 0.1, 0]; })"""
    mdrun(sets=[stages, "output.thermo.every=5"])
    page, rows = report(), thermo()
    drawn, moving = charts(page), rows[rows["time"] > 0]
    assert first_curve(drawn["Pressure"])[1] == close(moving["pressure"])
    assert [text for text in drawn["Pressure"].itertext() if "stage" in text] == ["stage 2", "stage 3"]
    line = drawn["Pressure"].find(".//{*}path[@stroke-dasharray]").get("d")
    assert in_units(drawn["Pressure"], [(line[1:].split()[0], 0)])[0] == pytest.approx(0.4, abs=0.002)
    assert first_curve(drawn["Minimisation"])[0] == close(rows["step"][rows["time"] == 0])

    strain, stress = first_curve(drawn["Stress against strain: stage 3"])
    strained = moving[moving["time"] > 0.399]
    assert strain == close(strained["volume"] / rows["volume"][0] - 1) and stress == close(-strained["pyy"])

    mean, error = re.search(r"<td>potential<td>(\S+) ± ([^<]+)<", page).groups()
    exact = summary()["averages"]["potential"]
    assert float(error) == float(f"{exact['error']:.2g}")
    assert len(mean.partition(".")[2]) == len(error.partition(".")[2])
    assert float(mean) == pytest.approx(exact["mean"], abs=exact["error"] / 10)


def test_forces_on_groups_and_profiles_are_drawn():
    write_input(liquid())
    mdrun(sets=["run.steps=100", "output.thermo.every=10"])
    rows = thermo()
    force = {"tip_fx": rows["time"] ** 2, "tip_fy": 0, "tip_fz": 0, "idle_fx": 0, "idle_fy": 0, "idle_fz": 0}
    save("thermo.csv", {name: rows[name] for name in rows.dtype.names} | force)
    # The third bin is empty at first, and its zeros must not cool it.
    steps, number = np.repeat([50, 100], 3), np.array([1, 2, 0, 1, 2, 4])
    bins = {"position": [1, 2, 3] * 2, "number": number, "density": number, "temperature": [1, 2, 0, 3, 4, 5]}
    save("profile.csv", {"step": steps, "time": steps, **bins, "vx": [1, 2, 0, 1, 2, 3], "vy": 0, "vz": 0})
    drawn = charts(report())
    assert first_curve(drawn["Force: tip"])[1] == close(force["tip_fx"]) and "Force: idle" not in drawn
    assert points(drawn["Profile of temperature"])[1] == close([2, 3, 5])
    assert points(drawn["Profile of density"])[1] == close([1, 2, 2])
    assert points(drawn["Profile of velocity"])[1][-3:] == close([1, 2, 3])


def test_water_is_red_with_small_hydrogens_and_its_bonds_stay_out_of_g():
    write_input((ROOT / "examples/water/water.cfg").read_text())
    sets = ["system.replicate=[1, 1, 1]", "pair.cutoff=6", "coulomb.cutoff=6", "run={ steps = 0; dt = 1; }"]
    mdrun(sets=[f"system.file={ROOT / 'examples/water/water.data'}", "output={}", *sets])
    page = report()
    png = base64.b64decode(re.search(r'base64,([^"]*)"', page)[1])
    rows = np.frombuffer(zlib.decompress(png[png.index(b"IDAT") + 4 : -16]), np.uint8).reshape(800, -1)
    red, green, _ = rows[:, 1:].reshape(-1, 3).T.astype(int)
    oxygen, hydrogen = np.sum(red > green + 30), np.sum((red == green) & (red > 80) & (red < 255))
    assert 0.1 * oxygen < hydrogen < 0.6 * oxygen
    r, g = first_curve(charts(page)["Radial distribution, without bonded pairs"])
    assert g[r < 2].max() < 0.01 * g.max()


def test_a_sweep_shows_its_means_against_what_was_swept():
    write_input(liquid())
    sweeps = ["--sweep", "seed=[1]", "--sweep", "system.temperature=[1, 2, 3]", "--sweep", "run.dt=[0.002, 5]"]
    mdrun(*sweeps, sets=["run.steps=50", "output.thermo.every=5"], status=1)
    page, runs = report(), table("sweep.csv")
    x, y = points(charts(page)["Mean potential"])
    assert x == close([1, 2, 3]) and y == close(runs["potential"][::2])
    assert "3 of the 6 runs have failed" in page and "dt 0.002" in page
    assert "name one of its runs" in mdtool("analyze", "thermo", "out", status=2).stderr

    path = Path("out/sweep.csv")
    path.write_text(re.sub(r"(\d)\.(\d)", r"\1,\2", path.read_text().replace(",", ";")).replace("seed", "<b>"))
    page = report()
    assert points(charts(page)["Mean potential"])[1] == close(y) and "<b>" not in page
