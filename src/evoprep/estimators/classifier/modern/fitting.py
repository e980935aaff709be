"""The modern preset's steps in order: distil, search for terms, shorten, write."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from evoprep.estimators.classifier.modern.categories import CategorySets
from evoprep.estimators.classifier.modern.distillation import training_set
from evoprep.estimators.classifier.modern.evolution import Budget, Evolution
from evoprep.estimators.classifier.modern.scan import highest
from evoprep.estimators.classifier.modern.search import Search
from evoprep.estimators.classifier.modern.shortening import shortened
from evoprep.estimators.classifier.modern.softmax import Softmax, Task, labelled, standardize
from evoprep.estimators.classifier.modern.writing import Writer, formula_model
from evoprep.estimators.groups import group_codes
from evoprep.estimators.progress import SILENT, Progress
from evoprep.gp.grammar import symbols_of
from evoprep.gp.interpreter import evaluate
from evoprep.gp.programs import constant
from evoprep.models.formula import FormulaModel

_BRED_FUNCTIONS = ("add", "sub", "mul", "min", "max", "abs")
MODERN_FUNCTIONS = (*_BRED_FUNCTIONS, "div", "clip", "if", "gt", "lt")
_SEARCH_ROWS = 20_000


@dataclass(frozen=True)
class ModernSettings:
    population_size: int = 200
    generations: int = 500
    functions: Sequence[str] = MODERN_FUNCTIONS
    max_length: int | None = None  # The limit holds for each class's formula.
    standardize: bool = True  # Only the columns that evolution sees depend on their units.


class Entry(NamedTuple):
    """A model of the front, with its terms from the most important to the least."""

    model: FormulaModel
    loss: float  # It is the mean log loss on the training rows.
    importances: np.ndarray  # Each is the standard deviation of what a term adds to a score.


@dataclass(frozen=True, eq=False)
class ModernFit:
    front: tuple[Entry, ...]  # It runs from the shortest model to the chosen one.
    history: np.ndarray  # It has the objective per row, at the start and after each round.

    @property
    def model(self) -> FormulaModel:
        return self.front[-1].model


def fit_modern(
    X: np.ndarray,
    y: np.ndarray,
    settings: ModernSettings,
    seed: int,
    weights: np.ndarray | None = None,
    for_each: Callable[..., Iterable[Any]] = map,
    categories: Sequence[Sequence[int]] = (),
    progress: Progress = SILENT,
    groups: np.ndarray | None = None,
) -> ModernFit:
    """Fit a classifier to a matrix of floats and class codes counted from zero.

    ``weights`` are those of the rows. ``for_each`` may be a parallel ``map``. ``categories`` has,
    for each column of categories that the matrix encodes, the positions of its indicators.
    The rows of one of the ``groups`` count for less than independent ones.
    """
    symbols_of(settings.functions)
    X, y, rng = np.asarray(X, dtype=float), np.asarray(y), np.random.default_rng(seed)
    classes = max(int(y.max()) + 1, 2)
    weights = np.ones(len(y)) if weights is None else weights
    order = np.lexsort((weights, *X.T, y))  # Sorting makes the rows' order irrelevant.
    X, y, weights = X[order], y[order], weights[order] / weights[order].mean()
    rows, row_weights = _search_rows(X, y, weights, rng)
    groups = None if groups is None else group_codes(groups[order][rows], len(rows))
    training = training_set(X[rows], y[rows], row_weights, classes, categories, rng, groups)
    features, writer = list(training.columns.values()), Writer(X[rows], settings.functions)
    default = tuple(settings.functions) == MODERN_FUNCTIONS
    evolution = Evolution(
        features,
        _BRED_FUNCTIONS if default else settings.functions,
        "div" in settings.functions,
        Budget(settings.population_size, settings.generations),
        settings.standardize,
        rng,
    )
    sets = CategorySets(training.columns, categories)
    search = Search(training, sets, evolution, writer.shapes, rng, for_each, progress)
    found = search.run()
    models = list(shortened(found, features, writer, settings.max_length))
    # A refit would give every class every term, which max_length may not allow.
    if len(rows) < np.count_nonzero(weights) and not (settings.max_length and classes > 2):
        models[0] = _refitted(models[0], X, labelled(y, classes, weights), found.model.precision)
    front = _front([_entry(model, X, y, weights) for model in models])
    return ModernFit(front, np.array(search.history))


def _search_rows(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows to search on, and their weights. Of a long table, rare classes stay whole."""
    rows = np.flatnonzero(weights)
    if len(rows) > _SEARCH_ROWS:
        counts = np.bincount(y[rows])
        fair = np.minimum(counts, _SEARCH_ROWS // (4 * len(counts)))
        kept = fair + (counts - fair) * (_SEARCH_ROWS - fair.sum()) // (counts - fair).sum()
        drawn = (rng.permutation(rows[y[rows] == label])[:n] for label, n in enumerate(kept))
        # The extreme rows are kept, so that the formula's bounds allow for outliers.
        extremes = [(column.argmin(), column.argmax()) for column in X.T]
        rows = np.intersect1d(rows, np.concatenate([*drawn, *extremes]))
        weights = weights * (counts / kept.clip(1)).take(y, mode="clip")
    return rows, weights[rows] / weights[rows].mean()


def _refitted(model: FormulaModel, X: np.ndarray, task: Task, precision: float) -> FormulaModel:
    """Fit the weights again, on all the rows of a long table."""
    design = evaluate([constant(1), *model.terms], X).T
    np.nan_to_num(design, copy=False)
    spans = np.ptp(design[1:], axis=1).clip(1e-300)
    means, scales = standardize(design[1:])
    slopes, intercepts = model.weights[:, :-1], model.weights[:, -1]
    start = np.column_stack([intercepts + (slopes * means).sum(axis=1), slopes * scales])
    fitted = Softmax(design, start, precision, task).fitted()
    return formula_model(list(model.terms), fitted.coefficients, means, scales, spans)


def _entry(model: FormulaModel, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Entry:
    importances = np.zeros(0)
    if model.terms:
        values = evaluate(model.terms, X[:: 1 + len(X) // _SEARCH_ROWS]).T
        importances = model.importances(values)
        order = [at for at in highest(importances, len(values)) if model.weights[:, at].any()]
        terms, importances = tuple(model.terms[index] for index in order), importances[order]
        model = FormulaModel(terms, model.weights[:, [*order, -1]])
    losses = -model.log_probabilities(X)[np.arange(len(y)), y]
    return Entry(model, float(np.average(losses, weights=weights)), importances)


def _front(entries: list[Entry]) -> tuple[Entry, ...]:
    """Keep the first entry and those that are ever shorter and worse, in reverse order."""
    front = [entries[0]]
    for entry in entries[1:]:
        if entry.model.length < front[-1].model.length and entry.loss > front[0].loss:
            while entry.loss <= front[-1].loss:
                front.pop()
            front.append(entry)
    return tuple(reversed(front))
