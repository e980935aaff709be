"""What puts the result in context: why scaling matters to GP, yardsticks, and a modern GP."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evoprep.compare.baselines import TITLES
from evoprep.estimators.classifier.paper import CONSTANT_RANGE
from evoprep.estimators.scalings import METHODS, fit_scaling
from evoprep.report.blocks import Block, Bullets, Figure, Heading, Paragraph, Table
from evoprep.stats.intervals import paired_interval
from evoprep.stats.significance import describe_friedman, friedman
from evoprep.stats.verdicts import in_words
from evoprep.studies.scale import figures
from evoprep.studies.scale.claims import ByRepeat
from evoprep.studies.scale.published import dataset_name
from evoprep.studies.scale.results import Results
from evoprep.studies.scale.scores import (
    LABELS,
    NEGLIGIBLE_POINTS,
    gains,
    mean_by,
    pairwise_leads,
    points_by_repeat,
)


def feature_ranges(results: Results) -> pd.DataFrame:
    """Return the range of every feature that varies, under each method."""
    frames = []
    for features, _ in results.data.values():
        X = features.to_numpy(float)
        for method in results.config["methods"]:
            spans = np.ptp(fit_scaling(X, method).apply(X), axis=0)
            frames.append(pd.DataFrame({"method": method, "range": spans[spans > 0]}))
    return pd.concat(frames, ignore_index=True)


def mechanism(results: Results) -> Iterator[Block]:
    ranges = feature_ranges(results)
    medians = ranges.groupby("method")["range"].median()
    constant = results.runs.groupby("method")["constant"].mean()
    yield Heading("Why scaling can matter to this GP")
    yield Paragraph(
        "The paper's GP must bring its output near the class codes 0 and 1, with weights that "
        f"start near 1 and constants that start within ±{CONSTANT_RANGE:g}. It has no linear "
        f"scaling to do that for it. The median feature spans from {medians.min():.2g} "
        f"({LABELS[medians.idxmin()]}) to {medians.max():.2g} ({LABELS[medians.idxmax()]}), and "
        f"the share of runs that end with a constant model goes from {constant.min():.1%} "
        f"({LABELS[constant.idxmin()]}) to {constant.max():.1%} ({LABELS[constant.idxmax()]})."
    )
    caption = (
        "The features' ranges over all tables: extremes, quartiles and median. The further a bar "
        "lies from the dotted line, the more the search must spend on finding a factor."
    )
    yield Figure("feature_ranges", caption, figures.feature_ranges(ranges, 2 * CONSTANT_RANGE))
    caption = (
        "The best training error so far (median over repeats, mean over tables); 1 is no better "
        "than a constant. Look at which methods start low, and at whether the gaps close."
    )
    yield Figure("convergence", caption, figures.convergence(results.convergence))
    caption = (
        "Runs whose final formula is constant on the training rows. The taller "
        "a bar, the more often the search found nothing."
    )
    yield Figure("constant_models", caption, figures.constant_models(results.runs))


def yardsticks(results: Results) -> Iterator[Block]:
    if results.yardsticks.empty:
        return
    scenario, runs = list(results.scenarios.items())[-1]
    method = points_by_repeat(runs).mean().idxmax()
    ours = runs[runs["method"] == method].assign(method=f"GP, {LABELS[method]}, {scenario}")
    others = results.yardsticks.assign(method=results.yardsticks["model"].replace(TITLES))
    both = pd.concat([ours, others])
    table = mean_by(both, "dataset").rename(dataset_name)
    points = points_by_repeat(both)
    gaps = {name: paired_interval(points.iloc[:, 0] - points[name]) for name in points.columns[1:]}
    leads = [f"{name}: {in_words(gap, NEGLIGIBLE_POINTS)}." for name, gap in gaps.items()]
    yield Heading("Yardsticks")
    yield Paragraph(
        f"In scenario {scenario}, GP does best with {LABELS[method]}; picking it by test accuracy "
        "flatters GP a little. Against each yardstick, on the same splits:"
    )
    yield Bullets(leads)
    caption = "GP beside ordinary classifiers. See on which tables it gets clear of the others."
    yield Figure("yardsticks", caption, figures.yardsticks(table))
    table.loc["Mean"] = table.mean()
    frame = table.reset_index(names="Data set")
    yield Table(
        "yardsticks", "Mean test accuracy.", frame, dict.fromkeys(table, ".3f"), folded=True
    )


def second_arm(results: Results) -> Iterator[Block]:
    modern = results.modern
    if modern.empty or modern["method"].nunique() < 2:
        return
    paper = results.scenarios[results.first_scenario]
    arms = {
        "The paper's GP": paper[paper["repeat"].isin(modern["repeat"])],
        "The modern GP": modern,
    }
    before, after = (points_by_repeat(runs) for runs in arms.values())
    old, new = (ByRepeat(runs).scaling_matters().over("repeat") for runs in arms.values())
    change = paired_interval((after - before).mean(axis=1))
    yield Heading("Does scaling still matter to a GP with linear scaling and tuned constants?")
    yield Paragraph(
        "We ran the modern preset with its own standardization off, at the budget of scenario "
        f"{results.first_scenario}, on the first {len(after)} splits. By the rule of S1, that "
        f"scaling changes its accuracy is {new.verdict}. {new.sentence} For the paper's GP on the "
        f"same splits, the widest gap is {in_words(old.interval, NEGLIGIBLE_POINTS)}. Over all "
        f"methods, the modern GP differs from the paper's by {in_words(change, NEGLIGIBLE_POINTS)}."
    )
    linear = modern[[not METHODS[method].squared for method in modern["method"]]]
    if 1 < linear["method"].nunique() < modern["method"].nunique():
        points = points_by_repeat(linear)
        widest = max(pairwise_leads(points).values(), key=lambda lead: lead.estimate)
        yield Paragraph(
            "Squaring changes a column's shape and not only its unit, so it may matter to any "
            "learner. Among the linear methods alone, the widest gap is "
            f"{in_words(widest, NEGLIGIBLE_POINTS)}; {describe_friedman(friedman(points), widest)}."
        )
    if gains(modern):
        caption = "Each method's gain over Original in both arms. Compare the distances from zero."
        yield Figure("second_arm", caption, figures.effects(arms))
    means = pd.DataFrame(dict(zip(arms, (before.mean(), after.mean()), strict=True)))
    frame = means.rename(LABELS).reset_index(names="Method")
    caption = "Mean test accuracy of both arms, in percent."
    yield Table("second_arm", caption, frame, dict.fromkeys(arms, ".2f"), folded=True)
