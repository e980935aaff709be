"""The saved model as a scikit-learn classifier."""

from typing import Any, NoReturn

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike
from evoprep.models.table import TableModel


class SavedModel(ClassifierMixin, BaseEstimator, TableModel):
    """A fitted classifier that finds its columns in a data frame by name."""

    def fit(self, X: Any, y: Any) -> NoReturn:
        raise InputError("A saved model cannot be fitted again; use GPClassifier for that.")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the content of a ``model.json``, which every later release can open."""
        return load_model, (self.to_dict(),)

    @available_if(lambda self: self.has_probabilities)
    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        """Return each row's probability of each of ``classes_``."""
        return super().predict_proba(X)


def load_model(path: PathLike | dict[str, Any]) -> SavedModel:
    """Open a ``model.json`` of any release, or a dict of its content, as a fitted classifier.

    It takes a data frame as it is, finds its columns by name, and ignores the others. Beside
    ``predict`` and ``predict_proba`` it has ``prepare``, which returns the recommended table.

    Examples
    --------
    >>> import pandas as pd
    >>> model = load_model("model.json")
    >>> model.predict(pd.read_csv("patients.csv").head(3)).tolist()
    ['frail', 'frail', 'frail']
    """
    return SavedModel.read(path)


load_model.__module__ = "evoprep"  # Pickles name the public function, so that this file can move.
