"""The GP classifier as a scikit-learn estimator."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from evoprep.core.errors import InputError
from evoprep.core.names import distinct_names
from evoprep.core.seeds import search_seed
from evoprep.estimators.base import FormulaClassifier
from evoprep.estimators.classifier.constraints import DIRECTIONS, Constraints, directions
from evoprep.estimators.classifier.modern.fitting import ModernSettings, fit_modern, front_of
from evoprep.estimators.groups import group_codes
from evoprep.estimators.parameters import (
    BOOLEAN,
    CLASS_WEIGHT,
    NAMES,
    NONE,
    PROBABILITY,
    RISING,
    check_parameters,
    dict_of,
    one_of,
    whole,
)
from evoprep.estimators.progress import VERBOSE, Progress
from evoprep.estimators.threads import N_JOBS, threads_for
from evoprep.estimators.weights import class_weights, resampled, weighted_rows
from evoprep.gp.formulas import Names, to_latex, to_sympy
from evoprep.gp.programs import MAX_DEPTH, MAX_LENGTH, Tree, constant
from evoprep.models.explanation import training_ranges
from evoprep.models.formula import FormulaModel, positions_read
from evoprep.models.plain import evaluate

_BREEDING = dict_of(
    max_depth=whole(1, MAX_DEPTH),
    tournament_size=whole(1),
    mutation_rate=PROBABILITY,
    elites=whole(0),
    internal_point_rate=PROBABILITY,
)
_RULES = {
    "population_size": whole(2),
    "generations": whole(0),
    "preset": one_of("modern", "paper"),
    "functions": NAMES | NONE,
    "max_length": whole(1, MAX_LENGTH) | NONE,
    "class_weight": CLASS_WEIGHT,
    "monotonic_cst": DIRECTIONS,
    "additive": BOOLEAN,
    "max_features": whole(1) | NONE,
    "standardize": BOOLEAN,
    "n_jobs": N_JOBS,
    "breeding": _BREEDING | NONE,
    "checkpoints": RISING | NONE,
    "verbose": VERBOSE,
}


def _is_modern(classifier: "GPClassifier") -> bool:
    return classifier.preset == "modern"


def _is_paper(classifier: "GPClassifier") -> bool:
    return classifier.preset == "paper"


class NothingFoundWarning(UserWarning):
    """No column says more about the class than chance would."""


class GPClassifier(TransformerMixin, FormulaClassifier):
    """A classifier whose model is a short formula, found with the help of genetic programming.

    It takes a table as it is: numbers, gaps, text, categories, booleans, dates and durations.

    Parameters
    ----------
    population_size : int, default=200
    generations : int, default=500
        "modern" spends them on restarts, where columns clearly interact, and stops once these gain
        nothing. With 0 it evolves nothing, and its scan alone finds the terms.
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
    monotonic_cst : dict or list of int, default=None
        For "modern" and two classes: 1 for a column along which the probability of
        ``classes_[1]`` must never fall, -1 if it must never rise, and 0 for any other. Give a dict
        by name, or a number for each column. It holds for every row and every value.
    additive : bool, default=False
        For "modern": whether each term reads only one column.
    max_features : int, default=None
        For "modern": the most columns of the table that the model may read.
    standardize : bool, default=True
        Whether "modern" evolves on standardized columns. Formulas use the original units.
    n_jobs : int, default=None
        Threads, which help on long tables. It changes no result.
    breeding : dict, default=None
        For "paper", any of ``max_depth`` (13), ``tournament_size`` (5), ``mutation_rate`` (0.15),
        ``elites`` (1) and ``internal_point_rate`` (0.9).
    checkpoints : list of int, default=None
        For "paper", the generations whose best formulas ``staged`` returns, in rising order.
        0 is the random population. They change no result.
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
        its ``importance`` (the standard deviation of what it adds on the training rows), and a
        ``sentence`` that says it in words.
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

    __module__ = "evoprep"  # Pickles name the public class, so that this file can move.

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
        monotonic_cst: Mapping[Any, int] | ArrayLike | None = None,
        additive: bool = False,
        max_features: int | None = None,
        standardize: bool = True,
        n_jobs: int | None = None,
        breeding: dict[str, Any] | None = None,
        checkpoints: Sequence[int] | None = None,
        verbose: int = 0,
    ) -> None:
        self.population_size = population_size
        self.generations = generations
        self.preset = preset
        self.functions = functions
        self.max_length = max_length
        self.random_state = random_state
        self.class_weight = class_weight
        self.monotonic_cst = monotonic_cst
        self.additive = additive
        self.max_features = max_features
        self.standardize = standardize
        self.n_jobs = n_jobs
        self.breeding = breeding
        self.checkpoints = checkpoints
        self.verbose = verbose

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Evolve a formula for a table and its labels.

        Small whole numbers in ``sample_weight`` say how often a row occurs. Of other weights only
        the proportions count, and "paper" follows them by repeating rows.

        ``groups`` names each row's subject, such as a patient with several visits. "modern" then
        holds out whole groups, and keeps only the terms that so many subjects support. "paper"
        makes no such choices, and ignores it.
        """
        check_parameters(self, _RULES)
        progress = Progress(type(self).__name__, self.verbose)
        table, labels, row_weights = self._training(X, y, sample_weight)
        codes = self._fit_classes(labels)
        members = group_codes(
            groups, len(table) if sample_weight is None else np.asarray(sample_weight).size
        )
        if members is not None and sample_weight is not None:
            members = members[weighted_rows(sample_weight, len(members))[0]]
        progress.say(f"{len(table)} rows, {table.shape[1]} columns, {len(self.classes_)} classes")
        seed, constraints = search_seed(self.random_state), self._constraints()
        weights = class_weights(self.class_weight, self.classes_, codes, row_weights)
        if _is_modern(self):
            weights = weights[codes] * (1 if row_weights is None else row_weights)
            self._fit_modern(table, codes, weights, members, constraints, seed, progress)
        else:
            self._fit_paper(*resampled(table, codes, row_weights), weights, seed, progress)
        self._with_model(*self._front[-1])
        progress.say(f"done: {self.length_} nodes, training loss {self.train_loss_:.4g}")
        return self

    def _settings(self) -> dict[str, Any]:
        """Return the parameters that both presets take, but for those left to the preset."""
        names = ("population_size", "generations", "functions", "max_length")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def _constraints(self) -> Constraints:
        signs = directions(self.monotonic_cst, self.encoder_.schema_, len(self.classes_))
        if _is_paper(self) and (signs or self.additive or self.max_features):
            raise InputError('monotonic_cst, additive and max_features need preset="modern".')
        return Constraints(self.encoder_.features_, signs, bool(self.additive), self.max_features)

    def _fit_modern(
        self,
        X: np.ndarray,
        codes: np.ndarray,
        weights: np.ndarray,
        groups: np.ndarray | None,
        constraints: Constraints,
        seed: int,
        progress: Progress,
    ) -> None:
        settings = ModernSettings(**self._settings(), standardize=self.standardize)
        with threads_for(self.n_jobs) as threads:
            found = fit_modern(
                X, codes, settings, seed, weights, threads.map, constraints, progress, groups
            )
        # Each entry has a model, its loss and, for "modern", its terms' importances.
        self._front: list[tuple[Any, ...]] = list(map(tuple, found.front))
        self._narrower: list[tuple[Any, ...]] = list(map(tuple, found.narrower))
        self._stages: list[tuple[FormulaModel, float]] = []
        self.history_ = found.history
        read = positions_read(term for model in self._formulas() for term in model.terms)
        self._ranges = training_ranges(self.encoder_.features_, X, read)
        if found.is_empty:
            warnings.warn(
                "GPClassifier found nothing: no term that it may use says more about the class "
                "than chance would, so every row gets the classes' shares.",
                NothingFoundWarning,
                stacklevel=3,
            )

    def _fit_paper(
        self, X: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int, progress: Progress
    ) -> None:
        # Only this preset needs the compiler, which is slow to load.
        from evoprep.estimators.classifier.paper import PaperSettings, fit_paper

        settings = PaperSettings(**self._settings() | (self.breeding or {}))
        checkpoints = [] if self.checkpoints is None else list(map(int, self.checkpoints))
        threads = effective_n_jobs(self.n_jobs)
        leaders, self.history_ = fit_paper(
            X, codes, settings, seed, weights, checkpoints, progress, threads
        )
        self._stages, self._front, self._narrower = leaders[:-1], [leaders[-1]], []

    def _with_model(
        self, model: FormulaModel, train_loss: float, importances: np.ndarray | None = None
    ) -> Self:
        self.model_, self.train_loss_, self.length_ = model, train_loss, model.length
        self._importances = importances
        return self

    def _formulas(self) -> list[FormulaModel]:
        kinds = ("_front", "_narrower", "_stages")
        return [model for kind in kinds for model, *_ in getattr(self, kind, ())]

    # Texts and frames are made when they are asked for, since they take as long as a small search.

    @property
    def formula_(self) -> str:
        return self.get_formula()

    @property
    def rule_(self) -> str:
        return self.get_rule()

    @property
    def front_(self) -> pd.DataFrame:
        names = self._names
        rows = [(m.length, loss, m.formula(names), len(m.terms)) for m, loss, *_ in self._front]
        return pd.DataFrame(rows, columns=["length", "train_loss", "formula", "terms"])

    @property
    def terms_(self) -> pd.DataFrame:
        check_is_fitted(self, "model_")
        return self._saved().terms_

    @property
    def intercept_(self) -> np.ndarray:
        check_is_fitted(self, "model_")
        return self._saved().intercept_

    def get_formula(self, input_features: Sequence[str] | None = None) -> str:
        """Return ``formula_``, with these names for the columns that ``fit`` was given."""
        names = self._names_from(input_features)
        return self.model_.formula(names)

    def get_rule(self, input_features: Sequence[str] | None = None) -> str:
        """Return ``rule_``, with these names for the columns that ``fit`` was given."""
        names = self._names_from(input_features)
        return self.model_.rule(names)

    def _names_from(self, input_features: Sequence[str] | None) -> Names:
        check_is_fitted(self, "model_")
        if input_features is None:
            return self._names
        if len(input_features) != self.n_features_in_:
            raise InputError(f"input_features must name all {self.n_features_in_} columns.")
        new = dict(zip(self.encoder_.schema_.columns, map(str, input_features), strict=True))
        return distinct_names([f.name_for(new[f.column]) for f in self.encoder_.features_])

    @available_if(_is_paper)
    def formula_output(self, X: ArrayLike) -> np.ndarray:
        """Return the clipped value of ``formula_``, which the thresholds turn into a class."""
        table = self._encoded(X)
        return self.model_.transform(table)[:, 0]

    @available_if(_is_paper)
    def staged(self) -> list[Self]:
        """Return a fitted copy for each of ``checkpoints``, with the best formula until then.

        Each has thresholds of its own. Checkpoints with the same formula share one copy.
        """
        check_is_fitted(self, "model_")
        models = {loss: model for model, loss in self._stages}
        copies = {loss: copy(self)._with_model(model, loss) for loss, model in models.items()}
        return [copies[loss] for _, loss in self._stages]

    @available_if(_is_modern)
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each row's probability of each of ``classes_``. Only for "modern"."""
        table = self._encoded(X)
        return self.model_.probabilities(table)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the value of each of ``terms_``, or for "paper" that of its one formula.

        A model with no terms gives a column of ones, so that a pipeline's next step has an input.
        """
        table = self._encoded(X)
        return self.model_.link.defined(evaluate(self.model_.terms or [constant(1)], table))

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """Return the formula of each column that ``transform`` gives."""
        names = self._names_from(input_features)
        return np.array(distinct_names(self.model_.term_formulas(names) or ["1.0"]), dtype=object)

    def shortened(self, max_length: int) -> Self:
        """Return a fitted copy with the longest model of ``front_`` within that length."""
        check_is_fitted(self)
        fitting = [entry for entry in self._front if entry[0].length <= max_length]
        if not fitting:
            raise InputError(f"The shortest formula has {self._front[0][0].length} nodes.")
        return copy(self)._with_model(*fitting[-1])

    @available_if(_is_modern)
    def narrowed(self, max_features: int) -> Self:
        """Return a fitted copy with this fit's best model of at most so many columns.

        A fit that was given ``max_features`` has one for each smaller number; any other has only
        the models of ``front_``.
        """
        check_is_fitted(self)
        features, narrow = self.encoder_.features_, copy(self)
        within = [
            entry
            for entry in [*reversed(self._front), *getattr(self, "_narrower", ())]
            if len({features[at].column for at in positions_read(entry[0].terms)}) <= max_features
        ]
        if not within:
            raise InputError(f"max_features must not be negative, but is {max_features}.")
        narrow._front = front_of(sorted(within, key=lambda entry: entry[1]))
        return narrow._with_model(*narrow._front[-1])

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
