"""Has OpenMM read the files that `python -m mdrun convert` names."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from openmm import Vec3, app, unit

from .._errors import InputError

_STRUCTURES = {".pdb": app.PDBFile, ".cif": app.PDBxFile, ".pdbx": app.PDBxFile}


def _read_coordinates(options: Namespace) -> tuple[Any, Any]:
    """The positions, and the box or None."""
    path: Path = options.coordinates
    suffix = path.suffix.lower()
    if suffix == ".gro":
        file = app.GromacsGroFile(str(path))
        return file.positions, file.getPeriodicBoxVectors()
    if suffix in (".crd", ".cor"):
        return app.CharmmCrdFile(str(path)).positions, None
    if suffix in _STRUCTURES:
        file = _STRUCTURES[suffix](str(path))
        return file.positions, file.topology.getPeriodicBoxVectors()
    raise InputError(f"{path}: coordinates must be a .gro, .crd, .pdb or .cif file")


def _choose_box(options: Namespace, given: Any) -> Any:
    if options.box:
        x, y, z = options.box
        return (Vec3(x, 0, 0), Vec3(0, y, 0), Vec3(0, 0, z)) * unit.angstrom
    if given is None and not options.vacuum:
        raise InputError("the coordinates have no box; give its edges with --box, or say --vacuum")
    return None if options.vacuum else given


def _settings(options: Namespace, usual_cutoff: float, usual_switch: float | None = None) -> dict[str, Any]:
    settings = {"constraints": None if options.flexible else app.HBonds, "rigidWater": not options.flexible}
    if options.vacuum:
        return settings | {"nonbondedMethod": app.NoCutoff}
    switch = options.switch or (None if options.cutoff else usual_switch)
    settings |= {"nonbondedMethod": app.PME, "nonbondedCutoff": (options.cutoff or usual_cutoff) * unit.angstrom}
    return settings | ({"switchDistance": switch * unit.angstrom} if switch else {})


def _from_gromacs(options: Namespace) -> tuple[Any, Any, Any]:
    positions, box = _read_coordinates(options)
    top = app.GromacsTopFile(
        str(options.file),
        periodicBoxVectors=_choose_box(options, box),
        includeDir=options.include,
        defines=dict.fromkeys(options.define or (), "1"),
    )
    return top.createSystem(**_settings(options, 10)), top.topology, positions


def _from_charmm(options: Namespace) -> tuple[Any, Any, Any]:
    positions, box = _read_coordinates(options)
    psf = app.CharmmPsfFile(str(options.file), periodicBoxVectors=_choose_box(options, box))
    parameters = app.CharmmParameterSet(*options.parameters)
    return psf.createSystem(parameters, **_settings(options, 12, 10)), psf.topology, positions


def _from_structure(options: Namespace) -> tuple[Any, Any, Any]:
    file = _STRUCTURES[options.file.suffix.lower()](str(options.file))
    field = app.ForceField(*options.forcefield)
    model = app.Modeller(file.topology, file.positions)
    if options.add_hydrogens:
        model.addHydrogens(field)
    if options.solvate:
        model.addExtraParticles(field)
        model.addSolvent(field, model=_water_of(field), padding=options.solvate * unit.angstrom)
    else:
        model.topology.setPeriodicBoxVectors(_choose_box(options, model.topology.getPeriodicBoxVectors()))
        model.addExtraParticles(field)
    usual = (12, 10) if any("charmm" in Path(name).as_posix().lower() for name in options.forcefield) else (9, None)
    return field.createSystem(model.topology, **_settings(options, *usual)), model.topology, model.positions


def _water_of(field: Any) -> str:
    """OpenMM's box of water with as many sites as the force field's has."""
    for model, sites in (("tip3p", 0), ("tip4pew", 1), ("tip5p", 2)):
        water = app.Topology()
        residue = water.addResidue("HOH", water.addChain())
        oxygen = water.addAtom("O", app.element.oxygen, residue)
        for name in ("H1", "H2"):
            water.addBond(oxygen, water.addAtom(name, app.element.hydrogen, residue))
        for site in range(sites):
            water.addAtom(f"M{site + 1}", None, residue)
        if not field.getUnmatchedResidues(water):
            return model
    raise InputError("the force field has no water; add a file such as amber14/tip3p.xml to --forcefield")


# By a file's suffix: its reader, the options that it needs, and the others that are for it alone.
_KINDS = {
    ".top": (_from_gromacs, ("coordinates",), ("include", "define")),
    ".psf": (_from_charmm, ("coordinates", "parameters"), ()),
    **dict.fromkeys(_STRUCTURES, (_from_structure, ("forcefield",), ("add_hydrogens", "solvate"))),
}


def read_source(options: Namespace) -> tuple[Any, Any, Any]:
    """The System, its Topology and the positions."""
    suffix = options.file.suffix.lower()
    if suffix not in _KINDS:
        raise InputError(f"{options.file}: give a .top, .psf, .pdb or .cif file; mdrun reads a prmtop file by itself")
    read, needed, allowed = _KINDS[suffix]
    for name in sorted({name for _, *groups in _KINDS.values() for group in groups for name in group}):
        flag, is_given = "--" + name.replace("_", "-"), bool(getattr(options, name))
        if name in needed and not is_given:
            raise InputError(f"a {suffix} file needs {flag}")
        if is_given and name not in needed + allowed:
            raise InputError(f"{flag} is not for a {suffix} file; remove it")
    if options.vacuum and (options.cutoff or options.switch):
        raise InputError("in vacuum there is no cutoff; remove --cutoff and --switch")
    try:
        return read(options)
    except InputError:
        raise
    except Exception as problem:  # OpenMM's readers raise whatever a bad line leads to.
        raise InputError(f"OpenMM cannot build a System from {options.file}: {problem!s:.600}") from problem
