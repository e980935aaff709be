"""Whether two runs' scores on one table differ by more than runs do."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from evoprep.experiment.contrast import Contrast, Splits

# Each score of each file is tested at this fraction of 5%. A run has about twenty of them, so one
# that differs by chance alone fails about once in a hundred times.
_STRICTNESS = 100
_DECIMALS = 7  # Gaps that are equal but for the rounding of their scores must count as equal.
_LEAST_SPREAD = 0.01  # A few runs may agree exactly, although the next would not.
_FEWEST_UNITS = 5  # Fewer gaps can agree closely by luck, so their own spread says nothing.


def differences(
    pairs: pd.DataFrame, tables: Sequence[str], methods: Sequence[str], same_seed: bool
) -> Iterator[tuple[dict[str, str], float]]:
    """Yield the keys and the mean gap of each table, or else method on it, that clearly differs.

    ``pairs`` has the columns that ``tables`` and ``methods`` name, the two scores ``ours`` and
    ``stored``, and the ``unit`` that each row was drawn in, such as its split.
    """
    pairs = pairs.assign(gap=pairs["ours"] - pairs["stored"])
    tests, cells = (_STRICTNESS * pairs.groupby([*tables, *by]).ngroups for by in ([], methods))
    for table, rows in pairs.groupby(list(tables), sort=False):
        if not rows["gap"].any():
            continue
        keys = dict(zip(tables, map(str, table), strict=True))
        by_method = rows.groupby(list(methods))
        spread = by_method[["ours", "stored"]].var().mean().max() ** 0.5
        if _is_consistent(rows, same_seed, tests) or _is_beyond(spread, rows, tests):
            yield keys, rows["gap"].mean()
            continue
        for method, own in by_method:
            if _is_consistent(own, same_seed, cells):
                yield keys | dict(zip(methods, map(str, method), strict=True)), own["gap"].mean()


def _is_consistent(rows: pd.DataFrame, same_seed: bool, tests: int) -> bool:
    """Tell whether the gaps lie clearly to one side of zero, judged by their own spread."""
    if len(rows) < _FEWEST_UNITS:
        return False
    # With one seed the runs share their splits, so each row's gap is a draw of its own.
    gaps = (rows["gap"] if same_seed else rows.groupby("unit")["gap"].mean()).round(_DECIMALS)
    return len(gaps) >= _FEWEST_UNITS and Contrast(gaps, comparisons=tests).is_clear


def _is_beyond(spread: float, rows: pd.DataFrame, tests: int) -> bool:
    """Judge the gaps by the spread of all the table's runs, which a few units cannot show."""
    if math.isnan(spread):
        return False
    known = Splits(1, spread=math.sqrt(2) * max(spread, _LEAST_SPREAD))
    return Contrast(rows.groupby("unit")["gap"].mean(), over=known, comparisons=tests).is_clear
