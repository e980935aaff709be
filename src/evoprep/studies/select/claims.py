"""The paper's five claims, judged on the synthetic benchmark and paired by repeat.

The splits of a real table share rows, which rank tests cannot allow for. There, and only there,
corrected intervals decide.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import pandas as pd

from evoprep.core.names import count
from evoprep.experiment.contrast import (
    INDEPENDENT,
    POINTS,
    AllPairs,
    Contrast,
    Splits,
    all_of,
    gains,
)
from evoprep.experiment.findings import Finding, Findings, claims_table, robustness_table
from evoprep.report.tables import number
from evoprep.stats.intervals import ALPHA
from evoprep.stats.significance import describe_p, friedman, wilcoxon_against, wilcoxon_can_reject
from evoprep.studies.added import Standing, with_added
from evoprep.studies.select.plan import PAPER, SYNTHETIC, Settings, describe_point
from evoprep.studies.select.scores import (
    at_sizes,
    by_dataset,
    label,
    main_start,
    papers_alone,
    repeats_of,
)
from evoprep.studies.statements import STATEMENTS
from evoprep.studies.tidy import Frames, rows_where

MARGIN = 2.0  # A difference of fewer points of accuracy than this does not matter.
NOT_REPRODUCED = "not reproduced on our benchmark"

Variations = Iterator[tuple[str, Findings]]

_GAP = ("gap", "reversal")
_MINIMISED = "size minimised only"
_COMPARED_BY = {"F3": {"silhouette", "pca_loss"}, "F4": {"accuracy", "pca_loss"}}
# Each of these settings is read by only one objective.
_READ_BY = {"components": "pca_loss", "clusters": "silhouette"}


def judge(frames: Frames, config: Settings, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return ``claims.csv`` and ``robustness.csv``."""
    claims, robustness = _judge_paper(papers_alone(frames), config)
    has_added = not frames["runs"]["objective"].isin(PAPER).all()
    added = standings(by_dataset(frames, config), config) if has_added else []
    return with_added(claims, "select", added), robustness


def standings(datasets: Mapping[str, Frames], config: Settings) -> list[Standing]:
    """Set each added objective against the paper's, by test accuracy as F4 and F1 measure it.

    That is at each compared size if size is minimised, and otherwise of the best-scoring subset.
    """
    found, is_minimised = [], "min" in config["sizes"]
    cases = [f"at {limit}" for limit in config["compare_sizes"]] if is_minimised else ["best"]
    for (name, data), case in product(datasets.items(), cases):
        runs = rows_where(data["runs"], size="min" if is_minimised else "max")
        runs = rows_where(runs, init=main_start(runs))
        points = POINTS * _by("objective", runs, case if is_minimised else "best_accuracy")
        rivals = [each for each in PAPER if each in points]
        options: dict = {"over": repeats_of(name, config), "comparisons": len(rivals)}
        for added in points.columns.drop(rivals):
            leads = {
                label(each): Contrast(points[added], points[each], **options) for each in rivals
            }
            lacking = Finding.not_run(
                "one of the paper's objectives, and fronts that reach this size"
            )
            where = f"{name}/{case.removeprefix('at ')}"
            found.append(Standing(added, where, leads, "repeat", "the paper's objectives", lacking))
    return found


def _judge_paper(frames: Frames, config: Settings) -> tuple[pd.DataFrame, pd.DataFrame]:
    runs = {name: data["runs"] for name, data in by_dataset(frames, config).items()}
    if SYNTHETIC not in runs:
        needed = "the synthetic benchmark" if runs else "one of the paper's objectives"
        missing = {f"F{n}": Finding.not_run(needed) for n in range(1, 6)}
        return claims_table("select", STATEMENTS, missing), robustness_table([])
    real = {
        name: judge_runs(each, config["compare_sizes"], repeats_of(name, config))
        for name, each in runs.items()
    }
    ours = real.pop(SYNTHETIC)
    variations = [
        *_at_sweeps(runs[SYNTHETIC], frames.get("sensitivity"), config),
        *_by_other_rules(runs[SYNTHETIC], config["compare_sizes"]),
        *(
            (f"on {dataset.capitalize()}", {name: found[name] for name in found if name in ours})
            for dataset, found in real.items()
        ),
    ]
    reported = {name: _reported(name, found, real) for name, found in ours.items()}
    return claims_table("select", STATEMENTS, reported), robustness_table(variations)


def _reported(name: str, found: Finding, real: Mapping[str, Findings]) -> Finding:
    """Add what the real tables say of a claim."""
    if found.verdict == "contradicted":
        # We chose the benchmark's settings, so a contradiction may be ours and not the paper's.
        found = replace(found, evidence=f"{NOT_REPRODUCED.capitalize()}. {found.evidence}")
    spec = {"F3": "+.2f", "F5": "+.3f"}.get(name[:2], "+.1f")
    others = "; ".join(
        f"on {dataset.capitalize()} {each[name].interval.describe(spec)}, {each[name].verdict}"
        for dataset, each in real.items()
        if name in each and each[name].contrast
    )
    if others:
        return replace(found, elsewhere=f"Real tables, allowing for shared rows: {others}.")
    lacking = "they lack the runs for this case; select.real.inits adds starts"
    return replace(found, elsewhere=f"Real tables: {lacking if real else 'none was run'}.")


def judge_runs(runs: pd.DataFrame, limits: Sequence[int], over: Splits = INDEPENDENT) -> Findings:
    """Judge the claims on the ``runs`` that ``by_dataset`` gives for one data set."""
    findings, starts = {}, runs["init"].unique()
    for init in starts:
        accuracies = _by_formulation(rows_where(runs, init=init))
        findings[f"F1/{init}"] = formulation_matters(init, accuracies, over)
    for init in starts:
        sizes = _by("objective", rows_where(runs, size="min", init=init), "best_size")
        findings[f"F2/{init}"] = silhouette_is_small(init, sizes, over)
    proxies = _by("objective", runs.drop_duplicates(["objective", "repeat"]), "proxy_correlation")
    findings["F3"] = silhouette_is_weak(proxies, over)
    for limit in limits:
        findings[f"F4/{limit}"] = pca_keeps_up(limit, _at_size(runs, limit), over)
    for (objective, size), each in runs.groupby(["objective", "size"], sort=False):
        volumes = _by("init", each, "hypervolume")
        findings[f"F5/{objective}/{size}"] = start_matters(label(objective, size), volumes, over)
    return findings


def _by(columns: str, runs: pd.DataFrame, values: str) -> pd.DataFrame:
    return runs.pivot(index="repeat", columns=columns, values=values)


def _by_formulation(runs: pd.DataFrame, values: str = "best_accuracy") -> pd.DataFrame:
    """Return repeats × formulations, each named with the mean size of its best-scoring subset."""
    sizes = runs.groupby(["objective", "size"])["best_size"].transform("mean")
    keys = zip(runs["objective"], runs["size"], sizes, strict=True)
    names = [f"{label(objective, size)}; {mean:.1f} features" for objective, size, mean in keys]
    return _by("name", runs.assign(name=names), values)


def _at_size(runs: pd.DataFrame, limit: int) -> pd.DataFrame:
    return _by("objective", rows_where(runs, size="min", init="fixed"), f"at {limit}")


def formulation_matters(init: str, accuracies: pd.DataFrame, over: Splits = INDEPENDENT) -> Finding:
    """Judge F1 from repeats × formulations."""
    measure = f"From the {init} start, the test accuracy (%) of the best-scoring subset"
    return _differ(POINTS * accuracies, over, MARGIN, measure, "formulations")


def silhouette_is_small(init: str, sizes: pd.DataFrame, over: Splits = INDEPENDENT) -> Finding:
    """Judge F2 from repeats × objectives."""
    if "silhouette" not in sizes or sizes.shape[1] < 2:
        return Finding.not_run("silhouette and another objective, with size minimised")
    measure = f"From the {init} start, the mean size of the best-scoring subset"
    return _silhouette_is_lowest(sizes, over, measure, ".1f")


def silhouette_is_weak(correlations: pd.DataFrame, over: Splits = INDEPENDENT) -> Finding:
    """Judge F3 from repeats × objectives."""
    if _COMPARED_BY["F3"] - set(correlations):
        return Finding.not_run("silhouette and PCA loss")
    pair = correlations[["silhouette", "pca_loss"]].dropna()
    if pair.empty:
        return Finding("inconclusive", "The random subsets do not differ, so they cannot be ranked")
    measure = "On random subsets, the rank correlation of a better score with test accuracy"
    return _silhouette_is_lowest(pair, over, measure, ".2f")


def pca_keeps_up(
    limit: int, accuracies: pd.DataFrame, over: Splits = INDEPENDENT, margin: float = MARGIN
) -> Finding:
    """Judge F4 from repeats × objectives."""
    if _COMPARED_BY["F4"] - set(accuracies):
        return Finding.not_run("PCA loss and accuracy, size minimised, from the fixed start")
    ours, theirs = POINTS * accuracies["pca_loss"], POINTS * accuracies["accuracy"]
    gap = Contrast(ours, theirs, over=over, margin=margin)
    evidence = (
        f"With at most {limit} features, PCA loss reaches {ours.mean():.1f}% and supervised "
        f"search {theirs.mean():.1f}%: {gap.matching_words(spec='+.1f')}"
    )
    return Finding(gap.non_inferiority, evidence + _shortage(gap, gap.interval.known), gap)


def start_matters(
    formulation: str, volumes: pd.DataFrame, over: Splits = INDEPENDENT, margin: float = 0
) -> Finding:
    """Judge F5 from repeats × starts. Hypervolume is not in points, and so has no margin."""
    return _differ(volumes, over, margin, f"For {formulation}, the hypervolume", "starts")


def _differ(scores: pd.DataFrame, over: Splits, margin: float, measure: str, kind: str) -> Finding:
    """Judge that the columns differ. The effect is the gap from the lowest to the highest."""
    if scores.shape[1] < 2:
        return Finding.not_run(f"two {kind} or more")
    pairs, means = AllPairs(scores, over=over, margin=margin), scores.mean()
    highest, lowest = pairs.widest()
    gap, verdict = pairs.pairs[highest, lowest], pairs.verdict(by_ranks=True)
    unit, spec = ("points", ".1f") if margin else ("", ".3f")
    evidence = (
        f"{measure} runs from {means[lowest]:{spec}} ({lowest}) to {means[highest]:{spec}} "
        f"({highest}): {gap.words(unit, '+' + spec, _GAP)}"
    )
    if verdict == "negligible":
        return Finding(verdict, evidence, gap)
    if over != INDEPENDENT:
        return Finding("supported" if gap.interval.low > 0 else "inconclusive", evidence, gap)
    unanimous = pd.DataFrame([range(scores.shape[1])] * len(scores))
    evidence += f"; {pairs.friedman_words()}{_shortage(gap, friedman(unanimous) < ALPHA)}"
    return Finding(verdict, evidence, gap)


def _silhouette_is_lowest(scores: pd.DataFrame, over: Splits, measure: str, spec: str) -> Finding:
    """Test each other column by Wilcoxon's test. The effect is the gap to the lowest of them."""
    tests, gaps = wilcoxon_against(scores, "silhouette"), gains(scores, "silhouette", over=over)
    if over != INDEPENDENT:
        verdict = all_of(gap.superiority for gap in gaps.values())
    # Support needs every test, but any one can contradict, so only that needs Holm's method.
    elif ((tests["p_holm"] < ALPHA) & (tests["wins"] < tests["losses"])).any():
        verdict = "contradicted"
    elif ((tests["p"] < ALPHA) & (tests["wins"] > tests["losses"])).all():
        verdict = "supported"
    else:
        verdict = "inconclusive"
    gap = gaps[tests["difference"].idxmin()]
    means = {name: number(value, spec) for name, value in scores.mean().items()}
    others = " and ".join(
        f"{means[other]} for {label(other)} (Wilcoxon {describe_p(p)})"
        for other, p in tests["p"].items()
    )
    evidence = (
        f"{measure} is {means['silhouette']} for silhouette, against {others}: "
        f"{'at least ' if len(tests) > 1 else ''}{gap.words('', '+' + spec, _GAP)}"
    )
    return Finding(verdict, evidence + _shortage(gap, wilcoxon_can_reject(len(scores))), gap)


def _shortage(gap: Contrast, is_enough: bool) -> str:
    repeats = count(gap.n_units, "repeat is", "repeats are")
    return "" if is_enough else f"; {repeats} too few to decide"


def _by_other_rules(runs: pd.DataFrame, limits: Sequence[int]) -> Variations:
    for margin in MARGIN / 2, MARGIN * 2:
        found = {f"F4/{k}": pca_keeps_up(k, _at_size(runs, k), margin=margin) for k in limits}
        yield f"a margin of {margin:g}", found
    for init, each in runs.groupby("init", sort=False):
        for name, accuracies in {
            "the mean of a front's subsets": _by_formulation(each, "front_accuracy"),
            _MINIMISED: _by_formulation(rows_where(each, size="min")),
        }.items():
            yield name, {f"F1/{init}": formulation_matters(str(init), accuracies)}
    for (objective, size), each in runs.groupby(["objective", "size"], sort=False):
        points = POINTS * _by("init", each, "best_accuracy")
        finding = start_matters(label(objective, size), points, margin=MARGIN)
        yield "test accuracy in place of hypervolume", {f"F5/{objective}/{size}": finding}


def _at_sweeps(main: pd.DataFrame, swept: pd.DataFrame | None, config: Settings) -> Variations:
    if swept is None or "min" not in config["sizes"]:
        return
    defaults = {**config["search"], **config["scoring"], **config["synthetic"]}
    swept = swept[swept["init"].isin(config["inits"]) & swept["objective"].isin(main["objective"])]
    for sweep in config["sensitivity"]:
        for point in sweep["points"]:
            rows = rows_where(swept, sweep=sweep["name"], point=describe_point(point))
            changes = {key: value for key, value in point.items() if value != defaults[key]}
            if changes and not rows.empty:
                yield from _at_point(main, rows, changes, config["compare_sizes"])


def _at_point(
    main: pd.DataFrame, rows: pd.DataFrame, changes: Settings, limits: Sequence[int]
) -> Variations:
    """Judge the claims that a sweep's point bears on, and for which it has the runs."""
    keys, objectives = ["objective", "init", "repeat"], set(main["objective"])
    swept = rows.drop_duplicates(keys).join(at_sizes(rows, keys), on=keys).assign(size="min")
    rerun = set(swept["objective"])
    # An objective that reads none of the changed settings would only repeat its main runs.
    affected = {name for name in objectives for key in changes if _READ_BY.get(key, name) == name}
    kept = main[~main["objective"].isin(affected | rerun) & main["init"].isin(swept["init"])]
    runs = pd.concat([swept, rows_where(kept, size="min")])
    for name, found in judge_runs(runs, limits).items():
        claim, *case = name.split("/")
        needed = {case[0]} if claim == "F5" else _COMPARED_BY.get(claim, objectives)
        if needed & rerun and needed <= set(runs["objective"]):
            variation = describe_point(changes) + (f", {_MINIMISED}" if claim == "F1" else "")
            yield variation, {name: found}
