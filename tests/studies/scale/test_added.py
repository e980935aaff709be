"""A user's own transformers and classifiers in the study."""

import re

import pandas as pd
import pytest
from scipy import stats
from sklearn.ensemble import AdaBoostClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler
from sklearn.svm import SVC

from evoprep import GPClassifier
from evoprep.config.loading import load_config
from evoprep.core.errors import InputError
from evoprep.experiment.fits import read_keys
from evoprep.experiment.own_code import use_folder
from evoprep.experiment.store import Store
from evoprep.studies.scale import plan
from evoprep.studies.scale.claims import judge
from tests.report.reading import assert_legible, text_of
from tests.studies.scale.simulated import config_of, simulated_runs
from tests.studies.scale.test_runs import SCENARIO, job, problem
from tests.studies.scale.test_section import NO_RUNS, write  # noqa: F401
from tests.workflow.own_methods import write_methods

ROBUST = {"name": "robust", "class": "sklearn.preprocessing.RobustScaler"}
BOX_COX = {
    "name": "box_cox",
    "class": "sklearn.preprocessing.PowerTransformer",
    "params": {"method": "box-cox"},
}


def under(*steps):
    return {"name": "mine", "classifier": list(steps)}


def test_a_pipeline_repeats_the_run_of_an_added_scaler():
    X, y, splits = problem(1)
    run = job("runs", (X, y, splits), ["original", ROBUST])["runs"].iloc[1]
    gp = GPClassifier(30, 10, "paper", random_state=run.seed)
    model = make_pipeline(RobustScaler().set_output(transform="pandas"), gp)
    model.fit(X[splits[0]], y[splits[0]])
    assert (run.method, run.formula) == ("robust", gp.formula_)
    assert run.test_accuracy == model.score(X[~splits[0]], y[~splits[0]])


@pytest.mark.parametrize("kind", ["runs", "modern"])
def test_a_transformer_may_be_random_sparse_and_of_another_width(kind):
    entry = {"name": "leaves", "class": "sklearn.ensemble.RandomTreesEmbedding"}
    entry["params"] = {"n_estimators": 2, "max_depth": 2}
    first, second = (job(kind, problem(1), [entry]) for _ in range(2))
    assert "failures" not in first and not re.search(r"\bx\d", first[kind]["rule"].item())
    pd.testing.assert_frame_equal(first[kind], second[kind])


def test_only_an_added_methods_fits_are_made_and_the_others_keep_their_bytes(tmp_path):
    before = job("runs", problem(2), ["minmax"], store=Store(tmp_path))["runs"]
    after = job("runs", problem(2), [ROBUST, "minmax"], store=Store(tmp_path))["runs"]
    assert [len(read_keys(path)) for path in tmp_path.rglob("*.parquet")] == [2, 2]
    other = job("runs", problem(2), ["minmax"], scenario=under({"class": "sklearn.svm.SVC"}))
    joined = pd.concat([after, other["runs"]]).to_csv(index=False)
    assert joined.startswith(before.to_csv(index=False))


def test_an_added_classifier_gets_the_scaled_rows_and_a_curve_from_its_stages():
    X, y, splits = problem(1)
    train, test = (X[splits[0]], y[splits[0]]), (X[~splits[0]], y[~splits[0]])
    files = job("runs", (X, y, splits), ["minmax"], scenario=under({"class": "sklearn.svm.SVC"}))
    assert set(files) == {"runs"}
    expected = make_pipeline(MinMaxScaler(), SVC()).fit(*train).score(*test)
    assert files["runs"]["test_accuracy"].item() == expected

    boosting = {"class": "sklearn.ensemble.AdaBoostClassifier", "params": {"n_estimators": 6}}
    files = job("runs", (X, y, splits), ["original"], scenario=under(boosting))
    model = AdaBoostClassifier(n_estimators=6, random_state=files["runs"]["seed"].item())
    curve = list(model.fit(train[0].to_numpy(), train[1]).staged_score(test[0].to_numpy(), test[1]))
    assert files["convergence"]["test_accuracy"].tolist() == curve


def test_a_classifier_may_have_steps_and_a_grid():
    steps = {"class": "sklearn.decomposition.PCA"}, {"class": "sklearn.svm.SVC"}
    tuned = under(steps[0], steps[1] | {"grid": {"C": [1e-6, 1]}})
    plain, chosen = (
        job("runs", problem(2), ["zscore"], scenario=each)["runs"]["test_accuracy"].tolist()
        for each in (under(*steps), tuned)
    )
    assert plain == chosen


def test_the_guides_gp_learns_and_repeats_itself(tmp_path):
    write_methods(tmp_path)
    use_folder(tmp_path)
    gp = {"class": "my_methods.py:LexicaseGP", "params": {"population": 30, "generations": 5}}
    first, second = (job("runs", problem(1), ["zscore"], scenario=under(gp)) for _ in range(2))
    pd.testing.assert_frame_equal(first["runs"], second["runs"])
    assert first["runs"]["train_accuracy"].item() > 0.8 and "ARG" in first["runs"]["formula"].item()
    assert first["convergence"]["generation"].tolist() == list(range(6))


def test_an_added_method_and_classifier_are_judged_against_the_papers():
    methods = ["original", "minmax", "mine"]
    gp = simulated_runs({"minmax": 1, "mine": 4}, methods=methods)
    svm = simulated_runs(dict.fromkeys(methods, -3), methods=methods, scenario="svm", seed=1)
    config = config_of(gp) | {"scenarios": [SCENARIO, {"name": "svm", "classifier": []}]}
    found = judge(NO_RUNS | {"runs": pd.concat([gp, svm])}, config, 0)[0].set_index("id")
    assert found["verdict"][["added/mine/I", "added/svm"]].tolist() == ["supported", "contradicted"]
    assert {"added/mine/svm", "added/svm/S1", "added/svm/S5"} < set(found.index)
    means = 100 * gp.groupby(["method", "repeat"])["test_accuracy"].mean()
    expected = stats.ttest_rel(means["mine"], means["minmax"]).confidence_interval(1 - 0.05 / 2)
    assert found.loc["added/mine/I", ["low", "high"]].tolist() == pytest.approx(tuple(expected))


@pytest.mark.slow
@pytest.mark.parametrize("shifts", [(0, 100), (0, 0)])
@pytest.mark.parametrize("scenario", [SCENARIO, under({"class": "sklearn.svm.SVC"})])
def test_a_method_that_fails_on_a_table_is_accounted_for(write, shifts, scenario):  # noqa: F811
    X, y, splits = problem(2)
    methods = ["original", "minmax", BOX_COX]
    jobs = [
        job("runs", (X + shift, y, splits), methods, name, scenario=scenario)
        for name, shift in zip(["blood", "sonar"], shifts, strict=True)
    ]
    frames = {
        name: pd.concat([each.get(name, NO_RUNS[name]) for each in jobs], ignore_index=True)
        for name in ("runs", "failures", "convergence", "ranges")
    }
    frames["runs"] = pd.concat([each["runs"] for each in jobs], ignore_index=True)
    path = write(config={"methods": methods, "scenarios": [scenario]}, **frames)
    text = text_of(path)
    assert "'blood'" in text and "strictly positive" in text
    assert ("where it did not fail, 1 of 2" in text) == any(shifts)
    # A mean over the one table would pass for a mean over both.
    assert pd.read_csv(path.parent / "tables/methods.csv")["Method"].tolist() == [
        "Original",
        "Min-Max",
    ]
    assert not re.search(r"\b(nan|None|inf)\b", text)


def test_a_classifier_that_always_fails_leaves_the_rest_of_the_section(write):  # noqa: F811
    scenario = under({"class": "sklearn.naive_bayes.MultinomialNB"})
    failures = job("runs", problem(2), ["zscore"], scenario=scenario)["failures"]
    runs = simulated_runs(tables=1, repeats=2)
    text = text_of(write(runs, config={"scenarios": [scenario, SCENARIO]}, failures=failures))
    assert re.search("mine beats the paper's GP: inconclusive.* 2 fits failed.*Negative", text)


@pytest.mark.slow
@pytest.mark.parametrize("own", [[], ["original", "minmax"]])
@pytest.mark.parametrize("budgets", [[], [SCENARIO]])
def test_any_mix_of_ours_and_theirs_gives_a_section_that_prints(write, own, budgets):  # noqa: F811
    name = "a_name_of_forty_characters_the_most-used"
    methods = [ROBUST | {"name": name, "params": {"quantile_range": [5, 95]}}, *own]
    scenarios = [under({"class": "sklearn.svm.SVC"}) | {"name": name[::-1]}, *budgets]
    jobs = []
    for table in "blood", "sonar":
        jobs += [job("runs", problem(2), methods, table, scenario=each) for each in scenarios]
        jobs += [job("yardsticks", problem(2), name=table, models=["majority"])]
    frames = {
        file: pd.concat(
            [each[file] for each in jobs if file in each] or [NO_RUNS[file]], ignore_index=True
        )
        for file in ("runs", "convergence", "ranges", "yardsticks")
    }
    path = write(config={"methods": methods, "scenarios": scenarios}, with_figures=True, **frames)
    assert not re.search(r"\b(nan|None|inf)\b", text_of(path))
    for table in "methods", "other_tables", "yardsticks", f"scenario_{name[::-1]}_ranks":
        if own or table != "other_tables":
            assert name in (path.parent / f"tables/{table}.csv").read_text(), table
    assert_legible(path.parent)


def test_a_classifiers_warnings_are_counted(write):  # noqa: F811
    scenario = under({"class": "sklearn.svm.SVC", "params": {"max_iter": 1}})
    frames = job("runs", problem(2), ["zscore"], "sonar", scenario=scenario)
    text = text_of(
        write(config={"scenarios": [scenario]}, convergence=NO_RUNS["convergence"], **frames)
    )
    assert "zscore mine 2 ConvergenceWarning" in text


def test_the_additions_keep_to_the_papers_gp_and_its_methods():
    changes = {"methods": ["minmax", ROBUST], "scenarios": [under("sklearn.svm.SVC"), SCENARIO]}
    plain = {"methods": ["minmax"], "scenarios": [SCENARIO]}
    added, own = (plan.jobs(load_config({"scale": each})["scale"]) for each in (changes, plain))
    assert added["variants/sonar"] == own["variants/sonar"]
    assert added["modern/sonar"].settings["methods"][1]["code"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": [ROBUST | {"name": "Min-Max"}]}, "that name is taken"),
        ({"methods": [ROBUST, ROBUST | {"name": "Robust"}]}, "'Robust' twice"),
        ({"methods": [ROBUST | {"name": "../x"}]}, "A name starts with a letter"),
        ({"methods": [ROBUST | {"class": "sklearn.svm.SVC"}]}, "must be a transformer"),
        ({"scenarios": [under(ROBUST["class"])]}, "scenario 'mine'.* must be a classifier"),
        ({"scenarios": [{"name": "I", "classifier": "sklearn.svm.SVC"}]}, "the paper's GP"),
        ({"scenarios": [SCENARIO | under("sklearn.svm.SVC")]}, "belongs under its params"),
        ({"scenarios": [{"name": "mine", "population": 9}]}, "lacks the key 'generations'"),
    ],
)
def test_a_mistake_is_refused_before_any_fit(changes, message):
    with pytest.raises(InputError, match=message):
        plan.jobs(load_config({"scale": changes})["scale"])
