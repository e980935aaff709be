"""The papers' claims with the table as the unit. docs/suite.md states the rules."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from evoprep.experiment.contrast import AllPairs, Contrast, all_of
from evoprep.experiment.findings import Finding, Findings, Lacking, claims_table, robustness_table
from evoprep.report.overview import MULTICLASS
from evoprep.report.tables import number
from evoprep.studies.added import with_added
from evoprep.studies.scaling_claims import (
    LABELS,
    Scalings,
    cases,
    judge_case,
    six_minus_original,
)
from evoprep.studies.statements import SEVEN, STATEMENTS
from evoprep.studies.suite.plan import ALL, OBJECTIVES, TUNED, Config
from evoprep.studies.suite.rules_of_thumb import settings, standings
from evoprep.studies.suite.scores import MARGIN, MORE, TWO, Effect, Grids, lead, table_means
from evoprep.studies.tidy import Frames

_SUFFIXES = {TWO: "", MORE: MULTICLASS}
# These are the margins of the papers' own studies, in points.
_SELECTION_MARGIN, _PROJECTION_MARGIN = 2.0, 3.0
_GAP = ("gap", "reversal")


class ByTable(Scalings):
    """One classifier's grid of scores, averaged over the repeats within each table."""

    unit, reports_falls = "table", False

    def __init__(self, grid: pd.DataFrame) -> None:
        self.grid = grid.filter(items=SEVEN)
        self.by_table = table_means(self.grid)

    def lead(self, method: str, rival: str, comparisons: int) -> Effect:
        return lead(self.grid, method, rival, comparisons=comparisons)

    def average_gain(self) -> Effect:
        return Effect(self.grid, lambda rows: six_minus_original(table_means(rows)))

    def change_of_spread(self) -> Effect:
        return Effect(self.grid, lambda rows: -six_minus_original(rows.groupby("dataset").std()))

    def weakest(self, leads: Mapping[str, Contrast], usual: list[str]) -> str:
        behind = [name for name, each in leads.items() if each.outcome == "worse"]
        return min(behind or usual, key=lambda name: leads[name].interval.estimate)

    def scaling_matters(self) -> Finding:
        gaps = AllPairs(self.by_table, margin=MARGIN)
        top, bottom = gaps.widest("better", "inconclusive")
        gap = self.lead(top, bottom, len(gaps.pairs))
        evidence = (
            f"{len(gaps.having('better'))} of the {len(gaps.pairs)} pairs of methods clearly "
            f"differ and {len(gaps.having('negligible'))} are negligible; {LABELS[top]} leads "
            f"{LABELS[bottom]} by {gap.words()}"
        )
        return Finding(gaps.verdict(), evidence, gap)

    def effect_fades(self, largest: Self) -> Finding:
        both = pd.concat({"I": self.grid, "III": largest.grid}, axis="columns", join="inner")
        fall = Effect(both, lambda rows: true_spread(rows["I"]) - true_spread(rows["III"]))
        return self.falls("going from budget I to III", "the spread between the methods", fall)


def true_spread(grid: pd.DataFrame) -> pd.Series:
    """Return each table's standard deviation between the methods, without the noise of runs."""
    by_method = grid.sub(grid.mean(axis="columns"), axis="index").groupby("dataset")
    residual = by_method.var().sum(axis="columns", min_count=1) / (grid.shape[1] - 1)
    variance = by_method.mean().var(axis="columns") - residual / by_method.size()
    return np.sqrt(variance.clip(lower=0))


def judge(frames: Frames, config: Config, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return ``claims.csv`` and ``robustness.csv``. No test here uses the seed."""
    grids = Grids.of(frames, config)
    claims = claims_table("suite", STATEMENTS, findings(grids))
    return with_added(claims, "suite", standings(grids, settings(grids))), robustness_table(
        variations(grids)
    )


def findings(grids: Grids) -> Findings:
    found = under_papers_gp(grids) | about_all_tables(grids) | of_projection(grids)
    return {name: found[name] for claim in STATEMENTS for name in found if name.startswith(claim)}


def variations(grids: Grids) -> Iterator[tuple[str, Findings]]:
    subsets = {"in_papers": "the papers' tables", "from_rule": "tables from a rule"}
    subsets["tuned_on"] = "the tables that our defaults were tuned on"
    for column, name in subsets.items():
        yield f"without {name}", findings(grids.only(~grids.datasets[column]))
        yield f"only {name}", findings(grids.only(grids.datasets[column]))
    for name, group in grids.groups.items():
        yield f"only {name}", about_all_tables(group)
    yield "HeuristicLab's thresholds", under_papers_gp(grids, "_heuristiclab")
    yield "under neighbours", at_sizes(grids, "neighbours") | of_projection(grids, "neighbours")
    yield "under tuned logistic regression", of_projection(grids, TUNED["logistic"])
    yield "under tuned neighbours", of_projection(grids, TUNED["neighbours"])
    yield "subsets not filled up", at_sizes(grids, filled=False)


def under_papers_gp(grids: Grids, thresholds: str = "") -> dict[str, Finding]:
    """``thresholds`` ends the names of the metrics: "" for ours, or "_heuristiclab"."""
    found = {}
    for group, tables in grids.groups.items():
        by_table = cache(lambda b, metric, t=tables: ByTable(t.scaling(b, metric + thresholds)))
        absent = Finding.not_run(f"tables with {group}")
        for name, case in cases(grids.budgets).items():
            asked_for = {*case.budgets} <= {*grids.budgets}
            lacking = tables.lacking("scaling", *case.budgets) if asked_for else Finding.not_run
            finding = absent if tables.datasets.empty else judge_case(case, by_table, lacking)
            found[name + _SUFFIXES[group]] = finding
    return found


def about_all_tables(grids: Grids) -> dict[str, Finding]:
    """Judge the claims that take the tables with two classes and with more together."""

    def by_table(classifier: str, metric: str) -> ByTable:
        return ByTable(grids.scaling(classifier, metric))

    found = {
        name: judge_case(case, by_table, grids.lacking("scaling", *case.budgets))
        for name, case in cases(grids.classifiers("scaling")).items()
        if case.claim in ("S1", "S5")
    }
    lacking = grids.lacking("selection")
    found["F2/fixed"] = silhouette_is_small(grids.grid("selection", "best_size"), lacking)
    found["F3"] = silhouette_is_weak(grids.proxies(), lacking)
    return found | at_sizes(grids)


def at_sizes(grids: Grids, classifier: str = "forest", filled: bool = True) -> dict[str, Finding]:
    found = {}
    for size in grids.config["selection"]["sizes"]:
        lacking = grids.wider_than(size).lacking("selection")
        found[f"F4/{size}"] = keeps_up(
            grids.selection(size, classifier, filled),
            ("pca_loss", "accuracy"),
            _SELECTION_MARGIN,
            f"{size} features chosen by PCA loss differ from those of supervised search",
        ) or lacking(f"selection on tables with more than {size} columns")
    return found


def of_projection(grids: Grids, classifier: str = "logistic") -> dict[str, Finding]:
    found, asked_for = {}, 3 in grids.config["projection"]["dimensions"]
    for group, tables in grids.groups.items():
        lacking = tables.lacking("projection", classifier) if asked_for else Finding.not_run
        found[f"P3{_SUFFIXES[group]}"] = keeps_up(
            tables.projection(classifier, 3),
            ("gp", ALL),
            _PROJECTION_MARGIN,
            "three evolved dimensions differ from all features",
        ) or lacking(f"projections to three dimensions on tables with {group}")
    return found


def keeps_up(
    grid: pd.DataFrame, pair: tuple[str, str], margin: float, subject: str
) -> Finding | None:
    """Judge F4 or P3, if ``pair`` has scores: its first is less than ``margin`` behind."""
    if grid.reindex(columns=pair).dropna().empty:
        return None
    gap = lead(grid, *pair, margin=margin)
    return Finding(gap.non_inferiority, f"{subject} by {gap.matching_words()}", gap).over("table")


def silhouette_is_small(sizes: pd.DataFrame, lacking: Lacking = Finding.not_run) -> Finding:
    """Judge F2, from the sizes of the objectives' best-scoring subsets."""
    if sizes.reindex(columns=OBJECTIVES).dropna().empty:
        return lacking("selection under all three objectives")
    others = ("accuracy", "pca_loss")
    gaps = [lead(sizes, other, "silhouette", margin=0, comparisons=2) for other in others]
    gap, mean = min(gaps, key=lambda each: each.interval.estimate), table_means(sizes).mean()
    evidence = (
        f"the best-scoring subset has on average {mean['silhouette']:.1f} features under "
        f"silhouette, {mean['accuracy']:.1f} under accuracy and {mean['pca_loss']:.1f} under PCA "
        f"loss: at least {gap.words('features', '+.1f', _GAP)}"
    )
    return Finding(all_of(each.superiority for each in gaps), evidence, gap).over("table")


def silhouette_is_weak(correlations: pd.DataFrame, lacking: Lacking = Finding.not_run) -> Finding:
    """Judge F3, from the objectives' rank correlations with test accuracy."""
    if correlations.empty or correlations.shape[1] < 2:
        return lacking("scores of random subsets")
    gap = lead(correlations, "pca_loss", "silhouette", margin=0)
    mean = table_means(correlations).mean().apply(number, spec=".2f")
    evidence = (
        f"a better score's rank correlation with test accuracy is {mean['silhouette']} for "
        f"silhouette and {mean['pca_loss']} for PCA loss: {gap.words('', nouns=_GAP)}"
    )
    return Finding(gap.superiority, evidence, gap).over("table")
