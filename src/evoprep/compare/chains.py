"""From a method's steps and a classifier's to the ``Method`` that fits them in a row."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import has_fit_parameter

from evoprep.compare.classes import renumbered
from evoprep.core.fingerprint import digest
from evoprep.datasets.dataset import Dataset, Split
from evoprep.experiment.method import Fit, Method, SeedOf
from evoprep.experiment.own_code import locate
from evoprep.experiment.predictions import OVER_ALL_CLASSES, predict, score
from evoprep.experiment.steps import Step, load, parameter
from evoprep.models.encoder import Encoder


class Link(NamedTuple):
    """One step of a chain."""

    method: Method
    grid: Mapping[str, list[Any]] = {}
    raw: bool = False  # Whether it gets the table as it was read.
    step: Step | None = None  # What the config says, if it comes from there.

    def on_table(self, codes: Mapping[str, int], name: str) -> "Link":
        """Return the link under this name, for a table whose sorted labels have these numbers."""
        step = renumbered(self.step, codes)
        new = self if step == self.step else chain_of(name, [step])[0]
        made = {"estimator": new.method.estimator, "identity": new.method.identity}
        return new._replace(method=replace(self.method, name=name, **made))


def chain_of(name: str, steps: Sequence[Step]) -> list[Link]:
    """Turn the config's checked steps into links."""
    chain = []
    for step in steps:
        method = Method(name, load(step), identity=digest(step))
        grid = {
            key: [parameter(type(method.estimator), key, value) for value in values]
            for key, values in step.get("grid", {}).items()
        }
        chain.append(Link(method, grid, step.get("raw", False), step))
    return chain


def _dense(X: Any) -> Any:
    return X.toarray() if sparse.issparse(X) else X


_DENSE = Link(Method("dense", FunctionTransformer(_dense), identity="dense"))
_ENCODER = Link(Method("encoder", Encoder(), identity="encoder"))


def chain_methods(
    chain: Sequence[Link],
    splits: Sequence[Any],
    seed_of: SeedOf,
    tuning: Mapping[str, Any],
) -> list[Method]:
    """Return one method for all of ``splits`` or, if a step has a grid, a search for each."""
    chain = _with_encoder(chain)
    if any(link.grid for link in chain):
        return [_grid_search(chain, split, seed_of, tuning) for split in splits]
    *preparation, last = (link.method for link in chain)
    return [replace(last, preparation=tuple(preparation), splits=set(splits))]


def _with_encoder(chain: Sequence[Link]) -> Sequence[Link]:
    """Put the encoder before the first step that does not ask for the raw table."""
    for position, link in enumerate(chain):
        if not link.raw:
            return [*chain[:position], *[_DENSE] * (position > 0), _ENCODER, *chain[position:]]
    return chain


@dataclass(frozen=True)
class _InnerFolds:
    """A splitter for scikit-learn. It draws during the fit, so that too few rows fail only that."""

    count: int
    seed: int

    def split(self, X: Any, y: np.ndarray, groups: Any = None) -> Iterator[Split]:
        return iter(Dataset("inner", X, y, groups=groups).folds(self.count, self.seed))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.count


class _GridSearch(GridSearchCV):
    def fit(self, X: Any, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        """Give the groups to the inner folds, and to each step before a sampler that takes them."""
        steps = takewhile(lambda step: not hasattr(step[1], "fit_resample"), self.estimator.steps)
        takers = [name for name, step in steps if has_fit_parameter(step, "groups")]
        for_steps = {f"{name}__groups": groups for name in takers if groups is not None}
        return super().fit(X, y, groups=groups, **for_steps)


def _grid_search(
    chain: Sequence[Link], split: Any, seed_of: SeedOf, tuning: Mapping[str, Any]
) -> Method:
    """Every step is fitted within the inner folds, so none of them sees its validation rows."""
    steps = []
    grid: dict[str, list[Any]] = {}
    for position, (method, values, *_) in enumerate(chain):
        name = f"{position}:{type(method.estimator).__name__.strip('_')}"
        steps.append((name, method.seeded(seed_of(method.name, split))))
        grid |= {f"{name}__{key}": choices for key, choices in values.items()}
    inner = _InnerFolds(tuning["folds"], seed_of("inner folds", split))
    has_sampler = any(hasattr(step, "fit_resample") for _, step in steps)
    pipeline = locate("imblearn.pipeline.Pipeline") if has_sampler else Pipeline
    metric = tuning["metric"]
    scoring = partial(_score_probabilities, metric) if metric in OVER_ALL_CLASSES else metric
    search = _GridSearch(pipeline(steps), grid, scoring=scoring, cv=inner)
    identity = digest([(link.method.name, link.method.digest) for link in chain], tuning)
    return Method(
        "search", search, partial(_chosen_values, metric), splits=[split], identity=identity
    )


def _score_probabilities(metric: str, fitted: Any, X: Any, y: np.ndarray) -> float:
    return score(predict(fitted, X, y, ["predict_proba", "decision_function"]), metric)


def _chosen_values(metric: str, fit: Fit) -> dict[str, str]:
    search = fit.estimator
    if np.isnan(search.best_score_):
        raise ValueError(f"No value of the grid has a score by {metric} in every inner fold.")
    best = {key.partition(":")[2].replace("__", "."): v for key, v in search.best_params_.items()}
    return {"tuned": json.dumps(best, default=lambda v: getattr(v, "__name__", None) or repr(v))}
