import baycomp
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evoprep.compare import tables
from evoprep.compare.page import write_report
from evoprep.compare.ranking import rank
from evoprep.core.errors import InputError
from evoprep.stats.bayesian import signed_rank_chances
from evoprep.stats.ranks import critical_difference
from evoprep.stats.significance import friedman
from tests.compare.examples import checked, compared, planned, table, write_tables

# Demšar (2006), Table 6: AUC in thousandths. On `voting` the paper ranks the last two apart.
DEMSAR = {
    "C4.5": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
    "C4.5+m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
    "C4.5+cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
    "C4.5+m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
}
ALONE = {"methods": {}, "classifiers": {}, "scores": ["paper.csv"]}


def ranked(folder, wide, index="dataset", **changes):
    """Rank a frame with a column for each method, as scores from elsewhere."""
    scores = (
        wide.rename_axis(index).reset_index().melt(index, var_name="method", value_name="score")
    )
    scores.assign(dataset=scores.get("dataset", "only")).to_csv(folder / "paper.csv", index=False)
    return rank(compared(folder, **ALONE | changes), checked(**ALONE | changes))


def test_the_worked_example_of_demsar(tmp_path):
    ranking = ranked(tmp_path, pd.DataFrame(DEMSAR) / 1000)
    assert ranking.ranks["mean_rank"].round(3).tolist() == [3.143, 2.0, 2.893, 1.964]
    assert critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)
    # The paper's F = 3.69 has p = 0.020. It makes no correction for ties, which lowers p a little.
    assert 0.01 < friedman(ranking.panels[0].means) <= stats.f.sf(3.69, 3, 39)
    with_m = ranking.verdicts.iloc[0]
    assert with_m[["wins", "ties", "losses"]].tolist() == [10, 2, 2]
    assert with_m["p_wilcoxon"] < 0.05


def test_effects_and_tests_agree_with_scipy_and_baycomp(tmp_path):
    rng = np.random.default_rng(0)
    base, noise = rng.uniform(0.6, 0.9, 20), rng.normal(size=(4, 20))
    shifts = {"up": (0.03, 0.01), "down": (-0.03, 0.01), "same": (0.002, 0.002), "wild": (0, 0.1)}
    others = {
        name: base + mean + sd * each
        for (name, (mean, sd)), each in zip(shifts.items(), noise, strict=True)
    }
    ranking = ranked(tmp_path, pd.DataFrame({"base": base, **others}))
    assert ranking.verdicts["verdict"].tolist() == ["better", "worse", "negligible", "inconclusive"]
    raw = {name: stats.wilcoxon(scores, base).pvalue for name, scores in others.items()}
    for row in ranking.verdicts.itertuples():
        test = stats.ttest_rel(others[row.method], base)
        assert (row.low, row.high) == pytest.approx(test.confidence_interval(1 - 0.05 / 4))
        assert row.p == pytest.approx(min(1, 4 * test.pvalue))
        holm = max((4 - k) * p for k, p in enumerate(sorted(raw.values())) if p <= raw[row.method])
        assert row.p_wilcoxon == pytest.approx(min(1, holm))
        expected = baycomp.SignedRankTest.probs(
            others[row.method], base, 0.01, nsamples=5000, random_state=0
        )
        assert (row.chance_better, row.chance_equivalent, row.chance_worse) == pytest.approx(
            expected, abs=0.02
        )
    pairs = ranking.pairs.set_index(["method", "rival"])
    assert pairs.loc["up", "down"]["effect"] == pytest.approx(
        np.mean(others["up"] - others["down"])
    )
    assert pairs.loc["down", "up"]["losses"] == 20


def test_the_bayesian_test_agrees_with_baycomp_where_it_is_unsure():
    differences = np.array([2, 2, 0, -1, 1.5, 3, 0.4, 0])  # some on the margin
    expected = baycomp.SignedRankTest.probs(
        differences, 0 * differences, 1, nsamples=20_000, random_state=0
    )
    assert 0.1 < expected[0] < 0.9
    assert signed_rank_chances(differences, 1) == pytest.approx(expected, abs=0.015)


def test_one_table_gets_the_corrected_resampled_t_test(tmp_path):
    rng = np.random.default_rng(1)
    wide = pd.DataFrame({"base": rng.normal(0.8, 0.02, 20), "new": rng.normal(0.82, 0.02, 20)})
    (row,) = ranked(
        tmp_path, wide, "split", splits={"folds": 10, "repeats": 2}
    ).verdicts.itertuples()
    posterior = baycomp.CorrelatedTTest(wide["base"].to_numpy(), wide["new"].to_numpy(), runs=2)
    law = stats.t(posterior.df, posterior.mean, np.sqrt(posterior.var))
    assert (row.low, row.high) == pytest.approx(law.interval(0.95))
    assert row.p == pytest.approx(2 * law.cdf(0))


def test_no_mean_covers_fewer_tables_than_its_neighbour(tmp_path):
    wide = pd.DataFrame(
        {"a": [0.5, 0.6, 0.7, 0.1], "b": [0.6, 0.7, 0.8, None], "c": [0.9, None, None, None]}
    )
    ranking = ranked(tmp_path, wide)
    assert ranking.ranks["mean_score"].tolist() == pytest.approx([0.6, 0.7, np.nan], nan_ok=True)
    assert ranking.ranks["datasets"].tolist() == [3, 3, 0]
    assert (ranking.panels[0].datasets_left_out, ranking.panels[0].methods_left_out) == (
        ["3"],
        ["c"],
    )


def test_scores_from_elsewhere_join_as_a_spreadsheet_saves_them(tmp_path):
    write_tables(tmp_path, one=table(), two=table(seed=1))
    lines = [
        "Dataset;Method;Score",
        "one;=theirs;0,99",
        "two;=theirs;0,98",
        "far;=theirs;0,1",
    ]
    (tmp_path / "paper.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    ranks = rank(compared(tmp_path, scores=["paper.csv"]), checked(scores=["paper.csv"])).ranks
    assert ranks.iloc[-1][["method", "mean_score", "datasets"]].tolist() == ["'=theirs", 0.985, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset,method,accuracy\none,a,0.5", "It lacks 'score'"),
        ("dataset,method,score\none,a,0.5\none,a,0.6", "Line 3 has a second score"),
        ("dataset,method,score\none,,0.5", "Line 2 has no method"),
        ("dataset,method,score\none,a,0.5 ± 0.1", "0.5 ± 0.1"),
        ("dataset,method,score\none,a,85", "Give shares, not percentages"),
        ("dataset,method,classifier,score\none,none,knn,0.5", "already has scores of 'none'"),
    ],
)
def test_scores_that_do_not_fit_are_refused(tmp_path, text, message):
    write_tables(tmp_path, one=table())
    (tmp_path / "paper.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        compared(tmp_path, scores=["paper.csv"])


def report(folder, **changes):
    names = ("page", "summary", "methods", "references", "ranks", "verdicts", "pairs")
    paths = {name: folder / name for name in names}
    doubts = planned(folder, **changes).doubts
    write_report(compared(folder, **changes), checked(**changes), {}, 0, paths, doubts)
    return {name: path.read_text() for name, path in paths.items()}


@pytest.mark.slow
def test_the_report_shows_failures_and_the_cap_and_keeps_text_as_text(tmp_path):
    write_tables(tmp_path, **{"<b>large": table(90), "small": table()})
    failing = {"class": "mine.py:Mine", "params": {"fault": "raise", "rows": 45}}
    files = report(tmp_path, methods={"none": None, "a_$b & <i>": failing}, max_train_rows=50)
    assert "3 fits failed" in files["summary"]
    assert (
        "Left out for every method, since some lack a score there: '<b>large'." in files["summary"]
    )
    assert "at most 50 rows" in files["page"]
    assert "RuntimeError: too many rows" in files["page"]
    assert "<b>large" not in files["page"]
    assert "<i>" not in files["page"]
    assert r"a\_\$b \&" in files["methods"]
    assert r"\cite{nadeau2003}" in files["methods"]
    assert "{nadeau2003," in files["references"]


def test_scores_alone_get_a_report(tmp_path):
    ranked(tmp_path, pd.DataFrame(DEMSAR) / 10)
    files = report(tmp_path, **ALONE, margin=1)
    assert "on 14 data sets: C4.5+m+cf ranks first (mean rank 1.96)" in files["summary"]
    assert "were taken from elsewhere" in files["methods"]
    assert r"by Friedman's test~\cite{friedman1937} with Nemenyi's" in files["methods"]
    assert files["methods"].count("\n") == 1


def test_a_comparison_in_which_every_fit_fails_still_says_why(tmp_path):
    write_tables(tmp_path, one=table())
    files = report(
        tmp_path, methods={"mine": {"class": "mine.py:Mine", "params": {"fault": "raise"}}}
    )
    assert "too many rows" in files["summary"]


def test_the_summary_shows_a_dozen_findings_and_counts_the_rest(tmp_path):
    rows = [("only", "a", f"classifier {number}", 0.5) for number in range(15)]
    scores = pd.DataFrame(rows, columns=["dataset", "method", "classifier", "score"])
    scores.to_csv(tmp_path / "paper.csv", index=False)
    files = report(tmp_path, **ALONE)
    *findings, last = files["summary"].splitlines()
    assert len(findings) == 12 and last == "And 3 more like these."
    assert files["page"].count("ranks first") == 15


LOSSES = pd.DataFrame({"plain": 0.4, "sharp": 0.3, "blunt": 0.6}, range(8)).mul(
    np.linspace(1, 1.3, 8), axis=0
)


@pytest.mark.parametrize(
    "changes",
    [
        {"metrics": ["log_loss"]},
        {"metrics": ["Error rate"]},
        {"metrics": ["regret"], "better": {"regret": "lower"}},
    ],
)
def test_where_lower_is_better_the_lowest_ranks_first(tmp_path, changes):
    ranking = ranked(tmp_path, LOSSES, **changes)
    assert ranking.ranks["mean_rank"].tolist() == [2, 1, 3]
    assert ranking.ranks["mean_score"].tolist() == pytest.approx(LOSSES.mean().tolist())
    sharp, blunt = ranking.verdicts.itertuples()
    assert (sharp.verdict, sharp.wins, blunt.verdict, blunt.losses) == ("better", 8, "worse", 8)
    assert sharp.low < sharp.effect == pytest.approx(-0.115)
    assert min(sharp.chance_better, blunt.chance_worse) > 0.99
    assert ranking.pairs.groupby("method")["wins"].sum().idxmax() == "sharp"
    assert tables.scores(ranking.panels[0]).bold["sharp"].all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metrics": ["regret"]}, "Is a higher or a lower 'regret' better?"),
        ({"better": {"accuracy": "lower"}}, "but higher is better"),
        ({"metrics": ["neg_log_loss"]}, "Add the sign"),
    ],
)
def test_a_direction_that_is_unknown_or_contradicted_is_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        ranked(tmp_path, LOSSES, **changes)


@pytest.mark.slow
def test_the_report_says_where_and_why_the_bayesian_test_disagrees(tmp_path):
    rng = np.random.default_rng(0)
    gains = {
        "base": 0,
        "clear": rng.normal(0.05, 0.005, 20),
        "wide": [-0.4, *rng.normal(0.03, 0.002, 19)],
        "small": [*rng.normal(0.05, 0.001, 2), *rng.normal(0.005, 0.0001, 18)],
    }
    ranking = ranked(tmp_path, 0.5 + pd.DataFrame(gains))
    assert ranking.disputes[["method", "verdict", "likeliest"]].to_numpy().tolist() == [
        ["wide", "inconclusive", "better"],
        ["small", "better", "equivalent"],
    ]
    files = report(tmp_path, **ALONE)
    assert "The Bayesian test disagrees on wide and small" in files["summary"]
    assert files["page"].count("The two disagree because") == 2


@pytest.mark.slow
def test_the_report_counts_warnings_also_of_stored_fits_and_flags_unknown_parameters(tmp_path):
    pytest.importorskip("lightgbm")
    write_tables(tmp_path, one=table())
    logistic = "sklearn.linear_model.LogisticRegression"
    boosting = {"n_estimators": 2, "num_leafs": 4}
    methods = {
        "hasty": {"class": logistic, "params": {"max_iter": 1}},
        "patient": {"class": logistic, "params": {"max_iter": 5000}},
        "boosting": {"class": "lightgbm.LGBMClassifier", "params": boosting},
    }
    compared(tmp_path, methods=methods, classifiers={})
    summary = report(tmp_path, methods=methods, classifiers={})["summary"]
    assert "3 of 3 fits of hasty gave the warning ConvergenceWarning: lbfgs failed" in summary
    assert "of patient gave" not in summary
    assert "'num_leafs', and may ignore it. Did you mean 'num_leaves'?" in summary
    assert "n_estimators" not in summary
