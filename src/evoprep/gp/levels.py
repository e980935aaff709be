"""Running a tape on a table whose columns repeat their values, such as ages, counts and scores.

Most branches read one column. Those are computed once for each of its distinct values, its
levels, and are spread over the rows only where they meet another column.
"""

from typing import NamedTuple

import numpy as np

from evoprep.core.jit import aligned_empty, hot, int64
from evoprep.core.scalars import choose
from evoprep.gp.interpreter import (
    BLOCK_ROWS,
    NOTHING,
    ROWS,
    Tape,
    column_stream,
    inputs_of,
    step_stream,
    to_columns,
)
from evoprep.gp.loops import run_kernel, take
from evoprep.gp.primitives import VARIABLE
from evoprep.gp.vectors import WIDE

_ROWS_PER_LEVEL = 3  # With fewer rows for each level, spreading costs more than it saves.
_LEVELS = ROWS + 1  # This is the domain of the first column's levels. The other columns' follow.


class Table(NamedTuple):
    # As ``to_columns`` lays them out, but a column with levels starts with them.
    columns: np.ndarray
    codes: np.ndarray  # They give each row's level, in the columns that have levels.
    domains: np.ndarray  # They say whether each column has values for rows or for levels.
    vectors: np.ndarray  # They count the wide vectors that hold each domain's values.


def new_table(X: np.ndarray) -> Table:
    columns = to_columns(X)
    codes, domains = aligned_empty(columns.shape, np.uint8), np.full(len(columns), ROWS)
    vectors = np.ones(_LEVELS + len(columns), np.int64)
    most = min(BLOCK_ROWS, len(X) // _ROWS_PER_LEVEL)
    # Values are compared by their bits, since 1 / x tells the two zeros apart.
    # The first rows rule out most columns.
    bits = columns.view(np.int64)
    changes = np.count_nonzero(np.diff(np.sort(bits[:, : 4 * BLOCK_ROWS])), axis=1)
    for column in np.flatnonzero(changes < most):
        levels = np.unique(bits[column])
        if len(levels) <= most:
            codes[column] = np.searchsorted(levels, bits[column])
            bits[column, : len(levels)] = levels
            domains[column], vectors[_LEVELS + column] = _LEVELS + column, -(-len(levels) // WIDE)
    return Table(columns, codes, domains, vectors)


@hot
def _shared(a: int, b: int) -> int:
    """Return the domain of a function of values on these two."""
    return choose((a == b) | (min(a, b) == NOTHING), max(a, b), ROWS)


@hot
def on_rows(tape: Tape, table: Table, index: int, start: int, rows: int) -> tuple[int, int]:
    """Return a step's values on the block of rows from ``start``."""
    step, stream = tape.steps[index], step_stream(tape, index)
    if step.domain < _LEVELS:
        return stream
    spread = column_stream(tape.spread, index, int64(0))
    if step.spread_from != start:
        step.spread_from = start
        codes = int64(table.codes[step.domain - _LEVELS].ctypes.data) + start
        take(rows, stream[0], codes, spread[0])
    return spread


@hot
def run_block(tape: Tape, table: Table, start: int, first: bool) -> int:
    """Compute the steps for the block of rows from ``start``; return how many rows that is.

    Those that do not depend on the block are computed only if it is the ``first``.
    """
    steps, rows = tape.steps, min(BLOCK_ROWS, table.columns.shape[1] - start)
    for index in range(1, tape.size[0]):
        step = steps[index]
        if not (first or step.domain == ROWS):
            continue
        step.spread_from = -1
        if step.code & 0xFF == VARIABLE:
            step.domain = table.domains[step.code >> 8]
            a = b = c = column_stream(table.columns, step.code >> 8, start * (step.domain == ROWS))
        else:
            i, j, k = inputs_of(step.code)
            step.domain = _shared(_shared(steps[i].domain, steps[j].domain), steps[k].domain)
            a, b, c = step_stream(tape, i), step_stream(tape, j), step_stream(tape, k)
            if (step.domain == ROWS) & (j > 0):
                a = on_rows(tape, table, i, start, rows)
                b = on_rows(tape, table, j, start, rows)
                c = on_rows(tape, table, k, start, rows)
        vectors = choose(step.domain == ROWS, rows // WIDE, table.vectors[step.domain])
        result = step_stream(tape, index)[0]
        run_kernel(tape.kernels[step.code & 0xFF], step.value, vectors, result, a, b, c)
    return rows
