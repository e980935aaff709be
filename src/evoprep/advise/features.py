"""The features that every approach starts from, and which columns can stand in for each other."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.base import BaseEstimator
from sklearn.feature_selection import f_classif

from evoprep.core.errors import InputError
from evoprep.models.encoder import Encoder
from evoprep.models.features import encode, feature_names, source_columns
from evoprep.reading.schema import FEW_CATEGORIES

# From these rank correlations on, two columns are stand-ins, and duplicates.
STAND_IN, DUPLICATE = 0.8, 0.999


@dataclass(eq=False, repr=False)
class Features(BaseEstimator):
    """Encode a table, drop the constant features, and screen the others if they are too many.

    The result's columns have the features' names or, if ``labelled``, each ``Feature`` itself.
    """

    max_features: int
    labelled: bool = False

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
        encoder = Encoder().fit(X, y if y.any() else None)
        values = encoder.transform(X)
        varying = np.flatnonzero(np.ptp(values, axis=0))
        if not len(varying):
            raise InputError("No column varies enough to learn from: each has about one value.")
        kept = varying[_screen(values[:, varying], y, self.max_features)]
        self.n_varying_ = len(varying)
        self.features_ = [encoder.features_[at] for at in kept]
        self.columns_ = source_columns(self.features_)
        self.schema_ = encoder.schema_.select(self.columns_)
        # A screen, and the pooling of many categories, choose by the classes.
        sizes = (len(column.categories) for column in self.schema_.columns.values())
        self.has_chosen_ = len(kept) < len(varying) or max(sizes) > FEW_CATEGORIES
        return self._named(values[:, kept])

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return self._named(encode(self.schema_.apply(X), self.features_, len(X)))

    def _named(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, columns=self.features_ if self.labelled else self.names_)

    @property
    def names_(self) -> list[str]:
        """The names for a report. Many categories may be private, so those are only numbered."""
        features = list(self.features_)
        for at, feature in enumerate(self.features_):
            known = self.schema_.columns[feature.column].categories
            if len(known) > FEW_CATEGORIES:
                ranks = tuple(f"#{known.index(text) + 1}" for text in feature.categories)
                features[at] = replace(feature, categories=ranks)
        return feature_names(features)

    @property
    def owners_(self) -> np.ndarray:
        """The column that each feature comes from."""
        return np.array([feature.column for feature in self.features_], dtype=object)


def _screen(X: np.ndarray, y: np.ndarray, most: int) -> np.ndarray:
    """Keep the features that best separate the classes or, without any, best fill their range."""
    if X.shape[1] <= most:
        return np.arange(X.shape[1])
    X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    # A feature that separates the classes perfectly makes the F statistic divide by zero.
    with warnings.catch_warnings(action="ignore"):
        merit = f_classif(X, y)[0] if y.any() else X.var(axis=0)
    return np.sort(np.argsort(-merit, kind="stable")[:most])


def likeness(encoded: Any, owners: np.ndarray) -> pd.DataFrame:
    """Return, for each two columns, how fully each one's features follow one of the other's.

    For two columns of numbers that is the size of their rank correlation.
    """
    correlations = np.atleast_2d(np.corrcoef(rankdata(encoded, axis=0), rowvar=False))
    features = pd.DataFrame(np.abs(correlations), owners, owners)
    followed = features.groupby(level=0, sort=False).max().T.groupby(level=0, sort=False).mean()
    return np.minimum(followed, followed.T)


def stand_ins(alike: pd.DataFrame, column: str, least: float = STAND_IN) -> list[str]:
    if column not in alike:
        return []
    others = alike[column].drop(column).sort_values(ascending=False, kind="stable")
    return list(others.index[others >= least])


def duplicated_columns(alike: pd.DataFrame) -> list[list[str]]:
    families: list[list[str]] = []
    seen: set[str] = set()
    for column in alike:
        if column not in seen and (twins := stand_ins(alike, column, DUPLICATE)):
            families.append([column, *twins])
            seen.update(twins)
    return families
