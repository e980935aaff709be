"""How the modern preset's time and memory grow with the rows of a table of 30 columns."""

import tracemalloc

import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.common import show, timed
from evoprep import GPClassifier

ROWS = (10_000, 100_000, 400_000)
TEST_ROWS = 10_000


def measure(rows, classes):
    X, y = make_classification(
        rows + TEST_ROWS, 30, n_informative=10, n_classes=classes, random_state=0
    )
    tracemalloc.start()  # all large arrays come from NumPy, which it sees
    seconds, model = timed(GPClassifier().fit, X[:rows], y[:rows])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "rows": rows,
        "classes": classes,
        "CPU seconds": seconds,
        "memory ÷ the table's": peak / X[:rows].nbytes,
        "terms": len(model.terms_),
        "accuracy": model.score(X[rows:], y[rows:]),
    }


def main():
    runs = [measure(rows, 2) for rows in ROWS] + [measure(100_000, 5)]
    show(pd.DataFrame(runs).set_index("rows"))
