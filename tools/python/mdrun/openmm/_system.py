"""Reads a whole System, and refuses what mdrun cannot carry over."""

import warnings
from typing import Any

import openmm

from .._errors import InputError, InputWarning
from ._bonded import READERS, sort_out_springs
from ._force_field import ANGSTROM, ForceField, Term, name_of, pair_of, plain, refuse
from ._nonbonded import read_nonbonded

SITE_SECTIONS = ("SITES_OF_TWO", "SITES_OF_THREE", "SITES_IN_FRAMES")


def _site(index: int, site: Any) -> tuple[str, Term]:
    """Weights are those of the vectors from the first parent to the others."""
    atoms = (index, *(site.getParticle(k) for k in range(site.getNumParticles())))
    if isinstance(site, openmm.TwoParticleAverageSite):
        return "SITES_OF_TWO", (atoms, (site.getWeight(1),))
    if isinstance(site, openmm.ThreeParticleAverageSite):
        return "SITES_OF_THREE", (atoms, (site.getWeight(1), site.getWeight(2), 0))
    if isinstance(site, openmm.OutOfPlaneSite):
        return "SITES_OF_THREE", (atoms, (site.getWeight12(), site.getWeight13(), site.getWeightCross() * ANGSTROM))
    if isinstance(site, openmm.LocalCoordinatesSite) and site.getNumParticles() == 3:
        weights = (*site.getOriginWeights()[1:], *site.getXWeights()[1:], *site.getYWeights()[1:])
        return "SITES_IN_FRAMES", (atoms, (*weights, *(x / ANGSTROM for x in plain(site.getLocalPosition()))))
    raise InputError(
        f"the {type(site).__name__} of particle {index}, with {site.getNumParticles()} parents, cannot be carried "
        "over; choose a force field without it"
    )


def _read_sites(system: Any, field: ForceField) -> None:
    for kind in ("bonds", "urey_bradleys", "angles", "torsions", "impropers", "cmaps"):
        for atoms, numbers in getattr(field, kind):
            if any(system.isVirtualSite(atom) for atom in atoms) and (numbers[0] or kind == "cmaps"):
                raise InputError(f"one of the {kind} acts on a virtual site, among the particles {atoms}; remove it")
    field.sites = {section: [] for section in SITE_SECTIONS}
    for index, mass in enumerate(field.masses):
        if system.isVirtualSite(index):
            section, (atoms, numbers) = _site(index, system.getVirtualSite(index))
            if any(system.isVirtualSite(parent) for parent in atoms[1:]):
                raise InputError(f"the virtual site {index} rests on another; place it by atoms alone")
            field.sites[section].append((atoms, numbers))
            field.bonds.append((atoms[:2], (0, 0)))  # It makes the site a part of its molecule.
        elif mass <= 0:
            raise InputError(
                f"particle {index} has no mass, which OpenMM takes for fixed; give it one, and add a group with "
                "frozen = true to the input"
            )


def read_system(system: Any, topology: Any) -> ForceField:
    field = ForceField([plain(system.getParticleMass(k)) for k in range(system.getNumParticles())])
    for k in range(system.getNumConstraints()):
        a, b, length = map(plain, system.getConstraintParameters(k))
        field.constraints[pair_of(a, b)] = length / ANGSTROM

    nonbonded, problems = [], []
    for force in system.getForces():
        try:
            if type(force) in READERS:
                READERS[type(force)](force, field)
            elif isinstance(force, openmm.NonbondedForce | openmm.CustomNonbondedForce):
                nonbonded.append(force)
            elif type(force).__name__.endswith(("Barostat", "Thermostat")):
                remark = f"{name_of(force)} is left out; in mdrun, that belongs to a stage of the input's `run`"
                warnings.warn(remark, InputWarning, stacklevel=3)
            elif not isinstance(force, openmm.CMMotionRemover):
                refuse(force, "mdrun has no such force")
        except InputError as problem:
            problems.append(str(problem))
    try:
        read_nonbonded(nonbonded, field)
    except InputError as problem:
        problems.append(str(problem))
    if problems:
        raise InputError("\n".join(problems))
    sort_out_springs(field, {pair_of(a.index, b.index) for a, b in topology.bonds()})
    _read_sites(system, field)
    return field
