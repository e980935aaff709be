"""What drives the saved model: its columns' shares, their effects, and its terms."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from evoprep.advise.drawing import few_ticks, short_label
from evoprep.advise.goal import Goal
from evoprep.core.names import quote
from evoprep.datasets.dataset import Dataset
from evoprep.models.features import DATE_PARTS
from evoprep.models.model import Model
from evoprep.report.figures import panels
from evoprep.report.style import PALETTE

_MOST_DRAWN, _MOST_CATEGORIES, _MOST_CURVES = 6, 12, 8
_MOST_ROWS, _ROWS, _STEPS = 5000, 300, 40
_OTHER = "(any other)"  # It stands for the categories that the model does not hold.


@dataclass(frozen=True)
class Drivers:
    model: Model
    table: Dataset
    goal: Goal

    @cached_property
    def sample(self) -> Dataset:
        """Rows with the table's own shares of the classes, in the table's random order."""
        return self.table.subset(self.table.sample(_MOST_ROWS, seed=0))

    @cached_property
    def shares(self) -> pd.Series:
        """Each column's share of how far the columns move the scores, the largest first."""
        moves = replace(self.model, ranges={}).contributions(self.sample.X)
        sizes = pd.Series(
            {n: self._mean(np.abs(move)).mean() for n, move in moves.items()}, dtype=float
        )
        return (sizes[sizes > 0] / sizes.sum()).sort_values(ascending=False, kind="stable")

    @cached_property
    def effects(self) -> dict[str, pd.DataFrame]:
        return {name: self._effect(name) for name in self.shares.index[:_MOST_DRAWN]}

    def _effect(self, name: str) -> pd.DataFrame:
        """Return the classes' mean probabilities if every row had this or that value."""
        cells, model = self.sample.X[name], replace(self.model, ranges={})
        if cells.dtype == "category":
            counts = cells.value_counts()
            stored = counts.index.isin(model.schema.columns[name].categories)
            shown = list(counts.index[stored & (counts > 0)][:_MOST_CATEGORIES])
            values = pd.Series(shown + [_OTHER] * (not stored.all()), dtype=object)
        else:
            levels = np.linspace(0.01, 0.99, _STEPS)
            values = cells.quantile(levels, interpolation="nearest").drop_duplicates()
        values = values.reset_index(drop=True)
        if any(f.column == name and f.kind == "gap" for f in model.features):
            values = values.reindex(range(len(values) + 1))
        rows = self.sample.X[list(model.columns)][:_ROWS]
        table = pd.concat([rows] * len(values)).assign(**{name: values.repeat(len(rows)).array})
        chances = model.predict_proba(table).reshape(len(values), len(rows), -1)
        return pd.DataFrame(self._mean(chances), pd.Index(values))

    def _mean(self, values: np.ndarray) -> np.ndarray:
        """Average over the last axis but one, which has the sample's first rows."""
        weights = self.sample.weights
        return np.average(values, -2, None if weights is None else weights[: values.shape[-2]])

    def date_parts(self, name: str) -> list[str]:
        used = (self.model.features[position] for position in self.model.formula.used)
        return [each.kind for each in used if each.column == name and each.kind in DATE_PARTS]

    def extremes(self, name: str) -> tuple[Any, tuple[float, str], tuple[float, str]]:
        """Return a class, and its lowest and highest chance, each with the value that gives it.

        It is the class of interest or, of many classes, the one that the column moves most.
        """
        effect, code = self.effects[name], self.goal.positive
        if len(self.model.classes) > 2:
            code = int(np.ptp(effect.to_numpy(), axis=0).argmax())
        chances = effect[code]
        low, high = (_value(chances.index[at]) for at in (chances.argmin(), chances.argmax()))
        return self.model.classes[code], (chances.min(), low), (chances.max(), high)

    def importance_table(self) -> pd.DataFrame:
        return pd.DataFrame({"Column": self.shares.index, "Share, %": 100 * self.shares.to_numpy()})

    def terms_table(self) -> pd.DataFrame:
        model, terms = self.model, self.model.terms_
        labels = [model.classes[self.goal.positive]] if len(model.classes) == 2 else model.classes
        frame = pd.DataFrame(
            {
                "Term": [*(f"term_{at + 1}" for at in range(len(terms))), "constant"],
                "In words": [*terms["sentence"], None],
                "Formula": [*terms["formula"], "1"],
            }
        )
        weights = np.vstack([terms.filter(regex="^weight"), model.intercept_])
        frame[[f"Weight for {quote(label)}" for label in labels]] = weights
        sizes = terms["importance"].astype(float)
        return frame.assign(**{"Share, %": [*100 * sizes / (sizes.sum() or 1), np.nan]})

    def figure(self) -> Figure:
        width = 1 + 2.7 * min(len(self.effects), 3)
        figure, all_axes = panels([""] * len(self.effects), 3, 3.0, width, sharey=True)
        classes, sizes = self.model.classes, np.bincount(self.table.y)
        largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_CURVES]).tolist()
        drawn = [self.goal.positive] if len(classes) == 2 else largest
        for axes, (name, effect) in zip(all_axes, self.effects.items(), strict=True):
            for color, code in zip(PALETTE, drawn, strict=False):
                _draw_effect(axes, 100 * effect[code], color)
            axes.set_xlabel(short_label(name, 36))
        for axes in all_axes[::3]:
            of = f" of {short_label(classes[drawn[0]])}" if len(drawn) == 1 else ""
            axes.set(ylabel=f"Chance{of}, %", ylim=(0, None))
        if len(drawn) > 1:
            handles = [line for line in all_axes[0].get_lines() if line.get_linestyle() != ":"]
            labels = [short_label(classes[code]) for code in drawn]
            figure.legend(handles, labels, loc="outside right upper")
        return few_ticks(figure)


def _draw_effect(axes: Any, chances: pd.Series, color: str) -> None:
    gaps = chances.index.isna()
    for chance in chances[gaps]:
        axes.axhline(chance, color=color, linestyle=":")
    chances = chances[~gaps]
    if chances.index.dtype.kind in "fM":
        axes.plot(chances.index, chances, color=color, marker="o" * (len(chances) < 12))
        axes.tick_params(axis="x", labelrotation=45 * (chances.index.dtype.kind == "M"))
        return
    axes.plot(range(len(chances)), chances, "o", color=color)
    names = [str(text)[:16] for text in chances.index]
    slanted = sum(map(len, names)) > 24
    axes.set_xticks(
        range(len(names)), names, rotation=45 * slanted, ha="right" if slanted else "center"
    )
    axes.set_xlim(-0.5, len(names) - 0.5)


def _value(value: Any) -> str:
    if pd.isna(value):
        return "an empty cell"
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    return f"{float(f'{value:.4g}'):,.10g}" if isinstance(value, float) else quote(value)
