"""The paper's three claims, judged on our runs, and again under other choices than ours."""

from dataclasses import replace
from functools import partial

import pandas as pd

from evoprep.core.seeds import derive_seed
from evoprep.experiment.contrast import INDEPENDENT, POINTS, Contrast, Splits
from evoprep.experiment.findings import Finding, claims_table, robustness_table
from evoprep.studies.added import Standing, with_added
from evoprep.studies.project.plan import (
    ELLIPSES,
    MAIN,
    RIPLEYS,
    SWAPPED,
    Config,
    added_fitnesses,
)
from evoprep.studies.project.scores import BAYES, BAYES_SWAPPED, TITLES, by_dataset, lead
from evoprep.studies.tidy import Frames

_SEPARABLE = 0.999
_STATEMENTS = {
    "P1": "Both ellipses become linearly separable.",
    "P2": "On Ripley's data the projection matches strong methods.",
    "P3": "On Pima three dimensions do as well as eight.",
}
# These are the counterparts of the three methods that the paper compares with.
_RIVALS = {
    "linear_svm": "a linear SVM",
    "logistic": "logistic regression",
    "mlp": "a multilayer perceptron",
}


def judge(frames: Frames, config: Config, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return ``claims.csv`` and ``robustness.csv``."""
    runs, margin = by_dataset(frames, config), POINTS * config["margin"]
    ripley = next((runs[name] for name in RIPLEYS if name in runs), {})
    p1 = partial(on_ellipses, frames["runs"])
    p2 = partial(on_ripley, ripley, derive_seed(seed, "P2"), margin=margin)
    p3 = partial(on_pima, runs.get("pima", {}), config["train_fraction"], margin=margin)
    variations = [
        ("the worst run, not the median", {"P1": p1(summary="min")}),
        ("on test rows", {"P1": p1(rows="test")}),
        ("allowing for shared rows", {"P3": p3(shared=True)}),
    ]
    for rival, title in _RIVALS.items():
        # P3 itself is judged against logistic regression.
        on_both = {} if rival == "logistic" else {"P3": p3(rival=rival)}
        variations.append((f"against {title}", {"P2": p2(rival=rival), **on_both}))
    variations.append(("Ripley's larger file trains", {"P2": p2(SWAPPED, BAYES_SWAPPED)}))
    for other in margin / 2, margin * 2:
        findings = {"P2": p2(margin=other), "P3": p3(margin=other)}
        variations.append((f"a margin of {other:g}", findings))
    claims = claims_table("project", _STATEMENTS, {"P1": p1(), "P2": p2(), "P3": p3()})
    claims = with_added(claims, "project", standings(runs, config, seed))
    return claims, robustness_table(variations)


def standings(by_dataset: dict[str, Frames], config: Config, seed: int) -> list[Standing]:
    """Set each of the user's fitnesses against the paper's, run by run, on each data set."""
    return [
        Standing(
            name,
            dataset,
            {"the perceptron": lead(runs[name], runs[MAIN], derive_seed(seed, "gain", name))},
            unit="run",
            rivals="the paper's fitness",
        )
        for name in added_fitnesses(config)
        for dataset, runs in by_dataset.items()
    ]


def on_ellipses(runs: pd.DataFrame, summary: str = "median", rows: str = "train") -> Finding:
    """Judge P1. It is never contradicted, since a search can miss a projection that exists."""
    if missing := [name for name in ELLIPSES if name not in set(runs["dataset"])]:
        return Finding.not_run(" and ".join(f"the data set {name!r}" for name in missing))
    accuracies = runs.groupby("dataset")[["train_accuracy", "test_accuracy"]].agg(summary)
    train, test = accuracies.loc[list(ELLIPSES)].to_numpy().T
    evidence = (
        f"The median run classifies {train[0]:.2%} of the ellipse's training rows and "
        f"{train[1]:.2%} of the rotated one's, where {_SEPARABLE:.1%} is asked; "
        f"on test rows the medians are {test[0]:.2%} and {test[1]:.2%}"
    )
    lower = (train if rows == "train" else test).min()
    effect = Contrast([lower], scale=POINTS)
    return Finding("supported" if lower >= _SEPARABLE else "inconclusive", evidence, effect)


def on_ripley(
    runs: Frames, seed: int, variant: str = MAIN, rival: str = BAYES, *, margin: float
) -> Finding:
    """Judge P2 by which test rows our runs and the rival get right."""
    if variant not in runs or rival not in runs:
        return Finding.not_run("Ripley's data")
    ours, theirs = runs[variant], runs[rival]
    evidence = (
        f"On {TITLES[ours['dataset'].iloc[0]]}, the mean test accuracy is "
        f"{ours['test_accuracy'].mean():.1%} against the Bayes rule's "
        f"{theirs['test_accuracy'].mean():.1%}"
    )
    return _matching(evidence, lead(ours, theirs, seed, margin=margin), "runs")


def on_pima(
    runs: Frames,
    train_fraction: float,
    margin: float,
    rival: str = "logistic",
    shared: bool = False,
) -> Finding:
    """Judge P3 split by split. With ``shared``, the interval allows for shared rows."""
    if MAIN not in runs:
        return Finding.not_run("the data set 'pima'")
    if rival not in runs:
        return Finding.not_run(f"the baseline {rival!r}")
    ours, theirs = runs[MAIN], runs[rival]
    if (ours["n_components"] != 3).any():
        return Finding.not_run("a projection of Pima with n_components of 3")
    evidence = (
        f"The mean test accuracy is {ours['test_accuracy'].mean():.1%} against "
        f"{theirs['test_accuracy'].mean():.1%} for logistic regression on all eight features"
    )
    corrected = lead(ours, theirs, over=Splits(train_fraction), margin=margin)
    plain = lead(ours, theirs, over=INDEPENDENT, margin=margin)
    elsewhere = (
        "The splits share rows. Corrected for that, as for new patients, the difference is "
        f"{corrected.interval.describe('+.1f', 'points')}, which is {corrected.non_inferiority}."
    )
    finding = _matching(evidence, corrected if shared else plain, "splits")
    return replace(finding, elsewhere=elsewhere) if finding.interval.known else finding


def _matching(evidence: str, gap: Contrast, units: str) -> Finding:
    too_few = "" if gap.interval.known else f"; too few {units}"
    words = gap.matching_words(spec="+.1f")
    return Finding(gap.non_inferiority, f"{evidence}: {words}{too_few}", gap)
