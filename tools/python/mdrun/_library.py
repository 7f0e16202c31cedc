"""Loads libmdrun.so, and declares the calls of io/session/session.h."""

import ctypes
import os
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_void_p
from enum import IntEnum
from pathlib import Path

NATIVE = Path(__file__).resolve().parent / "native"
BAD_INPUT = 1
DEVICES = ("auto", "cpu", "gpu")

Count = IntEnum("Count", "STEP STEPS_LEFT IS_FINISHED PARTICLES COLUMNS ON_GPU STAGES_DONE", start=0)
Array = IntEnum("Array", "THERMO EDGES POSITIONS VELOCITIES FORCES ENERGIES VIRIALS MASSES SPECIES", start=0)
Force = ctypes.CFUNCTYPE(c_int, c_int64, c_void_p, c_void_p, c_void_p, c_void_p)

# The result's type, and then those of the arguments.
_SIGNATURES = {
    "md_version": (c_char_p,),
    "session_new": (c_void_p,),
    "session_free": (None, c_void_p),
    "session_problems": (c_char_p, c_void_p),
    "session_warnings": (c_char_p, c_void_p),
    "session_load": (c_int, c_void_p, c_char_p, c_char_p, c_int, POINTER(c_char_p), c_int, c_int, c_int),
    "session_start": (c_int, c_void_p, c_char_p, c_int, c_int),
    "session_add_force": (c_int, c_void_p, c_char_p, Force),
    "session_advance": (c_int, c_void_p, c_int64, c_double),
    "session_save": (c_int, c_void_p, c_int),
    "session_count": (c_int64, c_void_p, c_int),
    "session_column_name": (c_char_p, c_void_p, c_int),
    "session_species_name": (c_char_p, c_void_p, c_int),
    "session_read": (c_int, c_void_p, c_int, c_void_p),
    "session_place": (c_int, c_void_p, c_void_p, c_void_p, c_void_p),
    "session_move": (c_int, c_void_p, c_void_p, c_void_p),
    "session_prepare_fork": (None,),
}


def _load() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(os.environ.get("MDRUN_LIBRARY") or str(NATIVE / "libmdrun.so"))
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(loaded, name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as problem:
        raise ImportError(
            f"mdrun cannot load its engine: {problem}. Install the package with pip on this machine, "
            "or set MDRUN_LIBRARY to the libmdrun.so of a build of the same version"
        ) from None
    return loaded


library = _load()
os.register_at_fork(before=library.session_prepare_fork)
