"""The one style of every figure. Importing this module sets it."""

import io
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatter, LogFormatterMathtext, StrMethodFormatter

# This is seaborn's "colorblind" palette. Importing seaborn takes longer than most figures do.
PALETTE = [
    *("#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc"),
    *("#ca9161", "#fbafe4", "#949494", "#ece133", "#56b4e9"),
]
# The methods that a user adds get darker colours, which no study's own method has.
_FOR_ADDED = ("#54278f", "#c51b7d", "#005a32", "#a50f15", "#08306b", "#7f4f00")
INK = "#262626"
GREY = "#8a8a8a"
PAGE_WIDTH = 9.0  # A figure of this many inches fills the page's column.
DOTS_PER_INCH = 140
_TEXT, _SMALL_TEXT = 10.08, 9.24  # Font sizes are in points.
_TICKS = {"color": INK, "labelsize": _SMALL_TEXT, "major.size": 4.8, "major.width": 1}
_TICKS |= {"minor.size": 3.2, "minor.width": 0.8}
_STYLE_BY_GROUP: dict[str, dict[str, Any]] = {
    "font": {"family": "DejaVu Sans", "size": _TEXT},  # This font ships with Matplotlib.
    "text": {"color": INK, "parse_math": False},  # A name like "$ in, $ out" stays text.
    "axes": {"axisbelow": True, "grid": True, "edgecolor": ".8", "linewidth": 1}
    | {"labelcolor": INK, "labelsize": _TEXT, "titlesize": _TEXT}
    | {"prop_cycle": cycler(color=PALETTE)},
    "grid": {"color": "#e6e6e6"},
    "xtick": {"bottom": False, **_TICKS},
    "ytick": {"left": False, **_TICKS},
    "legend": {"frameon": False, "fontsize": _SMALL_TEXT, "title_fontsize": _TEXT},
    "lines": {"linewidth": 1.2, "markersize": 4.8, "solid_capstyle": "round"},
    "patch": {"edgecolor": "w", "force_edgecolor": True, "linewidth": 0.8},
    "pdf": {"fonttype": 42},
}
# Code that runs in a user's process undoes this import's effect, and applies these while it draws.
STYLE: Any = {f"{g}.{key}": own[key] for g, own in _STYLE_BY_GROUP.items() for key in own}
matplotlib.rcParams.update(STYLE)


def added_colors(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(names, cycle(_FOR_ADDED)))


def new_figure(
    rows: int = 1,
    columns: int = 1,
    *,
    width: float = PAGE_WIDTH,
    height: float | None = None,
    **options: Any,
) -> tuple[Figure, Any]:
    """Return a figure and its axes, as ``pyplot.subplots`` would with these ``options``."""
    figure = Figure(figsize=(width, height or 0.8 + 2.6 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def figure_bytes(figure: Figure, kind: str) -> bytes:
    """Render as ``png`` or ``pdf``, with no date or version inside."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            # The default labels of a logarithmic axis need the mathematics that is off above.
            if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
                axis.set_major_formatter(StrMethodFormatter("{x:g}"))
            if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
                axis.set_minor_formatter(LogFormatter())
    stamps = ["Software"] if kind == "png" else ["Creator", "Producer", "CreationDate"]
    if engine := figure.get_layout_engine():
        # Lay the figure out once, since savefig would draw it again for each format.
        figure.set_dpi(DOTS_PER_INCH)
        engine.execute(figure)
        figure.set_layout_engine(None)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=DOTS_PER_INCH, metadata=dict.fromkeys(stamps))
    return buffer.getvalue()
