"""Plain logistic regression under the constraints that GPClassifier obeys."""

from collections.abc import Mapping, Sequence

import numpy as np

from evoprep.estimators.base import one_blas_thread
from evoprep.estimators.classifier.constraints import Constraints
from evoprep.estimators.classifier.modern.softmax import (
    fit_softmax,
    labelled,
    standardize,
    with_intercept,
)
from evoprep.gp.programs import variable
from evoprep.models.features import Feature
from evoprep.models.formula import FormulaModel


def fit_linear(
    X: np.ndarray,
    codes: np.ndarray,
    features: Sequence[Feature],
    sizes: Sequence[int | None] = (None,),
    C: float = 1.0,
    monotonic_cst: Mapping[str, int] | None = None,
    weights: np.ndarray | None = None,
) -> list[FormulaModel]:
    """Return a ridge logistic model of at most so many of the table's columns, for each size.

    ``X`` has a column for each of the features, and ``C`` is scikit-learn's on standardized ones.
    Smaller models come from backward elimination, and a size of None keeps every column.
    """
    constraints = Constraints(features, monotonic_cst or {})
    kept = np.flatnonzero([constraints.sign(feature) is not None for feature in features])
    signs = np.array([0, *(constraints.sign(features[at]) for at in kept.tolist())])
    weights = np.ones(len(codes)) if weights is None else weights / np.mean(weights)
    task = labelled(codes, max(int(codes.max()) + 1, 2), weights)
    means, scales = standardize(design := np.asarray(X, float).T[kept])
    models = {}
    with one_blas_thread():
        model = fit_softmax(with_intercept(design), task, 1 / C, signs)
        for size in sorted({size or len(features) for size in sizes}, reverse=True):
            staying, model = model.narrowed([{features[at].column} for at in kept.tolist()], size)
            kept, means, scales = kept[staying], means[staying], scales[staying]
            slopes = model.coefficients[:, 1:] / scales
            table = np.column_stack([slopes, model.coefficients[:, 0] - slopes @ means])
            models[size] = FormulaModel([variable(at) for at in kept], table)
    return [models[size or len(features)] for size in sizes]
