"""What the package's tests share."""

import os
import subprocess
import sys
from pathlib import Path

import mdrun
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DEVICE = os.environ.get("MDRUN_DEVICE", "cpu")
LANGEVIN = {"kind": "langevin", "temperature": 1, "tau": 0.5}
ARGON = {
    "units": "lj",
    "system": {"lattice": {"kind": "fcc", "cells": [3, 3, 3], "density": 0.8}, "temperature": 1},
    "species": [{"name": "Ar", "mass": 1}],
    "pair": {"style": "lj", "cutoff": 2.5, "coeffs": [{"between": ["Ar", "Ar"], "epsilon": 1, "sigma": 1}]},
    "run": {"steps": 100, "dt": 0.005, "thermostat": LANGEVIN},
    "output": {"thermo": {"every": 10}, "final": "final.xyz"},
}


def argon(changes=None, **options):
    return mdrun.Simulation(ARGON | (changes or {}), device=DEVICE, **options)


def program(*words):
    command = [os.environ["MDRUN"], "--quiet", "--device", DEVICE, *words]
    return subprocess.run(command, capture_output=True, text=True)


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True)


def thermo(folder):
    return np.genfromtxt(Path(folder, "thermo.csv"), delimiter=",", names=True, ndmin=1)
