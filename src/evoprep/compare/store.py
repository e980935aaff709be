"""The fits that a comparison has made, stored so that none is made twice.

A *cell* is one method under one classifier on the splits of one repeat of one table. Its key covers
all that decides its result. A job fits a *batch* of cells, and writes two files: their predictions,
and an index with their keys and times.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path

from evoprep.core.files import PathLike, read_json

PREDICTIONS = ".parquet"
INDEX = ".times.json"
NO_CLASSIFIER = "none"  # stands for the classifier when each method ends in its own

Cell = tuple[str, int, str, str]  # the table, the repeat, the method and the classifier


def cell_key(table: str, repeat: int, method: str, classifier: str) -> str:
    return f"{table}/{repeat}/{method}/{classifier}"


def cells_of(
    keys: Mapping[str, Mapping[str, str]], repeats: int | Mapping[str, int]
) -> Iterator[tuple[str, Cell]]:
    """Yield each cell with its key. ``repeats`` is one number, or one for each classifier."""
    tables, methods, classifiers = keys["tables"], keys["methods"], keys["classifiers"]
    counts = dict.fromkeys(classifiers, repeats) if isinstance(repeats, int) else repeats
    rounds = range(max(counts.values()))
    for table, repeat, method, classifier in product(tables, rounds, methods, classifiers):
        if repeat < counts[classifier]:
            key = cell_key(tables[table], repeat, methods[method], classifiers[classifier])
            yield key, (table, repeat, method, classifier)


def stored_batches(folder: PathLike) -> list[str]:
    names = [path.name.removesuffix(INDEX) for path in Path(folder).glob(f"[!.]*{INDEX}")]
    endings = (PREDICTIONS, INDEX)  # either may be a link into a cache that has been cleared
    return sorted(n for n in names if all(Path(folder, n + end).exists() for end in endings))


def stored_cells(folder: PathLike, batches: Iterable[str], limit: float | None) -> dict[str, str]:
    """Return each cell's batch. One that ran out of time counts only under the same ``limit``."""
    finished: dict[str, str] = {}
    timed_out: dict[str, str] = {}
    for batch in batches:
        index = read_json(Path(folder, batch + INDEX))
        late = set(index["timed_out"])
        finished |= dict.fromkeys(index["seconds"].keys() - late, batch)
        if index["time_limit"] == limit:
            timed_out |= dict.fromkeys(late, batch)
    return timed_out | finished
