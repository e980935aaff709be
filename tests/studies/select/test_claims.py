import numpy as np
import pandas as pd
import pytest

from evoprep.studies.select import claims

OBJECTIVES = ["accuracy", "silhouette", "pca_loss"]
STUDIES = 200

# Each claim's judge, its columns, and the means at which the claim is just not true.
JUDGES = {
    "F1": (lambda scores: claims.formulation_matters("fixed", scores), dict.fromkeys("abcdef", 0)),
    "F2": (
        lambda scores: claims.silhouette_is_small("fixed", scores),
        dict.fromkeys(OBJECTIVES, 0),
    ),
    "F3": (claims.silhouette_is_weak, dict.fromkeys(OBJECTIVES, 0)),
    "F4": (lambda scores: claims.pca_keeps_up(10, scores), {"accuracy": 0, "pca_loss": -0.02}),
    "F5": (lambda scores: claims.start_matters("PCA loss", scores), dict.fromkeys("abc", 0)),
}


def judged(name, seed, n_repeats=10, **shifts):
    """Judge a simulated study, in which each repeat is easier or harder for all methods alike."""
    judge, means = JUDGES[name]
    rng = np.random.default_rng(seed)
    noise = rng.normal(0, 0.01, (n_repeats, len(means))) + rng.normal(0.8, 0.05, (n_repeats, 1))
    centre = [mean + shifts.get(column, 0) for column, mean in means.items()]
    return judge(pd.DataFrame(noise + centre, columns=list(means)))


@pytest.mark.slow
@pytest.mark.parametrize("name", JUDGES)
def test_without_a_difference_about_one_study_in_twenty_finds_one(name):
    decided = sum(
        judged(name, seed).verdict in ("supported", "contradicted") for seed in range(STUDIES)
    )
    assert decided / STUDIES <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / STUDIES)


@pytest.mark.parametrize(
    ("name", "shifts", "verdict"),
    [
        ("F1", {"c": 0.04}, "supported"),
        ("F2", {"silhouette": -0.04}, "supported"),
        ("F2", {"pca_loss": -0.04, "accuracy": 0.04}, "contradicted"),
        ("F2", {"accuracy": 0.04}, "inconclusive"),
        ("F3", {"silhouette": -0.04}, "supported"),
        ("F3", {"silhouette": 0.04}, "contradicted"),
        ("F4", {"pca_loss": 0.02}, "supported"),
        ("F4", {"pca_loss": -0.02}, "contradicted"),
        ("F5", {"b": -0.04}, "supported"),
    ],
)
def test_a_planted_difference_is_found(name, shifts, verdict):
    assert sum(judged(name, seed, **shifts).verdict == verdict for seed in range(20)) >= 17


def test_the_effect_is_the_planted_gap_in_points():
    claim = judged("F4", seed=0, n_repeats=400, pca_loss=-0.05)
    gap = claim.interval
    assert gap.low < -7 < gap.high < gap.low + 0.4
    assert f"{gap.estimate:+.1f} points".replace("-", "−") in claim.evidence


def test_only_a_sure_gap_of_few_points_is_negligible():
    assert judged("F1", seed=0, n_repeats=100, c=0.01).verdict == "negligible"
    assert judged("F1", seed=0, n_repeats=100, c=0.03).verdict == "supported"
    assert judged("F5", seed=0, n_repeats=100, c=0.01).verdict == "supported"


def test_correlations_that_are_undefined_were_still_run():
    correlations = pd.DataFrame({"silhouette": [np.nan] * 3, "pca_loss": np.nan})
    assert claims.silhouette_is_weak(correlations).verdict == "inconclusive"
    assert claims.silhouette_is_weak(correlations[["silhouette"]]).verdict == "not run"


@pytest.mark.parametrize("name", JUDGES)
def test_one_repeat_is_too_few_and_the_evidence_says_so(name):
    claim = judged(name, seed=0, n_repeats=1, silhouette=-1, pca_loss=1, a=1)
    assert claim.verdict == "inconclusive"
    assert "1 repeat is too few" in claim.evidence
