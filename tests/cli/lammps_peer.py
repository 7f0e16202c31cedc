"""Lets LAMMPS prepare a sample and run an experiment on it, for mdrun to repeat."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from harness import call, final, thermo, write_input

POTENTIALS = Path("/usr/share/lammps/potentials")
# Open MPI otherwise takes half a second to start.
ALONE = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}


class Sample(NamedTuple):
    units: str
    dt: float
    build: str  # LAMMPS's commands that make the atoms.
    styles: str  # The forces, for LAMMPS.
    keys: str  # The same for mdrun.
    sigma: float = 1
    epsilon: float = 1


def liquid_in(units, sigma, epsilon, mass, kelvin, dt, box="block 0 3 0 4 0 4"):
    """192 atoms of two masses, shaken off their sites. The box's corner is not at zero."""
    lattice = f"fcc {0.8 if units == 'lj' else 1.71 * sigma} origin 0.25 0.25 0.25"
    shift = " ".join(f"{axis} delta {-sigma} {-sigma}" for axis in "xyz")
    build = f"""lattice {lattice}\nregion box {box}\ncreate_box 2 box\ncreate_atoms 1 box\nchange_box all {shift} remap units box
set type 1 type/fraction 2 0.4 1\nmass 1 {mass}\nmass 2 {2 * mass}
displace_atoms all random {0.08 * sigma} {0.08 * sigma} {0.08 * sigma} 1 units box\nvelocity all create {kelvin} 1"""
    styles = f"pair_style lj/smooth/linear {2.2 * sigma}\npair_coeff * * {epsilon} {sigma}\nneighbor {0.3 * sigma} bin"
    coeffs = ", ".join(f'{{ between = ["{k}", "{k}"]; epsilon = {epsilon}; sigma = {sigma}; }}' for k in "12")
    keys = (
        f'pair = {{ style = "lj"; cutoff = {2.2 * sigma}; shift = "force"; mix = "geometric"; coeffs = ({coeffs}); }};'
    )
    return Sample(units, dt, build, styles, keys, sigma, epsilon)


LIQUID = liquid_in("lj", 1, 1, 1, 1.5, 0.004)
ARGON = {
    "lj": LIQUID,
    "real": liquid_in("real", 3.4, 0.238, 40, 180, 8),
    "metal": liquid_in("metal", 3.4, 0.0103, 40, 180, 0.008),
    "si": liquid_in("si", 3.4e-10, 1.65e-21, 6.6e-26, 180, 8e-15),
}
COPPER = Sample(
    "metal",
    0.002,
    "lattice fcc 3.615 origin 0.25 0.25 0.25\nregion box block 0 4 0 4 0 4\ncreate_box 1 box\ncreate_atoms 1 box\n"
    "mass 1 63.55\nvelocity all create 300 1",
    f"pair_style eam/alloy\npair_coeff * * {POTENTIALS}/Cu_mishin1.eam.alloy Cu",
    'species = { name = "Cu"; }; pair = { style = "eam"; file = "Cu_mishin1.eam.alloy"; };',
)


def lammps(sample, commands, steps=60, boundary="p p p", prepare="", **columns):
    """Writes start.data, and runs on from there. Returns `columns` every 10 steps, with the last `x` and `v`."""
    if not shutil.which("lmp") or not POTENTIALS.exists():
        pytest.skip("LAMMPS is not installed")
    columns = {"potential": "pe", "kinetic": "ke"} | columns
    row = " ".join(f"$({value})" for value in columns.values())
    Path(
        "in.lmp"
    ).write_text(f"""units {sample.units}\nboundary {boundary}\natom_modify map yes\n{sample.build}\n{prepare}
write_data start.data\n{sample.styles}\nneigh_modify delay 0 every 1\ntimestep {sample.dt}\n{commands}
thermo_style custom {" ".join(columns.values())}\nthermo_modify norm no\nthermo 10
fix rows all print 10 "{row}" file rows screen no\nrun {steps}
write_dump all custom last xu yu zu vx vy vz modify sort id format float %.12g\n""")
    call(["lmp", "-in", "in.lmp", "-log", "none", "-screen", "/dev/stderr"], env=os.environ | ALONE)
    last = np.loadtxt("last", skiprows=9)
    return dict(zip(columns, np.loadtxt("rows", ndmin=2).T)) | {"x": last[:, :3], "v": last[:, 3:]}


def write_twin(sample, stage, keys="", steps=60, system="", output=""):
    write_input(f"""units = "{sample.units}"; system = {{ file = "start.data"; {system} }};
{sample.keys}\n{keys}\nrun = {{ steps = {steps}; dt = {sample.dt}; {stage} }};
output = {{ thermo = {{ every = 10; }}; final = "final.xyz"; {output} }};""")


def assert_close(got, expected, tolerance, name=""):
    """Within a share of the largest value."""
    np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance * np.abs(expected).max(), err_msg=name)


def assert_same_course(theirs, tolerance=3e-4, apart=()):
    ours = dict(zip("xv", final())) | {name: thermo()[name] for name in thermo().dtype.names}
    for name in theirs.keys() - set(apart):
        assert_close(ours[name], theirs[name], tolerance, name)
