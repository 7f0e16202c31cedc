"""Puts a protein into water with OpenMM, runs it with mdrun, and follows how far it moves from its structure."""

import argparse
from pathlib import Path
from typing import Any

import mdrun
import numpy as np
from mdrun.openmm import convert
from numpy.typing import NDArray
from openmm import app, unit

VILLIN = Path(app.__file__).parent / "data/test.pdb"


def build(pdb: Path, folder: Path) -> Any:
    """Writes the folder, and returns the topology."""
    structure = app.PDBFile(str(pdb))
    field = app.ForceField("amber14-all.xml", "amber14/tip3p.xml")
    model = app.Modeller(structure.topology, structure.positions)
    model.deleteWater()
    model.addHydrogens(field)
    model.addSolvent(field, padding=12 * unit.angstrom, boxShape="dodecahedron")
    system = field.createSystem(
        model.topology,
        nonbondedMethod=app.PME,
        nonbondedCutoff=9 * unit.angstrom,
        constraints=app.HBonds,
        hydrogenMass=3.024 * unit.dalton,
    )
    found = convert(system, model.topology, model.positions, folder)
    print(f"{system.getNumParticles()} atoms: {found.energy:.1f} kcal/mol, and {found.openmm_energy:.1f} in OpenMM")
    return model.topology


def rmsd(a: NDArray[Any], b: NDArray[Any]) -> float:
    """After the best shift and turn, by Kabsch's method."""
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    overlap = np.linalg.svd(a.T @ b, compute_uv=False) @ [1, 1, np.sign(np.linalg.det(a.T @ b))]
    return float(np.sqrt(max(0, np.sum(a * a + b * b) - 2 * overlap) / len(a)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdb", type=Path, nargs="?", default=VILLIN, help="by default the villin that OpenMM ships")
    parser.add_argument("--steps", type=int, default=5000, help="of 4 fs")
    parser.add_argument("--force-tolerance", type=float, default=10, help="of the minimisation, in kcal/mol/Å")
    parser.add_argument("-o", "--output", type=Path, default=Path("protein-out"))
    options = parser.parse_args()

    topology = build(options.pdb, options.output / "system")
    alphas = [atom.index for atom in topology.atoms() if atom.name == "CA" and atom.element.symbol == "C"]
    stages = [
        {"minimize": {"force_tolerance": options.force_tolerance}},
        {
            "steps": options.steps,
            "dt": 4,
            "temperature": 300,
            "thermostat": {"kind": "langevin", "temperature": 300, "tau": 500},
            "barostat": {"kind": "c-rescale", "pressure": 1, "tau": 1000, "compressibility": 4.5e-5},
        },
    ]
    settings = {"run": stages, "output.trajectory.every": 500}
    with mdrun.Simulation(
        options.output / "system/input.cfg", overrides=settings, output=options.output / "run"
    ) as sim:
        start = sim.positions[alphas]
        sim.run_stage()
        print("time/ps  temperature/K  density/(g/cm³)  RMSD/Å")
        for _ in range(5):
            sim.step(options.steps // 5, progress=False)
            row, moved = sim.thermo(), rmsd(sim.positions[alphas], start)
            print(f"{row['time'] / 1000:7.2f}  {row['temperature']:13.1f}  {row['density']:15.3f}  {moved:6.2f}")


if __name__ == "__main__":
    main()
