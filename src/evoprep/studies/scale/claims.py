"""The paper's claims with the repeat as the unit, and again under other choices than ours."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from evoprep.core.seeds import derive_seed
from evoprep.estimators.scalings import CONTROL
from evoprep.experiment.contrast import INDEPENDENT, POINTS, AllPairs, Bootstrap, Contrast, Splits
from evoprep.experiment.findings import Finding, Findings, claims_table, lacking, robustness_table
from evoprep.report.overview import ADDED
from evoprep.stats.intervals import ALPHA
from evoprep.stats.significance import friedman
from evoprep.studies.added import with_added
from evoprep.studies.scale.across_datasets import elsewhere
from evoprep.studies.scale.plan import Config, added_classifiers
from evoprep.studies.scale.published import dataset_name
from evoprep.studies.scale.scores import (
    NEGLIGIBLE_POINTS,
    OURS,
    by_scenario,
    mean_by,
    of_papers_gp,
    on_all_tables,
    papers_methods,
    points_by_repeat,
)
from evoprep.studies.scale.standings import standings
from evoprep.studies.scaling_claims import (
    LABELS,
    Case,
    Scalings,
    cases,
    judge_case,
    six_minus_original,
)
from evoprep.studies.statements import STATEMENTS
from evoprep.studies.tidy import Frames, rows_where

THEIR_THRESHOLDS = "HeuristicLab's thresholds"


class ByRepeat(Scalings):
    """One scenario's runs, averaged over the tables within each repeat.

    Friedman's test decides S1 if ``by_ranks``, and else the intervals do. ``seed`` is the
    config's, from which those of the bootstraps derive.
    """

    unit, reports_falls = "repeat", True

    def __init__(
        self,
        runs: pd.DataFrame,
        seed: int = 0,
        column: str = OURS,
        over: Splits = INDEPENDENT,
        by_ranks: bool = True,
    ) -> None:
        self.runs, self.seed, self.column = runs, seed, column
        self.over, self.by_ranks = over, by_ranks
        has_scores = len(runs) and column in runs
        self.by_table = mean_by(runs, "dataset", column) if has_scores else pd.DataFrame()

    @cached_property
    def points(self) -> pd.DataFrame:
        return points_by_repeat(self.runs, self.column)

    def lead(self, method: str, rival: str, comparisons: int) -> Contrast:
        pair = self.points[method], self.points[rival]
        return Contrast(*pair, over=self.over, margin=NEGLIGIBLE_POINTS, comparisons=comparisons)

    def average_gain(self) -> Contrast:
        return Contrast(six_minus_original(self.points), over=self.over, margin=NEGLIGIBLE_POINTS)

    def change_of_spread(self) -> Contrast | None:
        if len(self.points) < 2:
            return None
        points = self.runs.pivot(index=["repeat", "dataset"], columns="method", values=self.column)
        standardized = points.columns != CONTROL

        def change(sample: np.ndarray) -> float:
            spreads = sample.std(axis=0, ddof=1).mean(axis=0)
            return spreads[standardized].mean() - spreads[~standardized].mean()

        repeats = POINTS * points.to_numpy().reshape(len(self.points), -1, len(standardized))
        seed = derive_seed(self.seed, "S7", self.runs["scenario"].iloc[0])
        return Contrast(repeats, over=Bootstrap(change, seed), margin=NEGLIGIBLE_POINTS)

    def weakest(self, leads: Mapping[str, Contrast], usual: list[str]) -> str:
        if behind := [name for name, lead in leads.items() if lead.interval.high < 0]:
            return min(behind, key=lambda name: leads[name].interval.high)
        return min(usual, key=lambda name: leads[name].interval.low)

    def scaling_matters(self) -> Finding:
        gaps = AllPairs(self.points, over=self.over, margin=NEGLIGIBLE_POINTS)
        best, worst = gaps.widest()
        evidence = (
            f"the best method, {LABELS[best]}, leads the worst, {LABELS[worst]}, by "
            f"{gaps.pairs[best, worst].words()}; {gaps.friedman_words()}"
        )
        return Finding(gaps.verdict(self.by_ranks), evidence, gaps.pairs[best, worst])

    def effect_fades(self, largest: Self) -> Finding:
        first, last = self.points, largest.points

        def growth(sample: np.ndarray) -> float:
            before, after = sample.mean(axis=0).std(axis=1, ddof=1)
            return after - before

        over = Bootstrap(growth, derive_seed(self.seed, "S6"))
        change = Contrast(np.stack([first, last], axis=1), over=over, margin=NEGLIGIBLE_POINTS)
        spread = f"the sd of the methods' means, {first.mean().std():.2f} points in I,"
        finding = self.falls("budget III", spread, change)
        # Noise alone spreads the means, so quieter runs would pass for a fading effect.
        wider = first if change.interval.high < 0 else last
        if change.is_clear and not friedman(wider) < ALPHA:
            evidence = f"{finding.evidence}, but the larger spread is within noise"
            return Finding("inconclusive", evidence, change)
        return finding


def judge(frames: Frames, config: Config, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return ``claims.csv`` and ``robustness.csv``, from the ``runs`` and any ``variants``."""
    runs = papers_methods(of_papers_gp(frames["runs"], config))
    scenarios = by_scenario(runs)
    found = findings(runs, seed)
    for name, case in cases(scenarios).items():
        if found[name].contrast is not None:
            found[name] = replace(found[name], elsewhere=elsewhere(case, scenarios))
    variants = papers_methods(frames.get("variants", pd.DataFrame()))
    varied = variations(runs, variants, config["train_fraction"], seed)
    claims = with_added(
        claims_table("scale", STATEMENTS, found), "scale", standings(frames, config)
    )
    claims = pd.concat([claims, *_under_added_classifiers(frames, config)], ignore_index=True)
    return claims, robustness_table(varied)


def _under_added_classifiers(frames: Frames, config: Config) -> Iterator[pd.DataFrame]:
    """Put the two claims that name no method and no budget to each classifier of the user's."""
    for name in added_classifiers(config):
        scores = ByRepeat(on_all_tables(papers_methods(rows_where(frames["runs"], scenario=name))))
        for claim in "S1", "S5":
            key, absent = (
                f"{ADDED}/{name}/{claim}",
                lacking(papers_methods(rows_where(frames["failures"], scenario=name))),
            )
            found = judge_case(Case(claim, (name,)), lambda *_, s=scores: s, absent)
            yield claims_table("scale", {key: f"{STATEMENTS[claim]} under {name}"}, {key: found})


def findings(
    runs: pd.DataFrame, seed: int, without: tuple[str, ...] = (), suffix: str = "", **options: Any
) -> dict[str, Finding]:
    """Judge all claims but those in ``without``. ``suffix`` picks the runs' other thresholds."""

    @cache
    def scores(scenario: str, metric: str) -> ByRepeat:
        return ByRepeat(
            rows_where(runs, scenario=scenario), seed, f"test_{metric}{suffix}", **options
        )

    rows = cases(by_scenario(runs) or ["I"])
    return {name: judge_case(c, scores) for name, c in rows.items() if c.claim not in without}


def variations(
    runs: pd.DataFrame, variants: pd.DataFrame, train_fraction: float, seed: int
) -> Iterator[tuple[str, Findings]]:
    yield THEIR_THRESHOLDS, findings(runs, seed, suffix="_heuristiclab")

    datasets = runs["dataset"].unique()
    for name in datasets if len(datasets) > 1 else []:
        yield f"without {dataset_name(name)}", findings(runs[runs["dataset"] != name], seed)

    all_but_s1 = tuple(name for name in STATEMENTS if name != "S1")
    yield "intervals in place of Friedman's test", findings(runs, seed, all_but_s1, by_ranks=False)

    # The correction is for differences of means, and S6 and S7 are about spreads.
    corrected = findings(runs, seed, ("S6", "S7"), over=Splits(train_fraction), by_ranks=False)
    yield "allowing for shared rows", corrected

    if not variants.empty:
        leaky = rows_where(variants, variant="scale_first")
        yield "scaling before splitting", findings(leaky, seed)
