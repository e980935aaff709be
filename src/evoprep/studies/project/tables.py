"""The study's tables. Accuracies are shown in per cent, and their differences in points."""

import math
from itertools import product
from typing import Any

import pandas as pd

from evoprep.core.seeds import derive_seed
from evoprep.experiment import baselines
from evoprep.report.tables import Table, best_cells, interval_columns
from evoprep.stats.intervals import Interval
from evoprep.studies.project import published
from evoprep.studies.project.plan import ELLIPSES, MAIN, RIPLEYS, SWAPPED, Config, budget
from evoprep.studies.project.scores import BAYES, TITLES, lead, searches
from evoprep.studies.tidy import Frames, rows_where

Row = dict[str, Any]

_BASELINES = baselines.TITLES | {"pca_logistic": "Logistic regression on principal components"}
_VARIANTS = {
    MAIN: "The paper's method",
    "auto": "Dimensions chosen automatically",
    "validation": "Fitness on a validation part",
    "fisher": "Fisher's discriminant as fitness",
    "forest": "Random forest afterwards",
    "svm": "RBF SVM afterwards",
    "network": "Neural network afterwards",
    SWAPPED: "Ripley's larger file trains",
}
_STOPS = {"perfect": "at 100%", "patience": "early, no gain", "limit": "at the limit"}
_MEAN = ", mean of the runs"
_APART = "apart"  # It marks a row that does not compete, as it had other test rows or saw these.
_TRAIN, _TEST, _LOWER = "Training, %", "Test, %", "Lower of the two, %"
_LEAD, _GAIN = ("Projection's lead", "From", "To"), ("Gain", "From", "To")
_FORMATS = dict.fromkeys([*_LEAD, *_GAIN], "+.1f") | {"Dimensions": ".1f", "Nodes": ".0f"}


def _table(rows: pd.DataFrame | list[Row]) -> Table:
    """Mark the best test accuracy on each data set. Published figures can be left out."""
    frame = pd.DataFrame(rows)
    apart = frame.pop(_APART).notna() if _APART in frame else pd.Series(False, frame.index)
    if "Method" not in frame:
        return Table(frame, _FORMATS, floats=".2f")
    cases = frame[~apart].groupby(frame.get("Data", apart))[[_TEST]]
    ours = frame[~frame["Method"].str.match("Published")]
    bold = pd.concat([best_cells(scores) for _, scores in cases])
    return Table(frame, _FORMATS, ".2f", bold, ours if len(ours) < len(frame) else None)


def runs_table(runs: pd.DataFrame, config: Config, first: str = "Run") -> Table:
    """Show a row for each run. ``first`` is what tells them apart, besides their fitness."""
    frame = pd.DataFrame(
        {
            "Data": runs["dataset"].map(TITLES),
            "Fitness": runs["variant"].replace(MAIN, "perceptron"),
            "Split" if first == "Split" else "Run": runs["repeat"] + 1,
            "Population": runs["population"],
            "Generations": runs["generations"],
            "Limit": [budget(config, name)["generations"] for name in runs["dataset"]],
            "Stopped": runs["stopped"].map(_STOPS),
            "Nodes": runs["length"],
            _TRAIN: 100 * runs["train_accuracy"],
            _TEST: 100 * runs["test_accuracy"],
        }
    )
    if first == "Population":
        frame = frame.drop(columns="Run").assign(**{_LOWER: 100 * lower_accuracy(runs)})
    unused = ["Data"] * (first != "Data") + ["Fitness"] * (len(searches(config)) == 1)
    return _table(frame.drop(columns=unused))


def _mean(method: str, runs: pd.DataFrame) -> Row:
    train, test = 100 * runs[["train_accuracy", "test_accuracy"]].mean()
    return {"Method": method, _TRAIN: train, _TEST: test}


def _apart(method: str, column: str, accuracy: float) -> Row:
    return {"Method": method, column: 100 * accuracy, _APART: True}


def _projections(config: Config, ending: str = "") -> dict[str, str]:
    return {name: f"GP projection{title}{ending}" for name, title in searches(config).items()}


def _methods(runs: Frames, config: Config) -> list[Row]:
    titles = _projections(config, _MEAN) | {name: _BASELINES[name] for name in config["baselines"]}
    return [_mean(title, runs[name]) for name, title in titles.items()]


def lower_accuracy(runs: pd.DataFrame) -> pd.Series:
    """Return the paper's score on Pima: the lower of a run's training and test accuracy."""
    return runs[["train_accuracy", "test_accuracy"]].min(axis=1)


def beside_published(by_dataset: dict[str, Frames], on_pima: pd.DataFrame, config: Config) -> Table:
    """Score our runs as the paper scores its own. ``on_pima`` has those on its first split."""
    rows = []
    for (search, ending), name in product(searches(config).items(), by_dataset):
        runs = by_dataset[name][search]
        if name in ELLIPSES:
            measure, scores = "Training accuracy", runs["train_accuracy"]
        elif name in RIPLEYS:
            measure, scores = "Test accuracy", runs["test_accuracy"]
        else:
            measure = "The lower of both"
            scores = lower_accuracy(rows_where(on_pima, variant=search))
        theirs = published.ACCURACY["ripley" if name in RIPLEYS else name]
        shares = theirs, scores.max(), scores.mean(), runs["test_accuracy"].mean()
        rows.append([TITLES[name] + ending, measure, len(scores), *(100 * each for each in shares)])
    titles = "Data", "Scored by", "Runs", "Paper", "Our best", "Our mean", "Our mean on test rows"
    frame = pd.DataFrame(rows, columns=titles)
    return Table(frame, floats=".2f", ours_alone=frame.drop(columns="Paper"))


def ellipse_baselines(by_dataset: dict[str, Frames], names: list[str], config: Config) -> Table:
    rows = []
    for name in names:
        theirs = _apart("Published", _TRAIN, published.ACCURACY[name])
        rows += [
            {"Data": TITLES[name], **row} for row in (*_methods(by_dataset[name], config), theirs)
        ]
    return _table(rows)


def ripley_baselines(runs: Frames, config: Config) -> Table:
    rows = _methods(runs, config)
    best = runs[MAIN].nlargest(1, "test_accuracy")
    rows.insert(1, _mean("GP projection, best run on the test rows", best) | {_APART: True})
    rows.append(_apart("Bayes rule", _TEST, runs[BAYES]["test_accuracy"].item()))
    return _table([*rows, _apart("Published", _TEST, published.ACCURACY["ripley"])])


def pima_baselines(by_population: pd.DataFrame, runs: Frames, config: Config) -> Table:
    def row(title: str, each: pd.DataFrame) -> Row:
        return _mean(title, each) | {_LOWER: 100 * lower_accuracy(each).mean()}

    rows = []
    for name, title in _projections(config).items():
        sizes = rows_where(by_population, variant=name)
        best = row(f"{title}, best of the runs", sizes.loc[[lower_accuracy(sizes).idxmax()]])
        rows += [best | {_APART: True}, row(title + _MEAN, sizes)]
    rows += [row(_BASELINES[name], runs[name].loc[[0]]) for name in config["baselines"]]
    rows.append(_apart("Published, best of five runs", _LOWER, published.ACCURACY["pima"]))
    earlier = "Published, best of 22 earlier algorithms", _TEST, published.BEST_EARLIER_ON_PIMA
    return _table([*rows, _apart(*earlier)])


def pima_splits(runs: Frames, config: Config) -> Table:
    titles = _projections(config) | {name: _BASELINES[name] for name in config["baselines"]}
    rows = [_mean(titles.pop(MAIN), runs[MAIN])]
    for name, title in titles.items():
        ahead = interval_columns(lead(runs[MAIN], runs[name]).interval, _LEAD)
        rows.append(_mean(title, runs[name]) | ahead)
    return _table(rows)


def variants(by_dataset: dict[str, Frames], config: Config, seed: int) -> Table:
    rows, added = [], list(searches(config))[1:]
    for dataset, runs in by_dataset.items():
        if not (names := [name for name in config["variants"]["options"] if name in runs] + added):
            continue
        repeats = runs[names[0]].index
        for name in MAIN, *names:
            tried, gain = runs[name].loc[repeats], Interval(math.nan)
            # Swapping Ripley's files changes the test rows, so those runs cannot be paired.
            if name not in (MAIN, SWAPPED):
                gain = lead(
                    tried, runs[MAIN].loc[repeats], derive_seed(seed, "gain", name)
                ).interval
            rows.append(
                {
                    "Data": TITLES[dataset],
                    **_mean(_VARIANTS.get(name, f"Fitness by {name}"), tried),
                    **interval_columns(gain, _GAIN),
                    "Runs": len(tried),
                    "Dimensions": tried["n_components"].mean(),
                    "Nodes": tried["length"].mean(),
                    _APART: name == SWAPPED or None,
                }
            )
    return _table(rows)
