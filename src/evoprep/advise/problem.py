"""A user's table and what is asked of it, checked before anything is fitted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from evoprep.advise.constraints import Constraints, constraints_of
from evoprep.advise.goal import Goal, checked_metric
from evoprep.core.errors import InputError
from evoprep.core.names import count, fold, listing, quote
from evoprep.datasets.dataset import Dataset
from evoprep.datasets.grouping import Grouping, group_rows, sorted_names
from evoprep.reading.limits import check_limits
from evoprep.reading.numbers import is_number
from evoprep.reading.options import Options
from evoprep.reading.schema import Schema
from evoprep.reading.spellings import find_class
from evoprep.reading.tables import read_entry

SMALLEST_CLASS = 5
_FEWEST_ROWS = 2 * SMALLEST_CLASS
_LARGEST_VALUE = 1e30  # The projection's classifier computes in single precision.
_MOST_FRACTIONAL_CLASSES = 10
_NEED_A_TARGET = ("metric", "positive", "test", "cost", "weights", *vars(Constraints()))


@dataclass(frozen=True)
class Problem:
    dataset: Dataset  # Without a target, every row has the class 0.
    goal: Goal
    constraints: Constraints
    target: str | None
    classes: list[Any]  # The labels, in the order of their codes.
    order: str | None  # The column that the data set's times come from.
    moments: list[Any]  # That column's values, in the order of the times.
    weights: str | None  # The column that the data set's weights come from.
    options: Mapping[str, Any]  # The keys of the table's entry in the config.
    keep: list[str]  # The columns that the user has asked to keep.
    subjects: pd.Series | None  # The column that puts the rows in groups, in the file's order.
    grouping: list[str]  # These sentences say what was grouped unasked, and how to undo it.
    notes: list[str]
    warnings: list[str]
    schema: Schema  # It says how the file wrote its cells.


def read_problem(source: Any, options: Mapping[str, Any], folds: int = 0) -> Problem:
    """Read a file or a frame as an entry of the config's ``tables`` says.

    Refuse a table that cannot be split, and sort its rows and columns by their content alone.
    """
    aside = {key: options[key] for key in ("order", "weights") if options.get(key)}
    table = read_entry(source, options, list(aside.values()))
    if table.aside.shape[1] < len(aside):
        raise InputError("--order and --weights cannot name the same column.")
    named = dict(zip(aside, table.aside, strict=True))
    labels, order, keep = table.labels, named.get("order"), set(map(fold, Options.of(options).keep))
    if labels is not None:
        _check_classes(labels)
    elif asked := [key for key in _NEED_A_TARGET if options.get(key) is not None]:
        raise InputError(f"--{asked[0]} needs a --target.")
    grouping = group_rows(table, options)
    features, groups = grouping.features, grouping.groups
    fewest, notes, warnings = max(folds, SMALLEST_CLASS), list(table.notes), list(table.warnings)
    kept, weights = np.ones(len(features), bool), None
    if name := named.get("weights"):
        if fold(name) in keep:
            raise InputError(
                f"{quote(name)} holds the weights, so --keep cannot make it a feature."
            )
        weights = checked_weights(table.aside[name])
        if not (kept := weights > 0).all():
            notes.append(f"Left out {count(int(np.sum(~kept)), 'row')} whose {quote(name)} is 0.")
    if labels is not None:
        kept &= _in_large_classes(labels, kept, grouping, fewest, warnings)
    elif features.shape[1] < 2:
        raise InputError("Without a target, selecting needs at least two columns.")
    elif groups is not None and groups.max() + 1 < fewest:
        raise InputError(f"Splitting needs at least {fewest} groups.")
    moments, times = _times(table.aside[order][kept]) if order else ([], None)
    if order and fold(order) in keep:
        values = table.aside[order]
        features = features.assign(**{order: values if values.dtype.kind == "M" else 1.0 * values})
    features = features.loc[kept, sorted_names(features)]
    _check_features(features)

    classes, y = ([], np.zeros(len(features), int)) if labels is None else _coded(labels[kept])
    members = None if groups is None else np.unique(groups[kept], return_inverse=True)[1]
    # Only the weights' proportions count, so that no unit passes for more evidence than there is.
    weights = None if weights is None else weights[kept] / np.sort(weights[kept]).mean()
    places = _by_content(features, [key for key in (y, members, times, weights) if key is not None])
    dataset = Dataset("table", features, y, {}, members, times, weights).subset(places)
    # The index still tells each row's place in the file, on which nothing may depend.
    dataset.X.index = pd.RangeIndex(len(y))
    goal = Goal(0, 0) if labels is None else _goal(options, classes, y)
    return Problem(
        dataset,
        goal,
        constraints_of(options, features, goal),
        None if labels is None else str(labels.name),
        classes,
        order,
        moments,
        named.get("weights"),
        options,
        [name for name in features if fold(name) in keep],
        grouping.subjects,
        grouping.notes,
        notes,
        warnings,
        table.schema,
    )


def checked_weights(cells: pd.Series) -> np.ndarray:
    values = cells if cells.dtype.kind in "iuf" else cells.astype(str)
    weights = pd.to_numeric(values, errors="coerce").to_numpy(float)
    if (wrong := ~(np.isfinite(weights) & (weights >= 0))).any() or not weights.any():
        raise InputError(
            f"--weights needs numbers of at least 0, and some above, but {quote(cells.name)} "
            f"holds {quote(cells.iloc[wrong.argmax()])}."
        )
    return weights


def _goal(options: Mapping[str, Any], classes: list[Any], y: np.ndarray) -> Goal:
    metric = options.get("metric") and checked_metric(options["metric"], len(classes))
    goal = Goal(len(classes), _positive(options.get("positive"), classes, y), metric)
    if (cost := options.get("cost")) and len(classes) != 2:
        raise InputError(f"--cost needs two classes, but the target has {len(classes)}.")
    if cost and goal.needs_threshold:
        raise InputError(f"--cost and --metric {metric} would each set the threshold; give one.")
    return replace(goal, cost=cost)


def _check_classes(labels: pd.Series) -> None:
    name, sizes = quote(labels.name), labels.value_counts().sort_index()
    if len(sizes) == 1:
        raise InputError(f"The target {name} has only one class, {quote(sizes.index[0])}.")
    if _is_continuous(sizes):
        raise InputError(
            f"The target {name} looks continuous, with {len(sizes):,} different numbers; "
            "evoprep needs classes, so cut it into ranges first."
        )
    check_limits(classes=len(sizes))


def _in_large_classes(
    labels: pd.Series, counted: np.ndarray, grouping: Grouping, fewest: int, warnings: list[str]
) -> np.ndarray:
    """Mark the rows whose class is large enough to split, and warn of any other class."""
    name, groups = quote(labels.name), grouping.groups
    unit, members = ("row", np.arange(len(labels))) if groups is None else ("group", groups)
    sizes = pd.Series(members, labels.index).where(counted).groupby(labels).nunique()
    small = sizes.index[sizes < fewest]
    if len(sizes) - len(small) < 2:
        raise InputError(
            f"The class {quote(sizes.idxmin())} of {name} has {count(sizes.min(), unit)}, too few "
            f"to split; at least two classes need {fewest} each. {' '.join(grouping.notes)}".strip()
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


def _times(values: pd.Series) -> tuple[list[Any], np.ndarray]:
    name = values.name
    if values.dtype.kind not in "iufM":
        raise InputError(
            f"--order needs numbers or dates, but {quote(name)} holds {quote(values.iloc[0])}."
        )
    if values.nunique() < 2:
        raise InputError(f"--order needs times that differ, but {quote(name)} has only one.")
    return _coded(values)


def _check_features(features: pd.DataFrame) -> None:
    if len(features) < _FEWEST_ROWS:
        raise InputError(f"Splitting needs at least {_FEWEST_ROWS} rows.")
    if not any(cells.nunique(dropna=False) > 1 for _, cells in features.items()):
        raise InputError("No column varies, so there is nothing to learn from.")
    numbers = features.select_dtypes("number")
    if len(huge := numbers.columns[(numbers.abs() > _LARGEST_VALUE).any()]):
        raise InputError(f"{listing(huge)} has values beyond ±1e30; give it a larger unit.")


def _positive(label: Any, classes: list[Any], y: np.ndarray) -> int:
    """Return the code of the class of interest: by default the rarest, and of equals the last."""
    if label is None:
        return len(classes) - 1 - int(np.bincount(y)[::-1].argmin())
    if (code := find_class(label, classes)) is not None:
        return code
    raise InputError(f"--positive is {quote(label)}, but the classes are {listing(classes)}.")


def _by_content(features: pd.DataFrame, keys: list[np.ndarray]) -> np.ndarray:
    """Order the rows by a hash of their values' ranks, which no unit changes."""
    values = (c.astype(object) if c.dtype == "category" else c for _, c in features.items())
    hashes = np.zeros(len(features), np.uint64)
    for cells in chain(keys, values):
        ranks = pd.factorize(cells, sort=True)[0]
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


def _coded(values: pd.Series) -> tuple[list[Any], np.ndarray]:
    codes, distinct = pd.factorize(values, sort=True)
    return distinct.tolist(), codes
