"""The default search: each dimension is a short sum of columns and of ``GPClassifier``'s terms."""

from collections.abc import Iterator

import numpy as np

from evoprep.datasets.dataset import Dataset
from evoprep.estimators.classifier.constraints import Constraints
from evoprep.estimators.classifier.modern.features import Feature, column_feature
from evoprep.estimators.classifier.modern.scan import highest
from evoprep.estimators.classifier.modern.softmax import (
    Task,
    fit_softmax,
    labelled,
    standardize,
    with_intercept,
)
from evoprep.estimators.classifier.modern.teacher import synthetic_rows
from evoprep.estimators.classifier.modern.writing import formula_model, shortest
from evoprep.estimators.projection.low_rank import sparse_loadings
from evoprep.gp.programs import Tree, combine, constant
from evoprep.models.formula import FormulaModel, positions_read
from evoprep.models.links import Planes
from evoprep.models.plain import with_numpy

_MOST_TERMS = 10  # A dimension has no more, unless its length is given in nodes.
_MOST_ROWS, _MOST_COLUMNS, _SYNTHETIC_ROWS = 5000, 100, 1000
_CROWDED = 0.25  # If this share of the rows tie in a dimension, one more term parts them.
# That term's deviation is this many log-odds, or this share of the dimension's if that is more.
_SPREAD, _SPREAD_SHARE = 0.25, 0.08


class Projector:
    """It holds a table's rows, followed by synthetic ones that the teacher has labelled."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray,
        teacher: FormulaModel,
        constraints: Constraints,
        seed: int,
    ) -> None:
        rows = Dataset("inner", None, y).sample(_MOST_ROWS, seed, rare=True, least=1)
        # A sample favours the rare classes, and its weights undo that.
        weights = (weights * (np.bincount(y) / np.bincount(y[rows]))[y])[rows]
        X, weights, self.real = X[rows], weights / weights.mean(), slice(len(rows))
        targets = labelled(y[rows], y.max() + 1, weights).targets
        standardize(classes := targets.copy())
        self.classes, self.terms = classes * weights, teacher.terms

        # Of a wide table, only the teacher's columns and the most telling others are kept.
        standardize(scaled := X.T / np.abs(X).max(axis=0).clip(1e-300)[:, None])
        telling = map(int, highest(self._merits(scaled), _MOST_COLUMNS))
        self.read = sorted({*positions_read(self.terms), *telling})
        columns = (column_feature(at, X[:, at], len(X), constraints) for at in self.read)
        self.columns, X = [column for column in columns if column], X[:, self.read]

        sources = np.unique(constraints.owners[self.read], return_inverse=True)[1]
        inliers, rng = scaled[self.read].clip(-3, 3), np.random.default_rng(seed)
        mixed = synthetic_rows(X, inliers, weights, sources, _SYNTHETIC_ROWS, rng)
        chances = teacher.on(self.read).probabilities(mixed).T[-len(targets) :]
        self.X = np.vstack([X, mixed])
        self.task = Task(np.hstack([targets, chances]), np.append(weights, np.ones(len(mixed))))

    def project(self, size: int, max_length: int | None) -> FormulaModel:
        """Return ``size`` dimensions, with the planes that classify in them."""
        trees = self._dimensions(size, max_length) if self.columns else []
        trees += [constant(0)] * (size - len(trees))  # The table holds no more.
        values = self._values(trees)
        centres, scales = standardize(values[:, self.real].copy())
        link = Planes(centres, 1 / scales)
        planes = fit_softmax(with_intercept(link.standardized(values.T).T), self.task).coefficients
        # Planes have the intercept last, and a row for class 0 also if there are only two.
        planes = np.pad(np.roll(planes, -1, axis=1), [(int(len(planes) == 1), 0), (0, 0)])
        return FormulaModel(trees, planes.astype(np.float32), link)

    def _dimensions(self, size: int, max_length: int | None) -> list[Tree]:
        """Return up to ``size`` sums. A constant centres each, and takes one of its nodes."""
        most = max(max_length - 1, 2) if max_length else _MOST_TERMS
        # A clipped column takes seven nodes of a sum, so a shorter sum gets it as it is.
        plain = [_bounded(column) if most >= 7 else column.tree for column in self.columns]
        # A term that only clips a column at its extremes gives way to the column, which is shorter.
        terms = [*self.terms, *plain]
        terms = [*dict(zip(map(bytes, self._values(terms)), terms, strict=True)).values()]
        n_fitted = len(terms)
        terms += _bent(self.columns, size) if len(plain) <= size else ()
        # In a sum, a term also has a weight and a plus sign.
        nodes = np.array([2 if len(term) == 1 else len(term) + 3 for term in terms])
        sizes = nodes if max_length else np.ones(len(terms))
        means, scales = standardize(design := self._values(terms))
        design *= (sizes <= most)[:, None]
        families = np.array([positions_read([term])[0] for term in terms[:n_fitted]])
        found = sparse_loadings(design[:n_fitted], self.task, size, sizes, most, families)
        loadings = np.pad(found, [(0, size - len(found)), (0, len(terms) - n_fitted)])
        self._spread(loadings, design[:, self.real], sizes, most)
        means *= not max_length or max_length > 2  # Fewer nodes leave no room for the constant.
        trees: list[Tree] = []
        for row in filter(np.any, loadings):
            at = highest(np.abs(row), int(np.count_nonzero(row)))
            units = means[at], scales[at], scales[at] / 5  # Rounding costs 0.01 log-odds a term.
            weights = np.append(0, row[at])[None]
            trees += formula_model([terms[i] for i in at], weights, *units).trees
        return trees

    def _spread(
        self, loadings: np.ndarray, design: np.ndarray, sizes: np.ndarray, most: int
    ) -> None:
        """Give one more term to each dimension that is empty, or in which many rows tie.

        It is the term that best parts those rows and tells the classes apart. For an empty
        dimension, only what a term adds to the other dimensions counts.
        """
        standardize(design := design.copy())
        for row in sorted(loadings, key=np.any):
            if (crowd := _commonest(values := row @ design)).mean() <= _CROWDED:
                continue
            basis = np.linalg.qr((loadings[loadings.any(axis=1)] @ design).T)[0]
            rest = design if row.any() else design - design @ basis @ basis.T
            untied = np.array([1 - _commonest(term[crowd]).mean() for term in design])
            merits = untied**4 * (rest**2).mean(axis=1) * (1 + self._merits(rest))
            merits *= (row == 0) & (sizes + sizes @ (row != 0) <= most)
            if merits[at := merits.argmax()] > 1e-12:
                weight = max(_SPREAD, _SPREAD_SHARE * values.std())
                row[at] = np.copysign(weight, values @ design[at])

    def _merits(self, values: np.ndarray) -> np.ndarray:
        """Tell how far each row of values differs between classes. Chance gives 1 a class."""
        return ((values @ self.classes.T) ** 2).sum(axis=1) / values.shape[1]

    def _values(self, trees: list[Tree]) -> np.ndarray:
        narrowed = FormulaModel.of(trees).on(self.read).terms
        return np.nan_to_num(with_numpy(narrowed, self.X).T, posinf=0, neginf=0)


def _commonest(values: np.ndarray) -> np.ndarray:
    """Tell which rows have the commonest value."""
    levels, counts = np.unique(values := values.round(9), return_counts=True)
    return values == levels[counts.argmax()]


def _at(column: Feature, place: float) -> Tree:
    return constant(shortest(column.origin + column.unit * place, column.unit / 200))


def _bounded(column: Feature) -> Tree:
    """Clip a column whose outliers would squeeze the other rows into a corner of a plot."""
    if np.ptp(column.values) <= 2:
        return column.tree
    return combine("clip", column.tree, _at(column, 0), _at(column, 1))


def _bent(columns: list[Feature], count: int) -> Iterator[Tree]:
    """Yield distances from some of each column's values, for a table with too few columns."""
    for column in columns:
        for place in np.quantile(column.clipped, np.arange(1, count) / count):
            yield combine("abs", combine("sub", _bounded(column), _at(column, place)))
