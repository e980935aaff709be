"""ParetoSelector: the study's search as a scikit-learn feature selector."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from evoprep.core.errors import InputError
from evoprep.core.seeds import derive_seed, is_stored, search_seed
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.base import TableEstimator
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
from evoprep.estimators.selector.objectives import OBJECTIVES, Objective, Scoring, SharedObjective
from evoprep.estimators.selector.pca import standardized
from evoprep.estimators.selector.search import OPTIMIZERS, Search, evolve
from evoprep.estimators.selector.starts import STARTS
from evoprep.estimators.threads import N_JOBS, ONE_THREAD, threads_for
from evoprep.models.encoder import as_table

MAX_COLUMNS = 2000
_NAMED = one_of(*OBJECTIVES)
_RULES = {
    "objective": Rule(lambda x: isinstance(x, SharedObjective) or _NAMED.accepts(x), _NAMED.wanted),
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
    """Select features by evolving the trade-off between a subset's quality and its size.

    It takes a table as it is: numbers, gaps, text, categories, booleans and dates. A column is kept
    or dropped whole, and ``transform`` returns the kept ones as they came.

    Parameters
    ----------
    objective : {"pca_loss", "silhouette", "accuracy"}, default="pca_loss"
        The quality: the share of the principal component scores that the subset fails to
        explain, the silhouette of k-means clusters, or a random forest's out-of-bag accuracy.
        Only "accuracy" looks at ``y``.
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
        Keep the best-scoring subset of at most this many features. None keeps the front's knee.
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
        "accuracy" and "silhouette" score subsets on a random sample of at most this many rows,
        since their cost grows faster than the rows. "pca_loss" always uses every row.
    n_jobs : int, default=None
        Threads that score subsets for "accuracy" and "silhouette".
        -1 uses every core. It changes no result.
    verbose : int, default=0
        1 prints the search's progress about once a second, and 2 after every generation.

    Attributes
    ----------
    front_ : DataFrame
        The subsets that no other subset tried dominates, smallest first: ``size``, ``score`` and
        ``features``, a tuple of column positions.
    history_ : DataFrame
        Every subset that the search tried, in order: the same columns, and ``generation``.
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
    >>> X, _ = load_wine(return_X_y=True)
    >>> ParetoSelector(max_features=4).fit_transform(X).shape
    (178, 4)
    """

    __module__ = "evoprep"  # Pickles name the public class, so that this file can move.

    def __init__(
        self,
        objective: str | SharedObjective = "pca_loss",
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
            A table of 2 to 2,000 columns.
        y : array-like of shape (n_samples,), optional
            Class labels. Needed for "accuracy", and ignored otherwise.
        groups : array-like of shape (n_samples,), optional
            Each row's subject, such as a patient with several visits. "accuracy" then judges a row
            only by trees that have seen no row of its subject.
        """
        check_parameters(self, _RULES)
        progress, start = Progress(type(self).__name__, self.verbose), self._start()
        score_seed, run_seed = self._seeds(start)
        table, codes = self._checked(X, y)
        objective = self._objective(table, codes, group_codes(groups, len(table)), score_seed)
        formulation = Formulation(objective, self.size)
        search = Search(
            self.optimizer,
            self.population_size,
            self.generations,
            self.crossover_rate,
            self.mutation_rate,
        )
        progress.say(f"{self.n_samples_} rows, {self.n_features_in_} columns, {start} start")
        # A PCA loss takes less time than handing it to a thread.
        with threads_for(1 if self._quality == "pca_loss" else self.n_jobs) as threads:
            formulation.objective.threads = threads
            history = evolve(formulation, start, search, run_seed, progress)
        formulation.objective.threads = ONE_THREAD
        front = formulation.front(history)
        kept = self._choose(formulation, front, history)
        self.support_ = np.isin(np.arange(self.n_features_in_), kept["features"])
        self.front_ = front.rename(columns={"n_features": "size"}).drop(columns="generation")
        self.history_ = history.rename(columns={"n_features": "size"})
        self.hypervolume_ = formulation.hypervolume(front)
        self.n_evaluations_ = formulation.objective.n_evaluations
        progress.say(f"kept {self.support_.sum()} columns, which score {kept['score']:.4g}")
        return self

    @property
    def _quality(self) -> str:
        """The objective's name. A study passes a ``SharedObjective`` in place of the name."""
        objective = self.objective
        return objective.name if isinstance(objective, SharedObjective) else objective

    def _seeds(self, start: str) -> tuple[int, int]:
        """Return the seed of the objective, and that of the search."""
        seed = search_seed(self.random_state)
        is_shared = isinstance(self.objective, SharedObjective)
        if is_stored(self.random_state):
            # The runs of a study's repeat have one objective, but each has a search of its own.
            score_seed = seed if is_shared else derive_seed(seed, self._quality)
            return score_seed, derive_seed(seed, self._quality, self.size, start)
        if is_shared and isinstance(self.random_state, int):
            # The caller can then ask the objective for the same scores, with the same number.
            return self.random_state, self.random_state
        return seed, derive_seed(seed, "search")

    def _checked(self, X: ArrayLike, y: ArrayLike | None) -> tuple[np.ndarray, np.ndarray | None]:
        """Return the table as floats, and the class codes if the objective needs them."""
        supervised = OBJECTIVES[self._quality].supervised
        if supervised and y is None:
            raise InputError(
                f"The {self._quality} objective requires y to be passed, but the target y is "
                "None; without labels, use pca_loss or silhouette."
            )
        rows, columns = as_table(X).shape
        # The limit guards users against a very slow search, but a study chooses its own sizes.
        is_too_wide = columns > MAX_COLUMNS and not isinstance(self.objective, SharedObjective)
        if min(rows, columns) < 2 or is_too_wide:
            raise InputError(
                f"Selecting needs 2 rows and 2 to {MAX_COLUMNS:,} columns, "
                f"but X has {columns:,} feature(s) and {rows:,} sample(s)."
            )
        table, labels, _ = self._training(X, y if supervised else None)
        codes = np.unique(labels, return_inverse=True)[1] if supervised else None
        return np.ascontiguousarray(table), codes

    def _objective(
        self, X: np.ndarray, y: np.ndarray | None, groups: np.ndarray | None, seed: int
    ) -> Objective:
        if self._quality != "pca_loss" and self.max_samples and len(X) > self.max_samples:
            table = Dataset(
                "training rows", X, np.zeros(len(X), int) if y is None else y, groups=groups
            )
            sample = table.subset(
                table.simple_sample(self.max_samples, derive_seed(seed, "sample"))
            )
            X, y, groups = sample.X, sample.y, sample.groups
        self.n_samples_ = len(X)
        if isinstance(self.objective, SharedObjective):
            objective = self.objective.on(X, y, seed, groups)
        else:
            trees, clusters = int(self.n_trees), int(self.silhouette_clusters)
            scoring = Scoring(trees, clusters, components=self.n_components)
            objective = OBJECTIVES[self.objective](standardized(X), y, scoring, seed, groups)
        owners = pd.Index(self.encoder_.schema_.columns).get_indexer(
            [feature.column for feature in self.encoder_.features_]
        )
        return objective.over_columns(owners, self.n_features_in_)

    def transform(self, X: ArrayLike) -> ArrayLike:
        """Return the kept columns: as a data frame, if one with text or dates was given."""
        kept = self.get_support()
        if not isinstance(X, pd.DataFrame) or self.encoder_.takes_numbers:
            return super().transform(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return X.loc[:, kept]

    def _start(self) -> str:
        if self.init != "auto":
            return self.init
        if self._quality == "pca_loss":
            return "greedy"
        return "fixed" if self.size == "min" else "segmented"

    def _choose(
        self, formulation: Formulation, front: pd.DataFrame, history: pd.DataFrame
    ) -> pd.Series:
        if self.max_features is None:
            return formulation.knee(front)
        kept = best_within(history, type(formulation.objective), self.max_features)
        if kept is None:
            raise InputError(
                f"max_features is {self.max_features}, but the smallest subset tried has "
                f"{history['n_features'].min()}; use init='fixed', or raise max_features."
            )
        return kept

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = any(
            self._quality == name and objective.supervised for name, objective in OBJECTIVES.items()
        )
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
