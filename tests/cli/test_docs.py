"""The inputs in the manual and in inputs/ are valid, and the manual's links lead somewhere."""

import re
from pathlib import Path

import pytest
from harness import ROOT, mdrun, write_input
from nep_model import Model
from prmtop_files import positions, sections, write_prmtop, write_rst7

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/**/README.md"))]
CODE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)

# Stands in for the file that docs/input-files.md leaves to the reader.
LIGAND = """A chain of four atoms

4 atoms
3 bonds
2 angles
1 dihedrals
1 impropers
1 atom types
1 bond types
1 angle types
1 dihedral types
1 improper types
0 30 xlo xhi
0 30 ylo yhi
0 30 zlo zhi
""" + "".join(
    f"\n{section}\n\n" + "".join(f"{k} {row}\n" for k, row in enumerate(rows, 1))
    for section, rows in {
        "Masses": ["12.011"],
        "Pair Coeffs": ["0.066 3.5"],
        "Bond Coeffs # harmonic": ["268 1.529"],
        "Angle Coeffs": ["58.35 112.7"],
        "Dihedral Coeffs": ["1.3 -0.2 0.2 0"],
        "Improper Coeffs": ["0 -1 2"],
        "Atoms # full": ["1 1 0.1 1 1 1", "1 1 -0.1 2.5 1 1", "1 1 -0.1 3 2.4 1", "1 1 0.1 4.5 2.4 1.3"],
        "Bonds": ["1 1 2", "1 2 3", "1 3 4"],
        "Angles": ["1 1 2 3", "1 2 3 4"],
        "Dihedrals": ["1 1 2 3 4"],
        "Impropers": ["1 1 2 3 4"],
    }.items()
)


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks_of_settings(page):
    blocks = [text for language, text in CODE.findall(page.read_text()) if not language]
    return [text for text in blocks if re.search(r"^\w+ = ", text, re.MULTILINE)]


def is_whole(text):
    return all(re.search(rf"^{key} =", text, re.MULTILINE) for key in ("units", "run"))


def whole_inputs(page):
    return [text for text in blocks_of_settings(page) if is_whole(text)]


def excerpts(page):
    """The other blocks, and the settings within sentences and tables."""
    inline = re.findall(r"`([a-z_.]+ = [^`]+)`", CODE.sub("", page.read_text()))
    return [text for text in blocks_of_settings(page) if not is_whole(text)] + inline


def settings_of(excerpt):
    """Each outermost setting, as --set takes it."""
    depth, start = 0, 0
    for place, letter in enumerate(excerpt + ";"):
        depth += (letter in "{(") - (letter in "})")
        if letter == ";" and depth == 0:
            if setting := excerpt[start:place].strip():
                yield setting.replace(" = ", "=", 1)
            start = place + 1


INPUTS = {f"{name_of(page)}-{k}": text for page in PAGES for k, text in enumerate(whole_inputs(page), 1)}
EXCERPTS = sorted({text for page in PAGES for text in excerpts(page)} - {'style = "gauss"'})  # The reader adds that.

MOLECULE = """units = "real";
system = { file = "in.data"; };
groups = ( { name = "solute"; ids = [1, 2]; }, { name = "others"; ids = [3, 4]; } );
pair = { style = "lj"; cutoff = 10; };
bonds = { style = "harmonic"; };
angles = { style = "harmonic"; };
dihedrals = { style = "none"; };
impropers = { style = "none"; };
coulomb = { method = "none"; };
run = { steps = 0; dt = 1; };
"""
THERMOSTAT = 'run.thermostat={ kind = "bussi"; temperature = 300; tau = 100; }'
BAROSTAT = 'run.barostat={ kind = "mtk"; pressure = 1; tau = 1000; }'
WATER = [f"system.file={ROOT}/inputs/benchmarks/water.data.gz", "pair.mix=arithmetic"]
MANY_BODY = ["units=metal", "special_bonds.pair=[1, 1, 1]"]

# By how an excerpt starts: the group that it belongs in, and what MOLECULE needs to take it. Others are top-level.
CONTEXTS = {
    ("steps", "dt", "thermostat", "strain_rate", "relativistic", "temperature"): ("run.", []),
    ("external", "springs", "moves", "kick", "max_move"): ("run.", []),
    "barostat": ("run.", [THERMOSTAT]),
    ("kind", "every"): ("run.thermostat.", [THERMOSTAT]),
    ("axes", "coupling"): ("run.barostat.", [THERMOSTAT, BAROSTAT]),
    "minimize": ("run.", ["run={}"]),
    "pressure": ("run.minimize.", ["run={ minimize = { force_tolerance = 1; }; }"]),
    ("mix", "shift", "switch", "tail", 'style = "lj"'): ("pair.", []),
    'style = "eam"': ("pair.", [*MANY_BODY, 'species={ name = "Cu"; }', 'pair={ file = "Cu_u3.eam"; }']),
    'style = "stillinger-weber"': ("pair.", [*MANY_BODY, 'species={ name = "Si"; }', 'pair={ file = "Si.sw"; }']),
    "method": ("coulomb.", ["coulomb={ cutoff = 10; alpha = 0.3; }"]),
    "coulomb.method": ("", ["system.boundary=open"]),
    "coulomb.slab": ("", ['coulomb={ method = "pme"; cutoff = 10; }']),
    ('bonds = "hydrogen"', "water"): ("constraints.", WATER),
    ("constraints.bonds", "constraints.water"): ("", WATER),
    "tip4p = { oxygen = 1": ("", WATER),
    "tip4p": ("", [*WATER, 'species=({ name = "O"; }, { name = "H"; })']),
    "output.heat_flux": ("", ["angles.style=none"]),
    "frozen": ("groups.[0].", []),
    ("spacing", "unwrap"): ("output.trajectory.", ["output.trajectory.every=8"]),
}


def test_the_inputs_are_found():
    assert {"README.md-1", "docs/input.md-1", "docs/tutorial.md-1"} <= INPUTS.keys()
    assert "frozen = true" in EXCERPTS and any(text.endswith("\n") for text in EXCERPTS)


@pytest.mark.parametrize("name", INPUTS)
def test_a_whole_input_passes_the_check(name):
    write_input(LIGAND, "ligand.lmp")
    Path("water.data.gz").symlink_to(ROOT / "inputs/benchmarks/water.data.gz")
    Model().write()
    write_prmtop(sections(), "system.prmtop")
    write_rst7(positions(), 30, "start.rst7")
    write_input(INPUTS[name])
    assert "Particles" in mdrun("--check").stdout
    assert not Path("out").exists()


@pytest.mark.parametrize("excerpt", EXCERPTS)
def test_an_excerpt_passes_the_check_within_an_input(excerpt):
    write_input(LIGAND, "in.data")
    write_input(MOLECULE)
    if "argon-out/" in excerpt:
        mdrun(out="argon-out")
    group, needs = next((found for start, found in CONTEXTS.items() if excerpt.startswith(start)), ("", []))
    assert "Particles" in mdrun("--check", sets=[*needs, *(group + each for each in settings_of(excerpt))]).stdout


@pytest.mark.parametrize("config", sorted(ROOT.glob("inputs/**/*.cfg")), ids=name_of)
def test_a_shipped_input_passes_the_check_without_a_warning(config):
    is_nep = '"nep"' in config.read_text()
    if is_nep:  # Random weights stand in for the file that users download.
        Model(re.findall(r'name = "(\w+)"', config.read_text())).write()
    done = mdrun("--check", config=config, sets=["pair.file=nep.txt"] if is_nep else [])
    assert "Particles" in done.stdout and done.stderr == ""


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", CODE.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
