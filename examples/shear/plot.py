"""Draws the viscosity against the shear rate, from a sweep of shear.cfg."""

import argparse
import csv
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plot", type=Path, required=True, help="where to draw it")
    options = parser.parse_args()

    with open(options.folder / "sweep.csv") as file:
        rows = list(csv.DictReader(file))
    names = ("run.[2].strain_rate.[3]", "pxy", "pxy_error")
    rate, stress, error = (np.array([float(row[name]) for row in rows]) for name in names)

    figure, axes = plt.subplots(figsize=(6, 3.5), layout="constrained")
    axes.errorbar(rate, -stress / rate, error / rate, fmt="o-")
    axes.set(xscale="log", xlabel="shear rate (1/τ)", ylabel="viscosity (ε τ/σ³)")
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(options.plot)


if __name__ == "__main__":
    main()
