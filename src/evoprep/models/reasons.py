"""True reasons: the values of a row that other values of their columns would improve on.

A column's strength is how far its best other value would lower the log-odds of the row's predicted
class. The same arithmetic finds it on arrays and writes it into the exports.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from evoprep.gp.primitives import CONSTANT, VARIABLE
from evoprep.gp.programs import Tree, combine, constant
from evoprep.models.explanation import Spread
from evoprep.models.features import DAYS_PER_YEAR, UNSEEN
from evoprep.models.formula import positions_read
from evoprep.models.links import LARGEST_SCORE
from evoprep.models.plain import FUNCTIONS, evaluate
from evoprep.models.reason_texts import reason_table
from evoprep.models.terms import just_above, split

if TYPE_CHECKING:
    from evoprep.models.model import Model

# Each column's strength is lessened by this much more than that of the column before. So rounding
# errors neither make a reason nor order equals, such as the two factors of a product.
_TIE = 1e-9
_STRONGEST = 1e4  # Up to this strength, floats can tell a tie's columns apart.
_DIRECTIONS = 4096
_GRID = 32  # So many values are tried, at least, in a factor that mixes columns.
_BLOCK_ROWS = 20_000

_FUNCTIONS: dict[str, Any] = FUNCTIONS | {
    **{"plain exp": np.exp, "plain log": np.log, "max": np.maximum, "clip": np.clip},
    "finite": lambda value, other: np.where(np.isfinite(value), value, other),
}

# For each term that reads a column, a trial has what that term is at another value of the column.
# That is a number, times a tree if the term reads other columns too.
Trial = dict[int, tuple[float, Tree | None]]


class Arithmetic:
    """The primitives, on floats and on whatever else a subclass computes with.

    There are three more: "finite" is its first operand if that is finite and else its second, and
    "plain exp" and "plain log" serve where neither can fail.
    """

    def apply(self, name: str, *operands: Any) -> Any:
        raise NotImplementedError

    def tree(self, tree: Tree) -> Any:
        raise NotImplementedError

    def named(self, value: Any, title: str | None = None) -> Any:
        return value

    def total(self, values: Sequence[Any]) -> Any:
        return reduce(partial(self.apply, "add"), values or [0.0])

    def times(self, factor: float, value: Any) -> Any:
        return value if factor == 1 else self.apply("mul", factor, value)

    def weighted_sum(self, terms: Mapping[int, Any], weights: Any, rest: float) -> Any:
        parts = [self.times(weights[at], value) for at, value in terms.items() if weights[at]]
        return self.total([*parts, *[rest] * bool(rest)])

    def or_zero(self, value: Any) -> Any:
        return self.apply("finite", value, 0.0)

    def exp(self, value: Any) -> Any:
        """Return a power of e, within bounds that keep sums and quotients of such finite."""
        return self.apply("plain exp", self.apply("clip", value, -300.0, 300.0))

    def largest(self, values: Sequence[Any]) -> Any:
        """Compare in pairs, since each round takes a further table in SQL."""
        if half := len(values) // 2:
            return self.apply("max", self.largest(values[:half]), self.largest(values[half:]))
        return values[0]


class _Arrays(Arithmetic):
    def __init__(self, trees: list[Tree], X: np.ndarray) -> None:
        self._values = dict(zip(map(id, trees), evaluate(trees, X).T, strict=True))

    def apply(self, name: str, *operands: Any) -> Any:
        return _FUNCTIONS[name](*operands)

    def tree(self, tree: Tree) -> np.ndarray:
        return self._values[id(tree)]


def find_reasons(model: "Model", cells: Mapping[str, Any], X: np.ndarray) -> pd.DataFrame:
    """Return the reasons of rows, given their cells and their features."""
    formula, predicted = model.formula, model.codes(X)
    tried = {name: trials(model, name) for name in model.columns}
    rests = [rest for each in tried.values() for trial in each for _, rest in trial.values()]
    trees = list({id(t): t for t in [*formula.terms, *rests] if t is not None}.values())
    table = np.empty((len(X), len(tried)), order="F")
    for start in range(0, len(X), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        arrays = _Arrays(trees, X[rows])
        terms = dict(enumerate(map(arrays.tree, formula.terms)))
        with np.errstate(all="ignore"):
            sums = [arrays.weighted_sum(terms, row, row[-1]) for row in formula.weights]
            found = strengths(arrays, formula.weights, tried, terms, sums, predicted[rows])
            for column, strength in zip(table.T, found, strict=True):
                column[rows] = strength
    return reason_table(table, cells, np.isin(predicted, model.flagged))


def strengths(
    on: Arithmetic,
    weights: np.ndarray,
    tried: Mapping[str, list[Trial]],
    terms: Mapping[int, Any],
    sums: Sequence[Any],
    predicted: Any,
) -> Iterator[Any]:
    """Yield each column's strength, from the terms, their weighted sums and the class's code."""
    do, rows, harm = on.apply, weights.tolist(), _harm(on, sums, predicted)
    # This is undefined where a score is undefined or infinite, so that such a row has no reasons.
    zero = on.named(do("mul", 0.0, on.total(sums)), "zero if defined")

    def change(trial: Trial, row: list[float]) -> Any:
        rests = {at: on.named(on.tree(rest)) for at, (_, rest) in trial.items() if rest is not None}
        fixed = sum(row[at] * number for at, (number, _) in trial.items() if at not in rests)
        other = on.weighted_sum(rests, {at: row[at] * trial[at][0] for at in rests}, fixed)
        own = on.named(on.weighted_sum({at: terms[at] for at in trial}, row, 0.0))
        return on.named(on.or_zero(do("sub", other, own)))

    for place, each in enumerate(tried.values(), start=1):
        worst = on.largest([harm([change(trial, row) for row in rows]) for trial in each])
        strength = do("sub", do("min", worst, _STRONGEST), place * _TIE)
        yield on.or_zero(do("add", strength, zero))


def _harm(on: Arithmetic, sums: Sequence[Any], predicted: Any) -> Callable[[list[Any]], Any]:
    """Return a function from changes of the scores to the fall of the predicted log-odds."""
    do = on.apply
    if len(sums) == 1:
        is_second = on.named(do("gt", predicted, 0.0), "is second class")
        return lambda changes: do("if", is_second, do("mul", -1.0, *changes), *changes)
    distances = (do("abs", do("sub", predicted, code)) for code in range(len(sums)))
    tests = [on.named(do("lt", distance, 0.5)) for distance in distances]
    rivals = [on.named(do("if", t, -LARGEST_SCORE, s)) for t, s in zip(tests, sums, strict=True)]
    top = on.named(on.largest(rivals), "top rival")
    leads = [on.named(do("sub", rival, top)) for rival in rivals]

    def against(changes: list[Any]) -> Any:
        parts = [do("if", test, change, 0.0) for test, change in zip(tests, changes, strict=True)]
        own = on.named(on.total(parts))
        moved = (do("sub", do("add", *pair), own) for pair in zip(leads, changes, strict=True))
        return do("plain log", on.total(list(map(on.exp, moved))))

    before = on.named(against([0.0] * len(sums)), "log odds of the rivals")
    return lambda changes: do("sub", against(changes), before)


def trials(model: "Model", name: str) -> list[Trial]:
    """Return a trial for each of a column's values that could be the best for some row.

    The scores are linear in the factors that read only this column, and a class's log-odds are
    concave in the scores. So only the corners of those factors' values need to be tried.
    """
    own, cells = model.positions(name), _values(model, name)
    X = np.zeros((len(cells), len(model.features)), order="F")
    X[:, own] = np.column_stack([model.features[at].values(cells) for at in own])
    numbers, rests = {}, {}
    for at in model.formula.terms_reading(own):
        factors: dict[bool, list[Tree]] = {True: [], False: []}
        for factor in split(model.formula.terms[at], "mul"):
            factors[{*positions_read([factor])} <= {*own}].append(factor)
        numbers[at] = evaluate([_product(factors[True])], X)[:, 0]
        if factors[False]:
            rests[at] = _product(factors[False])
    alone = [at for at in numbers if at not in rests]
    sums = (
        np.reshape([numbers[at] for at in alone], (-1, len(X))).T @ model.formula.weights.T[alone]
    )
    # A factor such as a ratio mixes the column with others, and may be at its best anywhere.
    mixed = sorted({*positions_read(rests.values())} & {*own})
    points = np.column_stack([sums, *(numbers[at] for at in rests), X[:, mixed]])
    return [
        {
            at: (float(each[row]), _at(rests[at], mixed, X[row]) if at in rests else None)
            for at, each in numbers.items()
        }
        for row in _corners(points, _GRID * bool(mixed))
    ] or [{}]


def _product(factors: list[Tree]) -> Tree:
    return reduce(partial(combine, "mul"), factors or [constant(1)])


def _at(tree: Tree, positions: list[int], row: np.ndarray) -> Tree:
    """Put a row's values in the place of the features at these positions."""
    if (fixed := (tree["symbol"] == VARIABLE) & np.isin(tree["feature"], positions)).any():
        tree = tree.copy()
        tree["value"][fixed] *= row[tree["feature"][fixed]]
        tree["symbol"][fixed] = CONSTANT
    return tree


def _corners(points: np.ndarray, more: int) -> list[int]:
    """Return the rows that lie farthest in some of many directions, and up to so many more."""
    rows = np.unique(points, axis=0, return_index=True)[1]
    rows = np.sort(rows[np.isfinite(points[rows]).all(axis=1)])
    if len(rows) <= max(more, 2):
        return rows.tolist()
    # Stretching the points equally in all directions makes every corner sharp enough to be hit.
    scaled = (points[rows] - points[rows[0]]) / np.maximum(np.ptp(points[rows], axis=0), 1e-300)
    axes, sizes, _ = np.linalg.svd(scaled - scaled.mean(axis=0), full_matrices=False)
    axes = axes[:, sizes > 1e-9 * sizes[0]]
    directions = np.random.default_rng(0).normal(size=(_DIRECTIONS, axes.shape[1]))
    farthest = [(block @ axes.T).argmax(axis=1) for block in np.split(directions, 16)]
    return rows[np.union1d(farthest, np.linspace(0, len(rows) - 1, more).astype(int))].tolist()


def _values(model: "Model", name: str) -> Any:
    """Return cells that cover a column's training values, with a gap if the model reads gaps."""
    column, own = model.schema.columns[name], model.positions(name)
    gap = [None] * bool(
        model.formula.terms_reading(at for at in own if model.features[at].kind == "gap")
    )
    if column.kind == "category":
        left_out = [UNSEEN] * (not column.complete)
        return pd.Series([*column.categories, *left_out, *gap], dtype="category")
    spread = Spread.of(model, name)
    known, bends = spread.values, np.array([*spread.knots])
    bends = np.concatenate([bends, just_above(bends), -just_above(-bends)])
    if column.kind == "date":
        # Within a year of each end and knot, every month meets every weekday.
        days, bends = (np.round((each - 1970) * DAYS_PER_YEAR) for each in (known, bends))
        near = np.add.outer([days[0], days[-1], *bends], np.arange(-366, 367))
        days = np.union1d(days, near.clip(days[0], days[-1]))
        return pd.Series(np.array([*days.astype(int).tolist(), *gap], "M8[D]").astype("M8[s]"))
    if spread.is_whole:
        bends = np.concatenate([np.floor(bends), np.ceil(bends)])
    return np.array([*np.union1d(known, bends.clip(known[0], known[-1])), *gap], float)
