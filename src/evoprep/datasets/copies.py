"""Copies of rows, told from rows that merely coincide.

Tables come as ``ranks``: a matrix with a row of whole numbers for each feature, and a last one for
the classes.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

# Copies make this many times the repeats that chance gives. A few repeats need the larger excess,
# since they may come from one crowded corner of the table, where the columns depend on each other.
_EXCESS, _EXCESS_OF_FEW, _FEW = 3, 10, 0.25
_BY_CHANCE = 1e-3
_MOST, _FEWEST_TOWERS = 2 / 3, 5
_MOST_CUTS = 32
_BLOCK = 100_000  # So many cells are hashed at a time.
_CORRELATED_ROWS, _SAME_MEASURE = 200, 0.98
_FEWEST_KINDS = 20  # A table with fewer different rows is a list of cases, and not a sample.


def row_hashes(ranks: np.ndarray, columns: range | None = None) -> np.ndarray:
    """Hash each row's cells in these columns. The hashes of two sets of columns add up."""
    hashes = np.zeros(ranks.shape[1], np.uint64)
    positions = np.arange(len(ranks)) if columns is None else np.array(columns)
    for block in np.array_split(positions, 1 + len(positions) * len(hashes) // _BLOCK):
        cells = ranks[block] + ((block[:, None] + 1) << 32)
        hashes += pd.util.hash_array(cells.ravel()).reshape(cells.shape).sum(axis=0)
    return hashes


def find_copies(ranks: np.ndarray, sources: np.ndarray | None = None) -> np.ndarray | None:
    """Number the rows so that copies share a number, or return None if there are no copies.

    With ``sources``, such as each row's subject or file, only repeats between two of them count.
    """
    _, firsts, kinds = np.unique(row_hashes(ranks), return_index=True, return_inverse=True)
    counted = kinds if sources is None else kinds[~pd.DataFrame([kinds, sources]).T.duplicated()]
    sizes = np.bincount(counted)
    if sizes.max() == 1 or len(sizes) < _FEWEST_KINDS:
        return None
    # One or two rows that outnumber all others by far are defaults, such as rows of zeros.
    is_default = sizes > max(len(kinds) / 20, 10 * np.sort(sizes)[-3])
    is_repeated = (sizes > 1) & ~is_default
    # Where few rows are possible all of them repeat, but never each an even number of times.
    is_multiplied = sources is None and np.gcd.reduce(sizes) > 1
    distinct = ranks[:, firsts]
    if not is_multiplied and (
        _is_one_measure(distinct[:-1]) or _may_coincide(distinct, sizes, is_repeated, ~is_default)
    ):
        return None
    alone = is_default[kinds]
    kinds[alone] = len(sizes) + np.arange(alone.sum())
    return kinds


def _is_one_measure(ranks: np.ndarray) -> bool:
    """Say whether all columns rise and fall together, so that rows can have no near misses."""
    values = ranks[:, :_CORRELATED_ROWS].astype(float)
    values = values[np.ptp(values, axis=1) > 0]
    values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    return bool((np.abs((values * values[:1]).mean(axis=1)) > _SAME_MEASURE).all())


def _may_coincide(
    ranks: np.ndarray, sizes: np.ndarray, is_repeated: np.ndarray, counts: np.ndarray
) -> bool:
    """Judge by near misses. ``ranks`` has each different row once, and it occurs ``sizes`` times.

    Where rows coincide, many more agree in one part of the columns and differ in the rest. Their
    number tells how often both parts would agree by chance, whatever the dependence within a
    part. Dependence between the parts makes that too low, so the highest estimate counts.
    """
    repeated, whole = sizes[is_repeated], row_hashes(ranks)
    most, sets, rows = np.zeros(len(sizes)), 0.0, 0.0
    for part in _parts(ranks):
        first, second = (_sharing(hashes, sizes) for hashes in (part, whole - part))
        expected = first * second / np.maximum(sizes.sum() - sizes - first - second, 1)
        most, chances = np.maximum(most, expected), np.minimum(expected, 1) * counts
        sets, rows = max(sets, chances.sum() / 2), max(rows, (sizes * chances).sum())
    excess = _EXCESS_OF_FEW if repeated.sum() < _FEW * sizes.sum() else _EXCESS
    are_many = repeated.sum() >= excess * rows
    # This is the Poisson chance of so many repeats or more.
    if are_many and special.gammainc(len(repeated), sets) < _BY_CHANCE:
        return False
    # Oversampling shows even where many rows coincide: most rows of one class far outnumber
    # their near misses.
    towers, classes = is_repeated & (sizes > _EXCESS * (most + 1)), ranks[-1] + 1
    is_oversampled = np.bincount(classes, sizes * towers) > _MOST * np.bincount(classes, sizes)
    return np.sum(towers & is_oversampled[classes]) < _FEWEST_TOWERS


def _parts(ranks: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the hashes of single columns, and of all columns up to each of those."""
    leading, start = np.zeros(ranks.shape[1], np.uint64), 0
    for end in np.unique(np.linspace(1, len(ranks), _MOST_CUTS).astype(int)).tolist():
        leading, start = leading + row_hashes(ranks, range(start, end)), end
        yield row_hashes(ranks, range(end - 1, end))
        yield leading


def _sharing(hashes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Count, for each different row, the rows unlike it that share its hash."""
    codes = pd.factorize(hashes)[0]
    return np.bincount(codes, sizes)[codes] - sizes
