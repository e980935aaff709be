"""Drawings by colours rather than styles."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from evoprep.report import figures
from evoprep.report.figures import draw_critical_difference as draw_critical_difference
from evoprep.stats.intervals import Interval


def draw_intervals(
    axes: Axes, intervals: Mapping[str, Interval], colors: Mapping[str, str] | None = None
) -> None:
    figures.draw_intervals(axes, intervals, {k: {"color": v} for k, v in (colors or {}).items()})
