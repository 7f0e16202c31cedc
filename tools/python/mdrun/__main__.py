"""python -m mdrun convert"""

import argparse
import sys
from pathlib import Path

from ._errors import Error, InputError


def _length(text: str) -> float:
    if not 0 < float(text) < 1e4:
        raise argparse.ArgumentTypeError(f"{text} is no length in Å")
    return float(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m mdrun")
    about = "Has OpenMM read a force field, and writes a folder that mdrun runs. Lengths are in Å."
    convert = parser.add_subparsers(dest="command", required=True).add_parser("convert", help=about, description=about)
    add = convert.add_argument
    add("file", type=Path, help="a GROMACS .top, a CHARMM .psf, or a .pdb or .cif structure")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="the folder to write")
    add("--overwrite", action="store_true", help="replace an earlier conversion there")
    add("-c", "--coordinates", type=Path, metavar="FILE", help=".top and .psf: a .gro, .crd, .pdb or .cif file")
    add("--include", metavar="FOLDER", help=".top: where GROMACS keeps its force fields")
    add("--define", action="append", metavar="NAME", help=".top: a name for its #ifdef lines")
    add("--parameters", nargs="+", metavar="FILE", help=".psf: CHARMM's .prm, .rtf and .str files")
    add("--forcefield", nargs="+", metavar="XML", help="a structure: OpenMM's files, such as amber14-all.xml")
    add("--add-hydrogens", action="store_true", help="a structure: add those that it lacks, for pH 7")
    add_box = convert.add_mutually_exclusive_group().add_argument
    add_box("--solvate", type=_length, metavar="GAP", help="a structure: add water and ions, this far to its images")
    add_box("--box", type=_length, nargs=3, metavar=("X", "Y", "Z"), help="a box, in place of the coordinates' own")
    add_box("--vacuum", action="store_true", help="no box and no cutoff")
    add("--cutoff", type=_length, help="by default 10 for a .top, 12 with a switch from 10 for CHARMM, and else 9")
    add("--switch", type=_length, metavar="FROM", help="switch the Lennard-Jones energy off from here")
    add("--flexible", action="store_true", help="constrain neither water nor bonds to hydrogen")
    return parser


def main() -> int:
    options = _parser().parse_args()
    try:
        from .openmm import convert
        from .openmm._sources import read_source
    except ModuleNotFoundError as problem:
        print(f"mdrun: error: converting needs OpenMM ({problem}); pip install openmm", file=sys.stderr)
        return 1
    try:
        system, topology, positions = read_source(options)
        found = convert(system, topology, positions, options.output, overwrite=options.overwrite)
    except (Error, OSError) as problem:
        print(f"mdrun: error: {problem}", file=sys.stderr)
        return 2 if isinstance(problem, InputError) else 1
    print(
        f"{options.output / 'input.cfg'}: {system.getNumParticles()} particles, {system.getNumConstraints()} constraints"
    )
    print(f"Energy: {found.energy:.3f} kcal/mol, and {found.openmm_energy:.3f} in OpenMM")
    print(f"Forces: within {found.force_error:.2g} kcal/mol/Å of OpenMM's, as an RMS")
    return 0


if __name__ == "__main__":
    sys.exit(main())
