"""Learning, from training rows alone, which features a table's columns become."""

from collections.abc import Collection
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_complex_dtype, is_numeric_dtype
from scipy import stats
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from evoprep.core.errors import InputError
from evoprep.models.features import DATE_PARTS, Feature, categories_of, encode, feature_names
from evoprep.reading.schema import FEW_CATEGORIES, LOST_BY_PANDAS, Column, Schema

_NUMBERS = Column(), Column(yes_no=True)
_FEWEST_ROWS = 5  # A column's gaps, or one of many categories, need this many rows for a feature.
_GAP_LEVEL = 0.05
_FALSE_DISCOVERIES = 0.1

Table: TypeAlias = pd.DataFrame | np.ndarray


class Encoder(TransformerMixin, BaseEstimator):
    """Turn gaps, categories, dates and durations into numbers. Clean numbers stay as they are.

    A gap becomes the median or the commonest category. Given labels, a column's gaps are also a
    feature if they go with the class, and rare categories are pooled by the class that they favour.

    Attributes
    ----------
    schema_ : Schema
        What each column holds.
    features_ : list of Feature
        The rule behind each column of the result.
    """

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        table = as_table(X)
        validate_data(self, X, skip_check_array=True)
        return self.fit_table(table, getattr(self, "feature_names_in_", None), y)

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        table = as_table(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return self.transform_table(table)

    def fit_table(self, table: Table, names: np.ndarray | None, y: ArrayLike | None) -> Self:
        """Do as ``fit`` does, for an estimator that has checked the table and read its names."""
        self.n_features_in_ = table.shape[1]
        if names is not None:
            self.feature_names_in_ = names
        elif isinstance(table, pd.DataFrame):
            self.has_labels_ = True
        columns = _column_names(table) if names is None else names.tolist()
        if (numbers := _clean_numbers(table)) is not None:
            medians = zip(columns, np.median(numbers, axis=0).tolist(), strict=True)
            are_binary = ((numbers == 0) | (numbers == 1)).all(axis=0).tolist()
            kinds = zip(columns, are_binary, strict=True)
            self.schema_ = Schema({name: _NUMBERS[is_binary] for name, is_binary in kinds})
            self.features_ = [Feature(name, "number", median) for name, median in medians]
            return self
        codes = None if y is None else pd.factorize(np.asarray(y).ravel(), sort=True)[0]
        frame = pd.DataFrame(table).set_axis(columns, axis=1)
        self.schema_ = Schema({name: Column.of(cells) for name, cells in frame.items()})
        self.features_ = []
        for name, cells in self.schema_.apply(frame).items():
            self.features_ += _features(name, cells, self.schema_.columns[name], codes)
        if not self.features_:
            raise InputError("No column varies enough to learn from.")
        return self

    @property
    def takes_numbers(self) -> bool:
        return all(column.kind == "number" for column in self.schema_.columns.values())

    def transform_table(self, table: Table) -> np.ndarray:
        """Do as ``transform`` does, for an estimator that has checked the table's columns."""
        names = list(self.schema_.columns)
        if isinstance(table, pd.DataFrame) and hasattr(self, "has_labels_"):
            # scikit-learn goes by position unless the labels are text, but the exports go by label.
            labels = _column_names(table)
            if labels != names and sorted(labels) == sorted(names):
                table = table.set_axis(labels, axis=1)[names]
        is_plain = len(self.features_) == len(names) and self.takes_numbers
        if is_plain and (numbers := _clean_numbers(table)) is not None:
            return numbers
        frame = pd.DataFrame(table, copy=False).set_axis(names, axis=1)
        return encode(self.schema_.apply(frame), self.features_, len(frame))

    def keeping(self, read: Collection[int]) -> Self:
        """Return a copy without the categories that the features at these positions do not need."""
        encoder = copy(self)
        encoder.schema_ = self.schema_.keeping(categories_of(self.features_[at] for at in read))
        encoder.features_ = [
            each
            if each.suits(encoder.schema_.columns[each.column])
            else replace(each, categories=())
            for each in self.features_
        ]
        return encoder

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(feature_names(self.features_), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        return with_raw_input(super().__sklearn_tags__())


def is_numeric_matrix(X: Any) -> bool:
    """Tell whether X is so plain an array that scikit-learn's slow checks can be skipped."""
    return type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind in "biuf"


def is_like_training_array(estimator: Any, X: Any) -> bool:
    """Tell whether X is an array of numbers that matches a fit to unnamed columns."""
    is_unnamed = not hasattr(estimator, "feature_names_in_")
    return is_unnamed and is_numeric_matrix(X) and X.shape[1] == estimator.n_features_in_


def as_table(X: Any) -> Table:
    """Return a data frame or a matrix. Refuse what is empty, sparse, complex or not a table."""
    is_frame = isinstance(X, pd.DataFrame) and not X.empty
    if is_numeric_matrix(X) or (is_frame and not any(map(is_complex_dtype, set(X.dtypes)))):
        return X
    return check_array(X, dtype=None, ensure_all_finite=False)


def with_raw_input(tags: Tags) -> Tags:
    tags.input_tags.allow_nan = tags.input_tags.string = True
    return tags


def _column_names(table: Table) -> list[str]:
    """Name the columns of an array x0, x1, ..., and those of a frame by its labels."""
    positions = list(map(str, range(table.shape[1])))
    labels = [str(label) for label in getattr(table, "columns", positions)]
    labels = labels if len(set(labels)) == len(labels) else positions
    return [f"x{label}" for label in labels] if set(labels) == set(positions) else labels


def _clean_numbers(table: Table) -> np.ndarray | None:
    """Return the table as floats, if possible without a copy, if there is nothing to encode."""
    if isinstance(table, pd.DataFrame) and all(map(is_numeric_dtype, set(table.dtypes))):
        numbers = table.to_numpy(float)
    elif is_numeric_matrix(table):
        numbers = table.astype(float, copy=False)
    else:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _features(name: str, cells: Any, column: Column, y: np.ndarray | None) -> list[Feature]:
    gaps = np.asarray(pd.isna(cells))
    if column.kind == "category":
        features = _indicators(name, cells, column, y)
    else:
        kinds = DATE_PARTS if column.kind == "date" else ("number",)
        features = [Feature(name, kind) for kind in kinds]
        if not gaps.all():
            medians = (float(np.median(each.values(cells)[~gaps])) for each in features)
            features = list(map(partial(Feature, name), kinds, medians))
    if y is not None and _goes_with_class(gaps, y):
        features.append(Feature(name, "gap"))
    return features


def _goes_with_class(gaps: np.ndarray, y: np.ndarray) -> bool:
    if min(gaps.sum(), (~gaps).sum()) < _FEWEST_ROWS:
        return False
    return stats.chi2_contingency(stats.contingency.crosstab(gaps, y).count).pvalue < _GAP_LEVEL


def _indicators(name: str, cells: pd.Series, column: Column, y: np.ndarray | None) -> list[Feature]:
    seen = column.categories
    # Where training had no gaps, one that comes later is most likely a "None" that pandas has lost.
    lost = [text for text in seen if text in LOST_BY_PANDAS and not column.had_gaps]
    fill = next(iter(lost or seen), None)
    if len(seen) <= FEW_CATEGORIES:
        # One of two categories says it all.
        shown = sorted(seen, key=str.casefold)[1:] if len(seen) <= 2 else seen
        return [Feature(name, "category", float(text == fill), (text,)) for text in shown]
    counts = cells.value_counts()
    common = [text for text in seen[:FEW_CATEGORIES] if counts[text] >= _FEWEST_ROWS]
    sets: list[tuple[str, ...]] = [(text,) for text in common]
    if y is not None:
        sets += _pooled_by_class(cells.mask(cells.isin(common)), y)
    features = [Feature(name, "category", float(fill in each), each) for each in sets]
    named = tuple(text for each in sets for text in each)
    if 0 < len(named) < len(seen):
        features.append(Feature(name, "other", float(fill not in named), named))
    return features


def _pooled_by_class(cells: pd.Series, y: np.ndarray) -> list[tuple[str, ...]]:
    """For each class, the categories that hold more of it than chance allows among so many."""
    rows = pd.DataFrame({"text": cells.to_numpy(), "class": y}).dropna()
    counts = rows.value_counts().unstack(fill_value=0).sort_index()
    shares = (np.bincount(y) / len(y))[counts.columns]
    chances = stats.binom.sf(counts - 1, counts.sum(axis=1).to_numpy()[:, None], shares)
    likeliest = np.minimum(chances.min(axis=1) * len(shares), 1)
    clear = stats.false_discovery_control(likeliest) < _FALSE_DISCOVERIES
    pools = pd.Series(counts.index[clear]).groupby(chances.argmin(axis=1)[clear])
    return [tuple(texts) for _, texts in pools]
