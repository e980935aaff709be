"""Ranks of methods. ``scores`` has a row per block (a data set or a repeat) and a column per
method; a higher score is better, and rank 1 is best."""

import math

import pandas as pd
from scipy import stats

from evoprep.stats.intervals import ALPHA, TIE_DECIMALS, t_interval


def rank_rows(scores: pd.DataFrame) -> pd.DataFrame:
    """Rank the methods within each row; ties share the average rank."""
    return scores.round(TIE_DECIMALS).rank(axis="columns", ascending=False)


def rank_summary(scores: pd.DataFrame) -> pd.DataFrame:
    """Return, indexed by method, ``rank_sum``, ``mean_rank`` and its ``low`` and ``high``."""
    ranks = rank_rows(scores)
    intervals = [t_interval(ranks[method]) for method in ranks]
    bounds = pd.DataFrame(intervals, index=ranks.columns)[["low", "high"]].clip(1, ranks.shape[1])
    return pd.DataFrame({"rank_sum": ranks.sum(), "mean_rank": ranks.mean()}).join(bounds)


def critical_difference(n_methods: int, n_blocks: int) -> float:
    """The least gap between two mean ranks that Nemenyi's test calls a difference."""
    if n_methods < 2:
        return math.nan
    quantile = stats.studentized_range.ppf(1 - ALPHA, n_methods, math.inf) / math.sqrt(2)
    return float(quantile) * math.sqrt(n_methods * (n_methods + 1) / (6 * n_blocks))
