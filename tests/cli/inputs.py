"""Small inputs, and the table of those that must restart exactly. A new feature adds a line to RESTARTABLE."""

import os
from pathlib import Path

import numpy as np
import pytest
from harness import write_input

OUTPUT = """output = { thermo = { every = 10; }; final = "final.xyz";
           trajectory = { every = 20; fields = ["position", "image", "velocity", "force"]; }; };
"""


def pair(style, parameters, extra=""):
    return f'{{ style = "{style}"; cutoff = 2.5; {extra} coeffs = ( {{ between = ["Ar", "Ar"]; {parameters} }} ); }}'


LJ = pair("lj", "epsilon = 1; sigma = 1;")
PLAIN = "{ steps = 200; dt = 0.005; }"


def liquid(run=PLAIN, terms=LJ, extra="", system="", cells=4):
    """256 particles that melt."""
    return f"""units = "lj";
system = {{ lattice = {{ kind = "fcc"; cells = [{cells}, {cells}, {cells}]; density = 0.8; }}; temperature = 2; {system} }};
species = ( {{ name = "Ar"; mass = 1; }} );
pair = ( {terms} );
run = {run};
{extra}
{OUTPUT}"""


def crystal(element, kind, constant, style, file):
    return f"""units = "metal";
system = {{ lattice = {{ kind = "{kind}"; cells = [3, 3, 3]; constant = {constant}; }}; temperature = 3000; }};
species = ( {{ name = "{element}"; }} );
pair = ( {{ style = "{style}"; file = "{file}"; }} );
run = {{ steps = 200; dt = 0.002; }};
{OUTPUT}"""


DSF = 'method = "dsf"; cutoff = 2.5; alpha = 0.6;'
PME = 'method = "pme"; cutoff = 2.5;'


def salt(coulomb, extra="", system="", flux=0):
    """216 ions that melt."""
    like = [f'{{ between = ["{name}", "{name}"]; epsilon = 1; sigma = 1; }}' for name in ("Na", "Cl")]
    output = OUTPUT.replace("final =", f"flux = {{ every = {flux}; }}; final =")
    return f"""units = "lj";
system = {{ lattice = {{ kind = "rocksalt"; cells = [3, 3, 3]; constant = 2.5; }}; temperature = 2; {system} }};
species = ( {{ name = "Na"; mass = 1; charge = 1; }}, {{ name = "Cl"; mass = 1.5; charge = -1; }} );
pair = {{ style = "lj"; cutoff = 2.5; shift = "force"; mix = "geometric"; coeffs = ( {", ".join(like)} ); }};
coulomb = {{ {coulomb} }};
run = {{ steps = 200; dt = 0.003; }};
{extra}
{output}"""


CHAIN_COUNT = 27
CHAIN_LINKS = {
    "Bond": [(0, 1), (1, 2), (2, 3)],
    "Angle": [(0, 1, 2), (1, 2, 3)],
    "Dihedral": [(0, 1, 2, 3)],
    "Improper": [(1, 0, 2, 3)],
}
CHAIN_COEFFS = {
    "Pair": "1 1",
    "Bond": "200 1",
    "Angle": "20 90",
    "Dihedral": "1 -0.5 0.8 0.2",
    "Improper": "2 60",
}


def write_chains():
    """chains.data: charged chains of four atoms, wrapped into the box with no image flags."""
    shape = np.array([[1, 0, 0], [0, 0, 0], [0, 0, 1], [0, 1, 1]])
    corners = 2.5 * np.indices((3, 3, 3)).reshape(3, -1).T - 0.4
    positions = (corners[:, None] + shape).reshape(-1, 3) % 7.5
    sections = {"Masses": ["1"], **{f"{kind} Coeffs": [row] for kind, row in CHAIN_COEFFS.items()}}
    sections["Atoms # full"] = [f"{k // 4 + 1} 1 {(-1) ** k / 2} {x} {y} {z}" for k, (x, y, z) in enumerate(positions)]
    sections["Velocities"] = [f"{x} {y} {z}" for x, y, z in np.random.default_rng(1).normal(size=positions.shape)]
    lines = ["Chains", "", f"{len(positions)} atoms", "1 atom types"]
    for kind, links in CHAIN_LINKS.items():
        ids = [4 * chain + 1 + np.array(link) for chain in range(CHAIN_COUNT) for link in links]
        sections[f"{kind}s"] = [" ".join(map(str, [1, *row])) for row in ids]
        lines += [f"{len(ids)} {kind.lower()}s", f"1 {kind.lower()} types"]
    lines += [f"0 7.5 {axis}lo {axis}hi" for axis in "xyz"]
    for heading, rows in sections.items():
        lines += ["", heading, "", *(f"{k + 1} {row}" for k, row in enumerate(rows))]
    Path("chains.data").write_text("\n".join([*lines, ""]))


def chains(coulomb=DSF, extra="", options=""):
    return f"""units = "lj";
system = {{ file = "chains.data"; }};
pair = {{ style = "lj"; cutoff = 2.5; }};
coulomb = {{ {coulomb} }};
bonds = {{ style = "harmonic"; }}; angles = {{ style = "harmonic"; }};
dihedrals = {{ style = "opls"; }}; impropers = {{ style = "harmonic"; }};
special_bonds = {{ pair = [0, 0, 0.5]; coulomb = [0, 0, 0.8]; }};
run = {{ steps = 200; dt = 0.003; {options} }};
{extra}
{OUTPUT}"""


# Length, time, energy and mass of argon's reduced units, and Boltzmann's constant.
ARGON = {
    "lj": (1, 1, 1, 1, 1),
    "real": (3.405, 2156, 0.238, 39.948, 0.0019872067),
    "metal": (3.405, 2.156, 0.01032, 39.948, 8.617343e-5),
    "si": (3.405e-10, 2.156e-12, 1.654e-21, 6.634e-26, 1.3806504e-23),
}


def argon(units, options=""):
    sigma, tau, epsilon, mass, boltzmann = ARGON[units]
    return f"""units = "{units}";
system = {{ lattice = {{ kind = "fcc"; cells = [3, 3, 3]; constant = {1.7 * sigma}; }};
           temperature = {2 * epsilon / boltzmann}; }};
species = ( {{ name = "Ar"; mass = {mass}; }} );
pair = ( {{ style = "lj"; cutoff = {2.5 * sigma};
           coeffs = ( {{ between = ["Ar", "Ar"]; epsilon = {epsilon}; sigma = {sigma}; }} ); }} );
run = {{ steps = 60; dt = {0.005 * tau}; {options} }};
{OUTPUT}"""


def from_file(path, run=PLAIN):
    text = liquid(run).splitlines()
    return "\n".join([text[0], f'system = {{ file = "{path}"; }};', *text[2:]])


def write_xyz(path, edges, origin=(0, 0, 0)):
    """A shaken 4 x 4 x 4 grid in any box, with velocities; some particles start a few boxes away."""
    random = np.random.default_rng(1)
    fractions = (np.indices((4, 4, 4)).reshape(3, -1).T + random.uniform(0.45, 0.55, (64, 3))) / 4
    positions = (fractions + random.integers(-2, 3, (64, 3))) @ edges + origin
    rows = [" ".join(["Ar", *map(str, row)]) for row in np.hstack([positions, random.normal(size=(64, 3))])]
    lattice, corner = (" ".join(map(str, np.ravel(numbers))) for numbers in (edges, origin))
    heading = f'Lattice="{lattice}" Origin="{corner}" Properties=species:S:1:pos:R:3:vel:R:3'
    Path(path).write_text("\n".join(["64", heading, *rows, ""]))


def write_table(depth=1.0):
    r = np.linspace(0.6, 2.5, 400)
    energy, force = 4 * depth * (r**-12 - r**-6), 24 * depth * (2 * r**-13 - r**-7)
    rows = [f"{k + 1} {r[k]} {energy[k]} {force[k]}" for k in range(len(r))]
    Path("lj.table").write_text("\n".join(["LJ", f"N {len(r)}", "", *rows, ""]))


def stage(options):
    return f"{{ steps = 200; dt = 0.005; {options} }}"


def thermostat(kind, temperature="1.5", extra="tau = 0.3;"):
    return f'thermostat = {{ kind = "{kind}"; temperature = {temperature}; {extra} }};'


def barostat(kind, extra=""):
    extra += " compressibility = 0.05;" if kind == "c-rescale" else ""
    return f'barostat = {{ kind = "{kind}"; pressure = 2; tau = 1; {extra} }};'


def stages(first):
    """A minimisation that ends at step `first`, an empty stage, and two more."""
    return f"""( {{ steps = 20; dt = 0.005; }}, {{ minimize = {{ force_tolerance = 1e-9; max_steps = {first - 20}; }}; }},
        {{ steps = 0; }}, {{ steps = 40; temperature = 1; {thermostat("nose-hoover")} }},
        {{ steps = 47; dt = 0.002; {thermostat("langevin", "[1, 2]")} }} )"""


TABLE = pair("table", 'file = "lj.table"; section = "LJ";')
GROUPS = 'groups = ( { name = "wall"; ids = [1, 64]; frozen = true; }, { name = "bath"; ids = [65, 128]; } );'
RIGID = "constraints = { bonds = [1]; angles = [1]; };"
BOX_RELAXES = (
    "( { steps = 20; dt = 0.005; }, { minimize = { force_tolerance = 1e-9; max_steps = 120; pressure = 0; }; } )"
)

ELECTRONS = """electrons = { grid = [5, 3, 2]; temperature = 3; specific_heat = 4; density = 1; conductivity = 900;
              gamma_p = 0.5; gamma_s = 0.3; v0 = 2.5; };"""
VAPOUR = 'emitters = { species = "Ar"; position = [3, 3, 50]; radius = 40; temperature = 1; };'

# An electron's mass and charge, and the speed of light, in `si` units.
MASS, CHARGE, LIGHT = 9.1093837e-31, 1.602176634e-19, 299792458
BEAM = f"""units = "si";
species = ( {{ name = "e"; mass = {1e6 * MASS}; charge = {-1e6 * CHARGE}; }},
            {{ name = "p"; mass = {2e9 * MASS}; charge = {1e6 * CHARGE}; }} );
emitters = ( {{ species = "e"; position = [0, 0, 0]; radius = 1e-3; velocity = [0, 0, 2.9e8]; temperature = 1e9; }},
             {{ species = "p"; per_step = 2; until = 30; position = [3e-3, 0, 0]; radius = 1e-3; }} );
coulomb = {{ method = "lienard-wiechert"; softening = 1e-5; }};
field = {{ electric = [1e4, 0, 0]; magnetic = [0, 0.01, 0.1]; }};
run = {{ steps = 200; dt = 1e-12; relativistic = true; }};
{OUTPUT}"""

# Each is restarted from step 113.
RESTARTABLE = {
    "nve": liquid(),
    "rescale": liquid(stage(thermostat("rescale", extra="every = 7;"))),
    "berendsen": liquid(stage(thermostat("berendsen"))),
    "nose-hoover": liquid(stage(thermostat("nose-hoover"))),
    "bussi": liquid(stage(thermostat("bussi"))),
    "langevin": liquid(stage(thermostat("langevin"))),
    "ramp": liquid(stage(thermostat("nose-hoover", "[2, 0.5]"))),
    "mid-stage": liquid(stages(90)),
    "between-stages": liquid(stages(113)),
    "minimize": liquid(stages(130)),
    "minimize-box": liquid(BOX_RELAXES),
    "mtk": liquid(stage(thermostat("nose-hoover") + barostat("mtk"))),
    "mtk-anisotropic": liquid(stage(thermostat("langevin") + barostat("mtk", 'coupling = "anisotropic";'))),
    "c-rescale": liquid(stage(thermostat("bussi") + barostat("c-rescale", 'coupling = "semi-isotropic";'))),
    "strain": liquid(stage("strain_rate = [0.1, 0, -0.05];")),
    "strain-mtk": liquid(stage("strain_rate = [0.1, 0, 0];" + thermostat("bussi") + barostat("mtk"))),
    "groups": liquid(stage(thermostat("bussi", extra='tau = 0.3; group = "bath";')), extra=GROUPS),
    "walls": liquid(system='boundary = ["periodic", "open", "reflect"];'),
    "narrow-box": liquid(cells=1),
    "mie": liquid(terms=pair("mie", "epsilon = 1; sigma = 1; n = 14; m = 7;")),
    "morse": liquid(terms=pair("morse", "d0 = 1; alpha = 5; r0 = 1.15;", 'shift = "force";')),
    "buckingham": liquid(terms=pair("buckingham", "a = 4e5; rho = 0.08; c = 2;")),
    "born": liquid(terms=pair("born", "a = 2; rho = 0.1; sigma = 1; c = 1; d = 1;")),
    "yukawa+lj": liquid(terms=pair("yukawa", "a = 5; kappa = 2;") + ", " + LJ),
    "table": liquid(terms=TABLE),
    "expression": liquid(terms=pair("expression", "eps = 1;", 'energy = "eps / r^12";')),
    "eam": crystal("Cu", "fcc", 3.615, "eam", "Cu_u3.eam"),
    "stillinger-weber": crystal("Si", "diamond", 5.431, "stillinger-weber", "Si.sw"),
    "tersoff": crystal("Si", "diamond", 5.431, "tersoff", "Si.tersoff"),
    "pme": salt(PME),
    "ewald": salt('method = "ewald"; cutoff = 2.5;'),
    "dsf": salt(DSF),
    "direct": salt('method = "direct";', system='boundary = "open";'),
    "field-flux": salt(PME, "field = { electric = [10, -5, 20]; };", flux=7),
    "magnetic": salt(DSF, "field = { magnetic = [1, -2, 3]; };"),
    "beam": BEAM,
    "slow-beam": BEAM.replace("lienard-wiechert", "direct").replace("true", "false"),
    "vapour": liquid(extra=VAPOUR, system='boundary = "open";'),
    "electrons": liquid(extra=ELECTRONS),
    "flexible": chains(PME),
    "rigid": chains(PME, RIGID),
    "rigid-mtk": chains(PME, RIGID, thermostat("nose-hoover") + barostat("mtk")),
}


def write_restartable(name):
    """Writes in.cfg and what it needs, or skips the test for want of a potential file."""
    text = RESTARTABLE[name]
    folders = [os.environ.get(key, "") for key in ("MD_POTENTIALS", "LAMMPS_POTENTIALS")]
    folders = [*os.pathsep.join(folders).split(os.pathsep), "/usr/share/lammps/potentials"]
    for file in ("Cu_u3.eam", "Si.sw", "Si.tersoff"):
        if file in text and not any((Path(folder) / file).exists() for folder in folders):
            pytest.skip(f"{file} is not installed; name its folder in MD_POTENTIALS")
    write_table()
    write_chains()
    write_input(text)


def sample_stages(version):
    """The run of tests/samples as that version began it, when version 1's thermostat acted in every step."""
    stage = "{{ steps = 20; dt = 10; thermostat = {{ kind = nose-hoover; temperature = 100; tau = 500; {} }}; }}"
    return f"run=({stage.format('every = 1;' if version == 1 else '')}, {stage.format('')})"
