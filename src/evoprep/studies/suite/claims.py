"""The papers' claims, with the table as the unit. docs/suite.md states the rules."""

from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from itertools import permutations
from math import comb

import numpy as np
import pandas as pd

from evoprep.core.names import count
from evoprep.estimators.scalings import CONTROL, METHODS
from evoprep.stats.intervals import TIE_DECIMALS
from evoprep.stats.verdicts import Claim, Verdict, in_words, non_inferiority, superiority
from evoprep.studies.statements import STATEMENTS
from evoprep.studies.suite.effects import Effect, lead, leads
from evoprep.studies.suite.labels import MULTICLASS, method_label
from evoprep.studies.suite.plan import ALL
from evoprep.studies.suite.results import MARGIN, MORE, TWO, Results, by_table

SEVEN = list(METHODS)
_SIX = [name for name in SEVEN if name != CONTROL]
_WORST = ("manhattan", "zscore")
_SUFFIXES = {TWO: "", MORE: MULTICLASS}
_SELECTION_MARGIN, _PROJECTION_MARGIN = 2.0, 3.0
_GAP = ("gap", "reversal")


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    evidence: str  # without its full stop
    effect: Effect | None = None


Row = tuple[str, Finding]


def findings(results: Results) -> dict[str, Finding]:
    rows = [*under_papers_gp(results), *about_all_tables(results), *of_projection(results)]
    order = list(STATEMENTS)
    return dict(sorted(rows, key=lambda row: order.index(row[0].partition("/")[0])))


def as_claim(name: str, finding: Finding) -> Claim:
    statement, effect = STATEMENTS[name.partition("/")[0]], finding.effect
    if effect is None:
        return Claim("suite", name, statement, "inconclusive", f"{finding.evidence}.")
    evidence = f"On {count(len(effect.by_table), 'table')}, {finding.evidence}."
    return Claim("suite", name, statement, finding.verdict, evidence, *astuple(effect.interval))


def _row(name: str, rule: Callable[..., Finding], grid: pd.DataFrame, *arguments: object) -> Row:
    if grid.empty:
        return name, Finding("inconclusive", "This run has no scores for it")
    return name, rule(grid, *arguments)


def under_papers_gp(results: Results, thresholds: str = "") -> Iterator[Row]:
    """``thresholds`` ends the names of the scores: "" for ours, or "_heuristiclab"."""
    for group, tables in results.groups.items():
        end = _SUFFIXES[group]
        grids = {
            budget: tables.scaling(budget, f"accuracy{thresholds}").reindex(columns=SEVEN)
            for budget in dict.fromkeys([*results.budgets, "I", "II", "III"])
        }
        yield _row(f"S2{end}", is_best, grids["I"], "minmax")
        yield from (_row(f"S3/{b}{end}", is_best, grids[b], "vector") for b in ("II", "III"))
        both = pd.concat({b: grids[b] for b in ("I", "III")}, axis="columns", join="inner")
        yield _row(f"S6{end}", effect_fades, both)
        for budget in results.budgets:
            grid, areas = grids[budget], tables.scaling(budget, f"area{thresholds}")
            yield _row(f"S1/{budget}{end}", scaling_matters, grid)
            yield from (_row(f"S4/{budget}/{m}{end}", is_worst, grid, m) for m in _WORST)
            yield _row(f"S5/{budget}{end}", standardizing_helps, grid)
            yield _row(f"S7/{budget}{end}", runs_steady, grid)
            measure = "test accuracy, averaged over the generations,"
            yield _row(f"S8/{budget}{end}", standardizing_helps, areas, measure)


def about_all_tables(results: Results) -> Iterator[Row]:
    for name in results.other_classifiers:
        grid = results.scaling(name).reindex(columns=SEVEN)
        yield _row(f"S1/{name}", scaling_matters, grid)
        yield _row(f"S5/{name}", standardizing_helps, grid)
    yield _row("F2/fixed", silhouette_is_small, results.best_sizes())
    yield _row("F3", silhouette_is_weak, results.proxies())
    yield from at_sizes(results)


def at_sizes(results: Results, judge: str = "forest", filled: bool = True) -> Iterator[Row]:
    for size in results.config["selection"]["sizes"]:
        grid = results.selection(size, judge, filled)
        subject = f"{size} features chosen by PCA loss differ from those of supervised search"
        yield _row(f"F4/{size}", keeps_up, grid, "pca_loss", "accuracy", _SELECTION_MARGIN, subject)


def of_projection(results: Results, classifier: str = "logistic") -> Iterator[Row]:
    subject = "three evolved dimensions differ from all features"
    for group, tables in results.groups.items():
        grid = tables.projection(classifier).reindex(columns=["gp_3", ALL]).dropna()
        name = f"P3{_SUFFIXES[group]}"
        yield _row(name, keeps_up, grid, "gp_3", ALL, _PROJECTION_MARGIN, subject)


def scaling_matters(grid: pd.DataFrame) -> Finding:
    means, pairs = by_table(grid).mean(), comb(len(SEVEN), 2)
    gaps = {
        (a, b): lead(grid, a, b, pairs)
        for a, b in permutations(SEVEN, 2)
        if (means[a], a) > (means[b], b)
    }
    clear = [pair for pair, gap in gaps.items() if gap.outcome == "better"]
    undecided = [pair for pair, gap in gaps.items() if gap.outcome == "inconclusive"]
    top, bottom = max(clear or undecided or gaps, key=lambda pair: gaps[pair].interval.estimate)
    evidence = (
        f"{len(clear)} of the {pairs} pairs of methods clearly differ and "
        f"{pairs - len(clear) - len(undecided)} are negligible; {method_label(top)} leads "
        f"{method_label(bottom)} by {in_words(gaps[top, bottom].interval, MARGIN)}"
    )
    return Finding(superiority(gaps[top, bottom].interval, MARGIN), evidence, gaps[top, bottom])


def is_best(grid: pd.DataFrame, method: str) -> Finding:
    gaps = leads(grid, method, [other for other in SEVEN if other != method])
    ranks = by_table(grid).round(TIE_DECIMALS).rank(axis="columns", ascending=False).mean()
    place = int(ranks.rank(method="min")[method])
    winners = [rival for rival, gap in gaps.items() if gap.outcome == "worse"]
    rival = min(winners or [CONTROL], key=lambda name: gaps[name].interval.estimate)
    verdict: Verdict = "inconclusive"
    if winners:
        verdict = "contradicted"
    elif _all_are(gaps, "negligible"):
        verdict = "negligible"
    elif place == 1 and gaps[CONTROL].outcome == "better":
        verdict = "supported"
    evidence = (
        f"{method_label(method)} takes place {place} of {len(SEVEN)} by mean rank, and differs "
        f"from {method_label(rival)} by {in_words(gaps[rival].interval, MARGIN)}"
    )
    return Finding(verdict, evidence, gaps[rival])


def is_worst(grid: pd.DataFrame, method: str) -> Finding:
    rivals = [other for other in _SIX if other not in _WORST]
    gaps = {rival: lead(grid, rival, method, len(rivals)) for rival in rivals}
    beaten = [rival for rival, gap in gaps.items() if gap.outcome == "worse"]
    verdict: Verdict = "inconclusive"
    if beaten:
        verdict = "contradicted"
    elif _all_are(gaps, "negligible"):
        verdict = "negligible"
    elif _all_are(gaps, "better"):
        verdict = "supported"
    rival = min(beaten or rivals, key=lambda name: gaps[name].interval.estimate)
    evidence = (
        f"{method_label(method)} is clearly beaten by "
        f"{sum(gap.outcome == 'better' for gap in gaps.values())} of its {len(rivals)} rivals and "
        f"beats {len(beaten)}; {method_label(rival)} differs from it by "
        f"{in_words(gaps[rival].interval, MARGIN)}"
    )
    return Finding(verdict, evidence, gaps[rival])


def _all_are(effects: dict[str, Effect], outcome: str) -> bool:
    return all(effect.outcome == outcome for effect in effects.values())


def _six_minus_original(scores: pd.DataFrame) -> pd.Series:
    return scores[_SIX].mean(axis="columns") - scores[CONTROL]


def _positive(effect: Effect, start: str) -> Finding:
    if effect.by_table.empty:
        return Finding("inconclusive", "One repeat is too few to measure a spread")
    evidence = f"{start} {in_words(effect.interval, MARGIN)}"
    return Finding(superiority(effect.interval, MARGIN), evidence, effect)


def standardizing_helps(grid: pd.DataFrame, measure: str = "accuracy") -> Finding:
    effect = Effect(grid, lambda rows: _six_minus_original(by_table(rows)))
    return _positive(effect, f"standardizing changes {measure} by")


def runs_steady(grid: pd.DataFrame) -> Finding:
    effect = Effect(grid, lambda rows: -_six_minus_original(rows.groupby("dataset").std()))
    return _positive(effect, "standardizing lowers the standard deviation over repeats by")


def effect_fades(both: pd.DataFrame) -> Finding:
    effect = Effect(both, lambda rows: true_spread(rows["I"]) - true_spread(rows["III"]))
    return _positive(effect, "the spread between the methods falls from budget I to III by")


def true_spread(grid: pd.DataFrame) -> pd.Series:
    """Return each table's standard deviation between the methods, without the noise of runs."""
    by_method = grid.sub(grid.mean(axis="columns"), axis="index").groupby("dataset")
    residual = by_method.var().sum(axis="columns", min_count=1) / (grid.shape[1] - 1)
    variance = by_method.mean().var(axis="columns") - residual / by_method.size()
    return np.sqrt(variance.clip(lower=0))


def silhouette_is_small(sizes: pd.DataFrame) -> Finding:
    gaps = [lead(sizes, other, "silhouette", 2) for other in ("accuracy", "pca_loss")]
    gap = min(gaps, key=lambda each: each.interval.estimate)
    verdicts = {superiority(each.interval) for each in gaps}
    verdict: Verdict = "supported" if verdicts == {"supported"} else "inconclusive"
    mean = by_table(sizes).mean()
    evidence = (
        f"the best-scoring subset has on average {mean['silhouette']:.1f} features under "
        f"silhouette, {mean['accuracy']:.1f} under accuracy and {mean['pca_loss']:.1f} under PCA "
        f"loss: at least {in_words(gap.interval, 0, 'features', '+.1f', _GAP)}"
    )
    return Finding("contradicted" if "contradicted" in verdicts else verdict, evidence, gap)


def silhouette_is_weak(correlations: pd.DataFrame) -> Finding:
    gap, mean = lead(correlations, "pca_loss", "silhouette"), by_table(correlations).mean()
    evidence = (
        f"a better score's rank correlation with test accuracy is {mean['silhouette']:.2f} for "
        f"silhouette and {mean['pca_loss']:.2f} for PCA loss: "
    ).replace("-", "−") + in_words(gap.interval, 0, "", "+.2f", _GAP)
    return Finding(superiority(gap.interval), evidence, gap)


def keeps_up(grid: pd.DataFrame, ours: str, theirs: str, margin: float, subject: str) -> Finding:
    gap = lead(grid, ours, theirs)
    evidence = (
        f"{subject} by {gap.interval.describe(unit='points')}, where up to {margin:g} behind "
        "counts as matching"
    )
    return Finding(non_inferiority(gap.interval, margin), evidence, gap)
