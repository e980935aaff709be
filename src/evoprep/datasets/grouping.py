"""Which rows of a user's table belong together: its subjects, and its copies."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from shlex import quote as shell_quote
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from evoprep.core.errors import InputError
from evoprep.core.names import count, fold, listing, quote
from evoprep.datasets.copies import find_copies, row_hashes
from evoprep.datasets.subjects import Kind, Likeness, Rows
from evoprep.reading.options import Options
from evoprep.reading.tables import UserTable

_MOST_JUDGED_ROWS = 100_000
_BY_CHANCE = 1e-6
_AS_ALIKE = 0.15  # Columns whose classes' likeness differs by less may name the same subjects.

Cells: TypeAlias = np.ndarray | pd.Series


@dataclass(frozen=True)
class Grouping:
    features: pd.DataFrame  # They lack any column that turned out to be an id.
    groups: np.ndarray | None  # The numbers do not depend on the order of the rows.
    subjects: pd.Series | None  # It is the column that the user named, or that was found.
    notes: list[str]  # They say what was grouped unasked, and how to undo it.


def sorted_names(names: Iterable[str]) -> list[str]:
    """Sort columns' names regardless of case, so that their order in the file changes nothing."""
    return sorted(names, key=lambda name: (fold(name), name))


def group_rows(table: UserTable, options: Mapping[str, Any]) -> Grouping:
    """Group a table as its entry in the config allows. Refuse it if the user has to decide."""
    features, keep = table.features, set(map(fold, Options.of(options).keep))
    names = list(columns := _columns(features))
    ranks = _ranks(columns, table.labels, len(features))
    is_serial = _are_serial(columns, ranks)
    subjects, ids, notes = table.groups, [], []
    if subjects is None and (found := _find_subjects(table, columns, ranks, is_serial, keep)):
        subjects, ids = found.cells, [found.cells.name] * (found.kind == "code")
        notes.append(
            f"{quote(subjects.name)} names {count(subjects.nunique(), 'subject')}, whose rows are "
            "far more alike than chance, so each subject stays on one side of every split. To "
            f"treat it as an ordinary column, give --keep {shell_quote(str(subjects.name))} (in a "
            "config, list it under keep)."
        )
    groups = None
    if subjects is not None:
        groups = _codes(subjects)
        # A row that has no subject belongs with no other row.
        unnamed = np.flatnonzero(groups < 0)
        unnamed = unnamed[np.argsort(row_hashes(ranks[:, unnamed]), kind="stable")]
        groups[unnamed] = groups.max() + 1 + np.arange(len(unnamed))
    # Copies that were given different subjects are copies still.
    is_compared = ~is_serial & [*(subjects is None or n != subjects.name for n in names), True]
    copies = None if options.get("split_copies") else find_copies(ranks[is_compared], groups)
    if copies is not None:
        groups = _joined(groups, copies)
        notes.append(
            f"The table has {count(len(copies) - len(np.unique(copies)), 'copy', 'copies')} among "
            "its rows, more than chance gives, so a row and its copies stay on one side of every "
            "split. To separate them, give --split-copies (in a config, split_copies: true)."
        )
        serial = (name for name, flag in zip(names, is_serial, strict=False) if flag)
        if numbers := [n for n in serial if features[n].dtype.kind == "f" and fold(n) not in keep]:
            ids += numbers
            notes.append(f"Dropped as an id, in which alone they differ: {listing(numbers)}.")
    return Grouping(features.drop(columns=ids, errors="ignore"), groups, subjects, notes)


def seen_rows(training: pd.DataFrame, new: pd.DataFrame, allow_copies: bool = False) -> int:
    """Count the ``new`` rows that are among those of ``training``, or return 0 if by chance.

    The two have the same columns, of which the last holds the classes.
    """
    both, is_new = pd.concat([training, new]), np.arange(len(training) + len(new)) >= len(training)
    ranks = _ranks(_columns(both.iloc[:, :-1]), both.iloc[:, -1], len(both))
    # The two files may number their rows in the same way, or in different ways.
    ranks = ranks[~_are_serial(_columns(training.iloc[:, :-1]), ranks[:, ~is_new])]
    hashes = pd.Series(row_hashes(ranks))
    seen, old = hashes[is_new].isin(hashes[~is_new]).sum(), hashes[~is_new]
    if not seen or (not allow_copies and find_copies(ranks, is_new) is not None):
        return int(seen)
    from scipy import stats  # It takes longer to import than most tables do to group.

    # Where few rows are possible, a new row has a match about as often as a training row has.
    matched = old.duplicated(keep=False).sum()
    counts = [[seen, len(new) - seen], [matched, len(old) - matched]]
    is_excess = 1 - seen / len(new) < (1 - matched / len(old)) / 2
    return int(seen) if is_excess and stats.fisher_exact(counts).pvalue < _BY_CHANCE else 0


def _columns(features: pd.DataFrame) -> dict[str, Cells]:
    """Return the columns by their sorted names. Floats are arrays, as series are slow to make."""
    floats = features.select_dtypes("float64")
    arrays = dict(zip(floats.columns.tolist(), floats.to_numpy().T, strict=True))
    return {n: arrays[n] if n in arrays else features[n] for n in sorted_names(features)}


def _codes(cells: Any) -> np.ndarray:
    """Number the values in their order, which neither a unit nor the rows' order changes."""
    if isinstance(cells, np.ndarray):
        return np.where(np.isnan(cells), -1, np.unique(cells, return_inverse=True)[1])
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.cat.reorder_categories(sorted(cells.cat.categories, key=str))
    return pd.factorize(cells, sort=True)[0]


def _ranks(columns: Mapping[str, Cells], labels: pd.Series | None, rows: int) -> np.ndarray:
    """Return a row of codes for each of the columns, and a last one for the labels."""
    ranks = np.zeros((len(columns) + 1, rows), np.int32)
    for row, cells in enumerate([*columns.values(), *([] if labels is None else [labels])]):
        ranks[row] = _codes(cells)
    return ranks


def _is_code(cells: Cells) -> bool:
    if cells.dtype.kind == "f":
        return not (np.floor(cells) < cells).any()
    return cells.dtype.kind not in "mM"


def _are_serial(columns: Mapping[str, Cells], ranks: np.ndarray) -> np.ndarray:
    """Mark the rows of ``ranks`` that may be row numbers or time stamps, which never repeat."""
    is_serial, listed = np.zeros(len(ranks), bool), list(columns.values())
    for row in np.flatnonzero(ranks[:-1].max(axis=1, initial=0) >= ranks.shape[1] - 1):
        may_count = _is_code(listed[row]) or listed[row].dtype.kind == "M"
        is_serial[row] = may_count and len(np.unique(ranks[row])) == ranks.shape[1]
    # If most columns are like that, they are measurements.
    return is_serial & (2 * is_serial.sum() < len(columns))


class _Candidate(NamedTuple):
    cells: pd.Series
    kind: Kind
    likeness: Likeness

    @property
    def is_sure(self) -> bool:
        return self.likeness.role(self.kind) == "subjects"

    @property
    def looks(self) -> tuple[Any, ...]:
        """It is higher the more the column looks like an id, and the less like an age or weight."""
        is_text = self.cells.dtype.kind != "f"
        is_counter = is_text or self.cells.max() - self.cells.min() < 1.5 * self.cells.nunique()
        return self.kind == "id", self.kind == "code", is_counter, is_text, self.likeness.values


def _find_subjects(
    table: UserTable,
    columns: Mapping[str, Cells],
    ranks: np.ndarray,
    is_serial: np.ndarray,
    keep: Collection[str],
) -> _Candidate | None:
    # Copies would make every column look like an id. The hashes also shuffle the rows.
    judged = np.unique(row_hashes(ranks[~is_serial]), return_index=True)[1][:_MOST_JUDGED_ROWS]
    rows, found = Rows(ranks[:-1, judged], ranks[-1, judged]), []

    def judge(name: Any, cells: Cells, codes: np.ndarray, is_id: bool, column: int | None) -> None:
        kind: Kind = "id" if is_id else "code" if _is_code(cells) else "measure"
        if cells.dtype.kind not in "fiumM":
            # Text has no order, so any other value will do as the next one.
            shuffled = np.random.default_rng(0).permutation(codes.max() + 1)
            codes = np.append(shuffled, -1)[codes]
        likeness = rows.likeness(codes[judged], kind, column)
        if likeness.role(kind) != "category":
            found.append(
                _Candidate(pd.Series(cells, table.features.index, name=name), kind, likeness)
            )

    for column, (name, cells) in enumerate(columns.items()):
        judge(name, cells, ranks[column], False, column)
    for name, texts in pd.concat([table.identifiers, table.excluded], axis=1).items():
        cells = texts.str.strip().replace("", np.nan)
        numbers = pd.to_numeric(cells, errors="coerce").astype(float)
        is_id = name in table.identifiers
        ordered = numbers if not is_id and 2 * numbers.count() > cells.count() else cells
        judge(name, ordered, _codes(ordered), is_id, None)

    # The user's word on a column also settles those that follow from it, such as a subject's age.
    kept = [each.cells for each in found if fold(str(each.cells.name)) in keep]
    found = [c for c in found if all(c.cells.groupby(_codes(k)).nunique().max() > 1 for k in kept)]
    found = [c for c in found if c.is_sure] or [
        c for c in found if c.cells.name not in table.excluded
    ]
    enough = max((each.likeness.classes for each in found), default=0) - _AS_ALIKE
    alike = (each for each in found if each.likeness.classes >= enough)
    best = max(alike, key=lambda each: each.looks, default=None)
    if best and not best.is_sure:
        name = str(best.cells.name)
        raise InputError(
            f"The rows that share one of the {best.cells.nunique():,} values of {quote(name)} are "
            "much alike, so it may name subjects, or it may be a category. If new rows will have "
            f"new values there, as new patients do, give --groups {shell_quote(name)}. If they "
            f"will have the same values, as with regions, give --keep {shell_quote(name)}. "
            "A config has the keys groups and keep for this."
        )
    return best


def _joined(groups: np.ndarray | None, copies: np.ndarray) -> np.ndarray:
    """Merge the groups that hold copies of one row."""
    if groups is None:
        return np.unique(copies, return_inverse=True)[1]
    from scipy import sparse

    others = groups.max() + 1 + copies
    links = sparse.coo_array((np.ones(len(groups)), (groups, others)), [others.max() + 1] * 2)
    return sparse.csgraph.connected_components(links, directed=False)[1][groups]
