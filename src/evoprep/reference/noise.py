"""Whether two runs' scores on one table differ by more than runs do."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from evoprep.experiment.contrast import Contrast, Splits

# A run that differs by chance alone fails once in this many times the usual 20.
_STRICTNESS = 5
_LEAST_SPREAD = 0.01  # A few runs may agree exactly, although the next would not.
_FEWEST_REPEATS = 5  # With fewer, one method's test could not show anything.


def differences(
    pairs: pd.DataFrame, tables: Sequence[str], methods: Sequence[str], same_seed: bool
) -> Iterator[tuple[dict[str, str], float]]:
    """Yield the keys and the mean gap of each table, or else method on it, that clearly differs.

    ``pairs`` has the columns that ``tables`` and ``methods`` name, the two scores ``ours`` and
    ``stored``, and the ``unit`` that each row was drawn in, such as its split.
    """
    pairs = pairs.assign(gap=pairs["ours"] - pairs["stored"])
    tests = _STRICTNESS * pairs.groupby([*tables, *methods]).ngroups
    for table, rows in pairs.groupby(list(tables), sort=False):
        if not rows["gap"].any():
            continue
        keys = dict(zip(tables, map(str, table), strict=True))
        by_method, by_unit = rows.groupby(list(methods)), rows.groupby("unit")["gap"].mean()
        spread = by_method[["ours", "stored"]].var().mean().max() ** 0.5
        # With one seed the runs share their splits, so each row's gap is a draw of its own.
        contrasts = [Contrast(rows["gap"] if same_seed else by_unit, comparisons=tests)]
        if not math.isnan(spread):
            # A few units cannot show their own spread, but the table's other methods can.
            known = Splits(1, spread=math.sqrt(2) * max(spread, _LEAST_SPREAD))
            contrasts.append(Contrast(by_unit, over=known, comparisons=tests))
        if any(map(_is_clear, contrasts)):
            yield keys, rows["gap"].mean()
            continue
        for method, own in by_method:
            if len(own) >= _FEWEST_REPEATS and own["gap"].any():
                gaps = own["gap"] if same_seed else own.groupby("unit")["gap"].mean()
                if _is_clear(Contrast(gaps, comparisons=tests)):
                    yield keys | dict(zip(methods, map(str, method), strict=True)), gaps.mean()


def _is_clear(contrast: Contrast) -> bool:
    return contrast.outcome in ("better", "worse")
