"""What each column adds to a row's scores, and which values a model has never met."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from evoprep.core.names import count, quote
from evoprep.models.features import Feature
from evoprep.models.formula import FormulaModel, positions_read

RANGE_LEVELS = (0, 0.01, 0.99, 1)
_FEWEST_ROWS = 20  # With fewer rows, only single values are judged, not the column as a whole.


def contributions(
    model: FormulaModel, features: Sequence[Feature], X: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each column with how far it moves the classes' scores from those at its usual value.

    That value is the median, or the commonest category. Each row's changes add up to zero.
    """
    reads = [positions_read([term]) for term in model.terms]
    owned: dict[str, set[int]] = {}
    for position, feature in enumerate(features):
        owned.setdefault(feature.column, set()).add(position)
    X = np.array(X, order="F")
    for column, own in owned.items():
        if terms := [at for at, used in enumerate(reads) if not own.isdisjoint(used)]:
            part = FormulaModel([model.terms[at] for at in terms], model.weights[:, [*terms, -1]])
            positions = sorted(own)
            actual, cells = part.scores(X), X[:, positions]
            X[:, positions] = [features[position].fill for position in positions]
            change = actual - part.scores(X)
            X[:, positions] = cells
            yield column, change - change.mean(axis=1, keepdims=True)


def beyond_training(
    values: Mapping[str, np.ndarray], ranges: Mapping[str, Sequence[float]]
) -> Iterator[str]:
    """Warn of columns that lie far outside their ``RANGE_LEVELS`` quantiles in training."""
    for name in filter(values.__contains__, ranges):
        least, low, high, most = ranges[name]
        cells = pd.Series(values[name]).dropna()
        reach = (most - least) / 2
        far = cells[(cells < least - reach) | (cells > most + reach)]
        if len(cells) >= _FEWEST_ROWS and not cells.between(low, high).mean() > 0.5:
            far = cells[~cells.between(low, high)]
        if len(far):
            yield (
                f"{quote(name)} is far outside its training range ({least:g} to {most:g}) in "
                f"{len(far):,} of {count(len(values[name]), 'row')}, such as {far.iloc[0]:g}. "
                "Check its unit before you trust those predictions."
            )
