"""The claims S1 to S8 of Al Shorman et al. (2018), as the scale and suite studies judge them.

The rules are stated here. Each study says what its units are, in a subclass of `Scalings`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import pandas as pd

from evoprep.core.names import count, in_a_row
from evoprep.estimators.scalings import CONTROL, METHODS
from evoprep.experiment.contrast import Contrast, Verdict, all_of
from evoprep.experiment.findings import Finding, Lacking
from evoprep.stats.ranks import rank_rows
from evoprep.studies.added import Labels
from evoprep.studies.statements import SEVEN

LABELS = Labels({key: method.label for key, method in METHODS.items()})
WORST = ("manhattan", "zscore")
_RIVALS_OF_THE_WORST = [name for name in SEVEN if name not in (CONTROL, *WORST)]


@dataclass(frozen=True)
class Case:
    """One row of a claim: the budgets of GP that it speaks of, and the method if it names one."""

    claim: str
    budgets: tuple[str, ...]
    method: str = ""


def cases(budgets: Iterable[str]) -> dict[str, Case]:
    """Return the claims' rows by id. Those that name no budget get a row for each that was run."""
    each = list(budgets)
    return {
        **{f"S1/{b}": Case("S1", (b,)) for b in each},
        "S2": Case("S2", ("I",), "minmax"),
        **{f"S3/{b}": Case("S3", (b,), "vector") for b in ("II", "III")},
        **{f"S4/{b}/{method}": Case("S4", (b,), method) for b in each for method in WORST},
        **{f"S5/{b}": Case("S5", (b,)) for b in each},
        "S6": Case("S6", ("I", "III")),
        **{f"{claim}/{b}": Case(claim, (b,)) for claim in ("S7", "S8") for b in each},
    }


def six_minus_original(scores: pd.DataFrame) -> pd.Series:
    """Return, for each row, the mean of the standardizations minus the score without one."""
    return scores.drop(columns=CONTROL).mean(axis="columns") - scores[CONTROL]


class Scalings(ABC):
    """The scores of the paper's methods under one classifier, in points."""

    unit: ClassVar[str]  # This is what a study's intervals count, such as "repeat".
    # If true, S4, S6 and S7 report an effect that is negative where the claim holds.
    reports_falls: ClassVar[bool]
    by_table: pd.DataFrame  # It has a row for each table, and a column for each method that ran.

    @abstractmethod
    def lead(self, method: str, rival: str, comparisons: int) -> Contrast:
        """Contrast two methods."""

    @abstractmethod
    def average_gain(self) -> Contrast:
        """Contrast the mean of the standardizations with none."""

    @abstractmethod
    def change_of_spread(self) -> Contrast | None:
        """Contrast their standard deviations over repeats likewise, in the study's own sign."""

    @abstractmethod
    def weakest(self, leads: Mapping[str, Contrast], usual: list[str]) -> str:
        """Pick the lead to report: one that speaks against the claim, or else a ``usual`` one."""

    @abstractmethod
    def scaling_matters(self) -> Finding:
        """Judge S1."""

    @abstractmethod
    def effect_fades(self, largest: Self) -> Finding:
        """Judge S6, with these as the scores at the smallest budget."""

    def is_best(self, method: str) -> Finding:
        """Judge S2 or S3. The method must rank first and beat Original, and none may beat it."""
        rivals = self.by_table.columns.drop(method)
        leads = {rival: self.lead(method, rival, len(rivals)) for rival in rivals}
        place = int(rank_rows(self.by_table).sum().rank(method="min")[method])
        verdict: Verdict = all_of(lead.superiority for lead in leads.values())
        if verdict not in ("contradicted", "negligible"):
            holds = place == 1 and leads[CONTROL].outcome == "better"
            verdict = "supported" if holds else "inconclusive"
        rival = self.weakest(leads, [CONTROL])
        evidence = (
            f"{LABELS[method]} takes place {place} of {len(rivals) + 1} by rank sum, and differs "
            f"from {LABELS[rival]} by {leads[rival].words()}"
        )
        return Finding(verdict, evidence, leads[rival])

    def is_worst(self, method: str) -> Finding:
        """Judge S4. Each of the four other standardizations must beat the method."""
        rivals = [name for name in self.by_table if name in _RIVALS_OF_THE_WORST]
        leads = {rival: self.lead(rival, method, len(rivals)) for rival in rivals}
        outcomes = [lead.outcome for lead in leads.values()]
        rival = self.weakest(leads, rivals)
        first, second = (method, rival) if self.reports_falls else (rival, method)
        reported = self.lead(first, second, len(rivals))
        evidence = (
            f"{LABELS[method]} is clearly beaten by {outcomes.count('better')} of its "
            f"{count(len(rivals), 'rival')} and beats {outcomes.count('worse')}; {LABELS[first]} "
            f"differs from {LABELS[second]} by {reported.words()}"
        )
        return Finding(all_of(lead.superiority for lead in leads.values()), evidence, reported)

    def standardizing_helps(self, measure: str = "accuracy") -> Finding:
        """Judge S5 or, on the areas under the learning curves, S8."""
        gain = self.average_gain()
        return Finding(gain.superiority, f"standardizing changes {measure} by {gain.words()}", gain)

    def runs_steady(self) -> Finding:
        """Judge S7."""
        return self.falls("standardizing", "the sd over repeats", self.change_of_spread())

    def falls(self, cause: str, spread: str, change: Contrast | None) -> Finding:
        """Judge the claim that a spread falls, from its change in the study's own sign."""
        if change is None or not change.n_units:
            return Finding("inconclusive", "One repeat is too few to measure a spread")
        if self.reports_falls:
            evidence = f"{cause} changes {spread} by {change.words(nouns=('rise', 'fall'))}"
            return Finding((-change).superiority, evidence, change)
        evidence = f"{cause} lowers {spread} by {change.words(nouns=('fall', 'rise'))}"
        return Finding(change.superiority, evidence, change)


def judge_case(
    case: Case, scores: Callable[[str, str], Scalings], lacking: Lacking = Finding.not_run
) -> Finding:
    """Judge one row. ``scores`` takes a budget, and the metric ``accuracy`` or ``area``."""
    found = [scores(b, "area" if case.claim == "S8" else "accuracy") for b in case.budgets]
    if absent := [b for b, each in zip(case.budgets, found, strict=True) if each.by_table.empty]:
        return lacking(f"scores at budget {in_a_row(absent)}")
    first, last = found[0], found[-1]
    spoken_of = [case.method, *_RIVALS_OF_THE_WORST] if case.claim == "S4" else SEVEN
    ran = [name for name in spoken_of if name in first.by_table and name in last.by_table]
    unsettled = lacking(in_a_row([LABELS[name] for name in spoken_of if name not in ran]))
    essential = {case.method} if case.claim in ("S1", "S4", "S6") else {case.method, CONTROL}
    if len(ran) < 2 or not essential <= {*ran, ""}:
        return unsettled

    rules: dict[str, Callable[[], Finding]] = {
        "S1": first.scaling_matters,
        "S2": lambda: first.is_best(case.method),
        "S3": lambda: first.is_best(case.method),
        "S4": lambda: first.is_worst(case.method),
        "S5": first.standardizing_helps,
        "S6": lambda: first.effect_fades(last),
        "S7": first.runs_steady,
        "S8": lambda: first.standardizing_helps("test accuracy, averaged over the generations,"),
    }
    finding = rules[case.claim]().over(first.unit)
    # Some of the methods can show a difference, or refute a method's place, but settle no more.
    settles = "supported" if case.claim == "S1" else "contradicted" if case.method else None
    if ran == spoken_of or finding.verdict == settles:
        return finding
    evidence = f"{finding.sentence} {unsettled.evidence}"
    return replace(finding, verdict=unsettled.verdict, evidence=evidence)
