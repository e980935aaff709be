"""Programs: expression trees stored flat, each node before its arguments.

A tree is an array of ``NODE`` whose first ``tree[0].length`` entries count; the rest is spare
room. A population is a matrix with one tree in each row.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evoprep.gp.primitives import CONSTANT, PRIMITIVES, SYMBOLS, VARIABLE

NODE = np.dtype(
    [
        ("symbol", np.uint8),
        ("depth", np.uint8),  # It is that of the branch that starts here. A terminal has 1.
        ("length", np.uint16),  # It counts that branch's nodes.
        ("feature", np.int32),  # It is a variable's column.
        ("value", np.float64),  # It is a constant, or a variable's weight.
    ],
    align=True,
)
MAX_DEPTH = 255
MAX_LENGTH = 1000
ARITY = np.array([len(primitive.slots) for primitive in PRIMITIVES])

Tree = np.ndarray


def new_trees(*shape: int) -> np.ndarray:
    """Return room for trees; the last dimension is the greatest length."""
    return np.zeros(shape, dtype=NODE)


def trimmed(tree: Tree) -> Tree:
    """Return a copy without the spare room."""
    return tree[: tree[0]["length"]].copy()


def constant(value: float) -> Tree:
    return np.array([(CONSTANT, 1, 1, 0, value)], dtype=NODE)


def variable(feature: int, weight: float = 1.0) -> Tree:
    return np.array([(VARIABLE, 1, 1, feature, weight)], dtype=NODE)


def combine(name: str, *branches: Tree) -> Tree:
    """Return the tree that applies the named function to trimmed branches."""
    depth = min(1 + max(branch.item(0)[1] for branch in branches), MAX_DEPTH)
    top = np.array([(SYMBOLS[name], depth, 1 + sum(map(len, branches)), 0, 0.0)], dtype=NODE)
    return _joined(top, *branches)


def _joined(*parts: Tree) -> Tree:
    # NumPy takes long to check that the fields of records agree.
    return np.frombuffer(bytearray().join(part.tobytes() for part in parts), dtype=NODE)


def arguments(tree: Tree) -> list[Tree]:
    """Return the branches below a tree's first node."""
    branches, start = [], 1
    for _ in range(ARITY[tree[0]["symbol"]]):
        branches.append(trimmed(tree[start:]))
        start += len(branches[-1])
    return branches


def to_data(tree: Tree) -> list[list[Any]]:
    """Return a tree as JSON can hold it. Symbols go by name, so the table may grow."""
    numbers = {CONSTANT: ["value"], VARIABLE: ["feature", "value"]}
    return [
        [
            PRIMITIVES[node["symbol"]].name,
            *(node[f].item() for f in numbers.get(node["symbol"], [])),
        ]
        for node in trimmed(tree)
    ]


def from_data(nodes: Sequence[Sequence[Any]]) -> Tree:
    """Rebuild what ``to_data`` returned; raise ``ValueError`` if that is not one whole tree."""
    stack: list[Tree] = []
    for name, *numbers in reversed(nodes):
        if name not in SYMBOLS or len(stack) < ARITY[SYMBOLS[name]]:
            raise ValueError(f"the formula has an unknown or misplaced symbol, {name!r}")
        if name in ("constant", "variable"):
            stack.append((constant if name == "constant" else variable)(*numbers))
        else:
            stack.append(combine(name, *[stack.pop() for _ in range(ARITY[SYMBOLS[name]])]))
    if len(stack) != 1:
        raise ValueError("the formula is not one expression")
    return stack[0]
