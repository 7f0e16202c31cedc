"""Counts the vacancies in each frame of cascade.cfg: the lattice sites that are no atom's nearest."""

import argparse
from pathlib import Path

import h5py
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

CELLS, CONSTANT = 14, 2.8553  # As in cascade.cfg.


def count_vacancies(positions: NDArray[np.float64]) -> int:
    cells = positions / CONSTANT
    corners, centres = np.rint(cells), np.floor(cells) + 0.5
    is_corner = np.linalg.norm(cells - corners, axis=1) < np.linalg.norm(cells - centres, axis=1)
    sites = np.where(is_corner[:, None], corners, centres) % CELLS
    return len(positions) - len(np.unique(sites, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plot", type=Path, help="draw the count against time")
    options = parser.parse_args()

    with h5py.File(options.folder / "trajectory.h5md") as file:
        frames = file["particles/trajectory/position"]
        time, counts = frames["time"][:], [count_vacancies(frame) for frame in frames["value"]]
    print(f"most vacancies: {max(counts)} at {time[np.argmax(counts)]:.3f} ps")
    print(f"left: {counts[-1]} at {time[-1]:.3f} ps")

    if options.plot:
        figure, axes = plt.subplots(figsize=(6, 3.5), layout="constrained")
        axes.semilogx(time[1:], counts[1:])
        axes.set(xlabel="time (ps)", ylabel="vacancies")
        with plt.rc_context({"svg.fonttype": "none"}):
            figure.savefig(options.plot)


if __name__ == "__main__":
    main()
