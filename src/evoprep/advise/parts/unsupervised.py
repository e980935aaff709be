"""Without labels: the fewest features from which the table's main variation can be rebuilt."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evoprep.advise.parts.subset import described, smallest_reaching
from evoprep.advise.runs import Approach, Settings
from evoprep.advise.splits import Training
from evoprep.compare.methods import Method
from evoprep.estimators.selector.estimator import ParetoSelector
from evoprep.models.features import source_columns


def approaches(training: Training, settings: Settings) -> list[Approach]:
    budget = settings["unsupervised"]
    selector = ParetoSelector(
        "pca_loss",
        population_size=budget["population"],
        generations=budget["generations"],
        random_state=training.seed,
    ).fit(training.X)
    front = selector.front_.assign(score=1 - selector.front_["score"])
    kept = smallest_reaching(front, min(budget["explained"], front["score"].max()))
    method = Method("subset", _Rebuilt(kept, selector.n_components))
    columns = source_columns(training.features[at] for at in kept)
    found, scorers = described(front, kept, training), {"explained": _Rebuilt.score}
    return [Approach(method, choice=columns, found=found, scorers=scorers)]


@dataclass(eq=False, repr=False)
class _Rebuilt(BaseEstimator):
    """The principal components, rebuilt from the kept features by least squares."""

    kept: list[int]
    n_components: float

    def fit(self, X: np.ndarray, y: Any) -> Self:
        steps = make_pipeline(StandardScaler(), PCA(self.n_components, svd_solver="full"))
        self.components_ = steps.fit(X)
        regression = make_pipeline(StandardScaler(), LinearRegression())
        self.regression_ = regression.fit(X[:, self.kept], steps.transform(X))
        return self

    def score(self, X: np.ndarray, y: Any) -> float:
        scores = self.components_.transform(X)
        residuals = scores - self.regression_.predict(X[:, self.kept])
        return 1 - np.sum(residuals**2) / np.sum(scores**2)
