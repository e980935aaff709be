"""The rows that the user has set aside, on which the saved model is scored once."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evoprep.advise.problem import Problem, checked_weights, read_problem
from evoprep.core.errors import InputError
from evoprep.core.names import count, fold, listing, quote
from evoprep.datasets.dataset import Dataset
from evoprep.datasets.grouping import seen_rows
from evoprep.reading.rows import read_rows
from evoprep.reading.spellings import matcher


class Holdout(NamedTuple):
    rows: Dataset
    warnings: list[str]


def read_inputs(
    table: Any, options: Mapping[str, Any], folds: int = 0, test: Any = None
) -> tuple[Problem, Holdout | None]:
    """Read and check all that the advice is given, before any work starts."""
    problem = read_problem(table, options, folds)
    return problem, None if test is None else read_holdout(problem, test)


def read_holdout(problem: Problem, source: Any) -> Holdout:
    """Read a test file or frame. Refuse it if it shares groups or rows with the table."""
    dataset, subjects, options = problem.dataset, problem.subjects, problem.options
    rows = read_rows(
        source,
        problem.schema.select([*dataset.X, *filter(None, [problem.weights])]),
        # The file is opened as the table is, and the schema says what its cells mean.
        {key: options.get(key) for key in ("encoding", "header")},
        target=problem.target,
        classes=problem.classes,
        copy_if_present=[] if subjects is None else [str(subjects.name)],
        needs_all=False,
    )
    X, labels, warnings = rows.features, pd.Series(rows.labels), []
    y = pd.Index(problem.classes, dtype=object).get_indexer(labels)
    if not (known := y >= 0).any():
        raise InputError(f"No row of the test file has a class among {listing(problem.classes)}.")
    if not known.all():
        warnings.append(
            f"Left out {count(np.sum(~known), 'test row')} whose {quote(problem.target)} is none "
            f"of the model's classes: {listing(labels[~known].fillna('').unique())}."
        )
    weights = None
    if problem.weights in X:
        weights = checked_weights(X.pop(problem.weights).where(known, 0))
        known &= weights > 0
        weights = weights / weights[known].mean()
    elif problem.weights:
        warnings.append(f"The test file has no {quote(problem.weights)}, so its rows count alike.")

    # No column has an empty name, so the classes can take it.
    new, old = X.assign(**{"": y}), dataset.X[list(X)].assign(**{"": dataset.y})
    if seen := seen_rows(old, new, bool(options.get("split_copies"))):
        raise InputError(
            f"The table already holds {seen:,} of the {count(len(new), 'row')} of the --test file, "
            "which is more than chance gives. A score on those would flatter the model, so remove "
            "them from one of the files."
        )
    groups = pd.factorize(pd.util.hash_pandas_object(new, index=False))[0]
    for name, cells in rows.copied.items():
        if subjects is not None and fold(str(name)) == fold(str(subjects.name)):
            _check_new_subjects(names := cells[cells != ""], subjects)
            groups[names.index] = len(groups) + pd.factorize(names)[0]
    members = None if dataset.groups is None else groups
    test = Dataset("test", X, y, groups=members, weights=weights)
    return Holdout(test.subset(np.flatnonzero(known)), warnings)


def _check_new_subjects(names: pd.Series, subjects: pd.Series) -> None:
    match = matcher(subjects.dropna().astype(str).unique(), False)
    if shared := [each for each in names.unique() if match(each)]:
        raise InputError(
            f"The table already holds {len(shared):,} of the {count(names.nunique(), 'group')} "
            f"that {quote(names.name)} names in the --test file: {listing(shared)}. Put all rows "
            "of a group in one of the files."
        )
