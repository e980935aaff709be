"""A comparison's table, read from its source and split."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike, file_digest
from evoprep.core.names import suggestion
from evoprep.core.seeds import derive_seed
from evoprep.datasets.clean import read_clean
from evoprep.datasets.dataset import Dataset, Split
from evoprep.datasets.grouping import group_rows
from evoprep.datasets.suite import parse_table, read_texts
from evoprep.reading.spellings import find_class
from evoprep.reading.tables import UserTable, read_entry


class Table(NamedTuple):
    dataset: Dataset
    splits: dict[int, list[Any]]  # The names of each repeat's splits.
    codes: dict[str, int]  # The labels in their sorted order, each with its number in ``dataset``.
    about: dict[str, Any]  # What a report says about it.


def load_dataset(
    name: str,
    identity: Mapping[str, Any],
    path: PathLike,
    splits: Mapping[str, Any],
    repeats: Collection[int],
    seed: int,
) -> Table:
    own, groups, notes = None, None, []
    if identity["kind"] == "file":
        own = _read_own(path, identity, splits.get("column"))
        X, labels = own.features, own.labels
        # A user who gives the folds has said which rows belong together.
        if "column" not in splits:
            grouping = group_rows(own, identity["options"])
            X, groups, notes = grouping.features, grouping.groups, grouping.notes
        elif own.groups is not None:
            groups = pd.factorize(own.groups, sort=True)[0]
    elif identity["kind"] == "suite":
        X, labels = parse_table(read_texts(str(path)), **identity["options"])
    else:
        X, labels = read_clean(path)
    if splits.get("equal_rows_together") and X.duplicated().any():
        groups = X.groupby(list(X), dropna=False, observed=True, sort=False).ngroup().to_numpy()
    classes, y = np.unique(np.asarray(labels), return_inverse=True)
    codes = _codes(list(map(str, classes)), identity.get("options", {}).get("positive"))
    y = np.array(list(codes.values()))[y]
    dataset = Dataset(name, X, y, groups=groups)

    if own and "column" in splits:
        by_repeat = {0: dataset.with_given_folds(own.aside.iloc[:, 0].to_numpy(object)).splits}
    else:
        by_repeat = {repeat: _draw_splits(dataset, splits, repeat, seed) for repeat in repeats}
    capped = {
        key: _capped(dataset, split, splits, derive_seed(seed, "cap", name, key))
        for drawn in by_repeat.values()
        for key, split in drawn.items()
    }
    about = {
        "rows": len(X),
        "features": X.shape[1],
        "classes": len(classes),
        "positive": max(codes, key=codes.__getitem__) if len(classes) == 2 else "",
        "groups": dataset.n_groups or 0,
        # The first note only names the file.
        "reading": " ".join(own.notes[1:]) if own else "",
        "warnings": " ".join([*notes, *own.warnings]) if own else "",
    }
    names = {repeat: list(drawn) for repeat, drawn in by_repeat.items()}
    return Table(dataset.with_splits(capped), names, codes, about)


def _draw_splits(
    dataset: Dataset, splits: Mapping[str, Any], repeat: int, seed: int
) -> Mapping[Any, Split]:
    """Return one repeat's splits, numbered on from those of the repeats before it."""
    seed = derive_seed(seed, "split", dataset.name, repeat)
    if "train_fraction" in splits:
        return {repeat: dataset.holdout(splits["train_fraction"], seed)}
    return dict(enumerate(dataset.folds(splits["folds"], seed), repeat * splits["folds"]))


def _capped(dataset: Dataset, split: Split, splits: Mapping[str, Any], seed: int) -> Split:
    limits = splits.get("max_train_rows"), splits.get("max_test_rows")
    parts = zip(split, limits, strict=True)
    return Split(*(dataset.sample(most, seed, rows) if most else rows for rows, most in parts))


def _codes(labels: list[str], positive: Any) -> dict[str, int]:
    """Number the labels in their order, but a ``positive`` one last, as scorers expect."""
    last = -1 if positive is None else find_class(positive, labels)
    if last is None:
        raise InputError(f"It has no class {str(positive)!r}. {suggestion(positive, labels)}")
    order = sorted(labels, key=lambda label: label == labels[last])
    return {label: order.index(label) for label in labels}


def _read_own(path: PathLike, identity: Mapping[str, Any], column: str | None) -> UserTable:
    if file_digest(path) != identity["content"]:
        raise InputError("Its file changed during the run. Run the same command again.")
    return read_entry(path, identity["options"], aside=[column] if column else [])
