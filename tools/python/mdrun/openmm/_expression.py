"""Evaluates the energy of a custom force. Its spelling varies between readers, so it is known by its values."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import openmm

from .._session import Floats
from ._force_field import refuse

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("sqrt", "exp", "log", "sin", "cos", "tan", "tanh", "abs", "floor")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "tan2")},
    "min": np.minimum,
    "max": np.maximum,
    "step": lambda x: np.where(x >= 0, 1.0, 0.0),
    "delta": lambda x: np.where(x == 0, 1.0, 0.0),
    "select": lambda x, y, z: np.where(x != 0, y, z),
}


def _parse(text: str) -> ast.expr:
    """A mark before each name keeps it from being one of Python's, such as `lambda`."""
    marked = re.sub(r"(?<![\w.])[A-Za-z_]\w*", r"_\g<0>", " ".join(text.split()))
    return ast.parse(marked.replace("^", "**"), mode="eval").body


def _tables(force: Any) -> dict[str, Callable[..., Any]]:
    tables: dict[str, Callable[..., Any]] = {}
    for k in range(force.getNumTabulatedFunctions() if hasattr(force, "getNumTabulatedFunctions") else 0):
        function = force.getTabulatedFunction(k)
        if isinstance(function, openmm.Discrete2DFunction):
            columns, rows, values = function.getFunctionParameters()
            table = np.reshape(values, (rows, columns))
            tables[force.getTabulatedFunctionName(k)] = lambda x, y, table=table: table[
                np.rint(y).astype(int), np.rint(x).astype(int)
            ]
    return tables


def energy_of(force: Any, variables: Mapping[str, Any]) -> Floats:
    """In OpenMM's units. Arrays broadcast, and global parameters have their default values."""
    energy, *statements = (part for part in force.getEnergyFunction().split(";") if part.strip())
    definitions = {name.strip(): text for name, _, text in (statement.partition("=") for statement in statements)}
    functions = _FUNCTIONS | _tables(force)
    known = {
        force.getGlobalParameterName(k): force.getGlobalParameterDefaultValue(k)
        for k in range(force.getNumGlobalParameters())
    } | dict(variables)

    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.Name(name):
                if name[1:] not in known:
                    known[name[1:]] = value_of(_parse(definitions.pop(name[1:])))
                return known[name[1:]]
            case ast.UnaryOp(operator, operand):
                return _OPERATORS[type(operator)](value_of(operand))
            case ast.BinOp(left, operator, right):
                return _OPERATORS[type(operator)](value_of(left), value_of(right))
            case ast.Call(ast.Name(name), arguments):
                return functions[name[1:]](*map(value_of, arguments))
        raise SyntaxError

    try:
        with np.errstate(all="ignore"):
            values = value_of(_parse(energy))
    except (KeyError, IndexError, SyntaxError, TypeError):
        refuse(force, f"mdrun has nothing like its energy, {force.getEnergyFunction()}")
    shape = np.broadcast_shapes(*map(np.shape, variables.values()))
    return np.broadcast_to(np.asarray(values, dtype=np.float64), shape)


def fit(values: Floats, basis: Sequence[Floats]) -> Floats | None:
    """For each row of values, the coefficients that make it of the basis functions; None unless they do so exactly."""
    if not np.isfinite(values).all():
        return None
    sizes = np.linalg.norm(basis, axis=1)
    functions = np.array(basis) / sizes[:, None]
    coefficients = values @ np.linalg.pinv(functions)
    scale = np.linalg.norm(values, axis=-1, keepdims=True)
    if (abs(coefficients @ functions - values) > 1e-7 * scale).any():
        return None
    return np.asarray(np.where(abs(coefficients) > 1e-12 * scale, coefficients, 0) / sizes)


# In Å.
LJ_DISTANCES = np.array([1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 6.0, 9.0, 15.0])


def fit_lennard_jones(energies: Floats) -> Floats | None:
    """A and B of A/r^12 - B/r^6, along the last axis, from energies at LJ_DISTANCES."""
    r = LJ_DISTANCES
    return fit(energies * r**6, [r**-6, -np.ones_like(r)])
