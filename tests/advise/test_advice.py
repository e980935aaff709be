import io
import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evoprep import load_model
from evoprep.advise.claims import advice
from evoprep.advise.final import fit_saved_model
from evoprep.advise.findings import find
from evoprep.advise.plan import part_settings, parts
from evoprep.advise.runs import run_parts
from evoprep.advise.section import rounded
from evoprep.advise.summary import summarise
from evoprep.cli import main
from evoprep.core.files import read_json
from tests.advise.examples import SETTINGS, advise, loans, planted

# Without the seven scalings of the paper's GP, which the first table covers.
SMALL = SETTINGS | {"folds": 3, "scaling": SETTINGS["scaling"] | {"classifiers": ["neighbours"]}}


def first_screen(results, folder, **entry):
    files = [folder / "model.json", folder / "saved.json", *filter(None, [entry.get("test")])]
    return summarise(results, advice(results), find(results, entry, *files)).text()


def test_what_was_planted_is_found_and_all_names_stay_text(tmp_path):
    results = advise(planted(), tmp_path, SETTINGS | {"folds": 3}, target="outcome")
    claims = pd.read_csv(tmp_path / "claims.csv", index_col="id")
    assert claims.loc[["signal", "scaling/neighbours"], "verdict"].tolist() == ["supported"] * 2
    assert "Keep 2 of 5 columns ('<b>' and 'a_b%')" in claims.loc["subset", "evidence"]
    assert results.scores.level("saved").estimate > 95
    text = (tmp_path / "recommendation.txt").read_text()
    assert all(claims.loc[key, "evidence"] in text for key in ("signal", "subset", "saved", "cost"))

    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;" in page and "&lt;i&gt;ill" in page
    assert "<i>" not in page and "<u>" not in page
    assert "\n'=1+1," in (tmp_path / "tables/columns.csv").read_text()
    if not shutil.which("pdflatex"):
        pytest.skip("compiling the tables needs pdflatex")
    paths = sorted((tmp_path / "tables").glob("*.tex"))
    needs = paths[0].read_text().splitlines()[0].removeprefix("% Needs ")
    tables = r"\clearpage".join(path.read_text() for path in paths)
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}{needs}\begin{{document}}{tables}\end{{document}}"
    )
    latex = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "all.tex"]
    assert subprocess.run(latex, cwd=tmp_path, capture_output=True).returncode == 0


def test_on_shuffled_labels_nothing_is_recommended(tmp_path):
    frame = planted().assign(outcome=np.random.default_rng(1).choice(["a", "b"], 200))
    text = first_screen(advise(frame, tmp_path, SMALL, report=False, target="outcome"), tmp_path)
    assert "Nothing beats the majority class" in text and "Do not rely" in text
    assert "Keep" not in text and "drives" not in text


def test_separate_jobs_give_what_one_job_on_two_cores_gives(tmp_path):
    entry, earlier = {"target": "status"}, {}
    results = advise(loans(200), tmp_path, SMALL, report=False, processes=2, **entry)
    for part in parts(entry):
        alone = {part: part_settings(SMALL, entry, part)}
        scores, stored = run_parts(alone, results.sample, 0, earlier)[part]
        assert scores.to_csv(index=False) == (tmp_path / f"{part}.csv").read_text()
        earlier = earlier or json.loads(json.dumps(stored))
        assert json.loads(json.dumps(stored)) == read_json(tmp_path / f"{part}.json")


def test_without_a_target_one_of_each_set_of_copies_is_kept_and_no_old_model(tmp_path):
    rng = np.random.default_rng(0)
    copies = rng.normal(size=(150, 3)).repeat(3, axis=1) + rng.normal(0, 0.05, (150, 9))
    (tmp_path / "model.json").write_text("an earlier run's")
    results = advise(pd.DataFrame(copies, columns=[a + b for a in "abc" for b in "xyz"]), tmp_path)
    assert [name[0] for name in results.kept] == ["a", "b", "c"]
    assert results.scores.level("subset", "explained").estimate > 99
    page = (tmp_path / "report.html").read_text()
    assert "Keep 3 of 9 columns" in page and "can stand in for" in page
    assert [path.parent.name for path in tmp_path.rglob("model.json")] == ["earlier"]


def test_rounding_a_formula_spares_names():
    assert (
        rounded("1.23456 * `pH 7.12345` - 2.99999e-07 * x1") == "1.235 * `pH 7.12345` - 3e-07 * x1"
    )


def test_a_metric_gets_its_threshold_and_a_test_file_its_scores(tmp_path):
    later = loans(seed=1)
    later.to_csv(tmp_path / "later.csv", index=False)
    entry = {"target": "status", "metric": "f1", "terms": 2, "test": tmp_path / "later.csv"}
    results = advise(loans(), tmp_path, SMALL, report=False, **entry)
    model = load_model(tmp_path / "model.json")
    assert len(model.model.terms) <= 2 and model.cutoffs[0] < 0.45
    flagged = model.predict(later) == "bad"
    np.testing.assert_array_equal(flagged, model.predict_proba(later)[:, 0] > model.cutoffs[0])
    f1 = f1_score(later["status"] == "bad", flagged)
    assert f"test file's 600 rows it has f1 {f1:.3f}" in first_screen(results, tmp_path, **entry)


def test_the_loans_from_advice_to_predictions(tmp_path, capsys):
    """One test, since the advice takes seconds and workers would each repeat a fixture."""
    frame, later = loans(1500), loans(4000, seed=1)
    results = advise(frame, tmp_path, SMALL, report=False, target="status")
    text, model = first_screen(results, tmp_path), load_model(tmp_path / "model.json")
    assert results.kept == ["income", "rate"]
    assert "Accuracy misleads" in text and "sample of 1,000 of the 1,500 rows" in text
    assert "at an empty cell" in text
    # A rate of 5e-9 is no harder for the trees.
    assert min(results.scores.level(name).estimate for name in ("tree", "forest", "boosting")) > 68

    chances, bad = model.predict_proba(later[results.kept])[:, 0], later["status"] == "bad"
    assert roc_auc_score(bad, chances) > 0.82
    by_fifth = pd.DataFrame({"stated": chances, "seen": bad}).groupby(pd.qcut(chances, 5)).mean()
    np.testing.assert_allclose(by_fifth["stated"], by_fifth["seen"], atol=0.05)
    assert model.ranges["rate"][::3] == pytest.approx(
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
        assert "Warning: 'rate' is far outside its training range" in notes
    assert "The model needs 'rate'" in command("predict", rows.drop(columns="RATE"))

    prepared, _ = command("prepare", frame)
    assert list(prepared)[:4] == ["status", "income", "income is missing", "rate"]
    np.testing.assert_allclose(prepared.iloc[:, 1:], model.prepare(frame), atol=1e-9)
    np.testing.assert_allclose(prepared.iloc[:, 1:].agg(["mean", "std"]).T - [0, 1], 0, atol=1e-9)

    # The other kind of saved model is scikit-learn's regression.
    forced = replace(results)
    vars(forced)["saved"] = "logistic"
    for fit in forced.stored["logistic"]["splits"].values():
        fit["C"] = 1.0
    linear, _ = fit_saved_model(forced, results.sample, {})
    oracle = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    oracle.fit(results.whole.X, results.whole.y)
    expected = oracle.predict_proba(results.whole.encoded(later).to_numpy())
    np.testing.assert_allclose(linear.predict_proba(later), expected, atol=1e-9)
