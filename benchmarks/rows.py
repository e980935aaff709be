"""How the GP engine's time and memory grow with the rows, beside pyoperon's time."""

import tracemalloc

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.preprocessing import minmax_scale

from benchmarks import searches
from benchmarks.common import show, timed

ROWS = (1_000, 10_000, 100_000)
POPULATION, GENERATIONS, SEEDS = 100, 40, 6


def peak_megabytes(X, y):
    """The engine takes all its memory from NumPy, so tracemalloc sees it."""
    tracemalloc.start()
    searches.evoprep(X, y, POPULATION, GENERATIONS, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    X, y = make_classification(max(ROWS), n_features=10, n_informative=5, random_state=0)
    X = minmax_scale(X)
    searches.evoprep(X[:100], y[:100], 10, 1, 0)  # loads or compiles the code
    records = []
    for seed in range(SEEDS):
        for rows in ROWS:
            for search in (searches.evoprep, searches.operon):
                seconds, loss = timed(search, X[:rows], y[:rows], POPULATION, GENERATIONS, seed)
                nanoseconds = 1e9 * seconds / (POPULATION * (GENERATIONS + 1) * rows)
                records.append((rows, search.__name__, nanoseconds, loss))
    runs = pd.DataFrame(records, columns=["rows", "engine", "ns", "loss"]).groupby(
        ["rows", "engine"]
    )
    times, losses = runs["ns"].mean().unstack(), runs["loss"].median().unstack()
    table = times.add_suffix(", ns per row and individual").join(losses.add_suffix(", MSE"))
    table["operon ÷ evoprep"] = times["operon"] / times["evoprep"]
    table["evoprep, MB"] = [peak_megabytes(X[:rows], y[:rows]) for rows in ROWS]
    show(table.rename(index="{:,} rows".format))
