"""Physics that an input leaves out is refused, unless the input says that it is meant."""

import numpy as np
import pytest
from harness import frames, mdrun, thermo, write_input

KINDS = ("bonds", "angles", "dihedrals", "impropers")
STYLES = {"bonds": "harmonic", "angles": "harmonic", "dihedrals": "opls", "impropers": "cvff"}
COULOMB = 332.06371
START = 'units = "real"; system = { file = "start"; }; run = { steps = 0; dt = 0.1; };\n'


def write_data(atoms, **sections):
    """`atoms` are (type, charge, x, y, z), and the other sections lists of rows without their numbers."""
    types = max(atom[0] for atom in atoms)
    text = f"title\n{len(atoms)} atoms\n{types} atom types\n" + "".join(f"0 40 {x}lo {x}hi\n" for x in "xyz")
    text += "".join(f"{len(sections[kind])} {kind}\n1 {kind[:-1]} types\n" for kind in KINDS if kind in sections)
    rows = ["1 " + " ".join(map(str, atom)) for atom in atoms]
    for heading, lines in {"Masses": ["12"] * types, "Atoms # full": rows, **sections}.items():
        text += f"\n{heading.replace('_', ' ')}\n\n" + "".join(f"{k} {line}\n" for k, line in enumerate(lines, 1))
    write_input(text, "start")


def potential(*sets):
    mdrun("--overwrite", sets=sets)
    return thermo()["potential"][-1]


def refusal(*sets):
    lines = mdrun("--check", sets=sets, status=2).stderr.splitlines()
    return "\n".join(line for line in lines if "warning:" not in line)


def write_chain(charge=0, angle="50 100"):
    write_data(
        [(1, charge, 1, 1, 1), (1, -charge, 2.5, 1, 1), (1, 0, 2.5, 2.5, 1), (1, 0, 2.5, 2.5, 2.5)],
        bonds=["1 1 2", "1 2 3", "1 3 4"],
        angles=["1 1 2 3"],
        dihedrals=["1 1 2 3 4"],
        impropers=["1 1 2 3 4"],
        Bond_Coeffs=["100 1.4"],
        Angle_Coeffs=[angle],
        Dihedral_Coeffs=["2 0 0 0"],
        Improper_Coeffs=["4 1 1"],
    )
    write_input(START)


def styles(but=None):
    return [f"{kind}.style={style}" for kind, style in STYLES.items() if kind != but]


ENERGIES = {"bonds": 3 * 100 * 0.1**2, "angles": 50 * np.radians(10) ** 2, "dihedrals": 1, "impropers": 4}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_link_needs_a_style_or_none(kind):
    write_chain()
    assert f"{kind} have no style" in refusal(*styles(but=kind))
    rest = sum(ENERGIES.values()) - ENERGIES[kind]
    assert potential(*styles(but=kind), f"{kind}.style=none") == pytest.approx(rest, rel=1e-4)
    assert "does not apply" in refusal(*styles(but=kind), f"{kind}={{style=none; coeffs={{type=1}}}}")


def test_constrained_bonds_need_their_lengths_but_no_stiffness():
    write_chain()
    assert "resting values" in refusal(*styles(but="bonds"), "constraints.bonds=1")
    assert "a resting length" in refusal(*styles(but="bonds"), "constraints.bonds=1", "bonds.style=none")
    slack = [*styles(), "constraints.bonds=1", "bonds.coeffs={type=1; k=0; r0=1.5}"]
    mdrun("--check", sets=slack)
    mdrun("--check", sets=[*slack, "run={minimize={force_tolerance=1}}"])


def test_a_urey_bradley_term_is_not_dropped():
    write_chain(angle="50 100 20 2.1")
    assert "for another style" in refusal(*styles())


def test_charges_need_coulomb_or_a_field():
    write_data([(1, 1, 1, 1, 1), (1, -1, 5, 1, 1)])
    write_input(START)
    assert "add `coulomb`" in refusal()
    assert potential("coulomb.method=none") == 0
    assert potential("field.electric=[0,1,0]") == 0
    assert potential("coulomb.method=direct", "system.boundary=open") == pytest.approx(-COULOMB / 4, rel=1e-5)
    write_data([(1, 1e-17, 1, 1, 1), (1, 0, 5, 1, 1)])
    assert potential() == 0


def test_a_charge_is_kept_to_a_hundredth_or_refused():
    write_input(START + 'coulomb = { method = "direct"; };')
    for species in (1, 2):
        write_data([(1, 1, 1, 1, 1), (species, 1e-6, 5, 1, 1)])
        assert "too small beside the largest" in refusal("system.boundary=open")
    write_data([(1, 1, 1, 1, 1), (2, 3e-5, 5, 1, 1), (2, 1e-17, 9, 1, 1)])
    assert potential("system.boundary=open") == pytest.approx(COULOMB * 3e-5 / 4, rel=0.01)


def test_computed_charges_may_come_close_to_zero():
    charges = np.append(np.linspace(-0.02, 0.02, 20), [1e-6, 1])
    write_data([(1, charge, k, 1, 1) for k, charge in enumerate(charges)])
    write_input(START + 'coulomb = { method = "direct"; };')
    exact = COULOMB * sum(a * b / (j - i) for j, b in enumerate(charges) for i, a in enumerate(charges[:j]))
    assert potential("system.boundary=open") == pytest.approx(exact, rel=1e-4)


def morse(*pairs):
    entries = ", ".join(f"{{between=[{a},{b}]; d0=1; alpha=1; r0=3}}" for a, b in pairs)
    return f"pair={{style=morse; cutoff=9; coeffs=({entries})}}"


NONE = "{between=[2,1]; none=true}"
ROW = [(1, 0, 1, 1, 1), (1, 0, 4, 1, 1), (2, 0, 1, 4, 1), (2, 0, 4, 4, 1)]


def test_an_unlike_pair_of_species_with_terms_needs_one_too():
    write_data(ROW)
    write_input(START)
    like = morse((1, 1), (2, 2))
    assert 'no term covers "1" with "2"' in refusal(like)
    assert potential(like, f"pair.coeffs.[2]={NONE}") == pytest.approx(-2, rel=1e-5)
    assert potential(like, f"pair.[1]={{style=lj; cutoff=5; coeffs={NONE}}}") == pytest.approx(-2, rel=1e-5)
    assert potential(morse((1, 1))) == pytest.approx(-1, rel=1e-5)
    assert "earlier entry" in refusal(morse((1, 2)), f"pair.coeffs.[1]={NONE}")
    assert "d0" in refusal(like, "pair.coeffs.[2]={between=[1,2]; none=true; d0=1}")


def test_none_is_an_exception_to_mixing_and_to_the_files_coefficients():
    write_data(ROW, Pair_Coeffs=[f"{epsilon} {3 / 2 ** (1 / 6)}" for epsilon in (1, 2)])
    write_input(START + 'pair = { style = "lj"; cutoff = 9; mix = "geometric"; };')
    assert potential(f"pair.coeffs={NONE}") == pytest.approx(-3, rel=1e-5)
    assert "unclear" in refusal(f"pair.[1]={{style=lj; cutoff=5; coeffs={NONE}}}")


def test_opposite_ions_need_a_term_unless_one_is_bonded():
    atoms = [(1, -1, 1, 1, 1), (1, -1, 4, 1, 1), (2, 2, 1, 4, 1)]
    write_data(atoms)
    write_input(START + 'coulomb = { method = "dsf"; cutoff = 9; alpha = 0.2; };')
    assert "opposite ions" in refusal(morse((1, 1)))
    mdrun("--check")
    write_data(atoms, bonds=["1 1 2"])
    mdrun("--check", sets=[morse((1, 1)), "bonds.style=none"])


def test_confirming_what_is_left_out_does_not_stop_a_restart():
    write_data([(1, 1, 1, 1, 1), (1, 0, 4, 1, 1), (2, 0, 1, 4, 1)], bonds=["1 1 2"])
    write_input(START + 'field = { electric = [1, 0, 0]; }; bonds = { style = "none"; };')
    mdrun(sets=[morse((1, 1)), "run.steps=2"])
    added = ["coulomb.method=none", "angles.style=none", f"pair.coeffs.[1]={NONE}", "special_bonds.pair=[0,0,0]"]
    mdrun("--restart", sets=[morse((1, 1)), "run.steps=4", *added])
    assert thermo()["step"][-1] == 4
    changed = mdrun("--restart", sets=[morse((1, 1)), "run.steps=6", "special_bonds.pair=[1,0,0]"], status=2)
    assert "special_bonds" in changed.stderr


def write_bent_trimer(**sections):
    """With a right angle at the first atom, whose neighbours do not see each other."""
    write_data([(1, 0, 5, 5, 5), (1, 0, 8, 5, 5), (1, 0, 5, 8, 5)], **sections)
    write_input("# UNITS: real\nX X X 1 2 2 9 1 -0.5 7 0.5 4 0 0\n", "toy.sw")
    write_input(START + 'species = { name = "X"; }; pair = { style = "stillinger-weber"; file = "toy.sw"; };')
    return 7 * (0.5 / 1.5**4 - 1) * np.exp(-2), 9 * 0.5**2 * np.exp(-4)


def test_bonds_do_not_hide_atoms_from_a_many_body_term_unasked():
    pair, angle = write_bent_trimer(bonds=["1 1 2"])
    bonds = "bonds.style=none"
    assert "special_bonds" in refusal(bonds)
    assert "would not act" in refusal(bonds, "special_bonds.coulomb=[1,1,1]")
    assert "0 or 1" in refusal(bonds, "special_bonds.pair=[0.5,1,1]")
    assert "would hide" in refusal(bonds, "special_bonds.pair=[1,1,1]", "coulomb={method=dsf; cutoff=9; alpha=0.2}")
    assert potential(bonds, "special_bonds.pair=[1,1,1]") == pytest.approx(2 * pair + angle, rel=1e-4)
    assert potential(bonds, "special_bonds.pair=[0,1,1]") == pytest.approx(pair, rel=1e-4)


def test_an_angle_of_a_three_body_term_belongs_to_its_centre():
    pair, angle = write_bent_trimer()
    mdrun(sets=["output.trajectory={every=1; fields=[energy]}"])
    shares = frames()["energy/value"][0]
    assert shares / shares.sum() == pytest.approx(
        np.array([pair + angle, pair / 2, pair / 2]) / (2 * pair + angle), 1e-4
    )
