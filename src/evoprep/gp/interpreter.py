"""Evaluating many trees on many rows.

Trees are recorded on a tape, on which a branch that several of them share stands once. The tape
then runs on one block of rows at a time, so that its values stay in the processor's cache
however long the table is. A branch without variables is computed for one vector only.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from evoprep.core.jit import aligned_empty, hot, in_place, int64
from evoprep.core.scalars import bits_of, choose
from evoprep.gp.loops import kernel_address, run_kernel
from evoprep.gp.primitives import PRIMITIVES, VARIABLE
from evoprep.gp.programs import ARITY, MAX_LENGTH, Tree, new_trees
from evoprep.gp.vectors import LANES, WIDE

BLOCK_ROWS = 256
_SLOT_BITS = 12
_EVERY_SYMBOL = 2 ** len(PRIMITIVES) - 1
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

# For each arity, this masks the bits that hold a step's inputs.
_INPUTS = np.array([2 ** (16 * arity) - 1 for arity in range(4)])

# A step's domain says what it has values for. ``levels`` defines further domains.
NOTHING, ROWS = 0, 1
_STEP = np.dtype(
    [
        ("code", np.int64),  # It packs the symbol with a column, or with three earlier steps.
        ("value", np.float64),
        ("domain", np.int64),
        ("spread_from", np.int64),  # Only ``levels`` uses this.
    ],
    align=True,
)


class Tape(NamedTuple):
    size: np.ndarray  # It counts the recorded steps and the recorded trees.
    steps: np.ndarray
    roots: np.ndarray  # Each tree's value is that of its last step.
    values: np.ndarray  # They are each step's results on the current block.
    spread: np.ndarray  # Only ``levels`` uses this.
    slots: np.ndarray  # It maps a hash to the step that last had it.
    stack: np.ndarray
    kernels: np.ndarray  # It maps a symbol to the address of its loop.


def new_tape(symbols: int = _EVERY_SYMBOL, capacity: int = MAX_LENGTH) -> Tape:
    """Return a tape for trees of only these symbols (a bit for each), and up to that length."""
    capacity += 1
    # Rows a little longer than a block do not all fall on the same cache sets.
    values, spread = aligned_empty((2, capacity, BLOCK_ROWS + LANES))
    slots, stack = np.zeros(2**_SLOT_BITS, np.uint16), np.zeros(capacity + 1, np.int64)
    size, steps, roots = np.zeros(2, np.int64), np.zeros(capacity, _STEP), np.zeros_like(stack)
    # Step zero matches no branch, and stands for the arguments that a symbol does not have.
    steps[0]["code"] = -1
    return Tape(size, steps, roots, values, spread, slots, stack, _kernels(symbols))


@cache
def _kernels(symbols: int) -> np.ndarray:
    used = [symbols >> symbol & 1 for symbol in range(len(PRIMITIVES))]
    return np.array([u and kernel_address(p.name) for u, p in zip(used, PRIMITIVES, strict=True)])


def to_columns(X: np.ndarray, padding: float = 1.0) -> np.ndarray:
    """Lay a table out for the interpreter: one row per feature, padded to whole vectors."""
    rows, features = X.shape
    columns = aligned_empty((features, rows + -rows % WIDE))
    columns[:, :rows] = X.T
    columns[:, rows:] = padding
    return columns


@hot
def rewind(tape: Tape) -> None:
    tape.size[0], tape.size[1] = 1, 0


@hot
def has_room(tape: Tape, tree: Tree) -> bool:
    return max(tape.size[0], tape.size[1]) + tree[0].length <= len(tape.steps)


@hot
def record(tape: Tape, tree: Tree) -> None:
    """Add a tree, with those of its branches that the tape lacks."""
    steps, stack, size = tape.steps, tape.stack, tape.size[0]
    # Each entry of the stack holds a step and the two below it, ready to be a function's inputs.
    top = latest = 0
    for position in range(int64(tree[0].length) - 1, -1, -1):
        node = tree[position]
        arity, bits = ARITY[node.symbol], bits_of(node.value)
        code = ((latest & _INPUTS[arity]) + node.feature) << 8 | int64(node.symbol)
        slot = (np.uint64(code) ^ bits) * _HASH_MULTIPLIER >> np.uint64(64 - _SLOT_BITS)
        index = int64(tape.slots[slot])
        known = (steps[index].code == code) & (bits_of(steps[index].value) == bits) & (index < size)
        # The step is written in any case, and kept only if it is new: this needs no branch.
        steps[size].code, steps[size].value = code, node.value
        index = tape.slots[slot] = choose(known, index, size)
        size += not known
        top += 1 - arity
        latest = stack[top] = stack[top - 1] << 16 | index
    tape.roots[tape.size[1]] = latest & 0xFFFF
    tape.size[0], tape.size[1] = size, tape.size[1] + 1


@hot
def inputs_of(code: int) -> tuple[int, int, int]:
    return code >> 8 & 0xFFFF, code >> 24 & 0xFFFF, code >> 40


@hot
def step_stream(tape: Tape, index: int) -> tuple[int, int]:
    address = int64(tape.values.ctypes.data) + index * tape.values.strides[0]
    return address, 8 * (tape.steps[index].domain != NOTHING)


@hot
def column_stream(columns: np.ndarray, feature: int, start: int) -> tuple[int, int]:
    address = int64(columns.ctypes.data) + feature * columns.strides[0] + start * 8
    return address, int64(8)


@hot
def run_block(tape: Tape, columns: np.ndarray, start: int) -> int:
    """Compute every step on the block of rows from ``start``; return how many rows that is."""
    rows = min(BLOCK_ROWS, columns.shape[1] - start)
    steps = tape.steps
    for index in range(1, tape.size[0]):
        step = steps[index]
        if step.code & 0xFF == VARIABLE:
            step.domain = ROWS
            a = b = c = column_stream(columns, step.code >> 8, start)
        else:
            i, j, k = inputs_of(step.code)
            step.domain = steps[i].domain | steps[j].domain | steps[k].domain
            a, b, c = step_stream(tape, i), step_stream(tape, j), step_stream(tape, k)
        vectors, result = rows // WIDE if step.domain else 1, step_stream(tape, index)[0]
        run_kernel(tape.kernels[step.code & 0xFF], step.value, vectors, result, a, b, c)
    return rows


@in_place
def write_outputs(tape: Tape, trees: np.ndarray, columns: np.ndarray, outputs: np.ndarray) -> None:
    """Write each tree's values into its row of ``outputs``, which may leave out the padding."""
    first = 0
    while first < len(trees):
        rewind(tape)
        end = first
        while end < len(trees) and has_room(tape, trees[end]):
            record(tape, trees[end])
            end += 1
        for start in range(0, outputs.shape[1], BLOCK_ROWS):
            run_block(tape, columns, start)
            for tree in range(first, end):
                step, output = tape.roots[tree - first], outputs[tree]
                values, varies = tape.values[step], tape.steps[step].domain == ROWS
                for row in range(min(BLOCK_ROWS, len(output) - start)):
                    output[start + row] = values[row] if varies else values[0]
        first = end


def evaluate(trees: Sequence[Tree], X: np.ndarray) -> np.ndarray:
    """Return the values of trees on a table: one row per row, one column per tree."""
    padded = new_trees(len(trees), max(map(len, trees)))
    for row, tree in zip(padded, trees, strict=True):
        row[: len(tree)] = tree
    # On a few dozen nodes, Python's sets take a fraction of the time of np.unique.
    used = sorted(set(padded["feature"].ravel().tolist()))
    if used[0] < 0 or used[-1] >= X.shape[1]:
        raise ValueError(f"the formula uses a column that is not among the {X.shape[1]} given")
    padded["feature"] = np.searchsorted(used, padded["feature"])
    outputs = np.empty((len(trees), len(X)))
    symbols = sum(1 << symbol for symbol in set(padded["symbol"].ravel().tolist()))
    tape = new_tape(symbols, max(padded.shape[1], min(padded.size, MAX_LENGTH)))
    write_outputs(tape, padded, to_columns(X[:, used]), outputs)
    return outputs.T
