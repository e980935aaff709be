"""The study's data sets, as the tables under ``problems/``, and what is kept of a fit to one."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from evoprep.core.files import PathLike
from evoprep.core.seeds import derive_seed
from evoprep.datasets.clean import read_clean
from evoprep.datasets.dataset import Dataset, Split
from evoprep.studies.project.generators import draw_ellipse, draw_ripley

ACCURACIES = ["train_accuracy", "test_accuracy"]
SEARCH = ["n_components", "generations", "stopped", "length", "formulas", "seed"]
GRID = 300


def split_of(dataset: Dataset, repeat: int) -> Split:
    """Return a repeat's split. If the data set has only one, all repeats share it."""
    return dataset.splits[repeat if len(dataset.splits) > 1 else 0]


def plane_around(X: np.ndarray) -> np.ndarray:
    """Return the points of a square grid over two features, row by row."""
    margin = 0.04 * np.ptp(X, axis=0)
    grid = np.meshgrid(*np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, GRID).T)
    return np.column_stack([side.ravel() for side in grid])


def as_mask(marked: np.ndarray) -> str:
    """Write which rows are marked, as misclassified ones are: bit i of the number is row i."""
    return hex(int.from_bytes(np.packbits(marked, bitorder="little").tobytes(), "little"))


def hits(mask: str, n_rows: int) -> np.ndarray:
    """Read a mask: tell which rows are not marked."""
    packed = np.frombuffer(int(mask, 16).to_bytes(n_rows // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=n_rows, bitorder="little") == 0


def make_table(
    name: str, files: Sequence[PathLike], drawing: Mapping[str, float], seed: int
) -> pd.DataFrame:
    """Return the features, the class, and for each split a column that marks its training rows.

    Pima's ``files`` are its clean table and its splits, and Ripley's are his two clean tables.
    The other data sets are drawn as ``drawing`` says.
    """
    if name == "pima":
        (X, y), masks = read_clean(files[0]), np.load(files[1])
    else:
        drawn = (_draw(name, part, drawing, seed) for part in ("train", "test"))
        (X_train, y_train), (X_test, y_test) = map(read_clean, files) if files else drawn
        X, y = pd.concat([X_train, X_test], ignore_index=True), np.concatenate([y_train, y_test])
        masks = np.arange(len(y))[None] < len(y_train)
    return X.assign(**{"class": y}).join(pd.DataFrame(masks.T, dtype=int).add_prefix("train_"))


def _draw(
    name: str, part: str, drawing: Mapping[str, float], seed: int
) -> tuple[pd.DataFrame, np.ndarray]:
    n_rows, seed = int(drawing[f"{part}_rows"]), derive_seed(seed, "draw", name, part)
    if name == "ripley_drawn":
        return draw_ripley(n_rows, seed)
    return draw_ellipse(name, n_rows, drawing["distance_ratio"], seed)


def as_dataset(name: str, table: pd.DataFrame) -> Dataset:
    masks = table.filter(like="train_")
    X = table.drop(columns=["class", *masks.columns])
    return Dataset.from_masks(name, X, table["class"].to_numpy(), masks.to_numpy(bool).T)
