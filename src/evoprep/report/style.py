"""The one style of every figure. Importing this module sets it."""

import io
from typing import Any

import matplotlib
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, LogFormatterMathtext, StrMethodFormatter

PALETTE: list[str] = sns.color_palette("colorblind").as_hex()
INK = "#262626"
GREY = "#8a8a8a"
PAGE_WIDTH = 9.0  # inches; a figure of this width fills the page's column
DOTS_PER_INCH = 140

matplotlib.use("agg")
sns.set_theme(
    context="paper",
    style="whitegrid",
    palette=PALETTE,
    font="DejaVu Sans",  # ships with Matplotlib, so figures do not depend on the machine's fonts
    font_scale=1.05,
    rc={
        "grid.color": "#e6e6e6",
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # a column named "$ in, $ out" is text
    },
)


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
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=DOTS_PER_INCH, metadata=dict.fromkeys(stamps))
    figure.set_layout_engine("none")  # laid out once, for all formats
    return buffer.getvalue()
