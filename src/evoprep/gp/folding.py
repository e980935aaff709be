"""Rewriting trees so that scales and shifts cost as few nodes as possible."""

import math
from typing import NamedTuple

import numpy as np

from evoprep.gp.primitives import PRIMITIVES, Kind
from evoprep.gp.programs import Tree, arguments, combine, constant, variable

_OPPOSITE = {"min": "max", "max": "min", "gt": "lt", "lt": "gt"}


class Shifted(NamedTuple):
    """A tree plus a number, kept apart so that the numbers of a sum can merge."""

    core: Tree | None
    shift: float

    def whole(self) -> Tree:
        if self.core is None:
            return constant(self.shift)
        return combine("add", self.core, constant(self.shift)) if self.shift else self.core


def _name(tree: Tree) -> str:
    return PRIMITIVES[tree[0]["symbol"]].name


def scaled(tree: Tree, factor: float) -> Tree:
    """Multiply a tree by a number, inside its terminals where the functions allow."""
    name, branches = _name(tree), arguments(tree)
    if factor == 1:
        return tree
    if not branches:
        terminal = tree.copy()
        terminal["value"] *= factor
        return terminal
    if name in ("add", "sub", "min", "max"):
        name = _OPPOSITE.get(name, name) if factor < 0 else name
        return combine(name, *(scaled(branch, factor) for branch in branches))
    if name in ("mul", "div"):
        return combine(name, scaled(branches[0], factor), branches[1])
    if name == "if":
        return combine(name, branches[0], *(scaled(branch, factor) for branch in branches[1:]))
    if name in ("abs", "square") and factor > 0:
        return combine(name, scaled(branches[0], factor if name == "abs" else math.sqrt(factor)))
    return combine("mul", constant(factor), tree)


def _plus(total: Tree | None, tree: Tree, factor: float) -> Tree:
    if total is None:
        return scaled(tree, factor)
    if _name(tree) in ("add", "sub"):  # One flat sum needs no brackets.
        first, second = arguments(tree)
        return _plus(
            _plus(total, first, factor), second, factor if _name(tree) == "add" else -factor
        )
    added = combine("add", total, scaled(tree, factor))
    return min(added, combine("sub", total, scaled(tree, -factor)), key=len)


def unstandardized(tree: Tree, means: np.ndarray, scales: np.ndarray) -> Shifted:
    """Rewrite a tree of standardized columns, (x - mean) / scale, as one of the columns x."""
    name, node = _name(tree), tree[0]
    if name == "constant":
        return Shifted(None, float(node["value"]))
    if name == "variable":
        weight = float(node["value"] / scales[node["feature"]])
        return Shifted(variable(node["feature"], weight), -weight * float(means[node["feature"]]))
    parts = [unstandardized(branch, means, scales) for branch in arguments(tree)]
    if all(part.core is None for part in parts) and PRIMITIVES[node["symbol"]].kind & Kind.REAL:
        from evoprep.gp.interpreter import evaluate  # Only such a branch needs the compiler.

        return Shifted(None, evaluate([tree], np.zeros((1, 1))).item())
    if name in ("add", "sub"):
        (a, a_shift), (b, b_shift) = parts
        sign = 1.0 if name == "add" else -1.0
        return Shifted(a if b is None else _plus(a, b, sign), a_shift + sign * b_shift)
    if name in ("mul", "min", "max", "gt", "lt") and parts[0].core is None:
        parts.reverse()
        name = _OPPOSITE[name] if name in ("gt", "lt") else name
    first, last = parts[0], parts[-1]
    if name == "mul" and first.core is not None and last.core is None:
        return Shifted(scaled(first.core, last.shift), first.shift * last.shift)
    if name in _OPPOSITE and first.core is not None:
        core = combine(name, first.core, Shifted(last.core, last.shift - first.shift).whole())
        return Shifted(core, first.shift if name in ("min", "max") else 0.0)
    return Shifted(combine(name, *(part.whole() for part in parts)), 0.0)


def rounded(tree: Tree, digits: int) -> Tree:
    """Return a tree whose numbers have that many significant digits."""
    result = tree.copy()
    result["value"] = [float(f"{value:.{digits}g}") for value in tree["value"]]
    return result
