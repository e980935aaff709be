"""An additive model as a scorecard: points for each bin of each column, and the total's chance."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from evoprep.core.cells import spreadsheet_safe
from evoprep.core.errors import InputError
from evoprep.core.names import quote
from evoprep.models.explanation import Spread, levels
from evoprep.models.features import DATE_PARTS, UNSEEN, categories_of, first_day
from evoprep.models.model import Model
from evoprep.models.terms import just_above

_DOUBLING = 20  # So many points double the odds, as is usual in credit scoring.
_PER_LOG_ODDS = _DOUBLING / math.log(2)
_MOST_BINS, _MOST_POINTS = 15, 2**53
_NEGLIGIBLE = 0.2  # Two bins are joined if that adds less to the mean squared error, in points.
_FARTHEST = 9.0  # The table of totals ends at these log-odds, a chance of about 0.0001.
# These quantiles stand for the training rows. In the last 1%, most lie far from the extreme.
_TAIL = 0.01 * (1 - np.linspace(1, 0, 20, endpoint=False) ** 3)
_SHARES = np.concatenate([_TAIL, np.linspace(0.01, 0.99, 1961), 1 - _TAIL])
_DISCRETE = {"month": range(1, 13), "weekday": range(1, 8)}


class _Characteristic(NamedTuple):
    """The bins of a column, or of a part of a date, with what each adds to the total."""

    name: str
    bins: list[str]
    points: np.ndarray
    errors: np.ndarray  # The model's points differ from the bins' by these, wherever tried.
    usual_errors: np.ndarray  # These are for values spread like the middle 98% of training's.


def scorecard(model: Model) -> str:
    """Return the card as CSV: notes, each column's bins, and then the totals."""
    model.require_probabilities("scorecard")
    if len(model.classes) != 2:
        raise InputError(f"A scorecard needs two classes, and this model has {len(model.classes)}.")
    if joint := model.interactions:
        raise InputError(
            "A scorecard gives each column its own points, but the term "
            f"{quote(model.terms_['formula'][joint[0]])} joins several; "
            "train again with --additive (in Python, additive=True)."
        )
    card = [each for name in model.columns for each in _characteristics(model, name)]
    # Each column's lowest bin gets 0 points, and the table of totals holds the rest.
    [usual] = model.formula.decisions(np.nan_to_num([[each.fill for each in model.features]]), 2)
    if not (most := sum(np.ptp(each.points) for each in card)) < _MOST_POINTS:
        raise InputError("This model's weights are too large for whole points.")
    base = _scale(model) * usual + sum(each.points.min() for each in card)
    bins = [
        {"column": each.name, "bin": label, "points": int(points)}
        for each in card
        for label, points in zip(each.bins, each.points - each.points.min(), strict=True)
    ]
    notes = [{"column": "(note)", "bin": note} for note in _notes(model, card)]
    rows = [*notes, *bins, *_totals(model, base, int(most))]
    table = spreadsheet_safe(pd.DataFrame(rows, dtype=object)).astype({"points": "Int64"})
    return table.to_csv(index=False, lineterminator="\n")


def _points(model: Model, values: dict[int, np.ndarray]) -> np.ndarray:
    """Return the exact points that these values of features add to those of their usual ones."""
    part, rows = model.formula.part(values), max(map(len, values.values()), default=1)
    X = np.zeros((1 + rows, len(model.features)), order="F")
    X[:, part.used] = np.nan_to_num([model.features[at].fill for at in part.used])
    for at, column in values.items():
        X[1:, at] = column
    log_odds = part.decisions(X, 2)
    return _scale(model) * (log_odds[1:] - log_odds[0])


def _scale(model: Model) -> float:
    return _PER_LOG_ODDS if model.class_of_interest else -_PER_LOG_ODDS


def _characteristics(model: Model, name: str) -> Iterator[_Characteristic]:
    column, features = model.schema.columns[name], model.features
    own = [at for at in model.positions(name) if model.formula.terms_reading([at])]
    gaps = {at: np.ones(1) for at in own if features[at].kind == "gap"}
    empty = _points(model, gaps)
    if column.kind == "category":
        read = categories_of(features[at] for at in own)[name]
        texts = [text for text in column.categories if text in read or column.yes_no]
        cells = pd.Series([*texts, UNSEEN], dtype="category")
        exact = _points(model, {at: features[at].values(cells) for at in own})
        yield _rounded(name, [*texts, "(any other)"], exact, empty)
    elif len(gaps) == len(own):
        yield _rounded(name, ["(any value)"], np.zeros(1), empty)
    for at in (at for at in own if features[at].kind in ("number", *DATE_PARTS)):
        if values := _DISCRETE.get(features[at].kind, range(2 * column.yes_no)):
            exact = _points(model, {at: np.array(values)})
            yield _rounded(features[at].name, list(map(str, values)), exact, empty)
        else:
            yield _binned(model, at, empty)
        empty = np.zeros(1)  # An empty date counts once, with its first part.


def _rounded(name: str, bins: list[str], exact: np.ndarray, empty: np.ndarray) -> _Characteristic:
    exact = np.append(exact, empty)
    errors = exact - exact.round()
    return _Characteristic(name, [*bins, "(empty)"], exact.round(), errors, errors)


def _binned(model: Model, at: int, empty: np.ndarray) -> _Characteristic:
    """Cut a column finely at its knots and at round numbers, and then join the likest bins."""
    name, is_date = model.features[at].column, model.features[at].kind == "year"
    known, knots, is_whole = Spread.of(model, name)
    if name not in model.ranges and not (knots or is_date):
        raise InputError(f"This model does not hold the range of {quote(name)}; train it again.")
    shares = levels(len(known) - 3) if name in model.ranges else np.linspace(0, 1, len(known))
    sample = np.interp(_SHARES, shares, known)
    grid = (
        np.linspace(low, high, 11).round(-math.floor(math.log10((high - low) / 2)))
        for low, high in pairwise(np.unique(known))
    )
    # A bin starts at its edge, and ``shown`` has the number that its label gives for that.
    shown = {edge: edge for edge in np.concatenate([[], *grid]).tolist()}
    shown |= {float(just_above(knot)) if above else knot: knot for knot, above in knots.items()}
    edges = np.unique(np.ceil([*shown]) if is_whole else [*shown])
    edges = edges[(known[0] < edges) & (edges <= known[-1])]
    # The errors are largest on either side of an edge.
    sides = np.concatenate([edges, edges - 1 if is_whole else -just_above(-edges)])
    values = np.concatenate([sample.round() if is_whole else sample, sides])
    weights = np.repeat([1, 0.25], [len(sample), len(sides)])
    exact = _points(model, {at: values})
    while True:
        places = np.searchsorted(edges, values, "right")
        sizes = np.bincount(places, weights)
        means = np.bincount(places, weights * exact) / sizes
        costs = np.diff(means) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1]) / len(sample)
        if len(edges) < _MOST_BINS and (costs > _NEGLIGIBLE).all():
            break
        edges = np.delete(edges, costs.argmin())
    card = _rounded(name, _intervals(edges.tolist(), shown, is_date), means, empty)
    errors = np.append(exact - card.points[places], card.errors[-1])
    return card._replace(errors=errors, usual_errors=errors[len(_TAIL) : len(sample) - len(_TAIL)])


def _intervals(edges: list[float], shown: dict[float, float], is_date: bool) -> list[str]:
    text = "(-inf, "
    for edge in edges:
        number = (
            first_day(edge) if is_date else repr(shown.get(edge, edge) + 0.0).removesuffix(".0")
        )
        is_above = shown.get(edge, edge) < edge and not is_date
        text += f"{number}]\n({number}, " if is_above else f"{number})\n[{number}, "
    return f"{text}inf)".split("\n")


def _notes(model: Model, card: list[_Characteristic]) -> list[str]:
    typical = math.sqrt(sum(np.mean(each.usual_errors**2) for each in card))
    worst = max(sum((sign * each.errors).max() for each in card) for sign in (1, -1))
    # A change of the log-odds moves a chance most where that passes one half.
    usually, at_most = (100 * math.tanh(each / _PER_LOG_ODDS / 4) for each in (typical, worst))
    at_most = math.ceil(10 * at_most) / 10
    return [
        "Add the points of each column's bin, and look up the sum under (total) for the chance of "
        f"{quote(model.classes[model.class_of_interest])}. "
        f"Every {_DOUBLING} more points double its odds.",
        "A bin such as [2, 5) holds 2 but not 5. A code for gaps counts as (empty).",
        "Durations are in seconds, 5% is 0.05, and weekdays count from 1 for Monday.",
        f"For usual values, binning and rounding move the model's chance by about {usually:.1f} "
        "percentage points where it is near one half, and by less elsewhere. For the worst mix of "
        f"values within the training ranges, they move it by at most {at_most}.",
    ]


def _totals(model: Model, base: float, most: int) -> Iterator[dict[str, object]]:
    ends = np.array([-_FARTHEST, _FARTHEST]) * _PER_LOG_ODDS - base
    first, last = ends.round().clip(0, most).astype(int).tolist()
    wanted, cutoffs = model.class_of_interest, model.cutoffs or [1, 1]
    for total in range(first, last + 1):
        chance = (1 + math.tanh((base + total) / _PER_LOG_ODDS / 2)) / 2
        is_flagged = chance / cutoffs[wanted] > (1 - chance) / cutoffs[1 - wanted]
        beyond = " or fewer" * (total == first > 0) + " or more" * (total == last < most)
        label = model.classes[wanted if is_flagged else 1 - wanted]
        row = {"column": "(total)", "bin": f"{total}{beyond}", "points": total}
        yield row | {"chance": round(chance, 5), "prediction": label}
