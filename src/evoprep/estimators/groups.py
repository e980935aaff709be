"""Rows that belong together, such as a patient's visits, and how much less they tell."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evoprep.core.errors import InputError


def group_codes(groups: ArrayLike | None, count: int) -> np.ndarray | None:
    """Number the groups of ``count`` rows from 0, or return None if every row stands alone."""
    if groups is None:
        return None
    names = np.asarray(groups)
    if names.shape != (count,) or pd.isna(names).any():
        raise InputError(f"groups must name a group for each of the {count} rows.")
    codes, distinct = pd.factorize(names)
    return codes if len(distinct) < count else None


def group_sums(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """``values`` has a row for each variable. Return a column for each group."""
    return np.array([np.bincount(groups, each) for each in values])


def discounted(X: np.ndarray, y: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Lower the rows' weights until a log loss claims no more evidence than the groups hold.

    A group counts less by Moulton's factor, which grows with its size and with how alike its rows
    are in their class and in any one column. The classes keep their shares.
    """
    members = y == np.unique(y)[:, None]
    within = X.T.copy()
    for rows in members:
        within[:, rows] -= within[:, rows].mean(axis=1, keepdims=True)
    alike = _likeness(members - members.mean(axis=1, keepdims=True), groups) * _likeness(
        within, groups
    )
    counted = weights / (1 + (np.bincount(groups)[groups] - 1) * alike)
    restored = np.bincount(y, weights)[y] / np.bincount(y, counted)[y]
    # Raising a class to its share adds no evidence, which Kish's formula allows for.
    return counted * restored * weights.sum() / (counted * restored**2).sum()


def _likeness(centred: np.ndarray, groups: np.ndarray) -> float:
    """Return the highest correlation that any variable has between two rows of a group."""
    values = centred / np.abs(centred).max(axis=1, keepdims=True).clip(1e-300)
    products = (group_sums(values, groups) ** 2 - group_sums(values**2, groups)).sum(axis=1)
    most = (values**2 * (np.bincount(groups)[groups] - 1)).sum(axis=1)
    return float(np.max(products / most.clip(1e-300), initial=0))
