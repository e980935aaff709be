"""From a table to a projection: which rows the search sees, and how many dimensions it gets."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.seeds import derive_seed
from evoprep.datasets.dataset import Dataset, Split
from evoprep.estimators.progress import SILENT, Progress
from evoprep.estimators.projection.rescaling import Rescaling
from evoprep.estimators.projection.scoring import Scorer
from evoprep.estimators.projection.search import Evolution, evolve
from evoprep.estimators.projection.settings import Settings

_AUTO_CANDIDATES = (1, 2, 3, 4)
_AUTO_HELD_OUT = 0.25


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
    accuracies = {}
    for size in _AUTO_CANDIDATES:
        trial = replace(settings, n_components=size)
        model = fit(X[train], y[train], trial, derive_seed(seed, "auto", size)).model
        accuracies[size] = float(np.mean(model.predict(X[test]) == y[test]))
        if accuracies[size] == 1:
            break
    best = max(accuracies.values())
    enough = best - math.sqrt(best * (1 - best) / len(test))
    return min(size for size, accuracy in accuracies.items() if accuracy >= enough)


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
