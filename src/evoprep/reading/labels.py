"""The target's cells to class labels. Here a doubt stops the reading, since rows depend on it."""

import pandas as pd

from evoprep.core.errors import InputError
from evoprep.core.names import count, quote
from evoprep.reading.grid import Grid
from evoprep.reading.learning import learn_categories
from evoprep.reading.numbers import GAPS, is_gap, is_number

# Each may be a class, or the lack of one.
_DOUBTFUL_AMONG_WORDS = {"NA", "N/A", "n/a", "NULL", "null", "."}
_DOUBTFUL_AMONG_NUMBERS = {"none", "missing", "unknown"}


def take_labels(grid: Grid, target: str) -> pd.Series:
    """Return the labels, and drop the rows that have none from the grid."""
    counts = {text: n for text, n in grid.counts(target).items() if text not in grid.given_gaps}
    if target not in grid.options.keep and grid.types.get(target) not in ("text", "category"):
        for gap in _gaps(grid, target, list(counts)):
            del counts[gap]
        if "-" in counts and "+" not in "".join(counts) and grid.options.na is None:
            grid.warnings.append(
                f"{grid.where(target, '-')} is read as a class; give --na '-' if it is a gap."
            )
    if not counts:
        raise InputError(f"The target {quote(target)} has no values.")
    labels = pd.Series(learn_categories(grid, target, counts).values, name=target)
    if len(lines := grid.lines[labels.isna()]):
        (grid.warnings if 2 * len(lines) > len(labels) else grid.notes).append(
            f"Dropped {count(len(lines), 'row')} without a label, the first on line {lines[0]}."
        )
        grid.keep_rows(labels.notna().to_numpy())
    grid.notes.append(f"The target is {quote(target)}.")
    labels = labels.dropna().reset_index(drop=True)
    return pd.Series(_whole(labels.cat.categories)[labels.cat.codes], name=target)


def _gaps(grid: Grid, target: str, texts: list[str]) -> list[str]:
    marks = [text for text in texts if is_gap(text)]
    if len(marks) < len(texts) and all(is_gap(text) or is_number(text) for text in texts):
        doubtful = [text for text in marks if text.lower() in _DOUBTFUL_AMONG_NUMBERS]
    else:
        doubtful = [text for text in marks if text in _DOUBTFUL_AMONG_WORDS]
        marks = [text for text in marks if text in GAPS and grid.options.na is None]
    if doubtful and grid.options.na is None:
        raise InputError(
            f"{grid.where(target, doubtful[0])} could be a class or a gap; give --keep "
            f"{quote(target)} if it is a class, or --na {quote(doubtful[0])} to drop its rows."
        )
    return [text for text in marks if text not in doubtful]


def _whole(labels: pd.Index) -> pd.Index:
    """Return labels as integers if that loses nothing, as it would for "007" or "+1"."""
    if not labels.str.fullmatch(r"(0|-?[1-9][0-9]{0,14})([.,]0{1,2})?").all():
        return labels
    whole = labels.str.replace(r"[.,]0+$", "", regex=True).astype("int64")
    return whole if whole.is_unique else labels
