"""Prints how a peptide's backbone angles divide among their basins, and draws them."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import MDAnalysis
import numpy as np
from MDAnalysis.lib.distances import calc_dihedrals

BLOCKS = 10


def backbone_angles(folder: Path, start: float) -> np.ndarray:
    """In degrees, as [φ or ψ][frame][residue]. The caps at the chain's ends have none."""
    universe = MDAnalysis.Universe(folder / "topology.psf", folder / "trajectory.h5md")
    residues = universe.select_atoms("protein and not resname ACE NME").residues
    corners = [(residue.phi_selection() + residue.psi_selection()[-1]).indices for residue in residues]
    frames = [frame.positions[corners] for frame in universe.trajectory if frame.time >= start]
    atoms = np.reshape(frames, (-1, 5, 3)).swapaxes(0, 1)
    return np.degrees([calc_dihedrals(*atoms[:4]), calc_dihedrals(*atoms[1:])]).reshape(2, -1, len(residues))


def basins(phi: np.ndarray, psi: np.ndarray) -> dict[str, np.ndarray]:
    left = (phi > 0) & (phi < 130)
    helix = ~left & (psi > -120) & (psi < 50)
    polyproline = ~left & ~helix & (phi > -110) & (phi <= 0)
    return {"PPII": polyproline, "beta": ~(left | helix | polyproline), "alpha R": helix, "alpha L": left}


def plot(phi: np.ndarray, psi: np.ndarray, path: Path) -> None:
    counts, edges, _ = np.histogram2d(psi.ravel(), phi.ravel(), bins=36, range=[[-180, 180]] * 2)
    figure, axes = plt.subplots(figsize=(5, 4), layout="constrained")
    image = axes.imshow(-np.ma.log(counts / counts.max()), origin="lower", extent=[-180, 180] * 2, interpolation="none")
    axes.set(xlabel="φ (°)", ylabel="ψ (°)", xticks=edges[::9], yticks=edges[::9])
    figure.colorbar(image, label="free energy (kT)")
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the output of a run with unwrapped positions")
    parser.add_argument("--from", dest="start", type=float, default=0, help="leave out earlier times, in ps")
    parser.add_argument("--plot", type=Path, help="draw the Ramachandran plot")
    options = parser.parse_args()

    phi, psi = backbone_angles(options.folder, options.start)
    if len(phi) < BLOCKS:
        parser.error(f"fewer than {BLOCKS} frames are in that range")
    print(f"{len(phi)} frames")
    for name, inside in basins(phi, psi).items():
        error = np.std([block.mean() for block in np.array_split(inside, BLOCKS)], ddof=1) / np.sqrt(BLOCKS)
        print(f"{name}: {inside.mean():.3f} ± {error:.3f}")
    if options.plot:
        plot(phi, psi, options.plot)


if __name__ == "__main__":
    main()
