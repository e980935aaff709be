"""From individuals to their fitness: project, standardize, and train a classifier in a lane.

Most children repeat an earlier individual, either tree for tree or in their projected values
alone. Both kinds are found in a cache and take no lane.
"""

import math
from collections.abc import Callable

import numpy as np

from evoprep.core.jit import aligned_empty, compiled, hot
from evoprep.core.rng import scramble
from evoprep.estimators.projection.fisher import fit_discriminants
from evoprep.estimators.projection.perceptron import (
    LANES,
    count_correct,
    train_perceptrons,
)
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
_MOST_BATCHES, _MOST_BYTES = 16, 2**26

# An individual that waits in a lane. Meanwhile the cache gives -1 - its place as its loss.
_WAITING = np.dtype([("trees_key", np.uint64), ("values_key", np.uint64)])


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
        self.n_classes = int(y.max()) + 1
        self.fitted = slice(n_fitted)
        self.scored = slice(n_fitted % len(y), None)
        self.labels = y.astype(np.float32)
        self.table = to_columns(X)
        self.tape = new_tape()
        self.cache = new_cache(_CACHE_ENTRIES)
        self.values = np.empty((int(settings.n_components), len(y)))
        n_batches = np.clip(_MOST_BYTES // (4 * LANES * self.values.size), 1, _MOST_BATCHES)
        self.batches = aligned_empty((int(n_batches), len(y), len(self.values), LANES), np.float32)
        self.n_trained = 0

    def losses(self, population: np.ndarray) -> np.ndarray:
        """Return each individual's share of errors, or infinity if a value is not finite."""
        losses, waiting = np.empty(len(population)), np.empty(len(self.batches) * LANES, _WAITING)
        work, position = (self.tape, self.table, self.values, self.batches, self.cache), 0
        while position < len(population):
            position, count = _fill_lanes(population, position, *work, waiting, losses)
            if count:
                counts = [min(LANES, count - first) for first in range(0, count, LANES)]
                errors = np.concatenate(
                    list(self.for_each(self._errors, self.batches[: len(counts)], counts))
                )
                _settle(waiting[:count], errors, self.cache, losses[:position])
                self.n_trained += count
        return losses

    def model(self, individual: np.ndarray) -> FormulaModel:
        """Return an individual of finite loss with the classifier that earned it that loss."""
        write_outputs(self.tape, individual, self.table, self.values)
        centres, gains = np.array([standardization(values) for values in self.values]).T
        self.batches[0, :, :, 0] = (self.values.T - centres) * gains
        weights = self._train(self.batches[0], 1)[:, :, 0].copy()
        return FormulaModel([trimmed(tree) for tree in individual], weights, Planes(centres, gains))

    def _errors(self, columns: np.ndarray, count: int) -> np.ndarray:
        labels = self.labels[self.scored]
        correct = count_correct(columns[self.scored], labels, self._train(columns, count))
        return (len(labels) - correct.astype(float)) / len(labels)

    def _train(self, columns: np.ndarray, count: int) -> np.ndarray:
        """Train a classifier in each of the first ``count`` lanes."""
        # Spare lanes copy the first, so as not to keep converged perceptrons running.
        columns[:, :, count:] = columns[:, :, :1]
        columns, labels = columns[self.fitted], self.labels[self.fitted]
        if self.settings.fitness == "fisher":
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
    tape: Tape,
    table: np.ndarray,
    values: np.ndarray,
    batches: np.ndarray,
    cache: np.ndarray,
    waiting: np.ndarray,
    losses: np.ndarray,
) -> tuple[int, int]:
    """Give individuals from ``position`` on a known loss or else a lane, until lanes run out.

    Return the position reached and the number of lanes in use.
    """
    count = 0
    while position < len(population) and count < len(waiting):
        trees, trees_key = population[position], np.uint64(0)
        for dimension in range(len(trees)):
            trees_key = scramble(trees_key) + tree_key(trees[dimension])
        loss = recall(cache, trees_key)
        if math.isnan(loss):
            write_outputs(tape, trees, table, values)
            values_key, finite, columns = np.uint64(0), True, batches[count // LANES]
            for dimension in range(len(trees)):
                centre, gain = standardization(values[dimension])
                finite &= not math.isnan(centre)
                key = _place(values[dimension], centre, gain, columns, dimension, count % LANES)
                values_key = scramble(values_key) + key
            loss = recall(cache, values_key) if finite else np.inf
            if math.isnan(loss):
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
def _place(
    values: np.ndarray, centre: float, gain: float, columns: np.ndarray, dimension: int, lane: int
) -> np.uint64:
    """Write standardized values into a lane, and return their hash."""
    key = np.uint64(0)
    for row in range(len(values)):
        value = np.float32((values[row] - centre) * gain)
        columns[row, dimension, lane] = value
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
