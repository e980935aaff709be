"""The GP classifier as a scikit-learn estimator."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from evoprep.core.errors import InputError
from evoprep.core.seeds import search_seed
from evoprep.estimators.base import FormulaClassifier
from evoprep.estimators.classifier.modern.fitting import ModernSettings, fit_modern
from evoprep.estimators.classifier.paper import BREEDING, PaperSettings, fit_paper
from evoprep.estimators.parameters import (
    BOOLEAN,
    CLASS_WEIGHT,
    NAMES,
    NONE,
    check_parameters,
    one_of,
    whole,
)
from evoprep.estimators.progress import VERBOSE, Progress
from evoprep.estimators.threads import N_JOBS, threads_for
from evoprep.estimators.weights import class_weights, resampled
from evoprep.gp.formulas import Names, to_latex, to_sympy
from evoprep.gp.numerics import exp
from evoprep.gp.programs import MAX_LENGTH, Tree
from evoprep.models.features import Feature

_RULES = {
    "population_size": whole(2),
    "generations": whole(0),
    "preset": one_of("modern", "paper"),
    "functions": NAMES | NONE,
    "max_length": whole(1, MAX_LENGTH) | NONE,
    "class_weight": CLASS_WEIGHT,
    "standardize": BOOLEAN,
    "n_jobs": N_JOBS,
    "breeding": BREEDING | NONE,
    "verbose": VERBOSE,
}


def _is_modern(classifier: "GPClassifier") -> bool:
    return classifier.preset == "modern"


def _indicator_groups(features: Sequence[Feature]) -> list[list[int]]:
    """Return the positions of each column's categories, and of each mark of gaps."""
    groups: dict[tuple[str, bool], list[int]] = {}
    for position, feature in enumerate(features):
        if feature.kind in ("category", "other", "gap"):
            groups.setdefault((feature.column, feature.kind == "gap"), []).append(position)
    return list(groups.values())


class GPClassifier(FormulaClassifier):
    """A classifier whose model is a short formula, found with the help of genetic programming.

    It takes a table as it is: numbers, gaps, text, categories, booleans and dates.

    Parameters
    ----------
    population_size : int, default=200
    generations : int, default=500
        "modern" spends them on restarts, and stops once these gain nothing. With 0 it evolves
        nothing, and its scan alone finds the terms.
    preset : {"modern", "paper"}, default="modern"
        "modern" is a logistic model of a few terms that all classes share: ramps, steps, sets of
        categories, their products, and evolved expressions.
        "paper" is HeuristicLab's GP as Al Shorman et al. (2018) ran it.
    functions : list of str, default=None
        Names such as "add", "div", "sin" or "log"; by default the preset's own. "modern" joins
        its terms in a weighted sum whatever they are.
    max_length : int, default=None
        The most nodes in a formula; a weighted column is one node. By default "modern" keeps
        the terms that pay, up to 60, and "paper" has 13 nodes.
    random_state : int, RandomState or None, default=0
        The ``seed`` of one of the scale study's runs repeats that run.
    class_weight : dict, "balanced" or None, default=None
        Weights in the log loss ("modern") or in the choice of thresholds ("paper").
    standardize : bool, default=True
        Whether "modern" evolves on standardized columns. Formulas use the original units.
    n_jobs : int, default=None
        Threads, which help on long tables. It changes no result.
    breeding : dict, default=None
        For "paper", any of ``max_depth`` (13), ``tournament_size`` (5), ``mutation_rate`` (0.15),
        ``elites`` (1) and ``internal_point_rate`` (0.9).
    verbose : int, default=0
        1 prints the search's progress about once a second, and 2 after every round ("modern")
        or generation ("paper").

    Attributes
    ----------
    formula_ : str
        A NumPy expression of the columns. For "modern", the log-odds of ``classes_[1]``, or with
        more classes a list of their softmax scores. For "paper", the output to be thresholded.
    terms_ : DataFrame
        Only for "modern": a row for each term, the most important first. It has the term's
        ``formula``, its ``weight`` in the log-odds (or a ``weight_LABEL`` for each class),
        and its ``importance``: the standard deviation of what it adds on the training rows.
    intercept_ : ndarray
        Only for "modern": what each score adds to its weighted terms.
    rule_ : str
        A NumPy expression for the predicted position in ``classes_``.
    length_ : int
        Nodes in ``formula_``.
    train_loss_ : float
        The mean log loss ("modern"), or the clipped mean squared error ("paper").
    history_ : ndarray
        The lowest value so far of what the search minimises, at the start and after each round
        ("modern": loss plus the terms' costs, per row) or generation ("paper": ``train_loss_``).
    front_ : DataFrame
        The ``length``, ``train_loss``, ``formula`` and number of ``terms`` of each model that
        ``shortened`` can give.
    classes_ : ndarray

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"age": [25, None, 47, 62] * 10, "smoker": ["no", "no", "yes", "no"] * 10})
    >>> model = GPClassifier().fit(X, ["well", "well", "ill", "well"] * 10)
    >>> "`smoker=yes`" in model.formula_
    True
    >>> model.predict(pd.DataFrame({"age": [50], "smoker": ["yes"]})).tolist()
    ['ill']
    """

    def __init__(
        self,
        population_size: int = 200,
        generations: int = 500,
        preset: str = "modern",
        functions: list[str] | None = None,
        max_length: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        *,
        class_weight: dict[Any, float] | str | None = None,
        standardize: bool = True,
        n_jobs: int | None = None,
        breeding: dict[str, Any] | None = None,
        verbose: int = 0,
    ) -> None:
        self.population_size = population_size
        self.generations = generations
        self.preset = preset
        self.functions = functions
        self.max_length = max_length
        self.random_state = random_state
        self.class_weight = class_weight
        self.standardize = standardize
        self.n_jobs = n_jobs
        self.breeding = breeding
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Evolve a formula for a table and its labels.

        Small whole numbers in ``sample_weight`` say how often a row occurs. Of other weights only
        the proportions count, and "paper" follows them by repeating rows.
        """
        check_parameters(self, _RULES)
        progress = Progress(type(self).__name__, self.verbose)
        table, labels, row_weights = self._training(X, y, sample_weight)
        codes = self._coded(labels)
        progress.say(f"{len(table)} rows, {table.shape[1]} columns, {len(self.classes_)} classes")
        keys = ("population_size", "generations", "functions", "max_length")
        given = {name: getattr(self, name) for name in keys if getattr(self, name) is not None}
        seed = search_seed(self.random_state)
        weights = class_weights(self.class_weight, self.classes_, codes, row_weights)
        self._front: Sequence[tuple[Any, ...]]  # each starts with a model and its loss
        if _is_modern(self):
            settings = ModernSettings(**given, standardize=self.standardize)
            weights = weights[codes] * (1 if row_weights is None else row_weights)
            with threads_for(self.n_jobs) as threads:
                groups = _indicator_groups(self.encoder_.features_)
                modern = fit_modern(
                    table, codes, settings, seed, weights, threads.map, groups, progress
                )
            self._front, self.history_ = list(map(tuple, modern.front)), modern.history
        else:
            table, codes = resampled(table, codes, row_weights)
            paper = fit_paper(
                table,
                codes,
                PaperSettings(**given | (self.breeding or {})),
                seed,
                weights,
                progress=progress,
                threads=effective_n_jobs(self.n_jobs),
            )
            self._front, self.history_ = [(paper.model, paper.train_loss)], paper.history
        names = self._names
        self.front_ = pd.DataFrame(
            [(m.length, loss, m.formula(names), len(m.terms)) for m, loss, *_ in self._front],
            columns=["length", "train_loss", "formula", "terms"],
        )
        self._using(*self._front[-1])
        progress.say(f"done: {self.length_} nodes, training loss {self.train_loss_:.4g}")
        return self

    def _using(self, model: Any, train_loss: float, importances: np.ndarray | None = None) -> Self:
        self.model_, self.train_loss_, self.length_ = model, train_loss, model.length
        self.formula_, self.rule_ = model.formula(self._names), model.rule(self._names)
        if importances is None:  # "paper", or a pickle of the first release
            for stale in vars(self).keys() & {"terms_", "intercept_"}:
                delattr(self, stale)
            return self
        names, weights = self._names, model.weights[:, :-1]
        titles = [f"weight_{label}" for label in self.classes_] if len(weights) > 1 else ["weight"]
        self.terms_ = pd.DataFrame(weights.T, columns=titles).assign(importance=importances)
        self.terms_.insert(0, "formula", model.term_formulas(names))
        self.intercept_ = model.weights[:, -1].copy()
        return self

    @available_if(_is_modern)
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each row's probability of each of ``classes_``. Only for "modern"."""
        table = self._encoded(X)
        return exp(self.model_.log_probabilities(table))

    def shortened(self, max_length: int) -> Self:
        """Return a fitted copy with the longest model of ``front_`` within that length."""
        check_is_fitted(self)
        fitting = [entry for entry in self._front if entry[0].length <= max_length]
        if not fitting:
            raise InputError(f"The shortest formula has {self._front[0][0].length} nodes.")
        return copy(self)._using(*fitting[-1])

    def to_sympy(self) -> Any:
        """Return ``formula_`` as a SymPy expression, or as a list of them if it is a list."""
        return self._exported(to_sympy)

    def to_latex(self) -> str | list[str]:
        """Return ``formula_`` for LaTeX's math mode, or a list of texts if it is a list."""
        return self._exported(to_latex)

    def _exported(self, export: Callable[[Tree, Names], Any]) -> Any:
        check_is_fitted(self)
        formulas = [export(tree, self._names) for tree in self.model_.trees]
        return formulas[0] if len(formulas) == 1 else formulas

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # The paper's GP regresses on class codes, which suits three or more classes badly.
        tags.classifier_tags.poor_score = not _is_modern(self)
        return tags
