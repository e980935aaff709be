import numpy as np
import pandas as pd

from evoprep.report import figures, tables
from evoprep.report.style import figure_bytes, new_figure
from evoprep.stats.intervals import Interval


def test_cells_are_formatted_by_kind():
    frame = pd.DataFrame({"a": [1234567], "b": [-1 / 3], "c": [None], "d": [True], "e": ["a-b"]})
    [row] = tables.Table(frame).cells
    assert [text for text, _ in row] == ["1234567", "−0.3333", "–", "yes", "a-b"]
    [row] = tables.Table(frame, {"a": ","}, floats=".1f").cells
    assert [text for text, _ in row[:2]] == ["1,234,567", "−0.3"]


def test_scores_that_differ_by_rounding_alone_are_both_best():
    scores = pd.DataFrame([[0.1 + 0.2, 0.3, np.nan], [0.1, 0.4, 0.2]])
    by_row = tables.best_cells(scores, "row").to_numpy().tolist()
    assert by_row == [[True, True, False], [False, True, False]]
    by_column = tables.best_cells(scores).to_numpy().tolist()
    assert by_column == [[True, False, False], [False, True, True]]


def test_a_credit_skips_gaps_and_doubles_no_full_stop():
    rows = pd.DataFrame({"title": ["Iris.", None], "doi": ["10.1/a", np.nan]})
    assert list(tables.joined(rows)) == ["Iris. 10.1/a", ""]


def test_a_logarithmic_axis_has_plain_numbers():
    figure, axes = new_figure()
    axes.semilogy([1, 1000])
    figure_bytes(figure, "png")
    assert {"1", "10", "100"} < {label.get_text() for label in axes.get_yticklabels()}


def test_the_diagram_joins_only_the_largest_groups():
    ranks = pd.Series([1.0, 1.5, 2.0, 2.8, 5.0])
    assert figures.indistinct_groups(ranks, 1.1) == [(1, 2), (2, 2.8)]


def test_panels_share_one_legend_that_names_the_curves_of_all():
    figure, all_axes = figures.panels("abcd")
    for axes in all_axes:
        axes.plot([1, 2], label="both")
        axes.plot([2, 3], label=axes.get_title())
    figures.shared_legend(figure)
    assert [axes.get_title() for axes in figure.axes] == list("abcd")
    [legend] = figure.legends
    assert [text.get_text() for text in legend.get_texts()] == ["both", *"abcd"]


def test_each_interval_is_drawn_in_the_row_of_its_label():
    effects = {"first": Interval(1, 0, 2), "second": Interval(-4, -5, -3)}
    [axes] = figures.intervals_figure({"": effects}, "Gain").axes
    rows = {label.get_text(): label.get_position()[1] for label in axes.get_yticklabels()}
    drawn = [line.get_xydata().tolist() for line in axes.lines]
    assert axes.yaxis_inverted() and rows["first"] < rows["second"]
    assert [[-5, rows["second"]], [-3, rows["second"]]] in drawn and [[1, rows["first"]]] in drawn
