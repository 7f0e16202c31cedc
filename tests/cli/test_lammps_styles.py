"""Data files for LAMMPS's hybrid, CHARMM and TIP4P styles give what LAMMPS gives."""

import itertools
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import call, final, frames, mdrun, thermo, write_input

needs_lammps = pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
KINDS = ("Bond", "Angle", "Dihedral", "Improper")


def write_data(atoms, links, coeffs, spacing):
    """27 shaken and turned copies of a molecule, some of them across faces. Atoms are (type, charge, position), and
    links (type, atom, ...), for each kind."""
    random, side, size = np.random.default_rng(3), 3 * spacing, len(atoms)
    types = max(atom[0] for atom in atoms)
    text = f"molecules\n\n{27 * size} atoms\n{types} atom types\n"
    for kind, rows in zip(KINDS, links, strict=False):
        text += f"{27 * len(rows)} {kind.lower()}s\n{max(row[0] for row in rows)} {kind.lower()} types\n"
    text += "".join(f"0 {side} {x}lo {x}hi\n" for x in "xyz") + f"\n{coeffs}\nAtoms # full\n\n"
    for m, cell in enumerate(itertools.product(range(3), repeat=3)):
        turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
        for k, (atom_type, charge, position) in enumerate(atoms):
            x = (spacing * np.array(cell) + turn @ position + random.uniform(-0.05, 0.05, 3)) % side
            text += f"{m * size + k + 1} {m + 1} {atom_type} {charge} {x[0]} {x[1]} {x[2]}\n"
    for kind, rows in zip(KINDS, links, strict=False):
        text += f"\n{kind}s\n\n"
        for k, (m, row) in enumerate(itertools.product(range(27), rows), 1):
            text += f"{k} {row[0]} {' '.join(str(m * size + atom + 1) for atom in row[1:])}\n"
    Path("in.data").write_text(text)


def write_run(keys):
    write_input(f"""units = "real"; system = {{ file = "in.data"; }}; {keys}
run = {{ steps = 0; dt = 1; }}; output = {{ final = "final.xyz"; }};""")


CHARMM_PAIRS = "Pair Coeffs # lj/charmm/coul/long\n\n1 0.07 3.5 0.01 3.3\n2 0.2 3.2 0.2 3.2\n3 0.12 3 0.15 2.5\n"
CHARMM_BONDED = """Bond Coeffs\n\n1 300 1.4\n2 250 1.5\n
Angle Coeffs # charmm\n\n1 40 120 35 2.41\n2 50 115 0 0\n
Dihedral Coeffs # charmm\n\n1 3.1 2 180 0.5\n2 0.4 3 30 1\n3 0.2 1 -70 0\n
Improper Coeffs\n\n1 20 0\n"""
HYBRID_BONDED = """Bond Coeffs # hybrid\n\n1 morse 90 1.8 1.4\n2 harmonic 250 1.5\n
Angle Coeffs\n\n1 charmm 40 120 35 2.41\n2 cosine 5\n
Dihedral Coeffs\n\n1 opls 1 2 0.5 0.1\n2 charmm 0.4 3 30 1\n3 none\n
Improper Coeffs\n\n1 cvff 2 -1 2\n"""
CHARMM_STYLES = "bond_style harmonic\nangle_style charmm\ndihedral_style charmm\nimproper_style harmonic"
HYBRID_STYLES = """bond_style hybrid morse harmonic\nangle_style hybrid charmm cosine
dihedral_style hybrid opls charmm\nimproper_style hybrid cvff"""
HYBRID = [f"{kind.lower()}s.style=hybrid" for kind in KINDS]


def write_rings(pairs=CHARMM_PAIRS, bonded=CHARMM_BONDED):
    """A ring of six, where two dihedrals share each 1-4 pair, with one more atom at the side."""
    ring = [
        (1 + k % 2, 0.2 - 0.3 * (k % 2), [1.4 * np.cos(k * np.pi / 3), 1.4 * np.sin(k * np.pi / 3), 0.1 * (-1) ** k])
        for k in range(6)
    ]
    paths = [[(1, *(k % 6 for k in range(first, first + size))) for first in range(6)] for size in (2, 3, 4)]
    side = [[(2, 0, 6)], [(2, 6, 0, 1), (2, 5, 0, 6)], [(2, 6, 0, 1, 2), (3, 6, 0, 1, 2), (2, 4, 5, 0, 6)]]
    links = [*(a + b for a, b in zip(paths, side, strict=True)), [(1, 0, 1, 5, 6)]]
    write_data([*ring, (3, -0.3, [2.8, 0.1, 0.6])], links, f"Masses\n\n1 12\n2 14\n3 16\n\n{pairs}\n{bonded}", 7.5)
    write_run("""pair = { style = "lj"; cutoff = 9; mix = "arithmetic"; switch = { kind = "charmm"; from = 6; }; };
coulomb = { method = "ewald"; cutoff = 9; accuracy = 1e-6; }; bonds = { style = "harmonic"; };
angles = { style = "charmm"; }; dihedrals = { style = "charmm"; }; impropers = { style = "harmonic"; };""")


TIP4P_STYLES = "pair_style lj/cut/tip4p/long 1 2 1 1 0.1546 5\nbond_style harmonic\nangle_style harmonic"
TIP4P_KEY = 'tip4p = { oxygen = "O"; distance = 0.1546; };'


def write_water(key=TIP4P_KEY):
    atoms = [(1, -1.1128, [0, 0, 0]), (2, 0.5564, [0.757, 0.586, 0]), (2, 0.5564, [-0.757, 0.586, 0])]
    coeffs = """Masses\n\n1 15.9994 # O\n2 1.008 # H\n\nPair Coeffs # lj/cut/tip4p/long\n\n1 0.1852 3.1589\n2 0 1\n
Bond Coeffs\n\n1 450 0.9572\n\nAngle Coeffs\n\n1 55 104.52\n"""
    write_data(atoms, [[(1, 0, 1), (1, 0, 2)], [(1, 1, 0, 2)]], coeffs, 3.7)
    write_run(f"""species = ({{ name = "O"; }}, {{ name = "H"; }}); {key}
pair = {{ style = "lj"; cutoff = 5; mix = "geometric"; }}; coulomb = {{ method = "ewald"; cutoff = 5; accuracy = 1e-6; }};
bonds = {{ style = "harmonic"; }}; angles = {{ style = "harmonic"; }};""")


def assert_lammps_agrees(styles, sets=(), kspace="ewald 1e-8", offset=0):
    """LAMMPS reads our final.data, so this covers writing too."""
    mdrun(out="data", sets=[*sets, "output.final=final.data"])
    mdrun(sets=sets)
    Path("in.lmp").write_text(f"""units real\natom_style full\n{styles}\nread_data data/final.data
pair_modify table 0\nkspace_style {kspace}
dump 1 all custom 1 forces fx fy fz\ndump_modify 1 sort id format float %.10g
thermo_style custom pe pxx pxy\nrun 0\nprint "$(pe) $(pxx) $(pxy)" file totals\n""")
    call(["lmp", "-in", "in.lmp", "-log", "none"])
    forces, (energy, *pressure) = np.loadtxt("forces", skiprows=9), np.loadtxt("totals")
    np.testing.assert_allclose(final()[2][: len(forces)], forces, rtol=0, atol=5e-3)
    assert thermo()["potential"][0] == pytest.approx(energy + offset, abs=0.02)
    assert [thermo()[name][0] for name in ("pxx", "pxy")] == pytest.approx(pressure, rel=2e-4, abs=2)


@needs_lammps
@pytest.mark.parametrize("mix", ["arithmetic", "geometric"])
def test_charmm_agrees_with_lammps(mix):
    write_rings()
    styles = f"pair_style lj/charmm/coul/long 6 9\npair_modify mix {mix}\n{CHARMM_STYLES}"
    assert_lammps_agrees(styles, [f"pair.mix={mix}", "system.replicate=[2,1,1]"])


@needs_lammps
def test_unlike_pairs_may_have_one_four_parameters_of_their_own():
    rows = "".join(
        f"{a} {b} 0.1 3.{a} 0.{b} 2.{a + b}\n" for a, b in itertools.combinations_with_replacement((1, 2, 3), 2)
    )
    write_rings(pairs=f"PairIJ Coeffs\n\n{rows}")
    assert_lammps_agrees(f"pair_style lj/charmm/coul/long 6 9\n{CHARMM_STYLES}")


@needs_lammps
def test_the_force_switch_agrees_with_lammps_but_for_its_constant_in_one_four_pairs():
    pairs = "Pair Coeffs # lj/charmmfsw/coul/long\n\n1 0.07 3.5 0.1 3\n2 0.2 3.2 0.1 3\n3 0.12 3 0.1 3\n"
    write_rings(pairs, CHARMM_BONDED.replace("Dihedral Coeffs # charmm", "Dihedral Coeffs # charmmfsw"))
    styles = CHARMM_STYLES.replace("dihedral_style charmm", "dihedral_style charmmfsw")
    offset = 27 * 5 * 0.4 * (3**12 / 54**6 - 3**6 / 54**3)
    assert_lammps_agrees(f"pair_style lj/charmmfsw/coul/long 6 9\n{styles}", ["pair.switch.kind=force"], offset=offset)


@needs_lammps
def test_hybrid_rows_agree_with_lammps():
    write_rings(bonded=HYBRID_BONDED)
    assert_lammps_agrees(f"pair_style lj/charmm/coul/long 6 9\n{HYBRID_STYLES}", HYBRID)


@needs_lammps
@pytest.mark.parametrize("weight", [0, 0.5])
def test_tip4p_agrees_with_lammps(weight):
    write_water()
    sets = ["system.replicate=[2,1,1]", f"special_bonds.coulomb=[{weight},0,0]"]
    styles = f"{TIP4P_STYLES}\nspecial_bonds coul {weight} 0 0"
    assert_lammps_agrees(styles, sets, "pppm/tip4p 1e-6\nkspace_modify order 7")


def test_entries_of_coeffs_name_their_styles_as_rows_do():
    write_rings(bonded=HYBRID_BONDED)
    mdrun(out="rows", sets=HYBRID)
    entries = """dihedrals.coeffs=({type=1; style="OPLS"; k1=1; k2=2; k3=0.5; k4=0.1}, {type=3; style="none"},
{type=2; style="charmm"; k=0.4; n=3; phase=30; weight=1})"""
    mdrun(sets=[*HYBRID, entries])
    assert thermo()["potential"] == thermo("rows")["potential"]
    assert "`style` is missing" in mdrun(sets=[*HYBRID, "bonds.coeffs={type=1; k=1; r0=1}"], status=2).stderr


@pytest.mark.parametrize(
    ("style", "row", "energy"),
    [
        ("charmm", "20 -175", lambda phi: 20 * ((phi + np.radians(355)) % (2 * np.pi) - np.pi) ** 2),
        ("periodic", "3 2 40", lambda phi: 3 * (1 + np.cos(2 * phi - np.radians(40)))),
    ],
)
def test_impropers_with_a_sign_follow_their_formulas(style, row, energy):
    write_rings(bonded=CHARMM_BONDED.replace("Coeffs\n\n1 20 0", f"Coeffs # {style}\n\n1 {row}"))
    mdrun(sets=[f"impropers.style={style}"])
    x = final()[0].reshape(27, 7, 3)[:, [0, 1, 5, 6]]
    a, b, c = ((np.diff(x, axis=1) + 11.25) % 22.5 - 11.25).transpose(1, 0, 2)
    sine = np.linalg.norm(b, axis=1) * (a * np.cross(b, c)).sum(axis=1)
    phi = np.arctan2(sine, (np.cross(a, b) * np.cross(b, c)).sum(axis=1))
    assert thermo()["impropers"][0] == pytest.approx(energy(phi).sum(), rel=1e-5)


@pytest.mark.parametrize("source", ["checkpoint.h5", "final.data"])
@pytest.mark.parametrize("model", ["hybrid", "tip4p"])
def test_a_run_goes_on_from_the_files_of_another_with_copies(model, source):
    if model == "hybrid":
        write_rings(bonded=HYBRID_BONDED)
        sets = [*HYBRID, "constraints.bonds=[2]"]
    else:
        write_water()
        sets = ["constraints={bonds=1; angles=1}"]
    mdrun(out="first", sets=[*sets, "run.steps=20", "output.final=final.data"])
    assert mdrun(sets=[*sets, f"system.file=first/{source}", "system.replicate=[1,2,1]"]).stderr == ""
    assert thermo()["potential"][0] == pytest.approx(2 * thermo("first")["potential"][-1], abs=0.02)


def test_a_site_is_made_whole_with_its_water():
    write_water()
    text = Path("in.data").read_text()
    start, end = text.index("Atoms # full"), text.index("Bonds\n")
    # With ids 1 and 3 swapped, a hydrogen is the atom that stays, and the oxygen moves to it.
    atoms = re.sub(r"^(1|3) 1 ", lambda m: f"{4 - int(m[1])} 1 ", text[start:end], flags=re.MULTILINE)
    atoms = re.sub(r"^(3 1 1 \S+ .*)$", r"\1 2 0 0", atoms, flags=re.MULTILINE)
    atoms = re.sub(r"^(\d+(?: \S+){6})$", r"\1 0 0 0", atoms, flags=re.MULTILINE)
    links = text[end:].replace("\n1 1 1 2\n", "\n1 1 3 2\n").replace("\n1 1 2 1 3\n", "\n1 1 2 3 1\n")
    Path("in.data").write_text(text[:start] + atoms + links)
    mdrun(sets=["output.trajectory={every=1; unwrap=true}"])
    x = frames()["position/value"][0]
    assert np.linalg.norm(x[81] - x[2]) < 0.2


def test_sites_stay_with_their_waters_and_form_a_group():
    write_water()
    sets = ["constraints={bonds=1; angles=1}", "run.steps=30", "system.temperature=300"]
    mdrun(sets=[*sets, 'groups={name="sites"; species="M"}', 'output.trajectory={every=30; group="sites"}'])
    x = final()[0]
    assert np.linalg.norm(x[81:] - x[:81:3], axis=1) == pytest.approx(0.1546, abs=1e-4)
    assert frames()["position/value"].shape == (2, 27, 3)


@pytest.mark.parametrize(
    ("old", "new", "sets", "cause"),
    [
        ("", "", ["special_bonds.pair=[0,0,0.5]"], "weights already give"),
        ("", "", ["pair.switch.kind=force"], 'kind = "charmm"'),
        ("", "", ["pair.switch.kind=potential", "pair.coeffs={between=[1,1]; epsilon=1; sigma=1}"], "one `lj` term"),
        ("", "", ["bonds.style=hybrid"], "name no styles"),
        ("30 1\n", "30 1.5\n", [], "from 0 to 1"),
        ("coul/long", "coul/charmm/implicit", [], "implicit"),
        ("1 300 1.4\n2 250", "1 morse 90 2 1.4\n2 harmonic 250", [], "marked `hybrid`"),
        ("1 300 1.4\n2 250", "1 gromos 90 1.4\n2 harmonic 250", ["bonds.style=hybrid"], "`gromos` is not supported"),
        ("3 atom types", "3 atom types\n2 crossterms", [], "CMAP crossterms"),
        ("Improper Coeffs", "CMAP", [], "CMAP crossterms"),
    ],
)
def test_what_would_be_another_model_is_refused(old, new, sets, cause):
    write_rings()
    Path("in.data").write_text(Path("in.data").read_text().replace(old, new))
    assert cause in mdrun(sets=sets, status=2).stderr


def test_four_site_water_needs_its_key_and_a_shape():
    write_water()
    assert "not the oxygen of a water" in mdrun(sets=["tip4p.oxygen=H"], status=2).stderr
    assert "check its unit" in mdrun(sets=["tip4p.distance=15.46"], status=2).stderr
    assert "`theta0`" in mdrun(sets=["angles.style=none"], status=2).stderr
    mdrun(out="first")
    write_water(key="")
    assert "add tip4p = {" in mdrun(status=2).stderr
    assert "add the key `tip4p`" in mdrun(sets=["system.file=first/checkpoint.h5"], status=2).stderr
