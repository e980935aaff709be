"""The paper's five claims, judged on the synthetic benchmark and paired by repeat.

The rules take a ``train_fraction``. Below 1 the repeats are splits of one table. They then share
rows, which rank tests cannot allow for, so corrected intervals decide.
"""

import math
from collections.abc import Sequence
from dataclasses import astuple, replace

import pandas as pd

from evoprep.stats.intervals import ALPHA, Interval, corrected_interval
from evoprep.stats.significance import (
    describe_friedman,
    describe_p,
    friedman,
    wilcoxon_against,
    wilcoxon_can_reject,
)
from evoprep.stats.verdicts import Claim, Verdict, in_words, non_inferiority, superiority
from evoprep.studies.select.plan import SYNTHETIC
from evoprep.studies.select.results import Results, label, rows_where
from evoprep.studies.statements import STATEMENTS

MARGIN = 2.0  # points of accuracy that PCA loss may lie behind supervised search
NOT_REPRODUCED = "not reproduced on our benchmark"

CLAIMS = {name: text for name, text in STATEMENTS.items() if name.startswith("F")}
_GAP = ("gap", "reversal")


def judge_claims(results: Results) -> list[Claim]:
    if SYNTHETIC not in results.datasets:
        return [_untested(name, "the synthetic benchmark") for name in CLAIMS]
    runs, real = rows_where(results.outcomes, dataset=SYNTHETIC), on_real_tables(results)
    claims = judge_runs(runs, results.config["compare_sizes"])
    return [replace(claim, elsewhere=_elsewhere(claim.id, real)) for claim in claims]


def on_real_tables(results: Results) -> dict[str, list[Claim]]:
    limits, train_fraction = results.config["compare_sizes"], results.config["train_fraction"]
    return {
        str(name): judge_runs(runs, limits, train_fraction)
        for name, runs in results.outcomes.groupby("dataset", sort=False)
        if name != SYNTHETIC
    }


def _elsewhere(name: str, real: dict[str, list[Claim]]) -> str:
    spec = {"F3": "+.2f", "F5": "+.3f"}.get(name[:2], "+.1f")
    found = [
        f"on {dataset.capitalize()} {Interval(x.effect, x.low, x.high).describe(spec)}, {x.verdict}"
        for dataset, claims in real.items()
        for x in claims
        if x.id == name and not math.isnan(x.effect)
    ]
    if found:
        return f"Real tables, allowing for shared rows: {'; '.join(found)}."
    if not real:
        return "Real tables: none was run."
    return "Real tables: they lack the runs for this case; select.real.inits adds starts."


def judge_runs(runs: pd.DataFrame, limits: Sequence[int], train_fraction: float = 1) -> list[Claim]:
    """Judge the claims on the ``Results.outcomes`` of one data set."""
    minimised, starts = rows_where(runs, size="min"), runs["init"].unique()
    proxies = runs.drop_duplicates(["objective", "repeat"])
    return [
        *(
            formulation_matters(init, by_formulation(rows_where(runs, init=init)), train_fraction)
            for init in starts
        ),
        *(
            silhouette_is_small(
                init, by_objective(rows_where(minimised, init=init), "best_size"), train_fraction
            )
            for init in starts
        ),
        silhouette_is_weak(by_objective(proxies, "proxy_correlation"), train_fraction),
        *(pca_keeps_up(limit, at_size(runs, limit), train_fraction) for limit in limits),
        *(
            start_matters(objective, size, by_start(each, "hypervolume"), train_fraction)
            for (objective, size), each in runs.groupby(["objective", "size"], sort=False)
        ),
    ]


def by_formulation(runs: pd.DataFrame, values: str = "best_accuracy") -> pd.DataFrame:
    """Return repeats × formulations, each named with the mean size of its best-scoring subset."""
    sizes = runs.groupby(["objective", "size"])["best_size"].transform("mean")
    keys = zip(runs["objective"], runs["size"], sizes, strict=True)
    names = [f"{label(objective, size)}; {mean:.1f} features" for objective, size, mean in keys]
    return runs.assign(name=names).pivot(index="repeat", columns="name", values=values)


def by_objective(runs: pd.DataFrame, values: str) -> pd.DataFrame:
    return runs.pivot(index="repeat", columns="objective", values=values)


def by_start(runs: pd.DataFrame, values: str) -> pd.DataFrame:
    return runs.pivot(index="repeat", columns="init", values=values)


def at_size(runs: pd.DataFrame, limit: int) -> pd.DataFrame:
    return by_objective(rows_where(runs, size="min", init="fixed"), f"at {limit}")


def formulation_matters(init: str, accuracies: pd.DataFrame, train_fraction: float = 1) -> Claim:
    """F1, from repeats × formulations."""
    measure = f"From the {init} start, the test accuracy (%) of the best-scoring subset"
    return _differ(f"F1/{init}", 100 * accuracies, train_fraction, measure, "formulations", ".1f")


def silhouette_is_small(init: str, sizes: pd.DataFrame, train_fraction: float = 1) -> Claim:
    """F2, from repeats × objectives."""
    if "silhouette" not in sizes or sizes.shape[1] < 2:
        return _untested(f"F2/{init}", "silhouette and another objective, with size minimised")
    measure = f"From the {init} start, the mean size of the best-scoring subset"
    return _silhouette_is_lowest(f"F2/{init}", sizes, train_fraction, measure, ".1f")


def silhouette_is_weak(correlations: pd.DataFrame, train_fraction: float = 1) -> Claim:
    """F3, from repeats × objectives."""
    pair = correlations.reindex(columns=["silhouette", "pca_loss"]).dropna()
    if pair.empty:
        return _untested("F3", "silhouette and PCA loss, on random subsets that differ")
    measure = "On random subsets, the rank correlation of a better score with test accuracy"
    return _silhouette_is_lowest("F3", pair, train_fraction, measure, ".2f")


def pca_keeps_up(
    limit: int, accuracies: pd.DataFrame, train_fraction: float = 1, margin: float = MARGIN
) -> Claim:
    """F4, from repeats × objectives."""
    pair = 100 * accuracies.reindex(columns=["pca_loss", "accuracy"]).dropna()
    if pair.empty:
        return _untested(
            f"F4/{limit}", "PCA loss and accuracy, size minimised, from the fixed start"
        )
    gap = corrected_interval(pair["pca_loss"] - pair["accuracy"], train_fraction)
    ours, theirs = pair.mean()
    evidence = (
        f"With at most {limit} features, PCA loss reaches {ours:.1f}% and supervised search "
        f"{theirs:.1f}%: {in_words(gap, margin, spec='+.1f')}, where up to {margin:g} behind "
        f"counts as matching{_shortage(gap.known, pair)}"
    )
    return _claim(f"F4/{limit}", non_inferiority(gap, margin), evidence, gap)


def start_matters(
    objective: str, size: str, volumes: pd.DataFrame, train_fraction: float = 1
) -> Claim:
    """F5, from repeats × starts."""
    measure = f"For {label(objective, size)}, the hypervolume"
    return _differ(f"F5/{objective}/{size}", volumes, train_fraction, measure, "starts", ".3f")


def _differ(
    name: str, scores: pd.DataFrame, train_fraction: float, measure: str, kind: str, spec: str
) -> Claim:
    """Friedman's test that the columns differ; the effect is the gap from lowest to highest."""
    if scores.shape[1] < 2:
        return _untested(name, f"two {kind} or more")
    means = scores.mean().sort_values(kind="stable")
    lowest, highest = means.index[[0, -1]]
    # The widest of all pairs' gaps was picked, so the interval allows for all of them.
    pairs = math.comb(scores.shape[1], 2)
    gap = corrected_interval(scores[highest] - scores[lowest], train_fraction, pairs)
    p = friedman(scores)
    unanimous = pd.DataFrame([range(scores.shape[1])] * len(scores))
    evidence = (
        f"{measure} runs from {means[lowest]:{spec}} ({lowest}) to {means[highest]:{spec}} "
        f"({highest}): {in_words(gap, 0, '', '+' + spec, _GAP)}; {describe_friedman(p, gap)}"
    ) + _shortage(friedman(unanimous) < ALPHA, scores)
    differ = p < ALPHA if train_fraction == 1 else gap.low > 0
    return _claim(name, "supported" if differ else "inconclusive", evidence, gap)


def _silhouette_is_lowest(
    name: str, scores: pd.DataFrame, train_fraction: float, measure: str, spec: str
) -> Claim:
    """Wilcoxon's tests against each other column; the effect is the gap to the lowest of them."""
    tests = wilcoxon_against(scores, "silhouette")
    gaps = {
        other: corrected_interval(scores[other] - scores["silhouette"], train_fraction, len(tests))
        for other in tests.index
    }
    verdict: Verdict = "inconclusive"
    if train_fraction < 1:
        each = {superiority(gap) for gap in gaps.values()}
        holds, fails = each == {"supported"}, "contradicted" in each
    else:
        # Support needs every test, but any one can contradict, so only that needs Holm's method.
        holds = ((tests["p"] < ALPHA) & (tests["wins"] > tests["losses"])).all()
        fails = ((tests["p_holm"] < ALPHA) & (tests["wins"] < tests["losses"])).any()
    if holds or fails:
        verdict = "supported" if holds else "contradicted"
    gap = gaps[tests["difference"].idxmin()]
    mean = {name: f"{value:{spec}}".replace("-", "−") for name, value in scores.mean().items()}
    others = " and ".join(
        f"{mean[other]} for {label(other)} (Wilcoxon {describe_p(p)})"
        for other, p in tests["p"].items()
    )
    evidence = (
        f"{measure} is {mean['silhouette']} for silhouette, against {others}: "
        f"{'at least ' if len(tests) > 1 else ''}{in_words(gap, 0, '', '+' + spec, _GAP)}"
    ) + _shortage(wilcoxon_can_reject(len(scores)), scores)
    return _claim(name, verdict, evidence, gap)


def _shortage(is_enough: bool, repeats: pd.DataFrame) -> str:
    count = "1 repeat is" if len(repeats) == 1 else f"{len(repeats)} repeats are"
    return "" if is_enough else f"; {count} too few to decide"


def _claim(name: str, verdict: Verdict, evidence: str, effect: Interval) -> Claim:
    claim = CLAIMS[name.split("/")[0]]
    # We had to choose the benchmark's settings, so a contradiction may be ours and not the paper's.
    start = f"{NOT_REPRODUCED.capitalize()}. " if verdict == "contradicted" else ""
    return Claim("select", name, claim, verdict, f"{start}{evidence}.", *astuple(effect))


def _untested(name: str, needs: str) -> Claim:
    return _claim(
        name, "inconclusive", f"This run cannot tell: it needs {needs}", Interval(math.nan)
    )
