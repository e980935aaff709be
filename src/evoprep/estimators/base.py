"""What the estimators share: each takes a table as it is, and starts with an Encoder."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike
from evoprep.estimators.pickling import PublicEstimator
from evoprep.estimators.weights import weighted_rows
from evoprep.gp.formulas import Names
from evoprep.models.encoder import Encoder, Table, as_table, is_like_training_array, with_raw_input
from evoprep.models.features import feature_names
from evoprep.models.formula import FormulaModel, positions_read
from evoprep.models.model import Model

_thread_pools = cache(ThreadpoolController)  # Finding the loaded libraries takes 10 ms.


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep matrix products on one thread, since their last bits depend on the number of threads."""
    return _thread_pools().limit(limits=1, user_api="blas")


def checked_labels(y: Any, table: Table) -> np.ndarray:
    """Return the labels as a vector. Plain class codes skip scikit-learn's slow checks."""
    is_codes = type(y) is np.ndarray and y.shape == (len(table),) and y.dtype.kind in "biu"
    # scikit-learn warns of labels that are mostly distinct, since they suggest a regression.
    if is_codes and 2 * len(np.unique(y)) <= len(y):
        return y
    labels = column_or_1d(y, warn=True)
    if pd.isna(labels).any():
        raise InputError("Input y contains NaN: drop the rows that have no label.")
    check_consistent_length(table, labels)
    check_classification_targets(check_array(labels, ensure_2d=False, dtype=None))
    return labels


class TableEstimator(PublicEstimator):
    def _training(
        self, X: Any, y: ArrayLike | None, sample_weight: ArrayLike | None = None
    ) -> tuple[np.ndarray, Any, Any]:
        """Fit the encoder. Return the encoded rows, their labels, and their weights if any."""
        table = as_table(X)
        validate_data(self, X, y, skip_check_array=True)
        labels, weights = None if y is None else checked_labels(y, table), None
        if sample_weight is not None and labels is not None:
            rows, weights = weighted_rows(sample_weight, len(table))
            table, labels = pd.DataFrame(table, copy=False).take(rows), labels[rows]
        self.encoder_ = Encoder().fit_table(table, getattr(self, "feature_names_in_", None), labels)
        return self.encoder_.transform_table(table), labels, weights

    def _encoded(self, X: ArrayLike) -> np.ndarray:
        """Check new rows against those of ``fit``, and return their features."""
        check_is_fitted(self, "encoder_")
        table = as_table(X)
        if not is_like_training_array(self, X):
            validate_data(self, X, reset=False, skip_check_array=True)
        return self.encoder_.transform_table(table)

    def _formulas(self) -> list[FormulaModel]:
        """Return all the formulas that a pickle of the fitted estimator holds."""
        return []

    def _pickled(self) -> dict[str, Any]:
        """Leave out the categories that no formula reads, since they may be names or addresses."""
        if not hasattr(self, "encoder_") or self.encoder_.takes_numbers:
            return self.__dict__
        read = positions_read(term for formula in self._formulas() for term in formula.terms)
        return self.__dict__ | {"encoder_": self.encoder_.keeping(read)}

    def __sklearn_tags__(self) -> Tags:
        return with_raw_input(super().__sklearn_tags__())


class FormulaClassifier(ClassifierMixin, TableEstimator):
    model_: FormulaModel

    def _fit_classes(self, labels: np.ndarray) -> np.ndarray:
        """Learn ``classes_``, and return each label's position in it."""
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The labels hold only one class; a classifier needs at least two.")
        return codes

    @property
    def _names(self) -> Names:
        """The features' names in formulas, or None if they are just x0, x1, ..."""
        check_is_fitted(self, "encoder_")
        names = feature_names(self.encoder_.features_)
        plain = names == [f"x{position}" for position in range(self.n_features_in_)]
        return None if plain and not hasattr(self, "feature_names_in_") else names

    def _formulas(self) -> list[FormulaModel]:
        return [self.model_] if hasattr(self, "model_") else []

    def _saved(self) -> Model:
        schema, features = self.encoder_.schema_, self.encoder_.features_
        model = Model("", self.classes_.tolist(), schema, features, "formula", self.model_)
        model.ranges = getattr(self, "_ranges", {})  # Earlier releases' pickles have none.
        if (importances := getattr(self, "_importances", None)) is not None:
            model.importances = np.nan_to_num(importances).tolist()
        return model

    def save(self, path: PathLike) -> None:
        """Write a ``model.json``, for ``load_model`` and the commands that take a model."""
        check_is_fitted(self)
        self._saved().reduced().save(path)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return a class for every row, also where a formula overflows or is undefined."""
        table = self._encoded(X)
        return self.classes_[self.model_.predict(table)]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each class's score or, with two classes, the lead of ``classes_[1]``."""
        table = self._encoded(X)
        return self.model_.decisions(table, len(self.classes_))

    def export(self, language: str, keep: Sequence[str] = (), reasons: bool = False) -> str:
        """Return the model as "python", "sql", "postgres", "excel", "latex" or "scorecard".

        The columns in ``keep``, such as a key, are copied beside each result. With
        ``reasons``, Python and SQL also give each row's reasons.
        """
        check_is_fitted(self)
        return self._saved().export(language, keep, reasons)
