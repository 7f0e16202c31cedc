"""Runs the mdtool that lies beside mdrun, and reads its tables."""

import csv
import io

import numpy as np
from harness import MDRUN, call, mdrun, write_input


def mdtool(*words, status=0):
    return call([str(word) for word in (MDRUN.with_name("mdtool"), *words)], status)


def columns(text):
    header, *rows = csv.reader(io.StringIO(text))
    return dict(zip(header, np.array([[cell or "nan" for cell in row] for row in rows], dtype=float).T))


def curve(kind, *options, folder="out"):
    return columns(mdtool("analyze", kind, folder, "--threads", 2, *options).stdout)


def findings(kind, *options, folder="out"):
    summary = [] if kind == "thermo" else ["--summary"]
    rows = csv.DictReader(io.StringIO(mdtool("analyze", kind, folder, *summary, *options).stdout))
    return {row["quantity"]: row | {key: float(row[key] or "nan") for key in ("value", "error")} for row in rows}


def refusal(kind, *options):
    return mdtool("analyze", kind, "out", "--summary", *options, status=2).stderr


def block_error(series):
    """Of the mean along the first axis, from eight blocks."""
    block = np.arange(len(series)) * 8 // len(series)
    return np.std([series[block == k].mean(axis=0) for k in range(8)], axis=0, ddof=1) / np.sqrt(8)


def save(name, columns):
    rows = np.column_stack(np.broadcast_arrays(*columns.values()))
    np.savetxt(f"out/{name}", rows, "%.10g", ",", header=",".join(columns), comments="")


def run_mixture(*sets, names=("A", "B")):
    """256 particles of two species, which melt and cross the box's faces."""
    a, b = names
    write_input(f"""units = "lj";
system = {{ lattice = {{ kind = "fcc"; cells = [4, 4, 4]; density = 0.8; fractions = [0.75, 0.25]; }};
           temperature = 3; }};
species = ( {{ name = "{a}"; mass = 1; }}, {{ name = "{b}"; mass = 2; }} );
pair = ( {{ style = "lj"; cutoff = 2.5; mix = "arithmetic"; coeffs = (
    {{ between = ["{a}", "{a}"]; epsilon = 1; sigma = 1; }}, {{ between = ["{b}", "{b}"]; epsilon = 0.5; sigma = 0.9; }}
); }} );
run = {{ steps = 400; dt = 0.005; }};
output = {{ thermo = {{ every = 5; }}; final = "final.xyz";
           trajectory = {{ every = 20; fields = ["position", "image", "velocity"]; }}; }};
""")
    mdrun("--overwrite", sets=sets)
