"""Evaluating many trees on many rows.

Trees are recorded on a tape, on which a branch that several of them share stands once. The tape
then runs on one block of rows at a time, so that its values stay in the processor's cache
however long the table is. A branch without variables is computed for one vector only.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evoprep.core.jit import aligned_empty, compiled, hot, int64
from evoprep.gp.loops import VECTOR_BYTES, apply_symbol
from evoprep.gp.primitives import VARIABLE
from evoprep.gp.programs import ARITY, MAX_LENGTH, Tree, new_trees
from evoprep.gp.vectors import LANES

BLOCK_ROWS = 256
_SLOT_BITS = 12
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

_STEP = np.dtype(
    [
        ("symbol", np.int64),
        ("inputs", np.int64),  # a variable's column, or three earlier steps in 16 bits each
        ("value", np.float64),
        ("stride", np.int64),  # zero if every row has the same result
    ],
    align=True,
)


class Tape(NamedTuple):
    size: np.ndarray  # one number: how many steps are recorded
    steps: np.ndarray
    values: np.ndarray  # each step's results on the current block
    slots: np.ndarray  # by hash, the step that last had it
    stack: np.ndarray


def new_tape(longest_tree: int = MAX_LENGTH) -> Tape:
    capacity = max(longest_tree, MAX_LENGTH) + 1
    # Rows a little longer than a block do not all fall on the same cache sets.
    values = aligned_empty((capacity, BLOCK_ROWS + LANES))
    slots, stack = np.zeros(2**_SLOT_BITS, np.int32), np.zeros(capacity + 3, np.int64)
    return Tape(np.ones(1, np.int64), np.zeros(capacity, _STEP), values, slots, stack)


def to_columns(X: np.ndarray, padding: float = 1.0) -> np.ndarray:
    """Lay a table out for the interpreter: one row per feature, padded to whole vectors."""
    rows, features = X.shape
    columns = aligned_empty((features, -(-rows // LANES) * LANES))
    columns[:, :rows] = X.T
    columns[:, rows:] = padding
    return columns


@hot
def rewind(tape: Tape) -> None:
    # Step zero stays empty, and stands for the arguments that a symbol does not have.
    tape.size[0] = 1


@hot
def has_room(tape: Tape, tree: Tree) -> bool:
    return tape.size[0] + tree[0].length <= len(tape.steps)


@hot
def record(tape: Tape, tree: Tree) -> int:
    """Add the branches of a tree that the tape lacks, and return the step of the whole."""
    steps, stack, size, top = tape.steps, tape.stack, tape.size[0], 2
    for position in range(int64(tree[0].length) - 1, -1, -1):
        node = tree[position]
        symbol, arity = int64(node.symbol), ARITY[node.symbol]
        a, b, c = (
            stack[top] * (arity > 0),
            stack[top - 1] * (arity > 1),
            stack[top - 2] * (arity > 2),
        )
        inputs = node.feature + (a | b << 16 | c << 32)
        bits = np.float64(node.value).view(np.uint64)
        key = (np.uint64(inputs << 8 | symbol) ^ bits) * _HASH_MULTIPLIER
        slot = key >> np.uint64(64 - _SLOT_BITS)
        index = int64(tape.slots[slot])
        step = steps[index]
        same = (step.symbol == symbol) & (step.inputs == inputs)
        if not (same & (np.float64(step.value).view(np.uint64) == bits) & (0 < index < size)):
            index = tape.slots[slot] = size
            size += 1
            step = steps[index]
            step.symbol, step.inputs, step.value = symbol, inputs, node.value
            step.stride = steps[a].stride | steps[b].stride | steps[c].stride
            step.stride |= VECTOR_BYTES * (symbol == VARIABLE)
        top += 1 - arity
        stack[top] = index
    tape.size[0] = size
    return stack[top]


@hot
def step_stream(tape: Tape, index: int) -> tuple[int, int]:
    address = int64(tape.values.ctypes.data) + index * tape.values.strides[0]
    return address, tape.steps[index].stride


@hot
def column_stream(columns: np.ndarray, feature: int, start: int) -> tuple[int, int]:
    address = int64(columns.ctypes.data) + feature * columns.strides[0] + start * 8
    return address, int64(VECTOR_BYTES)


@hot
def run_block(tape: Tape, columns: np.ndarray, start: int) -> int:
    """Compute every step on the block of rows from ``start``; return how many vectors that is."""
    vectors = min(BLOCK_ROWS, columns.shape[1] - start) // LANES
    for index in range(1, tape.size[0]):
        step = tape.steps[index]
        if step.symbol == VARIABLE:
            a = b = c = column_stream(columns, step.inputs, start)
        else:
            a = step_stream(tape, step.inputs & 0xFFFF)
            b = step_stream(tape, step.inputs >> 16 & 0xFFFF)
            c = step_stream(tape, step.inputs >> 32)
        count = vectors if step.stride else 1
        apply_symbol(step.symbol, step.value, count, step_stream(tape, index), a, b, c)
    return vectors


@compiled
def write_outputs(tape: Tape, trees: np.ndarray, columns: np.ndarray, outputs: np.ndarray) -> None:
    """Write each tree's values into its row of ``outputs``, which may leave out the padding."""
    results = np.empty(len(trees), np.int64)
    first = 0
    while first < len(trees):
        rewind(tape)
        end = first
        while end < len(trees) and has_room(tape, trees[end]):
            results[end] = record(tape, trees[end])
            end += 1
        for start in range(0, outputs.shape[1], BLOCK_ROWS):
            run_block(tape, columns, start)
            for tree in range(first, end):
                values, output = (
                    tape.values[results[tree]],
                    outputs[tree, start : start + BLOCK_ROWS],
                )
                if tape.steps[results[tree]].stride:
                    for row in range(len(output)):
                        output[row] = values[row]
                else:
                    for row in range(len(output)):
                        output[row] = values[0]
        first = end


def evaluate(trees: Sequence[Tree], X: np.ndarray) -> np.ndarray:
    """Return the values of trees on a table: one row per row, one column per tree."""
    padded = new_trees(len(trees), max(map(len, trees)))
    for row, tree in zip(padded, trees, strict=True):
        row[: len(tree)] = tree
    used = np.unique(padded["feature"])
    if used[0] < 0 or used[-1] >= X.shape[1]:
        raise ValueError(f"the formula uses a column that is not among the {X.shape[1]} given")
    padded["feature"] = np.searchsorted(used, padded["feature"])
    outputs = np.empty((len(trees), len(X)))
    write_outputs(new_tape(padded.shape[1]), padded, to_columns(X[:, used]), outputs)
    return outputs.T
