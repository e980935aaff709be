"""The three subset objectives, against the same computation in scikit-learn."""

import statistics
import time
import tracemalloc
import warnings
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error, silhouette_score
from threadpoolctl import threadpool_limits

from evoprep.config.loading import load_config
from evoprep.estimators.selector.objectives import OBJECTIVES, Scoring, Silhouette
from evoprep.estimators.selector.pca import standardized
from evoprep.studies.select.generators import draw_benchmark

SIZES, TIMED_SUBSETS, ROUNDS, SCORED_SUBSETS = (10, 50), 4, 5, 40
TARGETS = {"pca_loss": (500, 100), "accuracy": (10, 10), "silhouette": (8, 3)}
LONG_TABLE = (20_000, 10)


def peers(X, y, scoring):
    """Return scikit-learn's version of each objective. Like ours, it computes Z only once."""
    Z = PCA(scoring.components).fit_transform(X)
    variance = Z.var(axis=0).mean()

    def pca_loss(columns, seed=0):
        return mean_squared_error(Z, LinearRegression().fit(columns, Z).predict(columns)) / variance

    def accuracy(columns, seed=0):
        forest = RandomForestClassifier(scoring.trees, oob_score=True, random_state=seed)
        return forest.fit(columns, y).oob_score_

    def silhouette(columns, seed=0):
        k_means = KMeans(scoring.clusters, n_init=scoring.kmeans_starts, random_state=seed)
        return silhouette_score(columns, k_means.fit_predict(columns))

    return {"pca_loss": pca_loss, "accuracy": accuracy, "silhouette": silhouette}


def milliseconds(score, arguments):
    """Return the CPU time of one call, from enough calls for the clock to resolve it."""
    start, calls = time.process_time(), 0
    while (taken := time.process_time() - start) < 0.05:
        calls += len([score(argument) for argument in arguments])
    return 1000 * taken / calls


def score_gap(objective, theirs, X, subsets):
    """Return our mean score minus theirs, and its standard error; each subset has its own seed."""
    gaps = [
        objective(seed).compute(subset) - theirs(X[:, subset], seed)
        for seed, subset in enumerate(subsets)
    ]
    return np.mean(gaps), np.std(gaps, ddof=1) / np.sqrt(len(gaps))


def speeds(ours, theirs, X, subsets):
    """Return the median time of each, and the median of their ratios."""
    tables = [X[:, subset] for subset in subsets]
    times = [(milliseconds(ours, subsets), milliseconds(theirs, tables)) for _ in range(ROUNDS)]
    return *np.median(times, axis=0), statistics.median(slow / fast for fast, slow in times)


def long_silhouette():
    """Return the CPU seconds and the peak megabytes of one silhouette of a long table."""
    X = np.random.default_rng(0).normal(size=LONG_TABLE)
    tracemalloc.start()
    start = time.process_time()
    Silhouette(X, None, Scoring(), seed=0).compute(np.arange(X.shape[1]))
    taken, (_, peak) = time.process_time() - start, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return taken, peak / 1e6


def main():
    config = load_config({})["select"]
    dataset, _ = draw_benchmark(config["synthetic"], seed=0, repeat=0)
    rows, y = dataset.rows(dataset.splits[0].train)
    X, scoring = standardized(np.ascontiguousarray(rows)), Scoring(**config["scoring"])
    print("| Objective | Features | evoprep, ms | scikit-learn, ms | Ratio | Target | Score gap |")
    print("|---|---|---|---|---|---|---|")
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")
        for name, theirs in peers(X, y, scoring).items():
            objective = partial(OBJECTIVES[name], X, y, scoring)
            for size, target in zip(SIZES, TARGETS[name], strict=True):
                rng = np.random.default_rng(size)
                subsets = [
                    np.sort(rng.permutation(X.shape[1])[:size]) for _ in range(SCORED_SUBSETS)
                ]
                gap, error = score_gap(objective, theirs, X, subsets)  # also compiles
                fast, slow, ratio = speeds(objective(0).compute, theirs, X, subsets[:TIMED_SUBSETS])
                print(
                    f"| {name} | {size} | {fast:.3g} | {slow:.3g} | {ratio:.0f}× | {target}× "
                    f"| {gap:+.1g} ± {error:.1g} |"
                )
    seconds, megabytes = long_silhouette()
    print(f"\nOne silhouette of {LONG_TABLE[0]:,} rows: {seconds:.1f} s and {megabytes:.0f} MB.")
