"""The rows that the advice rests on: read, checked, cut to the budget, and stored."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from evoprep.advise.goal import Goal, checked_metric
from evoprep.core.errors import InputError
from evoprep.core.files import PathLike, atomic, read_json, write_json
from evoprep.core.names import count, find_class, fold, listing, quote
from evoprep.core.seeds import derive_seed
from evoprep.reading.limits import check_limits
from evoprep.reading.numbers import is_number
from evoprep.reading.tables import read_entry

log = logging.getLogger(__name__)

FORMAT = 1
SMALLEST_CLASS = 5
_FEWEST_ROWS = 2 * SMALLEST_CLASS
_LARGEST_VALUE = 1e30  # the projection's classifier computes in single precision
_MOST_FRACTIONAL_CLASSES = 10
_NEED_A_TARGET = ("metric", "positive", "test", "terms")


@dataclass(frozen=True)
class Description:
    target: str | None
    classes: list[str | int]
    grouped: bool
    rows: int  # of the whole table
    notes: list[str]
    warnings: list[str]
    metric: str | None = None
    positive: int | None = None  # the code of the class of interest
    order: str | None = None


@dataclass(frozen=True)
class Sample:
    features: pd.DataFrame
    y: np.ndarray  # class codes; all zero without a target
    groups: np.ndarray  # a row is its own group unless the user named a column
    times: np.ndarray | None  # each row's place in the order that the user named
    about: Description

    @property
    def goal(self) -> Goal:
        about = self.about
        positive = np.bincount(self.y).argmin() if about.positive is None else about.positive
        return Goal(len(about.classes), int(positive), about.metric)


def read_sample_of(path: PathLike, entry: Mapping[str, Any], folds: int = 0) -> Sample:
    """Read all rows as an entry of the config's ``tables`` says, and refuse what cannot be split.

    Rows and columns come in an order that depends on their content alone.
    """
    order, fewest = entry.get("order"), max(folds, SMALLEST_CLASS)
    table = read_entry(path, entry, aside=[order] if order else [])
    order = table.aside.columns[0] if order else None  # as the file spells it
    features, labels, groups = table.features, table.labels, table.groups
    notes, warnings, kept = list(table.notes), list(table.warnings), np.ones(len(features), bool)
    if labels is not None:
        kept = _in_large_classes(labels, groups, fewest, warnings)
    elif asked := [key for key in _NEED_A_TARGET if entry.get(key) is not None]:
        raise InputError(f"--{asked[0]} needs a --target.")
    elif features.shape[1] < 2:
        raise InputError("Without a target, selecting needs at least two columns.")
    elif groups is not None and groups.nunique() < fewest:
        raise InputError(f"Splitting needs at least {fewest} groups.")
    times = None if not order else _times(table.aside[order], order)
    if order and table.aside[order].dtype.kind == "M":
        features = features.assign(**{order: table.aside[order]})
    features = features.loc[kept, sorted(features, key=lambda name: (fold(name), name))]
    _check_features(features)

    rows = len(features)
    classes, y = ([], np.zeros(rows, int)) if labels is None else _coded(labels[kept])
    members = None if groups is None else _coded(groups[kept])[1]
    times = None if times is None else times[kept]
    place = _by_content(features, [key for key in (y, members, times) if key is not None])
    about = Description(
        None if labels is None else str(labels.name),
        *(classes, groups is not None, rows, notes, warnings),
        entry.get("metric") and checked_metric(entry["metric"], len(classes)),
        None if labels is None else _positive(entry.get("positive"), classes, y),
        order,
    )
    sample = Sample(features, y, np.argsort(place) if members is None else members, times, about)
    return _taken(sample, place)


def _in_large_classes(
    labels: pd.Series, groups: pd.Series | None, fewest: int, warnings: list[str]
) -> np.ndarray:
    name, sizes = quote(labels.name), labels.value_counts().sort_index()
    if len(sizes) == 1:
        raise InputError(f"The target {name} has only one class, {quote(sizes.index[0])}.")
    if _is_continuous(sizes):
        raise InputError(
            f"The target {name} looks continuous, with {len(sizes):,} different numbers; "
            "evoprep needs classes, so cut it into ranges first."
        )
    check_limits(classes=len(sizes))
    unit = "row" if groups is None else "group"
    sizes = sizes if groups is None else groups.groupby(labels).nunique()
    small = sizes.index[sizes < fewest]
    if len(sizes) - len(small) < 2:
        raise InputError(
            f"The class {quote(sizes.idxmin())} of {name} has {count(sizes.min(), unit)}, too few "
            f"to split; at least two classes need {fewest} each."
        )
    kept = ~labels.isin(small).to_numpy()
    if len(small):
        warnings.insert(
            0,
            f"Left out {count(len(small), 'class', 'classes')} of {name} with fewer than {fewest} "
            f"{unit}s: {listing(small)} ({count(np.sum(~kept), 'row')}). The model never predicts "
            "such a class.",
        )
    return kept


def _times(values: pd.Series, name: str) -> np.ndarray:
    if values.dtype.kind not in "iufM":
        raise InputError(
            f"--order needs numbers or dates, but {quote(name)} holds {quote(values.iloc[0])}."
        )
    if values.nunique() < 2:
        raise InputError(f"--order needs times that differ, but {quote(name)} has only one.")
    return _coded(values)[1]


def _check_features(features: pd.DataFrame) -> None:
    if len(features) < _FEWEST_ROWS:
        raise InputError(f"Splitting needs at least {_FEWEST_ROWS} rows.")
    if not any(cells.nunique(dropna=False) > 1 for _, cells in features.items()):
        raise InputError("No column varies, so there is nothing to learn from.")
    numbers = features.select_dtypes("number")
    if len(huge := numbers.columns[(numbers.abs() > _LARGEST_VALUE).any()]):
        raise InputError(f"{listing(huge)} has values beyond ±1e30; give it a larger unit.")


def _positive(label: Any, classes: list[Any], y: np.ndarray) -> int:
    if label is None:
        return len(classes) - 1 - int(np.bincount(y)[::-1].argmin())  # of equals, the last
    if (code := find_class(label, classes)) is not None:
        return code
    raise InputError(f"--positive is {quote(label)}, but the classes are {listing(classes)}.")


def _by_content(features: pd.DataFrame, keys: list[np.ndarray]) -> np.ndarray:
    """Order the rows by a hash of their values' ranks, which no unit changes."""
    values = (c.astype(object) if c.dtype == "category" else c for _, c in features.items())
    hashes = np.zeros(len(features), np.uint64)
    for ranks in chain(keys, (pd.factorize(cells, sort=True)[0] for cells in values)):
        hashes = pd.util.hash_array(hashes + (ranks + 2).astype(np.uint64))
    return np.argsort(hashes, kind="stable")


def _is_continuous(sizes: pd.Series) -> bool:
    if not all(is_number(str(label)) for label in sizes.index[:1000]):
        return False
    whole = pd.api.types.is_integer_dtype(sizes.index)
    mostly_rare = sizes.median() < SMALLEST_CLASS
    if len(sizes) > _MOST_FRACTIONAL_CLASSES:
        return mostly_rare or not whole or len(sizes) > 100
    return mostly_rare and not whole


def draw_sample(whole: Sample, most_rows: int, folds: int, seed: int) -> Sample:
    for warning in whole.about.warnings:
        log.warning("%s", warning)
    if (rows := len(whole.y)) <= most_rows:
        return whole
    order = np.random.default_rng(derive_seed(seed, "advise", "sample")).permutation(rows)
    # However rare a class is, it keeps enough rows to be split.
    shuffled = pd.DataFrame({"y": whole.y, "group": whole.groups}).iloc[order].drop_duplicates()
    needed = shuffled.groupby("y").head(max(folds, SMALLEST_CLASS)).index
    kept = np.union1d(order[:most_rows], needed)
    note = f"Drew a random sample of {len(kept):,} of the {rows:,} rows."
    log.info("%s", note)
    return replace(
        _taken(whole, kept), about=replace(whole.about, notes=[*whole.about.notes, note])
    )


def _taken(sample: Sample, rows: np.ndarray) -> Sample:
    times = None if sample.times is None else sample.times[rows]
    features = sample.features.iloc[rows].reset_index(drop=True)
    return Sample(features, sample.y[rows], sample.groups[rows], times, sample.about)


def _coded(values: pd.Series) -> tuple[list[Any], np.ndarray]:
    codes, distinct = pd.factorize(values, sort=True)
    return distinct.tolist(), codes


def write_sample(sample: Sample, rows: PathLike, about: PathLike) -> None:
    keys = pd.DataFrame({"y": sample.y, "group": sample.groups})
    if sample.times is not None:
        keys["time"] = sample.times
    # The prefix keeps users' names apart from ours.
    with atomic(rows) as partial:
        keys.join(sample.features.add_prefix("x:")).to_parquet(partial, index=False)
    write_json({"format": FORMAT, **asdict(sample.about)}, about)


def read_sample(rows: PathLike, about: PathLike) -> Sample:
    description = read_json(about)
    if description.pop("format") != FORMAT:
        raise InputError(f"{about} is from another version of evoprep; delete it and run again.")
    frame = pd.read_parquet(rows)
    y, groups = frame.pop("y").to_numpy(), frame.pop("group").to_numpy()
    times = frame.pop("time").to_numpy() if "time" in frame else None
    features = frame.rename(columns=lambda name: name.removeprefix("x:"))
    return Sample(features, y, groups, times, Description(**description))
