"""Rules of thumb: in each setting, what the methods gain over doing nothing."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import comb

import pandas as pd

from evoprep.estimators.scalings import CONTROL
from evoprep.experiment.findings import lacking
from evoprep.studies.added import Standing
from evoprep.studies.suite.plan import ALL, RIVALS, added_names
from evoprep.studies.suite.scores import (
    MARGIN,
    METHOD_LABELS,
    QUESTIONS,
    Grids,
    classifier_label,
    lead,
)


class Setting:
    """A grid of scores, named by the classifier, size and group of tables that it has."""

    def __init__(
        self,
        grid: pd.DataFrame,
        added: Sequence[str] = (),
        classifier: str = "",
        size: str = "",
        group: str = "",
    ) -> None:
        self.grid, self.size, self.group = grid, size, group
        self.classifier = classifier and classifier_label(classifier)
        self.name = ", ".join(filter(None, [self.classifier, size, group]))
        self.control = CONTROL if CONTROL in grid else ALL  # It leaves the table as it is.
        methods = grid.columns.drop(self.control)
        # The study's own methods count only each other, so that an added one changes no interval.
        own = len(methods.difference(added))
        self.gains = {
            name: lead(grid, name, self.control, comparisons=len(methods) if name in added else own)
            for name in methods
        }
        # A method that failed on some splits cannot be advised over those that did not.
        self.leader = max(
            self.gains, key=lambda m: (grid[m].count(), self.gains[m].interval.estimate)
        )
        self.best = self.gains[self.leader]

    @property
    def rule(self) -> str:
        if self.best.outcome == "better":
            return f"Use {METHOD_LABELS[self.leader]}"
        if self.best.outcome == "worse":
            return "Do nothing: every method costs accuracy"
        if all(gain.interval.high < MARGIN for gain in self.gains.values()):
            return "No method gains a point"
        return "There is no rule"

    @property
    def harmful(self) -> list[str]:
        return [name for name, gain in self.gains.items() if gain.outcome == "worse"]

    @property
    def close_to_leader(self) -> list[str]:
        """The leader was picked from the results, so these tests allow for all pairs of methods."""
        pairs, others = comb(len(self.gains), 2), [n for n in self.gains if n != self.leader]
        leads = {name: lead(self.grid, self.leader, name, comparisons=pairs) for name in others}
        return [name for name in others if leads[name].outcome != "better"]


def settings(grids: Grids) -> dict[str, list[Setting]]:
    """Return each question's settings, as far as they and their control have scores."""
    found: dict[str, list[Setting]] = {name: [] for name in QUESTIONS}

    def add(question: str, grid: pd.DataFrame, **name: str) -> None:
        if len(grid) and grid.shape[1] > 1 and (CONTROL in grid or ALL in grid):
            found[question].append(Setting(grid, added_names(grids.config, question), **name))

    for group, tables in grids.groups.items():
        for budget in grids.budgets:
            add("scaling", tables.scaling(budget), classifier=budget, group=group)
        for name in grids.classifiers("projection"):
            for size in grids.config["projection"]["dimensions"]:
                grid = tables.projection(name, size)
                add("projection", grid, classifier=name, size=f"{size}-D", group=group)
    for name in grids.classifiers("scaling"):
        add("scaling", grids.scaling(name), classifier=name)
    for size in grids.config["selection"]["sizes"]:
        add("selection", grids.selection(size), size=f"{size} features")
    return {question: each for question, each in found.items() if each}


def standings(grids: Grids, questions: Mapping[str, Sequence[Setting]]) -> list[Standing]:
    """Judge each added method against the papers' own, in each setting of its question."""
    found = []
    for question, each in questions.items():
        for name, setting in product(added_names(grids.config, question), each):
            grid = setting.grid
            rivals = [rival for rival in RIVALS[question] if rival in grid and name in grid]
            leads = {METHOD_LABELS[r]: lead(grid, name, r, comparisons=len(rivals)) for r in rivals}
            absent = lacking(grids.failures_of(question, name))("its scores and a rival's")
            words = "the paper's methods"
            if rivals and grid[name].isna().any():
                words += " on the splits where it did not fail"
            found.append(Standing(name, setting.name, leads, "table", words, absent))
    return found
