"""What the advice's figures share."""

import textwrap

from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator


def few_ticks(figure: Figure) -> Figure:
    """Small panels read better with few ticks, and ticks take most of the time of drawing."""
    for axis in (each for axes in figure.axes for each in (axes.xaxis, axes.yaxis)):
        if isinstance(locator := axis.get_major_locator(), AutoLocator):
            locator.set_params(nbins=4)
    if not figure.legends:
        figure.set_layout_engine("tight", pad=0.7)  # It measures the texts once, and not twice.
    return figure


def short_label(label: object, width: int = 24) -> str:
    return textwrap.fill(str(label), width, max_lines=2, placeholder="...")
