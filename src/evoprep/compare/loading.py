"""A comparison's table, read from its source and split."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from evoprep.compare.splitting import drawn_splits, given_folds
from evoprep.core.errors import InputError
from evoprep.core.files import PathLike, file_digest
from evoprep.core.names import find_class, suggestion
from evoprep.core.seeds import derive_seed
from evoprep.datasets.clean import read_clean
from evoprep.datasets.dataset import Dataset, Split
from evoprep.datasets.splits import capped
from evoprep.datasets.suite import parse_table, read_texts
from evoprep.reading.tables import UserTable, read_entry


def load_dataset(
    name: str,
    identity: Mapping[str, Any],
    path: PathLike,
    design: Mapping[str, Any],
    repeats: Collection[int],
) -> tuple[Dataset, dict[Any, int], dict[str, Any]]:
    """Return the table with its splits, each split's repeat, and what a report says about it.

    Classes are numbered in their sorted order, but a ``positive`` one is last, as scorers expect.
    """
    own = None
    if identity["kind"] == "file":
        own = _read_own(path, identity, design.get("column"))
        X, labels = own.features, own.labels
    elif identity["kind"] == "suite":
        X, labels = parse_table(read_texts(str(path)), **identity["options"])
    else:
        X, labels = read_clean(path)
    classes, y = np.unique(np.asarray(labels), return_inverse=True)
    if (positive := identity.get("options", {}).get("positive")) is not None:
        classes, y = _with_last(str(positive), classes, y)
    groups = None if own is None or own.groups is None else pd.factorize(own.groups, sort=True)[0]

    if own and "column" in design:
        by_repeat = {0: given_folds(own.aside.iloc[:, 0].to_numpy(object))}
    else:
        seeds = {repeat: derive_seed(design["seed"], "split", name, repeat) for repeat in repeats}
        by_repeat = {r: drawn_splits(y, groups, design, r, seed) for r, seed in seeds.items()}
    splits = {key: split for repeat in by_repeat.values() for key, split in repeat.items()}
    for key, (train, test) in splits.items():
        seed = derive_seed(design["seed"], "cap", name, key)
        if most := design.get("max_train_rows"):
            train = capped(train, y, most, seed)
        if most := design.get("max_test_rows"):
            test = capped(test, y, most, seed)
        splits[key] = Split(train, test)
    about = {
        "rows": len(X),
        "features": X.shape[1],
        "classes": len(classes),
        "positive": str(classes[1]) if len(classes) == 2 else "",
        "groups": 0 if groups is None else len(np.unique(groups)),
        "reading": " ".join(own.notes[1:]) if own else "",  # the first note names the file
        "warnings": " ".join(own.warnings) if own else "",
    }
    repeat_of = {key: repeat for repeat in by_repeat for key in by_repeat[repeat]}
    return Dataset(name, X, y, splits, groups), repeat_of, about


def _with_last(label: str, classes: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if (code := find_class(label, classes)) is None:
        raise InputError(f"It has no class {label!r}. {suggestion(label, classes)}")
    order = np.argsort(np.arange(len(classes)) == code, kind="stable")
    return classes[order], np.argsort(order)[y]


def _read_own(path: PathLike, identity: Mapping[str, Any], column: str | None) -> UserTable:
    if file_digest(path) != identity["content"]:
        raise InputError("Its file changed during the run. Run the same command again.")
    return read_entry(path, identity["options"], aside=[column] if column else [])
