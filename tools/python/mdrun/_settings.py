"""Spells Python's values as an input file does. The engine's schema judges them."""

import math
import os
import re
from collections.abc import Mapping, Sequence

import numpy as np

from ._errors import InputError

_MOST_NESTING = 32


def spell_input(settings: Mapping[str, object]) -> str:
    """A key whose value is None is left out."""
    return "".join(f"{member}\n" for member in _members(settings, ()))


def spell_override(path: str, value: object) -> str:
    return f"{path}={_spell(value, (path,))}"


def _members(group: Mapping[str, object], path: tuple[str, ...]) -> list[str]:
    for key in group:
        if not (isinstance(key, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", key)):
            place = ".".join(path) or "the input"
            raise InputError(f"{place}: {key!r} is no key; a key is one word, and a group is a dict within the dict")
    return [f"{key} = {_spell(value, (*path, key))};" for key, value in group.items() if value is not None]


def _spell(value: object, path: tuple[str, ...]) -> str:
    if len(path) > _MOST_NESTING:
        raise InputError(f"{path[0]}: this is nested more than {_MOST_NESTING} deep; does it contain itself?")
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fsdecode(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, float) and math.isfinite(value):
        return repr(float(value))
    if isinstance(value, str) and "\0" not in value:
        # Besides quotes and backslashes, the input's syntax takes typographic quotes for the ends of a text.
        return '"' + re.sub(r'["\\\x01-\x1f\u2018-\u201f]', _escape, value) + '"'
    if isinstance(value, Mapping):
        return "{ " + " ".join(_members(value, path)) + " }"
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return "(" + ", ".join(_spell(item, (*path, f"[{k}]")) for k, item in enumerate(value)) + ")"
    raise InputError(f"{'.'.join(path)}: {value!r} is no setting; give a finite number, a text, a list or a dict")


def _escape(match: re.Match[str]) -> str:
    return "".join(f"\\x{byte:02x}" for byte in match[0].encode())
