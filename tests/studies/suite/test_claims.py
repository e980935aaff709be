import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evoprep.stats.verdicts import claims_table
from evoprep.studies.suite import claims, origins
from evoprep.studies.suite.beside import side_by_side
from evoprep.studies.suite.effects import lead
from evoprep.studies.suite.plan import OBJECTIVES
from evoprep.studies.suite.robustness import variations
from evoprep.studies.suite.rules import Setting
from tests.studies.suite.simulated import TABLES, grid, results, scores

SIX = dict.fromkeys(claims.SEVEN[1:], 3)
LOW = {"manhattan": -3}


@pytest.mark.parametrize(
    ("rule", "arguments", "gains", "verdict"),
    [
        (claims.scaling_matters, [], LOW, "supported"),
        (claims.scaling_matters, [], {"power": 9}, "negligible"),  # not one of the paper's
        (claims.is_best, ["minmax"], {"minmax": 3}, "supported"),
        (claims.is_best, ["minmax"], {"minmax": 3, "vector": 6}, "contradicted"),
        (claims.is_best, ["minmax"], LOW, "inconclusive"),
        (claims.is_best, ["minmax"], {}, "negligible"),
        (claims.is_worst, ["manhattan"], LOW, "supported"),
        (claims.is_worst, ["manhattan"], LOW | {"vector": -6}, "contradicted"),
        (claims.is_worst, ["manhattan"], LOW | {"vector": -3}, "inconclusive"),
        (claims.is_worst, ["manhattan"], {}, "negligible"),
        (claims.standardizing_helps, [], SIX, "supported"),
        (claims.standardizing_helps, [], {"original": 3}, "contradicted"),
        (claims.standardizing_helps, [], {"original": -0.5}, "negligible"),
        (claims.standardizing_helps, [], {"original": np.resize([-9, 9], 30)}, "inconclusive"),
        (claims.keeps_up, ["vector", "original", 2, ""], {"vector": -1.5}, "supported"),
        (claims.keeps_up, ["vector", "original", 2, ""], {"vector": -2.5}, "contradicted"),
    ],
)
def test_planted_effects_get_their_verdicts(rule, arguments, gains, verdict):
    assert rule(grid(gains)[claims.SEVEN], *arguments).verdict == verdict


def test_silhouette_must_be_below_both_other_objectives():
    def verdict(**gains):
        return claims.silhouette_is_small(grid(gains, OBJECTIVES)).verdict

    assert verdict(accuracy=2, pca_loss=5) == "supported"
    assert verdict(pca_loss=5) == "inconclusive"
    assert verdict(accuracy=-2, pca_loss=5) == "contradicted"


def test_the_table_is_the_unit():
    points = grid({"zscore": 1}, between=2)
    means = points.groupby("dataset").mean()
    expected = stats.ttest_rel(means["zscore"], means["original"]).confidence_interval(1 - 0.05 / 6)
    interval = lead(points, "zscore", "original", 6).interval
    assert (interval.low, interval.high) == pytest.approx(expected)


def test_noisier_runs_are_less_stable_but_no_larger_spread():
    quiet, noisy = (grid({}, between=0, noise=sd, repeats=40)[claims.SEVEN] for sd in (0.1, 4))
    assert claims.runs_steady(quiet.assign(original=noisy["original"] * 2)).verdict == "supported"
    assert (
        claims.effect_fades(pd.concat({"I": noisy, "III": quiet}, axis=1)).verdict == "negligible"
    )
    apart = grid({}, between=3, noise=4, repeats=40)[claims.SEVEN]
    assert (claims.true_spread(apart) ** 2).mean() == pytest.approx(9, rel=0.2)
    assert claims.effect_fades(pd.concat({"I": apart, "III": quiet}, axis=1)).verdict == "supported"


def test_the_share_of_noise_is_that_of_an_analysis_of_variance():
    points = grid({}, between=1, noise=2)
    by_table = (points["zscore"] - points["original"]).groupby("dataset")
    f = stats.f_oneway(*(values for _, values in by_table)).statistic
    assert lead(points, "zscore", "original").noise_share() == pytest.approx(1 / f)


@pytest.mark.parametrize(
    ("gains", "rule", "close", "harmful"),
    [
        ({"a": 4, "b": 3.7, "c": -3}, "Use Z-score", ["b"], ["c"]),
        ({"a": -2, "b": -5, "c": -5}, "Do nothing: every method costs accuracy", [], [*"abc"]),
        ({"a": 0.4, "b": -5, "c": -5}, "No method gains a point", [], [*"bc"]),
        ({"a": np.resize([-8, 10], 30)}, "There is no rule", [*"bc"], []),
    ],
)
def test_rules_of_thumb(gains, rule, close, harmful):
    names = dict(zip("abc", ["zscore", "minmax", "power"], strict=True))
    setting = Setting("", grid(gains, ["all", *names]).rename(columns=names), "all")
    assert setting.rule == rule
    assert setting.close_to_leader == [names[each] for each in close]
    assert setting.harmful == [names[each] for each in harmful]


def test_an_effect_is_traced_to_its_trait():
    study = results(scores(grid({"original": -np.arange(30) / 3}), "scaling", "svm"))
    effects, traits = origins.traced_effects(study, "scaling"), origins.traits(study, "scaling")
    found = origins.correlations(effects, traits).query("clear")
    assert found[["effect", "trait"]].to_numpy().tolist() == [["Z-score − Original", "scale_ratio"]]
    halves = [found[half].item().estimate for half in ("lower", "upper")]
    assert halves == pytest.approx([7 / 3, 22 / 3], abs=0.3)


def test_a_failed_fit_takes_its_split_from_all_and_a_size_needs_more_columns():
    tidy = scores(grid({}), "scaling", "svm")
    study = results(tidy[1:], scores(grid({}, OBJECTIVES), "selection", "none", "forest/20"))
    assert study.scaling("svm").index.tolist() == grid({}).index.tolist()[1:]
    assert study.selection(20).index.unique("dataset").tolist() == TABLES[20:]


def test_groups_and_variations_are_judged_apart():
    loss = np.select([np.arange(30) < 5, np.arange(30) < 20], [-12, 0], 5)
    study = results(
        scores(grid({"original": loss}), "scaling", "I"),
        scores(grid({"original": 4}), "scaling", "I", "accuracy_heuristiclab"),
    )
    ours = claims_table(claims.as_claim(*row) for row in claims.findings(study).items())
    varied = {name: {c.id: c.verdict for c in each} for name, each in variations(study)}
    assert varied["without the papers' tables"]["S5/I"] == "negligible"
    assert varied["HeuristicLab's thresholds"]["S5/I"] == "contradicted"

    papers = ours.query("id == 'S5/I'").assign(study="scale", verdict="inconclusive")
    assert side_by_side(papers) == []
    shown = side_by_side(pd.concat([papers, ours]))[0].frame.set_index("Case")
    verdicts = shown.loc["S5/I", ["Paper's study", "Suite", "More classes"]]
    assert verdicts.tolist() == ["inconclusive", "supported", "contradicted"]
    assert shown.loc["P3", "Suite"] == "inconclusive"
