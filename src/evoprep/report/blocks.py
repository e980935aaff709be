"""What a study hands to the report. All text is plain; the report escapes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:  # slow to import, and tables need none of it
    import matplotlib.figure


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Formula:
    """One or more lines of formulas, shown in a fixed-width font."""

    text: str
    folded_under: str = ""  # if given, the reader opens the lines by clicking on this


@dataclass(frozen=True)
class Table:
    """A table for the page, also written as ``tables/<name>.csv`` and ``.tex``."""

    name: str
    caption: str
    frame: pd.DataFrame  # its index is not shown
    formats: Mapping[str, str] = field(default_factory=dict)  # by column, such as ".3f"
    folded: bool = False  # detail that the reader opens on demand
    bold: pd.DataFrame | None = None  # true for cells to stress; labelled like ``frame``
    # The same without a paper's figures. It is written too, but not shown.
    ours_alone: "Table | None" = None
    # The CSV file's names for columns, where programs know them by others than the page shows.
    csv_names: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Figure:
    """A figure for the page, also written as ``figures/<name>.png`` and ``.pdf``."""

    name: str
    caption: str  # says what to look at
    figure: "matplotlib.figure.Figure"


Block = Heading | Paragraph | Bullets | Formula | Table | Figure


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    blocks: Sequence[Block]
    # Shown at the top of the page, such as how this run is smaller than the paper's.
    notices: Sequence[str] = ()
    # What we chose where the paper is silent, shown at the end of the page.
    choices: Sequence[str] = ()
    # One line above the verdicts, which explains the names of a claim's cases.
    legend: str = ""
    # What the first screen says in place of "contradicted", where that would say too much.
    contradicted: str = ""
