"""The energy barrier of a vacancy's jump in copper, by ASE's nudged elastic band."""

import argparse

import numpy as np
from ase import Atoms
from ase.build import bulk
from ase.optimize import FIRE
from mdrun.ase import Calculator

try:
    from ase.mep import NEB
except ImportError:  # Before ASE 3.23.
    from ase.neb import NEB  # type: ignore[no-redef, unused-ignore]


def with_calculator(atoms: Atoms) -> Atoms:
    """Each image has one of its own, so that its neighbour lists last."""
    atoms = atoms.copy()
    atoms.calc = Calculator(pair={"style": "eam", "file": "Cu_mishin1.eam.alloy"})
    return atoms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=6, help="cubic cells along each edge")
    crystal = with_calculator(bulk("Cu", a=3.615, cubic=True).repeat(parser.parse_args().cells))

    # The atom at the origin is taken out, and its neighbour jumps there.
    start, end = with_calculator(crystal[1:]), with_calculator(crystal[1:])
    end.positions[np.argmin(np.linalg.norm(end.positions, axis=1))] = 0
    for atoms in (start, end):
        FIRE(atoms, logfile=None).run(fmax=1e-3)

    images = [start, *(with_calculator(start) for _ in range(5)), end]
    band = NEB(images, climb=True, method="improvedtangent")
    band.interpolate()
    FIRE(band, logfile=None).run(fmax=2e-3)

    energies = np.array([image.get_potential_energy() for image in images])
    print(f"formation: {energies[0] - crystal.get_potential_energy() * len(start) / len(crystal):.3f} eV")
    print("band:", " ".join(f"{abs(energy):.3f}" for energy in energies - energies[0]))
    print(f"barrier: {energies.max() - energies[0]:.3f} eV")


if __name__ == "__main__":
    main()
