from functools import partial

import pandas as pd
import pytest
from scipy import stats

from evoprep.experiment import contrast
from evoprep.stats.intervals import bootstrap_interval
from evoprep.studies.scale import claims
from evoprep.studies.scale.across_datasets import elsewhere
from evoprep.studies.scale.collect import COLUMNS
from evoprep.studies.scaling_claims import WORST, Case
from tests.stats.test_calibration import allowed_alarms
from tests.studies.scale.simulated import config_of, simulated_runs

SIX = ["vector", "manhattan", "maximum", "minmax", "peldschus", "zscore"]


def judged(*runs):
    return claims.findings(pd.concat(runs), seed=0)


def verdicts(*runs):
    return {name: claim.verdict for name, claim in judged(*runs).items()}


def test_a_world_like_the_papers_supports_every_claim():
    def scenario(name, winner, size):
        gains = {m: size * (1 if m in WORST else 3 + (m == winner)) for m in SIX}
        return simulated_runs(gains, noises={"original": 4}, scenario=name, seed=len(name))

    found = verdicts(
        scenario("I", "minmax", 3), scenario("II", "vector", 2), scenario("III", "vector", 1)
    )
    assert len(found) == 22
    assert set(found.values()) == {"supported"}


def test_the_opposite_world_contradicts_every_claim_but_the_first():
    def scenario(name, size):
        gains = {m: -size * (1 if m in WORST else 3) for m in SIX}
        return simulated_runs(gains, noises={"original": 0.5}, scenario=name, seed=len(name))

    found = verdicts(scenario("I", 1), scenario("II", 2), scenario("III", 3))
    assert {name[:2] for name, verdict in found.items() if verdict != "contradicted"} == {"S1"}


def test_significant_differences_within_the_margin_are_negligible():
    found = judged(*(simulated_runs({"zscore": 0.2}, noise=0.1, scenario=s) for s in ("I", "III")))
    assert found.pop("S3/II").verdict == "not run"
    assert {claim.verdict for claim in found.values()} == {"negligible"}
    assert "p < 0.001" in found["S1/I"].evidence


def test_being_beaten_by_any_rival_contradicts_being_best():
    claim = judged(simulated_runs({"minmax": 3, "zscore": 6}))["S2"]
    assert claim.verdict == "contradicted"
    assert "place 2 of 7" in claim.evidence
    assert "from Z-score" in claim.evidence


def test_the_effect_is_the_paired_interval_with_bonferronis_correction():
    runs = simulated_runs({"minmax": 3})
    means = 100 * runs.groupby(["method", "repeat"])["test_accuracy"].mean()
    expected = stats.ttest_rel(means["minmax"], means["original"]).confidence_interval(1 - 0.05 / 6)
    claim = judged(runs)["S2"].interval
    assert (claim.low, claim.high) == pytest.approx(tuple(expected))


def test_other_tables_are_a_second_question():
    for tables, answer in (7, "too few tables"), (8, "Min-Max is better"):
        runs = simulated_runs({"minmax": 3}, tables=tables)
        assert answer in elsewhere(Case("S2", ("I",), "minmax"), {"I": runs})


def tables(runs):
    return claims.judge({"runs": runs}, config_of(runs), seed=0)


def test_one_repeat_is_inconclusive_and_other_scenarios_are_not_run():
    found = tables(simulated_runs({"minmax": 9}, repeats=1, tables=1))[0].set_index("id")
    absent = ["S3/II", "S3/III", "S6"]
    assert set(found["verdict"][absent]) == {"not run"}
    assert set(found["verdict"].drop(absent)) == {"inconclusive"}
    assert found["evidence"].drop(absent).str.contains("too few").all()


@pytest.mark.parametrize(
    "runs",
    [
        simulated_runs(methods=["minmax"], tables=1),
        simulated_runs(methods=["zscore", "manhattan"], noise=0, tables=1),
        pd.DataFrame(columns=COLUMNS["runs"]),
    ],
)
def test_a_claim_about_methods_that_were_left_out_is_not_run(runs):
    found, _ = tables(runs)
    assert set(found["id"].str[:2]) == {f"S{number}" for number in range(1, 9)}
    assert set(found["verdict"]) == {"not run"}
    assert found["evidence"].str.contains("It needs").all()


def test_a_subset_of_methods_can_refute_best_but_not_prove_it():
    two = ["original", "minmax"]
    assert verdicts(simulated_runs({"minmax": 5}, methods=two))["S2"] == "not run"
    assert verdicts(simulated_runs({"minmax": -5}, methods=two))["S2"] == "contradicted"


def test_s8_is_judged_on_the_learning_curves_and_not_on_the_last_generation():
    runs = simulated_runs().assign(test_area=simulated_runs(dict.fromkeys(SIX, 2))["test_area"])
    found = judged(runs)
    assert (found["S5/I"].verdict, found["S8/I"].verdict) == ("negligible", "supported")
    assert found["S8/I"].interval.estimate == pytest.approx(found["S5/I"].interval.estimate + 2)


def test_an_interval_that_leaves_no_room_for_a_gain_says_so():
    claim = judged(simulated_runs(dict.fromkeys(SIX, -0.2), noise=2.5))["S5/I"]
    assert claim.interval.low < -0.5 and 0 < claim.interval.high < 0.5
    assert "rules out any gain that matters" in claim.evidence


def test_robustness_finds_the_table_and_the_thresholds_that_a_verdict_rests_on():
    runs = simulated_runs(tables=3, repeats=10, noise=1)
    standardized = runs["method"] != "original"
    runs["test_accuracy"] += 0.1 * (standardized & (runs["dataset"] == "ionosphere"))
    runs["test_accuracy_heuristiclab"] -= 0.1 * standardized
    main, rows = tables(runs)
    assert set(rows["id"]) < set(main["id"])
    found = rows[rows["id"] == "S5/I"].set_index("variation")
    assert found["verdict"].to_dict() == {
        "HeuristicLab's thresholds": "contradicted",
        "without Breast Cancer": "supported",
        "without Ionosphere": "negligible",
        "without Parkinsons": "supported",
        "allowing for shared rows": "supported",
    }
    plain, corrected = main.set_index("id").loc["S5/I"], found.loc["allowing for shared rows"]
    widening = (corrected["high"] - corrected["low"]) / (plain.high - plain.low)
    assert widening == pytest.approx((1 + 10 * 35 / 65) ** 0.5)


QUIET = claims.ByRepeat(simulated_runs(noise=0.3, tables=3))
RULES = {
    "S1": claims.ByRepeat.scaling_matters,
    "S2": lambda scores: scores.is_best("minmax"),
    "S4": lambda scores: scores.is_worst("zscore"),
    "S5": claims.ByRepeat.standardizing_helps,
    # Runs that are merely quieter must not pass for a fading effect.
    "S6": lambda scores: scores.effect_fades(QUIET),
    "S7": claims.ByRepeat.runs_steady,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RULES)
def test_where_methods_do_not_differ_a_difference_is_seldom_declared(name, monkeypatch):
    monkeypatch.setattr(contrast, "bootstrap_interval", partial(bootstrap_interval, resamples=300))
    studies = [claims.ByRepeat(simulated_runs(tables=3, seed=seed)) for seed in range(1, 81)]
    found = [RULES[name](scores).verdict for scores in studies]
    assert found.count("supported") + found.count("contradicted") <= allowed_alarms(80)
