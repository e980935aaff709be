"""The GP engine beside pyoperon, DEAP and gplearn, in CPU time per individual."""

import pandas as pd

from benchmarks import searches
from benchmarks.common import load_tables, show, timed
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.scalings import fit_scaling

POPULATION, GENERATIONS = 100, 200
SCALINGS = {
    "ionosphere": "minmax",
    "haberman": "minmax",
    "blood": "minmax",
    "mammographic": "original",
}
# The slow engines get fewer seeds, and are compared with ours on those.
SEEDS = {
    searches.evoprep: 12,
    searches.best_of_six: 12,
    searches.operon: 12,
    searches.deap: 3,
    searches.gplearn: 1,
}


def measure(tables):
    records = []
    for name, (X, y) in tables.items():
        train = Dataset(name, X, y).holdout(0.65, seed=0).train
        X, y = fit_scaling(X[train], SCALINGS[name]).apply(X[train]), y[train]
        for search in SEEDS:
            search(X, y, 10, 1, 0)  # loads or compiles the code
        for seed in range(max(SEEDS.values())):
            for search in (search for search, seeds in SEEDS.items() if seed < seeds):
                seconds, loss = timed(search, X, y, POPULATION, GENERATIONS, seed)
                microseconds = 1e6 * seconds / (POPULATION * (GENERATIONS + 1))
                table = f"{name}, {SCALINGS[name]}, {len(y)} rows"
                records.append((search.__name__, table, seed, microseconds, loss))
    return pd.DataFrame(records, columns=["engine", "table", "seed", "µs", "loss"])


def main(data_dir):
    runs = measure(load_tables(SCALINGS, data_dir))
    cells = runs.groupby(["table", "engine"], sort=False).agg({"µs": "mean", "loss": "median"})
    texts = cells["µs"].map("{:.3g} µs".format) + cells["loss"].map(", MSE {:.3f}".format)
    show(texts.unstack(sort=False))
    times = runs.pivot(index=["table", "seed"], columns="engine", values="µs")
    ratios = {}
    for peer in times.columns.drop("evoprep"):
        pair = times[[peer, "evoprep"]].dropna()
        totals, medians = pair.sum(), pair.groupby("table").median().sum()
        ratios[peer] = {
            "total": totals[peer] / totals["evoprep"],
            "median seeds": medians[peer] / medians["evoprep"],
        }
    show(pd.DataFrame(ratios).T.rename_axis("time ÷ evoprep's"))
