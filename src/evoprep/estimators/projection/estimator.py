"""Projections by formulas, as a scikit-learn estimator."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from itertools import pairwise
from numbers import Integral
from types import MappingProxyType
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from evoprep.core.errors import InputError
from evoprep.estimators.base import FormulaClassifier, one_blas_thread
from evoprep.estimators.classifier.constraints import Constraints
from evoprep.estimators.classifier.modern.fitting import ModernSettings, fit_modern
from evoprep.estimators.groups import group_codes
from evoprep.estimators.parameters import (
    CLASS_WEIGHT,
    NONE,
    PROBABILITY,
    Rule,
    check_parameters,
    dict_of,
    one_of,
    whole,
)
from evoprep.estimators.progress import VERBOSE, Progress
from evoprep.estimators.projection.choice import AUTO_SIZES, classified, first_good_enough
from evoprep.estimators.projection.modern import Projector
from evoprep.estimators.threads import N_JOBS, threads_for
from evoprep.estimators.weights import class_weights, resampled
from evoprep.gp.formulas import to_latex, to_sympy
from evoprep.models.model import Model

_DEPTHS = Rule(
    lambda x: isinstance(x, list | tuple) and len(x) == 2 and all(map(whole(0, 10).accepts, x)),
    "two depths from 0 to 10",
)
_BREEDING = dict_of(
    initial_depths=_DEPTHS,
    max_depth=whole(1, 50),
    tournament_size=whole(1),
    crossover_probability=PROBABILITY,
)
# The paper's Settings check the other parameters.
_RULES = {
    "n_components": one_of("auto") | whole(1, 32),
    "preset": one_of("auto", "modern", "paper"),
    "max_length": whole(1) | NONE,
    "class_weight": CLASS_WEIGHT,
    "breeding": _BREEDING | NONE,
    "n_jobs": N_JOBS,
    "verbose": VERBOSE,
}
# Only the paper's search has these parameters. Each is given with the value that leaves it unset.
_PAPER_ONLY = {
    **dict.fromkeys(["population_size", "generations", "functions", "fitness", "cycles"]),
    **dict.fromkeys(["validation_fraction", "rescale", "breeding"]),
    **dict.fromkeys(["patience", "max_samples"], "auto"),  # For these, None means no limit.
}


def _is_linear(projection: "GPProjection") -> bool:
    return isinstance(projection.fitness, str | None)


class GPProjection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, FormulaClassifier):
    """Find formulas that project a table to a few dimensions, in which its classes part.

    It takes a table as it is: numbers, gaps, text, categories, booleans and dates.

    Parameters
    ----------
    n_components : int or "auto", default=3
        Dimensions, at most 32. "auto" takes the fewest of 1 to 4 whose accuracy is within one
        standard error of the best; "paper" holds out a quarter of the rows for that.
    preset : {"auto", "modern", "paper"}, default="auto"
        In "modern", a dimension is a sum of at most ten columns and terms of ``GPClassifier``.
        "paper" is the method of Estébanez, Aler and Valls (2005): an individual is one tree per
        dimension, and its fitness is the accuracy of a classifier on the projected rows.
        "auto" is "modern", unless a parameter is given that only "paper" has.
    max_length : int, default=None
        The most nodes in a dimension. "paper" has 200, before rescaling is written into a tree.
    random_state : int, RandomState or None, default=0
        An integer gives the same model every time.
    class_weight : dict, "balanced" or None, default=None
        Weights in the log loss. "paper" counts rows, and so repeats them in these proportions.
    n_jobs : int, default=None
        Threads. -1 uses every core. It changes no result.
    verbose : int, default=0
        1 prints the search's progress about once a second, and 2 after every step.

    Other Parameters
    ----------------
    These are for "paper" alone, and giving one selects it. Left unset, each is as stated.

    population_size : int, 500
    generations : int, 100
        Generations bred after the random one. A perfect fitness ends the search sooner.
    functions : list of str, ["arithmetic", "quadratic"]
        Single functions, or the groups "arithmetic" (add, sub, mul, div), "quadratic" (square,
        sqrt) and "trigonometric" (sin, cos, tan, asin, acos, atan). Division and the square root
        are protected.
    fitness : {"perceptron", "fisher"} or a classifier, "perceptron"
        Fisher's discriminant has a closed form and is far faster. Any other classifier gets the
        standardized dimensions, and the classes as 0, 1, ...; it is scored on held-out rows.
    patience : int or None, 50
        Generations without a gain in fitness that end the search.
    cycles : int, 500
        The most passes that a perceptron makes over the rows. Its best one counts.
    validation_fraction : float, none but for 0.3 with a classifier
        The fitness is the accuracy on this share of the rows, after training on the others.
    max_samples : int or None, 2000
        A longer table is represented by a stratified sample of about this many rows.
    rescale : bool, True
        Multiply each column by a power of ten, and shift one that lies far from zero, so that
        units hardly matter. The formulas include this, and so take the original columns.
    breeding : dict
        Any of ``initial_depths`` (2, 6), ``max_depth`` (17), ``tournament_size`` (7) and
        ``crossover_probability`` (0.9).

    Attributes
    ----------
    formulas_ : list of str
        One NumPy expression per dimension; ``protected_div(a, b)`` is 1 where b is 0.
    history_ : DataFrame
        One row per generation, with the fitness and length of the best individual so far and
        the population's means. "modern" has one row, with its training accuracy and length.
    stopped_ : {"perfect", "patience", "limit", "converged"}
        What ended the search. The last is for "modern".
    n_components_ : int
    model_ : FormulaModel
        The trees and the linear classifier, with ``to_dict`` and ``from_dict``.
    classifier_ : estimator or None
        A classifier that was given as ``fitness``, fitted on all the projected rows. It predicts.
    classes_ : ndarray

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> X, y = make_circles(noise=0.02, random_state=0)
    >>> GPProjection(n_components=2).fit(X, y).score(X, y)
    1.0
    """

    __module__ = "evoprep"  # Pickles name the public class, so that this file can move.
    # Earlier releases' pickles lack these two.
    classifier_: Any = None
    _classifiers: Mapping[int, Any] = MappingProxyType({})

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

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, *, _teacher: Any = None
    ) -> Self:
        """Find the projection and its classifier. ``groups`` is as in ``GPClassifier``."""
        # The advice has a formula of these columns already, and gives it as the `_teacher`.
        check_parameters(self, _RULES)
        given = {name: getattr(self, name) for name in _PAPER_ONLY}
        given = {name: x for name, x in given.items() if not one_of(_PAPER_ONLY[name]).accepts(x)}
        if given and self.preset == "modern":
            raise InputError(f'Only preset="paper" takes {" and ".join(given)}.')
        progress, seed = Progress(type(self).__name__, self.verbose), self.random_state
        seed = int(seed) if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        table, labels, _ = self._training(X, y)
        codes = self._fit_classes(labels)
        weights = class_weights(self.class_weight, self.classes_, codes)[codes]
        members = group_codes(groups, len(codes))
        with threads_for(self.n_jobs) as threads:
            if given or self.preset == "paper":
                rows = resampled(table, codes, weights)
                self._fit_paper(*rows, given, seed, threads.map, progress)
            else:
                self._fit_modern(
                    table, codes, weights, members, seed, threads.map, progress, _teacher
                )
        self._use(max(self._champions))
        self.n_components_ = self._n_features_out = len(self.formulas_)
        fitness = self.history_["best_fitness"].iloc[-1]
        progress.say(f"stopped ({self.stopped_}) at fitness {fitness:.4g}")
        return self

    def _fit_modern(
        self,
        X: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray,
        groups: np.ndarray | None,
        seed: int,
        for_each: Callable,
        progress: Progress,
        teacher: Any,
    ) -> None:
        features, settings = Constraints(self.encoder_.features_), ModernSettings()
        search = settings, seed, weights, for_each, features, progress, groups
        teacher = teacher or fit_modern(X, y, *search).model
        sizes = AUTO_SIZES if self.n_components == "auto" else [int(self.n_components)]
        with one_blas_thread():
            projector = Projector(X, y, weights, teacher, features, seed)
            models = [projector.project(size, self.max_length) for size in sizes]
        accuracies = [np.average(model.predict(X) == y, weights=weights) for model in models]
        # A perfect score has no standard error, so one row would decide.
        best = first_good_enough([min(each, 0.99) for each in accuracies], len(y))
        self._champions, self._classifiers, self.stopped_ = {0: models[best]}, {}, "converged"
        entry = {"generation": 0, "best_fitness": accuracies[best], "length": models[best].length}
        self.history_ = pd.DataFrame([entry])

    def _fit_paper(
        self,
        X: np.ndarray,
        y: np.ndarray,
        given: dict[str, Any],
        seed: int,
        for_each: Callable,
        progress: Progress,
    ) -> None:
        # Only this preset needs the compiler, which is slow to load.
        from evoprep.estimators.projection.fitting import fit_projection
        from evoprep.estimators.projection.settings import Settings

        given = given | ({"max_length": self.max_length} if self.max_length else {})
        settings = Settings(self.n_components, **given.pop("breeding", {}), **given)
        found = fit_projection(X, y, settings, seed, for_each, progress)
        self._champions, self._classifiers = found.champions, found.classifiers
        self.history_, self.stopped_ = pd.DataFrame(found.history), found.stopped

    def _use(self, generation: int) -> None:
        self.model_, self.classifier_ = (
            self._champions[generation],
            self._classifiers.get(generation),
        )
        self.formulas_ = self.model_.formulas(self._names)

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
            stage._use(start)
            stages += [stage] * (end - start)
        return stages

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the formulas' values. Where one is not finite, its training mean stands in."""
        table = self._encoded(X)
        return self.model_.transform(table)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return a class for every row, also where a formula overflows or is undefined."""
        table = self._encoded(X)
        return self.classes_[classified(table, self.model_, self.classifier_)]

    @available_if(_is_linear)
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each class's score or, with two classes, the lead of ``classes_[1]``."""
        return super().decision_function(X)

    def _saved(self) -> Model:
        if self.classifier_ is not None:
            raise InputError("A classifier that was given as the fitness is no formula. Pickle it.")
        model = super()._saved()
        model.approach = "projection"
        return model

    def to_sympy(self) -> list[Any]:
        """Return one SymPy expression per dimension."""
        check_is_fitted(self, "model_")
        return [to_sympy(tree, self._names) for tree in self.model_.trees]

    def to_latex(self) -> list[str]:
        """Return one formula per dimension, for LaTeX's math mode."""
        check_is_fitted(self, "model_")
        return [to_latex(tree, self._names) for tree in self.model_.trees]
