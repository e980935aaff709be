"""From a table to a projection: which rows the search sees, and how many dimensions it gets."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.base import clone

from evoprep.core.errors import InputError
from evoprep.core.seeds import derive_seed, unseeded
from evoprep.datasets.dataset import Dataset, Split
from evoprep.estimators.progress import SILENT, Progress
from evoprep.estimators.projection.choice import AUTO_SIZES, classified, first_good_enough
from evoprep.estimators.projection.rescaling import Rescaling
from evoprep.estimators.projection.scoring import Scorer
from evoprep.estimators.projection.search import Evolution, evolve
from evoprep.estimators.projection.settings import Settings

_AUTO_HELD_OUT, _CLASSIFIER_HELD_OUT = 0.25, 0.3


def fit_projection(
    X: np.ndarray,
    y: np.ndarray,
    settings: Settings,
    seed: int,
    for_each: Callable = map,
    progress: Progress = SILENT,
) -> Evolution:
    """Evolve a projection of ``X`` for classes coded 0, 1, ..., each of which has a row."""
    grammar = settings.grammar(X.shape[1])
    if not settings.is_linear:
        # On the rows that it was fitted on, one neighbour would always be perfect.
        held_out = settings.validation_fraction or _CLASSIFIER_HELD_OUT
        fitness = clone(settings.fitness)
        fitness.set_params(**dict.fromkeys(unseeded(fitness), seed % 2**32))
        settings = replace(settings, fitness=fitness, validation_fraction=held_out)
    if settings.n_components == "auto":
        fit = partial(fit_projection, for_each=for_each, progress=progress)
        settings = replace(settings, n_components=_choose_dimensions(fit, X, y, settings, seed))
    rows = np.random.default_rng(derive_seed(seed, "order")).permutation(len(y))
    if settings.max_samples and len(y) > settings.max_samples:
        share = settings.max_samples / len(y)
        rows = rows[_split(y[rows], share, derive_seed(seed, "sample")).train]
    n_fitted = len(rows)
    if settings.validation_fraction:
        split = _hold_out(y[rows], settings.validation_fraction, derive_seed(seed, "validation"))
        rows, n_fitted = rows[np.concatenate(split)], len(split.train)
    X, y = X[rows], y[rows]

    rescaling = Rescaling.of(X) if settings.rescale else None
    scorer = Scorer(rescaling.apply(X) if rescaling else X, y, n_fitted, settings, for_each)
    progress.say(f"{len(y)} rows, {X.shape[1]} columns, n_components={settings.n_components}")
    evolution = evolve(scorer, grammar, settings, derive_seed(seed, "search"), progress)
    if rescaling is None:
        return evolution
    folded = {
        generation: replace(model, terms=[rescaling.fold_into(tree) for tree in model.trees])
        for generation, model in evolution.champions.items()
    }
    return replace(evolution, champions=folded)


def _choose_dimensions(
    fit: Callable, X: np.ndarray, y: np.ndarray, settings: Settings, seed: int
) -> int:
    """Return the fewest dimensions within one standard error of the best, on held-out rows."""
    train, test = _hold_out(y, _AUTO_HELD_OUT, derive_seed(seed, "auto"))
    accuracies: list[float] = []
    for size in AUTO_SIZES:
        trial = replace(settings, n_components=size)
        found = fit(X[train], y[train], trial, derive_seed(seed, "auto", size))
        accuracies.append(np.mean(classified(X[test], found.model, found.classifier) == y[test]))
        if accuracies[-1] == 1:
            break
    return AUTO_SIZES[first_good_enough(accuracies, len(test))]


def _split(y: np.ndarray, train_fraction: float, seed: int) -> Split:
    """Return a stratified holdout. A class of one row cannot be split, so that row trains."""
    is_training = np.bincount(y)[y] == 1
    if len(others := np.flatnonzero(~is_training)):
        holdout = Dataset("inner", None, y[others]).holdout(train_fraction, seed)
        is_training[others[holdout.train]] = True
    return Split.from_mask(is_training)


def _hold_out(y: np.ndarray, test_fraction: float, seed: int) -> Split:
    split = _split(y, 1 - test_fraction, seed)
    if not len(split.test):
        raise InputError("No row can be held out for validation, since every class has only one.")
    return split
