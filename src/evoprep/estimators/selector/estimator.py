"""ParetoSelector: the searches for subsets of columns, as a scikit-learn feature selector."""

import warnings
from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import moocore
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from evoprep.core.errors import InputError
from evoprep.core.seeds import derive_seed, is_stored, search_seed
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.base import TableEstimator, checked_labels, one_blas_thread
from evoprep.estimators.groups import group_codes
from evoprep.estimators.parameters import (
    FRACTION,
    NONE,
    PROBABILITY,
    Rule,
    check_parameters,
    number,
    one_of,
    whole,
)
from evoprep.estimators.progress import VERBOSE, Progress
from evoprep.estimators.selector.fronts import SIZES, Formulation, best_within
from evoprep.estimators.selector.objectives import (
    FUNCTION,
    OBJECTIVES,
    Objective,
    Scoring,
    SharedObjective,
    kind_of,
)
from evoprep.estimators.selector.pca import WIDE, standardized
from evoprep.estimators.selector.search import OPTIMIZERS, Search, evolve
from evoprep.estimators.selector.starts import STARTS
from evoprep.estimators.selector.supervised import Found, search
from evoprep.estimators.threads import N_JOBS, ONE_THREAD, threads_for
from evoprep.models.encoder import as_table
from evoprep.models.features import Feature

MAX_COLUMNS = 25_000
_WIDE_ROWS = 1000  # The PCA loss of a wide table is found on a sample of this many rows.
_FUNCTION = Rule(lambda x: callable(x) or isinstance(x, SharedObjective), "a function")
_OF_EVOLUTION = (
    *("size", "init", "population_size", "generations", "optimizer", "crossover_rate"),
    *("mutation_rate", "n_components", "silhouette_clusters", "n_trees"),
)
_RULES = {
    "objective": one_of("auto", *OBJECTIVES) | _FUNCTION,
    "size": one_of(*SIZES),
    "init": one_of("auto", *STARTS),
    "population_size": whole(2),
    "generations": whole(0),
    "max_features": whole(1) | NONE,
    "optimizer": one_of(*OPTIMIZERS),
    "crossover_rate": PROBABILITY,
    "mutation_rate": number(lambda x: 0 <= x < np.inf, "of at least 0"),
    "n_components": whole(1) | FRACTION,
    "silhouette_clusters": whole(2),
    "n_trees": whole(1),
    "max_samples": whole(2) | NONE,
    "n_jobs": N_JOBS,
    "verbose": VERBOSE,
}


class ParetoSelector(SelectorMixin, TableEstimator):
    """Select features by searching the trade-off between a subset's quality and its size.

    It takes a table as it is: numbers, gaps, text, categories, booleans and dates. A column is kept
    or dropped whole, and ``transform`` returns the kept ones as they came.

    Parameters
    ----------
    objective : {"auto", "pca_loss", "silhouette", "accuracy"} or callable, default="auto"
        With labels, "auto" searches for the columns that best predict them, and scores the search
        on held-out rows. It reads only ``max_features``, ``max_samples``, ``random_state``,
        ``n_jobs`` and ``verbose``. Without labels it is "pca_loss".
        All others evolve subsets, for the share of the principal component scores that a subset
        fails to explain, the silhouette of k-means clusters, a random forest's out-of-bag accuracy,
        or ``function(X, y, features)``. That gets all standardized columns, the labels or None, the
        subset's positions, and ``groups`` if it names them. It returns a number; higher is better.
    size : {"min", "max"}, default="min"
        Whether the number of features is minimised or maximised beside the quality.
    init : {"auto", "random", "segmented", "fixed", "greedy"}, default="auto"
        The initial subsets: each feature with probability 0.5; thirds at 0.25, 0.5 and 0.75; one
        feature each; or those of forward selection, which for "accuracy" and "silhouette" costs
        ``n_features**2 / 2`` more evaluations. "auto" is "greedy" for "pca_loss", and otherwise
        "fixed" if size is minimised and "segmented" if it is maximised.
    population_size : int, default=50
    generations : int, default=40
        Each generation scores ``population_size`` new subsets.
    random_state : int, RandomState instance or None, default=0
        The ``seed`` of one of the select study's runs repeats that run.
    max_features : int or None, default=None
        Keep the best subset of at most this many features. None keeps the front's knee or, for
        "auto" with labels, the fewest features that score about as well as any.
    optimizer : {"sms_emoa", "nsga2"}, default="sms_emoa"
    crossover_rate : float, default=0.9
    mutation_rate : float, default=1.0
        How many features a mutation adds or drops, on average.
    n_components : int or float, default=0.95
        For "pca_loss": how many components, or below 1 the share of the variance that they hold.
    silhouette_clusters : int, default=3
        For "silhouette".
    n_trees : int, default=30
        For "accuracy".
    max_samples : int or None, default=5000
        Search on a sample of at most this many rows. A function gets every row, and so does
        "pca_loss" unless there are over 2,000 features.
    n_jobs : int, default=None
        Threads, for all but "pca_loss". -1 uses every core. It changes no result.
    verbose : int, default=0
        1 prints the search's progress about once a second, and 2 after every generation.

    Attributes
    ----------
    front_ : DataFrame
        The subsets that no other subset tried dominates, smallest first: ``size``, ``score`` and
        ``features``, a tuple of column positions. For "auto" with labels, the score is the Brier
        skill to expect on new rows, from 0 (nothing was found) to 1, with all classes alike.
    history_ : DataFrame
        Every subset that the search tried, in order: the same columns, and ``generation``.
        For "auto" with labels, the best that it found of each size.
    hypervolume_ : float
        The share of all conceivable scores and sizes that the front dominates.
    support_ : ndarray of bool
        The kept features.
    n_evaluations_ : int
        How many subsets were scored. None is scored twice.
    n_samples_ : int
        How many rows they were scored on.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> ParetoSelector(max_features=4).fit_transform(X, y).shape
    (178, 4)
    """

    __module__ = "evoprep"  # Pickles name the public class, so that this file can move.

    def __init__(
        self,
        objective: str | Callable[..., float] | SharedObjective = "auto",
        size: str = "min",
        init: str = "auto",
        population_size: int = Search.population,
        generations: int = Search.generations,
        random_state: int | np.random.RandomState | None = 0,
        *,
        max_features: int | None = None,
        optimizer: str = Search.optimizer,
        crossover_rate: float = Search.crossover_rate,
        mutation_rate: float = Search.mutation_rate,
        n_components: float = Scoring.components,
        silhouette_clusters: int = Scoring.clusters,
        n_trees: int = Scoring.trees,
        max_samples: int | None = 5000,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.objective = objective
        self.size = size
        self.init = init
        self.population_size = population_size
        self.generations = generations
        self.random_state = random_state
        self.max_features = max_features
        self.optimizer = optimizer
        self.crossover_rate = crossover_rate
        self.mutation_rate = mutation_rate
        self.n_components = n_components
        self.silhouette_clusters = silhouette_clusters
        self.n_trees = n_trees
        self.max_samples = max_samples
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> "ParetoSelector":
        """Search for the front, and choose one subset from it.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            A table of 2 to 25,000 columns; for "accuracy" and "silhouette", to 2,000.
        y : array-like of shape (n_samples,), optional
            Class labels. "accuracy" needs them, and "pca_loss" and "silhouette" ignore them.
        groups : array-like of shape (n_samples,), optional
            Each row's subject, such as a patient with several visits. A row is then judged only by
            models that have seen no row of its subject.
        """
        check_parameters(self, _RULES)
        progress, quality = Progress(type(self).__name__, self.verbose), self._quality(y)
        table, labels = self._checked(X, y, quality)
        codes = group_codes(groups, len(table))
        owners = pd.Index(self.encoder_.schema_.columns).get_indexer(
            [feature.column for feature in self.encoder_.features_]
        )
        find = self._search if quality == "auto" else partial(self._evolve, quality)
        self.history_, self.front_, kept = find(table, labels, codes, owners, progress)
        self.support_ = np.isin(np.arange(self.n_features_in_), kept)
        progress.say(f"kept {len(kept)} columns")
        return self

    def _quality(self, y: Any) -> str:
        """Name the objective, which stays "auto" only where there are labels."""
        if isinstance(self.objective, SharedObjective):
            return self.objective.name
        if callable(self.objective):
            return FUNCTION
        return "pca_loss" if self.objective == "auto" and y is None else self.objective

    def _checked(self, X: ArrayLike, y: Any, quality: str) -> tuple[np.ndarray, Any]:
        """Return the table as floats, and the labels as the objective takes them."""
        if quality == "accuracy" and y is None:
            raise InputError(
                "The accuracy objective requires y to be passed, but the target y is None; "
                "without labels, use pca_loss or silhouette."
            )
        rows, columns = as_table(X).shape
        # The lower limit guards users against a very slow search. A study chooses its own sizes.
        limit = WIDE if self.objective in ("accuracy", "silhouette") else MAX_COLUMNS
        if min(rows, columns) < 2 or columns > limit:
            raise InputError(
                f"With objective={self.objective!r}, selecting needs 2 rows and 2 to {limit:,} "
                f"columns, but X has {columns:,} feature(s) and {rows:,} sample(s)."
            )
        table, labels, _ = self._training(X, y if quality == "accuracy" else None)
        if quality == "auto":
            # An encoding that was learnt from the labels would carry them into the held-out rows.
            labels, names = checked_labels(y, table), list(self.encoder_.schema_.columns)
            has_gaps = np.asarray(pd.isna(as_table(X))).any(axis=0)
            if gaps := [Feature(names[at], "gap") for at in np.flatnonzero(has_gaps)]:
                self.encoder_.features_ = [*self.encoder_.features_, *gaps]
                table = self._encoded(X)
        if labels is not None:
            classes, labels = np.unique(labels, return_inverse=True)
            if len(classes) < 2:
                raise InputError(
                    "Selecting by labels needs two classes or more, but y has 1 class."
                )
        elif quality == FUNCTION and y is not None:
            check_consistent_length(table, y)
            labels = np.array(y)
        return np.ascontiguousarray(table), labels

    def _search(
        self, X: np.ndarray, y: np.ndarray, groups: Any, owners: np.ndarray, progress: Progress
    ) -> Found:
        """Run the default search with labels."""
        defaults = signature(ParetoSelector).parameters
        if given := [
            name for name in _OF_EVOLUTION if getattr(self, name) != defaults[name].default
        ]:
            warnings.warn(
                f"With labels, objective='auto' evolves nothing, and ignores {', '.join(given)}. "
                "Name an objective, such as 'pca_loss' or 'accuracy', to evolve subsets.",
                stacklevel=3,
            )
        seed, rows = search_seed(self.random_state), Dataset("training rows", X, y, groups=groups)
        if self.max_samples and len(X) > self.max_samples:
            rows = rows.subset(rows.sample(self.max_samples, seed, rare=True, least=1))
        self.n_samples_ = len(rows.y)
        progress.say(f"{self.n_samples_} rows, {self.n_features_in_} columns")
        with one_blas_thread(), threads_for(self.n_jobs) as threads:
            found = search(rows, owners, self.max_features, seed, threads, progress)
        costs = 1 - found.front["score"], (found.front["size"] - 1) / self.n_features_in_
        self.hypervolume_ = float(moocore.hypervolume(np.column_stack(costs), ref=[1, 1]))
        self.n_evaluations_ = len(found.history)
        return found

    def _evolve(
        self,
        quality: str,
        X: np.ndarray,
        y: Any,
        groups: Any,
        owners: np.ndarray,
        progress: Progress,
    ) -> Found:
        start = self._start(quality)
        score_seed, run_seed = self._seeds(quality, start)
        objective = self._objective(quality, X, y, groups, score_seed)
        formulation = Formulation(objective.over_columns(owners, self.n_features_in_), self.size)
        budget = self.population_size, self.generations
        settings = Search(self.optimizer, *budget, self.crossover_rate, self.mutation_rate)
        progress.say(f"{self.n_samples_} rows, {self.n_features_in_} columns, {start} start")
        # A PCA loss takes less time than handing it to a thread.
        with threads_for(1 if quality == "pca_loss" else self.n_jobs) as objective.threads:
            history = evolve(formulation, start, settings, run_seed, progress)
        objective.threads = ONE_THREAD
        front = formulation.front(history)
        self.hypervolume_ = formulation.hypervolume(front)
        self.n_evaluations_ = objective.n_evaluations
        kept = self._choose(formulation, front, history)["features"]
        return Found(history, front.drop(columns="generation"), kept)

    def _seeds(self, quality: str, start: str) -> tuple[int, int]:
        """Return the seed of the objective, and that of the search."""
        seed = search_seed(self.random_state)
        is_shared = isinstance(self.objective, SharedObjective)
        if is_stored(self.random_state):
            # The runs of a study's repeat have one objective, but each has a search of its own.
            score_seed = seed if is_shared else derive_seed(seed, quality)
            return score_seed, derive_seed(seed, quality, self.size, start)
        if is_shared and isinstance(self.random_state, int):
            # The caller can then ask the objective for the same scores, with the same number.
            return self.random_state, self.random_state
        return seed, derive_seed(seed, "search")

    def _objective(self, quality: str, X: np.ndarray, y: Any, groups: Any, seed: int) -> Objective:
        of_pca = _WIDE_ROWS if X.shape[1] > WIDE else None
        most = {FUNCTION: None, "pca_loss": of_pca}.get(quality, self.max_samples)
        if most and len(X) > most:
            rows = Dataset("training", X, np.zeros(len(X), int) if y is None else y, groups=groups)
            sample = rows.subset(rows.simple_sample(most, derive_seed(seed, "sample")))
            X, y, groups = sample.X, sample.y, sample.groups
        self.n_samples_ = len(X)
        if isinstance(self.objective, SharedObjective):
            return self.objective.on(X, y, seed, groups)
        trees, clusters = int(self.n_trees), int(self.silhouette_clusters)
        scoring = Scoring(trees, clusters, components=self.n_components)
        kind = kind_of(self.objective if quality == FUNCTION else quality)
        return kind(standardized(X), y, scoring, seed, groups)

    def transform(self, X: ArrayLike) -> ArrayLike:
        """Return the kept columns: as a data frame, if one with text or dates was given."""
        kept = self.get_support()
        if not isinstance(X, pd.DataFrame) or self.encoder_.takes_numbers:
            return super().transform(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return X.loc[:, kept]

    def _start(self, quality: str) -> str:
        if self.init != "auto":
            return self.init
        if quality == "pca_loss":
            return "greedy"
        return "fixed" if self.size == "min" else "segmented"

    def _choose(
        self, formulation: Formulation, front: pd.DataFrame, history: pd.DataFrame
    ) -> pd.Series:
        if self.max_features is None:
            return formulation.knee(front)
        kept = best_within(history, formulation.objective, self.max_features)
        if kept is None:
            raise InputError(
                f"max_features is {self.max_features}, but the smallest subset tried has "
                f"{history['size'].min()}; use init='fixed', or raise max_features."
            )
        return kept

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self._quality(None) == "accuracy"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
