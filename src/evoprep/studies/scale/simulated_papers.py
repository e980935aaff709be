"""Simulated tables of means: what a paper with a given design might print, drawn from our runs.

A ``with_`` function returns an array of cells: papers × data sets × methods.
"""

import numpy as np
import pandas as pd
from scipy import stats

from evoprep.stats.intervals import TIE_DECIMALS

PAPERS = 2000


def accuracy_array(runs: pd.DataFrame, values: str, *axes: str) -> np.ndarray:
    """Arrange runs by data set, method and then ``axes``, each in the order of the runs."""
    keys = ["dataset", "method", *axes]
    grid = pd.MultiIndex.from_product([runs[key].unique() for key in keys])
    return runs.set_index(keys)[values].reindex(grid).to_numpy().reshape(grid.levshape)


def with_fresh_splits(by_repeat: np.ndarray, seed: int) -> np.ndarray:
    """Resample the repeats, whose splits all methods share, as in our own design."""
    n = by_repeat.shape[-1]
    weights = np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n), size=PAPERS) / n
    return np.array([(by_repeat * weight).sum(axis=-1) for weight in weights])


def with_fixed_splits(by_split: np.ndarray, seed: int) -> np.ndarray:
    """Deal each cell one split; a table's methods get different ones, as far as they go round."""
    n_datasets, n_methods, n_splits = by_split.shape
    deck = np.arange(max(n_splits, n_methods)) % n_splits
    decks = np.tile(deck, (PAPERS, n_datasets, 1))
    dealt = np.random.default_rng(seed).permuted(decks, axis=-1)[..., :n_methods]
    return by_split[np.arange(n_datasets)[:, None], np.arange(n_methods), dealt]


def with_luck_alone(by_split: np.ndarray, seed: int) -> np.ndarray:
    """Deal fixed splits, once every method has been given the same mean on each table."""
    return with_fixed_splits(by_split - by_split.mean(axis=-1, keepdims=True), seed)


def paper_rank_sums(papers: np.ndarray) -> np.ndarray:
    """Return the rank sums, with a row for each paper and a column for each method."""
    return stats.rankdata(-papers.round(TIE_DECIMALS), axis=-1).sum(axis=1)


def win_shares(papers: np.ndarray) -> np.ndarray:
    """Return how often each method has the best rank sum. A tie shares the win."""
    sums = paper_rank_sums(papers)
    winners = sums == sums.min(axis=1, keepdims=True)
    return (winners / winners.sum(axis=1, keepdims=True)).mean(axis=0)
