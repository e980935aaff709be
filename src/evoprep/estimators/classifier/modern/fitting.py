"""The modern preset's steps in order: sample, search for terms, shorten, write."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from evoprep.estimators.base import one_blas_thread
from evoprep.estimators.classifier.constraints import Constraints
from evoprep.estimators.classifier.modern.evolution import Breeding
from evoprep.estimators.classifier.modern.scan import highest
from evoprep.estimators.classifier.modern.search import Search
from evoprep.estimators.classifier.modern.shortening import shortened
from evoprep.estimators.classifier.modern.softmax import (
    Softmax,
    Task,
    labelled,
    log_loss,
    standardize,
)
from evoprep.estimators.classifier.modern.stepwise import TermList
from evoprep.estimators.classifier.modern.terms import Shapes
from evoprep.estimators.classifier.modern.training import Sample
from evoprep.estimators.classifier.modern.writing import Writer, formula_model
from evoprep.estimators.progress import SILENT, Progress
from evoprep.gp.programs import constant
from evoprep.models.features import Feature
from evoprep.models.formula import FormulaModel, positions_read
from evoprep.models.plain import evaluate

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
    """A model, with its terms from the most important to the least."""

    model: FormulaModel
    loss: float  # It is the mean log loss on the training rows.
    importances: np.ndarray  # Each is the standard deviation of what a term adds to a score.


@dataclass(frozen=True, eq=False)
class ModernFit:
    front: list[Entry]  # It runs from the shortest model to the chosen one.
    narrower: list[Entry]  # Under a limit on the columns, these have ever fewer.
    history: np.ndarray  # It has the objective per row, at the start and after each round.
    is_empty: bool  # No term earned its place.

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
    constraints: Constraints | None = None,
    progress: Progress = SILENT,
    groups: np.ndarray | None = None,
) -> ModernFit:
    """Fit a classifier to a matrix of floats and class codes counted from zero.

    ``weights`` are those of the rows. ``for_each`` may be a parallel ``map``. ``constraints``
    also say which columns are categories; by default all are numbers.
    The rows of one of the ``groups`` count for less than independent ones.
    """
    X, y, rng = np.asarray(X, dtype=float), np.asarray(y), np.random.default_rng(seed)
    constraints = constraints or Constraints([Feature(f"x{at}") for at in range(X.shape[1])])
    weights = np.ones(len(y)) if weights is None else weights
    order = np.lexsort((weights, *X.T, y))  # Sorting makes the rows' order irrelevant.
    X, y, weights = X[order], y[order], weights[order] / weights[order].mean()
    task, functions = labelled(y, classes := max(int(y.max()) + 1, 2), weights), settings.functions
    if has_own_functions := tuple(functions) != MODERN_FUNCTIONS:
        from evoprep.gp.grammar import symbols_of  # Importing it loads the compiler.

        symbols_of(functions)
    generations = 0 if constraints.additive else settings.generations
    bred = functions if has_own_functions else _BRED_FUNCTIONS
    breeding = Breeding(
        settings.population_size, generations, bred, "div" in functions, settings.standardize
    )
    shapes, groups = Shapes.of(functions, constraints), groups if groups is None else groups[order]
    with one_blas_thread():
        sample = Sample(X, y, weights, classes, groups, constraints).drawn(_SEARCH_ROWS, rng)
        search = Search(sample, shapes, breeding, has_own_functions, rng, for_each, progress)
        found, writer = search.run(), Writer(sample.X, functions, shapes)
        models = shortened(found, search.training.columns, writer, settings.max_length)
        entries = [_entry(model, X, task) for model in models]
        is_sampled = len(sample.y) < np.count_nonzero(weights)
        # A refit would give every class every term, which max_length may not allow.
        if is_sampled and not (settings.max_length and classes > 2):
            refitted = _refitted(entries[0].model, X, task, found.model.precision, constraints)
            entries[0] = _entry(refitted, X, task)
        narrower = [
            _entry(model, X, task)
            for model in (_narrower(found, search, writer) if constraints.max_columns else ())
            if max(map(len, model.trees)) <= (settings.max_length or np.inf)
        ]
    return ModernFit(front_of(entries), narrower, np.array(search.history), not found.terms)


def _narrower(found: TermList, search: Search, writer: Writer) -> Iterator[FormulaModel]:
    """Yield models with ever fewer of the table's columns."""
    terms, model = found
    while (size := len(set().union(*search.reads(terms)))) > 1:
        staying, model = model.narrowed(search.reads(terms), size - 1)
        terms = [terms[place] for place in staying]
        yield writer.model(terms, model.coefficients, unbounded=False)


def _refitted(
    model: FormulaModel, X: np.ndarray, task: Task, precision: float, constraints: Constraints
) -> FormulaModel:
    """Fit the weights again, on all the rows of a long table."""
    design = evaluate([constant(1), *model.terms], X).T
    np.nan_to_num(design, copy=False)
    spans = np.ptp(design[1:], axis=1).clip(1e-300)
    means, scales = standardize(design[1:])
    slopes, intercepts = model.weights[:, :-1], model.weights[:, -1]
    start = np.column_stack([intercepts + slopes @ means, slopes * scales])
    directed = [at for at, each in enumerate(constraints.features) if constraints.sign(each)]
    is_directed = [not set(directed).isdisjoint(positions_read([term])) for term in model.terms]
    signs = np.append(0, np.sign(slopes[0]) * is_directed)
    fitted = Softmax(design, start, precision, task, signs).fitted()
    return formula_model(list(model.terms), fitted.coefficients, means, scales, spans)


def _entry(model: FormulaModel, X: np.ndarray, task: Task) -> Entry:
    loss, blocks = 0.0, 1 + len(X) // _SEARCH_ROWS  # Blocks keep a long table's memory small.
    for rows in (slice(start, None, blocks) for start in range(blocks)):
        values = evaluate([*model.terms, constant(1)], X[rows]).T
        with np.errstate(all="ignore"):
            scores = model.link.defined(model.weights @ values)
        loss += log_loss(scores, Task(task.targets[:, rows], task.weights[rows]))
    importances = model.importances(values[:-1])
    order = [at for at in highest(importances, len(importances)) if model.weights[:, at].any()]
    model = FormulaModel(tuple(model.terms[at] for at in order), model.weights[:, [*order, -1]])
    return Entry(model, loss / task.weights.sum(), importances[order])


def front_of(entries: list[Any]) -> list[Any]:
    """Keep the first entry and those that are ever shorter and worse, in reverse order."""
    front = [entries[0]]
    for entry in entries[1:]:
        model, loss, _ = entry
        if model.length < front[-1][0].length and loss > front[0][1]:
            while loss <= front[-1][1]:
                front.pop()
            front.append(entry)
    return front[::-1]
