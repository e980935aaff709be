"""The paper's eight claims, judged on the runs. docs/scale.md states the rules."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evoprep.core.seeds import derive_seed
from evoprep.estimators.scalings import CONTROL
from evoprep.stats.intervals import ALPHA, Interval, bootstrap_interval, paired_interval
from evoprep.stats.significance import describe_friedman, friedman
from evoprep.stats.verdicts import Claim, Verdict, in_words, judge, superiority
from evoprep.studies.scale import across_datasets
from evoprep.studies.scale.columns import AREA, OURS
from evoprep.studies.scale.published import PAPER_METHODS, papers_methods
from evoprep.studies.scale.scores import (
    LABELS,
    NEGLIGIBLE_POINTS,
    POINTS,
    by_scenario,
    mean_by,
    pairwise_leads,
    points_by_repeat,
    rank_sums,
)
from evoprep.studies.statements import STATEMENTS

CLAIMS = {name: text for name, text in STATEMENTS.items() if name.startswith("S")}
_SPREAD = ("rise", "fall")
WORST = ("manhattan", "zscore")
_NO_EFFECT = Interval(np.nan)

IntervalRule = Callable[..., Interval]  # of paired differences and a number of ``comparisons``


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    evidence: str  # without its full stop
    effect: Interval = _NO_EFFECT
    elsewhere: str = ""


def judge_claims(
    runs: pd.DataFrame, seed: int, interval: IntervalRule = paired_interval, by_ranks: bool = True
) -> list[Claim]:
    """Judge each claim in each scenario that it speaks of. Effects are in percentage points.

    Without ``by_ranks``, intervals decide S1 in place of Friedman's test.
    """
    runs = papers_methods(runs)
    scenarios = by_scenario(runs)

    def claim(
        row: str, names: list[str], rule: Callable[..., Finding], *arguments: object
    ) -> Claim:
        if absent := [name for name in names if name not in scenarios]:
            finding = Finding(
                "inconclusive", f"There are no runs of scenario {' or '.join(absent)}"
            )
        elif runs["method"].nunique() < 2:
            finding = Finding("inconclusive", "Only one method was run")
        else:
            finding = rule(*(scenarios[name] for name in names), *arguments)
        return _claim(row, finding)

    each = list(scenarios) or ["I"]
    return [
        *(claim(f"S1/{s}", [s], scaling_matters, interval, by_ranks) for s in each),
        claim("S2", ["I"], is_best, "minmax", interval),
        *(claim(f"S3/{s}", [s], is_best, "vector", interval) for s in ("II", "III")),
        *(
            claim(f"S4/{s}/{method}", [s], is_worst, method, interval)
            for s in each
            for method in WORST
        ),
        *(claim(f"S5/{s}", [s], standardizing_helps, interval) for s in each),
        claim("S6", ["I", "III"], effect_fades, derive_seed(seed, "S6")),
        *(claim(f"S7/{s}", [s], runs_steady, derive_seed(seed, "S7", s)) for s in each),
        *(claim(f"S8/{s}", [s], learns_sooner, interval) for s in each),
    ]


def _claim(row: str, finding: Finding) -> Claim:
    effect, evidence = finding.effect, finding.evidence
    if not effect.known and not np.isnan(effect.estimate):
        finding, evidence = replace(finding, verdict="inconclusive"), f"{evidence}; too few repeats"
    headline = CLAIMS[row.partition("/")[0]]
    numbers = effect.estimate, effect.low, effect.high
    return Claim(
        "scale", row, headline, finding.verdict, f"{evidence}.", *numbers, finding.elsewhere
    )


def scaling_matters(
    runs: pd.DataFrame, interval: IntervalRule = paired_interval, by_ranks: bool = True
) -> Finding:
    points = points_by_repeat(runs)
    leads = pairwise_leads(points, interval)
    (top, bottom), widest = max(leads.items(), key=lambda item: item[1].estimate)
    p = friedman(points)
    evidence = (
        f"The best method, {LABELS[top]}, leads the worst, {LABELS[bottom]}, by "
        f"{in_words(widest, NEGLIGIBLE_POINTS)}; {describe_friedman(p, widest)}"
    )
    finding = Finding("inconclusive", evidence, widest, across_datasets.any_difference(runs))
    if all(judge(lead, NEGLIGIBLE_POINTS) == "negligible" for lead in leads.values()):
        evidence += f"; every pair's interval lies within ±{NEGLIGIBLE_POINTS} points"
        return _if_all_ran(replace(finding, verdict="contradicted", evidence=evidence), points)
    differ = p < ALPHA if by_ranks else any(lead.low > 0 for lead in leads.values())
    return replace(finding, verdict="supported") if differ else finding


def is_best(runs: pd.DataFrame, method: str, interval: IntervalRule = paired_interval) -> Finding:
    points = points_by_repeat(runs)
    if lacking := _lacking(points, [method, CONTROL]):
        return lacking
    leads = _leads(points, method, points.columns.drop(method), interval)
    sums = rank_sums(runs)
    place = int(sums.rank(method="min")[method])
    rival = min(leads, key=lambda other: leads[other].high)
    beaten = leads[rival].high < 0
    compared = rival if beaten else CONTROL
    evidence = (
        f"{LABELS[method]} takes place {place} of {len(sums)} by rank sum, and differs from "
        f"{LABELS[compared]} by {in_words(leads[compared], NEGLIGIBLE_POINTS)}"
    )
    finding = Finding("inconclusive", evidence, leads[compared], across_datasets.gain(runs, method))
    if beaten:
        return replace(finding, verdict="contradicted")
    if place == 1 and leads[CONTROL].low > 0:
        return _if_all_ran(replace(finding, verdict="supported"), points)
    return finding


def is_worst(runs: pd.DataFrame, method: str, interval: IntervalRule = paired_interval) -> Finding:
    points = points_by_repeat(runs)
    four = [other for other in PAPER_METHODS if other not in (CONTROL, *WORST)]
    rivals = [other for other in points if other in four]
    if lacking := _lacking(points, [method, *(rivals or four)]):
        return lacking
    leads = _leads(points, method, rivals, interval)
    # The rival that decides the verdict is the one that the method has most on, or least against.
    beats_one = any(lead.low > 0 for lead in leads.values())
    rival = max(leads, key=lambda other: leads[other].low if beats_one else leads[other].high)
    evidence = (
        f"{LABELS[method]} is beaten by {sum(lead.high < 0 for lead in leads.values())} of the "
        f"{len(rivals)} rival standardizations and beats "
        f"{sum(lead.low > 0 for lead in leads.values())}, differing from {LABELS[rival]} by "
        f"{in_words(leads[rival], NEGLIGIBLE_POINTS)}"
    )
    verdict = superiority(leads[rival].scaled(-1))
    finding = Finding(verdict, evidence, leads[rival], across_datasets.gain(runs, method))
    return _if_all_ran(finding, points, four) if verdict == "supported" else finding


def standardizing_helps(runs: pd.DataFrame, interval: IntervalRule = paired_interval) -> Finding:
    return _average_gain(runs, OURS, "accuracy", interval)


def learns_sooner(runs: pd.DataFrame, interval: IntervalRule = paired_interval) -> Finding:
    """Compare the areas under the learning curves, each divided by its length."""
    if AREA not in runs:
        return Finding("inconclusive", "The runs have no learning curves")
    return _average_gain(runs, AREA, "test accuracy, averaged over the generations,", interval)


def _average_gain(runs: pd.DataFrame, values: str, measure: str, interval: IntervalRule) -> Finding:
    points = points_by_repeat(runs, values)
    if lacking := _lacking(points, [CONTROL]):
        return lacking
    gain = interval(_standardized_minus_original(points))
    evidence = f"Standardizing changes {measure} by {in_words(gain, NEGLIGIBLE_POINTS)}"
    by_dataset = _standardized_minus_original(mean_by(runs, "dataset", values))
    beyond = across_datasets.shift(by_dataset, "helps")
    return _if_all_ran(Finding(superiority(gain), evidence, gain, beyond), points)


def effect_fades(small: pd.DataFrame, large: pd.DataFrame, seed: int) -> Finding:
    first, last = points_by_repeat(small), points_by_repeat(large)

    def growth(sample: np.ndarray) -> float:
        before, after = sample.mean(axis=0).std(axis=1, ddof=1)
        return after - before

    change = bootstrap_interval(np.stack([first, last], axis=1), growth, seed=seed)
    evidence = (
        f"The sd of the methods' means goes from {first.mean().std():.2f} points in I to "
        f"{last.mean().std():.2f} in III, a change of {in_words(change, nouns=_SPREAD)}"
    )
    verdict = superiority(change.scaled(-1))
    # Noise alone spreads the means, so quieter runs would pass for a fading effect.
    if verdict != "inconclusive" and not friedman(first if change.high < 0 else last) < ALPHA:
        verdict, evidence = "inconclusive", f"{evidence}, but the larger spread is within noise"
    before, after = (mean_by(runs, "dataset").std(axis="columns") for runs in (small, large))
    beyond = across_datasets.shift(before - after, "fades")
    return _if_all_ran(Finding(verdict, evidence, change, beyond), first)


def runs_steady(runs: pd.DataFrame, seed: int) -> Finding:
    points = POINTS * runs.pivot(index=["repeat", "dataset"], columns="method", values=OURS)
    if lacking := _lacking(points, [CONTROL]):
        return lacking
    repeats = runs["repeat"].nunique()
    if repeats < 2:
        return Finding("inconclusive", "One repeat is too few to have a spread")
    standardized = points.columns != CONTROL

    def growth(sample: np.ndarray) -> float:
        spreads = sample.std(axis=0, ddof=1).mean(axis=0)
        return spreads[standardized].mean() - spreads[~standardized].mean()

    cube = points.to_numpy().reshape(repeats, -1, len(standardized))
    change = bootstrap_interval(cube, growth, seed=seed)
    spreads = points.groupby("dataset").std()
    evidence = (
        f"Standardizing changes the sd over repeats, {spreads[CONTROL].mean():.2f} points without "
        f"it, by {in_words(change, nouns=_SPREAD)}"
    )
    beyond = across_datasets.shift(-_standardized_minus_original(spreads), "steadies the runs")
    return _if_all_ran(Finding(superiority(change.scaled(-1)), evidence, change, beyond), points)


def _leads(
    points: pd.DataFrame, method: str, others: Iterable[str], interval: IntervalRule
) -> Mapping[str, Interval]:
    rivals = list(others)
    return {
        other: interval(points[method] - points[other], comparisons=len(rivals)) for other in rivals
    }


def _standardized_minus_original(scores: pd.DataFrame) -> pd.Series:
    return scores.drop(columns=CONTROL).mean(axis="columns") - scores[CONTROL]


def _lacking(points: pd.DataFrame, needed: Iterable[str]) -> Finding | None:
    absent = [LABELS[method] for method in needed if method not in points]
    return Finding("inconclusive", f"There are no runs of {', '.join(absent)}") if absent else None


def _if_all_ran(
    finding: Finding, points: pd.DataFrame, needed: Iterable[str] = PAPER_METHODS
) -> Finding:
    """Withhold a verdict that speaks of methods which the config left out."""
    if lacking := _lacking(points, needed):
        evidence = f"{finding.evidence}. {lacking.evidence}"
        return replace(finding, verdict="inconclusive", evidence=evidence)
    return finding
