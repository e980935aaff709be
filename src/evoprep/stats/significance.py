"""Rank tests. Each gives a p-value: NaN with too little data, and 1 if nothing differs."""

import math
from functools import lru_cache
from itertools import permutations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from evoprep.stats.intervals import ALPHA, TIE_DECIMALS
from evoprep.stats.ranks import rank_rows

# With fewer ranks than this, the chi-squared form of Friedman's test can reject too often.
_SMALL_SAMPLE = 70
_PERMUTATIONS = 20_000
_MOST_SIGNS = 1000  # Up to this many differences, Wilcoxon's test is exact.


def friedman(scores: pd.DataFrame) -> float:
    """Friedman's test that the columns (methods) rank alike over the rows (blocks).

    Rows with a gap are left out. With two methods it is the exact sign test. A small sample is
    set against the permutations of its own rows.
    """
    ranks = rank_rows(scores.dropna()).to_numpy()
    if min(ranks.shape) < 2:
        return math.nan
    if np.ptp(ranks) == 0:
        return 1.0
    if ranks.shape[1] == 2:
        wins, losses = (ranks == 1).sum(axis=0)
        return float(stats.binomtest(wins, wins + losses).pvalue)
    if ranks.size >= _SMALL_SAMPLE:
        return float(stats.friedmanchisquare(*ranks.T).pvalue)
    observed = (ranks.sum(axis=0) ** 2).sum()
    return float(np.mean(_permuted_statistics(*sorted(map(tuple, np.sort(ranks)))) >= observed))


@lru_cache(maxsize=64)
def _permuted_statistics(first: tuple[float, ...], *others: tuple[float, ...]) -> np.ndarray:
    """Return the sum of squared rank sums for every order of the rows' ranks, or for a sample.

    The sample includes the largest value possible, so that no p-value is zero.
    """
    sums = np.array([first])
    is_exact = math.factorial(len(first)) ** len(others) <= _PERMUTATIONS
    rng = np.random.default_rng(0)
    for row in others:
        if is_exact:
            sums = (sums[:, None] + list(permutations(row))).reshape(-1, len(row))
        else:
            sums = sums + np.vstack([row, rng.permuted(np.tile(row, (_PERMUTATIONS, 1)), axis=1)])
    return np.asarray((sums**2).sum(axis=1))


def wilcoxon(differences: ArrayLike) -> float:
    """Wilcoxon's two-sided signed-rank test on paired differences; zeros are left out."""
    values = np.asarray(differences, dtype=float).round(TIE_DECIMALS)
    if len(values) < 2:
        return math.nan
    values = values[values != 0]
    if len(values) > _MOST_SIGNS:
        return float(stats.wilcoxon(values).pvalue)
    # Tied ranks can be halves. With ties, SciPy is approximate or takes seconds.
    ranks = (2 * stats.rankdata(np.abs(values))).astype(int)
    # These become the chances of each sum of ranks, up to the smaller of the two that were seen.
    chances = np.zeros(min(ranks[values > 0].sum(), ranks[values < 0].sum()) + 1)
    chances[0] = 1
    for rank in ranks:
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Adjust p-values by Holm's step-down method."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


def wilcoxon_can_reject(n_pairs: int, comparisons: int = 1) -> bool:
    """Tell whether even the most one-sided outcome would be significant after correction."""
    return comparisons * 2.0 ** (1 - n_pairs) <= ALPHA


def wilcoxon_against(scores: pd.DataFrame, control: str) -> pd.DataFrame:
    """Test each other column against ``control``.

    Returns, indexed by method, the mean ``difference``, ``wins``, ``losses``, ``p`` and ``p_holm``.
    """
    differences = scores.drop(columns=control).sub(scores[control], axis=0).round(TIE_DECIMALS)
    p = [wilcoxon(differences[method]) for method in differences]
    return pd.DataFrame(
        {
            "difference": differences.mean(),
            "wins": (differences > 0).sum(),
            "losses": (differences < 0).sum(),
            "p": p,
            "p_holm": holm(p),
        }
    )


def describe_p(p: float) -> str:
    """Return text such as ``p = 0.036`` or ``p < 0.001``."""
    if math.isnan(p):
        return "no p-value"
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
