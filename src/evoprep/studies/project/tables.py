"""The study's tables. Accuracies are shown in per cent, and their differences in points."""

import math
from itertools import starmap
from typing import Any

import pandas as pd

from evoprep.core.seeds import derive_seed
from evoprep.experiment import baselines
from evoprep.report.tables import Table, interval_columns
from evoprep.stats.intervals import Interval
from evoprep.studies.project import published
from evoprep.studies.project.plan import MAIN, SWAPPED, Config, budget
from evoprep.studies.project.scores import BAYES, TITLES, lead
from evoprep.studies.tidy import Frames

Row = dict[str, Any]

_BASELINES = baselines.TITLES | {"pca_logistic": "Logistic regression on principal components"}
_VARIANTS = {
    MAIN: "The paper's method",
    "auto": "Dimensions chosen automatically",
    "validation": "Fitness on a validation part",
    "fisher": "Fisher's discriminant as fitness",
    "forest": "Random forest afterwards",
    "svm": "RBF SVM afterwards",
    SWAPPED: "Ripley's larger file trains",
}
_STOPS = {"perfect": "at 100%", "patience": "early, no gain", "limit": "at the limit"}
_MEAN = "GP projection, mean of the runs"
_TRAIN, _TEST, _LOWER = "Training, %", "Test, %", "Lower of the two, %"
_LEAD, _GAIN = ("Projection's lead", "From", "To"), ("Gain", "From", "To")
_FORMATS = dict.fromkeys([*_LEAD, *_GAIN], "+.1f") | {"Dimensions": ".1f", "Nodes": ".0f"}


def _table(rows: pd.DataFrame | list[Row]) -> Table:
    return Table(pd.DataFrame(rows), _FORMATS, floats=".2f")


def _with_published(rows: list[Row]) -> Table:
    """Return a table that is also saved without the paper's figures."""
    frame = pd.DataFrame(rows)
    return Table(frame, floats=".2f", ours_alone=frame[~frame["Method"].str.match("Published")])


def _runs(runs: pd.DataFrame, config: Config) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Run": runs["repeat"] + 1,
            "Population": runs["population"],
            "Generations": runs["generations"],
            "Limit": [budget(config, name)["generations"] for name in runs["dataset"]],
            "Stopped": runs["stopped"].map(_STOPS),
            "Nodes": runs["length"],
            _TRAIN: 100 * runs["train_accuracy"],
            _TEST: 100 * runs["test_accuracy"],
        }
    )


def _mean(method: str, runs: pd.DataFrame) -> Row:
    train, test = 100 * runs[["train_accuracy", "test_accuracy"]].mean()
    return {"Method": method, _TRAIN: train, _TEST: test}


def _baselines(runs: Frames, config: Config) -> list[tuple[str, pd.DataFrame]]:
    return [(_BASELINES[name], runs[name]) for name in config["baselines"]]


def lower_accuracy(runs: pd.DataFrame) -> pd.Series:
    """Return the paper's score on Pima: the lower of a run's training and test accuracy."""
    return runs[["train_accuracy", "test_accuracy"]].min(axis=1)


def repeated_runs(runs: pd.DataFrame, config: Config, unit: str = "Run") -> Table:
    return _table(_runs(runs, config).rename(columns={"Run": unit}))


def ellipse_runs(runs: pd.DataFrame, config: Config) -> Table:
    names = runs["dataset"].map(TITLES).to_frame("Data")
    return _table(names.join(_runs(runs, config)))


def pima_runs(runs: pd.DataFrame, config: Config) -> Table:
    lower = {_LOWER: 100 * lower_accuracy(runs)}
    return _table(_runs(runs, config).drop(columns="Run").assign(**lower))


def ellipse_baselines(by_dataset: dict[str, Frames], names: list[str], config: Config) -> Table:
    rows = []
    for name in names:
        methods = [(_MEAN, by_dataset[name][MAIN]), *_baselines(by_dataset[name], config)]
        theirs = {"Method": "Published", _TRAIN: 100 * published.ACCURACY[name]}
        rows += [{"Data": TITLES[name], **row} for row in (*starmap(_mean, methods), theirs)]
    return _with_published(rows)


def ripley_baselines(runs: Frames, config: Config) -> Table:
    best = runs[MAIN].nlargest(1, "test_accuracy")
    rows = [
        _mean(_MEAN, runs[MAIN]),
        _mean("GP projection, best run on the test rows", best),
        *starmap(_mean, _baselines(runs, config)),
        {"Method": "Bayes rule", _TEST: 100 * runs[BAYES]["test_accuracy"].item()},
        {"Method": "Published", _TEST: 100 * published.ACCURACY["ripley"]},
    ]
    return _with_published(rows)


def pima_baselines(by_population: pd.DataFrame, runs: Frames, config: Config) -> Table:
    best = by_population.loc[[lower_accuracy(by_population).idxmax()]]
    methods = [("GP projection, best of the runs", best), (_MEAN, by_population)]
    methods += [(title, splits.loc[[0]]) for title, splits in _baselines(runs, config)]
    earlier = 100 * published.BEST_EARLIER_ON_PIMA
    rows = [
        *(
            _mean(name, each) | {_LOWER: 100 * lower_accuracy(each).mean()}
            for name, each in methods
        ),
        {"Method": "Published, best of five runs", _LOWER: 100 * published.ACCURACY["pima"]},
        {"Method": "Published, best of 22 earlier algorithms", _TEST: earlier},
    ]
    return _with_published(rows)


def pima_splits(runs: Frames, config: Config) -> Table:
    others = [
        _mean(title, theirs) | interval_columns(lead(runs[MAIN], theirs).interval, _LEAD)
        for title, theirs in _baselines(runs, config)
    ]
    return _table([_mean("GP projection", runs[MAIN]), *others])


def variants(by_dataset: dict[str, Frames], config: Config, seed: int) -> Table:
    rows = []
    for dataset, runs in by_dataset.items():
        if not (options := [name for name in config["variants"]["options"] if name in runs]):
            continue
        main = runs[MAIN].loc[runs[options[0]].index]
        for name in MAIN, *options:
            tried, gain = main if name == MAIN else runs[name], Interval(math.nan)
            # Swapping Ripley's files changes the test rows, so those runs cannot be paired.
            if name not in (MAIN, SWAPPED):
                gain = lead(tried, main, derive_seed(seed, "gain", name)).interval
            rows.append(
                {
                    "Data": TITLES[dataset],
                    **_mean(_VARIANTS[name], tried),
                    **interval_columns(gain, _GAIN),
                    "Runs": len(tried),
                    "Dimensions": tried["n_components"].mean(),
                    "Nodes": tried["length"].mean(),
                }
            )
    return _table(rows)
