"""From individuals to their fitness: project, standardize, and train a classifier in a lane.

Most children repeat an earlier individual, either tree for tree or in their projected values
alone. Both kinds are found in a cache and take no lane. Of any other child, all trees but one are
a parent's, so their values are kept too.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any, NamedTuple
from warnings import catch_warnings

import numpy as np
from sklearn.base import clone

from evoprep.core.jit import aligned_empty, compiled, hot
from evoprep.core.rng import scramble
from evoprep.estimators.projection.fisher import fit_discriminants
from evoprep.estimators.projection.perceptron import LANES, count_correct, train_perceptrons
from evoprep.estimators.projection.settings import Settings
from evoprep.gp.cache import new_cache, recall, remember, tree_key
from evoprep.gp.interpreter import Tape, new_tape, to_columns, write_outputs
from evoprep.gp.programs import trimmed
from evoprep.models.formula import FormulaModel
from evoprep.models.links import Planes

_CACHE_ENTRIES = 2**18
# A larger value counts as infinite, so that standardizing cannot overflow.
_LARGEST = 1e280
# A column that varies by less than this share of its size holds only rounding errors.
_NOISE = 1e-12

# Batches of lanes are filled first and then trained, perhaps on several cores.
_MOST_WAITING, _MOST_BYTES = 512, 2**26
_KEPT_BYTES = 2**23

# While an individual waits in a lane, the cache gives -1 - its place as its loss.
_KEYS = np.dtype([("trees_key", np.uint64), ("values_key", np.uint64)])


class Columns(NamedTuple):
    """The table, and for each dimension the standardized values of some recent trees."""

    tape: Tape
    table: np.ndarray
    raw: np.ndarray  # It is room for one tree's values.
    values: np.ndarray  # Its axes are dimensions, slots and rows.
    keys: np.ndarray  # Values that are not all finite have the key 0.


class Scorer:
    """Scores individuals on one table, whose rows stand in the order of training.

    Classifiers train on the first ``n_fitted`` rows. They are scored on the others, or on the
    same rows if there are no others. ``for_each`` is ``map``, or that of a pool of threads.
    """

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        n_fitted: int,
        settings: Settings,
        for_each: Callable = map,
    ) -> None:
        self.settings, self.for_each = settings, for_each
        self.y, self.labels, self.n_classes = y, y.astype(np.float32), int(y.max()) + 1
        self.fitted, self.scored = slice(n_fitted), slice(n_fitted % len(y), None)
        self.cache = new_cache(_CACHE_ENTRIES)
        size, n_rows = int(settings.n_components), len(y)
        each = 4 * size * n_rows  # An individual's values take this many bytes.
        slots = size, 1 + _KEPT_BYTES // each
        kept = np.empty((*slots, n_rows), np.float32), np.zeros(slots, _KEYS)
        self.columns = Columns(new_tape(), to_columns(X), np.empty((1, n_rows)), *kept)
        waiting = min(max(_MOST_BYTES // (32 * each), 1) * 32, _MOST_WAITING)
        self.batches = aligned_empty((waiting // LANES, n_rows, size, LANES), np.float32)
        self.n_trained = 0
        self.refusal: Exception | None = None  # The user's classifier last failed with it.

    def losses(self, population: np.ndarray) -> np.ndarray:
        """Return each individual's share of errors, or infinity if a value is not finite."""
        losses, waiting = np.empty(len(population)), np.empty(len(self.batches) * LANES, _KEYS)
        work, position = (self.columns, self.batches, self.cache, waiting, losses), 0
        while position < len(population):
            position, count = _fill_lanes(population, position, *work)
            if count:
                counts = [min(LANES, count - first) for first in range(0, count, LANES)]
                with nullcontext() if self.settings.is_linear else catch_warnings(action="ignore"):
                    errors = np.concatenate([*self.for_each(self._errors, self.batches, counts)])
                _settle(waiting[:count], errors, self.cache, losses[:position])
                self.n_trained += count
        return losses

    def models(self, individuals: list[np.ndarray]) -> Iterator[tuple[FormulaModel, Any]]:
        """Yield individuals of finite loss, each with the planes that earned it that loss.

        With each comes the user's classifier, if that is the fitness, fitted on all the rows.
        """
        columns, values = self.batches[0], np.empty((len(individuals[0]), len(self.y)))
        for first in range(0, len(individuals), LANES):
            batch, links = individuals[first : first + LANES], []
            for lane, trees in enumerate(batch):
                write_outputs(self.columns.tape, trees, self.columns.table, values)
                links.append(Planes(*np.array([standardization(row) for row in values]).T))
                columns[:, :, lane] = links[-1].standardized(values.T)
            weights = self._train(columns, len(batch))
            for lane, (trees, link) in enumerate(zip(batch, links, strict=True)):
                model = FormulaModel(list(map(trimmed, trees)), weights[:, :, lane].copy(), link)
                rows, is_linear = columns[:, :, lane].astype(float), self.settings.is_linear
                yield model, None if is_linear else clone(self.settings.fitness).fit(rows, self.y)

    def _errors(self, columns: np.ndarray, count: int) -> np.ndarray:
        if not self.settings.is_linear:
            return np.array([self._own_errors(lane.T.astype(float)) for lane in columns.T[:count]])
        labels = self.labels[self.scored]
        correct = count_correct(columns[self.scored], labels, self._train(columns, count))
        return (len(labels) - correct.astype(float)) / len(labels)

    def _own_errors(self, rows: np.ndarray) -> float:
        """A classifier may refuse a projection, such as a constant one. That is the worst loss."""
        try:
            classifier = clone(self.settings.fitness)
            classifier.fit(rows[self.fitted], self.y[self.fitted])
            return np.mean(np.ravel(classifier.predict(rows[self.scored])) != self.y[self.scored])
        except (ValueError, ArithmeticError) as error:
            self.refusal = error
            return math.inf

    def _train(self, columns: np.ndarray, count: int) -> np.ndarray:
        """Train a linear classifier in each of the first ``count`` lanes."""
        # Spare lanes copy the first, so as not to keep converged perceptrons running.
        columns[:, :, count:] = columns[:, :, :1]
        columns, labels = columns[self.fitted], self.labels[self.fitted]
        if self.settings.fitness != "perceptron":
            return fit_discriminants(columns, labels, self.n_classes)
        return train_perceptrons(columns, labels, self.n_classes, int(self.settings.cycles))


@compiled
def standardization(values: np.ndarray) -> tuple[float, float]:
    """Return the mean and one over the standard deviation; NaN if a value is not finite."""
    peak = 0.0
    for value in values:
        if not abs(value) <= _LARGEST:
            return np.nan, np.nan
        peak = max(peak, abs(value))
    if peak < 1 / _LARGEST:
        return 0.0, 0.0
    total = squares = 0.0
    for value in values:
        total += value
    mean, unit = total / len(values), 1 / peak
    for value in values:
        deviation = (value - mean) * unit
        squares += deviation * deviation
    spread = math.sqrt(squares / len(values))
    return mean, unit / spread if spread > _NOISE else 0.0


@compiled
def _fill_lanes(
    population: np.ndarray,
    position: int,
    columns: Columns,
    batches: np.ndarray,
    cache: np.ndarray,
    waiting: np.ndarray,
    losses: np.ndarray,
) -> tuple[int, int]:
    """Give individuals from ``position`` on a known loss or else a lane, until lanes run out.

    Return the position reached and the number of lanes in use.
    """
    count, size, n_slots = 0, population.shape[1], np.uint64(columns.keys.shape[1])
    keys = np.empty(size, np.uint64)
    while position < len(population) and count < len(waiting):
        trees, trees_key = population[position], np.uint64(0)
        for dimension in range(size):
            keys[dimension] = tree_key(trees[dimension])
            trees_key = scramble(trees_key) + keys[dimension]
        loss = recall(cache, trees_key)
        if math.isnan(loss):
            values_key, finite = np.uint64(0), True
            for dimension in range(size):
                slot = keys[dimension] % n_slots
                kept = columns.keys[dimension, slot]
                if kept.trees_key != keys[dimension]:
                    tree = trees[dimension : dimension + 1]
                    write_outputs(columns.tape, tree, columns.table, columns.raw)
                    kept.values_key = _keep(columns.raw[0], columns.values[dimension, slot])
                    kept.trees_key = keys[dimension]
                finite &= kept.values_key != 0
                values_key = scramble(values_key) + kept.values_key
            loss = recall(cache, values_key) if finite else np.inf
            if math.isnan(loss):
                for dimension in range(size):
                    values = columns.values[dimension, keys[dimension] % n_slots]
                    for row in range(len(values)):
                        batches[count // LANES, row, dimension, count % LANES] = values[row]
                waiting[count].trees_key, waiting[count].values_key = trees_key, values_key
                loss, count = -1.0 - count, count + 1
                remember(cache, values_key, loss)
                remember(cache, trees_key, loss)
            elif loss >= 0:
                remember(cache, trees_key, loss)
        losses[position] = loss
        position += 1
    return position, count


@hot
def _keep(raw: np.ndarray, values: np.ndarray) -> np.uint64:
    """Write a tree's standardized values and return their hash, or 0 if one is not finite."""
    (centre, gain), key = standardization(raw), np.uint64(0)
    for row in range(0 if math.isnan(centre) else len(raw)):
        value = values[row] = np.float32((raw[row] - centre) * gain)
        key += scramble(np.uint64(value.view(np.uint32)) | np.uint64(row + 1) << np.uint64(32))
    return key


@compiled
def _settle(waiting: np.ndarray, errors: np.ndarray, cache: np.ndarray, losses: np.ndarray) -> None:
    for place in range(len(waiting)):
        remember(cache, waiting[place].trees_key, errors[place])
        remember(cache, waiting[place].values_key, errors[place])
    for individual in range(len(losses)):
        if losses[individual] < 0:
            losses[individual] = errors[int(-1 - losses[individual])]
