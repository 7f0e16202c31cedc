"""Each example runs. The long ones take a few steps of each stage; the short ones must give their known answers."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import MDRUN, ROOT, call, mdrun, summary, thermo
from mdtool_harness import columns

EXAMPLES = ROOT / "examples"
PEPTIDE = EXAMPLES / "peptide/peptide.cfg"  # It needs tleap first.
INPUTS = sorted(set(EXAMPLES.glob("*/*.cfg")) - {PEPTIDE})
STEPS = 6


def name_of(path):
    return str(path.relative_to(EXAMPLES))


def skip_without_unep():
    folders = [EXAMPLES / "metals", *filter(None, os.environ.get("MD_POTENTIALS", "").split(os.pathsep))]
    if not any(Path(folder, "UNEP-v1.txt").exists() for folder in folders):
        pytest.skip("UNEP-v1.txt is not in MD_POTENTIALS; examples/metals/README.md says where to download it")


def run_briefly(config, *sets):
    stages = len(re.findall(r"\bsteps =", config.read_text()))
    done = mdrun(config=config, sets=[*(f"run.[{k}].steps={STEPS}" for k in range(stages)), *sets])
    return stages, done


@pytest.mark.parametrize("config", INPUTS, ids=name_of)
def test_an_input_runs_every_stage_without_a_warning(config):
    if config.parent.name == "metals":
        skip_without_unep()
    stages, done = run_briefly(config)
    assert done.stderr == ""
    assert [stage["steps"] for stage in summary()["stages"]][:stages] == [STEPS] * stages
    assert summary()["steps"] > 0
    assert np.isfinite(thermo()["conserved"]).all()


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*/make_data.py")), ids=name_of)
def test_a_structure_is_what_its_script_prints(script):
    (structure,) = script.parent.glob("*.data")
    assert call([sys.executable, script]).stdout == structure.read_text()


def test_the_silicon_vacancy_matches_lammps():
    mdrun(config=EXAMPLES / "silicon/crystal.cfg", out="crystal")
    mdrun(config=EXAMPLES / "silicon/vacancy.cfg", out="vacancy")
    crystal, vacancy = thermo("crystal")[-1], thermo("vacancy")[-1]
    # Single precision leaves a few parts in 1e7 of energies near 930 eV.
    assert np.cbrt(crystal["volume"]) / 3 == pytest.approx(5.43095, abs=1e-4)
    assert vacancy["potential"] - crystal["potential"] * 215 / 216 == pytest.approx(2.6942, abs=2e-3)


def test_the_metals_match_calorine_and_are_near_dft():
    skip_without_unep()
    pytest.importorskip("ase", reason="ASE is not installed")
    printed = call([sys.executable, EXAMPLES / "metals/compare.py", "Cu", "W", "--mdrun", MDRUN]).stdout
    found = np.genfromtxt(printed.splitlines(), delimiter=",", names=True)
    assert found["constant"] == pytest.approx([3.6263, 3.1825], abs=2e-4)
    assert found["modulus"] == pytest.approx([144.0, 306.9], abs=0.5)
    assert found["constant"] == pytest.approx(found["constant_dft"], rel=3e-3)


def test_mdanalysis_measures_the_starting_grid_of_the_polymer():
    pytest.importorskip("MDAnalysis", reason="MDAnalysis is not installed")
    run_briefly(
        EXAMPLES / "polymer/polymer.cfg", "output.trajectory.every=6", *(f"run.[{k}].dt=1e-6" for k in range(3))
    )
    printed = call([sys.executable, EXAMPLES / "mdanalysis/chains.py", "out", "--plot", "chains.svg"]).stdout
    spacing = 0.85 ** (-1 / 3)
    assert "20 chains, 4 frames" in printed
    assert float(re.search(r"length: (\S+)", printed)[1]) == pytest.approx(spacing, abs=2e-4)
    # A chain fills 10 by 5 sites, and n evenly spaced points have the variance (n² − 1)/12.
    assert float(re.search(r"gyration: (\S+)", printed)[1]) == pytest.approx(spacing**2 * (99 + 24) / 12, abs=5e-3)
    assert "<svg" in Path("chains.svg").read_text()


def test_the_peptide_starts_as_the_straight_chain_that_tleap_builds():
    pytest.importorskip("MDAnalysis", reason="MDAnalysis is not installed")
    if not shutil.which("tleap"):
        pytest.skip("AmberTools' tleap is not installed")
    call(["tleap", "-f", PEPTIDE.with_suffix(".leap")])
    sets = ["run.[0].minimize.force_tolerance=100", *(f"run.[{k}].steps={STEPS}" for k in (1, 2, 3))]
    assert mdrun(config=shutil.copy(PEPTIDE, "."), sets=[*sets, "output.trajectory.every=1"]).stderr == ""
    printed = call([sys.executable, PEPTIDE.with_name("ramachandran.py"), "out", "--plot", "plot.svg"]).stdout
    assert "beta: 1.000" in printed
    assert "<svg" in Path("plot.svg").read_text()


def fcc_lattice_sum(power, reach=60):
    """Σ (nearest distance / r)^power over the sites within a sphere, and a uniform density beyond it."""
    x, y, z = np.ogrid[(slice(-reach, reach + 1),) * 3]
    squared = (x * x + y * y + z * z)[(x + y + z) % 2 == 0] / 2
    radius = reach / np.sqrt(2)
    near = squared[(squared > 0) & (squared <= radius**2)]
    return np.sum(near ** (-power / 2)) + 4 * np.pi * np.sqrt(2) * radius ** (3 - power) / (power - 3)


def test_the_c_program_matches_the_lattice_sums():
    cache = MDRUN.with_name("CMakeCache.txt")
    if not cache.exists():
        pytest.skip("mdrun is not in a build folder, so there is no library to install")
    flags = "-fsanitize=address,undefined" if "MD_SANITIZE:BOOL=ON" in cache.read_text() else ""
    prefix = Path("prefix").resolve()
    call(["cmake", "--install", cache.parent, "--prefix", prefix])
    call(["cmake", "-S", EXAMPLES / "c-api", "-B", "c", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_C_FLAGS={flags}"])
    call(["cmake", "--build", "c"])
    curve = columns(call(["c/cold_curve"]).stdout)

    density = curve["density"]
    repulsion, attraction = fcc_lattice_sum(12) * density**4 / 2, fcc_lattice_sum(6) * density**2
    assert len(density) == 21
    # The program's uniform tail starts at 8 σ, where one shell of neighbours is worth up to 1e-3 ε.
    assert curve["energy"] == pytest.approx(repulsion - attraction, abs=1e-3)
    assert curve["pressure"] == pytest.approx(density * (4 * repulsion - 2 * attraction), abs=3e-3)


def compare(example, *sets, script="compare.py", options=()):
    pytest.importorskip("matplotlib", reason="Matplotlib is not installed")
    mdrun(*options, config=EXAMPLES / example / f"{example}.cfg", sets=sets)
    printed = call([sys.executable, EXAMPLES / example / script, "out", "--plot", "plot.svg"]).stdout
    assert "<svg" in Path("plot.svg").read_text()
    return printed


def test_the_hot_electrons_start_to_cool_at_the_rate_of_the_theory():
    printed = compare("laser", "run.steps=250")
    measured, theory = map(float, re.search(r"time: (\S+) ps, theory (\S+)", printed).groups())
    # In 1 ps the lattice takes 60 eV, give or take 0.7. The rest is room for the equipartition that is still under way.
    assert measured == pytest.approx(theory, rel=0.1)


def test_the_beam_starts_along_its_envelope():
    curve = columns(compare("beam", "run.steps=50"))
    assert curve["theory"][-1] > 1.1 * curve["theory"][0]
    assert (abs(curve["radius"] - curve["theory"]) < 4.5 * curve["error"]).all()


def test_the_indenter_starts_with_the_load_that_lammps_gives():
    printed = compare("indentation", "run.steps=500", script="plot.py")
    assert float(re.search(r"elastic under (\S+) nN, after 0.50", printed)[1]) == pytest.approx(1.45, abs=0.015)


def test_the_cascade_starts_as_in_lammps():
    assert "left: 8 at 0.045 ps" in compare("cascade", "run.steps=250", script="plot.py")


def test_the_sheared_liquid_has_the_viscosity_that_lammps_gives():
    sets = ["run.[0].steps=300", "run.[1].steps=300", "run.[2].steps=2000"]
    compare("shear", *sets, script="plot.py", options=["--sweep", "run.[2].strain_rate.[3]=[1]"])
    # The noise of 10 τ is about 0.035.
    assert -thermo("out/1")["pxy"][-180:].mean() == pytest.approx(2.10, abs=0.15)
