"""A user's table and what is asked of it, checked before anything is fitted."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from evoprep.advise.goal import Goal, checked_metric
from evoprep.advise.plan import options_for_test
from evoprep.core.errors import InputError
from evoprep.core.files import PathLike
from evoprep.core.names import count, fold, listing, quote
from evoprep.datasets.dataset import Dataset
from evoprep.datasets.grouping import Grouping, group_rows, seen_rows, sorted_names
from evoprep.reading.limits import check_limits
from evoprep.reading.numbers import is_number
from evoprep.reading.options import Options
from evoprep.reading.rows import read_rows
from evoprep.reading.schema import Schema
from evoprep.reading.spellings import find_class, matcher
from evoprep.reading.tables import UserTable, read_entry

SMALLEST_CLASS = 5
_FEWEST_ROWS = 2 * SMALLEST_CLASS
_LARGEST_VALUE = 1e30  # The projection's classifier computes in single precision.
_MOST_FRACTIONAL_CLASSES = 10
_NEED_A_TARGET = ("metric", "positive", "test", "terms")


@dataclass(frozen=True)
class Problem:
    dataset: Dataset  # Without a target, every row has the class 0.
    goal: Goal
    target: str | None
    classes: list[Any]  # The labels, in the order of their codes.
    order: str | None  # The column that the data set's times come from.
    options: Mapping[str, Any]  # The keys of the table's entry in the config.
    keep: list[str]  # The columns that the user has asked to keep.
    subjects: pd.Series | None  # The column that puts the rows in groups, in the file's order.
    grouping: list[str]  # These sentences say what was grouped unasked, and how to undo it.
    notes: list[str]
    warnings: list[str]
    schema: Schema  # It says how the file wrote its cells.


def read_problem(path: PathLike, entry: Mapping[str, Any], folds: int = 0) -> Problem:
    """Read a file as an entry of the config's ``tables`` says."""
    aside = [entry["order"]] if entry.get("order") else []
    return problem_of(read_entry(path, entry, aside), entry, folds)


def problem_of(table: UserTable, options: Mapping[str, Any], folds: int = 0) -> Problem:
    """Refuse a table that cannot be split. Sort its rows and columns by their content alone."""
    labels = table.labels
    if labels is not None:
        _check_classes(labels)
    grouping = group_rows(table, options)
    features, groups = grouping.features, grouping.groups
    fewest, warnings = max(folds, SMALLEST_CLASS), list(table.warnings)
    kept = np.ones(len(features), bool)
    if labels is not None:
        kept = _in_large_classes(labels, grouping, fewest, warnings)
    elif asked := [key for key in _NEED_A_TARGET if options.get(key) is not None]:
        raise InputError(f"--{asked[0]} needs a --target.")
    elif features.shape[1] < 2:
        raise InputError("Without a target, selecting needs at least two columns.")
    elif groups is not None and groups.max() + 1 < fewest:
        raise InputError(f"Splitting needs at least {fewest} groups.")
    order = table.aside.columns[0] if options.get("order") else None
    times = _times(table.aside[order], order)[kept] if order else None
    keep = set(map(fold, Options.of(options).keep))
    if order and fold(order) in keep:
        values = table.aside[order]
        features = features.assign(**{order: values if values.dtype.kind == "M" else 1.0 * values})
    features = features.loc[kept, sorted_names(features)]
    _check_features(features)

    classes, y = ([], np.zeros(len(features), int)) if labels is None else _coded(labels[kept])
    members = None if groups is None else np.unique(groups[kept], return_inverse=True)[1]
    places = _by_content(features, [key for key in (y, members, times) if key is not None])
    dataset = Dataset("table", features, y, groups=members, times=times).subset(places)
    # The index still tells each row's place in the file, on which nothing may depend.
    dataset.X.index = pd.RangeIndex(len(y))
    metric = options.get("metric") and checked_metric(options["metric"], len(classes))
    positive = 0 if labels is None else _positive(options.get("positive"), classes, y)
    return Problem(
        dataset,
        Goal(len(classes), positive, metric),
        None if labels is None else str(labels.name),
        classes,
        order,
        options,
        [name for name in features if fold(name) in keep],
        grouping.subjects,
        grouping.notes,
        list(table.notes),
        warnings,
        table.schema,
    )


def check_test_file(problem: Problem, path: PathLike) -> np.ndarray | None:
    """Refuse a test file that shares groups or rows with the table. Return its rows' groups."""
    dataset, subjects = problem.dataset, problem.subjects
    rows = read_rows(
        path,
        problem.schema.select(dataset.X),
        options_for_test(problem.options),
        target=problem.target,
        classes=problem.classes,
        copy_if_present=[] if subjects is None else [str(subjects.name)],
        needs_all=False,
    )
    # No column has an empty name, so the classes can take it.
    y = pd.Index(problem.classes, dtype=object).get_indexer(pd.Series(rows.labels))
    new, old = (
        rows.features.assign(**{"": y}),
        dataset.X[list(rows.features)].assign(**{"": dataset.y}),
    )
    if seen := seen_rows(old, new, bool(problem.options.get("split_copies"))):
        raise InputError(
            f"The table already holds {seen:,} of the {count(len(new), 'row')} of the --test file, "
            "which is more than chance gives. A score on those would flatter the model, so remove "
            "them from one of the files."
        )
    groups = pd.factorize(pd.util.hash_pandas_object(new, index=False))[0]
    for name, cells in rows.copied.items():
        if subjects is not None and fold(str(name)) == fold(str(subjects.name)):
            match, names = (
                matcher(subjects.dropna().astype(str).unique(), False),
                cells[cells != ""],
            )
            if shared := [each for each in names.unique() if match(each)]:
                raise InputError(
                    f"The table already holds {len(shared):,} of the "
                    f"{count(names.nunique(), 'group')} that {quote(name)} names in the --test "
                    f"file: {listing(shared)}. Put all rows of a group in one of the files."
                )
            groups[names.index] = len(groups) + pd.factorize(names)[0]
    return None if dataset.groups is None else groups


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
    labels: pd.Series, grouping: Grouping, fewest: int, warnings: list[str]
) -> np.ndarray:
    """Mark the rows whose class is large enough to split, and warn of any other class."""
    name, groups = quote(labels.name), grouping.groups
    unit, members = ("row", np.arange(len(labels))) if groups is None else ("group", groups)
    sizes = pd.Series(members, labels.index).groupby(labels).nunique()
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


def _coded(values: pd.Series) -> tuple[list[Any], np.ndarray]:
    codes, distinct = pd.factorize(values, sort=True)
    return distinct.tolist(), codes
