"""The GP classifier as a scikit-learn estimator."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from evoprep.core.errors import InputError
from evoprep.gp.formulas import to_latex, to_sympy
from evoprep.scale.paper import PaperSettings, fit_paper


class GPClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose model is a short formula, evolved by genetic programming."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": [Interval(Integral, 2, None, closed="left")],
        "generations": [Interval(Integral, 0, None, closed="left")],
        "preset": [StrOptions({"paper"})],
        "functions": [list, tuple, set, None],
        "max_length": [Interval(Integral, 1, None, closed="left"), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        population_size: int = 200,
        generations: int = 500,
        preset: str = "paper",
        functions: list[str] | None = None,
        max_length: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.population_size = population_size
        self.generations = generations
        self.preset = preset
        self.functions = functions
        self.max_length = max_length
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The labels hold only one class; a classifier needs at least two.")
        names = ("population_size", "generations", "functions", "max_length")
        given = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        seed = int(check_random_state(self.random_state).randint(2**31))
        fit = fit_paper(np.asarray(X), codes, PaperSettings(**given), seed)
        self.model_, self.train_loss_, self.history_ = fit.model, fit.train_loss, fit.history
        self.formula_, self.rule_ = fit.model.formula(self._names), fit.model.rule(self._names)
        self.length_ = fit.model.length
        return self

    @property
    def _names(self) -> list[str] | None:
        return getattr(self, "feature_names_in_", None)

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.classes_[
            self.model_.predict(validate_data(self, X, dtype=np.float64, reset=False))
        ]

    def to_sympy(self) -> Any:
        check_is_fitted(self)
        return to_sympy(self.model_.tree, self._names)

    def to_latex(self) -> str:
        check_is_fitted(self)
        return to_latex(self.model_.tree, self._names)
