"""The project study's method as a scikit-learn estimator."""

from collections.abc import Sequence
from copy import copy
from itertools import pairwise
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import (
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from evoprep.estimators.base import FormulaClassifier
from evoprep.estimators.parameters import CLASS_WEIGHT, NONE, check_parameters, one_of
from evoprep.estimators.progress import VERBOSE, Progress
from evoprep.estimators.projection.fitting import fit_projection
from evoprep.estimators.projection.settings import BREEDING, Settings
from evoprep.estimators.threads import N_JOBS, threads_for
from evoprep.estimators.weights import class_weights, resampled
from evoprep.gp.formulas import to_latex, to_sympy
from evoprep.models.formula import FormulaModel

# Settings checks the other parameters.
_RULES = {
    "preset": one_of("auto", "paper"),
    "class_weight": CLASS_WEIGHT,
    "breeding": BREEDING | NONE,
    "n_jobs": N_JOBS,
    "verbose": VERBOSE,
}
# Only the paper's search has these parameters. Each is given with the value that leaves it unset.
_PAPER_ONLY = {
    **dict.fromkeys(["population_size", "generations", "functions", "fitness", "cycles"]),
    **dict.fromkeys(["validation_fraction", "rescale", "breeding"]),
    **dict.fromkeys(["patience", "max_samples"], "auto"),  # For these, None means no limit.
}


class GPProjection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, FormulaClassifier):
    """Evolve formulas that project a table to where a linear classifier separates its classes.

    The method of Estébanez, Aler and Valls (2005): an individual is one tree per dimension, and
    its fitness is the accuracy of a perceptron trained on the projected rows. It takes a table
    as it is: numbers, gaps, text, categories, booleans and dates.

    Parameters
    ----------
    n_components : int or "auto", default=3
        Dimensions, at most 32. ``"auto"`` tries 1 to 4 on three quarters of the rows, takes the
        fewest within one standard error of the best on the rest, and searches again on all.
    preset : {"auto", "paper"}, default="auto"
    population_size : int, default=500
        Individuals in a generation.
    generations : int, default=100
        Generations bred after the random one. A perfect fitness ends the search sooner.
    functions : list of str, default=None
        Single functions, or the groups ``"arithmetic"`` (add, sub, mul, div), ``"quadratic"``
        (square, sqrt) and ``"trigonometric"`` (sin, cos, tan, asin, acos, atan). The default is
        the first two groups. Division and the square root are protected.
    fitness : {"perceptron", "fisher"}, default="perceptron"
        The linear classifier. Fisher's discriminant has a closed form and is far faster.
    patience : int or None, default=50
        Generations without a gain in fitness that end the search.
    cycles : int, default=500
        The most passes that a perceptron makes over the rows. Its best one counts.
    validation_fraction : float, default=None
        If given, the fitness is the accuracy on this share of the rows, and the linear
        classifier trains on the others.
    max_length : int, default=200
        The most nodes in a tree, before rescaling is written into it.
    max_samples : int or None, default=2000
        A longer table is represented by a stratified sample of about this many rows.
    rescale : bool, default=True
        Multiply each column by a power of ten, and shift one that lies far from zero, so that
        units hardly matter. The formulas include this, and so take the original columns.
    random_state : int, RandomState or None, default=0
        An integer gives the same model every time.
    class_weight : dict, "balanced" or None, default=None
        The fitness counts rows, so each class's rows are repeated in proportion to its weight.
    breeding : dict, default=None
        Any of ``initial_depths`` (2, 6), ``max_depth`` (17), ``tournament_size`` (7) and
        ``crossover_probability`` (0.9).
    n_jobs : int, default=None
        Threads that train the linear classifiers. -1 uses every core. It changes no result.
    verbose : int, default=0
        1 prints the search's progress about once a second, and 2 after every generation.

    Attributes
    ----------
    formulas_ : list of str
        One NumPy expression per dimension; ``protected_div(a, b)`` is 1 where b is 0.
    history_ : DataFrame
        One row per generation, with the fitness and length of the best individual so far and
        the population's means.
    stopped_ : {"perfect", "patience", "limit"}
        What ended the search.
    n_components_ : int
    model_ : FormulaModel
        The trees and the linear classifier, with ``to_dict`` and ``from_dict``.
    classes_ : ndarray
    n_features_in_ : int
    feature_names_in_ : ndarray
        Only if ``X`` had column names.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> X, y = make_circles(noise=0.02, random_state=0)
    >>> GPProjection(n_components=2).fit(X, y).score(X, y)
    1.0
    """

    __module__ = "evoprep"  # Pickles name the public class, so that this file can move.

    def __init__(
        self,
        n_components: int | Literal["auto"] = 3,
        *,
        preset: str = "auto",
        population_size: int | None = None,
        generations: int | None = None,
        functions: Sequence[str] | None = None,
        fitness: Any = None,
        patience: int | Literal["auto"] | None = "auto",
        cycles: int | None = None,
        validation_fraction: float | None = None,
        max_length: int | None = None,
        max_samples: int | Literal["auto"] | None = "auto",
        rescale: bool | None = None,
        random_state: int | np.random.RandomState | None = 0,
        class_weight: dict[Any, float] | str | None = None,
        breeding: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.preset = preset
        self.population_size = population_size
        self.generations = generations
        self.functions = functions
        self.fitness = fitness
        self.patience = patience
        self.cycles = cycles
        self.validation_fraction = validation_fraction
        self.max_length = max_length
        self.max_samples = max_samples
        self.rescale = rescale
        self.random_state = random_state
        self.class_weight = class_weight
        self.breeding = breeding
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Evolve the projection and its classifier."""
        check_parameters(self, _RULES)
        progress, seed = Progress(type(self).__name__, self.verbose), self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        given = self._given(_PAPER_ONLY | {"max_length": None})
        settings = Settings(self.n_components, **given.pop("breeding", {}), **given)
        table, labels, _ = self._training(X, y)
        codes = self._fit_classes(labels)
        weights = class_weights(self.class_weight, self.classes_, codes)[codes]
        rows = resampled(table, codes, weights)
        with threads_for(self.n_jobs) as threads:
            evolution = fit_projection(*rows, settings, int(seed), threads.map, progress)
        self._champions = evolution.champions
        self._use(evolution.model)
        self.history_ = pd.DataFrame(evolution.history)
        self.stopped_ = evolution.stopped
        self.n_components_ = self._n_features_out = len(self.formulas_)
        fitness = evolution.history[-1]["best_fitness"]
        progress.say(f"stopped ({self.stopped_}) at fitness {fitness:.4g}")
        return self

    def _given(self, unset: dict[str, Any]) -> dict[str, Any]:
        """Return those of these parameters that the user has set."""
        values = {name: getattr(self, name) for name in unset}
        return {name: x for name, x in values.items() if not one_of(unset[name]).accepts(x)}

    def _use(self, model: FormulaModel) -> None:
        self.model_, self.formulas_ = model, model.formulas(self._names)

    def _pickled(self) -> dict[str, Any]:
        """Leave out earlier generations' projections if they read categories that are left out."""
        state = dict(super()._pickled())
        champions = state.get("_champions", {}).values()
        read = {at for champion in champions for at in champion.used}
        if any(state["encoder_"].features_[at] != self.encoder_.features_[at] for at in read):
            del state["_champions"]
        return state

    def staged(self) -> list[Self]:
        """Return a fitted copy for each row of ``history_``, with the best projection until then.

        Generations with the same best projection share one copy.
        """
        # A pickle may hold only the last projection.
        check_is_fitted(self, "_champions", msg="staged() needs a new fit of this %(name)s.")
        stages: list[Self] = []
        for start, end in pairwise([*self._champions, len(self.history_)]):
            stage = copy(self)
            stage._use(self._champions[start])
            stages += [stage] * (end - start)
        return stages

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the formulas' values. Where one is not finite, its training mean stands in."""
        table = self._encoded(X)
        return self.model_.transform(table)

    def to_sympy(self) -> list[Any]:
        """Return one SymPy expression per dimension."""
        check_is_fitted(self, "model_")
        return [to_sympy(tree, self._names) for tree in self.model_.trees]

    def to_latex(self) -> list[str]:
        """Return one formula per dimension, for LaTeX's math mode."""
        check_is_fitted(self, "model_")
        return [to_latex(tree, self._names) for tree in self.model_.trees]
