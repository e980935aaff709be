"""A method is a name and a scikit-learn estimator, ours or anyone's."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone

from evoprep.core.seeds import unseeded
from evoprep.datasets.dataset import Dataset
from evoprep.experiment.predictions import RESPONSES, Predictions

# It gives a seed from the name of a method, or of a step of its preparation, and that of a split.
SeedOf = Callable[[str, Any], int]


@dataclass(frozen=True, eq=False)
class Fit:
    """A method that has been fitted on one split, as its ``describe`` function gets it.

    The rows are those that the estimator takes, so they have passed through the preparation.
    """

    estimator: Any
    dataset: Dataset
    split: Any
    seed: int
    X_train: Any
    y_train: np.ndarray
    X_test: Any
    y_test: np.ndarray
    predictions: Predictions


@dataclass(frozen=True, eq=False)
class Method:
    """
    Parameters
    ----------
    name
        What the results call it, and what its seeds derive from.
    estimator
        It is cloned for each fit, and every ``random_state`` left at None gets the fit's seed.
    describe
        Returns what else to keep of a fit, such as its formula, as data that JSON can hold.
    preparation
        Transformers or samplers that are fitted on the training rows first. Methods whose
        preparations start with the same ``Method`` objects share those fits.
    responses
        Which of the estimator's methods are asked about the test rows. It may be empty. Without
        "predict", the likeliest class counts as the prediction.
    splits
        The names of the splits to fit on; by default, all of the data set's.
    labels
        More columns for its rows of the results. A label called "method" replaces the name there.
    identity
        Tells the method from others in the store of fits. By default the estimator and
        ``describe`` are hashed, so both must be picklable.
    """

    name: str
    estimator: Any
    describe: Callable[[Fit], Mapping[str, Any]] | None = None
    preparation: tuple["Method", ...] = ()
    responses: tuple[str, ...] = RESPONSES
    splits: Collection[Any] | None = None
    labels: Mapping[str, Any] = field(default_factory=dict)
    identity: str = ""

    def seeded(self, seed: int) -> Any:
        """Return an unfitted copy of the estimator."""
        estimator = clone(self.estimator)
        estimator.set_params(**dict.fromkeys(self._unseeded, seed))
        return estimator

    @cached_property
    def _unseeded(self) -> list[str]:
        return unseeded(self.estimator)

    @cached_property
    def digest(self) -> str:
        """Identify all that decides its fits, apart from the rows, the seeds and our code."""
        own = self.identity or joblib.hash((self.estimator, self.describe))
        return " ".join([*(step.digest for step in self.preparation), own, *self.responses])


def warm_up(estimator: Any) -> None:
    """Have one of our searches compile or load its machine code, by a short fit to noise."""
    X, y = np.random.default_rng(0).normal(size=(60, 6)), np.arange(60) % 2
    params = estimator.get_params()
    # Under "auto", a number of generations would choose another search than the one to be run.
    is_auto = "auto" in (params.get("preset"), params.get("objective"))
    is_chosen = not is_auto or estimator.generations != type(estimator)().generations
    clone(estimator).set_params(**{"generations": 2} if is_chosen else {}).fit(X, y)
