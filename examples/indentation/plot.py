"""Finds where the copper of indentation.cfg yields, and draws the load against the depth."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

NANONEWTONS = 1.602177  # In 1 eV/Å.
SPEED = 0.2  # As in indentation.cfg.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plot", type=Path, help="draw the curve")
    options = parser.parse_args()

    rows = np.genfromtxt(options.folder / "thermo.csv", delimiter=",", names=True)
    travel, load = SPEED * rows["time"], -NANONEWTONS * rows["tip_fz"]
    peaks = np.maximum.accumulate(load)
    (yielded,) = np.nonzero(peaks - load > 5)
    if len(yielded):
        peak = np.argmax(load[: yielded[0]])
        print(f"yields under {load[peak]:.2f} nN, after {travel[peak]:.2f} Å")
    else:
        print(f"still elastic under {load[-1]:.2f} nN, after {travel[-1]:.2f} Å")

    if options.plot:
        figure, axes = plt.subplots(figsize=(6, 3.5), layout="constrained")
        axes.plot(travel, load)
        axes.set(xlabel="the ball's travel (Å)", ylabel="load (nN)")
        with plt.rc_context({"svg.fonttype": "none"}):
            figure.savefig(options.plot)


if __name__ == "__main__":
    main()
