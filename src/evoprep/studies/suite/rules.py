"""Rules of thumb: in each setting, what the methods gain over doing nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import comb

import pandas as pd

from evoprep.core.names import in_a_row
from evoprep.estimators.scalings import CONTROL
from evoprep.studies.suite.effects import Effect, lead
from evoprep.studies.suite.labels import classifier_label, method_label
from evoprep.studies.suite.plan import ALL, PROJECTIONS
from evoprep.studies.suite.results import MARGIN, Results


@dataclass(frozen=True, eq=False)
class Setting:
    name: str
    grid: pd.DataFrame
    nothing: str  # the method that leaves the table as it is

    @cached_property
    def gains(self) -> dict[str, Effect]:
        methods = self.grid.columns.drop(self.nothing)
        return {name: lead(self.grid, name, self.nothing, len(methods)) for name in methods}

    @cached_property
    def leader(self) -> str:
        return max(self.gains, key=lambda name: self.gains[name].interval.estimate)

    @property
    def rule(self) -> str:
        best = self.gains[self.leader].outcome
        if best == "better":
            return f"Use {method_label(self.leader)}"
        if best == "worse":
            return "Do nothing: every method costs accuracy"
        if all(gain.interval.high < MARGIN for gain in self.gains.values()):
            return "No method gains a point"
        return "There is no rule"

    @property
    def harmful(self) -> list[str]:
        return [name for name, gain in self.gains.items() if gain.outcome == "worse"]

    @property
    def close_to_leader(self) -> list[str]:
        pairs, others = comb(len(self.gains), 2), [n for n in self.gains if n != self.leader]
        return [n for n in others if lead(self.grid, self.leader, n, pairs).outcome != "better"]


def settings(results: Results) -> dict[str, list[Setting]]:
    """Return each question's settings, as far as they have scores."""
    sizes = results.config["selection"]["sizes"]
    found = {
        "scaling": _of_scaling(results),
        "selection": (Setting(f"{k} features", results.selection(k), ALL) for k in sizes),
        "projection": _of_projection(results),
    }
    scored = {name: [each for each in found[name] if not each.grid.empty] for name in found}
    return {question: each for question, each in scored.items() if each}


def _of_scaling(results: Results) -> Iterator[Setting]:
    for group, tables in results.groups.items():
        for budget in results.budgets:
            yield Setting(f"{classifier_label(budget)}, {group}", tables.scaling(budget), CONTROL)
    for name in results.other_classifiers:
        yield Setting(classifier_label(name), results.scaling(name), CONTROL)


def _of_projection(results: Results) -> Iterator[Setting]:
    for group, tables in results.groups.items():
        for classifier in ("logistic", "neighbours"):
            for count in results.config["projection"]["dimensions"]:
                names = {ALL: ALL} | {f"{kind}_{count}": kind for kind in PROJECTIONS}
                grid = tables.projection(classifier).reindex(columns=list(names))
                name = f"{classifier_label(classifier)}, {count}-D, {group}"
                yield Setting(name, grid.rename(columns=names), ALL)


def in_brief(question: list[Setting]) -> list[str]:
    """Return a sentence for each rule, with the settings that it holds in."""
    rules: dict[str, list[str]] = {}
    for setting in question:
        gain = setting.gains[setting.leader].interval.describe("+.1f")
        who = "" if setting.rule.startswith("Use") else f"at best {method_label(setting.leader)}, "
        rules.setdefault(setting.rule, []).append(f"{setting.name}: {who}{gain}")
    return [f"{rule}. {'; '.join(places)}." for rule, places in rules.items()]


def named(methods: list[str]) -> str:
    return in_a_row([method_label(name) for name in methods]) or "none"
