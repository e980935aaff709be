"""The synthetic benchmark: a table in which every column's kind and ancestry are known."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from evoprep.core.errors import InputError
from evoprep.core.seeds import derive_seed
from evoprep.datasets.dataset import Dataset, Split
from evoprep.estimators.selector.pca import standardized
from evoprep.experiment.subsets import Subset, as_subset
from evoprep.studies.select.plan import SYNTHETIC, Settings

_BENDS = (lambda u: np.tanh(2 * u), np.square, lambda u: np.sin(2 * u), np.abs)

# A column is its kind, its informative parents, its block or correlation, and its values.
_Column = tuple[str, np.ndarray, dict[str, float], np.ndarray]


def draw_benchmark(settings: Settings, seed: int, repeat: int) -> tuple[Dataset, pd.DataFrame]:
    """Draw the data of one repeat, as the config's ``select.synthetic`` describes it.

    The frame has a row per column: its position (``feature``), kind, parents and details.
    """
    seed = derive_seed(seed, "synthetic", repeat)
    n_clusters = settings["classes"] * settings["clusters_per_class"]
    if n_clusters > 2 ** settings["informative"]:
        raise InputError(
            f"select.synthetic has {n_clusters} clusters, too many for "
            f"{settings['informative']} informative columns; add columns or remove classes."
        )
    n_rows = settings["train_rows"] + settings["test_rows"]
    informative, y = make_classification(
        n_rows,
        n_features=settings["informative"],
        n_informative=settings["informative"],
        n_redundant=0,
        n_classes=settings["classes"],
        n_clusters_per_class=settings["clusters_per_class"],
        class_sep=settings["separation"],
        flip_y=0,
        random_state=seed,
    )
    kinds, parents, details, values = zip(
        *_columns(standardized(informative), settings, seed), strict=True
    )
    # The informative columns come first, so a parent's number is its place before the shuffle.
    places = np.random.default_rng(derive_seed(seed, "shuffle")).permutation(len(kinds))
    columns = pd.DataFrame(list(details), columns=["block", "correlation"], dtype=float)
    columns.insert(0, "feature", places)
    columns.insert(1, "kind", kinds)
    columns.insert(2, "parents", [" ".join(map(str, sorted(places[each]))) for each in parents])
    X = np.column_stack(values)[:, np.argsort(places)]
    split = Split(*np.split(np.arange(n_rows), [settings["train_rows"]]))
    return Dataset(SYNTHETIC, pd.DataFrame(X), y, {repeat: split}), columns


def features_of_kind(columns: pd.DataFrame, kind: str) -> Subset:
    return as_subset(columns["feature"][columns["kind"] == kind])


def _columns(informative: np.ndarray, settings: Settings, seed: int) -> Iterator[_Column]:
    rng = np.random.default_rng(derive_seed(seed, "columns"))
    n_rows, n_informative = informative.shape
    orphan = np.array([], dtype=int)

    def noise() -> np.ndarray:
        return np.asarray(rng.standard_normal(n_rows))

    def mix(count: int) -> tuple[np.ndarray, np.ndarray]:
        parents = rng.choice(n_informative, count, replace=False)
        return parents, standardized((informative[:, parents] * rng.normal(size=count)).sum(axis=1))

    def noisy_copy(source: np.ndarray, correlation: float) -> np.ndarray:
        return correlation * source + np.sqrt(1 - correlation**2) * noise()

    for column in informative.T:
        yield "informative", orphan, {}, column
    for _ in range(settings["linear"]):
        parents, mixed = mix(3)
        yield "linear redundant", parents, {}, mixed + settings["redundant_noise"] * noise()
    for number in range(settings["nonlinear"]):
        parents, mixed = mix(2)
        bent = standardized(_BENDS[number % len(_BENDS)](mixed))
        yield "non-linear redundant", parents, {}, bent + settings["redundant_noise"] * noise()
    first, last = settings["sweep_range"]
    for number, correlation in enumerate(np.linspace(first, last, settings["sweep"])):
        parent = number % n_informative
        copy = noisy_copy(informative[:, parent], correlation)
        yield "sweep", np.array([parent]), {"correlation": correlation}, copy
    for _ in range(settings["noise"]):
        yield "noise", orphan, {}, noise()
    # Structured noise is drawn last, so that more of it leaves the other columns as they are.
    for block in range(settings["noise_blocks"]):
        common = noise()
        for _ in range(settings["noise_block_size"]):
            copy = noisy_copy(common, np.sqrt(settings["noise_correlation"]))
            yield "structured noise", orphan, {"block": block}, copy
