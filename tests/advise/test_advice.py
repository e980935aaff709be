import io
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import f1_score, roc_auc_score

from evoprep import GPProjection, load_model
from evoprep.advise.advice import advise as advise_on_problem
from evoprep.advise.claims import judge
from evoprep.advise.design import with_splits
from evoprep.advise.holdout import read_holdout
from evoprep.advise.problem import read_problem
from evoprep.advise.procedure import Procedure
from evoprep.advise.report import rounded, write_advice
from evoprep.cli import main
from evoprep.core.errors import InputError
from evoprep.core.seeds import derive_seed
from evoprep.experiment.store import Store
from tests.advise.examples import SETTINGS, SMALL, advise, first_screen, loans, planted, problem_in
from tests.report.reading import compile_tables, text_of


@pytest.mark.slow
def test_what_was_planted_is_found_and_all_names_stay_text(tmp_path):
    advice = advise(planted(), tmp_path, SETTINGS | {"folds": 3}, target="outcome")
    write_advice(advice, "<u>.csv", tmp_path)
    claims = pd.read_csv(tmp_path / "claims.csv", index_col="id")
    assert claims.loc[["signal", "scaling/neighbours"], "verdict"].tolist() == ["supported"] * 2
    assert "scaling/gp" in claims.index and not advice.scores.failed
    assert "Keep 2 of 5 columns ('<b>' and 'a_b%')" in claims.loc["subset", "evidence"]
    assert advice.scores.level("saved").interval.estimate > 95
    for text in (tmp_path / "recommendation.txt").read_text(), text_of(tmp_path / "report.html"):
        assert all(
            each in text for each in claims["evidence"][["signal", "subset", "saved", "cost"]]
        )

    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;" in page and "&lt;i&gt;ill" in page
    assert "<i>" not in page and "<u>" not in page
    assert "\n'=1+1," in (tmp_path / "tables/columns.csv").read_text()
    compile_tables(sorted((tmp_path / "tables").glob("*.tex")), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["plain", "copies", "subjects"])
def test_on_noise_nothing_is_recommended(kind, tmp_path):
    rng, who = np.random.default_rng(1), np.arange(200) // (1 if kind == "plain" else 5)
    X = rng.normal(size=(200, 5))[who] + (kind == "subjects") * rng.normal(0, 0.1, (200, 5))
    frame = pd.DataFrame(X).add_prefix("x").assign(outcome=rng.choice(["a", "b"], 200)[who])
    frame = frame.assign(herd=who + 10) if kind == "subjects" else frame
    advice = advise(frame, tmp_path, SMALL, target="outcome")
    text = first_screen(advice, tmp_path)
    assert "Nothing beats the majority class" in text and "Do not rely" in text
    assert "Keep" not in text and "drives" not in text
    grouping = advice.problem.grouping
    assert bool(grouping) == (kind != "plain") and all(sentence in text for sentence in grouping)


@pytest.mark.slow
def test_a_leak_and_the_order_of_time_are_no_predictors_unless_kept(tmp_path):
    frame = loans(400).assign(
        lost=lambda t: t["age"].where(t["status"] == "bad"),
        day=pd.date_range("2020-01-01", periods=400),
    )
    advice = advise(frame, tmp_path, SMALL, target="status", order="day")
    text = first_screen(advice, tmp_path)
    assert "rate" in advice.model.columns and not {"lost", "day"} & set(advice.sample.X)
    assert "'lost' is left out" in text and "would be 1.000" in text and "--keep lost" in text
    assert max(advice.scores.of(name).mean() for name in advice.scores.labels) < 0.95

    problem = problem_in(frame, tmp_path, target="status", order="day", keep=["LOST", "day"])
    kept = advise_on_problem(problem, SMALL, 0, with_rivals=False)
    assert "lost" in kept.model.columns and "day" in kept.sample.X


@pytest.mark.slow
def test_a_rare_class_keeps_its_rows_and_is_weighted_back(tmp_path):
    def payments(rows, seed):
        y = np.arange(rows) % 200 == 0
        X = np.random.default_rng(seed).normal(size=(rows, 5)) + np.outer(y, [1.2, 1.2, 0, 0, 0])
        return pd.DataFrame(X).add_prefix("x").assign(fraud=y.astype(int))

    advice = advise(payments(10_000, 0), tmp_path, SMALL | {"max_rows": 400}, target="fraud")
    assert np.bincount(advice.sample.y).tolist() == [350, 50]
    scores, held, later = advice.scores, advice.held_out, payments(40_000, 1)
    assert scores.of("majority", "accuracy").mean() == pytest.approx(0.995, abs=0.001)
    assert scores.of("majority", "neg_log_loss").mean() == pytest.approx(-0.0315, abs=0.002)
    assert np.average(held.chances, weights=held.weights) == pytest.approx(0.005, abs=0.002)
    chances = advice.model.predict_proba(later)[:, 1]
    assert chances.mean() == pytest.approx(0.005, abs=0.001)
    assert roc_auc_score(later["fraud"], chances) > 0.85  # The best possible is 0.885.
    assert scores.of("saved").mean() == pytest.approx(0.885, abs=0.06)
    assert "right for 99.5% of the rows" in first_screen(advice, tmp_path)


@pytest.mark.slow
def test_the_promise_is_the_procedures_own_whatever_the_cores_and_is_stored(tmp_path):
    store = Store(tmp_path / "fits")
    advice = advise(loans(200), tmp_path, SMALL, store, processes=2, target="status")
    dataset, promised = with_splits(advice.problem.dataset, SMALL, 0), advice.scores.of("saved")

    def fitted(split):
        procedure = Procedure(
            advice.problem.goal, SMALL, random_state=derive_seed(0, "advise", split)
        )
        return procedure.fit(*dataset.rows(dataset.splits[split].train))

    X, y = dataset.rows(dataset.splits["1/2"].test)
    assert promised["1/2"] == pytest.approx(roc_auc_score(y, fitted("1/2").predict_proba(X)[:, 1]))
    np.testing.assert_array_equal(advice.model.predict_proba(X), fitted("all").predict_proba(X))

    with patch("evoprep.experiment.method.Method.seeded", side_effect=AssertionError):
        again = advise(loans(200), tmp_path, SMALL, store, target="status")
    assert again.scores.runs.equals(advice.scores.runs)
    assert again.model.to_dict() == advice.model.to_dict()


@pytest.mark.slow
def test_a_failed_baseline_is_named_and_never_beaten(tmp_path):
    frame = loans(300).assign(branch=np.arange(300) % 30)
    with patch.object(HistGradientBoostingClassifier, "fit", side_effect=ValueError("No luck.")):
        advice = advise(frame, tmp_path, SMALL, processes=1, target="status", groups="branch")
    text = first_screen(advice, tmp_path)
    assert "'boosting' failed" in text and "No luck." in text
    claims = pd.read_csv(tmp_path / "claims.csv", index_col="id")
    assert claims.loc["cost", "verdict"] == "inconclusive"
    assert "not compared with gradient boosting, as a fit failed" in claims.loc["cost", "evidence"]
    assert pd.read_csv(tmp_path / "tables/scores.csv").iloc[-1, 1:].eq("failed").all()
    assert "boosting" not in claims.loc["formula", "evidence"]
    assert "nan" not in text_of(tmp_path / "report.html").split()


def test_a_mistake_found_in_a_forked_process_keeps_its_plain_message(tmp_path):
    frame = pd.DataFrame({"x": [1.0] + [0.0] * 29, "y": ["a", "b"] * 15})
    with pytest.raises(InputError, match=r"^No column varies enough"):
        advise(frame, tmp_path, SMALL, processes=1, target="y")


@pytest.mark.slow
def test_without_a_target_one_of_each_set_of_copies_is_kept_and_no_old_model(tmp_path):
    rng = np.random.default_rng(0)
    copies = rng.normal(size=(150, 3)).repeat(3, axis=1) + rng.normal(0, 0.05, (150, 9))
    (tmp_path / "model.json").write_text("an earlier run's")
    advice = advise(pd.DataFrame(copies, columns=[a + b for a in "abc" for b in "xyz"]), tmp_path)
    assert [name[0] for name in advice.kept] == ["a", "b", "c"]
    assert advice.scores.level("subset", "explained").interval.estimate > 99
    text = first_screen(advice, tmp_path)
    assert "Keep 3 of 9 columns" in text and "can stand in for" in text
    assert [path.parent.name for path in tmp_path.rglob("model.json")] == ["earlier"]


def test_rounding_a_formula_spares_names():
    assert (
        rounded("1.23456 * `pH 7.12345` - 2.99999e-07 * x1") == "1.235 * `pH 7.12345` - 3e-07 * x1"
    )


@pytest.mark.slow
def test_a_metric_gets_its_threshold_and_a_test_file_its_scores(tmp_path):
    later = loans(seed=1)
    later.to_csv(tmp_path / "later.csv", index=False)
    advice = advise(
        loans(1000),
        tmp_path,
        SMALL,
        test=tmp_path / "later.csv",
        target="status",
        metric="f1",
        terms=2,
    )
    text = first_screen(advice, tmp_path)
    model = load_model(tmp_path / "model.json")
    assert len(model.formula.terms) <= 2 and model.cutoffs[0] < 0.45
    flagged = model.predict(later) == "bad"
    np.testing.assert_array_equal(flagged, model.predict_proba(later)[:, 0] > model.cutoffs[0])
    f1 = f1_score(later["status"] == "bad", flagged)
    assert (
        f"test file's 600 rows it has f1 {f1:.3f} (" in text
        and "That agrees with the promise" in text
    )
    later.assign(status=np.where(flagged, "good", "bad")).to_csv(tmp_path / "odd.csv", index=False)
    odd = read_holdout(advice.problem, tmp_path / "odd.csv")
    finding = judge(replace(advice, holdout=odd))["test"]
    assert finding.verdict == "contradicted" and "it is worse than promised" in finding.evidence
    assert "saved because --terms asks" in text_of(tmp_path / "report.html")


@pytest.mark.slow
def test_the_loans_from_advice_to_predictions(tmp_path, capsys):
    """One test, since the advice takes seconds and workers would each repeat a fixture."""
    frame, later = loans(1500), loans(4000, seed=1)
    advice = advise(frame, tmp_path, SMALL, target="status")
    text, model = first_screen(advice, tmp_path), load_model(tmp_path / "model.json")
    shares = pd.read_csv(tmp_path / "tables/importances.csv", index_col="Column")["Share, %"]
    assert list(shares.index[:2]) == ["rate", "income"] and shares[:2].sum() > 85
    assert "Accuracy misleads" in text and "sample of 1,000 of the 1,500 rows" in text
    assert "at an empty cell" in text
    # A rate of 5e-9 is no harder for the trees.
    assert min(advice.scores.of(name).mean() for name in ("tree", "forest", "boosting")) > 0.68

    chances, bad = model.predict_proba(later[advice.kept])[:, 0], later["status"] == "bad"
    assert roc_auc_score(bad, chances) > 0.82
    by_fifth = pd.DataFrame({"stated": chances, "seen": bad}).groupby(pd.qcut(chances, 5)).mean()
    np.testing.assert_allclose(by_fifth["stated"], by_fifth["seen"], atol=0.05)
    assert model.ranges["rate"][::22] == pytest.approx(
        frame["rate"].agg(["min", "max"]).tolist(), abs=0
    )

    def command(name, rows, *options):
        rows.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
        with pytest.raises(SystemExit) as stop:
            main([name, str(tmp_path / "model.json"), str(tmp_path / "new.csv"), *options])
        output = capsys.readouterr()
        return stop.value.code or (pd.read_csv(io.StringIO(output.out)), output.err)

    rows = later[:200].rename(columns=str.upper)
    plain, notes = command("predict", rows)
    assert list(plain) == ["prediction"] and "Warning" not in notes
    full, _ = command(
        "predict", rows, "--probabilities", "--reasons", "--keep=age", "--threshold=0.2"
    )
    assert list(full)[:5] == ["AGE", "prediction", "p_bad", "p_good", "reason_1"]
    np.testing.assert_allclose(full["p_bad"], chances[:200])
    np.testing.assert_array_equal(full["prediction"] == "bad", chances[:200] > 0.2)
    silent = full[rows["INCOME"].isna() & (full["prediction"] == "bad")]
    assert len(silent) and (silent.filter(like="reason") == "income is empty").any(axis=1).all()
    for factor in (100, 0.01):
        notes = command("predict", rows.assign(RATE=factor * rows["RATE"]))[1]
        assert "Warning: 'rate' is" in notes and "Check its unit" in notes
    assert "The model needs 'rate'" in command("predict", rows.drop(columns="RATE"))

    prepared, _ = command("prepare", frame)
    assert prepared.columns[0] == "status" and {"income is missing", "rate"} < set(prepared)
    np.testing.assert_allclose(prepared.iloc[:, 1:], model.prepare(frame), atol=1e-9)
    np.testing.assert_allclose(prepared.iloc[:, 1:].agg(["mean", "std"]).T - [0, 1], 0, atol=1e-9)


@pytest.mark.slow
def test_a_budget_for_the_papers_searches_asks_for_them():
    budget = {"population": 10, "generations": 2}
    settings = SMALL | {"subset": SMALL["subset"] | budget, "projection": budget}
    # The direction bars the model from the one column that tells, so the selector must find it.
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 3)), columns=list("abc"))
    options = {"target": "y", "positive": "True", "decreasing": ["b"], "model": "logistic"}
    problem = read_problem(X.assign(y=X["b"] > 0), options | {"keep": ["b"]})
    with patch.object(GPProjection, "_fit_modern", side_effect=AssertionError):
        advice = advise_on_problem(problem, settings, 0)
    assert "b" in advice.kept and "b" not in advice.model.columns
    assert advice.scores.of("projection").mean() > 0.8 > advice.scores.of("saved").mean()
