import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evoprep.studies.scaling_claims import cases, judge_case
from evoprep.studies.statements import SEVEN
from evoprep.studies.suite import claims, origins
from evoprep.studies.suite.claims import ByTable
from evoprep.studies.suite.plan import OBJECTIVES
from evoprep.studies.suite.rules_of_thumb import Setting, settings
from evoprep.studies.suite.scores import Grids, lead
from tests.studies.suite.simulated import CONFIG, TABLES, grid, grids, scores, tidy_files

SIX = dict.fromkeys(SEVEN[1:], 3)
LOW = {"manhattan": -3}


@pytest.mark.parametrize(
    ("case", "gains", "verdict"),
    [
        ("S1/I", LOW, "supported"),
        ("S1/I", {"power": 9}, "negligible"),  # This method is not one of the paper's.
        ("S2", {"minmax": 3}, "supported"),
        ("S2", {"minmax": 3, "vector": 6}, "contradicted"),
        ("S2", LOW, "inconclusive"),
        ("S2", {}, "negligible"),
        ("S4/I/manhattan", LOW, "supported"),
        ("S4/I/manhattan", LOW | {"vector": -6}, "contradicted"),
        ("S4/I/manhattan", LOW | {"vector": -3}, "inconclusive"),
        ("S4/I/manhattan", {}, "negligible"),
        ("S5/I", SIX, "supported"),
        ("S5/I", {"original": 3}, "contradicted"),
        ("S5/I", {"original": -0.5}, "negligible"),
        ("S5/I", {"original": np.resize([-9, 9], 30)}, "inconclusive"),
    ],
)
def test_planted_effects_get_their_verdicts(case, gains, verdict):
    assert judge_case(cases(["I"])[case], lambda *_: ByTable(grid(gains))).verdict == verdict


@pytest.mark.parametrize(("gain", "verdict"), [(-1.5, "supported"), (-2.5, "contradicted")])
def test_pca_loss_may_lie_two_points_behind(gain, verdict):
    study = grids(scores(grid({"pca_loss": gain}, OBJECTIVES), "selection", "none", "forest/5"))
    found = claims.at_sizes(study)
    assert (found["F4/5"].verdict, found["F4/10"].verdict) == (verdict, "not run")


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
    interval = lead(points, "zscore", "original", comparisons=6).interval
    assert (interval.low, interval.high) == pytest.approx(expected)


def test_noisier_runs_are_less_stable_but_no_larger_spread():
    quiet, noisy = (grid({}, between=0, noise=sd, repeats=40)[SEVEN] for sd in (0.1, 4))
    unsteady = ByTable(quiet.assign(original=noisy["original"] * 2))
    assert unsteady.runs_steady().verdict == "supported"
    assert ByTable(noisy).effect_fades(ByTable(quiet)).verdict == "negligible"
    apart = grid({}, between=3, noise=4, repeats=40)[SEVEN]
    assert (claims.true_spread(apart) ** 2).mean() == pytest.approx(9, rel=0.2)
    assert ByTable(apart).effect_fades(ByTable(quiet)).verdict == "supported"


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
    setting = Setting(grid(gains, ["all", *names]).rename(columns=names))
    assert setting.rule == rule
    assert setting.close_to_leader == [names[each] for each in close]
    assert setting.harmful == [names[each] for each in harmful]


def test_an_effect_is_traced_to_its_trait():
    study = grids(scores(grid({"original": -np.arange(30) / 3}), "scaling", "svm"))
    found = origins.correlations(origins.traced_effects(study, "scaling")).query("clear")
    assert (found["effect"].item(), found["trait"].item()) == (
        "Z-score − Original",
        "Inequality of scales",
    )
    halves = [found[half].item().estimate for half in ("lower", "upper")]
    assert halves == pytest.approx([7 / 3, 22 / 3], abs=0.3)


def test_a_failed_fit_takes_its_split_from_all_and_a_size_needs_more_columns():
    tidy = scores(grid({}), "scaling", "svm")
    study = grids(tidy[1:], scores(grid({}, OBJECTIVES), "selection", "none", "forest/20"))
    assert study.scaling("svm").index.tolist() == grid({}).index.tolist()[1:]
    assert study.selection(20).index.unique("dataset").tolist() == TABLES[20:]


def test_groups_and_variations_are_judged_apart():
    loss = np.select([np.arange(30) < 5, np.arange(30) < 20], [-12, 0], 5)
    study = tidy_files(
        scores(grid({"original": loss}), "scaling", "I"),
        scores(grid({"original": 4}), "scaling", "I", "accuracy_heuristiclab"),
    )
    main, varied = claims.judge(study, CONFIG, seed=0)
    main, varied = main.set_index("id")["verdict"], varied.set_index(["id", "variation"])["verdict"]
    assert (main["S5/I"], main["S5/I/multiclass"]) == ("supported", "contradicted")
    assert varied["S5/I", "without the papers' tables"] == "negligible"
    assert varied["S5/I", "HeuristicLab's thresholds"] == "contradicted"
    assert set(main[["S3/II", "S6", "F2/fixed", "F3", "P3"]]) == {"not run"}


def failing(tidy, method, config=CONFIG):
    """Return the grids, and the findings, of scores in which every fit of one method failed."""
    failed = tidy["method"] == method
    frames = tidy_files(tidy[~failed]) | {"failures": tidy[failed].assign(error="It overflowed.")}
    study = Grids.of(frames, config)
    return study, claims.findings(study)


@pytest.mark.parametrize(
    ("tidy", "method", "case"),
    [
        (scores(grid({}), "scaling", "I"), "minmax", "S2"),
        (scores(grid(SIX), "scaling", "I"), "vector", "S5/I/multiclass"),
        (scores(grid({}), "scaling", "svm"), "original", "S5/svm"),
        (scores(grid({}, OBJECTIVES), "selection", "none", "best_size"), "pca_loss", "F2/fixed"),
        (scores(grid({}, ["proxies"]), "selection", "none", "silhouette"), "proxies", "F3"),
        (scores(grid({}, OBJECTIVES), "selection", "none", "forest/5"), "accuracy", "F4/5"),
        (scores(grid({}, ["all", "gp_3"]), "projection", "logistic"), "gp_3", "P3"),
    ],
)
def test_a_method_that_always_fails_leaves_its_claims_inconclusive(tidy, method, case):
    _, found = failing(tidy, method)
    assert found[case].verdict == "inconclusive"
    assert found[case].sentence.endswith(": It overflowed.")
    assert f"fits failed, such as {method} on t" in found[case].sentence


def test_failures_do_not_hide_that_a_claim_was_not_asked_for():
    config = CONFIG | {
        "scaling": CONFIG["scaling"] | {"scenarios": CONFIG["scaling"]["scenarios"][:1]},
        "projection": CONFIG["projection"] | {"dimensions": [2]},
        "selection": CONFIG["selection"] | {"sizes": [50]},  # No table is that wide.
    }
    tidy = pd.concat(
        scores(grid({}), *keys)
        for keys in [("scaling", "I"), ("projection", "logistic"), ("selection", "none")]
    )
    _, found = failing(tidy, "minmax", config)
    assert {found[case].verdict for case in ("S3/II", "S6", "F4/50", "P3")} == {"not run"}


def test_without_its_control_a_setting_has_no_rule_of_thumb():
    study, _ = failing(scores(grid({}), "scaling", "svm"), "original")
    assert settings(study) == {}


def test_an_effect_has_its_median_and_share_won_and_is_given_without_our_tunings_tables():
    gain = np.select([np.arange(30) == 0, np.arange(30) < 10], [90, 1], 0)
    frames = tidy_files(scores(grid({"original": -gain}, between=0, noise=0), "scaling", "svm"))
    main, varied = claims.judge(frames, CONFIG, seed=0)
    columns = ["effect", "median", "won"]
    assert main.set_index("id").loc["S5/svm", columns].tolist() == pytest.approx([3.3, 0, 1 / 3])
    without = "S5/svm", "without the tables that our defaults were tuned on"
    found = varied.set_index(["id", "variation"]).loc[without, columns]
    assert found.tolist() == pytest.approx([1 / 3, 0, 1 / 3])
