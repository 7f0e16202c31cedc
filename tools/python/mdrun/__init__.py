"""Molecular dynamics on NVIDIA GPUs and on CPUs. `mdrun.ase` and `mdrun.openmm` need those packages."""

from ._errors import Error, InputError, InputWarning, RunError
from ._library import library as _library
from ._simulation import ForceFunction, Simulation

__all__ = ["Error", "ForceFunction", "InputError", "InputWarning", "RunError", "Simulation", "__version__"]
__version__: str = _library.md_version().decode()
